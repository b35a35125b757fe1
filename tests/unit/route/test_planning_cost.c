/* Bounds on the work that planning counts and the bytes that it allocates, in large jobs. */
#include "cache/cache.h"
#include "cluster.h"
#include "heap.h"
#include "support/inputs.h"
#include "support/machines.h"

#include "base/memory.h"
#include "remap/map/mapper.h"

#define MACHINE AUTO(machine_destroy) struct machine
#define MIB (1LL << 20)

static double no_clock(void)
{
  return 0;
}

static struct machine cluster(int ranks, bool uneven, enum placement placement)
{
  struct machine machine = {0};
  assert_success(make_machine(ranks, uneven, placement, &machine));
  return machine;
}

/* It has neither `agree` nor `broadcast`: planning must not communicate. */
static struct cache cache_of(const struct machine *machine, struct policy *policy)
{
  AUTO(settings_destroy) struct settings settings = test_settings("");
  assert_success(policy_create(&settings, machine->ranks, NULL, NULL, policy));
  return (struct cache){.rank = machine->ranks / 3,
                        .policy = policy,
                        .machine = machine,
                        .capacity = 256,
                        .offline_clock = no_clock};
}

static long long count_steps(const struct decision_table *decision_table)
{
  long long steps = 0;
  for (int i = 0; i < decision_table->list.count; i++)
    steps += decision_table->list.rough[i].steps + decision_table->list.fine[i].steps +
             decision_table->mapped[i].steps;
  return steps;
}

static void assert_first_calls_within(const struct machine *machine, long long steps,
                                      long long bytes)
{
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
    const bool vector = collective_traits[collective].layout == LAYOUT_VECTOR;
    for (size_t size = 8; size <= (vector ? 4U << 20 : 4096); size *= vector ? 1 << 19 : 512) {
      AUTO(policy_destroy) struct policy policy = {0};
      AUTO(cache_destroy) struct cache cache = cache_of(machine, &policy);
      const struct selection_key key = {collective, .shared = size == 8, .alone = size != 8};
      const long long before = heap.peak = heap.held;
      struct dispatch dispatch;
      assert_success(cache_find(&cache, &key, size, 0, &dispatch));
      assert_false(mapper_searches(dispatch.plan->mapping->mapper));
      const int schedules = 1 + variant_relays(dispatch.plan->variant);
      if (count_steps(dispatch.plan->decision_table) > steps ||
          heap.peak - before > schedules * bytes)
        fail_msg("%s of %zu bytes takes %lld steps and %lld bytes", collective_name(collective),
                 size, count_steps(dispatch.plan->decision_table), heap.peak - before);
    }
  }
}

/* The listing of an allreduce's messages has some 2 million steps for each candidate. */
static void a_first_call_measures_a_few_positions(void **state)
{
  (void)state;
  MACHINE equal = cluster(16384, false, BY_NODE), uneven = cluster(16384, true, SHUFFLED);
  assert_first_calls_within(&equal, 200000, 4 * MIB);
  assert_first_calls_within(&uneven, 400000, 4 * MIB);
}

static void sixteen_times_the_ranks_take_far_less_than_sixteen_times_the_work(void **state)
{
  (void)state;
  MACHINE machine = cluster(262144, false, BLOCK);
  assert_first_calls_within(&machine, 1000000, 16 * MIB);
}

static void a_thousand_roots_share_one_rating_and_one_mapping(void **state)
{
  (void)state;
  static const enum collective rooted[] = {BCAST, REDUCE, GATHER, SCATTERV, BCAST, REDUCE};
  for (int i = 0; i < COUNT_OF(rooted); i++) {
    MACHINE machine = cluster(16384, i % 2 == 0, i % PLACEMENTS);
    const size_t bytes = i < 4 ? 4096 : 4 << 20;
    AUTO(policy_destroy) struct policy policy = {0};
    AUTO(cache_destroy) struct cache cache = cache_of(&machine, &policy);
    const struct selection_key key = {rooted[i], .shared = i != 3, .alone = i % 3 == 1};
    struct dispatch dispatch;
    assert_success(cache_find(&cache, &key, bytes, 0, &dispatch));
    const struct heap before = heap;
    const long long steps = count_steps(dispatch.plan->decision_table),
                    runs = cache.counters.mapper_runs;
    for (int root = 13; root <= 13000; root += 13) {
      const int *order = NULL;
      assert_success(cache_find(&cache, &key, bytes, root, &dispatch));
      assert_true(dispatch.arrangement->program.round_count > 0);
      if (root % 1300 == 0) {
        assert_success(dispatch_order(&dispatch, &order));
        assert_int_equal(order[0], root);
      }
    }
    assert_int_equal(count_steps(dispatch.plan->decision_table), steps);
    assert_int_equal(cache.counters.mapper_runs, runs);
    assert_in_range(heap.total - before.total, 1, 1000 * 48LL * machine.ranks);
    assert_in_range(heap.held - before.held, 1, 2 * MIB);
  }
}

static void assert_is_an_order(const int *order, int ranks, int root)
{
  AUTO_FREE bool *seen = memory_zeroed((size_t)ranks, sizeof *seen);
  assert_non_null(seen);
  assert_int_equal(order[0], root);
  for (int position = 0; position < ranks; position++) {
    assert_in_range(order[position], 0, ranks - 1);
    assert_false(seen[order[position]]);
    seen[order[position]] = true;
  }
}

/* Only flat trees and chains reduce with so few peers. */
static void only_an_algorithm_that_was_asked_for_gets_the_heuristic(void **state)
{
  (void)state;
  static int rated[8192], fitted[8192];
  MACHINE machine = cluster(COUNT_OF(rated), true, SHUFFLED);
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(cache_destroy) struct cache cache = cache_of(&machine, &policy);
  struct selection_key key = {REDUCE, .required = FEW_PEERS};
  struct dispatch dispatch;
  const int *order = NULL, first = machine.rank_at[0];
  for (int root = 0; root < COUNT_OF(rated); root += 1000) {
    assert_success(cache_find(&cache, &key, 1 << 18, root, &dispatch));
    assert_success(dispatch_order(&dispatch, &order));
    assert_is_an_order(order, machine.ranks, root);
  }
  const struct variant variant = *dispatch.plan->variant;
  assert_success(heuristic_map_roughly(&machine, variant.algorithm->pattern, 2, rated));
  assert_success(heuristic_map(&machine, variant.algorithm->pattern, 2, first, fitted));
  assert_memory_not_equal(rated, fitted, sizeof rated);
  for (int asked = 0; asked < 2; asked++) {
    key.spec.algorithm = asked ? variant.algorithm : NULL;
    assert_success(cache_find(&cache, &key, 1 << 18, first, &dispatch));
    assert_success(dispatch_order(&dispatch, &order));
    assert_memory_equal(order, asked ? fitted : rated, sizeof rated);
  }
}

/* The given order, in which a team takes longest to make, is looked at for one root only. */
static void the_report_adds_little_to_a_new_root(void **state)
{
  (void)state;
  MACHINE machine = cluster(16384, true, SHUFFLED);
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(cache_destroy) struct cache cache = cache_of(&machine, &policy);
  struct selection_key key = {BCAST, .shared = true};
  assert_success(spec_parse(BCAST, "multilevel", &key.spec));
  cache.rank = 0;
  for (int root = 0; root < 5000; root += 1000) {
    const long long start = heap.total;
    const double *bytes = NULL;
    struct dispatch dispatch;
    assert_success(cache_find(&cache, &key, 4 << 20, root, &dispatch));
    const long long planned = heap.total;
    assert_success(dispatch_level_bytes(&dispatch, cache.rank, &bytes));
    assert_in_range(heap.total - planned, 1, planned - start);
  }
}

static void a_part_costs_nothing_for_the_rest_of_the_machine(void **state)
{
  (void)state;
  static const int ranks[] = {5, 16383, 130, 9000, 6, 4097, 131, 12000};
  const long long empty = heap.held;
  MACHINE whole = cluster(16384, true, BLOCK), part = {0};
  assert_in_range(heap.held - empty, 1, 32LL * whole.ranks);
  const long long before = heap.total;
  assert_success(machine_select(&whole, 8, ranks, &part));
  /* Half of it is the copy of the hosts' hardware. */
  assert_in_range(heap.total - before, 1, 24 << 10);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_first_call_measures_a_few_positions),
      cmocka_unit_test(sixteen_times_the_ranks_take_far_less_than_sixteen_times_the_work),
      cmocka_unit_test(a_thousand_roots_share_one_rating_and_one_mapping),
      cmocka_unit_test(only_an_algorithm_that_was_asked_for_gets_the_heuristic),
      cmocka_unit_test(the_report_adds_little_to_a_new_root),
      cmocka_unit_test(a_part_costs_nothing_for_the_rest_of_the_machine),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
