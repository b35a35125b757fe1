#include "pmpi/record/counters.h"

#include "base/memory.h"
#include "mpi/error.h"
#include "pmpi/record/word_map.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct account {
  MPI_Group peers; /* owned; an intercommunicator's remote group */
  int size;
  int own_rank;   /* among them, or MPI_UNDEFINED */
  double repeats; /* of all that it holds: a request's starts, and otherwise 1 */
  double bytes[CALL_KIND_COUNT];
  struct word_map flows; /* bytes by flow_key() */
};

static struct {
  bool threaded;
  atomic_bool is_incomplete;
  struct word_map accounts[HANDLE_KIND_COUNT]; /* by handle */
  struct account settled;                      /* in world ranks */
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

static uintptr_t flow_key(enum direction direction, int peer)
{
  return 2 * ((uintptr_t)peer + 1) + direction;
}

static int flow_peer(uintptr_t key)
{
  return (int)(key / 2 - 1);
}

static enum direction flow_direction(uintptr_t key)
{
  return key % 2 ? FROM_PEER : TO_PEER;
}

static inline void add_flow(struct account *account, uintptr_t key, double bytes)
{
  struct word_entry *entry = word_map_find(&account->flows, key);
  if (entry || (entry = word_map_add(&account->flows, key)))
    entry->number += bytes;
  else
    counters_note_loss();
}

double account_add(struct account *account, enum call_kind kind, enum direction direction, int peer,
                   double bytes)
{
  if (peer < 0 || peer >= account->size || peer == account->own_rank || bytes <= 0)
    return 0;
  lock();
  account->bytes[kind] += bytes;
  add_flow(account, flow_key(direction, peer), bytes);
  unlock();
  return bytes;
}

/* Processes of other jobs have no world rank, and are left out. */
static int account_translate(const struct account *account)
{
  AUTO_FREE int *ranks = NULL;
  int count = 0;
  ALLOCATE(ranks, 2 * account->flows.count);
  int *world_ranks = ranks + account->flows.count;
  FOR_EACH_ENTRY (index, &account->flows)
    ranks[count++] = flow_peer(account->flows.entries[index].key);
  TRY_MPI(PMPI_Group_translate_ranks(account->peers, count, ranks, counters.settled.peers,
                                     world_ranks));
  lock();
  FOR_EACH_ENTRY (index, &account->flows) {
    const struct word_entry *flow = &account->flows.entries[index];
    const int peer = *world_ranks++;
    if (peer != MPI_UNDEFINED)
      add_flow(&counters.settled, flow_key(flow_direction(flow->key), peer),
               flow->number * account->repeats);
  }
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++)
    counters.settled.bytes[kind] += account->bytes[kind] * account->repeats;
  unlock();
  return 0;
}

static void account_settle(struct account *account)
{
  if (account->flows.count && account->repeats > 0 && account_translate(account))
    counters_note_loss();
  PMPI_Group_free(&account->peers);
  word_map_destroy(&account->flows);
  free(account);
}

static struct account *account_create(bool of_window, uintptr_t handle, double repeats)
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
  account->repeats = repeats;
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
    account_settle(account);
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
  return account ? account : enter(kind, handle, account_create(kind == HANDLE_WINDOW, handle, 1));
}

struct account *counters_account_request(MPI_Request request, MPI_Comm comm)
{
  counters_close_account(HANDLE_REQUEST, (uintptr_t)request);
  return enter(HANDLE_REQUEST, (uintptr_t)request, account_create(false, (uintptr_t)comm, 0));
}

void counters_start_request(MPI_Request request)
{
  lock();
  const struct word_entry *entry =
      word_map_find(&counters.accounts[HANDLE_REQUEST], (uintptr_t)request);
  if (entry)
    ((struct account *)entry->pointer)->repeats++;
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
    account_settle(account);
}

void counters_note_loss(void)
{
  counters.is_incomplete = true;
}

void counters_open(bool threaded)
{
  counters.threaded = threaded;
  PMPI_Comm_group(MPI_COMM_WORLD, &counters.settled.peers);
  PMPI_Group_rank(counters.settled.peers, &counters.settled.own_rank);
}

int counters_close(double bytes[CALL_KIND_COUNT], struct edge_list *flows)
{
  for (int kind = 0; kind < HANDLE_KIND_COUNT; kind++) {
    FOR_EACH_ENTRY (index, &counters.accounts[kind])
      account_settle(counters.accounts[kind].entries[index].pointer);
    word_map_destroy(&counters.accounts[kind]);
  }
  PMPI_Group_free(&counters.settled.peers);
  AUTO(word_map_destroy) struct word_map settled = counters.settled.flows;
  REQUIRE(!counters.is_incomplete, ERROR_NO_MEM, "memory ran out while the traffic was counted");
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++)
    bytes[kind] = counters.settled.bytes[kind];
  FOR_EACH_ENTRY (index, &settled) {
    const struct word_entry *flow = &settled.entries[index];
    const int own = counters.settled.own_rank, peer = flow_peer(flow->key);
    const bool sent = flow_direction(flow->key) == TO_PEER;
    TRY(edge_list_add(flows, sent ? own : peer, sent ? peer : own, flow->number));
  }
  return 0;
}
