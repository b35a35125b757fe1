/* Letting a program's own calls decide among the routes (route/contest.h). */
#ifndef REMAP_CORE_ADAPT_H
#define REMAP_CORE_ADAPT_H

#include "core/comm.h"

/* The contest that a call takes part in or follows, or NULL. Its route must be a schedule. */
struct contest *adapt_find(remap_comm comm, const struct call_traits *traits);

/* The key by which the call runs one of our contenders. */
struct selection_key adapt_key(remap_comm comm, const struct call_traits *traits,
                               const struct contest *contest, int contender);

/* Prepares a task whose route is a schedule, for the model's choice, a trial or the winner. In a
 * trial the ranks first wait for one another. */
int adapt_prepare(remap_comm comm, struct task *task);

/* For a task with a contest, once it has run. A call that was refused does not count, since the
 * other ranks still wait for it. */
void adapt_end_call(struct task *task);

/* The contest that may send one of the drop-in's calls to the MPI library, or NULL. */
struct contest *adapt_find_for_drop_in(remap_comm comm, const struct call_traits *traits);

/* Why it does so now, or REASON_NONE. Unless MPI refuses a blocking call, the caller must then
 * count it. Where the bits must stay, the MPI library is no contender, and so is not preferred. */
static inline enum reason adapt_reason(const struct contest *contest, bool is_blocking)
{
  if (!contest->looks || !contest->prefers_native || (is_blocking && contest->calls_left <= 0))
    return REASON_NONE;
  return contest_keeps_native(contest)           ? REASON_MEASURED
         : !is_blocking && contest->gains_little ? REASON_NO_GAIN
                                                 : REASON_NONE;
}

#endif
