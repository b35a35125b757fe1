#include "run/memory/staging.h"

#include "run/operation.h"

/* Each copy costs the driver some microseconds, in which it could move about a tenth of this. */
enum { BATCH_BYTES = 1 << 20 };

/* The bytes of each block from `from` up to `to`, counted in the order of the fragments. */
static int copy_range(const struct operation *operation, enum mirror_way way, size_t from,
                      size_t to)
{
  const size_t bytes = operation->data.bytes, start = operation->backwards ? bytes - to : from;
  for (int area = AREA_INPUT; from < to && area <= AREA_OUTPUT; area++) {
    const struct staged_area *staged = &operation->staging->areas[area];
    const struct buffer *buffer = &operation->buffers[area];
    if (!staged->mirror || staged->way != way)
      continue;
    for (int i = 0; i < staged->blocks; i++) {
      const struct extent block = buffer->table
                                      ? buffer->table[i]
                                      : (struct extent){buffer->base + (size_t)i * bytes, bytes};
      if (start < block.bytes)
        TRY(mirror_copy(staged->mirror, way, block.address + start,
                        LESSER(to - from, block.bytes - start)));
    }
    if (way == MIRROR_FETCH)
      TRY(device_wait(&staged->mirror->queue));
  }
  return 0;
}

static size_t bytes_before(const struct operation *operation, const struct stage *stage)
{
  return operation->backwards ? operation->data.bytes - stage->start - stage->length : stage->start;
}

int staging_advance(const struct operation *operation, const struct stage *stage)
{
  struct staging *staging = operation->staging;
  const size_t batch = BATCH_BYTES / (size_t)GREATER(GREATER(staging->areas[AREA_INPUT].blocks,
                                                             staging->areas[AREA_OUTPUT].blocks),
                                                     1);
  size_t finished = bytes_before(operation, stage);
  const size_t needed = finished + stage->length;
  if (needed > staging->fetched) {
    const size_t end = LESSER(GREATER(needed, staging->fetched + batch), operation->data.bytes);
    TRY(copy_range(operation, MIRROR_FETCH, staging->fetched, end));
    staging->fetched = end;
  }
  for (int i = 0; !operation->fast_path && i < operation->stage_count; i++)
    if (operation->stages[i].phase != STAGE_IDLE)
      finished = LESSER(finished, bytes_before(operation, &operation->stages[i]));
  if (finished < staging->stored + batch)
    return 0;
  TRY(copy_range(operation, MIRROR_STORE, staging->stored, finished));
  staging->stored = finished;
  return 0;
}

/* A program without rounds has fetched nothing, and its results are its inputs. */
int staging_finish(const struct operation *operation)
{
  const struct staging *staging = operation->staging;
  TRY(copy_range(operation, MIRROR_FETCH, staging->fetched, operation->data.bytes));
  return copy_range(operation, MIRROR_STORE, staging->stored, operation->data.bytes);
}
