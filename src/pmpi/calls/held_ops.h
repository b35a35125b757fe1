/* A program may free its op while a request still uses it. MPI gives a library no way to keep one,
 * so the drop-in puts MPI_Op_free off. */
#ifndef REMAP_PMPI_CALLS_HELD_OPS_H
#define REMAP_PMPI_CALLS_HELD_OPS_H

#include <mpi.h>

struct held_op;

int held_op_acquire(MPI_Op op, struct held_op **held);
void held_op_release(struct held_op *held); /* which may be NULL */

/* Stands for MPI_Op_free, which is `release`. */
int remap_layer_free_op(int (*release)(MPI_Op *), MPI_Op *op);

#endif
