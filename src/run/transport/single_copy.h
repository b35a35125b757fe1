/* Long messages inside a host, copied by the kernel straight from the sender's memory to the
 * receiver's. Both ends post their addresses in the arena, and whichever has nothing else to do
 * takes the message's next slice: a receiver reads, and a sender writes. So a gather's senders and
 * a scatter's receivers work side by side, and the two ends of a broadcast do half each.
 *
 * The kernel may refuse any slice. The call then runs to its end all the same, the ranks learn of
 * it together, and they make that call and all later ones through the arena. */
#ifndef REMAP_RUN_TRANSPORT_SINGLE_COPY_H
#define REMAP_RUN_TRANSPORT_SINGLE_COPY_H

#include "run/transport/transport.h"

/* Each rank calls it before an operation that makes single copies. */
void single_copy_begin(struct shm *shm, int rank);

/* And these after it, the second until that returns true: all ranks have then got so far, and
 * `shm.single_copy.refused` tells them alike whether the operation has failed. */
void single_copy_end(struct shm *shm);
bool single_copy_has_ended(struct endpoint *endpoint);

#endif
