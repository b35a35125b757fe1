#include "remap/model/sample.h"

#include "algs/constants.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "remap/model/sample_paths.h"
#include "remap/model/sample_strata.h"

#include <stdlib.h>
#include <string.h>

struct detail {
  /* Positions for each role in a shell. The first is for those below a switch's uplink, and the
   * other two for the rest, on the first path and on later ones. */
  int between_hosts, first, later;
  int merging_height; /* in higher nodes and on later paths, the roles inside a host count as one */
};

static const struct detail details[] = {
    [SAMPLE_ROUGH] = {ROUGH_BETWEEN_HOSTS, 1, 0, 0},
    [SAMPLE_FINE] = {FINE_BETWEEN_HOSTS, FINE_ON_FIRST_PATH, FINE_ON_LATER_PATHS, NETWORK_HEIGHT},
    [SAMPLE_TOTALS] = {TOTALS_OF_A_ROLE, TOTALS_OF_A_ROLE, 0, UINT8_MAX}};

/* Owns its arrays. */
struct sampler {
  const struct machine *machine;
  const int *order;
  uint8_t *role_of; /* by position */
  /* By leaf index; NULL if positions are leaf indexes. */
  uint8_t *role_at;
  int *position_at;
  int roles;
  int inner_roles; /* the first so many tell apart only positions inside a host */
  const struct detail *detail;
  bool whole_hosts; /* nothing inside a host is told apart */
  bool line;        /* it may be that only the ends of a node's positions talk across its link */
  struct sample *sample;
};

static void sampler_destroy(struct sampler *sampler)
{
  free(sampler->role_of);
  free(sampler->role_at);
  free(sampler->position_at);
}

static int position_at(const struct sampler *sampler, int leaf_index)
{
  return sampler->position_at ? sampler->position_at[leaf_index] : leaf_index;
}

/* In two passes, whose cache misses do not wait for one another. */
static int locate_positions(struct sampler *sampler)
{
  const struct machine *machine = sampler->machine;
  const int ranks = machine->ranks, *order = sampler->order, *rank_at = machine->rank_at;
  AUTO_FREE int *position_of = NULL;
  ALLOCATE(position_of, ranks);
  ALLOCATE(sampler->position_at, ranks);
  ALLOCATE(sampler->role_at, ranks);
  for (int position = 0; position < ranks; position++)
    position_of[order[position]] = position;
  for (int leaf_index = 0; leaf_index < ranks; leaf_index++)
    sampler->position_at[leaf_index] = position_of[rank_at[leaf_index]];
  return 0;
}

/* The highest tier in which a position is the first of its group. */
static void cast_leaders(const struct team *team, struct sampler *sampler)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  sampler->inner_roles = hierarchy->nics;
  sampler->roles = hierarchy->top + 2;
  /* Where a host's positions share its work, none of them leads. */
  if (hierarchy->tiers[hierarchy->hosts].width < hierarchy->chunks &&
      !collective_has_root(team->variant.collective))
    return;
  /* In the ranks' own order, a host's last position may speak for it, as in a scan. */
  if (team->variant.algorithm->pattern == PATTERN_GIVEN && hierarchy->hosts)
    for (int host = 1; host <= hierarchy->tiers[hierarchy->hosts].groups; host++)
      sampler->role_of[hierarchy_first(hierarchy, hierarchy->hosts, host) - 1] =
          (uint8_t)(hierarchy->top + 1);
  for (int tier = sampler->whole_hosts ? GREATER(hierarchy->nics, 1) : 1; tier <= hierarchy->top;
       tier++)
    for (int group = 0; group < hierarchy->tiers[tier].groups; group++)
      sampler->role_of[hierarchy->tiers[tier].first_position[group]] = (uint8_t)tier;
}

/* A position's level in a tree; without a root, its part in the folding of a cube. */
static void cast_flat(const struct team *team, struct sampler *sampler)
{
  const int size = team->size, radix = GREATER(team->variant.fanout.radix, 2);
  const enum pattern pattern = team->variant.algorithm->pattern;
  sampler->roles = 4 + floor_log2((unsigned)size);
  if (pattern == PATTERN_HEAP) {
    for (int position = 0; position < size / 2; position++)
      sampler->role_of[position] = (uint8_t)(1 + floor_log2(position + 1U));
  } else if (collective_has_root(team->variant.collective)) {
    for (long long step = radix, role = 1; step < size; step *= radix, role++)
      for (long long position = step; position < size; position += step)
        sampler->role_of[position] = (uint8_t)role;
  } else if (pattern == PATTERN_CUBE || pattern == PATTERN_FAR_CUBE || pattern == PATTERN_GIVEN ||
             (pattern == PATTERN_SHAPED && !variant_sends_to_all(&team->variant))) {
    for (int position = 2 * (size - (1 << floor_log2((unsigned)size))); position-- > 0;)
      sampler->role_of[position] = (uint8_t)(1 + position % 2);
  }
  /* Along a line through the leaves, only a host's last position sends to another host. */
  const struct machine *machine = sampler->machine;
  for (int end = 0; sampler->line && !sampler->position_at && end < size;) {
    end += machine_node(machine, machine_node_of(machine, machine->rank_at[end], LEVEL_HOST)).ranks;
    if (!sampler->role_of[end - 1] || !collective_has_root(team->variant.collective))
      sampler->role_of[end - 1] = (uint8_t)(sampler->roles - 1);
  }
}

/* A host like one that has been measured counts as one shell. */
static int add_path(const struct sampler *sampler, const struct paths *paths, int path)
{
  const struct machine *machine = sampler->machine;
  const struct detail *detail = sampler->detail;
  struct sample *sample = sampler->sample;
  const int host = machine_node_of(machine, paths->ranks[path], LEVEL_HOST);
  const bool known = sampler->whole_hosts || (path > 1 && paths_visit_alike(paths, path, host));
  struct machine_node node = machine_node(machine, machine->leaf_of[paths->ranks[path]]);
  size_t added = sample->count;
  TRY(sample_add(node.first_leaf_index, path, sample));
  while (node.parent >= 0 && (node.parent >= host || !paths_visit(paths, path, node.parent))) {
    const struct span inner = blocks(node.first_leaf_index, node.ranks);
    node = machine_node(machine, known && node.parent > host ? host : node.parent);
    const bool merging = path > 0 || node.height > detail->merging_height;
    const struct shell shell = {.outer = blocks(node.first_leaf_index, node.ranks),
                                .inner = inner,
                                .role = sampler->role_at ? sampler->role_at : sampler->role_of,
                                .roles = sampler->roles,
                                .merged_roles = merging ? sampler->inner_roles : 0,
                                .each = node.height > NETWORK_HEIGHT && node.depth
                                            ? detail->between_hosts
                                        : path ? detail->later
                                               : detail->first,
                                .ends = sampler->line,
                                .path = path,
                                .depth = node.depth};
    TRY(sample_add_shell(&shell, sample));
  }
  for (; added < sample->count; added++)
    sample->items[added].position = position_at(sampler, sample->items[added].position);
  return 0;
}

long long finalist_steps(int ranks)
{
  const long long small_job = SMALL_JOB_FINALIST_STEPS - (long long)STEPS_OF_A_RANK * ranks;
  return GREATER(small_job, GREATER(FINALIST_STEPS, ranks / 3));
}

/* A sample may take as long as it takes to read the order. */
long long sample_steps(int ranks)
{
  const int least = GREATER(SAMPLE_STEPS, ranks / POSITIONS_PER_STEP);
  return GREATER(least, finalist_steps(ranks) / FINALISTS_LEAST);
}

int sample_create(const struct team *team, const struct machine *machine, const int *order,
                  enum sample_detail detail, struct sample *sample)
{
  if (detail == SAMPLE_ALL)
    return sample_all(machine, order, sample);
  const struct algorithm *algorithm = team->variant.algorithm;
  const bool multilevel = algorithm->cutting != CUT_UNUSED;
  const bool by_leaves = !memcmp(order, machine->rank_at, (size_t)team->size * sizeof *order);
  AUTO(sampler_destroy)
  struct sampler sampler = {.machine = machine,
                            .order = order,
                            .detail = &details[detail],
                            .whole_hosts = multilevel && detail == SAMPLE_ROUGH,
                            .line = algorithm->pattern == PATTERN_LINE ||
                                    (algorithm->pattern == PATTERN_GIVEN && by_leaves),
                            .sample = sample};
  sample->count = 0;
  sample->complete = false;
  ALLOCATE(sampler.role_of, team->size);
  if (!by_leaves)
    TRY(locate_positions(&sampler));
  (multilevel ? cast_leaders : cast_flat)(team, &sampler);
  for (int leaf_index = 0; !by_leaves && leaf_index < team->size; leaf_index++)
    sampler.role_at[leaf_index] = sampler.role_of[sampler.position_at[leaf_index]];

  struct paths paths = {machine, 1, {order[team->root]}};
  if (detail == SAMPLE_FINE) {
    paths_add(&paths, order[team->size - 1], LEVEL_CORE);
    paths_add_extremes(&paths, LEVEL_HOST);
    paths_add_switches(&paths);
  }
  for (int path = 0; path < paths.count; path++)
    TRY(add_path(&sampler, &paths, path));
  return 0;
}

static int sample_node(const struct machine *machine, const int *order, int index,
                       struct sample *sample)
{
  const struct machine_node node = machine_node(machine, index);
  RESERVE(sample->items, sample->capacity, node.ranks);
  sample->count = (size_t)node.ranks;
  sample->complete = node.ranks == machine->ranks;
  /* A bit for each rank stays in the cache, where the machine's arrays do not. */
  AUTO_FREE uint32_t *held = NULL;
  ALLOCATE(held, DIVIDE_UP(machine->ranks, 32));
  for (int i = 0; i < node.ranks; i++) {
    const int rank = machine->rank_at[node.first_leaf_index + i];
    held[rank / 32] |= 1U << rank % 32;
  }
  for (int position = 0, left = node.ranks; left; position++) {
    const unsigned rank = (unsigned)order[position];
    if (held[rank / 32] >> rank % 32 & 1) {
      const int leaf_index = machine_leaf_index(machine, order[position]);
      sample->items[leaf_index - node.first_leaf_index] = (struct sampled){.position = position};
      left--;
    }
  }
  return 0;
}

int sample_host(const struct machine *machine, const int *order, int rank, struct sample *sample)
{
  return sample_node(machine, order, machine_node_of(machine, rank, LEVEL_HOST), sample);
}

int sample_all(const struct machine *machine, const int *order, struct sample *sample)
{
  return sample_node(machine, order, 0, sample);
}

void sample_destroy(struct sample *sample)
{
  free(sample->items);
  *sample = (struct sample){0};
}
