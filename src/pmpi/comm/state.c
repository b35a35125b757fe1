#include "pmpi/comm/state.h"

#include "base/memory.h"
#include "core/compatibility.h"
#include "pmpi/comm/observation.h"
#include "pmpi/comm/wrapper.h"
#include "pmpi/layer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Setting up needs all ranks, so a communicator whose calls never wait for all can be set up only
 * as it is created. These bound what that costs a program which makes many. */
enum {
  EARLY_CHILDREN = 32,         /* the first so many of a parent's, and then one in so many */
  EARLY_RANKS_MOST = 32 << 10, /* in all of a process's that are not warm; about 100 B each */
  EARLY_RANKS_LEAST = 1 << 10  /* that one counts for, as it takes a mailbox in shared memory */
};
static atomic_size_t early_ranks;

static int key = MPI_KEYVAL_INVALID;

/* The lock guards the links, the tags and the count. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct state *newest;
static int orphans; /* states that wait for their requests, though the communicator is gone */
static long long tag_ranges, tag_ranges_drawn;

struct state_cache state_cache = {.epoch = 1};
_Thread_local struct cached_state state_thread_cache[STATE_CACHE_ENTRIES];

/* The communicators that this thread is freeing, one inside another's delete callback. */
static _Thread_local const struct pending_free {
  MPI_Comm comm;
  const struct pending_free *outer;
} * pending_frees;

/* Without a state a rank could not even count its calls, and so not fall back with the others. */
enum { SPARE_STATES = 64 };
static struct state spares[SPARE_STATES];
static atomic_bool spare_is_taken[SPARE_STATES];

static struct state *state_allocate(void)
{
  struct state *state = memory_zeroed(1, sizeof *state);
  for (int i = 0; !state && i < SPARE_STATES; i++)
    if (!atomic_exchange(&spare_is_taken[i], true))
      state = memset(&spares[i], 0, sizeof *state);
  return state;
}

static void state_free(struct state *state)
{
  const uintptr_t offset = (uintptr_t)state - (uintptr_t)spares;
  if (offset < sizeof spares)
    spare_is_taken[offset / sizeof *state] = false;
  else
    free(state);
}

static bool is_tag_taken(int first_tag)
{
  const struct state *state = newest;
  while (state && state->first_tag != first_tag)
    state = state->next;
  return state != NULL;
}

/* Tags go round rather than being reused at once, so what a failed call left unreceived stays
 * harmless for as long as it can. */
static int draw_tags(void)
{
  for (long long tries = 0; tries < tag_ranges; tries++) {
    const int first_tag = (int)(tag_ranges_drawn++ % tag_ranges) * wrapper_count_tags();
    if (tag_ranges_drawn <= tag_ranges || (first_tag > 0 && !is_tag_taken(first_tag)))
      return first_tag;
  }
  return -1;
}

static void enlist(struct state *state)
{
  pthread_mutex_lock(&lock);
  state->first_tag = draw_tags();
  state->previous = NULL;
  state->next = newest;
  if (newest)
    newest->previous = state;
  newest = state;
  pthread_mutex_unlock(&lock);
}

static void delist(struct state *state)
{
  pthread_mutex_lock(&lock);
  *(state->previous ? &state->previous->next : &newest) = state->next;
  if (state->next)
    state->next->previous = state->previous;
  pthread_mutex_unlock(&lock);
}

static bool has_requests(struct state *state)
{
  spent_requests_release(&state->spent_requests);
  return state->wrapper && state->wrapper->live_requests;
}

static void return_early_ranks(struct state *state)
{
  early_ranks -= state->early_ranks;
  state->early_ranks = 0;
}

static void disengage(struct state *state)
{
  if (!state->wrapper && !state->observation)
    return;
  DEFAULT_FLOATING_POINT;
  delist(state);
  return_early_ranks(state);
  if (state->observation)
    observation_conclude(state->observation);
  if (state->wrapper && layer.report) {
    report_add_wrapper(layer_lock_report(), state->wrapper);
    layer_unlock_report();
  }
  /* At the end, MPI may still have requests that the program has never completed. */
  if (has_requests(state))
    state->abandoned = state->wrapper;
  else
    comm_destroy(state->wrapper);
  state->observation = NULL;
  state->wrapper = NULL;
}

static struct state *adopt_idle_orphan(void)
{
  pthread_mutex_lock(&lock);
  struct state *state = orphans ? newest : NULL;
  while (state && (!state->is_orphan || has_requests(state)))
    state = state->next;
  if (state) {
    state->is_orphan = false;
    orphans--;
  }
  pthread_mutex_unlock(&lock);
  return state;
}

static void free_orphans(void)
{
  for (struct state *state = NULL; (state = adopt_idle_orphan()); state_free(state))
    disengage(state);
}

void state_fall_back(struct state *state, enum fallback_reason fallback)
{
  if (!has_requests(state))
    disengage(state);
  state->fallback = fallback;
}

static int delete_state(MPI_Comm comm, int comm_key, void *value, void *context)
{
  struct state *state = value;
  (void)comm, (void)comm_key, (void)context;
  state_cache.epoch++;
  free_orphans();
  if (has_requests(state) || state->abandoned) {
    pthread_mutex_lock(&lock);
    state->is_orphan = true;
    orphans++;
    pthread_mutex_unlock(&lock);
    return MPI_SUCCESS;
  }
  disengage(state);
  state_free(state);
  return MPI_SUCCESS;
}

void state_start(void)
{
  struct state *world = NULL;
  int threads = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&threads);
  state_cache.by_thread = threads == MPI_THREAD_MULTIPLE;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_state, &key, NULL);
  (void)tags_find_bound(layer.own, &layer.tag_bound);
  tag_ranges = layer.tag_bound / wrapper_count_tags();
  if (!layer.observing && state_find(MPI_COMM_WORLD, &world) == MPI_SUCCESS)
    state_engage(world);
}

void state_stop(void)
{
  void *state = NULL;
  int found = 0;
  free_orphans();
  while (newest)
    disengage(newest);
  wrapper_stop();
  PMPI_Comm_get_attr(MPI_COMM_WORLD, key, &state, &found);
  if (found)
    PMPI_Comm_delete_attr(MPI_COMM_WORLD, key);
  PMPI_Comm_free_keyval(&key);
}

static int attach(MPI_Comm comm, struct state **attached)
{
  struct state *state = state_allocate();
  int inter = 0;
  if (!state)
    return error_report(comm, "remap", ERROR_NO_MEM);
  state->comm = comm;
  PMPI_Comm_test_inter(comm, &inter);
  PMPI_Comm_rank(comm, &state->rank);
  PMPI_Comm_size(comm, &state->size);
  state->fallback = inter              ? FALLBACK_INTERCOMM
                    : state->size == 1 ? FALLBACK_ONE_RANK
                                       : layer.fallback;
  const int code = PMPI_Comm_set_attr(comm, key, state);
  if (code == MPI_SUCCESS)
    *attached = state;
  else
    state_free(state);
  return code;
}

int remap_layer_free(int (*release)(void *), void *handle, bool is_comm)
{
  const struct pending_free pending_free = {is_comm && handle ? *(MPI_Comm *)handle : MPI_COMM_NULL,
                                            pending_frees};
  pending_frees = &pending_free;
  state_cache.epoch++;
  const int code = release(handle);
  /* A callback may have been given a window's or a file's communicator, which we cannot know. */
  if (!is_comm)
    state_cache.epoch++;
  pending_frees = pending_free.outer;
  return code;
}

int state_find(MPI_Comm comm, struct state **state)
{
  /* One that is attached now would never be deleted, and its cached state would outlive the
   * handle. */
  static _Thread_local struct state departing;
  for (const struct pending_free *pending_free = pending_frees; pending_free;
       pending_free = pending_free->outer)
    if (pending_free->comm == comm) {
      departing = (struct state){.comm = comm, .fallback = FALLBACK_FREEING};
      *state = &departing;
      return PMPI_Comm_size(comm, &departing.size);
    }
  const unsigned long long now = state_cache.epoch;
  int found = 0;
  int code = PMPI_Comm_get_attr(comm, key, state, &found);
  if (code == MPI_SUCCESS && !found)
    code = attach(comm, state);
  if (code == MPI_SUCCESS)
    *state_cache_entry(comm) = (struct cached_state){comm, now, *state};
  return code;
}

static enum fallback_reason engage(struct state *state, enum readiness readiness)
{
  enum fallback_reason fallback = FALLBACK_NONE;
  enlist(state);
  if (!layer.observing)
    fallback = wrapper_create(state->comm, state->first_tag, readiness, &state->wrapper);
  else if (!wrapper_is_possible(state->comm))
    fallback = FALLBACK_OTHER_JOB;
  else if (observation_create(state->comm, &state->observation))
    layer_note_trouble();
  if (!state->wrapper && !state->observation)
    delist(state);
  return fallback;
}

void state_engage(struct state *state)
{
  if (!state->fallback && !state->wrapper && !state->observation)
    state->fallback = engage(state, READY_IN_ANY_CASE);
}

void state_end_warm_up(struct state *state)
{
  state->is_warm = true;
  return_early_ranks(state);
  for (enum collective collective = 0; state->wrapper && collective < COLLECTIVE_COUNT;
       collective++)
    if (layer.takeovers[collective] == TAKEOVER_TOLERANTLY && collective != BCAST &&
        !compatibility_can_tolerate(state->wrapper, collective))
      state->untaken |= 1U << collective;
}

/* If this fails, the end of the warm-up is another chance. */
static void engage_early(struct state *state)
{
  const size_t ranks = GREATER((size_t)state->size, EARLY_RANKS_LEAST);
  if (ranks > EARLY_RANKS_MOST)
    return;
  state->early_ranks = ranks;
  const bool fits = atomic_fetch_add(&early_ranks, ranks) + ranks <= EARLY_RANKS_MOST;
  if (engage(state, fits ? READY : NOT_READY))
    return_early_ranks(state);
}

void remap_layer_created(MPI_Comm parent, bool by_all, const MPI_Comm *comm)
{
  struct state *state = NULL, *parents = NULL;
  if (layer.phase != PHASE_RUNNING || layer.observing || layer.fallback)
    return;
  /* Ranks that are left out count too, so that all of the parent's stay alike. */
  const unsigned child =
      by_all && state_find(parent, &parents) == MPI_SUCCESS ? parents->children++ : 0;
  if (*comm == MPI_COMM_NULL || state_find(*comm, &state) != MPI_SUCCESS || state->fallback)
    return;
  state->children = child + 1;
  if (layer.sets_up_at_creation)
    state_engage(state);
  else if (by_all && (child < EARLY_CHILDREN || child % EARLY_CHILDREN == 0))
    engage_early(state);
}
