/* Choosing the world's order in a running job. */
#ifndef REMAP_PMPI_PLACE_ORDER_H
#define REMAP_PMPI_PLACE_ORDER_H

#include "remap/map/world_map.h"
#include "report/whole_program.h"

#include <mpi.h>

/* Only processes of one kind may trade places. */
struct kinds {
  uint64_t *by_rank; /* owned */
  struct difference difference;
};

uint64_t hash_own_executable(void);

/* Gives them to rank 0. Collective; fails on all ranks or on none. */
int kinds_gather(MPI_Comm comm, bool are_interchangeable, struct kinds *kinds);

/* As world_map(). If only the kinds keep it from a faster order, it gives that order all the same,
 * and sets *obstacle. */
int order_find(const struct graph *traffic, const struct machine *machine,
               const struct links *links, const struct kinds *kinds, int *order,
               struct difference *obstacle);

#endif
