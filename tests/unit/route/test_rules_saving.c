/* Extending rules files with what was measured. */
#include "route/rules_saving.h"
#include "support/inputs.h"

#include "base/memory.h"

/* The file after 4 ranks on 2 hosts found `chain` best for broadcasts of 0 to 4096 bytes. */
static char *extend(const char *before)
{
  struct measured_rule rules[] = {measured_rule_for(BCAST, 4, 2, (struct size_range){0, 100}),
                                  measured_rule_for(BCAST, 4, 2, (struct size_range){101, 4096})};
  for (int i = 0; i < COUNT_OF(rules); i++) {
    rules[i].rule.spec = spec_naming(BCAST, "chain");
    rules[i].bytes = i ? 1024 : 8;
    rules[i].seconds = 1.501e-6;
  }
  const char *path = before ? input_write("rules", before) : input_path("fresh");
  char *after = NULL;
  assert_success(rules_check_extensible(path));
  assert_success(rules_extend_file(path, rules, COUNT_OF(rules), false));
  assert_success(text_read_file(path, TEXT_FILE_LIMIT, &after));
  return after;
}

#define MEASURED                                                                                   \
  "bcast ranks=4 hosts=2 bytes=0-100 chain  # 1.50 us at 8 [remap tune]\n"                         \
  "bcast ranks=4 hosts=2 bytes=101-4K chain  # 1.50 us at 1K [remap tune]\n"

static void new_rules_come_first_and_only_hidden_measurements_go(void **state)
{
  (void)state;
#define KEPT                                                                                       \
  "\n# mine\nbcast ranks=4 hosts=2 bytes=8 binary # by hand\n"                                     \
  "bcast ranks=4 hosts=2 bytes=9 binary # [remap tune] and a remark\n"                             \
  "bcast ranks=4 hosts=2 bytes=4K-4097 binary # [remap tune]\n"                                    \
  "bcast ranks=4 hosts=1 bytes=8 binary # [remap tune]\n"                                          \
  "bcast ranks=5 hosts=2 bytes=8 binary # [remap tune]\n"                                          \
  "reduce ranks=4 hosts=2 bytes=8 binary # [remap tune]\n# [remap tune]\n"
  AUTO_FREE char *once = extend("# title\nremap-rules 1\n" KEPT
                                "bcast ranks=4 hosts=2 bytes=50-200 binary # [remap tune]");
  assert_string_equal(once, "# title\nremap-rules 1\n" MEASURED KEPT);
  AUTO_FREE char *twice = extend(once);
  assert_string_equal(twice, once);
}

static void a_version_line_is_added_where_there_is_none(void **state)
{
  (void)state;
  AUTO_FREE char *fresh = extend(NULL);
  assert_string_equal(fresh, "remap-rules 1\n" MEASURED);
  AUTO_FREE char *old = extend("# why\r\nscan chain");
  assert_string_equal(old, "remap-rules 1\n" MEASURED "# why\nscan chain\n");
}

static void files_that_cannot_be_extended_are_refused_beforehand(void **state)
{
  (void)state;
  assert_failure(rules_check_extensible(input_write("rules", "1 7 1 1 1 0 6 0 0")),
                 ERROR_INFO_VALUE, "Open MPI's format");
  assert_failure(rules_check_extensible(input_write("rules", "\nint main")), ERROR_INFO_VALUE,
                 "rules:2");
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(new_rules_come_first_and_only_hidden_measurements_go),
      cmocka_unit_test(a_version_line_is_added_where_there_is_none),
      cmocka_unit_test(files_that_cannot_be_extended_are_refused_beforehand),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
