#include "route/selection.h"

#include "algs/constants.h"
#include "base/memory.h"
#include "remap/map/mapper.h"
#include "remap/model/flows.h"
#include "route/copying_once.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Links of half to four times the default rate, with up to eight times the latency. */
const struct scenario plausible_scenarios[SCENARIOS] = {
    {0, 0, false}, {-0.4, -1, false}, {0, 0.5, true}, {3, 0.5, true}, {7, 0.75, true}};

bool selection_groups_alike(const struct selector *selector, const struct variant *a,
                            const struct variant *b)
{
  const struct machine *machine = selector->machine;
  if (selector->key.required & FIXED_TREE)
    return a->collective == ALLREDUCE;
  return variants_group_alike(a, b, machine->ranks,
                              machine->notes[NOTE_UNEVEN_HOSTS] ? machine->ranks
                                                                : machine->ranks / machine->hosts);
}

static struct variant apply_spec(struct variant variant, const struct algorithm_spec *spec)
{
  struct fanout *fanout = &variant.fanout;
  if (!variant.algorithm->fanouts || variant.algorithm->traits & FIXED_FANOUT)
    return variant;
  fanout->radix = spec->radix ? spec->radix : fanout->radix;
  if (variant.algorithm->cutting != CUT_UNUSED) {
    fanout->host_radix = spec->host_radix ? spec->host_radix : fanout->host_radix;
    fanout->flat = spec->flat == FLAT_ANY ? fanout->flat : spec->flat == FLAT_YES;
  }
  return variant;
}

static int add_new(struct variant variant, struct variant *candidates, int count)
{
  for (int i = 0; i < count; i++)
    if (variant_equals(&candidates[i], &variant))
      return count;
  if (count < CANDIDATES_MAX)
    candidates[count++] = variant;
  return count;
}

static int list_variants(const struct selector *selector, const struct algorithm *only,
                         struct variant *candidates)
{
  const struct selection_key *key = &selector->key;
  const struct algorithm *algorithm = NULL;
  const int hosts = selector->machine->hosts;
  const bool has_nics = machine_has_several_nics(selector->machine);
  const bool streams = (has_nics || hosts >= STREAM_HOSTS_LEAST) && hosts <= STREAM_HOSTS_MOST;
  const unsigned left_out = ON_REQUEST | (streams ? 0 : STREAM) | (has_nics ? 0 : FOR_NICS) |
                            (hosts > 1 && mapper_computes(selector->policy->mapper) ? RESENDS : 0);
  int count = 0;
  for (int row = 0; (algorithm = algorithm_at(key->collective, row)); row++) {
    struct variant variant;
    if ((only ? algorithm != only : algorithm->traits & left_out) ||
        key->required & ~algorithm->traits)
      continue;
    for (int i = 0; algorithm_variant(key->collective, algorithm, i, &variant); i++)
      count = add_new(apply_spec(variant, &key->spec), candidates, count);
  }
  return count;
}

int selection_list(const struct selector *selector, struct variant candidates[CANDIDATES_MAX],
                   bool *fell_back)
{
  const int count = list_variants(selector, selector->key.spec.algorithm, candidates);
  *fell_back = count == 0;
  return count ? count : list_variants(selector, NULL, candidates);
}

enum mapper selection_mapper(const struct selector *selector, const struct variant *variant)
{
  const enum pattern pattern = variant->algorithm->pattern;
  const enum mapper mapper = selector->policy->mapper;
  if (selector->key.required & KEEPS_ORDER || pattern == PATTERN_GIVEN)
    return MAPPER_NONE;
  if (!mapper_computes(mapper))
    return mapper;
  return pattern == PATTERN_SHAPED || selector->key.alone || selector->key.is_contender
             ? MAPPER_HEURISTIC
             : mapper;
}

static int radix_of(const struct variant *variant)
{
  return GREATER(variant->fanout.radix, 2);
}

static int measure(const struct selector *selector, const struct variant *variant, const int *order,
                   int root, bool shared, struct cost_summary *summary)
{
  const struct machine *machine = selector->machine;
  AUTO(team_destroy) struct team team = {0};
  AUTO(sample_destroy) struct sample sample = {0};
  TRY(team_create(variant, machine, order, root, &team));
  if (!team_is_viable(&team))
    return 0;
  TRY(sample_create(&team, machine, order, selection_is_exact(selector) ? SAMPLE_ALL : SAMPLE_FINE,
                    &sample));
  return cost_summary_create(&team, &sample, machine, order, &selector->policy->links, shared,
                             summary);
}

static int predict_long_call(const struct selector *selector, const struct variant *variant,
                             const int *order, double *seconds)
{
  AUTO(cost_summary_destroy) struct cost_summary summary = {0};
  TRY(measure(selector, variant, order, order[0], false, &summary));
  *seconds = segmentation_choose(&summary, LONG_CALL_BYTES, 0, false).seconds;
  return 0;
}

/* `order` is the heuristic's. */
static int map_graph(const struct selector *selector, const struct variant *variant,
                     enum mapper mapper, int *order, enum mapper *author)
{
  const struct machine *machine = selector->machine;
  const int root = collective_has_root(variant->collective) ? order[0] : -1;
  AUTO(team_destroy) struct team team = {0};
  AUTO(graph_destroy) struct graph graph = {0};
  TRY(team_create(variant, machine, order, root, &team));
  TRY(team_graph(&team, &graph));
  const struct mapping_problem problem = {.machine = machine,
                                          .graph = &graph,
                                          .pattern = variant->algorithm->pattern,
                                          .radix = radix_of(variant),
                                          .root = root};
  if (mapper != MAPPER_AUTO) {
    *author = mapper;
    return mapper_row(mapper)->map(&problem, order, author);
  }
  AUTO_FREE int *rival = NULL;
  enum mapper winner = MAPPER_NONE;
  double ours = 0, theirs = 0;
  ALLOCATE(rival, machine->ranks);
  TRY(auto_map(&problem, rival, &winner));
  /* Less traffic need not be faster: the busiest link decides. */
  TRY(predict_long_call(selector, variant, order, &ours));
  TRY(predict_long_call(selector, variant, rival, &theirs));
  if (theirs <= ours && winner != MAPPER_NONE) {
    memcpy(order, rival, (size_t)machine->ranks * sizeof *order);
    *author = winner;
  }
  return 0;
}

int selection_map(const struct selector *selector, const struct variant *variant,
                  enum mapper mapper, int *order, enum mapper *author)
{
  const struct machine *machine = selector->machine;
  const enum pattern pattern = variant->algorithm->pattern;
  *author = mapper;
  if (!mapper_computes(mapper))
    return policy_fixed_order(selector->policy, mapper, machine, order);
  *author = MAPPER_HEURISTIC;
  if (selection_maps_roughly(selector))
    return heuristic_map_roughly(machine, pattern, radix_of(variant), order);
  const int root = collective_has_root(variant->collective) ? machine->rank_at[0] : -1;
  TRY(heuristic_map(machine, pattern, radix_of(variant), root, order));
  return mapper == MAPPER_HEURISTIC ? 0 : map_graph(selector, variant, mapper, order, author);
}

static int move_mapped_root(const struct selector *selector, const struct variant *variant,
                            const int *order, int root, int *moved, enum mapper *author)
{
  const enum pattern pattern = variant->algorithm->pattern;
  const struct machine *machine = selector->machine;
  /* A large job cannot afford the heuristic for each root, and equal hosts stay whole. */
  const bool exchange = pattern != PATTERN_LINE && machine->ranks > REFITTED_RANKS_MOST &&
                        (!machine->notes[NOTE_UNEVEN_HOSTS] || selection_maps_roughly(selector));
  if (exchange || roots_are_alike(machine, order[0], root))
    return order_move_root(machine, order, root, moved);
  if (author)
    *author = MAPPER_HEURISTIC;
  return heuristic_map(machine, pattern, radix_of(variant), root, moved);
}

bool selection_needs_order(const struct variant *variant, enum mapper mapper)
{
  return mapper != MAPPER_NONE &&
         !(variant->algorithm->pattern == PATTERN_SHAPED && mapper_computes(mapper));
}

int selection_move_root(const struct selector *selector, const struct variant *variant,
                        enum mapper mapper, const int *order, int root, int *moved,
                        enum mapper *author)
{
  const enum pattern pattern = variant->algorithm->pattern;
  const bool rooted = collective_has_root(variant->collective) && pattern != PATTERN_GIVEN;
  const int size = selector->machine->ranks;
  if (pattern == PATTERN_SHAPED && mapper_computes(mapper))
    return heuristic_map(selector->machine, pattern, 0, rooted ? root : -1, moved);
  if (rooted && mapper_computes(mapper))
    return move_mapped_root(selector, variant, order, root, moved, author);
  /* An order that was given is only turned, as MPI libraries turn theirs. */
  int turn = rooted && mapper == MAPPER_NONE ? root : 0;
  while (rooted && mapper == MAPPER_FILE && order[turn] != root)
    turn++;
  for (int position = 0; position < size; position++) {
    const int source = position < size - turn ? position + turn : position - (size - turn);
    moved[position] = mapper == MAPPER_NONE ? source : order[source];
  }
  return 0;
}

int selection_summarise(const struct selector *selector, const struct variant *variant,
                        const int *order, int root, struct cost_summary *summary)
{
  return measure(selector, variant, order, root, selector->key.shared, summary);
}

/* Blocks are relayed up to the length at which their bytes take as long as a message for each. */
static size_t choose_short_bytes(const struct selector *selector,
                                 const struct cost_summary *summary)
{
  const int ranks = selector->machine->ranks;
  const double messages =
      2.0 * ranks * links_on_machine(&selector->policy->links, selector->machine).overhead;
  size_t bytes = selector->key.spec.segment;
  if (bytes)
    return LESSER(bytes, SHORT_BLOCK_MOST);
  for (bytes = SHORT_BLOCK_MOST; bytes > SHORT_BLOCK_LEAST; bytes /= 2)
    if (bytes * (size_t)ranks <= SHORT_BLOCKS_IN_ALL &&
        cost_summary_predict(summary, (double)bytes / 2, 1) <= messages)
      break;
  return bytes;
}

struct segmentation selection_segmentation(const struct selector *selector,
                                           const struct cost_summary *rated, int class_index)
{
  const struct selection_key *key = &selector->key;
  struct cost_summary in_scenario = *rated, *summary = &in_scenario;
  in_scenario.scenario = selector->scenario;
  if (!summary->blocks)
    return (struct segmentation){SIZE_MAX, HUGE_VAL};
  if (collective_traits[key->collective].sizes_unknown)
    return (struct segmentation){
        summary->relays ? choose_short_bytes(selector, summary) : SIZE_MAX,
        cost_summary_predict(
            summary, class_index ? (double)size_class_bytes(class_index) : TYPICAL_BYTES, 1)};
  const size_t bytes = size_class_bytes(class_index);
  struct segmentation best = segmentation_choose(summary, bytes, key->spec.segment, key->shared);
  /* Such a call is not cut, unless the kernel refuses. */
  if (selection_copies_once(selector, summary, bytes))
    best.seconds = LESSER(best.seconds, cost_summary_predict(summary, (double)bytes, 1));
  return best;
}

bool selection_is_exact(const struct selector *selector)
{
  return selector->machine->ranks <= EXACT_RANKS_MOST;
}

bool selection_maps_roughly(const struct selector *selector)
{
  return selector->machine->ranks > FITTED_RANKS_MOST && selector->policy->mapper == MAPPER_AUTO &&
         !selector->key.spec.algorithm;
}

bool selection_runs_as_rated(const struct selector *selector, const struct variant *variant,
                             enum mapper mapper)
{
  return !mapper_computes(mapper) || variant->algorithm->pattern == PATTERN_SHAPED ||
         (mapper == MAPPER_HEURISTIC &&
          (selector->machine->ranks <= FITTED_RANKS_MOST || selection_maps_roughly(selector)));
}

int selection_rated_order(const struct selector *selector, const struct variant *variant,
                          int *order)
{
  const struct machine *machine = selector->machine;
  enum mapper mapper = selection_mapper(selector, variant);
  if (mapper_computes(mapper) && machine->ranks > FITTED_RANKS_MOST)
    return heuristic_map_roughly(machine, variant->algorithm->pattern, radix_of(variant), order);
  return selection_map(selector, variant, mapper_searches(mapper) ? MAPPER_HEURISTIC : mapper,
                       order, &mapper);
}

/* A ring or a chain cannot do better than the heuristic's walk. */
bool selection_search_repays(const struct selector *selector, const struct variant *variant,
                             const struct cost_summary *rated)
{
  const int ranks = selector->machine->ranks;
  const bool vector = collective_traits[variant->collective].layout == LAYOUT_VECTOR;
  const size_t bytes = vector ? LONG_CALL_BYTES : LONG_CALL_BYTES / (size_t)ranks;
  return selection_is_exact(selector) ||
         (ranks <= SEARCHED_RANKS_MOST && variant->algorithm->pattern != PATTERN_LINE &&
          SEARCH_GAIN_IN_CALLS * segmentation_choose(rated, bytes, 0, false).seconds >
              SEARCH_SECONDS_PER_RANK * ranks);
}

int selection_rate(const struct selector *selector, const struct variant *variant,
                   double seconds[SIZE_CLASSES])
{
  AUTO(cost_summary_destroy) struct cost_summary summary = {0};
  AUTO_FREE int *order = NULL;
  ALLOCATE(order, selector->machine->ranks);
  TRY(selection_rated_order(selector, variant, order));
  TRY(selection_summarise(selector, variant, order, order[0], &summary));
  for (int class_index = 0; class_index < SIZE_CLASSES; class_index++)
    seconds[class_index] = selection_segmentation(selector, &summary, class_index).seconds;
  return 0;
}
