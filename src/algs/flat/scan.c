/* Scans. An exclusive scan is a shift by one position, then a scan that leaves out position 0. */
#include "algs/descriptions.h"

#include "base/numbers.h"

enum { DATA, CARRY };

/* Each position then holds the total of the `width` before it. Returns the first position that
 * takes part in the scan. */
static int shift_if_exclusive(struct schedule *schedule, const struct team *team, int width)
{
  const int me = schedule->position;
  if (team->variant.collective != EXSCAN)
    return 0;
  schedule_round(schedule);
  for (int distance = 1; distance <= width; distance++) {
    if (me + distance < team->size)
      schedule_add(schedule, SEND, me + distance, block(DATA));
    if (me - distance >= 0)
      schedule_add(schedule, distance == 1 ? RECEIVE : PREPEND, me - distance, block(DATA));
  }
  return 1;
}

/* Scans over the positions from `first` up to `end`, in the rounds that `longest` of them need.
 * Each holds the total of `held` of them already. */
static void scan_run(struct schedule *schedule, int first, int end, int longest, int radix,
                     int held)
{
  const int me = schedule->position;
  for (long long skip = held; skip < longest; skip *= radix) {
    schedule_round(schedule);
    for (long long distance = skip; distance < skip * radix; distance += skip) {
      if (me >= first && me + distance < end)
        schedule_add(schedule, SEND, (int)(me + distance), block(DATA));
      if (me - distance >= first)
        schedule_add(schedule, PREPEND, (int)(me - distance), block(DATA));
    }
  }
}

void doubling_scan(struct schedule *schedule, const struct team *team)
{
  const int radix = GREATER(team->variant.fanout.radix, 2);
  const int first = shift_if_exclusive(schedule, team, radix);
  scan_run(schedule, first, team->size, team->size - first, radix, first ? radix : 1);
}

void chain_scan(struct schedule *schedule, const struct team *team)
{
  const int me = schedule->position, last = team->size - 1;
  const int first = shift_if_exclusive(schedule, team, 1);
  const int end = schedule->rounds + GREATER(last - first, 0);
  if (me > first) {
    schedule_rounds(schedule, me - first - 1);
    schedule_round(schedule);
    schedule_add(schedule, PREPEND, me - 1, block(DATA));
  }
  if (me >= first && me < last) {
    schedule_round(schedule);
    schedule_add(schedule, SEND, me + 1, block(DATA));
  }
  schedule_rounds(schedule, end - schedule->rounds);
}

static int last_of_run(const struct hierarchy *hierarchy, long long run)
{
  return hierarchy_first(hierarchy, hierarchy->hosts, (int)run + 1) - 1;
}

/* The last position of each run ends with the total of all the runs before it as its carry. */
static void carry_between_runs(struct schedule *schedule, const struct hierarchy *hierarchy,
                               int first_run, int run)
{
  const struct tier *runs = &hierarchy->tiers[hierarchy->hosts];
  const bool takes_part = run >= first_run && schedule->position == last_of_run(hierarchy, run);
  schedule_round(schedule);
  if (takes_part && run + 1 < runs->groups)
    schedule_add(schedule, SEND, last_of_run(hierarchy, run + 1), block(DATA));
  if (takes_part && run > first_run)
    schedule_add(schedule, RECEIVE, last_of_run(hierarchy, run - 1), block(CARRY));
  for (long long skip = 1; skip < runs->groups - first_run - 1; skip *= 2) {
    schedule_round(schedule);
    if (takes_part && run > first_run && run + skip < runs->groups)
      schedule_add(schedule, SEND, last_of_run(hierarchy, run + skip), block(CARRY));
    if (takes_part && run - skip > first_run)
      schedule_add(schedule, PREPEND, last_of_run(hierarchy, run - skip), block(CARRY));
  }
}

/* Each run of consecutive ranks on one host scans alone, and only its last rank uses the
 * network. */
void multilevel_scan(struct schedule *schedule, const struct team *team)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  const int me = schedule->position, run = hierarchy_group(hierarchy, hierarchy->hosts, me);
  const struct span locals = hierarchy_members(hierarchy, hierarchy->hosts, run);
  const int longest = hierarchy->hosts ? hierarchy->tiers[hierarchy->hosts].widest : 1;
  const int first = shift_if_exclusive(schedule, team, 1);
  const int first_run = last_of_run(hierarchy, 0) < first;
  const int from_last = locals.first + locals.count - 1 - me;

  scan_run(schedule, GREATER(locals.first, first), locals.first + locals.count, longest, 2, 1);
  carry_between_runs(schedule, hierarchy, first_run, run);
  for (int reach = 1; reach < longest; reach *= 2) {
    schedule_round(schedule);
    if (run > first_run && from_last < reach && me - reach >= locals.first)
      schedule_add(schedule, SEND, me - reach, block(CARRY));
    if (run > first_run && from_last / reach == 1)
      schedule_add(schedule, RECEIVE, me + reach, block(CARRY));
  }
  schedule_round(schedule);
  if (run > first_run) {
    schedule_add(schedule, SEND, me, block(CARRY));
    schedule_add(schedule, PREPEND, me, block(DATA));
  }
}
