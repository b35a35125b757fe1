/* Checking a call, and giving it to the route that will prepare it. */
#include "core/adapt.h"
#include "mpi/error.h"

#include <limits.h>

static int prepare_inter(remap_comm comm, struct task *task)
{
  const struct call *call = &task->call;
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

/* The ranks' types may differ, so only all together can tell whether a huge call needs a copy. */
static int route_task(remap_comm comm, struct task *task, struct route *route)
{
  struct call_traits *traits = &task->description.traits;
  *route = route_choose(&comm->router, traits);
  if (traits->form != FORM_BLOCKING || !call_is_huge(traits, comm->size))
    return 0;
  traits->may_copy_much = true;
  const struct route otherwise = route_choose(&comm->router, traits);
  if (otherwise.kind == route->kind)
    return 0;
  int copies = false;
  for (const struct operand *operand = task->operands; operand < task->operands + 2; operand++)
    copies |= operand->copied && operand->total >= HUGE_BYTES / 2;
  TRY_MPI(PMPI_Allreduce(MPI_IN_PLACE, &copies, 1, MPI_INT, MPI_MAX, comm->for_native));
  *route = copies ? otherwise : *route;
  return 0;
}

int task_prepare(remap_comm comm, const struct call *call, enum call_form form, struct task *task)
{
  const struct call_traits *traits = &task->description.traits;
  task->call = *call;
  task->kind = TASK_NATIVE;
  task->reason = comm->router.barred;
  task->memo.is_valid = task->is_packed = task->is_trial = false;
  task->contest = NULL;
  if (comm->inter)
    return prepare_inter(comm, task);
  TRY(call_describe(call, form, comm->endpoint.comm, comm->rank, comm->size, &task->description));
  TRY(call_examine(call, &task->description, comm->rank, comm->size, task->operands));
  if (form == FORM_BLOCKING && comm->threaded)
    TRY(task_hold_types(comm, false, task));
  if (!traits->bytes && !collective_traits[call->collective].sizes_unknown &&
      call->collective != BARRIER) {
    task->kind = TASK_NOTHING;
    return 0;
  }
  struct route route;
  task->description.traits.has_few_short_blocks = comm->direct_calls > 0;
  TRY(route_task(comm, task, &route));
  task->reason = route.reason;
  if (route.kind == ROUTE_NATIVE)
    return call_narrow(&task->call, comm->user, &task->copies);
  if (device_is_present)
    TRY(task_create_mirrors(task));
  task->kind = route.kind == ROUTE_DIRECT ? TASK_DIRECT : TASK_OPERATION;
  if (route.kind == ROUTE_SCHEDULE)
    return adapt_prepare(comm, task);
  task_prepare_direct(comm, task);
  return 0;
}
