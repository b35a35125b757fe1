/* Makes a cost summary from what a meter saw of an algorithm or a graph, and estimates the rounds
 * that a sample left out. */
#include "remap/model/cost.h"

#include "algs/constants.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "remap/model/meter.h"

#include <math.h>
#include <stdlib.h>

static int add_rounds(struct cost_summary *summary, size_t *capacity, struct round_cost cost)
{
  for (size_t i = summary->round_kinds; i-- > 0 && i + 16 > summary->round_kinds;) {
    struct round_cost *kind = &summary->rounds[i];
    if (kind->least == cost.least && kind->fixed == cost.fixed && kind->per_byte == cost.per_byte &&
        kind->latency == cost.latency) {
      kind->count += cost.count;
      return 0;
    }
  }
  RESERVE(summary->rounds, *capacity, summary->round_kinds + 1);
  summary->rounds[summary->round_kinds++] = cost;
  return 0;
}

/* Along a chain, a sample sees only a few of the rounds. Each with a single message then stands for
 * as many rounds as its sender does for positions. If that gives far too many, the chain is that of
 * the messages between hosts, and those inside hosts run beside it. */
static double weigh_round(const struct worst *worst, bool hosts_only)
{
  if (hosts_only)
    return worst->sends[true] == 1 ? worst->weight[true] : 0;
  return worst->sends[false] + worst->sends[true] == 1 ? worst->weight[false] + worst->weight[true]
                                                       : 0;
}

/* Returns the unseen rounds for each unit of weigh_round(), or 0 unless this is a chain. */
static double stretch_rounds(const struct meter *meter, bool *hosts_only)
{
  double unseen = meter->rounds, sent = 0, weights[2] = {0, 0};
  for (const struct worst *it = meter->seen; it < meter->seen + meter->seen_count; it++) {
    unseen -= it->repeat;
    sent += it->weight[false] + it->weight[true];
    weights[false] += weigh_round(it, false);
    weights[true] += weigh_round(it, true);
  }
  *hosts_only = weights[true] > 0 && sent > (double)CHAIN_MESSAGES_MOST * meter->rounds;
  return unseen > CHAIN_UNSEEN_LEAST && weights[*hosts_only] > 0 ? unseen / weights[*hosts_only]
                                                                 : 0;
}

static int summarize(const struct meter *meter)
{
  struct cost_summary *summary = meter->summary;
  bool hosts_only = false;
  const bool streams = summary->stream;
  summary->one_host = meter->machine->hosts == 1;
  const double stretch =
      meter->complete || streams || !meter->seen_count ? 0 : stretch_rounds(meter, &hosts_only);
  /* A stream's unseen rounds are like the others. */
  double seen = 0;
  for (size_t i = 0; i < meter->seen_count; i++)
    seen += meter->seen[i].repeat;
  size_t capacity = 0;
  for (size_t i = 0; i < meter->seen_count; i++) {
    const struct worst *worst = &meter->seen[i];
    const bool is_remote = worst->latency >= 2 * meter->model.link_latency;
    const double path = worst->latency + worst->overhead;
    const double unseen = streams && !meter->complete
                              ? worst->repeat * (meter->rounds - seen) / seen
                              : stretch * weigh_round(worst, hosts_only);
    double per_block = stretch > 0 && (worst->sends[false] + worst->sends[true] <= 1 || hosts_only)
                           ? worst->per_block_alone
                           : worst->per_block;
    /* A stream's copies inside hosts can wait, so only their sum holds the network up. */
    if (streams && worst->per_block_remote > 0)
      per_block = worst->per_block_remote;
    TRY(add_rounds(summary, &capacity,
                   (struct round_cost){GREATER(worst->core, path + worst->core_one_way),
                                       path + worst->core_in, per_block / summary->blocks,
                                       worst->repeat + unseen,
                                       is_remote || summary->one_host ? worst->latency : 0}));
  }
  summary->link_per_byte = meter->link_per_block / summary->blocks;
  if (meter->hidden_crossings > 0)
    summary->risk_per_byte = hidden_groups_risk(
        &meter->model, meter->machine,
        meter->hidden_crossings / 2 / meter->weight / summary->blocks, summary->link_per_byte);
  summary->copy_per_byte =
      (meter->most_copied + meter->most_combined) / summary->blocks / meter->model.memory_bandwidth;
  return 0;
}

int cost_summary_create(const struct team *team, const struct sample *sample,
                        const struct machine *machine, const int *order, const struct links *links,
                        bool shared, struct cost_summary *summary)
{
  AUTO(schedule_destroy) struct schedule schedule = {0};
  AUTO(meter_destroy)
  struct meter meter = {.machine = machine, .order = order, .shared = shared, .summary = summary};
  *summary =
      (struct cost_summary){.stream = team_stream(team), .relays = variant_relays(&team->variant)};
  meter.complete = sample->complete;
  meter.pairs = collective_traits[team->variant.collective].layout == LAYOUT_PAIRS;
  meter.direct =
      meter.pairs && !sample->complete && team->variant.algorithm->cutting == CUT_NOWHERE;
  meter_init(&meter, links);
  for (size_t i = 0; i < sample->count; i++) {
    if (summary->steps > sample_steps(team->size) &&
        sample->items[i].path != sample->items[i - 1].path)
      break;
    TRY(team_schedule(team, sample->items[i].position, &schedule));
    TRY(meter_add_position(&meter, &sample->items[i], &schedule));
  }
  summary->blocks = team_blocks_per_byte(team, &schedule);
  summary->buffer_blocks = schedule.blocks;
  TRY(summarize(&meter));
  summary->risk_per_byte += routing_risk(&team->variant, machine) * summary->link_per_byte;
  return 0;
}

int cost_summary_measure_peaks(const struct team *team, const struct sample *sample,
                               const struct machine *machine, const int *order,
                               struct cost_summary *summary)
{
  AUTO(schedule_destroy) struct schedule schedule = {0};
  AUTO(transfers_destroy) struct transfers transfers = {0};
  summary->peak_sent = summary->peak_messages = 0;
  for (size_t i = 0; i < sample->count; i++) {
    TRY(team_schedule(team, sample->items[i].position, &schedule));
    schedule_keep_sends(&schedule);
    for (size_t first = 0, end = 0; first < schedule.step_count; first = end) {
      end = schedule_round_end(&schedule, first);
      TRY(transfers_list(&schedule, first, end, &transfers));
      meter_raise_peaks(&transfers, machine, order, schedule.position, summary);
    }
  }
  return 0;
}

static void add_message(struct schedule *schedule, enum action action, int peer, double length)
{
  if (length >= 0.5)
    schedule_add(schedule, action, peer, blocks(0, (int)round(length)));
  else
    schedule_signal(schedule, action, peer);
}

int cost_summary_of_graph(const struct graph *graph, double block_weight,
                          const struct machine *machine, const int *order,
                          const struct links *links, struct cost_summary *summary)
{
  AUTO(schedule_destroy) struct schedule schedule = {0};
  AUTO(sample_destroy) struct sample all = {0};
  AUTO(meter_destroy)
  struct meter meter = {.machine = machine, .order = order, .summary = summary};
  *summary = (struct cost_summary){.blocks = 1};
  meter.complete = true;
  meter_init(&meter, links);
  TRY(sample_all(machine, order, &all));
  for (size_t i = 0; i < all.count; i++) {
    const int vertex = all.items[i].position;
    schedule_reset(&schedule, machine->ranks, vertex);
    schedule_round(&schedule);
    if (vertex < graph->vertices)
      FOR_EACH_ARC (arc, graph, vertex) {
        const double sent = graph_arc_sent(graph, arc);
        add_message(&schedule, SEND, graph->neighbour[arc], sent / block_weight);
        add_message(&schedule, RECEIVE, graph->neighbour[arc],
                    (graph->weight[arc] - sent) / block_weight);
      }
    TRY(schedule.error);
    TRY(meter_add_position(&meter, &all.items[i], &schedule));
  }
  TRY(summarize(&meter));
  /* That risk steers the choice among algorithms. Here it would only hide what an order gains. */
  summary->risk_per_byte = 0;
  return 0;
}

int cost_summary_copy(const struct cost_summary *summary, struct cost_summary *copy)
{
  struct round_cost *rounds = NULL;
  ALLOCATE(rounds, summary->round_kinds);
  for (size_t i = 0; i < summary->round_kinds; i++)
    rounds[i] = summary->rounds[i];
  *copy = *summary;
  copy->rounds = rounds;
  return 0;
}

void cost_summary_destroy(struct cost_summary *summary)
{
  free(summary->rounds);
  *summary = (struct cost_summary){0};
}
