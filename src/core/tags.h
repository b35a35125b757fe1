/* The tags of a wrapper's requests. Ranks make their requests in one order, so they draw the same
 * tags. Half of them are kept apart for persistent requests, which may outlive many others. */
#ifndef REMAP_CORE_TAGS_H
#define REMAP_CORE_TAGS_H

#include "run/progress.h"

struct tag_claim {
  struct tag_claim *older, *newer;
  int tag; /* the first of PIPELINE_STAGES; 0 until it is drawn */
  bool is_persistent;
  struct progress_item *item; /* borrowed; NULL if the request sends nothing of its own */
};

struct tags {
  int choices;              /* in each half */
  long long drawn[2];       /* for nonblocking requests, and for persistent ones */
  struct tag_claim *newest; /* borrowed from the live requests */
};

/* The largest tag that MPI allows. */
int tags_find_bound(MPI_Comm comm, int *bound);

int tags_init(MPI_Comm comm, struct tags *tags);

/* Waits for no other rank, unless the tags of persistent requests have all been drawn once: the
 * ranks then agree on one that none of them has. */
int tags_draw(struct tags *tags, MPI_Comm comm, bool persistent, struct progress_item *item,
              struct tag_claim *claim);

/* The item of an older nonblocking request with the same tag, or NULL. MPI keeps messages with one
 * tag in order, so it is enough that this rank's part of that ends first. */
struct progress_item *tags_find_predecessor(const struct tags *tags, const struct tag_claim *claim);

void tags_release(struct tags *tags, struct tag_claim *claim);

#endif
