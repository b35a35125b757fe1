/* Plans as a live job would, through the library's own cache, in one process and without MPI. */
#ifndef REMAP_TOOLS_REMAP_PLANNER_PLANNER_H
#define REMAP_TOOLS_REMAP_PLANNER_PLANNER_H

#include "cache/cache.h"
#include "route/route.h"
#include "tools/remap/planner/subject.h"

/* One machine under one mapper. It remembers its ratings and mappings, and must not move. */
struct planner {
  struct policy policy; /* a copy that borrows the original's arrays */
  struct cache cache;
  struct router router; /* without its policy */
};

/* What would run. Starts zeroed. */
struct outcome {
  int *order; /* owned */
  enum mapper author;
  double seconds; /* predicted; NAN for a call that is left to the MPI library */
  double mapping_seconds;

  /* Of a call. */
  struct variant variant;        /* has no algorithm if the call is left to the MPI library */
  struct algorithm_spec exactly; /* asks for this variant again */
  bool left_to_auto;             /* no flag, setting or rule names its algorithm */
  bool mappable;                 /* Scotch, or any mapper of graphs, has a say in its order */
  char algorithm[64], reason[256];
  const char *warning; /* static; or NULL */
  size_t fragment, segment;
};

/* Borrows the policy and the machine. */
void planner_init(const struct settings *settings, const struct policy *policy,
                  const struct machine *machine, enum mapper mapper, struct planner *planner);
void planner_destroy(struct planner *planner);

/* Replaces what the outcome held. */
int planner_plan(struct planner *planner, const struct subject *subject, struct outcome *outcome);
void outcome_destroy(struct outcome *outcome);

/* One round of MPI messages along all edges, both ways, of blocks in proportion to the weights. */
int planner_summarise_graph(const struct planner *planner, const struct graph *graph,
                            const int *order, struct cost_summary *summary);

#endif
