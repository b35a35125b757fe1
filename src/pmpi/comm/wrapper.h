/* Wrappers for the program's communicators. None has an MPI communicator of its own: making one in
 * the middle of a run could meet a creation that the program has pending. All send on the layer's,
 * each under its own tags, and settle things by blocking collectives on the program's communicator,
 * inside a call of the program's in which all ranks wait for one another anyway. */
#ifndef REMAP_PMPI_COMM_WRAPPER_H
#define REMAP_PMPI_COMM_WRAPPER_H

#include "core/comm.h"

/* The tags that one wrapper takes of the layer's communicator. The world's are the first. */
int wrapper_count_tags(void);

/* Local. False if some process is of another world. `world_ranks` may be NULL. */
bool wrapper_find_world_ranks(MPI_Comm comm, int size, int *world_ranks);

/* Collective. `first_tag` starts tags that no other wrapper of this process receives on, or is
 * negative if there are none; `world_ranks` is NULL for lack of memory. Gives a wrapper, or the
 * reason for none, alike on all ranks. */
enum reason wrapper_create(MPI_Comm comm, const int *world_ranks, int first_tag,
                           remap_comm *wrapper);
void wrapper_destroy(remap_comm wrapper); /* which may be NULL */

/* Whether it could serve another communicator, of these ranks. */
bool wrapper_has_ranks(remap_comm wrapper, int size, const int *world_ranks);

/* Lets go of the shared memory that the world's wrapper made for all. */
void wrapper_stop(void);

/* Makes a *planning wrapper*: fills a zeroed one with the policy and the machine alone, for work
 * that sends nothing of ours. Local. */
int planning_wrapper_create(MPI_Comm comm, remap_comm planning_wrapper);
void planning_wrapper_destroy(remap_comm planning_wrapper);

/* Whether all of a communicator's processes belong to our world. Local. */
bool wrapper_is_possible(MPI_Comm comm);

#endif
