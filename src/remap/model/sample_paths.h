/* The leaves from which a sample's paths start. A path ends below the nodes of earlier ones. */
#ifndef REMAP_REMAP_MODEL_SAMPLE_PATHS_H
#define REMAP_REMAP_MODEL_SAMPLE_PATHS_H

#include "topo/machine.h"

enum { PATHS_MOST = 48 };

struct paths {
  const struct machine *machine; /* borrowed */
  int count;
  int ranks[PATHS_MOST];
};

/* Adds a path from `rank`, if there is room and no path goes through its node of that level. */
void paths_add(struct paths *paths, int rank, enum level level);

/* Adds paths through the smallest and the largest node of a level, from LEVEL_HOST up, that are
 * unlike all that have one. */
void paths_add_extremes(struct paths *paths, enum level level);

/* Those of the leaf switches, then one of each other size, and then the rest. */
void paths_add_switches(struct paths *paths);

/* Whether one of the first `count` paths goes through this node. */
bool paths_visit(const struct paths *paths, int count, int node);

/* Whether one of them goes through a node of the same size and levels. */
bool paths_visit_alike(const struct paths *paths, int count, int node);

#endif
