/* Programs that are legal, or that MPI libraries tolerate, and that a careless route would break.
 */
#include "../sums.h"

#include <math.h>
#include <remap.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#define WORLD MPI_COMM_WORLD

struct record {
  double least, most;
  long count;
};

static void merge_records(void *input, void *output, int *bytes, MPI_Datatype *type)
{
  const struct record *from = input;
  struct record *into = output;
  (void)type;
  for (size_t i = 0; i < (size_t)*bytes / sizeof *from; i++)
    into[i] = (struct record){fmin(from[i].least, into[i].least), fmax(from[i].most, into[i].most),
                              from[i].count + into[i].count};
}

/* Through the wrapper, unless that is null. */
static void reduce_records(remap_comm wrapper, int count, MPI_Op op)
{
  struct record *records = calloc((size_t)count, sizeof *records);
  const int bytes = count * (int)sizeof *records;
  EXPECT(records);
  for (int i = 0; i < count; i++)
    records[i] = (struct record){world_rank + i, world_rank + i, 1};
  EXPECT(!(wrapper ? remap_allreduce(MPI_IN_PLACE, records, bytes, MPI_BYTE, op, wrapper)
                   : MPI_Allreduce(MPI_IN_PLACE, records, bytes, MPI_BYTE, op, WORLD)));
  for (int i = 0; i < count; i++)
    EXPECT(records[i].least == i && records[i].most == i + world_size - 1 &&
           records[i].count == world_size);
  free(records);
}

static void records_as_bytes(void)
{
  MPI_Op op = MPI_OP_NULL;
  sum_on(WORLD, LARGE);
  MPI_Op_create(merge_records, false, &op);
  for (int count = 1; count <= 10000; count *= 10)
    reduce_records(REMAP_COMM_NULL, count, op);
  MPI_Op_free(&op);
}

static void records_as_bytes_in_the_library(void)
{
  remap_comm wrapper = REMAP_COMM_NULL;
  EXPECT(!remap_comm_create(WORLD, MPI_INFO_NULL, &wrapper));
  for (int commutes = 0; commutes <= 1; commutes++) {
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(merge_records, commutes, &op);
    for (int count = 1; count <= 100000; count *= 10)
      reduce_records(wrapper, count, op);
    MPI_Op_free(&op);
  }
  remap_comm_free(&wrapper);
}

enum { TERMS = 64 };

struct rounded {
  double sums[TERMS], open_sums[TERMS], roots_sums[TERMS], most;
};

static struct rounded round_on(MPI_Comm comm)
{
  struct rounded result = {0};
  MPI_Request request = MPI_REQUEST_NULL;
  const double own = world_rank == 1 ? NAN : (double)world_rank;
  double terms[TERMS];
  for (int i = 0; i < TERMS; i++)
    terms[i] = 1.0 / (3 + world_rank + 7 * i);
  MPI_Iallreduce(terms, result.open_sums, TERMS, MPI_DOUBLE, MPI_SUM, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Reduce(terms, result.roots_sums, TERMS, MPI_DOUBLE, MPI_SUM, 0, comm);
  MPI_Allreduce(terms, result.sums, TERMS, MPI_DOUBLE, MPI_SUM, comm);
  MPI_Allreduce(&own, &result.most, 1, MPI_DOUBLE, MPI_MAX, comm);
  return result;
}

static void expect_the_same_bits(MPI_Comm comm)
{
  const struct rounded first = round_on(comm);
  for (int call = 0; call < 40; call++) {
    const struct rounded later = round_on(comm);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): the bits are the point
    EXPECT_THAT(!memcmp(&first, &later, sizeof first), "call %d has other bits", call);
    sum_on(comm, call == 20 ? LARGE : 1);
  }
}

/* The world is set up from the start, a duplicate as it is made, and an idup's at its first use. */
static void same_bits(void)
{
  MPI_Comm copy = copy_of_world(), late = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(WORLD, &late, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect_the_same_bits(WORLD);
  expect_the_same_bits(copy);
  expect_the_same_bits(late);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&late);
}

static void same_bits_on_a_late_copy(void)
{
  MPI_Comm copy = MPI_COMM_NULL;
  for (int earlier = 0; earlier < 40; earlier++) {
    copy = copy_of_world();
    MPI_Comm_free(&copy);
  }
  copy = copy_of_world();
  expect_the_same_bits(copy);
  MPI_Comm_free(&copy);
}

static void one_way_calls(void)
{
  int value = world_rank, sum = -1, all[8] = {0};
  MPI_Reduce(&value, &sum, 1, MPI_INT, MPI_SUM, 0, WORLD);
  MPI_Gather(&value, 1, MPI_INT, all, 1, MPI_INT, 0, WORLD);
  MPI_Bcast(&sum, 1, MPI_INT, 0, WORLD);
  EXPECT_EQUAL(sum, world_size * (world_size - 1) / 2);
  for (int rank = 0; world_rank == 0 && rank < world_size; rank++)
    EXPECT_EQUAL(all[rank], rank);
}

/* Of four ranks only the first has a block. One that needs nothing of another leaves before that
 * enters. */
static void empty_blocks(void)
{
  const int counts[4] = {1}, places[4] = {0};
  double own = 1 + world_rank, result = 0;
  sum_on(WORLD, LARGE);
  if (world_rank == 0)
    MPI_Recv(NULL, 0, MPI_INT, 3, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Reduce_scatter(&own, &result, counts, MPI_DOUBLE, MPI_SUM, WORLD);
  EXPECT(world_rank || result == 10);
  if (world_rank == 3) {
    MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Allgatherv(&own, counts[world_rank], MPI_DOUBLE, &result, counts, places, MPI_DOUBLE, WORLD);
  EXPECT(result == 1);
  if (world_rank == 0)
    MPI_Send(NULL, 0, MPI_INT, 3, 0, WORLD);
}

/* The root gives a string's length, and the others their buffer's. */
static void string_into_a_buffer(void)
{
  static char line[64 << 10], expected[32];
  for (int call = 0; call < 600; call++) {
    const int length = snprintf(expected, sizeof expected, "command %d", call) + 1;
    if (world_rank == 0)
      memcpy(line, expected, (size_t)length);
    MPI_Bcast(line, world_rank ? (int)sizeof line >> call % 4 : length, MPI_CHAR, 0, WORLD);
    EXPECT(!strcmp(line, expected));
  }
}

/* Rank 1 has a broadcast open while it completes many reduces that need no peer. */
static void many_pass_an_open_call(void)
{
  enum { CALLS = 300 };
  MPI_Request open = MPI_REQUEST_NULL, request = MPI_REQUEST_NULL;
  int value = world_rank ? -1 : 7;
  sum_on(WORLD, LARGE);
  if (world_rank == 0)
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Ibcast(&value, 1, MPI_INT, 0, WORLD, &open);
  for (int call = 0; call < CALLS; call++) {
    int sum = -1;
    MPI_Ireduce(&call, &sum, 1, MPI_INT, MPI_SUM, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT(world_rank || sum == call * world_size);
  }
  if (world_rank == 1)
    MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
  MPI_Wait(&open, MPI_STATUS_IGNORE);
  EXPECT_EQUAL(value, 7);
}

static long peak_kib(void)
{
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/* Rank 1 polls a receive for a while, as the root broadcasts 100 MB. It prints how it grew. */
static void root_runs_ahead(void)
{
  enum { CALLS = 50000, INTS = 500 };
  MPI_Request request = MPI_REQUEST_NULL;
  int values[INTS] = {0}, done = 0;
  sum_on(WORLD, LARGE);
  const long before = peak_kib();
  MPI_Irecv(NULL, 0, MPI_INT, world_rank == 1 ? 0 : MPI_PROC_NULL, 0, WORLD, &request);
  for (int call = 0; call < CALLS; call++) {
    for (const double end = MPI_Wtime() + (call == 20 && world_rank == 1); MPI_Wtime() < end;)
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    values[INTS - 1] = world_rank ? -1 : call;
    MPI_Bcast(values, INTS, MPI_INT, 0, WORLD);
    EXPECT_EQUAL(values[INTS - 1], call);
  }
  if (world_rank == 0)
    MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (world_rank == 1)
    printf("grew by %ld MiB\n", (peak_kib() - before) >> 10);
}

/* Run by the parents and by the child that they spawn. */
static void with_a_spawned_process(void)
{
  char *arguments[] = {"with_a_spawned_process", NULL};
  MPI_Comm bridge = MPI_COMM_NULL, all = MPI_COMM_NULL;
  MPI_Comm_get_parent(&bridge);
  const bool is_child = bridge != MPI_COMM_NULL;
  if (!is_child)
    MPI_Comm_spawn(getenv("REMAP_TEST_SELF"), arguments, 1, MPI_INFO_NULL, 0, WORLD, &bridge,
                   MPI_ERRCODES_IGNORE);
  MPI_Intercomm_merge(bridge, is_child, &all);
  sum_on(all, LARGE);
  MPI_Comm_free(&all);
  MPI_Comm_disconnect(&bridge);
}

TESTS_MAIN(TEST(records_as_bytes), TEST(records_as_bytes_in_the_library), TEST(same_bits),
           TEST(same_bits_on_a_late_copy), TEST(one_way_calls), TEST(empty_blocks),
           TEST(string_into_a_buffer), TEST(many_pass_an_open_call), TEST(root_runs_ahead),
           TEST(with_a_spawned_process))
