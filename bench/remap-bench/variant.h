/* The things compared: the MPI library, and one wrapper for each choice of settings. */
#ifndef BENCH_VARIANT_H
#define BENCH_VARIANT_H

#include "options.h"

struct variant {
  char name[256];
  remap_comm wrapper; /* owned; REMAP_COMM_NULL for the MPI library */
  bool by_pmpi;
  double create_seconds; /* on this rank */
};

struct variants {
  struct variant *items; /* owned */
  int count;
  bool has_pmpi; /* so the drop-in may have the MPI_ names */
  char complaint[1024];
};

/* Collective. Returns false on every rank, with a complaint, if a variant is refused. Either way,
 * the list must then be destroyed. */
bool variants_create(const struct options *options, const char *collective,
                     struct variants *variants);
void variants_destroy(struct variants *variants);

#endif
