/* A job cannot take its variables back, since Python and others copy them before MPI starts. So
 * the child looks among its ancestors. */
#include "pmpi/inheritance.h"

#include "base/memory.h"
#include "settings/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Gives the first entry of a process's file that has `part`, for the caller to free; or NULL. */
static char *find_entry(int process, const char *file, int separator, const char *part)
{
  char path[64], *entry = NULL;
  size_t capacity = 0;
  bool found = false;
  (void)snprintf(path, sizeof path, "/proc/%d/%s", process, file);
  FILE *stream = fopen(path, "re");
  while (stream && !found && getdelim(&entry, &capacity, separator, stream) > 0)
    found = strstr(entry, part);
  if (stream)
    (void)fclose(stream);
  if (!found)
    memory_release(&entry);
  return entry;
}

static int find_parent(int process)
{
  AUTO_FREE char *line = find_entry(process, "status", '\n', "PPid:");
  return line ? (int)strtol(strchr(line, ':') + 1, NULL, 10) : 0;
}

/* The nearest ancestor that has started MPI under the drop-in, or 0. */
static int find_rank_above(void)
{
  for (int process = getppid(); process > 1; process = find_parent(process)) {
    AUTO_FREE char *mapping = find_entry(process, "maps", '\n', "/" LAYER_FILE);
    if (mapping)
      return process;
  }
  return 0;
}

static bool has_our_value(int process, const char *variable)
{
  char start[80];
  (void)snprintf(start, sizeof start, "%s=", variable);
  const char *value = getenv(variable);
  AUTO_FREE char *entry = value ? find_entry(process, "environ", '\0', start) : NULL;
  return entry && !strcmp(strchr(entry, '=') + 1, value);
}

void inherited_settings_drop(MPI_Comm comm)
{
  char variable[64];
  MPI_Comm parent = MPI_COMM_NULL;
  int is_inherited[SETTING_COUNT] = {0};
  const int rank_above = find_rank_above();
  for (enum setting setting = 0; rank_above && setting < SETTING_COUNT; setting++) {
    setting_format_variable(setting, sizeof variable, variable);
    is_inherited[setting] = has_our_value(rank_above, variable);
  }
  /* A spawned job has the launcher's variables, but the files are not about it. */
  PMPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL)
    is_inherited[SETTING_SAVE_RULES] = is_inherited[SETTING_RECORD] = is_inherited[SETTING_PLACE] =
        is_inherited[SETTING_REPORT] = true;
  PMPI_Allreduce(MPI_IN_PLACE, is_inherited, SETTING_COUNT, MPI_INT, MPI_MAX, comm);
  for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
    setting_format_variable(setting, sizeof variable, variable);
    if (is_inherited[setting])
      (void)unsetenv(variable);
  }
}
