/* What placing did for a run, or would do. */
#ifndef REMAP_PMPI_PLACE_PREDICTION_H
#define REMAP_PMPI_PLACE_PREDICTION_H

#include "pmpi/place/order.h"
#include "pmpi/record/traffic.h"

/* Needs the program's `order` and its division of time, and fills in the rest on placing. */
int prediction_make(const struct traffic *traffic, const struct machine *machine,
                    const struct links *links, const struct kinds *kinds,
                    struct report_program *program);

#endif
