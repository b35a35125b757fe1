/* The memo of repeated calls. A prepared task runs again for a call that differs from its own only
 * in where even buffers lie, which skips checking, routing and planning. Each rank decides that
 * alone, so it sends just what it would have sent anyway. */
#ifndef REMAP_CORE_MEMO_H
#define REMAP_CORE_MEMO_H

#include "core/comm.h"

/* Where the task for a call with these arguments is kept. */
static ALWAYS_INLINE struct task **memo_slot(remap_comm comm, const struct call *call)
{
  const MPI_Count count = call->sides[RECEIVE_SIDE].count;
  const unsigned mixed = ((unsigned)count * COLLECTIVE_COUNT + call->collective) * 0x9e3779b9U;
  return (unsigned long long)count > SHORT_TASK_COUNT_MOST
             ? &comm->tasks[SHORT_TASKS]
             : &comm->tasks[((mixed >> (32 - SHORT_TASK_BITS)) + (unsigned)call->root) %
                            SHORT_TASKS];
}

static ALWAYS_INLINE bool memo_side_matches(const struct side *side, const struct side *known)
{
  return side->count == known->count && side->type == known->type &&
         (side->buffer == MPI_IN_PLACE) == (known->buffer == MPI_IN_PLACE) &&
         !side->buffer == !known->buffer;
}

/* The task that can run this call, pointed at its buffers; or NULL. Inlined, the call need never
 * leave the registers, and storing it would be a fair share of a short call's time on one host. */
static ALWAYS_INLINE struct task *memo_find(remap_comm comm, const struct call *call)
{
  const struct side *input = &call->sides[SEND_SIDE], *output = &call->sides[RECEIVE_SIDE];
  struct task *task =
      collective_traits[call->collective].sizes_unknown ? NULL : *memo_slot(comm, call);
  if (!task || !task->memo.is_valid || call->collective != task->call.collective ||
      call->op != task->call.op || call->root != task->call.root ||
      !memo_side_matches(input, &task->call.sides[SEND_SIDE]) ||
      !memo_side_matches(output, &task->call.sides[RECEIVE_SIDE]) ||
      (output->varies ? !task_has_blocks(task, *call)
                      : buffers_overlap(input->buffer, task->memo.bytes[SEND_SIDE], output->buffer,
                                        task->memo.bytes[RECEIVE_SIDE])) ||
      (task->contest && task->contest->calls_left <= 0) ||
      device_holds_either(input->buffer, output->buffer) ||
      (task->kind == TASK_OPERATION && !workspace_resume(&task->working)))
    return NULL;
  struct buffer *buffers = task->operation.buffers;
  if (!output->varies) {
    buffers[AREA_INPUT].base = input->buffer == MPI_IN_PLACE
                                   ? datatype_displace(output->buffer, task->memo.own_block)
                                   : (char *)input->buffer;
    buffers[AREA_OUTPUT].base = output->buffer == MPI_IN_PLACE
                                    ? datatype_displace(input->buffer, task->memo.own_block)
                                    : (char *)output->buffer;
  }
  comm->cache.counters.hits++;
  if (task->contest)
    contest_count_call(task->contest);
  return task;
}

#endif
