/* Hardware as lines of text, for saved machines and for messages between ranks. */
#include "topo/host/hardware.h"

#include "base/memory.h"

#include <limits.h>
#include <string.h>

static const char *const device_keywords[DEVICE_KINDS] = {"nic", "gpu"};

static int write_devices(const struct hardware *hardware, struct text_buffer *out)
{
  for (enum device_kind kind = 0; kind < DEVICE_KINDS; kind++)
    for (int i = 0; i < hardware->device_count[kind]; i++) {
      const struct hardware_device *it = &hardware->devices[kind][i];
      TRY(text_append(out, "%s %s %d %d %d\n", device_keywords[kind], it->name, it->first_cpu,
                      it->last_cpu, it->megabytes));
    }
  return 0;
}

int hardware_write(const struct hardware *hardware, struct text_buffer *out)
{
  TRY(text_append(out, "hardware %d %d %d %d %d\n", hardware->object_count, hardware->cpu_count,
                  hardware->numa_count, hardware->device_count[DEVICE_NIC],
                  hardware->device_count[DEVICE_GPU]));
  for (int i = 0; i < hardware->object_count; i++) {
    const struct hardware_object *object = &hardware->objects[i];
    TRY(text_append(out, "object %d %u %d\n", object->parent, object->levels, object->ordered));
  }
  for (int i = 0; i < hardware->cpu_count; i++) {
    const int *index = hardware->cpus[i].index;
    TRY(text_append(out, "cpu %d %d %d %d %d %d %d%s\n", hardware->cpus[i].os_index,
                    hardware->cpus[i].object, index[LEVEL_CORE], index[LEVEL_L2], index[LEVEL_L3],
                    index[LEVEL_NUMA], index[LEVEL_PACKAGE],
                    hardware->cpus[i].disallowed ? " disallowed" : ""));
  }
  for (int a = 0; a < hardware->numa_count; a++) {
    TRY(text_append(out, "numa"));
    for (int b = 0; b < hardware->numa_count; b++)
      TRY(text_append(out, " %d", hardware->numa_extra[a * hardware->numa_count + b]));
    TRY(text_append(out, "\n"));
  }
  return write_devices(hardware, out);
}

static int read_object(struct text_reader *reader, int index, struct hardware *hardware)
{
  struct hardware_object *object = &hardware->objects[index];
  char *rest = NULL;
  int levels = 0;
  int ordered = 0;
  TRY(text_expect_line(reader, "object", &rest));
  TRY(text_expect_int(reader, &rest, index > 0 ? 0 : -1, index - 1, &object->parent));
  TRY(text_expect_int(reader, &rest, index > 0 ? 0 : (int)LEVEL_BIT(LEVEL_HOST),
                      (int)LEVEL_BIT(LEVEL_SWITCH) - 1, &levels));
  TRY(text_expect_int(reader, &rest, 0, 1, &ordered));
  object->levels = (unsigned)levels;
  object->ordered = ordered;
  int depth = 0;
  for (int above = object->parent; above >= 0; above = hardware->objects[above].parent) {
    depth++;
    TEXT_REQUIRE(reader, !(hardware->objects[above].levels & object->levels),
                 "an object lies inside another of its own level");
  }
  TEXT_REQUIRE(reader, depth < HARDWARE_MAX_DEPTH, "objects nest deeper than the limit of %d",
               HARDWARE_MAX_DEPTH);
  return text_expect_end(reader, rest);
}

static int read_cpu(struct text_reader *reader, int index, struct hardware *hardware)
{
  struct hardware_cpu *cpu = &hardware->cpus[index];
  const int core = index > 0 ? hardware->cpus[index - 1].index[LEVEL_CORE] : 0;
  char *rest = NULL;
  TRY(text_expect_line(reader, "cpu", &rest));
  TRY(text_expect_int(reader, &rest, -1, INT_MAX, &cpu->os_index));
  TRY(text_expect_int(reader, &rest, 0, hardware->object_count - 1, &cpu->object));
  TRY(text_expect_int(reader, &rest, core, core + (index > 0), &cpu->index[LEVEL_CORE]));
  for (enum level level = LEVEL_CORE + 1; level < LEVEL_HOST; level++)
    TRY(text_expect_int(reader, &rest, -1, INT_MAX, &cpu->index[level]));
  cpu->disallowed = text_equal(text_trim(rest), "disallowed");
  return cpu->disallowed ? 0 : text_expect_end(reader, rest);
}

static int read_numa_row(struct text_reader *reader, int a, struct hardware *hardware)
{
  const int count = hardware->numa_count;
  int *extra = hardware->numa_extra;
  char *rest = NULL;
  TRY(text_expect_line(reader, "numa", &rest));
  for (int b = 0; b < count; b++) {
    TRY(text_expect_int(reader, &rest, 0, NUMA_MAX_EXTRA, &extra[a * count + b]));
    TEXT_REQUIRE(reader, b > a || extra[a * count + b] == extra[b * count + a],
                 "the distances between NUMA nodes %d and %d differ by direction", b, a);
  }
  return text_expect_end(reader, rest);
}

static int read_devices(struct text_reader *reader, enum device_kind kind,
                        struct hardware *hardware)
{
  ALLOCATE(hardware->devices[kind], hardware->device_count[kind]);
  for (int i = 0; i < hardware->device_count[kind]; i++) {
    struct hardware_device *it = &hardware->devices[kind][i];
    char *rest = NULL;
    TRY(text_expect_line(reader, device_keywords[kind], &rest));
    const char *name = text_next_word(&rest);
    TEXT_REQUIRE(reader, name && strlen(name) < sizeof it->name,
                 "a device needs a name of under %zu bytes", sizeof it->name);
    memcpy(it->name, name, strlen(name) + 1);
    TRY(text_expect_int(reader, &rest, 0, hardware->cpu_count - 1, &it->first_cpu));
    TRY(text_expect_int(reader, &rest, it->first_cpu, hardware->cpu_count - 1, &it->last_cpu));
    TRY(text_expect_int(reader, &rest, 0, INT_MAX, &it->megabytes));
    TRY(text_expect_end(reader, rest));
  }
  return 0;
}

int hardware_read(struct text_reader *reader, struct hardware *hardware)
{
  char *rest = NULL;
  TRY(text_expect_line(reader, "hardware", &rest));
  TRY(text_expect_int(reader, &rest, 1, HARDWARE_MAX_CPUS * HARDWARE_MAX_DEPTH,
                      &hardware->object_count));
  TRY(text_expect_int(reader, &rest, 1, HARDWARE_MAX_CPUS, &hardware->cpu_count));
  TRY(text_expect_int(reader, &rest, 0, HARDWARE_MAX_NUMA, &hardware->numa_count));
  /* Before version 4 of saved machines, the line ends here. */
  for (enum device_kind kind = 0; kind < DEVICE_KINDS && *text_trim(rest); kind++)
    TRY(text_expect_int(reader, &rest, 0, HARDWARE_MAX_DEVICES, &hardware->device_count[kind]));
  TRY(text_expect_end(reader, rest));
  ALLOCATE(hardware->objects, hardware->object_count);
  ALLOCATE(hardware->cpus, hardware->cpu_count);
  ALLOCATE(hardware->numa_extra, (size_t)hardware->numa_count * hardware->numa_count);
  for (int i = 0; i < hardware->object_count; i++)
    TRY(read_object(reader, i, hardware));
  for (int i = 0; i < hardware->cpu_count; i++)
    TRY(read_cpu(reader, i, hardware));
  for (int i = 0; i < hardware->numa_count; i++)
    TRY(read_numa_row(reader, i, hardware));
  for (enum device_kind kind = 0; kind < DEVICE_KINDS; kind++)
    TRY(read_devices(reader, kind, hardware));
  return 0;
}

int hardware_parse_text(const char *text, struct hardware *hardware)
{
  AUTO_FREE char *copy = memory_copy_text(text);
  struct text_reader reader = {.name = "hardware", .rest = copy};
  return copy ? hardware_read(&reader, hardware) : ERROR_NO_MEM;
}
