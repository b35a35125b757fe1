/* Where the describing settings, host lists, rankfiles and saved machines put ranks. */
#include "base/memory.h"
#include "support/inputs.h"
#include "support/machines.h"
#include "topo/draft.h"
#include "topo/placement/placement.h"
#include "topo/saved.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MACHINE AUTO(machine_destroy) struct machine
#define HOST "topology=pack:2 l3:2 core:2 pu:2;"

/* Checks and destroys a machine. `expected` has HOST.CORE or HOST.FIRST-LAST for each rank. */
static void assert_places(struct machine machine, const char *expected)
{
  AUTO(text_buffer_destroy) struct text_buffer out = {0};
  for (int rank = 0; rank < machine.ranks; rank++) {
    int first = 0;
    int last = 0;
    assert_true(machine_bound_range(&machine, rank, LEVEL_CORE, &first, &last));
    assert_success(text_append(&out, first == last ? "%s%s.%d" : "%s%s.%d-%d", rank ? " " : "",
                               machine.host_names[machine.host_of[rank]], first, last));
  }
  assert_string_equal(out.text, expected);
  machine_destroy(&machine);
}

static void ranks_are_distributed_as_launchers_do(void **state)
{
  (void)state;
  const char *const cases[][2] = {
      {HOST, "n0.0 n0.1 n0.2 n0.3 n0.4"},
      {HOST "map-by=l3cache", "n0.0 n0.2 n0.4 n0.6 n0.1"},
      {HOST "map-by=Package", "n0.0 n0.4 n0.1 n0.5 n0.2"},
      {"topology=numa:3 core:2; map-by=numa", "n0.0 n0.2 n0.4 n0.1 n0.3"},
      {HOST "hosts=2", "n0.0 n0.1 n0.2 n1.0 n1.1"},
      {HOST "hosts=9", "n0.0 n1.0 n2.0 n3.0 n4.0"},
      {HOST "hosts=2; map-by=node", "n0.0 n1.0 n0.1 n1.1 n0.2"},
      {HOST "hosts=2; map-by=block:cyclic", "n0.0 n0.4 n0.1 n1.0 n1.4"},
      {HOST "hosts=2; map-by=cyclic:cyclic", "n0.0 n1.0 n0.4 n1.4 n0.1"},
      {HOST "hosts=2; map-by=plane=2", "n0.0 n0.1 n1.0 n1.4 n0.4"},
      {HOST "ranks-per-host=2", "n0.0 n0.1 n1.0 n1.1 n2.0"},
      {HOST "cpus-per-rank=3", "n0.0-2 n0.3-5 n1.0-2 n1.3-5 n2.0-2"},
      {HOST "cpus-per-rank=2; map-by=package", "n0.0-1 n0.4-5 n0.2-3 n0.6-7 n1.0-1"},
      {HOST "hosts=r[1-2]n[09-10],x", "r1n09.0 r1n10.0 r2n09.0 r2n10.0 x.0"},
      {HOST "hosts=a:1,b[1,3]:2; map-by=node", "a.0 b1.0 b3.0 b1.1 b3.1"},
      {HOST "hosts=a,b,A,c,a", "a.0 a.1 a.2 b.0 c.0"},
      {HOST "hosts=a,b,b,a,c,d; map-by=seq", "a.0 b.0 b.1 a.1 c.0"},
      {HOST "hosts=a:2,b,a:2; map-by=arbitrary", "a.0 a.4 b.0 a.1 a.5"},
      {HOST "hosts=a,b,a; map-by=seq; ranks-per-host=2", "a.0 a.1 b.0 b.1 a.2"},
      {HOST "hosts=a,b,b; map-by=seq; oversubscribe=on", "a.0 b.0 b.1 a.1 b.2"},
      /* What Open MPI 4 and 5 display for these, and what Slurm binds. */
      {HOST "map-by=ppr:2:socket", "n0.0 n0.1 n0.4 n0.5 n1.0"},
      {HOST "hosts=3; map-by=ppr:2:node", "n0.0 n0.1 n1.0 n1.1 n2.0"},
      {HOST "hosts=a:8,b:8,c:8; map-by=ppr:1:package:PE=2", "a.0-1 a.4-5 b.0-1 b.4-5 c.0-1"},
      {HOST "map-by=socket:PE=2", "n0.0-1 n0.4-5 n0.2-3 n0.6-7 n1.0-1"},
      {HOST "map-by=package:pe=3", "n0.0-2 n0.4-6 n1.0-2 n1.4-6 n2.0-2"},
      {HOST "map-by=package:fill", "n0.0 n0.1 n0.2 n0.4 n0.5"},
      {HOST "map-by=hwthread", "n0.0 n0.0 n0.1 n0.1 n0.2"},
      {HOST "hosts=2; map-by=node:PE=2", "n0.0-1 n1.0-1 n0.2-3 n1.2-3 n0.4-5"},
      {"topology=core:2; hosts=1; map-by=core:OVERSUBSCRIBE", "n0.0 n0.1 n0.0 n0.1 n0.0"},
      {HOST "map-by=block:block:block", "n0.0 n0.1 n0.2 n0.3 n0.4"},
      {HOST "hosts=2; map-by=*:block", "n0.0 n0.1 n0.2 n1.0 n1.1"},
      {HOST "hosts=2; map-by=block:*,Pack", "n0.0 n0.4 n0.1 n0.5 n0.2"},
      {HOST "hosts=2; map-by=cyclic:fcyclic", "n0.0 n1.0 n0.4 n1.4 n0.1"},
      {HOST "map-by=block:fcyclic; cpus-per-rank=2", "n0.0-4 n0.1-5 n0.2-6 n0.3-7 n1.0-4"},
      {"topology=core:2; hosts=1; oversubscribe=on", "n0.0 n0.1 n0.0 n0.1 n0.0"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_places(test_machine(5, cases[i][0]), cases[i][1]);
  assert_places(input_machine(4, HOST, "hosts", "# mine\r\na SLOTS=1 max_slots=9\r\n\r\nb:2\r\nc"),
                "a.0 b.0 b.1 c.0");
}

static void host_files_give_slots_in_several_ways(void **state)
{
  (void)state;
  const char *const files[] = {"a 1\nb\t 3\n",
                               "\"a\"\n'b'\n\"b\"\nb\n",
                               "a slots = 1\n\"b\":3",
                               "a max_slots=1\nb max-slots=3",
                               "me@a slots=1\nme@b count=2 port=22\nb slots=1",
                               "a\nb*3",
                               "a 1 b 3\n",
                               "1*a\n3*b",
                               "a:1 ifhn=x\nb:3 binding=user:0,1,2 user=me",
                               "a 1 all.q@a UNDEFINED\nb 3 all.q@b 0,0:0,1:0,2",
                               "a\nb\nb.x.org\nB.x.org"};
  assert_places(test_machine(3, HOST "hosts=a 1 b 2"), "a.0 b.0 b.1");
  assert_places(test_machine(3, HOST "hosts=a.x,a.y,a"), "a.x.0 a.x.1 a.y.0");
  for (int i = 0; i < COUNT_OF(files); i++)
    assert_places(input_machine(4, HOST, "hosts", files[i]), "a.0 b.0 b.1 b.2");
  const char *const cases[][2] = {
      {"a\nb 4 c", "input:2: '4' is not a host's name; give slots as"},
      {"a slots=4 max_slots=2", "input:1: slots=4 is above max_slots=2"},
      {"a\n^b", "input:2: '^b' is not a host's name"},
      {"{\"hosts\": []}", "this is JSON, which remap does not read as a host file"},
      {"rank 0=a slot=0", "this is a rankfile"},
      {"a,4", "input:1: '4' is not a host's name"},
      {"a;4", "input:1: 'a;4' is not a host's name"},
      {"a 0", "input:1: '0' is not a number of slots"},
      {"a:2 4", "input:1: the slots of 'a:2' are given twice"},
      {"a 1048576\na", "input:2: host a has more slots than the limit"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_failure(input_refusal(1, HOST, "hosts", cases[i][0]), ERROR_INFO_VALUE, cases[i][1]);
}

static void a_seed_gives_its_own_shuffle_of_the_same_seats(void **state)
{
  (void)state;
  MACHINE one = test_machine(64, HOST "map-by=random:1");
  MACHINE again = test_machine(64, HOST "map-by=random:1");
  MACHINE two = test_machine(64, HOST "map-by=random:2");
  assert_memory_equal(one.rank_at, again.rank_at, 64 * sizeof(int));
  assert_memory_not_equal(one.rank_at, two.rank_at, 64 * sizeof(int));
  assert_true(one.hosts == 8 && !one.notes[NOTE_SHARED_CORES] && !one.notes[NOTE_UNEVEN_HOSTS]);
}

static void impossible_placements_are_refused(void **state)
{
  (void)state;
  const char *const cases[][2] = {
      {HOST "hosts=1", "has 8 cores, too few for 9 ranks of 1 core;"},
      {HOST "cpus-per-rank=9", "too few for 1 rank of 9 cores;"},
      {HOST "hosts=a:4,b:4", "do not fit the 8 slots"},
      {HOST "hosts=0", "setting hosts: '0' is not a count"},
      {HOST "hosts=a:x", "'x' is not a number of slots"},
      {HOST "hosts=n[3-1]", "bad host list"},
      {HOST "hosts=n[1-3", "bad host list"},
      {HOST "hosts=n[0-9999]m[0-9999]", "limit of 1048576"},
      {HOST "map-by=seq", "the hosts setting, which is not given"},
      {HOST "hosts=a,b,a; map-by=seq", "do not fit the 3 slots of 2 hosts"},
      {HOST "map-by=pakage", "did you mean 'package'"},
      {HOST "map-by=socket:span", "but not 'span'"},
      {HOST "map-by=ppr:2", "is not ppr:N:OBJECT"},
      {HOST "map-by=ppr:5:socket", "too few for 9 ranks"},
      {HOST "map-by=block:plane", "'plane' is not valid here"},
      {HOST "map-by=core:PE=2; cpus-per-rank=3", "PE=2 contradicts cpus-per-rank"},
      {HOST "map-by=random:x", "random:SEED"},
      {HOST "map-by=node; rankfile=x", "map-by cannot be set"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_failure(input_refusal(9, cases[i][0], NULL, NULL), ERROR_INFO_VALUE, cases[i][1]);
  assert_failure(input_refusal(0, HOST, NULL, NULL), ERROR_ARG, "not 0");
}

static void too_many_slots_are_counted_truly(void **state)
{
  (void)state;
  AUTO(settings_destroy)
  struct settings settings = test_settings(HOST "hosts=100; ranks-per-host=1000000");
  int ranks = 0;
  assert_failure(placement_count_slots(&settings, &ranks), ERROR_ARG, "have 100000000 slots");
}

static void a_file_is_not_taken_for_a_host(void **state)
{
  (void)state;
  char folder[4096];
  input_write("hostfile", "a\n");
  assert_non_null(getcwd(folder, sizeof folder));
  assert_int_equal(chdir(input_path(".")), 0);
  assert_failure(input_refusal(1, HOST "hosts=hostfile", NULL, NULL), ERROR_INFO_VALUE,
                 "write 'file:hostfile'");
  assert_places(test_machine(1, HOST "hosts=file:hostfile"), "a.0");
  assert_places(test_machine(1, HOST "hosts=./hostfile"), "a.0");
  assert_places(test_machine(1, HOST "hosts=hostfile,"), "hostfile.0");
  assert_int_equal(chdir(folder), 0);
}

static void rankfiles_place_each_rank(void **state)
{
  (void)state;
  assert_places(input_machine(0, HOST "hosts=x,y", "rankfile",
                              "\xEF\xBB\xBF# mine\r\nrank 1=b slot=1:0-2\r\n\r\n"
                              "RANK 0 = a  Slot = 3 # note\r\nrank 2=+n1 slot=1:*\r\n"
                              "rank 3=A slot=0:1,2;1:0\r\nrank 4=me@b\r\nrank 5=b slot=1,6"),
                "a.3 b.4-6 y.4-7 a.1-4 b.0-7 b.1-6");
  const char *const cases[][2] = {
      {"rank 0=a slot=0\nrank 0=a slot=1", "input:2: rank 0 was already placed on line 1"},
      {"rank 0=a slot=0\nrank 2=a slot=1", "no line places rank 1"},
      {"rank 0=a slot=0", "places 1 rank, but the job has 2"},
      {"\nrank 0=a slot=8", "input:2: there is no core 8; the last is 7"},
      {"rank 0=a slot=2:0", "no package 2"},
      {"rank 0=a slot=1:4", "the last is 3"},
      {"rank 0=a slot=p0:1", "input:1: bad slot"},
      {"rank 0=a slot=1 2", "input:1: bad slot"},
      {"rank 0= slot=1", "no host"},
      {"a slots=4", "this is a host file, which remap does not read as a rankfile"},
      {"rank: 0: { host: 1; cpu: {0-3} }", "this is a resource file of jsrun"},
      {"a", "input:1: expected 'rank N=HOST"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_failure(input_refusal(2, HOST, "rankfile", cases[i][0]), ERROR_INFO_VALUE, cases[i][1]);
}

static void scattered_bindings_get_a_note(void **state)
{
  (void)state;
  MACHINE whole = input_machine(0, HOST, "rankfile",
                                "rank 0=a slot=2,0,1\nrank 1=b slot=0:3;1:0\nrank 2=c slot=0-1:*");
  assert_null(whole.notes[NOTE_WIDENED]);
  MACHINE machine = input_machine(0, HOST, "rankfile",
                                  "rank 0=a slot=0-7\nrank 1=b slot=0,2\nrank 2=c slot=0-1:1");
  assert_int_equal(machine.bindings[1].skipped_cores, 1);
  assert_int_equal(machine.bindings[2].skipped_cores, 3);
  AUTO(text_buffer_destroy) struct text_buffer saved = {0};
  assert_success(machine_write(&machine, &saved));
  MACHINE back = input_machine(0, "", "machine", saved.text);
  assert_non_null(strstr(back.notes[NOTE_WIDENED], "2 of 3 ranks skip cores (first: rank 1)"));
}

static void a_saved_machine_reads_back_the_same(void **state)
{
  (void)state;
  MACHINE machine = test_machine_random(50, 3);
  assert_success(draft_note(&machine, NOTE_UNKNOWN_HOSTS, "lacks #1"));
  char list[1024];
  AUTO(text_buffer_destroy) struct text_buffer saved = {0};
  assert_success(machine_write(&machine, &saved));
  assert_success(text_write_file(input_path("saved"), saved.text, saved.length));
  (void)snprintf(list, sizeof list, "machine=%s", input_path("saved"));
  MACHINE back = test_machine(0, list);
  assert_int_equal(back.node_count, machine.node_count);
  for (int index = 0; index < back.node_count; index++) {
    const struct machine_node read = machine_node(&back, index),
                              written = machine_node(&machine, index);
    assert_memory_equal(&read, &written, sizeof read);
  }
  assert_memory_equal(back.rank_at, machine.rank_at, 50 * sizeof(int));
  assert_memory_equal(back.bindings, machine.bindings, 50 * sizeof *back.bindings);
  assert_string_equal(back.notes[NOTE_UNKNOWN_HOSTS], "lacks #1");
  assert_failure(input_refusal(1, "", "machine", "remap-machine 2"), ERROR_INFO_VALUE, "again");
  assert_failure(input_refusal(1, "", "machine", "remap-machine 99"), ERROR_INFO_VALUE, "newer");
}

static void each_version_of_a_saved_machine_opens(void **state)
{
  (void)state;
#define RATES                                                                                      \
  "switches slurm\n"                                                                               \
  "link-bandwidth 50GB/s sysfs\n"                                                                  \
  "uplink-bandwidth 100GB/s assumed\n"                                                             \
  "link-latency 2us probe\n"                                                                       \
  "message-overhead 1us setting\n"                                                                 \
  "note\n"
#define SAVED(version, mark, rates)                                                                \
  "remap-machine " version "\nsize 1 1 0 1\nhardware 3 2 0\nobject -1 32 0\nobject 0 1 0\n"        \
  "object 0 1 0\ncpu 0 1 0 -1 -1 -1 -1" mark "\ncpu 1 2 1 -1 -1 -1 -1\nhost a 0 -1 0 0:1-1\n"      \
  "note\nnote\n" rates "end\n"
  const char *const files[] = {SAVED("1", "", ""), SAVED("3", " disallowed", RATES)};
  for (int i = 0; i < COUNT_OF(files); i++) {
    const struct machine machine = input_machine(0, "", "machine", files[i]);
    assert_int_equal(machine.hardware->cpus[0].disallowed, i == 1);
    assert_places(machine, "a.1");
  }
}

static void a_damaged_saved_machine_is_refused_or_valid(void **state)
{
  (void)state;
  MACHINE machine = test_machine_random(9, 5);
  AUTO(text_buffer_destroy) struct text_buffer whole = {0};
  assert_success(machine_write(&machine, &whole));
  static const char damage[] = "\0 0137-";
  for (size_t at = 0; at + 1 < whole.length; at++)
    for (size_t i = 0; i + 1 < sizeof damage; i++) {
      AUTO_FREE char *text = memory_copy_text(whole.text);
      MACHINE draft = {0};
      text[at] = damage[i];
      const int error = draft_parse("file", text, &draft);
      if (error || !damage[i]) {
        assert_failure(error, ERROR_INFO_VALUE, "file");
        continue;
      }
      assert_success(draft_keep_ranks(&draft, draft.ranks, NULL));
      assert_success(draft_finish(&draft));
      assert_success(!machine_is_valid(&draft));
    }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ranks_are_distributed_as_launchers_do),
      cmocka_unit_test(host_files_give_slots_in_several_ways),
      cmocka_unit_test(a_seed_gives_its_own_shuffle_of_the_same_seats),
      cmocka_unit_test(impossible_placements_are_refused),
      cmocka_unit_test(too_many_slots_are_counted_truly),
      cmocka_unit_test(a_file_is_not_taken_for_a_host),
      cmocka_unit_test(rankfiles_place_each_rank),
      cmocka_unit_test(scattered_bindings_get_a_note),
      cmocka_unit_test(a_saved_machine_reads_back_the_same),
      cmocka_unit_test(each_version_of_a_saved_machine_opens),
      cmocka_unit_test(a_damaged_saved_machine_is_refused_or_valid)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
