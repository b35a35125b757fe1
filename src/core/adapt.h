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

/* Ends the timing of a task that is a trial. */
void adapt_end_trial(struct task *task);

/* Why the drop-in should pass a call on, by what has been measured; or REASON_NONE. Unless MPI
 * refuses the call, it must then count it in *contest, if that is not NULL. */
enum reason adapt_find_reason(remap_comm comm, const struct call_traits *traits,
                              struct contest **contest);

#endif
