/* One rank's schedule, ready to run: peers are ranks, steps are gathered into messages, and each
 * block is found where it lies at that moment. Blocks are read from the caller's input until they
 * are first written, and are indexed by rank, so nothing is copied or shuffled around the call. */
#ifndef REMAP_RUN_PROGRAM_H
#define REMAP_RUN_PROGRAM_H

#include "algs/algorithm.h"

enum area {
  AREA_INPUT,
  AREA_OUTPUT,
  AREA_SCRATCH,
  AREA_SPARE, /* a vector's second scratch copy */
  AREA_COUNT
};

/* Of a block. The last two are all of a block that is short or long, and nothing of another. */
enum part { PART_WHOLE, PART_HEAD, PART_TAIL, PART_SHORT, PART_LONG };

/* Consecutive blocks of a message. A large job's program has several pieces and messages for each
 * rank, so both are packed. */
struct piece {
  signed from : 29; /* the first block that is sent, or that is this rank's operand */
  unsigned from_area : 3;
  signed to : 29; /* the first block that is written */
  unsigned to_area : 3;
  unsigned count : 27;
  unsigned action : 2, part : 3; /* an `enum action` and an `enum part` */
};
_Static_assert(CHUNKS_MOST < 1 << 27, "a piece can count all cells");

struct message {
  signed peer : 27;  /* a rank; this one's own for a copy */
  bool in_place : 1; /* if its blocks lie side by side, it may be sent from or received into them */
  bool again : 1;    /* it has the same blocks as the send before it */
  bool more : 1;     /* and the send after it has these */
  bool may_pack : 1; /* it may need a buffer of its own, depending on where its blocks lie */
  bool is_framed : 1; /* its blocks are PART_SHORT, and travel with their lengths (frames.h) */
  int first_piece, pieces;
  int blocks;
};

/* Sends come first; then receives, in the order in which they take effect. */
struct round {
  int first_message, sends, receives;
};

/* Owns its arrays. */
struct program {
  bool vector;       /* the layout is LAYOUT_VECTOR */
  bool pairs;        /* it is LAYOUT_PAIRS */
  bool packs_copies; /* some message to oneself needs packing */
  int blocks;
  struct round *rounds;
  struct message *messages;
  struct piece *pieces;
  int round_count;
  int widest_round;   /* in messages */
  int packed_blocks;  /* the most that a round may have to pack */
  int scratch_blocks; /* copies of a vector, or else blocks */
  int *scratch_owner; /* by scratch block, in LAYOUT_ROWS: the rank whose block it holds */
};

int program_create(const struct team *team, const int *order, int rank, struct program *program);
void program_destroy(struct program *program);

#endif
