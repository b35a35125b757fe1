/* Running a blocking call by its route. */
#include "core/adapt.h"
#include "core/memo.h"
#include "mpi/error.h"
#include "run/shm_bcast.h"

enum { DIRECT_CALLS_MOST = 64 };

/* The frames of an alltoallv tell all ranks alike whether relaying has saved messages. Patterns
 * persist, so each "no" doubles the number of calls that send their blocks straight. */
static void review_relaying(remap_comm comm, const struct task *task)
{
  const struct operation *operation = &task->operation;
  if (!operation->relay) {
    comm->direct_calls -= comm->direct_calls > 0;
    return;
  }
  const bool has_saved = operation->relay->busiest > task->dispatch.arrangement->summary.most_sends;
  comm->direct_backoff = has_saved ? 0 : LESSER(2 * comm->direct_backoff + 1, DIRECT_CALLS_MOST);
  comm->direct_calls = comm->direct_backoff;
}

int task_broadcast_directly(remap_comm comm, struct task *task, int *native_error)
{
  const struct side *side = &task->call.sides[RECEIVE_SIDE];
  char *buffer = task->operation.buffers[AREA_OUTPUT].base;
  bool overflowed = false;
  if (task->has_mirrors)
    TRY(task_fetch(task));
  const int error = shm_bcast(&comm->endpoint, buffer, (size_t)side->count,
                              &task->operands[RECEIVE_SIDE].type, task->call.root, &overflowed);
  shm_end_call(&comm->endpoint.shm);
  TRY(error);
  task->reason = overflowed ? REASON_RETURNS_EARLY : REASON_NONE;
  if (overflowed) {
    struct call call = task->call;
    call.sides[RECEIVE_SIDE].buffer = buffer;
    TRY(task_run_native(comm, &call, true, native_error));
  }
  TRY(progress_drive_mpi(&comm->endpoint));
  return task->has_mirrors ? task_store(task) : 0;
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
  const int error = task_execute(comm, task, native_error);
  if (task->call.collective == ALLTOALLV || task->call.collective == ALLTOALLW)
    review_relaying(comm, task);
  TRY(error);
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
