/* Times the planning in a collective's first call, and in a call with a new root, for jobs of any
 * size and without a launcher. It runs the library's own cache as one of the job's ranks would. */
#include "cluster.h"
#include "heap.h"

#include "base/memory.h"
#include "cache/cache.h"
#include "route/route.h"
#include "topo/draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { REPEATS = 3, ROOTS = 100, ROOTS_TIMES_RANKS = 1 << 21 };

static const char usage[] =
    "usage: remap-bench-planning [-v] RANKS [COLLECTIVE...]\n"
    "Plans on hosts of 128 cores, in block, by-node and shuffled placements, under equal and\n"
    "uneven switches, blocking and not, from 8 B up, as the first rank and as another. Prints the\n"
    "worst of these cases for each collective, and with -v every case. Each time is the\n"
    "least of 3 runs, and that of a new root a mean over up to 100 roots. A report's time is what\n"
    "its accounting adds to a first call.\n";

/* Milliseconds, and MiB. */
struct figures {
  double first_call, memory, new_root, report;
};

static double processor_seconds(void)
{
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int time_roots(struct cache *cache, const struct selection_key *key, size_t bytes,
                      double *mean)
{
  const int ranks = cache->machine->ranks,
            roots = LESSER(ROOTS, GREATER(ROOTS_TIMES_RANKS / ranks, 1));
  const double start = processor_seconds();
  struct dispatch dispatch;
  for (int turn = 0; turn < roots; turn++)
    TRY(cache_find(cache, key, bytes, 1 + (int)((long long)turn * (ranks - 1) / roots), &dispatch));
  *mean = 1e3 * (processor_seconds() - start) / roots;
  return 0;
}

static int time_case(const struct cache *fresh, const struct call_traits *call_traits, size_t size,
                     char *chosen, struct figures *figures)
{
  const struct router router = {fresh->policy,         fresh->machine->ranks,
                                fresh->machine->hosts, call_traits->form == FORM_BLOCKING,
                                NEEDS_OF_PORTABILITY,  REASON_NONE};
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    AUTO(cache_destroy) struct cache cache = *fresh;
    struct dispatch dispatch;
    const long long before = heap.peak = heap.held;
    const double start = processor_seconds();
    const struct selection_key key = route_key(&router, call_traits);
    TRY(cache_find(&cache, &key, call_traits->bytes, 0, &dispatch));
    const double taken = 1e3 * (processor_seconds() - start);
    figures->first_call = repeat ? LESSER(figures->first_call, taken) : taken;
    figures->memory = (double)(heap.peak - before) / (1 << 20);
    variant_format(dispatch.plan->variant, size, chosen);
    const double *level_bytes = NULL, planned = processor_seconds();
    TRY(dispatch_level_bytes(&dispatch, cache.rank, &level_bytes));
    const double report = 1e3 * (processor_seconds() - planned);
    figures->report = repeat ? LESSER(figures->report, report) : report;
    double mean = 0;
    if (collective_has_root(call_traits->collective))
      TRY(time_roots(&cache, &key, call_traits->bytes, &mean));
    figures->new_root = repeat ? LESSER(figures->new_root, mean) : mean;
  }
  return 0;
}

/* `label` is NULL to print nothing. */
static int time_collective(struct cache cache, enum collective collective, const char *label,
                           struct figures *worst)
{
  static const size_t vectors[] = {8, 32 << 10, 4 << 20}, blocks[] = {8, 256, 8 << 10};
  const struct collective_traits *traits = &collective_traits[collective];
  const bool sized = !traits->sizes_unknown && collective != BARRIER;
  for (int index = 0; index < 2 * (sized ? COUNT_OF(vectors) : 1); index++) {
    const bool blocking = index % 2 == 0;
    const size_t bytes = (traits->layout == LAYOUT_VECTOR ? vectors : blocks)[index / 2];
    const struct call_traits call_traits = {.collective = collective,
                                            .bytes = sized ? bytes : 0,
                                            .form = blocking ? FORM_BLOCKING : FORM_NONBLOCKING};
    struct figures figures = {0};
    char chosen[64];
    for (int turn = 0; turn < 2; turn++) {
      cache.rank = turn ? cache.machine->ranks / 3 : 0;
      TRY(time_case(&cache, &call_traits, sizeof chosen, chosen, &figures));
      if (label)
        printf("%-16s %-20s %-11s %7zu B rank %-6d %7.2f ms %6.2f MiB %6.2f ms %6.3f ms  %s\n",
               label, collective_name(collective), blocking ? "blocking" : "nonblocking",
               call_traits.bytes, cache.rank, figures.first_call, figures.memory, figures.report,
               figures.new_root, chosen);
      *worst = (struct figures){
          GREATER(worst->first_call, figures.first_call), GREATER(worst->memory, figures.memory),
          GREATER(worst->new_root, figures.new_root), GREATER(worst->report, figures.report)};
    }
  }
  return 0;
}

static int run(int ranks, unsigned collectives, bool verbose)
{
  static const char *const placements[] = {"block", "by-node", "shuffled"};
  struct figures worst[COLLECTIVE_COUNT] = {{0}};
  AUTO(settings_destroy) struct settings settings = {0};
  AUTO(policy_destroy) struct policy policy = {0};
  long long kept = 0;
  TRY(settings_create(&settings));
  TRY(policy_create(&settings, ranks, NULL, NULL, &policy));
  for (int index = 0; index < 2 * PLACEMENTS; index++) {
    AUTO(machine_destroy) struct machine machine = {0};
    const long long before = heap.held;
    char label[32];
    (void)snprintf(label, sizeof label, "%s %s", index % 2 ? "uneven" : "equal",
                   placements[index / 2]);
    TRY(make_machine(ranks, index % 2, index / 2, &machine));
    kept = GREATER(kept, heap.held - before);
    const struct cache cache = {.policy = &policy,
                                .machine = &machine,
                                .capacity = (int)settings.number[SETTING_CACHE_SIZE],
                                .offline_clock = processor_seconds};
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
      if (collectives >> collective & 1)
        TRY(time_collective(cache, collective, verbose ? label : NULL, &worst[collective]));
  }
  printf("%d ranks; the machine takes %.1f B for each\n%-20s %14s %8s %10s %12s\n", ranks,
         (double)kept / ranks, "collective", "first call, ms", "MiB", "report, ms", "new root, ms");
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
    if (collectives >> collective & 1)
      printf(collective_has_root(collective) ? "%-20s %14.1f %8.1f %10.1f %12.2f\n"
                                             : "%-20s %14.1f %8.1f %10.1f\n",
             collective_name(collective), worst[collective].first_call, worst[collective].memory,
             worst[collective].report, worst[collective].new_root);
  return 0;
}

static int read_and_run(int count, char **words)
{
  const bool verbose = count > 0 && strcmp(*words, "-v") == 0;
  unsigned collectives = 0;
  char *end = NULL;
  const long ranks = count > verbose ? strtol(words[verbose], &end, 10) : 0;
  REQUIRE(ranks > 0 && ranks <= MACHINE_MAX_RANKS && ranks % CORES == 0 && !*end, ERROR_ARG,
          "RANKS must be a multiple of %d, up to %d", CORES, MACHINE_MAX_RANKS);
  for (int index = verbose + 1; index < count; index++) {
    enum collective collective = ALLREDUCE;
    TRY(collective_find(words[index], &collective));
    collectives |= 1U << collective;
  }
  return run((int)ranks, collectives ? collectives : ~0U, verbose);
}

int main(int argc, char **argv)
{
  if (!read_and_run(argc - 1, argv + 1))
    return 0;
  (void)fprintf(stderr, "remap-bench-planning: %s\n%s", error_message(), usage);
  return 2;
}
