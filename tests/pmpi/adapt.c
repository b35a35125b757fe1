/* Repeats an exchange and a sum, and prints the sum's bits. With an argument, rank 1 makes a call
 * that MPI refuses before each exchange. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CALLS = 60, COUNT = 16, RANKS_MOST = 8 };

static void exchange(int rank, int size, int call, MPI_Request *request)
{
  int in[RANKS_MOST][COUNT] = {{0}}, out[RANKS_MOST][COUNT] = {{0}};
  for (int peer = 0; peer < size; peer++)
    in[peer][COUNT - 1] = 100 * call + 10 * rank + peer;
  if (request) {
    MPI_Ialltoall(in, COUNT, MPI_INT, out, COUNT, MPI_INT, MPI_COMM_WORLD, request);
    MPI_Wait(request, MPI_STATUS_IGNORE);
  } else {
    MPI_Alltoall(in, COUNT, MPI_INT, out, COUNT, MPI_INT, MPI_COMM_WORLD);
  }
  for (int peer = 0; peer < size; peer++)
    if (out[peer][COUNT - 1] != 100 * call + 10 * peer + rank)
      MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void make_mistake(void)
{
  int buffer[RANKS_MOST][COUNT];
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (MPI_Alltoall(buffer, -1, MPI_INT, buffer, COUNT, MPI_INT, MPI_COMM_WORLD) == MPI_SUCCESS)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

int main(int argc, char **argv)
{
  int rank = 0, size = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int call = 0; call < CALLS; call++) {
    double sum = (rank % 2 ? -1e9 : 1e9) / (rank < 2 ? 3 : 7) + 0.1 * rank;
    if (argc > 1 && rank == 1)
      make_mistake();
    exchange(rank, size, call, NULL);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
      printf("bits %a\n", sum);
  }
  exchange(rank, size, CALLS, &request);
  MPI_Finalize();
  return 0;
}
