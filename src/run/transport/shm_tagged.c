/* Shared memory for operations that run in the background: any number at a time, begun in any
 * order, and advanced by any thread. It also serves those whose ranks share no sizes.
 *
 * They share one channel between two ranks. A cell carries its message's tag, and a receiver takes
 * the oldest one with its own. A sender never waits: a message that finds no cell or no room in the
 * pool overflows to MPI, and so do all after it until the receiver has matched them. So a message
 * in a cell is always older than those that wait in MPI. */
#include "mpi/error.h"
#include "run/transport/p2p.h"
#include "run/transport/shm_transfer.h"

/* A receive's arrival until its message has come. It is then the cell, or what p2p makes it. */
static const char unmatched;

static bool fits_cell(size_t bytes)
{
  return bytes <= sizeof((struct shm_cell *)NULL)->tagged.payload;
}

static struct shm_channel *channel_of(struct transfer_step step)
{
  return shm_channel_to(&step.operation->endpoint->shm, SHM_TAGGED_STAGE, step.message->peer);
}

static int tag_of(struct transfer_step step)
{
  return step.operation->tag + (int)(step.stage - step.operation->stages);
}

static bool has_overflows_out(struct shm_channel *channel)
{
  if (channel->known_matched != channel->overflows_sent)
    channel->known_matched = atomic_load(&channel->of_out->overflows_matched);
  return channel->known_matched != channel->overflows_sent;
}

/* Copies a message to the pool, unless the send before has just done so. */
static char *share_blocks(struct transfer_step step, struct shm_pool *pool, size_t bytes)
{
  struct stage *stage = step.stage;
  if (stage->pooled && stage->pooled_piece == step.message->first_piece &&
      stage->pooled_turn == pool->turns)
    return stage->pooled;
  stage->pooled = shm_pool_reserve(pool, bytes);
  stage->pooled_piece = step.message->first_piece;
  stage->pooled_turn = pool->turns;
  if (stage->pooled)
    blocks_pack(step.operation, stage, step.message, stage->pooled);
  return stage->pooled;
}

static bool try_send(struct transfer_step step, struct shm_channel *channel, size_t bytes)
{
  struct shm_arena *arena = step.operation->endpoint->shm.arena;
  struct shm_cell *cell = has_overflows_out(channel) ? NULL : shm_outgoing_cell(channel);
  if (!cell)
    return false;
  const char *room = cell->tagged.payload;
  if (fits_cell(bytes)) {
    blocks_pack(step.operation, step.stage, step.message, cell->tagged.payload);
  } else {
    room = share_blocks(step, &arena->pool, bytes);
    if (!room)
      return false;
    cell->tagged.offset = (size_t)(room - arena->memory);
    cell->tagged.readers = (size_t)((char *)shm_pool_add_reader(&arena->pool) - arena->memory);
  }
  cell->tagged.tag = tag_of(step);
  shm_post(channel, cell, bytes);
  shm_demote(room, bytes);
  /* The lock is held, and an atomic addition would wait for the cell's line. */
  _Atomic uint64_t *sent = &step.operation->endpoint->peers[step.message->peer].tagged_bytes;
  atomic_store_explicit(sent, *sent + bytes, memory_order_relaxed);
  return true;
}

static int post(struct transfer_step step)
{
  struct shm_arena *arena = step.operation->endpoint->shm.arena;
  struct shm_channel *channel = channel_of(step);
  const struct extent extent = blocks_measure(step.operation, step.stage, step.message);
  const int index = step_index(step);
  step.stage->arrivals[index] = NULL;
  if (blocks_are_void(step.message, extent))
    return 0;
  if (index >= step.round->sends) {
    step.stage->arrivals[index] = &unmatched;
    step.stage->awaited++;
    return 0;
  }
  shm_arena_lock(arena, &arena->tagged_lock);
  const bool sent = try_send(step, channel, extent.bytes);
  if (!sent)
    atomic_store(&channel->of_out->overflowed, ++channel->overflows_sent);
  shm_arena_unlock(arena, &arena->tagged_lock);
  return sent ? 0 : p2p_transport.post(step);
}

/* The oldest cell with the step's tag that has not been taken, or NULL. */
static const struct shm_cell *find_cell(struct transfer_step step, struct shm_channel *channel)
{
  struct shm_arena *arena = step.operation->endpoint->shm.arena;
  const struct shm_cell *found = NULL;
  shm_arena_lock(arena, &arena->tagged_lock);
  for (uint64_t ahead = 0; !found && ahead < channel->slots; ahead++) {
    const struct shm_cell *cell = &channel->in[(channel->taken + ahead) & (channel->slots - 1)];
    if (atomic_load_explicit(&cell->stamp, memory_order_acquire) >> SHM_STAMP_SIZE_BITS !=
        channel->taken + ahead + 1)
      break;
    if (!(channel->taken_ahead >> ahead & 1) && cell->tagged.tag == tag_of(step))
      found = cell;
  }
  shm_arena_unlock(arena, &arena->tagged_lock);
  return found;
}

static int match(struct transfer_step step)
{
  const char **arrival = &step.stage->arrivals[step_index(step)];
  if (*arrival != &unmatched)
    return 0;
  struct shm_channel *channel = channel_of(step);
  struct shm_acknowledgement *counts = channel->of_in;
  const struct shm_cell *cell = find_cell(step, channel);
  bool in_mpi = false;
  if (!cell && step.operation->has_polled &&
      atomic_load(&counts->overflows_matched) != atomic_load(&counts->overflowed))
    TRY(p2p_probe(step, &in_mpi));
  if (in_mpi) /* which may be a later message, if the cell has come meanwhile */
    cell = find_cell(step, channel);
  if (!cell && !in_mpi)
    return 0;
  step.stage->awaited--;
  *arrival = (const char *)cell;
  if (cell)
    return 0;
  TRY(p2p_transport.post(step));
  atomic_fetch_add(&counts->overflows_matched, 1);
  return 0;
}

static int apply_pooled(struct transfer_step step, struct extent expected,
                        const struct shm_cell *cell, size_t bytes)
{
  const struct shm_arena *arena = step.operation->endpoint->shm.arena;
  const size_t offset = cell->tagged.offset, readers = cell->tagged.readers;
  REQUIRE(offset <= arena->bytes - bytes && readers <= arena->bytes - CACHE_LINE, ERROR_INTERN,
          "rank %d's message is not in the shared memory", step.message->peer);
  shm_prefetch(arena->memory + offset, bytes);
  const int error = shm_apply(step, expected, arena->memory + offset, bytes);
  atomic_fetch_add((_Atomic uint64_t *)(void *)(arena->memory + readers), 1);
  return error;
}

/* The sender gets a cell back once all before it have been taken too. */
static void release_cell(struct shm_arena *arena, struct shm_channel *channel, uint64_t number)
{
  shm_arena_lock(arena, &arena->tagged_lock);
  channel->taken_ahead |= (uint64_t)1 << (number - 1 - channel->taken);
  for (; channel->taken_ahead & 1; channel->taken_ahead >>= 1)
    shm_acknowledge(channel);
  shm_arena_unlock(arena, &arena->tagged_lock);
}

static int deliver(struct transfer_step step, bool *done)
{
  struct shm_arena *arena = step.operation->endpoint->shm.arena;
  const void *arrival = step.stage->arrivals[step_index(step)];
  if ((uintptr_t)arrival - (uintptr_t)arena->memory >= arena->bytes)
    return transport_deliver_arrival(step, done);
  const struct shm_cell *cell = arrival;
  const struct extent expected = blocks_measure(step.operation, step.stage, step.message);
  const uint64_t stamp = atomic_load_explicit(&cell->stamp, memory_order_relaxed);
  const size_t bytes = stamp % (1 << SHM_STAMP_SIZE_BITS);
  const int error = fits_cell(bytes) ? shm_apply(step, expected, cell->tagged.payload, bytes)
                                     : apply_pooled(step, expected, cell, bytes);
  release_cell(arena, channel_of(step), stamp >> SHM_STAMP_SIZE_BITS);
  return error;
}

const struct transport shm_tagged_transport = {.post = post, .poll = match, .deliver = deliver};
