#include "run/executor.h"

#include "run/blocks.h"
#include "run/frames.h"
#include "run/transport/p2p.h"

/* For the sake of the caller's own messages, while only shared memory is awaited. */
enum { POLLS_PER_DRIVE = 16 };

static struct transfer_step step_of(struct operation *operation, struct stage *stage, int index)
{
  const struct round *round = &operation->program->rounds[stage->round];
  return (struct transfer_step){operation, stage, round,
                                &operation->program->messages[round->first_message + index]};
}

/* Receives go first, so that a peer's message finds one waiting. */
static int post_round(struct operation *operation, struct stage *stage, const struct round *round)
{
  const int count = round->sends + round->receives;
  stage->pack_used = 0;
  stage->awaited = 0;
  stage->pooled = NULL;
  for (int i = 0; i < count; i++) {
    const struct transfer_step step = step_of(operation, stage, (round->sends + i) % count);
    const struct transport *transport = transport_for(operation, step.message);
    stage_begin_message(stage, step.message);
    if (transport->post)
      TRY(transport->post(step));
  }
  return 0;
}

/* All of them, so that no peer waits for another that is late. */
static int poll_round(struct operation *operation, struct stage *stage, const struct round *round)
{
  for (int i = 0; stage->awaited && i < round->sends + round->receives; i++) {
    const struct transfer_step step = step_of(operation, stage, i);
    const struct transport *transport = transport_for(operation, step.message);
    if (transport->poll)
      TRY(transport->poll(step));
  }
  return 0;
}

/* Pushes the sends and delivers the receives, in order, as far as that needs no waiting. */
static int advance_round(struct operation *operation, struct stage *stage,
                         const struct round *round, bool *done)
{
  for (*done = true; stage->message < round->sends; stage->message++) {
    const struct transfer_step step = step_of(operation, stage, stage->message);
    const struct transport *transport = transport_for(operation, step.message);
    stage_begin_message(stage, step.message);
    if (transport->push)
      TRY(transport->push(step, done));
    if (!*done)
      return 0;
  }
  TRY(poll_round(operation, stage, round));
  *done = !stage->pending && !stage->awaited;
  for (; *done && stage->message < round->sends + round->receives; stage->message += *done) {
    const struct transfer_step step = step_of(operation, stage, stage->message);
    TRY(transport_for(operation, step.message)->deliver(step, done));
  }
  return *done && operation->sharing == SHARING_IN_ORDER
             ? shm_transport.flush(operation, stage, done)
             : 0;
}

static inline void take_fragment(struct operation *operation, struct stage *stage, size_t fragment)
{
  stage->fragment = fragment;
  stage->round = 0;
  stage->phase = STAGE_READY;
  if (fragment >= operation->fragments || !operation->program->round_count) {
    stage->fragment = SIZE_MAX;
    stage->phase = STAGE_IDLE;
    operation->busy_stages--;
    return;
  }
  blocks_select_fragment(operation, stage, fragment);
}

void executor_start(struct operation *operation)
{
  operation->busy_stages = operation->stage_count;
  operation->pending = 0;
  operation->has_polled = false;
  if (operation->relay)
    frames_begin(operation);
  for (int i = 0; i < operation->stage_count; i++) {
    operation->stages[i].pending = 0;
    take_fragment(operation, &operation->stages[i], (size_t)i);
  }
}

/* Whether the fragment `back` before this stage's is beyond its round, or at least has begun it. */
static bool is_ahead(const struct operation *operation, const struct stage *stage, int back,
                     bool begun_is_enough)
{
  if (back >= operation->stage_count || stage->fragment < (size_t)back)
    return true;
  const size_t fragment = stage->fragment - (size_t)back;
  const struct stage *other = &operation->stages[fragment % (size_t)operation->stage_count];
  if (other->fragment != fragment)
    return other->fragment > fragment;
  return other->round > stage->round ||
         (begun_is_enough && other->round == stage->round && other->phase != STAGE_READY);
}

static int advance_stage(struct operation *operation, struct stage *stage, bool *moved)
{
  while (stage->phase != STAGE_IDLE) {
    const struct round *round = &operation->program->rounds[stage->round];
    bool done = false;
    if (stage->phase == STAGE_READY) {
      if (!is_ahead(operation, stage, 1, true) ||
          !is_ahead(operation, stage, PIPELINE_DEPTH, false))
        return 0;
      *moved = true;
      if (operation->staging && !stage->round)
        TRY(staging_advance(operation, stage));
      TRY(post_round(operation, stage, round));
      stage->phase = STAGE_BUSY;
      stage->message = 0;
    }
    TRY(advance_round(operation, stage, round, &done));
    if (!done)
      return 0;
    *moved = true;
    stage->phase = STAGE_READY;
    if (++stage->round == operation->program->round_count)
      take_fragment(operation, stage, stage->fragment + (size_t)operation->stage_count);
  }
  return 0;
}

static int abandon(struct operation *operation, int error)
{
  p2p_cancel(operation);
  operation->busy_stages = 0;
  return error;
}

int executor_advance(struct operation *operation, bool *moved)
{
  for (bool again = true; again && operation->busy_stages;) {
    again = false;
    for (int i = 0; i < operation->stage_count; i++) {
      const int error = advance_stage(operation, &operation->stages[i], &again);
      if (error)
        return abandon(operation, error);
    }
    *moved |= again;
    again &= operation->stage_count > 1; /* one stage's step may have freed another */
  }
  return operation->relay && !operation->busy_stages ? frames_end(operation) : 0;
}

int executor_poll(struct operation *operation, bool wait)
{
  int error = 0;
  operation->has_polled = true;
  if (operation->pending)
    error = p2p_poll(operation, wait && !executor_awaits_shm(operation));
  else if (operation->sharing == SHARING_BY_TAG && ++operation->polls % POLLS_PER_DRIVE == 0)
    error = p2p_drive(operation->endpoint);
  return error ? abandon(operation, error) : 0;
}

bool executor_awaits_shm(const struct operation *operation)
{
  for (const struct stage *stage = operation->stages;
       stage < operation->stages + operation->stage_count; stage++)
    if (stage->phase == STAGE_BUSY &&
        (!stage->pending || stage->awaited ||
         stage->message < operation->program->rounds[stage->round].sends))
      return true;
  return false;
}
