/* What the executor asks of a way to move messages. For each round it calls, on each message's
 * transport: post() for all receives and then all sends; push() for each send until that is done;
 * poll() for all sends and then all receives, as long as the stage has messages that are `awaited`;
 * once MPI has completed what was posted, deliver() for each receive until that is done; and at
 * last flush() until that is done. None of them waits for another rank. */
#ifndef REMAP_RUN_TRANSPORT_TRANSPORT_H
#define REMAP_RUN_TRANSPORT_TRANSPORT_H

#include "run/blocks.h"

/* One message of the round that a stage is in. */
struct transfer_step {
  struct operation *operation;
  struct stage *stage;
  const struct round *round;
  const struct message *message;
};

/* A step that a transport has no need of is NULL. *done comes as true. */
struct transport {
  int (*post)(struct transfer_step step);
  int (*push)(struct transfer_step step, bool *done);    /* the blocks are then free to change */
  int (*poll)(struct transfer_step step);                /* lowers `awaited`, and may post to MPI */
  int (*deliver)(struct transfer_step step, bool *done); /* the message has then taken effect */
  int (*flush)(struct operation *operation, struct stage *stage, bool *done); /* send completion */
};

extern const struct transport p2p_transport;         /* MPI's messages */
extern const struct transport self_transport;        /* copies */
extern const struct transport shm_transport;         /* shared memory */
extern const struct transport shm_tagged_transport;  /* the same, for several operations at once */
extern const struct transport single_copy_transport; /* the kernel's copies between processes */

static inline const struct transport *transport_for(const struct operation *operation,
                                                    const struct message *message)
{
  const struct endpoint *endpoint = operation->endpoint;
  if (message->peer == endpoint->rank)
    return &self_transport;
  if (operation->sharing == SHARING_SINGLE_COPY)
    return &single_copy_transport;
  if (operation->sharing == SHARING_NONE || endpoint->shm.local_rank_of[message->peer] < 0)
    return &p2p_transport;
  return operation->sharing == SHARING_BY_TAG ? &shm_tagged_transport : &shm_transport;
}

/* The message's place in its round, in which the sends come first. */
static inline int step_index(struct transfer_step step)
{
  return (int)(step.message - &step.operation->program->messages[step.round->first_message]);
}

/* The deliver() of transports that receive in place or into the pack buffer. */
static inline int transport_deliver_arrival(struct transfer_step step, bool *done)
{
  *done = true;
  const char *arrival = step.stage->arrivals[step_index(step)];
  return arrival ? blocks_apply(step.operation, step.stage, step.message, arrival) : 0;
}

static inline int transport_refuse(int sender, size_t bytes, size_t expected)
{
  return FAILURE(
      ERROR_TRUNCATE,
      "rank %d sent %zu bytes where %zu were expected: the ranks' counts or types do not match",
      sender, bytes, expected);
}

#endif
