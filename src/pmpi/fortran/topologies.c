/* The Fortran topology calls that would not reach the C ones: see front/forward.c. A logical is an
 * integer that is 0 for false. */
#include "pmpi/fortran/fortran.h"

#include <stddef.h>

#if HAS_FORTRAN_BINDINGS

#ifdef OPEN_MPI
FORTRAN_CONSTANT(unweighted, "mpi_fortran_unweighted_")
FORTRAN_CONSTANT(empty, "mpi_fortran_weights_empty_")
#else
FORTRAN_CONSTANT(unweighted, "__mpi_f08_link_constants_MOD_mpi_unweighted")
FORTRAN_CONSTANT(empty, "__mpi_f08_link_constants_MOD_mpi_weights_empty")
#endif

static const int *weights_of(const int *weights)
{
  return is_unweighted(weights) ? MPI_UNWEIGHTED : is_empty(weights) ? MPI_WEIGHTS_EMPTY : weights;
}

static void return_comm(int code, const MPI_Comm *made, int *handle, int *ierror)
{
  if (code == MPI_SUCCESS)
    *handle = PMPI_Comm_c2f(*made);
  fortran_return(code, ierror);
}

FORTRAN(mpi_cart_create, (const int *comm, const int *ndims, const int *dims, const int *periods,
                          const int *reorder, int *cart, int *ierror))
{
  MPI_Comm made = MPI_COMM_NULL;
  return_comm(MPI_Cart_create(PMPI_Comm_f2c(*comm), *ndims, dims, periods, *reorder != 0, &made),
              &made, cart, ierror);
}

FORTRAN(mpi_cart_map, (const int *comm, const int *ndims, const int *dims, const int *periods,
                       int *newrank, int *ierror))
{
  fortran_return(MPI_Cart_map(PMPI_Comm_f2c(*comm), *ndims, dims, periods, newrank), ierror);
}

FORTRAN(mpi_graph_create, (const int *comm, const int *nnodes, const int *index, const int *edges,
                           const int *reorder, int *graph, int *ierror))
{
  MPI_Comm made = MPI_COMM_NULL;
  return_comm(MPI_Graph_create(PMPI_Comm_f2c(*comm), *nnodes, index, edges, *reorder != 0, &made),
              &made, graph, ierror);
}

FORTRAN(mpi_graph_map, (const int *comm, const int *nnodes, const int *index, const int *edges,
                        int *newrank, int *ierror))
{
  fortran_return(MPI_Graph_map(PMPI_Comm_f2c(*comm), *nnodes, index, edges, newrank), ierror);
}

FORTRAN(mpi_dist_graph_create, (const int *comm, const int *n, const int *sources,
                                const int *degrees, const int *destinations, const int *weights,
                                const int *info, const int *reorder, int *graph, int *ierror))
{
  MPI_Comm made = MPI_COMM_NULL;
  return_comm(MPI_Dist_graph_create(PMPI_Comm_f2c(*comm), *n, sources, degrees, destinations,
                                    weights_of(weights), PMPI_Info_f2c(*info), *reorder != 0,
                                    &made),
              &made, graph, ierror);
}

FORTRAN(mpi_dist_graph_create_adjacent,
        (const int *comm, const int *indegree, const int *sources, const int *sourceweights,
         const int *outdegree, const int *destinations, const int *destweights, const int *info,
         const int *reorder, int *graph, int *ierror))
{
  MPI_Comm made = MPI_COMM_NULL;
  return_comm(MPI_Dist_graph_create_adjacent(PMPI_Comm_f2c(*comm), *indegree, sources,
                                             weights_of(sourceweights), *outdegree, destinations,
                                             weights_of(destweights), PMPI_Info_f2c(*info),
                                             *reorder != 0, &made),
              &made, graph, ierror);
}

#endif
