/* Orders for a whole program. */
#include "base/hash.h"
#include "remap/map/world_map.h"
#include "support/mappings.h"

#include <string.h>

static const struct links links = {
    .memory_bandwidth = 40e9, .link_bandwidth = 1e9, .uplink_bandwidth = 1e9};

static void shuffles_move_all_that_may_move(void **state)
{
  (void)state;
  static const uint64_t kinds[] = {7, 3, 7, 9, 3, 7, 7, 3};
  for (uint64_t seed = 0; seed < 20; seed++) {
    int order[8];
    unsigned seen = 0;
    assert_success(world_shuffle(8, kinds, seed, order));
    for (int rank = 0; rank < 8; rank++) {
      assert_int_equal(kinds[order[rank]], kinds[rank]);
      assert_int_equal(order[rank] == rank, rank == 0 || rank == 3);
      seen |= 1U << order[rank];
    }
    assert_int_equal(seen, 255);
  }
}

static void fewer_bytes_do_not_excuse_a_busier_link(void **state)
{
  (void)state;
  const struct order_rating given = {.cost = 40, .busiest.seconds = 14};
  assert_false(order_is_faster(&(struct order_rating){.cost = 24, .busiest.seconds = 24}, &given));
  assert_false(
      order_is_faster(&(struct order_rating){.cost = 39.9, .busiest.seconds = 14}, &given));
  assert_true(order_is_faster(&(struct order_rating){.cost = 24, .busiest.seconds = 14}, &given));
  assert_true(order_is_faster(&(struct order_rating){.cost = 41, .busiest.seconds = 12}, &given));
}

static void no_order_is_slower_than_the_given_one(void **state)
{
  (void)state;
  static const uint64_t kinds[12] = {0};
  AUTO(machine_destroy) struct machine machine = test_machine(12, "hosts=4;topology=core:3 pu:1");
  int moved = 0;
  for (uint64_t seed = 0; seed < 100; seed++) {
    GRAPH graph = {0};
    struct graph_edge edges[14];
    struct order_rating given, chosen;
    int identity[12], order[12];
    uint64_t random = seed;
    for (int i = 0; i < COUNT_OF(edges); i++) {
      edges[i].from = random_below(&random, 12);
      edges[i].to = random_below(&random, 12);
      edges[i].weight = 1 + random_below(&random, 3);
    }
    for (int rank = 0; rank < 12; rank++)
      identity[rank] = rank;
    assert_success(graph_create_directed(12, edges, COUNT_OF(edges), &graph));
    assert_success(world_map(&graph, &machine, kinds, &links, order));
    assert_success(order_rate(&graph, &machine, identity, &links, &given));
    assert_success(order_rate(&graph, &machine, order, &links, &chosen));
    assert_int_equal(order[0], 0);
    assert_true(chosen.busiest.seconds <= given.busiest.seconds);
    moved += memcmp(order, identity, sizeof order) != 0;
  }
  assert_true(moved > 90);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(shuffles_move_all_that_may_move),
                                     cmocka_unit_test(fewer_bytes_do_not_excuse_a_busier_link),
                                     cmocka_unit_test(no_order_is_slower_than_the_given_one)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
