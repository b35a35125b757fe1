/* The order for an application's grid or graph, as the `mapper` setting wants it. */
#ifndef REMAP_ROUTE_TOPOLOGY_MAP_H
#define REMAP_ROUTE_TOPOLOGY_MAP_H

#include "remap/map/mapper.h"
#include "route/policy.h"

/* The problem has no root. A grid's graph may be NULL, and is then built if it is needed. *author
 * tells whose order it is. */
int topology_map(const struct policy *policy, const struct mapping_problem *problem, int *order,
                 enum mapper *author);

#endif
