#include "tools/remap/tune/timer.h"

#include "tools/timing/batch.h"
#include "tools/timing/fatal.h"

#include <stdlib.h>

struct timer {
  struct workload workload;
  struct cursor cursor;
};

struct timer *timer_create(int collective, size_t bytes)
{
  struct timer *timer = allocate(1, sizeof *timer);
  workload_create((struct manner){0}, &collectives[collective], bytes, &timer->workload);
  return timer;
}

void timer_destroy(struct timer *timer)
{
  workload_destroy(&timer->workload);
  free(timer);
}

void timer_call(struct timer *timer, remap_comm comm)
{
  batch_run_call(&timer->workload, workload_next(&timer->workload, &timer->cursor), comm);
}

double timer_now(void)
{
  static double start = -1;
  if (start < 0)
    start = MPI_Wtime();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}
