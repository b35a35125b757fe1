/* Finds a network's groups and rates by timing pairs of hosts. It knows nothing of MPI: an
 * *instrument* takes the measurements, a round of disjoint pairs at a time. */
#ifndef REMAP_TOPO_PROBE_PROBE_H
#define REMAP_TOPO_PROBE_PROBE_H

#include "topo/network/network.h"

enum { PROBE_MAX_HOSTS = 4096 };

/* Of one pair, and the same for both of its hosts. */
struct reading {
  double seconds;  /* of a short message one way, or of a stream both ways; above 0 */
  double overhead; /* that sending a short message takes */
};

struct instrument {
  void *context;

  /* Each host meets partner[host], or nobody for -1, all at once. With 0 `bytes` they play
   * ping-pong, and otherwise each streams so many to the other. Fills readings[host]. */
  int (*measure)(void *context, const int *partner, size_t bytes, struct reading *readings);
  double (*clock)(void *context);
};

struct probe_options {
  double seconds;     /* after which no further round starts */
  bool keep_switches; /* take the machine's leaves for granted, and measure only the rates */
  bool is_brief;      /* measure only a link's bandwidth and latency */

  void (*progress)(void *context, double share); /* may be NULL */
  void *context;
};

enum verdict {
  VERDICT_UNSURE,
  VERDICT_FLAT,
  VERDICT_GROUPS,
  VERDICT_ORDER, /* no groups, but some hosts are neighbours, as in a torus */
  VERDICT_RATES  /* the switches were kept */
};

/* Starts zeroed. */
struct finding {
  enum verdict verdict;
  const char *evidence;   /* static; a clause that says why */
  struct network network; /* all hosts; switches and rates only if the verdict gives them */
  int rounds;
  long long pairs; /* measured, with repeats */
  double seconds;
};

void finding_destroy(struct finding *finding);

/* `machine` may be a draft, and has at least two hosts. */
int probe_network(const struct instrument *instrument, const struct probe_options *options,
                  const struct machine *machine, struct finding *finding);

#endif
