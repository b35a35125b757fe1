#include "tools/remap/planner/planner.h"

#include "base/memory.h"
#include "base/text.h"
#include "route/topology_map.h"
#include "tools/remap/output/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  PLANS_KEPT = 32,
  /* The cost model counts whole blocks: a graph's busiest vertex gets this many. */
  VERTEX_BLOCKS = 1 << 26
};

void planner_init(const struct settings *settings, const struct policy *policy,
                  const struct machine *machine, enum mapper mapper, struct planner *planner)
{
  *planner =
      (struct planner){.policy = *policy,
                       .cache = {.policy = &planner->policy,
                                 .machine = machine,
                                 .capacity = PLANS_KEPT,
                                 .offline_clock = clock_now},
                       .router = {.ranks = machine->ranks,
                                  .hosts = machine->hosts,
                                  .shares_memory = settings->number[SETTING_SHARED_MEMORY] != 0 &&
                                                   machine->hosts < machine->ranks,
                                  .grants = grants_of_library(settings)}};
  planner->policy.mapper = mapper;
}

void planner_destroy(struct planner *planner)
{
  cache_destroy(&planner->cache);
}

/* Leaves the segment, which is no part of a variant, as it was asked for. */
static struct algorithm_spec narrow_spec(const struct algorithm_spec *asked,
                                         const struct variant *variant)
{
  struct algorithm_spec spec = spec_of_variant(variant);
  spec.segment = asked->segment;
  return spec;
}

static int take_dispatch(const struct subject *subject, const struct dispatch *dispatch,
                         struct outcome *outcome)
{
  const struct mapping *mapping = dispatch->plan->mapping;
  const int *order = NULL;
  const struct selector *selector = &dispatch->plan->decision_table->selector;
  const struct variant *variant = dispatch->plan->variant;
  const enum pattern pattern = variant->algorithm->pattern;
  TRY(dispatch_order(dispatch, &order));
  memcpy(outcome->order, order, (size_t)selector->machine->ranks * sizeof *outcome->order);
  outcome->author = dispatch->arrangement->author;
  outcome->variant = *variant;
  outcome->exactly = narrow_spec(&selector->key.spec, variant);
  outcome->mappable =
      !selector->key.required && pattern != PATTERN_GIVEN && pattern != PATTERN_SHAPED;
  outcome->mapping_seconds = mapper_computes(mapping->mapper) ? mapping->seconds : NAN;
  variant_format(variant, sizeof outcome->algorithm, outcome->algorithm);
  /* Where the ranks share no count, nothing is fragmented. */
  struct dispatch sized = *dispatch;
  if (collective_traits[subject->collective].sizes_unknown)
    sized.segmentation.fragment = subject->bytes;
  outcome->fragment = sized.segmentation.fragment;
  outcome->segment = dispatch_segment(&sized, subject->bytes);
  outcome->seconds = dispatch_predict(&sized, subject->bytes);
  return 0;
}

static int plan_call(struct planner *planner, const struct subject *subject,
                     struct outcome *outcome)
{
  const enum collective collective = subject->collective;
  const struct collective_traits *traits = &collective_traits[collective];
  const struct call_traits call_traits = {.collective = collective,
                                          .bytes = traits->sizes_unknown ? 0 : subject->bytes,
                                          .user_op = traits->reduces && subject->ordered,
                                          .ordered = traits->reduces && subject->ordered,
                                          .rounded = traits->reduces};
  struct policy wishful = planner->policy;
  struct router router = planner->router;
  router.policy = &wishful;
  if (subject->has_spec)
    wishful.forced[collective] = subject->spec;
  const enum route_kind kind = route_choose(&router, &call_traits).kind;
  const struct algorithm_spec *asked =
      policy_spec(&wishful, router.hosts, collective, call_traits.bytes, NULL);
  const bool is_native = kind == ROUTE_NATIVE;
  struct selection_key key = route_key(&router, &call_traits);
  int candidates = 0;
  outcome->left_to_auto = !asked->algorithm && !asked->native;
  if (kind == ROUTE_DIRECT)
    key.spec = spec_naming(BCAST, "linear");
  if (is_native) {
    (void)snprintf(outcome->algorithm, sizeof outcome->algorithm, "native");
  } else {
    const int root = collective_has_root(collective) ? subject->root : 0;
    struct dispatch dispatch;
    TRY(cache_find(&planner->cache, &key, call_traits.bytes, root, &dispatch));
    candidates = dispatch.plan->decision_table->list.count;
    if (variant_relays(dispatch.plan->variant) && subject->bytes > dispatch.segmentation.fragment) {
      key.spec = spec_naming(collective, algorithm_at(collective, 0)->name);
      TRY(cache_find(&planner->cache, &key, 0, root, &dispatch));
    }
    TRY(take_dispatch(subject, &dispatch, outcome));
  }
  if (planner->policy.mapper == MAPPER_FILE && outcome->author != MAPPER_FILE)
    outcome->warning = is_native
                           ? "the order in the mapper's file is not used by a native call"
                           : "the order in the mapper's file is not used where an algorithm keeps "
                             "the ranks as launched, as scans, stars and ordered reductions do";
  route_explain(&router, &call_traits, subject->has_spec ? "--algorithm" : NULL,
                is_native ? NULL : &outcome->variant, candidates, sizeof outcome->reason,
                outcome->reason);
  return 0;
}

static double busiest_vertex(const struct graph *graph)
{
  double busiest = 0;
  for (int vertex = 0; vertex < graph->vertices; vertex++) {
    double load = 0;
    FOR_EACH_ARC (arc, graph, vertex)
      load += GREATER(graph_arc_sent(graph, arc), graph->weight[arc] - graph_arc_sent(graph, arc));
    busiest = GREATER(busiest, load);
  }
  return busiest;
}

int planner_summarise_graph(const struct planner *planner, const struct graph *graph,
                            const int *order, struct cost_summary *summary)
{
  const double busiest = busiest_vertex(graph);
  return cost_summary_of_graph(graph, busiest > 0 ? busiest / VERTEX_BLOCKS : 1,
                               planner->cache.machine, order, &planner->policy.links, summary);
}

static int plan_graph(const struct planner *planner, const struct subject *subject,
                      struct outcome *outcome)
{
  const enum mapper mapper = planner->policy.mapper;
  const struct machine *machine = planner->cache.machine;
  AUTO(graph_destroy) struct graph weighed = {0};
  if (subject->graph.messages)
    TRY(graph_weigh_messages(&subject->graph, links_message_bytes(&planner->policy.links, machine),
                             &weighed));
  const struct mapping_problem problem = {
      .machine = machine,
      .graph = subject->graph.messages ? &weighed : &subject->graph,
      .grid = subject->kind == SUBJECT_GRID ? &subject->grid : NULL,
      .root = -1};
  const double start = clock_now();
  TRY(topology_map(&planner->policy, &problem, outcome->order, &outcome->author));
  if (mapper_computes(mapper))
    outcome->mapping_seconds = clock_now() - start;
  outcome->mappable = true;
  AUTO(cost_summary_destroy) struct cost_summary summary = {0};
  TRY(planner_summarise_graph(planner, &subject->graph, outcome->order, &summary));
  const double block =
      busiest_vertex(&subject->graph) / VERTEX_BLOCKS * subject_edge_bytes(subject);
  outcome->seconds = cost_summary_predict(&summary, block, 1);
  return 0;
}

int planner_plan(struct planner *planner, const struct subject *subject, struct outcome *outcome)
{
  const int ranks = planner->cache.machine->ranks;
  outcome_destroy(outcome);
  *outcome = (struct outcome){.author = MAPPER_NONE, .seconds = NAN, .mapping_seconds = NAN};
  ALLOCATE(outcome->order, ranks);
  for (int position = 0; position < ranks; position++)
    outcome->order[position] = position;
  return subject->kind == SUBJECT_CALL ? plan_call(planner, subject, outcome)
                                       : plan_graph(planner, subject, outcome);
}

void outcome_destroy(struct outcome *outcome)
{
  memory_release(&outcome->order);
}
