/* MPI lets a program free a datatype that a call is using, so a task keeps its types alive. */
#include "core/comm.h"
#include "mpi/error.h"

static int hold_type(struct task *task, MPI_Datatype handle)
{
  struct datatype type;
  TRY(datatype_describe_extent(handle, &type));
  if (type.predefined)
    return 0;
  RESERVE(task->holds, task->hold_capacity, task->hold_count + 1);
  TRY(datatype_hold(&type, &task->holds[task->hold_count]));
  task->hold_count++;
  return 0;
}

static int hold_side(struct task *task, const struct side *side, int blocks)
{
  if (!side->types)
    return side->type == MPI_DATATYPE_NULL ? 0 : hold_type(task, side->type);
  for (int block = 0; block < blocks; block++)
    if (side_count(side, block))
      TRY(hold_type(task, side->types[block]));
  return 0;
}

/* No one has examined the arguments, of which a root reads one side, and the ranks of its group
 * none. */
static int hold_inter_types(remap_comm comm, struct task *task)
{
  const struct call *call = &task->call;
  const struct collective_traits *traits = &collective_traits[call->collective];
  const int roots_side = traits->from == PARTY_ROOT ? SEND_SIDE : RECEIVE_SIDE;
  int peers = 0;
  TRY_MPI(PMPI_Comm_remote_size(comm->user, &peers));
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++)
    if (!collective_has_root(call->collective) ||
        (call->root != MPI_PROC_NULL && (call->root == MPI_ROOT) == (which == roots_side)))
      TRY(hold_side(task, &call->sides[which], peers));
  return 0;
}

int task_hold_types(remap_comm comm, bool persistent, struct task *task)
{
  /* MPI holds the types of a call that has started, but a persistent request starts many. */
  if (comm->inter)
    return persistent ? hold_inter_types(comm, task) : 0;
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++) {
    const struct operand *operand = &task->operands[which];
    if (operand->type.handle != MPI_DATATYPE_NULL &&
        (operand->side.types || !operand->type.predefined))
      TRY(hold_side(task, &operand->side, operand->blocks));
  }
  return 0;
}
