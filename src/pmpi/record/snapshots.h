/* Bringing the ranks' counts to rank 0, so that a job that is killed leaves most of them behind.
 * Each rank posts a snapshot at growing times, and nobody waits until the end. */
#ifndef REMAP_PMPI_RECORD_SNAPSHOTS_H
#define REMAP_PMPI_RECORD_SNAPSHOTS_H

#include "pmpi/record/counters.h"

/* As counters_take_snapshot(), with the times. */
typedef struct snapshot *snapshot_taker(void);

/* Rank 0 gives it each rank's latest snapshot; or NULL for one that has not yet sent any. */
typedef void snapshots_user(struct snapshot *const *by_rank, bool is_final);

/* Collective over a private communicator with the ranks of the program's world; fails on all ranks
 * or on none. */
int snapshots_start(MPI_Comm comm, snapshot_taker *take, snapshots_user *use);

/* Drives MPI's progress, but never waits. Returns the time on clock_nanoseconds() at which it next
 * has work. Only one thread at a time may call these. */
long long snapshots_poll(long long now);

/* Collective. If the flows are more than a graph file may hold, each rank gives its heaviest, and
 * rank 0 warns. */
void snapshots_finish(void);

#endif
