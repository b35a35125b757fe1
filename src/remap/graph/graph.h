/* Who talks to whom, and how much: an undirected graph on positions, without loops. */
#ifndef REMAP_REMAP_GRAPH_GRAPH_H
#define REMAP_REMAP_GRAPH_GRAPH_H

#include "topo/machine.h"

#include <stddef.h>

/* No sum of weights times distances can then overflow. */
#define GRAPH_MOST_WEIGHT 1e100

struct graph_edge {
  int from, to;
  double weight;
};

/* Owns its arrays. Vertex v's arcs are first_arc[v] up to first_arc[v + 1]; each edge is two
 * arcs. */
struct graph {
  int vertices;
  size_t *first_arc;
  int *neighbour;
  double *weight;
  double *sent; /* the part of the weight that flows along the arc; NULL if that is always half */
  struct graph *messages; /* of a recording: how many carried those bytes; or NULL */
  const char *warning;    /* static; why its file may have been misread, or NULL */
};

#define FOR_EACH_ARC(arc, graph, vertex)                                                           \
  for (size_t arc = (graph)->first_arc[vertex]; (arc) < (graph)->first_arc[(vertex) + 1]; (arc)++)

/* Adds up repeated edges and both directions; drops loops and edges of no weight. */
int graph_create(int vertices, const struct graph_edge *edges, size_t edge_count,
                 struct graph *graph);

/* The same, but it also keeps how much of each edge flows which way. */
int graph_create_directed(int vertices, const struct graph_edge *edges, size_t edge_count,
                          struct graph *graph);
void graph_destroy(struct graph *graph);

/* The sum over edges of weight times distance, with rank order[v] at vertex v. */
double graph_cost(const struct graph *graph, const struct machine *machine, const int *order);

/* The same over one vertex's edges. */
double graph_vertex_cost(const struct graph *graph, const struct machine *machine, const int *order,
                         int vertex);

/* Adds idle vertices, so that a graph smaller than the job can be mapped. */
int graph_pad(struct graph *graph, int vertices);

/* Mappers need one vertex for each rank. */
int graph_check_size(const struct graph *graph, const struct machine *machine);

/* 0 if there is no such edge. O(log degree), since graph_create() lists neighbours ascending. */
double graph_edge_weight(const struct graph *graph, int from, int to);

/* The part of that weight that flows from `from` to `to`. */
double graph_edge_sent(const struct graph *graph, int from, int to);

static inline double graph_arc_sent(const struct graph *graph, size_t arc)
{
  return graph->sent ? graph->sent[arc] : graph->weight[arc] / 2;
}

/* The sum of the edges' weights. */
double graph_weight(const struct graph *graph);

static inline size_t graph_arcs(const struct graph *graph)
{
  return graph->first_arc[graph->vertices];
}

/* A growing list of edges for graph_create(). Starts zeroed. */
struct edge_list {
  struct graph_edge *edges; /* owned */
  size_t count, capacity;
};

int edge_list_add(struct edge_list *list, int from, int to, double weight);
void edge_list_destroy(struct edge_list *list);

/* Gives a graph its `messages`. */
int graph_add_messages(struct graph *graph, const struct edge_list *messages);

/* A copy in which each message weighs so many more bytes. */
int graph_weigh_messages(const struct graph *graph, double bytes, struct graph *weighed);

/* The edges among some vertices, which become 0, 1, and so on. */
int graph_select(const struct graph *whole, int count, const int *members, struct graph *part);

#endif
