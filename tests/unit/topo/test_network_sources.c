/* Rings, tori, fabrics, rates, and what hosts tell of the network by themselves. */
#include "base/memory.h"
#include "remap/model/cost.h"
#include "support/inputs.h"
#include "support/machines.h"
#include "topo/draft.h"
#include "topo/live/hints.h"
#include "topo/network/system.h"
#include "topo/saved.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MACHINE AUTO(machine_destroy) struct machine
#define ONE_CORE "topology=core:1;"

static void assert_shape(int hosts, const char *network, const char *shape)
{
  char list[64];
  (void)snprintf(list, sizeof list, ONE_CORE "hosts=n[0-%d]", hosts - 1);
  MACHINE machine = input_machine(hosts, list, "network", network);
  assert_string_equal(input_shape(&machine), shape);
}

static void blocks_without_sizes_join_in_twos(void **state)
{
  (void)state;
  AUTO(text_buffer_destroy) struct text_buffer conf = {0};
  for (int block = 0; block < 9; block++)
    assert_success(text_append(&conf, "BlockName=b%d Nodes=n%d\n", block, block));
  assert_shape(9, conf.text, "((((0 1) (2 3)) ((4 5) (6 7))) 8)");
}

static void hosts_stand_in_the_order_of_their_ring_or_torus(void **state)
{
  (void)state;
  assert_shape(6, "RingName=a Nodes=n[4,0,2]\nRingName=b Nodes=n[5,3,1] RingSize=3",
               "((4 0 2) (5 3 1))");
  assert_shape(
      8, "TorusName=p Dims=2x2x2 Nodes=n[0-7]\n  TorusName=p PlacementDims=1x1x2(2) Anchors=4",
      "(0 1 3 2 6 7 5 4)");
#ifdef REMAP_HAVE_YAML
  assert_shape(3, "- topology: t\n  ring:\n    rings:\n      - ring: a\n        nodes: n[1,0,2]",
               "(1 0 2)");
  assert_shape(6,
               "- topology: t\n  torus3d:\n    toruses:\n      - name: p\n"
               "        dims: {x: 3, y: 2, z: 1}\n        nodes: n[0-5]\n"
               "        placements:\n          - dims: {x: 1, y: 1, z: 1}",
               "(0 1 2 5 4 3)");
  assert_shape(
      4,
      "- topology: t\n  torus3d:\n    toruses:\n      - name: p\n"
      "        dims: {x: 2, y: 2, z: 1}\n        regions:\n"
      "          - {anchor: {x: 1, y: 0, z: 0}, dims: {x: 1, y: 2, z: 1}, nodes: 'n[0-1]'}\n"
      "          - {anchor: {x: 0, y: 0, z: 0}, dims: {x: 1, y: 2, z: 1}, nodes: 'n[2-3]'}",
      "(2 0 1 3)");
#endif
}

static void each_step_through_a_torus_is_one_cable(void **state)
{
  (void)state;
  for (int shape = 0; shape < 64; shape++) {
    const int x = 1 + shape % 4, y = 1 + shape / 4 % 4, z = 1 + shape / 16, hosts = x * y * z;
    char text[80];
    (void)snprintf(text, sizeof text, "TorusName=p Dims=%dx%dx%d Nodes=n[0-%d]", x, y, z,
                   hosts - 1);
    MACHINE machine = input_machine(hosts, ONE_CORE, "network", text);
    int from_root[64];
    machine_list_ranks_from(&machine, machine.rank_at[hosts / 2], from_root);
    for (int i = 1; i < hosts; i++) {
      const int a = machine.rank_at[i - 1], b = machine.rank_at[i];
      assert_int_equal(from_root[i], machine.rank_at[(hosts / 2 + i) % hosts]);
      assert_int_equal(abs(a % x - b % x) + abs(a / x % y - b / x % y) + abs(a / x / y - b / x / y),
                       1);
    }
  }
}

static void assert_rate(struct rate rate, double value, enum source source)
{
  assert_true(rate.value > 0.999999 * value && rate.value < 1.000001 * value);
  assert_int_equal(rate.source, source);
}

/* What the model takes for the link above the node that is `height` above rank 0. */
static double bandwidth_above(const struct machine *machine, int height, const char *list)
{
  AUTO(settings_destroy) struct settings settings = test_settings(list);
  const struct links links = links_from_settings(&settings);
  int node = machine->leaf_of[0];
  while (height-- > 0)
    node = machine_node(machine, node).parent;
  return (double)(long long)(1 / links_seconds_per_byte(&links, machine, node) + 0.5);
}

/* ibnetdiscover wrote the file for ibsim's model of two pods, whose cables all carry 1 GB/s. */
static void a_fat_tree_becomes_leaves_and_pods(void **state)
{
  (void)state;
#define PODS ONE_CORE "hosts=n[0-11]; network=" TEST_DATA "/pods.ibnetdiscover"
  MACHINE machine = test_machine(12, PODS);
  assert_string_equal(input_shape(&machine), "(((0 4 8) (1 5 9)) ((2 6 10) (3 7 11)))");
  assert_rate(machine.rates[RATE_LINK_BANDWIDTH], 1e9, SOURCE_IBNETDISCOVER);
  assert_true(bandwidth_above(&machine, 0, "") == 1e9 && bandwidth_above(&machine, 1, "") == 2e9);
  assert_true(bandwidth_above(&machine, 2, "") == 2e9);
#define SET "link-bandwidth=12.5GB/s; uplink-bandwidth=3GB/s"
  MACHINE set = test_machine(12, PODS ";" SET);
  assert_rate(set.rates[RATE_LINK_BANDWIDTH], 12.5e9, SOURCE_SETTING);
  assert_true(bandwidth_above(&set, 0, SET) == 12.5e9 && bandwidth_above(&set, 1, SET) == 3e9);
}

/* Each host has a port on two rails, and each leaf one cable to a spine with an aggregation node.
 */
static void rails_add_up(void **state)
{
  (void)state;
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  assert_success(text_append(
      &text, "ibwarn: something\nvendid=0x2c9\nSwitch 8 \"S-9\" # \"top\"\n"
             "[9] \"H-f\"[1](f) # \"Mellanox Technologies Aggregation Node\" lid 1 4xHDR\n"));
  for (int leaf = 0; leaf < 4; leaf++)
    assert_success(text_append(&text, "[%d] \"S-%d\"[3] # \"leaf\" lid 1 4xHDR\n", leaf + 1, leaf));
  for (int leaf = 0; leaf < 4; leaf++)
    assert_success(text_append(&text,
                               "Switch 8 \"S-%d\" # \"leaf\"\n"
                               "[1] \"H-1\"[1](1) # \"n%d mlx5_0\" lid 1 2xHDR\n[2] \"H-2\"[1](2) "
                               "# \"n%d mlx5_0\" lid 1 2xHDR\n"
                               "[3] \"S-9\"[1] # \"top\" lid 1 4xHDR\n",
                               leaf, leaf % 2, leaf % 2 + 2));
  MACHINE machine = input_machine(4, ONE_CORE "hosts=n[0-3]", "network", text.text);
  assert_string_equal(input_shape(&machine), "((0 2) (1 3))");
  assert_true(bandwidth_above(&machine, 0, "") == 25e9 && bandwidth_above(&machine, 1, "") == 50e9);
  assert_int_equal(machine.switch_count, 3);
}

static void the_probes_first_format_is_read_and_written(void **state)
{
  (void)state;
  AUTO_FREE char *text = NULL;
  assert_success(text_read_file(TEST_DATA "/network-1.txt", TEXT_FILE_LIMIT, &text));
  MACHINE machine = input_machine(4, ONE_CORE "hosts=n[0-3]; link-latency=1us", "network", text);
  assert_string_equal(input_shape(&machine), "((0 3) 2 1)");
  assert_rate(machine.rates[RATE_MESSAGE_OVERHEAD], 900e-9, SOURCE_FILE);
  assert_rate(machine.rates[RATE_LINK_LATENCY], 1e-6, SOURCE_SETTING);
  assert_true(bandwidth_above(&machine, 0, "") == 11.9e6 &&
              bandwidth_above(&machine, 1, "") == 12.1e6);

  AUTO(network_destroy) struct network network = {0};
  AUTO(text_buffer_destroy) struct text_buffer again = {0};
  AUTO_FREE char *copy = memory_copy_text(text);
  assert_success(network_parse("file", copy, &network));
  assert_success(network_write(&network, &again));
  assert_string_equal(again.text, text);
}

static void saved_and_selected_machines_keep_their_rates(void **state)
{
  (void)state;
  MACHINE machine = test_machine(12, PODS "; link-latency=3us");
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  assert_success(machine_write(&machine, &text));
  MACHINE saved = input_machine(0, "", "machine", text.text);
  MACHINE part = {0};
  assert_success(machine_select(&saved, 3, (const int[]){0, 4, 1}, &part));
  assert_true(bandwidth_above(&part, 0, "") == 1e9 && bandwidth_above(&part, 1, "") == 2e9);
  assert_int_equal(part.switch_source, SOURCE_IBNETDISCOVER);
  assert_rate(part.rates[RATE_LINK_LATENCY], 0.5e-6, SOURCE_ASSUMED);

  MACHINE third = input_machine(
      0, "", "machine",
      "remap-machine 3\nsize 2 2 1 0\nswitch leaf -1 0 1 unknown\nhost a -1 0 1 0\nhost b -1 0 0 "
      "1\n"
      "note\nnote\nswitches slurm\nlink-bandwidth 50GB/s sysfs\nuplink-bandwidth 1GB/s setting\n"
      "link-latency 2us probe\nmessage-overhead 200ns assumed\nnote unsure\nend\n");
  assert_string_equal(input_shape(&third), "(1 0)");
  assert_rate(third.rates[RATE_LINK_LATENCY], 2e-6, SOURCE_PROBE);
  assert_rate(third.rates[RATE_UPLINK_BANDWIDTH], 100e9, SOURCE_ASSUMED);
  assert_string_equal(third.notes[NOTE_PROBE], "unsure");
}

static void faults_name_file_line_and_cause(void **state)
{
  (void)state;
  const char *const cases[][2] = {
      {"RingName=a Nodes=n1\nBlockName=b Nodes=n2",
       "input:2: the file describes both rings and blocks"},
      {"TorusName=a Dims=2x0x1 Nodes=n1", "input:1: expected Dims such as"},
      {"TorusName=a Nodes=n1", "input:1: expected Dims such as"},
      {"vendid=0x0\nSwitch 8 \"S-1\"\n[1] \"H-1\"[1]", "input:3: expected a port's peer"},
      {"vendid=0x0\nSwitch 8 \"S-1\"\n[1] \"S-2\"[1] # \"\"", "S-2, which has no record"},
      {"vendid=0x0\nSwitch 8 \"S-1\"\n[1] \"H-1\"[1] # \"localhost HCA-1\"", "--node-name-map"},
      {"CA 0 1 0x17 4x SDR - SW 0 3 0x03 ( 'n1' - 'leaf' )", "ibnetdiscover --ports"},
      {"remap-network 2\nend", "input:1: its format, version 2, is newer"},
      {"remap-network 1\nhost a -", "cut short"},
      {"remap-network 1\nhost a s\nend", "input:2: no earlier line defines switch s"},
      {"remap-network 1\nhost a -\nhost A -\nend", "input:3: A is listed twice"},
      {"remap-network 1\nlink-bandwith 1GB/s\nend", "did you mean 'link-bandwidth'"},
      {"remap-network 1\nlink-bandwidth 12,5GB/s\nend", "input:2: expected a rate"},
#ifdef REMAP_HAVE_YAML
      {"- torus3d: {toruses: [{name: a, dims: {x: 2, y: 2, z: 1}, nodes: 'n[1-3]'}]}",
       "3 nodes cannot fill dims of 2x2x1"},
      {"- torus3d: {toruses: [{name: a, dims: {x: 2, y: 2}, nodes: n}]}", "dims needs 'z'"},
#endif
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_failure(input_refusal(1, ONE_CORE, "network", cases[i][0]), ERROR_INFO_VALUE,
                   cases[i][1]);
}

/* ---- What hosts tell ------------------------------------------------------------------------- */

/* The tree of four hosts, a to d. Each text is "NODE ADDRESS PATTERN", or a part of it. */
static void assert_told(const char *const texts[4], const int cabinets[4], const char *file,
                        enum source source, const char *shape)
{
  AUTO(network_destroy) struct network network = {0};
  MACHINE machine = {0};
  struct host_hints hints[4];
  char words[4][3][64] = {{""}};
  assert_success(draft_create(4, 4, &machine));
  for (int host = 0; host < 4; host++) {
    machine.host_of[host] = host;
    assert_success(draft_copy_name((char[]){(char)('a' + host), '\0'}, &machine.host_names[host]));
    (void)sscanf(texts[host], "%63s %63s %63s", words[host][0], words[host][1], words[host][2]);
    hints[host] = (struct host_hints){cabinets ? cabinets[host] : -1,
                                      0,
                                      machine.host_names[host],
                                      words[host][0],
                                      words[host][1],
                                      words[host][2]};
  }
  AUTO_FREE char *text = file ? memory_copy_text(file) : NULL;
  if (file)
    assert_success(network_parse("file", text, &network));
  assert_success(hints_drop_inherited(4, hints));
  assert_success((file ? hints_add_aliases : hints_make_network)(4, hints, &network));
  assert_success(network_attach(&network, &machine));
  assert_success(draft_finish(&machine));
  assert_string_equal(input_shape(&machine), shape);
  assert_int_equal(machine.switch_source, source);
}

#define FOUR(...) ((const char *const[]){__VA_ARGS__})

static void addresses_give_switches_rings_and_tori(void **state)
{
  (void)state;
  assert_told(FOUR("q0 t.l0.q0", "q1 t.l1.q1", "q2 t.l0.q2", "q3 t.l1.q3"), NULL, NULL,
              SOURCE_SLURM, "((0 2) (1 3))");
  assert_told(FOUR("a r:2.a ring:position.node", "b r:0.b", "c r:10.c", "d r:1.d"), NULL, NULL,
              SOURCE_SLURM, "(1 3 0 2)");
  assert_told(FOUR("a p:0:1:5.a torus:x:y:z.node", "b p:1:0:5.b", "c p:0:0:5.c", "d p:1:1:5.d"),
              NULL, NULL, SOURCE_SLURM, "(2 1 3 0)");
  assert_told(FOUR("a s:1.a switch.node", "b s:2.b switch.node", "c s:1.c switch.node",
                   "d s:2.d switch.node"),
              NULL, NULL, SOURCE_SLURM, "((0 2) (1 3))");
  assert_told(FOUR("q0", "q1", "q2", "q3"), NULL,
              "SwitchName=x Nodes=q[0,3]\nSwitchName=y Nodes=q[1,2]", SOURCE_FILE, "((0 3) (1 2))");
}

static void inherited_variables_count_for_nothing(void **state)
{
  (void)state;
  assert_told(FOUR("q0 l0.q0", "q0 l0.q0", "q2 l1.q2", "q3 l1.q3"), NULL, NULL, SOURCE_SLURM,
              "(0 1 (2 3))");
  assert_told(FOUR("a l0.a", "a l0.a", "c l1.c", "d l0.d"), NULL, NULL, SOURCE_SLURM,
              "((0 3) 1 2)");
}

static void cabinets_count_where_slurm_tells_nothing(void **state)
{
  (void)state;
  const int cabinets[] = {1000, 1001, 1001, 1000};
  assert_told(FOUR("", "", "", ""), cabinets, NULL, SOURCE_XNAME, "((0 3) (1 2))");
  assert_told(FOUR("a s.a", "b s.b", "c s.c", "d s.d"), cabinets, NULL, SOURCE_XNAME,
              "((0 3) (1 2))");
  assert_told(FOUR("a s.a", "b s.b", "c t.c", "d t.d"), cabinets, NULL, SOURCE_SLURM,
              "((0 1) (2 3))");
}

static char root[PATH_MAX / 2];

static void put(const char *folder, const char *file, const char *text)
{
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s/%s", root, folder, file);
  for (char *slash = path + strlen(root); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    (void)mkdir(path, 0700);
    *slash = '/';
  }
  assert_success(text_write_file(path, text, strlen(text)));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
  (void)status, (void)type, (void)place;
  return remove(path);
}

static int make_root(void **state)
{
  (void)state;
  (void)snprintf(root, sizeof root, "%s", input_path("root"));
  return mkdir(root, 0700);
}

static int remove_root(void **state)
{
  (void)state;
  return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void an_xname_gives_its_cabinet(void **state)
{
  (void)state;
  static const struct {
    const char *text;
    int cabinet;
  } cases[] = {
      {"x1004c7s3b0n1\n", 1004}, {" X0C0S0B0N0\r\n", 0}, {"x3000c0s19b1n0", 3000},       {"", -1},
      {"nid001\n", -1},          {"x12\n", -1},          {"x99999999999999999999c0", -1}};
  assert_int_equal(system_read_cabinet(root), -1);
  for (int i = 0; i < COUNT_OF(cases); i++) {
    put("etc/cray", "xname", cases[i].text);
    assert_int_equal(system_read_cabinet(root), cases[i].cabinet);
  }
}

static void put_interface(const char *folder, const char *state, const char *speed, bool physical)
{
  put(folder, "operstate", state);
  put(folder, "speed", speed);
  if (physical)
    put(folder, "device/vendor", "0x17db\n");
}

static void put_port(const char *folder, const char *state, const char *rate, const char *layer)
{
  put(folder, "state", state);
  put(folder, "rate", rate);
  put(folder, "link_layer", layer);
}

static void the_fastest_active_ports_add_up(void **state)
{
  (void)state;
  put_interface("sys/class/net/veth0", "up\n", "10000\n", false);
  put_interface("sys/class/net/virtio", "up\n", "-1\n", true);
  assert_true(system_read_link_bandwidth(root) == 0);
  put_interface("sys/class/net/eno1", "up\n", "1000\n", true);
  put_interface("sys/class/net/hsn2", "down\n", "200000\n", true);
  assert_true(system_read_link_bandwidth(root) == 125e6);
  put_interface("sys/class/net/hsn0", "up\n", "200000\n", true);
  put_interface("sys/class/net/hsn1", "up\n", "200000\n", true);
  put_port("sys/class/infiniband/roce/ports/1", "4: ACTIVE\n", "200 Gb/sec (4X HDR)\n",
           "Ethernet\n");
  put_port("sys/class/infiniband/old/ports/1", "1: DOWN\n", "10 Gb/sec (4X SDR)\n", "InfiniBand\n");
  assert_true(system_read_link_bandwidth(root) == 50e9);
  put_port("sys/class/infiniband/old/ports/2", "4: ACTIVE\n", "40 Gb/sec (4X QDR)\n",
           "InfiniBand\n");
  assert_true(system_read_link_bandwidth(root) == 4e9);
  put_port("sys/class/infiniband/a/ports/1", "4: ACTIVE\n", "100 Gb/sec (2X HDR)\n",
           "InfiniBand\n");
  put_port("sys/class/infiniband/b/ports/1", "4: ACTIVE\n", "100 Gb/sec (4X EDR)\n",
           "InfiniBand\n");
  assert_true(system_read_link_bandwidth(root) == 25e9);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blocks_without_sizes_join_in_twos),
      cmocka_unit_test(hosts_stand_in_the_order_of_their_ring_or_torus),
      cmocka_unit_test(each_step_through_a_torus_is_one_cable),
      cmocka_unit_test(a_fat_tree_becomes_leaves_and_pods),
      cmocka_unit_test(rails_add_up),
      cmocka_unit_test(the_probes_first_format_is_read_and_written),
      cmocka_unit_test(saved_and_selected_machines_keep_their_rates),
      cmocka_unit_test(faults_name_file_line_and_cause),
      cmocka_unit_test(addresses_give_switches_rings_and_tori),
      cmocka_unit_test(inherited_variables_count_for_nothing),
      cmocka_unit_test(cabinets_count_where_slurm_tells_nothing),
      cmocka_unit_test_setup_teardown(an_xname_gives_its_cabinet, make_root, remove_root),
      cmocka_unit_test_setup_teardown(the_fastest_active_ports_add_up, make_root, remove_root)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
