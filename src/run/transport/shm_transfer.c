#include "run/transport/shm_transfer.h"

#include "base/memory.h"
#include "mpi/error.h"
#include "run/transport/p2p.h"

#include <stdlib.h>
#include <time.h>

/* Longer than a receiver that is only descheduled stays away, since overflowing costs a copy. */
static const int64_t stall_nanoseconds = 50000000;

static bool has_stalled(struct shm_stall *stall, uint64_t cause)
{
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  const int64_t now = (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
  if (!stall->since || stall->cause != cause)
    *stall = (struct shm_stall){cause, now};
  return now - stall->since >= stall_nanoseconds;
}

bool shm_has_stalled(struct shm *shm, struct shm_channel *channel, ptrdiff_t stage)
{
  struct shm_bulk_pair *pair = &shm->arena->bulk[stage];
  return shm_outgoing_cell(channel) ? !shm->has_bulk || has_stalled(&pair->stall, pair->turns)
                                    : has_stalled(&channel->stall, channel->known_taken);
}

static int overflow_if_stalled(struct transfer_step step, struct shm_channel *channel, bool *done)
{
  struct shm *shm = &step.operation->endpoint->shm;
  const ptrdiff_t stage = step.stage - step.operation->stages;
  *done = false;
  if (!shm_has_stalled(shm, channel, stage))
    return 0;
  const size_t bytes = blocks_measure(step.operation, step.stage, step.message).bytes;
  struct shm_overflow *overflow = memory_zeroed(1, sizeof *overflow + bytes);
  if (!overflow) /* there may yet be room, or memory */
    return 0;
  blocks_pack(step.operation, step.stage, step.message, overflow->bytes);
  overflow->request = MPI_REQUEST_NULL;
  overflow->next = shm->overflows[stage];
  shm->overflows[stage] = overflow;
  TRY(p2p_send(step, overflow->bytes, bytes, &overflow->request));
  shm_post_overflow(channel);
  *done = true;
  return 0;
}

static int deliver_overflow(struct transfer_step step, struct shm_channel *channel,
                            struct extent expected, bool *done)
{
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  int bytes = 0;
  AUTO_FREE char *incoming = memory_zeroed(expected.bytes, 1);
  if (!incoming)
    return 0;
  TRY(p2p_receive(step, incoming, expected.bytes, &request));
  shm_acknowledge_overflow(channel);
  *done = true;
  TRY_MPI(MPI_Wait(&request, &status));
  TRY_MPI(PMPI_Get_count(&status, MPI_BYTE, &bytes));
  return shm_apply(step, expected, incoming, (size_t)bytes);
}

static int flush(struct operation *operation, struct stage *stage, bool *done)
{
  struct shm_overflow **first = &operation->endpoint->shm.overflows[stage - operation->stages];
  for (int sent = 1; *first && sent;) {
    struct shm_overflow *overflow = *first;
    TRY_MPI(MPI_Test(&overflow->request, &sent, MPI_STATUS_IGNORE));
    if (sent) {
      *first = overflow->next;
      free(overflow);
    }
  }
  *done = !*first;
  return 0;
}

static struct shm_channel *channel_of(struct transfer_step step)
{
  return shm_channel_to(&step.operation->endpoint->shm, step.stage - step.operation->stages,
                        step.message->peer);
}

static int push(struct transfer_step step, bool *done)
{
  return shm_try_push(step, channel_of(step)) ? 0
                                              : overflow_if_stalled(step, channel_of(step), done);
}

static int deliver(struct transfer_step step, bool *done)
{
  const struct extent expected = blocks_measure(step.operation, step.stage, step.message);
  struct shm_channel *channel = channel_of(step);
  size_t bytes = 0;
  if (blocks_are_void(step.message, expected))
    return 0;
  const bool has_overflows = shm_has_overflows(channel);
  const struct shm_cell *cell = shm_peek(channel, &bytes);
  if (cell)
    return shm_take(step, channel, expected, cell, bytes);
  *done = false;
  return has_overflows ? deliver_overflow(step, channel, expected, done) : 0;
}

const struct transport shm_transport = {.push = push, .deliver = deliver, .flush = flush};
