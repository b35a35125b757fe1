/* The shared-memory transport. Its common cases are inline here, for the fast path.
 *
 * A message that finds no room for long *overflows*: it goes through MPI, in its place in the
 * channel's order. So a sender can run as far ahead as MPI would let it, and communicators that
 * share the bulk buffers cannot block one another. */
#ifndef REMAP_RUN_TRANSPORT_SHM_TRANSFER_H
#define REMAP_RUN_TRANSPORT_SHM_TRANSFER_H

#include "run/blocks.h"
#include "run/transport/transport.h"

enum {
  PREFETCH_BYTES = 8 << 10, /* beyond which the processor's own prefetching has caught on */
  DEMOTED_BYTES = 1 << 10   /* beyond which demoting delays the sender as much as it helps */
};

/* Moves the first lines of a message to the cache that the cores share, where its receiver finds
 * them sooner. The instruction is CLDEMOTE, which processors that lack it take for a NOP. */
static ALWAYS_INLINE void shm_demote(const char *message, size_t bytes)
{
#ifdef __x86_64__
  for (size_t line = 0; line < LESSER(GREATER(bytes, 1), DEMOTED_BYTES); line += CACHE_LINE)
    __asm__ volatile(".byte 0x0f, 0x1c, 0x07" : : "D"(message + line) : "memory");
#else
  (void)message, (void)bytes;
#endif
}

/* Whether a sender that has found no room in this channel should give up waiting for it. */
bool shm_has_stalled(struct shm *shm, struct shm_channel *channel, ptrdiff_t stage);

/* Such a round keeps a rank in step with its peers. */
static inline bool shm_is_exchange(const struct round *round)
{
  return round->receives >= round->sends;
}

/* Room for a message that does not fit its cell, or NULL while there is none. Blocks that the send
 * before has written stay where they are. */
static ALWAYS_INLINE char *shm_find_room(struct transfer_step step, struct shm_channel *channel,
                                         size_t bytes, bool *bounces)
{
  struct shm *shm = &step.operation->endpoint->shm;
  const struct message *message = step.message;
  /* A rank that mostly sends may never get a bounce buffer back. */
  const int kept = shm_is_exchange(step.round) ? 0 : SHM_BOUNCE_BUFFERS - 1;
  const bool suits = bytes <= SHM_BOUNCE_BYTES && !message->again && !message->more;
  char *room = suits ? shm_bounce_take(shm->arena, kept) : NULL;
  *bounces = room != NULL;
  if (!room) {
    struct shm_bulk_pair *pair = &shm->arena->bulk[step.stage - step.operation->stages];
    room = step.stage->outgoing  ? step.stage->outgoing
           : shm_claim_bulk(shm) ? shm_bulk_reserve(pair, shm->mailbox, bytes)
                                 : NULL;
    if (!room)
      return NULL;
    shm_bulk_current(pair)->readers[shm->local_rank_of[message->peer]] =
        (struct shm_reader){&channel->of_out->taken, channel->sent + 1};
  }
  return room;
}

/* Returns false if there is no room. */
static ALWAYS_INLINE bool shm_try_push(struct transfer_step step, struct shm_channel *channel)
{
  struct endpoint *endpoint = step.operation->endpoint;
  const struct message *message = step.message;
  const struct extent source = blocks_measure(step.operation, step.stage, message);
  if (blocks_are_void(message, source))
    return true;
  struct shm_cell *cell = shm_outgoing_cell(channel);
  bool bounces = false;
  char *room = !cell                         ? NULL
               : shm_fits_cell(source.bytes) ? cell->payload
                                             : shm_find_room(step, channel, source.bytes, &bounces);
  if (!room)
    return false;
  const bool writes = shm_fits_cell(source.bytes) || !step.stage->outgoing;
  if (writes) {
    if (source.address)
      memcpy(room, source.address, source.bytes);
    else if (source.bytes)
      blocks_pack(step.operation, step.stage, message, room);
    step.stage->outgoing = room;
  }
  /* The receiver is polling the cell, so all of it is written at once. */
  if (!shm_fits_cell(source.bytes)) {
    cell->offset = (size_t)(room - endpoint->shm.arena->memory);
    cell->bounces = bounces;
  }
  shm_post(channel, cell, source.bytes);
  /* Elsewhere the sender may have run ahead, and then nobody is waiting for its messages. */
  if (writes && shm_is_exchange(step.round))
    shm_demote(room, source.bytes);
  endpoint->peers[message->peer].shm_bytes += source.bytes;
  return true;
}

/* Asking for all lines at once hides the time that each takes to come from another core. */
static ALWAYS_INLINE void shm_prefetch(const char *message, size_t bytes)
{
  for (size_t line = CACHE_LINE; line < LESSER(bytes, PREFETCH_BYTES); line += CACHE_LINE)
    __builtin_prefetch(message + line);
}

static ALWAYS_INLINE int shm_apply(struct transfer_step step, struct extent expected,
                                   const char *incoming, size_t bytes)
{
  const struct operation *operation = step.operation;
  if (bytes != expected.bytes && !(step.message->is_framed && bytes < expected.bytes))
    return transport_refuse(step.message->peer, bytes, expected.bytes);
  if (!bytes)
    return 0;
  if (step.message->pieces != 1 || !operation->whole_runs)
    return blocks_apply(operation, step.stage, step.message, incoming);
  const struct piece *piece = &operation->program->pieces[step.message->first_piece];
  return blocks_apply_run(operation, step.stage, piece, 0, piece->count, incoming, expected);
}

static ALWAYS_INLINE int shm_apply_buffer(struct transfer_step step, struct extent expected,
                                          const struct shm_cell *cell, size_t bytes)
{
  struct shm_arena *arena = step.operation->endpoint->shm.arena;
  const size_t offset = cell->offset;
  REQUIRE(offset <= arena->bytes - GREATER(bytes, SHM_BOUNCE_BYTES * (size_t)cell->bounces),
          ERROR_INTERN, "rank %d's message is not in the shared memory", step.message->peer);
  shm_prefetch(arena->memory + offset, bytes);
  const int error = shm_apply(step, expected, arena->memory + offset, bytes);
  if (cell->bounces)
    shm_bounce_keep(arena, arena->memory + offset);
  return error;
}

/* Lets what shm_peek() gave take effect. `expected` is blocks_measure()'s answer. */
static ALWAYS_INLINE int shm_take(struct transfer_step step, struct shm_channel *channel,
                                  struct extent expected, const struct shm_cell *cell, size_t bytes)
{
  const int error = shm_fits_cell(bytes) ? shm_apply(step, expected, cell->payload, bytes)
                                         : shm_apply_buffer(step, expected, cell, bytes);
  shm_acknowledge(channel);
  return error;
}

#endif
