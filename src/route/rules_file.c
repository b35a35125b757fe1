/* Our own format: lines such as "allreduce ranks=16- bytes=0-4K recursive-doubling". */
#include "route/rules.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum condition { CONDITION_RANKS, CONDITION_HOSTS, CONDITION_BYTES, CONDITION_COUNT };
enum { RULE_LENGTH_MOST = 1024 };

static const char *const condition_names[CONDITION_COUNT] = {"ranks", "hosts", "bytes"};

static bool read_bound(enum condition condition, const char *text, size_t *bound)
{
  int count = 0;
  if (condition == CONDITION_BYTES)
    return text_to_size(text, bound);
  if (!text_to_int(text, 0, INT_MAX, &count))
    return false;
  *bound = (size_t)count;
  return true;
}

/* An open start is written as 0, so that a negative number cannot pass for a range. */
static int parse_range(enum condition condition, char *text, struct size_range *range)
{
  if (text_equal(text, "*"))
    return 0;
  char *dash = strchr(text, '-');
  if (dash)
    *dash = '\0';
  const char *end = dash ? dash + 1 : text;
  REQUIRE(read_bound(condition, text, &range->least) &&
              (!*end || read_bound(condition, end, &range->most)),
          ERROR_INFO_VALUE, "%s is '%.40s%s%.40s'; valid values: a range such as %s",
          condition_names[condition], text, dash ? "-" : "", dash ? end : "",
          condition == CONDITION_BYTES ? "8, 0-4K or 1M-" : "16, 2-64 or 128-");
  REQUIRE(range->least <= range->most, ERROR_INFO_VALUE,
          "the range of %s, %.40s-%.40s, ends before it starts", condition_names[condition], text,
          end);
  return 0;
}

/* Cuts "NAME=" off *cursor, if that is a condition's name. */
static enum condition take_condition(char **cursor)
{
  char *start = *cursor + strspn(*cursor, " \t");
  for (enum condition condition = 0; condition < CONDITION_COUNT; condition++) {
    if (!text_after(start, condition_names[condition]))
      continue;
    char *after = start + strlen(condition_names[condition]);
    after += strspn(after, " \t");
    if (*after == '=') {
      *cursor = after + 1;
      return condition;
    }
  }
  return CONDITION_COUNT;
}

static int parse_conditions(char **cursor, struct rule *rule)
{
  struct size_range *const ranges[CONDITION_COUNT] = {&rule->ranks, &rule->hosts, &rule->bytes};
  bool given[CONDITION_COUNT] = {false};
  rule->ranks = rule->hosts = rule->bytes = RANGE_FROM(0);
  for (enum condition condition; (condition = take_condition(cursor)) != CONDITION_COUNT;) {
    char *range = text_next_word(cursor);
    REQUIRE(range, ERROR_INFO_VALUE, "%s has no range", condition_names[condition]);
    REQUIRE(!given[condition], ERROR_INFO_VALUE, "%s is given twice", condition_names[condition]);
    given[condition] = true;
    TRY(parse_range(condition, range, ranges[condition]));
  }
  const bool sizeless =
      rule->collective == BARRIER || collective_traits[rule->collective].sizes_unknown;
  REQUIRE(!sizeless || !rule->bytes.least, ERROR_INFO_VALUE,
          "the ranks of %s share no byte count, so this rule could never match; leave out bytes",
          collective_name(rule->collective));
  return 0;
}

static int parse_rule(char *line, struct rule *rule)
{
  REQUIRE(strlen(line) <= RULE_LENGTH_MOST, ERROR_INFO_VALUE,
          "a rule is longer than the limit of %d characters", RULE_LENGTH_MOST);
  TRY(collective_find(text_next_word(&line), &rule->collective) ? ERROR_INFO_VALUE : 0);
  TRY(parse_conditions(&line, rule));
  line = text_trim(line);
  REQUIRE(*line, ERROR_INFO_VALUE, "the rule ends without an algorithm");
  REQUIRE(line[strcspn(line, ":=")] != '=', ERROR_INFO_VALUE,
          "cannot read '%.80s'; a rule is COLLECTIVE [ranks=RANGE] [hosts=RANGE] [bytes=RANGE] "
          "ALGORITHM[:PARAMETER=VALUE]...",
          line);
  return spec_parse(rule->collective, line, &rule->spec);
}

static int parse_version(const struct text_reader *reader, char *rest, struct rules *rules)
{
  int version = 0;
  TRY(text_expect_int(reader, &rest, 1, INT_MAX, &version));
  TEXT_REQUIRE(reader, version <= RULES_VERSION,
               "its format, version %d, is newer than this remap reads (%d)", version,
               RULES_VERSION);
  /* Files that were joined together have several. */
  if (!rules->version_line && !rules->count)
    rules->version_line = reader->line;
  return text_expect_end(reader, rest);
}

static int parse_line(const struct text_reader *reader, char *line, struct rules *rules)
{
  struct rule rule = {0};
  line[strcspn(line, "#")] = '\0';
  if (!*text_trim(line))
    return 0;
  if (text_after(line, RULES_KEYWORD))
    return parse_version(reader, line + strlen(RULES_KEYWORD), rules);
  TRY(text_locate(reader, parse_rule(line, &rule)));
  return rules_add(reader, rule, rules);
}

int rules_parse(const char *name, char *text, int ranks, struct rules *rules)
{
  struct text_reader reader = {.name = name};
  reader.rest = text;
  const int foreign = text_refuse_other_format(name, text, "a file of rules");
  REQUIRE(!foreign, foreign, "%s; give remap's own format, or Open MPI's classic one",
          error_message());
  char *line = text_next_line(&reader);
  rules->converted = line && rules_are_open_mpi(line);
  if (rules->converted)
    return rules_parse_open_mpi(&reader, line, ranks, rules);
  for (; line; line = text_next_line(&reader))
    TRY(parse_line(&reader, line, rules));
  return 0;
}

static int write_bound(enum condition condition, size_t bound, struct text_buffer *out)
{
  return condition == CONDITION_BYTES ? text_append_size(out, bound)
                                      : text_append(out, "%zu", bound);
}

static int write_range(enum condition condition, struct size_range range, struct text_buffer *out)
{
  if (range.least == 0 && range.most == SIZE_MAX)
    return 0;
  TRY(text_append(out, " %s=", condition_names[condition]));
  TRY(write_bound(condition, range.least, out));
  if (range.most == range.least)
    return 0;
  TRY(text_append(out, "-"));
  return range.most == SIZE_MAX ? 0 : write_bound(condition, range.most, out);
}

int rule_write(const struct rule *rule, struct text_buffer *out)
{
  TRY(text_append(out, "%s", collective_name(rule->collective)));
  TRY(write_range(CONDITION_RANKS, rule->ranks, out));
  TRY(write_range(CONDITION_HOSTS, rule->hosts, out));
  TRY(write_range(CONDITION_BYTES, rule->bytes, out));
  TRY(text_append(out, " "));
  return spec_write(&rule->spec, out);
}
