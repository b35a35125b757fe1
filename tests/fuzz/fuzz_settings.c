/* Numbers, CSV, settings and the site's file, specs, and both formats of rules. */
#include "fuzz.h"

#include "base/csv.h"
#include "route/rules.h"
#include "settings/settings.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static int parse_numbers(char *text)
{
  long long integer = 0;
  double real = 0;
  size_t size = 0, again = 0;
  bool on = false;
  CHECK(!text_to_integer(text, LLONG_MIN, 1000, &integer) || integer <= 1000);
  CHECK(!text_to_real(text, &real) || isfinite(real));
  CHECK(!text_to_seconds(text, &real) || (isfinite(real) && real >= 0));
  CHECK(!text_to_rate(text, &real) || (isfinite(real) && real > 0));
  CHECK(!text_to_switch(text, &on) || strlen(text) <= strlen("false"));
  REQUIRE(text_to_size(text, &size), ERROR_INFO_VALUE, "no size");
  AUTO(text_buffer_destroy) struct text_buffer written = {0};
  MUST(text_append_size(&written, size));
  CHECK(text_to_size(written.text, &again) && again == size);
  return 0;
}

static int parse_csv(char *text)
{
  AUTO(csv_destroy) struct csv csv = {0};
  struct text_reader reader = {.name = "input"};
  double real = 0;
  reader.rest = text;
  TRY(csv_read(&reader, &csv));
  csv_tidy_matrix(&csv);
  for (int row = 0; row < csv.row_count; row++)
    for (int column = 0; column < csv.rows[row].count; column++)
      CHECK(!csv_to_real(&csv, &csv.rows[row], column, &real) || isfinite(real));
  return csv_check_marks(&csv);
}

static int parse_site(char *text)
{
  AUTO(settings_destroy) struct settings settings = {0};
  MUST(settings_create(&settings));
  TRY(settings_parse_site(&settings, "input", text));
  for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
    if (settings.origin[setting] != ORIGIN_SITE || !settings.text[setting])
      continue;
    const uint64_t fingerprint = settings_fingerprint(&settings, setting);
    MUST(settings_set(&settings, setting, settings.text[setting], ORIGIN_CALLER));
    CHECK(settings_fingerprint(&settings, setting) == fingerprint);
  }
  return 0;
}

static int parse_spec(char *text)
{
  const enum collective collective = strlen(text) % 2 ? ALLREDUCE : BCAST;
  AUTO(text_buffer_destroy) struct text_buffer written = {0};
  struct algorithm_spec spec, again;
  TRY(spec_parse(collective, text, &spec));
  MUST(spec_write(&spec, &written));
  MUST(spec_parse(collective, written.text, &again));
  CHECK(spec_equals(&spec, &again));
  return 0;
}

static bool ranges_equal(struct size_range a, struct size_range b)
{
  return a.least == b.least && a.most == b.most;
}

static int check_rule(const struct rule *rule)
{
  AUTO(text_buffer_destroy) struct text_buffer written = {0};
  AUTO(rules_destroy) struct rules again = {0};
  MUST(rule_write(rule, &written));
  MUST(rules_parse("written", written.text, 1, &again));
  const struct rule *same = again.items;
  CHECK(again.count == 1 && same->collective == rule->collective);
  CHECK(ranges_equal(same->ranks, rule->ranks) && ranges_equal(same->hosts, rule->hosts));
  CHECK(ranges_equal(same->bytes, rule->bytes) && spec_equals(&same->spec, &rule->spec));
  return 0;
}

static int parse_rules(char *text)
{
  AUTO(rules_destroy) struct rules rules = {0};
  TRY(rules_parse("input", text, 6, &rules));
  for (size_t i = 0; i < rules.count; i++) {
    CHECK(rules.items[i].line > 0);
    if (!rules.converted)
      TRY(check_rule(&rules.items[i]));
  }
  return 0;
}

parser *const parsers[] = {parse_numbers, parse_csv, parse_site, parse_spec, parse_rules, NULL};
