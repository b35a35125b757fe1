/* Contests on a made-up machine whose true times are known. */
#include "route/contest.h"
#include "support/inputs.h"

#include "base/hash.h"
#include "base/memory.h"

enum { FIELD = 5, SEEDS = 200 };

struct bed {
  double seconds[FIELD]; /* the second is the MPI library's */
  bool prefers_native;
  double jitter;  /* the share by which any try may be longer */
  int stall_odds; /* one try in so many takes up to twice as long; or 0 */
  double cold;    /* seconds more for a first try */
  uint64_t random;
};

static struct contest enter(const struct bed *bed)
{
  struct contest contest = {.count = FIELD, .prefers_native = bed->prefers_native};
  contest.contenders[NATIVE_CONTENDER].spec.native = true;
  return contest;
}

static void look(struct bed *bed, struct contest *contest)
{
  contest_look(contest);
  for (int next = 0; (next = contest_next(contest)) != NO_CONTENDER;) {
    double seconds = bed->seconds[next] * (1 + bed->jitter * random_below(&bed->random, 100) / 100);
    if (bed->stall_odds && !random_below(&bed->random, bed->stall_odds))
      seconds *= 1 + random_below(&bed->random, 100) / 100.0;
    contest_record(contest, next, seconds + (contest->contenders[next].tries ? 0 : bed->cold));
    assert_true(contest->trials < 1000);
  }
}

/* Of SEEDS contests, those that end with this winner. */
static int count_wins(struct bed bed, int winner)
{
  int wins = 0;
  for (int seed = 0; seed < SEEDS; seed++) {
    struct contest contest = enter(&bed);
    bed.random = (uint64_t)seed;
    look(&bed, &contest);
    wins += contest.kept == winner;
  }
  return wins;
}

static void the_fastest_wins_in_spite_of_noise(void **state)
{
  (void)state;
  struct bed bed = {
      .seconds = {1e-3, 1.1e-3, 3e-3, 0.85e-3, 1.2e-3}, .jitter = 0.05, .stall_odds = 4};
  assert_in_range(count_wins(bed, 3), SEEDS * 19 / 20, SEEDS);
}

static void a_cold_first_try_does_not_drop_a_short_call(void **state)
{
  (void)state;
  const struct bed bed = {.seconds = {1e-6, 2e-6, 2e-6, 2e-6, 0.5e-6}, .jitter = 0.1, .cold = 5e-6};
  assert_int_equal(count_wins(bed, 4), SEEDS);
}

static void in_doubt_the_drop_in_takes_the_mpi_library(void **state)
{
  (void)state;
  struct bed bed = {.seconds = {1e-4, 1.02e-4, 1e-4, 1e-4, 1e-4}, .jitter = 0.01};
  assert_int_equal(count_wins(bed, NATIVE_CONTENDER), 0);
  bed.prefers_native = true;
  assert_int_equal(count_wins(bed, NATIVE_CONTENDER), SEEDS);
  bed.seconds[NATIVE_CONTENDER] = 1.1e-4;
  assert_int_equal(count_wins(bed, NATIVE_CONTENDER), 0);
}

static void a_clear_loser_is_dropped_after_one_try(void **state)
{
  (void)state;
  struct bed bed = {.seconds = {1e-3, 5e-3, 3e-3, 1.2e-3, 9e-3}};
  struct contest contest = enter(&bed);
  look(&bed, &contest);
  static const int tries[FIELD] = {2, 2, 1, 2, 1}; /* the MPI library always gets a second */
  for (int i = 0; i < FIELD; i++)
    assert_int_equal(contest.contenders[i].tries, tries[i]);
}

static void a_yardstick_is_timed_and_never_wins(void **state)
{
  (void)state;
  struct bed bed = {.seconds = {3e-4, 1e-4, 2e-4, 4e-4, 4e-4}, .cold = 1e-4};
  struct contest contest = enter(&bed);
  contest.contenders[NATIVE_CONTENDER].is_yardstick = true;
  look(&bed, &contest);
  assert_int_equal(contest.kept, 2);
  assert_true(contest_native(&contest)->least == 1e-4);
}

static void later_looks_are_seldom_and_follow_a_change(void **state)
{
  (void)state;
  struct bed bed = {.seconds = {1e-3, 2e-3, 8e-3, 3e-3, 3e-3}};
  struct contest contest = enter(&bed);
  look(&bed, &contest);
  const long long first_gap = contest.calls_left;
  assert_true(contest.trial_seconds < 0.01 * (double)first_gap * 1e-3);
  bed.seconds[2] = 0.5e-3;
  look(&bed, &contest);
  assert_int_equal(contest.kept, 2);
  assert_true(contest.calls_left > 2 * first_gap);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_fastest_wins_in_spite_of_noise),
      cmocka_unit_test(a_cold_first_try_does_not_drop_a_short_call),
      cmocka_unit_test(in_doubt_the_drop_in_takes_the_mpi_library),
      cmocka_unit_test(a_clear_loser_is_dropped_after_one_try),
      cmocka_unit_test(a_yardstick_is_timed_and_never_wins),
      cmocka_unit_test(later_looks_are_seldom_and_follow_a_change),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
