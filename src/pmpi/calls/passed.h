/* The latest call of each collective that was passed on. The next one like it is passed on without
 * being described and routed, which would take as long as a short call itself. */
#ifndef REMAP_PMPI_CALLS_PASSED_H
#define REMAP_PMPI_CALLS_PASSED_H

#include "core/adapt.h"
#include "run/datatype/basic.h"

#include <limits.h>

/* All that a call's route depends on. */
struct passed_key {
  MPI_Count count; /* of all blocks; negative if that does not tell enough */
  MPI_Datatype type;
  MPI_Op op;
  unsigned grants; /* the router's, which grow as it learns more */
};

struct passed_call {
  struct passed_key key;
  enum reason reason;
  struct contest *contest; /* borrowed; whose reason it is, or NULL */
};

static inline struct passed_key passed_key_of(const struct call *call, int rank,
                                              const struct router *router)
{
  const struct side *side = &call->sides[call_telling_side(call, rank)];
  struct passed_key key = {0, MPI_BYTE, call->op, router->grants};
  if (collective_traits[call->collective].sizes_unknown)
    return key;
  key.type = side->type;
  key.count = side->varies && !side->counts ? -1 : side->count;
  for (int block = 0; side->varies && key.count >= 0 && block < router->ranks; block++) {
    const MPI_Count count = side_count(side, block);
    key.count = count > 0 && count <= INT_MAX ? key.count + count : -1;
  }
  return key;
}

/* Why a call with this key is passed on; or REASON_NONE if it must be routed. */
static inline enum reason passed_recall(const struct passed_call *known, struct passed_key key,
                                        bool is_blocking)
{
  if (key.count != known->key.count || key.type != known->key.type || key.op != known->key.op ||
      key.grants != known->key.grants)
    return REASON_NONE;
  return known->contest ? adapt_reason(known->contest, is_blocking) : known->reason;
}

/* For a call that has been described. Handles of derived types are reused, and a warm-up counts. */
static inline void passed_remember(struct passed_call call, struct passed_call *known)
{
  if (call.reason && call.reason < REASON_WARMING_UP && call.key.count >= 0 &&
      datatype_find_named(call.key.type))
    *known = call;
}

#endif
