/* Where a message's bytes are, for the fragment that a stage holds, and moving them there. */
#ifndef REMAP_RUN_BLOCKS_H
#define REMAP_RUN_BLOCKS_H

#include "base/numbers.h"
#include "run/operation.h"

#include <string.h>

/* The first bytes of a block, which a linear-sync algorithm sends apart from the rest. */
enum { HEAD_BYTES = 1024 };

static inline void blocks_select_fragment(const struct operation *operation, struct stage *stage,
                                          size_t fragment)
{
  const struct data *data = &operation->data;
  stage->start = (operation->backwards ? operation->fragments - 1 - fragment : fragment) *
                 operation->fragment_bytes;
  stage->length = LESSER(operation->fragment_bytes, data->bytes - stage->start);
  stage->block = operation->first_block;
  stage->longer = operation->first_longer;
  if (stage->length < operation->fragment_bytes) {
    const size_t units = stage->length / data->unit, blocks = (size_t)operation->program->blocks;
    stage->block = units / blocks * data->unit;
    stage->longer = units % blocks;
  }
}

static inline size_t vector_offset(const struct operation *operation, const struct stage *stage,
                                   int index)
{
  return (size_t)index * stage->block + LESSER((size_t)index, stage->longer) * operation->data.unit;
}

struct extent blocks_locate_rows(const struct operation *operation, const struct stage *stage,
                                 const struct piece *piece, int area, int index, int count);

/* `count` is 1 unless the operation has whole runs. */
static inline struct extent blocks_locate(const struct operation *operation,
                                          const struct stage *stage, const struct piece *piece,
                                          int area, int index, int count)
{
  if (operation->plain_rows && area <= AREA_OUTPUT)
    return (struct extent){operation->buffers[area].base + (size_t)index * stage->length,
                           (size_t)count * stage->length};
  if (!operation->program->vector)
    return blocks_locate_rows(operation, stage, piece, area, index, count);
  char *base = area <= AREA_OUTPUT
                   ? operation->buffers[area].base + stage->start
                   : stage->scratch + (size_t)(area - AREA_SCRATCH) * operation->fragment_bytes;
  if (operation->program->blocks ==
      1) /* as in most short calls, which this spares the arithmetic */
    return (struct extent){base, stage->length};
  const size_t offset = vector_offset(operation, stage, index);
  return (struct extent){base + offset, vector_offset(operation, stage, index + count) - offset};
}

/* Blocks that an incoming piece writes, or that an outgoing one reads. */
static inline struct extent blocks_of_piece(const struct operation *operation,
                                            const struct stage *stage, const struct piece *piece,
                                            int skipped, int count)
{
  if (piece->action == SEND)
    return blocks_locate(operation, stage, piece, piece->from_area, piece->from + skipped, count);
  return blocks_locate(operation, stage, piece, piece->to_area, piece->to + skipped, count);
}

struct extent blocks_measure_many(const struct operation *operation, const struct stage *stage,
                                  const struct message *message);

/* A message's size, and its address if its blocks lie side by side; NULL if they do not. An
 * incoming frame may be shorter. */
static inline struct extent blocks_measure(const struct operation *operation,
                                           const struct stage *stage, const struct message *message)
{
  if (message->pieces != 1 || !operation->whole_runs)
    return blocks_measure_many(operation, stage, message);
  const struct piece *piece = &operation->program->pieces[message->first_piece];
  return blocks_of_piece(operation, stage, piece, 0, piece->count);
}

/* Both ends skip a message whose blocks are all empty. A signal has no blocks at all. */
static inline bool blocks_are_void(const struct message *message, struct extent extent)
{
  return !extent.bytes && message->pieces;
}

/* Collects an outgoing message's blocks. */
void blocks_pack(const struct operation *operation, const struct stage *stage,
                 const struct message *message, char *packed);

/* An outgoing message as one run of bytes, which is packed in the stage's pack buffer if need
 * be. */
struct extent blocks_outgoing(const struct operation *operation, struct stage *stage,
                              const struct message *message);

/* Stores or combines a run of an incoming piece's blocks, which go to `run`. */
static inline int blocks_apply_run(const struct operation *operation, const struct stage *stage,
                                   const struct piece *piece, int skipped, int count,
                                   const char *incoming, struct extent run)
{
  if (piece->action == RECEIVE) {
    if (run.address != incoming)
      memcpy(run.address, incoming, run.bytes);
    return 0;
  }
  const char *own =
      blocks_locate(operation, stage, piece, piece->from_area, piece->from + skipped, count)
          .address;
  const bool first = piece->action == APPEND;
  return reduction_apply(operation->data.reduction, first ? own : incoming, first ? incoming : own,
                         run.bytes, operation->reduction_space, run.address);
}

/* Stores or combines an incoming message's blocks. */
int blocks_apply(const struct operation *operation, const struct stage *stage,
                 const struct message *message, const char *incoming);

#endif
