/* What one communicator remembers, so that a call which has been made before just runs.
 *
 * Each rank plans alone. Only a search mapper's order is shared, and the ranks tell one another
 * whether they could plan a new size; neither happens for a key that is `alone`. Decision tables
 * and mappings record that, so they are kept for good; the catalogue bounds their number. Plans
 * derive from them without communication, so each rank can evict plans as it likes. */
#ifndef REMAP_CACHE_CACHE_H
#define REMAP_CACHE_CACHE_H

#include "remap/model/flows.h"
#include "route/contest.h"
#include "run/program.h"

#include <mpi.h>
#include <stdint.h>

/* A variant's order for the first root. */
struct mapping {
  struct mapping *next;
  struct variant variant;
  enum mapper mapper, author;
  bool rough;     /* as selection_maps_roughly() said */
  double seconds; /* that finding it took */
  int order[];    /* empty unless selection_needs_order() */
};

/* The best variant for a selection key in each size class. */
struct decision_table {
  struct decision_table *next;
  struct selector selector;
  bool fell_back; /* the requested algorithm cannot meet the key's needs */
  const struct variant *best[SIZE_CLASSES]; /* in `list`; NULL until the class is first used */
  bool agreed[SIZE_CLASSES];                /* every rank has been able to plan a call of it */
  struct contest *contests[SIZE_CLASSES];   /* owned; NULL until a call of the class is measured */
  struct shortlist list;
  /* Owned; by candidate, once it has run: in its mapping's order, which serves for every root. */
  struct cost_summary mapped[CANDIDATES_MAX];
  /* Owned; by candidate, once a large job has asked: what this rank sends out of each level in the
   * given order with root 0. Its sum over the ranks is nearly that for any root. */
  struct tally *given[CANDIDATES_MAX];
};

/* One way to fill a plan's positions. */
struct arrangement {
  int *order; /* owned; NULL unless dispatch_order() has been asked */
  enum mapper author;
  struct cost_summary
      summary;            /* once there is a program, peak_sent and peak_messages cover its host */
  struct program program; /* without blocks until it is needed */
  double *level_bytes;    /* owned; NULL until dispatch_level_bytes() is asked */
};

/* A variant, ready for one root. */
struct plan {
  struct plan *next; /* in its bucket */
  struct decision_table *decision_table;
  const struct variant *variant; /* one of the decision table's */
  const struct mapping *mapping;
  int root;
  int holders; /* the cache, and each request that runs it */
  uint64_t last_use;
  struct arrangement mapped, given; /* the latter has no cost summary unless the two compete */
  struct {
    struct segmentation segmentation;
    const struct arrangement *arrangement; /* NULL until the class is first used */
  } classes[SIZE_CLASSES];
};

/* How to run one call. Valid until the next cache_find(), or for as long as the plan is held. */
struct dispatch {
  struct plan *plan;
  const struct arrangement *arrangement;
  struct segmentation segmentation;
};

struct cache_counters {
  long long hits, misses, evictions, plans, mapper_runs, setup_ns;
};

enum { CACHE_BUCKETS = 128 };

struct cache {
  /* Set by the owner before the first use; all borrowed. */
  int rank;
  const struct policy *policy;
  const struct machine *machine;
  int capacity;
  void *context;                                             /* of the next two, both collective */
  int (*agree)(void *context, int error);                    /* fails on all ranks or on none */
  int (*broadcast)(void *context, size_t size, void *bytes); /* from rank 0 */
  /* Set in place of those, it makes one process plan for all, without MPI. */
  double (*offline_clock)(void);

  bool agreement_is_due; /* in cache_agree(); the same on all ranks */
  bool *agreed;          /* what that is to set, or NULL */
  struct cache_counters counters;
  uint64_t clock;
  struct decision_table *decision_tables[COLLECTIVE_COUNT];
  struct mapping *mappings;
  struct plan *buckets[CACHE_BUCKETS];
};

static inline double cache_now(const struct cache *cache)
{
  return cache->offline_clock ? cache->offline_clock() : MPI_Wtime();
}

void cache_destroy(struct cache *cache);

/* NULL until cache_find() has been asked for the key. */
struct decision_table *cache_find_table(struct cache *cache, const struct selection_key *key);

/* Must be followed by cache_agree(). `root` is 0 where there is none. */
int cache_find(struct cache *cache, const struct selection_key *key, size_t bytes, int root,
               struct dispatch *dispatch);

/* Takes the error of cache_find() and of what followed it. In the first call of a size class,
 * unless the key is `alone`, all ranks then fail or none does. */
int cache_agree(struct cache *cache, int error);

/* The predicted time of a dispatched call of `bytes`, and the bytes of its longest
 * message. */
double dispatch_predict(const struct dispatch *dispatch, size_t bytes);
size_t dispatch_segment(const struct dispatch *dispatch, size_t bytes);

/* The rank at each position, valid until the next cache_find(). */
int dispatch_order(const struct dispatch *dispatch, const int **order);

/* What `rank` sends out of each level for one byte of a call: LEVEL_COUNT figures for the
 * dispatch's order, then as many for the given one. Valid for as long as the dispatch. */
int dispatch_level_bytes(const struct dispatch *dispatch, int rank, const double **bytes);

static inline void plan_hold(struct plan *plan)
{
  plan->holders++;
}

void plan_release(struct plan *plan);

#endif
