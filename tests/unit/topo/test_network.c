/* Every way to describe the switches. */
#include "base/memory.h"
#include "support/inputs.h"
#include "support/machines.h"
#include "topo/network/network.h"

#include <stdio.h>
#include <string.h>

#define MACHINE AUTO(machine_destroy) struct machine
#define ONE_CORE "topology=core:1;"

/* Each of these puts n1 and n3 under one switch, and n2 and n4 under another. */
static const char *const two_leaves[] = {
    "SwitchName=a Nodes=n[1,3]\nSwitchName=b Nodes=n2,n4\nSwitchName=top Switches=a,b",
    "\xEF\xBB\xBF# site\r\n\r\nswitchname=a\tNODES=N1,\\\r\n  N3 LinkSpeed=9#x\r\n"
    "Nodes = n2, n4 SwitchName = \"b\"\r\n",
    "SwitchName=s[0] Nodes=n[1,3].site.org\nSwitchName=b Nodes=n[2,4].site.org\n",
    "SwitchName=x Switches=l[0-1]\nSwitchName=y Switches=l[0-1]\n"
    "SwitchName=l0 Nodes=n[1,3]\nSwitchName=l1 Nodes=n[2,4]\nSwitchName=spare Nodes=\n",
    "SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1,3] Switches=(null)\n"
    "SwitchName=b Level=0 LinkSpeed=1 Nodes=n[2,4]\n"
    "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=a,b\n",
    "BlockName=a Nodes=n[1,3]\nBlockName=b Nodes=n[2,4]\nBlockSizes=2",
    "BlockSizes=1,2\nBlockName=a Nodes=n1\nBlockName=b Nodes=n3\nBlockName=c Nodes=n2\n"
    "BlockName=d Nodes=n4\n",
    ",n1,n2,n3,n4\nn1,0,4,2,4\nn2,4,0,4,2\nn3,2,4,0,4\nn4,4,2,4,0\n",
    "Latency\n\nhost;\"n1\";n2;n3;n4;\nn4;3,9;1,05;4,1;-\n;;;\nn1\nn2;4,0\nn3;1,1;3,8\n",
    ";n1;n2;n3;n4\nn1;0.000\nn2;4.000\nn3;2.000;4.000\nn4;4.000;2.000;4.000\n",
    "Latency, in us\nMonday\nby A; B\n,n1,n2,n3,n4\nn1\nn2,4\nn3,2,4\nn4,4,2,4\n",
    "\tn1\tn2\tn3\tn4\nn2\t4\t0\t4\t2\nn1\t0\t4\t2\t4\nn3\t2\t4\t0\t4\nn4\t4\t2\t4\t0\n",
    "n2,host,n1,n3,n4,note\n4,n1,0,2,4,ok\n0,n2,4,4,2,\n4,n3,2,0,4,ok\n2,n4,4,4,0,\n",
    ",n1,n2,n3,n4\nn1,-\nn2,4,-\nn3,2,4,-\nn4,4,2,4,-\n",
    ",n1,n2,n3,n4\nn1,0,0,2,0\nn2,4,0,0,2\nn3,2,4,0,0\nn4,4,2,4,0\n",
    "n1\tn2\tn3\tn4\nn1\t0\t4\t2\t4\nn2\t4\t0\t4\t2\nn3\t2\t4\t0\t4\nn4\t4\t2\t4\t0\n",
#ifdef REMAP_HAVE_YAML
    "---\n- topology: other\n  flat: true\n- topology: t\n  cluster_default: true\n  tree:\n"
    "    switches:\n      - switch: top\n        children: s[1-2]\n"
    "      - switch: s1\n        nodes: n[1,3]\n      - switch: s2\n        nodes: [n2, n4]\n",
    "- topology: b\n  block:\n    block_sizes:\n      - 2\n      - 4\n    blocks:\n"
    "      - block: a\n        nodes: n[1,3]\n      - block: b\n        nodes: n[2,4]\n",
#endif
};

static void all_formats_read_alike(void **state)
{
  (void)state;
  for (int i = 0; i < COUNT_OF(two_leaves); i++) {
    MACHINE machine =
        input_machine(4, ONE_CORE "hosts=n[1-3],n4.site.org", "network", two_leaves[i]);
    assert_string_equal(input_shape(&machine), "((0 2) (1 3))");
    assert_true(!machine.notes[NOTE_UNKNOWN_HOSTS] && !machine.notes[NOTE_TWO_LEAVES]);
  }
}

static void text_that_is_cut_short_does_no_harm(void **state)
{
  (void)state;
  for (int i = 0; i < COUNT_OF(two_leaves); i++)
    for (size_t length = 0; length < strlen(two_leaves[i]); length++) {
      AUTO_FREE char *text = NULL;
      AUTO(network_destroy) struct network network = {0};
      assert_success(text_decode("file", two_leaves[i], length, &text));
      const int error = network_parse("file", text, &network);
      if (error)
        assert_failure(error, ERROR_INFO_VALUE, "file:");
    }
}

static void hosts_come_from_the_file_unless_named(void **state)
{
  (void)state;
  MACHINE all = input_machine(4, ONE_CORE, "network", two_leaves[0]);
  assert_string_equal(input_shape(&all), "((0 1) (2 3))");
  assert_string_equal(all.host_names[1], "n3");
  MACHINE some = input_machine(4, "topology=core:4; hosts=2", "network", two_leaves[0]);
  assert_true(some.hosts == 2 && !(machine_levels(&some) & LEVEL_BIT(LEVEL_SWITCH)));
  assert_failure(input_refusal(5, ONE_CORE, "network", two_leaves[0]), ERROR_INFO_VALUE,
                 "needs 5 hosts");
}

static void oddities_become_notes(void **state)
{
  (void)state;
  MACHINE machine = input_machine(5, ONE_CORE "hosts=n[1-4],stray", "network",
                                  "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[2-4]\n"
                                  "SwitchName=top Switches=a,b");
  assert_string_equal(input_shape(&machine), "(((0 1) (2 3)) 4)");
  assert_non_null(strstr(machine.notes[NOTE_UNKNOWN_HOSTS], "stray"));
  assert_non_null(strstr(machine.notes[NOTE_TWO_LEAVES], "n2 keeps a"));
}

static void a_matrix_without_clusters_still_gives_an_order(void **state)
{
  (void)state;
  MACHINE line = input_machine(4, ONE_CORE, "network", "-,a,b,c,d\na\nb,3\nc,1,2\nd,2,1,1\n");
  assert_string_equal(input_shape(&line), "(0 2 3 1)");
}

static void numbers_may_name_hosts(void **state)
{
  (void)state;
  MACHINE machine = input_machine(3, ONE_CORE, "network", ",0,1,2\n0,0,4,2\n1,4,0,4\n2,2,4,0\n");
  assert_string_equal(input_shape(&machine), "((0 2) 1)");
}

static void faults_name_file_line_and_cause(void **state)
{
  (void)state;
  const char *const cases[][2] = {
      {"# nothing\n", "describes no network"},
      {"hello", "input:1: expected Key=value"},
      {"\nSwitchName=a Node=n1", "input:2: unknown key 'Node'; did you mean 'Nodes'?"},
      {"SwitchName=a Nodes=n1 n2", "input:1: expected Key=value"},
      {"SwitchName=a Nodes=n1\nSwitchName=A Nodes=n2", "input:2: A was already defined on line 1"},
      {"SwitchName=t Switches=a,b\nSwitchName=a Nodes=n1", "input:1: switch b is listed but never"},
      {"SwitchName=a Switches=b\nSwitchName=b Switches=a,c\nSwitchName=c Nodes=n", "form a loop"},
      {"SwitchName=a Nodes=n1 Switches=b", "both switches and nodes"},
      {"SwitchName=a Nodes=n[1-99999999999]", "input:1: host list"},
      {"SwitchName=a Nodes=n[1-", "input:1: bad host list"},
      {"SwitchName=a Nodes=n1\nBlockName=b Nodes=n2", "input:2: the file describes both"},
      {"BlockName=b Nodes=n2\nBlockSizes=4,6", "input:2: block size 6 is not a multiple of 4"},
      {"Include other.conf", "Include is not followed"},
      {",a,b\na,0,x\nb,1,0", "input:2: 'x' in column 3"},
      {";a;b\na;0;1.000\nb;900;0", "input:2: the mark in '1.000'"},
      {"0,2,4\n2,0,4\n4,4,0", "input:1: no host names"},
      {",2,4\n2,,4\n4,4,", "input:1: no host names"},
      {"-,2,4\n2,-,4\n4,4,-", "input:1: no host names"},
      {"a,0,1\nb,1,0", "input:1: no host names"},
      {",a,b\nc,0,1\nb,1,0", "input:2: the row starts with 'c'"},
      {",a,b\na,0,-1\nb,1,0", "input:2: '-1'"},
      {",a,b\na,0,1,5\nb,1,0", "input:2: 3 distances for 2 hosts"},
      {",a,b\na,0,1\nc,1,0", "input:3: the row starts with 'c'"},
      {",a,b\na,0,1", "host b has a column but no row"},
      {",a,b\na,0\nb,,0", "input:3: no distance between b and a"},
      {",a,a\na,0,1", "input:1: host a heads two columns"},
#ifdef REMAP_HAVE_YAML
      {"- topology: t\n  tree:\n    switches:\n    - switch: a\n      node: n", "input:5: unknown"},
      {"- topology: t\n  tree: [", "bad YAML"},
      {"- [[[[[[[[[[[[[[[[[[[[", "limit of 16 levels"},
      {"- &a [*a]", "input:1: expected lines of"},
#else
      {"- topology: t", "without libyaml"},
#endif
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_failure(input_refusal(1, ONE_CORE, "network", cases[i][0]), ERROR_INFO_VALUE,
                   cases[i][1]);
}

static void switches_nest_sixteen_deep(void **state)
{
  (void)state;
  AUTO(text_buffer_destroy) struct text_buffer conf = {0};
  assert_success(text_append(&conf, "SwitchName=s0 Nodes=n1\n"));
  for (int height = 1; height < 16; height++)
    assert_success(text_append(&conf, "SwitchName=s%d Switches=s%d\n", height, height - 1));
  MACHINE machine = input_machine(2, ONE_CORE "hosts=n1,n2", "network", conf.text);
  assert_int_equal(machine_levels(&machine) >> LEVEL_SWITCH, 0xFFFF);
  assert_success(text_append(&conf, "SwitchName=s16 Switches=s15\n"));
  assert_failure(input_refusal(1, ONE_CORE, "network", conf.text), ERROR_INFO_VALUE, "limit of 16");
}

static void an_address_counts_only_on_its_own_host(void **state)
{
  (void)state;
  assert_int_equal(network_address_length("s[0-1].l3.n7", "switch.switch.node", "N7.site.org"), 9);
  assert_int_equal(network_address_length("b1.n7.site.org", "block.node", "n7"), 2);
  assert_int_equal(network_address_length("..l3.n7", NULL, "n7"), 4);
  assert_int_equal(network_address_length("s0.l3.n7", "switch.switch.node", "n8"), 0);
  assert_int_equal(network_address_length("n7", "node", "n7"), 0);
  assert_int_equal(network_address_length("n7", "switch.node", "n7"), 0);
}

/* $REMAP_TEST_NETWORKS is a folder of sites' topology.conf files. */
static void real_sites_load(void **state)
{
  (void)state;
  char text[1024];
  AUTO(globfree) glob_t files = input_find("REMAP_TEST_NETWORKS", "*.conf");
  for (size_t i = 0; i < files.gl_pathc; i++) {
    (void)snprintf(text, sizeof text, ONE_CORE "network=%s", files.gl_pathv[i]);
    MACHINE machine = test_machine(800, text);
    assert_true(machine_levels(&machine) & LEVEL_BIT(LEVEL_SWITCH));
    assert_null(machine.notes[NOTE_UNKNOWN_HOSTS]);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(all_formats_read_alike),
      cmocka_unit_test(text_that_is_cut_short_does_no_harm),
      cmocka_unit_test(hosts_come_from_the_file_unless_named),
      cmocka_unit_test(oddities_become_notes),
      cmocka_unit_test(a_matrix_without_clusters_still_gives_an_order),
      cmocka_unit_test(numbers_may_name_hosts),
      cmocka_unit_test(faults_name_file_line_and_cause),
      cmocka_unit_test(switches_nest_sixteen_deep),
      cmocka_unit_test(an_address_counts_only_on_its_own_host),
      cmocka_unit_test(real_sites_load)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
