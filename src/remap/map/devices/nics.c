#include "remap/map/devices/devices.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "topo/nics.h"

/* A trade must take this share off the busiest NIC. */
#define RELIEF_LEAST 0.02

/* By rank. */
struct occupant {
  int vertex;
  double remote; /* the weight of its edges to other hosts */
};

/* Makes the trade that relieves the host's busiest NIC most, if there is one. */
static bool trade(const struct machine *machine, const uint64_t *kinds, struct machine_node host,
                  struct occupant *occupants)
{
  const int *ranks = machine->rank_at + host.first_leaf_index, *end = ranks + host.ranks;
  double loads[HARDWARE_MAX_DEVICES] = {0};
  int busiest = 0, pair[2] = {0, 0};
  for (const int *rank = ranks; rank < end; rank++) {
    const int nic = machine->nic_of[*rank];
    loads[nic] += occupants[*rank].remote;
    busiest = loads[nic] > loads[busiest] ? nic : busiest;
  }
  double least = (1 - RELIEF_LEAST) * loads[busiest];
  for (const int *a = ranks; a < end; a++)
    for (const int *b = ranks; b < end && *a && machine->nic_of[*a] == busiest; b++) {
      const double moved = occupants[*a].remote - occupants[*b].remote;
      const double load = GREATER(loads[busiest] - moved, loads[machine->nic_of[*b]] + moved);
      if (load < least && *b && kinds[*a] == kinds[*b]) {
        least = load;
        pair[0] = *a;
        pair[1] = *b;
      }
    }
  const struct occupant kept = occupants[pair[0]];
  occupants[pair[0]] = occupants[pair[1]];
  occupants[pair[1]] = kept;
  return pair[0] != pair[1];
}

int order_spread_over_nics(const struct machine *machine, const struct graph *graph,
                           const uint64_t *kinds, int *order)
{
  AUTO_FREE struct occupant *occupants = NULL;
  ALLOCATE(occupants, machine->ranks);
  for (int vertex = 0; vertex < graph->vertices; vertex++) {
    struct occupant *occupant = &occupants[order[vertex]];
    occupant->vertex = vertex;
    FOR_EACH_ARC (arc, graph, vertex)
      if (machine->host_of[order[vertex]] != machine->host_of[order[graph->neighbour[arc]]])
        occupant->remote += graph->weight[arc];
  }
  for (int node = 0; node < machine->node_count; node++) {
    const struct machine_node host = machine_node(machine, node);
    for (int trades = host.levels & LEVEL_BIT(LEVEL_HOST) ? host.ranks : 0; trades > 0;)
      trades = trade(machine, kinds, host, occupants) ? trades - 1 : 0;
  }
  for (int rank = 0; rank < machine->ranks; rank++)
    order[occupants[rank].vertex] = rank;
  return 0;
}
