/* The cost model. A round lasts as long as its slowest path, its busiest link or its busiest core
 * takes. Fragments of a long message follow one another through the rounds, at the pace of whatever
 * is busiest overall. Ranks compare these figures, so they use only exactly rounded arithmetic. */
#ifndef REMAP_REMAP_MODEL_COST_H
#define REMAP_REMAP_MODEL_COST_H

#include "remap/graph/graph.h"
#include "remap/model/links.h"
#include "remap/model/sample.h"

/* What the executor offers, and the model therefore assumes. */
enum {
  PIPELINE_STAGES = 8,          /* fragments under way at once */
  PIPELINE_DEPTH = 2,           /* of which so many may be in the same round */
  SHARED_ROUND_BYTES = 1 << 18, /* that a rank can send through shared memory in one round */
  SHARED_SEGMENT = 32 << 10     /* the longest message there that stays in the cores' own caches */
};

/* `count` rounds that cost the same. */
struct round_cost {
  double least;    /* seconds for empty messages */
  double fixed;    /* seconds on top of the time on the busiest link... */
  double per_byte; /* ...which is this for each byte of a fragment */
  double count;
  double latency; /* the part of the first two that a scenario changes */
};

/* A network unlike the model's. Zeroed, it is the model's. */
struct scenario {
  double more_latency, less_per_byte; /* as shares of the model's */
  bool is_flat;                       /* it has no groups that nobody has described */
};

/* What a mapped algorithm costs, at any size. A *byte* is one of the vector or of one rank's
 * block. */
struct cost_summary {
  struct round_cost *rounds; /* owned */
  size_t round_kinds;
  double link_per_byte; /* seconds that the busiest link works, over all rounds */
  double risk_per_byte; /* that unknown groups and routes can be expected to add to that */
  double core_seconds;  /* that the busiest core spends on one fragment's messages */
  double
      copy_per_byte;  /* seconds that the busiest core spends on taking in, packing and combining */
  double stage_share; /* of the rounds, the most that a position spans from its first to its last */
  enum streaming stream;
  struct scenario scenario; /* for which times are predicted */
  int blocks;               /* in a byte's worth of data; the figures below count these */
  int buffer_blocks;        /* in the largest buffer of the call */
  int largest_message, largest_network_message;
  int most_sends;    /* by any position over all rounds */
  int peak_sent;     /* inside its host, by any position in any round */
  int peak_messages; /* likewise */
  int peak_packed;   /* sent or received, and not in place */
  bool relays;       /* as variant_relays() */
  bool one_host;     /* the machine has no more */
  int positions;     /* that were measured */
  long long steps;   /* the work that it took to measure */
};

/* How to cut a call into fragments. */
struct segmentation {
  size_t fragment; /* bytes; for a variant that relays, those of the longest short block */
  double seconds;
};

/* `shared` says that messages inside a host go through our shared memory. Unless the sample is
 * complete, the figures are estimates, and the peaks and largest messages may be too low. */
int cost_summary_create(const struct team *team, const struct sample *sample,
                        const struct machine *machine, const int *order, const struct links *links,
                        bool shared, struct cost_summary *summary);

/* Replaces peak_sent and peak_messages by those of the sample's positions. */
int cost_summary_measure_peaks(const struct team *team, const struct sample *sample,
                               const struct machine *machine, const int *order,
                               struct cost_summary *summary);

/* One round of MPI messages along all arcs, in blocks of `block_weight`. */
int cost_summary_of_graph(const struct graph *graph, double block_weight,
                          const struct machine *machine, const int *order,
                          const struct links *links, struct cost_summary *summary);

/* The share of its busiest link's time that a variant risks by ignoring the switches, and so
 * sending a vector across them more often. */
double routing_risk(const struct variant *variant, const struct machine *machine);

int cost_summary_copy(const struct cost_summary *summary, struct cost_summary *copy);
void cost_summary_destroy(struct cost_summary *summary);

double cost_summary_predict(const struct cost_summary *summary, double bytes, double fragments);

/* The fastest one or, unless `segment` is 0, the one whose largest message has so many bytes. */
struct segmentation segmentation_choose(const struct cost_summary *summary, size_t bytes,
                                        size_t segment, bool shared);

#endif
