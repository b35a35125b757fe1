/* Bad arguments and bad settings: the class, the message, and the error handler's part. */
#include "support/wrappers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int handled_calls, handled_class;
static MPI_Comm handled_comm;

static void handler_record(MPI_Comm *comm, int *error, ...)
{
  handled_calls++;
  handled_comm = *comm;
  MPI_Error_class(*error, &handled_class);
}

/* A copy of the world whose handler records. The world's own still aborts. */
static MPI_Comm comm_create_recording(void)
{
  MPI_Comm comm = comm_of_first(world_size);
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(handler_record, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
  return comm;
}

static void expect_error(int line, MPI_Comm comm, int error, int class, const char *words)
{
  const char *message = remap_error_message();
  if (error != class || !strstr(message, words))
    harness_fail(__FILE__, line, "got class %d, '%s'; expected class %d with '%s'", error, message,
                 class, words);
  if (comm != MPI_COMM_NULL &&
      (handled_calls != 1 || handled_class != class || handled_comm != comm))
    harness_fail(__FILE__, line, "the handler had %d calls, the last with class %d", handled_calls,
                 handled_class);
  handled_calls = 0;
}

#define EXPECT_ERROR(call, class, words) expect_error(__LINE__, comm, call, class, words)

static void call_with_bad_arguments(MPI_Comm comm, remap_comm wrapper)
{
  int in[MAX_RANKS] = {0};
  int out[MAX_RANKS] = {0};
  const int negative[MAX_RANKS] = {0, -1};
  remap_request request = REMAP_REQUEST_NULL;
  const int me = world_rank;
  EXPECT_ERROR(remap_bcast(in, -1, MPI_INT, 0, wrapper), MPI_ERR_COUNT, "-1");
  EXPECT_ERROR(remap_bcast(in, 1, MPI_INT, world_size, wrapper), MPI_ERR_ROOT, "root");
  EXPECT_ERROR(remap_bcast(in, 1, MPI_INT, -7, wrapper), MPI_ERR_ROOT, "-7");
  EXPECT_ERROR(remap_bcast(in, 1, MPI_DATATYPE_NULL, 0, wrapper), MPI_ERR_TYPE,
               "MPI_DATATYPE_NULL");
  EXPECT_ERROR(remap_bcast(NULL, 1, MPI_INT, 0, wrapper), MPI_ERR_BUFFER, "buf");
  EXPECT_ERROR(remap_bcast(MPI_IN_PLACE, 1, MPI_INT, 0, wrapper), MPI_ERR_BUFFER, "MPI_IN_PLACE");
  EXPECT_ERROR(remap_bcast_c(in, LLONG_MAX / 2, MPI_DOUBLE, 0, wrapper), MPI_ERR_COUNT, "");
  EXPECT_ERROR(remap_allreduce(in, out, -2, MPI_INT, MPI_SUM, wrapper), MPI_ERR_COUNT, "-2");
  EXPECT_ERROR(remap_allreduce(in, out, 1, MPI_INT, MPI_OP_NULL, wrapper), MPI_ERR_OP,
               "MPI_OP_NULL");
  EXPECT_ERROR(remap_allreduce(in, out, 1, MPI_INT, MPI_REPLACE, wrapper), MPI_ERR_OP,
               "MPI_REPLACE");
  EXPECT_ERROR(remap_allreduce(in, out, 1, MPI_FLOAT, MPI_BXOR, wrapper), MPI_ERR_OP, "MPI_FLOAT");
  EXPECT_ERROR(remap_allreduce(in, NULL, 1, MPI_INT, MPI_SUM, wrapper), MPI_ERR_BUFFER, "buf");
  EXPECT_ERROR(remap_allreduce(in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, wrapper), MPI_ERR_BUFFER,
               "MPI_IN_PLACE");
  EXPECT_ERROR(remap_reduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, (me + 1) % world_size, wrapper),
               MPI_ERR_BUFFER, "MPI_IN_PLACE");
  EXPECT_ERROR(remap_reduce_scatter(in, out, negative, MPI_INT, MPI_SUM, wrapper), MPI_ERR_COUNT,
               "-1");
  EXPECT_ERROR(remap_scan(in, out, 1, MPI_INT, MPI_MAXLOC, wrapper), MPI_ERR_OP, "MPI_MAXLOC");
  EXPECT_ERROR(remap_gather(in, 2, MPI_INT, out, 1, MPI_INT, me, wrapper), MPI_ERR_COUNT,
               "must match");
  EXPECT_ERROR(remap_gatherv(in, 0, MPI_INT, out, NULL, in, MPI_INT, me, wrapper), MPI_ERR_ARG, "");
  EXPECT_ERROR(remap_scatterv(in, negative, in, MPI_INT, out, 0, MPI_INT, me, wrapper),
               MPI_ERR_COUNT, "-1");
  EXPECT_ERROR(remap_allgather(in, 1, MPI_INT, out, 1, MPI_DATATYPE_NULL, wrapper), MPI_ERR_TYPE,
               "MPI_DATATYPE_NULL");
  EXPECT_ERROR(remap_alltoallv(in, negative, in, MPI_INT, out, in, in, MPI_INT, wrapper),
               MPI_ERR_COUNT, "-1");
  EXPECT_ERROR(remap_alltoallw(in, in, in, NULL, out, in, in, NULL, wrapper), MPI_ERR_ARG, "");
  EXPECT_ERROR(remap_ibcast(in, -1, MPI_INT, 0, wrapper, &request), MPI_ERR_COUNT, "-1");
  EXPECT_ERROR(
      remap_reduce_init(in, out, 1, MPI_INT, MPI_SUM, 99, wrapper, MPI_INFO_NULL, &request),
      MPI_ERR_ROOT, "99");
  EXPECT_ERROR(remap_ibarrier(wrapper, NULL), MPI_ERR_ARG, "request");
  EXPECT(request == REMAP_REQUEST_NULL);
}

/* One rank errs, and the wrapper still works for all. */
static void bad_arguments_are_local(void)
{
  MPI_Comm comm = comm_create_recording();
  remap_comm wrapper = wrapper_create(comm, "mapper=auto");
  for (int culprit = 0; culprit < 2; culprit++) {
    if (world_rank == culprit)
      call_with_bad_arguments(comm, wrapper);
    for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++)
      EXPECT_RIGHT(comm, wrapper, collective, .count = 1);
    EXPECT_RIGHT(comm, wrapper, CHECK_BCAST, CHECK_NONBLOCKING, .count = 1);
  }
  wrapper_free(&wrapper);
  MPI_Comm_free(&comm);
}

static void bad_questions_are_refused(void)
{
  MPI_Comm comm = comm_create_recording();
  remap_comm wrapper = wrapper_create(comm, "mapper=auto");
  remap_explanation explanation;
  int order[MAX_RANKS];
  char place[8];
  long long value = 0;
  EXPECT_ERROR(remap_comm_get_order(wrapper, "broadcast", "binomial", 0, order), MPI_ERR_ARG,
               "broadcast");
  EXPECT_ERROR(remap_comm_get_order(wrapper, "bcast", "binomial", 99, order), MPI_ERR_ROOT, "99");
  EXPECT(remap_comm_get_order(wrapper, "bcast", "rsa", 0, order) != MPI_SUCCESS);
  EXPECT(strstr(remap_error_message(), "binomial") && handled_calls-- == 1);
  EXPECT_ERROR(remap_comm_explain(wrapper, "bcast", -1, MPI_INT, MPI_SUM, 0, &explanation),
               MPI_ERR_COUNT, "-1");
  EXPECT_ERROR(remap_comm_get_place(wrapper, world_size, sizeof place, place), MPI_ERR_RANK,
               "rank");
  EXPECT_ERROR(remap_comm_get_level(wrapper, 99, NULL, &value), MPI_ERR_ARG, "99");
  EXPECT_ERROR(remap_comm_get_counter(wrapper, (remap_counter)99, &value), MPI_ERR_ARG, "99");
  EXPECT_ERROR(remap_comm_get_distances(wrapper, NULL), MPI_ERR_ARG, "");
  wrapper_free(&wrapper);
  MPI_Comm_free(&comm);
}

static void misused_requests_are_refused(void)
{
  MPI_Comm comm = comm_create_recording();
  remap_comm wrapper = wrapper_create(comm, "mapper=auto");
  remap_request request = REMAP_REQUEST_NULL;
  EXPECT_SUCCESS(remap_barrier_init(wrapper, MPI_INFO_NULL, &request));
  EXPECT_SUCCESS(remap_start(&request));
  EXPECT_ERROR(remap_start(&request), MPI_ERR_REQUEST, "active");
  EXPECT_ERROR(remap_request_free(&request), MPI_ERR_REQUEST, "active");
  EXPECT_SUCCESS(remap_wait(&request));
  EXPECT_ERROR(remap_comm_free(&wrapper), MPI_ERR_REQUEST, "request");
  EXPECT_SUCCESS(remap_request_free(&request));
  EXPECT_SUCCESS(remap_ibarrier(wrapper, &request));
  EXPECT_ERROR(remap_start(&request), MPI_ERR_REQUEST, "persistent");
  EXPECT_SUCCESS(remap_wait(&request));
  wrapper_free(&wrapper);
  MPI_Comm_free(&comm);
}

/* With no communicator to ask, MPI uses the handler of the world, or since MPI 4 of self. */
static void null_handles_are_refused(void)
{
  MPI_Comm comm = MPI_COMM_NULL;
  remap_comm wrapper = REMAP_COMM_NULL;
  remap_request request = REMAP_REQUEST_NULL;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  EXPECT_ERROR(remap_comm_create(MPI_COMM_NULL, MPI_INFO_NULL, &wrapper), MPI_ERR_COMM,
               "MPI_COMM_NULL");
  EXPECT_ERROR(remap_barrier(REMAP_COMM_NULL), MPI_ERR_COMM, "REMAP_COMM_NULL");
  EXPECT_ERROR(remap_comm_free(&wrapper), MPI_ERR_COMM, "REMAP_COMM_NULL");
  EXPECT_ERROR(remap_start(&request), MPI_ERR_REQUEST, "");
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

/* The message names the setting and has the other words too, and every rank has the same one. */
static void expect_refusal(MPI_Comm comm, const char *settings, int class, const char *setting,
                           const char *words)
{
  char message[1024] = "";
  remap_comm wrapper = (remap_comm)message;
  EXPECT_ERROR(wrapper_try(comm, settings, &wrapper), class, setting);
  snprintf(message, sizeof message, "%s", remap_error_message());
  EXPECT_THAT(strstr(message, words), "'%s' lacks '%s'", message, words);
  EXPECT(is_same_everywhere(message, sizeof message, comm));
  EXPECT(wrapper == REMAP_COMM_NULL);
}

static void bad_settings_fail_on_every_rank(void)
{
  static const struct {
    const char *settings;
    int class;
    const char *setting, *words;
  } rows[] = {
      {"mapper=scotsh", MPI_ERR_INFO_VALUE, "mapper", "heuristic"},
      {"allreduce=rign", MPI_ERR_INFO_VALUE, "allreduce", "recursive-doubling"},
      {"bcast=knomial:radix=1", MPI_ERR_INFO_VALUE, "bcast", "2 to"},
      {"map-by=rack", MPI_ERR_INFO_VALUE, "map-by", "package"},
      {"cache-size=0", MPI_ERR_INFO_VALUE, "cache-size", "1 to"},
      {"reproducible=perhaps", MPI_ERR_INFO_VALUE, "reproducible", "on or off"},
      {"topology=pack:two", MPI_ERR_INFO_VALUE, "topology", "pack:two"},
      {"network=/nonexistent/a", MPI_ERR_IO, "network", "/nonexistent/a"},
      {"rules=/nonexistent/b", MPI_ERR_IO, "rules", "/nonexistent/b"},
      {"rankfile=/nonexistent/c", MPI_ERR_IO, "rankfile", "/nonexistent/c"},
      {"mapper=file:/nonexistent/d", MPI_ERR_IO, "mapper", "/nonexistent/d"},
  };
  MPI_Comm comm = comm_create_recording();
  char path[PATH_SIZE];
  char settings[2 * PATH_SIZE];
  for (int i = 0; i < COUNT_OF(rows); i++)
    expect_refusal(comm, rows[i].settings, rows[i].class, rows[i].setting, rows[i].words);
  file_share(comm, "0\n1\n1\n", path);
  snprintf(settings, sizeof settings, "mapper=file:%s", path);
  expect_refusal(comm, settings, MPI_ERR_INFO_VALUE, "mapper", path);
  MPI_Comm_free(&comm);
}

static void one_ranks_mistake_fails_on_every_rank(void)
{
  MPI_Comm comm = comm_create_recording();
  const bool odd_one = world_rank == world_size - 1;
  expect_refusal(comm, odd_one ? "segment=lots" : "", MPI_ERR_INFO_VALUE, "segment", "lots");
  expect_refusal(comm, odd_one ? "bcast=chain" : "bcast=binary", MPI_ERR_NOT_SAME, "bcast",
                 "chain");
  if (odd_one)
    setenv("REMAP_MAPPER", "none", 1);
  expect_refusal(comm, "", MPI_ERR_NOT_SAME, "mapper", "none");

  /* Info keys win over the environment, and spelling is no difference. */
  remap_comm wrapper =
      wrapper_create(comm, "mapper=heuristic; segment=%s", odd_one ? "64K" : "65536");
  unsetenv("REMAP_MAPPER");
  wrapper_free(&wrapper);
  MPI_Comm_free(&comm);
}

/* These two end the job. CTest looks for the cause in its output. */
static void abort_for_a_setting(void)
{
  wrapper_create(MPI_COMM_WORLD, "allreduce=rign");
}

/* Rank 1 forwards its own block and rank 2's as one message. */
static void a_short_block_in_a_gatherv_is_noticed(void)
{
  MPI_Comm comm = comm_create_recording();
  const int hosts[] = {0, 1, 1}, counts[] = {1, 2, 1}, displacements[] = {0, 1, 3};
  int all[4] = {0};
  remap_comm wrapper =
      wrapper_create(comm, "gatherv=host; %s", placement_on_hosts(comm, hosts).settings);
  const int error =
      remap_gatherv(&world_rank, 1, MPI_INT, all, counts, displacements, MPI_INT, 0, wrapper);
  if (world_rank == 0)
    EXPECT_ERROR(error, MPI_ERR_TRUNCATE, "not as long as was expected");
  else
    EXPECT_SUCCESS(error);
  wrapper_free(&wrapper);
  MPI_Comm_free(&comm);
}

static void abort_for_an_argument(void)
{
  remap_comm wrapper = wrapper_create(MPI_COMM_WORLD, "mapper=auto");
  if (world_rank == 1)
    remap_bcast(&world_size, 1, MPI_INT, 4242, wrapper);
}

/* remap has no reason to look at whether a type is committed, and MPI has. */
static void the_mpi_librarys_error_reaches_the_handler_once(void)
{
  int values[2] = {0};
  remap_request request = REMAP_REQUEST_NULL;
  MPI_Datatype uncommitted;
  MPI_Comm comm = comm_create_recording();
  remap_comm wrapper = wrapper_create(comm, "bcast=native");
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  EXPECT_ERROR(remap_bcast(values, 1, uncommitted, 0, wrapper), MPI_ERR_TYPE, "MPI library");
  EXPECT_ERROR(remap_ibcast(values, 1, uncommitted, 0, wrapper, &request), MPI_ERR_TYPE,
               "MPI library");
  EXPECT(request == REMAP_REQUEST_NULL);
  MPI_Type_free(&uncommitted);
  wrapper_free(&wrapper);
  MPI_Comm_free(&comm);
}

TESTS_MAIN(TEST(the_mpi_librarys_error_reaches_the_handler_once), TEST(bad_arguments_are_local),
           TEST(bad_questions_are_refused), TEST(misused_requests_are_refused),
           TEST(null_handles_are_refused), TEST(bad_settings_fail_on_every_rank),
           TEST(one_ranks_mistake_fails_on_every_rank), TEST(a_short_block_in_a_gatherv_is_noticed),
           TEST_ON_REQUEST(abort_for_a_setting), TEST_ON_REQUEST(abort_for_an_argument))
