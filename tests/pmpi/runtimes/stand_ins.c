/* Small libraries that do the one thing that matters here of software which the tests lack. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

#if defined CONSTRUCTOR /* as a C++ global object may have */
__attribute__((constructor)) static void start(void)
{
  MPI_Init(NULL, NULL);
}

#elif defined CH3
int PMPI_Get_library_version(char *version, int *resultlen)
{
  *resultlen = sprintf(version, "MPICH Version:\t5.0.0\nMPICH Device:\tch3:sock\n");
  return MPI_SUCCESS;
}

#elif defined NO_FORTRAN
int PMPI_Type_size_x(MPI_Datatype datatype, MPI_Count *size)
{
  if (datatype == MPI_INTEGER || datatype == MPI_REAL || datatype == MPI_CXX_BOOL)
    abort();
  return NEXT(PMPI_Type_size_x)(datatype, size);
}

#elif defined INTEL || defined F08TS
/* Under a label, since some mpi.h declare the first. */
#ifdef INTEL
int undeclared(void) __asm__("PMPI_Status_c2f08");
#else
int undeclared(void) __asm__("mpi_gather_f08ts_");
#endif
int undeclared(void)
{
  return MPI_SUCCESS;
}

#elif defined SHMEM /* Open MPI's */
MPI_Comm oshmem_comm_world;

int shmem_init(void);
int shmem_init(void)
{
  int rank = -1;
  PMPI_Comm_dup(MPI_COMM_WORLD, &oshmem_comm_world);
  PMPI_Comm_rank(oshmem_comm_world, &rank);
  PMPI_Comm_free(&oshmem_comm_world);
  return rank;
}

#elif defined IO_PROFILER /* Darshan has both names of a call, and passes it on by dlsym() */
int PMPI_File_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
{
  puts("saw a file");
  return NEXT(PMPI_File_open)(comm, filename, amode, info, fh);
}

int MPI_File_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
{
  puts("saw a file");
  return NEXT(PMPI_File_open)(comm, filename, amode, info, fh);
}
#endif
