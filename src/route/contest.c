/* Noise only ever adds to a time, so a contender is judged by its shortest, and the gap to its next
 * tells how noisy the machine is. */
#include "route/contest.h"

#include "algs/constants.h"
#include "base/memory.h"
#include "route/copying_once.h"

#include <limits.h>
#include <math.h>

struct contest *contest_create(void)
{
  struct contest *contest = memory_zeroed(1, sizeof *contest);
  if (contest) {
    contest->calls_left = CALLS_BEFORE_TRIALS;
    contest->untold = contest->agreed = NO_CONTENDER;
  }
  return contest;
}

static void enter(struct contest *contest, struct algorithm_spec spec)
{
  for (int i = 0; i < contest->count; i++)
    if (spec_equals(&contest->contenders[i].spec, &spec))
      return;
  if (contest->count < CONTENDERS_MOST)
    contest->contenders[contest->count++] = (struct contender){.spec = spec};
}

/* It names a segment only where that cuts the call otherwise than the model would. */
static void enter_for_scenario(const struct shortlist *list, int class_index,
                               struct scenario scenario, const struct variant *variant,
                               struct contest *contest)
{
  const struct cost_summary *summary = shortlist_summary(list, variant);
  struct algorithm_spec spec = spec_of_variant(variant);
  struct selector selector = list->selector;
  const size_t usual = selection_segmentation(&selector, summary, class_index).fragment;
  selector.scenario = scenario;
  const size_t fragment = selection_segmentation(&selector, summary, class_index).fragment;
  if (fragment > usual + usual / 2 || usual > fragment + fragment / 2)
    spec.segment =
        LESSER(DIVIDE_UP(fragment * (size_t)summary->largest_message, (size_t)summary->blocks),
               SPEC_SEGMENT_MOST);
  enter(contest, spec);
}

static double predict(const struct shortlist *list, int class_index, const struct variant *variant)
{
  return selection_segmentation(&list->selector, shortlist_summary(list, variant), class_index)
      .seconds;
}

static int enter_ours(struct shortlist *list, int class_index, const struct variant *chosen,
                      struct contest *contest)
{
  const struct variant *best = NULL;
  const bool keeps_bits = selection_keeps_bits(&list->selector);
  bool alike[CANDIDATES_MAX], allowed[CANDIDATES_MAX];
  if (keeps_bits && !selection_groups_alike(&list->selector, chosen, chosen))
    return 0;
  shortlist_allow_alike(list, chosen, alike);
  for (int scenario = 1; scenario < SCENARIOS; scenario++) {
    TRY(shortlist_pick_among(list, class_index, plausible_scenarios[scenario],
                             keeps_bits ? alike : NULL, &best));
    if (best)
      enter_for_scenario(list, class_index, plausible_scenarios[scenario], best, contest);
  }
  /* On some processors two copies through shared memory beat the kernel's one. */
  if (selection_copies_once(&list->selector, shortlist_summary(list, chosen),
                            size_class_bytes(class_index))) {
    struct algorithm_spec in_fragments = spec_of_variant(chosen);
    in_fragments.segment = SHARED_SEGMENT;
    enter(contest, in_fragments);
  }
  /* Other networks change little inside a host, so there the plainest algorithm gets a turn. So
   * does a stream that comes close, since the model knows their times least well. */
  const int rows = contest->is_thorough ? INT_MAX : list->selector.machine->hosts == 1;
  const double close = CLOSE_STREAM * predict(list, class_index, chosen);
  const struct algorithm *algorithm = NULL;
  for (int row = 0; (algorithm = algorithm_at(chosen->collective, row)); row++) {
    if (row >= rows && !(algorithm->traits & STREAM))
      continue;
    for (int i = 0; i < list->count; i++)
      allowed[i] = list->candidates[i].algorithm == algorithm && (alike[i] || !keeps_bits);
    TRY(shortlist_pick_among(list, class_index, plausible_scenarios[0], allowed, &best));
    if (best && (row < rows || predict(list, class_index, best) <= close))
      enter(contest, spec_of_variant(best));
  }
  return 0;
}

int contest_enter(struct shortlist *list, int class_index, const struct variant *chosen,
                  enum native_role native, struct contest *contest)
{
  contest->prefers_native = native == NATIVE_PREFERRED;
  contest->is_thorough = list->selector.policy->adapt == ADAPT_THOROUGHLY;
  enter(contest, spec_of_variant(chosen));
  if (native) {
    enter(contest, (struct algorithm_spec){.native = true});
    contest->contenders[NATIVE_CONTENDER].is_yardstick = native == NATIVE_YARDSTICK;
  }
  const int error = enter_ours(list, class_index, chosen, contest);
  contest->count = error ? 0 : contest->count;
  return error;
}

void contest_look(struct contest *contest)
{
  for (int i = 0; !contest->is_looking && i < contest->count; i++) {
    struct contender *contender = &contest->contenders[i];
    contender->is_running = !contender->is_yardstick || !contest->looks;
    contender->tries = contender->is_running ? 0 : contender->tries;
  }
  contest->is_looking = true;
}

/* The fastest that has been tried in this look and could win, or NO_CONTENDER. */
static int find_leader(const struct contest *contest, bool of_ours)
{
  int leader = NO_CONTENDER;
  for (int i = 0; i < contest->count; i++) {
    const struct contender *it = &contest->contenders[i];
    if (it->tries && !it->is_yardstick && !(of_ours && it->spec.native) &&
        (leader == NO_CONTENDER || it->least < contest->contenders[leader].least))
      leader = i;
  }
  return leader;
}

/* A first try finds caches cold. The MPI library's may make its connections too, and another costs
 * no more than a call without us. */
static bool has_lost(const struct contest *contest, const struct contender *contender, double least)
{
  const double noise = contender->second - contender->least;
  if (contender->tries < (contest->is_thorough ? THOROUGH_TRIES_LEAST : TRIES_LEAST))
    return contender->tries && !contender->spec.native &&
           contender->least > CLEAR_LOSS * least + COLD_SECONDS;
  if (contender->is_yardstick)
    return noise <= YARDSTICK_NOISE * contender->least || contender->tries >= TRIES_MOST;
  return contender->least - noise > (1 + TIE) * least;
}

void contest_record(struct contest *contest, int contender, double seconds)
{
  struct contender *it = &contest->contenders[contender];
  it->second = !it->tries ? HUGE_VAL : LESSER(it->second, GREATER(it->least, seconds));
  it->least = it->tries++ ? LESSER(it->least, seconds) : seconds;
  if (!it->is_yardstick) {
    contest->trials++;
    contest->trial_seconds += seconds;
  }
  const int leader = find_leader(contest, false);
  for (it = contest->contenders;
       leader != NO_CONTENDER && it < contest->contenders + contest->count; it++)
    it->is_running &= !has_lost(contest, it, contest->contenders[leader].least);
}

/* Each look costs about a hundredth of the time before it, or far less. */
void contest_keep(struct contest *contest, int winner, int best_of_ours)
{
  const double least = contest->contenders[winner].least;
  double calls = 0;
  for (const struct contender *it = contest->contenders; it < contest->contenders + contest->count;
       it++)
    calls +=
        it->is_yardstick ? 0 : CALLS_PER_TRIAL * (least > 0 ? LESSER(it->least / least, 1e3) : 1);
  contest->kept = winner;
  contest->kept_ours = best_of_ours;
  contest->is_looking = false;
  contest->gains_little =
      contest_native(contest) && contest_native(contest)->least < least + REQUEST_SECONDS;
  const bool has_rivals = contest->count > 1 + contest->contenders[NATIVE_CONTENDER].is_yardstick;
  contest->calls_left =
      has_rivals ? (long long)calls << 2 * LESSER(contest->looks, LOOKS_THAT_SPREAD) : LLONG_MAX;
  contest->looks++;
}

int contest_next(struct contest *contest)
{
  const int leader = GREATER(find_leader(contest, false), 0);
  const double least = contest->contenders[leader].least;
  const int tries_least = contest->is_thorough ? THOROUGH_TRIES_LEAST : TRIES_LEAST;
  int next = NO_CONTENDER, running = 0;
  bool is_in_doubt = false;
  for (int i = 0; i < contest->count; i++) {
    const struct contender *it = &contest->contenders[i];
    if (!it->is_running)
      continue;
    running++;
    is_in_doubt |=
        it->tries < tries_least || (it->second - it->least > TIE * least && it->tries < TRIES_MOST);
    next = next == NO_CONTENDER || it->tries < contest->contenders[next].tries ? i : next;
  }
  if (running > 1 ? is_in_doubt : running && !contest->contenders[next].tries)
    return next;
  const struct contender *native = contest_native(contest);
  const bool is_as_fast =
      native && contest->prefers_native && native->least <= NATIVE_MARGIN * least;
  contest_keep(contest, is_as_fast ? NATIVE_CONTENDER : leader,
               GREATER(find_leader(contest, true), 0));
  return NO_CONTENDER;
}

const struct contender *contest_native(const struct contest *contest)
{
  const struct contender *native = &contest->contenders[NATIVE_CONTENDER];
  return contest->count > 1 && native->spec.native && native->least > 0 ? native : NULL;
}

/* The calls before the trials took as long as the model's choice, and those after as the winner. */
double contest_saved_seconds(const struct contest *contest)
{
  const struct contender *native = contest_native(contest);
  const double later_calls = (double)(contest->calls - contest->trials - CALLS_BEFORE_TRIALS);
  const double seconds = CALLS_BEFORE_TRIALS * contest->contenders->least + contest->trial_seconds +
                         later_calls * contest->contenders[contest->kept].least;
  return native ? (double)contest->calls * native->least - seconds : 0;
}
