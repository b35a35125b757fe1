/* An *arena* is the memory that a process shares with others on its host. All communicators among
 * those processes use the one arena, so that its size does not grow with their number.
 *
 * Each process has a *region* of the arena, which it allocates, so that lies on its NUMA node.
 * A region holds:
 * - two *bulk buffers* for each stage, which are filled in turn with what many peers may read;
 * - *bounce buffers*, each for one message to one peer, who then owns the buffer and sends its next
 *   message in it. Writing to the lines that it has just read saves it taking others away from
 *   another core's cache, and that doubles the speed of an exchange between distant cores;
 * - a *pool* for the messages of operations in the background, whose *slabs* are filled in turn;
 * - a *mailbox* for each communicator, which shm.h lays out. */
#ifndef REMAP_RUN_TRANSPORT_SHM_ARENA_H
#define REMAP_RUN_TRANSPORT_SHM_ARENA_H

#include "remap/model/cost.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
  CACHE_LINE = 64,
  SHM_BULK_BYTES = SHARED_ROUND_BYTES,
  SHM_BOUNCE_BYTES = SHARED_SEGMENT,
  SHM_BOUNCE_BUFFERS = 8, /* that each process starts with */
  SHM_SLAB_BYTES = 2 * SHARED_SEGMENT,
  SHM_SLABS = 4,
  /* Large allocations start just after a page does, and some processors copy ten times as slowly
   * between addresses that are nearly equal within their pages. So buffers start in mid-page. */
  SHM_BUFFER_OFFSET = 2 << 10,
  SHM_ARENAS_MOST = 8
};

/* Tells for how long a sender has been held up by the same thing. Starts zeroed. */
struct shm_stall {
  uint64_t cause; /* any number that changes when the receivers get further */
  int64_t since;  /* nanoseconds */
};

/* A bulk buffer is needed until this peer has acknowledged so many messages. */
struct shm_reader {
  const _Atomic uint64_t *acknowledged;
  uint64_t until;
};

struct shm_bulk {
  char *memory;
  const struct shm_mailbox *user; /* whose messages it holds, or NULL */
  struct shm_reader *readers;     /* owned; by local rank in that communicator */
};

struct shm_bulk_pair {
  struct shm_bulk buffers[2];
  uint64_t turns; /* its parity tells which buffer is being filled */
  size_t used;    /* of that one */
  struct shm_stall stall;
};

struct shm_slab {
  char *memory;
  _Atomic uint64_t *read; /* in the arena: the messages in it that their receivers are done with */
  uint64_t written;
};

struct shm_pool {
  struct shm_slab slabs[SHM_SLABS];
  struct shm_slab *current;
  size_t used;    /* of that one */
  uint64_t turns; /* to another slab, so far */
};

/* Its first word counts the peers that will never touch it again. */
struct shm_mailbox {
  struct shm_mailbox *next; /* by offset */
  size_t offset, bytes;     /* in the arena */
  int local_size;
  bool closed; /* by this process */
};

/* The same on all of an arena's processes. */
struct shm_geometry {
  uint64_t id;
  int processes;
  int stages, stages_wanted;
  size_t region_bytes;
};

struct shm_arena {
  struct shm_geometry geometry;
  char *memory;
  size_t bytes;
  int holders;
  bool threaded; /* several threads may be in MPI at once; otherwise the locks are left alone */

  atomic_flag bulk_lock; /* held for the rest of a call, so nobody waits for it */
  struct shm_bulk_pair bulk[PIPELINE_STAGES];

  atomic_flag bounce_lock;
  char **bounce_buffers; /* owned; a stack of those that this process has now */
  int bounce_count;

  atomic_flag tagged_lock; /* also guards the tagged channels of all its communicators */
  struct shm_pool pool;

  size_t mailboxes_start, mailboxes_end;
  struct shm_mailbox *mailboxes; /* owned */
};

/* What a region needs besides its mailboxes. */
static inline size_t shm_buffer_bytes(int stages)
{
  return SHM_BUFFER_OFFSET + (size_t)stages * 2 * SHM_BULK_BYTES +
         (size_t)SHM_BOUNCE_BUFFERS * SHM_BOUNCE_BYTES + (size_t)SHM_SLABS * SHM_SLAB_BYTES;
}

/* Sets aside at most `wanted` bytes, such that this process's regions stay within `budget`. */
size_t shm_budget_reserve(size_t budget, size_t wanted);
void shm_budget_return(size_t bytes);

/* Maps the file, in which this process has region `index`, and takes over that region's part of a
 * reservation. The caller holds the arena. */
int shm_arena_attach(const struct shm_geometry *geometry, int descriptor, int index, bool threaded,
                     struct shm_arena **arena);

/* Holds each of this process's arenas, and fills the rest of the array with NULL. */
void shm_arena_hold_all(struct shm_arena *arenas[SHM_ARENAS_MOST]);
void shm_arena_hold(struct shm_arena *arena);
void shm_arena_release(struct shm_arena *arena);

/* Gives a zeroed mailbox, or NULL if the region has no room. */
struct shm_mailbox *shm_mailbox_open(struct shm_arena *arena, size_t bytes, int local_size);

/* Its room is reused once all peers have left it too; at once unless they have `seen` it. */
void shm_mailbox_close(struct shm_arena *arena, struct shm_mailbox *mailbox, bool seen);

/* Says that this process has finished with a peer's mailbox. */
void shm_mailbox_leave(const struct shm_arena *arena, size_t offset);

/* Goes on to the pair's other buffer, if all its readers are done with it. */
bool shm_bulk_turn(struct shm_bulk_pair *pair, const struct shm_mailbox *user);

static inline struct shm_bulk *shm_bulk_current(struct shm_bulk_pair *pair)
{
  return &pair->buffers[pair->turns % 2];
}

/* Room in a bulk buffer, or NULL while there is none. */
static inline char *shm_bulk_reserve(struct shm_bulk_pair *pair, const struct shm_mailbox *user,
                                     size_t bytes)
{
  if ((shm_bulk_current(pair)->user != user || pair->used + bytes > SHM_BULK_BYTES) &&
      !shm_bulk_turn(pair, user))
    return NULL;
  char *room = shm_bulk_current(pair)->memory + pair->used;
  pair->used += (bytes + CACHE_LINE - 1) & ~(size_t)(CACHE_LINE - 1);
  return room;
}

/* Room in the pool's current slab, or NULL while there is none. */
char *shm_pool_reserve(struct shm_pool *pool, size_t bytes);

/* Keeps the current slab until one more receiver has added 1 to the count that this returns. */
static inline _Atomic uint64_t *shm_pool_add_reader(struct shm_pool *pool)
{
  pool->current->written++;
  return pool->current->read;
}

/* For locks that are never held across MPI, nor while waiting. */
static inline void shm_arena_lock(const struct shm_arena *arena, atomic_flag *lock)
{
  while (arena->threaded && atomic_flag_test_and_set_explicit(lock, memory_order_acquire))
    sched_yield();
}

static inline void shm_arena_unlock(const struct shm_arena *arena, atomic_flag *lock)
{
  if (arena->threaded)
    atomic_flag_clear_explicit(lock, memory_order_release);
}

/* The bounce buffer that this process has read last, or NULL if it has no more than `kept`. */
static inline char *shm_bounce_take(struct shm_arena *arena, int kept)
{
  shm_arena_lock(arena, &arena->bounce_lock);
  char *buffer = arena->bounce_count > kept ? arena->bounce_buffers[--arena->bounce_count] : NULL;
  shm_arena_unlock(arena, &arena->bounce_lock);
  return buffer;
}

static inline void shm_bounce_keep(struct shm_arena *arena, char *buffer)
{
  shm_arena_lock(arena, &arena->bounce_lock);
  if (arena->bounce_count < arena->geometry.processes * SHM_BOUNCE_BUFFERS)
    arena->bounce_buffers[arena->bounce_count++] = buffer;
  shm_arena_unlock(arena, &arena->bounce_lock);
}

#endif
