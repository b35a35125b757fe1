/* A vertex's *home* is the rank of its own number. */
#include "remap/map/fewest_moves.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A step may give up this share of what the mapper has gained. */
#define SPARE_GAIN 0.02

/* So many of the vertices under one child of a node have their homes under another. */
struct claim {
  int from, to, count;
};

struct child {
  int place_of_vertices, origin_of_vertices; /* where its own are now, and whose it holds */
  bool has_placed, is_filled;
};

static int compare_by_children(const void *left, const void *right)
{
  const struct claim *a = left, *b = right;
  return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static int compare_largest_first(const void *left, const void *right)
{
  const struct claim *a = left, *b = right;
  return a->count != b->count ? b->count - a->count : compare_by_children(a, b);
}

/* `vertex_at` is by leaf index. */
static int list_claims(const struct machine *machine, int node, const int *vertex_at,
                       struct claim *claims)
{
  int count = 0, merged = 0;
  FOR_EACH_CHILD (child, machine, node) {
    const struct machine_node it = machine_node(machine, child);
    for (int i = it.first_leaf_index; i < it.first_leaf_index + it.ranks; i++) {
      int home = machine->leaf_of[vertex_at[i]];
      if (!node_holds(machine, node, vertex_at[i]))
        continue;
      while (machine_node(machine, home).parent != node)
        home = machine_node(machine, home).parent;
      claims[count++] = (struct claim){child, home, vertex_at[i] ? 1 : INT_MAX / 2};
    }
  }
  qsort(claims, (size_t)count, sizeof *claims, compare_by_children);
  for (int i = 0; i < count; i++)
    if (merged && !compare_by_children(&claims[merged - 1], &claims[i]))
      claims[merged - 1].count += claims[i].count;
    else
      claims[merged++] = claims[i];
  qsort(claims, (size_t)merged, sizeof *claims, compare_largest_first);
  return merged;
}

static void grant(const struct machine *machine, struct claim claim, struct child *children,
                  int *vertex_at)
{
  const int place = children[claim.from].place_of_vertices;
  const int displaced = children[claim.to].origin_of_vertices;
  const struct machine_node a = machine_node(machine, place), b = machine_node(machine, claim.to);
  if (children[claim.from].has_placed || children[claim.to].is_filled || a.ranks != b.ranks ||
      a.end - place != b.end - claim.to)
    return;
  for (int i = 0; i < a.ranks; i++) {
    const int vertex = vertex_at[a.first_leaf_index + i];
    vertex_at[a.first_leaf_index + i] = vertex_at[b.first_leaf_index + i];
    vertex_at[b.first_leaf_index + i] = vertex;
  }
  children[place].origin_of_vertices = displaced;
  children[displaced].place_of_vertices = place;
  children[claim.from].has_placed = children[claim.to].is_filled = true;
}

/* From the top down, subtrees of the same shape trade all their vertices. */
static int trade_subtrees(const struct machine *machine, const struct graph *graph, int *order)
{
  AUTO_FREE int *vertex_at = NULL;
  AUTO_FREE struct claim *claims = NULL;
  AUTO_FREE struct child *children = NULL;
  ALLOCATE(vertex_at, machine->ranks);
  ALLOCATE(claims, machine->ranks);
  ALLOCATE(children, machine->node_count);
  for (int vertex = 0; vertex < graph->vertices; vertex++)
    vertex_at[machine_leaf_index(machine, order[vertex])] = vertex;
  for (int node = 0; node < machine->node_count; node++)
    children[node] = (struct child){node, node, false, false};
  for (int node = 0; node < machine->node_count; node++)
    for (int i = 0, count = list_claims(machine, node, vertex_at, claims); i < count; i++)
      grant(machine, claims[i], children, vertex_at);
  for (int index = 0; index < machine->ranks; index++)
    order[vertex_at[index]] = machine->rank_at[index];
  return 0;
}

/* Each vertex trades places with the one in its home, if that costs nothing. */
static int send_home(const struct machine *machine, const struct graph *graph, int *order)
{
  AUTO_FREE int *vertex_on = NULL; /* by rank */
  ALLOCATE(vertex_on, machine->ranks);
  for (int vertex = 0; vertex < graph->vertices; vertex++)
    vertex_on[order[vertex]] = vertex;
  for (int vertex = 0; vertex < graph->vertices; vertex++) {
    const int other = vertex_on[vertex], away = order[vertex];
    if (other == vertex)
      continue;
    const double before = graph_vertex_cost(graph, machine, order, vertex) +
                          graph_vertex_cost(graph, machine, order, other);
    order[vertex] = vertex;
    order[other] = away;
    if (graph_vertex_cost(graph, machine, order, vertex) +
            graph_vertex_cost(graph, machine, order, other) >
        before) {
      order[vertex] = away;
      order[other] = vertex;
    }
    vertex_on[order[vertex]] = vertex;
    vertex_on[order[other]] = other;
  }
  return 0;
}

static int ascend_in_hosts(const struct machine *machine, const struct graph *graph, int *order)
{
  AUTO_FREE int *lowest = NULL; /* by host, of its ranks that are still free */
  AUTO_FREE int *next = NULL;   /* by rank, on the same host */
  ALLOCATE(lowest, machine->hosts);
  ALLOCATE(next, machine->ranks);
  for (int rank = machine->ranks - 1; rank >= 0; rank--) {
    next[rank] = lowest[machine->host_of[rank]];
    lowest[machine->host_of[rank]] = rank;
  }
  for (int vertex = 0; vertex < graph->vertices; vertex++) {
    int *free_rank = &lowest[machine->host_of[order[vertex]]];
    order[vertex] = *free_rank;
    *free_rank = next[*free_rank];
  }
  return 0;
}

int order_move_fewest(const struct machine *machine, const struct graph *graph, int *order)
{
  static int (*const steps[])(const struct machine *, const struct graph *,
                              int *) = {trade_subtrees, send_home, ascend_in_hosts};
  const size_t bytes = (size_t)machine->ranks * sizeof *order;
  AUTO_FREE int *trial = NULL;
  ALLOCATE(trial, machine->ranks);
  for (int rank = 0; rank < machine->ranks; rank++)
    trial[rank] = rank;
  const double mapped = graph_cost(graph, machine, order);
  const double most = mapped + SPARE_GAIN * (graph_cost(graph, machine, trial) - mapped);
  for (int i = 0; i < COUNT_OF(steps); i++) {
    memcpy(trial, order, bytes);
    TRY(steps[i](machine, graph, trial));
    if (graph_cost(graph, machine, trial) <= most)
      memcpy(order, trial, bytes);
  }
  return 0;
}
