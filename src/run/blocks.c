#include "run/blocks.h"

#include "base/error.h"
#include "run/frames.h"

/* The part of a block of `bytes` bytes that is in both the stage's fragment and the piece. */
static void clip(const struct stage *stage, const struct piece *piece, size_t bytes, size_t *start,
                 size_t *length)
{
  size_t end = LESSER(bytes, stage->start + stage->length);
  *start = stage->start;
  if (piece->part == PART_HEAD)
    end = LESSER(end, HEAD_BYTES);
  if (piece->part == PART_TAIL)
    *start = GREATER(*start, HEAD_BYTES);
  *length = end > *start ? end - *start : 0;
}

struct extent blocks_locate_rows(const struct operation *operation, const struct stage *stage,
                                 const struct piece *piece, int area, int index, int count)
{
  const struct data *data = &operation->data;
  struct extent whole = {NULL, data->bytes};
  size_t start = 0, length = 0;
  if (area == AREA_SCRATCH) {
    /* Scratch holds only the fragment. */
    const size_t offset = data->uneven ? operation->scratch_offsets[index]
                                       : (size_t)index * operation->fragment_bytes;
    clip(stage, piece,
         data->uneven ? data->sizes[operation->program->scratch_owner[index]].bytes : data->bytes,
         &start, &length);
    return (struct extent){stage->scratch + offset, length * (size_t)count};
  }
  if (operation->buffers[area].table)
    whole = operation->buffers[area].table[index];
  else
    whole.address = operation->buffers[area].base + (size_t)index * data->bytes;
  clip(stage, piece, piece->part == PART_LONG && whole.bytes <= data->short_bytes ? 0 : whole.bytes,
       &start, &length);
  return (struct extent){length ? whole.address + start : NULL, length * (size_t)count};
}

/* Loops over the runs of blocks that are known to lie side by side. */
// NOLINTBEGIN(bugprone-macro-parentheses): three of the arguments are names that it declares
#define FOR_EACH_RUN(operation, message, piece, skipped, count)                                    \
  for (const struct piece *piece = &(operation)->program->pieces[(message)->first_piece],          \
                          *piece##_end = (piece) + (message)->pieces;                              \
       (piece) < piece##_end; (piece)++)                                                           \
    for (int skipped = 0, count = (operation)->whole_runs ? (piece)->count : 1;                    \
         (skipped) < (piece)->count; (skipped) += (count))
// NOLINTEND(bugprone-macro-parentheses)

struct extent blocks_measure_many(const struct operation *operation, const struct stage *stage,
                                  const struct message *message)
{
  struct extent all = {NULL, 0};
  if (!message->pieces)
    return all;
  if (message->is_framed)
    return (struct extent){NULL, operation->program->pieces[message->first_piece].action == SEND
                                     ? frame_write(operation, stage, message, NULL)
                                     : frame_room(operation, message)};
  FOR_EACH_RUN (operation, message, piece, skipped, count) {
    const struct extent run = blocks_of_piece(operation, stage, piece, skipped, count);
    if (run.bytes && !all.bytes)
      all.address = run.address;
    else if (run.bytes && all.address && all.address + all.bytes != run.address)
      all.address = NULL;
    all.bytes += run.bytes;
  }
  return all;
}

void blocks_pack(const struct operation *operation, const struct stage *stage,
                 const struct message *message, char *packed)
{
  if (message->is_framed) {
    frame_write(operation, stage, message, packed);
    return;
  }
  FOR_EACH_RUN (operation, message, piece, skipped, count) {
    const struct extent run = blocks_of_piece(operation, stage, piece, skipped, count);
    if (run.bytes && run.address)
      memcpy(packed, run.address, run.bytes);
    packed += run.bytes;
  }
}

struct extent blocks_outgoing(const struct operation *operation, struct stage *stage,
                              const struct message *message)
{
  struct extent source = blocks_measure(operation, stage, message);
  if (stage->outgoing) {
    source.address = stage->outgoing;
  } else if (source.bytes && (!source.address || !message->in_place)) {
    source.address = stage->outgoing = stage_take_pack_space(stage, source.bytes);
    blocks_pack(operation, stage, message, source.address);
  }
  return source;
}

int blocks_apply(const struct operation *operation, const struct stage *stage,
                 const struct message *message, const char *incoming)
{
  if (message->is_framed) {
    frame_read(operation, stage, message, incoming);
    return 0;
  }
  FOR_EACH_RUN (operation, message, piece, skipped, count) {
    const struct extent run =
        blocks_locate(operation, stage, piece, piece->to_area, piece->to + skipped, count);
    if (run.bytes)
      TRY(blocks_apply_run(operation, stage, piece, skipped, count, incoming, run));
    incoming += run.bytes;
  }
  return 0;
}
