#include "pmpi/calls/requests.h"

#include "base/memory.h"
#include "mpi/error.h"
#include "mpi/progress_hook.h"
#include "pmpi/calls/held_ops.h"

#include <stdlib.h>

struct generalized_request {
  MPI_Request handle;
  remap_request request;        /* owned */
  struct spent_requests *spent; /* borrowed; where it goes in the end */
  struct generalized_request *older;
  struct held_op *op; /* or NULL */
  bool is_concluded;
  int error_class;
};

static void complete(void *context)
{
  const struct generalized_request *generalized = context;
  PMPI_Grequest_complete(generalized->handle);
}

/* Unpacking may have to wait for a message to oneself, so the progress hook cannot do it. */
static void conclude(struct generalized_request *generalized)
{
  if (generalized->is_concluded)
    return;
  generalized->is_concluded = true;
  const int error = request_conclude(generalized->request);
  if (error)
    generalized->error_class = error_class_of(error);
  request_let_go(generalized->request);
  held_op_release(generalized->op);
}

static void restore_fatal_handler(void)
{
  PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

/* The error is for the communicator's handler, but MPI gives that of a generalized request to the
 * world's. If that would abort, it is put off until the wait or test call has returned. */
static void raise_on(MPI_Comm comm, int error_class)
{
  if (comm == MPI_COMM_NULL || comm == MPI_COMM_WORLD)
    return;
  PMPI_Comm_call_errhandler(comm, error_class);
  if (!comm_handler_aborts(MPI_COMM_WORLD))
    return;
  PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  progress_hook_defer(restore_fatal_handler);
}

static int query(void *context, MPI_Status *status)
{
  struct generalized_request *generalized = context;
  const bool is_first = !generalized->is_concluded;
  conclude(generalized);
  if (is_first && generalized->error_class)
    raise_on(generalized->spent->comm, generalized->error_class);
  status->MPI_SOURCE = MPI_ANY_SOURCE;
  status->MPI_TAG = MPI_ANY_TAG;
  status->MPI_ERROR = generalized->error_class;
  PMPI_Status_set_elements(status, MPI_BYTE, 0);
  PMPI_Status_set_cancelled(status, 0);
  return generalized->error_class;
}

static int give_up(void *context)
{
  struct generalized_request *generalized = context;
  _Atomic(struct generalized_request *) *newest = &generalized->spent->newest;
  conclude(generalized);
  generalized->older = *newest;
  while (!atomic_compare_exchange_weak(newest, &generalized->older, generalized))
    ;
  return MPI_SUCCESS;
}

/* A collective cannot be cancelled. */
static int cancel(void *context, int is_complete)
{
  (void)context, (void)is_complete;
  return MPI_SUCCESS;
}

static int create(remap_request request, struct generalized_request *generalized)
{
  const struct task *task = &request->task;
  if (task->description.traits.user_op)
    TRY(held_op_acquire(task->call.op, &generalized->op));
  const int code = PMPI_Grequest_start(query, give_up, cancel, generalized, &generalized->handle);
  if (code != MPI_SUCCESS)
    held_op_release(generalized->op);
  return error_from_mpi(code, "MPI_Grequest_start");
}

int generalized_request_start(remap_request request, struct spent_requests *spent,
                              MPI_Request *handle)
{
  struct generalized_request *generalized = memory_zeroed(1, sizeof *generalized);
  const int error = generalized ? create(request, generalized) : ERROR_NO_MEM;
  if (error) {
    free(generalized);
    request_withdraw(&request);
    return error;
  }
  generalized->request = request;
  generalized->spent = spent;
  *handle = generalized->handle;
  request_launch(request, complete, generalized);
  return 0;
}

void spent_requests_release(struct spent_requests *spent)
{
  struct generalized_request *older = atomic_exchange(&spent->newest, NULL);
  for (struct generalized_request *generalized = NULL; (generalized = older); free(generalized)) {
    older = generalized->older;
    request_release(&generalized->request);
  }
}
