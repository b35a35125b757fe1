/* Any collective's arguments in one form, and what follows from them. */
#ifndef REMAP_CORE_CALL_H
#define REMAP_CORE_CALL_H

#include "algs/collective.h"
#include "base/collective_table.h"
#include "base/error.h"
#include "route/route.h"
#include "run/op/reduction.h"
#include "run/workspace.h"

enum { SEND_SIDE, RECEIVE_SIDE };

/* As the caller gave it, so any of it may be nonsense where MPI ignores it. */
struct side {
  const void *buffer;
  MPI_Count count;
  MPI_Datatype type;
  bool varies; /* blocks have their own counts, in place of `count` */
  bool large;  /* those are MPI_Count, and the displacements MPI_Aint, in place of int */
  const void *counts;
  const void *displacements; /* in extents, or with `types` in bytes */
  const MPI_Datatype *types; /* in place of `type`, for alltoallw */
};

static inline MPI_Count side_count(const struct side *side, int block)
{
  if (!side->varies)
    return side->count;
  return side->large ? ((const MPI_Count *)side->counts)[block]
                     : ((const int *)side->counts)[block];
}

/* A broadcast has only a receive side. */
struct call {
  enum collective collective;
  struct side sides[2];
  MPI_Op op;
  int root;
};

/* Whether its blocks may differ in size. */
static inline bool call_is_uneven(const struct call *call)
{
  return call->sides[SEND_SIDE].varies || call->sides[RECEIVE_SIDE].varies;
}

/* The side from which this rank can tell the call's size. */
static inline int call_telling_side(const struct call *call, int rank)
{
  const bool sends = call->collective == GATHER    ? call->sides[SEND_SIDE].buffer != MPI_IN_PLACE
                     : call->collective == SCATTER ? rank == call->root
                                                   : collective_traits[call->collective].reduces;
  return sends ? SEND_SIDE : RECEIVE_SIDE;
}

/* What all ranks know of a call. */
struct description {
  struct call_traits traits;
  struct reduction reduction; /* if the collective reduces */
  int root;                   /* 0 where there is none */
};

/* One side as this rank has to treat it, with MPI_IN_PLACE resolved. */
struct operand {
  struct side side;
  struct datatype type;
  int blocks;            /* 0 if the side is ignored here; else 1, or one for each rank */
  bool copied;           /* it needs a packed copy */
  bool packs, unpacks;   /* that copy is filled before the call, or emptied after it */
  size_t total, longest; /* bytes */
  uintptr_t low, high;   /* addresses between which its blocks lie, unless it is copied */
};

/* Sets it to 0 where the collective has none. */
int call_check_root(enum collective collective, int size, int *root);

/* Checks only what it reads. `comm` is a private communicator, and the caller is rank `rank` of
 * `size` in the call's own. */
int call_describe(const struct call *call, enum call_form form, MPI_Comm comm, int rank, int size,
                  struct description *description);

/* Checks the rest. It gives ERROR_OWN_BLOCK only if there is no other fault. */
int call_examine(const struct call *call, const struct description *description, int rank, int size,
                 struct operand operands[2]);

static inline const char *side_name(int which)
{
  return which == SEND_SIDE ? "send" : "receive";
}

static inline int side_check_count(const struct side *side, int which, int block)
{
  const long long count = side_count(side, block);
  REQUIRE(count >= 0 || !side->varies, ERROR_COUNT,
          "the %s count for rank %d is %lld; counts cannot be negative", side_name(which), block,
          count);
  REQUIRE(count >= 0, ERROR_COUNT, "the %s count is %lld; counts cannot be negative",
          side_name(which), count);
  return 0;
}

/* Sets *bytes to the product, and adds that to *total. */
static inline int add_bytes(size_t count, size_t size, size_t *bytes, size_t *total)
{
  REQUIRE(!__builtin_mul_overflow(count, size, bytes) &&
              !__builtin_add_overflow(*total, *bytes, total) && *total < PTRDIFF_MAX / 4,
          ERROR_COUNT, "%zu elements of %zu bytes are more than memory can hold", count, size);
  return 0;
}

static inline bool buffers_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
  return a_bytes && b_bytes &&
         ((uintptr_t)a - (uintptr_t)b < b_bytes || (uintptr_t)b - (uintptr_t)a < a_bytes);
}

/* One block of an operand: where it is for MPI, and its count and type. Blocks without
 * displacements follow one another: *cursor, which starts at 0, keeps track of them. */
struct operand_block {
  char *buffer;
  size_t count;
  const struct datatype *type;
};

int operand_block(const struct operand *operand, int index, size_t *cursor,
                  struct datatype *scratch_type, struct operand_block *found);

/* Equal blocks follow one another, so they are one long *part* to MPI. Others are a part each. */
static inline int operand_parts(const struct operand *operand)
{
  return !operand->total ? 0 : operand->side.varies ? operand->blocks : 1;
}

static inline int operand_part(const struct operand *operand, int index, size_t *cursor,
                               struct datatype *scratch_type, struct operand_block *found)
{
  TRY(operand_block(operand, index, cursor, scratch_type, found));
  found->count *= operand->side.varies ? 1 : (size_t)operand->blocks;
  return 0;
}

/* Passes the call to the MPI library; with a `request`, in its nonblocking form. Returns MPI's
 * code, for which MPI has called the error handler. */
int call_native(const struct call *call, MPI_Comm comm, MPI_Request *request);

/* Whether its counts are ints. Others need an MPI 4 library. */
bool call_fits_native(const struct call *call);

/* Turns a large-count call's arrays into ints, which it keeps in `memory`, for a call on `comm`. */
int call_narrow(struct call *call, MPI_Comm comm, struct workspace *memory);

/* The shapes of MPI's argument lists. */

static inline struct call call_on_vector(enum collective collective, const void *sendbuf,
                                         void *recvbuf, MPI_Count count, MPI_Datatype type,
                                         MPI_Op op, int root)
{
  return (struct call){.collective = collective,
                       .sides = {{.buffer = sendbuf, .count = count, .type = type},
                                 {.buffer = recvbuf, .count = count, .type = type}},
                       .op = op,
                       .root = root};
}

static inline struct call call_on_sides(enum collective collective, struct side send,
                                        struct side receive, int root)
{
  return (struct call){
      .collective = collective, .sides = {send, receive}, .op = MPI_OP_NULL, .root = root};
}

static inline struct side side_even(const void *buffer, MPI_Count count, MPI_Datatype type)
{
  return (struct side){.buffer = buffer, .count = count, .type = type};
}

/* Declares `variable` as the call that a function with the table's parameters was given. */
#define DECLARE_CALL(variable, ID)                                                                 \
  struct call variable = call_on_vector(ID, NULL, NULL, 0, MPI_BYTE, MPI_OP_NULL, 0);              \
  {                                                                                                \
    __attribute__((unused)) struct call *const target = &(variable);                               \
    PARAMETERS_OF_##ID(STORE)                                                                      \
  }

// clang-format off
#define STORE(kind, side, name)   STORE_ON_##side(STORE_##kind, name)
#define STORE_ON_SEND(how, name)    how(target->sides[SEND_SIDE], name);
#define STORE_ON_RECEIVE(how, name) how(target->sides[RECEIVE_SIDE], name);
#define STORE_ON_BOTH(how, name)    STORE_ON_SEND(how, name) STORE_ON_RECEIVE(how, name)
#define STORE_INPUT(side, name)   (side).buffer = (name)
#define STORE_OUTPUT(side, name)  (side).buffer = (name)
#define STORE_COUNT(side, name)   (side).count = (name)
#define STORE_COUNTS(side, name)  (side).counts = (name), (side).varies = true, (side).large = sizeof *(name) > sizeof(int)
#define STORE_DISPLS(side, name)  (side).displacements = (name)
#define STORE_TYPE(side, name)    (side).type = (name)
#define STORE_TYPES(side, name)   (side).types = (name), (side).type = MPI_DATATYPE_NULL
#define STORE_OP(side, name)      target->op = (name)
#define STORE_ROOT(side, name)    target->root = (name)
// clang-format on

#endif
