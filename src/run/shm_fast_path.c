#include "run/shm_fast_path.h"

#include "run/progress.h"
#include "run/transport/shm_transfer.h"
#include "run/transport/single_copy.h"

/* Takes one of the transport's steps until it is done. */
__attribute__((noinline)) static int finish(int (*take)(struct transfer_step, bool *),
                                            struct operation *operation, const struct round *round,
                                            const struct message *message)
{
  for (struct backoff backoff = {0};;) {
    bool done = true;
    TRY(take((struct transfer_step){operation, operation->stages, round, message}, &done));
    if (done)
      return 0;
    TRY(progress_spin(operation->endpoint, &backoff));
  }
}

static int flush(struct transfer_step step, bool *done)
{
  return shm_transport.flush(step.operation, step.stage, done);
}

static ALWAYS_INLINE int receive(struct transfer_step step, struct shm_channel *channel,
                                 struct extent expected)
{
  const struct shm_cell *cell = NULL;
  size_t bytes = 0;
  for (struct backoff backoff = {0}; !(cell = shm_peek(channel, &bytes));) {
    if (backoff.spins == SPINS_PER_TURN)
      return finish(shm_transport.deliver, step.operation, step.round, step.message);
    TRY(progress_spin(step.operation->endpoint, &backoff));
  }
  return shm_take(step, channel, expected, cell, bytes);
}

static ALWAYS_INLINE int run_round(struct operation *operation, struct stage *stage,
                                   const struct round *round)
{
  const struct shm *shm = &operation->endpoint->shm;
  const struct message *message = &operation->program->messages[round->first_message];
  struct shm_channel *channels = shm->channels; /* local ranks are ranks here */
  const int me = operation->endpoint->rank;
  const char *copied = NULL;
  for (const struct message *end = message + round->sends; message < end; message++) {
    const struct transfer_step step = {operation, stage, round, message};
    stage_begin_message(stage, message);
    if (message->peer == me)
      copied = blocks_measure(operation, stage, message).address;
    else if (!shm_try_push(step, &channels[message->peer]))
      TRY(finish(shm_transport.push, operation, round, message));
  }
  for (const struct message *end = message + round->receives; message < end; message++) {
    const struct transfer_step step = {operation, stage, round, message};
    const struct extent expected = blocks_measure(operation, stage, message);
    if (message->peer == me && expected.bytes)
      TRY(blocks_apply(operation, stage, message, copied));
    else if (message->peer != me && !blocks_are_void(message, expected))
      TRY(receive(step, &channels[message->peer], expected));
  }
  return shm->overflows[0] ? finish(flush, operation, round, NULL) : 0;
}

int shm_fast_path_run(struct operation *operation)
{
  const struct program *program = operation->program;
  struct stage *stage = &operation->stages[0];
  operation->pending = 0;
  for (size_t fragment = 0; fragment < operation->fragments; fragment++) {
    blocks_select_fragment(operation, stage, fragment);
    if (operation->staging)
      TRY(staging_advance(operation, stage));
    for (int round = 0; round < program->round_count; round++)
      TRY(run_round(operation, stage, &program->rounds[round]));
  }
  progress_turn();
  return 0;
}

static int has_ended(struct transfer_step step, bool *done)
{
  *done = single_copy_has_ended(step.operation->endpoint);
  return 0;
}

int shm_fast_path_copy_once(struct operation *operation)
{
  struct endpoint *endpoint = operation->endpoint;
  if (!endpoint->shm.single_copy.refused) {
    single_copy_begin(&endpoint->shm, endpoint->rank);
    TRY(progress_run(operation));
    single_copy_end(&endpoint->shm);
    TRY(finish(has_ended, operation, NULL, NULL));
  }
  if (!endpoint->shm.single_copy.refused)
    return 0;
  const struct data data = operation->data;
  TRY(operation_prepare(endpoint, operation->program, operation->prepared_with.summary,
                        operation->prepared_with.longest, &data, SHARING_IN_ORDER,
                        operation->prepared_with.workspace, operation));
  return operation->fast_path ? shm_fast_path_run(operation) : progress_run(operation);
}
