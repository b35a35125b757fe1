/* Trials under a made-up clock, so that any route can be made to win. Only the library reads it. */
#include "support/wrappers.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { CALLS = 45, SUM_COUNT_MOST = 40000 };

static struct {
  long long now, native_calls;
  uint64_t random;
  remap_comm watched; /* on which the MPI library is the fastest or the slowest; or NULL */
  bool favours_native;
} fake;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker's names */
int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
  if (clock != CLOCK_MONOTONIC)
    return __real_clock_gettime(clock, time);
  const long long calls = fake.watched ? counter_of(fake.watched, REMAP_COUNTER_NATIVE_CALLS) : 0;
  if (fake.watched)
    fake.now += (calls > fake.native_calls) == fake.favours_native ? 1000 : 2000;
  else /* the ranks' times differ, and the longest is rarely long */
    fake.now += 1 + (random_below(&fake.random, 1000) << (random_below(&fake.random, 20) ? 0 : 12));
  fake.native_calls = calls;
  *time = (struct timespec){fake.now / 1000000000, fake.now % 1000000000};
  return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

/* A setting that changes nothing else keeps the lessons of earlier wrappers away. */
static remap_comm create_fresh(const char *machine, const char *settings)
{
  static int count;
  fake.watched = NULL;
  fake.random = (uint64_t)++count << 8 | (uint64_t)world_rank;
  return wrapper_create(MPI_COMM_WORLD, "%s; %s; cache-size=%d", machine, settings, 100 + count);
}

static void favour(remap_comm wrapper, bool native)
{
  fake.watched = wrapper;
  fake.favours_native = native;
  fake.native_calls = counter_of(wrapper, REMAP_COUNTER_NATIVE_CALLS);
}

static void finish(remap_comm *wrapper)
{
  fake.watched = NULL;
  wrapper_free(wrapper);
}

static void repeat(remap_comm wrapper, int calls, struct check_case call)
{
  for (int i = 0; i < calls; i++)
    EXPECT(trial_run(&call, MPI_COMM_WORLD, wrapper));
}

static const struct check_case gathering = {.collective = CHECK_ALLGATHER, .count = 100};

/* Every layout, in place or not, while another wrapper has a request that some ranks wait for
 * first. */
static void exercise(remap_comm wrapper, remap_comm other, enum check_collective collective,
                     int count, uint64_t random)
{
  const struct check_case first = check_case_draw(collective, count, 0, &random);
  for (int i = 0; i < CALLS / 2; i++) {
    struct trial pending;
    struct check_case call = check_case_draw(collective, count, i % world_size, &random);
    call.word = first.word, call.width = first.width, call.op = first.op;
    if (check_collective_has(collective, TRAIT_REDUCES) ||
        check_collective_has(collective, TRAIT_VARIES))
      call = first;
    trial_create(&(struct check_case){CHECK_ALLTOALL, CHECK_NONBLOCKING, .count = 3},
                 MPI_COMM_WORLD, &pending);
    EXPECT_SUCCESS(trial_call(&pending, other));
    if (world_rank % 2)
      EXPECT_SUCCESS(remap_wait(&pending.request));
    EXPECT(trial_run(&call, MPI_COMM_WORLD, wrapper));
    EXPECT_SUCCESS(remap_wait(&pending.request));
    EXPECT(trial_is_right(&pending));
    trial_destroy(&pending);
  }
}

static void every_route_that_is_tried_is_right(void)
{
  remap_comm other = wrapper_create(MPI_COMM_WORLD, "alltoall=bruck:radix=2");
  for (int kind = 0; kind < 3; kind++) {
    const struct placement placement = placement_uneven(MPI_COMM_WORLD, (uint64_t)kind);
    remap_comm wrapper = create_fresh(kind ? placement.settings : "", kind == 1 ? "" : "adapt=all");
    for (enum check_collective collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++) {
      const bool is_long = check_collective_has(collective, TRAIT_ROOTED) &&
                           !check_collective_has(collective, TRAIT_VARIES);
      exercise(wrapper, other, collective, is_long ? 17000 : 50,
               100U * (unsigned)kind + collective);
      const long long trials = counter_of(wrapper, REMAP_COUNTER_TRIALS);
      EXPECT(is_same_everywhere(&trials, sizeof trials, MPI_COMM_WORLD));
    }
    EXPECT(counter_of(wrapper, REMAP_COUNTER_TRIALS) > 15);
    EXPECT(counter_of(wrapper, REMAP_COUNTER_NATIVE_CALLS) > 5);
    finish(&wrapper);
  }
  wrapper_free(&other);
}

static void the_mpi_library_is_kept_if_it_is_faster(void)
{
  for (int native = 0; native <= 1; native++) {
    remap_comm wrapper = create_fresh("", "");
    favour(wrapper, native);
    repeat(wrapper, CALLS, gathering);
    const long long before = counter_of(wrapper, REMAP_COUNTER_NATIVE_CALLS);
    for (int i = 0; i < 8; i++)
      EXPECT_RIGHT(MPI_COMM_WORLD, wrapper, CHECK_ALLGATHER, .count = 100, .mixed = i & 1,
                   .in_place = i & 2, .bottom = i & 4);
    EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_NATIVE_CALLS) - before, 8 * native);
    finish(&wrapper);
  }
}

/* Sums so ill-conditioned that any other grouping gives other bits. Gives a hash of them. */
static uint64_t sum(remap_comm wrapper, int count, bool by_request)
{
  static double terms[SUM_COUNT_MOST];
  uint64_t random = (uint64_t)world_rank, hash = 0, bits = 0;
  remap_request request = REMAP_REQUEST_NULL;
  for (int i = 0; i < count; i++)
    terms[i] = ldexp(random_below(&random, 1 << 30) / 1e9 - 0.5, i % 12);
  EXPECT_SUCCESS(
      by_request
          ? remap_iallreduce(MPI_IN_PLACE, terms, count, MPI_DOUBLE, MPI_SUM, wrapper, &request)
          : remap_allreduce(MPI_IN_PLACE, terms, count, MPI_DOUBLE, MPI_SUM, wrapper));
  EXPECT_SUCCESS(remap_wait(&request));
  for (int i = 0; i < count; i++) {
    memcpy(&bits, &terms[i], sizeof bits);
    hash = hash_mix(hash + bits);
  }
  return hash;
}

/* Returns whether different routes won. */
static bool expect_same_bits(const char *machine, int count)
{
  uint64_t expected[2] = {0};
  remap_explanation first = {0};
  bool differ = false;
  for (int run = 0; run < 3; run++) {
    remap_comm wrapper = create_fresh(machine, run ? "" : "report=/dev/null");
    for (int call = 0; call < CALLS / 2; call++) {
      const bool by_request = call % 10 == 1;
      const uint64_t bits = sum(wrapper, count, by_request);
      expected[by_request] = expected[by_request] ? expected[by_request] : bits;
      EXPECT_THAT(bits == expected[by_request], "call %d of run %d, %d doubles", call, run, count);
    }
    const remap_explanation kept = explain(wrapper, "allreduce", count, 0);
    first = run ? first : kept;
    differ |= strcmp(first.algorithm, kept.algorithm) != 0 || first.segment != kept.segment;
    EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_NATIVE_CALLS) > 0, !run); /* for the report */
    finish(&wrapper);
  }
  return differ;
}

static void sums_keep_their_bits_whoever_wins(void)
{
  int differ = 0;
  for (int count = 40; count <= SUM_COUNT_MOST; count *= 10) {
    differ += expect_same_bits("topology=core:1 pu:1; hosts=6", count);
    differ += expect_same_bits(placement_even(MPI_COMM_WORLD, 3, (uint64_t)count).settings, count);
    differ += expect_same_bits(placement_uneven(MPI_COMM_WORLD, (uint64_t)count).settings, count);
  }
  EXPECT(differ > 0);
}

static void adapt_all_lets_the_mpi_library_add(void)
{
  remap_comm wrapper = create_fresh("", "adapt=all");
  favour(wrapper, true);
  for (int call = 0; call < CALLS; call++)
    sum(wrapper, 100, false);
  const remap_explanation kept = explain(wrapper, "allreduce", 100, 0);
  EXPECT(explains(&kept, "native") && strstr(kept.reason, "measured"));
  finish(&wrapper);
}

static void rare_and_one_way_calls_pay_nothing(void)
{
  remap_comm wrapper = create_fresh("", "");
  repeat(wrapper, 2, gathering);
  repeat(wrapper, 2, (struct check_case){CHECK_ALLGATHER, .count = 1000});
  repeat(wrapper, 9, (struct check_case){CHECK_BCAST, .count = 100});
  repeat(wrapper, 9, (struct check_case){CHECK_ALLTOALL, CHECK_NONBLOCKING, .count = 100});
  EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_TRIALS), 0);
  repeat(wrapper, 1, gathering);
  EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_TRIALS), 1);
  finish(&wrapper);
}

static void a_lesson_serves_another_wrapper_of_the_same_ranks(void)
{
  remap_comm first = wrapper_create(MPI_COMM_WORLD, "cache-size=99");
  remap_comm second = wrapper_create(MPI_COMM_WORLD, "cache-size=99");
  favour(first, true);
  repeat(first, CALLS, gathering);
  favour(second, false);
  repeat(second, 10, gathering);
  EXPECT_EQUAL(counter_of(second, REMAP_COUNTER_TRIALS), 0);
  EXPECT_EQUAL(counter_of(second, REMAP_COUNTER_NATIVE_CALLS), 8);
  finish(&first);
  finish(&second);
}

static void a_later_look_finds_a_change(void)
{
  remap_comm wrapper = create_fresh("", "");
  favour(wrapper, false);
  for (int call = 0; call < CALLS; call++)
    EXPECT_SUCCESS(remap_barrier(wrapper));
  favour(wrapper, true);
  int calls = 0;
  for (remap_explanation kept = {0}; !explains(&kept, "native"); calls += 100) {
    EXPECT(calls < 5000);
    for (int call = 0; call < 100; call++)
      EXPECT_SUCCESS(remap_barrier(wrapper));
    kept = explain(wrapper, "barrier", 0, 0);
  }
  EXPECT(calls > 500);
  finish(&wrapper);
}

TESTS_MAIN(TEST(every_route_that_is_tried_is_right), TEST(the_mpi_library_is_kept_if_it_is_faster),
           TEST(sums_keep_their_bits_whoever_wins), TEST(adapt_all_lets_the_mpi_library_add),
           TEST(rare_and_one_way_calls_pay_nothing),
           TEST(a_lesson_serves_another_wrapper_of_the_same_ranks),
           TEST(a_later_look_finds_a_change))
