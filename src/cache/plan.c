#include "cache/plan.h"

#include "algs/constants.h"
#include "base/floating_point.h"
#include "base/memory.h"
#include "remap/model/flows.h"

#include <stdlib.h>

static void arrangement_destroy(struct arrangement *arrangement)
{
  free(arrangement->order);
  free(arrangement->level_bytes);
  cost_summary_destroy(&arrangement->summary);
  program_destroy(&arrangement->program);
}

void plan_release(struct plan *plan)
{
  if (!plan || --plan->holders > 0)
    return;
  arrangement_destroy(&plan->mapped);
  arrangement_destroy(&plan->given);
  free(plan);
}

/* The caller frees *order, even after a failure. */
static int make_order(const struct plan *plan, bool given, int root, int **order,
                      enum mapper *author)
{
  const struct selector *selector = &plan->decision_table->selector;
  ALLOCATE(*order, selector->machine->ranks);
  return selection_move_root(selector, plan->variant, given ? MAPPER_NONE : plan->mapping->mapper,
                             plan->mapping->order, root, *order, author);
}

static int restore_order(const struct plan *plan, struct arrangement *arrangement)
{
  const int error = arrangement->order ? 0
                                       : make_order(plan, arrangement == &plan->given, plan->root,
                                                    &arrangement->order, NULL);
  if (error)
    memory_release(&arrangement->order);
  return error;
}

/* Whether it counts up from the root, as the given order does. */
static bool is_given_order(const int *order, int ranks, int root)
{
  int position = 0;
  while (position < ranks &&
         order[position] == (position < ranks - root ? position + root : position - (ranks - root)))
    position++;
  return position == ranks;
}

/* In a large job, the first root's cost summary serves for all. */
static int share_summary(struct decision_table *decision_table, struct plan *plan)
{
  const struct mapping *mapping = plan->mapping;
  struct cost_summary *shared =
      &decision_table->mapped[plan->variant - decision_table->list.candidates];
  if (selection_runs_as_rated(&decision_table->selector, plan->variant, mapping->mapper))
    return cost_summary_copy(shortlist_summary(&decision_table->list, plan->variant),
                             &plan->mapped.summary);
  const int error = shared->blocks ? 0
                                   : selection_summarise(&decision_table->selector, plan->variant,
                                                         mapping->order, mapping->order[0], shared);
  if (error)
    cost_summary_destroy(shared);
  return error ? error : cost_summary_copy(shared, &plan->mapped.summary);
}

static int fill_plan(struct decision_table *decision_table, struct plan *plan)
{
  const struct selector *selector = &decision_table->selector;
  const struct variant *variant = plan->variant;
  struct arrangement *mapped = &plan->mapped, *given = &plan->given;
  const bool exact = selection_is_exact(selector);
  mapped->author = plan->mapping->author;
  TRY(make_order(plan, false, plan->root, &mapped->order, &mapped->author));
  TRY(exact ? selection_summarise(selector, variant, mapped->order, plan->root, &mapped->summary)
            : share_summary(decision_table, plan));
  if (selector->policy->mapper != MAPPER_AUTO || plan->mapping->mapper == MAPPER_NONE)
    return 0;
  if (is_given_order(mapped->order, selector->machine->ranks, plan->root)) {
    mapped->author = MAPPER_NONE;
    return 0;
  }
  /* The model sees only a part of what a torus's order gains. And variants that group alike must
   * keep to one order. */
  if (machine_is_ordered(selector->machine) ||
      (selector->key.rounded && selection_groups_alike(selector, variant, variant)))
    return 0;
  /* A larger job does not weigh the given order for each root, nor against its own shape. */
  if (!exact && (plan->root || variant->algorithm->pattern == PATTERN_SHAPED ||
                 selector->machine->ranks > FITTED_RANKS_MOST))
    return 0;
  TRY(restore_order(plan, given));
  return selection_summarise(selector, variant, given->order, plan->root, &given->summary);
}

int plan_create(struct decision_table *decision_table, const struct variant *variant,
                const struct mapping *mapping, int root, struct plan **plan)
{
  struct plan *fresh = NULL;
  ALLOCATE(fresh, 1);
  *fresh = (struct plan){.decision_table = decision_table,
                         .variant = variant,
                         .mapping = mapping,
                         .root = root,
                         .holders = 1,
                         .given.author = MAPPER_NONE};
  const int error = fill_plan(decision_table, fresh);
  if (error)
    plan_release(fresh);
  else
    *plan = fresh;
  return error;
}

/* Whether a round fits a host's shared memory must be known for sure, so no sample will do. But
 * only the ranks of that host have to agree on it. */
static int measure_host(const struct selector *selector, const struct team *team, int rank,
                        struct arrangement *arrangement)
{
  AUTO(sample_destroy) struct sample sample = {0};
  TRY(sample_host(selector->machine, arrangement->order, rank, &sample));
  return cost_summary_measure_peaks(team, &sample, selector->machine, arrangement->order,
                                    &arrangement->summary);
}

static int compile(const struct plan *plan, int rank, struct arrangement *arrangement)
{
  const struct selector *selector = &plan->decision_table->selector;
  AUTO(team_destroy) struct team team = {0};
  TRY(restore_order(plan, arrangement));
  TRY(team_create(plan->variant, selector->machine, arrangement->order, plan->root, &team));
  REQUIRE(team_is_viable(&team), ERROR_INTERN, "%s does not suit the machine with root %d",
          plan->variant->algorithm->name, plan->root);
  if (selector->key.shared && !selection_is_exact(selector))
    TRY(measure_host(selector, &team, rank, arrangement));
  const int error = program_create(&team, arrangement->order, rank, &arrangement->program);
  if (error)
    program_destroy(&arrangement->program);
  return error;
}

/* The given order wins a tie. */
int plan_add_class(struct plan *plan, int class_index, int rank)
{
  const struct selector *selector = &plan->decision_table->selector;
  const struct segmentation mapped =
      selection_segmentation(selector, &plan->mapped.summary, class_index);
  const struct segmentation given =
      selection_segmentation(selector, &plan->given.summary, class_index);
  const bool keep_given = plan->given.summary.blocks && given.seconds <= mapped.seconds;
  struct arrangement *arrangement = keep_given ? &plan->given : &plan->mapped;
  const int error = arrangement->program.blocks ? 0 : compile(plan, rank, arrangement);
  /* A program names ranks, so hundreds of roots need not keep an order each. */
  memory_release(&plan->mapped.order);
  memory_release(&plan->given.order);
  TRY(error);
  plan->classes[class_index].segmentation = keep_given ? given : mapped;
  plan->classes[class_index].arrangement = arrangement;
  return 0;
}

static struct arrangement *arrangement_of(const struct dispatch *dispatch)
{
  return dispatch->arrangement == &dispatch->plan->given ? &dispatch->plan->given
                                                         : &dispatch->plan->mapped;
}

int dispatch_order(const struct dispatch *dispatch, const int **order)
{
  DEFAULT_FLOATING_POINT;
  TRY(restore_order(dispatch->plan, arrangement_of(dispatch)));
  *order = dispatch->arrangement->order;
  return 0;
}

/* *tally stays as it is if the algorithm does not suit the machine in this order. */
static int tally_rank(const struct plan *plan, bool given, int root, int rank, struct tally *tally)
{
  const struct machine *machine = plan->decision_table->selector.machine;
  AUTO_FREE int *order = NULL;
  AUTO(team_destroy) struct team team = {0};
  TRY(make_order(plan, given, root, &order, NULL));
  TRY(team_create(plan->variant, machine, order, root, &team));
  /* In a scattered order, a large job's root would deal out millions of chunks. Each group takes
   * the data in once however it is cut, so leaders tell nearly the same bytes. */
  if (given && machine->ranks > FITTED_RANKS_MOST &&
      plan->variant->algorithm->cutting == CUT_PAST_ROOT &&
      hierarchy_hosts(&team.hierarchy) > machine->hosts)
    hierarchy_cut(CUT_NOWHERE, &team.hierarchy);
  return team_is_viable(&team)
             ? team_tally_position(&team, machine, order, order_position(order, rank), tally)
             : 0;
}

static int tally_given(const struct plan *plan, int rank, struct tally *tally)
{
  struct decision_table *decision_table = plan->decision_table;
  struct tally **kept = &decision_table->given[plan->variant - decision_table->list.candidates];
  if (decision_table->selector.machine->ranks <= REFITTED_RANKS_MOST)
    return tally_rank(plan, true, plan->root, rank, tally);
  if (!*kept) {
    TRY(tally_rank(plan, true, 0, rank, tally));
    ALLOCATE(*kept, 1);
    **kept = *tally;
  }
  *tally = **kept;
  return 0;
}

int dispatch_level_bytes(const struct dispatch *dispatch, int rank, const double **bytes)
{
  struct arrangement *arrangement = arrangement_of(dispatch);
  if (!arrangement->level_bytes) {
    DEFAULT_FLOATING_POINT;
    struct tally used = {0};
    TRY(tally_rank(dispatch->plan, arrangement == &dispatch->plan->given, dispatch->plan->root,
                   rank, &used));
    struct tally given = used;
    if (arrangement->author != MAPPER_NONE)
      TRY(tally_given(dispatch->plan, rank, &given));
    ALLOCATE(arrangement->level_bytes, 2 * LEVEL_COUNT);
    for (int level = 0; level < LEVEL_COUNT; level++) {
      arrangement->level_bytes[level] = used.bytes[level];
      arrangement->level_bytes[LEVEL_COUNT + level] = given.bytes[level];
    }
  }
  *bytes = arrangement->level_bytes;
  return 0;
}

static double count_fragments(const struct dispatch *dispatch, size_t bytes)
{
  const size_t fragments = bytes ? DIVIDE_UP(bytes, dispatch->segmentation.fragment) : 1;
  return (double)fragments;
}

double dispatch_predict(const struct dispatch *dispatch, size_t bytes)
{
  return bytes ? cost_summary_predict(&dispatch->arrangement->summary, (double)bytes,
                                      count_fragments(dispatch, bytes))
               : dispatch->segmentation.seconds;
}

size_t dispatch_segment(const struct dispatch *dispatch, size_t bytes)
{
  const struct cost_summary *summary = &dispatch->arrangement->summary;
  return (size_t)((double)bytes / count_fragments(dispatch, bytes) * summary->largest_message /
                  summary->blocks);
}
