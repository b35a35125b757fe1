#include "remap/map/mapper.h"

#include "base/memory.h"
#include "remap/bound/bound.h"

#include <string.h>

/* Sums of the same terms in another order differ by about this much. */
#define ROUNDING 1e-12

/* On a larger graph, a search would take seconds to gain little over a heuristic. */
enum { SEARCHED_ARCS = 1 << 18 };

/* A search takes time for every vertex. So if fewer than one in so many have edges, those are
 * mapped alone, with room to spare for a host's worth of others. */
enum { SPARSE_RATIO = 8, SPARE_VERTICES = 1024 };

struct search {
  const struct mapping_problem *problem;
  struct bound bound;
  int *best; /* the caller's */
  double cost;
  enum mapper author;
};

static void search_enter(struct search *search, const int *order, enum mapper author)
{
  const struct mapping_problem *problem = search->problem;
  const double cost = graph_cost(problem->graph, problem->machine, order);
  if (cost >= search->cost * (1 - ROUNDING))
    return;
  memcpy(search->best, order, (size_t)problem->machine->ranks * sizeof *order);
  search->cost = cost;
  search->author = author;
}

int problem_map_heuristically(const struct mapping_problem *problem, int *order)
{
  if (problem->grid) {
    TRY(grid_map(problem->machine, problem->grid, order));
    return order_move_root(problem->machine, order, problem->root, order);
  }
  const enum pattern pattern = problem->pattern == PATTERN_GIVEN ? PATTERN_LINE : problem->pattern;
  return heuristic_map(problem->machine, pattern, problem->radix, problem->root, order);
}

static bool problem_has_heuristic(const struct mapping_problem *problem)
{
  return problem->grid || problem->pattern != PATTERN_GIVEN;
}

/* `order` is a line through the machine, whose start takes the vertices that have edges. */
static int map_sparse(const struct mapping_problem *problem, int count, int *order)
{
  const struct graph *graph = problem->graph;
  AUTO(graph_destroy) struct graph part = {0};
  AUTO(machine_destroy) struct machine start = {0};
  AUTO_FREE int *vertices = NULL;
  AUTO_FREE int *line = NULL;
  AUTO_FREE int *part_order = NULL;
  ALLOCATE(vertices, graph->vertices);
  ALLOCATE(line, graph->vertices);
  ALLOCATE(part_order, count);
  memcpy(line, order, (size_t)graph->vertices * sizeof *line);
  int listed = 1; /* vertex 0 stays first, as it may be the root's */
  for (int has_edges = true; has_edges >= false; has_edges--)
    for (int vertex = 1; vertex < graph->vertices; vertex++)
      if ((graph->first_arc[vertex + 1] > graph->first_arc[vertex]) == has_edges)
        vertices[listed++] = vertex;
  TRY(graph_select(graph, count, vertices, &part));
  TRY(machine_select(problem->machine, count, line, &start));
  struct mapping_problem small = *problem;
  small.machine = &start;
  small.graph = &part;
  small.root = problem->root < 0 ? -1 : 0;
  TRY(auto_map(&small, part_order, NULL));
  for (int i = 0; i < graph->vertices; i++)
    order[vertices[i]] = line[i < count ? part_order[i] : i];
  return 0;
}

static int search_run(struct search *search, int *trial)
{
  const struct mapping_problem *problem = search->problem;
  const struct machine *machine = problem->machine;
  TRY(problem_map_heuristically(problem, trial));
  search_enter(search, trial, MAPPER_HEURISTIC);
  if (problem_has_heuristic(problem) && graph_arcs(problem->graph) > SEARCHED_ARCS)
    return 0;
  const size_t with_edges = graph_arcs(problem->graph) + SPARE_VERTICES; /* at most */
  if (!problem_has_heuristic(problem) &&
      with_edges < (size_t)problem->graph->vertices / SPARSE_RATIO) {
    TRY(map_sparse(problem, (int)with_edges, trial));
    search_enter(search, trial, MAPPER_HEURISTIC);
    return 0;
  }
  TRY(bound_compute(machine, problem->graph, problem->grid, &search->bound));
  if (bound_is_met(&search->bound, search->cost))
    return 0;
  memcpy(trial, search->best, (size_t)machine->ranks * sizeof *trial);
  TRY(problem_has_heuristic(problem)
          ? partition_map(machine, problem->graph, problem->root, true, trial)
          : partition_improve_thoroughly(machine, problem->graph, problem->root, trial));
  TRY(refine_order(machine, problem->graph, problem->root, NULL, trial));
  search_enter(search, trial, MAPPER_HEURISTIC);
  if (problem->without_scotch || !scotch_is_affordable(problem->graph) ||
      bound_is_met(&search->bound, search->cost))
    return 0;
  TRY(scotch_map(machine, problem->graph, problem->root, trial));
  TRY(refine_order(machine, problem->graph, problem->root, NULL, trial));
  search_enter(search, trial, MAPPER_SCOTCH);
  return 0;
}

int auto_map(const struct mapping_problem *problem, int *order, enum mapper *author)
{
  const int ranks = problem->machine->ranks;
  AUTO_FREE int *trial = NULL;
  TRY(graph_check_size(problem->graph, problem->machine));
  ALLOCATE(trial, ranks);
  for (int position = 0; position < ranks; position++)
    order[position] =
        (int)(((long long)position + (problem->root < 0 ? 0 : problem->root)) % ranks);
  struct search search = {.problem = problem, .best = order, .author = MAPPER_NONE};
  search.cost = graph_cost(problem->graph, problem->machine, order);
  TRY(search_run(&search, trial));
  if (author)
    *author = search.author;
  return 0;
}
