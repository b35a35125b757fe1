#include "route/algorithm_spec.h"
#include "support/inputs.h"

#include "base/memory.h"

static void parameters_are_read_in_any_spelling(void **state)
{
  (void)state;
  struct algorithm_spec spec;
  assert_success(spec_parse(ALLREDUCE, " Multilevel_Tree:Host_Radix = 3:flat:segment=1.5K", &spec));
  assert_string_equal(spec.algorithm->name, "multilevel-tree");
  assert_true(!spec.native && spec.radix == 0 && spec.host_radix == 3);
  assert_true(spec.flat == FLAT_YES && spec.segment == 1536);
  assert_success(spec_parse(BCAST, "auto:radix=1024:flat=off", &spec));
  assert_true(spec_equals(&spec, &(struct algorithm_spec){.radix = 1024, .flat = FLAT_NO}));
  assert_success(spec_parse(BCAST, "NATIVE", &spec));
  assert_true(spec_equals(&spec, &(struct algorithm_spec){.native = true}));
}

static void mistakes_say_what_is_valid(void **state)
{
  (void)state;
  static const char *const cases[][2] = {{"binomal", "did you mean 'binomial'?"},
                                         {"rsa", "no algorithm for bcast; valid values: auto, nat"},
                                         {"", "'' is no algorithm"},
                                         {"knomial:", "'' is no parameter"},
                                         {"knomial:k=2", "valid ones: radix=N"},
                                         {"knomial:radix", "radix is ''"},
                                         {"knomial:radix=1", "2 to 1024"},
                                         {"multilevel:host-radix=1025", "host-radix is '1025'"},
                                         {"chain:segment=0", "a size above 0"},
                                         {"multilevel:flat=maybe", "on, off"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    struct algorithm_spec spec;
    assert_failure(spec_parse(BCAST, cases[i][0], &spec), ERROR_INFO_VALUE, cases[i][1]);
  }
}

static void specs_differ_by_each_part(void **state)
{
  (void)state;
  static const char *const texts[] = {
      "auto",         "native",        "chain",         "auto:radix=2", "auto:host-radix=2",
      "auto:flat=on", "auto:flat=off", "auto:segment=2"};
  struct algorithm_spec specs[COUNT_OF(texts)];
  for (int i = 0; i < COUNT_OF(texts); i++) {
    AUTO(text_buffer_destroy) struct text_buffer written = {0};
    assert_success(spec_parse(BCAST, texts[i], &specs[i]));
    assert_success(spec_write(&specs[i], &written));
    assert_string_equal(written.text, texts[i]);
    for (int j = 0; j <= i; j++)
      assert_int_equal(spec_equals(&specs[i], &specs[j]), i == j);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(parameters_are_read_in_any_spelling),
      cmocka_unit_test(mistakes_say_what_is_valid),
      cmocka_unit_test(specs_differ_by_each_part),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
