/* Messages that carry the lengths of their blocks, so that ranks can pass on blocks whose sizes
 * they do not know. A *frame* is a header, and then each block's length and bytes. A long block is
 * only marked there, since it goes straight to its receiver. */
#ifndef REMAP_RUN_FRAMES_H
#define REMAP_RUN_FRAMES_H

#include "run/operation.h"

/* The room of a scratch block, which is padded to the longest that is short. */
size_t frame_slot_bytes(const struct operation *operation);

/* What a frame takes at most. */
size_t frame_room(const struct operation *operation, const struct message *message);

/* Returns the bytes of an outgoing frame, and writes it unless `frame` is NULL. */
size_t frame_write(const struct operation *operation, const struct stage *stage,
                   const struct message *message, char *frame);

/* Stores an incoming frame's blocks. A length that does not match is only noted in the operation's
 * `relay`, since other ranks still need what this one passes on. */
void frame_read(const struct operation *operation, const struct stage *stage,
                const struct message *message, const char *frame);

/* Before and after a run of an operation that relays. */
void frames_begin(const struct operation *operation);
int frames_end(const struct operation *operation);

#endif
