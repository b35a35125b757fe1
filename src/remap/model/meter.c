#include "remap/model/meter.h"

#include "algs/constants.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { OUT, IN };

/* What the position at hand does in one round. */
struct activity {
  double seconds[2];
  int pack_used;
  bool sends_scattered;
  bool remote;                    /* some message is between hosts */
  double leaving[DEPTHS_MOST][2]; /* blocks, by the depth of the highest link that they cross */
};

void meter_destroy(struct meter *meter)
{
  transfers_destroy(&meter->transfers);
  free(meter->seen_as);
  free(meter->seen);
  free(meter->loads);
}

void meter_init(struct meter *meter, const struct links *links)
{
  meter->model = links_on_machine(links, meter->machine);
  /* Farther objects take longer to reach. */
  for (unsigned levels = 1; levels < LEVEL_BIT(LEVEL_HOST); levels++) {
    const enum level lowest = (enum level)__builtin_ctz(levels);
    meter->host_latency[levels] = meter->host_latency[levels & (levels - 1)];
    if (lowest >= LEVEL_L3)
      meter->host_latency[levels] +=
          meter->model.memory_latency / 2 * level_weight(lowest) / level_weight(LEVEL_PACKAGE);
  }
  meter->depths = 1;
  meter->path = -1;
}

/* Of one side of a message's way, on which it leaves or enters objects of these levels. */
static double half_latency(const struct meter *meter, unsigned levels)
{
  double hops = 0;
  for (unsigned above = levels >> LEVEL_HOST; above; above &= above - 1)
    hops++;
  return hops ? hops * meter->model.link_latency : meter->host_latency[levels];
}

/* Makes room for loads at deeper links than so far. Those of the rounds seen keep their figures. */
static int deepen(struct meter *meter, int depths)
{
  struct load *loads = NULL;
  ALLOCATE(loads, meter->seen_count * (size_t)depths);
  for (size_t round = 0; round < meter->seen_count; round++)
    for (int depth = 0; depth < meter->depths; depth++)
      loads[round * (size_t)depths + (size_t)depth] =
          meter->loads[round * (size_t)meter->depths + (size_t)depth];
  free(meter->loads);
  meter->loads = loads;
  meter->load_capacity = meter->seen_count * (size_t)depths;
  meter->depths = depths;
  return 0;
}

static void visit_nic(struct meter *meter, int rank)
{
  const int nic = meter->machine->nic_of[rank], visit = meter->links[meter->host_depth].all.visit;
  if (meter->nic.node != nic || meter->nic_host_visit != visit)
    meter->nic =
        (struct link){.node = nic,
                      .per_byte = links_nic_seconds_per_byte(&meter->model, meter->machine, rank),
                      .remote = true,
                      .all.visit = ++meter->visits};
  meter->nic_host_visit = visit;
}

/* Links that the position before did not have, or had on another path, start a new visit. */
static int visit_links(struct meter *meter, const struct sampled *item)
{
  const struct machine *machine = meter->machine;
  int index = machine->leaf_of[meter->order[item->position]];
  meter->leaf_depth = machine_node(machine, index).depth;
  if (meter->leaf_depth >= meter->depths)
    TRY(deepen(meter, meter->leaf_depth + 1));
  for (int depth = 0; meter->path != item->path && depth < meter->depths; depth++)
    meter->links[depth].node = -1;
  unsigned levels = 0;
  for (; index > 0; index = machine_node(machine, index).parent) {
    const struct machine_node node = machine_node(machine, index);
    struct link *link = &meter->links[node.depth];
    if (link->node != index)
      *link = (struct link){.node = index,
                            .end = node.end,
                            .pairs = (double)node.ranks * (machine->ranks - node.ranks),
                            .per_byte = links_seconds_per_byte(&meter->model, machine, index),
                            .all.visit = ++meter->visits};
    levels |= node.levels;
    meter->host_depth = node.levels & LEVEL_BIT(LEVEL_HOST) ? node.depth : meter->host_depth;
    link->latency = half_latency(meter, levels);
    link->remote = levels >> LEVEL_HOST;
  }
  /* A lone rank has no link, but its copies take their time. */
  if (!meter->leaf_depth)
    meter->links[0] = (struct link){.end = 1,
                                    .per_byte = links_seconds_per_byte(&meter->model, machine, 0),
                                    .all.visit = ++meter->visits};
  if (machine->nic_of)
    visit_nic(meter, meter->order[item->position]);
  meter->path = item->path;
  return 0;
}

static int find_round(struct meter *meter, const struct step *step, size_t *index)
{
  if (!meter->seen_as[step->round]) {
    const size_t depths = (size_t)meter->depths;
    RESERVE(meter->seen, meter->seen_capacity, meter->seen_count + 1);
    RESERVE(meter->loads, meter->load_capacity, (meter->seen_count + 1) * depths);
    meter->seen[meter->seen_count] = (struct worst){.repeat = step->repeat};
    for (size_t depth = 0; depth < depths; depth++)
      meter->loads[meter->seen_count * depths + depth].visit = 0;
    meter->seen_as[step->round] = (int)++meter->seen_count;
  }
  *index = (size_t)meter->seen_as[step->round] - 1;
  return 0;
}

void meter_raise_peaks(const struct transfers *transfers, const struct machine *machine,
                       const int *order, int position, struct cost_summary *summary)
{
  const int host = machine->host_of[order[position]];
  int sent = 0, messages = 0;
  bool written = false;
  for (int i = 0; i < transfers->sends; i++) {
    const struct transfer *send = &transfers->items[i];
    written &= send->again;
    /* A shifting receiver may be a neighbour in a later round. */
    if (transfers->send_shift ||
        (send->peer != position && machine->host_of[order[send->peer]] == host)) {
      sent += written ? 0 : send->blocks;
      written = true;
      messages++;
    }
  }
  summary->peak_sent = GREATER(summary->peak_sent, sent);
  summary->peak_messages = GREATER(summary->peak_messages, messages);
}

/* Of the peer's side of a message's way. A sample takes it to be like its own, which saves it a
 * walk through memory for each message. Otherwise the sender looks for both. */
static double far_latency(const struct meter *meter, const struct link *highest, int peer,
                          bool sends)
{
  const struct machine *machine = meter->machine;
  unsigned levels = 0;
  if (!meter->complete)
    return highest->latency;
  for (int node = machine->leaf_of[peer];
       sends && node != machine_node(machine, highest->node).parent;
       node = machine_node(machine, node).parent)
    levels |= machine_node(machine, node).levels;
  return half_latency(meter, levels);
}

static void measure_transfer(struct meter *meter, const struct sampled *item,
                             const struct transfer *transfer, struct worst *worst,
                             struct activity *activity)
{
  const struct machine *machine = meter->machine;
  struct cost_summary *summary = meter->summary;
  const int way = transfer->sends ? OUT : IN;
  if (transfer->peer == item->position) {
    activity->leaving[meter->leaf_depth][IN] += transfer->sends ? 0 : transfer->blocks;
    return;
  }
  const int peer = meter->order[transfer->peer], leaf = machine->leaf_of[peer];
  int depth = 1;
  while (meter->links[depth].node <= leaf && leaf < meter->links[depth].end)
    depth++;
  const struct link *highest = &meter->links[depth];
  const bool remote = highest->remote;
  activity->remote |= remote;
  activity->leaving[depth][way] += transfer->blocks;

  const double latency = (remote ? 0 : meter->model.memory_latency) +
                         (highest->latency + far_latency(meter, highest, peer, transfer->sends));
  const double overhead =
      meter->model.overhead * (meter->shared && !remote ? SHARED_OVERHEAD_SHARE : 1);
  worst->latency = GREATER(worst->latency, latency);
  worst->overhead = GREATER(worst->overhead, overhead);
  activity->seconds[way] += overhead;
  /* The two ends of an alltoall's message number its blocks differently, and both copy them. */
  const bool scattered =
      transfer->scattered || (!transfer->sends && meter->pairs && activity->sends_scattered);
  activity->sends_scattered |= transfer->sends && transfer->scattered;
  activity->pack_used += scattered && !transfer->again ? transfer->blocks : 0;
  summary->largest_message = GREATER(summary->largest_message, transfer->blocks);
  if (remote)
    summary->largest_network_message = GREATER(summary->largest_network_message, transfer->blocks);
  if (remote && !item->path && !meter->pairs && may_hide_groups(machine))
    meter->hidden_crossings += sampled_weight(item, 0) * transfer->blocks * worst->repeat *
                               hidden_crossing_chance(machine, meter->order[item->position], peer);
  if (transfer->sends && !item->path) {
    worst->sends[remote]++;
    worst->weight[remote] += sampled_weight(item, 0);
  }
}

static inline void load_link(struct meter *meter, struct link *link, struct load *load,
                             const double crossing[2], double weight, struct worst *worst)
{
  if (load->visit != link->all.visit)
    *load = (struct load){.visit = link->all.visit};
  for (int way = OUT; way <= IN; way++) {
    /* The receiver of a lone message need not be in the sample. */
    worst->per_block_alone = GREATER(worst->per_block_alone, crossing[way] * link->per_byte);
    /* Inside a host it is receivers that move the bytes, so a sender's own link is spared. */
    if (way == OUT && link == &meter->links[meter->leaf_depth] && !link->remote)
      continue;
    load->blocks[way] += weight * crossing[way];
    link->all.blocks[way] += weight * crossing[way] * worst->repeat;
    worst->per_block = GREATER(worst->per_block, load->blocks[way] * link->per_byte);
    if (link->remote)
      worst->per_block_remote =
          GREATER(worst->per_block_remote, load->blocks[way] * link->per_byte);
    meter->link_per_block = GREATER(meter->link_per_block, link->all.blocks[way] * link->per_byte);
  }
}

/* On its NIC, a position stands only for itself. Those like it load the host's link. */
static void load_links(struct meter *meter, const struct sampled *item,
                       const struct activity *activity, size_t round)
{
  struct load *loads = &meter->loads[round * (size_t)meter->depths];
  double crossing[2] = {0, 0};
  for (int depth = meter->leaf_depth > 0; depth <= meter->leaf_depth; depth++) {
    /* Only a few of a switch's hosts send a stream across its uplink, so none stands for others. */
    const double weight =
        sampled_weight(item, meter->summary->stream ? GREATER(depth, meter->host_depth) : depth);
    crossing[OUT] += activity->leaving[depth][OUT];
    crossing[IN] += activity->leaving[depth][IN];
    if (crossing[OUT] + crossing[IN] == 0)
      continue;
    load_link(meter, &meter->links[depth], &loads[depth], crossing, weight, &meter->seen[round]);
    if (meter->machine->nic_of && depth == meter->host_depth && activity->remote)
      load_link(meter, &meter->nic, loads, crossing, 1, &meter->seen[round]);
  }
}

/* Few of a host's positions may have peers beyond a link, but its load is known without them. */
static void load_links_directly(struct meter *meter, struct worst *worst)
{
  for (int depth = 1; depth <= meter->leaf_depth && meter->links[depth].remote; depth++) {
    const double per_block = meter->links[depth].pairs * meter->links[depth].per_byte;
    worst->per_block = GREATER(worst->per_block, per_block);
    meter->link_per_block = GREATER(meter->link_per_block, per_block);
  }
}

/* Adds the seconds of the position's core, and the blocks that it packs, to the last two. */
static int measure_round(struct meter *meter, const struct sampled *item, const struct step *first,
                         double *seconds, double *packed)
{
  struct cost_summary *summary = meter->summary;
  struct activity activity;
  size_t round = 0;
  TRY(find_round(meter, first, &round));
  struct worst *worst = &meter->seen[round];
  memset(&activity, 0,
         offsetof(struct activity, leaving) + (meter->leaf_depth + 1U) * sizeof *activity.leaving);
  for (int i = 0; i < meter->transfers.count; i++)
    measure_transfer(meter, item, &meter->transfers.items[i], worst, &activity);
  if (meter->direct && activity.remote)
    load_links_directly(meter, worst);
  else
    load_links(meter, item, &activity, round);

  const double out = activity.seconds[OUT], in = activity.seconds[IN];
  worst->core = GREATER(worst->core, out + in);
  worst->core_one_way = GREATER(worst->core_one_way, GREATER(out, in));
  worst->core_in = GREATER(worst->core_in, in);
  summary->peak_packed = GREATER(summary->peak_packed, activity.pack_used);
  if (meter->complete || meter->machine->hosts == 1)
    meter_raise_peaks(&meter->transfers, meter->machine, meter->order, item->position, summary);
  *seconds += (out + in) * first->repeat;
  *packed += (double)activity.pack_used * first->repeat;
  return 0;
}

int meter_add_position(struct meter *meter, const struct sampled *item,
                       const struct schedule *schedule)
{
  struct cost_summary *summary = meter->summary;
  const struct step *steps = schedule->steps;
  double seconds = 0, packed = 0, combined = 0;
  int sends = 0;
  if (!meter->seen_as)
    ALLOCATE(meter->seen_as, meter->rounds = schedule->rounds);
  summary->positions++;
  meter->weight += item->path ? 0 : sampled_weight(item, 0);
  summary->steps += (long long)schedule->step_count + STEPS_OF_A_POSITION;
  if (!schedule->step_count)
    return 0;
  TRY(visit_links(meter, item));
  for (size_t first = 0, end = 0; first < schedule->step_count; first = end) {
    end = schedule_round_end(schedule, first);
    TRY(transfers_list(schedule, first, end, &meter->transfers));
    TRY(measure_round(meter, item, &steps[first], &seconds, &packed));
    sends += meter->transfers.sends * steps[first].repeat;
  }
  for (size_t i = 0; i < schedule->step_count; i++)
    if (steps[i].action == APPEND || steps[i].action == PREPEND)
      combined += (double)span_length(steps[i].span) * steps[i].repeat;
  const struct step *last = &steps[schedule->step_count - 1];
  const double share = (double)(last->round + last->repeat - steps->round) / schedule->rounds;
  summary->stage_share = GREATER(summary->stage_share, share);
  summary->most_sends = GREATER(summary->most_sends, sends);
  summary->core_seconds = GREATER(summary->core_seconds, seconds);
  meter->most_copied =
      GREATER(meter->most_copied, meter->links[meter->leaf_depth].all.blocks[IN] + packed);
  meter->most_combined = GREATER(meter->most_combined, combined);
  return 0;
}
