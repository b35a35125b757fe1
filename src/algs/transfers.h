/* The steps of one round, gathered into its messages. The cost model and the compiler both read a
 * schedule through these, so they agree on what a message is. */
#ifndef REMAP_ALGS_TRANSFERS_H
#define REMAP_ALGS_TRANSFERS_H

#include "algs/schedule.h"

struct transfer {
  int peer;       /* in the round's first turn */
  int first_step; /* counted from the round's first */
  int blocks;
  bool sends;
  bool scattered; /* its blocks are not one run, so it is packed on the way */
  bool again;     /* it has the same blocks as the send before it, and neither is a copy */
};

/* Starts zeroed, and keeps its memory from one round to the next. */
struct transfers {
  struct transfer *items; /* owned; the sends, then the receives, each by their first steps */
  int count, sends;
  int send_shift; /* of the sends' peers in each further turn */
  int *next_step; /* owned; by step: the next of the same transfer, or -1 */
  int *table;     /* owned; a hash table by peer and direction: 1 + a transfer's index, or 0 */
  int table_bits;
  size_t capacity, step_capacity, table_capacity;
};

/* Replaces the list by that of the schedule's steps from `first` up to `end`. */
int transfers_list(const struct schedule *schedule, size_t first, size_t end,
                   struct transfers *transfers);
void transfers_destroy(struct transfers *transfers);

#endif
