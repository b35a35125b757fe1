#include "listing.h"

#include "algs/constants.h"
#include "base/hash.h"
#include "base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { OUT, IN };

struct letter {
  int from, to; /* positions */
  int blocks, round, repeat, shift;
  int next_block;     /* that would continue its run */
  uint64_t signature; /* of its blocks */
  bool scattered, again;
};

struct listing {
  struct letter *letters; /* owned */
  size_t count, capacity;
  int rounds, blocks, buffer_blocks;
  double most_combined;
  enum streaming stream;
};

/* A link to a parent; at a leaf, also the rank's core. */
struct gauge {
  int first_round, last_round; /* the former from 1 */
  double all[2], core_all, packed_all;
  struct {
    int round; /* from 1 */
    double blocks[2], core[2];
    int pack_used, sent, messages;
    bool written;
  } now;
};

struct worst {
  double latency, per_block, per_block_remote, core, core_one_way, core_in, overhead;
};

static void listing_destroy(struct listing *listing)
{
  free(listing->letters);
}

static int add_sends(const struct schedule *schedule, size_t *latest, struct listing *listing)
{
  const size_t first = listing->count;
  double combined = 0;
  RESERVE(listing->letters, listing->capacity, listing->count + schedule->step_count + 1);
  for (size_t i = 0; i < schedule->step_count; i++) {
    const struct step *step = &schedule->steps[i];
    if (step->action == APPEND || step->action == PREPEND)
      combined += (double)span_length(step->span) * step->repeat;
    if (step->action != SEND)
      continue;
    if (latest[step->peer] <= first ||
        listing->letters[latest[step->peer] - 1].round != step->round) {
      listing->letters[listing->count] = (struct letter){.from = schedule->position,
                                                         .to = step->peer,
                                                         .round = step->round,
                                                         .repeat = step->repeat,
                                                         .shift = step->peer_shift,
                                                         .next_block = step->span.first};
      latest[step->peer] = ++listing->count;
    }
    struct letter *letter = &listing->letters[latest[step->peer] - 1];
    const int fields[] = {step->span.first, step->span.count, step->span.runs, step->span.stride};
    for (int field = 0; field < COUNT_OF(fields); field++)
      letter->signature = hash_mix(letter->signature + (uint64_t)fields[field] + 1);
    letter->blocks += span_length(step->span);
    letter->scattered |= step->span.runs > 1 || step->span.first != letter->next_block;
    letter->next_block = step->span.first + step->span.count;
  }
  for (struct letter *it = listing->letters + first + 1; it < listing->letters + listing->count;
       it++)
    it->again = it->round == it[-1].round && it->signature == it[-1].signature && !it->shift &&
                it->to != it->from && it[-1].to != it->from;
  listing->most_combined = GREATER(listing->most_combined, combined);
  return 0;
}

static int sort_by_round(struct listing *listing)
{
  AUTO_FREE size_t *next = NULL;
  AUTO_FREE struct letter *spare = NULL;
  ALLOCATE(next, listing->rounds + 1);
  ALLOCATE(spare, listing->count);
  for (size_t i = 0; i < listing->count; i++)
    next[(spare[i] = listing->letters[i]).round + 1]++;
  for (int round = 0; round < listing->rounds; round++)
    next[round + 1] += next[round];
  for (size_t i = 0; i < listing->count; i++)
    listing->letters[next[spare[i].round]++] = spare[i];
  return 0;
}

static int list_all(const struct team *team, struct listing *listing)
{
  AUTO(schedule_destroy) struct schedule schedule = {0};
  AUTO_FREE size_t *latest = NULL; /* by receiver: 1 + the index of the latest letter to it */
  ALLOCATE(latest, team->size);
  for (int position = 0; position < team->size; position++) {
    TRY(team_schedule(team, position, &schedule));
    TRY(add_sends(&schedule, latest, listing));
  }
  listing->stream = team_stream(team);
  listing->rounds = schedule.rounds;
  listing->blocks = team_blocks_per_byte(team, &schedule);
  listing->buffer_blocks = schedule.blocks;
  return sort_by_round(listing);
}

static struct gauge *gauge_now(struct gauge *gauge, const struct letter *letter)
{
  if (gauge->now.round != letter->round + 1) {
    memset(&gauge->now, 0, sizeof gauge->now);
    gauge->now.round = letter->round + 1;
    gauge->first_round = gauge->first_round ? gauge->first_round : gauge->now.round;
    gauge->last_round = letter->round + letter->repeat;
  }
  return gauge;
}

static double link_latency(const struct links *links, unsigned levels, bool remote)
{
  double latency = 0;
  for (enum level level = LEVEL_L3; level < LEVEL_COUNT; level++)
    if (levels & LEVEL_BIT(level) && level >= LEVEL_HOST)
      latency += links->link_latency;
    else if (levels & LEVEL_BIT(level) && !remote)
      latency += links->memory_latency / 2 * level_weight(level) / level_weight(LEVEL_PACKAGE);
  return latency;
}

static void load_link(const struct selector *selector, struct gauge *gauges, int node, int way,
                      const struct letter *letter, struct worst *worst)
{
  struct gauge *gauge = gauge_now(&gauges[node], letter);
  const double per_byte = links_seconds_per_byte(&selector->policy->links, selector->machine, node);
  gauge->now.blocks[way] += letter->blocks;
  gauge->all[way] += (double)letter->blocks * letter->repeat;
  worst->per_block = GREATER(worst->per_block, gauge->now.blocks[way] * per_byte);
  if (machine_node(selector->machine, node).levels >> LEVEL_HOST)
    worst->per_block_remote = GREATER(worst->per_block_remote, gauge->now.blocks[way] * per_byte);
}

static void load_core(struct gauge *core, int way, double overhead, const struct letter *letter,
                      struct worst *worst, struct cost_summary *summary)
{
  gauge_now(core, letter)->now.core[way] += overhead;
  core->core_all += overhead * letter->repeat;
  if (letter->scattered && !(way == OUT && letter->again)) {
    core->now.pack_used += letter->blocks;
    core->packed_all += (double)letter->blocks * letter->repeat;
  }
  worst->core = GREATER(worst->core, core->now.core[OUT] + core->now.core[IN]);
  worst->core_one_way = GREATER(worst->core_one_way, core->now.core[way]);
  worst->core_in = GREATER(worst->core_in, core->now.core[IN]);
  worst->overhead = GREATER(worst->overhead, overhead);
  summary->peak_packed = GREATER(summary->peak_packed, core->now.pack_used);
}

static void follow(const struct selector *selector, const int *order, const struct letter *letter,
                   struct gauge *gauges, struct worst *worst, struct cost_summary *summary)
{
  const struct machine *machine = selector->machine;
  const struct links *links = &selector->policy->links;
  const int sender = order[letter->from], receiver = order[letter->to];
  const int leaves[] = {machine->leaf_of[sender], machine->leaf_of[receiver]};
  const bool remote = machine->host_of[sender] != machine->host_of[receiver];
  struct gauge *core = gauge_now(&gauges[leaves[OUT]], letter);
  core->now.written &= letter->again;
  if ((!remote && sender != receiver) || letter->shift) {
    core->now.sent += core->now.written ? 0 : letter->blocks;
    core->now.written = true;
    summary->peak_sent = GREATER(summary->peak_sent, core->now.sent);
    core->now.messages++;
    summary->peak_messages = GREATER(summary->peak_messages, core->now.messages);
  }
  if (sender == receiver) {
    load_link(selector, gauges, leaves[IN], IN, letter, worst);
    return;
  }
  double latency = remote ? 0 : links->memory_latency;
  for (int at[] = {leaves[OUT], leaves[IN]}; at[OUT] != at[IN];) {
    const int way =
        machine_node(machine, at[OUT]).depth >= machine_node(machine, at[IN]).depth ? OUT : IN;
    const struct machine_node node = machine_node(machine, at[way]);
    if (at[way] != leaves[OUT] || node.levels >> LEVEL_HOST)
      load_link(selector, gauges, at[way], way, letter, worst);
    latency += link_latency(links, node.levels, remote);
    at[way] = node.parent;
  }
  worst->latency = GREATER(worst->latency, latency);
  const double share = selector->key.shared && !remote ? SHARED_OVERHEAD_SHARE : 1;
  for (int way = OUT; way <= IN; way++)
    load_core(&gauges[leaves[way]], way, share * links->overhead, letter, worst, summary);
  summary->largest_message = GREATER(summary->largest_message, letter->blocks);
  if (remote)
    summary->largest_network_message = GREATER(summary->largest_network_message, letter->blocks);
}

static void sum_gauges(const struct selector *selector, const struct listing *listing,
                       const struct gauge *gauges, struct cost_summary *summary)
{
  const struct links *links = &selector->policy->links;
  double copied = 0;
  for (int node = 0; node < selector->machine->node_count; node++) {
    const struct gauge *it = &gauges[node];
    const double seconds =
        GREATER(it->all[OUT], it->all[IN]) * links_seconds_per_byte(links, selector->machine, node);
    summary->link_per_byte = GREATER(summary->link_per_byte, seconds / summary->blocks);
    summary->core_seconds = GREATER(summary->core_seconds, it->core_all);
    if (machine_node(selector->machine, node).ranks == 1 && it->first_round) {
      const double share = (it->last_round - it->first_round + 1.0) / listing->rounds;
      summary->stage_share = GREATER(summary->stage_share, share);
      copied = GREATER(copied, it->all[IN] + it->packed_all);
    }
  }
  summary->copy_per_byte =
      (copied + listing->most_combined) / summary->blocks / links->memory_bandwidth;
}

static void add_risk(const struct selector *selector, const struct listing *listing,
                     const int *order, struct cost_summary *summary)
{
  const struct machine *machine = selector->machine;
  double crossing = 0;
  for (const struct letter *it = listing->letters; it < listing->letters + listing->count; it++)
    crossing +=
        hidden_crossing_chance(machine, order[it->from], order[it->to]) * it->blocks * it->repeat;
  summary->risk_per_byte =
      hidden_groups_risk(&selector->policy->links, machine,
                         crossing / machine->ranks / summary->blocks, summary->link_per_byte);
}

static int measure(const struct selector *selector, const struct listing *listing, const int *order,
                   struct cost_summary *summary)
{
  AUTO_FREE struct gauge *gauges = NULL;
  struct worst worst = {0};
  *summary = (struct cost_summary){.stream = listing->stream,
                                   .blocks = listing->blocks,
                                   .buffer_blocks = listing->buffer_blocks,
                                   .one_host = selector->machine->hosts == 1};
  ALLOCATE(gauges, selector->machine->node_count);
  ALLOCATE(summary->rounds, listing->rounds);
  for (size_t i = 0; i < listing->count; i++) {
    const struct letter *letter = &listing->letters[i];
    follow(selector, order, letter, gauges, &worst, summary);
    if (i + 1 < listing->count && letter[1].round == letter->round)
      continue;
    if (listing->stream && worst.per_block_remote > 0)
      worst.per_block = worst.per_block_remote;
    const double path = worst.latency + worst.overhead;
    summary->rounds[summary->round_kinds++] =
        (struct round_cost){GREATER(worst.core, path + worst.core_one_way), path + worst.core_in,
                            worst.per_block / summary->blocks, letter->repeat, 0};
    worst = (struct worst){0};
  }
  sum_gauges(selector, listing, gauges, summary);
  if (may_hide_groups(selector->machine) &&
      collective_traits[selector->key.collective].layout != LAYOUT_PAIRS)
    add_risk(selector, listing, order, summary);
  return 0;
}

static void count_levels(const struct machine *machine, const struct listing *listing,
                         const int *order, double by_level[LEVEL_COUNT])
{
  memset(by_level, 0, LEVEL_COUNT * sizeof *by_level);
  for (const struct letter *it = listing->letters; it < listing->letters + listing->count; it++)
    for (int turn = 0; turn < it->repeat; turn++) {
      const int to = wrap(it->to + (long long)turn * it->shift, machine->ranks);
      for (unsigned left = machine_levels_left(machine, order[it->from], order[to]); left;
           left &= left - 1)
        by_level[__builtin_ctz(left)] += (double)it->blocks / listing->blocks;
    }
}

struct cost_summary listing_summary(const struct selector *selector, const struct variant *variant,
                                    const int *order, double by_level[LEVEL_COUNT])
{
  AUTO(team_destroy) struct team team = {0};
  AUTO(listing_destroy) struct listing listing = {0};
  struct cost_summary summary = {0};
  assert_int_equal(team_create(variant, selector->machine, order, order[0], &team), 0);
  if (!team_is_viable(&team))
    return summary;
  assert_int_equal(list_all(&team, &listing), 0);
  assert_int_equal(measure(selector, &listing, order, &summary), 0);
  summary.risk_per_byte += routing_risk(variant, selector->machine) * summary.link_per_byte;
  if (by_level)
    count_levels(selector->machine, &listing, order, by_level);
  return summary;
}
