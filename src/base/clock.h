/* A clock in whole numbers, so reading it raises none of the caller's floating-point flags. */
#ifndef REMAP_BASE_CLOCK_H
#define REMAP_BASE_CLOCK_H

#include <time.h>

static inline long long clock_nanoseconds(void)
{
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#endif
