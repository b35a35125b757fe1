#include "pmpi/record/snapshots.h"

#include "base/clock.h"
#include "base/hash.h"
#include "core/comm.h"
#include "graph_file/graph_file.h"
#include "mpi/agreement.h"

#include <stdio.h>
#include <stdlib.h>

/* Rank 0 uses a set when it is whole, or when the next is due. The times grow by a third, so what
 * it has used covers more than half of the run. */
#define FIRST_NANOSECONDS 2000000000LL
#define POLL_NANOSECONDS 2000000LL

enum { TAG_INTERIM, TAG_FINAL };

/* What rank 0 has of one rank, besides its latest snapshot. */
struct inbox {
  struct snapshot *arriving; /* owned; or NULL */
  MPI_Request request;
  int tag;
  bool is_fresh; /* since the latest set was used */
};

static struct {
  MPI_Comm comm; /* owned */
  int rank, ranks;
  snapshot_taker *take;
  snapshots_user *use;
  long long began, next_post; /* the second counts from the first */
  struct snapshot *posted;    /* owned; or NULL */
  MPI_Request send;

  /* At rank 0. */
  struct snapshot **latest; /* owned, as is each */
  struct inbox *inboxes;    /* owned */
  int fresh, finals;
  bool is_collecting;
} state;

static bool is_done(MPI_Request *request)
{
  int done = 0;
  return PMPI_Test(request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done;
}

/* Equal flows are ordered by a hash, so that what is kept of an alltoall favours no ranks. */
static int compare_heaviest_first(const void *left, const void *right)
{
  const struct pair_amount *a = left, *b = right;
  if (a->amount.bytes != b->amount.bytes)
    return a->amount.bytes < b->amount.bytes ? 1 : -1;
  const uint64_t first = hash_mix((uint64_t)a->from << 32 | (uint64_t)a->to);
  const uint64_t second = hash_mix((uint64_t)b->from << 32 | (uint64_t)b->to);
  return (first > second) - (first < second);
}

static size_t share_of_entries(void)
{
  return (size_t)(GRAPH_FILE_MOST_ENTRIES / state.ranks);
}

/* Takes the snapshot over. The send before must be done. For NULL it sends nothing but the tag. */
static void post(struct snapshot *snapshot, size_t most, int tag)
{
  free(state.posted);
  state.posted = snapshot;
  if (snapshot && snapshot->count > most) {
    qsort(snapshot->flows, snapshot->count, sizeof *snapshot->flows, compare_heaviest_first);
    snapshot->count = most;
  }
  const size_t bytes = snapshot ? sizeof *snapshot + snapshot->count * sizeof *snapshot->flows : 0;
  PMPI_Isend(snapshot, (int)bytes, MPI_BYTE, 0, tag, state.comm, &state.send);
}

/* Returns whether the rank's inbox is free. */
static bool empty_inbox(int rank)
{
  struct inbox *inbox = &state.inboxes[rank];
  if (inbox->request == MPI_REQUEST_NULL)
    return true;
  if (!is_done(&inbox->request))
    return false;
  inbox->request = MPI_REQUEST_NULL;
  free(state.latest[rank]);
  state.latest[rank] = inbox->arriving;
  state.fresh += !inbox->is_fresh;
  state.finals += inbox->tag == TAG_FINAL;
  inbox->is_fresh = true;
  return true;
}

/* Without the memory for a snapshot, it is received all the same, and lost. */
static void collect(void)
{
  MPI_Status status;
  int found = 0, bytes = 0;
  while (!PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, state.comm, &found, &status) && found &&
         empty_inbox(status.MPI_SOURCE)) {
    struct inbox *inbox = &state.inboxes[status.MPI_SOURCE];
    PMPI_Get_count(&status, MPI_BYTE, &bytes);
    inbox->tag = status.MPI_TAG;
    inbox->arriving = bytes ? memory_zeroed(1, (size_t)bytes) : NULL;
    PMPI_Irecv(inbox->arriving, inbox->arriving ? bytes : 0, MPI_BYTE, status.MPI_SOURCE,
               inbox->tag, state.comm, &inbox->request);
  }
  for (int rank = 0; rank < state.ranks; rank++)
    empty_inbox(rank);
}

static void use_interim_set(void)
{
  state.use(state.latest, false);
  for (int rank = 0; rank < state.ranks; rank++)
    state.inboxes[rank].is_fresh = false;
  state.fresh = 0;
  state.is_collecting = false;
}

long long snapshots_poll(long long now)
{
  DEFAULT_FLOATING_POINT;
  if (now - state.began >= state.next_post) {
    if (state.is_collecting) {
      collect();
      use_interim_set();
    }
    while (now - state.began >= state.next_post)
      state.next_post += state.next_post / 3;
    if (is_done(&state.send))
      post(state.take(), share_of_entries(), TAG_INTERIM);
    state.is_collecting = state.rank == 0;
  }
  if (state.is_collecting)
    collect();
  if (state.is_collecting && state.fresh == state.ranks)
    use_interim_set();
  return state.is_collecting ? now + POLL_NANOSECONDS : state.began + state.next_post;
}

static void forget(void)
{
  for (int rank = 0; state.latest && rank < state.ranks; rank++)
    free(state.latest[rank]);
  memory_release(&state.latest);
  memory_release(&state.inboxes);
  memory_release(&state.posted);
  PMPI_Comm_free(&state.comm);
}

static int make_inboxes(void)
{
  ALLOCATE(state.latest, state.ranks); /* NOLINT(bugprone-sizeof-expression): of pointers */
  ALLOCATE(state.inboxes, state.ranks);
  for (int rank = 0; rank < state.ranks; rank++)
    state.inboxes[rank].request = MPI_REQUEST_NULL;
  return 0;
}

int snapshots_start(MPI_Comm comm, snapshot_taker *take, snapshots_user *use)
{
  TRY(comm_make_private(comm, false, &state.comm));
  PMPI_Comm_rank(comm, &state.rank);
  PMPI_Comm_size(comm, &state.ranks);
  const int error = ranks_agree(comm, state.rank ? 0 : make_inboxes());
  if (error)
    forget();
  state.take = take;
  state.use = use;
  state.send = MPI_REQUEST_NULL;
  state.began = clock_nanoseconds();
  state.next_post = FIRST_NANOSECONDS;
  return error;
}

/* The job may yet be killed while some ranks are here and others are not. */
static long long count_all_entries(const struct snapshot *own)
{
  long long entries = own ? (long long)own->count : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Iallreduce(MPI_IN_PLACE, &entries, 1, MPI_LONG_LONG, MPI_SUM, state.comm, &request);
  for (struct backoff backoff = {0}; !is_done(&request); progress_rest(&backoff, false, false))
    snapshots_poll(clock_nanoseconds());
  return entries;
}

static void await(bool all_finals)
{
  for (struct backoff backoff = {0};
       !is_done(&state.send) || (all_finals && state.finals < state.ranks);
       progress_rest(&backoff, false, false))
    if (state.rank == 0)
      collect();
}

void snapshots_finish(void)
{
  struct snapshot *own = state.take();
  const long long entries = count_all_entries(own);
  const bool fits = entries <= GRAPH_FILE_MOST_ENTRIES;
  if (!fits && state.rank == 0)
    (void)fprintf(stderr,
                  "remap: warning: the traffic has %lld entries and the limit is %d, so only the "
                  "%zu heaviest of each rank are kept\n",
                  entries, GRAPH_FILE_MOST_ENTRIES, share_of_entries());
  await(false);
  post(own, fits ? SIZE_MAX : share_of_entries(), TAG_FINAL);
  await(state.rank == 0);
  if (state.rank == 0)
    state.use(state.latest, true);
  forget();
}
