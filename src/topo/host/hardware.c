#include "topo/host/hardware.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

void hardware_destroy(struct hardware *hardware)
{
  free(hardware->objects);
  free(hardware->cpus);
  free(hardware->numa_extra);
  for (enum device_kind kind = 0; kind < DEVICE_KINDS; kind++)
    free(hardware->devices[kind]);
  *hardware = (struct hardware){0};
}

static int common_object(const struct hardware *hardware, int a, int b)
{
  while (a != b)
    if (a > b)
      a = hardware->objects[a].parent;
    else
      b = hardware->objects[b].parent;
  return a;
}

int hardware_cover(const struct hardware *hardware, struct binding binding)
{
  int cover = hardware->cpus[binding.first_cpu].object;
  for (int cpu = binding.last_cpu; cpu > binding.first_cpu && cover > 0; cpu--)
    cover = common_object(hardware, cover, hardware->cpus[cpu].object);
  return cover;
}

int hardware_device_distance(const struct hardware *hardware, struct binding binding,
                             const struct hardware_device *device)
{
  const bool is_before = binding.last_cpu < device->first_cpu;
  if (!is_before && binding.first_cpu <= device->last_cpu)
    return 0;
  const struct hardware_cpu *own =
      &hardware->cpus[is_before ? binding.last_cpu : binding.first_cpu];
  const struct hardware_cpu *other = &hardware->cpus[device->first_cpu];
  const int a = own->index[LEVEL_NUMA], b = other->index[LEVEL_NUMA], count = hardware->numa_count;
  const int extra =
      LESSER(a, b) >= 0 && GREATER(a, b) < count ? hardware->numa_extra[a * count + b] : 0;
  int distance = (extra + 1) * (HARDWARE_MAX_DEPTH + 1);
  for (int at = common_object(hardware, own->object, other->object); at > 0;
       at = hardware->objects[at].parent)
    distance--;
  return distance;
}

uint64_t hardware_nearest(const struct hardware *hardware, struct binding binding, int count,
                          const struct hardware_device *devices)
{
  uint64_t nearest = 0;
  for (int i = 0, least = INT_MAX; i < count; i++) {
    const int distance = hardware_device_distance(hardware, binding, &devices[i]);
    nearest = distance < least ? 0 : nearest;
    least = LESSER(least, distance);
    nearest |= (uint64_t)(distance == least) << i;
  }
  return nearest;
}

int hardware_core_count(const struct hardware *hardware)
{
  return hardware->cpus[hardware->cpu_count - 1].index[LEVEL_CORE] + 1;
}

/* The first CPU of this core or a later one. */
static int first_cpu_from(const struct hardware *hardware, int core)
{
  int low = 0;
  for (int high = hardware->cpu_count; low < high;) {
    const int middle = (low + high) / 2;
    if (hardware->cpus[middle].index[LEVEL_CORE] < core)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

struct binding hardware_bind_cores(const struct hardware *hardware, int first, int last)
{
  return (struct binding){.first_cpu = first_cpu_from(hardware, first),
                          .last_cpu = first_cpu_from(hardware, last + 1) - 1};
}

int hardware_copy(const struct hardware *hardware, struct hardware *copy)
{
  const size_t pairs = (size_t)hardware->numa_count * hardware->numa_count;
  ALLOCATE(copy->objects, hardware->object_count);
  ALLOCATE(copy->cpus, hardware->cpu_count);
  ALLOCATE(copy->numa_extra, pairs);
  copy->object_count = hardware->object_count;
  copy->cpu_count = hardware->cpu_count;
  copy->numa_count = hardware->numa_count;
  memcpy(copy->objects, hardware->objects, (size_t)copy->object_count * sizeof *copy->objects);
  memcpy(copy->cpus, hardware->cpus, (size_t)copy->cpu_count * sizeof *copy->cpus);
  if (pairs > 0)
    memcpy(copy->numa_extra, hardware->numa_extra, pairs * sizeof *copy->numa_extra);
  for (enum device_kind kind = 0; kind < DEVICE_KINDS; kind++) {
    ALLOCATE(copy->devices[kind], hardware->device_count[kind]);
    for (int *i = &copy->device_count[kind]; *i < hardware->device_count[kind]; ++*i)
      copy->devices[kind][*i] = hardware->devices[kind][*i];
  }
  return 0;
}
