/* Choosing an algorithm and an order for a call, by the cost model. Nothing here communicates, and
 * all but Scotch's orders come out the same on every rank. */
#ifndef REMAP_ROUTE_SELECTION_H
#define REMAP_ROUTE_SELECTION_H

#include "base/numbers.h"
#include "route/policy.h"

#include <float.h>
#include <string.h>

/* Choices are made for classes of sizes, four to each doubling. */
enum { SIZE_CLASSES = 144, CANDIDATES_MAX = 96 };

static inline int size_class(size_t bytes)
{
  if (bytes <= 8)
    return 0;
  const int octave = floor_log2(bytes - 1);
  const int class_index = 4 * (octave - 4) + 1 + (int)((bytes - 1) >> (octave - 2));
  return LESSER(class_index, SIZE_CLASSES - 1);
}

/* The largest size in a class. */
static inline size_t size_class_bytes(int class_index)
{
  return (size_t)(4 + class_index % 4) << (class_index / 4 + 1);
}

/* A time as a float's bits, which sort as the times do, with a candidate in place of the last few.
 * So the least rating is the fastest candidate, and of near ties the earliest. */
typedef uint32_t rating;
enum { CANDIDATE_MASK = 127 };
_Static_assert(CANDIDATES_MAX <= CANDIDATE_MASK + 1, "a rating holds any candidate");

static inline rating rating_of(double seconds, int candidate)
{
  const float rounded = seconds < FLT_MAX ? (float)seconds : FLT_MAX;
  rating bits = 0;
  memcpy(&bits, &rounded, sizeof bits);
  return (bits & ~(rating)CANDIDATE_MASK) | (rating)candidate;
}

/* What a call needs, whatever its size and root. Calls with equal keys share a decision table. */
struct selection_key {
  enum collective collective;
  struct algorithm_spec spec;
  unsigned required; /* traits of the algorithm; KEEPS_ORDER makes ranks the positions */
  bool shared;       /* shared memory can be used */
  bool alone;        /* planning may not wait for another rank, so no search mapper runs */
  bool rounded;      /* its bits depend on how the operands are grouped */
  bool is_contender; /* its contest sees to agreement, and no search mapper runs */
};

struct selector {
  const struct policy *policy;   /* borrowed */
  const struct machine *machine; /* borrowed */
  struct selection_key key;
  struct scenario scenario;
};

/* The networks that a job may meet where the model's is all that is known, the model's first. */
enum { SCENARIOS = 5 };
extern const struct scenario plausible_scenarios[SCENARIOS];

/* Whether measurements must leave the key's bits as they are. */
static inline bool selection_keeps_bits(const struct selector *selector)
{
  return selector->key.rounded &&
         (selector->policy->adapt <= ADAPT_EXACT || selector->policy->reproducible);
}

/* Whether the key's calls give the same bits by either variant, in any fragments. */
bool selection_groups_alike(const struct selector *selector, const struct variant *a,
                            const struct variant *b);

/* Lists the variants that the spec allows and that have the required traits. Where there is none,
 * it falls back to any algorithm that has them, and *fell_back says so. */
int selection_list(const struct selector *selector, struct variant candidates[CANDIDATES_MAX],
                   bool *fell_back);

/* Predicts a variant's time in each size class; HUGE_VAL if it does not suit the machine. */
int selection_rate(const struct selector *selector, const struct variant *variant,
                   double seconds[SIZE_CLASSES]);

/* The order in which it is rated: the heuristic's for the first root, or a rough one in a large
 * job. */
int selection_rated_order(const struct selector *selector, const struct variant *variant,
                          int *order);

/* Whether that is also the order that `mapper` gives it. */
bool selection_runs_as_rated(const struct selector *selector, const struct variant *variant,
                             enum mapper mapper);

/* Whether a flat algorithm keeps its rough order. It does if both were left to `auto`: it has won
 * in that order, and the heuristic would take several times as long as all the rest. */
bool selection_maps_roughly(const struct selector *selector);

/* Whether the job is small enough for cost summaries to cover every position. */
bool selection_is_exact(const struct selector *selector);

/* Whether MAPPER_AUTO should search for a better order than the one with this cost summary. */
bool selection_search_repays(const struct selector *selector, const struct variant *variant,
                             const struct cost_summary *rated);

/* The mapper that is in charge of a variant. */
enum mapper selection_mapper(const struct selector *selector, const struct variant *variant);

/* Runs `mapper` for the first root, or none. *author tells whose order MAPPER_AUTO kept. */
int selection_map(const struct selector *selector, const struct variant *variant,
                  enum mapper mapper, int *order, enum mapper *author);

/* False where the order for any root follows from the machine alone. */
bool selection_needs_order(const struct variant *variant, enum mapper mapper);

/* Derives from such an order, if it needs one, the one for `root`: in O(p)
 * if the two roots are alike, and otherwise by the pattern's heuristic, which *author then names.
 * `author` may be NULL. */
int selection_move_root(const struct selector *selector, const struct variant *variant,
                        enum mapper mapper, const int *order, int root, int *moved,
                        enum mapper *author);

/* Leaves `summary` without blocks if the variant does not suit the machine in this order. */
int selection_summarise(const struct selector *selector, const struct variant *variant,
                        const int *order, int root, struct cost_summary *summary);

/* Its time is HUGE_VAL for a cost summary without blocks. */
struct segmentation selection_segmentation(const struct selector *selector,
                                           const struct cost_summary *rated, int class_index);

#endif
