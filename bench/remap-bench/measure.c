#include "measure.h"

#include "disturbance.h"
#include "tools/timing/batch.h"
#include "tools/timing/fatal.h"
#include "verify.h"

#include <stdlib.h>
#include <string.h>

/* The fewest calls, by doubling, that take long enough to drown the barrier and the clock. */
static int choose_batch(struct workload *workload, remap_comm wrapper, struct cursor cursor)
{
  const double enough = 1e-3;
  /* A lone call would hide what it costs to hand the root on. */
  int calls = workload->call_count * (workload->manner.rotate ? 2 : 1);
  while (calls < 1 << 20 && batch_time(workload, wrapper, calls, &cursor) < enough)
    calls *= 2;
  return calls;
}

static long long read_counter(remap_comm wrapper, remap_counter counter)
{
  long long value = 0;
  if (wrapper)
    remap_comm_get_counter(wrapper, counter, &value);
  return value;
}

static double setup_seconds(remap_comm wrapper)
{
  return (double)read_counter(wrapper, REMAP_COUNTER_SETUP_NS) * 1e-9;
}

static double off_host_bytes(remap_comm wrapper)
{
  int levels = 0;
  if (wrapper)
    remap_comm_get_level_count(wrapper, &levels);
  for (int level = 0; level < levels; level++) {
    const char *name;
    long long bytes;
    remap_comm_get_level(wrapper, level, &name, &bytes);
    if (!strcmp(name, "host"))
      return (double)bytes;
  }
  return 0;
}

static bool run_is_right(const struct workload *workload, const struct call *call,
                         remap_comm wrapper)
{
  const bool verify = workload->manner.verify;
  if (verify)
    verify_prepare(workload, call);
  batch_run_call(workload, call, wrapper);
  return !verify || verify_result(workload, call);
}

static void warm_up(const struct options *options, struct workload *workload, remap_comm wrapper,
                    struct cursor *cursor, struct result *result)
{
  if (!options->warmups && !workload->manner.verify)
    return; /* describe() plans the call */
  const double setup = setup_seconds(wrapper), bytes = off_host_bytes(wrapper);
  bool right = run_is_right(workload, workload_next(workload, cursor), wrapper);
  if (wrapper) {
    result->setup = batch_combine(setup_seconds(wrapper) - setup, MPI_MAX);
    result->off_host_bytes = batch_combine(off_host_bytes(wrapper) - bytes, MPI_SUM);
  }
  for (int i = 1; i < options->warmups || i < workload->call_count; i++) {
    if (options->disturbance)
      disturbance_begin(options->disturbance);
    right &= run_is_right(workload, workload_next(workload, cursor), wrapper);
    disturbance_end();
  }
  result->wrong = workload->manner.verify && batch_combine(!right, MPI_MAX) > 0;
}

/* Calls until remap has chosen its route, and checks that one too. The drop-in does not tell when.
 */
static void await_trials(const struct variants *variants, struct workload *workload,
                         remap_comm wrapper, struct cursor *cursor, struct result *result)
{
  enum { QUIET_CALLS = 2, DROP_IN_CALLS = 40 };
  if (!wrapper && !variants->has_pmpi)
    return;
  for (long long trials = -1; trials < read_counter(wrapper, REMAP_COUNTER_TRIALS);) {
    trials = read_counter(wrapper, REMAP_COUNTER_TRIALS);
    batch_time(workload, wrapper, (wrapper ? QUIET_CALLS : DROP_IN_CALLS) * workload->call_count,
               cursor);
  }
  const bool right = run_is_right(workload, workload_next(workload, cursor), wrapper);
  result->wrong |= batch_combine(!right, MPI_MAX) > 0;
}

static void describe(const struct options *options, const struct workload *workload,
                     const struct variant *variant, struct result *result)
{
  if (!variant->wrapper)
    return;
  int described;
  remap_comm_is_described(variant->wrapper, &described);
  result->described = described;
  result->create = batch_combine(variant->create_seconds, MPI_MAX);
  if (remap_comm_explain(variant->wrapper, workload->collective->name, workload->calls[0].count,
                         MPI_DOUBLE, MPI_SUM, options->root, &result->ran))
    fatal("%s", remap_error_message());
}

static int compare(const void *a, const void *b)
{
  const double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

static void summarise(double times[], int count, struct result *result)
{
  result->last = times[count - 1];
  for (int i = 0; i < count; i++)
    result->mean += times[i] / count;
  qsort(times, (size_t)count, sizeof *times, compare);
  result->least = times[0];
  result->most = times[count - 1];
  result->median = (times[(count - 1) / 2] + times[count / 2]) / 2;
  if (result->median > 0)
    result->spread = (times[count - 1 - count / 4] - times[count / 4]) / result->median;
}

void measure(const struct options *options, struct workload *workload,
             const struct variants *variants, struct result results[])
{
  const size_t count = (size_t)variants->count, samples = (size_t)options->samples;
  struct cursor *cursors = allocate(count, sizeof *cursors);
  double *times = allocate(count * samples, sizeof *times);

  for (size_t v = 0; v < count; v++) {
    const struct variant *variant = &variants->items[v];
    results[v] = (struct result){.batch = options->batch};
    cursors[v] = (struct cursor){.root = options->root, .by_pmpi = variant->by_pmpi};
    warm_up(options, workload, variant->wrapper, &cursors[v], &results[v]);
    if (options->awaits_trials && options->warmups)
      await_trials(variants, workload, variant->wrapper, &cursors[v], &results[v]);
    describe(options, workload, variant, &results[v]);
    if (!options->batch)
      results[v].batch = choose_batch(workload, variant->wrapper, cursors[v]);
  }
  /* Variants take turns, and turns at going first, so that drift falls on all alike. */
  for (size_t sample = 0; sample < samples; sample++)
    for (size_t turn = 0; turn < count; turn++) {
      const size_t v = (sample + turn) % count;
      const int calls = results[v].batch;
      times[v * samples + sample] =
          batch_time(workload, variants->items[v].wrapper, calls, &cursors[v]) / calls;
    }
  for (size_t v = 0; v < count; v++) {
    summarise(&times[v * samples], options->samples, &results[v]);
    describe(options, workload, &variants->items[v], &results[v]); /* which may have changed */
  }
  free(times);
  free(cursors);
}
