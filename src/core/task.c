/* Preparing a call that has been routed, and making its operation ready. */
#include "core/task.h"

#include "core/comm.h"
#include "mpi/error.h"
#include "route/copying_once.h"

#include <stdlib.h>

enum { KEPT_COPIES_MOST = 4 << 20 }; /* longer packed copies are not kept for the next call */

static enum sharing choose_sharing(remap_comm comm, const struct task *task)
{
  const struct call_traits *traits = &task->description.traits;
  const struct selector *selector = &task->dispatch.plan->decision_table->selector;
  /* No plan can tell whether blocks of unknown sizes fit. */
  if (collective_traits[traits->collective].sizes_unknown)
    return comm->endpoint.shm.available ? SHARING_BY_TAG : SHARING_NONE;
  if (!selector->key.shared)
    return SHARING_NONE;
  if (traits->form != FORM_BLOCKING)
    return SHARING_BY_TAG;
  return selection_copies_once(selector, &task->dispatch.arrangement->summary, traits->bytes)
             ? SHARING_SINGLE_COPY
             : SHARING_IN_ORDER;
}

static int prepare_operation(remap_comm comm, struct task *task)
{
  const struct description *description = &task->description;
  const struct collective_traits *kind = &collective_traits[task->call.collective];
  struct data data = {
      .bytes = description->traits.bytes, .unit = 1, .uneven = call_is_uneven(&task->call)};
  const struct arrangement *arrangement = task->dispatch.arrangement;
  size_t longest = task->dispatch.segmentation.fragment;
  if (kind->reduces) {
    data.unit = description->reduction.unit;
    data.reduction = &description->reduction;
  }
  if (kind->sizes_unknown) {
    data.bytes = UNKNOWN_BYTES;
    data.short_bytes = variant_relays(task->dispatch.plan->variant) ? longest : 0;
    longest = SIZE_MAX;
  } else if (data.uneven) {
    /* The segmentation suits the average block. The longest is cut into as many fragments. */
    const int which = kind->from == PARTY_ALL ? SEND_SIDE : RECEIVE_SIDE;
    data.bytes = task->operands[which].longest;
    data.sizes = task->operation.buffers[which].table;
    longest = DIVIDE_UP(data.bytes, DIVIDE_UP(description->traits.bytes, longest));
  }
  task->operation.tag = BLOCKING_TAG;
  return operation_prepare(&comm->endpoint, &arrangement->program, &arrangement->summary, longest,
                           &data, choose_sharing(comm, task), &task->working, &task->operation);
}

static int prepare_dispatch(remap_comm comm, const struct selection_key *key, struct task *task)
{
  struct dispatch dispatch;
  TRY(cache_find(&comm->cache, key, task->description.traits.bytes, task->description.root,
                 &dispatch));
  plan_hold(dispatch.plan);
  plan_release(task->dispatch.plan);
  task->dispatch = dispatch;
  if (task->is_measured && !task->contest) {
    struct contest **contests = dispatch.plan->decision_table->contests;
    task->contest = contests[size_class(task->description.traits.bytes)] = contest_create();
    TRY(task->contest ? 0 : ERROR_NO_MEM);
  }
  TRY(task_bind(comm->size, task));
  return prepare_operation(comm, task);
}

/* Handles of derived types and of users' ops are reused, so they cannot stand for a call. */
static void remember(int rank, struct task *task)
{
  const struct collective_traits *kind = &collective_traits[task->call.collective];
  bool is_valid = !kind->sizes_unknown && !task->has_mirrors &&
                  (!kind->reduces || task->description.reduction.kernel) &&
                  (!call_is_uneven(&task->call) || task->copies.capacity <= WORKSPACE_KEPT_BYTES);
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++) {
    const struct operand *operand = &task->operands[which];
    is_valid &=
        !operand->total || (operand->type.predefined && !operand->copied && !operand->type.true_lb);
    task->memo.bytes[which] = task->call.sides[which].buffer == MPI_IN_PLACE ? 0 : operand->total;
  }
  task->memo.own_block =
      kind->layout == LAYOUT_VECTOR ? 0 : rank * (MPI_Aint)task->description.traits.bytes;
  task->memo.is_valid = is_valid;
}

int task_prepare_schedule(remap_comm comm, const struct selection_key *key, struct task *task)
{
  const struct call_traits *traits = &task->description.traits;
  /* Where the ranks can fall back together, a huge call asks whether all have the memory. */
  const bool always_agreed = comm->can_fall_back && !key->alone && call_is_huge(traits, comm->size);
  const int error = prepare_dispatch(comm, key, task);
  comm->cache.agreement_is_due |= always_agreed && !comm->has_failed;
  TRY(cache_agree(&comm->cache, error));
  if (!always_agreed)
    remember(comm->rank, task);
  return 0;
}

void task_prepare_direct(remap_comm comm, struct task *task)
{
  task->operation.buffers[AREA_OUTPUT].base = (char *)task->operands[RECEIVE_SIDE].side.buffer;
  task->operation.endpoint = &comm->endpoint;
  remember(comm->rank, task);
}

/* The library's promises hold for packed bytes in buffers that do not overlap. */
int task_prepare_native(remap_comm comm, struct task *task)
{
  task->is_packed = !(comm->router.grants & NEED_MPI_CALL);
  task->operation.endpoint = &comm->endpoint;
  return task->is_packed ? task_bind(comm->size, task) : 0;
}

struct call task_native_call(const struct task *task)
{
  struct call call = task->call;
  const struct collective_traits *kind = &collective_traits[call.collective];
  const struct datatype *basic = &task->description.reduction.type;
  const struct buffer *buffers = task->operation.buffers;
  const size_t count = task->description.traits.bytes / (kind->reduces ? basic->size : 1);
  const bool is_copied = task->operands[SEND_SIDE].copied || task->operands[RECEIVE_SIDE].copied;
  for (int which = SEND_SIDE; task->is_packed && which <= RECEIVE_SIDE; which++) {
    const bool is_in_place =
        !is_copied && (call.sides[which].buffer == MPI_IN_PLACE ||
                       (which == SEND_SIDE && kind->reduces && task->operands[RECEIVE_SIDE].total &&
                        buffers[SEND_SIDE].base == buffers[RECEIVE_SIDE].base));
    call.sides[which] = side_even(is_in_place ? MPI_IN_PLACE : buffers[which].base,
                                  (MPI_Count)count, kind->reduces ? basic->handle : MPI_BYTE);
  }
  return call;
}

void task_destroy(struct task *task)
{
  free(task->holds);
  plan_release(task->dispatch.plan);
  workspace_destroy(&task->copies);
  workspace_destroy(&task->working);
}

void task_suspend(struct task *task)
{
  if (task->has_mirrors)
    task_destroy_mirrors(task);
  while (task->hold_count)
    PMPI_Type_free(&task->holds[--task->hold_count]);
  if (!task->copies.idle && task->copies.capacity > KEPT_COPIES_MOST)
    workspace_destroy(&task->copies);
  workspace_suspend(&task->copies);
  workspace_suspend(&task->working);
}

int task_pass_on(remap_comm comm, const struct call *call, MPI_Request *request)
{
  comm->native_calls++;
  const int code = call_native(call, comm->for_native, request);
  if (code != MPI_SUCCESS && comm->for_native != comm->user)
    PMPI_Comm_call_errhandler(comm->user, code);
  return code;
}

/* Without a progress hook, MPI's blocking collectives do not advance our requests, for which other
 * ranks may wait. Where the caller has not asked for MPI's, those of all wrappers count. */
static bool must_advance(remap_comm comm, bool is_asked)
{
  const bool is_our_choice = !is_asked && !(comm->router.grants & NEED_MPI_CALL);
  return !comm->has_progress_hook && (comm->has_had_requests || is_our_choice);
}

int task_run_native(remap_comm comm, const struct call *call, bool is_asked, int *native_error)
{
  MPI_Request request = MPI_REQUEST_NULL;
  progress_turn();
  *native_error = task_pass_on(comm, call, must_advance(comm, is_asked) ? &request : NULL);
  return request == MPI_REQUEST_NULL ? 0 : progress_wait(1, &request, MPI_STATUSES_IGNORE);
}
