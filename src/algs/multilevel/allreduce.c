/* The multilevel allreduces. Up to a *base* tier the data is reduced to the chunks' owners. Above
 * it, each owner gets the whole partial result of every sibling group, which costs bytes but makes
 * the way back down unnecessary. */
#include "algs/descriptions.h"

#include "base/numbers.h"

/* The groups of tier `base` that make up a group of `tier`. */
static struct span base_groups(const struct hierarchy *hierarchy, int base, int tier, int group)
{
  int first = group, end = group + 1;
  for (; tier > base; tier--) {
    first = hierarchy->tiers[tier].first_child[first];
    end = hierarchy->tiers[tier].first_child[end];
  }
  return blocks(first, end - first);
}

/* Adds a step for each chunk range, with its owner in a base group. */
static void add_ranges(struct schedule *schedule, const struct hierarchy *hierarchy,
                       const struct chunk_ranges *ranges, enum action action, int base, int group)
{
  for (int index = 0; index < ranges->count; index++) {
    const int range = chunk_range_first(ranges, index);
    schedule_add(schedule, action, hierarchy_chunk_owner(hierarchy, base, group, range),
                 blocks(range, hierarchy->tiers[base].width));
  }
}

/* All chunk owners must get the same bits, so all combine the children from first to last. One
 * whose own child is third or later starts afresh from the first, and sends its own part to
 * itself. */
static void exchange_in_tier(struct schedule *schedule, const struct hierarchy *hierarchy, int base,
                             int tier)
{
  const struct group_view view = hierarchy_view(hierarchy, tier, schedule->position);
  const struct span mine = base_groups(hierarchy, base, tier - 1, view.first_child + view.mine);
  const int index = hierarchy_group(hierarchy, base, schedule->position) - mine.first;
  const bool afresh = view.mine > 1;
  struct chunk_ranges ranges;
  hierarchy_chunk_ranges(hierarchy, base, schedule->position, &ranges);
  schedule_round(schedule);
  if (!ranges.count)
    return;
  for (int turn = 1; turn < view.children + afresh; turn++) {
    const int child = (view.mine + turn) % view.children;
    const struct span theirs = base_groups(hierarchy, base, tier - 1, view.first_child + child);
    for (int partner = index; partner < theirs.count; partner += mine.count)
      add_ranges(schedule, hierarchy, &ranges, SEND, base, theirs.first + partner);
  }
  for (int child = 0; child < view.children; child++) {
    const struct span theirs = base_groups(hierarchy, base, tier - 1, view.first_child + child);
    const enum action action = child > 0 ? APPEND : afresh ? RECEIVE : PREPEND;
    if (child != view.mine || afresh)
      add_ranges(schedule, hierarchy, &ranges, action, base, theirs.first + index % theirs.count);
  }
}

/* A reduce-scatter among a group's children. Each owner combines them from first to last, as above,
 * so the bits do not depend on who owns a chunk. */
static void share_out_in_tier(struct schedule *schedule, const struct hierarchy *hierarchy,
                              int tier)
{
  const struct group_view view = hierarchy_view(hierarchy, tier, schedule->position);
  const bool afresh = view.mine > 1;
  struct chunk_ranges ranges;
  hierarchy_chunk_ranges(hierarchy, tier - 1, schedule->position, &ranges);
  schedule_round(schedule);
  for (int index = 0; index < ranges.count; index++)
    for (int turn = 1, range = chunk_range_first(&ranges, index); turn < view.children + afresh;
         turn++) {
      const int child = (view.mine + turn) % view.children;
      schedule_add(schedule, SEND,
                   hierarchy_chunk_owner(hierarchy, tier - 1, view.first_child + child, range),
                   hierarchy_share(hierarchy, &view, child, range));
    }
  for (int child = 0; child < view.children; child++)
    for (int index = 0; (child != view.mine || afresh) && index < ranges.count; index++) {
      const int range = chunk_range_first(&ranges, index);
      schedule_add(schedule,
                   child > 0 ? APPEND
                   : afresh  ? RECEIVE
                             : PREPEND,
                   hierarchy_chunk_owner(hierarchy, tier - 1, view.first_child + child, range),
                   hierarchy_share(hierarchy, &view, view.mine, range));
    }
}

/* Inside hosts, the copy that starting afresh takes would cost more than it is worth. */
static void exchange_above(struct schedule *schedule, const struct hierarchy *hierarchy, int base)
{
  multilevel_spread_from(schedule, hierarchy, LESSER(base, hierarchy->hosts));
  schedule_mirror(schedule, 0, true);
  for (int tier = hierarchy->hosts + 1; tier <= base; tier++)
    share_out_in_tier(schedule, hierarchy, tier);
  for (int tier = base + 1; tier <= hierarchy->top; tier++)
    exchange_in_tier(schedule, hierarchy, base, tier);
  multilevel_spread_from(schedule, hierarchy, base);
}

void multilevel_allreduce(struct schedule *schedule, const struct team *team)
{
  exchange_above(schedule, &team->hierarchy, team->hierarchy.top);
}

void exchange_allreduce(struct schedule *schedule, const struct team *team)
{
  exchange_above(schedule, &team->hierarchy, 0);
}

void above_hosts_allreduce(struct schedule *schedule, const struct team *team)
{
  exchange_above(schedule, &team->hierarchy, team->hierarchy.hosts);
}

void short_allreduce(struct schedule *schedule, const struct team *team)
{
  exchange_above(schedule, &team->hierarchy, team->hierarchy.top > 0 ? team->hierarchy.top - 1 : 0);
}
