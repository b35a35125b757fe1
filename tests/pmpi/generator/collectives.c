/* Steps that call collectives. */
#include "call.h"

#include <fenv.h>
#include <stdlib.h>

enum { LONGEST_RUN_BITS = 7, SHORT_BITS = 8, LONG_BITS = 17 };

static const char *const names[COLLECTIVES] = {"barrier",        "bcast",    "allreduce",
                                               "allgather",      "alltoall", "reduce",
                                               "scan",           "exscan",   "reduce_scatter_block",
                                               "reduce_scatter", "gather",   "gatherv",
                                               "scatter",        "scatterv", "allgatherv",
                                               "alltoallv",      "alltoallw"};

#define EITHER(blocking, nonblocking, ...)                                                         \
  request ? nonblocking(__VA_ARGS__, request) : blocking(__VA_ARGS__)

static int call_alltoallw(struct call *call, const void *in, MPI_Request *request)
{
  int *displacements = call->byte_displacements;
  MPI_Datatype *types = call->types;
  for (int peer = 0; peer < call->on.size; peer++) {
    displacements[peer] =
        call->send.displacements[peer] * call->element->extent * (int)sizeof(uint32_t);
    types[peer] = call->element->type;
  }
  return EITHER(MPI_Alltoallw, MPI_Ialltoallw, in, call->send.counts, displacements, types,
                call->receive.words, call->receive.counts, displacements, types, call->on.comm);
}

/* Nonblocking if there is a request. */
static int call_start(struct call *call, MPI_Request *request)
{
  const struct buffer *send = &call->send, *receive = &call->receive;
  const void *in = call_is_in_place(call) ? MPI_IN_PLACE : send->words;
  void *out = receive->words, *scattered = call_is_in_place(call) ? MPI_IN_PLACE : out;
  const int count = call->count, root = call->root;
  MPI_Datatype type = call->element->type;
  MPI_Op op = operations[call->operation];
  MPI_Comm comm = call->on.comm;
  switch (call->collective) {
  case BARRIER:
    return EITHER(MPI_Barrier, MPI_Ibarrier, comm);
  case BCAST:
    return EITHER(MPI_Bcast, MPI_Ibcast, out, count, type, root, comm);
  case ALLREDUCE:
    return EITHER(MPI_Allreduce, MPI_Iallreduce, in, out, count, type, op, comm);
  case ALLGATHER:
    return EITHER(MPI_Allgather, MPI_Iallgather, in, count, type, out, count, type, comm);
  case ALLTOALL:
    return EITHER(MPI_Alltoall, MPI_Ialltoall, in, count, type, out, count, type, comm);
  case REDUCE:
    return EITHER(MPI_Reduce, MPI_Ireduce, in, out, count, type, op, root, comm);
  case SCAN:
    return EITHER(MPI_Scan, MPI_Iscan, in, out, count, type, op, comm);
  case EXSCAN:
    return EITHER(MPI_Exscan, MPI_Iexscan, in, out, count, type, op, comm);
  case REDUCE_SCATTER_BLOCK:
    return EITHER(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, in, out, count, type, op,
                  comm);
  case REDUCE_SCATTER:
    return EITHER(MPI_Reduce_scatter, MPI_Ireduce_scatter, in, out, send->counts, type, op, comm);
  case GATHER:
    return EITHER(MPI_Gather, MPI_Igather, in, count, type, out, count, type, root, comm);
  case GATHERV:
    return EITHER(MPI_Gatherv, MPI_Igatherv, in, send->counts[0], type, out, receive->counts,
                  receive->displacements, type, root, comm);
  case SCATTER:
    return EITHER(MPI_Scatter, MPI_Iscatter, send->words, count, type, scattered, count, type, root,
                  comm);
  case SCATTERV:
    return EITHER(MPI_Scatterv, MPI_Iscatterv, send->words, send->counts, send->displacements, type,
                  scattered, receive->counts[0], type, root, comm);
  case ALLGATHERV:
    return EITHER(MPI_Allgatherv, MPI_Iallgatherv, in, send->counts[0], type, out, receive->counts,
                  receive->displacements, type, comm);
  case ALLTOALLV:
    return EITHER(MPI_Alltoallv, MPI_Ialltoallv, in, send->counts, send->displacements, type, out,
                  receive->counts, receive->displacements, type, comm);
  default:
    return call_alltoallw(call, in, request);
  }
}

static void call_note(const struct call *call)
{
  watchdog_note("%s of %d elements of kind %d, op %d, root %d%s%s, as rank %d of %d",
                names[call->collective], call->count, (int)(call->element - elements),
                call->operation, call->root, call->in_place ? ", in place" : "",
                call->is_loose ? ", loose" : "", call->on.rank, call->on.size);
}

static void call_draw(struct call *call, const struct communicator *on, uint64_t *random)
{
  *call = (struct call){.on = *on, .collective = random_below(random, COLLECTIVES)};
  call->element = &elements[random_below(random, 2) ? PLAIN : random_below(random, ELEMENT_KINDS)];
  call->operation = call->element == &elements[PLAIN] ? random_below(random, OPERATIONS)
                                                      : USER_SUM + random_below(random, 2);
  call->count = call->collective == BARRIER ? 0 : random_size(random, LONG_BITS);
  call->root = random_below(random, on->size);
  call->in_place = call->collective != BCAST && random_below(random, 4) == 0;
  call->is_loose = loose_counts && !call->in_place && random_below(random, 2);
}

void collectives_run(const struct communicator *on, uint64_t random)
{
  struct call call;
  if (on->comm == MPI_COMM_NULL)
    return;
  call_draw(&call, on, &random);
  const bool repeats = call.count < 1 << SHORT_BITS && random_below(&random, 2);
  const int rounding = fegetround();
  call_note(&call);
  for (int left = repeats ? random_size(&random, LONGEST_RUN_BITS) : 0; left >= 0; left--) {
    call.seed = random_mix(random, (uint64_t)left);
    call_prepare(&call);
    MUST(call_start(&call, NULL));
    call_check(&call);
  }
  REQUIRE(fegetround() == rounding, "the rounding mode has changed");
}

void step_collective(uint64_t random)
{
  const struct communicator *on = communicator_draw(&random, NULL);
  collectives_run(on, random);
}

static void call_finish(void *call)
{
  call_note(call);
  call_check(call);
  free(call);
}

void step_nonblocking(uint64_t random)
{
  communicators_complete_idup();
  const struct communicator *on = communicator_draw(&random, NULL);
  if (on->comm == MPI_COMM_NULL)
    return;
  struct call *call = malloc(sizeof *call);
  REQUIRE(call, "out of memory");
  call_draw(call, on, &random);
  call->in_place &= call->collective < ALLTOALLV; /* Open MPI 4.1's own give wrong results */
  call->seed = random;
  call_note(call);
  call_prepare(call);
  MUST(call_start(call, pending_add(call_finish, call)));
}

/* One rank makes a call that MPI refuses without a word to the others; then all go on. */
void step_refused(uint64_t random)
{
  const struct communicator *on = communicator_draw(&random, NULL);
  if (on->comm == MPI_COMM_NULL)
    return;
  const int mistake = random_below(&random, 5);
  if (on->rank == random_below(&random, on->size)) {
    int in[MAX_RANKS] = {0}, out[MAX_RANKS] = {0};
    watchdog_note("mistake %d", mistake);
    const int code = mistake == 0   ? MPI_Allreduce(in, out, 1, MPI_INT, MPI_OP_NULL, on->comm)
                     : mistake == 1 ? MPI_Bcast(out, -1, MPI_INT, 0, on->comm)
                     : mistake == 2 ? MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, on->size, on->comm)
                     : mistake == 3
                         ? MPI_Bcast(out, 1, MPI_INT, on->size, on->comm)
                         : MPI_Allgather(in, 1, MPI_DATATYPE_NULL, out, 1, MPI_INT, on->comm);
    REQUIRE(code != MPI_SUCCESS, "the call was not refused");
  }
  collectives_run(on, random);
}
