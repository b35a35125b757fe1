#include "route/shortlist.h"

#include "algs/constants.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* What one candidate's rating leaves for the next. Owns all but the selector. */
struct rater {
  const struct selector *selector;
  const struct variant *latest; /* for which the rest was made; or NULL */
  int *order;
  struct nesting nesting; /* of that order, once it has been needed */
  struct team team;
  struct sample sample;
};

static void rater_destroy(struct rater *rater)
{
  free(rater->order);
  nesting_destroy(&rater->nesting);
  team_destroy(&rater->team);
  sample_destroy(&rater->sample);
}

static bool have_same_order(const struct variant *a, const struct variant *b)
{
  const enum pattern pattern = a->algorithm->pattern;
  return pattern == b->algorithm->pattern &&
         (a->fanout.radix == b->fanout.radix || pattern == PATTERN_SHAPED ||
          pattern == PATTERN_GIVEN);
}

static bool have_same_sample(const struct variant *a, const struct variant *b)
{
  return have_same_order(a, b) && fanout_equals(a->fanout, b->fanout) &&
         (a->algorithm->cutting == CUT_UNUSED) == (b->algorithm->cutting == CUT_UNUSED);
}

/* Whether a rough sample is worth numbering the blocks for. On unequal hosts, chunks differ too
 * much to pass for equal. */
static bool needs_numbers(const struct machine *machine, const struct variant *variant)
{
  return machine->notes[NOTE_UNEVEN_HOSTS] &&
         (machine->ranks <= FITTED_RANKS_MOST || variant->algorithm->traits & STREAM);
}

static int rater_prepare(struct rater *rater, const struct variant *variant,
                         enum sample_detail detail)
{
  const struct machine *machine = rater->selector->machine;
  const struct variant *latest = rater->latest;
  if (!rater->order)
    ALLOCATE(rater->order, machine->ranks);
  if (!latest || !have_same_order(latest, variant)) {
    nesting_destroy(&rater->nesting);
    team_destroy(&rater->team);
    TRY(selection_rated_order(rater->selector, variant, rater->order));
  }
  if (variant->algorithm->cutting != CUT_UNUSED && !rater->nesting.size)
    TRY(nesting_create(machine, rater->order, &rater->nesting));
  rater->team.size = machine->ranks;
  TRY(team_prepare_for_rating(variant, &rater->nesting, &rater->team));
  if (detail != SAMPLE_ROUGH || needs_numbers(machine, variant))
    TRY(hierarchy_number_blocks(&rater->team.hierarchy));
  if (!latest || !have_same_sample(latest, variant) ||
      latest->algorithm->cutting != variant->algorithm->cutting ||
      rater->sample.complete != (detail == SAMPLE_ALL))
    rater->sample.count = 0;
  rater->latest = variant;
  return rater->sample.count || !team_is_viable(&rater->team)
             ? 0
             : sample_create(&rater->team, machine, rater->order, detail, &rater->sample);
}

/* A rater that has made rough samples serves for no other. */
static int rate(struct rater *rater, const struct variant *variant, enum sample_detail detail,
                struct cost_summary *summary)
{
  const struct selector *selector = rater->selector;
  const bool bounded = variant->algorithm->traits & STAR && !selector->key.spec.algorithm &&
                       !selection_is_exact(selector);
  if (bounded && selector->machine->ranks > STAR_PEERS_MOST)
    return 0;
  TRY(rater_prepare(rater, variant, detail));
  if (!team_is_viable(&rater->team) || (bounded && rater->team.hierarchy.chunks > STAR_PEERS_MOST))
    return 0;
  const int error =
      cost_summary_create(&rater->team, &rater->sample, selector->machine, rater->order,
                          &selector->policy->links, selector->key.shared, summary);
  if (error)
    cost_summary_destroy(summary);
  return error;
}

/* Takes together the candidates that can share a sample. */
static int screen(struct shortlist *list)
{
  AUTO(rater_destroy) struct rater rater = {.selector = &list->selector};
  bool done[CANDIDATES_MAX] = {false};
  for (int first = 0; first < list->count; first++)
    for (int i = first; i < list->count && (i > first || !done[i]); i++)
      if (!done[i] && have_same_sample(&list->candidates[first], &list->candidates[i])) {
        cost_summary_destroy(&list->rough[i]);
        TRY(rate(&rater, &list->candidates[i], SAMPLE_ROUGH, &list->rough[i]));
        done[i] = true;
      }
  list->screened = true;
  return 0;
}

void shortlist_init(const struct selector *selector, struct shortlist *list)
{
  bool fell_back = false;
  *list = (struct shortlist){.selector = *selector};
  list->count = selection_list(selector, list->candidates, &fell_back);
}

void shortlist_destroy(struct shortlist *list)
{
  for (int i = 0; i < list->count; i++) {
    cost_summary_destroy(&list->rough[i]);
    cost_summary_destroy(&list->fine[i]);
  }
}

/* What is known of the candidates at one size. */
struct field {
  double rough[CANDIDATES_MAX]; /* seconds; HUGE_VAL once the candidate has been a finalist */
  /* The least ratio of fine to rough among the finalists of the same algorithm that see
   * the same levels, or 0. A rough
   * sample misses the same things in all of them, so this sends the search on to other
   * algorithms. */
  double bias[CANDIDATES_MAX];
  double fine[CANDIDATES_MAX]; /* seconds; HUGE_VAL until it has been a finalist */
};

/* -1 for the rating of no candidate. */
static int candidate_of(rating rated)
{
  return rated == rating_of(HUGE_VAL, 0) ? -1 : (int)(rated & CANDIDATE_MASK);
}

/* The candidate that looks fastest, or -1 if none could come near `fastest`. Once the budget is
 * spent, only one that promises a clear gain will do. */
static int find_next(const struct field *field, int count, double margin, bool spent,
                     double fastest)
{
  rating least = rating_of(HUGE_VAL, 0);
  for (int i = 0; i < count; i++) {
    const double expected = field->rough[i] * GREATER(field->bias[i], 1);
    if (spent ? sqrt(expected * field->rough[i]) <= LATE_FINALIST_MARGIN * fastest
              : field->rough[i] <= margin * fastest)
      least = LESSER(least, rating_of(expected, i));
  }
  return candidate_of(least);
}

static int find_leader(const struct field *field, int count)
{
  rating least = rating_of(HUGE_VAL, 0);
  for (int i = 0; i < count; i++)
    least = LESSER(least, rating_of(field->fine[i], i));
  return candidate_of(least);
}

static void strike_off(const struct shortlist *list, int finalist, double seconds,
                       struct field *field)
{
  const struct variant *variant = &list->candidates[finalist];
  const double ratio = field->rough[finalist] > 0 ? seconds / field->rough[finalist] : 1;
  for (int i = 0; i < list->count; i++)
    if (list->candidates[i].algorithm == variant->algorithm &&
        list->candidates[i].fanout.flat == variant->fanout.flat)
      field->bias[i] = field->bias[i] > 0 ? LESSER(field->bias[i], ratio) : ratio;
  field->rough[finalist] = HUGE_VAL;
  field->fine[finalist] = seconds;
}

/* No sample stands well for hosts of all sizes, so a small job on such hosts does without. */
static bool measures_all(const struct selector *selector)
{
  const struct machine *machine = selector->machine;
  return selection_is_exact(selector) ||
         (machine->notes[NOTE_UNEVEN_HOSTS] && machine->ranks <= REFITTED_RANKS_MOST);
}

/* All positions, if a sample might take as long. */
static enum sample_detail detail_of_finalist(const struct shortlist *list, int finalist)
{
  const struct cost_summary *rough = &list->rough[finalist];
  const int ranks = list->selector.machine->ranks;
  const bool cheap =
      rough->positions && rough->steps / rough->positions * ranks <= sample_steps(ranks);
  return cheap || measures_all(&list->selector) ? SAMPLE_ALL : SAMPLE_FINE;
}

/* Cost summaries that other sizes have left count as work too, so that they cannot change the
 * choice. */
static int rate_finalists(struct shortlist *list, int class_index, struct field *field)
{
  const struct selector *selector = &list->selector;
  const int ranks = selector->machine->ranks;
  const bool exact = measures_all(selector);
  const long long budget = exact ? EXACT_FINALIST_STEPS : finalist_steps(ranks);
  const double margin =
      exact || selector->machine->notes[NOTE_UNEVEN_HOSTS] ? WIDE_FINALIST_MARGIN : FINALIST_MARGIN;
  AUTO(rater_destroy) struct rater rater = {.selector = selector};
  double fastest = HUGE_VAL;
  for (long long work = 0; work < 2 * budget || fastest == HUGE_VAL;) {
    const int next = find_next(field, list->count, margin, work >= budget, fastest);
    if (next < 0)
      break;
    struct cost_summary *fine = &list->fine[next];
    if (!fine->blocks)
      TRY(rate(&rater, &list->candidates[next], detail_of_finalist(list, next), fine));
    work += fine->steps + ranks / POSITIONS_PER_STEP;
    strike_off(list, next, selection_segmentation(selector, fine, class_index).seconds, field);
    fastest = LESSER(fastest, field->fine[next]);
  }
  return 0;
}

int shortlist_pick_among(struct shortlist *list, int class_index, struct scenario scenario,
                         const bool *allowed, const struct variant **best)
{
  struct field field = {{0}, {0}, {0}};
  if (list->count > 1 && !list->screened)
    TRY(screen(list));
  list->selector.scenario = scenario;
  for (int i = 0; i < list->count; i++) {
    if (list->screened)
      field.rough[i] =
          allowed && !allowed[i]
              ? HUGE_VAL
              : selection_segmentation(&list->selector, &list->rough[i], class_index).seconds;
    field.fine[i] = HUGE_VAL;
  }
  const int error = rate_finalists(list, class_index, &field);
  const int leader = find_leader(&field, list->count);
  list->selector.scenario = (struct scenario){0};
  *best = leader < 0 || error ? NULL : &list->candidates[leader];
  return error;
}

/* By candidate, its time in a scenario over the best one's. One whose bits depend on its fragments
 * must keep those that the model gives it. */
static void find_regrets(const struct shortlist *list, int class_index, struct scenario scenario,
                         double *regrets)
{
  const size_t bytes = size_class_bytes(class_index);
  struct selector selector = list->selector;
  double least = HUGE_VAL;
  selector.scenario = scenario;
  for (int i = 0; i < list->count; i++) {
    struct cost_summary summary = list->rough[i];
    regrets[i] = selection_segmentation(&selector, &summary, class_index).seconds;
    least = LESSER(least, regrets[i]);
    if (!summary.blocks ||
        selection_groups_alike(&selector, &list->candidates[i], &list->candidates[i]))
      continue;
    const size_t fragments =
        DIVIDE_UP(bytes, selection_segmentation(&list->selector, &summary, class_index).fragment);
    summary.scenario = scenario;
    regrets[i] = cost_summary_predict(&summary, (double)bytes, (double)fragments);
  }
  for (int i = 0; i < list->count; i++)
    regrets[i] /= least;
}

void shortlist_allow_alike(const struct shortlist *list, const struct variant *variant,
                           bool *allowed)
{
  for (int i = 0; i < list->count; i++)
    allowed[i] = &list->candidates[i] == variant ||
                 selection_groups_alike(&list->selector, variant, &list->candidates[i]);
}

/* The candidate whose grouping loses least in its worst scenario, if measurements find the best of
 * those that share it. Of near ties, the one that loses least in all. */
static int find_safest(const struct shortlist *list, int class_index)
{
  double regrets[SCENARIOS][CANDIDATES_MAX];
  rating safest = rating_of(HUGE_VAL, 0);
  for (int scenario = 0; scenario < SCENARIOS; scenario++)
    find_regrets(list, class_index, plausible_scenarios[scenario], regrets[scenario]);
  for (int i = 0; i < list->count; i++) {
    bool alike[CANDIDATES_MAX];
    double worst = 0, sum = 0;
    shortlist_allow_alike(list, &list->candidates[i], alike);
    for (int scenario = 0; scenario < SCENARIOS; scenario++) {
      double least = HUGE_VAL;
      for (int other = 0; other < list->count; other++)
        least = alike[other] ? LESSER(least, regrets[scenario][other]) : least;
      worst = GREATER(worst, least);
      sum += least;
    }
    safest = LESSER(safest, rating_of(worst + sum / SCENARIOS, i));
  }
  return GREATER(candidate_of(safest), 0);
}

static int pick_fastest(struct shortlist *list, int class_index, const struct variant **best)
{
  const struct selector *selector = &list->selector;
  const struct machine *machine = selector->machine;
  const bool is_unknown = machine->hosts > 1 && machine->switch_source == SOURCE_ASSUMED;
  bool allowed[CANDIDATES_MAX];
  if (!is_unknown || selector->policy->adapt != ADAPT_EXACT || !selector->key.rounded ||
      selector->key.spec.algorithm || list->count == 1)
    return shortlist_pick_among(list, class_index, (struct scenario){0}, NULL, best);
  if (!list->screened)
    TRY(screen(list));
  shortlist_allow_alike(list, &list->candidates[find_safest(list, class_index)], allowed);
  return shortlist_pick_among(list, class_index, (struct scenario){0}, allowed, best);
}

/* A request's latency hides behind the program's work, but its messages compete with the program's,
 * and no trial shows that. It keeps the grouping, since it may later follow a contest. */
int shortlist_pick(struct shortlist *list, int class_index, const struct variant **best)
{
  const struct selector *selector = &list->selector;
  const struct variant *frugal = NULL;
  bool allowed[CANDIDATES_MAX];
  TRY(pick_fastest(list, class_index, best));
  if (!*best || !((*best)->algorithm->traits & REDUNDANT) || !selector->key.alone ||
      selector->key.spec.algorithm || selector->machine->hosts == 1)
    return 0;
  shortlist_allow_alike(list, *best, allowed);
  for (int i = 0; i < list->count; i++)
    allowed[i] &= !(list->candidates[i].algorithm->traits & REDUNDANT);
  TRY(shortlist_pick_among(list, class_index, (struct scenario){0}, allowed, &frugal));
  *best = frugal ? frugal : *best;
  return 0;
}
