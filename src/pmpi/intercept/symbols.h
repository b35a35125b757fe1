/* Looking symbols up in a process whose libraries we are not linked to. */
#ifndef REMAP_PMPI_INTERCEPT_SYMBOLS_H
#define REMAP_PMPI_INTERCEPT_SYMBOLS_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>

/* Any MPI library has it, and neither we nor a profiling tool defines it. */
#define MPI_LANDMARK "PMPI_Comm_rank"

/* The layer's file, which is beside ours. */
const char *symbol_layer_path(void);

/* The next definition after ours in any scope, other than the layer's; or NULL. */
void *symbol_find(const char *name);

/* The same, for a function that the program calls. Ends the process if there is none. */
void *symbol_require(const char *name);

/* All zero for an address outside any object. */
Dl_info symbol_owner(const void *address);

/* Whether it lies in this library or in the interceptors. */
bool symbol_is_ours(const void *address);

/* False for the stub that an executable holds for a function whose address it takes. */
bool symbol_is_defined(const void *address);

/* The loaded objects, one at a time, since dlopen() inside their listing could deadlock. */
bool symbol_object_at(int index, struct dl_phdr_info *object);

#endif
