/* Which calls are copied by the kernel, straight from rank to rank, and not through shared memory.
 */
#ifndef REMAP_ROUTE_COPYING_ONCE_H
#define REMAP_ROUTE_COPYING_ONCE_H

#include "route/selection.h"

enum {
  /* A vector or block of up to this size stays in the cores' caches, and is faster through shared
   * memory. Tuned. It is the bound of a size class. */
  COPIED_TWICE_BYTES_MOST = 896 << 10,
  /* More readers of the same bytes do better to share one copy of them in shared memory. */
  SINGLE_COPY_READERS_MOST = 2
};

/* Each block must be a message of its own. A reduction reads its operand in shared memory, and so
 * copies only once as it is. */
static inline bool selection_copies_once(const struct selector *selector,
                                         const struct cost_summary *summary, size_t bytes)
{
  const struct selection_key *key = &selector->key;
  const struct collective_traits *traits = &collective_traits[key->collective];
  if (bytes <= COPIED_TWICE_BYTES_MOST || !key->shared || key->alone || key->spec.segment ||
      traits->reduces || !summary->one_host || summary->largest_message != 1)
    return false;
  const bool same_for_all = traits->to == PARTY_ALL && traits->layout != LAYOUT_PAIRS;
  return !same_for_all || selector->machine->ranks - 1 <= SINGLE_COPY_READERS_MOST;
}

/* A request cannot fall back with the other ranks, so it leaves such blocks to MPI's single copy.
 */
static inline bool selection_leaves_copy_to_mpi(const struct selection_key *key, size_t bytes)
{
  const struct collective_traits *traits = &collective_traits[key->collective];
  return key->alone && bytes > COPIED_TWICE_BYTES_MOST && !traits->reduces &&
         traits->layout != LAYOUT_VECTOR;
}

#endif
