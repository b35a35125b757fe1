/* A communicator that stands in for MPI_COMM_WORLD. The program keeps its handle, and the
 * interceptors replace that on its way into the MPI library. */
#ifndef REMAP_PMPI_PLACE_WORLD_H
#define REMAP_PMPI_PLACE_WORLD_H

#include "pmpi/intercept/world.h"

#include <mpi.h>

/* Fails, naming the cause, if some call could reach the MPI library without passing the
 * interceptors. Local. */
int interceptors_check_coverage(const struct interceptors *interceptors);

/* Makes `comm` the world from now on, and takes it over. It must have the world's processes.
 * Local, and only for MPI_Init, when no other thread is in MPI. */
void world_replace(struct interceptors *interceptors, MPI_Comm comm, int *order);

#endif
