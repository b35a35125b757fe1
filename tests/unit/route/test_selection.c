/* Properties of selection and of the cost model that hold however its constants are tuned. */
#include "cache/cache.h"
#include "support/inputs.h"
#include "support/machines.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FREE_CORES "message-overhead=0; memory-bandwidth=1e9GB/s; "

struct outcome {
  struct variant variant;
  double seconds;
  bool fell_back;
  enum mapper author;
};

static double no_clock(void)
{
  return 0;
}

static struct policy policy_of(const char *list, int ranks)
{
  AUTO(settings_destroy) struct settings settings = test_settings(list);
  struct policy policy = {0};
  assert_success(policy_create(&settings, ranks, NULL, NULL, &policy));
  return policy;
}

/* What a call would run. The key's spec comes from the settings. */
static struct outcome choose(const struct machine *machine, const char *list,
                             struct selection_key key, size_t bytes, int root)
{
  AUTO(policy_destroy) struct policy policy = policy_of(list, machine->ranks);
  AUTO(cache_destroy)
  struct cache cache = {
      .policy = &policy, .machine = machine, .capacity = 1, .offline_clock = no_clock};
  struct dispatch dispatch;
  key.spec = policy_complete(&policy, policy.forced[key.collective]);
  assert_success(cache_find(&cache, &key, bytes, root, &dispatch));
  return (struct outcome){*dispatch.plan->variant, dispatch.segmentation.seconds,
                          dispatch.plan->decision_table->fell_back, dispatch.arrangement->author};
}

static double microseconds(const struct machine *machine, const char *list,
                           enum collective collective, size_t bytes)
{
  return 1e6 *
         choose(machine, list, (struct selection_key){.collective = collective}, bytes, 0).seconds;
}

#define assert_near(value, expected) assert_float_equal(value, expected, 1e-4 * (expected))

static void size_classes_tile_the_sizes(void **state)
{
  (void)state;
  assert_int_equal(size_class(0), 0);
  assert_int_equal(size_class_bytes(0), 8);
  for (int index = 0; index + 1 < SIZE_CLASSES; index++) {
    const size_t last = size_class_bytes(index);
    assert_int_equal(size_class(last), index);
    assert_int_equal(size_class(last + 1), index + 1);
    assert_true(4 * size_class_bytes(index + 1) <= 5 * last);
  }
  assert_int_equal(size_class(SIZE_MAX), SIZE_CLASSES - 1);
}

static void tiny_cases_take_the_time_of_their_links(void **state)
{
  (void)state;
#define LINKS FREE_CORES "link-latency=10us; link-bandwidth=1GB/s; mapper=none; segment=1G; "
  AUTO(machine_destroy) struct machine pair = test_machine_regular(1, 2, 1, 0);
  AUTO(machine_destroy) struct machine four = test_machine_regular(1, 4, 1, 0);
  AUTO(machine_destroy) struct machine apart = test_machine_regular(2, 1, 1, 0);
  const double hop = 2 * 10 + 4.096; /* two hosts' links, and 4096 bytes at 1000 a microsecond */
  assert_near(microseconds(&pair, LINKS "bcast=binomial", BCAST, 4096), hop);
  assert_near(microseconds(&four, LINKS "bcast=binomial", BCAST, 4096), 2 * hop);
  assert_near(microseconds(&four, LINKS "bcast=chain", BCAST, 4096), 3 * hop);
  assert_near(microseconds(&four, LINKS "allgather=ring", ALLGATHER, 4096), 3 * hop);
  assert_near(microseconds(&four, LINKS "allgather=recursive-doubling", ALLGATHER, 4096),
              2 * 20 + 3 * 4.096);
  assert_near(microseconds(&apart, LINKS "uplink-bandwidth=0.5GB/s", BCAST, 8), 4 * 10 + 0.016);
  /* One core sends, and another receives. */
  assert_near(microseconds(&pair, LINKS "bcast=binomial; message-overhead=3us", BCAST, 4096),
              hop + 2 * 3);
}

static void fragments_overlap_down_a_chain(void **state)
{
  (void)state;
  AUTO(machine_destroy) struct machine four = test_machine_regular(1, 4, 1, 0);
  /* The first of 16 fragments makes three hops, and the others follow it. */
  assert_near(microseconds(&four, LINKS "bcast=chain; link-latency=0; segment=4K", BCAST, 65536),
              (3 + 15) * 4.096);
}

static void link_settings_change_the_choice(void **state)
{
  (void)state;
  static const char *const lists[] = {"link-latency=1ms; link-bandwidth=1000GB/s",
                                      "link-latency=1ns; link-bandwidth=1MB/s"};
  AUTO(machine_destroy) struct machine machine = test_machine_regular(1, 16, 1, 0);
  const struct selection_key key = {.collective = ALLREDUCE};
  for (int i = 0; i < 2; i++) {
    const struct outcome own = choose(&machine, lists[i], key, 16384, 0);
    const struct outcome other = choose(&machine, lists[!i], key, 16384, 0);
    char name[128], forced[256];
    variant_format(&other.variant, sizeof name, name);
    snprintf(forced, sizeof forced, "%s; allreduce=%s", lists[i], name);
    assert_true(2 * own.seconds < choose(&machine, forced, key, 16384, 0).seconds);
  }
}

static void auto_is_never_predicted_slower_than_the_given_order(void **state)
{
  (void)state;
  int gains = 0;
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
    AUTO(machine_destroy) struct machine machine = test_machine_random(13, collective);
    const struct selection_key key = {.collective = collective};
    const int root = collective_has_root(collective) ? 5 : 0;
    const struct algorithm *algorithm = NULL;
    for (int row = 0; (algorithm = algorithm_at(collective, row)); row++) {
      const size_t bytes = row % 2 ? 64 : 1 << 20;
      char name[128], list[256];
      snprintf(list, sizeof list, "%s=%s", collective_name(collective), algorithm->name);
      const struct outcome ours = choose(&machine, list, key, bytes, root);
      variant_format(&ours.variant, sizeof name, name);
      snprintf(list, sizeof list, "%s=%s; mapper=none", collective_name(collective), name);
      const struct outcome given = choose(&machine, list, key, bytes, root);
      if (given.fell_back)
        continue;
      assert_true(ours.seconds <= given.seconds);
      assert_int_equal(ours.author == MAPPER_NONE, ours.seconds == given.seconds);
      gains += ours.seconds < given.seconds;
    }
  }
  assert_true(gains > 20);
}

static void needs_are_honoured_whatever_is_asked(void **state)
{
  (void)state;
  static const unsigned needs[] = {KEEPS_ORDER, KEEPS_ORDER | FIXED_TREE};
  AUTO(machine_destroy) struct machine machine = test_machine_regular(2, 2, 2, 7);
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
    for (int i = 0; collective_traits[collective].reduces && i < COUNT_OF(needs); i++) {
      const struct selection_key key = {.collective = collective, .required = needs[i]};
      const struct algorithm *algorithm = NULL;
      for (int row = 0; (algorithm = algorithm_at(collective, row)); row++) {
        char list[128];
        snprintf(list, sizeof list, "%s=%s", collective_name(collective), algorithm->name);
        const struct outcome outcome = choose(&machine, list, key, 4096, 0);
        assert_int_equal(outcome.variant.algorithm->traits & needs[i], needs[i]);
        assert_int_equal(outcome.author, MAPPER_NONE);
        assert_int_equal(outcome.fell_back, outcome.variant.algorithm != algorithm);
        assert_true(outcome.fell_back || !(needs[i] & ~algorithm->traits));
      }
    }
}

static void an_alltoall_by_hosts_gives_way_where_every_rank_is_one(void **state)
{
  (void)state;
  AUTO(machine_destroy) struct machine machine = test_machine_regular(1, 300, 1, 0);
  const struct outcome outcome =
      choose(&machine, "alltoall=host", (struct selection_key){.collective = ALLTOALL}, 8, 0);
  assert_true(outcome.fell_back);
  assert_string_equal(outcome.variant.algorithm->name, "bruck");
}

static void a_formatted_variant_selects_itself_alone(void **state)
{
  (void)state;
  AUTO(machine_destroy) struct machine machine = test_machine_regular(1, 2, 2, 0);
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
    struct selector selector = {
        .policy = &(struct policy){0}, .machine = &machine, .key.collective = collective};
    struct variant all[CANDIDATES_MAX], chosen[CANDIDATES_MAX];
    bool fell_back = true;
    const int count = selection_list(&selector, all, &fell_back);
    assert_true(count > 0 && count < CANDIDATES_MAX && !fell_back);
    for (int i = 0; i < count; i++) {
      char name[128];
      assert_false(all[i].algorithm->traits & ON_REQUEST);
      variant_format(&all[i], sizeof name, name);
      assert_success(spec_parse(collective, name, &selector.key.spec));
      assert_int_equal(selection_list(&selector, chosen, &fell_back), 1);
      assert_true(variant_equals(chosen, &all[i]));
    }
  }
}

static void auto_takes_the_candidate_rated_best(void **state)
{
  (void)state;
  AUTO(machine_destroy) struct machine machine = test_machine_regular(2, 2, 3, 1);
  AUTO(policy_destroy) struct policy policy = policy_of("mapper=heuristic", machine.ranks);
  const struct selector selector = {
      .policy = &policy, .machine = &machine, .key = {.collective = ALLREDUCE}};
  struct variant all[CANDIDATES_MAX];
  bool fell_back = false;
  const int count = selection_list(&selector, all, &fell_back);
  for (size_t bytes = 8; bytes < 1 << 26; bytes *= 128) {
    double best = HUGE_VAL, seconds[SIZE_CLASSES];
    for (int i = 0; i < count; i++) {
      assert_success(selection_rate(&selector, &all[i], seconds));
      best = fmin(best, seconds[size_class(bytes)]);
    }
    assert_near(microseconds(&machine, "mapper=heuristic", ALLREDUCE, bytes), 1e6 * best);
    /* No algorithm gets a vector out of a host faster than its link allows. */
    assert_true(best >= (double)bytes / policy.links.link_bandwidth);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(size_classes_tile_the_sizes),
      cmocka_unit_test(tiny_cases_take_the_time_of_their_links),
      cmocka_unit_test(fragments_overlap_down_a_chain),
      cmocka_unit_test(link_settings_change_the_choice),
      cmocka_unit_test(auto_is_never_predicted_slower_than_the_given_order),
      cmocka_unit_test(needs_are_honoured_whatever_is_asked),
      cmocka_unit_test(an_alltoall_by_hosts_gives_way_where_every_rank_is_one),
      cmocka_unit_test(a_formatted_variant_selects_itself_alone),
      cmocka_unit_test(auto_takes_the_candidate_rated_best),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
