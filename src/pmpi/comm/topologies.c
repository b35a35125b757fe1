/* MPI's topology calls, which use our mappers if the `reorder` setting allows it. */
#include "mpi/agreement.h"
#include "pmpi/comm/state.h"
#include "pmpi/comm/wrapper.h"
#include "pmpi/layer.h"

#include <stdio.h>

static struct state *find_state(MPI_Comm comm)
{
  struct state *state = NULL;
  if (layer.phase != PHASE_RUNNING || !layer.reordering || comm == MPI_COMM_NULL ||
      state_find(comm, &state) != MPI_SUCCESS)
    return NULL;
  return state;
}

static bool may_reorder(const struct state *state)
{
  return state && !layer.router.barred && state->router.barred != REASON_INTERCOMM &&
         wrapper_is_possible(state->comm);
}

/* A try at making a topology. Ours fail on every rank or on none, so after a failure all ranks can
 * ask the MPI library, which then gives the result or the error that it would without us. */
struct attempt {
  struct state *state;
  int code;           /* not MPI_SUCCESS if ids have run out, of which the handler has then heard */
  MPI_Comm own;       /* made only here, where the program is making a communicator itself */
  remap_comm wrapper; /* the planning wrapper, or NULL if we do not try */
  struct remap_comm_s planning_wrapper;
};

static void attempt_begin(MPI_Comm comm, int reorder, struct attempt *attempt)
{
  *attempt = (struct attempt){.state = reorder ? find_state(comm) : NULL, .own = MPI_COMM_NULL};
  if (!may_reorder(attempt->state) || attempt->state->size == 1)
    return;
  attempt->code = PMPI_Comm_split(comm, 0, 0, &attempt->own);
  if (attempt->code != MPI_SUCCESS) {
    attempt->own = MPI_COMM_NULL;
    return;
  }
  PMPI_Comm_set_errhandler(attempt->own, MPI_ERRORS_RETURN);
  attempt->planning_wrapper.endpoint.comm = attempt->own;
  if (!ranks_agree(attempt->own, planning_wrapper_create(attempt->own, &attempt->planning_wrapper)))
    attempt->wrapper = &attempt->planning_wrapper;
}

static void announce_renumbering(const struct attempt *attempt, MPI_Comm result)
{
  static atomic_flag announced = ATOMIC_FLAG_INIT;
  const int old = attempt->state->rank;
  int rank = old, moved = 0;
  if (result != MPI_COMM_NULL)
    PMPI_Comm_rank(result, &rank);
  const int own_moved = rank != old;
  PMPI_Reduce(&own_moved, &moved, 1, MPI_INT, MPI_SUM, 0, attempt->own);
  if (old == 0 && moved && !atomic_flag_test_and_set(&announced))
    (void)fprintf(stderr,
                  "remap: note: reorder gave %d of %d ranks new numbers; a program that goes on "
                  "using the old ones may hang or be wrong\n",
                  moved, attempt->state->size);
}

/* Returns whether the call is over. */
static bool attempt_end(struct attempt *attempt, bool made, const MPI_Comm *result)
{
  if (made) {
    announce_renumbering(attempt, *result);
    attempt->planning_wrapper.user = attempt->state->comm;
    if (*result != MPI_COMM_NULL)
      (void)comm_pass_handler(&attempt->planning_wrapper, *result);
  } else if (attempt->own != MPI_COMM_NULL) {
    layer_note_trouble();
  }
  planning_wrapper_destroy(&attempt->planning_wrapper);
  if (attempt->own != MPI_COMM_NULL)
    PMPI_Comm_free(&attempt->own);
  struct report *report = layer_lock_report();
  if (report && attempt->state)
    *(made ? &report->topologies : &report->topologies_refused) += 1.0 / attempt->state->size;
  layer_unlock_report();
  return made || attempt->code != MPI_SUCCESS;
}

int MPI_Cart_create(MPI_Comm comm, int ndims, const int dims[], const int periods[], int reorder,
                    MPI_Comm *cart)
{
  struct attempt attempt;
  attempt_begin(comm, reorder, &attempt);
  const bool made =
      attempt.wrapper && !remap_cart_create(attempt.wrapper, ndims, dims, periods, NULL, 1, cart);
  return attempt_end(&attempt, made, cart)
             ? attempt.code
             : PMPI_Cart_create(comm, ndims, dims, periods, reorder, cart);
}

int MPI_Graph_create(MPI_Comm comm, int nnodes, const int index[], const int edges[], int reorder,
                     MPI_Comm *graph)
{
  struct attempt attempt;
  attempt_begin(comm, reorder, &attempt);
  const bool made =
      attempt.wrapper && !remap_graph_create(attempt.wrapper, nnodes, index, edges, 1, graph);
  return attempt_end(&attempt, made, graph)
             ? attempt.code
             : PMPI_Graph_create(comm, nnodes, index, edges, reorder, graph);
}

int MPI_Dist_graph_create(MPI_Comm comm, int n, const int sources[], const int degrees[],
                          const int destinations[], const int weights[], MPI_Info info, int reorder,
                          MPI_Comm *graph)
{
  struct attempt attempt;
  attempt_begin(comm, reorder, &attempt);
  const bool made =
      attempt.wrapper && !remap_dist_graph_create(attempt.wrapper, n, sources, degrees,
                                                  destinations, weights, info, 1, graph);
  return attempt_end(&attempt, made, graph)
             ? attempt.code
             : PMPI_Dist_graph_create(comm, n, sources, degrees, destinations, weights, info,
                                      reorder, graph);
}

int MPI_Dist_graph_create_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                   const int sourceweights[], int outdegree,
                                   const int destinations[], const int destweights[], MPI_Info info,
                                   int reorder, MPI_Comm *graph)
{
  struct attempt attempt;
  attempt_begin(comm, reorder, &attempt);
  const bool made = attempt.wrapper && !remap_dist_graph_create_adjacent(
                                           attempt.wrapper, indegree, sources, sourceweights,
                                           outdegree, destinations, destweights, info, 1, graph);
  return attempt_end(&attempt, made, graph)
             ? attempt.code
             : PMPI_Dist_graph_create_adjacent(comm, indegree, sources, sourceweights, outdegree,
                                               destinations, destweights, info, reorder, graph);
}

int MPI_Cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[], int *newrank)
{
  AUTO(planning_wrapper_destroy) struct remap_comm_s planning_wrapper = {0};
  if (!may_reorder(find_state(comm)))
    return PMPI_Cart_map(comm, ndims, dims, periods, newrank);
  const int error = planning_wrapper_create(comm, &planning_wrapper);
  return error ? error_report(comm, __func__, error)
               : remap_cart_map(&planning_wrapper, ndims, dims, periods, NULL, newrank);
}

int MPI_Graph_map(MPI_Comm comm, int nnodes, const int index[], const int edges[], int *newrank)
{
  AUTO(planning_wrapper_destroy) struct remap_comm_s planning_wrapper = {0};
  if (!may_reorder(find_state(comm)))
    return PMPI_Graph_map(comm, nnodes, index, edges, newrank);
  const int error = planning_wrapper_create(comm, &planning_wrapper);
  return error ? error_report(comm, __func__, error)
               : remap_graph_map(&planning_wrapper, nnodes, index, edges, newrank);
}
