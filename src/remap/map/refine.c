/* Swap refinement. A trial moves a vertex, or all the vertices of one of the machine's nodes, next
 * to one of its neighbours. Swaps that change nothing are kept too: they lead off plateaus. */
#include "remap/map/mapper.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"

/* Work is counted in arcs visited. */
enum { WORK_PER_ARC = 400, STALL_LIMIT_PER_ARC = 100, MOST_WORK = 1 << 22 };

struct search {
  const struct machine *machine;
  const struct graph *graph;
  int *order;            /* the caller's */
  int *vertex_at;        /* by leaf index */
  const uint64_t *kinds; /* by rank, or NULL */
  int root_leaf_index;   /* or -1 */
  uint64_t random;
  long long work;
};

/* Two stretches of leaf indexes that do not overlap. */
struct swap {
  int first[2];
  int length;
};

static bool swap_moves(const struct swap *swap, int leaf_index)
{
  return (unsigned)(leaf_index - swap->first[0]) < (unsigned)swap->length ||
         (unsigned)(leaf_index - swap->first[1]) < (unsigned)swap->length;
}

/* The cost of the edges that the swap touches. */
static double swap_cost(struct search *search, const struct swap *swap)
{
  const struct graph *graph = search->graph;
  const struct machine *machine = search->machine;
  double cost = 0;
  for (int i = 0; i < 2 * swap->length; i++) {
    const int vertex = search->vertex_at[swap->first[i % 2] + i / 2];
    FOR_EACH_ARC (arc, graph, vertex) {
      const int other = search->order[graph->neighbour[arc]];
      if (graph->neighbour[arc] < vertex || !swap_moves(swap, machine_leaf_index(machine, other)))
        cost += graph->weight[arc] * machine_distance(machine, search->order[vertex], other);
      search->work++;
    }
  }
  return cost;
}

static void swap_apply(struct search *search, const struct swap *swap)
{
  for (int i = 0; i < swap->length; i++) {
    const int a = search->vertex_at[swap->first[0] + i];
    const int b = search->vertex_at[swap->first[1] + i];
    const int rank = search->order[a];
    search->order[a] = search->order[b];
    search->order[b] = rank;
    search->vertex_at[swap->first[0] + i] = b;
    search->vertex_at[swap->first[1] + i] = a;
  }
}

/* The smallest node over `node` that has at least this many ranks. */
static int node_at_least(const struct machine *machine, int node, int ranks)
{
  while (node > 0 && machine_node(machine, node).ranks < ranks)
    node = machine_node(machine, node).parent;
  return node;
}

/* Returns false if the draw gave no legal swap. */
static bool swap_choose(struct search *search, struct swap *swap)
{
  const struct machine *machine = search->machine;
  const struct graph *graph = search->graph;
  uint64_t *random = &search->random;
  const int vertex = random_below(random, graph->vertices);
  const int degree = (int)(graph->first_arc[vertex + 1] - graph->first_arc[vertex]);
  if (degree == 0)
    return false;
  const int neighbour =
      graph->neighbour[graph->first_arc[vertex] + (size_t)random_below(random, degree)];

  /* Larger nodes move more rarely, so that every size gets about the same work. */
  int mover = machine->leaf_of[search->order[vertex]];
  while (
      machine_node(machine, mover).depth > 1 &&
      random_below(random, 2 * machine_node(machine, machine_node(machine, mover).parent).ranks) <
          machine_node(machine, mover).ranks)
    mover = machine_node(machine, mover).parent;
  const int length = machine_node(machine, mover).ranks;

  int target = node_at_least(machine, machine->leaf_of[search->order[neighbour]], length + 1);
  while (target > 0 && random_below(random, 2))
    target = machine_node(machine, target).parent;
  const int leaf_index = machine_node(machine, target).first_leaf_index +
                         random_below(random, machine_node(machine, target).ranks);
  const int other = node_at_least(machine, machine->leaf_of[machine->rank_at[leaf_index]], length);
  *swap = (struct swap){{machine_node(machine, mover).first_leaf_index,
                         machine_node(machine, other).first_leaf_index},
                        length};
  for (int i = 0; search->kinds && i < length; i++)
    if (search->kinds[machine->rank_at[swap->first[0] + i]] !=
        search->kinds[machine->rank_at[swap->first[1] + i]])
      return false;
  return (swap->first[0] >= swap->first[1] + length || swap->first[1] >= swap->first[0] + length) &&
         !swap_moves(swap, search->root_leaf_index);
}

int refine_order(const struct machine *machine, const struct graph *graph, int root,
                 const uint64_t *kinds, int *order)
{
  AUTO_FREE int *vertex_at = NULL;
  TRY(graph_check_size(graph, machine));
  ALLOCATE(vertex_at, machine->ranks);
  for (int vertex = 0; vertex < machine->ranks; vertex++)
    vertex_at[machine_leaf_index(machine, order[vertex])] = vertex;
  struct search search = {
      .machine = machine, .graph = graph, .vertex_at = vertex_at, .kinds = kinds};
  search.order = order;
  search.root_leaf_index = root < 0 ? -1 : machine_leaf_index(machine, root);

  const long long arcs = (long long)graph_arcs(graph);
  const long long budget = LESSER(WORK_PER_ARC * arcs, MOST_WORK);
  long long give_up = STALL_LIMIT_PER_ARC * arcs;
  for (; search.work < LESSER(budget, give_up); search.work++) {
    struct swap swap;
    if (!swap_choose(&search, &swap))
      continue;
    const double before = swap_cost(&search, &swap);
    swap_apply(&search, &swap);
    const double after = swap_cost(&search, &swap);
    if (after > before)
      swap_apply(&search, &swap);
    else if (after < before)
      give_up = search.work + STALL_LIMIT_PER_ARC * arcs;
  }
  return 0;
}
