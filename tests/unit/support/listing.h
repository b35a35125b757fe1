/* The oracle for the rating: every message of a call, listed from its sender's side alone and
 * followed along the machine's tree. It takes time and memory in proportion to all messages. */
#ifndef REMAP_TESTS_LISTING_H
#define REMAP_TESTS_LISTING_H

#include "route/selection.h"

/* Has no blocks if the variant does not suit the machine. `order` starts with the root. The caller
 * gives the result to cost_summary_destroy(). Unless NULL, `by_level` gets the bytes that leave
 * each level for one byte of the call. */
struct cost_summary listing_summary(const struct selector *selector, const struct variant *variant,
                                    const int *order, double by_level[LEVEL_COUNT]);

#endif
