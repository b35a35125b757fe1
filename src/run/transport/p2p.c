#include "run/transport/p2p.h"

#include "base/numbers.h"
#include "mpi/error.h"
#include "run/blocks.h"

#include <limits.h>

enum {
  /* A sender that never waits would fill a slow receiver's memory with unexpected messages. So
   * after this many bytes for one peer, a send completes only once it has been matched. */
  UNCONFIRMED_MOST = 8 << 20,
  MESSAGE_FOOTPRINT = 16 << 10 /* what MPICH 5 sets aside for even the shortest message */
};

/* Bytes as MPI takes them: more than an int can count are one element of a type of their own. */
struct elements {
  int count;
  MPI_Datatype type;
};

static void elements_destroy(struct elements *elements)
{
  if (elements->type != MPI_BYTE)
    PMPI_Type_free(&elements->type);
}

static int bytes_as_elements(size_t bytes, struct elements *elements)
{
  elements->count = bytes <= INT_MAX ? (int)bytes : 1;
  return bytes <= INT_MAX ? 0
                          : error_from_mpi(datatype_create_run(bytes, MPI_BYTE, &elements->type),
                                           "MPI_Type_create_struct");
}

static int tag_of(struct transfer_step step, int receiver)
{
  return endpoint_address(step.operation->endpoint, receiver).first_tag + step.operation->tag +
         (int)(step.stage - step.operation->stages);
}

int p2p_send(struct transfer_step step, const char *data, size_t bytes, MPI_Request *request)
{
  AUTO(elements_destroy) struct elements run = {.type = MPI_BYTE};
  const struct endpoint *endpoint = step.operation->endpoint;
  struct peer_account *account = &endpoint->peers[step.message->peer];
  const int to = endpoint_address(endpoint, step.message->peer).rank;
  const int tag = tag_of(step, step.message->peer);
  const uint64_t footprint = GREATER(bytes, MESSAGE_FOOTPRINT);
  TRY(bytes_as_elements(bytes, &run));
  atomic_fetch_add(&account->p2p_bytes, bytes);
  if (atomic_fetch_add(&account->unconfirmed, footprint) + footprint < UNCONFIRMED_MOST) {
    TRY_MPI(MPI_Isend(data, run.count, run.type, to, tag, endpoint->comm, request));
  } else {
    account->unconfirmed = 0;
    TRY_MPI(MPI_Issend(data, run.count, run.type, to, tag, endpoint->comm, request));
  }
  return 0;
}

int p2p_receive(struct transfer_step step, char *data, size_t bytes, MPI_Request *request)
{
  AUTO(elements_destroy) struct elements run = {.type = MPI_BYTE};
  const struct endpoint *endpoint = step.operation->endpoint;
  TRY(bytes_as_elements(bytes, &run));
  TRY_MPI(MPI_Irecv(data, run.count, run.type, endpoint_address(endpoint, step.message->peer).rank,
                    tag_of(step, endpoint->rank), endpoint->comm, request));
  return 0;
}

int p2p_probe(struct transfer_step step, bool *found)
{
  const struct endpoint *endpoint = step.operation->endpoint;
  int flag = 0;
  TRY_MPI(MPI_Iprobe(endpoint_address(endpoint, step.message->peer).rank,
                     tag_of(step, endpoint->rank), endpoint->comm, &flag, MPI_STATUS_IGNORE));
  *found = flag;
  return 0;
}

/* A probe for a message that never comes, since MPI has no call that only makes progress. */
int p2p_drive(const struct endpoint *endpoint)
{
  int found = 0;
  TRY_MPI(MPI_Iprobe(endpoint_address(endpoint, endpoint->rank).rank, 0, endpoint->comm, &found,
                     MPI_STATUS_IGNORE));
  return 0;
}

static int post(struct transfer_step step)
{
  struct stage *stage = step.stage;
  const int index = step_index(step);
  const bool sends = index < step.round->sends;
  MPI_Request *request = &stage->requests[index];
  struct extent extent = sends ? blocks_outgoing(step.operation, stage, step.message)
                               : blocks_measure(step.operation, stage, step.message);
  stage->arrivals[index] = NULL;
  if (blocks_are_void(step.message, extent))
    return 0;
  if (!sends && extent.bytes && (!extent.address || !step.message->in_place))
    stage->arrivals[index] = extent.address = stage_take_pack_space(stage, extent.bytes);
  TRY(sends ? p2p_send(step, extent.address, extent.bytes, request)
            : p2p_receive(step, extent.address, extent.bytes, request));
  stage->pending++;
  step.operation->pending++;
  return 0;
}

const struct transport p2p_transport = {.post = post, .deliver = transport_deliver_arrival};

static int request_count(const struct operation *operation)
{
  return operation->stage_count * operation->program->widest_round;
}

int p2p_poll(struct operation *operation, bool wait)
{
  const int count = request_count(operation);
  int finished = 1;
  if (wait && operation->stage_count == 1) {
    TRY_MPI(MPI_Waitall(count, operation->requests, MPI_STATUSES_IGNORE));
    operation->pending = operation->stages[0].pending = 0;
    return 0;
  }
  if (wait)
    TRY_MPI(MPI_Waitany(count, operation->requests, operation->completed, MPI_STATUS_IGNORE));
  else
    TRY_MPI(MPI_Testsome(count, operation->requests, &finished, operation->completed,
                         MPI_STATUSES_IGNORE));
  for (int i = 0; i < finished; i++) {
    operation->stages[operation->completed[i] / operation->program->widest_round].pending--;
    operation->pending--;
  }
  return 0;
}

void p2p_cancel(struct operation *operation)
{
  for (int i = 0; i < request_count(operation); i++) {
    const struct stage *stage = &operation->stages[i / operation->program->widest_round];
    if (operation->requests[i] == MPI_REQUEST_NULL)
      continue;
    if (i % operation->program->widest_round < operation->program->rounds[stage->round].sends) {
      MPI_Request_free(&operation->requests[i]);
    } else {
      MPI_Cancel(&operation->requests[i]);
      MPI_Wait(&operation->requests[i], MPI_STATUS_IGNORE);
    }
  }
  operation->pending = 0;
}
