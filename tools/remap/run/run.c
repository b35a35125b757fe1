/* remap run: puts the settings and the drop-in into the environment, and becomes the program. */
#include "base/text.h"
#include "tools/remap/command.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As shells have them. */
enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

static int find_library(const char *file, char path[PATH_MAX])
{
  static const char *const folders[] = {BIN_TO_LIB, "../lib", NULL};
  char self[PATH_MAX], guess[2 * PATH_MAX];
  REQUIRE(realpath("/proc/self/exe", self), ERROR_IO, "cannot tell where remap is installed: %s",
          strerror(errno));
  *strrchr(self, '/') = '\0';
  for (const char *const *folder = folders; *folder; folder++) {
    (void)snprintf(guess, sizeof guess, "%s/%s/%s", self, *folder, file);
    if (realpath(guess, path))
      return 0;
  }
  return FAILURE(ERROR_IO, "cannot find %s/" BIN_TO_LIB "/%s", self, file);
}

/* Puts `item` at the end of the list, or first after the runtimes of sanitizers, which insist on
 * their place. */
static int add_to_list(const char *variable, const char *item, bool first)
{
  AUTO(text_buffer_destroy) struct text_buffer list = {0};
  const char *given = getenv(variable), *old = given ? given : "";
  size_t before = first ? 0 : strlen(old);
  for (const char *at = old; first && (at = strstr(at, "san")); at++)
    if (at[3] == '.' || at[3] == '-')
      before = (size_t)(at - old) + strcspn(at, ": ");
  const char *after = old + before + strspn(old + before, ": ");
  TRY(text_append(&list, "%.*s%s%s%s%s", (int)before, old, before ? ":" : "", item,
                  *after ? ":" : "", after));
  return environment_set(variable, list.text);
}

static int export_preload(const char *file, bool first)
{
  char path[PATH_MAX];
  TRY(find_library(file, path));
  REQUIRE(!strchr(path, ':'), ERROR_IO, "cannot preload %s: the loader takes ':' for a separator",
          path);
  if (!strchr(path, ' '))
    return add_to_list("LD_PRELOAD", path, first);
  /* LD_PRELOAD cannot hold a blank, but the search path can. */
  *strrchr(path, '/') = '\0';
  TRY(add_to_list("LD_LIBRARY_PATH", path, false));
  return add_to_list("LD_PRELOAD", file, first);
}

static bool wants_interceptors(void)
{
  const char *record = getenv("REMAP_RECORD"), *place = getenv("REMAP_PLACE");
  const char *observe = getenv("REMAP_OBSERVE");
  bool observes = false;
  return (record && *record) || (place && *place) ||
         (observe && text_to_switch(observe, &observes) && observes);
}

static int run(struct invocation *invocation)
{
  char **program = invocation->operands;
  REQUIRE(*program, ERROR_USAGE, "give a program to run");
  /* Files and the site's settings are checked by all ranks together, in MPI_Init. */
  TRY(environment_export_flags(&invocation->settings));
  /* No tool may get past the interceptors, but a profiler should see the calls that we take. */
  if (wants_interceptors())
    TRY(export_preload(INTERCEPTORS_FILE, true));
  TRY(export_preload(DROP_IN_FILE, false));
  execvp(*program, program);
  const int cause = errno;
  fprintf(stderr, "remap: error: cannot run %s: %s\n", *program, strerror(cause));
  _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run an unchanged MPI program with remap's collectives",
    .synopsis = "[FLAGS] PROGRAM [ARGUMENT...]",
    .description =
        "Preloads libremap-pmpi and runs the program. Put it after the launcher, so that\n"
        "every rank goes through it. --report tells what happened; --observe changes\n"
        "nothing, and tells what remap would gain. --record notes who sends how much to\n"
        "whom, and --place numbers the ranks of a later run to suit that;\n"
        "--record-after leaves the start-up out. --assume-portable gives remap the calls\n"
        "that are otherwise left to the MPI library for safety.\n",
    .examples = "  mpirun -n 64 remap run ./app input.txt\n"
                "  mpirun -n 64 remap run --record app.mtx ./app short.in\n"
                "  mpirun -n 64 remap run --place app.mtx ./app long.in\n"
                "  srun remap run --report=report.json --reorder ./app\n"
                "  mpirun -n 64 remap run --observe python3 train.py\n",
    .runs_program = true,
    .flags_only = true,
    .run = run};
