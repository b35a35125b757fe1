/* Orders for a whole program. */
#include "base/hash.h"
#include "graph_file/graph_file.h"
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

static void map_edges(const struct machine *machine, const struct edge_list *bytes,
                      const struct edge_list *messages, int *order)
{
  static const struct links fast = {2e-7, 2e-7, 40e9, 5e-7, 12.5e9, 25e9};
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  AUTO_FREE uint64_t *kinds = memory_zeroed((size_t)machine->ranks, sizeof *kinds);
  GRAPH graph = {0};
  assert_success(graph_create_directed(machine->ranks, bytes->edges, bytes->count, &graph));
  assert_success(graph_add_messages(&graph, messages));
  assert_success(graph_write_recording(&graph, 1, &text));
  graph_destroy(&graph);
  assert_success(graph_read(input_write("app.mtx", text.text), &graph));
  assert_success(world_map(&graph, machine, kinds, &fast, order));
  assert_order(machine, order, 0);
}

/* Each host's ranks form a ring, but for two that have been swapped between distant hosts. */
static void no_more_ranks_move_than_pays(void **state)
{
  (void)state;
  enum { RANKS = 128, EACH = 8 };
  MACHINE machine = test_machine(RANKS, "hosts=16;topology=core:8 pu:1");
  for (uint64_t random = 1, seed = 0; seed < 10; seed++) {
    AUTO(edge_list_destroy) struct edge_list edges = {0};
    const int a = 1 + random_below(&random, 63), b = 64 + random_below(&random, 64);
    int order[RANKS], strangers = 0;
    for (int rank = 0; rank < RANKS; rank++) {
      const int next = rank - rank % EACH + (rank + 1) % EACH;
      assert_success(edge_list_add(&edges,
                                   rank == a   ? b
                                   : rank == b ? a
                                               : rank,
                                   next == a   ? b
                                   : next == b ? a
                                               : next,
                                   1));
    }
    map_edges(&machine, &edges, &edges, order);
    for (int rank = 0; rank < RANKS; rank++) {
      strangers += order[rank] / EACH != rank / EACH;
      for (int lower = 0; lower < rank; lower++)
        assert_true(order[lower] / EACH != order[rank] / EACH || order[lower] < order[rank]);
    }
    assert_int_equal(strangers, 2);
  }
}

/* Ranks 0 and 1 share a host. The bytes go to the other host, and the messages do not; or both the
 * other way round. */
static void messages_count_but_do_not_excuse_many_bytes(void **state)
{
  (void)state;
  static const struct {
    int far;
    double bytes, messages;
    bool moves;
  } cases[] = {
      {2, 5e5, 0, true}, {2, 5e5, 100, false}, {1, 5e5, 20000, true}, {1, 5e5, 100, false}};
  MACHINE machine = test_machine(4, "hosts=2;topology=core:2 pu:1");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    AUTO(edge_list_destroy) struct edge_list bytes = {0};
    AUTO(edge_list_destroy) struct edge_list messages = {0};
    int order[4];
    for (int rank = 0; rank < 4; rank++) {
      assert_success(edge_list_add(&bytes, rank, rank ^ cases[i].far, cases[i].bytes));
      assert_success(edge_list_add(&messages, rank, rank ^ (3 - cases[i].far), cases[i].messages));
    }
    map_edges(&machine, &bytes, &messages, order);
    assert_int_equal(order_count_moved(4, order), 2 * cases[i].moves);
  }
}

/* Groups of 100 ranks, dealt over the hosts, in which each rank sends to 30. */
static void the_documented_size_is_recorded_and_placed(void **state)
{
  (void)state;
  enum { RANKS = 100000, HOSTS = 1000, PEERS = 30 };
  MACHINE machine = test_machine(RANKS, "hosts=1000;topology=core:100 pu:1");
  AUTO(edge_list_destroy) struct edge_list edges = {0};
  AUTO_FREE int *order = order_create(RANKS);
  for (int i = 0; i < RANKS * PEERS; i++)
    assert_success(edge_list_add(&edges, i / PEERS, (i / PEERS + (1 + i % PEERS) * HOSTS) % RANKS,
                                 123456789012));
  map_edges(&machine, &edges, &edges, order);
  size_t crossing = 0;
  for (size_t i = 0; i < edges.count; i++)
    crossing +=
        machine.host_of[order[edges.edges[i].from]] != machine.host_of[order[edges.edges[i].to]];
  assert_in_range(crossing, 0, edges.count / 10);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(shuffles_move_all_that_may_move),
                                     cmocka_unit_test(fewer_bytes_do_not_excuse_a_busier_link),
                                     cmocka_unit_test(no_order_is_slower_than_the_given_one),
                                     cmocka_unit_test(no_more_ranks_move_than_pays),
                                     cmocka_unit_test(messages_count_but_do_not_excuse_many_bytes),
                                     cmocka_unit_test(the_documented_size_is_recorded_and_placed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
