/* What one wrapper has learnt serves the process's others with the same machine and settings. Other
 * threads may be learning meanwhile, so ranks apply a lesson only if all recall the same one. */
#ifndef REMAP_CORE_LESSONS_H
#define REMAP_CORE_LESSONS_H

#include "core/comm.h"

struct lesson {
  uint64_t subject; /* a hash of the wrapper and the contest */
  int number;       /* a positive hash of the rest, or 0 if there is no lesson */
  int count, kept, kept_ours;
  double least[CONTENDERS_MOST];
};

void lessons_add(remap_comm comm, const struct call_traits *traits, const struct contest *contest);

/* For a contest whose contenders have just entered. */
struct lesson lessons_recall(remap_comm comm, const struct call_traits *traits,
                             const struct contest *contest);

/* Ends the contest's look. */
void lesson_apply(const struct lesson *lesson, struct contest *contest);

#endif
