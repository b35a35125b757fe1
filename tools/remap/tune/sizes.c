/* Which sizes are measured, in which order and for how long. */
#include "core/adapt.h"
#include "tools/remap/output/terminal.h"
#include "tools/remap/tune/driver.h"
#include "tools/remap/tune/tune.h"

#include <math.h>

/* About halfway by ratio: a power of two if one lies between, so that the rules read well. */
static size_t boundary(size_t smaller, size_t larger)
{
  const size_t middle = (size_t)sqrt((double)smaller * (double)larger);
  const size_t power = (size_t)1 << floor_log2(middle + middle / 2);
  return power > smaller && power < larger ? power : middle;
}

/* The smallest and the largest size speak for others up to a factor of two beyond them. */
static struct size_range range_of_size(const struct tune_request *request, int index)
{
  const size_t *size = &request->sizes[index];
  struct size_range range = {*size > sizeof(double) ? *size / 2 : 0, *size * 2};
  if (index > 0)
    range.least = boundary(size[-1], *size) + 1;
  if (index + 1 < request->size_count)
    range.most = boundary(*size, size[1]);
  return range;
}

static struct call_traits traits_of(const struct tuned_size *size)
{
  const struct collective_traits *kind = &collective_traits[size->measured.rule.collective];
  return (struct call_traits){.collective = size->measured.rule.collective,
                              .bytes = kind->sizes_unknown ? 0 : size->measured.bytes,
                              .rounded = kind->reduces,
                              .is_plain_sum = kind->reduces};
}

static size_t count_all_bytes(const struct tuned_size *size, int ranks)
{
  const bool is_vector = collective_traits[size->measured.rule.collective].layout == LAYOUT_VECTOR;
  return size->measured.bytes * (is_vector ? 1 : (size_t)ranks);
}

static void add_sizes(const struct tune_request *request, enum collective collective,
                      struct tuning *tuning)
{
  remap_comm comm = tuning->comm;
  const bool one_rule = collective_traits[collective].sizes_unknown || collective == BARRIER;
  struct router drop_in = comm->router;
  drop_in.grants = grants_of_drop_in(&comm->settings) | NEEDS_OF_A_WRAPPER;
  for (int i = 0; i < (one_rule ? 1 : request->size_count); i++) {
    struct tuned_size *size = &tuning->sizes[tuning->count++];
    size->measured = measured_rule_for(collective, comm->size, comm->machine.hosts,
                                       one_rule ? RANGE_FROM(0) : range_of_size(request, i));
    size->measured.bytes =
        collective == BARRIER ? 0 : request->sizes[one_rule ? (request->size_count - 1) / 2 : i];
    /* A rule makes the drop-in take a call, so it must not reach down to those that are not safe.
     */
    struct call_traits traits = traits_of(size);
    if (request->for_drop_in && route_choose(&drop_in, &traits).kind != ROUTE_SCHEDULE)
      size->skipped = "it is not safe for the drop-in to take";
    traits.bytes = GREATER(size->measured.rule.bytes.least, 1);
    if (request->for_drop_in && !one_rule && route_choose(&drop_in, &traits).kind != ROUTE_SCHEDULE)
      size->measured.rule.bytes.least = EAGER_BYTES + 1;
    if (count_all_bytes(size, comm->size) > BUFFER_MOST)
      size->skipped = "its buffers would exceed 256 MiB";
    if (!size->skipped && route_measuring(&comm->router, &traits) != MEASURED)
      size->skipped = "a setting chooses for it";
  }
}

/* The smallest goes first, so that it is the longest calls that are left out if time runs short. */
static struct tuned_size *find_next(const struct tuning *tuning)
{
  struct tuned_size *next = NULL;
  for (struct tuned_size *size = tuning->sizes; size < tuning->sizes + tuning->count; size++)
    if (!size->contest && !size->skipped &&
        (!next ||
         count_all_bytes(size, tuning->comm->size) < count_all_bytes(next, tuning->comm->size)))
      next = size;
  return next;
}

static void measure(remap_comm comm, double end, struct tuned_size *size)
{
  const struct call_traits traits = traits_of(size);
  struct driver *driver = driver_create((int)traits.collective, size->measured.bytes);
  const struct contest *contest = adapt_find(comm, &traits);
  while (!(contest && contest->looks) && driver_now() < end) {
    driver_call(driver, comm);
    contest = adapt_find(comm, &traits);
  }
  driver_destroy(driver);
  if (!contest || !contest->looks || !contest->count) {
    size->skipped = "the time ran out";
    return;
  }
  size->contest = contest;
  size->measured.rule.spec = contest->contenders[contest->kept].spec;
  size->measured.seconds = contest->contenders[contest->kept].least;
}

void tune_measure(const struct tune_request *request, struct tuning *tuning)
{
  AUTO(progress_bar_finish) struct progress_bar bar = progress_bar_start("Tuning", 1);
  const double start = driver_now();
  bar.launched = true;
  tuning->comm->policy.adapt = ADAPT_THOROUGHLY;
  tuning->comm->router.grants |= NEED_MPI_CALL; /* its calls are plain ones */
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
    if (request->wanted[collective])
      add_sizes(request, collective, tuning);
  double done = 0;
  for (struct tuned_size *size = NULL; (size = find_next(tuning));) {
    measure(tuning->comm, start + request->seconds, size);
    if (tuning->comm->rank == 0)
      progress_bar_update(&bar, ++done / tuning->count);
  }
  tuning->seconds = driver_now() - start;
}
