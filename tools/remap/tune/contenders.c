/* The algorithms and parameters that are timed against one another. */
#include "tools/remap/tune/tune.h"

#include "base/memory.h"
#include "mpi/agreement.h"

#include <math.h>

enum { FANOUTS_EACH = 2, SEGMENT_LEAST = 4 << 10, SEGMENT_MOST = 1 << 20, SEGMENT_STEP = 4 };

struct forecast {
  struct variant variants[CANDIDATES_MAX];
  double seconds[CANDIDATES_MAX][SIZE_CLASSES];
  int count;
};

static void enter(struct algorithm_spec spec, struct contest *contest)
{
  for (int i = 0; i < contest->count; i++)
    if (spec_equals(&contest->contenders[i].spec, &spec))
      return;
  if (contest->count < CONTENDERS_MOST)
    contest->contenders[contest->count++] = (struct contender){.spec = spec, .running = true};
}

/* Algorithm by algorithm, since `auto` leaves some out. */
static void list_variants(struct selector selector, struct forecast *forecast)
{
  const struct algorithm **algorithm = &selector.key.spec.algorithm;
  for (int row = 0; (*algorithm = algorithm_at(selector.key.collective, row)); row++) {
    struct variant variants[CANDIDATES_MAX];
    bool fell_back = false;
    const int count = selection_list(&selector, variants, &fell_back);
    for (int i = 0; !fell_back && i < count && forecast->count < CANDIDATES_MAX; i++)
      forecast->variants[forecast->count++] = variants[i];
  }
}

/* The ranks share out the work. */
static int make_forecast(remap_comm comm, const struct selection_key *key,
                         struct forecast *forecast)
{
  const struct selector selector = {&comm->policy, &comm->machine, *key};
  int error = 0;
  list_variants(selector, forecast);
  for (int i = comm->rank; !error && i < forecast->count; i += comm->size)
    error = selection_rate(&selector, &forecast->variants[i], forecast->seconds[i]);
  TRY(ranks_agree(MPI_COMM_WORLD, error));
  TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, forecast->seconds, forecast->count * SIZE_CLASSES, MPI_DOUBLE,
                        MPI_MAX, MPI_COMM_WORLD));
  return 0;
}

static int count_entered(const struct contest *contest, const struct algorithm *algorithm)
{
  int count = 0;
  for (int i = 0; i < contest->count; i++)
    count += contest->contenders[i].spec.algorithm == algorithm;
  return count;
}

static void enter_variants(const struct forecast *forecast, struct contest *contest)
{
  double seconds[CANDIDATES_MAX] = {0};
  for (int i = 0; i < forecast->count; i++)
    seconds[i] = forecast->seconds[i][size_class(contest->bytes)];
  for (;;) {
    int best = 0;
    for (int i = 1; i < forecast->count; i++)
      best = seconds[i] < seconds[best] ? i : best;
    const double least = seconds[best];
    if (!forecast->count || least == HUGE_VAL)
      return;
    const struct variant *variant = &forecast->variants[best];
    if (count_entered(contest, variant->algorithm) < FANOUTS_EACH)
      enter(spec_of_variant(variant), contest);
    /* Fan-outs that are predicted to take the very same time do not differ on this machine. */
    for (int i = 0; i < forecast->count; i++)
      if (seconds[i] == least && forecast->variants[i].algorithm == variant->algorithm)
        seconds[i] = HUGE_VAL;
  }
}

int contenders_enter(remap_comm comm, struct contest *contests, int count)
{
  const struct call_traits sum_of_doubles = {.collective = contests->collective,
                                             .rounded =
                                                 collective_traits[contests->collective].reduces};
  AUTO_FREE struct forecast *forecast = memory_zeroed(1, sizeof *forecast);
  TRY(ranks_agree(MPI_COMM_WORLD, forecast ? 0 : ERROR_NO_MEM));
  TRY(forecast ? 0 : ERROR_NO_MEM);
  comm_force(comm, contests->collective, (struct algorithm_spec){0});
  const struct selection_key key = route_key(&comm->router, &sum_of_doubles);
  TRY(make_forecast(comm, &key, forecast));
  for (struct contest *contest = contests; contest < contests + count; contest++) {
    enter((struct algorithm_spec){0}, contest);
    if (!(key.required & FIXED_TREE))
      enter((struct algorithm_spec){.native = true}, contest);
    enter_variants(forecast, contest);
  }
  return 0;
}

void contenders_add_segments(remap_comm comm, const struct contender *contender,
                             struct contest *contest)
{
  const struct collective_traits *traits = &collective_traits[contest->collective];
  if (!contender->spec.algorithm || contender->spec.segment || traits->sizes_unknown)
    return;
  const size_t whole = contest->bytes * (traits->layout == LAYOUT_VECTOR ? 1 : (size_t)comm->size);
  struct algorithm_spec spec = contender->spec;
  for (spec.segment = SEGMENT_LEAST;
       whole > SEGMENT_LEAST && spec.segment <= SEGMENT_MOST && spec.segment < whole * SEGMENT_STEP;
       spec.segment *= SEGMENT_STEP)
    enter(spec, contest);
}
