/* What streams promise on uneven groups of hosts, and when `auto` takes them. */
#include "remap/model/flows.h"
#include "remap/model/link_load.h"
#include "route/shortlist.h"
#include "support/inputs.h"
#include "support/machines.h"

#include "base/memory.h"

#include <stdlib.h>

#define MACHINE AUTO(machine_destroy) struct machine

enum { RANKS_PER_HOST = 2, HOSTS_MOST = 128 };

/* Each list ends with a 0. */
static const int allocations[][12] = {
    {1, 1, 1}, {5, 7, 3, 1}, {1, 19}, {23, 2}, {3, 1, 2, 1, 1, 9, 1, 4, 2, 1, 7}, {40, 1, 23}};

static struct machine machine_of(const int *groups, bool known)
{
  struct test_place places[RANKS_PER_HOST * HOSTS_MOST];
  int ranks = 0;
  for (int group = 0; groups[group]; group++)
    for (int i = 0; i < groups[group] * RANKS_PER_HOST; i++, ranks++)
      places[ranks] =
          (struct test_place){known ? group : -1, ranks / RANKS_PER_HOST, ranks % RANKS_PER_HOST};
  return test_machine_from_places(ranks, places, NULL);
}

/* The most vectors that any link between hosts carries in one direction. */
static double busiest_load(const struct variant *variant, const struct machine *machine, int root)
{
  AUTO(team_destroy) struct team team = {0};
  AUTO(graph_destroy) struct graph graph = {0};
  const struct links links = {.memory_bandwidth = 1e9, .link_bandwidth = 1, .uplink_bandwidth = 1};
  struct busiest_link link;
  int order[RANKS_PER_HOST * HOSTS_MOST];
  machine_list_ranks_from(machine, root, order);
  assert_success(team_create(variant, machine, order, root, &team));
  assert_success(team_graph(&team, &graph));
  assert_success(graph_busiest_link(&graph, machine, order, &links, &link));
  return link.bytes;
}

static void no_link_carries_more_than_a_host_must_receive(void **state)
{
  (void)state;
  static const enum collective some[] = {BCAST, ALLREDUCE, ALLGATHER};
  int streams = 0;
  for (int i = 0; i < COUNT_OF(allocations); i++) {
    MACHINE machine = machine_of(allocations[i], true);
    const double least[] = {1, 2 - 2.0 / machine.hosts, machine.ranks - RANKS_PER_HOST};
    for (int which = 0; which < COUNT_OF(some); which++) {
      const struct algorithm *algorithm = NULL;
      struct variant variant;
      for (int row = 0; (algorithm = algorithm_at(some[which], row)); row++)
        for (int root = 0; algorithm->traits & STREAM && root < machine.ranks;
             root += 11, streams++) {
          algorithm_variant(some[which], algorithm, 0, &variant);
          assert_float_equal(busiest_load(&variant, &machine, root), least[which], 1e-4);
        }
    }
  }
  assert_true(streams > 0);
}

static const struct algorithm *choose(const struct machine *machine, enum collective collective,
                                      size_t bytes)
{
  AUTO(settings_destroy) struct settings settings = test_settings("");
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(shortlist_destroy) struct shortlist list;
  const struct variant *best = NULL;
  assert_success(policy_create(&settings, machine->ranks, NULL, NULL, &policy));
  shortlist_init(
      &(struct selector){.policy = &policy, .machine = machine, .key = {.collective = collective}},
      &list);
  assert_success(shortlist_pick(&list, size_class(bytes), &best));
  return best->algorithm;
}

static void long_calls_stream_and_short_ones_do_not(void **state)
{
  (void)state;
  for (int known = 0; known < 2; known++) {
    MACHINE machine = machine_of(allocations[4], known);
    assert_true(choose(&machine, ALLREDUCE, 4 << 20)->traits & STREAM);
    assert_true(choose(&machine, ALLGATHER, 64 << 10)->traits & STREAM);
    assert_true(choose(&machine, BCAST, 4 << 20)->traits & STREAM);
    assert_false(choose(&machine, ALLREDUCE, 4 << 10)->traits & STREAM);
    assert_false(choose(&machine, BCAST, 4 << 10)->traits & STREAM);
  }
}

/* Its trees would cross the groups that it does not know many times. */
static void a_multitree_needs_the_network(void **state)
{
  (void)state;
  MACHINE known = machine_of(allocations[5], true), unknown = machine_of(allocations[5], false);
  assert_string_equal(choose(&known, BCAST, 4 << 20)->name, "multitree");
  assert_string_not_equal(choose(&unknown, BCAST, 4 << 20)->name, "multitree");
}

static void a_group_larger_than_a_switch_has_more_uplinks(void **state)
{
  (void)state;
  MACHINE machine = machine_of((const int[]){96, 20, 0}, true);
  const struct links links = {.link_bandwidth = 1, .uplink_bandwidth = 2};
  const int large = machine_node_of(&machine, 0, LEVEL_SWITCH),
            small = machine_node_of(&machine, machine.ranks - 1, LEVEL_SWITCH);
  assert_float_equal(1 / links_seconds_per_byte(&links, &machine, large), 6, 1e-4);
  assert_float_equal(1 / links_seconds_per_byte(&links, &machine, small), 2, 1e-4);
  machine.rates[RATE_UPLINK_BANDWIDTH].source = SOURCE_SETTING;
  assert_float_equal(1 / links_seconds_per_byte(&links, &machine, large), 2, 1e-4);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_link_carries_more_than_a_host_must_receive),
      cmocka_unit_test(long_calls_stream_and_short_ones_do_not),
      cmocka_unit_test(a_multitree_needs_the_network),
      cmocka_unit_test(a_group_larger_than_a_switch_has_more_uplinks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
