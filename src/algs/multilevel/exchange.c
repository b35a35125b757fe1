/* An alltoall with a round for each tier, from the lowest up. After a tier's round, the owner of a
 * receiver's chunk in each group has all the blocks that the group sends to that receiver. */
#include "algs/descriptions.h"

/* Blocks by receiver, and then by sender. */
struct table {
  int first;
  struct span senders;
};

static struct span receivers_of(const struct hierarchy *hierarchy, int tier, int range)
{
  return hierarchy_blocks(hierarchy, blocks(range, hierarchy->tiers[tier].width));
}

/* Returns the block after the new table. */
static int exchange_in_tier(struct schedule *schedule, const struct hierarchy *hierarchy, int tier,
                            struct table from, struct table to)
{
  const struct group_view view = hierarchy_view(hierarchy, tier, schedule->position);
  const int width = from.senders.count;
  struct chunk_ranges ranges;
  hierarchy_chunk_ranges(hierarchy, tier - 1, schedule->position, &ranges);
  schedule_round(schedule);
  for (int index = 0; index < ranges.count; index++) {
    const int range = chunk_range_first(&ranges, index);
    const struct span held = receivers_of(hierarchy, tier - 1, range);
    const int kept =
        hierarchy_blocks(hierarchy, hierarchy_share(hierarchy, &view, view.mine, range)).count;
    for (int turn = 1; turn <= view.children; turn++) {
      const int child = (view.mine + turn) % view.children;
      const int peer = hierarchy_chunk_owner(hierarchy, tier - 1, view.first_child + child, range);
      const struct span given =
          hierarchy_blocks(hierarchy, hierarchy_share(hierarchy, &view, child, range));
      const struct span senders = hierarchy_members(hierarchy, tier - 1, view.first_child + child);
      schedule_add(schedule, SEND, peer,
                   blocks(from.first + (given.first - held.first) * width, given.count * width));
      schedule_add(schedule, RECEIVE, peer,
                   (struct span){to.first + senders.first - to.senders.first, senders.count, kept,
                                 to.senders.count});
    }
    from.first += held.count * width;
    to.first += kept * to.senders.count;
  }
  return to.first;
}

void multilevel_alltoall(struct schedule *schedule, const struct team *team)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  const int me = schedule->position;
  struct table from = {0, block(me)};
  if (!hierarchy->top) {
    schedule_round(schedule);
    schedule_add(schedule, SEND, me, block(0));
    schedule_add(schedule, RECEIVE, me, block(1));
  }
  for (int tier = 1, spare = 2 * team->size; tier <= hierarchy->top; tier++) {
    const struct table to = {
        tier < hierarchy->top ? spare : team->size,
        hierarchy_members(hierarchy, tier, hierarchy_group(hierarchy, tier, me))};
    spare = exchange_in_tier(schedule, hierarchy, tier, from, to);
    from = to;
  }
}
