/* An MPI of three functions, and a portable program that asks which others it has. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Barrier(int comm);

#ifdef LIBRARY
int MPI_Init(int *argc, char ***argv)
{
  (void)argc, (void)argv;
  return 0;
}

int MPI_Barrier(int comm)
{
  return comm;
}

int PMPI_Comm_rank(void);
int PMPI_Comm_rank(void)
{
  return 0;
}
#else
__attribute__((weak)) int MPI_Iallreduce(void);
__attribute__((weak)) int MPI_Send(void);

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  printf("barrier %d, iallreduce %d, send %d, ibcast %d\n", MPI_Barrier(7), MPI_Iallreduce != NULL,
         MPI_Send != NULL, dlsym(RTLD_DEFAULT, "MPI_Ibcast") != NULL);
  return 0;
}
#endif
