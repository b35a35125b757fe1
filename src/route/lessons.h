/* What one contest has found serves the process's others on the same *subject*, a hash of their
 * machine, settings, key and size. Other threads may be learning meanwhile, so ranks apply a lesson
 * only if all recall the same one. */
#ifndef REMAP_ROUTE_LESSONS_H
#define REMAP_ROUTE_LESSONS_H

#include "route/contest.h"

struct lesson {
  uint64_t subject;
  int number; /* a positive hash of the rest, or 0 if there is no lesson */
  int count, kept, kept_ours;
  double least[CONTENDERS_MOST];
};

void lessons_add(uint64_t subject, const struct contest *contest);

/* For a contest whose contenders have just entered. */
struct lesson lessons_recall(uint64_t subject, const struct contest *contest);

/* Ends the contest's look. */
void lesson_apply(const struct lesson *lesson, struct contest *contest);

#endif
