#include "route/topology_map.h"

#include "base/memory.h"

#include <string.h>

/* Beyond this, even building a grid's graph costs more than a search can gain. */
enum { SEARCHED_CELLS = 1 << 17 };

/* The heuristic for grids, unless the given order is as good. */
static int map_in_blocks(const struct mapping_problem *problem, int *order, enum mapper *author)
{
  const struct machine *machine = problem->machine;
  AUTO_FREE int *blocks = NULL;
  ALLOCATE(blocks, machine->ranks);
  TRY(grid_map(machine, problem->grid, blocks));
  *author = MAPPER_NONE;
  if (grid_cost(problem->grid, machine, blocks) < grid_cost(problem->grid, machine, order)) {
    memcpy(order, blocks, (size_t)machine->ranks * sizeof *blocks);
    *author = MAPPER_HEURISTIC;
  }
  return 0;
}

int topology_map(const struct policy *policy, const struct mapping_problem *problem, int *order,
                 enum mapper *author)
{
  const enum mapper mapper = policy->mapper;
  const struct machine *machine = problem->machine;
  TRY(policy_fixed_order(policy, mapper, machine, order));
  *author = mapper;
  if (!mapper_computes(mapper))
    return 0;
  /* Where each rank maps alone, only our own mappers are sure to agree. */
  const bool ours = mapper == MAPPER_HEURISTIC || problem->without_scotch;
  const bool huge = problem->grid && problem->grid->cells > SEARCHED_CELLS;
  if (problem->grid && (mapper == MAPPER_HEURISTIC || (huge && (ours || mapper == MAPPER_AUTO))))
    return map_in_blocks(problem, order, author);

  AUTO(graph_destroy) struct graph built = {0};
  struct mapping_problem search = *problem;
  if (!search.graph) {
    TRY(grid_graph(problem->grid, machine->ranks, &built));
    search.graph = &built;
  }
  return mapper_row(ours ? MAPPER_HEURISTIC : mapper)->map(&search, order, author);
}
