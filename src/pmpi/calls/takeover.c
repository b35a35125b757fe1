/* Whether a call is ours or the MPI library's. Every rank must give the same answer, so it follows
 * only from the layer's settings, the sequence of calls, and sizes that MPI makes the ranks
 * share. Throughout, `request` is NULL for a blocking call. */
#include "pmpi/calls/arguments.h"
#include "pmpi/comm/observation.h"
#include "pmpi/comm/warm_up.h"
#include "pmpi/layer.h"
#include "pmpi/record/recorder.h"

#include <stdatomic.h>
#include <stdio.h>

/* The reasons that hold whatever the call's size. */
static inline enum fallback_reason find_standing_reason(const struct state *state,
                                                        enum collective collective, bool blocking)
{
  if (state->fallback)
    return state->fallback;
  if (layer.takeovers[collective] == TAKEOVER_NEVER)
    return FALLBACK_ASKED;
  if (!blocking && !layer.has_progress_hook)
    return FALLBACK_NO_PROGRESS_HOOK;
  return state->untaken >> collective & 1 ? FALLBACK_COUNTS : FALLBACK_NONE;
}

bool layer_passes(MPI_Comm comm, enum collective collective, bool blocking)
{
  const struct state *state = layer.passes_unseen ? state_recall(comm) : NULL;
  return state && find_standing_reason(state, collective, blocking);
}

/* FALLBACK_NONE means that the state has a wrapper; or, if we only observe, that it would have. */
static inline enum fallback_reason decide(struct state *state, const struct call *call,
                                          bool blocking)
{
  const enum fallback_reason fallback = find_standing_reason(state, call->collective, blocking);
  if (fallback)
    return fallback;
  if (call->sides[SEND_SIDE].buffer == call->sides[RECEIVE_SIDE].buffer &&
      arguments_are_refused_as_aliased(call, state->rank))
    return FALLBACK_ARGUMENTS;
  return state->is_warm || (layer.takeovers[call->collective] == TAKEOVER_AT_ONCE && state->wrapper)
             ? FALLBACK_NONE
             : warm_up_count(state, call, blocking);
}

/* What has come of a call. */
struct outcome {
  enum fallback_reason fallback;
  int code;          /* MPI's, which the error handler has seen */
  int late_error;    /* with which the call fails only after this rank has taken its part */
  struct task *task; /* if there was no fallback; valid until the communicator's next call */
};

static int begin(struct state *state, const struct call *call, MPI_Request *request,
                 struct outcome *outcome)
{
  remap_request own = REMAP_REQUEST_NULL;
  spent_requests_release(&state->spent_requests);
  TRY(request_create(state->wrapper, call, &own));
  if (own->task.kind != TASK_NATIVE) {
    outcome->task = &own->task;
    return generalized_request_start(own, outcome->late_error, &state->spent_requests, request);
  }
  outcome->fallback = own->task.fallback;
  request_withdraw(&own);
  outcome->code = call_native(call, state->comm, request);
  return 0;
}

static inline int take(struct state *state, const struct call *call, MPI_Request *request,
                       struct outcome *outcome)
{
  if (request)
    return begin(state, call, request, outcome);
  outcome->task = comm_task_for(state->wrapper, call);
  return task_run(state->wrapper, call, outcome->task, &outcome->code);
}

static int take_mismatched(struct state *state, struct call call, MPI_Request *request,
                           struct outcome *outcome)
{
  AUTO_FREE char *discarded = NULL;
  const int error = arguments_mend_mismatch(state->wrapper, &call);
  if (error && !collective_has_root(call.collective))
    return error;
  if (error)
    TRY(arguments_keep_in_step(state->wrapper, &call, request ? NULL : &discarded));
  outcome->late_error = error;
  TRY(take(state, &call, request, outcome));
  return request ? 0 : error;
}

int layer_report_error(MPI_Comm comm, enum collective collective, bool blocking, int error)
{
  char function[64];
  (void)snprintf(function, sizeof function, "remap: %s%s", blocking ? "" : "i",
                 collective_name(collective));
  return error_report(comm, function, error);
}

/* Arguments that we refuse go to the MPI library, which takes them on all ranks (a sum of
 * MPI_CHAR) or gives its own error. Counts that differ are the exception: it might take them on
 * this rank alone, and wait for ever for the others, who are with us. */
static __attribute__((cold)) void recover(struct state *state, const struct call *call,
                                          MPI_Request *request, int error, struct outcome *outcome)
{
  remap_comm comm = state->wrapper;
  struct arguments arguments;
  if (error == ERROR_NO_MEM && !comm->has_failed) {
    layer_free_reserve();
    error = take(state, call, request, outcome);
  }
  const int refusal =
      comm->has_failed ? 0 : call_examine(call, layer.own, comm->rank, comm->size, &arguments);
  if (refusal && arguments.own_block_differs) {
    error = take_mismatched(state, *call, request, outcome);
  } else if (refusal && refusal != ERROR_NO_MEM) {
    outcome->fallback = FALLBACK_ARGUMENTS;
    outcome->code = call_native(call, state->comm, request);
    return;
  }
  if (comm->has_failed) {
    layer_note_trouble();
    state_fall_back(state, outcome->fallback = FALLBACK_SETUP_FAILED);
    outcome->code = call_native(call, state->comm, request);
  } else if (error) {
    outcome->code = layer_report_error(state->comm, call->collective, !request, error);
  }
}

static __attribute__((cold)) void warn_of_rounding(const struct state *state)
{
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  if (state->rank == 0 && state->size > 1 && !layer.observing && !atomic_flag_test_and_set(&warned))
    (void)fprintf(stderr, "remap: warning: a reduction was left to the MPI library, so it may not "
                          "be reproducible; the report setting tells why\n");
}

static inline void run(struct state *state, const struct call *call, MPI_Request *request,
                       struct outcome *outcome)
{
  if (outcome->fallback) {
    if (layer.settings.number[SETTING_REPRODUCIBLE] != 0 &&
        collective_traits[call->collective].reduces)
      warn_of_rounding(state);
    outcome->code = call_native(call, state->comm, request);
    return;
  }
  const int error = take(state, call, request, outcome);
  if (error)
    recover(state, call, request, error, outcome);
}

static __attribute__((noinline)) void run_recorded(struct state *state, const struct call *call,
                                                   MPI_Request *request, struct outcome *outcome)
{
  /* The time of a nonblocking call is spent in other calls, so no gain can be told for it. */
  const bool observed = layer.observing && !outcome->fallback && !request;
  if (layer.observing && (!outcome->fallback || outcome->fallback == FALLBACK_WARMING_UP))
    outcome->fallback = FALLBACK_OBSERVING;
  const double start = report_clock();
  run(state, call, request, outcome);
  DEFAULT_FLOATING_POINT;
  const double seconds = PMPI_Wtime() - start;
  size_t bytes = 0;
  if (outcome->code != MPI_SUCCESS)
    return;
  const struct task *task = outcome->fallback ? NULL : outcome->task;
  if (task && task->kind != TASK_NATIVE)
    recorder_note_taken();
  if (observed && state->observation && call_measure(call, state->rank, state->size, &bytes))
    state->observation->seconds[call->collective][size_class(bytes)] += seconds;
  struct report_row row = task ? report_task_row(state->wrapper, task, seconds)
                               : report_native_row(call, state->comm, outcome->fallback, seconds);
  row.is_nonblocking = request != NULL;
  report_add(layer_lock_report(), row);
  layer_unlock_report();
}

static inline int serve(struct call *call, MPI_Comm comm, MPI_Request *request)
{
  if (comm == MPI_COMM_NULL || layer.phase != PHASE_RUNNING)
    return call_native(call, comm, request);
  struct state *state = state_recall(comm);
  const int code = state ? MPI_SUCCESS : state_find(comm, &state);
  if (code != MPI_SUCCESS)
    return code;
  const struct warm_up before = state->warm_up;
  call->tolerant = layer.takeovers[call->collective] == TAKEOVER_TOLERANTLY;
  struct outcome outcome = {.fallback = decide(state, call, !request)};
  if (layer.report)
    run_recorded(state, call, request, &outcome);
  else
    run(state, call, request, &outcome);
  /* The MPI library may refuse more than we do, such as a type that was never committed. */
  if (outcome.code != MPI_SUCCESS && !state->is_warm && !outcome.late_error &&
      arguments_were_refused(outcome.code))
    state->warm_up = before;
  return outcome.code;
}

int layer_call(struct call *call, MPI_Comm comm)
{
  return serve(call, comm, NULL);
}

int layer_begin(struct call *call, MPI_Comm comm, MPI_Request *request)
{
  return serve(call, comm, request);
}
