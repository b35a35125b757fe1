/* One collective call under way: a program run on each fragment of the data.
 *
 * Fragments take turns in a few *pipeline stages*, each with its own tag, scratch and shared-memory
 * channels, and follow one another through the rounds in order. So while one fragment is on the
 * network, another is reduced and the receives of a third are already posted. Nothing allocates
 * once the workspace is large enough. */
#ifndef REMAP_RUN_OPERATION_H
#define REMAP_RUN_OPERATION_H

#include "base/error.h"
#include "base/numbers.h"
#include "remap/model/cost.h"
#include "run/memory/staging.h"
#include "run/op/reduction.h"
#include "run/program.h"
#include "run/transport/endpoint.h"
#include "run/workspace.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

struct extent {
  char *address;
  size_t bytes;
};

/* Packed bytes: one vector at `base`, equal blocks from `base` on, or blocks as `table` says. */
struct buffer {
  char *base;
  const struct extent *table;
};

#define UNKNOWN_BYTES ((size_t)PTRDIFF_MAX)

/* What a program works on. The pointers are borrowed for the operation's life. */
struct data {
  size_t bytes; /* of the vector, or of each block; if uneven, of the longest, or UNKNOWN_BYTES */
  size_t unit;  /* nothing is cut inside this many bytes */
  const struct extent *sizes; /* by rank, if blocks differ; only those that pass through are read */
  bool uneven;
  size_t short_bytes; /* of the longest block that is relayed; 0 unless the program relays */
  const struct reduction *reduction; /* or NULL */
};

/* What a rank has learnt from the frames so far. */
struct relay {
  int busiest; /* the most short blocks, other than empty ones, that a rank of an alltoallv sends */
  bool has_mismatch;
};

enum stage_phase { STAGE_READY, STAGE_BUSY, STAGE_IDLE };

struct stage {
  enum stage_phase phase;
  int round, message; /* the latter is the next to push or deliver */
  int pending;        /* MPI requests */
  int awaited;        /* messages whose transports have to be polled */
  size_t fragment;
  size_t start, length; /* of the fragment, in the vector or in each block */
  size_t block, longer; /* a vector's blocks have `block` bytes; the first `longer` a unit more */
  char *scratch, *pack_buffer; /* in the workspace, as are the next two */
  MPI_Request *requests;       /* by message of the round */
  const char **arrivals;       /* likewise: where a receive's bytes wait, or NULL if in place */
  size_t pack_used;            /* bytes of `pack_buffer` that the round has taken */
  char *outgoing;     /* the packed bytes of the send before, if the next has the same; or NULL */
  const char *copied; /* the bytes of the round's message to oneself, or NULL if it has none */
  char *pooled;       /* the round's latest message in the pool of shared memory, or NULL */
  int pooled_piece;
  uint64_t pooled_turn;
};

/* How messages travel between the ranks of a host. */
enum sharing {
  SHARING_NONE,       /* through MPI */
  SHARING_IN_ORDER,   /* through shared memory, for one blocking call at a time */
  SHARING_BY_TAG,     /* the same where there is room, beside those of other operations */
  SHARING_SINGLE_COPY /* copied by the kernel */
};

struct operation {
  /* Set by the caller. Tables must be there for operation_prepare(); the rest may change later. */
  struct buffer buffers[2]; /* AREA_INPUT and AREA_OUTPUT */
  int tag;
  struct staging *staging; /* borrowed; NULL unless some buffer is a mirror */

  struct endpoint *endpoint;
  const struct program *program;
  struct data data;
  enum sharing sharing;
  bool fast_path;  /* all messages are shared in order, so one stage can simply run straight on */
  bool backwards;  /* the last fragment goes first */
  bool whole_runs; /* the blocks of a piece lie side by side */
  bool plain_rows; /* likewise, and they are equal and not those of a vector */
  struct {
    const struct cost_summary *summary;
    size_t longest;
    struct workspace *workspace;
  } prepared_with; /* kept for a single copy, which may be refused */
  size_t fragment_bytes, fragments;
  size_t first_block, first_longer; /* as in a stage, for a full fragment */
  size_t *scratch_offsets;          /* by scratch block, if blocks are uneven */
  char *reduction_space;
  struct relay *relay;   /* in the workspace; NULL unless the program relays */
  MPI_Request *requests; /* of all stages */
  int *completed;        /* room for as many indexes */
  int stage_count, busy_stages, pending;
  bool has_polled; /* until then it does not probe, which would drive MPI's progress */
  unsigned polls;  /* that had nothing to ask MPI */
  struct stage stages[PIPELINE_STAGES];
};

/* Fragments have about `longest` bytes. It gets the sharing that is `wanted` where it can. It can
 * then be started any number of times, until the workspace is put to another use. */
int operation_prepare(struct endpoint *endpoint, const struct program *program,
                      const struct cost_summary *summary, size_t longest, const struct data *data,
                      enum sharing wanted, struct workspace *workspace,
                      struct operation *operation);

/* The part of that which sets the fragments, from `program` and `data`. */
void operation_cut(size_t longest, struct operation *operation);

/* Room in the stage's pack buffer, for the rest of the round. */
static inline char *stage_take_pack_space(struct stage *stage, size_t bytes)
{
  char *room = stage->pack_buffer + stage->pack_used;
  stage->pack_used += round_up(bytes, CACHE_LINE);
  return room;
}

static inline void stage_begin_message(struct stage *stage, const struct message *message)
{
  stage->outgoing = message->again ? stage->outgoing : NULL;
}

#endif
