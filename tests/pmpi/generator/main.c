/* The options, and the loop over programs and steps. */
#include "call.h"

#include <fenv.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int world_rank, world_size;
bool loose_counts;

void step_late(uint64_t random)
{
  if (world_rank == random_below(&random, world_size))
    usleep((useconds_t)random_size(&random, 14));
}

void step_rounding(uint64_t random)
{
  static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  fesetround(modes[random_own(random, 4)]);
}

static struct kind {
  const char *name;
  void (*run)(uint64_t random);
  int weight;
  bool off;
} kinds[] = {{"collective", step_collective, 16, false},
             {"nonblocking", step_nonblocking, 10, false},
             {"complete", step_complete, 3, false},
             {"message", step_message, 4, false},
             {"test-loop", step_test_loop, 1, false},
             {"early-return", step_early_return, 2, false},
             {"create", step_create, 3, false},
             {"idup", step_idup, 2, false},
             {"idups", step_idups, 1, false},
             {"free", step_free, 3, false},
             {"free-in-use", step_free_in_use, 1, false},
             {"threads", step_threads, 2, false},
             {"late", step_late, 3, false},
             {"refused", step_refused, 2, false},
             {"rounding", step_rounding, 1, false}};
enum { KINDS = sizeof kinds / sizeof *kinds };

static struct {
  uint64_t seed;
  int programs, steps, seconds, timeout;
} options = {.seed = 1, .programs = 1, .steps = 100, .timeout = 60};

static _Noreturn void usage(void)
{
  fputs("Usage: pmpi_generator [OPTION...]\n"
        "  --seed N         of the first program; each further one takes the next (1)\n"
        "  --programs N     how many to run (1)\n"
        "  --seconds N      go on with further programs for this long (0)\n"
        "  --steps N        in each program (100)\n"
        "  --timeout N      seconds after which a step has hung (60)\n"
        "  --loose-counts   make some receive counts too large\n"
        "  --kinds A,B      only these kinds of step\n"
        "  --without A,B    all kinds but these\n"
        "Kinds:",
        stderr);
  for (int i = 0; i < KINDS; i++)
    fprintf(stderr, " %s", kinds[i].name);
  fputs("\n", stderr);
  exit(2);
}

static struct kind *kind_find(const char *name)
{
  for (int i = 0; i < KINDS; i++)
    if (!strcmp(kinds[i].name, name))
      return &kinds[i];
  usage();
}

static void choose_kinds(char *list, bool off)
{
  for (int i = 0; i < KINDS && !off; i++)
    kinds[i].off = true;
  for (const char *name; (name = strsep(&list, ","));)
    kind_find(name)->off = off;
}

static uint64_t parse_number(const char *text)
{
  char *end = NULL;
  const uint64_t number = strtoull(text, &end, 10);
  if (end == text || *end)
    usage();
  return number;
}

static void parse_options(int argc, char **argv)
{
  static const struct option known[] = {{"seed", required_argument, NULL, 's'},
                                        {"programs", required_argument, NULL, 'p'},
                                        {"seconds", required_argument, NULL, 'd'},
                                        {"steps", required_argument, NULL, 'n'},
                                        {"timeout", required_argument, NULL, 't'},
                                        {"kinds", required_argument, NULL, 'k'},
                                        {"without", required_argument, NULL, 'w'},
                                        {"loose-counts", no_argument, NULL, 'l'},
                                        {0}};
  for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;)
    if (letter == '?')
      usage();
    else if (letter == 'k' || letter == 'w')
      choose_kinds(optarg, letter == 'w');
    else if (letter == 'l')
      loose_counts = true;
    else if (letter == 's')
      options.seed = parse_number(optarg);
    else
      *(letter == 'p'   ? &options.programs
        : letter == 'd' ? &options.seconds
        : letter == 'n' ? &options.steps
                        : &options.timeout) = (int)parse_number(optarg);
  if (optind < argc)
    usage();
}

static const struct kind *kind_draw(uint64_t *random)
{
  int total = 0;
  for (int i = 0; i < KINDS; i++)
    total += kinds[i].off ? 0 : kinds[i].weight;
  REQUIRE(total > 0, "no kind of step is left");
  const struct kind *kind = kinds;
  for (int left = random_below(random, total); kind->off || (left -= kind->weight) >= 0;)
    kind++;
  return kind;
}

static void run_program(uint64_t seed)
{
  data_begin();
  communicators_begin();
  for (int step = 0; step < options.steps; step++) {
    uint64_t random = random_mix(random_mix(0, seed), (uint64_t)step);
    const struct kind *kind = kind_draw(&random);
    watchdog_begin_step(seed, step, kind->name, options.timeout);
    kind->run(random);
  }
  watchdog_begin_step(seed, options.steps, "end", options.timeout);
  pending_complete_all();
  communicators_end();
  data_end();
  fesetround(FE_TONEAREST);
}

int main(int argc, char **argv)
{
  parse_options(argc, argv);
  kind_find("free-in-use")->off |= kind_find("threads")->off;
  const int wanted = kind_find("threads")->off ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
  int given = 0, programs = 0;
  MPI_Init_thread(&argc, &argv, wanted, &given);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  REQUIRE(given >= wanted, "this MPI does not support threads");
  REQUIRE(world_size <= MAX_RANKS, "there are more than %d ranks", MAX_RANKS);
  const double end = MPI_Wtime() + options.seconds;
  for (int more = true; more;) {
    run_program(options.seed + (uint64_t)programs++);
    more = programs < options.programs || MPI_Wtime() < end;
    MUST(PMPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD));
  }
  if (world_rank == 0)
    printf("%d programs passed, from seed %" PRIu64 "\n", programs, options.seed);
  return MPI_Finalize();
}
