/* A short broadcast inside one host, which needs no plan: the root writes its message once, and
 * tells each rank. It waits for nobody, and a receiver may have room for more than comes.
 *
 * A root that is too far ahead of a rank tells all to make this call through the MPI library. So it
 * runs as far ahead, and with as much memory, as it would without us. */
#ifndef REMAP_RUN_SHM_BCAST_H
#define REMAP_RUN_SHM_BCAST_H

#include "run/datatype/datatype.h"
#include "run/transport/endpoint.h"

/* The message must fit a bulk buffer. Sets *overflowed, on all ranks, if nothing has been sent. */
int shm_bcast(struct endpoint *endpoint, void *buffer, size_t count, const struct datatype *type,
              int root, bool *overflowed);

#endif
