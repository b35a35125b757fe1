#include "pmpi/calls/arguments.h"

#include "base/memory.h"
#include "mpi/error.h"

#include <limits.h>

/* By collective, for one element and for several. */
static bool refuses_aliasing[COLLECTIVE_COUNT][2];

void arguments_probe_aliasing(void)
{
  static const enum collective probed[] = {ALLREDUCE, REDUCE, REDUCE_SCATTER_BLOCK,
                                           ALLTOALL,  SCAN,   EXSCAN};
  MPI_Comm comms[] = {MPI_COMM_SELF, MPI_COMM_WORLD}; /* Open MPI tells the latter's handler */
  MPI_Errhandler handlers[2];
  int buffer[2] = {0};
  for (int i = 0; i < 2; i++) {
    PMPI_Comm_get_errhandler(comms[i], &handlers[i]);
    PMPI_Comm_set_errhandler(comms[i], MPI_ERRORS_RETURN);
  }
  for (int i = 0; i < COUNT_OF(probed); i++)
    for (int count = 1; count <= 2; count++) {
      const struct call call =
          call_on_vector(probed[i], buffer, buffer, count, MPI_INT, MPI_SUM, 0);
      refuses_aliasing[probed[i]][count - 1] = call_native(&call, MPI_COMM_SELF, NULL);
    }
  for (int i = 0; i < 2; i++) {
    PMPI_Comm_set_errhandler(comms[i], handlers[i]);
    PMPI_Errhandler_free(&handlers[i]);
  }
}

bool arguments_are_refused_as_aliased(const struct call *call, int rank)
{
  const struct side *input = &call->sides[SEND_SIDE], *output = &call->sides[RECEIVE_SIDE];
  return refuses_aliasing[call->collective][input->count > 1] && input->buffer != MPI_BOTTOM &&
         input->count > 0 && input->type == output->type &&
         (call->collective != REDUCE || rank == call->root) &&
         (call->collective != EXSCAN || rank > 0);
}

/* MPI libraries let a rank give an allgather less than its block holds. */
static int place_short_block(remap_comm comm, const struct call *call)
{
  const struct side *own = &call->sides[SEND_SIDE];
  struct operand all = {.side = call->sides[RECEIVE_SIDE]};
  struct operand_block block;
  struct datatype own_type;
  size_t cursor = (size_t)comm->rank * (size_t)all.side.count;
  if (side_count(&all.side, comm->rank) == 0 || side_count(&all.side, comm->rank) > INT_MAX)
    return ERROR_COUNT;
  TRY(datatype_describe(all.side.type, &all.type));
  TRY(operand_block(&all, comm->rank, &cursor, NULL, &block));
  TRY(datatype_describe(own->type, &own_type));
  if (own->count > INT_MAX || (size_t)own->count * own_type.size >= block.count * all.type.size)
    return ERROR_COUNT;
  return error_from_mpi(datatype_copy(own->buffer, (int)own->count, own->type, block.buffer,
                                      (int)block.count, all.side.type, comm->endpoint.comm),
                        "MPI_Sendrecv");
}

/* A root that left would have its blocks taken for those of the next call. */
int arguments_keep_in_step(remap_comm comm, struct call *call, char **discarded)
{
  const bool gathers = collective_traits[call->collective].to == PARTY_ROOT;
  size_t bytes = 0;
  if (discarded && call->collective == GATHER && !call->tolerant &&
      call_measure(call, comm->rank, comm->size, &bytes)) {
    ALLOCATE(*discarded, bytes * (size_t)comm->size);
    call->sides[RECEIVE_SIDE] = side_even(*discarded, (MPI_Count)bytes, MPI_BYTE);
  } else {
    call->sides[gathers ? SEND_SIDE : RECEIVE_SIDE].buffer = MPI_IN_PLACE;
  }
  return 0;
}

int arguments_mend_mismatch(remap_comm comm, struct call *call)
{
  if (call->collective == ALLGATHER || call->collective == ALLGATHERV)
    TRY(place_short_block(comm, call));
  else if (call->collective != GATHERV || side_count(&call->sides[RECEIVE_SIDE], comm->rank))
    return ERROR_COUNT; /* but a root that wants nothing of its own may offer anything */
  call->sides[SEND_SIDE].buffer = MPI_IN_PLACE;
  return 0;
}

bool arguments_were_refused(int code)
{
  int error_class = MPI_SUCCESS;
  PMPI_Error_class(code, &error_class);
  return error_class == MPI_ERR_ARG || error_class == MPI_ERR_BUFFER ||
         error_class == MPI_ERR_COUNT || error_class == MPI_ERR_TYPE || error_class == MPI_ERR_OP ||
         error_class == MPI_ERR_ROOT;
}
