/* Making calls with tools/timing, on MPI_COMM_WORLD. This keeps its names apart from the
 * library's. All is collective, and a failure ends the job. */
#ifndef REMAP_TOOLS_REMAP_TUNE_DRIVER_H
#define REMAP_TOOLS_REMAP_TUNE_DRIVER_H

#include <remap.h>

struct driver;

/* `collective` is an index for remap_collective_name(). */
struct driver *driver_create(int collective, size_t bytes);
void driver_destroy(struct driver *driver);

/* Makes one call, which the wrapper may time. */
void driver_call(struct driver *driver, remap_comm comm);

/* The seconds since the first call of this, on the rank for which they are most. */
double driver_now(void);

#endif
