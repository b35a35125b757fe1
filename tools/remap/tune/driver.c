#include "tools/remap/tune/driver.h"

#include "tools/timing/batch.h"
#include "tools/timing/fatal.h"

#include <stdlib.h>

struct driver {
  struct workload workload;
  struct cursor cursor;
};

struct driver *driver_create(int collective, size_t bytes)
{
  struct driver *driver = allocate(1, sizeof *driver);
  workload_create((struct manner){0}, &collectives[collective], bytes, &driver->workload);
  return driver;
}

void driver_destroy(struct driver *driver)
{
  workload_destroy(&driver->workload);
  free(driver);
}

void driver_call(struct driver *driver, remap_comm comm)
{
  batch_run_call(&driver->workload, workload_next(&driver->workload, &driver->cursor), comm);
}

double driver_now(void)
{
  static double start = -1;
  if (start < 0)
    start = MPI_Wtime();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}
