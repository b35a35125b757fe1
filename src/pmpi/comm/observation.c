/* We cannot see which algorithm the MPI library runs. The cost model stands in for it with the best
 * algorithm that knows nothing of the machine, in the given order, and the measured time is scaled
 * by the ratio of our best to that. */
#include "pmpi/comm/observation.h"

#include "base/memory.h"
#include "pmpi/comm/wrapper.h"
#include "pmpi/layer.h"

#include <math.h>
#include <stdlib.h>

int observation_create(MPI_Comm comm, struct observation **observation)
{
  ALLOCATE(*observation, 1);
  const int error = planning_wrapper_create(comm, &(*observation)->planning_wrapper);
  if (error) {
    planning_wrapper_destroy(&(*observation)->planning_wrapper);
    memory_release(observation);
  }
  return error;
}

static int rate_best(const struct selector *selector, bool blind, double best[SIZE_CLASSES])
{
  struct variant candidates[CANDIDATES_MAX];
  bool fell_back = false;
  const int count = selection_list(selector, candidates, &fell_back);
  for (int size = 0; size < SIZE_CLASSES; size++)
    best[size] = HUGE_VAL;
  for (int i = 0; i < count; i++) {
    double seconds[SIZE_CLASSES];
    if (blind && candidates[i].algorithm->cutting != CUT_UNUSED)
      continue;
    TRY(selection_rate(selector, &candidates[i], seconds));
    for (int size = 0; size < SIZE_CLASSES; size++)
      best[size] = fmin(best[size], seconds[size]);
  }
  return 0;
}

static int predict_gain(const struct observation *observation, enum collective collective,
                        double *gain)
{
  const struct remap_comm_s *planning_wrapper = &observation->planning_wrapper;
  const double *measured = observation->seconds[collective];
  const struct policy plain = {.links = planning_wrapper->policy.links, .mapper = MAPPER_NONE};
  const struct selection_key key = {.collective = collective, .alone = true};
  struct selector ours = {
      .policy = &planning_wrapper->policy, .machine = &planning_wrapper->machine, .key = key};
  const struct selector theirs = {
      .policy = &plain, .machine = &planning_wrapper->machine, .key = key};
  double our_best[SIZE_CLASSES], their_best[SIZE_CLASSES], total = 0;
  for (int size = 0; size < SIZE_CLASSES; size++)
    total += measured[size];
  if (total == 0)
    return 0;
  ours.key.spec = planning_wrapper->policy.forced[collective];
  TRY(rate_best(&ours, false, our_best));
  TRY(rate_best(&theirs, true, their_best));
  for (int size = 0; size < SIZE_CLASSES; size++)
    if (our_best[size] < their_best[size] && their_best[size] < HUGE_VAL)
      *gain += measured[size] * (1 - our_best[size] / their_best[size]);
  return 0;
}

void observation_conclude(struct observation *observation)
{
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
    struct report_row row = {.variant.collective = collective, .reason = REASON_OBSERVING};
    if (predict_gain(observation, collective, &row.gain)) {
      layer_note_trouble();
    } else if (row.gain > 0) {
      report_add(layer_lock_report(), row);
      layer_unlock_report();
    }
  }
  planning_wrapper_destroy(&observation->planning_wrapper);
  free(observation);
}
