/* What hangs off each of the program's communicators, as an attribute. MPI lets only one thread at
 * a time make collective calls on a communicator, so a state needs no lock. */
#ifndef REMAP_PMPI_COMM_STATE_H
#define REMAP_PMPI_COMM_STATE_H

#include "pmpi/calls/passed.h"
#include "pmpi/calls/requests.h"

#include <stdatomic.h>

struct state {
  MPI_Comm comm; /* borrowed */
  int rank, size;
  struct router router;
  remap_comm wrapper;              /* owned; NULL until it is set up */
  struct observation *observation; /* owned; in place of the wrapper while we only observe */
  struct state *previous, *next;   /* among those that have either */
  int first_tag;                   /* of those that the wrapper receives on */
  long long wrapper_id;            /* the same on all ranks, and unique among those of its first */
  struct spent_requests spent_requests;
  struct passed_call passed[COLLECTIVE_COUNT][2]; /* nonblocking, and blocking */

  /* The same on all ranks. */
  unsigned children; /* made from it, or before it from its ancestors */
  struct warm_up {
    long long calls;
    size_t bytes;
  } warm_up;

  size_t early_ranks; /* what it has of the budget for setting up before the warm-up is over */
  bool has_had_error; /* which may have left messages behind */
  struct state *next_retired;
  remap_comm abandoned; /* its wrapper, if the program has ended before its requests */
};

/* Whether nothing but its traits decides a call's route any more. */
static inline bool state_is_settled(const struct state *state)
{
  const unsigned settled = NEED_WARM | NEED_SET_UP;
  return (state->router.grants & settled) == settled && !state->router.barred;
}

/* Sets the world up. Collective. */
void state_start(void);

/* Frees the wrappers of the communicators that the program has not freed. */
void state_stop(void);

/* Finds the state, or makes it. Local. Returns an MPI code, which the error handler has seen. */
int state_find(MPI_Comm comm, struct state **state);

/* Frees a communicator, or a window or file that has one, by MPI's own function. The program's
 * delete callbacks may still make collective calls on it. */
int remap_layer_free(int (*release)(void *), void *handle, bool is_comm);

/* Sets up a communicator that the program has just made, if the settings ask for that or it costs
 * little. `by_all` tells that all ranks of `parent` have made the call. */
void remap_layer_created(MPI_Comm parent, bool by_all, const MPI_Comm *comm);

/* Gives it a wrapper unless it has one, or bars it, alike on all ranks. Collective; but if we only
 * observe, it gets an observation, and that is local. */
void state_set_up(struct state *state);

/* Counts a call in the warm-up, and ends that if planning would now be repaid. */
void state_count_call(struct state *state, const struct call_traits *traits);

/* Leaves it to the MPI library for good, and frees its wrapper unless requests still use that. */
void state_bar(struct state *state, enum reason reason);

/* Asking MPI for an attribute takes a lock and two hash tables, so the latest answers are kept.
 * Handles are reused, so they hold only until any state is deleted. */
enum { STATE_CACHE_BITS = 4, STATE_CACHE_ENTRIES = 1 << STATE_CACHE_BITS };

struct cached_state {
  MPI_Comm comm;
  unsigned long long epoch;
  struct state *state;
};

struct state_cache {
  atomic_ullong epoch;
  bool by_thread; /* several may be in MPI at once, so each has its own in place of these */
  struct cached_state shared[STATE_CACHE_ENTRIES];
};

extern struct state_cache state_cache __attribute__((visibility("hidden")));
extern _Thread_local struct cached_state state_thread_cache[STATE_CACHE_ENTRIES]
    __attribute__((visibility("hidden")));

static inline struct cached_state *state_cache_entry(MPI_Comm comm)
{
  /* Fibonacci hashing suits both the pointers and the small integers that handles are. */
  const uint64_t bucket =
      (uint64_t)(uintptr_t)comm * 0x9e3779b97f4a7c15U >> (64 - STATE_CACHE_BITS);
  return __builtin_expect(state_cache.by_thread, 0) ? &state_thread_cache[bucket]
                                                    : &state_cache.shared[bucket];
}

/* What state_find() has lately given, or NULL. */
static inline struct state *state_recall(MPI_Comm comm)
{
  const struct cached_state *cached = state_cache_entry(comm);
  return cached->comm == comm && cached->epoch == state_cache.epoch ? cached->state : NULL;
}

#endif
