/* Memory that the host's code may not touch. cuda.c implements this with NVIDIA's driver, which it
 * uses only if the program has loaded it. */
#ifndef REMAP_RUN_MEMORY_DEVICE_H
#define REMAP_RUN_MEMORY_DEVICE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Finds out whether this host has such memory at all. Until then it seems to have none. */
void device_look_for(void);

extern atomic_bool device_is_present;

/* The first of two addresses that a device holds, or NULL. Any may be asked about. Managed memory
 * counts, since kernels may be using its pages. */
const void *device_claims(const void *first, const void *second);

static inline bool device_holds_either(const void *first, const void *second)
{
  return atomic_load_explicit(&device_is_present, memory_order_relaxed) &&
         device_claims(first, second);
}

/* Copies that run in the background, in their order. Any one thread at a time may use it, and
 * keeps its own current context. Starts zeroed. */
struct device_queue {
  void *context, *stream;
  int device;
  bool retains_context;
};

/* For the device that holds `address`. After a failure it must still be closed. */
int device_queue_open(const void *address, struct device_queue *queue);
void device_queue_close(struct device_queue *queue);

/* Either address may be the host's. */
int device_copy(const struct device_queue *queue, void *to, const void *from, size_t bytes);
int device_wait(const struct device_queue *queue);

/* Pinned host memory is copied faster. Memory that cannot be pinned still works. */
void device_pin(const struct device_queue *queue, void *memory, size_t bytes);
void device_unpin(const struct device_queue *queue, void *memory);

#endif
