#include "mpi/progress_hook.h"

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

static struct progress_hook installed;
static atomic_bool is_active;
static _Thread_local int masks;
static void (*_Atomic deferred)(void);
static const struct progress_hook *_Atomic watcher;
static _Thread_local unsigned turns;

enum { TURNS_PER_WATCH = 64 };

void progress_hook_mask(void)
{
  masks++;
}

void progress_hook_unmask(void)
{
  masks--;
}

/* The hook's own MPI calls make progress too, and so come back here. */
static inline int run_hook(void)
{
  void (*const function)(void) = deferred && !masks ? atomic_exchange(&deferred, NULL) : NULL;
  if (function)
    function();
  const struct progress_hook *watch = watcher;
  if (watch && !masks && ++turns % TURNS_PER_WATCH == 0) {
    progress_hook_mask();
    watch->work();
    progress_hook_unmask();
  }
  if (!installed.has_work() || masks)
    return 0;
  progress_hook_mask();
  const bool moved = installed.work();
  progress_hook_unmask();
  return moved;
}

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40300000

static int polled_tasks; /* that MPICH has of ours */

/* MPI_Finalize waits for all tasks to end, so ours last only while there is work. */
static int poll_task(MPIX_Async_thing task)
{
  if (masks)
    return MPIX_ASYNC_NOPROGRESS;
  if (PMPIX_Async_get_state(task) && is_active)
    run_hook();
  if (is_active && (installed.has_work() || (watcher && watcher->has_work())))
    return MPIX_ASYNC_NOPROGRESS;
  polled_tasks--;
  return MPIX_ASYNC_DONE;
}

/* While it polls a task, MPICH holds a pointer to the next, which the hook's own calls could end.
 * So the task that works is followed by one of ours that does nothing. */
void progress_hook_wake(void)
{
  if (!is_active || polled_tasks)
    return;
  polled_tasks += PMPIX_Async_start(poll_task, &installed, MPIX_STREAM_NULL) == MPI_SUCCESS;
  polled_tasks += PMPIX_Async_start(poll_task, NULL, MPIX_STREAM_NULL) == MPI_SUCCESS;
}

/* With threads it polls under a lock, which the hook's own calls would ask for again. Its ch3
 * device blocks without polling. */
static bool attach(void)
{
  char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int threads = MPI_THREAD_MULTIPLE, length = 0;
  PMPI_Query_thread(&threads);
  PMPI_Get_library_version(version, &length);
  return threads != MPI_THREAD_MULTIPLE && !strstr(version, "ch3:");
}

static void detach(void)
{
}

#else

/* These are not part of Open MPI's interface, so they are looked up rather than linked to. */
static bool call_opal(const char *name)
{
  int (*function)(int (*)(void)) = (int (*)(int (*)(void)))dlsym(RTLD_DEFAULT, name);
  return function && function(run_hook) == 0;
}

void progress_hook_wake(void)
{
}

static bool attach(void)
{
#ifdef OPEN_MPI
  return call_opal("opal_progress_register");
#else
  return false;
#endif
}

static void detach(void)
{
  (void)call_opal("opal_progress_unregister");
}

#endif

void progress_hook_defer(void (*function)(void))
{
  deferred = function;
  progress_hook_wake();
}

void progress_hook_watch(const struct progress_hook *hook)
{
  watcher = hook;
}

static int uninstall(MPI_Comm comm, int key, void *value, void *context)
{
  (void)comm, (void)key, (void)value, (void)context;
  is_active = false;
  detach();
  return MPI_SUCCESS;
}

bool progress_hook_install(struct progress_hook hook)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  int has_world = 0, key = MPI_KEYVAL_INVALID;
  PMPI_Initialized(&has_world); /* a program that uses only sessions has no MPI_COMM_SELF */
  pthread_mutex_lock(&lock);
  if (has_world && !installed.work) {
    installed = hook;
    is_active = attach();
    if (is_active && !PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, uninstall, &key, NULL)) {
      PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
      PMPI_Comm_free_keyval(&key);
    }
  }
  pthread_mutex_unlock(&lock);
  return is_active;
}
