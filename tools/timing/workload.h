/* The buffers and the sequence of calls for one collective at one size. */
#ifndef REMAP_TOOLS_TIMING_WORKLOAD_H
#define REMAP_TOOLS_TIMING_WORKLOAD_H

#include "tools/timing/collective.h"

#include <stddef.h>

/* How many sizes `vary` goes through. */
enum { MAX_CALLS = 8 };

enum { SKEWED_DOUBLES = 8192 };

struct manner {
  bool rotate; /* the next rank is the root at every call */
  bool vary;   /* the size changes at every call */
  bool uneven; /* blocks differ, where counts are arrays */
  bool skewed; /* in an alltoallv, of an even number of ranks, each odd one and the next swap a long
                  block */
  bool touch;  /* inputs are written before every call, and results are read after it */
  bool nonblocking;
  bool verify; /* results will be read, so simulated ranks need buffers of their own */
};

/* Owns the buffers and arrays that its calls point to. */
struct workload {
  const struct collective *collective;
  struct manner manner;
  int rank, ranks;
  struct call calls[MAX_CALLS]; /* the first has the full size */
  int call_count;
  double *send, *receive;
  MPI_Datatype *types;
};

/* Where one variant is in the sequence, so that all variants make the same calls. */
struct cursor {
  int call, root;
  bool by_pmpi;
};

void workload_create(struct manner manner, const struct collective *collective, size_t bytes,
                     struct workload *workload);
void workload_destroy(struct workload *workload);

/* The length in doubles of the block that this rank has for, or from, `peer`. */
int workload_block(const struct workload *workload, const struct call *call, int peer);

/* How many blocks this rank gives to a call, and gets from it. */
int workload_blocks_sent(const struct workload *workload, const struct call *call);
int workload_blocks_received(const struct workload *workload, const struct call *call);

/* The doubles in a buffer of so many blocks. A buffer's only block is the rank's own. */
static inline size_t workload_length(const struct call *call, int blocks)
{
  if (blocks > 1 && call->counts)
    return (size_t)call->offsets[blocks - 1] + (size_t)call->counts[blocks - 1];
  return (size_t)blocks * (size_t)call->own_count;
}

static inline const struct call *workload_next(struct workload *workload, struct cursor *cursor)
{
  struct call *call = &workload->calls[cursor->call];
  call->root = cursor->root;
  call->by_pmpi = cursor->by_pmpi;
  call->is_nonblocking = workload->manner.nonblocking;
  if (++cursor->call == workload->call_count)
    cursor->call = 0;
  if (workload->manner.rotate && ++cursor->root == workload->ranks)
    cursor->root = 0;
  return call;
}

#endif
