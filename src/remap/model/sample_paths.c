#include "remap/model/sample_paths.h"

bool paths_visit(const struct paths *paths, int count, int node)
{
  for (int path = 0; path < count; path++)
    if (node_holds(paths->machine, node, paths->ranks[path]))
      return true;
  return false;
}

bool paths_visit_alike(const struct paths *paths, int count, int node)
{
  const struct machine *machine = paths->machine;
  const struct machine_node like = machine_node(machine, node);
  for (int path = 0; path < count; path++)
    for (int index = machine->leaf_of[paths->ranks[path]]; index >= 0;) {
      const struct machine_node visited = machine_node(machine, index);
      if (visited.levels == like.levels && visited.ranks == like.ranks)
        return true;
      index = visited.parent;
    }
  return false;
}

void paths_add(struct paths *paths, int rank, enum level level)
{
  const int node = machine_node_of(paths->machine, rank, level);
  if (paths->count < PATHS_MOST && !paths_visit(paths, paths->count, node))
    paths->ranks[paths->count++] = rank;
}

/* The first node of a level from `index` on, or the number of nodes. */
static int find_node(const struct machine *machine, enum level level, int index)
{
  while (index < machine->node_count) {
    const struct machine_node node = machine_node(machine, index);
    if (node.levels & LEVEL_BIT(level))
      break;
    index = node.height > NETWORK_HEIGHT ? index + 1 : node.end;
  }
  return index;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `node` is being declared
#define FOR_EACH_OF_LEVEL(node, machine, level)                                                    \
  for (int node = find_node(machine, level, 0); (node) < (machine)->node_count;                    \
       (node) = find_node(machine, level, machine_node(machine, node).end))
// NOLINTEND(bugprone-macro-parentheses)

/* `sign` is 1 for the largest and -1 for the smallest. */
static bool add_extreme(struct paths *paths, enum level level, int sign, bool new_size)
{
  const struct machine *machine = paths->machine;
  if (paths->count == PATHS_MOST)
    return false;
  int best = -1, best_ranks = 0, known_ranks = 0;
  FOR_EACH_OF_LEVEL (node, machine, level) {
    const int ranks = machine_node(machine, node).ranks;
    if ((best >= 0 && sign * ranks <= sign * best_ranks) || ranks == known_ranks)
      continue;
    if ((new_size ? paths_visit_alike : paths_visit)(paths, paths->count, node)) {
      known_ranks = new_size ? ranks : 0;
    } else {
      best = node;
      best_ranks = ranks;
    }
  }
  const int before = paths->count;
  if (best >= 0)
    paths_add(paths, machine->rank_at[machine_node(machine, best).first_leaf_index], level);
  return paths->count > before;
}

void paths_add_extremes(struct paths *paths, enum level level)
{
  add_extreme(paths, level, -1, true);
  add_extreme(paths, level, 1, true);
}

void paths_add_switches(struct paths *paths)
{
  paths_add_extremes(paths, LEVEL_SWITCH);
  for (int new_size = true; new_size >= false; new_size--)
    while (add_extreme(paths, LEVEL_SWITCH, 1, new_size))
      continue;
}
