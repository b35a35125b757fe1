/* Stands in for libcuda.so.1. Copies happen only when their stream is waited for, as they may. */
#include "driver.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { RANGES = 64, INVALID_VALUE = 1, INVALID_CONTEXT = 201, ORDINAL = 3, DEVICE = 30 };

static struct range {
  char *address, *memory;
  size_t bytes;
  enum memory_kind kind;
} ranges[RANGES];

static struct driver_counts counts;
static int the_context;

struct stream {
  struct copy {
    char *to;
    const char *from;
    size_t bytes;
  } * copies;
  size_t count;
};

static struct range *find(uintptr_t address)
{
  for (struct range *range = ranges; range < ranges + RANGES; range++)
    if (address - (uintptr_t)range->address < range->bytes)
      return range;
  return NULL;
}

static void add(struct range range)
{
  struct range *slot = ranges;
  while (slot->bytes)
    slot++;
  *slot = range;
}

static char *map(char *memory, size_t bytes, enum memory_kind kind)
{
  char *address = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  add((struct range){address, memory, bytes, kind});
  return address;
}

static void unmap(const char *address)
{
  struct range *range = find((uintptr_t)address);
  munmap(range->address, range->bytes);
  range->bytes = 0;
}

const struct stand_in stand_in = {map, unmap, &counts};

int cuPointerGetAttributes(unsigned count, const int *attributes, void **values, uint64_t address)
{
  const struct range *range = find(address);
  for (unsigned i = 0; i < count; i++)
    if (attributes[i] == 1)
      *(void **)values[i] = range && range->kind != KIND_POOLED ? &the_context : NULL;
    else if (attributes[i] == 2)
      *(unsigned *)values[i] = !range                                                    ? 0
                               : range->kind == KIND_HOST || range->kind == KIND_MANAGED ? 1
                                                                                         : 2;
    else if (attributes[i] == 8)
      *(unsigned *)values[i] = range && range->kind == KIND_MANAGED;
    else if (attributes[i] == 9)
      *(int *)values[i] = ORDINAL;
    else
      return INVALID_VALUE;
  return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
  *device = DEVICE;
  return ordinal == ORDINAL ? 0 : INVALID_VALUE;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
  *context = &the_context;
  counts.retained_contexts++;
  return device == DEVICE ? 0 : INVALID_VALUE;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
  counts.retained_contexts -= device == DEVICE;
  return 0;
}

int cuCtxPushCurrent_v2(const void *context)
{
  counts.pushed_contexts += context == &the_context;
  return context == &the_context ? 0 : INVALID_CONTEXT;
}

int cuCtxPopCurrent_v2(void **context)
{
  *context = &the_context;
  counts.pushed_contexts--;
  return 0;
}

int cuStreamCreate(struct stream **stream, unsigned flags)
{
  if (!counts.pushed_contexts || flags != 1)
    return INVALID_CONTEXT;
  counts.open_streams++;
  *stream = calloc(1, sizeof **stream);
  return 0;
}

int cuStreamDestroy_v2(struct stream *stream)
{
  counts.open_streams--;
  free(stream->copies);
  free(stream);
  return 0;
}

int cuStreamSynchronize(struct stream *stream)
{
  for (size_t i = 0; i < stream->count; i++)
    memcpy(stream->copies[i].to, stream->copies[i].from, stream->copies[i].bytes);
  counts.waits += stream->count > 0;
  stream->count = 0;
  return 0;
}

/* NULL if the bytes reach beyond their range. */
static char *resolve(uint64_t address, size_t bytes)
{
  const struct range *range = find(address);
  counts.unpinned_copies += !range;
  if (!range)
    return (char *)address; // NOLINT(performance-no-int-to-ptr)
  const size_t offset = address - (uintptr_t)range->address;
  return offset + bytes <= range->bytes ? range->memory + offset : NULL;
}

int cuMemcpyAsync(uint64_t to, uint64_t from, size_t bytes, struct stream *stream)
{
  const struct copy copy = {resolve(to, bytes), resolve(from, bytes), bytes};
  if (!counts.pushed_contexts || !copy.to || !copy.from)
    return counts.pushed_contexts ? INVALID_VALUE : INVALID_CONTEXT;
  struct copy *copies = realloc(stream->copies, (stream->count + 1) * sizeof copy);
  if (!copies)
    abort();
  stream->copies = copies;
  copies[stream->count++] = copy;
  counts.copies++;
  counts.longest_copy = bytes > counts.longest_copy ? bytes : counts.longest_copy;
  return 0;
}

int cuMemHostRegister_v2(void *memory, size_t bytes, unsigned flags)
{
  if (!counts.pushed_contexts || flags != 1 || find((uintptr_t)memory))
    abort();
  add((struct range){memory, memory, bytes, KIND_HOST});
  return 0;
}

int cuMemHostUnregister(const void *memory)
{
  find((uintptr_t)memory)->bytes = 0;
  return 0;
}
