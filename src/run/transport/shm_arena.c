#include "run/transport/shm_arena.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "run/transport/shm_file.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Guards the next two, and each arena's holders and mailboxes. Never held across MPI. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct shm_arena *known_arenas[SHM_ARENAS_MOST];
static size_t reserved_bytes;

size_t shm_budget_reserve(size_t budget, size_t wanted)
{
  pthread_mutex_lock(&lock);
  const size_t granted = budget > reserved_bytes ? LESSER(wanted, budget - reserved_bytes) : 0;
  reserved_bytes += granted;
  pthread_mutex_unlock(&lock);
  return granted;
}

void shm_budget_return(size_t bytes)
{
  pthread_mutex_lock(&lock);
  reserved_bytes -= bytes;
  pthread_mutex_unlock(&lock);
}

static void arena_free(struct shm_arena **arena)
{
  if (!*arena)
    return;
  for (struct shm_mailbox *mailbox = NULL; (mailbox = (*arena)->mailboxes); free(mailbox))
    (*arena)->mailboxes = mailbox->next;
  for (int i = 0; i < 2 * PIPELINE_STAGES; i++)
    free((*arena)->bulk[i / 2].buffers[i % 2].readers);
  free((*arena)->bounce_buffers);
  shm_file_unmap((*arena)->memory, (*arena)->bytes);
  free(*arena);
}

static int divide_region(struct shm_arena *arena, size_t offset)
{
  const struct shm_geometry *geometry = &arena->geometry;
  arena->mailboxes_end = offset + geometry->region_bytes;
  char *counts = arena->memory + offset;
  offset += SHM_BUFFER_OFFSET;
  for (size_t i = 0; i < SHM_SLABS; i++, offset += SHM_SLAB_BYTES)
    arena->pool.slabs[i] =
        (struct shm_slab){arena->memory + offset, (void *)(counts + i * CACHE_LINE), 0};
  arena->pool.current = arena->pool.slabs;
  for (int i = 0; i < 2 * geometry->stages; i++, offset += SHM_BULK_BYTES) {
    struct shm_bulk *bulk = &arena->bulk[i / 2].buffers[i % 2];
    ALLOCATE(bulk->readers, geometry->processes);
    bulk->memory = arena->memory + offset;
  }
  ALLOCATE(arena->bounce_buffers, geometry->processes * SHM_BOUNCE_BUFFERS);
  for (; arena->bounce_count < SHM_BOUNCE_BUFFERS; offset += SHM_BOUNCE_BYTES)
    arena->bounce_buffers[arena->bounce_count++] = arena->memory + offset;
  arena->mailboxes_start = offset;
  return 0;
}

int shm_arena_attach(const struct shm_geometry *geometry, int descriptor, int index, bool threaded,
                     struct shm_arena **arena)
{
  AUTO(arena_free) struct shm_arena *fresh = NULL;
  const size_t offset = (size_t)index * geometry->region_bytes;
  ALLOCATE(fresh, 1);
  *fresh = (struct shm_arena){.geometry = *geometry,
                              .bytes = (size_t)geometry->processes * geometry->region_bytes,
                              .holders = 1,
                              .threaded = threaded};
  TRY(shm_file_map(descriptor, fresh->bytes, offset, geometry->region_bytes, &fresh->memory));
  TRY(divide_region(fresh, offset));

  /* One that finds no place here still serves its first communicator. */
  pthread_mutex_lock(&lock);
  int place = 0;
  while (place < SHM_ARENAS_MOST && known_arenas[place])
    place++;
  if (place < SHM_ARENAS_MOST)
    known_arenas[place] = fresh;
  pthread_mutex_unlock(&lock);
  *arena = fresh;
  fresh = NULL;
  return 0;
}

void shm_arena_hold_all(struct shm_arena *arenas[SHM_ARENAS_MOST])
{
  pthread_mutex_lock(&lock);
  for (int i = 0; i < SHM_ARENAS_MOST; i++) {
    arenas[i] = known_arenas[i];
    if (arenas[i])
      arenas[i]->holders++;
  }
  pthread_mutex_unlock(&lock);
}

void shm_arena_hold(struct shm_arena *arena)
{
  pthread_mutex_lock(&lock);
  arena->holders++;
  pthread_mutex_unlock(&lock);
}

void shm_arena_release(struct shm_arena *arena)
{
  if (!arena)
    return;
  pthread_mutex_lock(&lock);
  if (--arena->holders == 0) {
    for (int i = 0; i < SHM_ARENAS_MOST; i++)
      if (known_arenas[i] == arena)
        known_arenas[i] = NULL;
    reserved_bytes -= arena->geometry.region_bytes;
    arena_free(&arena);
  }
  pthread_mutex_unlock(&lock);
}

static atomic_int *departures_of(const struct shm_arena *arena, size_t offset)
{
  return (void *)(arena->memory + offset);
}

/* The bulk buffers point into a mailbox, so none goes while a call has them. */
static void reclaim_mailboxes(struct shm_arena *arena)
{
  if (atomic_flag_test_and_set(&arena->bulk_lock))
    return;
  for (struct shm_mailbox **link = &arena->mailboxes, *mailbox = NULL; (mailbox = *link);) {
    if (!mailbox->closed || *departures_of(arena, mailbox->offset) < mailbox->local_size - 1) {
      link = &mailbox->next;
      continue;
    }
    for (int i = 0; i < 2 * PIPELINE_STAGES; i++)
      if (arena->bulk[i / 2].buffers[i % 2].user == mailbox)
        arena->bulk[i / 2].buffers[i % 2].user = NULL;
    *link = mailbox->next;
    free(mailbox);
  }
  atomic_flag_clear(&arena->bulk_lock);
}

struct shm_mailbox *shm_mailbox_open(struct shm_arena *arena, size_t bytes, int local_size)
{
  pthread_mutex_lock(&lock);
  reclaim_mailboxes(arena);
  struct shm_mailbox **link = &arena->mailboxes;
  size_t offset = arena->mailboxes_start;
  for (; *link && offset + bytes > (*link)->offset; link = &(*link)->next)
    offset = (*link)->offset + (*link)->bytes;
  struct shm_mailbox *mailbox =
      offset + bytes <= arena->mailboxes_end ? memory_zeroed(1, sizeof *mailbox) : NULL;
  if (mailbox) {
    *mailbox = (struct shm_mailbox){*link, offset, bytes, local_size, false};
    *link = mailbox;
    memset(arena->memory + offset, 0, bytes);
  }
  pthread_mutex_unlock(&lock);
  return mailbox;
}

void shm_mailbox_close(struct shm_arena *arena, struct shm_mailbox *mailbox, bool seen)
{
  pthread_mutex_lock(&lock);
  mailbox->closed = true;
  if (!seen)
    *departures_of(arena, mailbox->offset) = mailbox->local_size - 1;
  pthread_mutex_unlock(&lock);
}

void shm_mailbox_leave(const struct shm_arena *arena, size_t offset)
{
  atomic_fetch_add(departures_of(arena, offset), 1);
}

bool shm_bulk_turn(struct shm_bulk_pair *pair, const struct shm_mailbox *user)
{
  struct shm_bulk *next = &pair->buffers[(pair->turns + 1) % 2];
  for (int i = 0; next->user && i < next->user->local_size; i++) {
    struct shm_reader *reader = &next->readers[i];
    if (reader->until &&
        atomic_load_explicit(reader->acknowledged, memory_order_acquire) < reader->until)
      return false;
    reader->until = 0;
  }
  if (next->user != user)
    memset(next->readers, 0, (size_t)user->local_size * sizeof *next->readers);
  next->user = user;
  pair->turns++;
  pair->used = 0;
  return true;
}

/* Any slab will do, so one message that nobody comes for holds up no others. */
char *shm_pool_reserve(struct shm_pool *pool, size_t bytes)
{
  for (int step = 1; pool->used + bytes > SHM_SLAB_BYTES; step++) {
    if (step > SHM_SLABS || bytes > SHM_SLAB_BYTES)
      return NULL;
    struct shm_slab *next = &pool->slabs[(pool->current - pool->slabs + step) % SHM_SLABS];
    if (atomic_load_explicit(next->read, memory_order_acquire) != next->written)
      continue;
    pool->current = next;
    pool->used = 0;
    pool->turns++;
  }
  char *room = pool->current->memory + pool->used;
  pool->used += round_up(bytes, CACHE_LINE);
  return room;
}
