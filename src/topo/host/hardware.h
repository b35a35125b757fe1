/* The inside of one host: what remap needs of an hwloc topology, as plain data that can be sent. */
#ifndef REMAP_TOPO_HOST_HARDWARE_H
#define REMAP_TOPO_HOST_HARDWARE_H

#include "base/text.h"
#include "topo/machine.h"

enum {
  HARDWARE_MAX_CPUS = 16384,
  HARDWARE_MAX_DEPTH = 40,
  HARDWARE_MAX_DEVICES = 64, /* of each kind; further ones are ignored */
  DEVICE_NAME_SIZE = 32,
  HARDWARE_MAX_NUMA = 256,     /* the distances of more nodes are ignored */
  NUMA_MAX_EXTRA = HOST_WEIGHT /* keeps any two ranks of a host closer than two hosts */
};

struct hardware_object {
  int parent;      /* an earlier object; -1 at the host itself, which is object 0 */
  unsigned levels; /* none for a group */
  bool ordered;    /* NUMA distances fix the order of its children */
};

/* A hardware thread. */
struct hardware_cpu {
  int os_index;
  int object;            /* the smallest that holds it */
  bool disallowed;       /* outside the job's cpuset */
  int index[LEVEL_HOST]; /* by level: the logical index of the object that holds it, or -1 */
};

enum device_kind { DEVICE_NIC, DEVICE_GPU, DEVICE_KINDS };

struct hardware_device {
  char name[DEVICE_NAME_SIZE];
  int first_cpu, last_cpu; /* those that are next to it */
  int megabytes; /* a second: a port's share of the PCIe link of an adapter with several; or 0 */
};

/* Owns its arrays. */
struct hardware {
  int object_count;
  struct hardware_object *objects;
  int cpu_count;
  struct hardware_cpu *cpus; /* in hwloc's logical order, so a core's are consecutive */
  int numa_count;            /* 0 without distances */
  int *
      numa_extra; /* [a * numa_count + b]: what the way between two NUMA nodes adds to a distance */
  int device_count[DEVICE_KINDS];
  struct hardware_device *devices[DEVICE_KINDS]; /* in the order of their PCI addresses */
};

void hardware_destroy(struct hardware *hardware);
int hardware_copy(const struct hardware *hardware, struct hardware *copy);

/* This host, with the CPUs that a cgroup hides. Never changes the caller's binding. */
int hardware_discover(struct hardware *hardware);

/* The same without those CPUs, as a launcher that is started here sees it. */
int hardware_discover_allowed(struct hardware *hardware);

/* From an XML file's path, or a synthetic string. */
int hardware_load(const char *description, struct hardware *hardware);

/* `name` is for messages. */
int hardware_parse_xml(const char *name, const char *xml, struct hardware *hardware);
int hardware_parse_synthetic(const char *description, struct hardware *hardware);

/* The smallest object that covers a binding. */
int hardware_cover(const struct hardware *hardware, struct binding binding);

/* 0 if the binding has a CPU next to the device, and more the farther they are apart. O(depth). */
int hardware_device_distance(const struct hardware *hardware, struct binding binding,
                             const struct hardware_device *device);

/* A bit for each of those devices than which none is nearer. */
uint64_t hardware_nearest(const struct hardware *hardware, struct binding binding, int count,
                          const struct hardware_device *devices);

int hardware_core_count(const struct hardware *hardware);

/* Binds to all CPUs of the cores with these logical indexes, which must exist. */
struct binding hardware_bind_cores(const struct hardware *hardware, int first, int last);

/* Hardware as lines of text. hardware_parse_text() reads them where they stand alone. */
int hardware_write(const struct hardware *hardware, struct text_buffer *out);
int hardware_read(struct text_reader *reader, struct hardware *hardware);
int hardware_parse_text(const char *text, struct hardware *hardware);

#endif
