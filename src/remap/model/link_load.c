#include "remap/model/link_load.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "topo/nics.h"

int link_loads_create(const struct machine *machine, struct link_loads *loads)
{
  loads->machine = machine;
  ALLOCATE(loads->by_node, machine->node_count);
  if (machine_has_several_nics(machine))
    ALLOCATE(loads->by_rank, machine->ranks);
  return 0;
}

void link_loads_destroy(struct link_loads *loads)
{
  memory_release(&loads->by_node);
  memory_release(&loads->by_rank);
}

void link_loads_add(struct link_loads *loads, int from_rank, int to_rank, double bytes)
{
  const struct machine *machine = loads->machine;
  if (loads->by_rank && machine->host_of[from_rank] != machine->host_of[to_rank]) {
    loads->by_rank[from_rank].out += bytes;
    loads->by_rank[to_rank].in += bytes;
  }
  /* In preorder, the later of two nodes is never above the other. */
  for (int from = machine->leaf_of[from_rank], to = machine->leaf_of[to_rank]; from != to;)
    if (from > to) {
      loads->by_node[from].out += bytes;
      from = machine_node(machine, from).parent;
    } else {
      loads->by_node[to].in += bytes;
      to = machine_node(machine, to).parent;
    }
}

void link_loads_add_all_pairs(struct link_loads *loads, double bytes)
{
  const struct machine *machine = loads->machine;
  for (int node = 1; node < machine->node_count; node++) {
    const int inside = machine_node(machine, node).ranks;
    loads->by_node[node].out += bytes * inside * (machine->ranks - inside);
    loads->by_node[node].in += bytes * inside * (machine->ranks - inside);
  }
  for (int rank = 0; loads->by_rank && rank < machine->ranks; rank++) {
    const int inside = machine_node(machine, machine_node_of(machine, rank, LEVEL_HOST)).ranks;
    loads->by_rank[rank].out += bytes * (machine->ranks - inside);
    loads->by_rank[rank].in += bytes * (machine->ranks - inside);
  }
}

static void consider(int node, struct link_load load, double seconds_per_byte, bool is_nic,
                     struct busiest_link *busiest)
{
  const double bytes = GREATER(load.out, load.in);
  if (bytes * seconds_per_byte > busiest->seconds * (is_nic ? 1 + 1e-9 : 1))
    *busiest =
        (struct busiest_link){node, load.in > load.out, bytes, bytes * seconds_per_byte, is_nic};
}

static void consider_nics(const struct link_loads *loads, const struct links *links,
                          struct machine_node host, struct busiest_link *busiest)
{
  const struct machine *machine = loads->machine;
  struct link_load by_nic[HARDWARE_MAX_DEVICES] = {{0}};
  for (int i = 0; i < host.ranks; i++) {
    const int rank = machine->rank_at[host.first_leaf_index + i];
    struct link_load *load = &by_nic[machine->nic_of[rank]];
    load->out += loads->by_rank[rank].out;
    load->in += loads->by_rank[rank].in;
    consider(machine->leaf_of[rank], *load, links_nic_seconds_per_byte(links, machine, rank), true,
             busiest);
  }
}

struct busiest_link link_loads_busiest(const struct link_loads *loads, const struct links *links)
{
  const struct machine *machine = loads->machine;
  struct busiest_link busiest = {.node = -1};
  for (int node = 1; node < machine->node_count; node++) {
    consider(node, loads->by_node[node], links_seconds_per_byte(links, machine, node), false,
             &busiest);
    if (loads->by_rank && machine_node(machine, node).levels & LEVEL_BIT(LEVEL_HOST))
      consider_nics(loads, links, machine_node(machine, node), &busiest);
  }
  return busiest;
}

int graph_busiest_link(const struct graph *graph, const struct machine *machine, const int *order,
                       const struct links *links, struct busiest_link *busiest)
{
  AUTO(link_loads_destroy) struct link_loads loads = {0};
  TRY(link_loads_create(machine, &loads));
  for (int vertex = 0; vertex < graph->vertices; vertex++)
    FOR_EACH_ARC (arc, graph, vertex) {
      const int neighbour = graph->neighbour[arc];
      link_loads_add(&loads, order ? order[vertex] : vertex, order ? order[neighbour] : neighbour,
                     graph_arc_sent(graph, arc));
    }
  *busiest = link_loads_busiest(&loads, links);
  return 0;
}
