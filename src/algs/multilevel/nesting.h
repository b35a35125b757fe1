/* How the machine's tree divides an order. Each level of the tree cuts the positions into *parts*:
 * the longest runs whose neighbours meet in a lower node. */
#ifndef REMAP_ALGS_MULTILEVEL_NESTING_H
#define REMAP_ALGS_MULTILEVEL_NESTING_H

#include "topo/tree.h"

struct nesting_level {
  int parts;
  int *first_position; /* owned; by part, with one more for the end; NULL if each is one position */
};

/* From the highest level down to single positions. Each has more parts than the one before. */
struct nesting {
  int size;
  int count;
  int network_levels; /* so many of them cut between hosts */
  bool has_nic_level; /* the next cuts between the NICs of a host */
  struct nesting_level levels[TREE_MAX_PATH + 2];
};

/* `order` gives each position's rank. O(positions). */
int nesting_create(const struct machine *machine, const int *order, struct nesting *nesting);
void nesting_destroy(struct nesting *nesting);

#endif
