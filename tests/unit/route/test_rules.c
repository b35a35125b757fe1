#include "route/policy.h"
#include "support/inputs.h"
#include "support/machines.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static int try_policy(int ranks, const char *list, const char *rules, struct policy *policy)
{
  AUTO(settings_destroy) struct settings settings = test_settings(list);
  TRY(settings_set(&settings, SETTING_RULES, input_write("input", rules), ORIGIN_CALLER));
  return policy_create(&settings, ranks, NULL, NULL, policy);
}

static int refusal(const char *rules)
{
  AUTO(policy_destroy) struct policy policy = {0};
  return try_policy(4, "", rules, &policy);
}

struct job {
  int ranks, hosts;
  const char *settings;
};

/* Such as "3 ring": the line that matches, or 0, and the spec. Valid until the next call. */
static const char *match(const char *rules, struct job job, enum collective collective,
                         size_t bytes)
{
  static char answer[128];
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  const struct rule *rule = NULL;
  assert_success(try_policy(job.ranks, job.settings ? job.settings : "", rules, &policy));
  const struct algorithm_spec spec =
      policy_complete(&policy, *policy_spec(&policy, job.hosts, collective, bytes, &rule));
  assert_success(spec_write(&spec, &text));
  snprintf(answer, sizeof answer, "%d %s", rule ? rule->line : 0, text.text);
  return answer;
}

#define assert_match(rules, count, collective, bytes, answer)                                      \
  assert_string_equal(match(rules, (struct job){count, 1, NULL}, collective, bytes), answer)

static void the_first_match_wins_and_ranges_include_their_ends(void **state)
{
  (void)state;
  const char *rules = "remap-rules 1\n"
                      "allreduce ranks=4-8 bytes=0-4K recursive-doubling\n"
                      "bcast bytes=8 native\n"
                      "allreduce hosts=2- ranks=* ring:segment=32K\n"
                      "allreduce bytes=1M- rsa\n";
  assert_match(rules, 4, ALLREDUCE, 4096, "2 recursive-doubling");
  assert_match(rules, 8, ALLREDUCE, 0, "2 recursive-doubling");
  assert_match(rules, 3, ALLREDUCE, 4096, "0 auto");
  assert_match(rules, 9, ALLREDUCE, 4096, "0 auto");
  assert_match(rules, 4, ALLREDUCE, 4097, "0 auto");
  assert_match(rules, 4, ALLREDUCE, (1 << 20) - 1, "0 auto");
  assert_match(rules, 4, ALLREDUCE, 1 << 20, "5 rsa");
  assert_match(rules, 4, ALLREDUCE, (size_t)1 << 40, "5 rsa");
  assert_match(rules, 4, BCAST, 8, "3 native");
  assert_match(rules, 4, BCAST, 9, "0 auto");
  assert_match(rules, 4, REDUCE, 8, "0 auto");
  const struct job two_hosts = {4, 2, NULL};
  assert_string_equal(match(rules, two_hosts, ALLREDUCE, 8), "2 recursive-doubling");
  assert_string_equal(match(rules, two_hosts, ALLREDUCE, 1 << 20), "4 ring:segment=32K");
}

static void settings_outrank_rules_and_fill_their_gaps(void **state)
{
  (void)state;
  const char *rules = "bcast knomial:radix=3\nreduce knomial\n";
  assert_string_equal(match(rules, (struct job){4, 1, "bcast=chain"}, BCAST, 8), "0 chain");
  const struct job job = {4, 1, "radix=5; segment=1K"};
  assert_string_equal(match(rules, job, BCAST, 8), "1 knomial:radix=3:segment=1K");
  assert_string_equal(match(rules, job, REDUCE, 8), "2 knomial:radix=5:segment=1K");
}

static void files_may_be_as_people_save_them(void **state)
{
  (void)state;
  assert_match("\xEF\xBB\xBF# ours\r\n\r\n\tMPI_Reduce_Scatter\tBytes = 1kb-2KiB  Ring#why", 4,
               REDUCE_SCATTER, 1024, "3 ring");
  assert_match("remap-rules 1\nscan chain\nremap-rules 1\nbcast knomial : radix = 4\n", 4, BCAST, 1,
               "4 knomial:radix=4");
  assert_match("", 4, BCAST, 1, "0 auto");
  assert_match("# nothing yet\n", 4, BCAST, 1, "0 auto");
}

static void faults_name_setting_file_line_and_cause(void **state)
{
  (void)state;
  static const char *const cases[][2] = {
      {"\nremap-rules 2\n", "input:2: its format, version 2, is newer"},
      {"broadcast chain", "input:1: 'broadcast' is not a collective"},
      {"mapper none", "'mapper' is not a collective"},
      {"#\nallreduce rign", "input:2: 'rign' is no algorithm for allreduce; did you mean 'ring'?"},
      {"bcast ranks=4", "input:1: the rule ends without an algorithm"},
      {"bcast ranks=", "ranks has no range"},
      {"bcast ranks=-4 chain", "ranks is '-4'"},
      {"bcast ranks=1.5 chain", "ranks is '1.5'"},
      {"bcast bytes=1-lots chain", "bytes is '1-lots'"},
      {"bcast bytes=4K-1K chain", "4K-1K, ends before it starts"},
      {"bcast hosts=1 hosts=2 chain", "hosts is given twice"},
      {"bcast nodes=2 chain", "a rule is COLLECTIVE [ranks=RANGE]"},
      {"bcast knomial radix=4", "ALGORITHM[:PARAMETER=VALUE]"},
      {"alltoallv bytes=1K- pairwise", "could never match"},
      {"bcast ranks=99 knomial:radix=1", "radix is '1'"},
      {"{\"rule_file_version\": 3}",
       "input: this is JSON, which remap does not read as a file of rules"},
      {"rule-file-version-3\n0\n", "input:1: its format, Open MPI's version 3, is newer"},
      {"1\n22\n", "input:2: expected a collective's id, from 0 to 21, not '22'"},
      {"1 2 1 4 2\n0 4 0 0\n", "input:1: this line announces 2 message sizes, but"},
      {"1 2 1 4 1\n0 4 0\n", "input:2: the file ends where a segment size should follow"},
      {"1\n2\n2\n2\n3 # wrong\n0 3 0 0\n1024 4 0 0\n4\n10\n0 3 0 0\n",
       "input:5: this line announces 3 message sizes, but the list has only 2"},
      {"1\n2\n2\n2\n1\n0 3 0 0\n1024 4 0 0\n4\n1\n0 3 0 0\n",
       "input:5: this line announces 1 message size, but the list has more than 1"},
      {"1\n2\n2\n2\n1\n0 3 0 0\n", "input:3: this line announces 2 communicator sizes, but"},
      {"2\n2\n1\n2\n1\n0 3 0 0\n",
       "input:1: this line announces 2 collectives, but the list has only 1"},
      {"1 2 1 4 1\n8 4 0 0\n", "input:2: the first message size is 8"},
      {"1 2 1 4 1\n0 8 0 0\n", "input:2: Open MPI has no algorithm 8 for allreduce"},
      {"1 2 1 4 1\n0 ring 0 0\n", "not 'ring'"},
      {"1 3 1 4 1\n0 4 0 0 64\n", "a fifth column needs rule-file-version-2"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    assert_failure(refusal(cases[i][0]), ERROR_INFO_VALUE, cases[i][1]);
    assert_ptr_equal(strstr(error_message(), "setting rules: /"), error_message());
  }
}

static void there_is_a_limit_on_rules(void **state)
{
  (void)state;
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  for (int i = 0; i < RULES_MOST; i++)
    assert_success(text_append(&text, "scan auto\n"));
  assert_success(refusal(text.text));
  assert_success(text_append(&text, "scan auto\n"));
  assert_failure(refusal(text.text), ERROR_INFO_VALUE, "input:65537: more than the limit");
}

static void open_mpi_takes_the_nearest_size_below(void **state)
{
  (void)state;
  const char *rules = "1 # collectives\n7 # bcast\n2 # sizes\n"
                      "4\n2\n0 6 0 0\n1024 3 0 8192\n"
                      "16\n3\n0 7 8 0# radix 8\n100 0 0 4096\n65536 9 0 4096\n";
  assert_match(rules, 2, BCAST, 1023, "6 binomial");
  assert_match(rules, 15, BCAST, 1024, "7 chain:segment=8K");
  assert_match(rules, 16, BCAST, 99, "10 knomial:radix=8");
  assert_match(rules, 16, BCAST, 1024, "11 auto");
  assert_match(rules, 9999, BCAST, 65536, "12 scatter-allgather");
  assert_match(rules, 16, REDUCE, 8, "0 auto");

  /* It stops at the first size that is too large, even if smaller ones follow. */
  const char *unsorted = "1 2 1 1 3\n0 3 0 0\n1000 4 0 0\n10 6 0 0\n";
  assert_match(unsorted, 4, ALLREDUCE, 999, "2 recursive-doubling");
  assert_match(unsorted, 4, ALLREDUCE, 1000, "4 rsa");
}

static void open_mpi_sizes_mean_what_they_do_there(void **state)
{
  (void)state;
  static const struct {
    int id;
    enum collective collective;
    size_t first; /* our bytes from which a size of 1000 holds, on 6 ranks */
  } cases[] = {{0, ALLGATHER, 167},  {1, ALLGATHERV, 1000},
               {2, ALLREDUCE, 1000}, {3, ALLTOALL, 167},
               {7, BCAST, 1000},     {9, GATHER, 167},
               {11, REDUCE, 1000},   {12, REDUCE_SCATTER, 167},
               {15, SCATTER, 167},   {13, REDUCE_SCATTER_BLOCK, 167}};
  const struct job job = {6, 1, NULL};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    char rules[64];
    snprintf(rules, sizeof rules, "1 %d 1 1 2\n0 0 0 0\n1000 2 0 0\n", cases[i].id);
    assert_int_equal(*match(rules, job, cases[i].collective, cases[i].first - 1), '2');
    assert_int_equal(*match(rules, job, cases[i].collective, cases[i].first), '3');
  }
  const char *scan = "1 14 1 1 2\n0 1 0 0\n48 2 0 0\n";
  assert_match(scan, 5, SCAN, 1 << 20, "2 chain");
  assert_match(scan, 6, SCAN, 1, "3 recursive-doubling");
}

static void open_mpi_version_2_may_limit_requests(void **state)
{
  (void)state;
  const char *rules = "rule-file-version-2\n2\n10 1 1 1\n0 5 0 0\n"
                      "3 1 64 3\n0 3 0 0\n400 4 0 0 16\n2621440000 4 0 0\n";
  assert_match(rules, 4, GATHERV, 0, "0 auto");
  assert_match(rules, 4, ALLTOALL, 99, "6 bruck");
  assert_match(rules, 4, ALLTOALL, 100, "7 pairwise:radix=16");
  assert_match(rules, 4, ALLTOALL, 1 << 30, "8 pairwise");
}

/* The counts are those of `ompi_info --param coll tuned`, and of the manual for newer ids. */
static void every_open_mpi_algorithm_has_a_counterpart(void **state)
{
  (void)state;
  static const int counts[] = {8, 6, 7, 5, 2, 0, 6, 9, 2, 3, 0, 8, 4, 4, 2, 3};
  for (int id = 0; id < COUNT_OF(counts); id++)
    for (int algorithm = 0; counts[id] && algorithm <= counts[id] + 1; algorithm++) {
      char rules[64];
      snprintf(rules, sizeof rules, "1 %d 1 1 1 0 %d 0 0", id, algorithm);
      assert_int_equal(refusal(rules), algorithm <= counts[id] ? 0 : ERROR_INFO_VALUE);
    }
}

static void written_rules_read_as_they_were_typed(void **state)
{
  (void)state;
  static const char *const lines[] = {
      "barrier native", "allreduce ranks=16 hosts=2-4 bytes=0-1025 auto",
      "reduce-scatter ranks=2048- bytes=3K-5G multilevel:radix=4:host-radix=2:flat=off:segment=1M"};
  for (int i = 0; i < COUNT_OF(lines); i++) {
    AUTO_FREE char *copy = memory_copy_text(lines[i]);
    AUTO(rules_destroy) struct rules rules = {0};
    AUTO(text_buffer_destroy) struct text_buffer text = {0};
    assert_success(rules_parse("input", copy, 1, &rules));
    assert_success(rule_write(rules.items, &text));
    assert_string_equal(text.text, lines[i]);
  }
}

static void faults_of_the_site_are_marked(void **state)
{
  (void)state;
  const struct {
    enum setting setting;
    const char *value;
  } cases[] = {{SETTING_BCAST, "rign"},
               {SETTING_MAPPER, "best"},
               {SETTING_MAPPER, "file:/nonexistent"},
               {SETTING_MAPPER, "file:/dev/null"},
               {SETTING_RULES, "/nonexistent"},
               {SETTING_RULES, input_write("input", "bcast rign")}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    for (enum setting_origin origin = ORIGIN_SITE; origin <= ORIGIN_ENVIRONMENT; origin++) {
      AUTO(settings_destroy) struct settings settings = test_settings("");
      AUTO(policy_destroy) struct policy policy = {0};
      char start[64];
      snprintf(start, sizeof start, "setting %s: ", setting_name(cases[i].setting));
      assert_success(settings_set(&settings, cases[i].setting, cases[i].value, origin));
      assert_true(policy_create(&settings, 2, NULL, NULL, &policy));
      assert_non_null(strstr(error_message(), start));
      assert_int_equal(error_culprit() == CULPRIT_SITE, origin == ORIGIN_SITE);
    }
}

static int count_read(void *reads, enum setting setting, const char *path, char **text)
{
  (void)setting;
  ++*(int *)reads;
  *text = memory_copy_text(path);
  return 0;
}

static void all_files_are_read_before_any_is_parsed(void **state)
{
  (void)state;
  AUTO(settings_destroy)
  struct settings settings = test_settings("bcast=bad; mapper=file:bad; rules=bad");
  AUTO(policy_destroy) struct policy policy = {0};
  int reads = 0;
  assert_failure(policy_create(&settings, 2, count_read, &reads, &policy), ERROR_INFO_VALUE, "bad");
  assert_int_equal(reads, 2);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_first_match_wins_and_ranges_include_their_ends),
      cmocka_unit_test(settings_outrank_rules_and_fill_their_gaps),
      cmocka_unit_test(files_may_be_as_people_save_them),
      cmocka_unit_test(faults_name_setting_file_line_and_cause),
      cmocka_unit_test(there_is_a_limit_on_rules),
      cmocka_unit_test(open_mpi_takes_the_nearest_size_below),
      cmocka_unit_test(open_mpi_sizes_mean_what_they_do_there),
      cmocka_unit_test(open_mpi_version_2_may_limit_requests),
      cmocka_unit_test(every_open_mpi_algorithm_has_a_counterpart),
      cmocka_unit_test(written_rules_read_as_they_were_typed),
      cmocka_unit_test(faults_of_the_site_are_marked),
      cmocka_unit_test(all_files_are_read_before_any_is_parsed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
