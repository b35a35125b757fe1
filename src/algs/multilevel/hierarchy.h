/* The machine's shape as the multi-level algorithms see it: *tiers* of groups of consecutive
 * positions. Tier 0 has a group for each position, and the top tier has one for all.
 *
 * The data is cut into *chunks*. A chunk's number has one digit for each tier above 0, the lowest
 * tier's most significant. A group shares that digit's values out among its children, so in each
 * group one position, the *chunk owner*, is responsible for each chunk. Unequal groups merely share
 * differently. */
#ifndef REMAP_ALGS_MULTILEVEL_HIERARCHY_H
#define REMAP_ALGS_MULTILEVEL_HIERARCHY_H

#include "algs/multilevel/nesting.h"
#include "algs/schedule.h"

enum cutting {
  CUT_UNUSED,        /* the algorithm needs no hierarchy */
  CUT_NOWHERE,       /* one chunk: the first position of each group leads it */
  CUT_IN_TREES,      /* a chunk for each NIC; no switch's group is split; there is a multitree */
  CUT_IN_HOSTS,      /* each rank of a host takes a share through the network */
  CUT_EVERYWHERE,    /* and each host of a switch takes a share of that */
  CUT_PAST_ROOT,     /* between hosts only, and the root's host takes no share */
  CUT_BY_OWNER,      /* LAYOUT_ROWS: a position owns its own block's chunk in every group */
  CUT_BY_OWNER_HOST, /* the same between hosts; inside them there are leaders */
  CUT_BY_OWNER_LANE  /* the same inside hosts only */
};

/* How wide the groups may be. */
struct fanout {
  int radix;      /* children of a group that spans hosts; also a flat algorithm's radix */
  int host_radix; /* children of a group inside a host */
  bool flat;      /* see only hosts, and neither switches nor caches */
};

static inline bool fanout_equals(struct fanout a, struct fanout b)
{
  return a.radix == b.radix && a.host_radix == b.host_radix && a.flat == b.flat;
}

/* Tier 0 has no arrays: ask hierarchy_first(). */
struct tier {
  int groups;
  int *first_position; /* owned; by group, with one more for the end */
  int *first_child;    /* owned; likewise: a group of the tier below */
  uint64_t density;    /* groups for each position, times 2^32: finds a group if all are equal */
  int widest;          /* the most children of any group */
  int digits;          /* values of this tier's digit */
  int width;           /* chunks that agree on this digit and all those of lower tiers */
};

enum { TIERS_MAX = 96, CHUNKS_MOST = 1 << 26 };

struct hierarchy {
  int top;       /* the top tier */
  int hosts;     /* the tier whose groups are hosts */
  int nics;      /* the tier whose groups each use one NIC, or else that of the hosts */
  int idle_tier; /* where the first child of the first group takes no share, or 0 */
  int chunks;    /* 0 if the machine is too irregular to cut by owner */
  struct tier tiers[TIERS_MAX];

  /* When cut by owner, blocks are numbered in the order of their chunks. Owned. Until
   * hierarchy_number_blocks() has made these, every chunk seems to have as many blocks. */
  bool by_owner;
  int *block_of;      /* by position */
  int *owner_of;      /* by block */
  int *blocks_before; /* by chunk, with one more for the end */
};

/* A position's view of its group in one tier. */
struct group_view {
  int tier, group;
  int first_child; /* a group of the tier below */
  int children;
  int mine; /* the index among them of the one that the position is in */
};

/* The chunks that a position owns, as ranges of a tier's `width`. Where groups are equal, it owns
 * at most one range. */
struct chunk_ranges {
  int count, first_chunk;
  int choices; /* digits that take more than one value, from the least significant */
  struct {
    int values, width;
  } choice[TIERS_MAX];
};

/* Makes the tiers, in time proportional to their groups. Groups are runs of positions, which need
 * not follow the order of the machine's leaves. */
int hierarchy_create(const struct nesting *nesting, struct fanout fanout,
                     struct hierarchy *hierarchy);
void hierarchy_destroy(struct hierarchy *hierarchy);

/* Cuts the data into chunks, in place of an earlier cutting. */
void hierarchy_cut(enum cutting cutting, struct hierarchy *hierarchy);

/* Completes a cutting by owner, in O(positions). A rating can do without it; a program cannot. */
int hierarchy_number_blocks(struct hierarchy *hierarchy);

/* A group's first position. The group after the last gives the number of positions. */
static inline int hierarchy_first(const struct hierarchy *hierarchy, int tier, int group)
{
  return tier ? hierarchy->tiers[tier].first_position[group] : group;
}

static inline int hierarchy_hosts(const struct hierarchy *hierarchy)
{
  return hierarchy->tiers[hierarchy->hosts].groups;
}

/* The first value of a tier's digit that a group's child takes. It takes all up to the next's. */
int hierarchy_first_digit(const struct hierarchy *hierarchy, const struct group_view *view,
                          int child);

/* A group as its first child sees it. */
struct group_view hierarchy_view_of_group(const struct hierarchy *hierarchy, int tier, int group);

int hierarchy_group(const struct hierarchy *hierarchy, int tier, int position);
struct group_view hierarchy_view(const struct hierarchy *hierarchy, int tier, int position);

/* A group's positions, as if they were blocks. */
struct span hierarchy_members(const struct hierarchy *hierarchy, int tier, int group);

int hierarchy_chunk_owner(const struct hierarchy *hierarchy, int tier, int group, int chunk);

/* The chunks that `position` owns in its group of `tier`. */
void hierarchy_chunk_ranges(const struct hierarchy *hierarchy, int tier, int position,
                            struct chunk_ranges *ranges);

/* The first chunk of the index-th range, in ascending order. */
int chunk_range_first(const struct chunk_ranges *ranges, int index);

/* The chunks that a group's child takes from a chunk range of the tier below. */
struct span hierarchy_share(const struct hierarchy *hierarchy, const struct group_view *view,
                            int child, int range);

/* The blocks of a run of chunks. */
struct span hierarchy_blocks(const struct hierarchy *hierarchy, struct span chunks);

#endif
