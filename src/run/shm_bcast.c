#include "run/shm_bcast.h"

#include "run/progress.h"
#include "run/transport/shm_transfer.h"

/* Local ranks are ranks here. */
// NOLINTBEGIN(bugprone-macro-parentheses): `peer` is being declared
#define FOR_EACH_PEER(peer, endpoint)                                                              \
  for (int peer = 0; peer < (endpoint)->shm.local_size; peer++)                                    \
    if ((peer) != (endpoint)->rank)
// NOLINTEND(bugprone-macro-parentheses)

/* Gives room in a bulk buffer, or `short_room` for a message that fits a cell; or NULL if the wait
 * for that and for a cell to each peer has stalled. */
static int await_room(struct endpoint *endpoint, size_t bytes, char *short_room, char **room)
{
  struct shm *shm = &endpoint->shm;
  for (struct backoff backoff = {0};;) {
    struct shm_channel *full = NULL;
    FOR_EACH_PEER (peer, endpoint)
      full = full || shm_outgoing_cell(&shm->channels[peer]) ? full : &shm->channels[peer];
    *room = full                   ? NULL
            : shm_fits_cell(bytes) ? short_room
            : shm_claim_bulk(shm)  ? shm_bulk_reserve(shm->arena->bulk, shm->mailbox, bytes)
                                   : NULL;
    if (*room || shm_has_stalled(shm, full ? full : &shm->channels[!endpoint->rank], 0))
      return 0;
    TRY(progress_spin(endpoint, &backoff));
  }
}

static int send_to_all(struct endpoint *endpoint, const void *buffer, size_t count,
                       const struct datatype *type, bool *overflowed)
{
  struct shm *shm = &endpoint->shm;
  const size_t bytes = count * type->size;
  char short_room[CACHE_LINE], *room = NULL;
  TRY(await_room(endpoint, bytes, short_room, &room));
  *overflowed = !room;
  if (room)
    TRY(datatype_pack(type, buffer, count, endpoint->comm, room));
  FOR_EACH_PEER (peer, endpoint) {
    struct shm_channel *channel = &shm->channels[peer];
    if (!room) {
      shm_post_overflow(channel);
      continue;
    }
    struct shm_cell *cell = shm_outgoing_cell(channel);
    if (room == short_room) {
      memcpy(cell->payload, room, bytes);
    } else {
      cell->offset = (size_t)(room - shm->arena->memory);
      shm_bulk_current(shm->arena->bulk)->readers[peer] =
          (struct shm_reader){&channel->of_out->taken, channel->sent + 1};
    }
    shm_post(channel, cell, bytes);
    endpoint->peers[peer].shm_bytes += bytes;
  }
  return 0;
}

static int deliver(const struct endpoint *endpoint, const struct shm_cell *cell, size_t bytes,
                   const struct datatype *type, void *buffer)
{
  const struct shm_arena *arena = endpoint->shm.arena;
  REQUIRE(shm_fits_cell(bytes) || cell->offset <= arena->bytes - bytes, ERROR_INTERN,
          "the root's message is not in the shared memory");
  const char *message = shm_fits_cell(bytes) ? cell->payload : arena->memory + cell->offset;
  shm_prefetch(message, bytes);
  if (!type->dense)
    return datatype_unpack_bytes(type, message, bytes, endpoint->comm, buffer);
  memcpy(datatype_displace(buffer, type->true_lb), message, bytes);
  return 0;
}

int shm_bcast(struct endpoint *endpoint, void *buffer, size_t count, const struct datatype *type,
              int root, bool *overflowed)
{
  if (endpoint->rank == root)
    return send_to_all(endpoint, buffer, count, type, overflowed);
  struct shm_channel *channel = &endpoint->shm.channels[root];
  const struct shm_cell *cell = NULL;
  size_t bytes = 0;
  for (struct backoff backoff = {0};;) {
    /* Before the first probe, which would search all the messages that have overflowed. */
    *overflowed = backoff.spins >= SPINS_PER_TURN / 2 && shm_has_overflows(channel);
    if ((cell = shm_peek(channel, &bytes)))
      break;
    if (*overflowed) {
      shm_acknowledge_overflow(channel);
      return 0;
    }
    TRY(progress_spin(endpoint, &backoff));
  }
  *overflowed = false;
  const int error = bytes > count * type->size ? transport_refuse(root, bytes, count * type->size)
                                               : deliver(endpoint, cell, bytes, type, buffer);
  shm_acknowledge(channel);
  return error;
}
