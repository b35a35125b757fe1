/* The tree, its distances, and hardware from hwloc. */
#include "base/memory.h"
#include "support/inputs.h"
#include "support/machines.h"
#include "topo/host/hardware.h"

#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MACHINE AUTO(machine_destroy) struct machine

static void only_objects_that_part_ranks_are_nodes(void **state)
{
  (void)state;
  const struct test_place places[] = {{1, 7, 2}, {0, 3, 0},  {1, 7, 0},  {1, 7, 3},
                                      {1, 5, 1}, {1, 7, -1}, {-1, 9, 0}, {1, 7, 2}};
  MACHINE machine = test_machine_from_places(8, places, "pack:2 core:2 pu:2");
  assert_string_equal(input_shape(&machine), "(((((0 7) 3) 2 5) 4) 1 6)");
  assert_int_equal(machine.hosts, 4);
  assert_string_equal(machine.host_names[machine.host_of[4]], "n5");

  const int core = level_weight(LEVEL_CORE);
  const int package = level_weight(LEVEL_PACKAGE);
  assert_int_equal(machine_distance(&machine, 0, 7), 2);
  assert_int_equal(machine_distance(&machine, 0, 3), 2 + 2 * core);
  assert_int_equal(machine_distance(&machine, 0, 2), 2 + 2 * (core + package));
  assert_int_equal(machine_distance(&machine, 0, 5), 2 + core + package);
  assert_int_equal(machine_levels_left(&machine, 5, 0), 0);
  assert_int_equal(machine_levels_left(&machine, 0, 5),
                   LEVEL_BIT(LEVEL_CORE) | LEVEL_BIT(LEVEL_PACKAGE));
  assert_int_equal(machine_levels_left(&machine, 5, 1) >> LEVEL_HOST, 3);
  assert_int_equal(machine_levels_left(&machine, 6, 1) >> LEVEL_HOST, 1);

  int listed[8];
  machine_list_ranks_from(&machine, 3, listed);
  assert_memory_equal(listed, ((int[]){3, 0, 7, 2, 5, 4, 1, 6}), sizeof listed);

  char text[64];
  machine_format_place(&machine, 3, sizeof text, text);
  assert_string_equal(text, "n7 package 1 core 3");
  machine_format_place(&machine, 5, sizeof text, text);
  assert_string_equal(text, "n7 packages 0-1 cores 0-3");
  assert_non_null(strstr(machine.notes[NOTE_UNBOUND], "rank 5"));
  assert_non_null(strstr(machine.notes[NOTE_SHARED_CORES], "n7"));
  assert_non_null(strstr(machine.notes[NOTE_UNEVEN_HOSTS], "5 on n7"));
}

static void distances_are_symmetric_and_grow_across_hosts(void **state)
{
  (void)state;
  for (int ranks = 1; ranks <= 60; ranks++) {
    MACHINE machine = test_machine_random(ranks, (unsigned)ranks);
    for (int a = 0; a < ranks; a++)
      for (int b = 0; b < ranks; b++) {
        const int distance = machine_distance(&machine, a, b);
        assert_int_equal(distance, machine_distance(&machine, b, a));
        assert_int_equal(distance == 0, a == b);
        assert_int_equal(distance > 2 * level_weight(LEVEL_HOST),
                         machine.host_of[a] != machine.host_of[b]);
      }
  }
}

static void the_self_check_finds_damage(void **state)
{
  (void)state;
  MACHINE machine = test_machine_regular(2, 2, 2, 1);
  for (enum note note = 0; note < NOTE_COUNT; note++)
    assert_null(machine.notes[note]);
  struct machine_node *host = &machine.node_kinds[machine.stored_nodes[2].kind];
  struct machine_node *leaf = &machine.node_kinds[machine.stored_nodes[3].kind];
  int *const fields[] = {&host->end,          &host->ranks,
                         &leaf->parent,       &machine.stored_nodes[4].first_leaf_index,
                         &machine.host_of[0], &machine.leaf_of[2]};
  for (int i = 0; i < COUNT_OF(fields); i++) {
    ++*fields[i];
    assert_false(machine_is_valid(&machine));
    --*fields[i];
  }
  host->length++;
  assert_false(machine_is_valid(&machine));
  host->length--;
  leaf->depth++;
  assert_false(machine_is_valid(&machine));
}

static void a_part_is_the_whole_seen_from_its_ranks(void **state)
{
  (void)state;
  MACHINE whole = test_machine_random(90, 4);
  int ranks[90];
  whole.real_host_of = calloc(90, sizeof *whole.real_host_of);
  assert_non_null(whole.real_host_of);
  for (int rank = 0; rank < 90; rank++)
    whole.real_host_of[rank] = rank % 4;
  for (int count = 1; count <= 90; count += 89 / 8) {
    MACHINE part = {0};
    for (int i = 0; i < count; i++)
      ranks[i] = (5 + 7 * i) % 90;
    assert_success(machine_share(&whole, count, ranks, &part));
    assert_true(machine_is_valid(&part) && !part.borrowed && part.switch_count <= count);
    for (int a = 0; a < count; a++) {
      char place[64], expected[64];
      machine_format_place(&part, a, sizeof place, place);
      machine_format_place(&whole, ranks[a], sizeof expected, expected);
      assert_string_equal(place, expected);
      assert_int_equal(ranks[part.real_host_of[a]] % 4, ranks[a] % 4);
      assert_true(part.real_host_of[a] <= a);
      for (int b = 0; b < count; b++)
        assert_int_equal(machine_distance(&part, a, b),
                         machine_distance(&whole, ranks[a], ranks[b]));
    }
  }
  for (int rank = 0; rank < 90; rank++)
    ranks[rank] = rank;
  struct machine same = {0};
  assert_success(machine_share(&whole, 90, ranks, &same));
  assert_ptr_equal(same.stored_nodes, whole.stored_nodes);
  machine_destroy(&same);
  assert_true(machine_is_valid(&whole));
}

/* Four NUMA nodes of one core each, with these distances. */
static struct machine with_distances(const hwloc_uint64_t distances[16])
{
  AUTO(text_buffer_destroy) struct text_buffer matrix = {0};
  AUTO(text_buffer_destroy) struct text_buffer values = {0};
  for (int i = 0; i < 16; i++)
    assert_success(text_append(&values, "%d ", (int)distances[i]));
  hwloc_topology_t topology = NULL;
  char *xml = NULL;
  int size = 0;
  assert_false(hwloc_topology_init(&topology) ||
               hwloc_topology_set_synthetic(topology, "pack:4 [numa] core:1 pu:1") ||
               hwloc_topology_load(topology) ||
               hwloc_topology_export_xmlbuffer(topology, &xml, &size, 0));
  assert_success(text_append(&matrix,
                             "%.*s</object>\n<distances2 type=\"NUMANode\" nbobjs=\"4\" kind=\"5\" "
                             "indexing=\"os\"><indexes length=\"8\">0 1 2 3 </indexes>"
                             "<u64values length=\"%zu\">%s</u64values></distances2></topology>\n",
                             (int)(strstr(xml, "\n  </object>") - xml), xml, values.length,
                             values.text));
  hwloc_free_xmlbuffer(topology, xml);
  hwloc_topology_destroy(topology);
  return input_machine(4, "", "topology", matrix.text);
}

static void numa_distances_group_and_order_siblings(void **state)
{
  (void)state;
  MACHINE even = with_distances(
      (hwloc_uint64_t[]){10, 20, 20, 20, 20, 10, 20, 20, 20, 20, 10, 20, 20, 20, 20, 10});
  assert_string_equal(input_shape(&even), "(0 1 2 3)");
  MACHINE pairs = with_distances(
      (hwloc_uint64_t[]){10, 32, 12, 32, 32, 10, 32, 12, 12, 32, 10, 32, 32, 12, 32, 10});
  assert_string_equal(input_shape(&pairs), "((0 2) (1 3))");
  assert_int_equal(machine_distance(&pairs, 0, 1) - machine_distance(&pairs, 0, 2), 20);
  assert_int_equal(machine_levels(&pairs), machine_levels(&even));
  MACHINE square = with_distances(
      (hwloc_uint64_t[]){10, 16, 16, 22, 16, 10, 22, 16, 16, 22, 10, 16, 22, 16, 16, 10});
  assert_string_equal(input_shape(&square), "(0 1 3 2)");
}

static void bad_hardware_is_refused_with_its_cause(void **state)
{
  (void)state;
  const char *const files[][2] = {
      {"hello", "input: not hwloc XML"},
      {"<topology version=\"2.0\">\n<object>\n", "input:2: the file ends"},
      {"<topology version=\"9.0\"></topology>", "version 9, is newer"}};
  for (int i = 0; i < COUNT_OF(files); i++)
    assert_failure(input_refusal(1, "", "topology", files[i][0]), ERROR_INFO_VALUE, files[i][1]);
  assert_failure(input_refusal(1, "topology=cheese:2", NULL, NULL), ERROR_INFO_VALUE,
                 "setting topology: 'cheese:2' is neither");
  assert_failure(input_refusal(1, "topology=pack:99 core:99 pu:99", NULL, NULL), ERROR_INFO_VALUE,
                 "limit of 4096");
  assert_failure(input_refusal(1, "topology=4001", NULL, NULL), ERROR_INFO_VALUE, "512 children");
  assert_failure(input_refusal(1, "topology=core:010", NULL, NULL), ERROR_INFO_VALUE,
                 "starts with 0");
  assert_failure(input_refusal(1, "topology=l2(x:64 core(y:64 pu:64", NULL, NULL), ERROR_INFO_VALUE,
                 "nor a synthetic string");
  assert_failure(input_refusal(1, "topology=pu:2(indexes=0,4000000000)", NULL, NULL),
                 ERROR_INFO_VALUE, "an index beyond");
  assert_failure(input_refusal(1, "topology=pack:64 core:64 [numa] pu:1", NULL, NULL),
                 ERROR_INFO_VALUE, "1024 NUMA nodes");
  assert_failure(input_refusal(1, "topology=absent.xml", NULL, NULL), ERROR_IO, "absent.xml");
}

/* $REMAP_TEST_MACHINES is a folder of hwloc XML files. */
static void archived_machines_load(void **state)
{
  (void)state;
  char text[1024];
  AUTO(globfree) glob_t files = input_find("REMAP_TEST_MACHINES", "*.xml");
  for (size_t i = 0; i < files.gl_pathc; i++) {
    AUTO(hardware_destroy) struct hardware hardware = {0};
    if (hardware_load(files.gl_pathv[i], &hardware)) {
      assert_non_null(strstr(error_message(), "newer than this hwloc"));
      continue;
    }
    (void)snprintf(text, sizeof text, "topology=%s; map-by=numa", files.gl_pathv[i]);
    MACHINE machine = test_machine(2 * hardware_core_count(&hardware), text);
    assert_int_equal(machine.hosts, 2);
    assert_null(machine.notes[NOTE_SHARED_CORES]);
  }
}

static void a_large_machine_has_a_node_for_each_object(void **state)
{
  (void)state;
  enum { HOSTS = 2048, RANKS = 64 * HOSTS };
  MACHINE machine = test_machine(RANKS, "topology=pack:2 l3:4 core:8 pu:2; map-by=random:1");
  assert_int_equal(machine.node_count, 1 + HOSTS * (1 + 2 + 8 + 64));
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_objects_that_part_ranks_are_nodes),
      cmocka_unit_test(distances_are_symmetric_and_grow_across_hosts),
      cmocka_unit_test(the_self_check_finds_damage),
      cmocka_unit_test(a_part_is_the_whole_seen_from_its_ranks),
      cmocka_unit_test(numa_distances_group_and_order_siblings),
      cmocka_unit_test(bad_hardware_is_refused_with_its_cause),
      cmocka_unit_test(archived_machines_load),
      cmocka_unit_test(a_large_machine_has_a_node_for_each_object)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
