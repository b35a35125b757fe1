#include "remap/graph/graph.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

static int edge_check(const struct graph_edge *edge, int vertices)
{
  REQUIRE(edge->from >= 0 && edge->from < vertices && edge->to >= 0 && edge->to < vertices,
          ERROR_RANK, "the edge from %d to %d leaves the graph, whose vertices are 0 to %d",
          edge->from, edge->to, vertices - 1);
  REQUIRE(edge->weight >= 0 && edge->weight <= GRAPH_MOST_WEIGHT, ERROR_ARG,
          "the edge from %d to %d has weight %g; it must be from 0 to %g", edge->from, edge->to,
          edge->weight, GRAPH_MOST_WEIGHT);
  return 0;
}

static bool edge_counts(const struct graph_edge *edge)
{
  return edge->from != edge->to && edge->weight > 0;
}

/* Takes each vertex's degree in first_arc[v + 1], and leaves its first arc there: the arcs are
 * then added with arc_append(), after which the array is right. */
static int arcs_allocate(struct graph *graph)
{
  size_t arcs = 0;
  for (int vertex = 0; vertex < graph->vertices; vertex++) {
    const size_t degree = graph->first_arc[vertex + 1];
    graph->first_arc[vertex + 1] = arcs;
    arcs += degree;
  }
  ALLOCATE(graph->neighbour, arcs);
  ALLOCATE(graph->weight, arcs);
  return 0;
}

static void arc_append(struct graph *graph, int from, int to, double weight)
{
  const size_t arc = graph->first_arc[from + 1]++;
  graph->neighbour[arc] = to;
  graph->weight[arc] = weight;
}

/* One arc for each edge, from its lower end. */
static int upward_create(int vertices, const struct graph_edge *edges, size_t edge_count,
                         struct graph *upward)
{
  upward->vertices = vertices;
  ALLOCATE(upward->first_arc, (size_t)vertices + 1);
  for (size_t i = 0; i < edge_count; i++) {
    TRY(edge_check(&edges[i], vertices));
    if (edge_counts(&edges[i]))
      upward->first_arc[LESSER(edges[i].from, edges[i].to) + 1]++;
  }
  TRY(arcs_allocate(upward));
  for (size_t i = 0; i < edge_count; i++)
    if (edge_counts(&edges[i]))
      arc_append(upward, LESSER(edges[i].from, edges[i].to), GREATER(edges[i].from, edges[i].to),
                 edges[i].weight);
  return 0;
}

static int upward_merge_repeats(struct graph *upward)
{
  AUTO_FREE size_t *after_arc_to = NULL;
  ALLOCATE(after_arc_to, upward->vertices);
  size_t kept = 0;
  size_t arc = 0;
  for (int vertex = 0; vertex < upward->vertices; vertex++) {
    for (; arc < upward->first_arc[vertex + 1]; arc++) {
      const int other = upward->neighbour[arc];
      if (after_arc_to[other] > upward->first_arc[vertex]) {
        upward->weight[after_arc_to[other] - 1] += upward->weight[arc];
        continue;
      }
      upward->neighbour[kept] = other;
      upward->weight[kept] = upward->weight[arc];
      after_arc_to[other] = ++kept;
    }
    upward->first_arc[vertex + 1] = kept;
  }
  return 0;
}

/* Neighbours come out ascending, so a graph does not depend on the order of its edges. */
static int graph_mirror(const struct graph *upward, struct graph *graph)
{
  AUTO_FREE size_t *first = NULL;
  ALLOCATE(first, upward->vertices);
  graph->vertices = upward->vertices;
  ALLOCATE(graph->first_arc, (size_t)graph->vertices + 1);
  for (int low = 0; low < graph->vertices; low++)
    FOR_EACH_ARC (arc, upward, low) {
      graph->first_arc[low + 1]++;
      graph->first_arc[upward->neighbour[arc] + 1]++;
    }
  TRY(arcs_allocate(graph));
  for (int vertex = 0; vertex < graph->vertices; vertex++)
    first[vertex] = graph->first_arc[vertex + 1];
  for (int low = 0; low < graph->vertices; low++)
    FOR_EACH_ARC (arc, upward, low)
      arc_append(graph, upward->neighbour[arc], low, upward->weight[arc]);
  for (int high = 0; high < graph->vertices; high++)
    for (size_t arc = first[high]; arc < graph->first_arc[high + 1]; arc++)
      arc_append(graph, graph->neighbour[arc], high, graph->weight[arc]);
  return 0;
}

int graph_create(int vertices, const struct graph_edge *edges, size_t edge_count,
                 struct graph *graph)
{
  AUTO(graph_destroy) struct graph upward = {0};
  *graph = (struct graph){0};
  REQUIRE(vertices >= 0, ERROR_ARG, "a graph cannot have %d vertices", vertices);
  TRY(upward_create(vertices, edges, edge_count, &upward));
  TRY(upward_merge_repeats(&upward));
  const int error = graph_mirror(&upward, graph);
  if (error)
    graph_destroy(graph);
  return error;
}

static bool arc_find(const struct graph *graph, int from, int to, size_t *arc)
{
  size_t low = graph->first_arc[from];
  size_t high = graph->first_arc[from + 1];
  while (low < high) {
    *arc = low + (high - low) / 2;
    if (graph->neighbour[*arc] == to)
      return true;
    if (graph->neighbour[*arc] < to)
      low = *arc + 1;
    else
      high = *arc;
  }
  return false;
}

int graph_create_directed(int vertices, const struct graph_edge *edges, size_t edge_count,
                          struct graph *graph)
{
  TRY(graph_create(vertices, edges, edge_count, graph));
  graph->sent = memory_zeroed(graph_arcs(graph), sizeof *graph->sent);
  if (!graph->sent) {
    graph_destroy(graph);
    return ERROR_NO_MEM;
  }
  for (size_t i = 0, arc = 0; i < edge_count; i++)
    if (arc_find(graph, edges[i].from, edges[i].to, &arc))
      graph->sent[arc] += edges[i].weight;
  bool even = true;
  for (size_t arc = 0; arc < graph_arcs(graph); arc++)
    even = even && graph->sent[arc] == graph->weight[arc] / 2;
  if (even)
    memory_release(&graph->sent);
  return 0;
}

void graph_destroy(struct graph *graph)
{
  if (graph->messages)
    graph_destroy(graph->messages);
  free(graph->messages);
  free(graph->sent);
  free(graph->first_arc);
  free(graph->neighbour);
  free(graph->weight);
  *graph = (struct graph){0};
}

double graph_cost(const struct graph *graph, const struct machine *machine, const int *order)
{
  double cost = 0;
  for (int vertex = 0; vertex < graph->vertices; vertex++)
    FOR_EACH_ARC (arc, graph, vertex)
      if (graph->neighbour[arc] < vertex)
        cost += graph->weight[arc] *
                machine_distance(machine, order[vertex], order[graph->neighbour[arc]]);
  return cost;
}

double graph_vertex_cost(const struct graph *graph, const struct machine *machine, const int *order,
                         int vertex)
{
  double cost = 0;
  FOR_EACH_ARC (arc, graph, vertex)
    cost +=
        graph->weight[arc] * machine_distance(machine, order[vertex], order[graph->neighbour[arc]]);
  return cost;
}

int graph_pad(struct graph *graph, int vertices)
{
  REQUIRE(graph->vertices <= vertices, ERROR_ARG,
          "the graph has %d vertices, but the job has only %d ranks", graph->vertices, vertices);
  size_t capacity = 0;
  RESERVE(graph->first_arc, capacity, (size_t)vertices + 1);
  for (; graph->vertices < vertices; graph->vertices++)
    graph->first_arc[graph->vertices + 1] = graph_arcs(graph);
  return 0;
}

int graph_check_size(const struct graph *graph, const struct machine *machine)
{
  REQUIRE(graph->vertices == machine->ranks, ERROR_ARG,
          "the graph has %d vertices, but the job has %d ranks", graph->vertices, machine->ranks);
  return 0;
}

double graph_edge_weight(const struct graph *graph, int from, int to)
{
  size_t arc = 0;
  return arc_find(graph, from, to, &arc) ? graph->weight[arc] : 0;
}

double graph_edge_sent(const struct graph *graph, int from, int to)
{
  size_t arc = 0;
  return arc_find(graph, from, to, &arc) ? graph_arc_sent(graph, arc) : 0;
}

double graph_weight(const struct graph *graph)
{
  double sum = 0;
  for (size_t arc = 0; arc < graph_arcs(graph); arc++)
    sum += graph->weight[arc];
  return sum / 2;
}

int edge_list_add(struct edge_list *list, int from, int to, double weight)
{
  RESERVE(list->edges, list->capacity, list->count + 1);
  list->edges[list->count++] = (struct graph_edge){from, to, weight};
  return 0;
}

void edge_list_destroy(struct edge_list *list)
{
  free(list->edges);
  *list = (struct edge_list){0};
}

int graph_add_messages(struct graph *graph, const struct edge_list *messages)
{
  ALLOCATE(graph->messages, 1);
  return graph_create_directed(graph->vertices, messages->edges, messages->count, graph->messages);
}

static int list_arcs(const struct graph *graph, double factor, struct edge_list *list)
{
  for (int vertex = 0; graph && vertex < graph->vertices; vertex++)
    FOR_EACH_ARC (arc, graph, vertex)
      TRY(edge_list_add(list, vertex, graph->neighbour[arc],
                        LESSER(factor * graph_arc_sent(graph, arc), GRAPH_MOST_WEIGHT)));
  return 0;
}

int graph_weigh_messages(const struct graph *graph, double bytes, struct graph *weighed)
{
  AUTO(edge_list_destroy) struct edge_list list = {0};
  TRY(list_arcs(graph, 1, &list));
  TRY(list_arcs(graph->messages, bytes, &list));
  return graph_create_directed(graph->vertices, list.edges, list.count, weighed);
}

int graph_select(const struct graph *whole, int count, const int *members, struct graph *part)
{
  AUTO(edge_list_destroy) struct edge_list list = {0};
  AUTO_FREE int *index = NULL; /* by vertex: 1 + its index among the members, or 0 */
  ALLOCATE(index, whole->vertices);
  for (int i = 0; i < count; i++) {
    index[members[i]] = i + 1;
    FOR_EACH_ARC (arc, whole, members[i])
      if (index[whole->neighbour[arc]])
        TRY(edge_list_add(&list, i, index[whole->neighbour[arc]] - 1, whole->weight[arc]));
  }
  return graph_create(count, list.edges, list.count, part);
}
