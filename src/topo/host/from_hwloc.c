#include "topo/host/from_hwloc.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "topo/cluster.h"

#include <math.h>

struct copy {
  hwloc_topology_t topology;
  struct hardware *hardware;
  size_t capacity; /* of hardware->objects */
};

/* Where the walk down hwloc's tree has come to. */
struct position {
  int object, depth;
  unsigned levels; /* of that object and those above it */
  int index[LEVEL_HOST];
};

/* Tenths of the local latency by which remote memory is slower, the same in both directions. */
static int extra_distance(const struct hwloc_distances_s *matrix, unsigned a, unsigned b)
{
  const size_t n = matrix->nbobjs;
  const double local = (double)matrix->values[a * n + a] + (double)matrix->values[b * n + b];
  const double remote = (double)matrix->values[a * n + b] + (double)matrix->values[b * n + a];
  const double extra = 10 * (remote - local) / (local > 0 ? local : 20);
  return (int)ceil(fmin(fmax(extra, 0), NUMA_MAX_EXTRA));
}

static int copy_distances(hwloc_topology_t topology, struct hardware *hardware)
{
  const int count = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
  struct hwloc_distances_s *matrix = NULL;
  unsigned found = 1;
  if (count < 2 || count > HARDWARE_MAX_NUMA)
    return 0;
  REQUIRE(!hwloc_distances_get_by_type(topology, HWLOC_OBJ_NUMANODE, &found, &matrix,
                                       HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0),
          ERROR_OTHER, "hwloc cannot give the NUMA distances");
  if (!found)
    return 0;
  int *extra = memory_zeroed((size_t)count * count, sizeof *extra);
  for (unsigned a = 0; extra && a < matrix->nbobjs; a++)
    for (unsigned b = 0; b < matrix->nbobjs; b++)
      extra[matrix->objs[a]->logical_index * count + matrix->objs[b]->logical_index] =
          extra_distance(matrix, a, b);
  hwloc_distances_release(topology, matrix);
  hardware->numa_extra = extra;
  hardware->numa_count = count;
  return extra ? 0 : ERROR_NO_MEM;
}

/* The NUMA node that an object stands for: its first, unless its CPUs have nearer ones. */
static hwloc_obj_t own_numa(hwloc_topology_t topology, hwloc_obj_t object)
{
  if (!object->memory_arity)
    return NULL;
  hwloc_obj_t own = NULL;
  for (hwloc_obj_t numa = NULL;
       (numa = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, numa));)
    if (numa->parent == object)
      own = own ? own : numa;
    else if (hwloc_obj_is_in_subtree(topology, numa, object) &&
             !hwloc_bitmap_iszero(numa->cpuset) && numa->parent->depth > object->depth)
      return NULL;
  return own;
}

/* Marks what `object` is in position->index, and returns its levels. */
static unsigned classify(const struct copy *copy, hwloc_obj_t object, struct position *position)
{
  static const hwloc_obj_type_t types[LEVEL_HOST] = {
      HWLOC_OBJ_CORE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_PACKAGE};
  unsigned levels = object->parent ? 0 : LEVEL_BIT(LEVEL_HOST);
  for (enum level level = 0; level < LEVEL_HOST; level++) {
    const struct hwloc_obj *match = object->type == types[level] ? object : NULL;
    if (level == LEVEL_NUMA)
      match = own_numa(copy->topology, object);
    if (level == LEVEL_CORE && object->type == HWLOC_OBJ_PU)
      match = object; /* where there are no cores, each CPU counts as one */
    if (match && !(position->levels & LEVEL_BIT(level))) {
      levels |= LEVEL_BIT(level);
      position->index[level] = (int)match->logical_index;
    }
  }
  return levels;
}

static int descend(struct copy *copy, unsigned levels, struct position *position)
{
  struct hardware *hardware = copy->hardware;
  REQUIRE(position->depth < HARDWARE_MAX_DEPTH, ERROR_INFO_VALUE,
          "the host's objects nest deeper than the limit of %d", HARDWARE_MAX_DEPTH);
  RESERVE(hardware->objects, copy->capacity, hardware->object_count + 1);
  hardware->objects[hardware->object_count] =
      (struct hardware_object){.parent = position->object, .levels = levels};
  position->object = hardware->object_count++;
  position->depth++;
  position->levels |= levels;
  return 0;
}

/* The mean NUMA distance between each pair of an object's children. */
static int measure_children(const struct copy *copy, hwloc_obj_t object, float *distances)
{
  const struct hardware *hardware = copy->hardware;
  const size_t count = object->arity;
  AUTO_FREE int *nodes_in = NULL;
  ALLOCATE(nodes_in, count);
  int child_of[HARDWARE_MAX_NUMA];
  for (int numa = 0; numa < hardware->numa_count; numa++) {
    hwloc_obj_t node = hwloc_get_obj_by_type(copy->topology, HWLOC_OBJ_NUMANODE, (unsigned)numa);
    hwloc_obj_t child = own_numa(copy->topology, node->parent) == node ? node->parent : NULL;
    while (child && child->parent != object)
      child = child->parent;
    child_of[numa] = child ? (int)child->sibling_rank : -1;
    if (child)
      nodes_in[child->sibling_rank]++;
  }
  for (int a = 0; a < hardware->numa_count; a++)
    for (int b = 0; b < hardware->numa_count; b++)
      if (child_of[a] >= 0 && child_of[b] >= 0)
        distances[child_of[a] * count + child_of[b]] +=
            (float)hardware->numa_extra[a * hardware->numa_count + b];
  for (size_t a = 0; a < count; a++)
    for (size_t b = 0; b < count; b++) {
      const int pairs = nodes_in[a] * nodes_in[b];
      distances[a * count + b] = pairs ? distances[a * count + b] / (float)pairs : NUMA_MAX_EXTRA;
    }
  return 0;
}

static int copy_object(struct copy *copy, hwloc_obj_t object, struct position position);

// NOLINTNEXTLINE(misc-no-recursion): as deep as hwloc's tree
static int copy_children_by_distance(struct copy *copy, hwloc_obj_t object,
                                     struct position position)
{
  const int count = (int)object->arity;
  AUTO_FREE float *distances = NULL;
  AUTO(clusters_destroy) struct clusters clusters = {0};
  ALLOCATE(distances, (size_t)count * count);
  TRY(measure_children(copy, object, distances));
  TRY(clusters_find(count, distances, 1, &clusters));

  struct position group[CLUSTER_MAX_TIERS] = {{0}};
  const int top = clusters.tiers - 1;
  group[top] = position;
  copy->hardware->objects[position.object].ordered = clusters.ordered;
  for (int i = 0; i < count; i++) {
    for (int tier = LESSER(clusters.tier[i], top) - 1; tier >= 0; tier--) {
      group[tier] = group[tier + 1];
      TRY(descend(copy, 0, &group[tier]));
      copy->hardware->objects[group[tier].object].ordered = clusters.ordered;
    }
    TRY(copy_object(copy, object->children[clusters.order[i]], group[0]));
  }
  return 0;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as hwloc's tree
static int copy_object(struct copy *copy, hwloc_obj_t object, struct position position)
{
  struct hardware *hardware = copy->hardware;
  const unsigned levels = classify(copy, object, &position);
  const bool in_core = position.levels & LEVEL_BIT(LEVEL_CORE);
  if (levels || (object->arity > 1 && !in_core))
    TRY(descend(copy, levels, &position));
  if (object->type == HWLOC_OBJ_PU) {
    struct hardware_cpu *cpu = &hardware->cpus[object->logical_index];
    *cpu = (struct hardware_cpu){.os_index = (int)object->os_index, .object = position.object};
    cpu->disallowed =
        !hwloc_bitmap_isset(hwloc_topology_get_allowed_cpuset(copy->topology), object->os_index);
    for (enum level level = 0; level < LEVEL_HOST; level++)
      cpu->index[level] = position.index[level];
  }
  if (object->arity > 2 && (int)object->arity <= hardware->numa_count &&
      !(position.levels & (LEVEL_BIT(LEVEL_NUMA) | LEVEL_BIT(LEVEL_CORE))))
    return copy_children_by_distance(copy, object, position);
  for (unsigned i = 0; i < object->arity; i++)
    TRY(copy_object(copy, object->children[i], position));
  return 0;
}

/* Numbers the cores without gaps, since CPUs that stand in for cores have indexes of their own. */
static void number_cores(struct hardware *hardware)
{
  for (int cpu = 0, core = -1; cpu < hardware->cpu_count; cpu++) {
    core += cpu == 0 || hardware->cpus[cpu].object != hardware->cpus[cpu - 1].object;
    hardware->cpus[cpu].index[LEVEL_CORE] = core;
  }
}

int hardware_from_hwloc(hwloc_topology_t topology, struct hardware *hardware)
{
  const int cpus = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
  REQUIRE(cpus >= 1 && cpus <= HARDWARE_MAX_CPUS, ERROR_INFO_VALUE,
          "the host has %d CPUs; the limit is %d", cpus, HARDWARE_MAX_CPUS);
  ALLOCATE(hardware->cpus, cpus);
  hardware->cpu_count = cpus;
  TRY(copy_distances(topology, hardware));
  struct copy copy = {.topology = topology, .hardware = hardware};
  const struct position above = {.object = -1, .index = {-1, -1, -1, -1, -1}};
  TRY(copy_object(&copy, hwloc_get_root_obj(topology), above));
  number_cores(hardware);
  return hardware_copy_devices(topology, hardware);
}
