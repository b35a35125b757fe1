/* Grids: their graphs, and the nested blocks that map them. */
#include "base/hash.h"
#include "remap/bound/bound.h"
#include "support/mappings.h"

#include <math.h>

static const int wrapped[] = {1, 1, 1, 1};

/* Returns the weight that leaves hosts. */
static double mapped_off_host(const struct machine *machine, const struct grid *grid)
{
  AUTO_FREE int *order = order_create(machine->ranks);
  GRAPH graph = {0};
  assert_success(grid_map(machine, grid, order));
  assert_order(machine, order, -1);
  assert_success(grid_graph(grid, machine->ranks, &graph));
  assert_close(grid_cost(grid, machine, order), graph_cost(&graph, machine, order));
  return bytes_at(&graph, machine, order, LEVEL_HOST);
}

static void cells_are_numbered_row_major(void **state)
{
  (void)state;
  struct grid grid;
  GRAPH graph = {0};
  assert_success(grid_init(3, (int[]){2, 1, 3}, (int[]){1, 1, 0}, (double[]){5, 9, 1}, &grid));
  assert_success(grid_graph(&grid, 7, &graph));
  assert_close(graph_edge_weight(&graph, 1, 4), 10); /* both ways round */
  assert_close(graph_edge_weight(&graph, 4, 5), 1);
  assert_close(graph_edge_weight(&graph, 3, 5), 0);
  assert_close(graph_weight(&graph), 3 * 10 + 4);
}

static void bad_grids_are_refused(void **state)
{
  (void)state;
  struct grid grid;
  assert_failure(grid_init(-1, NULL, NULL, NULL, &grid), ERROR_DIMS, "-1 dimensions");
  assert_failure(grid_init(2, (int[]){4, 0}, NULL, NULL, &grid), ERROR_DIMS, "dimension 1");
  assert_failure(grid_init(2, (int[]){65536, 65536}, NULL, NULL, &grid), ERROR_DIMS, "more than");
  assert_failure(grid_init(1, (int[]){4}, NULL, (double[]){NAN}, &grid), ERROR_ARG, "weight");
  assert_success(grid_init(1, (int[]){4}, NULL, NULL, &grid));
  assert_failure(grid_check_size(&grid, 3), ERROR_DIMS, "4 cells");
}

static void grids_that_divide_meet_the_bound(void **state)
{
  (void)state;
  MACHINE machine = test_machine(4096, "topology=pack:2 l3:4 core:8 pu:1; hosts=64; map-by=node");
  AUTO_FREE int *order = order_create(machine.ranks);
  for (int periodic = 0; periodic < 2; periodic++) {
    struct grid grid;
    struct bound bound;
    GRAPH graph = {0};
    assert_success(grid_init(3, (int[]){16, 16, 16}, periodic ? wrapped : NULL, NULL, &grid));
    assert_close(mapped_off_host(&machine, &grid), 3 * 256 * (periodic ? 4 : 3));
    assert_success(grid_map(&machine, &grid, order));
    assert_success(grid_graph(&grid, machine.ranks, &graph));
    assert_success(bound_compute(&machine, &graph, &grid, &bound));
    assert_close(grid_cost(&grid, &machine, order), bound.cost);
  }
}

static void weights_shape_the_blocks(void **state)
{
  (void)state;
  MACHINE machine = test_machine_regular(1, 16, 16, 3);
  struct grid grid;
  assert_success(grid_init(2, (int[]){16, 16}, NULL, (double[]){1, 4}, &grid));
  assert_close(mapped_off_host(&machine, &grid), 7 * 16 + 4 * 16); /* blocks of 2 x 8 */
}

/* The only blocks of 16 that tile 16 x 17 are columns, which would cut 16 * 16 edges. */
static void thin_tiles_give_way_to_slices(void **state)
{
  (void)state;
  MACHINE machine = test_machine_regular(1, 17, 16, 3);
  struct grid grid;
  assert_success(grid_init(2, (int[]){16, 17}, NULL, NULL, &grid));
  const double square_blocks = 16 * 16 + 15 * 17 - 17 * 24; /* 4 x 4 keeps 24 edges */
  assert_true(mapped_off_host(&machine, &grid) <= 1.15 * square_blocks);
}

static void a_small_grid_takes_the_fewest_hosts(void **state)
{
  (void)state;
  MACHINE machine = test_machine(21, "topology=core:8 pu:1; hosts=a:3,b:8,c:4,d:6; map-by=node");
  struct grid grid;
  assert_success(grid_init(2, (int[]){2, 3}, NULL, NULL, &grid));
  assert_close(mapped_off_host(&machine, &grid), 0);
  assert_success(grid_init(2, (int[]){2, 6}, NULL, NULL, &grid));
  assert_close(mapped_off_host(&machine, &grid), 2);
}

static void any_grid_maps_onto_any_machine(void **state)
{
  (void)state;
  uint64_t seed = 1;
  for (unsigned round = 0; round < 1500; round++) {
    int sizes[4];
    int periods[4];
    double weights[4];
    const int dimensions = random_below(&seed, 5);
    for (int i = 0; i < dimensions; i++) {
      sizes[i] = 1 + random_below(&seed, 16 / dimensions);
      periods[i] = random_below(&seed, 2);
      weights[i] = random_below(&seed, 4);
    }
    struct grid grid;
    assert_success(grid_init(dimensions, sizes, periods, weights, &grid));
    const int hosts = (grid.cells + 11) / 12 + random_below(&seed, 2);
    MACHINE machine = round % 2 ? test_machine_random(grid.cells + (int)round % 3 * 5, round)
                                : test_machine_regular(2, hosts, 6, round);
    mapped_off_host(&machine, &grid);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(cells_are_numbered_row_major),
                                     cmocka_unit_test(bad_grids_are_refused),
                                     cmocka_unit_test(grids_that_divide_meet_the_bound),
                                     cmocka_unit_test(weights_shape_the_blocks),
                                     cmocka_unit_test(thin_tiles_give_way_to_slices),
                                     cmocka_unit_test(a_small_grid_takes_the_fewest_hosts),
                                     cmocka_unit_test(any_grid_maps_onto_any_machine)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
