/* Running a blocking call by its route. An alltoallv of short, near-equal blocks runs as an
 * alltoall of padded ones, a blocking call itself. */
#include "base/floating_point.h"
#include "core/adapt.h"
#include "core/memo.h"
#include "mpi/error.h"
#include "run/shm_bcast.h"

#include <string.h>

enum {
  PADDING_BACKOFF_MOST = 64,
  /* Padded copies may always take this much, and otherwise a few times what the blocks do. */
  PADDING_ALLOWANCE = 256 << 10,
  PADDING_GROWTH_MOST = 2
};

static int run(remap_comm comm, const struct call *call, struct task *task, int *native_error);

/* ---- Padding --------------------------------------------------------------------------------- */

static int run_helper(remap_comm comm, struct call call)
{
  int native_error = MPI_SUCCESS;
  TRY(run(comm, &call, &comm->helper, &native_error));
  return error_from_mpi(native_error, "the MPI library's collective");
}

static int find_dispatch(remap_comm comm, enum collective collective, size_t bytes,
                         struct dispatch *dispatch)
{
  const struct selection_key key =
      route_key(&comm->router, &(struct call_traits){.collective = collective, .bytes = bytes});
  return cache_agree(&comm->cache, cache_find(&comm->cache, &key, bytes, 0, dispatch));
}

static int is_worth_asking(remap_comm comm, const struct cost_summary *pairwise, bool *worth)
{
  struct dispatch question = {0}, padded = {0};
  TRY(find_dispatch(comm, ALLREDUCE, sizeof(struct alltoallv_load), &question));
  TRY(find_dispatch(comm, ALLTOALL, sizeof(double), &padded));
  DEFAULT_FLOATING_POINT;
  *worth = 2 * question.segmentation.seconds + padded.segmentation.seconds <
           cost_summary_predict(pairwise, sizeof(double), 1);
  return 0;
}

int task_choose_padding(remap_comm comm, const struct dispatch *unpadded,
                        struct alltoallv_load load, size_t *padded_bytes)
{
  const struct cost_summary *pairwise = &unpadded->arrangement->summary;
  struct dispatch padded = {0};
  bool worth_asking = false;
  *padded_bytes = 0;
  if (!unpadded->plan->decision_table->selector.key.spec.algorithm)
    TRY(is_worth_asking(comm, pairwise, &worth_asking));
  if (!worth_asking)
    return 0;
  TRY(run_helper(comm,
                 call_on_vector(ALLREDUCE, MPI_IN_PLACE, &load, 3, MPI_LONG_LONG, MPI_MAX, 0)));

  DEFAULT_FLOATING_POINT;
  const double padded_total = (double)load.longest * comm->size;
  if (!load.peers ||
      padded_total > GREATER(PADDING_ALLOWANCE, (double)PADDING_GROWTH_MOST * (double)load.total))
    return 0;
  TRY(find_dispatch(comm, ALLTOALL, (size_t)load.longest, &padded));
  const double typical = (double)load.total / (double)load.peers;
  if (padded.segmentation.seconds <
      cost_summary_predict(pairwise, typical, 1) * (double)load.peers / comm->size)
    *padded_bytes = (size_t)load.longest;
  return 0;
}

static int run_padded(remap_comm comm, const struct task *task, size_t padded_bytes)
{
  const struct extent *input = task->operation.buffers[AREA_INPUT].table;
  const struct extent *output = task->operation.buffers[AREA_OUTPUT].table;
  const size_t total = padded_bytes * (size_t)comm->size;
  TRY(workspace_fit(&comm->padding, 2 * total));
  char *outgoing = comm->padding.memory, *incoming = outgoing + total;
  memset(outgoing, 0, total);
  for (int rank = 0; rank < comm->size; rank++)
    if (input[rank].bytes)
      memcpy(outgoing + (size_t)rank * padded_bytes, input[rank].address, input[rank].bytes);
  TRY(run_helper(comm,
                 call_on_sides(ALLTOALL, side_even(outgoing, (MPI_Count)padded_bytes, MPI_BYTE),
                               side_even(incoming, (MPI_Count)padded_bytes, MPI_BYTE), 0)));
  for (int rank = 0; rank < comm->size; rank++)
    if (output[rank].bytes)
      memcpy(output[rank].address, incoming + (size_t)rank * padded_bytes,
             LESSER(output[rank].bytes, padded_bytes));
  workspace_suspend(&comm->padding);
  return 0;
}

/* Runs a prepared alltoallv as an alltoall of padded blocks if that is faster. */
static int try_padding(remap_comm comm, struct task *task)
{
  const struct operand *send = &task->operands[SEND_SIDE];
  struct alltoallv_load load = {(long long)send->longest, (long long)send->total, 0};
  size_t padded_bytes = 0;
  if (comm->padding_pause-- > 0)
    return 0;
  for (int rank = 0; rank < comm->size; rank++)
    load.peers += task->operation.buffers[AREA_INPUT].table[rank].bytes > 0;
  TRY(task_choose_padding(comm, &task->dispatch, load, &padded_bytes));
  /* Patterns persist, so each "no" doubles the number of calls that do not ask. */
  comm->padding_backoff =
      padded_bytes ? 0 : LESSER(2 * comm->padding_backoff + 1, PADDING_BACKOFF_MOST);
  comm->padding_pause = comm->padding_backoff;
  task->is_padded = padded_bytes > 0;
  return task->is_padded ? run_padded(comm, task, padded_bytes) : 0;
}

/* ---- Any call -------------------------------------------------------------------------------- */

int task_broadcast_directly(remap_comm comm, struct task *task, int *native_error)
{
  struct side *side = &task->call.sides[RECEIVE_SIDE];
  char *buffer = task->operation.buffers[AREA_OUTPUT].base;
  bool overflowed = false;
  const int error = shm_bcast(&comm->endpoint, buffer, (size_t)side->count,
                              &task->operands[RECEIVE_SIDE].type, task->call.root, &overflowed);
  shm_end_call(&comm->endpoint.shm);
  TRY(error);
  task->reason = overflowed ? REASON_RETURNS_EARLY : REASON_NONE;
  if (!overflowed)
    return progress_drive_mpi(&comm->endpoint);
  side->buffer = buffer;
  return task_run_native(comm, &task->call, true, native_error);
}

static int run_prepared(remap_comm comm, struct task *task, int *native_error)
{
  if (task->kind == TASK_NATIVE && !task->is_packed)
    return task_run_native(comm, &task->call, true, native_error);
  if (task->kind == TASK_DIRECT)
    return task_broadcast_directly(comm, task, native_error);
  if (task->kind == TASK_NOTHING) {
    progress_turn();
    return 0;
  }
  TRY(task_pack(task));
  if (task->kind == TASK_NATIVE) {
    const struct call call = task_native_call(task);
    TRY(task_run_native(comm, &call, false, native_error));
    return task_unpack(task);
  }
  if (task->call.collective == ALLTOALLV || task->call.collective == ALLTOALLW)
    TRY(try_padding(comm, task));
  if (!task->is_padded)
    TRY(task_execute(comm, task, native_error));
  return task_unpack(task);
}

static int run(remap_comm comm, const struct call *call, struct task *task, int *native_error)
{
  int error = task_prepare(comm, call, FORM_BLOCKING, task);
  if (!error) {
    error = run_prepared(comm, task, native_error);
    const int code = error ? error_class_of(error) : *native_error;
    if (task->contest && (code == MPI_SUCCESS || !error_is_refusal(code)))
      adapt_end_call(task);
  }
  task_suspend(task);
  return error;
}

int task_run(remap_comm comm, const struct call *call, struct task **task, int *native_error)
{
  struct task **slot = memo_slot(comm, call);
  if (!*slot)
    *slot = memory_zeroed(1, sizeof **slot);
  *task = *slot ? *slot : comm->tasks[SHORT_TASKS];
  if (!*task)
    __builtin_unreachable(); /* the wrapper is made with that one */
  return run(comm, call, *task, native_error);
}
