/* The parts of `remap tune`, which makes calls until the library's contests have ended. */
#ifndef REMAP_TOOLS_REMAP_TUNE_TUNE_H
#define REMAP_TOOLS_REMAP_TUNE_TUNE_H

#include "core/comm.h"
#include "route/rules_saving.h"

enum { SIZES_MOST = 64, BUFFER_MOST = 256 << 20 };

struct tune_request {
  bool wanted[COLLECTIVE_COUNT];
  size_t sizes[SIZES_MOST]; /* ascending, in whole doubles */
  int size_count;
  double seconds;
  bool for_drop_in;
};

/* One collective at one size. */
struct tuned_size {
  struct measured_rule measured;
  const struct contest *contest; /* the wrapper's; NULL unless it has ended */
  const char *skipped;           /* then why not */
};

struct tuning {
  remap_comm comm;          /* owned */
  const char *path;         /* borrowed; the rules file */
  struct tuned_size *sizes; /* owned; by collective, and then ascending */
  int count;
  double seconds; /* that measuring took */
};

/* Collective. `sizes` must have room for every collective at every size. */
void tune_measure(const struct tune_request *request, struct tuning *tuning);

#endif
