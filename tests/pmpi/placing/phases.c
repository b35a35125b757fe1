/* Does what its arguments say, in turn:
 *   swap:STRIDE:BYTES:STEPS  rank r swaps so many bytes with rank r ^ STRIDE
 *   loop:SECONDS             swaps 1,000 bytes with r ^ 2 for so long, and prints how often
 *   idle                     from now on ranks 0 and 2 wait for a message that never comes
 *   late:RANK, pause:SECONDS, control:LEVEL, file, term, abort, exit */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char out[1 << 20], in[sizeof out];
static int rank;

static void swap(int stride, int bytes)
{
  MPI_Sendrecv(out, bytes, MPI_BYTE, rank ^ stride, 0, in, bytes, MPI_BYTE, rank ^ stride, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The two go on as long as both want to, without a collective. */
static void loop(int seconds)
{
  const double end = MPI_Wtime() + seconds;
  int steps = 0;
  for (*in = *out = 1; *in && *out; steps++) {
    usleep(1000);
    *out = (char)(MPI_Wtime() < end);
    swap(2, 1000);
  }
  printf("rank %d made %d steps\n", rank, steps);
  fflush(stdout);
  sleep(1); /* so that all have printed */
}

static void write_file(void)
{
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  for (int i = 0; i < 200; i++)
    MPI_File_write_at_all(file, (MPI_Offset)rank * 65536, out, 65536, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

static void perform(char *step)
{
  int numbers[3] = {0};
  const char *name = strsep(&step, ":");
  for (int i = 0; step && i < 3; i++)
    numbers[i] = (int)strtol(strsep(&step, ":"), NULL, 10);
  for (int i = 0; !strcmp(name, "swap") && i < numbers[2]; i++)
    swap(numbers[0], numbers[1]);
  if (!strcmp(name, "loop"))
    loop(numbers[0]);
  if (!strcmp(name, "idle") && rank % 2 == 0)
    MPI_Recv(in, 1, MPI_BYTE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (!strcmp(name, "late") && rank == numbers[0])
    sleep(2);
  if (!strcmp(name, "pause"))
    sleep((unsigned)numbers[0]);
  if (!strcmp(name, "control"))
    MPI_Pcontrol(numbers[0]);
  if (!strcmp(name, "file"))
    write_file();
  if (!strcmp(name, "term"))
    raise(SIGTERM);
  if (!strcmp(name, "abort"))
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  if (!strcmp(name, "exit"))
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 1; i < argc; i++)
    perform(argv[i]);
  MPI_Finalize();
  return 0;
}
