#include "remap/model/links.h"

#include "algs/constants.h"
#include "base/numbers.h"
#include "topo/nics.h"

#include <math.h>
#include <stdlib.h>

struct links links_from_settings(const struct settings *settings)
{
  const double *number = settings->number;
  return (struct links){number[SETTING_MESSAGE_OVERHEAD], number[SETTING_MEMORY_LATENCY],
                        number[SETTING_MEMORY_BANDWIDTH], number[SETTING_LINK_LATENCY],
                        number[SETTING_LINK_BANDWIDTH],   number[SETTING_UPLINK_BANDWIDTH]};
}

struct links links_on_machine(const struct links *links, const struct machine *machine)
{
  const struct rate *rates = machine->rates;
  struct links known = *links;
  double *const fields[RATE_COUNT] = {&known.link_bandwidth, &known.uplink_bandwidth,
                                      &known.link_latency, &known.overhead};
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++)
    if (rate_is_learnt(rates[kind]))
      *fields[kind] = rates[kind].value;
  /* An assumed uplink follows the link. */
  if (rates[RATE_LINK_BANDWIDTH].source != SOURCE_ASSUMED && rates[RATE_UPLINK_BANDWIDTH].value > 0)
    known.uplink_bandwidth = rates[RATE_UPLINK_BANDWIDTH].value;
  return known;
}

double links_message_bytes(const struct links *links, const struct machine *machine)
{
  const struct links known = links_on_machine(links, machine);
  return 2 * known.link_latency * known.link_bandwidth * machine->hosts / machine->ranks;
}

/* A switch's uplinks, as a multiple of a leaf switch's. A group with more hosts than one switch
 * has room for must be several, each with uplinks of its own. */
static double assume_uplinks(const struct machine *machine, int node)
{
  const struct machine_node it = machine_node(machine, node);
  const double by_level = 1 << __builtin_ctz(it.levels >> LEVEL_SWITCH);
  const double hosts = (double)it.ranks * machine->hosts / machine->ranks;
  if (machine->rates[RATE_UPLINK_BANDWIDTH].source != SOURCE_ASSUMED)
    return by_level;
  return GREATER(by_level, hosts / LEAF_HOSTS_MOST);
}

double links_seconds_per_byte(const struct links *links, const struct machine *machine, int node)
{
  const unsigned levels = machine_node(machine, node).levels;
  /* Inside a host, larger objects have wider ways out. */
  if (levels < LEVEL_BIT(LEVEL_HOST))
    return 1 / (links->memory_bandwidth * sqrt(machine_node(machine, node).ranks));
  const struct links known = links_on_machine(links, machine);
  double bandwidth = levels & LEVEL_BIT(LEVEL_HOST) ? known.link_bandwidth : HUGE_VAL;
  if (levels & LEVEL_BIT(LEVEL_HOST) && machine->nic_of) {
    const int host =
        machine->host_of[machine->rank_at[machine_node(machine, node).first_leaf_index]];
    bandwidth =
        machine_nic_bandwidth(machine, host, machine->host_details[host].used_nics, bandwidth);
  }
  if (levels >> LEVEL_SWITCH) {
    const double told = machine_uplink_bandwidth(machine, node);
    bandwidth =
        LESSER(bandwidth, told > 0 ? told : known.uplink_bandwidth * assume_uplinks(machine, node));
  }
  return 1 / bandwidth;
}

double links_nic_seconds_per_byte(const struct links *links, const struct machine *machine,
                                  int rank)
{
  return 1 / machine_nic_bandwidth(machine, machine->host_of[rank],
                                   (uint64_t)1 << machine_nic_of(machine, rank),
                                   links_on_machine(links, machine).link_bandwidth);
}

bool may_hide_groups(const struct machine *machine)
{
  return machine->hosts > HOSTS_OF_A_GROUP &&
         (!machine->switch_count || machine_is_ordered(machine));
}

double hidden_crossing_chance(const struct machine *machine, int rank, int peer)
{
  long long apart = abs(machine->host_of[rank] - machine->host_of[peer]);
  if (machine->switch_count) {
    const long long leaves =
        abs(machine_leaf_index(machine, rank) - machine_leaf_index(machine, peer));
    apart = GREATER(leaves * machine->hosts / machine->ranks, 1);
  }
  return (double)LESSER(apart, HOSTS_OF_A_GROUP) / HOSTS_OF_A_GROUP;
}

double hidden_groups_risk(const struct links *links, const struct machine *machine, double crossing,
                          double busiest)
{
  const double ranks = (double)HOSTS_OF_A_GROUP * machine->ranks / machine->hosts;
  const double uplink = ranks * crossing / links_on_machine(links, machine).uplink_bandwidth;
  const double chance =
      machine->switch_count ? 1 : HIDDEN_GROUPS_CHANCE / machine_nic_count(machine, 0);
  return chance * GREATER(uplink - busiest, 0);
}
