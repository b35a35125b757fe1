/* Latency is asked first, since it is cheap and shows the finer structure. Streams then have to
 * bear its groups out. Where it shows nothing, they look for groups of their own. */
#include "topo/probe/probe.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "topo/probe/stages.h"

#include <math.h>
#include <stdio.h>

/* With more slow pairs than this and no groups to blame, a network cannot be called flat. */
static const double slow_share_most = 0.2;

enum { LOAD_ROUNDS = 8 };

/* Fewer hosts have only one pair at a time, so a slow stream has met noise and no other stream. */
enum { CONTENDING_HOSTS_LEAST = 4 };

/* What is known once a layout has been put under load. Starts zeroed. */
struct trial {
  struct layout layout;
  struct load inside, uplink;
  struct reading message;
};

static void trial_destroy(struct trial *trial)
{
  layout_destroy(&trial->layout);
  *trial = (struct trial){0};
}

void finding_destroy(struct finding *finding)
{
  network_destroy(&finding->network);
}

static int put_under_load(struct prober *prober, struct trial *trial)
{
  prober_expect(prober, LOAD_ROUNDS, 0.95);
  TRY(load_inside(prober, &trial->layout, &trial->inside, &trial->message));
  return load_uplink(prober, &trial->layout, &trial->uplink);
}

/* `doubt` is what latency showed and could not settle, or NULL. */
static int try_contention(struct prober *prober, const char *doubt, struct trial *trial)
{
  struct layout *layout = &trial->layout;
  struct slow_shares slow = {0};
  if (prober->hosts >= CONTENDING_HOSTS_LEAST)
    TRY(layout_from_contention(prober, layout, &slow));
  if (layout->verdict == VERDICT_GROUPS) {
    TRY(put_under_load(prober, trial));
    layout->evidence = "streams between the groups slow one another";
    if (!trial->inside.contended && trial->uplink.contended)
      return 0;
  }
  trial_destroy(trial);
  layout->evidence = doubt ? doubt : "streams slow one another, but no groups explain which";
  TRY(layout_set_groups(prober->hosts, NULL, layout));
  TRY(put_under_load(prober, trial));
  /* Hosts whose own links are slow are as slow alone. */
  if (doubt || (trial->inside.contended ? slow.all : slow.by_pair) > slow_share_most)
    return 0;
  layout->verdict = VERDICT_FLAT;
  layout->evidence = "no groups show in latency or under load";
  return 0;
}

static int find_layout(struct prober *prober, struct trial *trial)
{
  struct layout *layout = &trial->layout;
  TRY(layout_from_latency(prober, layout));
  TRY(load_calibrate(prober));
  const char *doubt = layout->verdict == VERDICT_UNSURE ? layout->evidence : NULL;
  if (layout->verdict == VERDICT_GROUPS || layout->verdict == VERDICT_ORDER) {
    TRY(put_under_load(prober, trial));
    if (!trial->inside.contended)
      return 0;
    doubt = "hosts that latency puts together slow one another under load";
  }
  trial_destroy(trial);
  return try_contention(prober, doubt, trial);
}

static int take_layout(struct prober *prober, const struct machine *machine, struct trial *trial)
{
  struct layout *layout = &trial->layout;
  AUTO_FREE int *first = NULL; /* by switch plus one: its first host plus one */
  AUTO_FREE int *labels = NULL;
  ALLOCATE(first, machine->switch_count + 1);
  ALLOCATE(labels, machine->hosts);
  ALLOCATE(layout->tour, machine->hosts);
  for (int host = 0; host < machine->hosts; host++) {
    int *label = &first[machine->host_details[host].uplink + 1];
    *label = *label ? *label : host + 1;
    labels[host] = *label - 1;
    layout->tour[machine->host_details[host].order] = host;
  }
  TRY(layout_set_groups(machine->hosts, labels, layout));
  TRY(load_calibrate(prober));
  TRY(put_under_load(prober, trial));
  layout->verdict = VERDICT_RATES;
  layout->evidence = "the switches were known";
  return 0;
}

/* To three digits, which is more than a measurement holds. */
static struct rate measured(double value)
{
  const double unit = value > 0 ? pow(10, floor(log10(value)) - 2) : 1;
  return (struct rate){round(value / unit) * unit, SOURCE_PROBE};
}

/* Uplinks that no streams could fill are given the most that passed. The model counts an overhead
 * at each end of a message, and two links between neighbours. */
static void set_rates(const struct trial *trial, struct rate rates[RATE_COUNT])
{
  const struct reading message = trial->message;
  const double overhead = LESSER(message.overhead, message.seconds / 3);
  rates[RATE_LINK_BANDWIDTH] = measured(trial->inside.each);
  if (trial->uplink.total > 0)
    rates[RATE_UPLINK_BANDWIDTH] = measured(trial->uplink.total);
  rates[RATE_LINK_LATENCY] = measured(message.seconds / 2 - overhead);
  rates[RATE_MESSAGE_OVERHEAD] = measured(overhead);
}

/* Of a tier above the leaves, whose switches are taken to be alike. */
static int measure_tier(struct prober *prober, const struct layout *layout, int tier,
                        double *uplink)
{
  AUTO(layout_destroy) struct layout coarser = {0};
  AUTO_FREE int *above = NULL; /* by group */
  AUTO_FREE int *labels = NULL;
  ALLOCATE(above, layout->groups);
  ALLOCATE(labels, prober->hosts);
  for (int i = 1, label = 0; i < layout->groups; i++)
    above[layout->tiers.order[i]] = label += layout->tiers.tier[i] > tier;
  for (int host = 0; host < prober->hosts; host++)
    labels[host] = above[layout->group_of[host]];
  struct load load = {0};
  TRY(layout_set_groups(prober->hosts, labels, &coarser));
  TRY(load_uplink(prober, &coarser, &load));
  *uplink = measured(load.total).value;
  return 0;
}

static int add_switch(int height, int number, int parent, struct network *network, int *index)
{
  char name[48];
  (void)snprintf(name, sizeof name, "group%d.%d", height + 1, number);
  TRY(network_add_switch(network, name, parent, index));
  network->switches[*index].link.height = height;
  return 0;
}

/* Adds the switches above the groups and those of the groups, and gives each group's. */
static int add_switches(struct prober *prober, const struct layout *layout, struct network *network,
                        int *leaf_of)
{
  const struct clusters *tiers = &layout->tiers;
  const int count = layout->groups > 1 ? GREATER(tiers->tiers, 1) : 0;
  double uplinks[CLUSTER_MAX_TIERS] = {0};
  for (int tier = 0; tier + 1 < count; tier++)
    TRY(measure_tier(prober, layout, tier, &uplinks[tier]));
  int above[CLUSTER_MAX_TIERS + 1] = {0}, made[CLUSTER_MAX_TIERS] = {0};
  above[count] = -1;
  for (int i = 0; i < layout->groups; i++) {
    const int fresh = i == 0 ? count : tiers->tier ? tiers->tier[i] : 0;
    for (int tier = fresh - 1; tier >= 0; tier--) {
      TRY(add_switch(tier + 1, made[tier]++, above[tier + 1], network, &above[tier]));
      network->switches[above[tier]].link.ordered = tiers->ordered;
      network->switches[above[tier]].link.uplink_bandwidth = uplinks[tier];
    }
    int *leaf = &leaf_of[tiers->order ? tiers->order[i] : i];
    TRY(add_switch(0, i, above[0], network, leaf));
    network->switches[*leaf].link.ordered = layout->verdict == VERDICT_ORDER;
  }
  return 0;
}

static int add_hosts(const struct machine *machine, const struct layout *layout, const int *leaf_of,
                     struct network *network)
{
  for (int i = 0; i < machine->hosts; i++) {
    const int host = leaf_of && layout->tour ? layout->tour[i] : i;
    TRY(network_add_host_at(network, machine->host_names[host],
                            leaf_of ? leaf_of[layout->group_of[host]] : -1,
                            (struct coordinates){.x = i}));
  }
  return 0;
}

static int examine(struct prober *prober, const struct machine *machine, struct finding *finding)
{
  AUTO(trial_destroy) struct trial trial = {0};
  AUTO_FREE int *leaf_of = NULL;
  const struct layout *layout = &trial.layout;
  TRY(prober->options->keep_switches ? take_layout(prober, machine, &trial)
                                     : find_layout(prober, &trial));
  if (layout->verdict != VERDICT_UNSURE && layout->verdict != VERDICT_RATES) {
    ALLOCATE(leaf_of, layout->groups);
    TRY(add_switches(prober, layout, &finding->network, leaf_of));
    finding->network.source = SOURCE_PROBE;
  }
  if (layout->verdict != VERDICT_UNSURE)
    set_rates(&trial, finding->network.rates);
  finding->verdict = layout->verdict;
  finding->evidence = layout->evidence;
  return add_hosts(machine, layout, leaf_of, &finding->network);
}

static int gauge(struct prober *prober, const struct machine *machine, struct finding *finding)
{
  struct reading message = {0};
  double rate = 0;
  TRY(load_briefly(prober, &rate, &message));
  finding->network.rates[RATE_LINK_BANDWIDTH] = measured(rate);
  finding->network.rates[RATE_LINK_LATENCY] = measured(message.seconds / 2);
  finding->verdict = VERDICT_RATES;
  finding->evidence = "only a link was measured";
  return add_hosts(machine, NULL, NULL, &finding->network);
}

int probe_network(const struct instrument *instrument, const struct probe_options *options,
                  const struct machine *machine, struct finding *finding)
{
  AUTO(prober_destroy) struct prober prober = {0};
  finding->evidence = "the job has more hosts than the limit of 4,096";
  TRY(add_hosts(machine, NULL, NULL, &finding->network));
  if (machine->hosts > PROBE_MAX_HOSTS)
    return 0;
  finding->evidence = "some hosts have the same name";
  if (finding->network.hosts.count < machine->hosts)
    return 0;
  network_destroy(&finding->network);
  TRY(prober_create(instrument, options, machine->hosts, &prober));
  const int error =
      options->is_brief ? gauge(&prober, machine, finding) : examine(&prober, machine, finding);
  finding->rounds = prober.rounds;
  finding->pairs = prober.pairs;
  finding->seconds = instrument->clock(instrument->context) - prober.start;
  if (error != PROBER_LATE)
    return error;
  finding->evidence = "its time ran out";
  network_destroy(&finding->network);
  return add_hosts(machine, NULL, NULL, &finding->network);
}
