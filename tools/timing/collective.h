/* The collectives: how each is called, and the shape of its data. All work on doubles. */
#ifndef REMAP_TOOLS_TIMING_COLLECTIVE_H
#define REMAP_TOOLS_TIMING_COLLECTIVE_H

#include <remap.h>

#include <stdbool.h>

/* One call's arguments. The pointers are borrowed from a `struct workload`. */
struct call {
  double *send, *receive;
  int rank, root, count;
  int own_count;         /* the block that a rank sends to all, or receives from all */
  int *counts, *offsets; /* of each rank's block, in the forms that take arrays */
  int *byte_offsets;     /* the same, for alltoallw */
  const MPI_Datatype *types;
  bool is_nonblocking; /* it is started, and then waited for */
  bool by_pmpi;        /* it goes past the drop-in */
};

/* Whose data makes up a block of the result. */
enum origin { FROM_NOBODY, FROM_ROOT, FROM_EACH, SUM_OF_ALL, SUM_TO_SELF, SUM_BELOW_SELF };

enum trait {
  SENDS_TO_EACH = 1, /* the send buffer has a block for each rank */
  TO_ROOT = 2,       /* only the root has a result */
  TAKES_COUNTS = 4,
};

struct collective {
  const char *name;
  enum origin origin;
  unsigned traits;
  /* Calls the MPI library if `wrapper` is REMAP_COMM_NULL. */
  int (*run)(const struct call *call, remap_comm wrapper);
};

enum { COLLECTIVE_COUNT = 17 };
extern const struct collective collectives[COLLECTIVE_COUNT];

#endif
