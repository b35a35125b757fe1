/* Preparing a call: choosing how it runs, and making its operation ready. */
#include "core/task.h"

#include "core/compatibility.h"
#include "route/copying_once.h"
#include "run/progress.h"

#include <limits.h>

enum {
  KEPT_COPIES_MOST = 4 << 20, /* longer packed copies are not kept for the next call */
  /* In the drop-in, every call this long starts by asking whether all ranks have the memory. */
  ALWAYS_AGREED_BYTES = 16 << 20
};

struct selection_key task_key(remap_comm comm, enum collective collective, size_t bytes,
                              const struct reduction *reduction, bool alone,
                              const struct rule **rule)
{
  const bool reduces = collective_traits[collective].reduces;
  const struct call_traits call_traits = {
      .collective = collective,
      .bytes = bytes,
      .ordered = reduces && !reduction->commutative,
      .rounded = reduces && !reduction->exact,
      .unit = reduces ? reduction->unit : 0,
      .may_share = comm->endpoint.shm.available,
      .alone = alone ||
               (comm->policy.mapper == MAPPER_AUTO && collective_returns_early(collective, bytes))};
  struct selection_key key = selection_key_of(&comm->policy, &comm->machine, &call_traits, rule);
  key.spec.native &= !(reduces && reduction->beyond_mpi);
  return key;
}

static int prepare_inter(remap_comm comm, struct task *task)
{
  const struct call *call = &task->call;
  task->fallback = FALLBACK_INTERCOMM;
  TRY(call_narrow(&task->call, comm->user, &task->copies));
  REQUIRE(call_fits_native(call), ERROR_COUNT,
          "counts beyond %d cannot be used on an intercommunicator", INT_MAX);
  if (!comm->policy.reproducible || !collective_traits[call->collective].reduces ||
      call->root == MPI_PROC_NULL)
    return 0;
  struct datatype type;
  struct reduction reduction;
  TRY(datatype_describe(call->sides[RECEIVE_SIDE].type, &type));
  TRY(reduction_prepare(call->op, &type, comm->endpoint.comm, &reduction));
  REQUIRE(reduction.exact, ERROR_COMM,
          "setting reproducible cannot be honoured on an intercommunicator");
  return 0;
}

static int prepare_operation(remap_comm comm, bool shared, struct task *task)
{
  const struct arguments *arguments = &task->arguments;
  const struct collective_traits *traits = &collective_traits[arguments->runs_as];
  struct data data = {.bytes = arguments->bytes, .unit = 1, .uneven = arguments->uneven};
  const struct arrangement *arrangement = task->dispatch.arrangement;
  size_t longest = task->dispatch.segmentation.fragment;
  if (traits->reduces) {
    data.unit = arguments->reduction.unit;
    data.reduction = &arguments->reduction;
  }
  if (traits->sizes_unknown) {
    shared = comm->endpoint.shm.available; /* where there is room, which no plan can tell */
    data.bytes = UNKNOWN_BYTES;
    data.sizes = task->sizes;
  } else if (data.uneven) {
    /* The segmentation suits the average block. The longest is cut into as many fragments. */
    const int which = traits->from == PARTY_ALL ? SEND_SIDE : RECEIVE_SIDE;
    data.bytes = arguments->operands[which].longest;
    data.sizes = task->operation.buffers[which].table;
    longest = DIVIDE_UP(data.bytes, DIVIDE_UP(arguments->bytes, longest));
  }
  task->operation.tag = BLOCKING_TAG;
  task->operation.accepts_less = arguments->accepts_less;
  TRY(operation_prepare(&comm->endpoint, &arrangement->program, &arrangement->summary,
                        arguments->accepts_less ? SIZE_MAX : longest, &data, shared, &task->working,
                        &task->operation));
  /* All ranks have chosen their ways for the same size. Only now may their own matter. */
  if (arguments->accepts_less && !data.uneven) {
    task->operation.data.bytes = arguments->operands[RECEIVE_SIDE].total;
    operation_cut(SIZE_MAX, &task->operation);
  }
  return 0;
}

static bool relays_sizes(const struct task *task)
{
  return task->arguments.runs_as == GATHERV || task->arguments.runs_as == SCATTERV;
}

static int prepare_dispatch(remap_comm comm, const struct selection_key *key, struct task *task)
{
  struct dispatch dispatch;
  TRY(cache_find(&comm->cache, key, task->arguments.bytes, task->arguments.root, &dispatch));
  task->operation.may_copy_once =
      selection_copies_once(&dispatch.plan->decision_table->selector,
                            &dispatch.arrangement->summary, task->arguments.bytes);
  plan_hold(dispatch.plan);
  plan_release(task->dispatch.plan);
  task->dispatch = dispatch;
  TRY(task_bind(comm->rank, comm->size, task));
  return relays_sizes(task) ? 0 : prepare_operation(comm, key->shared, task);
}

/* Handles of derived types and of users' ops are reused, so they cannot stand for a call. */
static bool is_repeatable(const struct task *task)
{
  const struct arguments *arguments = &task->arguments;
  if (task->call.collective == BARRIER)
    return true;
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++) {
    const struct operand *operand = &arguments->operands[which];
    if (operand->blocks &&
        (!operand->type.predefined || operand->copied || operand->typed || operand->type.true_lb))
      return false;
  }
  return (!arguments->uneven ||
          (arguments->accepts_less && !task->operation.program->packed_blocks)) &&
         (!collective_traits[task->call.collective].reduces || arguments->reduction.kernel);
}

/* Leaves the task native if the MPI library is to have the call. */
static struct selection_key choose_key(remap_comm comm, enum task_form form, struct task *task)
{
  const struct arguments *arguments = &task->arguments;
  const enum collective collective = task->call.collective;
  const struct rule *rule = NULL;
  struct selection_key key = task_key(comm, collective, arguments->bytes, &arguments->reduction,
                                      form != TASK_BLOCKING, &rule);
  /* Persistent requests may be started in any order, and MPI 3's collectives may not. */
  key.spec.native &= form != TASK_PERSISTENT;
  task->fallback = key.spec.native    ? FALLBACK_ASKED
                   : comm->in_drop_in ? compatibility_restrict(comm, task, &key)
                                      : FALLBACK_NONE;
  /* Ranks that pass blocks on would have to wait for their sizes before the request could start. */
  if (form != TASK_BLOCKING && relays_sizes(task))
    key.spec = spec_naming(key.collective, "linear");
  return key;
}

static bool is_always_agreed(remap_comm comm, const struct task *task)
{
  const size_t blocks =
      collective_traits[task->call.collective].layout == LAYOUT_VECTOR ? 1 : (size_t)comm->size;
  return comm->in_drop_in && !task->operation.in_background && !task->operation.returns_early &&
         task->arguments.bytes >= ALWAYS_AGREED_BYTES / blocks;
}

int task_prepare(remap_comm comm, const struct call *call, enum task_form form, struct task *task)
{
  const struct arguments *arguments = &task->arguments;
  struct operation *operation = &task->operation;
  task->call = *call;
  task->kind = TASK_NATIVE;
  task->repeatable = task->is_padded = false;
  operation->in_background = form != TASK_BLOCKING;
  if (comm->inter)
    return prepare_inter(comm, task);
  TRY(call_examine(call, comm->endpoint.comm, comm->rank, comm->size, &task->arguments));
  if (!arguments->bytes && !collective_traits[arguments->runs_as].sizes_unknown &&
      call->collective != BARRIER) {
    task->kind = TASK_NOTHING;
    return 0;
  }
  const struct selection_key key = choose_key(comm, form, task);
  if (task->fallback)
    return comm->in_drop_in ? 0 : call_narrow(&task->call, comm->user, &task->copies);

  task->kind = compatibility_skips(task) ? TASK_NOTHING : TASK_OPERATION;
  if (task->kind == TASK_NOTHING)
    return 0;
  operation->returns_early =
      comm->in_drop_in && collective_returns_early(arguments->runs_as, arguments->bytes);
  operation->sends_empty_blocks =
      arguments->accepts_less && compatibility_sends_empty_blocks(call, form == TASK_BLOCKING);
  const bool always_agreed = is_always_agreed(comm, task);
  const int error = prepare_dispatch(comm, &key, task);
  comm->cache.agreement_is_due |= always_agreed && !comm->has_failed;
  TRY(cache_agree(&comm->cache, error));
  if (relays_sizes(task)) {
    TRY(task_relay_sizes(comm, task));
    TRY(prepare_operation(comm, key.shared, task));
  }
  task->repeatable = !always_agreed && is_repeatable(task);
  return 0;
}

void task_destroy(struct task *task)
{
  plan_release(task->dispatch.plan);
  workspace_destroy(&task->copies);
  workspace_destroy(&task->working);
}

void task_suspend(struct task *task)
{
  if (!task->copies.idle && task->copies.capacity > KEPT_COPIES_MOST)
    workspace_destroy(&task->copies);
  workspace_suspend(&task->copies);
  workspace_suspend(&task->working);
}

/* On the private communicator it cannot meet another wrapper's call, or one of the caller's. */
int task_pass_on(remap_comm comm, const struct call *call, MPI_Request *request)
{
  comm->native_calls++;
  const bool on_users = comm->inter || comm->in_drop_in;
  const int code = call_native(call, on_users ? comm->user : comm->endpoint.comm, request);
  if (code != MPI_SUCCESS && !on_users)
    PMPI_Comm_call_errhandler(comm->user, code);
  return code;
}
