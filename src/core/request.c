#include "core/request.h"

#include "base/floating_point.h"
#include "base/memory.h"
#include "mpi/error.h"
#include "run/progress.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_REQUESTS_MOST = 16 };

static void request_destroy(remap_request request)
{
  task_destroy(&request->task);
  workspace_destroy(&request->arrays);
  free(request);
}

void comm_drop_spare_requests(remap_comm comm)
{
  for (remap_request spare = NULL; (spare = comm->spare_requests); request_destroy(spare))
    comm->spare_requests = spare->next_spare;
}

void request_let_go(remap_request request)
{
  task_suspend(&request->task);
  workspace_suspend(&request->arrays);
}

void request_release(remap_request *handle)
{
  remap_request request = *handle;
  remap_comm comm = request->comm;
  *handle = REMAP_REQUEST_NULL;
  request_let_go(request);
  tags_release(&comm->tags, &request->claim);
  comm->live_requests--;
  request->spares = 1 + (comm->spare_requests ? comm->spare_requests->spares : 0);
  if (request->spares > SPARE_REQUESTS_MOST) {
    request_destroy(request);
    return;
  }
  request->next_spare = comm->spare_requests;
  comm->spare_requests = request;
}

static const void *keep_array(const void *array, size_t bytes, char **room)
{
  char *copy = *room;
  *room += round_up(bytes, CACHE_LINE);
  return array ? memcpy(copy, array, bytes) : NULL;
}

/* MPI asks that they stay until the end, but its libraries read them only at the start. */
static int keep_arrays(remap_request request)
{
  struct operand *output = &request->task.operands[RECEIVE_SIDE];
  struct side *side = &output->side;
  const size_t blocks = (size_t)output->blocks;
  if (request->task.kind != TASK_OPERATION || !blocks || !output->copied || !side->varies)
    return 0;
  TRY(workspace_fit(&request->arrays, 3 * (blocks * sizeof(MPI_Count) + CACHE_LINE)));
  char *room = request->arrays.memory;
  side->counts =
      keep_array(side->counts, blocks * (side->large ? sizeof(MPI_Count) : sizeof(int)), &room);
  side->displacements = keep_array(side->displacements,
                                   blocks * (side->large ? sizeof(MPI_Aint) : sizeof(int)), &room);
  side->types = keep_array(side->types, blocks * sizeof(MPI_Datatype), &room);
  return 0;
}

static int make_ready(remap_request request)
{
  return request->task.kind == TASK_OPERATION ? task_pack(&request->task) : 0;
}

static int prepare(remap_request request, const struct call *call)
{
  remap_comm comm = request->comm;
  struct task *task = &request->task;
  TRY(task_prepare(comm, call, request->persistent ? FORM_PERSISTENT : FORM_NONBLOCKING, task));
  TRY(task_hold_types(comm, request->persistent, task));
  TRY(keep_arrays(request));
  TRY(request->persistent ? 0 : make_ready(request));
  /* Last, so that a rank can make a failed call again and still be in step. */
  const bool sends = task->kind == TASK_OPERATION;
  TRY(tags_draw(&comm->tags, comm->endpoint.comm, request->persistent,
                sends ? &request->item : NULL, &request->claim));
  task->operation.tag = request->claim.tag;
  comm->has_had_requests = true;
  return 0;
}

static int create(remap_comm comm, const struct call *call, bool persistent, remap_request *handle)
{
  REQUIRE(handle, ERROR_ARG, "the address for the request is NULL");
  *handle = REMAP_REQUEST_NULL;
  REQUIRE(comm, ERROR_COMM, "the wrapper is REMAP_COMM_NULL");
  remap_request request = comm->spare_requests;
  if (request)
    comm->spare_requests = request->next_spare;
  else
    ALLOCATE(request, 1);
  *handle = request;
  request->comm = comm;
  request->persistent = persistent;
  request->active = false;
  comm->live_requests++;
  const int error = prepare(request, call);
  if (error)
    request_release(handle);
  return error;
}

int request_create(remap_comm comm, const struct call *call, remap_request *handle)
{
  return create(comm, call, false, handle);
}

void request_withdraw(remap_request *handle)
{
  (*handle)->comm->tags.drawn[(*handle)->claim.is_persistent]--;
  request_release(handle);
}

void request_launch(remap_request request, void (*on_finish)(void *context), void *context)
{
  const struct tags *tags = &request->comm->tags;
  request->item.on_finish = on_finish;
  request->item.context = context;
  if (request->task.kind == TASK_OPERATION)
    progress_add(&request->task.operation, &request->item,
                 request->persistent ? NULL : tags_find_predecessor(tags, &request->claim));
  else if (on_finish)
    on_finish(context);
}

/* Returns MPI's code. */
static int activate(remap_request request)
{
  remap_comm comm = request->comm;
  struct task *task = &request->task;
  request_launch(request, NULL, NULL);
  const int code =
      task->kind == TASK_NATIVE ? task_pass_on(comm, &task->call, &request->native) : MPI_SUCCESS;
  request->active = code == MPI_SUCCESS;
  if (comm->report && request->active) {
    DEFAULT_ARITHMETIC;
    report_add(comm->report, report_task_row(comm, task));
  }
  return code;
}

int request_start(remap_request request, int *native_error)
{
  TRY(make_ready(request));
  *native_error = activate(request);
  return 0;
}

int request_begin(remap_comm comm, const char *function, const struct call *call,
                  remap_request *request)
{
  const int error = request_create(comm, call, request);
  if (error)
    return comm_report(comm, function, error);
  const int code = activate(*request);
  if (code == MPI_SUCCESS)
    return MPI_SUCCESS;
  request_withdraw(request);
  return error_from_native(function, code);
}

int request_init(remap_comm comm, const char *function, const struct call *call, MPI_Info info,
                 remap_request *request)
{
  (void)info;
  return comm_report(comm, function, create(comm, call, true, request));
}

int request_conclude(remap_request request)
{
  if (request->task.kind != TASK_OPERATION)
    return 0;
  REQUIRE(!request->item.error, request->item.error, "%s", request->item.message);
  return task_unpack(&request->task);
}

static int collect(remap_request request, int *done)
{
  *done = request->task.kind != TASK_OPERATION || atomic_load(&request->item.finished);
  if (request->task.kind == TASK_NATIVE)
    TRY_MPI(PMPI_Test(&request->native, done, MPI_STATUS_IGNORE));
  return *done ? request_conclude(request) : 0;
}

int request_complete(const char *function, remap_request *request, int *done)
{
  *done = 1;
  if (!*request || !(*request)->active)
    return MPI_SUCCESS;
  remap_comm comm = (*request)->comm;
  const int error = collect(*request, done);
  (*request)->active = !*done;
  if (*done && !(*request)->persistent)
    request_release(request);
  return comm_report(comm, function, error);
}
