/* Filling and emptying an operation's mirrors while it runs, a few fragments at a time. */
#ifndef REMAP_RUN_MEMORY_STAGING_H
#define REMAP_RUN_MEMORY_STAGING_H

#include "run/memory/mirror.h"

struct operation;
struct stage;

struct staging {
  struct staged_area {
    const struct mirror *mirror; /* borrowed; NULL unless the area is copied in this way */
    int blocks;
    enum mirror_way way;
  } areas[2];             /* AREA_INPUT and AREA_OUTPUT */
  size_t fetched, stored; /* bytes of each block, in the order of the fragments */
};

/* Before a stage's first round. It waits for that fragment's inputs, and sends the results of
 * finished fragments on their way. */
int staging_advance(const struct operation *operation, const struct stage *stage);

/* Queues the results that are left. */
int staging_finish(const struct operation *operation);

#endif
