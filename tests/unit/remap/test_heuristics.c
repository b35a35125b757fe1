/* The pattern heuristics, on the graphs of the algorithms' real schedules. */
#include "remap/bound/bound.h"
#include "support/mappings.h"

static int *variant_order(const struct variant *variant, const struct machine *machine, int root)
{
  int *order = order_create(machine->ranks);
  assert_success(
      heuristic_map(machine, variant->algorithm->pattern, variant->fanout.radix, root, order));
  assert_order(machine, order, root);
  return order;
}

static void every_pattern_maps_every_machine_and_root(void **state)
{
  (void)state;
  for (int ranks = 1; ranks <= 130; ranks++) {
    MACHINE machine = test_machine_random(ranks, (unsigned)ranks);
    AUTO_FREE int *order = order_create(ranks);
    AUTO_FREE int *moved = order_create(ranks);
    for (enum pattern pattern = PATTERN_SHAPED; pattern <= PATTERN_FAR_POWERS; pattern++)
      for (int root = -1; root < ranks; root += 1 + root * 3 / 2 * (root > 0)) {
        const int radix = (int[]){2, 3, 4, 7, 1024}[(ranks + root + 1) % 5];
        assert_success(heuristic_map(&machine, pattern, radix, root, order));
        assert_order(&machine, order, root);
        assert_success(order_move_root(&machine, order, ranks / 2, moved));
        assert_order(&machine, moved, ranks / 2);
      }
  }
}

/* With n bytes, 64 ranks, 8 hosts and 2 switches. */
static void off_host_bytes_are_the_known_optima(void **state)
{
  (void)state;
  static const struct {
    enum collective collective;
    const char *name;
    double off_host, off_switch;
  } rows[] = {
      {ALLREDUCE, "ring", 8 * 2 * 63 / 64.0, 2 * 2 * 63 / 64.0}, /* one ring edge out of each */
      {ALLREDUCE, "recursive-doubling", 64 * 3, 64},             /* all ranks, for the top bits */
      {ALLREDUCE, "rsa", 2 * 7, 2},                  /* 2n(H - 1), the limit for any allreduce */
      {ALLGATHER, "recursive-doubling", 64 * 7, 64}, /* each block enters each other host once */
      {BCAST, "binomial", 7, 1},
      {BCAST, "chain", 7, 1},
      {GATHER, "binomial", 64 - 8, 64 - 32}}; /* each block from another host crosses once */
  MACHINE machine = test_machine_regular(2, 4, 8, 5);
  for (int i = 0; i < COUNT_OF(rows); i++) {
    const struct variant variant = variant_named(rows[i].collective, rows[i].name);
    GRAPH graph = variant_graph(&variant, &machine);
    AUTO_FREE int *order = variant_order(&variant, &machine, 11);
    assert_close(bytes_at(&graph, &machine, order, LEVEL_HOST), rows[i].off_host);
    assert_close(bytes_at(&graph, &machine, order, LEVEL_SWITCH), rows[i].off_switch);
  }
}

static void regular_machines_meet_the_bound_from_any_root(void **state)
{
  (void)state;
  const struct variant variants[] = {
      variant_named(ALLREDUCE, "ring"), variant_named(ALLREDUCE, "recursive-doubling"),
      variant_named(ALLREDUCE, "rsa"),  variant_named(ALLGATHER, "recursive-doubling"),
      variant_named(BCAST, "binomial"), variant_named(BCAST, "knomial"),
      variant_named(REDUCE, "chain")};
  MACHINE machine =
      test_machine(1024, "topology=pack:2 l3:2 core:4 pu:1; map-by=random:3; hosts=64");
  AUTO_FREE int *moved = order_create(machine.ranks);
  for (int i = 0; i < COUNT_OF(variants); i++) {
    GRAPH graph = variant_graph(&variants[i], &machine);
    AUTO_FREE int *order = variant_order(&variants[i], &machine, 700);
    struct bound bound;
    assert_success(bound_compute(&machine, &graph, NULL, &bound));
    assert_close(graph_cost(&graph, &machine, order), bound.cost);
    for (int root = 0; root < machine.ranks; root += 93) {
      assert_true(roots_are_alike(&machine, order[0], root));
      assert_success(order_move_root(&machine, order, root, moved));
      assert_order(&machine, moved, root);
      assert_close(graph_cost(&graph, &machine, moved), bound.cost);
    }
  }
}

static void moving_between_alike_roots_keeps_the_bytes_of_any_graph(void **state)
{
  (void)state;
  int alike = 0, unlike = 0;
  for (int ranks = 2; ranks <= 60; ranks++) {
    MACHINE machine = test_machine_random(ranks, (unsigned)ranks);
    GRAPH graph = random_graph(ranks, 4, 9, 1);
    AUTO_FREE int *moved = order_create(ranks);
    for (int root = 0; root < ranks; root++) {
      if (!roots_are_alike(&machine, machine.rank_at[0], root)) {
        unlike++;
        continue;
      }
      alike += root != machine.rank_at[0];
      assert_success(order_move_root(&machine, machine.rank_at, root, moved));
      for (enum level level = 0; level < LEVEL_COUNT; level++)
        assert_close(bytes_at(&graph, &machine, moved, level),
                     bytes_at(&graph, &machine, machine.rank_at, level));
    }
  }
  assert_true(alike > 0 && unlike > 0);
}

/* Cutting the positions 0 to 15 into runs of these sizes would break up subtrees. */
static void subtrees_are_fitted_to_uneven_hosts(void **state)
{
  (void)state;
  MACHINE machine = test_machine(16, "topology=core:8 pu:1; hosts=a:3,b:8,c:4,d:1");
  const struct variant variant = variant_named(BCAST, "binomial");
  GRAPH graph = variant_graph(&variant, &machine);
  assert_true(bytes_at(&graph, &machine, machine.rank_at, LEVEL_HOST) > 3);
  for (int root = 0; root < 15; root++) {
    AUTO_FREE int *order = variant_order(&variant, &machine, root);
    assert_close(bytes_at(&graph, &machine, order, LEVEL_HOST), 3);
  }
}

static void folded_pairs_stay_on_one_host(void **state)
{
  (void)state;
  MACHINE machine = test_machine_regular(1, 6, 4, 2);
  const struct variant variant = variant_named(ALLREDUCE, "rsa");
  AUTO_FREE int *order = variant_order(&variant, &machine, -1);
  for (int position = 0; position < 2 * (24 - 16); position += 2)
    assert_int_equal(machine.host_of[order[position]], machine.host_of[order[position + 1]]);
}

static void each_mapper_cuts_the_off_host_bytes_of_a_shuffle(void **state)
{
  (void)state;
  struct machine machines[] = {
      test_machine_regular(2, 4, 8, 1), test_machine_regular(1, 5, 12, 2),
      test_machine(45,
                   "topology=pack:2 core:6 pu:1; hosts=a:12,b:7,c:9,d:5,e:12; map-by=random:4")};
  for (int i = 0; i < COUNT_OF(machines); i++) {
    MACHINE machine = machines[i];
    AUTO_FREE int *given = order_create(machine.ranks);
    AUTO_FREE int *scotchs = order_create(machine.ranks);
    for (int rank = 0; rank < machine.ranks; rank++)
      given[rank] = rank;
    struct variant variant;
    for (int index = 0; mapped_variant(index, &variant); index++) {
      GRAPH graph = variant_graph(&variant, &machine);
      const int root = collective_has_root(variant.collective) ? 0 : -1;
      const double before = bytes_at(&graph, &machine, given, LEVEL_HOST);
      AUTO_FREE int *ours = variant_order(&variant, &machine, root);
      assert_success(scotch_map(&machine, &graph, root, scotchs));
      assert_order(&machine, scotchs, root);
      const double after[] = {bytes_at(&graph, &machine, ours, LEVEL_HOST),
                              bytes_at(&graph, &machine, scotchs, LEVEL_HOST)};
      if (after[0] >= before || after[1] >= before)
        fail_msg("%s %s:%d on machine %d: %g as given, %g by the heuristic, %g by Scotch",
                 collective_name(variant.collective), variant.algorithm->name, variant.fanout.radix,
                 i, before, after[0], after[1]);
    }
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_pattern_maps_every_machine_and_root),
      cmocka_unit_test(off_host_bytes_are_the_known_optima),
      cmocka_unit_test(regular_machines_meet_the_bound_from_any_root),
      cmocka_unit_test(moving_between_alike_roots_keeps_the_bytes_of_any_graph),
      cmocka_unit_test(subtrees_are_fitted_to_uneven_hosts),
      cmocka_unit_test(folded_pairs_stay_on_one_host),
      cmocka_unit_test(each_mapper_cuts_the_off_host_bytes_of_a_shuffle)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
