/* A collective of the program's: routing it, counting it in the warm-up, and running it or passing
 * it on. Throughout, `request` is NULL for a blocking call. */
#include "pmpi/calls/takeover.h"

#include "mpi/error.h"
#include "pmpi/calls/held_ops.h"
#include "pmpi/comm/observation.h"
#include "pmpi/layer.h"
#include "pmpi/record/recorder.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

/* What has come of a call. */
struct outcome {
  enum reason reason; /* for passing it on before it reached the wrapper */
  int code;           /* MPI's, which the error handler has seen */
  struct task *task;  /* if there is no such reason; valid until the communicator's next call */
};

/* Until the communicator is warm and set up, the valid calls that we could take are counted. */
static enum reason route(struct state *state, const struct call *call, enum call_form form,
                         struct description *description)
{
  struct operand operands[2];
  if (state->router.barred)
    return state->router.barred;
  if (call_describe(call, form, layer.own, state->rank, state->size, description))
    return REASON_ARGUMENTS;
  const enum reason reason = route_choose(&state->router, &description->traits).reason;
  if (reason ? reason != REASON_WARMING_UP : state_is_settled(state))
    return reason;
  const int error = call_examine(call, description, state->rank, state->size, operands);
  if (error && error != ERROR_OWN_BLOCK)
    return REASON_ARGUMENTS;
  state_count_call(state, &description->traits);
  if (!route_choose(&state->router, &description->traits).reason)
    state_set_up(state);
  return route_choose(&state->router, &description->traits).reason;
}

static int take(struct state *state, const struct call *call, MPI_Request *request,
                struct outcome *outcome)
{
  remap_request own = REMAP_REQUEST_NULL;
  if (!request)
    return task_run(state->wrapper, call, &outcome->task, &outcome->code);
  spent_requests_release(&state->spent_requests);
  TRY(request_create(state->wrapper, call, &own));
  outcome->task = &own->task;
  return generalized_request_start(own, &state->spent_requests, request);
}

/* MPI libraries let a rank give an allgather less than its block holds, and the others cannot know.
 * So it must stay with them. */
static int take_short_block(struct state *state, struct call call, MPI_Request *request,
                            struct outcome *outcome)
{
  struct side *own = &call.sides[SEND_SIDE];
  struct operand all = {.side = call.sides[RECEIVE_SIDE]};
  struct operand_block block;
  struct datatype own_type;
  size_t cursor = (size_t)state->rank * (size_t)all.side.count;
  TRY(datatype_describe(all.side.type, &all.type));
  TRY(operand_block(&all, state->rank, &cursor, NULL, &block));
  TRY(datatype_describe(own->type, &own_type));
  if (GREATER(block.count, (size_t)own->count) > INT_MAX ||
      (size_t)own->count * own_type.size > block.count * all.type.size)
    return ERROR_OWN_BLOCK;
  TRY(error_from_mpi(datatype_copy(own->buffer, (int)own->count, own->type, block.buffer,
                                   (int)block.count, all.side.type, layer.own),
                     "MPI_Sendrecv"));
  own->buffer = MPI_IN_PLACE;
  return take(state, &call, request, outcome);
}

static int report_error(struct state *state, enum collective collective, bool blocking, int error)
{
  char function[64];
  (void)snprintf(function, sizeof function, "remap: %s%s", blocking ? "" : "i",
                 collective_name(collective));
  state->has_had_error = true;
  return error_report(state->comm, function, error);
}

/* Arguments that we refuse go to the MPI library, for its own error. Counts that differ are the
 * exception: it might take them on this rank alone, and wait for ever for the others. */
static __attribute__((cold)) void recover(struct state *state, const struct call *call,
                                          const struct description *description,
                                          MPI_Request *request, int error, struct outcome *outcome)
{
  remap_comm comm = state->wrapper;
  struct operand operands[2];
  if (error == ERROR_NO_MEM && !comm->has_failed) {
    layer_free_reserve();
    error = take(state, call, request, outcome);
  }
  if (error == ERROR_OWN_BLOCK && (call->collective == ALLGATHER || call->collective == ALLGATHERV))
    error = take_short_block(state, *call, request, outcome);
  if (comm->has_failed) {
    layer_note_trouble();
    state_bar(state, outcome->reason = REASON_SETUP_FAILED);
  } else if (error && error != ERROR_OWN_BLOCK &&
             call_examine(call, description, comm->rank, comm->size, operands)) {
    outcome->reason = REASON_ARGUMENTS;
  } else if (error) {
    outcome->code = report_error(state, call->collective, !request, error);
  }
}

static __attribute__((cold)) void warn_of_rounding(const struct state *state, enum reason reason)
{
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  const bool is_exact = reason <= REASON_WARMING_UP;
  if (!is_exact && state->rank == 0 && state->size > 1 && !layer.observing &&
      !atomic_flag_test_and_set(&warned))
    (void)fprintf(stderr, "remap: warning: a reduction was left to the MPI library, so it may not "
                          "be reproducible; the report setting tells why\n");
}

static __attribute__((cold, noinline)) void
account(const struct state *state, struct report_row row, bool blocking, long long nanoseconds)
{
  DEFAULT_ARITHMETIC;
  row.seconds = 1e-9 * (double)nanoseconds;
  row.is_nonblocking = !blocking;
  if (!row.reason)
    recorder_note_taken();
  /* The time of a nonblocking call is spent in other calls, so no gain can be told for it. */
  if (state->observation && row.reason == REASON_OBSERVING && blocking)
    state->observation
        ->seconds[row.variant.collective][size_class((size_t)(row.bytes * state->size))] +=
        row.seconds;
  report_add(layer_lock_report(), row);
  layer_unlock_report();
}

int takeover_repeat(struct state *state, struct task *task)
{
  const long long start = layer.report ? clock_nanoseconds() : 0;
  int code = MPI_SUCCESS;
  const int error = task_execute(state->wrapper, task, &code);
  if (error)
    return report_error(state, task->call.collective, true, error);
  if (layer.report && code == MPI_SUCCESS) {
    const long long nanoseconds = clock_nanoseconds() - start;
    account(state, report_task_row(state->wrapper, task), true, nanoseconds);
  }
  return code;
}

static __attribute__((cold, noinline)) int pass_on_reported(const struct state *state,
                                                            const struct call *call,
                                                            MPI_Request *request,
                                                            enum reason reason)
{
  /* Before the call, during which another thread may free its handles. */
  const struct report_row row = report_native_row(call, state->comm, reason);
  const long long start = clock_nanoseconds();
  const int code = call_native(call, state->comm, request);
  if (code == MPI_SUCCESS)
    account(state, row, !request, clock_nanoseconds() - start);
  return code;
}

/* `contest` is the one that gave the reason, or NULL. */
static inline int pass_on(const struct state *state, const struct call *call, MPI_Request *request,
                          enum reason reason, struct contest *contest)
{
  const int code = layer.report ? pass_on_reported(state, call, request, reason)
                                : call_native(call, state->comm, request);
  if (contest && !request && (code == MPI_SUCCESS || !error_is_refusal(code)))
    contest_count_call(contest);
  return code;
}

static void take_routed(struct state *state, const struct call *call,
                        const struct description *description, MPI_Request *request,
                        struct outcome *outcome)
{
  const long long start = layer.report ? clock_nanoseconds() : 0;
  struct held_op *op = NULL;
  if (description->traits.user_op && state->wrapper->threaded)
    (void)held_op_acquire(call->op, &op);
  const int error = take(state, call, request, outcome);
  if (error)
    recover(state, call, description, request, error, outcome);
  held_op_release(op);
  if (layer.report && !outcome->reason && outcome->code == MPI_SUCCESS) {
    const long long nanoseconds = clock_nanoseconds() - start;
    account(state, report_task_row(state->wrapper, outcome->task), !request, nanoseconds);
  }
}

static __attribute__((noinline)) int route_and_run(struct state *state, const struct call *call,
                                                   MPI_Request *request, struct passed_key key)
{
  const struct warm_up before = state->warm_up;
  struct description description;
  struct outcome outcome = {
      route(state, call, request ? FORM_NONBLOCKING : FORM_BLOCKING, &description), MPI_SUCCESS,
      NULL};
  if (layer.observing && (!outcome.reason || outcome.reason == REASON_WARMING_UP))
    outcome.reason = REASON_OBSERVING;
  struct contest *contest =
      outcome.reason ? NULL : adapt_find_for_drop_in(state->wrapper, &description.traits);
  if (contest && !(outcome.reason = adapt_reason(contest, !request)))
    contest = NULL;
  if (!contest || state_is_settled(state)) /* or else the warm-up must count it */
    passed_remember((struct passed_call){key, outcome.reason, contest},
                    &state->passed[call->collective][!request]);
  if (!outcome.reason)
    take_routed(state, call, &description, request, &outcome);
  if (!outcome.reason)
    return outcome.code;
  if (layer.policy.reproducible && collective_traits[call->collective].reduces)
    warn_of_rounding(state, outcome.reason);
  const int code = pass_on(state, call, request, outcome.reason, contest);
  /* The MPI library may refuse more than we do, such as a type that was never committed. */
  if (code != MPI_SUCCESS && error_is_refusal(code))
    state->warm_up = before;
  return code;
}

int takeover_call(const struct call *call, MPI_Comm comm, MPI_Request *request)
{
  if (comm == MPI_COMM_NULL || layer.phase != PHASE_RUNNING)
    return call_native(call, comm, request);
  struct state *state = state_recall(comm);
  const int code = state ? MPI_SUCCESS : state_find(comm, &state);
  if (code != MPI_SUCCESS)
    return code;
  if (state->router.barred)
    return route_and_run(state, call, request, (struct passed_key){0});
  const struct passed_call *known = &state->passed[call->collective][!request];
  const struct passed_key key = passed_key_of(call, state->rank, &state->router);
  const enum reason reason = passed_recall(known, key, !request);
  return reason ? pass_on(state, call, request, reason, known->contest)
                : route_and_run(state, call, request, key);
}
