/* Settings belong to the job that was launched, not to the programs that it starts. */
#ifndef REMAP_PMPI_INHERITANCE_H
#define REMAP_PMPI_INHERITANCE_H

#include <mpi.h>

/* Unsets the settings' variables that any rank has inherited from another job. Collective. */
void inherited_settings_drop(MPI_Comm comm);

#endif
