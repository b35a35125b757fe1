/* Algorithms built from the machine's shape, one round for each tier of hierarchy.h. Each block
 * enters a switch, host or cache once. */
#include "algs/descriptions.h"

/* In each group, the children's chunk owners give one another their shares. */
void multilevel_spread_in_tier(struct schedule *schedule, const struct hierarchy *hierarchy,
                               int tier, add_chunks_fn *add, const void *context)
{
  const int me = schedule->position;
  struct chunk_ranges ranges;
  hierarchy_chunk_ranges(hierarchy, tier - 1, me, &ranges);
  if (!ranges.count)
    return;
  const struct group_view view = hierarchy_view(hierarchy, tier, me);
  const int first = tier == hierarchy->idle_tier && view.group == 0;
  const int later = view.children - 1 - view.mine;
  if (view.mine < first)
    return;
  /* Upwards, then downwards: the mirror image then combines the children in their order. */
  for (int turn = 1; turn < view.children - first; turn++) {
    const int child = turn <= later ? view.mine + turn : view.children - 1 - turn;
    for (int index = 0; index < ranges.count; index++) {
      const int range = chunk_range_first(&ranges, index);
      const int peer = hierarchy_chunk_owner(hierarchy, tier - 1, view.first_child + child, range);
      add(schedule, context, SEND, peer, hierarchy_share(hierarchy, &view, view.mine, range));
      add(schedule, context, RECEIVE, peer, hierarchy_share(hierarchy, &view, child, range));
    }
  }
}

static void add_chunks(struct schedule *schedule, const void *hierarchy, enum action action,
                       int peer, struct span chunks)
{
  schedule_add(schedule, action, peer, hierarchy_blocks(hierarchy, chunks));
}

void multilevel_spread_from(struct schedule *schedule, const struct hierarchy *hierarchy, int tier)
{
  if (!hierarchy->by_owner)
    schedule->blocks = hierarchy->chunks;
  for (; tier > 0; tier--) {
    schedule_round(schedule);
    multilevel_spread_in_tier(schedule, hierarchy, tier, add_chunks, hierarchy);
  }
}

/* An allgather, or with one chunk a broadcast down a tree of leaders. */
void multilevel_spread(struct schedule *schedule, const struct team *team)
{
  multilevel_spread_from(schedule, &team->hierarchy, team->hierarchy.top);
}

static struct span blocks_of_group(const struct hierarchy *hierarchy, int tier, int group)
{
  const struct span members = hierarchy_members(hierarchy, tier, group);
  return hierarchy->block_of ? blocks(hierarchy->block_of[members.first], members.count) : members;
}

/* Each leader passes on to its children's leaders the blocks of their groups. */
static void scatter_from(struct schedule *schedule, const struct hierarchy *hierarchy, int tier)
{
  for (const int me = schedule->position; tier > 0; tier--) {
    const struct group_view view = hierarchy_view(hierarchy, tier, me);
    const int leader = hierarchy_members(hierarchy, tier, view.group).first;
    const int mine = view.first_child + view.mine;
    schedule_round(schedule);
    if (me == leader)
      for (int child = mine + 1; child < mine + view.children; child++)
        schedule_add(schedule, SEND, hierarchy_members(hierarchy, tier - 1, child).first,
                     blocks_of_group(hierarchy, tier - 1, child));
    else if (me == hierarchy_members(hierarchy, tier - 1, mine).first)
      schedule_add(schedule, RECEIVE, leader, blocks_of_group(hierarchy, tier - 1, mine));
  }
}

void multilevel_scatter(struct schedule *schedule, const struct team *team)
{
  scatter_from(schedule, &team->hierarchy, team->hierarchy.top);
}

static void serve_each(struct schedule *schedule, int sender, struct span receivers)
{
  const int me = schedule->position, end = receivers.first + receivers.count;
  for (int receiver = receivers.first; me == sender && receiver < end; receiver++)
    schedule_add(schedule, SEND, receiver, block(receiver));
  if (me >= receivers.first && me < end)
    schedule_add(schedule, RECEIVE, sender, block(me));
}

/* Each NIC of the root's host serves an equal run of the other hosts' positions. */
void lanes_scatter(struct schedule *schedule, const struct team *team)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  const int me = schedule->position, locals = hierarchy_first(hierarchy, hierarchy->hosts, 1);
  const int lanes = hierarchy_group(hierarchy, hierarchy->nics, locals - 1) + 1;
  const long long others = team->size - locals;
  for (int round = 0; round < 2; round++) {
    schedule_round(schedule);
    serve_each(schedule, 0, blocks(1, round ? locals - 1 : 0));
    for (int lane = 0; lane < lanes; lane++) {
      const int leader = hierarchy_first(hierarchy, hierarchy->nics, lane);
      const int first = (int)(lane * others / lanes);
      const struct span run = blocks(locals + first, (int)((lane + 1) * others / lanes) - first);
      if (round)
        serve_each(schedule, leader, run);
      else if (leader && (me == 0 || me == leader))
        schedule_add(schedule, me ? RECEIVE : SEND, me ? 0 : leader, run);
    }
  }
}

void leaders_allgather(struct schedule *schedule, const struct team *team)
{
  scatter_from(schedule, &team->hierarchy, team->hierarchy.hosts);
  schedule_mirror(schedule, 0, false);
  multilevel_spread(schedule, team);
}

/* A chain through the hosts' leaders. Each serves its own host as soon as it has passed a fragment
 * on, so the rounds of one host's tree overlap those of the chain. */
void multilevel_chain_bcast(struct schedule *schedule, const struct team *team)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  const struct tier *hosts = &hierarchy->tiers[hierarchy->hosts];
  const int host = hierarchy_group(hierarchy, hierarchy->hosts, schedule->position);
  const bool leads = schedule->position == hierarchy_first(hierarchy, hierarchy->hosts, host);
  if (host > 0) {
    schedule_rounds(schedule, host - 1);
    schedule_round(schedule);
    if (leads)
      schedule_add(schedule, RECEIVE, hierarchy_first(hierarchy, hierarchy->hosts, host - 1),
                   block(0));
  }
  if (host + 1 < hosts->groups) {
    schedule_round(schedule);
    if (leads)
      schedule_add(schedule, SEND, hierarchy_first(hierarchy, hierarchy->hosts, host + 1),
                   block(0));
  }
  multilevel_spread_from(schedule, hierarchy, hierarchy->hosts);
  schedule_rounds(schedule, hosts->groups - 1 + hierarchy->hosts - schedule->rounds);
}
