#include "route/rules_saving.h"

#include "base/memory.h"

#include <string.h>
#include <unistd.h>

#define MARK "[remap tune]"

struct old_file {
  char *text; /* owned; NULL if there is no file */
  struct rules rules;
};

static void old_file_destroy(struct old_file *file)
{
  memory_release(&file->text);
  rules_destroy(&file->rules);
}

static int old_file_read(const char *path, struct old_file *file)
{
  if (access(path, F_OK))
    return 0;
  TRY(text_read_file(path, TEXT_FILE_LIMIT, &file->text));
  AUTO_FREE char *copy = memory_copy_text(file->text);
  TRY(copy ? rules_parse(path, copy, 1, &file->rules) : ERROR_NO_MEM);
  REQUIRE(!file->rules.converted, ERROR_INFO_VALUE,
          "%s is in Open MPI's format, which cannot be extended; name another file", path);
  return 0;
}

int rules_check_extensible(const char *path)
{
  AUTO(old_file_destroy) struct old_file file = {0};
  return old_file_read(path, &file);
}

static int write_measured(const struct measured_rule *measured, bool is_described,
                          struct text_buffer *out)
{
  const long long nanoseconds = (long long)(1e9 * measured->seconds);
  TRY(rule_write(&measured->rule, out));
  TRY(text_append(out, "  # %lld.%02lld us at ", nanoseconds / 1000, nanoseconds % 1000 / 10));
  TRY(text_append_size(out, measured->bytes));
  return text_append(out, "%s " MARK "\n", is_described ? ", on a described machine" : "");
}

/* Whether the new rules match every call that the old one does. */
static bool is_hidden(const struct rule *old, const struct measured_rule *rules, int count)
{
  size_t uncovered = old->bytes.least;
  for (int i = 0; i < count; i++) {
    const struct rule *rule = &rules[i].rule;
    if (rule->collective != old->collective ||
        memcmp(&rule->ranks, &old->ranks, sizeof old->ranks) != 0 ||
        memcmp(&rule->hosts, &old->hosts, sizeof old->hosts) != 0 ||
        !range_includes(rule->bytes, uncovered))
      continue;
    if (rule->bytes.most >= old->bytes.most)
      return true;
    uncovered = rule->bytes.most + 1;
  }
  return false;
}

static bool has_mark(const char *line)
{
  const size_t length = strlen(line);
  return length >= strlen(MARK) && !strcmp(line + length - strlen(MARK), MARK);
}

/* The file is read only now, since another job may have extended it meanwhile. */
int rules_extend_file(const char *path, const struct measured_rule *rules, int count,
                      bool is_described)
{
  AUTO(old_file_destroy) struct old_file old = {0};
  AUTO(text_buffer_destroy) struct text_buffer out = {0};
  TRY(old_file_read(path, &old));
  char *rest = old.text;
  int number = 1;
  for (; rest && number <= old.rules.version_line; number++)
    TRY(text_append(&out, "%s\n", strsep(&rest, "\n")));
  if (!old.rules.version_line)
    TRY(text_append(&out, RULES_KEYWORD " %d\n", RULES_VERSION));
  for (int i = 0; i < count; i++)
    TRY(write_measured(&rules[i], is_described, &out));
  for (size_t next = 0; rest && *rest; number++) {
    const char *line = strsep(&rest, "\n");
    const bool is_rule = next < old.rules.count && old.rules.items[next].line == number;
    if (!is_rule || !has_mark(line) || !is_hidden(&old.rules.items[next], rules, count))
      TRY(text_append(&out, "%s\n", line));
    next += is_rule;
  }
  return text_write_file(path, out.text, out.length);
}
