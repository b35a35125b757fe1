/* Questions about a finished machine. */
#include "topo/machine.h"

#include "base/numbers.h"
#include "topo/host/hardware.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void machine_destroy(struct machine *machine)
{
  if (machine->borrowed)
    *machine = (struct machine){0};
  for (int host = 0; machine->host_names && host < machine->hosts; host++)
    free(machine->host_names[host]);
  for (int i = 0; i < machine->switch_count; i++)
    free(machine->switch_names[i]);
  for (int i = 0; i < machine->hardware_count; i++)
    hardware_destroy(&machine->hardware[i]);
  for (int note = 0; note < NOTE_COUNT; note++)
    free(machine->notes[note]);
  free(machine->stored_nodes);
  free(machine->node_kinds);
  free(machine->rank_at);
  free(machine->leaf_of);
  free(machine->host_of);
  free(machine->host_names);
  free(machine->real_host_of);
  free(machine->host_details);
  free(machine->bindings);
  free(machine->hardware);
  free(machine->switches);
  free(machine->switch_names);
  free(machine->numa_of);
  free(machine->nic_of);
  *machine = (struct machine){0};
}

const char *level_name(enum level level)
{
  static const char *const names[LEVEL_COUNT] = {
      "core",     "l2cache",  "l3cache",  "numa",     "package",  "host",    "switch",  "switch2",
      "switch3",  "switch4",  "switch5",  "switch6",  "switch7",  "switch8", "switch9", "switch10",
      "switch11", "switch12", "switch13", "switch14", "switch15", "switch16"};
  return names[level];
}

int level_weight(enum level level)
{
  static const int inside_host[LEVEL_HOST] = {1, 1, 2, 4, 8};
  return level < LEVEL_HOST ? inside_host[level] : HOST_WEIGHT * (int)(level - LEVEL_HOST + 1);
}

const struct hardware *machine_hardware_of(const struct machine *machine, int rank)
{
  const int index = machine->host_details[machine->host_of[rank]].hardware;
  return index < 0 ? NULL : &machine->hardware[index];
}

int machine_numa_extra(const struct machine *machine, int rank_a, int rank_b)
{
  if (!machine->numa_of || machine->host_of[rank_a] != machine->host_of[rank_b])
    return 0;
  const int a = machine->numa_of[rank_a];
  const int b = machine->numa_of[rank_b];
  const struct hardware *hardware = machine_hardware_of(machine, rank_a);
  return a < 0 || b < 0 || a == b ? 0 : hardware->numa_extra[a * hardware->numa_count + b];
}

int machine_node_of(const struct machine *machine, int rank, enum level level)
{
  int node = machine->leaf_of[rank];
  while (node > 0 && !(machine_node(machine, node).levels >> level))
    node = machine_node(machine, node).parent;
  return node;
}

int machine_distance(const struct machine *machine, int rank_a, int rank_b)
{
  int distance = machine_numa_extra(machine, rank_a, rank_b);
  /* In preorder, the later of two nodes is never above the other. */
  for (int a = machine->leaf_of[rank_a], b = machine->leaf_of[rank_b]; a != b;) {
    const struct machine_node later = machine_node(machine, GREATER(a, b));
    distance += later.length;
    a = LESSER(a, b);
    b = later.parent;
  }
  return distance;
}

unsigned machine_levels_left(const struct machine *machine, int from_rank, int to_rank)
{
  unsigned levels = 0;
  for (int node = machine->leaf_of[from_rank]; !node_holds(machine, node, to_rank);
       node = machine_node(machine, node).parent)
    levels |= machine_node(machine, node).levels;
  return levels;
}

unsigned machine_levels(const struct machine *machine)
{
  unsigned levels = 0;
  for (int node = 1; node < machine->node_count; node++)
    levels |= machine_node(machine, node).levels;
  return levels;
}

bool machine_is_ordered(const struct machine *machine)
{
  for (int at = machine->host_details[0].uplink; at >= 0; at = machine->switches[at].parent)
    if (machine->switches[at].ordered)
      return true;
  return false;
}

double machine_uplink_bandwidth(const struct machine *machine, int node)
{
  const struct rate common = machine->rates[RATE_UPLINK_BANDWIDTH];
  const struct machine_node it = machine_node(machine, node);
  if (common.source == SOURCE_SETTING)
    return 0;
  double least = 0;
  const int host = machine->host_of[machine->rank_at[it.first_leaf_index]];
  for (int at = machine->host_details[host].uplink; at >= 0; at = machine->switches[at].parent) {
    const struct machine_switch *above = &machine->switches[at];
    double bandwidth = above->uplink_bandwidth;
    if (bandwidth == 0 && above->height == 0 && rate_is_learnt(common))
      bandwidth = common.value;
    if (it.levels & LEVEL_BIT(LEVEL_SWITCH + above->height) && bandwidth > 0)
      least = least > 0 ? LESSER(least, bandwidth) : bandwidth;
  }
  return least;
}

int *machine_list_leaves(const struct machine *machine, int first, int end, int *ranks)
{
  memcpy(ranks, machine->rank_at + first, (size_t)(end - first) * sizeof *ranks);
  return ranks + (end - first);
}

/* In the first rank's host, moves each rank up to the latest before it that shares its NIC. */
static void group_by_nic(const struct machine *machine, int *ranks)
{
  const int count = machine_node(machine, machine_node_of(machine, *ranks, LEVEL_HOST)).ranks;
  for (int i = 1; i < count; i++) {
    const int rank = ranks[i];
    int place = i;
    while (place > 0 && machine->nic_of[ranks[place - 1]] != machine->nic_of[rank])
      place--;
    place = place ? place : i;
    memmove(ranks + place + 1, ranks + place, (size_t)(i - place) * sizeof *ranks);
    ranks[place] = rank;
  }
}

void machine_list_ranks_from(const struct machine *machine, int first_rank, int *ranks)
{
  struct machine_node done = machine_node(machine, machine->leaf_of[first_rank]);
  const bool ordered = machine_is_ordered(machine);
  *ranks++ = first_rank;
  for (; done.parent >= 0; done = machine_node(machine, done.parent)) {
    const struct machine_node parent = machine_node(machine, done.parent);
    const int runs[2][2] = {
        {parent.first_leaf_index, done.first_leaf_index},
        {done.first_leaf_index + done.ranks, parent.first_leaf_index + parent.ranks}};
    const bool turn = ordered && parent.height > NETWORK_HEIGHT;
    ranks = machine_list_leaves(machine, runs[turn][0], runs[turn][1], ranks);
    ranks = machine_list_leaves(machine, runs[!turn][0], runs[!turn][1], ranks);
  }
  if (machine_has_several_nics(machine))
    group_by_nic(machine, ranks - machine->ranks);
}

bool machine_bound_range(const struct machine *machine, int rank, enum level level, int *first,
                         int *last)
{
  const struct hardware *hardware = machine_hardware_of(machine, rank);
  if (!hardware)
    return false;
  *first = hardware->cpus[machine->bindings[rank].first_cpu].index[level];
  *last = hardware->cpus[machine->bindings[rank].last_cpu].index[level];
  return *first >= 0 && *last >= 0;
}

/* Such as " core 12" or " cores 0-3"; nothing if unknown. */
static void format_range(const struct machine *machine, int rank, enum level level, size_t size,
                         char *text)
{
  int first = 0;
  int last = 0;
  if (!machine_bound_range(machine, rank, level, &first, &last))
    *text = '\0';
  else if (first == last)
    (void)snprintf(text, size, " %s %d", level_name(level), first);
  else
    (void)snprintf(text, size, " %ss %d-%d", level_name(level), first, last);
}

void machine_format_place(const struct machine *machine, int rank, size_t size, char *place)
{
  char package[48];
  char core[48];
  format_range(machine, rank, LEVEL_PACKAGE, sizeof package, package);
  format_range(machine, rank, LEVEL_CORE, sizeof core, core);
  (void)snprintf(place, size, "%s%s%s", machine->host_names[machine->host_of[rank]], package, core);
}
