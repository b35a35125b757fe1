/* Summing the ranks' snapshots, any of which may be NULL. */
#ifndef REMAP_PMPI_RECORD_TRAFFIC_H
#define REMAP_PMPI_RECORD_TRAFFIC_H

#include "pmpi/record/counters.h"
#include "remap/graph/graph.h"

/* Starts zeroed. Both graphs have their messages. */
struct traffic {
  struct graph all, movable; /* the second without the fitted bytes */
  double fitted_bytes;
};

int traffic_create(int ranks, struct snapshot *const *by_rank, struct traffic *traffic);
void traffic_destroy(struct traffic *traffic);

/* Fills in the totals, the division of the time, and the late ranks. */
void traffic_divide_time(int ranks, struct snapshot *const *by_rank,
                         struct report_program *program);

#endif
