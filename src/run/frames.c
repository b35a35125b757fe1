#include "run/frames.h"

#include "algs/constants.h"

#include <string.h>

typedef uint16_t frame_length;
enum { MARK_OF_LONG = UINT16_MAX };
_Static_assert((int)SHORT_BLOCK_MOST < MARK_OF_LONG, "a frame can tell any short length");

size_t frame_slot_bytes(const struct operation *operation)
{
  return sizeof(frame_length) + operation->data.short_bytes;
}

size_t frame_room(const struct operation *operation, const struct message *message)
{
  return sizeof operation->relay->busiest + (size_t)message->blocks * frame_slot_bytes(operation);
}

/* Of a block as it stands in a frame or in a scratch slot, with its length first. */
static size_t measure_entry(const struct operation *operation, const char *entry,
                            frame_length *length)
{
  memcpy(length, entry, sizeof *length);
  return sizeof *length + (*length <= operation->data.short_bytes ? *length : 0);
}

static char *slot_at(const struct operation *operation, const struct stage *stage, int index)
{
  return stage->scratch + (size_t)index * frame_slot_bytes(operation);
}

static size_t write_entry(const struct operation *operation, const struct stage *stage, int area,
                          int index, char *entry)
{
  frame_length length = 0;
  if (area == AREA_SCRATCH) {
    const char *slot = slot_at(operation, stage, index);
    const size_t bytes = measure_entry(operation, slot, &length);
    if (entry)
      memcpy(entry, slot, bytes);
    return bytes;
  }
  const struct extent own = operation->buffers[area].table[index];
  const size_t bytes = own.bytes <= operation->data.short_bytes ? own.bytes : 0;
  length = bytes == own.bytes ? (frame_length)bytes : MARK_OF_LONG;
  if (entry)
    memcpy(entry, &length, sizeof length);
  if (entry && bytes)
    memcpy(entry + sizeof length, own.address, bytes);
  return sizeof length + bytes;
}

size_t frame_write(const struct operation *operation, const struct stage *stage,
                   const struct message *message, char *frame)
{
  const struct piece *pieces = &operation->program->pieces[message->first_piece];
  size_t used = sizeof operation->relay->busiest;
  if (frame)
    memcpy(frame, &operation->relay->busiest, used);
  for (const struct piece *piece = pieces; piece < pieces + message->pieces; piece++)
    for (int i = 0; i < piece->count; i++)
      used += write_entry(operation, stage, piece->from_area, piece->from + i,
                          frame ? frame + used : NULL);
  return used;
}

static void deliver(const struct operation *operation, struct extent own, frame_length length,
                    const char *bytes)
{
  const size_t most = operation->data.short_bytes;
  if (length != (own.bytes <= most ? own.bytes : MARK_OF_LONG))
    operation->relay->has_mismatch = true;
  else if (length && length <= most)
    memcpy(own.address, bytes, length);
}

void frame_read(const struct operation *operation, const struct stage *stage,
                const struct message *message, const char *frame)
{
  const struct piece *pieces = &operation->program->pieces[message->first_piece];
  int busiest = 0;
  memcpy(&busiest, frame, sizeof busiest);
  operation->relay->busiest = GREATER(operation->relay->busiest, busiest);
  frame += sizeof busiest;
  for (const struct piece *piece = pieces; piece < pieces + message->pieces; piece++)
    for (int index = piece->to; index < piece->to + piece->count; index++) {
      frame_length length = 0;
      const size_t bytes = measure_entry(operation, frame, &length);
      if (piece->to_area == AREA_SCRATCH)
        memcpy(slot_at(operation, stage, index), frame, bytes);
      else
        deliver(operation, operation->buffers[AREA_OUTPUT].table[index], length,
                frame + sizeof length);
      frame += bytes;
    }
}

void frames_begin(const struct operation *operation)
{
  const struct extent *inputs = operation->buffers[AREA_INPUT].table;
  *operation->relay = (struct relay){0};
  for (int i = 0; operation->program->pairs && i < operation->program->blocks; i++)
    operation->relay->busiest += inputs[i].bytes && inputs[i].bytes <= operation->data.short_bytes;
}

int frames_end(const struct operation *operation)
{
  REQUIRE(!operation->relay->has_mismatch, ERROR_TRUNCATE,
          "a block is not as long as was expected: the ranks' counts or types do not match");
  return 0;
}
