#include "disturbance.h"

#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum { LATENESS = 10, CALLS_PER_STALL = 4 };

static double stall; /* nanoseconds */

static void pause_for(double nanoseconds)
{
  const long long whole = (long long)nanoseconds;
  const struct timespec time = {whole / 1000000000, whole % 1000000000};
  nanosleep(&time, NULL);
}

#ifdef REMAP_SIMGRID
/* Reading the clock is the only moment inside a call at which a simulated rank can be stopped. */
int __real_smpi_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_smpi_clock_gettime(clockid_t clock, struct timespec *now);

int __wrap_smpi_clock_gettime(clockid_t clock, struct timespec *now)
{
  if (stall > 0 && clock == CLOCK_MONOTONIC)
    pause_for(stall);
  return __real_smpi_clock_gettime(clock, now);
}
#endif

/* All ranks draw the same numbers, and each takes its own. */
void disturbance_begin(int nanoseconds)
{
  static unsigned short state[3];
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  state[2] ^= (unsigned short)nanoseconds;
  const int stalled = (int)(erand48(state) * ranks * CALLS_PER_STALL);
  const double length = erand48(state) * nanoseconds;
  for (int other = 0; other < ranks; other++) {
    const double lateness = erand48(state) * LATENESS * nanoseconds;
    if (other == rank)
      pause_for(lateness);
  }
  stall = stalled == rank ? length : 0;
}

void disturbance_end(void)
{
  stall = 0;
}
