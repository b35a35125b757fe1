/* What the stand-in for CUDA's driver offers besides the driver's own functions. */
#ifndef REMAP_TESTS_DRIVER_H
#define REMAP_TESTS_DRIVER_H

#include <stddef.h>

enum memory_kind { KIND_HOST, KIND_DEVICE, KIND_MANAGED, KIND_POOLED, KIND_COUNT };

struct driver_counts {
  int open_streams, retained_contexts, pushed_contexts;
  long copies, unpinned_copies, waits;
  size_t longest_copy;
};

struct stand_in {
  /* Gives an address that faults when the host touches it, and at which the driver finds the bytes
   * of `memory`. */
  char *(*map)(char *memory, size_t bytes, enum memory_kind kind);
  void (*unmap)(const char *address);
  struct driver_counts *counts;
};

#endif
