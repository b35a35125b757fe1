/* Finding the program's MPI, and the layer if it was built for that one. */
#ifndef REMAP_PMPI_INTERCEPT_LOADER_H
#define REMAP_PMPI_INTERCEPT_LOADER_H

#include <stdbool.h>
#include <stdint.h>

/* The layer's function of that name if the layer is in use and has one, and else the original. */
void *loader_find(const char *name);

/* Tells the layer that MPI has started. */
void loader_start(void);

/* Tells the layer that the program has made the communicator at this address, in a call
 * of all of the parent's ranks or not. */
void loader_created(uintptr_t parent, bool by_all, uintptr_t handle);

/* Calls `original`, through the layer if that is loaded. */
typedef int releaser(uintptr_t handle);
int loader_free(releaser *original, uintptr_t handle, bool is_comm);
int loader_free_op(releaser *original, uintptr_t handle);

#endif
