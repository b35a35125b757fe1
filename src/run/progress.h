/* Waiting. Whatever a thread waits for, it keeps all the process's started operations moving, since
 * another rank may need one of them before it can do what this one waits for. */
#ifndef REMAP_RUN_PROGRESS_H
#define REMAP_RUN_PROGRESS_H

#include "base/error.h"
#include "run/executor.h"

/* An operation that goes on in the background. */
struct progress_item {
  struct progress_item *previous, *next;
  struct operation *operation;      /* borrowed */
  atomic_bool claimed;              /* by the thread that is advancing it */
  atomic_bool finished;             /* after which no other thread touches it */
  void (*on_finish)(void *context); /* or NULL; called last, by the thread that finished it */
  void *context;
  struct progress_item *successor; /* or NULL; it stays claimed until this one has finished */
  int error;
  char message[ERROR_MESSAGE_SIZE / 4];
};

/* How long a waiting loop has been idle. Starts zeroed. */
struct backoff {
  unsigned idle_turns, spins;
};

/* Lets items advance inside the MPI library's own calls too. Returns whether they will. */
bool progress_install_hook(void);

/* Starts the operation and does what it can at once; or, if `predecessor` is an item that has not
 * finished, once it has. */
void progress_add(struct operation *operation, struct progress_item *item,
                  struct progress_item *predecessor);

extern atomic_int progress_item_count;

static inline bool progress_has_items(void)
{
  return atomic_load_explicit(&progress_item_count, memory_order_relaxed) > 0;
}

/* Gives every item a turn, and returns whether any got further. It may wait inside MPI if `awaited`
 * is the only item. */
bool progress_turn_for(const struct progress_item *awaited);

static inline bool progress_turn(void)
{
  return progress_has_items() && progress_turn_for(NULL);
}

/* Call it after each turn of a waiting loop. After idle ones it lets other processes run. */
void progress_rest(struct backoff *backoff, bool moved, bool oversubscribed);

/* The same for a loop that waits for shared memory, and must drive MPI's progress meanwhile. */
int progress_await_shm(const struct endpoint *endpoint, struct backoff *backoff, bool moved);

enum { SPINS_PER_TURN = 16 }; /* within which a peer on another core answers, if it is there */

/* Call it after each look at shared memory. Without a pause, looking would keep taking the line
 * away from the core that is writing it. */
static inline int progress_spin(const struct endpoint *endpoint, struct backoff *backoff)
{
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
  return ++backoff->spins % SPINS_PER_TURN == 0 || endpoint->oversubscribed
             ? progress_await_shm(endpoint, backoff, progress_turn())
             : 0;
}

/* After a call that may not have entered MPI, on whose progress the caller's own messages depend.
 * Entering it every time, or even reading a clock, would be much of a short call's time. */
int progress_drive_mpi_if_due(struct endpoint *endpoint);

static inline int progress_drive_mpi(struct endpoint *endpoint)
{
  return --endpoint->calls_until_due > 0 ? 0 : progress_drive_mpi_if_due(endpoint);
}

/* Starts an operation and waits until it is done. */
int progress_run(struct operation *operation);

/* Waits for MPI's requests. */
int progress_wait(int count, MPI_Request *requests, MPI_Status *statuses);

/* The same for requests whose errors are the caller's business: returns MPI's code. */
int progress_wait_for_caller(int count, MPI_Request *requests, MPI_Status *statuses);

/* A barrier, after which the ranks may use blocking MPI collectives together. */
int progress_meet(MPI_Comm comm);

/* The same, which also replaces each value by the largest that any rank has. */
enum { SHARED_VALUES_MOST = 4 };
int progress_share_largest(const struct endpoint *endpoint, int size, int count, long long *values);

#endif
