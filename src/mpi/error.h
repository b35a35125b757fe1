/* Errors that the MPI library returns. */
#ifndef REMAP_MPI_ERROR_H
#define REMAP_MPI_ERROR_H

#include "base/error.h"

#include <mpi.h>
#include <stdbool.h>

/* Turns an MPI call's result into our error convention. */
int error_from_mpi(int mpi_error, const char *call);
#define TRY_MPI(call) TRY(error_from_mpi(call, #call))

/* Whether an error of the MPI library means that it sent and received nothing. */
bool error_is_refusal(int code);

#endif
