/* The busiest link, against sums worked out by hand. */
#include "remap/model/link_load.h"
#include "support/mappings.h"

/* Two leaves of two hosts of two ranks. */
static const struct links rates = {
    .memory_bandwidth = 1000, .link_bandwidth = 10, .uplink_bandwidth = 15};

static void the_slowest_link_is_found_with_its_direction(void **state)
{
  (void)state;
  MACHINE machine = test_machine_regular(2, 2, 2, 0);
  AUTO(link_loads_destroy) struct link_loads loads = {0};
  assert_success(link_loads_create(&machine, &loads));
  assert_int_equal(link_loads_busiest(&loads, &rates).node, -1);
  link_loads_add(&loads, 0, 2, 30);
  link_loads_add(&loads, 4, 3, 30);
  struct busiest_link link = link_loads_busiest(&loads, &rates);
  assert_int_equal(link.node, machine_node(&machine, machine.leaf_of[2]).parent);
  assert_true(link.inward);
  assert_close(link.bytes, 60);
  assert_close(link.seconds, 6);

  /* 16 pairs leave a switch and 12 leave a host. */
  link_loads_add_all_pairs(&loads, 100);
  link = link_loads_busiest(&loads, &rates);
  assert_close(link.seconds, (1200 + 60) / 10.0);
  link = link_loads_busiest(
      &loads,
      &(struct links){.memory_bandwidth = 1000, .link_bandwidth = 10, .uplink_bandwidth = 10});
  assert_true(machine_node(&machine, link.node).levels & LEVEL_BIT(LEVEL_SWITCH));
  assert_close(link.seconds, (1600 + 30) / 10.0);
}

static void an_order_moves_a_graph_off_the_network(void **state)
{
  (void)state;
  MACHINE machine = test_machine_regular(2, 2, 2, 0);
  GRAPH graph = {0};
  struct busiest_link link;
  assert_success(graph_create(8, (const struct graph_edge[]){{0, 7, 200}}, 1, &graph));
  assert_success(graph_busiest_link(&graph, &machine, NULL, &rates, &link));
  assert_close(link.seconds, 10);
  assert_success(
      graph_busiest_link(&graph, &machine, (const int[]){0, 7, 2, 3, 4, 5, 6, 1}, &rates, &link));
  assert_close(link.seconds, 0.1);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_slowest_link_is_found_with_its_direction),
                                     cmocka_unit_test(an_order_moves_a_graph_off_the_network)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
