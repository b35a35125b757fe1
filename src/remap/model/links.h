/* The rates of a machine's links: those that settings give, that it has learnt, or that are
 * assumed. */
#ifndef REMAP_REMAP_MODEL_LINKS_H
#define REMAP_REMAP_MODEL_LINKS_H

#include "settings/settings.h"
#include "topo/machine.h"

/* Seconds, and bytes a second. */
struct links {
  double overhead;
  double memory_latency, memory_bandwidth;
  double link_latency, link_bandwidth, uplink_bandwidth;
};

struct links links_from_settings(const struct settings *settings);

/* The same, with the rates that the machine has learnt in place of the defaults. */
struct links links_on_machine(const struct links *links, const struct machine *machine);

/* The bytes that a rank's share of its host's link carries while a message reaches another host. */
double links_message_bytes(const struct links *links, const struct machine *machine);

/* Of the link from a node of the machine's tree to its parent. A host's is all its NICs that are in
 * use. */
double links_seconds_per_byte(const struct links *links, const struct machine *machine, int node);

/* Of the NIC that a rank uses. */
double links_nic_seconds_per_byte(const struct links *links, const struct machine *machine,
                                  int rank);

/* Whether it has too many hosts for one switch, and knows of none; or only of their order in a
 * torus, any run of which may have few cables out. */
bool may_hide_groups(const struct machine *machine);

/* The chance that a message between two ranks leaves a group that the machine does not know of. */
double hidden_crossing_chance(const struct machine *machine, int rank, int peer);

/* The seconds that such groups can be expected to add to the `busiest` link's, if a rank sends
 * `crossing` bytes out of them on average. */
double hidden_groups_risk(const struct links *links, const struct machine *machine, double crossing,
                          double busiest);

#endif
