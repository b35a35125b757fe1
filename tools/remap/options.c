/* From the words of a command line to flags, settings and operands. */
#include "tools/remap/command.h"

#include "base/memory.h"
#include "base/text.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_SIZE = 80, OPERAND = 1, FIRST_FLAG = 256 /* as getopt_long() returns them */ };

static int count_flags(const struct command *command)
{
  int count = 0;
  while (command->flags && command->flags[count].name)
    count++;
  return count;
}

/* The command's own flags, and then the settings. */
static const char *flag_name_at(int index, const void *context)
{
  const struct command *command = context;
  const int own = count_flags(command);
  if (index < own)
    return command->flags[index].name;
  return index - own < SETTING_COUNT ? setting_name((enum setting)(index - own)) : NULL;
}

/* Flags are taken in any letter case, and with '_' for '-'. */
static void respell_flag(char *word)
{
  for (char *c = word && !strncmp(word, "--", 2) ? word : ""; *c && *c != '='; c++)
    *c = (char)(*c == '_' ? '-' : text_lower(*c));
}

static int refuse_flag(const struct command *command, const char *word)
{
  char name[NAME_SIZE];
  const char *bare = word + strspn(word, "-");
  REQUIRE(optopt < FIRST_FLAG, ERROR_USAGE, "--%s takes no value",
          flag_name_at(optopt - FIRST_FLAG, command));
  (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
  const char *nearest = text_nearest(name, flag_name_at, command);
  REQUIRE(!nearest, ERROR_USAGE, "unknown flag '%.80s'; did you mean '--%s'?", word, nearest);
  return FAILURE(ERROR_USAGE, "unknown flag '%.80s'", word);
}

static bool is_executable(const char *path)
{
  struct stat status;
  return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

static bool names_program(const char *word)
{
  if (strchr(word, '/'))
    return is_executable(word);
  for (const char *folder = getenv("PATH"); folder && *folder; folder += *folder == ':') {
    char path[PATH_MAX];
    const int length = (int)strcspn(folder, ":");
    (void)snprintf(path, sizeof path, "%.*s/%s", length, folder, word);
    if (is_executable(path))
      return true;
    folder += length;
  }
  return false;
}

static bool can_be_value(const char *word)
{
  return word && strncmp(word, "--", 2) != 0;
}

/* Whether a setting's flag, followed by `next`, means "on". */
static bool stands_alone(enum setting setting, char **next)
{
  bool on = false;
  if (*next && text_to_switch(*next, &on))
    return false;
  if (setting == SETTING_REPORT) /* a program must never be taken for the file to write */
    return !can_be_value(*next) || !next[1] || names_program(*next);
  return setting_row(setting)->kind == KIND_SWITCH;
}

/* A setting's value is optional to getopt_long(), since a switch may stand alone. */
static int list_options(const struct command *command, struct option **options)
{
  const int own = count_flags(command);
  ALLOCATE(*options, own + SETTING_COUNT + 3);
  for (int i = 0; i < own + SETTING_COUNT; i++)
    (*options)[i] =
        (struct option){flag_name_at(i, command),
                        i < own && !command->flags[i].value ? no_argument : optional_argument, NULL,
                        FIRST_FLAG + i};
  (*options)[own + SETTING_COUNT] = (struct option){"help", no_argument, NULL, 'h'};
  /* Open MPI 5's mpirun respells this flag even among the program's arguments. */
  (*options)[own + SETTING_COUNT + 1] =
      (struct option){"mapby", optional_argument, NULL, FIRST_FLAG + own + SETTING_MAP_BY};
  return 0;
}

static int take_flag(int index, char **words, struct invocation *invocation)
{
  const struct command *command = invocation->command;
  const char *name = flag_name_at(index, command), *value = optarg;
  const int setting = index - count_flags(command);
  if (!value && !(setting < 0 ? !command->flags[index].value
                              : stands_alone((enum setting)setting, words + optind))) {
    REQUIRE(can_be_value(words[optind]), ERROR_USAGE, "--%s needs a value", name);
    value = words[optind++];
  }
  if (setting >= 0)
    return as_usage(settings_set(&invocation->settings, (enum setting)setting, value ? value : "on",
                                 ORIGIN_CALLER));
  invocation->given[invocation->given_count++] = (struct argument){name, value ? value : ""};
  return 0;
}

static int take_operand(char *word, struct invocation *invocation)
{
  const struct command *command = invocation->command;
  REQUIRE(command->runs_program || invocation->operand_count < command->most_operands, ERROR_USAGE,
          "unexpected argument '%.80s'", word);
  invocation->operands[invocation->operand_count++] = word;
  return 0;
}

int invocation_parse(const struct command *command, char **words, struct invocation *invocation)
{
  AUTO_FREE struct option *options = NULL;
  int count = 1;
  invocation->command = command;
  TRY(text_append(&invocation->line, "remap %s", command->name));
  for (; words[count]; count++) {
    TRY(text_append(&invocation->line, " "));
    TRY(text_append_for_shell(&invocation->line, words[count]));
  }
  TRY(settings_create(&invocation->settings));
  TRY(list_options(command, &options));
  ALLOCATE(invocation->given, count);
  ALLOCATE(invocation->operands, count);
  optind = 0;
  for (int at = 1, found = 0; found != -1; at = optind) {
    respell_flag(words[at]);
    found = getopt_long(count, words, command->runs_program ? "+:h" : "-:h", options, NULL);
    invocation->wants_help = found == 'h';
    if (found == 'h' || found == '?')
      return found == 'h' ? 0 : refuse_flag(command, words[at]);
    if (found != -1)
      TRY(found == OPERAND ? take_operand(optarg, invocation)
                           : take_flag(found - FIRST_FLAG, words, invocation));
  }
  while (optind < count)
    TRY(take_operand(words[optind++], invocation));
  return 0;
}

void invocation_destroy(struct invocation *invocation)
{
  settings_destroy(&invocation->settings);
  text_buffer_destroy(&invocation->line);
  free(invocation->given);
  free(invocation->operands);
  *invocation = (struct invocation){0};
}

const char *flag_text(const struct invocation *invocation, const char *name)
{
  for (int i = invocation->given_count; i-- > 0;)
    if (!strcmp(invocation->given[i].name, name))
      return invocation->given[i].value;
  return NULL;
}

int flag_int(const struct invocation *invocation, const char *name, int least, int most, int *value)
{
  const char *text = flag_text(invocation, name);
  REQUIRE(!text || text_to_int(text, least, most, value), ERROR_USAGE,
          "--%s: '%.80s' is not a whole number from %d to %d", name, text, least, most);
  return 0;
}

int flag_size(const struct invocation *invocation, const char *name, size_t *bytes)
{
  const char *text = flag_text(invocation, name);
  REQUIRE(!text || text_to_size(text, bytes), ERROR_USAGE,
          "--%s: '%.80s' is not a size such as 512, 64K or 4M", name, text);
  return 0;
}

int word_list_add(struct word_list *list, const char *word)
{
  RESERVE(list->words, list->capacity, list->count + 1);
  list->words[list->count] = memory_copy_text(word);
  if (!list->words[list->count])
    return ERROR_NO_MEM;
  list->count++;
  return 0;
}

int word_list_split(struct word_list *list, const char *items)
{
  AUTO_FREE char *copy = memory_copy_text(items);
  if (!copy)
    return ERROR_NO_MEM;
  for (char *rest = copy; rest;) {
    const char *item = text_trim(strsep(&rest, ","));
    REQUIRE(*item, ERROR_USAGE, "the list '%.80s' has an empty item", items);
    TRY(word_list_add(list, item));
  }
  return 0;
}

int flag_list(const struct invocation *invocation, const char *name, struct word_list *list)
{
  for (int i = 0; i < invocation->given_count; i++)
    if (!strcmp(invocation->given[i].name, name)) {
      const int error = word_list_split(list, invocation->given[i].value);
      REQUIRE(!error, error, "--%s: %s", name, error_message());
    }
  return 0;
}

void word_list_destroy(struct word_list *list)
{
  for (size_t i = 0; i < list->count; i++)
    free(list->words[i]);
  free(list->words);
  *list = (struct word_list){0};
}

static const char *choice_at(int index, const void *context)
{
  return ((const char *const *)context)[index];
}

int choice_find(const char *what, const char *typed, const char *const *names, int *index)
{
  AUTO(text_buffer_destroy) struct text_buffer all = {0};
  for (*index = 0; names[*index]; ++*index) {
    if (text_equal(typed, names[*index]))
      return 0;
    TRY(text_append(&all, "%s%s", *index ? ", " : "", names[*index]));
  }
  const char *nearest = text_nearest(typed, choice_at, names);
  REQUIRE(!nearest, ERROR_USAGE, "unknown %s '%.80s'; did you mean '%s'?", what, typed, nearest);
  return FAILURE(ERROR_USAGE, "unknown %s '%.80s'; choose from %s", what, typed, all.text);
}
