/* The functions that libremap-world.so knows, for a file that has defined DECLARED, WRAPPED and
 * FORTRAN. It is included once for each use of the list. */
#include "mpi_functions.h"

/* The Fortran routines that do not go through their C functions, or that bring callbacks. */
FORTRAN(mpi_attr_get, MPI_ATTR_GET)
FORTRAN(mpi_attr_put, MPI_ATTR_PUT)
FORTRAN(mpi_comm_create_errhandler, MPI_COMM_CREATE_ERRHANDLER)
FORTRAN(mpi_comm_create_keyval, MPI_COMM_CREATE_KEYVAL)
FORTRAN(mpi_comm_get_attr, MPI_COMM_GET_ATTR)
FORTRAN(mpi_comm_set_attr, MPI_COMM_SET_ATTR)
FORTRAN(mpi_errhandler_create, MPI_ERRHANDLER_CREATE)
FORTRAN(mpi_keyval_create, MPI_KEYVAL_CREATE)

#undef DECLARED
#undef WRAPPED
#undef FORTRAN
