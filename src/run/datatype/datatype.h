/* What we need to know of an MPI datatype, and copying between its layout and packed bytes.
 * Handles of derived types are reused after they are freed, so nothing is remembered by them. */
#ifndef REMAP_RUN_DATATYPE_DATATYPE_H
#define REMAP_RUN_DATATYPE_DATATYPE_H

#include "run/op/kernel.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct datatype {
  MPI_Datatype handle; /* the caller's */
  size_t size;
  MPI_Aint extent, true_lb, true_extent;
  bool predefined;
  bool dense; /* any count of it is ascending and gapless from buffer + true_lb */

  /* Of predefined types only. */
  bool integral;        /* holds no floating-point number */
  unsigned short ops;   /* a bit for each `enum kernel_op` that MPI defines on it */
  enum element element; /* ELEMENT_UNKNOWN where no C type is sure to match */
};

int datatype_describe(MPI_Datatype handle, struct datatype *type);

/* All but the density of a derived type, which takes far longer to find. */
int datatype_describe_extent(MPI_Datatype handle, struct datatype *type);

/* The one predefined type that all of `type` is made of. ERROR_TYPE if there are several. */
int datatype_find_basic(const struct datatype *type, struct datatype *basic);

/* `packed` has count * size bytes, and `buffer` may be MPI_BOTTOM. `comm` is a private
 * communicator on which tag 0 is free for a message to oneself. */
int datatype_pack(const struct datatype *type, const void *buffer, size_t count, MPI_Comm comm,
                  char *packed);
int datatype_unpack(const struct datatype *type, const char *packed, size_t count, MPI_Comm comm,
                    void *buffer);

/* Unpacks `bytes` bytes, even if they end inside an element. */
int datatype_unpack_bytes(const struct datatype *type, const char *packed, size_t bytes,
                          MPI_Comm comm, void *buffer);

/* Copies by a message to oneself, which may be shorter than its target. Returns MPI's status. */
int datatype_copy(const void *from, int from_count, MPI_Datatype from_type, void *to, int to_count,
                  MPI_Datatype to_type, MPI_Comm comm);

/* A committed type of more MPI_BYTE or MPI_PACKED than an int can count. Returns MPI's status. */
int datatype_create_run(size_t bytes, MPI_Datatype byte, MPI_Datatype *run);

/* Keeps type->handle alive, should its owner free it, until *hold is given to PMPI_Type_free().
 * A predefined type needs none and gives MPI_DATATYPE_NULL. */
int datatype_hold(const struct datatype *type, MPI_Datatype *hold);

/* buffer + offset, also where the buffer is MPI_BOTTOM or the sum lies outside any object. */
static inline char *datatype_displace(const void *buffer, MPI_Aint offset)
{
  return (char *)((uintptr_t)buffer + (uintptr_t)offset); // NOLINT(performance-no-int-to-ptr)
}

#endif
