#include "run/progress.h"

#include "mpi/error.h"
#include "mpi/progress_hook.h"
#include "run/transport/p2p.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

enum {
  /* Turns between two calls into MPI while we wait for shared memory, for the sake of the caller's
   * own pending messages. */
  TURNS_PER_PROBE = 16,
  /* For calls that follow one another within a tick of the clock: how often we look at it, and how
   * often we call into MPI all the same. */
  CALLS_PER_READING = 8,
  READINGS_PER_PROBE = 64,
  /* Turns after which a core that seems to be ours alone is offered to others all the same. */
  TURNS_BEFORE_YIELD = 64
};

/* The lock guards the links only, and is never held across a call into MPI. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct progress_item *oldest, *newest;
atomic_int progress_item_count;

enum asking { ASK_NOT, ASK_ONCE, ASK_AND_WAIT };

static bool advance_item(struct progress_item *item, enum asking asking)
{
  bool moved = false;
  item->error = asking == ASK_AND_WAIT ? executor_poll(item->operation, true) : 0;
  progress_hook_mask();
  if (asking == ASK_ONCE)
    item->error = executor_poll(item->operation, false);
  if (!item->error)
    item->error = executor_advance(item->operation, &moved);
  progress_hook_unmask();
  if (item->error)
    (void)snprintf(item->message, sizeof item->message, "%.*s", (int)sizeof item->message - 1,
                   error_message());
  return moved;
}

/* Needs the lock. */
static void append(struct progress_item *item)
{
  item->previous = newest;
  item->next = NULL;
  *(newest ? &newest->next : &oldest) = item;
  newest = item;
  atomic_fetch_add(&progress_item_count, 1);
}

static bool queue_behind(struct progress_item *predecessor, struct progress_item *item)
{
  pthread_mutex_lock(&lock);
  const bool must_wait = !atomic_load(&predecessor->finished);
  if (must_wait) {
    atomic_store(&item->claimed, true);
    predecessor->successor = item;
    append(item);
  }
  pthread_mutex_unlock(&lock);
  return must_wait;
}

void progress_add(struct operation *operation, struct progress_item *item,
                  struct progress_item *predecessor)
{
  item->operation = operation;
  item->successor = NULL;
  item->error = 0;
  atomic_store(&item->claimed, false);
  atomic_store(&item->finished, false);
  executor_start(operation);
  if (predecessor && queue_behind(predecessor, item))
    return;
  advance_item(item, ASK_NOT);
  if (executor_is_done(operation)) {
    atomic_store(&item->finished, true);
    if (item->on_finish)
      item->on_finish(item->context);
    return;
  }
  pthread_mutex_lock(&lock);
  append(item);
  pthread_mutex_unlock(&lock);
  progress_hook_wake();
}

/* Lets go of `held`, if not NULL, and claims the next item that no other thread has. */
static struct progress_item *claim_next(struct progress_item *held)
{
  const bool is_done = held && executor_is_done(held->operation);
  void (*on_finish)(void *) = is_done ? held->on_finish : NULL;
  void *context = is_done ? held->context : NULL;
  pthread_mutex_lock(&lock);
  struct progress_item *next = held ? held->next : oldest;
  if (is_done) {
    if (held->successor)
      atomic_store(&held->successor->claimed, false);
    *(held->previous ? &held->previous->next : &oldest) = held->next;
    *(held->next ? &held->next->previous : &newest) = held->previous;
    atomic_fetch_sub(&progress_item_count, 1);
    atomic_store(&held->finished, true);
  } else if (held) {
    atomic_store(&held->claimed, false);
  }
  while (next && atomic_exchange(&next->claimed, true))
    next = next->next;
  pthread_mutex_unlock(&lock);
  if (on_finish)
    on_finish(context);
  return next;
}

bool progress_turn_for(const struct progress_item *awaited)
{
  bool moved = false;
  for (struct progress_item *item = claim_next(NULL); item; item = claim_next(item)) {
    const bool alone = item == awaited && atomic_load(&progress_item_count) == 1;
    moved |= advance_item(item, alone ? ASK_AND_WAIT : ASK_ONCE);
  }
  return moved;
}

bool progress_install_hook(void)
{
  return progress_hook_install((struct progress_hook){progress_has_items, progress_turn});
}

void progress_rest(struct backoff *backoff, bool moved, bool oversubscribed)
{
  backoff->idle_turns = moved ? 0 : backoff->idle_turns + 1;
  if (!moved && (oversubscribed || backoff->idle_turns > TURNS_BEFORE_YIELD))
    sched_yield();
}

int progress_await_shm(const struct endpoint *endpoint, struct backoff *backoff, bool moved)
{
  progress_rest(backoff, moved, endpoint->oversubscribed);
  return (backoff->idle_turns + 1) % TURNS_PER_PROBE == 0 ? p2p_drive(endpoint) : 0;
}

int progress_drive_mpi_if_due(struct endpoint *endpoint)
{
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  const bool same_tick = now.tv_nsec == endpoint->driven_at;
  endpoint->calls_until_due = same_tick ? CALLS_PER_READING : 1;
  if (same_tick && ++endpoint->readings % READINGS_PER_PROBE)
    return 0;
  TRY(p2p_drive(endpoint));
  /* Among many unexpected messages that outlasts a tick, and would be due again at once. */
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  endpoint->driven_at = now.tv_nsec;
  return 0;
}

int progress_run(struct operation *operation)
{
  struct backoff backoff = {0};
  executor_start(operation);
  for (;;) {
    bool moved = false;
    TRY(executor_advance(operation, &moved));
    moved |= progress_turn();
    if (executor_is_done(operation))
      return 0;
    const bool only_mpi =
        operation->pending && !progress_has_items() && !executor_awaits_shm(operation);
    const int pending = operation->pending;
    TRY(executor_poll(operation, only_mpi));
    if (!only_mpi)
      TRY(progress_await_shm(operation->endpoint, &backoff, moved || operation->pending < pending));
  }
}

int progress_wait_for_caller(int count, MPI_Request *requests, MPI_Status *statuses)
{
  struct backoff backoff = {0};
  for (int done = 0; progress_has_items(); progress_rest(&backoff, progress_turn(), false)) {
    const int code = MPI_Testall(count, requests, &done, statuses);
    if (done || code != MPI_SUCCESS)
      return code;
  }
  return MPI_Waitall(count, requests, statuses);
}

int progress_wait(int count, MPI_Request *requests, MPI_Status *statuses)
{
  return error_from_mpi(progress_wait_for_caller(count, requests, statuses), "MPI_Waitall");
}

/* By dissemination, in which all ranks leave together. They do not in MPI's allreduce, and some
 * libraries make MPI_Ibarrier linear in the number of ranks. */
int progress_share_largest(const struct endpoint *endpoint, int size, int count, long long *values)
{
  enum { RADIX = 4 };
  long long theirs[RADIX - 1][SHARED_VALUES_MOST];
  const int rank = endpoint->rank, tag = endpoint_address(endpoint, rank).first_tag + BLOCKING_TAG;
  for (long long step = 1; step < size; step *= RADIX) {
    MPI_Request requests[RADIX - 1][2];
    int peers = 0;
    for (long long skip = step; peers < RADIX - 1 && skip < size; skip += step, peers++) {
      const struct address from = endpoint_address(endpoint, wrap(rank - skip, size));
      const struct address to = endpoint_address(endpoint, wrap(rank + skip, size));
      TRY_MPI(PMPI_Irecv(theirs[peers], count, MPI_LONG_LONG, from.rank, tag, endpoint->comm,
                         &requests[peers][0]));
      TRY_MPI(PMPI_Isend(values, count, MPI_LONG_LONG, to.rank, to.first_tag + BLOCKING_TAG,
                         endpoint->comm, &requests[peers][1]));
    }
    TRY(progress_wait(2 * peers, (MPI_Request *)requests, MPI_STATUSES_IGNORE));
    for (int peer = 0; peer < peers; peer++)
      for (int i = 0; i < count; i++)
        values[i] = GREATER(values[i], theirs[peer][i]);
  }
  return 0;
}

int progress_meet(MPI_Comm comm)
{
  struct endpoint endpoint = {.comm = comm};
  int size = 0;
  TRY_MPI(PMPI_Comm_rank(comm, &endpoint.rank));
  TRY_MPI(PMPI_Comm_size(comm, &size));
  return progress_share_largest(&endpoint, size, 0, NULL);
}
