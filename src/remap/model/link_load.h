/* The bytes that cross each link of a machine, and the link that takes longest to carry its own.
 * A link joins a node of the machine's tree to its parent, and carries both directions at once. */
#ifndef REMAP_REMAP_MODEL_LINK_LOAD_H
#define REMAP_REMAP_MODEL_LINK_LOAD_H

#include "remap/model/cost.h"

struct link_loads {
  const struct machine *machine; /* borrowed */
  struct link_load {
    double out, in;          /* bytes that leave the node, and that enter it */
  } * by_node;               /* owned */
  struct link_load *by_rank; /* owned; on its NIC; NULL unless hosts have several */
};

struct busiest_link {
  int node;       /* below the link; -1 if no link carries anything */
  bool inward;    /* its busier direction */
  double bytes;   /* in that direction */
  double seconds; /* that they take at the link's rate */
  bool is_nic;    /* it is not the link above `node`, but the NIC of the rank there */
};

int link_loads_create(const struct machine *machine, struct link_loads *loads);
void link_loads_destroy(struct link_loads *loads);

/* O(depth). */
void link_loads_add(struct link_loads *loads, int from_rank, int to_rank, double bytes);

/* Every rank sends `bytes` to every other. O(nodes). */
void link_loads_add_all_pairs(struct link_loads *loads, double bytes);

/* Of equally busy links, the first in the tree. */
struct busiest_link link_loads_busiest(const struct link_loads *loads, const struct links *links);

/* With rank order[v] at vertex v, or rank v if `order` is NULL. A weight is bytes. */
int graph_busiest_link(const struct graph *graph, const struct machine *machine, const int *order,
                       const struct links *links, struct busiest_link *busiest);

#endif
