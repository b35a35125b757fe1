#include "run/transport/shm.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "mpi/error.h"

#include <stdlib.h>

enum {
  FIRST_STAGE_CELLS = 256, /* shared out among the receivers, as far as SLOTS_LEAST allows */
  SLOTS_LEAST = 4,
  SLOTS_MOST = 64,
  TAGGED_SLOTS_MOST = 16,
  NO_MAILBOX = 0 /* what a rank that has none tells the others, in place of its stages */
};

_Static_assert(SHM_BULK_BYTES < 1 << SHM_STAMP_SIZE_BITS, "a stamp holds any size");
_Static_assert(sizeof(struct shm_cell) == CACHE_LINE, "a cell is one cache line");
_Static_assert(sizeof(struct shm_header) <= CACHE_LINE, "so is a header");
_Static_assert((int)PIPELINE_STAGES < CACHE_LINE,
               "the stages fit the low bits of a mailbox's offset");

#ifdef REMAP_SIMGRID
enum { CAN_SPIN = false }; /* ranks are coroutines, and one that spins never lets another run */
#else
enum { CAN_SPIN = ATOMIC_LLONG_LOCK_FREE == 2 };
#endif

int shm_prepare(const struct machine *machine, int rank, struct shm *shm)
{
  if (!CAN_SPIN || machine->hosts == machine->ranks)
    return 0;
  ALLOCATE(shm->mailbox_of, machine->ranks);
  ALLOCATE(shm->local_rank_of, machine->ranks);
  /* Ranks share memory only if they share both a real and a described host. */
  for (int other = 0; other < machine->ranks; other++) {
    const bool near = machine_same_real_host(machine, other, rank);
    const bool local = near && machine->host_of[other] == machine->host_of[rank];
    shm->real_local_size += near;
    shm->local_rank_of[other] = local ? shm->local_size++ : -1;
  }
  shm->has_all = shm->local_size == machine->ranks;
  shm->stages = machine->hosts > 1 ? PIPELINE_STAGES : 1;
  ALLOCATE(shm->tagged, (1 + shm->stages) * shm->local_size);
  shm->channels = shm->tagged + shm->local_size;
  if (shm->has_all)
    ALLOCATE(shm->single_copy.peers, shm->local_size);
  return 0;
}

static size_t count_slots(int local_size, int stage)
{
  /* The later stages carry only the fragments of long calls. */
  size_t slots = stage == SHM_TAGGED_STAGE ? TAGGED_SLOTS_MOST : stage ? SLOTS_LEAST : SLOTS_MOST;
  while (slots > SLOTS_LEAST && slots * (size_t)local_size > FIRST_STAGE_CELLS)
    slots /= 2;
  return slots;
}

/* Its cells and its acknowledgement. */
static size_t channel_lines(int local_size, int stage)
{
  return count_slots(local_size, stage) + 1;
}

static size_t channel_offset(int local_size, int stage, int receiver)
{
  size_t lines = 1;
  for (int earlier = SHM_TAGGED_STAGE; earlier < stage; earlier++)
    lines += (size_t)local_size * channel_lines(local_size, earlier);
  return (lines + (size_t)receiver * channel_lines(local_size, stage)) * CACHE_LINE;
}

/* A job on one host has one stage, after which come its single copies. */
size_t shm_mailbox_bytes(int local_size, int stages)
{
  return channel_offset(local_size, stages, 0) +
         (stages == 1 ? 2 * (size_t)local_size * sizeof(struct shm_copy) : 0);
}

struct shm_copy *shm_copies(const struct shm *shm, int sender, int receiver)
{
  struct shm_copy *first = (void *)(shm->arena->memory + shm->mailbox_of[sender] +
                                    channel_offset(shm->local_size, 1, 0));
  return first + 2 * (size_t)receiver;
}

static struct shm_cell *cells_of(const struct shm *shm, int stage, int sender, int receiver)
{
  return (void *)(shm->arena->memory + shm->mailbox_of[sender] +
                  channel_offset(shm->local_size, stage, receiver));
}

static int open_channels(struct shm *shm, int rank, int size)
{
  const int me = shm->local_rank_of[rank];
  const size_t last = shm->arena->bytes - shm_mailbox_bytes(shm->local_size, shm->stages);
  for (int other = 0; other < size; other++) {
    const uint64_t offset = shm->mailbox_of[other] / CACHE_LINE * CACHE_LINE;
    if (shm->local_rank_of[other] < 0)
      continue;
    REQUIRE(offset <= last, ERROR_NOT_SAME, "rank %d's mailbox is not in the shared memory", other);
    shm->mailbox_of[shm->local_rank_of[other]] = offset;
  }
  for (int stage = SHM_TAGGED_STAGE; stage < shm->stages; stage++)
    for (int peer = 0; peer < shm->local_size; peer++) {
      const size_t slots = count_slots(shm->local_size, stage);
      struct shm_cell *out = cells_of(shm, stage, me, peer), *in = cells_of(shm, stage, peer, me);
      shm->channels[stage * shm->local_size + peer] =
          (struct shm_channel){.out = out,
                               .in = in,
                               .of_out = (void *)(out + slots),
                               .of_in = (void *)(in + slots),
                               .slots = slots};
    }
  return 0;
}

/* What this rank tells the others: its mailbox's offset plus the stages that it has. */
static uint64_t open_mailbox(struct shm_arena *arena, struct shm *shm)
{
  if (shm->local_size == 1)
    return (uint64_t)shm->stages;
  if (!arena)
    return NO_MAILBOX;
  const int stages = LESSER(shm->stages, arena->geometry.stages);
  shm_arena_hold(arena);
  shm->arena = arena;
  shm->has_bulk = !arena->threaded;
  shm->mailbox =
      shm_mailbox_open(arena, shm_mailbox_bytes(shm->local_size, stages), shm->local_size);
  return shm->mailbox ? shm->mailbox->offset + (uint64_t)stages : NO_MAILBOX;
}

int shm_connect(MPI_Comm comm, struct shm_arena *arena, struct shm *shm)
{
  int rank = 0, size = 0;
  TRY_MPI(PMPI_Comm_rank(comm, &rank));
  TRY_MPI(PMPI_Comm_size(comm, &size));
  const uint64_t own = open_mailbox(arena, shm);
  TRY_MPI(PMPI_Allgather(&own, 1, MPI_UINT64_T, shm->mailbox_of, 1, MPI_UINT64_T, comm));
  for (int other = 0; other < size; other++)
    shm->stages = LESSER(shm->stages, (int)(shm->mailbox_of[other] % CACHE_LINE));
  if (shm->stages == NO_MAILBOX) {
    shm_destroy(shm);
    shm->refused = true;
    return 0;
  }
  if (shm->arena)
    TRY(open_channels(shm, rank, size));
  shm->available = true;
  return 0;
}

/* Only a call that failed leaves any. One that MPI may still read is better lost than freed. */
static void drop_overflows(struct shm_overflow *overflow)
{
  for (struct shm_overflow *next = NULL; overflow; overflow = next) {
    int done = 0;
    next = overflow->next;
    PMPI_Test(&overflow->request, &done, MPI_STATUS_IGNORE);
    if (done)
      free(overflow);
    else
      PMPI_Request_free(&overflow->request);
  }
}

void shm_destroy(struct shm *shm)
{
  for (int stage = 0; stage < PIPELINE_STAGES; stage++)
    drop_overflows(shm->overflows[stage]);
  for (int peer = 0; shm->mailbox && shm->available && peer < shm->local_size; peer++)
    if (shm->mailbox_of[peer] != shm->mailbox->offset)
      shm_mailbox_leave(shm->arena, shm->mailbox_of[peer]);
  if (shm->mailbox)
    shm_mailbox_close(shm->arena, shm->mailbox, shm->available);
  shm_arena_release(shm->arena);
  free(shm->tagged);
  free(shm->single_copy.peers);
  free(shm->local_rank_of);
  free(shm->mailbox_of);
  *shm = (struct shm){0};
}
