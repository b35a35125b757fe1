#include "tools/timing/workload.h"

#include "tools/timing/fatal.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Unchecked simulated ranks all map the same few pages, which SimGrid then need not copy. */
static double *buffer_create(struct manner manner, size_t count)
{
  const size_t page = 4096, bytes = (count * sizeof(double) / page + 1) * page;
#ifdef REMAP_SIMGRID
  return manner.verify || manner.touch ? allocate(bytes, 1) : SMPI_SHARED_MALLOC(bytes);
#else
  double *buffer = manner.touch ? malloc(bytes) : aligned_alloc(page, bytes);
  if (!buffer)
    fatal("no memory for a buffer of %zu bytes", bytes);
  return memset(buffer, 0, bytes); /* untouched pages would all be one page of zeros */
#endif
}

static bool has_pairs(const struct collective *collective)
{
  return collective->origin == FROM_EACH && (collective->traits & SENDS_TO_EACH);
}

int workload_block(const struct workload *workload, const struct call *call, int peer)
{
  const struct collective *collective = workload->collective;
  if (workload->manner.skewed && has_pairs(collective) && collective->traits & TAKES_COUNTS &&
      peer == (workload->rank + (workload->rank % 2 ? 1 : workload->ranks - 1)) % workload->ranks &&
      workload->ranks % 2 == 0)
    return SKEWED_DOUBLES;
  if (!workload->manner.uneven || !(collective->traits & TAKES_COUNTS))
    return call->count;
  const int halves = 1 + (peer + (has_pairs(collective) ? workload->rank : 0)) % 3;
  return (int)(((long long)call->count * halves + 1) / 2);
}

int workload_blocks_sent(const struct workload *workload, const struct call *call)
{
  const struct collective *collective = workload->collective;
  if (collective->origin == FROM_ROOT && call->rank != call->root)
    return 0;
  return collective->traits & SENDS_TO_EACH ? workload->ranks : 1;
}

int workload_blocks_received(const struct workload *workload, const struct call *call)
{
  const struct collective *collective = workload->collective;
  const bool is_root = call->rank == call->root;
  const bool is_bcast = collective->origin == FROM_ROOT && !(collective->traits & SENDS_TO_EACH);
  if ((is_bcast && is_root) || ((collective->traits & TO_ROOT) && !is_root) ||
      (collective->origin == SUM_BELOW_SELF && call->rank == 0))
    return 0;
  return collective->origin == FROM_EACH ? workload->ranks : 1;
}

static void call_lay_out(const struct workload *workload, struct call *call)
{
  const size_t ranks = (size_t)workload->ranks;
  call->counts = allocate(3 * ranks, sizeof(int));
  call->offsets = call->counts + ranks;
  call->byte_offsets = call->offsets + ranks;
  for (int peer = 0, offset = 0; peer < workload->ranks; offset += call->counts[peer++]) {
    call->counts[peer] = workload_block(workload, call, peer);
    call->offsets[peer] = offset;
    call->byte_offsets[peer] = offset * (int)sizeof(double);
  }
}

void workload_create(struct manner manner, const struct collective *collective, size_t bytes,
                     struct workload *workload)
{
  *workload = (struct workload){
      .collective = collective, .manner = manner, .call_count = manner.vary ? MAX_CALLS : 1};
  MPI_Comm_rank(MPI_COMM_WORLD, &workload->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &workload->ranks);

  const size_t ranks = (size_t)workload->ranks, count = bytes / sizeof(double);
  const size_t longest = (manner.uneven ? count + (count + 1) / 2 : count) +
                         (manner.skewed ? SKEWED_DOUBLES / ranks + 1 : 0);
  if (collective->traits & TAKES_COUNTS) {
    if (longest * ranks * sizeof(double) > INT_MAX)
      fatal("%s of %zu bytes a rank has offsets beyond an int", collective->name, bytes);
    workload->types = allocate(ranks, sizeof(MPI_Datatype));
    for (size_t peer = 0; peer < ranks; peer++)
      workload->types[peer] = MPI_DOUBLE;
  }
  workload->send =
      buffer_create(manner, longest * (collective->traits & SENDS_TO_EACH ? ranks : 1));
  workload->receive =
      buffer_create(manner, longest * (collective->origin == FROM_EACH ? ranks : 1));

  for (int i = 0; i < workload->call_count; i++) {
    const size_t sixteenths_less = (size_t)(i * 3 % MAX_CALLS);
    struct call *call = &workload->calls[i];
    *call = (struct call){.send = workload->send,
                          .receive = workload->receive,
                          .rank = workload->rank,
                          .count = (int)(count - count * sixteenths_less / 16),
                          .types = workload->types};
    call->own_count = workload_block(workload, call, workload->rank);
    if (collective->traits & TAKES_COUNTS)
      call_lay_out(workload, call);
  }
}

void workload_destroy(struct workload *workload)
{
  for (int i = 0; i < workload->call_count; i++)
    free(workload->calls[i].counts);
  free(workload->types);
  free(workload->send); /* smpicc's free() knows shared buffers too */
  free(workload->receive);
}
