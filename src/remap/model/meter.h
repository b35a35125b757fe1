/* Measures an algorithm's messages on a machine, round by round. Each position of a sample loads
 * its own core and the links above it, with what it sends and what it receives. */
#ifndef REMAP_REMAP_MODEL_METER_H
#define REMAP_REMAP_MODEL_METER_H

#include "algs/transfers.h"
#include "remap/model/cost.h"
#include "topo/tree.h"

enum { DEPTHS_MOST = TREE_MAX_PATH + 2 };

/* The blocks on a link, from the positions measured so far. */
struct load {
  int visit; /* the link's; the figures of an earlier visit are stale */
  double blocks[2];
};

/* The link from a node of the position at hand to its parent. */
struct link {
  int node, end; /* its subtree */
  double pairs;  /* of a rank below it and one that is not */
  double per_byte;
  double latency;  /* from the leaf up to the parent */
  bool remote;     /* that way leaves the host */
  struct load all; /* over all rounds */
};

/* The worst of one round so far. */
struct worst {
  int repeat;
  double latency, overhead, per_block, core, core_one_way, core_in;
  double per_block_remote; /* on links between hosts */
  double per_block_alone;  /* if no position of the sample stood for others */
  /* Of the first path's sends, inside hosts and between them. */
  int sends[2];
  double weight[2];
};

/* Owns its arrays. */
struct meter {
  const struct machine *machine;
  const int *order;
  struct links model;
  bool shared;
  bool complete; /* the sample is */
  bool pairs;    /* the layout is LAYOUT_PAIRS */
  bool direct;   /* and a sample stands for hosts that exchange all their blocks in one round */
  struct cost_summary *summary;
  double host_latency[LEVEL_BIT(LEVEL_HOST)]; /* by the levels that a message leaves */
  struct transfers transfers;

  int depths, visits, path;
  struct link links[DEPTHS_MOST]; /* by depth */
  int leaf_depth, host_depth;
  struct link nic; /* if hosts have several; its `node` is its number, and its loads have depth 0 */
  int nic_host_visit;

  int rounds;
  int *seen_as; /* by round: 1 + an index into the next two, or 0 */
  struct worst *seen;
  struct load *loads; /* by seen round, then by depth */
  size_t seen_count, seen_capacity, load_capacity;
  /* Over the first path, with its weights: the positions, and the blocks that they send and receive
   * across hidden groups. */
  double weight, hidden_crossings;
  double link_per_block, most_copied, most_combined;
};

/* The caller has set the fields from `machine` to `summary` but for `model`, and zeroed the rest.
 */
void meter_init(struct meter *meter, const struct links *links);
void meter_destroy(struct meter *meter);

/* Positions come in the sample's order. Also raises the summary's peaks and counts. */
int meter_add_position(struct meter *meter, const struct sampled *item,
                       const struct schedule *schedule);

/* By what a position sends inside its host in a round. The same blocks are written once for
 * many. */
void meter_raise_peaks(const struct transfers *transfers, const struct machine *machine,
                       const int *order, int position, struct cost_summary *summary);

#endif
