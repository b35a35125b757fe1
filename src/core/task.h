/* A *task* is one call on its way from arguments to result: choose, bind the buffers, run. */
#ifndef REMAP_CORE_TASK_H
#define REMAP_CORE_TASK_H

#include "cache/cache.h"
#include "core/call.h"
#include "remap.h"
#include "report/report.h"
#include "run/progress.h"
#include "run/shm_fast_path.h"

enum task_kind {
  TASK_NOTHING, /* there are no bytes to move */
  TASK_NATIVE,
  TASK_DIRECT, /* as ROUTE_DIRECT */
  TASK_OPERATION
};

/* Starts zeroed, and can be prepared again and again, which reuses its memory. */
struct task {
  struct call call;
  enum task_kind kind;
  enum reason reason; /* if the MPI library has run it */
  bool is_packed;     /* the MPI library runs it on the operation's buffers */
  bool is_measured, is_trial;
  struct contest *contest; /* borrowed; that counts its calls, or NULL */
  long long trial_start;   /* nanoseconds */
  struct {
    bool is_valid;      /* a call that differs only in its buffers can run it as it is */
    size_t bytes[2];    /* that each side's own buffer spans */
    MPI_Aint own_block; /* where a side that is in place lies in the other's buffer */
  } memo;
  struct operation operation;
  struct description description;
  struct operand operands[2];
  struct dispatch dispatch; /* its plan is held, or NULL */
  struct workspace copies;  /* tables of blocks, and packed copies of the caller's buffers */
  struct workspace working;
  bool has_mirrors;
  struct mirror mirrors[2]; /* by side */
  struct staging staging;
  MPI_Datatype *holds; /* owned: they keep the caller's types alive */
  size_t hold_count, hold_capacity;
};

/* Checks and routes the call. It communicates only for a blocking call. */
int task_prepare(remap_comm comm, const struct call *call, enum call_form form, struct task *task);

/* The ends of that, for a call that has been checked. */
int task_prepare_schedule(remap_comm comm, const struct selection_key *key, struct task *task);
int task_prepare_native(remap_comm comm, struct task *task);
void task_prepare_direct(remap_comm comm, struct task *task);

/* What a native task gives to MPI. */
struct call task_native_call(const struct task *task);

void task_destroy(struct task *task);

/* Keeps the caller's datatypes alive until task_suspend(). */
int task_hold_types(remap_comm comm, bool persistent, struct task *task);

/* After a call: lets the process have its memory back. */
void task_suspend(struct task *task);

/* Points the operation at the caller's buffers, or at room for their packed copies. */
int task_bind(int size, struct task *task);

/* Whether an allgatherv or a reduce-scatter has just the blocks to which the task is bound. */
bool task_has_blocks(const struct task *task, struct call call);

/* Fill the packed copies before the operation, and empty them after it. */
int task_pack(struct task *task);
int task_unpack(struct task *task);

/* Points the operands at mirrors of those buffers that are on a device, until task_suspend(). */
int task_create_mirrors(struct task *task);
void task_destroy_mirrors(struct task *task);

/* The first and last steps of packing and unpacking, for a task that has mirrors. */
int task_fetch(struct task *task);
int task_store(struct task *task);

/* Those that run a blocking call set *native_error, with nothing more to report, if MPI returns
 * one. This one prepares a task for it, which *task then points to until the next call. */
int task_run(remap_comm comm, const struct call *call, struct task **task, int *native_error);

int task_run_native(remap_comm comm, const struct call *call, bool is_asked, int *native_error);
int task_broadcast_directly(remap_comm comm, struct task *task, int *native_error);

/* For a task that is prepared and packed, and is not native. */
static inline int task_execute(remap_comm comm, struct task *task, int *native_error)
{
  struct operation *operation = &task->operation;
  if (task->kind == TASK_DIRECT)
    return task_broadcast_directly(comm, task, native_error);
  const int error = operation->fast_path                        ? shm_fast_path_run(operation)
                    : operation->sharing == SHARING_SINGLE_COPY ? shm_fast_path_copy_once(operation)
                                                                : progress_run(operation);
  shm_end_call(&operation->endpoint->shm);
  workspace_suspend(&task->working);
  return error || operation->sharing == SHARING_NONE ? error
                                                     : progress_drive_mpi(operation->endpoint);
}

/* Gives a call to the MPI library. Returns MPI's code, which the error handler has seen. */
int task_pass_on(remap_comm comm, const struct call *call, MPI_Request *request);

#endif
