#include "pmpi/record/recorder.h"

#include "base/clock.h"
#include "base/memory.h"
#include "mpi/progress_hook.h"
#include "pmpi/layer.h"
#include "pmpi/record/calls.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* What the hook does about one function. */
struct role {
  struct function_traits traits;
  enum { COMMUNICATES, STARTS_ONE, STARTS_ALL, FREES, PAUSES, OTHER } effect;
  enum handle_kind freed;
  interceptor_hook *call; /* that placing has set, or the plain one */
};

static struct {
  struct interceptors *interceptors;
  struct role *roles; /* owned; by function */
  bool timed, threaded;
  atomic_llong nanoseconds[CALL_KIND_COUNT], taken_nanoseconds, taken_bytes;
  atomic_llong next_poll;
  atomic_bool is_polling;

  /* It counts from `resumed` on, which is in the future during a pause. */
  atomic_llong resumed;
  long long earliest, counted_nanoseconds; /* the second in the stretches that have ended */
  bool leaves_out;
  long long running, ready; /* at the start */
} recorder;

static pthread_mutex_t pause_lock = PTHREAD_MUTEX_INITIALIZER;

static void set_paused(bool is_paused)
{
  pthread_mutex_lock(&pause_lock);
  const long long now = is_paused ? clock_nanoseconds() : clock_coarse_nanoseconds();
  recorder.counted_nanoseconds += GREATER(now - recorder.resumed, 0);
  recorder.resumed = is_paused ? LLONG_MAX : GREATER(now, recorder.earliest);
  pthread_mutex_unlock(&pause_lock);
}

/* The nanoseconds for which the main thread has run, and has been ready to. */
static void read_scheduler(long long *running, long long *ready)
{
  AUTO_FREE char *text = NULL;
  char *rest = NULL;
  *running =
      text_read_file("/proc/self/schedstat", TEXT_FILE_LIMIT, &text) ? 0 : strtoll(text, &rest, 10);
  *ready = rest ? *running + strtoll(rest, NULL, 10) : 0;
}

static double count_ranks_per_core(void)
{
  long long running = 0, ready = 0;
  read_scheduler(&running, &ready);
  return running > recorder.running
             ? (double)(ready - recorder.ready) / (double)(running - recorder.running)
             : 0;
}

static struct snapshot *take_snapshot(void)
{
  struct snapshot *snapshot = counters_take_snapshot();
  const long long now = clock_nanoseconds(), began = recorder.interceptors->thread()->began;
  if (!snapshot)
    return NULL;
  struct call_totals *totals = &snapshot->totals;
  pthread_mutex_lock(&pause_lock);
  totals->run_seconds =
      1e-9 * (double)(recorder.counted_nanoseconds + GREATER(now - recorder.resumed, 0));
  pthread_mutex_unlock(&pause_lock);
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++)
    totals->seconds[kind] = 1e-9 * (double)recorder.nanoseconds[kind];
  totals->seconds[CALL_WAITING] += began ? 1e-9 * (double)(now - began) : 0;
  totals->taken_seconds = 1e-9 * (double)recorder.taken_nanoseconds;
  totals->taken_bytes = (double)recorder.taken_bytes;
  totals->ranks_per_core = count_ranks_per_core();
  totals->leaves_out = recorder.leaves_out;
  if (layer.report) {
    totals->saved_seconds = layer_lock_report()->saved_seconds;
    layer_unlock_report();
  }
  return snapshot;
}

static __attribute__((cold)) void poll_snapshots(long long now)
{
  struct intercepted_thread *thread = recorder.interceptors->thread();
  const bool was_in_call = thread->is_in_call;
  if (atomic_exchange(&recorder.is_polling, true))
    return;
  thread->is_in_call = true;
  progress_hook_mask();
  recorder.next_poll = snapshots_poll(now);
  progress_hook_unmask();
  thread->is_in_call = was_in_call;
  recorder.is_polling = false;
}

static bool is_in_call(void)
{
  return recorder.interceptors->thread()->is_in_call;
}

static bool poll_if_due(void)
{
  const long long now = clock_coarse_nanoseconds();
  if (now >= recorder.next_poll)
    poll_snapshots(now);
  return false;
}

/* For a rank that stays in one call for long. */
static const struct progress_hook watcher = {is_in_call, poll_if_due};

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

static void close_account_at(enum handle_kind kind, const void *handle)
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
}

static int record_call(const struct intercepted_function *function, void *next, word *arguments)
{
  const struct role *role = function->context;
  struct intercepted_thread *thread = recorder.interceptors->thread();
  /* Before the call, after which another thread could be given the same handle. */
  if (role->effect == FREES)
    close_account_at(role->freed, (const void *)arguments[0]);
  if (thread->is_in_call)
    return role->call(function, next, arguments);
  if (role->effect == PAUSES && (unsigned)arguments[0] <= 1) {
    recorder.leaves_out |= !(int)arguments[0];
    set_paused(!(int)arguments[0]);
  }
  const long long now = clock_coarse_nanoseconds();
  if (now >= recorder.next_poll && role->traits.drives_progress)
    poll_snapshots(now);
  thread->is_in_call = true;
  progress_hook_wake();
  /* A persistent request may be started after a pause. */
  const bool counts = now >= recorder.resumed || role->traits.is_persistent;
  const bool timed = recorder.timed && role->effect < FREES && now >= recorder.resumed;
  /* Once a call has begun, another thread may free its handles. */
  const bool counts_first = recorder.threaded && role->traits.count && !role->traits.is_persistent;
  double bytes = counts && counts_first ? count_call(function, arguments) : 0;
  thread->began = timed ? clock_nanoseconds() : 0;
  const int code = role->call(function, next, arguments);
  const long long ended = timed ? clock_nanoseconds() : 0;
  if (counts && !counts_first && code == MPI_SUCCESS)
    bytes = count_call(function, arguments);
  if (timed)
    add_time(thread, role->traits.kind, ended - thread->began, bytes);
  *thread = (struct intercepted_thread){0};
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
  role.effect = !strcmp(name, "MPI_Pcontrol")               ? PAUSES
                : !function_traits_find(name, &role.traits) ? OTHER
                : !strcmp(name, "MPI_Start")                ? STARTS_ONE
                : !strcmp(name, "MPI_Startall")             ? STARTS_ALL
                                                            : COMMUNICATES;
  return role;
}

int recorder_start(MPI_Comm comm, struct interceptors *interceptors, bool timed, double delay,
                   snapshots_user *use)
{
  int threads = MPI_THREAD_SINGLE;
  TRY(snapshots_start(comm, take_snapshot, use));
  PMPI_Query_thread(&threads);
  recorder.threaded = threads == MPI_THREAD_MULTIPLE;
  counters_open(recorder.threaded);
  recorder.interceptors = interceptors;
  recorder.timed = timed;
  recorder.resumed = recorder.earliest =
      clock_coarse_nanoseconds() + (long long)(1e9 * LESSER(delay, 1e9));
  recorder.leaves_out = delay > 0;
  read_scheduler(&recorder.running, &recorder.ready);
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
  progress_hook_watch(&watcher);
  return 0;
}

void recorder_stop(void)
{
  set_paused(true);
  progress_hook_watch(NULL);
  for (size_t i = 0; i < recorder.interceptors->function_count; i++)
    if (recorder.interceptors->functions[i].hook == record_call)
      recorder.interceptors->functions[i].hook = recorder.roles[i].call;
  memory_release(&recorder.roles);
  snapshots_finish();
  counters_close();
}
