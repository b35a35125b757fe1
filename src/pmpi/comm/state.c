#include "pmpi/comm/state.h"

#include "base/memory.h"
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

/* A freed communicator's state *retires*: it waits for its requests, and keeps its wrapper for the
 * next communicator of the same ranks, which then need not plan again. */
enum { RETIRED_MOST = 8 }; /* besides those that have requests */

static int key = MPI_KEYVAL_INVALID;

/* It is no attribute, since MPI would make a table of those for each duplicate of the world. But
 * a placed world has two handles, and only an attribute finds it by both. */
static struct state *world;

/* The lock guards the links and the tags. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct state *newest;
static struct state *latest_retired;
static atomic_llong wrappers_made;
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

/* Draws tags if `first_tag` is negative. */
static void enlist(struct state *state, int first_tag)
{
  pthread_mutex_lock(&lock);
  state->first_tag = first_tag < 0 ? draw_tags() : first_tag;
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

static void tear_down(struct state *state)
{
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
    wrapper_destroy(state->wrapper);
  state->observation = NULL;
  state->wrapper = NULL;
}

static void discard(struct state *state)
{
  if (state->wrapper || state->observation)
    tear_down(state);
  if (!state->abandoned)
    state_free(state);
}

/* Takes out of the retired states without requests the one that has these ranks and the least id;
 * or with `world_ranks` NULL, one that is too many. */
static struct state *claim_retired(int size, const int *world_ranks)
{
  struct state **found = NULL, *claimed = NULL;
  int idle = 0;
  pthread_mutex_lock(&lock);
  for (struct state **link = &latest_retired, *state = NULL; (state = *link);
       link = &state->next_retired) {
    if (has_requests(state))
      continue;
    if (world_ranks ? !state->router.barred && !state->has_had_error &&
                          wrapper_has_ranks(state->wrapper, size, world_ranks) &&
                          (!found || state->wrapper_id < (*found)->wrapper_id)
                    : ++idle > RETIRED_MOST)
      found = link;
  }
  if (found) {
    claimed = *found;
    *found = claimed->next_retired;
  }
  pthread_mutex_unlock(&lock);
  return claimed;
}

void state_bar(struct state *state, enum reason reason)
{
  if (state->wrapper && !has_requests(state))
    tear_down(state);
  state->router.barred = reason;
}

static int delete_state(MPI_Comm comm, int comm_key, void *value, void *context)
{
  struct state *state = value;
  (void)comm, (void)comm_key, (void)context;
  state_cache.epoch++;
  state->spent_requests.comm = MPI_COMM_NULL;
  if (!state->wrapper) {
    discard(state);
    return MPI_SUCCESS;
  }
  return_early_ranks(state);
  pthread_mutex_lock(&lock);
  state->next_retired = latest_retired;
  latest_retired = state;
  pthread_mutex_unlock(&lock);
  while ((state = claim_retired(0, NULL)))
    discard(state);
  return MPI_SUCCESS;
}

static int attach(MPI_Comm comm, struct state **attached)
{
  struct state *state = state_allocate();
  int inter = 0;
  if (!state)
    return error_report(comm, "remap", ERROR_NO_MEM);
  state->spent_requests.comm = state->comm = comm;
  PMPI_Comm_test_inter(comm, &inter);
  PMPI_Comm_rank(comm, &state->rank);
  PMPI_Comm_size(comm, &state->size);
  state->router = layer.router;
  state->router.ranks = state->size;
  /* A session's communicator outlives MPI_Finalize, and our requests do not. */
  if (comm != MPI_COMM_WORLD)
    state->router.grants &= ~(unsigned)NEED_PROGRESS;
  if (inter || state->size == 1)
    state->router.barred = inter ? REASON_INTERCOMM : REASON_ONE_RANK;
  const int code = comm == MPI_COMM_WORLD && !layer.is_placed
                       ? MPI_SUCCESS
                       : PMPI_Comm_set_attr(comm, key, state);
  if (code == MPI_SUCCESS)
    *attached = state;
  else
    state_free(state);
  return code;
}

void state_start(void)
{
  int threads = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&threads);
  state_cache.by_thread = threads == MPI_THREAD_MULTIPLE;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_state, &key, NULL);
  (void)tags_find_bound(layer.own, &layer.tag_bound);
  tag_ranges = layer.tag_bound / wrapper_count_tags();
  if (attach(MPI_COMM_WORLD, &world) != MPI_SUCCESS || layer.observing)
    return;
  state_set_up(world);
  world->router.grants |= NEED_FIRST_SET_UP;
}

void state_stop(void)
{
  for (struct state *retired = NULL; (retired = latest_retired); discard(retired))
    latest_retired = retired->next_retired;
  while (newest)
    tear_down(newest);
  wrapper_stop();
  state_cache.epoch++;
  if (layer.is_placed)
    PMPI_Comm_delete_attr(MPI_COMM_WORLD, key);
  else
    discard(world);
  PMPI_Comm_free_keyval(&key);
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
      departing = (struct state){.comm = comm, .router.barred = REASON_FREEING};
      *state = &departing;
      return PMPI_Comm_size(comm, &departing.size);
    }
  const unsigned long long now = state_cache.epoch;
  int found = comm == MPI_COMM_WORLD;
  *state = world;
  int code = found ? MPI_SUCCESS : PMPI_Comm_get_attr(comm, key, state, &found);
  if (code == MPI_SUCCESS && !found)
    code = attach(comm, state);
  if (code == MPI_SUCCESS)
    *state_cache_entry(comm) = (struct cached_state){comm, now, *state};
  return code;
}

static enum reason observe(struct state *state)
{
  if (!wrapper_is_possible(state->comm))
    return REASON_OTHER_JOB;
  if (observation_create(state->comm, &state->observation))
    layer_note_trouble();
  else
    enlist(state, -1);
  state->router.grants |= NEED_SET_UP | NEED_FIRST_SET_UP;
  return REASON_NONE;
}

static void inherit_wrapper(struct state *state, struct state *retired)
{
  enlist(state, retired->first_tag);
  delist(retired);
  state->wrapper = retired->wrapper;
  state->wrapper_id = retired->wrapper_id;
  state->wrapper->user = state->wrapper->for_native = state->comm;
  comm_forget_calls(state->wrapper);
  state_free(retired);
}

static enum reason create_wrapper(struct state *state, const int *world_ranks)
{
  enlist(state, -1);
  const enum reason reason =
      wrapper_create(state->comm, world_ranks, state->first_tag, &state->wrapper);
  if (reason)
    delist(state);
  return reason;
}

/* Collective. A retired wrapper serves only if all ranks offer the same one. */
static enum reason find_wrapper(struct state *state, bool is_ready)
{
  AUTO_FREE int *world_ranks = memory_zeroed((size_t)state->size, sizeof *world_ranks);
  if (!wrapper_find_world_ranks(state->comm, state->size, world_ranks))
    return REASON_OTHER_JOB;
  struct state *retired = world_ranks ? claim_retired(state->size, world_ranks) : NULL;
  const long long offered = retired ? retired->wrapper_id : 0;
  struct {
    long long is_unready, fresh_id, offered, negated;
  } most = {!is_ready, state->rank == 0 ? ++wrappers_made : 0, offered, -offered};
  PMPI_Allreduce(MPI_IN_PLACE, &most, 4, MPI_LONG_LONG, MPI_MAX, state->comm);
  if (retired && most.offered == -most.negated && !most.is_unready) {
    inherit_wrapper(state, retired);
    return REASON_NONE;
  }
  if (retired)
    discard(retired);
  state->wrapper_id = most.fresh_id;
  return most.is_unready ? REASON_NOT_SET_UP : create_wrapper(state, world_ranks);
}

static enum reason try_set_up(struct state *state, bool is_ready)
{
  const enum reason reason = find_wrapper(state, is_ready);
  if (reason)
    return reason;
  const unsigned grants = state->router.grants | NEED_SET_UP;
  state->router = state->wrapper->router;
  state->router.grants = grants;
  return REASON_NONE;
}

void state_set_up(struct state *state)
{
  if (!state->router.barred && !(state->router.grants & NEED_SET_UP))
    state->router.barred = layer.observing ? observe(state) : try_set_up(state, true);
}

/* The ranks of a short broadcast need not agree on its bytes. */
void state_count_call(struct state *state, const struct call_traits *traits)
{
  struct warm_up *warm_up = &state->warm_up;
  const size_t bytes = LESSER(traits->bytes, layer.warm_bytes);
  const bool is_vector = collective_traits[traits->collective].layout == LAYOUT_VECTOR;
  if (traits->collective != BCAST || traits->bytes > EAGER_BYTES)
    warm_up->bytes += is_vector ? bytes : bytes * (size_t)state->size;
  if (++warm_up->calls <= layer.warm_calls && warm_up->bytes < layer.warm_bytes)
    return;
  state->router.grants |= NEED_WARM;
  return_early_ranks(state);
}

/* If this fails, a blocking call is another chance. */
static void set_up_early(struct state *state)
{
  const size_t ranks = GREATER((size_t)state->size, EARLY_RANKS_LEAST);
  if (ranks > EARLY_RANKS_MOST)
    return;
  state->early_ranks = ranks;
  if (try_set_up(state, atomic_fetch_add(&early_ranks, ranks) + ranks <= EARLY_RANKS_MOST))
    return_early_ranks(state);
}

void remap_layer_created(MPI_Comm parent, bool by_all, const MPI_Comm *comm)
{
  struct state *state = NULL, *parents = NULL;
  if (layer.phase != PHASE_RUNNING || layer.observing || layer.router.barred)
    return;
  /* Ranks that are left out count too, so that all of the parent's stay alike. */
  if (state_find(parent, &parents) != MPI_SUCCESS)
    return;
  const unsigned child = by_all ? parents->children++ : 0;
  if (*comm == MPI_COMM_NULL || state_find(*comm, &state) != MPI_SUCCESS || state->router.barred ||
      state->wrapper)
    return;
  state->children = child + 1;
  state->router.grants |= parents->router.grants & NEED_PROGRESS;
  if (layer.sets_up_at_creation)
    state_set_up(state);
  else if (by_all && (child < EARLY_CHILDREN || child % EARLY_CHILDREN == 0))
    set_up_early(state);
  state->router.grants |= state->wrapper ? NEED_FIRST_SET_UP : 0;
}
