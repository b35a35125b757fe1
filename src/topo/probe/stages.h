/* The stages of a probe. Each may return PROBER_LATE. */
#ifndef REMAP_TOPO_PROBE_STAGES_H
#define REMAP_TOPO_PROBE_STAGES_H

#include "topo/probe/prober.h"

/* ---- latency.c ------------------------------------------------------------------------------- */

/* Each switch on a message's way adds to its latency. VERDICT_FLAT says only that this shows
 * nothing. */
int layout_from_latency(struct prober *prober, struct layout *layout);

/* ---- contention.c ---------------------------------------------------------------------------- */

struct slow_shares {
  double all;     /* of the readings */
  double by_pair; /* without those of hosts that are slow with every partner */
};

/* When all hosts stream at once, pairs that share an uplink are slow. Follows load_calibrate().
 * Gives any groups that fit the readings, and how many of those were slow. */
int layout_from_contention(struct prober *prober, struct layout *layout, struct slow_shares *slow);

/* ---- load.c ---------------------------------------------------------------------------------- */

/* Sets the prober's stream_bytes and stream_seconds. */
int load_calibrate(struct prober *prober);

/* What some pairs achieve together. All 0 if there are none. */
struct load {
  double each, total; /* bytes a second one way: of the median pair, and of all */
  bool contended;     /* a quarter of them or more are much slower than alone */
};

/* Pairs of hosts inside their groups, or along the tour. Also gives their median short message. */
int load_inside(struct prober *prober, const struct layout *layout, struct load *load,
                struct reading *message);

/* The largest group's hosts, with partners from all the other groups. */
int load_uplink(struct prober *prober, const struct layout *layout, struct load *load);

/* All hosts at once, for some hundredths of a second: with their neighbours if the switches are
 * kept, and else half the job away, so that slow uplinks count. Raises *rate to the median pair's,
 * and gives its short message. */
int load_briefly(struct prober *prober, double *rate, struct reading *message);

#endif
