#include "core/topology.h"

#include "base/floating_point.h"
#include "base/hash.h"
#include "base/memory.h"
#include "mpi/agreement.h"
#include "route/topology_map.h"
#include "run/progress.h"

#include <stdlib.h>
#include <string.h>

void topology_destroy(struct topology *topology)
{
  edge_list_destroy(&topology->list);
  free(topology->order);
  if (topology->has_ordered)
    PMPI_Comm_free(&topology->ordered);
}

void topology_note_argument(struct topology *topology, uint64_t argument)
{
  topology->fingerprint = hash_mix(topology->fingerprint + 1) ^ argument;
}

static int order_allocate(struct topology *topology)
{
  ALLOCATE(topology->order, topology->comm->size);
  for (int rank = 0; rank < topology->comm->size; rank++)
    topology->order[rank] = rank;
  return 0;
}

/* Replaces the given order as the `mapper` setting says. */
static int order_compute(struct topology *topology, bool without_scotch)
{
  DEFAULT_FLOATING_POINT;
  const struct machine *machine = &topology->comm->machine;
  AUTO(graph_destroy) struct graph graph = {0};
  enum mapper author = MAPPER_NONE;
  if (!topology->is_grid)
    TRY(graph_create(machine->ranks, topology->list.edges, topology->list.count, &graph));
  const struct mapping_problem problem = {.machine = machine,
                                          .graph = topology->is_grid ? NULL : &graph,
                                          .grid = topology->is_grid ? &topology->grid : NULL,
                                          .root = -1,
                                          .without_scotch = without_scotch};
  return topology_map(&topology->comm->policy, &problem, topology->order, &author);
}

static int own_vertex(const struct topology *topology)
{
  for (int vertex = 0; vertex < topology->vertices; vertex++)
    if (topology->order[vertex] == topology->comm->rank)
      return vertex;
  return MPI_UNDEFINED;
}

int topology_map_alone(struct topology *topology, int *vertex)
{
  REQUIRE(vertex, ERROR_ARG, "the address for the new rank is NULL");
  TRY(order_allocate(topology));
  TRY(order_compute(topology, true));
  *vertex = own_vertex(topology);
  return 0;
}

int topology_agree(struct topology *topology, int error, int reorder, MPI_Comm *result)
{
  remap_comm comm = topology->comm;
  if (result)
    *result = MPI_COMM_NULL;
  else
    error = FAILURE(ERROR_ARG, "the address for the communicator is NULL");
  if (!error)
    error = order_allocate(topology);
  topology_note_argument(topology, reorder != 0);
  TRY(progress_meet(comm->endpoint.comm));
  TRY(ranks_agree(comm->endpoint.comm, error));

  uint64_t first = topology->fingerprint;
  TRY_MPI(PMPI_Bcast(&first, 1, MPI_UINT64_T, 0, comm->endpoint.comm));
  if (first != topology->fingerprint)
    error =
        FAILURE(ERROR_NOT_SAME,
                "ranks 0 and %d differ in `reorder`, or in the grid or graph that both describe",
                comm->rank);
  return ranks_agree(comm->endpoint.comm, error);
}

int topology_arrange(struct topology *topology, int reorder)
{
  remap_comm comm = topology->comm;
  MPI_Comm own = comm->endpoint.comm;
  if (reorder) {
    TRY(ranks_agree(own, comm->rank == 0 ? order_compute(topology, false) : 0));
    TRY_MPI(PMPI_Bcast(topology->order, comm->size, MPI_INT, 0, own));
  }
  const int vertex = own_vertex(topology);
  const int error = error_from_mpi(
      PMPI_Comm_split(own, vertex == MPI_UNDEFINED ? MPI_UNDEFINED : 0, vertex, &topology->ordered),
      "MPI_Comm_split");
  topology->has_ordered = !error && topology->ordered != MPI_COMM_NULL;
  return ranks_agree(own, error);
}

int topology_finish(struct topology *topology, int error, MPI_Comm *result)
{
  if (error)
    *result = MPI_COMM_NULL;
  else if (*result != MPI_COMM_NULL)
    error = comm_pass_handler(topology->comm, *result);
  error = ranks_agree(topology->comm->endpoint.comm, error);
  if (error && *result != MPI_COMM_NULL)
    PMPI_Comm_free(result);
  return error;
}
