/* In a gatherv or scatterv, the ranks that pass blocks on must first learn how long those are. */
#include "core/comm.h"
#include "mpi/error.h"
#include "run/progress.h"

int task_relay_sizes(remap_comm comm, struct task *task)
{
  const struct program *program = &task->dispatch.arrangement->program;
  MPI_Comm own = comm->endpoint.comm;
  const int own_tag = endpoint_address(&comm->endpoint, comm->rank).first_tag + BLOCKING_TAG;
  if (comm->rank == task->description.root)
    return 0;
  if (!program->scratch_blocks) {
    /* A leaf, with a single peer. */
    const int peer = program->messages[0].peer;
    if (peer == task->description.root)
      return 0;
    const struct address to = endpoint_address(&comm->endpoint, peer);
    const size_t *bytes =
        &task->operands[task->call.collective == GATHERV ? SEND_SIDE : RECEIVE_SIDE].total;
    MPI_Request request = MPI_REQUEST_NULL;
    TRY_MPI(PMPI_Isend(bytes, sizeof *bytes, MPI_BYTE, to.rank, to.first_tag + BLOCKING_TAG, own,
                       &request));
    return progress_wait(1, &request, MPI_STATUSES_IGNORE);
  }
  TRY(workspace_fit(&task->working, (size_t)program->scratch_blocks * sizeof(MPI_Request)));
  MPI_Request *requests = (void *)task->working.memory;
  for (int scratch_index = 0; scratch_index < program->scratch_blocks; scratch_index++) {
    const int owner = program->scratch_owner[scratch_index];
    TRY_MPI(PMPI_Irecv(&task->sizes[owner].bytes, sizeof(size_t), MPI_BYTE,
                       endpoint_address(&comm->endpoint, owner).rank, own_tag, own,
                       &requests[scratch_index]));
  }
  TRY(progress_wait(program->scratch_blocks, requests, MPI_STATUSES_IGNORE));
  for (int scratch_index = 0; scratch_index < program->scratch_blocks; scratch_index++)
    REQUIRE(task->sizes[program->scratch_owner[scratch_index]].bytes <
                UNKNOWN_BYTES / 4 / (size_t)comm->size,
            ERROR_NOT_SAME, "the ranks' calls do not match");
  return 0;
}
