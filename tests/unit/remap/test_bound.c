/* No order may beat a bound, and the bounds are tight where they claim to be. */
#include "remap/bound/bound.h"
#include "support/mappings.h"

static void assert_bound_holds(const struct machine *machine, const struct graph *graph,
                               const struct grid *grid)
{
  const struct optimum optimum = optimum_of(graph, machine);
  struct bound bound;
  assert_success(bound_compute(machine, graph, grid, &bound));
  assert_true(bound.cost <= optimum.cost * (1 + 1e-12));
  for (int level = 0; level < LEVEL_COUNT; level++)
    assert_true(bound.bytes[level] <= optimum.bytes[level] * (1 + 1e-12));
}

static void no_order_of_an_algorithm_beats_its_bound(void **state)
{
  (void)state;
  struct variant variant;
  for (int index = 0; mapped_variant(index, &variant); index++)
    for (int ranks = 1; ranks <= 7; ranks++) {
      MACHINE machine = test_machine_random(ranks, (unsigned)(8 * index + ranks));
      GRAPH graph = variant_graph(&variant, &machine);
      assert_bound_holds(&machine, &graph, NULL);
    }
}

static void no_order_of_a_random_graph_beats_its_bound(void **state)
{
  (void)state;
  for (unsigned seed = 0; seed < 300; seed++) {
    MACHINE machine = test_machine_random(4 + (int)seed % 3, seed);
    GRAPH graph = random_graph(machine.ranks, (int)seed % 11, 1 + (int)seed % 7, seed);
    assert_bound_holds(&machine, &graph, NULL);
  }
}

/* The most weight that any set of each size keeps, by trying all sets. */
static void kept_search(const struct graph *graph, double *kept)
{
  for (unsigned set = 0; set < 1U << graph->vertices; set++) {
    double inside = 0;
    for (int vertex = 0; vertex < graph->vertices; vertex++)
      FOR_EACH_ARC (arc, graph, vertex)
        inside += (set >> vertex & set >> graph->neighbour[arc] & 1) * graph->weight[arc] / 2;
    if (inside > kept[__builtin_popcount(set)])
      kept[__builtin_popcount(set)] = inside;
  }
}

/* One host of each size and the rest alone: the bound on its level is then about one set. */
static void a_grids_bound_is_the_best_set_of_cells(void **state)
{
  (void)state;
  static const struct {
    int sizes[3], periods[3];
    double weights[3];
  } grids[] = {{{4, 4, 1}, {0, 0, 0}, {1, 1, 1}}, {{4, 4, 1}, {1, 1, 0}, {1, 1, 1}},
               {{3, 5, 1}, {1, 0, 0}, {1, 3, 1}}, {{2, 2, 3}, {1, 0, 1}, {1, 2, 1}},
               {{1, 9, 1}, {1, 1, 1}, {1, 2, 1}}, {{2, 4, 2}, {0, 1, 0}, {5, 1, 0}}};
  for (int i = 0; i < COUNT_OF(grids); i++) {
    struct grid grid;
    GRAPH graph = {0};
    double kept[17] = {0};
    assert_success(grid_init(3, grids[i].sizes, grids[i].periods, grids[i].weights, &grid));
    assert_success(grid_graph(&grid, grid.cells, &graph));
    kept_search(&graph, kept);
    for (int size = 1; size < grid.cells; size++) {
      struct test_place places[16];
      for (int rank = 0; rank < grid.cells; rank++)
        places[rank] = (struct test_place){-1, rank < size ? 0 : rank - size + 1, rank};
      MACHINE machine = test_machine_from_places(grid.cells, places, NULL);
      struct bound bound;
      assert_success(bound_compute(&machine, &graph, &grid, &bound));
      assert_close(bound.bytes[LEVEL_HOST], graph_weight(&graph) - kept[size]);
    }
  }
}

static void a_ring_on_any_hosts_leaves_each_once(void **state)
{
  (void)state;
  MACHINE machine = test_machine(23, "topology=core:8 pu:1; hosts=a:8,b:1,c:6,d:8");
  const struct variant variant = variant_named(ALLGATHER, "ring");
  GRAPH graph = variant_graph(&variant, &machine);
  struct bound bound;
  assert_success(bound_compute(&machine, &graph, NULL, &bound));
  assert_close(bound.bytes[LEVEL_HOST], 4 * 22);
  assert_close(bound.cost, graph_cost(&graph, &machine, machine.rank_at));
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_order_of_an_algorithm_beats_its_bound),
                                     cmocka_unit_test(no_order_of_a_random_graph_beats_its_bound),
                                     cmocka_unit_test(a_grids_bound_is_the_best_set_of_cells),
                                     cmocka_unit_test(a_ring_on_any_hosts_leaves_each_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
