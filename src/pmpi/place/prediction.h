/* What placing did for a run, or would do. */
#ifndef REMAP_PMPI_PLACE_PREDICTION_H
#define REMAP_PMPI_PLACE_PREDICTION_H

#include "pmpi/place/order.h"
#include "pmpi/record/traffic.h"

/* The machine's rates with its links' own, which only the verdict uses. Starts zeroed. */
struct gauge {
  bool is_measured;
  struct rate rates[RATE_COUNT];
};

/* Measures them for rank 0, if there are real links. Collective; fails on all ranks or on none. */
int prediction_gauge(MPI_Comm comm, const struct settings *settings, const struct machine *machine,
                     struct gauge *gauge);

/* Needs the program's `order` and its division of time, and fills in the rest on placing. */
int prediction_make(const struct traffic *traffic, const struct machine *machine,
                    const struct links *links, const struct gauge *gauge, const struct kinds *kinds,
                    struct report_program *program);

#endif
