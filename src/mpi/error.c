#include "mpi/error.h"

#include <string.h>

int error_from_mpi(int mpi_error, const char *call)
{
  if (mpi_error == MPI_SUCCESS)
    return 0;
  char cause[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  (void)PMPI_Error_string(mpi_error, cause, &length);
  call += call[0] == 'P';
  return FAILURE(ERROR_OTHER, "%.*s failed: %s", (int)strcspn(call, "("), call, cause);
}

bool error_is_refusal(int code)
{
  int error_class = MPI_SUCCESS;
  PMPI_Error_class(code, &error_class);
  return error_class == MPI_ERR_ARG || error_class == MPI_ERR_BUFFER ||
         error_class == MPI_ERR_COUNT || error_class == MPI_ERR_TYPE || error_class == MPI_ERR_OP ||
         error_class == MPI_ERR_ROOT;
}
