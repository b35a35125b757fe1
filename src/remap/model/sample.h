/* The positions whose schedules stand for all of a team's.
 *
 * A sample follows a few *paths* from a leaf of the machine's tree to its root. What each node of a
 * path holds beyond the node before is a *shell*, and the members of a shell that have the same
 * *role* in the algorithm, such as leading a host, are alike. So a few of each role, with weights,
 * tell the load on every link of the path. */
#ifndef REMAP_REMAP_MODEL_SAMPLE_H
#define REMAP_REMAP_MODEL_SAMPLE_H

#include "algs/algorithm.h"

/* In a deeper node, a position stands only for itself. */
enum { SAMPLE_DEPTHS = 14 };

struct sampled {
  int position;
  int path;                    /* counts up from 0 */
  float others[SAMPLE_DEPTHS]; /* for which it stands, in the node above it at each depth */
};

static inline double sampled_weight(const struct sampled *item, int depth)
{
  return depth < SAMPLE_DEPTHS ? 1.0 + item->others[depth] : 1;
}

/* Starts zeroed. Unless it is rough, path 0 stands for the whole team at depth 0. Later paths
 * matter less and less, so a reader may stop after any. */
struct sample {
  struct sampled *items; /* owned; within a path, those under any one node are consecutive */
  size_t count, capacity;
  bool complete; /* it has every position, once */
};

enum sample_detail {
  SAMPLE_ROUGH,  /* a handful of positions: enough to sort out poor candidates */
  SAMPLE_FINE,   /* also the paths through each kind of host and switch */
  SAMPLE_TOTALS, /* one path with thousands of positions, for sums over the whole job */
  SAMPLE_ALL
};

/* The work that the finalists of one size may take in a job of so many ranks, and that after which
 * one sample's further paths are left out. */
long long finalist_steps(int ranks);
long long sample_steps(int ranks);

/* Replaces the sample's contents, in O(positions) at most. `order` gives each position's rank. */
int sample_create(const struct team *team, const struct machine *machine, const int *order,
                  enum sample_detail detail, struct sample *sample);

/* All positions on the host of `rank`. */
int sample_host(const struct machine *machine, const int *order, int rank, struct sample *sample);

/* All positions. */
int sample_all(const struct machine *machine, const int *order, struct sample *sample);

void sample_destroy(struct sample *sample);

#endif
