/* The library's allocations: none on a cache hit, and each in turn failing on one rank. The linker
 * sends them here, and leaves alone those of MPI, hwloc and Scotch. */
#include "support/wrappers.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD

static bool watching;
static long allocations; /* while watching */
static long doomed = -1; /* the number of the one that fails */

static bool allocation_fails(void)
{
  return watching && allocations++ == doomed;
}

#define WRAP(name, parameters, arguments)                                                          \
  void *__real_##name parameters;                                                                  \
  void *__wrap_##name parameters                                                                   \
  {                                                                                                \
    return allocation_fails() ? NULL : __real_##name arguments;                                    \
  }
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *memory, size_t size), (memory, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static int trial_watch(struct trial *trial, remap_comm wrapper)
{
  watching = true;
  int error = trial->request ? MPI_SUCCESS : trial_call(trial, wrapper);
  if (error == MPI_SUCCESS && trial->call.form == CHECK_PERSISTENT)
    error = remap_start(&trial->request);
  if (error == MPI_SUCCESS)
    error = remap_wait(&trial->request);
  watching = false;
  return error;
}

static void trial_close(struct trial *trial)
{
  EXPECT(trial_is_right(trial));
  if (trial->request)
    EXPECT_SUCCESS(remap_request_free(&trial->request));
  trial_destroy(trial);
}

static void expect_quiet_hit(remap_comm wrapper, const struct check_case *call)
{
  struct trial trial;
  char text[256];
  check_case_format(call, sizeof text, text);
  trial_create(call, WORLD, &trial);
  EXPECT_SUCCESS(trial_watch(&trial, wrapper));
  trial_refill(&trial, 1);
  allocations = 0;
  EXPECT_SUCCESS(trial_watch(&trial, wrapper));
  EXPECT_THAT(allocations == 0, "%ld allocations in a second %s", allocations, text);
  trial_close(&trial);
}

static void a_cache_hit_allocates_nothing(void)
{
  const struct placement placement = placement_uneven(WORLD, 1);
  for (int shared = 0; shared < 2; shared++) {
    remap_comm wrapper =
        wrapper_create(WORLD, "shared-memory=%s; %s", shared ? "on" : "off", placement.settings);
    for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++) {
      expect_quiet_hit(wrapper, &(struct check_case){collective, .count = 1});
      expect_quiet_hit(wrapper,
                       &(struct check_case){collective, .count = 20000, .root = 1, .seed = 1});
      expect_quiet_hit(wrapper, &(struct check_case){collective, .count = 50,
                                                     .layout = LAYOUT_STRIDED, .op = OP_USER_SUM});
      expect_quiet_hit(wrapper, &(struct check_case){collective, CHECK_PERSISTENT, .count = 300});
    }
    wrapper_free(&wrapper);
  }
}

static int handled;

static void handler_count(MPI_Comm *comm, int *error, ...)
{
  (void)comm, (void)error;
  handled++;
}

static void expect_no_memory(int error)
{
  EXPECT_THAT(error == MPI_ERR_NO_MEM && strstr(remap_error_message(), "memory"),
              "allocation %ld: class %d, %s", doomed, error, remap_error_message());
  EXPECT_EQUAL(handled, 1);
  handled = 0;
}

/* Calls `attempt` with each allocation of one rank failing in turn, until none is left to fail.
 * The quick run strides through long stretches; REMAP_TEST_EVERY=1 does not. */
static void fail_each_allocation(void (*attempt)(MPI_Comm comm, const char *settings),
                                 const char *settings)
{
  MPI_Comm comm = comm_of_first(world_size);
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(handler_count, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  const bool every = harness_option("REMAP_TEST_EVERY", 0);
  for (int victim = 0; victim < world_size; victim += world_size - 1) {
    int failed = 1;
    long turn = 0;
    for (; failed; turn += every ? 1 : 1 + turn / 24) {
      allocations = 0;
      doomed = world_rank == victim ? turn : -1;
      attempt(comm, settings);
      failed = allocations > turn;
      MPI_Bcast(&failed, 1, MPI_INT, victim, WORLD);
    }
    EXPECT(turn > 1);
  }
  doomed = -1;
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&comm);
}

static void attempt_creation(MPI_Comm comm, const char *settings)
{
  remap_comm wrapper = REMAP_COMM_NULL;
  watching = true;
  const int error = wrapper_try(comm, settings, &wrapper);
  watching = false;
  EXPECT(is_same_everywhere(&error, sizeof error, WORLD));
  if (error != MPI_SUCCESS) {
    expect_no_memory(error);
    return;
  }
  EXPECT_RIGHT(WORLD, wrapper, CHECK_ALLREDUCE, .count = 3);
  wrapper_free(&wrapper);
}

static void creation_fails_on_every_rank_or_none(void)
{
  fail_each_allocation(attempt_creation, "allreduce=ring");
  fail_each_allocation(attempt_creation, placement_uneven(WORLD, 2).settings);
}

static struct check_case first_call;

/* Whoever gets the error calls again. That ends well if all got it, and also if one got it alone
 * before it sent anything, while the others wait. */
static void attempt_first_call(MPI_Comm comm, const char *settings)
{
  remap_comm wrapper =
      wrapper_create(comm, "topology=pack:2 core:2 pu:1; hosts=2; map-by=node; %s", settings);
  struct trial trial;
  trial_create(&first_call, WORLD, &trial);
  const int error = trial_watch(&trial, wrapper);
  if (error != MPI_SUCCESS) {
    expect_no_memory(error);
    EXPECT_SUCCESS(trial_watch(&trial, wrapper));
  }
  trial_close(&trial);
  EXPECT(trial_run(&first_call, WORLD, wrapper));
  wrapper_free(&wrapper);
}

static void a_first_call_that_fails_can_be_made_again(void)
{
  static const struct {
    struct check_case call;
    const char *settings;
  } rows[] = {
      {{CHECK_ALLREDUCE, .count = 3000, .layout = LAYOUT_STRIDED, .op = OP_USER_SUM}, ""},
      {{CHECK_BCAST, .count = 3000, .root = 1}, "bcast=binomial; mapper=scotch"},
      {{CHECK_GATHERV, .count = 100, .root = 2, .seed = 2}, "gatherv=host"},
      {{CHECK_ALLTOALLW, .count = 100, .mixed = true, .in_place = true}, ""},
      {{CHECK_ALLGATHER, CHECK_NONBLOCKING, .count = 100, .layout = LAYOUT_REVERSED},
       "allgather=ring"},
      {{CHECK_REDUCE, CHECK_PERSISTENT, .count = 100}, "reduce=binomial"},
  };
  for (int i = 0; i < COUNT_OF(rows); i++) {
    first_call = rows[i].call;
    fail_each_allocation(attempt_first_call, rows[i].settings);
  }
}

TESTS_MAIN(TEST(a_cache_hit_allocates_nothing), TEST(creation_fails_on_every_rank_or_none),
           TEST(a_first_call_that_fails_can_be_made_again))
