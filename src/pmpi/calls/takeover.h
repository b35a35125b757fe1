/* The program's collectives. Both functions return an MPI code, which the error handler has seen.
 */
#ifndef REMAP_PMPI_CALLS_TAKEOVER_H
#define REMAP_PMPI_CALLS_TAKEOVER_H

#include "pmpi/comm/state.h"

/* Runs the call or passes it on; with a `request`, in its nonblocking form. */
int takeover_call(const struct call *call, MPI_Comm comm, MPI_Request *request);

/* Runs a task that the memo of the state's wrapper has given. */
int takeover_repeat(struct state *state, struct task *task);

#endif
