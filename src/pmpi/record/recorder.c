#include "pmpi/record/recorder.h"

#include "base/clock.h"
#include "base/memory.h"
#include "mpi/agreement.h"
#include "pmpi/record/calls.h"
#include "pmpi/record/gather.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* What the hook does about one function. */
struct role {
  struct function_traits traits;
  enum { COMMUNICATES, STARTS_ONE, STARTS_ALL, FREES, OTHER } effect;
  enum handle_kind freed;
  interceptor_hook *call; /* that placing has set, or the plain one */
};

static struct {
  struct interceptors *interceptors;
  struct role *roles; /* owned; by function */
  bool timed, threaded;
  long long began;
  atomic_llong nanoseconds[CALL_KIND_COUNT], taken_nanoseconds, taken_bytes;
} recorder;

/* Without the bits of a word that a narrower handle leaves undefined. */
static inline uintptr_t handle_in(enum handle_kind kind, word argument)
{
  return kind == HANDLE_WINDOW ? (uintptr_t)(MPI_Win)argument : (uintptr_t)(MPI_Comm)argument;
}

static inline double count_bytes(const struct intercepted_function *function,
                                 const struct function_traits *traits, const word *arguments)
{
  const enum handle_kind kind = function->takes_comm ? HANDLE_COMM : HANDLE_WINDOW;
  const uintptr_t handle = handle_in(kind, arguments[function->handle]);
  if (handle == (kind == HANDLE_COMM ? (uintptr_t)MPI_COMM_NULL : (uintptr_t)MPI_WIN_NULL))
    return 0;
  struct counted_call call = {traits, arguments, function->handle, NULL, 0};
  call.account = traits->is_persistent
                     ? counters_account_request(*(MPI_Request *)arguments[function->count - 1],
                                                (MPI_Comm)handle)
                     : counters_account(kind, handle);
  if (call.account)
    traits->count(&call);
  return call.bytes;
}

static void settle_at(enum handle_kind kind, const void *handle)
{
  if (handle)
    counters_close_account(kind, kind == HANDLE_COMM ? (uintptr_t) * (const MPI_Comm *)handle
                                 : kind == HANDLE_WINDOW
                                     ? (uintptr_t) * (const MPI_Win *)handle
                                     : (uintptr_t) * (const MPI_Request *)handle);
}

static inline double count_call(const struct intercepted_function *function, const word *arguments)
{
  const struct role *role = function->context;
  if (role->traits.count)
    return count_bytes(function, &role->traits, arguments);
  if (role->effect == STARTS_ONE)
    counters_start_request(*(const MPI_Request *)arguments[0]);
  for (int i = 0; role->effect == STARTS_ALL && i < (int)arguments[0]; i++)
    counters_start_request(((const MPI_Request *)arguments[1])[i]);
  return 0;
}

static void add_time(struct intercepted_thread *thread, enum call_kind kind, long long nanoseconds,
                     double bytes)
{
  recorder.nanoseconds[kind] += nanoseconds;
  if (thread->was_taken) {
    recorder.taken_nanoseconds += nanoseconds;
    recorder.taken_bytes += (long long)bytes;
  }
  thread->was_taken = false;
}

static int record_call(const struct intercepted_function *function, void *next, word *arguments)
{
  const struct role *role = function->context;
  struct intercepted_thread *thread = recorder.interceptors->thread();
  /* Before the call, after which another thread could be given the same handle. */
  if (role->effect == FREES)
    settle_at(role->freed, (const void *)arguments[0]);
  if (thread->is_in_call)
    return role->call(function, next, arguments);
  thread->is_in_call = true;
  const bool timed = recorder.timed && role->effect < FREES;
  /* Once a call has begun, another thread may free its handles. */
  const bool counts_first = recorder.threaded && role->traits.count && !role->traits.is_persistent;
  double bytes = counts_first ? count_call(function, arguments) : 0;
  const long long began = timed ? clock_nanoseconds() : 0;
  const int code = role->call(function, next, arguments);
  const long long ended = timed ? clock_nanoseconds() : 0;
  if (!counts_first && code == MPI_SUCCESS)
    bytes = count_call(function, arguments);
  if (timed)
    add_time(thread, role->traits.kind, ended - began, bytes);
  thread->is_in_call = false;
  return code;
}

void recorder_note_taken(void)
{
  struct intercepted_thread *thread =
      recorder.interceptors ? recorder.interceptors->thread() : NULL;
  if (thread)
    thread->was_taken = thread->is_in_call;
}

static struct role find_role(const char *name)
{
  static const struct {
    const char *name;
    enum handle_kind kind;
  } freeing[] = {{"MPI_Comm_free", HANDLE_COMM},
                 {"MPI_Comm_disconnect", HANDLE_COMM},
                 {"MPI_Win_free", HANDLE_WINDOW},
                 {"MPI_Request_free", HANDLE_REQUEST}};
  struct role role = {0};
  for (int i = 0; i < COUNT_OF(freeing); i++)
    if (!strcmp(name, freeing[i].name))
      return (struct role){.effect = FREES, .freed = freeing[i].kind};
  role.effect = !function_traits_find(name, &role.traits) ? OTHER
                : !strcmp(name, "MPI_Start")              ? STARTS_ONE
                : !strcmp(name, "MPI_Startall")           ? STARTS_ALL
                                                          : COMMUNICATES;
  return role;
}

void recorder_start(struct interceptors *interceptors, bool timed)
{
  int threads = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&threads);
  recorder.threaded = threads == MPI_THREAD_MULTIPLE;
  counters_open(recorder.threaded);
  recorder.interceptors = interceptors;
  recorder.timed = timed;
  recorder.began = clock_nanoseconds();
  recorder.roles = memory_zeroed(interceptors->function_count, sizeof *recorder.roles);
  if (!recorder.roles)
    counters_note_loss();
  for (size_t i = 0; recorder.roles && i < interceptors->function_count; i++) {
    struct intercepted_function *function = &interceptors->functions[i];
    recorder.roles[i] = find_role(function->name);
    if (!function->context) {
      recorder.roles[i].call = function->hook ? function->hook : intercepted_call;
      function->context = &recorder.roles[i];
      function->hook = record_call;
    }
  }
}

int recorder_stop(MPI_Comm comm, struct graph *traffic, struct call_totals *totals)
{
  AUTO(edge_list_destroy) struct edge_list flows = {0};
  struct call_totals own = {.run_seconds = 1e-9 * (double)(clock_nanoseconds() - recorder.began),
                            .taken_seconds = 1e-9 * (double)recorder.taken_nanoseconds,
                            .taken_bytes = (double)recorder.taken_bytes};
  for (size_t i = 0; i < recorder.interceptors->function_count; i++)
    if (recorder.interceptors->functions[i].hook == record_call)
      recorder.interceptors->functions[i].hook = recorder.roles[i].call;
  memory_release(&recorder.roles);
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++)
    own.seconds[kind] = 1e-9 * (double)recorder.nanoseconds[kind];
  TRY(ranks_agree(comm, counters_close(own.bytes, &flows)));
  TRY_MPI(PMPI_Reduce(&own, totals, sizeof own / sizeof(double), MPI_DOUBLE, MPI_SUM, 0, comm));
  return flows_gather(comm, &flows, traffic);
}
