/* Arguments against the standard, which must fare as they do without us. */
#ifndef REMAP_PMPI_CALLS_ARGUMENTS_H
#define REMAP_PMPI_CALLS_ARGUMENTS_H

#include "core/comm.h"

/* Asks the MPI library in which calls it refuses one buffer as both input and output. It changes
 * the world's error handler for a moment, so the program must not be running yet. */
void arguments_probe_aliasing(void);

/* Whether the MPI library refuses a call whose two buffers are the same. */
bool arguments_are_refused_as_aliased(const struct call *call, int rank);

/* For a call in which this rank's own block has two sizes, which the other ranks cannot know. Makes
 * it a valid one if MPI libraries let it pass, and else gives ERROR_COUNT. */
int arguments_mend_mismatch(remap_comm comm, struct call *call);

/* Changes a root's call that cannot be mended, so that it can take its part before it fails. A
 * gather's blocks go to *discarded, if that is not NULL, which the caller frees. */
int arguments_keep_in_step(remap_comm comm, struct call *call, char **discarded);

/* Whether an error of the MPI library means that it sent and received nothing. */
bool arguments_were_refused(int code);

#endif
