/* Counts, and times if asked, the calls that the program makes through the interceptors. */
#ifndef REMAP_PMPI_RECORD_RECORDER_H
#define REMAP_PMPI_RECORD_RECORDER_H

#include "pmpi/intercept/world.h"
#include "remap/graph/graph.h"
#include "report/whole_program.h"

#include <mpi.h>

/* Local, and only for MPI_Init. */
void recorder_start(struct interceptors *interceptors, bool timed);

/* The layer tells that it has itself run the collective that this thread is in. */
void recorder_note_taken(void);

/* Gives rank 0 the job's traffic, in the ranks of the program's world, and the sums over all ranks.
 * Collective over a private communicator with those ranks; fails on all of them or on none. */
int recorder_stop(MPI_Comm comm, struct graph *traffic, struct call_totals *totals);

#endif
