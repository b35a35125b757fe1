/* The collectives of remap.h, in all their forms. */
#include "core/memo.h"
#include "core/request.h"

#include "base/floating_point.h"

static __attribute__((cold, noinline)) void account(remap_comm comm, const struct task *task,
                                                    long long nanoseconds)
{
  DEFAULT_FLOATING_POINT;
  struct report_row row = report_task_row(comm, task);
  row.seconds = 1e-9 * (double)nanoseconds;
  report_add(comm->report, row);
}

/* `task` is the memo's, and then `call` is not read; or NULL. */
static int run(remap_comm comm, const char *function, const struct call *call, struct task *task)
{
  if (!comm)
    return comm_report(comm, function, FAILURE(ERROR_COMM, "the wrapper is REMAP_COMM_NULL"));
  const long long start = comm->report ? clock_nanoseconds() : 0;
  int native_error = MPI_SUCCESS;
  const int error =
      task ? task_execute(comm, task, &native_error) : task_run(comm, call, &task, &native_error);
  if (comm->report && !error && !native_error)
    account(comm, task, clock_nanoseconds() - start);
  return native_error ? error_from_native(function, native_error)
                      : comm_report(comm, function, error);
}

#define BLOCKING_BODY(ID)                                                                          \
  {                                                                                                \
    DECLARE_CALL(unstored, ID)                                                                     \
    struct task *known = comm ? memo_find(comm, &unstored) : NULL;                                 \
    if (known)                                                                                     \
      return run(comm, __func__, NULL, known);                                                     \
    DECLARE_CALL(call, ID)                                                                         \
    return run(comm, __func__, &call, NULL);                                                       \
  }

#define BLOCKING(ID, name, Name, setting)                                                          \
  int remap_##name(PARAMETERS_OF_##ID(AS_PARAMETER) remap_comm comm) BLOCKING_BODY(ID)

#define LARGE_COUNT(ID, name, Name, setting)                                                       \
  int remap_##name##_c(PARAMETERS_OF_##ID(AS_LARGE_PARAMETER) remap_comm comm) BLOCKING_BODY(ID)

#define NONBLOCKING(ID, name, Name, setting)                                                       \
  int remap_i##name(PARAMETERS_OF_##ID(AS_PARAMETER) remap_comm comm, remap_request *request)      \
  {                                                                                                \
    DECLARE_CALL(call, ID)                                                                         \
    return request_begin(comm, __func__, &call, request);                                          \
  }

#define PERSISTENT(ID, name, Name, setting)                                                        \
  int remap_##name##_init(PARAMETERS_OF_##ID(AS_PARAMETER) remap_comm comm, MPI_Info info,         \
                          remap_request *request)                                                  \
  {                                                                                                \
    DECLARE_CALL(call, ID)                                                                         \
    return request_init(comm, __func__, &call, info, request);                                     \
  }

FOR_EACH_COLLECTIVE(BLOCKING)
FOR_EACH_COUNTED_COLLECTIVE(LARGE_COUNT)
FOR_EACH_COLLECTIVE(NONBLOCKING)
FOR_EACH_COLLECTIVE(PERSISTENT)
