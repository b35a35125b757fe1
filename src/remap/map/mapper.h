/* Mappers fill order[position] with a rank, one to one. All but Scotch give the same order on every
 * rank, so they need no communication. `root` is the rank that must fill position 0, or -1. */
#ifndef REMAP_REMAP_MAP_MAPPER_H
#define REMAP_REMAP_MAP_MAPPER_H

#include "algs/pattern.h"
#include "remap/graph/graph.h"
#include "remap/graph/grid.h"
#include "remap/map/mapper_table.h"
#include "topo/machine.h"

/* Puts the pattern's heaviest edges on the closest cores, without building its graph. Not for
 * PATTERN_GIVEN. O(p log p) at most. */
int heuristic_map(const struct machine *machine, enum pattern pattern, int radix, int root,
                  int *order);

/* Its order for the first root on a machine whose nodes fit the pattern's blocks; on others, a
 * little worse. A few passes over the ranks. */
int heuristic_map_roughly(const struct machine *machine, enum pattern pattern, int radix,
                          int *order);

/* Scotch's static mapping alone, checked and repaired to be one to one. */
int scotch_map(const struct machine *machine, const struct graph *graph, int root, int *order);

/* Lowers graph_cost() of `order` by swaps, within a counted budget. A root stays in place, and
 * only ranks of equal `kinds` trade vertices, unless that is NULL. */
int refine_order(const struct machine *machine, const struct graph *graph, int root,
                 const uint64_t *kinds, int *order);

/* Whether Scotch is usable, and the graph is within the work budget. */
bool scotch_is_affordable(const struct graph *graph);

/* Whether the machine's tree looks the same from both ranks. O(p). */
bool roots_are_alike(const struct machine *machine, int rank_a, int rank_b);

/* Derives the order for another root in O(p). If the roots are alike, it costs what `order` does;
 * if not, it may split a host. */
int order_move_root(const struct machine *machine, const int *order, int root, int *moved);

/* Our own mapper for any graph: multilevel bisection down the machine's tree, within a counted
 * budget. With `improve`, it starts from `order`, which has the root in place, and leaves it no
 * worse. */
int partition_map(const struct machine *machine, const struct graph *graph, int root, bool improve,
                  int *order);

/* The same with `improve`, and a larger budget for small graphs. */
int partition_improve_thoroughly(const struct machine *machine, const struct graph *graph, int root,
                                 int *order);

/* A graph with one vertex for each rank, and what else is known of it. Borrows everything. */
struct mapping_problem {
  const struct machine *machine;
  const struct graph *graph;
  enum pattern pattern;    /* PATTERN_GIVEN where no heuristic knows the graph */
  int radix;               /* of the pattern */
  const struct grid *grid; /* if the graph is grid_graph()'s; else NULL */
  int root;
  bool without_scotch; /* every rank then finds the same order */
};

/* The grid's or the pattern's heuristic; with neither, the vertices in a line. Reads no graph. */
int problem_map_heuristically(const struct mapping_problem *problem, int *order);

/* The whole of `auto`: the heuristic, then partition_map(), Scotch and refinement until the lower
 * bound is met. The order costs no more than the given one, which counts up from the root and wins
 * ties. *author tells whose it is, and may be NULL. */
int auto_map(const struct mapping_problem *problem, int *order, enum mapper *author);

#endif
