/* The selector. Every candidate gets a rough cost summary, from a handful of positions. For each
 * size, those that look fastest are *finalists* and get a fine one, within a counted budget of
 * work. The choice depends only on the selector and the size, so each rank can work it out
 * alone. */
#ifndef REMAP_ROUTE_SHORTLIST_H
#define REMAP_ROUTE_SHORTLIST_H

#include "route/selection.h"

/* What has been learnt is kept for other sizes. */
struct shortlist {
  struct selector selector;
  int count;
  struct variant candidates[CANDIDATES_MAX];
  bool screened; /* all candidates have their rough cost summaries */
  /* Owned. Without blocks where the candidate does not suit the machine, or has no such cost
   * summary. */
  struct cost_summary rough[CANDIDATES_MAX], fine[CANDIDATES_MAX];
};

void shortlist_init(const struct selector *selector, struct shortlist *list);
void shortlist_destroy(struct shortlist *list);

/* The fastest finalist in a scenario, and of near ties the earliest; NULL if none suits the
 * machine. `allowed` is by candidate, or NULL for all. */
int shortlist_pick_among(struct shortlist *list, int class_index, struct scenario scenario,
                         const bool *allowed, const struct variant **best);

/* The model's choice. Where measurements may not change the bits and the network is not known, it
 * is the best of the grouping that risks least. */
int shortlist_pick(struct shortlist *list, int class_index, const struct variant **best);

/* Allows one of the candidates, and those that give its bits. */
void shortlist_allow_alike(const struct shortlist *list, const struct variant *variant,
                           bool *allowed);

/* Of a variant that has been picked. */
static inline const struct cost_summary *shortlist_summary(const struct shortlist *list,
                                                           const struct variant *picked)
{
  return &list->fine[picked - list->candidates];
}

#endif
