#include "tools/timing/collective.h"

static int finish(int code, remap_comm wrapper, remap_request *ours, MPI_Request *theirs)
{
  return code ? code : wrapper ? remap_wait(ours) : MPI_Wait(theirs, MPI_STATUS_IGNORE);
}

/* Defines run_<name>, so that all are sure to get the same arguments. Each ends with a comma. */
#define DEFINE_RUN(name, Name, ...)                                                                \
  static int run_##name(const struct call *c, remap_comm wrapper)                                  \
  {                                                                                                \
    remap_request ours = REMAP_REQUEST_NULL;                                                       \
    MPI_Request theirs = MPI_REQUEST_NULL;                                                         \
    if (!c->is_nonblocking)                                                                        \
      return wrapper ? remap_##name(__VA_ARGS__ wrapper)                                           \
                     : (c->by_pmpi ? PMPI_##Name : MPI_##Name)(__VA_ARGS__ MPI_COMM_WORLD);        \
    return finish(                                                                                 \
        wrapper ? remap_i##name(__VA_ARGS__ wrapper, &ours)                                        \
                : (c->by_pmpi ? PMPI_I##name : MPI_I##name)(__VA_ARGS__ MPI_COMM_WORLD, &theirs),  \
        wrapper, &ours, &theirs);                                                                  \
  }

#define SUM(count) c->send, c->receive, count, MPI_DOUBLE, MPI_SUM
#define BLOCK(buffer) c->buffer, c->own_count, MPI_DOUBLE
#define BLOCKS(buffer) c->buffer, c->counts, c->offsets, MPI_DOUBLE
#define TYPED_BLOCKS(buffer) c->buffer, c->counts, c->byte_offsets, c->types

DEFINE_RUN(allreduce, Allreduce, SUM(c->count), )
DEFINE_RUN(bcast, Bcast, c->rank == c->root ? c->send : c->receive, c->count, MPI_DOUBLE, c->root, )
DEFINE_RUN(reduce, Reduce, SUM(c->count), c->root, )
DEFINE_RUN(allgather, Allgather, BLOCK(send), BLOCK(receive), )
DEFINE_RUN(allgatherv, Allgatherv, BLOCK(send), BLOCKS(receive), )
DEFINE_RUN(reduce_scatter, Reduce_scatter, SUM(c->counts), )
DEFINE_RUN(reduce_scatter_block, Reduce_scatter_block, SUM(c->count), )
DEFINE_RUN(gather, Gather, BLOCK(send), BLOCK(receive), c->root, )
DEFINE_RUN(gatherv, Gatherv, BLOCK(send), BLOCKS(receive), c->root, )
DEFINE_RUN(scatter, Scatter, BLOCK(send), BLOCK(receive), c->root, )
DEFINE_RUN(scatterv, Scatterv, BLOCKS(send), BLOCK(receive), c->root, )
DEFINE_RUN(alltoall, Alltoall, BLOCK(send), BLOCK(receive), )
DEFINE_RUN(alltoallv, Alltoallv, BLOCKS(send), BLOCKS(receive), )
DEFINE_RUN(alltoallw, Alltoallw, TYPED_BLOCKS(send), TYPED_BLOCKS(receive), )
DEFINE_RUN(scan, Scan, SUM(c->count), )
DEFINE_RUN(exscan, Exscan, SUM(c->count), )
DEFINE_RUN(barrier, Barrier, )

const struct collective collectives[COLLECTIVE_COUNT] = {
    {"allreduce", SUM_OF_ALL, 0, run_allreduce},
    {"bcast", FROM_ROOT, 0, run_bcast},
    {"reduce", SUM_OF_ALL, TO_ROOT, run_reduce},
    {"allgather", FROM_EACH, 0, run_allgather},
    {"allgatherv", FROM_EACH, TAKES_COUNTS, run_allgatherv},
    {"reduce_scatter", SUM_OF_ALL, SENDS_TO_EACH | TAKES_COUNTS, run_reduce_scatter},
    {"reduce_scatter_block", SUM_OF_ALL, SENDS_TO_EACH, run_reduce_scatter_block},
    {"gather", FROM_EACH, TO_ROOT, run_gather},
    {"gatherv", FROM_EACH, TO_ROOT | TAKES_COUNTS, run_gatherv},
    {"scatter", FROM_ROOT, SENDS_TO_EACH, run_scatter},
    {"scatterv", FROM_ROOT, SENDS_TO_EACH | TAKES_COUNTS, run_scatterv},
    {"alltoall", FROM_EACH, SENDS_TO_EACH, run_alltoall},
    {"alltoallv", FROM_EACH, SENDS_TO_EACH | TAKES_COUNTS, run_alltoallv},
    {"alltoallw", FROM_EACH, SENDS_TO_EACH | TAKES_COUNTS, run_alltoallw},
    {"scan", SUM_TO_SELF, 0, run_scan},
    {"exscan", SUM_BELOW_SELF, 0, run_exscan},
    {"barrier", FROM_NOBODY, 0, run_barrier},
};
