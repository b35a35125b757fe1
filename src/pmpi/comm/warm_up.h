/* A communicator's warm-up: its calls are counted and passed on until planning for it would be
 * repaid. All ranks must end it in the same call. */
#ifndef REMAP_PMPI_COMM_WARM_UP_H
#define REMAP_PMPI_COMM_WARM_UP_H

#include "pmpi/comm/state.h"

/* Counts a call, unless it is invalid, and sets the communicator up when that is due and can be
 * done in this call. FALLBACK_NONE means that the call is to be taken. */
enum fallback_reason warm_up_count(struct state *state, const struct call *call, bool blocking);

#endif
