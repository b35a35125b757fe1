/* The collectives, and what the blocks of their schedules mean. */
#ifndef REMAP_ALGS_COLLECTIVE_H
#define REMAP_ALGS_COLLECTIVE_H

#include "base/collective_table.h"

#include <stdbool.h>
#include <stddef.h>

#define AS_COLLECTIVE(ID, name, Name, setting) ID,
enum collective { FOR_EACH_COLLECTIVE(AS_COLLECTIVE) COLLECTIVE_COUNT };

/* Blocks beyond those named here are spare: they start empty, and nobody looks at them at the
 * end. */
enum layout {
  LAYOUT_VECTOR, /* one vector, cut evenly into as many blocks as the algorithm likes */
  LAYOUT_ROWS,   /* each position owns one block */
  LAYOUT_PAIRS   /* an input for each position, then a result from each; each is used once */
};

/* Who has a block at the start, or needs it at the end. */
enum party { PARTY_ALL, PARTY_ROOT, PARTY_OWNER, PARTY_ALL_BUT_FIRST };

struct collective_traits {
  enum layout layout;
  enum party from, to;
  bool reduces;
  bool sizes_unknown; /* the ranks share no byte count, so nothing may be chosen or cut by size */
};

extern const struct collective_traits collective_traits[COLLECTIVE_COUNT];

static inline bool collective_has_root(enum collective collective)
{
  return collective_traits[collective].from == PARTY_ROOT ||
         collective_traits[collective].to == PARTY_ROOT;
}

static inline bool party_includes(enum party party, int position, int root, int owner)
{
  switch (party) {
  case PARTY_ROOT:
    return position == root;
  case PARTY_OWNER:
    return position == owner;
  case PARTY_ALL_BUT_FIRST:
    return position > 0;
  default:
    return true;
  }
}

const char *collective_name(enum collective collective);

/* Takes any case, '-' or '_', and MPI_ in front. */
int collective_find(const char *name, enum collective *collective);

#endif
