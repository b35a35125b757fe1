/* What hangs off each of the program's communicators, as an attribute. MPI lets only one thread at
 * a time make collective calls on a communicator, so a state needs no lock. */
#ifndef REMAP_PMPI_COMM_STATE_H
#define REMAP_PMPI_COMM_STATE_H

#include "pmpi/calls/requests.h"

#include <stdatomic.h>

/* Of one call, for the warm-up. */
struct call_size {
  enum collective runs_as;
  bool is_shared; /* then the bytes are as in `struct arguments`; else they are all this rank's */
  size_t bytes;
};

struct state {
  MPI_Comm comm; /* borrowed */
  int rank, size;
  enum fallback_reason fallback; /* why it is left to the MPI library for good, if it is */
  remap_comm wrapper;            /* owned; NULL until it is engaged */

  int first_tag; /* of those that the wrapper receives on */

  struct spent_requests spent_requests;
  bool is_orphan;       /* the communicator has been freed before its requests were */
  remap_comm abandoned; /* its wrapper, if the program has ended before them */
  unsigned children;    /* made from it, or before it from its ancestors; the same on all ranks */
  size_t early_ranks;   /* what it has of the budget for setting up before the warm-up is over */
  unsigned untaken;     /* a bit for each collective that is passed on for its counts in any case */

  /* The same on all ranks, but for `own_bytes`. A call that MPI refuses is taken back from it. */
  struct warm_up {
    long long calls;
    size_t bytes, own_bytes; /* of calls whose sizes the ranks share, and of the others */
    bool has_own_bytes;
  } warm_up;
  bool is_warm;          /* and it has a wrapper or an observation */
  size_t most_own_bytes; /* of any rank, when they last compared them */
  long long compared_at; /* in calls */

  /* The latest call on a vector of a predefined type that was found valid in the warm-up. */
  struct valid_call {
    MPI_Count count; /* 0 if there is none */
    MPI_Datatype type;
    MPI_Op op;
    int root;
    struct call_size size;
  } valid_call;

  struct observation *observation; /* owned; in place of the wrapper while we only observe */
  struct state *previous, *next;   /* among those that have either */
};

/* Engages the world. Collective. */
void state_start(void);

/* Frees the wrappers of the communicators that the program has not freed. */
void state_stop(void);

/* Finds the state, or makes it. Local. Returns an MPI code, which the error handler has seen. */
int state_find(MPI_Comm comm, struct state **state);

/* Frees a communicator, or a window or file that has one, by MPI's own function. The program's
 * delete callbacks may still make collective calls on it. */
int remap_layer_free(int (*release)(void *), void *handle, bool is_comm);

/* Engages a communicator that the program has just made, if the settings ask for that or it costs
 * little. `by_all` tells that all ranks of `parent` have made the call. */
void remap_layer_created(MPI_Comm parent, bool by_all, const MPI_Comm *comm);

/* Gives it a wrapper, or a reason for none, alike on all ranks. Collective; but if we only observe,
 * it gets an observation, and that is local. */
void state_engage(struct state *state);

/* For one that has been engaged. */
void state_end_warm_up(struct state *state);

/* Leaves it to the MPI library for good, and frees its wrapper unless requests still use that. */
void state_fall_back(struct state *state, enum fallback_reason fallback);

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
