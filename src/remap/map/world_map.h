/* An order for a whole program's ranks. Process order[r], counted as launched, becomes rank r. */
#ifndef REMAP_REMAP_MAP_WORLD_MAP_H
#define REMAP_REMAP_MAP_WORLD_MAP_H

#include "remap/model/link_load.h"

#include <stdint.h>

/* What the model says of one order. */
struct order_rating {
  double cost; /* graph_cost() */
  struct busiest_link busiest;
  double level_bytes[LEVEL_COUNT]; /* that leave the objects of each level */
};

int order_rate(const struct graph *graph, const struct machine *machine, const int *order,
               const struct links *links, struct order_rating *rating);

/* Its busiest link is no slower, and that link or the cost gains at least a percent. */
bool order_is_faster(const struct order_rating *order, const struct order_rating *than);

/* In both, process 0 stays rank 0, and only processes of equal `kinds` trade places. */
int world_shuffle(int ranks, const uint64_t *kinds, uint64_t seed, int *order);

/* Leaves the given order, which counts up from 0, unless it finds one that is faster by bytes and
 * messages, and no slower if messages count for little. It moves no more processes than pays,
 * and minds the GPUs and NICs as devices/devices.h says. */
int world_map(const struct graph *traffic, const struct machine *machine, const uint64_t *kinds,
              const struct links *links, int *order);

int order_count_moved(int ranks, const int *order);

#endif
