/* Fitting the order of a whole program's ranks to the hosts' GPUs and NICs. Process order[r]
 * becomes rank r. Process 0 stays rank 0, and only processes of equal `kinds` trade places. */
#ifndef REMAP_REMAP_MAP_DEVICES_DEVICES_H
#define REMAP_REMAP_MAP_DEVICES_DEVICES_H

#include "remap/graph/graph.h"

/* Programs choose a GPU by `rank % count`, by their rank within the host, or by the launcher's
 * local rank. It mends the order until each host's GPUs are as evenly used in all three ways as
 * they were, and then keeps each process's GPU as near as it was, where that costs little. */
int order_fit_gpus(const struct machine *machine, const struct graph *graph, const uint64_t *kinds,
                   int *order);

/* Trades places inside hosts until their NICs carry about equally much. Only for a machine with
 * `nic_of`. */
int order_spread_over_nics(const struct machine *machine, const struct graph *graph,
                           const uint64_t *kinds, int *order);

#endif
