#include "algs/algorithm.h"

#include "algs/constants.h"
#include "algs/descriptions.h"
#include "base/error.h"

#include <limits.h>

/* A multitree's radix counts its trees. */
static struct fanout fanout_of_tiers(const struct variant *variant)
{
  struct fanout fanout = variant->fanout;
  if (variant->algorithm && variant->algorithm->cutting == CUT_IN_TREES)
    fanout.radix = INT_MAX;
  return fanout;
}

static int build(const struct nesting *nesting, struct team *team)
{
  const enum cutting cutting = team->variant.algorithm->cutting;
  if (!team->hierarchy.tiers[0].groups)
    TRY(hierarchy_create(nesting, fanout_of_tiers(&team->variant), &team->hierarchy));
  hierarchy_cut(cutting, &team->hierarchy);
  return cutting == CUT_IN_TREES
             ? multitree_create(&team->hierarchy, team->variant.fanout.radix, &team->multitree)
             : 0;
}

int team_prepare_for_rating(const struct variant *variant, const struct nesting *nesting,
                            struct team *team)
{
  const bool multilevel = variant->algorithm->cutting != CUT_UNUSED;
  if (!multilevel || !fanout_equals(fanout_of_tiers(&team->variant), fanout_of_tiers(variant)))
    hierarchy_destroy(&team->hierarchy);
  multitree_destroy(&team->multitree);
  team->variant = *variant;
  const int error = multilevel ? build(nesting, team) : 0;
  if (error)
    team_destroy(team);
  return error;
}

int team_create(const struct variant *variant, const struct machine *machine, const int *order,
                int root, struct team *team)
{
  AUTO(nesting_destroy) struct nesting nesting = {0};
  *team = (struct team){.size = machine->ranks};
  if (collective_has_root(variant->collective)) {
    while (team->root < team->size && order[team->root] != root)
      team->root++;
    REQUIRE(team->root == 0 ||
                (team->root < team->size && variant->algorithm->pattern == PATTERN_GIVEN),
            ERROR_INTERN, "%s needs its root at position 0", variant->algorithm->name);
  }
  if (variant->algorithm->cutting != CUT_UNUSED)
    TRY(nesting_create(machine, order, &nesting));
  TRY(team_prepare_for_rating(variant, &nesting, team));
  return hierarchy_number_blocks(&team->hierarchy);
}

void team_destroy(struct team *team)
{
  hierarchy_destroy(&team->hierarchy);
  multitree_destroy(&team->multitree);
}

bool team_is_viable(const struct team *team)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  if (team->variant.algorithm->cutting == CUT_UNUSED)
    return true;
  const long long hosts = hierarchy->tiers[hierarchy->hosts].groups;
  const bool pairs = team->variant.algorithm->traits & HOST_PAIRS;
  /* A ring has a block for each chunk of each host. */
  if (team->variant.algorithm->traits & STREAM && hosts * hierarchy->chunks > CHUNKS_MOST)
    return false;
  return hierarchy->chunks > 0 &&
         (!pairs || hosts * hosts <= (long long)HOST_PAIRS_PER_POSITION * team->size);
}

enum streaming team_stream(const struct team *team)
{
  const struct algorithm *algorithm = team->variant.algorithm;
  if (!(algorithm->traits & STREAM))
    return STREAM_NONE;
  const bool contended = algorithm->cutting == CUT_IN_TREES ? team->multitree.trees > 1
                                                            : ring_goes_both_ways(&team->hierarchy);
  return contended ? STREAM_CONTENDED : STREAM_SINGLE;
}

int team_schedule(const struct team *team, int position, struct schedule *schedule)
{
  const struct algorithm *algorithm = team->variant.algorithm;
  const struct collective_traits *traits = &collective_traits[team->variant.collective];
  schedule_reset(schedule, team->size, position);
  if (traits->layout != LAYOUT_VECTOR)
    schedule->blocks = team->size;
  algorithm->describe(schedule, team);
  if (algorithm->direction != FORWARDS)
    schedule_mirror(schedule, 0, traits->reduces);
  if (algorithm->direction == THERE_AND_BACK)
    algorithm->describe(schedule, team);
  if (team->variant.collective == BARRIER)
    schedule_strip(schedule);
  return schedule->error;
}

int team_schedule_direct(const struct team *team, int position, struct schedule *schedule)
{
  const enum collective collective = team->variant.collective;
  struct team direct = {.size = team->size, .root = team->root};
  algorithm_variant(collective, algorithm_at(collective, 0), 0, &direct.variant);
  return team_schedule(&direct, position, schedule);
}
