#include "inputs.h"

#include "base/text.h"
#include "machines.h"
#include "topo/describe.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX / 2];

static void remove_folder(void)
{
  DIR *files = opendir(folder);
  for (const struct dirent *file = NULL; files && (file = readdir(files));)
    (void)unlink(input_path(file->d_name));
  if (files)
    closedir(files);
  (void)rmdir(folder);
}

const char *input_path(const char *name)
{
  static char path[PATH_MAX];
  if (!*folder) {
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/remap-test-XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(folder));
    assert_int_equal(atexit(remove_folder), 0);
  }
  (void)snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

const char *input_write(const char *name, const char *text)
{
  const char *path = input_path(name);
  assert_success(text_write_file(path, text, strlen(text)));
  return path;
}

glob_t input_find(const char *variable, const char *pattern)
{
  const char *place = getenv(variable);
  char path[PATH_MAX];
  glob_t files = {0};
  (void)snprintf(path, sizeof path, "%s/%s", place ? place : TEST_MACHINES, pattern);
  const int outcome = glob(path, 0, NULL, &files);
  if (outcome && !place) /* lstopo is not installed */
    skip();
  assert_int_equal(outcome, 0);
  return files;
}

static const char *with_file(const char *list, const char *setting, const char *text)
{
  static char longer[2 * PATH_MAX];
  if (!setting)
    return list;
  (void)snprintf(longer, sizeof longer, "%s;%s=%s", list, setting, input_write("input", text));
  return longer;
}

struct machine input_machine(int ranks, const char *list, const char *setting, const char *text)
{
  return test_machine(ranks, with_file(list, setting, text));
}

int input_refusal(int ranks, const char *list, const char *setting, const char *text)
{
  AUTO(settings_destroy) struct settings settings = test_settings(with_file(list, setting, text));
  AUTO(machine_destroy) struct machine machine = {0};
  return machine_describe(&settings, ranks, &machine);
}

const char *input_shape(const struct machine *machine)
{
  static char shape[4096];
  AUTO(text_buffer_destroy) struct text_buffer out = {0};
  for (int index = 0; index < machine->node_count; index++) {
    const struct machine_node node = machine_node(machine, index);
    const char *gap = index > 0 && node.parent != index - 1 ? " " : "";
    assert_success(node.ranks > 1
                       ? text_append(&out, "%s(", gap)
                       : text_append(&out, "%s%d", gap, machine->rank_at[node.first_leaf_index]));
    for (int at = node.parent; at >= 0 && machine_node(machine, at).end == index + 1;
         at = machine_node(machine, at).parent)
      assert_success(text_append(&out, ")"));
  }
  (void)snprintf(shape, sizeof shape, "%s", out.text ? out.text : "");
  return shape;
}

void assert_outcome(int outcome, int error, const char *part, const char *file, int line)
{
  if (outcome == error && strstr(error_message(), part))
    return;
  print_error("expected error %d with '%s', but got %d: %s\n", error, part, outcome,
              outcome ? error_message() : "success");
  _fail(file, line);
}
