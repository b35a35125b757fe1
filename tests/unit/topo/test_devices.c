/* NICs and GPUs: reading them, the ranks that use them, and orders that mind them. */
#include "algs/algorithm.h"
#include "base/hash.h"
#include "remap/map/world_map.h"
#include "remap/model/flows.h"
#include "support/inputs.h"
#include "support/machines.h"
#include "support/mappings.h"
#include "support/proof.h"
#include "topo/network/system.h"
#include "topo/nics.h"
#include "topo/saved.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define HOST "topology=" TEST_DATA "/devices.xml"

static const struct links links = {
    .memory_bandwidth = 1e12, .link_bandwidth = 4e9, .uplink_bandwidth = 1e12};

static void assert_nics(const struct machine *machine, const char *names)
{
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  for (int rank = 0; rank < machine->ranks && machine->host_of[rank] == 0; rank++)
    assert_success(text_append(&text, "%s%s", rank ? " " : "",
                               machine_nic(machine, 0, machine_nic_of(machine, rank)).name));
  assert_string_equal(text.text, names);
}

/* The file also has a port that is down, a management port, a RoCE port and a console. */
static void each_nic_and_gpu_counts_once(void **state)
{
  (void)state;
  MACHINE machine = test_machine(16, HOST "; hosts=2");
  assert_nics(&machine, "mlx5_0 mlx5_0 mlx5_1 mlx5_1 hsn0 hsn0 hsn0 hsn0");
  assert_null(machine.notes[NOTE_IDLE_NICS]);
  assert_int_equal(machine.hardware->device_count[DEVICE_GPU], 4);
  /* In the order of their addresses, which is not that of the packages. */
  assert_int_equal(hardware_nearest(machine.hardware, machine.bindings[0], 4,
                                    machine.hardware->devices[DEVICE_GPU]),
                   12);
  assert_true(machine_nic_bandwidth(&machine, 0, 1, 60e9) == 8e9);
  assert_true(machine_nic_bandwidth(&machine, 0, 7, 60e9) == 36e9);
  assert_true(machine_nic_bandwidth(&machine, 0, 7, 12e9) == 12e9);
}

static void a_binding_can_leave_nics_idle(void **state)
{
  (void)state;
  MACHINE machine = test_machine(4, HOST "; hosts=2; ranks-per-host=2");
  assert_nics(&machine, "mlx5_0 mlx5_1");
  assert_non_null(strstr(machine.notes[NOTE_IDLE_NICS], "2 of 3"));
  MACHINE described =
      test_machine(4, "topology=core:8; hosts=2; ranks-per-host=2; links-per-host=2");
  assert_nics(&described, "0 0");
  assert_true(links_seconds_per_byte(&links, &described, 1) == 1 / 2e9);
}

static void parts_and_saved_machines_keep_their_nics(void **state)
{
  (void)state;
  static const char *const lists[] = {HOST "; hosts=2", HOST "; hosts=2; links-per-host=4"};
  static const char *const names[] = {"mlx5_0 mlx5_0 mlx5_1 mlx5_1 hsn0 hsn0 hsn0 hsn0",
                                      "0 0 1 1 2 2 3 3"};
  for (int i = 0; i < COUNT_OF(lists); i++) {
    AUTO(text_buffer_destroy) struct text_buffer text = {0};
    MACHINE whole = test_machine(16, lists[i]), part = {0};
    assert_success(machine_write(&whole, &text));
    MACHINE again = input_machine(0, "", "machine", text.text);
    assert_nics(&again, names[i]);
    assert_int_equal(again.hardware->device_count[DEVICE_GPU], 4);
    assert_success(machine_select(&whole, 3, (int[]){2, 3, 9}, &part));
    assert_nics(&part, i ? "1 1" : "mlx5_1 mlx5_1");
  }
}

static void a_sleeping_device_is_noticed(void **state)
{
  (void)state;
  static const char *const folders[] = {
      "sys", "sys/class", "sys/bus", "sys/bus/pci", "sys/bus/pci/devices", "sys/bus/pci/devices/0"};
  for (int i = 0; i < COUNT_OF(folders); i++)
    mkdir(input_path(folders[i]), 0700);
  input_write("sys/bus/pci/devices/0/power_state", "D3hot\n");
  assert_false(system_has_sleeping_device(input_path("")));
  input_write("sys/bus/pci/devices/0/power_state", "D3cold\n");
  assert_true(system_has_sleeping_device(input_path("")));
}

/* The time of the busiest NIC for both directions, if a host sends a vector or block a second. */
static double prove_and_load(enum collective collective, const char *name,
                             const struct machine *machine, int root)
{
  AUTO(team_destroy) struct team team = {0};
  GRAPH graph = {0};
  const struct links unit = {
      .memory_bandwidth = 1e12, .link_bandwidth = 1, .uplink_bandwidth = 1e12};
  struct variant variant;
  struct busiest_link link;
  int order[128], row = 0;
  while (strcmp(algorithm_at(collective, row)->name, name) != 0)
    row++;
  algorithm_variant(collective, algorithm_at(collective, row), 0, &variant);
  machine_list_ranks_from(machine, root, order);
  assert_success(team_create(&variant, machine, order, root, &team));
  assert_null(proof_play(&team, NULL).fault);
  assert_success(team_graph(&team, &graph));
  assert_success(graph_busiest_link(&graph, machine, order, &unit, &link));
  return 2 * link.seconds;
}

static void long_rooted_calls_load_all_nics_alike(void **state)
{
  (void)state;
  char list[96];
  for (int nics = 2; nics <= 4; nics++)
    for (int hosts = 2; hosts <= 9; hosts += 7) {
      (void)snprintf(list, sizeof list, "topology=pack:2 core:6; hosts=%d; links-per-host=%d",
                     hosts, nics);
      MACHINE machine = test_machine(12 * hosts, list);
      for (int root = 0; root < machine.ranks; root += 17) {
        for (enum collective it = BCAST; it <= REDUCE; it++) {
          assert_float_equal(prove_and_load(it, "wave-chain", &machine, root), hosts > 2 ? 2 : 1,
                             1e-6);
          assert_float_equal(prove_and_load(it, "multitree", &machine, root), hosts > 2 ? 2 : 1,
                             1e-6);
        }
        assert_float_equal(prove_and_load(GATHER, "lanes", &machine, root), machine.ranks - 12,
                           1e-4);
      }
    }
}

static void hosts_may_use_different_numbers_of_nics(void **state)
{
  (void)state;
  MACHINE machine = test_machine(21, HOST "; hosts=a:1,b:8,c:5,d:2,e:5");
  for (int root = 0; root < machine.ranks; root++) {
    assert_true(prove_and_load(BCAST, "multitree", &machine, root) > 0);
    assert_true(prove_and_load(REDUCE, "wave-chain", &machine, root) > 0);
    assert_true(prove_and_load(SCATTER, "lanes", &machine, root) > 0);
  }
}

static const uint64_t alike[1024];

/* Ranks 1 and 2 of each host talk to the other host, through the same NIC, and cannot leave. */
static void placing_spreads_busy_ranks_over_nics(void **state)
{
  (void)state;
  static const uint64_t by_host[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
  static const struct graph_edge edges[] = {{1, 9, 4e9}, {2, 10, 4e9}};
  MACHINE machine = test_machine(16, "topology=pack:2 core:4; hosts=2; links-per-host=2");
  GRAPH graph = {0};
  struct order_rating rating;
  int order[16];
  assert_success(graph_create_directed(16, edges, COUNT_OF(edges), &graph));
  assert_success(world_map(&graph, &machine, by_host, &links, order));
  assert_success(order_rate(&graph, &machine, order, &links, &rating));
  assert_float_equal(rating.busiest.seconds, 2, 1e-6);
}

/* In each of the three ways to choose one, every GPU has as many users as before. */
static void assert_gpus_are_even(const struct machine *machine, const int *order)
{
  const int gpus = machine->hardware->device_count[DEVICE_GPU];
  for (int host = 0; host < machine->hosts; host++) {
    int users[3][HARDWARE_MAX_DEVICES] = {{0}}, within = 0;
    for (int rank = 0; rank < machine->ranks; rank++)
      if (machine->host_of[order[rank]] == host) {
        users[0][rank % gpus]++;
        users[1][within++ % gpus]++;
        users[2][order[rank] % (machine->ranks / machine->hosts) % gpus]++;
      }
    for (int way = 0; way < 3; way++)
      for (int gpu = 0; gpu < gpus; gpu++)
        assert_int_equal(users[way][gpu], within / gpus);
  }
}

static int place_pairs(const struct machine *machine, uint64_t random, int *order)
{
  struct graph_edge edges[COUNT_OF(alike)];
  GRAPH graph = {0};
  for (int rank = 0; rank < machine->ranks; rank++)
    edges[rank] = (struct graph_edge){rank, random_below(&random, machine->ranks),
                                      1 + random_below(&random, 9)};
  assert_success(graph_create_directed(machine->ranks, edges, (size_t)machine->ranks, &graph));
  assert_success(world_map(&graph, machine, alike, &links, order));
  assert_gpus_are_even(machine, order);
  return order_count_moved(machine->ranks, order);
}

static void check_gpu_host(const char *path)
{
  AUTO(hardware_destroy) struct hardware hardware = {0};
  char list[1024];
  int order[COUNT_OF(alike)], moved = 0;
  if (hardware_load(path, &hardware) || hardware.device_count[DEVICE_GPU] < 2)
    return;
  for (int seed = 0; seed < 12; seed++) {
    const int each = (1 + seed % 2) * hardware.device_count[DEVICE_GPU], hosts = 2 + seed % 5;
    (void)snprintf(list, sizeof list, "topology=%s; hosts=%d; ranks-per-host=%d; map-by=numa", path,
                   hosts, each);
    MACHINE machine = test_machine(hosts * each, list);
    moved += place_pairs(&machine, (uint64_t)seed, order) > 0;
  }
  assert_true(moved >= 6);
}

static void placing_keeps_gpus_evenly_used(void **state)
{
  (void)state;
  AUTO(globfree) glob_t files = input_find("REMAP_TEST_MACHINES", "*.xml");
  check_gpu_host(TEST_DATA "/devices.xml");
  for (size_t i = 0; i < files.gl_pathc; i++)
    check_gpu_host(files.gl_pathv[i]);
}

static void pairs_meet_only_if_their_gpus_differ(void **state)
{
  (void)state;
  MACHINE machine =
      test_machine(8, HOST "; hosts=2; ranks-per-host=4; cpus-per-rank=2; links-per-host=1");
  for (int twist = 0; twist < 2; twist++) {
    struct graph_edge edges[4];
    GRAPH graph = {0};
    int order[8];
    for (int rank = 0; rank < 4; rank++)
      edges[rank] = (struct graph_edge){rank, 4 + (rank ^ twist), 1000};
    assert_success(graph_create(8, edges, 4, &graph));
    assert_success(world_map(&graph, &machine, alike, &links, order));
    assert_gpus_are_even(&machine, order);
    for (int rank = 0; rank < 4; rank++)
      assert_int_equal(order[rank] / 4 == order[edges[rank].to] / 4, twist);
  }
}

/* Whole groups of four change hosts, so each process can keep the package of its GPU. */
static void a_process_keeps_its_gpu_near(void **state)
{
  (void)state;
  MACHINE machine = test_machine(16, HOST "; hosts=2; map-by=package; links-per-host=1");
  struct graph_edge edges[32];
  GRAPH graph = {0};
  int order[16];
  for (int i = 0; i < 32; i++)
    edges[i] = (struct graph_edge){i / 4, 8 + (i / 16) * 4 + i % 4, 1000};
  assert_success(graph_create(16, edges, 32, &graph));
  assert_success(world_map(&graph, &machine, alike, &links, order));
  const struct hardware_device *gpus = machine.hardware->devices[DEVICE_GPU];
  for (int rank = 0; rank < 16; rank++) {
    const struct binding binding = machine.bindings[order[rank]];
    assert_int_equal(order[rank] / 8, rank / 4 % 2);
    assert_true(hardware_device_distance(machine.hardware, binding, &gpus[rank % 4]) <=
                hardware_device_distance(machine.hardware, binding, &gpus[order[rank] % 4]));
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_nic_and_gpu_counts_once),
                                     cmocka_unit_test(a_binding_can_leave_nics_idle),
                                     cmocka_unit_test(parts_and_saved_machines_keep_their_nics),
                                     cmocka_unit_test(a_sleeping_device_is_noticed),
                                     cmocka_unit_test(long_rooted_calls_load_all_nics_alike),
                                     cmocka_unit_test(hosts_may_use_different_numbers_of_nics),
                                     cmocka_unit_test(placing_spreads_busy_ranks_over_nics),
                                     cmocka_unit_test(placing_keeps_gpus_evenly_used),
                                     cmocka_unit_test(pairs_meet_only_if_their_gpus_differ),
                                     cmocka_unit_test(a_process_keeps_its_gpu_near)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
