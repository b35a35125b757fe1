#include "algs/multilevel/nesting.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

/* Ranks of one host that use different NICs are parted before any others. */
enum { NIC_HEIGHT = NETWORK_HEIGHT };

/* The place before a position, as high as the lowest node that joins the ranks beside it. */
struct gap {
  int position, height;
};

/* Gaps of height 1 are most of them, so they are only counted. */
struct gaps {
  struct gap *higher; /* owned */
  size_t count, capacity;
  int of_height[UINT8_MAX + 1];
};

static void gaps_destroy(struct gaps *gaps)
{
  free(gaps->higher);
}

static inline int add_gap(struct gaps *gaps, int position, int height)
{
  if (height <= 1)
    return 0;
  if (gaps->count == gaps->capacity)
    RESERVE(gaps->higher, gaps->capacity, gaps->count + 64);
  gaps->higher[gaps->count++] = (struct gap){position, height};
  gaps->of_height[height]++;
  return 0;
}

/* How many positions from this one on follow the order of the machine's leaves. */
static int measure_run(const struct machine *machine, const int *order, int position,
                       int leaf_index)
{
  enum { STRIDE = 64 };
  const int *ours = order + position, *theirs = machine->rank_at + leaf_index;
  const int most = machine->ranks - GREATER(position, leaf_index);
  int length = 1;
  while (length < most && ours[length] == theirs[length])
    length +=
        length + STRIDE <= most && !memcmp(ours + length, theirs + length, STRIDE * sizeof *ours)
            ? STRIDE
            : 1;
  return length;
}

/* The gaps inside such a run are before the nodes that start in it, other than first children. */
static int add_gaps_of_run(const struct machine *machine, int leaf, int position, int length,
                           struct gaps *gaps)
{
  const struct machine_node first = machine_node(machine, leaf);
  const struct machine_node parent = machine_node(machine, first.parent);
  for (int index = parent.height == 1 ? parent.end : leaf + 1; index < machine->node_count;) {
    const struct machine_node node = machine_node(machine, index);
    const int offset = node.first_leaf_index - first.first_leaf_index;
    if (offset >= length)
      break;
    if (node.parent != index - 1)
      TRY(add_gap(gaps, position + offset, machine_node(machine, node.parent).height));
    index = node.height == 1 ? node.end : index + 1;
  }
  return 0;
}

static int measure_gaps(const struct machine *machine, const int *order, struct gaps *gaps)
{
  const uint8_t *nic_of = machine_has_several_nics(machine) ? machine->nic_of : NULL;
  for (int position = 0, length = 0, run = 0; position < machine->ranks; position += length) {
    const int rank = order[position], previous = order[GREATER(position - 1, 0)];
    const int leaf = machine->leaf_of[rank];
    int node = leaf;
    while (!node_holds(machine, node, previous))
      node = machine_node(machine, node).parent;
    const int least = nic_of && nic_of[rank] != nic_of[previous] ? NIC_HEIGHT : 0;
    TRY(add_gap(gaps, position, GREATER(machine_node(machine, node).height, least)));
    run -= length;
    if (!run)
      run = measure_run(machine, order, position, machine_node(machine, leaf).first_leaf_index);
    length = nic_of ? 1 : run;
    while (length < run && nic_of[order[position + length]] == nic_of[rank])
      length++;
    if (length > 1)
      TRY(add_gaps_of_run(machine, leaf, position, length, gaps));
  }
  gaps->of_height[1] = machine->ranks - 1 - (int)gaps->count;
  return 0;
}

int nesting_create(const struct machine *machine, const int *order, struct nesting *nesting)
{
  AUTO(gaps_destroy) struct gaps gaps = {0};
  *nesting = (struct nesting){.size = machine->ranks};
  TRY(measure_gaps(machine, order, &gaps));
  for (int height = machine_node(machine, 0).height, parts = 1; height > 0; height--) {
    if (!gaps.of_height[height])
      continue;
    struct nesting_level *level = &nesting->levels[nesting->count++];
    nesting->network_levels += height > NETWORK_HEIGHT;
    nesting->has_nic_level |= height == NIC_HEIGHT;
    level->parts = parts += gaps.of_height[height];
    if (parts == nesting->size)
      break;
    ALLOCATE(level->first_position, parts + 1);
    int *next = level->first_position + 1;
    for (size_t i = 0; i < gaps.count; i++)
      if (gaps.higher[i].height >= height)
        *next++ = gaps.higher[i].position;
    *next = nesting->size;
  }
  return 0;
}

void nesting_destroy(struct nesting *nesting)
{
  for (int index = 0; index < nesting->count; index++)
    free(nesting->levels[index].first_position);
  *nesting = (struct nesting){0};
}
