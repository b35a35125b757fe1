/* The time that one communicator spends in native collectives, and what we would save of it. */
#ifndef REMAP_PMPI_COMM_OBSERVATION_H
#define REMAP_PMPI_COMM_OBSERVATION_H

#include "core/comm.h"

struct observation {
  struct remap_comm_s planning_wrapper; /* see planning_wrapper_create() */
  double seconds[COLLECTIVE_COUNT][SIZE_CLASSES];
};

int observation_create(MPI_Comm comm, struct observation **observation);

/* Adds the predicted gain to the report, and frees the observation. Local. */
void observation_conclude(struct observation *observation);

#endif
