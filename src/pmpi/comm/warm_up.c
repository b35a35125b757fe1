#include "pmpi/comm/warm_up.h"

#include "pmpi/comm/wrapper.h"
#include "pmpi/layer.h"

/* A communicator that lives for fewer calls is not worth a message of our own. */
enum { CALLS_BEFORE_COMPARING = 8 };

static struct call_size size_from(const struct arguments *arguments)
{
  const struct operand *operands = arguments->operands;
  const bool is_shared =
      !arguments->accepts_less && !collective_traits[arguments->runs_as].sizes_unknown;
  return (struct call_size){arguments->runs_as, is_shared,
                            is_shared
                                ? arguments->bytes
                                : GREATER(operands[SEND_SIDE].total, operands[RECEIVE_SIDE].total)};
}

/* Examining a call takes several times as long as passing it on, and most calls repeat. */
static bool measure_if_valid(struct state *state, const struct call *call, struct call_size *size)
{
  const struct side *input = &call->sides[SEND_SIDE], *output = &call->sides[RECEIVE_SIDE];
  struct valid_call *known = &state->valid_call;
  struct arguments arguments;
  *size = known->size;
  if (known->count && call->collective == known->size.runs_as && output->count == known->count &&
      output->type == known->type && call->op == known->op && call->root == known->root &&
      input->buffer && output->buffer && output->buffer != MPI_IN_PLACE &&
      (input->buffer != MPI_IN_PLACE || call->collective == ALLREDUCE))
    return true;
  if (call_examine(call, layer.own, state->rank, state->size, &arguments)) {
    *size = (struct call_size){arguments.runs_as, false, 0};
    size->is_shared =
        !arguments.accepts_less && call_measure(call, state->rank, state->size, &size->bytes);
    return arguments.own_block_differs;
  }
  *size = size_from(&arguments);
  if (collective_traits[call->collective].layout == LAYOUT_VECTOR &&
      arguments.operands[call->collective == BCAST ? RECEIVE_SIDE : SEND_SIDE].type.predefined)
    *known = (struct valid_call){output->count, output->type, call->op, call->root, *size};
  return true;
}

static void add_call(struct state *state, struct call_size size)
{
  struct warm_up *warm_up = &state->warm_up;
  const size_t bytes = LESSER(size.bytes, layer.warm_bytes);
  const bool is_vector = collective_traits[size.runs_as].layout == LAYOUT_VECTOR;
  warm_up->calls++;
  warm_up->has_own_bytes |= !size.is_shared;
  if (size.is_shared)
    warm_up->bytes += is_vector ? bytes : bytes * (size_t)state->size;
  else
    warm_up->own_bytes += bytes;
}

static bool is_due(const struct state *state)
{
  return state->warm_up.calls > layer.warm_calls ||
         state->warm_up.bytes + state->most_own_bytes >= layer.warm_bytes;
}

/* Bytes that the ranks do not share count once they have compared them, which they do each time
 * that the calls have doubled. */
static void compare_own_bytes(struct state *state)
{
  const long long calls = state->warm_up.calls;
  if (!state->warm_up.has_own_bytes || layer.observing || is_due(state) ||
      calls < GREATER(2 * state->compared_at, CALLS_BEFORE_COMPARING))
    return;
  if (!state->wrapper && !state->compared_at && !wrapper_is_possible(state->comm)) {
    state->fallback = FALLBACK_OTHER_JOB;
    return;
  }
  uint64_t most = state->warm_up.own_bytes;
  PMPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_UINT64_T, MPI_MAX, state->comm);
  state->most_own_bytes = (size_t)most;
  state->compared_at = calls;
}

enum fallback_reason warm_up_count(struct state *state, const struct call *call, bool blocking)
{
  struct call_size size;
  if (!measure_if_valid(state, call, &size))
    return FALLBACK_ARGUMENTS;
  const bool waits_for_all =
      blocking && size.is_shared && !collective_returns_early(size.runs_as, size.bytes);
  const bool is_named = layer.takeovers[call->collective] == TAKEOVER_AT_ONCE;
  add_call(state, size);
  if (waits_for_all)
    compare_own_bytes(state);
  if (!is_due(state) && !is_named && !state->fallback) {
    /* These have no algorithm to choose, and their ranks might never learn that they are long. */
    const bool plans_little = collective_traits[call->collective].sizes_unknown;
    return plans_little && state->wrapper ? FALLBACK_NONE : FALLBACK_WARMING_UP;
  }
  if (!state->wrapper && !layer.observing && !waits_for_all)
    return FALLBACK_WARMING_UP;
  state_engage(state);
  if (is_due(state))
    state_end_warm_up(state);
  return state->fallback;
}
