/* One collective call, described in full and alike on every rank. */
#ifndef REMAP_TOOLS_REMAP_CHECK_CASE_H
#define REMAP_TOOLS_REMAP_CHECK_CASE_H

#include "tools/remap-check/shape.h"

#include <stdbool.h>
#include <stddef.h>

enum check_collective {
  CHECK_ALLREDUCE,
  CHECK_BCAST,
  CHECK_REDUCE,
  CHECK_ALLGATHER,
  CHECK_ALLGATHERV,
  CHECK_REDUCE_SCATTER,
  CHECK_REDUCE_SCATTER_BLOCK,
  CHECK_GATHER,
  CHECK_GATHERV,
  CHECK_SCATTER,
  CHECK_SCATTERV,
  CHECK_ALLTOALL,
  CHECK_ALLTOALLV,
  CHECK_ALLTOALLW,
  CHECK_SCAN,
  CHECK_EXSCAN,
  CHECK_BARRIER,
  CHECK_COLLECTIVE_COUNT
};

enum check_form {
  CHECK_BLOCKING,
  CHECK_LARGE_COUNT,
  CHECK_NONBLOCKING,
  CHECK_PERSISTENT,
  CHECK_FORM_COUNT
};

/* What the MPI standard says of a collective. */
enum check_trait {
  TRAIT_SCATTERS = 1 << 0, /* a sender has a block for each rank */
  TRAIT_GATHERS = 1 << 1,  /* a receiver gets a block from each rank */
  TRAIT_REDUCES = 1 << 2,
  TRAIT_FROM_ROOT = 1 << 3,
  TRAIT_TO_ROOT = 1 << 4,
  TRAIT_VARIES = 1 << 5, /* each block has a count of its own */
  TRAIT_ROOTED = TRAIT_FROM_ROOT | TRAIT_TO_ROOT
};

/* All but the collective and the count may be left 0. */
struct check_case {
  enum check_collective collective;
  enum check_form form;
  int count; /* elements in a block; where that varies, the most */
  int width; /* words in an element; 0 means 1 */
  int root;  /* of a barrier: the rank that comes late */
  enum check_word word;
  enum check_op op;
  enum check_layout layout;
  bool mixed; /* layouts differ between ranks and sides, wherever MPI allows that */
  bool in_place;
  bool bottom;   /* types hold addresses, and buffers are MPI_BOTTOM */
  uint64_t seed; /* of the data, and of counts that vary */
};

/* As remap_collective_name() spells it. */
const char *check_collective_name(enum check_collective collective);

/* Whether the collective has any of these traits. */
bool check_collective_has(enum check_collective collective, unsigned traits);
bool check_collective_offers(enum check_collective collective, enum check_form form);

/* A blocking call whose other details are drawn from *random, which any value seeds. */
struct check_case check_case_draw(enum check_collective collective, int count, int root,
                                  uint64_t *random);

/* One of the forms that the collective has. */
enum check_form check_form_draw(enum check_collective collective, uint64_t *random);

/* The elements that go from one rank to another. */
int check_case_count(const struct check_case *call, int from, int to);

/* The index-th word that one rank contributes for another. */
uint64_t check_case_input(const struct check_case *call, int from, int to, long long index);

/* The index-th word that rank `to` must end up with in its block `from`. */
uint64_t check_case_output(const struct check_case *call, int size, int from, int to,
                           long long index);

void check_case_format(const struct check_case *call, size_t size, char *text);

#endif
