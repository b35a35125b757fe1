/* Counts, and times if asked, the calls that the program makes through the interceptors. */
#ifndef REMAP_PMPI_RECORD_RECORDER_H
#define REMAP_PMPI_RECORD_RECORDER_H

#include "pmpi/intercept/world.h"
#include "pmpi/record/snapshots.h"

/* For MPI_Init, and collective as snapshots_start() is. It counts nothing for `delay` seconds. */
int recorder_start(MPI_Comm comm, struct interceptors *interceptors, bool timed, double delay,
                   snapshots_user *use);

/* The layer tells that it has itself run the collective that this thread is in. */
void recorder_note_taken(void);

/* Collective. */
void recorder_stop(void);

#endif
