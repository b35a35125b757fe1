/* Our calls must behave as MPI's do: in progress, handlers, the life of handles, and memory. */
#include "../sums.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#define WORLD MPI_COMM_WORLD

static void requests_between_idups(void)
{
  enum { COPIES = 10 };
  MPI_Comm copies[COPIES];
  MPI_Request requests[2 * COPIES];
  double sums[COPIES];
  const double one = 1;
  for (int turn = 0; turn < 20; turn++) {
    for (int i = 0; i < COPIES; i++) {
      MPI_Comm_idup(WORLD, &copies[i], &requests[i]);
      MPI_Iallreduce(&one, &sums[i], 1, MPI_DOUBLE, MPI_SUM, WORLD, &requests[COPIES + i]);
    }
    MPI_Waitall(2 * COPIES, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < COPIES; i++) {
      EXPECT(sums[i] == world_size);
      MPI_Barrier(copies[i]);
      MPI_Comm_free(&copies[i]);
    }
  }
}

static long long polls;

__attribute__((visibility("default"))) int MPI_Testsome(int incount, MPI_Request requests[],
                                                        int *outcount, int indices[],
                                                        MPI_Status statuses[])
{
  polls++;
  return PMPI_Testsome(incount, requests, outcount, indices, statuses);
}

/* Rank 1 is late, so all of rank 0's requests stay open while it starts the others. */
static void many_open_requests(void)
{
  enum { OPEN = 5000 };
  static MPI_Request requests[OPEN];
  static double sums[OPEN];
  if (world_rank == 1)
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < OPEN; i++) {
    sums[i] = i;
    MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_DOUBLE, MPI_SUM, WORLD, &requests[i]);
  }
  EXPECT_THAT(polls < OPEN, "starting has polled other requests %lld times", polls);
  if (world_rank == 0)
    MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
  MPI_Waitall(OPEN, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < OPEN; i++)
    EXPECT(sums[i] == i * world_size);
  EXPECT_THAT(polls > 0, "remap's polls are not seen");
}

static void error_of_no_communicator(void)
{
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  EXPECT(MPI_Type_contiguous(-1, MPI_INT, &type) != MPI_SUCCESS);
}

static int errors_heard;

static void hear_error(MPI_Comm *comm, int *code, ...)
{
  (void)comm, (void)code;
  errors_heard++;
}

static void listen_on(MPI_Comm comm)
{
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(hear_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
}

static void late_error(void)
{
  MPI_Comm comm = copy_of_world();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  int numbers[8] = {0};
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Ibcast(numbers, world_rank ? 4 : 8, MPI_INT, 0, comm, &request);
  EXPECT_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS, world_rank > 0);
  listen_on(comm);
  MPI_Ibcast(numbers, world_rank ? 4 : 8, MPI_INT, 0, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQUAL(errors_heard, world_rank > 0);
  MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, numbers, MPI_STATUS_IGNORE);
  MPI_Comm_get_errhandler(WORLD, &handler);
  EXPECT(handler == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&comm);
}

static void refused_send(void)
{
  listen_on(WORLD);
  MPI_Send(&world_rank, 1, MPI_INT, world_size, 0, WORLD);
  EXPECT_EQUAL(errors_heard, 1);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

enum { SPACED = 1 << 15 };

struct use {
  MPI_Comm comm;
  MPI_Datatype type;
  int numbers[2 * SPACED];
};

static void *send_slowly(void *context)
{
  struct use *use = context;
  MPI_Ssend(use->numbers, 1, use->type, 1, 0, use->comm);
  return NULL;
}

static void handles_freed_in_use(void)
{
  static struct use use;
  pthread_t thread = {0};
  const bool sends = world_rank == 0;
  use.comm = copy_of_world();
  MPI_Type_vector(SPACED, 1, 2, MPI_INT, &use.type);
  MPI_Type_commit(&use.type);
  MPI_Comm comm = use.comm;
  MPI_Datatype type = use.type;
  if (sends)
    EXPECT(!pthread_create(&thread, NULL, send_slowly, &use));
  else
    MPI_Probe(0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  if (!sends) {
    MPI_Barrier(WORLD);
    MPI_Recv(use.numbers, 1, type, 0, 0, comm, MPI_STATUS_IGNORE);
  }
  MPI_Type_free(&type);
  MPI_Comm_free(&comm);
  if (sends) {
    MPI_Barrier(WORLD);
    pthread_join(thread, NULL);
  }
}

static long peak_mib(void)
{
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

/* Of 64 MiB each. Only rank 0's type has gaps. */
static void huge_calls_that_need_copies(void)
{
  enum { ROWS = 8 << 10, ROW = 1 << 10, USED = ROW - 2, ALL = ROWS * ROW };
  double *field = malloc(ALL * sizeof *field);
  MPI_Datatype inner = MPI_DATATYPE_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  EXPECT(field);
  MPI_Type_vector(ROWS, USED, world_rank ? USED : ROW, MPI_DOUBLE, &inner);
  MPI_Type_commit(&inner);
  for (int i = 0; i < ALL; i++)
    field[i] = world_rank ? -1 : i;
  const long before = peak_mib();
  MPI_Bcast(field, 1, inner, 0, WORLD);
  MPI_Ibcast(field, 1, inner, 0, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(field[USED] == (world_rank ? ROW : USED));
  printf("grew by %ld MiB\n", peak_mib() - before);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DOUBLE, field, ALL / world_size, MPI_DOUBLE, WORLD);
  MPI_Bcast(field, ALL, MPI_DOUBLE, 0, WORLD);
  MPI_Type_free(&inner);
  free(field);
}

TESTS_MAIN_AT(getenv("REMAP_TEST_THREADS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
              TEST(requests_between_idups), TEST(many_open_requests),
              TEST(error_of_no_communicator), TEST(late_error), TEST(refused_send),
              TEST(handles_freed_in_use), TEST(huge_calls_that_need_copies))
