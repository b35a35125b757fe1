/* A *mirror* is host memory that stands in for a buffer on a device, and has the same layout. So a
 * call runs on it as on any other buffer, and only this rank knows. */
#ifndef REMAP_RUN_MEMORY_MIRROR_H
#define REMAP_RUN_MEMORY_MIRROR_H

#include "run/datatype/datatype.h"
#include "run/memory/device.h"

/* Starts zeroed. */
struct mirror {
  struct mirror_memory *memory; /* owned; NULL unless the buffer is on a device */
  const char *on_device;        /* some address in the buffer */
  MPI_Aint shift;               /* from an address in the buffer to the same place here */
  struct device_queue queue;    /* open while a call runs */
};

/* For the bytes from `low` up to `high`, with `on_device` set. */
int mirror_create(uintptr_t low, uintptr_t high, struct mirror *mirror);
void mirror_destroy(struct mirror *mirror);

enum mirror_way { MIRROR_FETCH, MIRROR_STORE };

/* Queue copies from or to the device. `here` is in the mirror. The second copies no gaps, and
 * `comm` is as for datatype_unpack(). */
int mirror_copy(const struct mirror *mirror, enum mirror_way way, char *here, size_t bytes);
int mirror_copy_elements(const struct mirror *mirror, enum mirror_way way, char *here, size_t count,
                         const struct datatype *type, MPI_Comm comm);

/* The offsets of the lowest byte of `count` elements, and of the one after their highest. */
void elements_bound(size_t count, const struct datatype *type, MPI_Aint *low, MPI_Aint *high);

#endif
