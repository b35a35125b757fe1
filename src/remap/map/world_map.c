#include "remap/map/world_map.h"

#include "base/hash.h"
#include "base/memory.h"
#include "remap/map/devices/devices.h"
#include "remap/map/fewest_moves.h"
#include "remap/map/mapper.h"

#include <stdlib.h>
#include <string.h>

/* Mapping a kind takes time in proportion to the whole job, so only the large ones are mapped. */
enum { MOST_KINDS = 64 };

/* A message may weigh this much less than the model has it, as on slow Ethernet. */
#define LIGHTEST_MESSAGE (1.0 / 32)
#define NIC_RELIEF_LEAST 0.05

int order_rate(const struct graph *graph, const struct machine *machine, const int *order,
               const struct links *links, struct order_rating *rating)
{
  *rating = (struct order_rating){.cost = graph_cost(graph, machine, order)};
  for (int vertex = 0; vertex < graph->vertices; vertex++)
    FOR_EACH_ARC (arc, graph, vertex)
      for (unsigned left =
               machine_levels_left(machine, order[vertex], order[graph->neighbour[arc]]);
           left; left &= left - 1)
        rating->level_bytes[__builtin_ctz(left)] += graph_arc_sent(graph, arc);
  return graph_busiest_link(graph, machine, order, links, &rating->busiest);
}

bool order_is_faster(const struct order_rating *order, const struct order_rating *than)
{
  static const double rounding = 1 + 1e-9, gain = 0.99;
  return order->busiest.seconds <= than->busiest.seconds * rounding &&
         (order->busiest.seconds < than->busiest.seconds * gain || order->cost < than->cost * gain);
}

static int compare_by_kind(const void *left, const void *right, void *context)
{
  const uint64_t *kinds = context;
  const int a = *(const int *)left, b = *(const int *)right;
  return kinds[a] != kinds[b] ? (kinds[a] > kinds[b]) - (kinds[a] < kinds[b]) : a - b;
}

static void keep_given(int ranks, int *order)
{
  for (int rank = 0; rank < ranks; rank++)
    order[rank] = rank;
}

/* Lists the ranks kind by kind, and ascending within each. The caller frees *sorted. */
static int sort_by_kind(int ranks, const uint64_t *kinds, int **sorted)
{
  ALLOCATE(*sorted, ranks);
  keep_given(ranks, *sorted);
  qsort_r(*sorted, (size_t)ranks, sizeof **sorted, compare_by_kind, (void *)kinds);
  return 0;
}

int world_shuffle(int ranks, const uint64_t *kinds, uint64_t seed, int *order)
{
  AUTO_FREE int *sorted = NULL;
  TRY(sort_by_kind(ranks, kinds, &sorted));
  keep_given(ranks, order);
  /* Sattolo's shuffle makes one cycle of each kind, so every rank that can move does. */
  for (int i = 1, first = 0; i < ranks; i++) {
    if (kinds[sorted[i]] != kinds[sorted[first]] || sorted[first] == 0) {
      first = i;
      continue;
    }
    const int other = sorted[first + random_below(&seed, i - first)];
    order[sorted[i]] = order[other];
    order[other] = sorted[i];
  }
  return 0;
}

/* Maps the traffic among the members onto their own processes. */
static int map_kind(const struct graph *graph, const struct machine *machine, int count,
                    const int *members, int *order)
{
  AUTO(graph_destroy) struct graph own_graph = {0};
  AUTO(machine_destroy) struct machine own_machine = {0};
  AUTO_FREE int *own_order = NULL;
  struct mapping_problem problem = {
      .machine = machine, .graph = graph, .root = members[0] ? -1 : 0};
  if (count == machine->ranks) {
    TRY(auto_map(&problem, order, NULL));
    return order_move_fewest(machine, graph, order);
  }
  ALLOCATE(own_order, count);
  TRY(graph_select(graph, count, members, &own_graph));
  TRY(machine_select(machine, count, members, &own_machine));
  problem.machine = &own_machine;
  problem.graph = &own_graph;
  TRY(auto_map(&problem, own_order, NULL));
  TRY(order_move_fewest(&own_machine, &own_graph, own_order));
  for (int i = 0; i < count; i++)
    order[members[i]] = members[own_order[i]];
  return 0;
}

static int rate_both(const struct graph *graph, const struct machine *machine, const int *order,
                     const struct links *links, struct order_rating *given,
                     struct order_rating *mapped)
{
  AUTO_FREE int *identity = NULL;
  ALLOCATE(identity, machine->ranks);
  keep_given(machine->ranks, identity);
  TRY(order_rate(graph, machine, identity, links, given));
  return order_rate(graph, machine, order, links, mapped);
}

/* Trades inside hosts lengthen other ways, so they must clearly relieve the busiest link. */
static int relieve_nics(const struct graph *graph, const struct machine *machine,
                        const uint64_t *kinds, const struct links *links, int *order)
{
  const size_t bytes = (size_t)machine->ranks * sizeof *order;
  AUTO_FREE int *spread = NULL;
  struct busiest_link before, after;
  ALLOCATE(spread, machine->ranks);
  memcpy(spread, order, bytes);
  TRY(order_spread_over_nics(machine, graph, kinds, spread));
  TRY(graph_busiest_link(graph, machine, order, links, &before));
  TRY(graph_busiest_link(graph, machine, spread, links, &after));
  if (after.seconds < (1 - NIC_RELIEF_LEAST) * before.seconds)
    memcpy(order, spread, bytes);
  return 0;
}

int world_map(const struct graph *traffic, const struct machine *machine, const uint64_t *kinds,
              const struct links *links, int *order)
{
  const int ranks = machine->ranks;
  const double message_bytes = links_message_bytes(links, machine);
  AUTO(graph_destroy) struct graph graph = {0};
  AUTO_FREE int *sorted = NULL;
  struct order_rating given, mapped;
  TRY(graph_check_size(traffic, machine));
  TRY(graph_weigh_messages(traffic, message_bytes, &graph));
  TRY(sort_by_kind(ranks, kinds, &sorted));
  keep_given(ranks, order);
  for (int first = 0, end = 0; first < ranks; first = end) {
    while (end < ranks && kinds[sorted[end]] == kinds[sorted[first]])
      end++;
    if (end - first > 1 && end - first >= ranks / MOST_KINDS)
      TRY(map_kind(&graph, machine, end - first, sorted + first, order));
  }
  TRY(order_fit_gpus(machine, &graph, kinds, order));
  if (machine_has_several_nics(machine))
    TRY(relieve_nics(&graph, machine, kinds, links, order));
  TRY(rate_both(&graph, machine, order, links, &given, &mapped));
  bool gains = order_is_faster(&mapped, &given);
  if (gains && traffic->messages) {
    graph_destroy(&graph);
    TRY(graph_weigh_messages(traffic, LIGHTEST_MESSAGE * message_bytes, &graph));
    TRY(rate_both(&graph, machine, order, links, &given, &mapped));
    gains = mapped.busiest.seconds <= given.busiest.seconds;
  }
  if (!gains)
    keep_given(ranks, order);
  return 0;
}

int order_count_moved(int ranks, const int *order)
{
  int moved = 0;
  for (int rank = 0; rank < ranks; rank++)
    moved += order[rank] != rank;
  return moved;
}
