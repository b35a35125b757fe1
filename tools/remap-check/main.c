/* remap-check: a site's proof that remap gives right results on its own MPI and machine. */
#include "tools/remap-check/trial.h"

#include "base/hash.h"
#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: mpirun -np N remap-check [--calls N] [--seed N] [COLLECTIVE...]\n"
    "\n"
    "Runs every algorithm of each collective (by default, of all) on varied counts, roots,\n"
    "datatypes and ops, and compares each result with computed values. REMAP_* settings apply.\n"
    "\n"
    "  --calls N   calls for each algorithm (12)\n"
    "  --seed N    draws other calls (1)\n"
    "\n"
    "The exit status is 0 if all is right, 1 if not, and 2 for a mistake in the command.\n";

enum { EXIT_USAGE = 2, RUN = -1, LARGEST_TOTAL = 1 << 16 };

struct options {
  int calls, seed;
  unsigned collectives; /* a bit for each that was named */
};

static int rank, size;

static int refuse(const char *word, const char *why)
{
  if (rank == 0)
    fprintf(stderr, "remap-check: '%s' %s; see --help\n", word, why);
  return EXIT_USAGE;
}

static bool parse_number(const char *text, int *number)
{
  char *end = NULL;
  const long value = text ? strtol(text, &end, 10) : 0;
  *number = (int)value;
  return value >= 1 && value <= 1000000000 && *end == '\0';
}

static bool parse_collective(const char *word, unsigned *collectives)
{
  char name[32];
  snprintf(name, sizeof name, "%s", word);
  for (char *letter = name; *letter; letter++)
    *letter = (char)(*letter == '_' ? '-' : text_lower(*letter));
  for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++)
    if (strcmp(name, check_collective_name(collective)) == 0) {
      *collectives |= 1U << collective;
      return true;
    }
  return false;
}

/* Returns RUN or an exit status. */
static int options_parse(char **words, struct options *options)
{
  for (; *words; words++) {
    const char *word = *words;
    int *number = strcmp(word, "--calls") == 0  ? &options->calls
                  : strcmp(word, "--seed") == 0 ? &options->seed
                                                : NULL;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "--version") == 0) {
      if (rank == 0)
        printf("remap-check %s\n%s", remap_version(), strcmp(word, "--version") == 0 ? "" : usage);
      return EXIT_SUCCESS;
    }
    if (number && !parse_number(*++words, number))
      return refuse(word, "needs a number from 1 to 1000000000");
    if (!number && !parse_collective(word, &options->collectives))
      return refuse(word, *word == '-' ? "is not an option"
                                       : "is not a collective, such as allreduce or bcast");
  }
  return RUN;
}

/* Counts run from none to as many as make a pipeline, in buffers that do not grow with the job. */
static struct check_case case_at(enum check_collective collective, int index, uint64_t *random)
{
  const bool has_blocks = check_collective_has(collective, TRAIT_SCATTERS | TRAIT_GATHERS);
  const int largest = GREATER(LARGEST_TOTAL / (has_blocks ? size : 1), 2);
  const int counts[] = {1,
                        largest + 1,
                        LESSER(size + 1, largest),
                        0,
                        LESSER(size - 1, largest),
                        random_below(random, largest / 8 + 1)};
  const int root = random_below(random, size);
  struct check_case call = check_case_draw(
      collective, counts[index % (int)(sizeof counts / sizeof *counts)], root, random);
  call.form =
      index % 4 == 3 || index % 5 == 4 ? check_form_draw(collective, random) : CHECK_BLOCKING;
  return call;
}

static void verdict_print(remap_comm wrapper, const char *collective, const char *algorithm,
                          bool right)
{
  remap_explanation runs;
  remap_comm_explain(wrapper, collective, 1, MPI_DOUBLE, MPI_SUM, 0, &runs);
  runs.algorithm[strcspn(runs.algorithm, ":")] = '\0';
  const bool fell_back = strcmp(algorithm, "auto") != 0 && strcmp(algorithm, runs.algorithm) != 0;
  if (rank == 0) {
    printf("%-21s %-27s %s%s%s\n", collective, algorithm, right ? "ok" : "WRONG",
           fell_back ? ", but here it gives way to " : "", fell_back ? runs.algorithm : "");
    fflush(stdout);
  }
}

/* Returns on every rank whether all calls were right on all. Errors end the job with a message. */
static bool algorithm_check(enum check_collective collective, const char *algorithm,
                            const struct options *options, uint64_t *random)
{
  char key[64];
  MPI_Info info = MPI_INFO_NULL;
  remap_comm wrapper = REMAP_COMM_NULL;
  snprintf(key, sizeof key, "remap_%s", check_collective_name(collective));
  for (char *dash = strchr(key, '-'); dash; dash = strchr(dash, '-'))
    *dash = '_';
  MPI_Info_create(&info);
  MPI_Info_set(info, key, algorithm);
  remap_comm_create(MPI_COMM_WORLD, info, &wrapper);
  MPI_Info_free(&info);

  int right = 1;
  for (int index = 0; index < options->calls; index++) {
    const struct check_case call = case_at(collective, index, random);
    right &= trial_run(&call, MPI_COMM_WORLD, wrapper);
  }
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  verdict_print(wrapper, check_collective_name(collective), algorithm, right);
  remap_comm_free(&wrapper);
  return right;
}

static int collectives_check(const struct options *options)
{
  int checked = 0;
  int wrong = 0;
  for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++) {
    if (options->collectives && !(options->collectives >> collective & 1))
      continue;
    const char *name = check_collective_name(collective);
    uint64_t random = hash_mix((uint64_t)options->seed) + (uint64_t)collective;
    const char *algorithm = "auto";
    for (int next = 0; algorithm; algorithm = remap_algorithm_name(name, next++)) {
      wrong += !algorithm_check(collective, algorithm, options, &random);
      checked++;
    }
  }
  if (rank == 0)
    printf("remap %s on %d rank%s: %d of %d right, with %d calls each\n", remap_version(), size,
           size == 1 ? "" : "s", checked - wrong, checked, options->calls);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
  struct options options = {.calls = 12, .seed = 1};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int status = options_parse(argv + 1, &options);
  if (status == RUN) {
    shapes_begin();
    status = collectives_check(&options);
    shapes_end();
  }
  MPI_Finalize();
  return status;
}
