/* The caller's buffers for an operation: where they are if they are dense, and else as packed
 * copies. */
#include "core/task.h"

static bool needs_copy(const struct operand *operand)
{
  return operand->blocks && operand->copied;
}

static int fill_table(const struct operand *operand, char *copy, struct extent *table)
{
  size_t cursor = 0, used = 0;
  for (int index = 0; index < operand->blocks; index++) {
    struct datatype other;
    struct operand_block found;
    TRY(operand_block(operand, index, &cursor, &other, &found));
    table[index].bytes = found.count * found.type->size;
    table[index].address =
        operand->copied ? copy + used : datatype_displace(found.buffer, found.type->true_lb);
    used += table[index].bytes;
  }
  return 0;
}

int task_bind(int size, struct task *task)
{
  const struct operand *operands = task->operands;
  const size_t table_bytes =
      call_is_uneven(&task->call) ? round_up((size_t)size * sizeof(struct extent), CACHE_LINE) : 0;
  size_t offsets[] = {2 * table_bytes, 0, 0};
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++)
    offsets[which + 1] =
        offsets[which] +
        round_up(needs_copy(&operands[which]) ? operands[which].total + 1 : 0, CACHE_LINE);
  TRY(workspace_fit(&task->copies, offsets[2]));

  char *memory = task->copies.memory;
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++) {
    const struct operand *operand = &operands[which];
    char *base = needs_copy(operand)
                     ? memory + offsets[which]
                     : datatype_displace(operand->side.buffer, operand->type.true_lb);
    struct extent *table = table_bytes ? (void *)(memory + (size_t)which * table_bytes) : NULL;
    if (table)
      TRY(fill_table(operand, base, table));
    task->operation.buffers[which] = (struct buffer){base, table};
  }
  return 0;
}

bool task_has_blocks(const struct task *task, struct call call)
{
  const int which = call.collective == ALLGATHERV ? RECEIVE_SIDE : SEND_SIDE;
  const struct side *side = &call.sides[which];
  const struct extent *table = task->operation.buffers[which].table;
  struct operand operand = task->operands[which];
  bool is_same = side->counts && !side->displacements == !operand.side.displacements &&
                 side->large == operand.side.large &&
                 side->buffer == task->call.sides[which].buffer &&
                 call.sides[!which].buffer == task->call.sides[!which].buffer;
  size_t cursor = 0;
  operand.side.counts = side->counts;
  operand.side.displacements = side->displacements;
  for (int index = 0; is_same && index < operand.blocks; index++) {
    struct operand_block found;
    is_same = !operand_block(&operand, index, &cursor, NULL, &found) &&
              table[index].bytes == found.count * operand.type.size &&
              table[index].address == found.buffer;
  }
  return is_same;
}

static int move_operand(const struct task *task, int which, bool pack)
{
  const struct operand *operand = &task->operands[which];
  MPI_Comm comm = task->operation.endpoint->comm;
  char *packed = task->operation.buffers[which].base;
  size_t cursor = 0;
  if (!needs_copy(operand) || !(pack ? operand->packs : operand->unpacks))
    return 0;
  for (int index = 0; index < operand_parts(operand); index++) {
    struct datatype other;
    struct operand_block part;
    TRY(operand_part(operand, index, &cursor, &other, &part));
    if (part.count)
      TRY(pack ? datatype_pack(part.type, part.buffer, part.count, comm, packed)
               : datatype_unpack(part.type, packed, part.count, comm, part.buffer));
    packed += part.count * part.type->size;
  }
  return 0;
}

static bool runs_on_mirrors(const struct task *task)
{
  return task->has_mirrors && (task->kind != TASK_NATIVE || task->is_packed);
}

int task_pack(struct task *task)
{
  if (runs_on_mirrors(task))
    TRY(task_fetch(task));
  TRY(move_operand(task, SEND_SIDE, true));
  return move_operand(task, RECEIVE_SIDE, true);
}

int task_unpack(struct task *task)
{
  TRY(move_operand(task, RECEIVE_SIDE, false));
  return runs_on_mirrors(task) ? task_store(task) : 0;
}
