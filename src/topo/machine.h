/* The job's machine as a tree whose leaves are the ranks. O(ranks) memory; the same on every rank.
 *
 * Only objects that hold ranks appear, and nested objects that hold the same ranks are one node, so
 * every inner node has at least two children. A rank hangs under the smallest object that covers
 * its binding. Listing the leaves from left to right gives each rank a *leaf index*; a node's ranks
 * have consecutive leaf indexes. Siblings stand in the order of their lowest ranks, except where
 * NUMA or host distances say which of them belong side by side. */
#ifndef REMAP_TOPO_MACHINE_H
#define REMAP_TOPO_MACHINE_H

#include "topo/network/rates.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Inside a host, levels nest as the hardware has it, which need not be this order. */
enum level {
  LEVEL_CORE,
  LEVEL_L2,
  LEVEL_L3,
  LEVEL_NUMA,
  LEVEL_PACKAGE,
  LEVEL_HOST,
  LEVEL_SWITCH, /* a leaf switch; LEVEL_SWITCH + 1 is a switch above leaves, and so on */
  LEVEL_COUNT = LEVEL_SWITCH + 16
};

#define LEVEL_BIT(level) (1U << (level))

enum { HOST_WEIGHT = 100 }; /* each level of switches weighs this much more than the one below */

/* A node that spans hosts is higher than this, and any other is lower. */
enum { NETWORK_HEIGHT = 128 };

/* As machine_node() gives it. */
struct machine_node {
  int parent; /* -1 at the root, which is node 0 */
  int end;    /* nodes are in preorder: the subtree is the nodes from this one up to `end` */
  int first_leaf_index; /* where its ranks start in rank_at */
  int ranks;            /* 1 exactly at the leaves */
  unsigned levels;      /* a LEVEL_BIT for each object that this node stands for; may be none */
  uint16_t length; /* of the link to its parent: the sum of those levels' weights, +1 at a leaf */
  uint8_t depth;   /* 0 at the root */
  uint8_t height;  /* 0 at a leaf, and more than that of any child */
};

/* Hosts are mostly alike, so a node keeps only where its ranks start, and shares all else with the
 * other nodes of its kind. */
struct stored_node {
  int first_leaf_index;
  int kind;
};

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is being declared
#define FOR_EACH_CHILD(child, machine, node)                                                       \
  for (int child = (node) + 1; (child) < machine_node(machine, node).end;                          \
       (child) = machine_node(machine, child).end)
// NOLINTEND(bugprone-macro-parentheses)

/* The CPUs of its host's hardware that a rank may run on: some or all of those in this range. */
struct binding {
  int16_t first_cpu, last_cpu;
  int16_t skipped_cores; /* in the range, on none of whose CPUs it may run */
};

struct machine_switch {
  int parent;   /* -1 at the top */
  int height;   /* 0 at a leaf switch */
  bool ordered; /* its children stand in the order of a ring or a line, near ones side by side */
  double uplink_bandwidth; /* of its own uplinks together; 0 if unknown */
};

struct machine_host {
  int hardware;       /* an index into the machine's, or -1 where nothing is known of the inside */
  int uplink;         /* its switch, or -1 if it hangs off the root */
  int order;          /* among its siblings, if their switch is ordered */
  uint64_t used_nics; /* a bit for each that some rank uses; 0 unless the machine has `nic_of` */
};

/* What a user would want to be told about a machine. */
enum note {
  NOTE_UNKNOWN_HOSTS, /* hosts that the network's description lacks */
  NOTE_TWO_LEAVES,    /* hosts that it puts under several switches */
  NOTE_PROBE,         /* why the network was not measured */
  NOTE_UNBOUND,
  NOTE_WIDENED, /* bindings that skip cores */
  NOTE_SHARED_CORES,
  NOTE_UNEVEN_HOSTS,
  NOTE_IDLE_NICS,
  NOTE_COUNT
};

/* Owns all its arrays, unless they are borrowed. */
struct machine {
  bool borrowed;
  int ranks;
  int node_count;
  struct stored_node *stored_nodes;
  struct machine_node *node_kinds; /* `parent` and `end` count from the node itself */
  int *rank_at;                    /* by leaf index */
  int *leaf_of;                    /* by rank: its node */

  int hosts;
  int *host_of;      /* by rank; hosts are numbered in the order of their lowest ranks */
  char **host_names; /* by host */

  bool described; /* by settings, in place of the real machine */

  /* By rank, in a live job on a described machine: the lowest rank on the same real host. NULL
   * otherwise. */
  int *real_host_of;
  bool oversubscribed; /* the calling rank's real host has more of our ranks than CPUs */

  /* What the tree was built from. */
  struct machine_host *host_details; /* by host */
  struct binding *bindings;          /* by rank; NULL if there is no hardware */
  int hardware_count;
  struct hardware *hardware; /* each kind of host once; see host/hardware.h */
  int switch_count;
  struct machine_switch *switches;
  char **switch_names;
  enum source switch_source;
  struct rate rates[RATE_COUNT];
  int links_per_host; /* the setting of that name, or 0 */

  uint8_t *nic_of;  /* by rank: which of its host's NICs it uses; NULL if no host has several */
  int16_t *numa_of; /* by rank: its NUMA node, or -1; NULL without NUMA distances */
  char *notes[NOTE_COUNT]; /* one sentence each, or NULL */
};

void machine_destroy(struct machine *machine);

static inline struct machine_node machine_node(const struct machine *machine, int index)
{
  struct machine_node node = machine->node_kinds[machine->stored_nodes[index].kind];
  node.parent += index;
  node.end += index;
  node.first_leaf_index = machine->stored_nodes[index].first_leaf_index;
  return node;
}

/* The inverse of rank_at. */
static inline int machine_leaf_index(const struct machine *machine, int rank)
{
  return machine->stored_nodes[machine->leaf_of[rank]].first_leaf_index;
}

/* `rank` may be -1. */
static inline bool node_holds(const struct machine *machine, int node, int rank)
{
  return rank >= 0 && machine->leaf_of[rank] >= node &&
         machine->leaf_of[rank] < machine_node(machine, node).end;
}

/* Whether it matters which NIC a rank uses. */
static inline bool machine_has_several_nics(const struct machine *machine)
{
  return machine->nic_of && machine->hosts > 1;
}

static inline bool machine_same_real_host(const struct machine *machine, int rank_a, int rank_b)
{
  const int *host_of = machine->real_host_of ? machine->real_host_of : machine->host_of;
  return host_of[rank_a] == host_of[rank_b];
}

/* The lowest node above a rank that stands for an object of this level or of a higher one, or else
 * the root. */
int machine_node_of(const struct machine *machine, int rank, enum level level);

/* The lengths of the links between two ranks, plus what the NUMA distances add. O(depth). */
int machine_distance(const struct machine *machine, int rank_a, int rank_b);

/* What the NUMA distances add. */
int machine_numa_extra(const struct machine *machine, int rank_a, int rank_b);

/* A LEVEL_BIT for each object that a message leaves on its way from one rank to the other. */
unsigned machine_levels_left(const struct machine *machine, int from_rank, int to_rank);

/* A LEVEL_BIT for each level that some message between the job's ranks would leave. */
unsigned machine_levels(const struct machine *machine);

/* Whether the order of the leaves follows cables that the tree does not show, as in a torus. Asks
 * only the switches above the first host. */
bool machine_is_ordered(const struct machine *machine);

/* Bytes a second that the switches which a node stands for can send upward, where the network has
 * told; 0 if it has not, or if a setting overrules it. */
double machine_uplink_bandwidth(const struct machine *machine, int node);

/* Lists the ranks at the leaf indexes from `first` up to `end`, and returns the end of the list. */
int *machine_list_leaves(const struct machine *machine, int first, int end, int *ranks);

/* Lists the ranks from left to right with, at every node, the child that holds `first_rank` moved
 * to the front. The hosts of an ordered machine go round from there instead, and so keep their
 * neighbours. Ranks that share a NIC stay together. O(ranks). */
void machine_list_ranks_from(const struct machine *machine, int first_rank, int *ranks);

/* Such as "n3 package 1 core 12", cut to fit. */
void machine_format_place(const struct machine *machine, int rank, size_t size, char *place);

/* The hardware of a rank's host, whose `cpus` its binding indexes; NULL if that is unknown. */
const struct hardware *machine_hardware_of(const struct machine *machine, int rank);

/* The logical indexes, across the host, of the first and last object of a level below LEVEL_HOST
 * that a rank is bound to. For cores they make a rankfile's slot=FIRST-LAST. False if
 * unknown. */
bool machine_bound_range(const struct machine *machine, int rank, enum level level, int *first,
                         int *last);

/* The part of a machine on which rank i is the whole's ranks[i], in O(count log count). */
int machine_select(const struct machine *whole, int count, const int *ranks, struct machine *part);

/* The same, but a part that is the whole in its own order borrows it. The whole must outlive it. */
int machine_share(const struct machine *whole, int count, const int *ranks, struct machine *part);

/* Checks all that this header promises. If not, error_message() says what is wrong. */
bool machine_is_valid(const struct machine *machine);

/* "core", "l2cache", "l3cache", "numa", "package", "host", "switch", "switch2", ... */
const char *level_name(enum level level);

/* What leaving or entering one object of this level adds to a distance. */
int level_weight(enum level level);

#endif
