/* One communicator's channels between the ranks of a host, in an arena (shm_arena.h).
 *
 * For each stage and each peer, a rank's mailbox has a queue of *cells*, each of one cache line,
 * and a line in which that peer acknowledges them. A cell holds a short message, or points to a
 * longer one in a bulk or bounce buffer. A channel keeps messages in order. One more channel serves
 * all operations that run in the background (shm_tagged.c).
 *
 * Nothing here waits. A round that sends at most one bulk buffer's worth, and one message to each
 * peer, can be held up only by receivers that are still in earlier rounds or calls. */
#ifndef REMAP_RUN_TRANSPORT_SHM_H
#define REMAP_RUN_TRANSPORT_SHM_H

#include "run/transport/shm_arena.h"

#include <mpi.h>

enum { SHM_STAMP_SIZE_BITS = 19, SHM_TAGGED_STAGE = -1 };

struct shm_cell {
  _Atomic uint64_t stamp; /* the message's number, from 1, above its size; stored last */
  union {
    char payload[CACHE_LINE - 8];
    struct {
      size_t offset; /* of a longer message, in the arena */
      bool bounces;
    };
    struct __attribute__((packed)) {
      union __attribute__((packed)) {
        char payload[CACHE_LINE - 8 - sizeof(int)];
        struct __attribute__((packed)) {
          size_t offset, readers; /* in the arena: of a longer message, and of its slab's count */
        };
      };
      int tag;
    } tagged;
  };
};

struct shm_acknowledgement {
  _Alignas(CACHE_LINE) _Atomic uint64_t taken; /* messages that the receiver is done with */
  _Atomic uint64_t overflowed;                 /* those that the sender has given to MPI instead */
  _Atomic uint64_t overflows_matched;          /* of those, in the tagged channel */
};

/* One rank's private view of one peer in one stage. The pointers are into the arena. */
struct shm_channel {
  struct shm_cell *out;
  const struct shm_cell *in;
  struct shm_acknowledgement *of_out, *of_in;
  uint64_t slots; /* the cells in each direction: a power of two */
  uint64_t sent, taken, known_taken, overflows_taken;
  struct shm_stall stall;
  /* In the tagged channel only. */
  uint64_t overflows_sent, known_matched;
  uint64_t taken_ahead; /* a bit for each cell after the `taken` ones */
};

/* What names a process to the kernel. */
struct shm_process {
  uint64_t namespace_device, namespace_inode;
  int pid; /* 0 if those are unknown */
};

/* A mailbox's first line. All but its first field are for single copies (single_copy.h). */
struct shm_header {
  atomic_int departures;
  struct shm_process process;
  _Atomic uint64_t calls_ended, refused_call; /* of all ranks, in the first one's mailbox */
};

/* A message that is copied once. */
struct shm_copy {
  _Alignas(CACHE_LINE) struct {
    _Atomic uint64_t number; /* of the message, from 1; stored last */
    char *address;           /* in that end's process */
    size_t bytes;
  } ends[2];
  _Atomic uint64_t slices_taken, slices_done;
};

/* One rank's private view of those to one peer, and of those from it. */
struct shm_copier {
  uint64_t posted[2];
  bool is_open[2];
  uint64_t bytes_sent; /* in the call at hand */
};

/* A copy of a message that found no room, until MPI has sent it. */
struct shm_overflow {
  struct shm_overflow *next;
  MPI_Request request;
  _Alignas(max_align_t) char bytes[];
};

struct shm {
  bool available; /* the same on every rank, as are the next three */
  bool refused;   /* some host needed shared memory and got none */
  bool has_all;   /* all ranks are on this host */
  int stages;

  int *local_rank_of; /* owned; by rank: its number among those of this host, or -1 */
  int local_size;
  int real_local_size;          /* which is more where settings describe one real host as several */
  uint64_t *mailbox_of;         /* owned; by rank until it is connected, then by local rank */
  struct shm_arena *arena;      /* held; NULL if this rank is alone on its host */
  struct shm_mailbox *mailbox;  /* the arena's */
  struct shm_channel *tagged;   /* owned; by local rank, and followed by the next */
  struct shm_channel *channels; /* by stage, then by local rank */
  bool has_bulk;                /* the arena's bulk buffers are this communicator's to use now */
  struct shm_overflow *overflows[PIPELINE_STAGES]; /* owned */
  struct {
    bool refused; /* the same on every rank, as is the next */
    uint64_t calls;
    struct shm_copier *peers; /* owned; by rank, if all are on this host */
  } single_copy;
};

/* Finds the ranks of this host, and allocates all that connecting needs. Leaves `shm` without
 * `local_rank_of`, on all ranks, if no two share a host. Local. */
int shm_prepare(const struct machine *machine, int rank, struct shm *shm);

/* The size of a mailbox. */
size_t shm_mailbox_bytes(int local_size, int stages);

/* Collective over `comm`. `arena` has all ranks of this host, or is NULL for lack of one. If any
 * host lacks an arena or room in it, no host uses shared memory, and that is no error. */
int shm_connect(MPI_Comm comm, struct shm_arena *arena, struct shm *shm);
void shm_destroy(struct shm *shm);

/* The two that serve a sender and a receiver, if all ranks are on this host. */
struct shm_copy *shm_copies(const struct shm *shm, int sender, int receiver);

static inline struct shm_channel *shm_channel_to(const struct shm *shm, ptrdiff_t stage, int rank)
{
  return &shm->channels[stage * shm->local_size + shm->local_rank_of[rank]];
}

/* Threads take turns with the bulk buffers, a call at a time. */
static inline bool shm_claim_bulk(struct shm *shm)
{
  return shm->has_bulk || (shm->has_bulk = !atomic_flag_test_and_set(&shm->arena->bulk_lock));
}

static inline void shm_end_call(struct shm *shm)
{
  if (shm->has_bulk && shm->arena->threaded) {
    shm->has_bulk = false;
    atomic_flag_clear(&shm->arena->bulk_lock);
  }
}

static inline bool shm_fits_cell(size_t bytes)
{
  return bytes <= sizeof((struct shm_cell *)NULL)->payload;
}

/* The cell for the next message, or NULL while the queue is full. */
static inline struct shm_cell *shm_outgoing_cell(struct shm_channel *channel)
{
  if (channel->sent - channel->known_taken >= channel->slots) {
    channel->known_taken = atomic_load_explicit(&channel->of_out->taken, memory_order_acquire);
    if (channel->sent - channel->known_taken >= channel->slots)
      return NULL;
  }
  return &channel->out[channel->sent & (channel->slots - 1)];
}

static inline void shm_post(struct shm_channel *channel, struct shm_cell *cell, size_t bytes)
{
  atomic_store_explicit(&cell->stamp, ++channel->sent << SHM_STAMP_SIZE_BITS | bytes,
                        memory_order_release);
}

/* The next message's cell, which stays valid until shm_acknowledge(); NULL if it has not come. */
static inline const struct shm_cell *shm_peek(const struct shm_channel *channel, size_t *bytes)
{
  const struct shm_cell *cell = &channel->in[channel->taken & (channel->slots - 1)];
  *bytes = atomic_load_explicit(&cell->stamp, memory_order_acquire) ^ (channel->taken + 1)
                                                                          << SHM_STAMP_SIZE_BITS;
  return *bytes >> SHM_STAMP_SIZE_BITS ? NULL : cell;
}

static inline void shm_acknowledge(struct shm_channel *channel)
{
  atomic_store_explicit(&channel->of_in->taken, ++channel->taken, memory_order_release);
}

/* Tells the receiver that the next message goes through MPI. */
static inline void shm_post_overflow(struct shm_channel *channel)
{
  atomic_fetch_add(&channel->of_out->overflowed, 1);
  channel->sent++;
}

/* Ask before shm_peek(): an empty cell then means that this message has overflowed, and not a later
 * one. */
static inline bool shm_has_overflows(const struct shm_channel *channel)
{
  return atomic_load_explicit(&channel->of_in->overflowed, memory_order_acquire) !=
         channel->overflows_taken;
}

static inline void shm_acknowledge_overflow(struct shm_channel *channel)
{
  channel->overflows_taken++;
  shm_acknowledge(channel);
}

#endif
