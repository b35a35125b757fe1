/* Of the orders that cost about as much as a mapper's, one that is close to the given order. */
#ifndef REMAP_REMAP_MAP_FEWEST_MOVES_H
#define REMAP_REMAP_MAP_FEWEST_MOVES_H

#include "remap/graph/graph.h"

/* Brings vertex v back towards rank v, and then lets the vertices ascend inside each host. If
 * order[0] is 0, it stays so. */
int order_move_fewest(const struct machine *machine, const struct graph *graph, int *order);

#endif
