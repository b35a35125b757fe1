/* The mappers for any graph: Scotch, our own, refinement, and `auto`. */
#include "base/text.h"
#include "remap/bound/bound.h"
#include "support/mappings.h"

#include <pthread.h>
#include <sched.h>

static void graphs_add_up_repeats_and_drop_loops(void **state)
{
  (void)state;
  const struct graph_edge edges[] = {{2, 0, 1}, {0, 2, 2}, {1, 1, 9},
                                     {0, 1, 0}, {3, 0, 4}, {2, 0, 8}};
  GRAPH graph = {0};
  assert_success(graph_create(4, edges, COUNT_OF(edges), &graph));
  assert_success(graph_pad(&graph, 6));
  assert_memory_equal(graph.first_arc, ((size_t[]){0, 2, 2, 3, 4, 4, 4}), 7 * sizeof(size_t));
  assert_memory_equal(graph.neighbour, ((int[]){2, 3, 0, 0}), 4 * sizeof(int));
  assert_memory_equal(graph.weight, ((double[]){11, 4, 11, 4}), 4 * sizeof(double));
  assert_failure(graph_pad(&graph, 5), ERROR_ARG, "only 5 ranks");
  GRAPH bad = {0};
  assert_failure(graph_create(3, edges, COUNT_OF(edges), &bad), ERROR_RANK, "from 3 to 0");
  assert_failure(graph_create(3, &(struct graph_edge){0, 1, -1}, 1, &bad), ERROR_ARG, "weight");
}

/* Empty, disconnected and dense graphs, with weights that are all alike or far apart. */
static void every_mapper_maps_any_graph_and_loses_nothing(void **state)
{
  (void)state;
  for (int round = 0; round < 120; round++) {
    MACHINE machine = test_machine_random(1 + round % 41, (unsigned)round);
    GRAPH graph = random_graph(machine.ranks, round % 7, round % 3 ? 1 : 1 << 30, (unsigned)round);
    AUTO_FREE int *order = order_create(machine.ranks);
    const int root = round % 2 ? -1 : round * 7 % machine.ranks;
    assert_success(scotch_map(&machine, &graph, root, order));
    assert_order(&machine, order, root);
    const double scotchs = graph_cost(&graph, &machine, order);
    assert_success(round % 4 < 2 ? refine_order(&machine, &graph, root, NULL, order)
                                 : partition_map(&machine, &graph, root, true, order));
    assert_order(&machine, order, root);
    assert_true(graph_cost(&graph, &machine, order) <= scotchs);

    const struct mapping_problem problem = {.machine = &machine, .graph = &graph, .root = root};
    assert_success(auto_map(&problem, order, NULL));
    assert_order(&machine, order, root);
    assert_true(graph_cost(&graph, &machine, order) <= scotchs * 1.001);
  }
}

/* The root's host has several groups of cores, and gets other vertices than it started with. */
static void a_root_stays_in_place_inside_its_host(void **state)
{
  (void)state;
  MACHINE machine = test_machine(24, "topology=pack:2 l3:2 core:2 pu:1; hosts=3");
  for (int root = 0; root < machine.ranks; root++) {
    GRAPH graph = random_graph(machine.ranks, 3, 5, (unsigned)root);
    int order[24];
    assert_success(partition_map(&machine, &graph, root, false, order));
    assert_order(&machine, order, root);
  }
}

static void scotch_reaches_the_optimum_of_ring_and_doubling(void **state)
{
  (void)state;
  MACHINE machine = test_machine_regular(1, 8, 8, 7);
  AUTO_FREE int *order = order_create(machine.ranks);
  for (int ring = 0; ring < 2; ring++) {
    const struct variant variant = variant_named(ALLGATHER, ring ? "ring" : "recursive-doubling");
    GRAPH graph = variant_graph(&variant, &machine);
    struct bound bound;
    assert_success(bound_compute(&machine, &graph, NULL, &bound));
    for (int rank = 0; rank < machine.ranks; rank++)
      order[rank] = rank;
    assert_false(bound_is_met(&bound, graph_cost(&graph, &machine, order)));
    assert_success(scotch_map(&machine, &graph, -1, order));
    assert_close(bytes_at(&graph, &machine, order, LEVEL_HOST), ring ? 8 * 63 : 64 * 7);
    assert_true(bound_is_met(&bound, graph_cost(&graph, &machine, order)));
  }
}

struct errand {
  const struct machine *machine;
  const struct graph *graph;
  int order[100];
  int error;
};

static void *errand_run(void *context)
{
  struct errand *errand = context;
  for (int repeat = 0; repeat < 8 && !errand->error; repeat++)
    errand->error = scotch_map(errand->machine, errand->graph, -1, errand->order);
  return NULL;
}

static void scotch_repeats_itself_in_threads_and_keeps_the_binding(void **state)
{
  (void)state;
  MACHINE machine = test_machine_random(100, 1);
  GRAPH graph = random_graph(100, 6, 9, 1);
  struct errand errands[2] = {{&machine, &graph, {0}, 0}, {&machine, &graph, {0}, 0}};
  cpu_set_t before;
  cpu_set_t after;
  pthread_t other;
  assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
  assert_int_equal(pthread_create(&other, NULL, errand_run, &errands[1]), 0);
  errand_run(&errands[0]);
  assert_int_equal(pthread_join(other, NULL), 0);
  assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
  assert_true(CPU_EQUAL(&before, &after));
  assert_int_equal(errands[0].error + errands[1].error, 0);
  assert_memory_equal(errands[0].order, errands[1].order, sizeof errands[0].order);
}

/* Cliques of the hosts' sizes, under shuffled numbers, joined in a ring by light edges. */
static void hidden_clusters_are_found(void **state)
{
  (void)state;
  MACHINE machine = test_machine(40, "topology=core:12 pu:1; hosts=a:5,b:12,c:7,d:9,e:7");
  MACHINE shuffled =
      test_machine(40, "topology=core:12 pu:1; hosts=a:5,b:12,c:7,d:9,e:7; map-by=random:2");
  AUTO(edge_list_destroy) struct edge_list list = {0};
  for (int a = 0; a < 40; a++) {
    for (int b = 0; b < a; b++)
      assert_success(edge_list_add(&list, a, b, 10 * (shuffled.host_of[a] == shuffled.host_of[b])));
    assert_success(edge_list_add(&list, shuffled.rank_at[a], shuffled.rank_at[(a + 1) % 40], 1));
  }
  GRAPH graph = {0};
  int order[40];
  assert_success(graph_create(40, list.edges, list.count, &graph));
  assert_success(partition_map(&machine, &graph, -1, false, order));
  assert_close(bytes_at(&graph, &machine, order, LEVEL_HOST), 5);
}

static void auto_is_within_two_percent_of_all_orders(void **state)
{
  (void)state;
  struct variant variant;
  double ratios = 0;
  int cases = 0;
  for (; mapped_variant(cases, &variant); cases++) {
    MACHINE machine = test_machine_random(5 + cases % 4, (unsigned)cases);
    GRAPH graph = variant_graph(&variant, &machine);
    const struct mapping_problem problem = {
        &machine, &graph, variant.algorithm->pattern, variant.fanout.radix, NULL, -1, true};
    int order[8];
    assert_success(auto_map(&problem, order, NULL));
    const double optimum = optimum_of(&graph, &machine).cost;
    ratios += optimum > 0 ? graph_cost(&graph, &machine, order) / optimum : 1;
  }
  assert_true(ratios / cases <= 1.02);
}

static void every_row_of_the_table_is_a_value_and_maps(void **state)
{
  (void)state;
  MACHINE machine = test_machine_random(24, 1);
  GRAPH graph = random_graph(machine.ranks, 3, 5, 1);
  for (enum mapper mapper = 0; mapper_row(mapper); mapper++) {
    enum mapper found = MAPPER_NONE;
    const char *path = NULL;
    assert_success(
        mapper_parse(mapper == MAPPER_FILE ? "file:x" : mapper_name(mapper), &found, &path));
    assert_int_equal(found, mapper);
    for (int root = -1; mapper_computes(mapper) && root < machine.ranks; root += 8) {
      const struct mapping_problem problem = {.machine = &machine, .graph = &graph, .root = root};
      int order[24];
      assert_success(mapper_row(mapper)->map(&problem, order, &found));
      assert_order(&machine, order, root);
    }
  }
}

static void the_given_order_wins_ties(void **state)
{
  (void)state;
  const struct variant variant = variant_named(ALLREDUCE, "rsa");
  for (unsigned shuffled = 0; shuffled < 2; shuffled++) {
    MACHINE machine = test_machine_regular(1, 4, 4, shuffled);
    GRAPH graph = variant_graph(&variant, &machine);
    const struct mapping_problem problem = {&machine, &graph, PATTERN_CUBE, 0, NULL, -1, false};
    enum mapper mapper = MAPPER_AUTO;
    int order[16];
    assert_success(auto_map(&problem, order, &mapper));
    assert_int_equal(mapper, shuffled ? MAPPER_HEURISTIC : MAPPER_NONE);
    for (int rank = 0; !shuffled && rank < 16; rank++)
      assert_int_equal(order[rank], rank);
  }
}

/* One package of four NUMA nodes, in which node 0 is near `partner` and the other two are near. */
static struct machine numa_machine(int partner)
{
  AUTO(text_buffer_destroy) struct text_buffer xml = {0};
  static const char sets[] = "cpuset=\"0x%x\" complete_cpuset=\"0x%x\" nodeset=\"0x%x\" "
                             "complete_nodeset=\"0x%x\"";
  assert_success(text_append(&xml, "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n"
                                   "<object type=\"Machine\" "));
  assert_success(text_append(&xml, sets, 15, 15, 15, 15));
  assert_success(text_append(&xml, ">\n"));
  for (int part = 0; part < 12; part++) {
    const int node = part / 3;
    const char *type = (const char *[]){"Core", "NUMANode", "PU"}[part % 3];
    assert_success(text_append(&xml, "<object type=\"%s\" os_index=\"%d\" ", type, node));
    assert_success(text_append(&xml, sets, 1 << node, 1 << node, 1 << node, 1 << node));
    assert_success(text_append(&xml, "%s\n", (const char *[]){">", "/>", "/></object>"}[part % 3]));
  }
  assert_success(text_append(&xml,
                             "</object>\n<distances2 type=\"NUMANode\" nbobjs=\"4\" kind=\"5\" "
                             "indexing=\"os\">\n<indexes length=\"8\">0 1 2 3 </indexes>\n"
                             "<u64values length=\"48\">"));
  for (int pair = 0; pair < 16; pair++) {
    const int apart = pair / 4 ^ pair % 4;
    assert_success(text_append(&xml, "%d ", apart == 0 ? 10 : apart == partner ? 16 : 32));
  }
  assert_success(text_append(&xml, "</u64values>\n</distances2>\n</topology>\n"));
  return input_machine(4, "hosts=1", "topology", xml.text);
}

/* The heaviest edges of rsa join positions 0 and 1, and 2 and 3. */
static void numa_distances_alone_change_the_mapping(void **state)
{
  (void)state;
  const struct variant variant = variant_named(ALLREDUCE, "rsa");
  for (int partner = 1; partner < 4; partner++) {
    MACHINE machine = numa_machine(partner);
    GRAPH graph = variant_graph(&variant, &machine);
    int order[4];
    assert_success(heuristic_map(&machine, PATTERN_CUBE, 0, -1, order));
    assert_int_equal(order[0] ^ order[1], partner);
    assert_success(scotch_map(&machine, &graph, -1, order));
    assert_int_equal(order[0] ^ order[1], partner);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(graphs_add_up_repeats_and_drop_loops),
      cmocka_unit_test(every_mapper_maps_any_graph_and_loses_nothing),
      cmocka_unit_test(a_root_stays_in_place_inside_its_host),
      cmocka_unit_test(scotch_reaches_the_optimum_of_ring_and_doubling),
      cmocka_unit_test(scotch_repeats_itself_in_threads_and_keeps_the_binding),
      cmocka_unit_test(hidden_clusters_are_found),
      cmocka_unit_test(auto_is_within_two_percent_of_all_orders),
      cmocka_unit_test(every_row_of_the_table_is_a_value_and_maps),
      cmocka_unit_test(the_given_order_wins_ties),
      cmocka_unit_test(numa_distances_alone_change_the_mapping)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
