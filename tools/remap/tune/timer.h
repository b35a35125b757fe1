/* Timing calls with tools/timing, on MPI_COMM_WORLD. This keeps its names apart from the
 * library's. All is collective, and a failure ends the job. */
#ifndef REMAP_TOOLS_REMAP_TUNE_TIMER_H
#define REMAP_TOOLS_REMAP_TUNE_TIMER_H

#include <remap.h>

struct timer;

/* `collective` is an index for remap_collective_name(). */
struct timer *timer_create(int collective, size_t bytes);
void timer_destroy(struct timer *timer);

/* Makes one call, which the wrapper may time. */
void timer_call(struct timer *timer, remap_comm comm);

/* The seconds since the first call of this, on the rank for which they are most. */
double timer_now(void);

#endif
