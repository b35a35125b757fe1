/* A clock in whole numbers, so reading it raises none of the caller's floating-point flags. */
#ifndef REMAP_BASE_CLOCK_H
#define REMAP_BASE_CLOCK_H

#include <time.h>

static inline long long clock_read(clockid_t clock)
{
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline long long clock_nanoseconds(void)
{
  return clock_read(CLOCK_MONOTONIC);
}

/* Several times as fast, and up to a few milliseconds behind. */
static inline long long clock_coarse_nanoseconds(void)
{
  return clock_read(CLOCK_MONOTONIC_COARSE);
}

#endif
