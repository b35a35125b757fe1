#include "core/comm.h"

#include "base/error.h"
#include "mpi/error.h"

#include <stdio.h>

int error_class_of(int error)
{
  const int classes[] = {
      [ERROR_NONE] = MPI_SUCCESS,          [ERROR_ARG] = MPI_ERR_ARG,
      [ERROR_BUFFER] = MPI_ERR_BUFFER,     [ERROR_COUNT] = MPI_ERR_COUNT,
      [ERROR_TYPE] = MPI_ERR_TYPE,         [ERROR_OP] = MPI_ERR_OP,
      [ERROR_ROOT] = MPI_ERR_ROOT,         [ERROR_RANK] = MPI_ERR_RANK,
      [ERROR_COMM] = MPI_ERR_COMM,         [ERROR_REQUEST] = MPI_ERR_REQUEST,
      [ERROR_TOPOLOGY] = MPI_ERR_TOPOLOGY, [ERROR_DIMS] = MPI_ERR_DIMS,
      [ERROR_TRUNCATE] = MPI_ERR_TRUNCATE, [ERROR_INFO_VALUE] = MPI_ERR_INFO_VALUE,
      [ERROR_NOT_SAME] = MPI_ERR_NOT_SAME, [ERROR_IO] = MPI_ERR_IO,
      [ERROR_NO_MEM] = MPI_ERR_NO_MEM,     [ERROR_OTHER] = MPI_ERR_OTHER,
      [ERROR_OWN_BLOCK] = MPI_ERR_COUNT,   [ERROR_INTERN] = MPI_ERR_INTERN,
  };
  /* The error may have come from another rank. */
  return error <= ERROR_INTERN ? classes[error] : MPI_ERR_INTERN;
}

bool comm_handler_aborts(MPI_Comm comm)
{
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  if (PMPI_Comm_get_errhandler(comm, &handler) != MPI_SUCCESS)
    return false;
  bool aborts = handler == MPI_ERRORS_ARE_FATAL;
#ifdef MPI_ERRORS_ABORT
  aborts |= handler == MPI_ERRORS_ABORT;
#endif
  PMPI_Errhandler_free(&handler);
  return aborts;
}

int comm_pass_handler(remap_comm comm, MPI_Comm heir)
{
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  TRY_MPI(PMPI_Comm_get_errhandler(comm->user, &handler));
  const int set = PMPI_Comm_set_errhandler(heir, handler);
  PMPI_Errhandler_free(&handler);
  return error_from_mpi(set, "MPI_Comm_set_errhandler");
}

int error_report(MPI_Comm user, const char *function, int error)
{
  int initialized = 0, finalized = 0;
  if (!error)
    return MPI_SUCCESS;
  error_format("%s: %s", function, error_message());
  PMPI_Initialized(&initialized);
  PMPI_Finalized(&finalized);
  if (initialized && !finalized) {
    MPI_Comm comm = user == MPI_COMM_NULL ? MPI_COMM_WORLD : user;
    if (comm_handler_aborts(comm)) {
      (void)fprintf(stderr, "%s\n", error_message());
      (void)fflush(stderr);
    }
    PMPI_Comm_call_errhandler(comm, error_class_of(error));
  }
  return error_class_of(error);
}

int error_from_native(const char *function, int code)
{
  int error_class = MPI_ERR_UNKNOWN;
  (void)error_from_mpi(code, "the MPI library's collective");
  error_format("%s: %s", function, error_message());
  PMPI_Error_class(code, &error_class);
  return error_class;
}
