#include "pmpi/record/counters.h"

#include "base/memory.h"
#include "pmpi/record/word_map.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define NO_FLOW SIZE_MAX

struct addition {
  enum call_kind kind;
  size_t flow; /* an index, or NO_FLOW */
  struct amount amount;
};

struct account {
  MPI_Group peers; /* owned; an intercommunicator's remote group */
  int size;
  int own_rank;          /* among them, or MPI_UNDEFINED */
  struct word_map flows; /* their indexes, by flow_key() */
  bool is_persistent;
  struct addition *additions; /* owned; that each start makes */
  size_t count, capacity;
};

static struct {
  bool threaded;
  atomic_bool is_incomplete;
  struct word_map accounts[HANDLE_KIND_COUNT]; /* by handle */
  struct account world;
  double bytes[CALL_KIND_COUNT];
  struct pair_amount *flows; /* owned */
  size_t count, capacity;
} counters;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static inline void lock(void)
{
  if (counters.threaded)
    pthread_mutex_lock(&mutex);
}

static inline void unlock(void)
{
  if (counters.threaded)
    pthread_mutex_unlock(&mutex);
}

static uintptr_t flow_key(enum peer_direction direction, int peer)
{
  return 2 * ((uintptr_t)peer + 1) + direction;
}

/* Needs the lock. */
static size_t find_world_flow(enum peer_direction direction, int peer)
{
  const int own = counters.world.own_rank;
  const uintptr_t key = flow_key(direction, peer);
  struct word_entry *entry = word_map_find(&counters.world.flows, key);
  if (entry)
    return entry->index;
  if (memory_reserve(&counters.flows, &counters.capacity, counters.count + 1,
                     sizeof *counters.flows) ||
      !(entry = word_map_add(&counters.world.flows, key))) {
    counters_note_loss();
    return NO_FLOW;
  }
  counters.flows[counters.count] = (struct pair_amount){.from = direction == TO_PEER ? own : peer,
                                                        .to = direction == TO_PEER ? peer : own};
  return entry->index = counters.count++;
}

/* Needs the lock, and lets go of it meanwhile. Processes of other jobs have no flow. */
static __attribute__((noinline)) size_t meet_peer(struct account *account,
                                                  enum peer_direction direction, int peer)
{
  const uintptr_t key = flow_key(direction, peer);
  int world_rank = MPI_UNDEFINED;
  unlock();
  PMPI_Group_translate_ranks(account->peers, 1, &peer, counters.world.peers, &world_rank);
  lock();
  const size_t flow =
      world_rank == MPI_UNDEFINED ? NO_FLOW : find_world_flow(direction, world_rank);
  struct word_entry *entry = word_map_find(&account->flows, key);
  if (entry || (entry = word_map_add(&account->flows, key)))
    entry->index = flow;
  return flow;
}

static inline void add(struct addition addition)
{
  counters.bytes[addition.kind] += addition.amount.bytes;
  if (addition.flow == NO_FLOW)
    return;
  struct amount *sum = &counters.flows[addition.flow].amount;
  sum->bytes += addition.amount.bytes;
  sum->messages += addition.amount.messages;
  sum->fitted_bytes += addition.amount.fitted_bytes;
}

double account_add(struct account *account, enum call_kind kind, enum peer_direction direction,
                   int peer, struct amount amount)
{
  if (peer < 0 || peer >= account->size || peer == account->own_rank || amount.bytes < 0 ||
      amount.bytes + amount.messages <= 0)
    return 0;
  lock();
  const struct word_entry *entry = word_map_find(&account->flows, flow_key(direction, peer));
  const struct addition addition = {
      kind, entry ? entry->index : meet_peer(account, direction, peer), amount};
  if (!account->is_persistent)
    add(addition);
  else if (memory_reserve(&account->additions, &account->capacity, account->count + 1,
                          sizeof addition))
    counters_note_loss();
  else
    account->additions[account->count++] = addition;
  unlock();
  return amount.bytes;
}

static void account_destroy(struct account *account)
{
  PMPI_Group_free(&account->peers);
  word_map_destroy(&account->flows);
  free(account->additions);
}

static void account_free(struct account *account)
{
  account_destroy(account);
  free(account);
}

static struct account *account_create(bool of_window, uintptr_t handle, bool is_persistent)
{
  struct account *account = memory_zeroed(1, sizeof *account);
  int inter = 0;
  if (!account)
    return NULL;
  if (!of_window)
    PMPI_Comm_test_inter((MPI_Comm)handle, &inter);
  const int code = of_window ? PMPI_Win_get_group((MPI_Win)handle, &account->peers)
                   : inter   ? PMPI_Comm_remote_group((MPI_Comm)handle, &account->peers)
                             : PMPI_Comm_group((MPI_Comm)handle, &account->peers);
  if (code != MPI_SUCCESS) {
    free(account);
    return NULL;
  }
  PMPI_Group_size(account->peers, &account->size);
  PMPI_Group_rank(account->peers, &account->own_rank);
  account->is_persistent = is_persistent;
  return account;
}

/* Returns the account that the handle has now, which another thread may have been first to give. */
static struct account *enter(enum handle_kind kind, uintptr_t handle, struct account *account)
{
  lock();
  struct word_entry *entry = word_map_find(&counters.accounts[kind], handle);
  if (!entry && account && (entry = word_map_add(&counters.accounts[kind], handle)))
    entry->pointer = account;
  struct account *entered = entry ? entry->pointer : NULL;
  unlock();
  if (account && account != entered)
    account_free(account);
  if (!entered)
    counters_note_loss();
  return entered;
}

struct account *counters_account(enum handle_kind kind, uintptr_t handle)
{
  lock();
  const struct word_entry *entry = word_map_find(&counters.accounts[kind], handle);
  struct account *account = entry ? entry->pointer : NULL;
  unlock();
  return account ? account
                 : enter(kind, handle, account_create(kind == HANDLE_WINDOW, handle, false));
}

struct account *counters_account_request(MPI_Request request, MPI_Comm comm)
{
  counters_close_account(HANDLE_REQUEST, (uintptr_t)request);
  return enter(HANDLE_REQUEST, (uintptr_t)request, account_create(false, (uintptr_t)comm, true));
}

void counters_start_request(MPI_Request request)
{
  lock();
  const struct word_entry *entry =
      word_map_find(&counters.accounts[HANDLE_REQUEST], (uintptr_t)request);
  const struct account *account = entry ? entry->pointer : NULL;
  for (size_t i = 0; account && i < account->count; i++)
    add(account->additions[i]);
  unlock();
}

void counters_close_account(enum handle_kind kind, uintptr_t handle)
{
  lock();
  struct word_entry *entry = word_map_find(&counters.accounts[kind], handle);
  struct account *account = entry ? entry->pointer : NULL;
  if (entry)
    word_map_remove(&counters.accounts[kind], entry);
  unlock();
  if (account)
    account_free(account);
}

void counters_note_loss(void)
{
  counters.is_incomplete = true;
}

void counters_open(bool threaded)
{
  counters.threaded = threaded;
  PMPI_Comm_group(MPI_COMM_WORLD, &counters.world.peers);
  PMPI_Group_rank(counters.world.peers, &counters.world.own_rank);
  PMPI_Group_size(counters.world.peers, &counters.world.size);
}

int counters_world_size(void)
{
  return counters.world.size;
}

struct snapshot *counters_take_snapshot(void)
{
  lock();
  struct snapshot *snapshot =
      memory_zeroed(1, sizeof *snapshot + counters.count * sizeof *counters.flows);
  if (snapshot) {
    memcpy(snapshot->totals.bytes, counters.bytes, sizeof counters.bytes);
    snapshot->is_incomplete = counters.is_incomplete;
    for (; snapshot->count < counters.count; snapshot->count++)
      snapshot->flows[snapshot->count] = counters.flows[snapshot->count];
  }
  unlock();
  return snapshot;
}

void counters_close(void)
{
  for (int kind = 0; kind < HANDLE_KIND_COUNT; kind++) {
    FOR_EACH_ENTRY (index, &counters.accounts[kind])
      account_free(counters.accounts[kind].entries[index].pointer);
    word_map_destroy(&counters.accounts[kind]);
  }
  account_destroy(&counters.world);
  memory_release(&counters.flows);
}
