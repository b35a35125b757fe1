/* Erroneous programs, which must fare no worse than they do without the drop-in. */
#include "../sums.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int first[LARGE], second[LARGE];

/* remap gives the right result, where an MPI library may refuse the call or corrupt it. */
static void aliased_buffers(void)
{
  const int block = LARGE / world_size;
  for (int i = 0; i < LARGE; i++)
    first[i] = world_rank * LARGE + i;
  MPI_Alltoall(first, block, MPI_INT, first, block, MPI_INT, WORLD);
  for (int i = 0; i < block * world_size; i++)
    EXPECT_EQUAL(first[i], i / block * LARGE + world_rank * block + i % block);
  for (int i = 0; i < LARGE; i++)
    first[i] = i;
  MPI_Allreduce(first, first, LARGE, MPI_INT, MPI_SUM, WORLD);
  for (int i = 0; i < LARGE; i++)
    EXPECT_EQUAL(first[i], world_size * i);
}

static void root_contradicts_itself(void)
{
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  const int code = MPI_Gather(first, 4, MPI_INT, second, 2, MPI_INT, 0, WORLD);
  EXPECT_EQUAL(code != MPI_SUCCESS, world_rank == 0);
}

static void leave_alive(int number)
{
  static const char text[] = "alive\n";
  (void)number;
  const bool said = write(STDOUT_FILENO, text, sizeof text - 1) > 0;
  sleep(1); /* for the others to say so, before the launcher kills them */
  _exit(!said);
}

/* Such calls may fail or wait for ever, but must not crash. */
static void different_collectives(void)
{
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  sum_on(WORLD, LARGE);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = leave_alive}, NULL);
  alarm(1);
  if (world_rank == 0)
    MPI_Reduce(first, second, 1, MPI_INT, MPI_SUM, 0, WORLD);
  else
    MPI_Alltoall(first, 10, MPI_INT, second, 10, MPI_INT, WORLD);
  for (;;)
    pause();
}

TESTS_MAIN(TEST(aliased_buffers), TEST(root_contradicts_itself), TEST(different_collectives))
