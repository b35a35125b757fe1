/* What each of MPI's calls sends to whom. docs/placing.md states the model for collectives. */
#ifndef REMAP_PMPI_RECORD_CALLS_H
#define REMAP_PMPI_RECORD_CALLS_H

#include "pmpi/intercept/world.h"
#include "pmpi/record/counters.h"

/* MPI may yet refuse it, or have done so through a handler that hides the error. */
struct counted_call {
  const struct function_traits *traits;
  const word *arguments;
  int handle; /* the index of the communicator or window among them */
  struct account *account;
  double bytes; /* counted so far */
};

typedef void call_counter(struct counted_call *call);

struct function_traits {
  enum call_kind kind;
  call_counter *count;  /* NULL if it sends nothing */
  bool is_large;        /* its counts are MPI_Count */
  bool drives_progress; /* or may; a call that only starts something must not */
  bool is_persistent;   /* it makes a request, which is its last argument */
};

/* From a function's name. False unless it communicates or waits. */
bool function_traits_find(const char *function, struct function_traits *traits);

#endif
