/* The catalogue of algorithms. Each is a pure function from a team and a position to a schedule. */
#ifndef REMAP_ALGS_ALGORITHM_H
#define REMAP_ALGS_ALGORITHM_H

#include "algs/collective.h"
#include "algs/multilevel/hierarchy.h"
#include "algs/multilevel/multitree.h"
#include "algs/pattern.h"
#include "algs/schedule.h"

struct team;
typedef void describe_fn(struct schedule *schedule, const struct team *team);

/* How a row uses its function. */
enum direction {
  FORWARDS,
  MIRRORED,      /* a reduce from a broadcast, a gather from a scatter, and so on */
  THERE_AND_BACK /* an allreduce from an allgather or a broadcast */
};

enum {
  /* With ranks as positions it never swaps operands, so it serves non-commutative ops. */
  KEEPS_ORDER = 1,
  /* It then groups operands in the one way that `reproducible` promises for its collective. */
  FIXED_TREE = 2,
  /* Not a candidate for `auto`. */
  ON_REQUEST = 4,
  /* Its fan-out is part of what it is, and no setting changes that. */
  FIXED_FANOUT = 8,
  /* It reduces, and no position has more than two peers in a round. */
  FEW_PEERS = 16,
  /* Its root has a message for every position or chunk, so `auto` leaves it out of large jobs. */
  STAR = 32,
  /* A *stream*: it keeps every host's link busy round after round, and loads no uplink more. */
  STREAM = 64,
  /* Between hosts, it combines the children of each group from first to last. */
  BY_TIER = 128,
  /* `auto` weighs it only where hosts have several NICs. */
  FOR_NICS = 256,
  /* Some bytes travel twice. Across hosts, `auto` weighs it only where it may not reorder. */
  RESENDS = 512,
  /* It has a message for each pair of hosts, and each of a host's ranks sends its share. */
  HOST_PAIRS = 1024,
  /* All ranks of a host send what one could, to save a step inside it. */
  REDUNDANT = 2048
};

struct algorithm {
  unsigned collectives; /* a bit for each that it serves */
  const char *name;
  describe_fn *describe;
  enum direction direction;
  enum pattern pattern;
  unsigned traits;
  enum cutting cutting;
  const struct fanout *fanouts; /* those worth trying, up to a radix of 0; or NULL */
};

/* An algorithm with its parameters. */
struct variant {
  enum collective collective;
  const struct algorithm *algorithm;
  struct fanout fanout;
};

/* All that the positions of one collective call have in common. */
struct team {
  struct variant variant;
  int size;
  int root; /* a position: 0 unless the pattern is PATTERN_GIVEN */
  struct hierarchy hierarchy;
  struct multitree multitree; /* under CUT_IN_TREES */
};

/* A collective's index-th algorithm, or NULL past the last. */
const struct algorithm *algorithm_at(enum collective collective, int index);

/* Gives an algorithm's index-th fan-out, and false past the last. There is at least one. */
bool algorithm_variant(enum collective collective, const struct algorithm *algorithm, int index,
                       struct variant *variant);

bool variant_equals(const struct variant *a, const struct variant *b);

/* Whether two reductions in one order give the same bits, however each is cut into fragments, on
 * hosts of up to `host_ranks`. One that groups its blocks differently is not even like itself. */
bool variants_group_alike(const struct variant *a, const struct variant *b, int ranks,
                          int host_ranks);

/* Whether it is an alltoall that sends each block straight to its receiver. */
static inline bool variant_sends_to_all(const struct variant *variant)
{
  return collective_traits[variant->collective].layout == LAYOUT_PAIRS &&
         variant->algorithm->pattern == PATTERN_SHAPED && variant->algorithm->cutting == CUT_UNUSED;
}

/* Whether ranks pass on blocks whose sizes they do not know. Only short blocks then follow the
 * variant's schedule, each with its length. Long ones follow team_schedule_direct() afterwards. */
static inline bool variant_relays(const struct variant *variant)
{
  return collective_traits[variant->collective].sizes_unknown && !variant_sends_to_all(variant) &&
         variant->algorithm->pattern != PATTERN_GIVEN;
}

/* `order` gives each position's rank. `root` is a rank, and ignored if the collective has none. */
int team_create(const struct variant *variant, const struct machine *machine, const int *order,
                int root, struct team *team);
void team_destroy(struct team *team);

/* Turns a team, of which at least `size` and `root` are set, into that of another variant in the
 * same order. It keeps the tiers if the fan-out is the same, and numbers no blocks. */
int team_prepare_for_rating(const struct variant *variant, const struct nesting *nesting,
                            struct team *team);

/* False where the machine is too irregular for the algorithm, or has too many small hosts. */
bool team_is_viable(const struct team *team);

enum streaming {
  STREAM_NONE,
  STREAM_SINGLE,   /* a host sends to one other, and receives from one */
  STREAM_CONTENDED /* near and far peers compete for a host's link */
};

enum streaming team_stream(const struct team *team);

/* Replaces the contents of `schedule`, which starts zeroed or has been used before. */
int team_schedule(const struct team *team, int position, struct schedule *schedule);

/* The same for the collective's first algorithm, in which every block goes straight to its
 * receiver. That numbers the blocks by position. */
int team_schedule_direct(const struct team *team, int position, struct schedule *schedule);

/* The position that `rank` fills. */
static inline int order_position(const int *order, int rank)
{
  int position = 0;
  while (order[position] != rank)
    position++;
  return position;
}

/* How many of a schedule's blocks make up the vector, or one rank's block. */
static inline int team_blocks_per_byte(const struct team *team, const struct schedule *schedule)
{
  const bool vector = collective_traits[team->variant.collective].layout == LAYOUT_VECTOR;
  return vector ? schedule->blocks : schedule->blocks / team->size;
}

/* The position whose block this is in LAYOUT_ROWS, or for which an input is in LAYOUT_PAIRS. The
 * results there are always numbered by position. */
static inline int team_owner(const struct team *team, int index)
{
  if (team->hierarchy.owner_of)
    return team->hierarchy.owner_of[index];
  return index < team->size ? index : index % team->size;
}

#endif
