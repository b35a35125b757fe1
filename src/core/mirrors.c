/* Giving a task's buffers on devices their mirrors, and copying those around its run. */
#include "core/comm.h"

struct bounds {
  uintptr_t low, high;
  const char *on_device;
};

/* Only blocks with types of their own are likely to lie in different kinds of memory. */
static int extend_bounds(const struct operand *operand, struct bounds *bounds)
{
  size_t cursor = 0;
  for (int index = 0, asked = 0; index < operand_parts(operand); index++) {
    struct datatype other;
    struct operand_block part;
    MPI_Aint low = 0, high = 0;
    TRY(operand_part(operand, index, &cursor, &other, &part));
    if (!part.count || !part.type->size)
      continue;
    elements_bound(part.count, part.type, &low, &high);
    const char *first = datatype_displace(part.buffer, low),
               *last = datatype_displace(part.buffer, high - 1);
    bounds->low = LESSER(bounds->low, (uintptr_t)first);
    bounds->high = GREATER(bounds->high, (uintptr_t)last + 1);
    if (!bounds->on_device && (!asked++ || operand->side.types))
      bounds->on_device = device_claims(first, part.type->dense ? NULL : last);
  }
  return 0;
}

/* The side whose buffer an operand lies in. */
static int owner_of(const struct task *task, int which)
{
  return task->call.sides[which].buffer == MPI_IN_PLACE ? !which : which;
}

int task_create_mirrors(struct task *task)
{
  struct bounds bounds[2] = {{.low = UINTPTR_MAX}, {.low = UINTPTR_MAX}};
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++)
    TRY(extend_bounds(&task->operands[which], &bounds[owner_of(task, which)]));
  for (int side = SEND_SIDE; side <= RECEIVE_SIDE; side++) {
    task->mirrors[side].on_device = bounds[side].on_device;
    task->has_mirrors |= bounds[side].on_device != NULL;
    if (bounds[side].on_device)
      TRY(mirror_create(bounds[side].low, bounds[side].high, &task->mirrors[side]));
  }
  for (int which = SEND_SIDE; task->has_mirrors && which <= RECEIVE_SIDE; which++) {
    struct side *side = &task->operands[which].side;
    side->buffer = datatype_displace(side->buffer, task->mirrors[owner_of(task, which)].shift);
  }
  return 0;
}

void task_destroy_mirrors(struct task *task)
{
  for (int side = SEND_SIDE; side <= RECEIVE_SIDE; side++)
    mirror_destroy(&task->mirrors[side]);
  task->has_mirrors = false;
  task->operation.staging = NULL;
}

static int copy_whole(const struct task *task, int which, enum mirror_way way)
{
  const struct operand *operand = &task->operands[which];
  const struct mirror *mirror = &task->mirrors[owner_of(task, which)];
  size_t cursor = 0;
  for (int index = 0; index < operand_parts(operand); index++) {
    struct datatype other;
    struct operand_block part;
    TRY(operand_part(operand, index, &cursor, &other, &part));
    TRY(mirror_copy_elements(mirror, way, part.buffer, part.count, part.type,
                             task->operation.endpoint->comm));
  }
  return device_wait(&mirror->queue);
}

static bool is_mirrored(const struct task *task, int which)
{
  return task->mirrors[owner_of(task, which)].memory && task->operands[which].total;
}

/* A packed copy is made and emptied at once, and so is its mirror. */
static bool goes_by_fragment(const struct task *task, int which)
{
  return task->kind == TASK_OPERATION && !task->operands[SEND_SIDE].copied &&
         !task->operands[RECEIVE_SIDE].copied && is_mirrored(task, which) &&
         (task->operands[which].packs || task->operands[which].unpacks);
}

int task_fetch(struct task *task)
{
  task->staging = (struct staging){0};
  task->operation.staging = &task->staging;
  for (struct mirror *mirror = task->mirrors; mirror < task->mirrors + 2; mirror++)
    if (mirror->memory && !mirror->queue.stream)
      TRY(device_queue_open(mirror->on_device, &mirror->queue));
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++) {
    const struct operand *operand = &task->operands[which];
    if (goes_by_fragment(task, which))
      task->staging.areas[which] =
          (struct staged_area){&task->mirrors[owner_of(task, which)], operand->blocks,
                               operand->packs ? MIRROR_FETCH : MIRROR_STORE};
    /* A direct broadcast may leave the end of the buffer as it was. */
    else if (is_mirrored(task, which) && (operand->packs || task->kind == TASK_DIRECT))
      TRY(copy_whole(task, which, MIRROR_FETCH));
  }
  return 0;
}

int task_store(struct task *task)
{
  if (task->kind == TASK_OPERATION)
    TRY(staging_finish(&task->operation));
  if (is_mirrored(task, RECEIVE_SIDE) && task->operands[RECEIVE_SIDE].unpacks &&
      !goes_by_fragment(task, RECEIVE_SIDE))
    TRY(copy_whole(task, RECEIVE_SIDE, MIRROR_STORE));
  for (struct mirror *mirror = task->mirrors; mirror < task->mirrors + 2; mirror++) {
    if (mirror->memory)
      TRY(device_wait(&mirror->queue));
    device_queue_close(&mirror->queue);
  }
  return 0;
}
