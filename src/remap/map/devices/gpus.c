#include "remap/map/devices/devices.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "remap/map/mapper.h"
#include "topo/host/hardware.h"

#include <string.h>

/* Nearness may cost this share of what the order has gained. */
#define SPARE_GAIN 0.1

/* The ways to choose a GPU that a new order can change. */
enum { BY_RANK, BY_RANK_IN_HOST, WAYS };

static int count_gpus(const struct machine *machine, int rank)
{
  const struct hardware *hardware = machine_hardware_of(machine, rank);
  return hardware ? GREATER(hardware->device_count[DEVICE_GPU], 1) : 1;
}

/* The least multiple of every host's number of GPUs. A process keeps its GPU under `rank % count`
 * if its rank changes by a multiple of this. */
static int find_period(const struct machine *machine)
{
  int period = 1;
  for (int i = 0; i < machine->hardware_count; i++)
    for (const int step = period;
         period < machine->ranks &&
         period % GREATER(machine->hardware[i].device_count[DEVICE_GPU], 1);)
      period += step;
  return period;
}

/* `vertex_on` is by rank. No GPU has more users than the busiest had, and no more are idle. */
static bool is_even(const struct machine *machine, struct machine_node host, const int *vertex_on)
{
  const int *ranks = machine->rank_at + host.first_leaf_index, gpus = count_gpus(machine, *ranks);
  int users[2][HARDWARE_MAX_DEVICES] = {{0}}, most[2] = {0}, used[2] = {0};
  for (int placed = 0; placed < 2; placed++)
    for (int i = 0; i < host.ranks; i++) {
      const int count = ++users[placed][(placed ? vertex_on[ranks[i]] : ranks[i]) % gpus];
      most[placed] = GREATER(most[placed], count);
      used[placed] += count == 1;
    }
  return most[1] <= most[0] && used[1] >= used[0];
}

static bool are_all_even(const struct machine *machine, const int *vertex_on)
{
  for (int node = 0; node < machine->node_count; node++)
    if (machine_node(machine, node).levels & LEVEL_BIT(LEVEL_HOST) &&
        !is_even(machine, machine_node(machine, node), vertex_on))
      return false;
  return true;
}

static void invert(int ranks, const int *order, int *inverse)
{
  for (int vertex = 0; vertex < ranks; vertex++)
    inverse[order[vertex]] = vertex;
}

/* Gives each vertex a process of its own class, as near as can be to where the order had it. */
static int seat_by_class(const struct machine *machine, const uint64_t *classes, int *order)
{
  AUTO_FREE bool *is_taken = NULL, *is_seated = NULL;
  ALLOCATE(is_taken, machine->ranks);
  ALLOCATE(is_seated, machine->ranks);
  for (int height = 0; height <= machine_node(machine, 0).height; height++)
    for (int vertex = 0; vertex < machine->ranks; vertex++) {
      struct machine_node node = machine_node(machine, machine->leaf_of[order[vertex]]);
      while (!is_seated[vertex] && node.height < height)
        node = machine_node(machine, node.parent);
      for (int i = 0; node.height == height && !is_seated[vertex] && i < node.ranks; i++) {
        const int rank = machine->rank_at[node.first_leaf_index + i];
        if (is_taken[rank] || classes[rank] != classes[vertex])
          continue;
        is_taken[rank] = is_seated[vertex] = true;
        order[vertex] = rank;
      }
    }
  return 0;
}

/* Every process keeps its GPU. The search starts from both the order and the launched one. */
static int mend(const struct machine *machine, const struct graph *graph, const uint64_t *kinds,
                int *order)
{
  const int period = find_period(machine);
  AUTO_FREE uint64_t *classes = NULL;
  AUTO_FREE int *other = NULL;
  ALLOCATE(classes, machine->ranks);
  ALLOCATE(other, machine->ranks);
  for (int rank = 0; rank < machine->ranks; rank++) {
    classes[rank] = hash_mix(kinds[rank]) + (uint64_t)(rank % period);
    other[rank] = rank;
  }
  TRY(seat_by_class(machine, classes, order));
  TRY(refine_order(machine, graph, 0, classes, order));
  TRY(refine_order(machine, graph, 0, classes, other));
  if (graph_cost(graph, machine, other) <= graph_cost(graph, machine, order))
    memcpy(order, other, (size_t)machine->ranks * sizeof *order);
  return 0;
}

struct search {
  const struct machine *machine;
  const struct graph *graph;
  const uint64_t *kinds;
  int *order, *vertex_on;
  int *local_rank, *local_vertex; /* as launched, by rank; and as placed, by vertex */
  double spare;                   /* cost */
};

/* In how many of the ways a process would get a farther GPU as this vertex. */
static int count_losses(const struct search *search, int rank, int vertex)
{
  const struct hardware *hardware = machine_hardware_of(search->machine, rank);
  const struct hardware_device *gpus = hardware->devices[DEVICE_GPU];
  const struct binding binding = search->machine->bindings[rank];
  const int count = hardware->device_count[DEVICE_GPU];
  const int before[WAYS] = {rank, search->local_rank[rank]};
  const int after[WAYS] = {vertex, search->local_vertex[vertex]};
  int losses = 0;
  for (int way = 0; way < WAYS; way++)
    losses += hardware_device_distance(hardware, binding, &gpus[after[way] % count]) >
              hardware_device_distance(hardware, binding, &gpus[before[way] % count]);
  return losses;
}

/* Returns the cost of the two ranks' edges afterwards. */
static double swap_vertices(struct search *search, int a, int b)
{
  const int kept = search->vertex_on[a];
  search->order[search->vertex_on[a] = search->vertex_on[b]] = a;
  search->order[search->vertex_on[b] = kept] = b;
  return graph_vertex_cost(search->graph, search->machine, search->order, search->vertex_on[a]) +
         graph_vertex_cost(search->graph, search->machine, search->order, kept);
}

static bool try_trade(struct search *search, int a, int b)
{
  const int *on = search->vertex_on;
  if (!b || search->kinds[a] != search->kinds[b] ||
      count_losses(search, a, on[b]) + count_losses(search, b, on[a]) >=
          count_losses(search, a, on[a]) + count_losses(search, b, on[b]))
    return false;
  const double after = swap_vertices(search, a, b);
  const double added = after - swap_vertices(search, a, b);
  if (added > search->spare)
    return false;
  search->spare -= added;
  swap_vertices(search, a, b);
  return true;
}

static void keep_near(struct search *search)
{
  const struct machine *machine = search->machine;
  for (bool has_traded = true; has_traded;) {
    has_traded = false;
    for (int rank = 1; rank < machine->ranks; rank++) {
      if (count_gpus(machine, rank) == 1 || !count_losses(search, rank, search->vertex_on[rank]))
        continue;
      const struct machine_node host =
          machine_node(machine, machine_node_of(machine, rank, LEVEL_HOST));
      for (int i = 0; i < host.ranks; i++)
        has_traded |= try_trade(search, rank, machine->rank_at[host.first_leaf_index + i]);
    }
  }
}

/* Numbers the vertices of each host upwards from 0. */
static int number_in_hosts(const struct machine *machine, const int *order, int *numbers)
{
  AUTO_FREE int *counts = NULL;
  ALLOCATE(counts, machine->hosts);
  for (int vertex = 0; vertex < machine->ranks; vertex++)
    numbers[vertex] = counts[machine->host_of[order[vertex]]]++;
  return 0;
}

int order_fit_gpus(const struct machine *machine, const struct graph *graph, const uint64_t *kinds,
                   int *order)
{
  const int ranks = machine->ranks;
  AUTO_FREE int *vertex_on = NULL, *local_rank = NULL, *local_vertex = NULL;
  if (find_period(machine) == 1)
    return 0;
  ALLOCATE(vertex_on, ranks);
  ALLOCATE(local_rank, ranks);
  ALLOCATE(local_vertex, ranks);
  for (int rank = 0; rank < ranks; rank++)
    vertex_on[rank] = rank;
  const double launched = graph_cost(graph, machine, vertex_on);
  TRY(number_in_hosts(machine, vertex_on, local_rank));
  invert(ranks, order, vertex_on);
  if (!are_all_even(machine, vertex_on))
    TRY(mend(machine, graph, kinds, order));
  invert(ranks, order, vertex_on);
  TRY(number_in_hosts(machine, order, local_vertex));
  const double gain = GREATER(launched - graph_cost(graph, machine, order), 0);
  keep_near(&(struct search){machine, graph, kinds, order, vertex_on, local_rank, local_vertex,
                             SPARE_GAIN * gain});
  return 0;
}
