/* Makes a hierarchy from the nesting of an order. Tiers cut its parts from the highest level
 * down. */
#include "algs/multilevel/hierarchy.h"

#include "algs/constants.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

/* The fewest children that leave no more tiers below than `radix` needs; a divisor if one fits. */
static int choose_children(int parts, int radix)
{
  long long below = 1;
  while (below * radix < parts)
    below *= radix;
  const int fewest = (int)DIVIDE_UP(parts, below);
  for (int children = fewest; children <= LESSER(radix, parts); children++)
    if (parts % children == 0)
      return children;
  return fewest;
}

static void count_up(int count, int stride, int *multiples)
{
  for (int i = 0; i < count; i++)
    multiples[i] = i * stride;
}

/* Cuts each group of `tier` into near-equal children. Group g is the parts from part_of[g] up to
 * part_of[g + 1]. Sets *each if all children have so many parts. */
static int count_children(const int *part_of, int radix, struct tier *tier, int *each)
{
  int most = 1;
  for (int group = 0; group < tier->groups; group++)
    most = GREATER(most, part_of[group + 1] - part_of[group]);
  tier->widest = choose_children(most, radix);
  ALLOCATE(tier->first_child, tier->groups + 1);
  int *first_child = tier->first_child;
  const int groups = tier->groups, widest = tier->widest;
  if ((long long)most * groups == part_of[groups]) {
    count_up(groups + 1, widest, first_child);
    *each = most % widest ? 0 : most / widest;
    return 0;
  }
  for (int group = 0, children = 0; group < groups; first_child[++group] = children)
    children += LESSER(part_of[group + 1] - part_of[group], widest);
  return 0;
}

/* Lists the first part of each child, and then the number of parts. */
static void list_children(const int *part_of, const struct tier *tier, int *first_part)
{
  for (int group = 0, parts = 0, children = 0, each = 0, rest = 0; group < tier->groups; group++) {
    if (parts != part_of[group + 1] - part_of[group]) {
      parts = part_of[group + 1] - part_of[group];
      children = LESSER(parts, tier->widest);
      each = parts / children;
      rest = parts % children;
    }
    /* Child c starts at part c * parts / children, rounded up. */
    for (int child = 0, part = part_of[group], carry = children - 1; child < children; child++) {
      *first_part++ = part;
      carry += rest;
      part += each + (carry >= children);
      carry -= carry >= children ? children : 0;
    }
  }
  *first_part = part_of[tier->groups];
}

/* Adds tiers below the lowest so far, until each of the level's parts is a group. */
static int add_tiers(const struct nesting_level *level, int radix, struct hierarchy *hierarchy)
{
  struct tier *tier = &hierarchy->tiers[hierarchy->top];
  AUTO_FREE int *parts = NULL; /* by group of the tier: its first */
  if (level->first_position)
    ALLOCATE(parts, tier->groups + 1);
  for (int group = 0, part = 0; parts && group <= tier->groups; parts[group++] = part)
    while (level->first_position[part] < tier->first_position[group])
      part++;

  for (; tier->groups < level->parts; tier++) {
    REQUIRE(hierarchy->top + 1 < TIERS_MAX, ERROR_INTERN, "the machine has more than %d layers",
            TIERS_MAX);
    const int *part_of = parts ? parts : tier->first_position;
    int each = 0;
    TRY(count_children(part_of, radix, tier, &each));
    struct tier *below = &hierarchy->tiers[++hierarchy->top];
    below->groups = tier->first_child[tier->groups];
    if (!parts && below->groups == level->parts)
      break;
    ALLOCATE(below->first_position, below->groups + 1);
    if (each)
      count_up(below->groups + 1, each, below->first_position);
    else
      list_children(part_of, tier, below->first_position);
    if (!parts)
      continue;
    memory_release(&parts);
    ALLOCATE(parts, below->groups + 1);
    for (int group = 0; group <= below->groups; group++) {
      parts[group] = below->first_position[group];
      below->first_position[group] = level->first_position[parts[group]];
    }
  }
  return 0;
}

int hierarchy_create(const struct nesting *nesting, struct fanout fanout,
                     struct hierarchy *hierarchy)
{
  int network_tiers = 0, nic_tiers = 0;
  hierarchy->tiers[0].groups = 1;
  ALLOCATE(hierarchy->tiers[0].first_position, 2);
  hierarchy->tiers[0].first_position[1] = nesting->size;
  for (int index = 0; index < nesting->count; index++) {
    const bool network = index < nesting->network_levels;
    if (fanout.flat && index + 1 != (network ? nesting->network_levels : nesting->count))
      continue;
    TRY(add_tiers(&nesting->levels[index], network ? fanout.radix : fanout.host_radix, hierarchy));
    network_tiers = network ? hierarchy->top : network_tiers;
    nic_tiers =
        index < nesting->network_levels + nesting->has_nic_level ? hierarchy->top : nic_tiers;
  }
  for (int low = 0, high = hierarchy->top; low < high; low++, high--) {
    const struct tier kept = hierarchy->tiers[low];
    hierarchy->tiers[low] = hierarchy->tiers[high];
    hierarchy->tiers[high] = kept;
  }
  for (int tier = 1; tier <= hierarchy->top; tier++)
    hierarchy->tiers[tier].density =
        DIVIDE_UP((uint64_t)hierarchy->tiers[tier].groups << 32, (uint64_t)nesting->size);
  hierarchy->hosts = hierarchy->top - network_tiers;
  hierarchy->nics = hierarchy->top - nic_tiers;
  return 0;
}

/* The fewest digits that every group shares out evenly, or else enough to come close. Unequal
 * shares would load some hosts' links more than others. */
static int even_digits(const struct hierarchy *hierarchy, int index)
{
  const struct tier *tier = &hierarchy->tiers[index];
  for (int digits = 1; digits <= DIGITS_PER_CHILD * tier->widest; digits++) {
    int group = 0;
    for (; group < tier->groups; group++) {
      const int idle = index == hierarchy->idle_tier && group == 0;
      if (digits % (tier->first_child[group + 1] - tier->first_child[group] - idle))
        break;
    }
    if (group == tier->groups)
      return digits;
  }
  return DIGITS_PER_CHILD / 2 * tier->widest;
}

static int choose_digits(const struct hierarchy *hierarchy, int tier, enum cutting cutting,
                         bool even)
{
  const int widest = hierarchy->tiers[tier].widest;
  const bool lanes = cutting == CUT_IN_HOSTS || cutting == CUT_BY_OWNER_LANE;
  if (cutting == CUT_IN_TREES)
    return tier > hierarchy->nics && tier <= hierarchy->hosts ? widest : 1;
  if (tier <= hierarchy->hosts)
    return lanes || cutting == CUT_EVERYWHERE || cutting == CUT_BY_OWNER ? widest : 1;
  if (lanes || cutting == CUT_NOWHERE)
    return 1;
  return even && cutting < CUT_BY_OWNER ? even_digits(hierarchy, tier) : widest;
}

static int count_chunks(struct hierarchy *hierarchy, enum cutting cutting, bool even)
{
  const long long most =
      LESSER((long long)CHUNKS_PER_POSITION * hierarchy->tiers[0].groups, CHUNKS_MOST);
  long long chunks = 1;
  for (int tier = hierarchy->top; tier > 0; tier--) {
    hierarchy->tiers[tier].width = (int)chunks;
    hierarchy->tiers[tier].digits = choose_digits(hierarchy, tier, cutting, even);
    chunks *= hierarchy->tiers[tier].digits;
    if (chunks > most)
      return 0;
  }
  return hierarchy->tiers[0].width = (int)chunks;
}

static void forget_numbers(struct hierarchy *hierarchy)
{
  memory_release(&hierarchy->block_of);
  memory_release(&hierarchy->owner_of);
  memory_release(&hierarchy->blocks_before);
}

void hierarchy_cut(enum cutting cutting, struct hierarchy *hierarchy)
{
  forget_numbers(hierarchy);
  hierarchy->by_owner = cutting >= CUT_BY_OWNER;
  hierarchy->idle_tier = 0;
  if (cutting == CUT_PAST_ROOT)
    for (int tier = hierarchy->top; tier > hierarchy->hosts; tier--)
      if (hierarchy->tiers[tier].first_child[1] > 1)
        hierarchy->idle_tier = tier;
  hierarchy->chunks = count_chunks(hierarchy, cutting, true);
  if (!hierarchy->chunks)
    hierarchy->chunks = count_chunks(hierarchy, cutting, false);
  /* Leaders serve any vector. A given order is turned for each root, so some may need that. */
  if (!hierarchy->chunks && !hierarchy->by_owner) {
    hierarchy->idle_tier = 0;
    hierarchy->chunks = count_chunks(hierarchy, CUT_NOWHERE, false);
  }
}

/* Gives each position the first chunk that it, or its host's leader, owns. Each tier's groups
 * overwrite those of the tier above from the end, where none is still needed. */
static void find_first_chunks(const struct hierarchy *hierarchy, int *chunk_of)
{
  for (int tier = hierarchy->top; tier > 0; tier--) {
    const struct tier *here = &hierarchy->tiers[tier];
    for (int group = here->groups - 1; group >= 0; group--) {
      const struct group_view view = hierarchy_view_of_group(hierarchy, tier, group);
      const int first = chunk_of[group];
      for (int child = 0; child < view.children; child++)
        chunk_of[view.first_child + child] =
            first +
            (here->digits > 1 ? hierarchy_first_digit(hierarchy, &view, child) * here->width : 0);
    }
  }
}

/* A counting sort of the positions by those chunks. */
int hierarchy_number_blocks(struct hierarchy *hierarchy)
{
  const int size = hierarchy->tiers[0].groups;
  if (!hierarchy->by_owner || !hierarchy->chunks || hierarchy->block_of)
    return 0;
  ALLOCATE(hierarchy->owner_of, size);
  ALLOCATE(hierarchy->blocks_before, hierarchy->chunks + 1);
  ALLOCATE(hierarchy->block_of, size);
  int *chunk_of = hierarchy->block_of;
  find_first_chunks(hierarchy, chunk_of);
  for (int position = 0; position < size; position++)
    hierarchy->blocks_before[chunk_of[position]]++;
  for (int chunk = 0; chunk < hierarchy->chunks; chunk++)
    hierarchy->blocks_before[chunk + 1] += hierarchy->blocks_before[chunk];
  for (int position = size - 1; position >= 0; position--) {
    hierarchy->block_of[position] = --hierarchy->blocks_before[chunk_of[position]];
    hierarchy->owner_of[hierarchy->block_of[position]] = position;
  }
  return 0;
}

void hierarchy_destroy(struct hierarchy *hierarchy)
{
  for (int tier = 0; tier <= hierarchy->top; tier++) {
    free(hierarchy->tiers[tier].first_position);
    free(hierarchy->tiers[tier].first_child);
  }
  forget_numbers(hierarchy);
  *hierarchy = (struct hierarchy){0};
}

/* ---- Questions about a finished hierarchy ---------------------------------------------------- */

int hierarchy_group(const struct hierarchy *hierarchy, int tier, int position)
{
  if (tier == 0)
    return position;
  const int *first = hierarchy->tiers[tier].first_position;
  const int groups = hierarchy->tiers[tier].groups;
  const int guess = (int)((uint64_t)position * hierarchy->tiers[tier].density >> 32);
  if (guess < groups && first[guess] <= position && position < first[guess + 1])
    return guess;
  int low = 0;
  for (int high = groups; high - low > 1;) {
    const int middle = low + (high - low) / 2;
    if (first[middle] <= position)
      low = middle;
    else
      high = middle;
  }
  return low;
}

struct group_view hierarchy_view_of_group(const struct hierarchy *hierarchy, int tier, int group)
{
  const int *first = hierarchy->tiers[tier].first_child;
  return (struct group_view){tier, group, first[group], first[group + 1] - first[group], 0};
}

struct group_view hierarchy_view(const struct hierarchy *hierarchy, int tier, int position)
{
  struct group_view view =
      hierarchy_view_of_group(hierarchy, tier, hierarchy_group(hierarchy, tier, position));
  view.mine = hierarchy_group(hierarchy, tier - 1, position) - view.first_child;
  return view;
}

struct span hierarchy_members(const struct hierarchy *hierarchy, int tier, int group)
{
  const int first = hierarchy_first(hierarchy, tier, group);
  return blocks(first, hierarchy_first(hierarchy, tier, group + 1) - first);
}

static int idle_children(const struct hierarchy *hierarchy, const struct group_view *view)
{
  return view->tier == hierarchy->idle_tier && view->group == 0;
}

int hierarchy_first_digit(const struct hierarchy *hierarchy, const struct group_view *view,
                          int child)
{
  const int idle = idle_children(hierarchy, view), sharers = view->children - idle;
  const int before = GREATER(child - idle, 0), digits = hierarchy->tiers[view->tier].digits;
  if (digits == sharers || digits == 1)
    return LESSER(before, digits);
  return (int)DIVIDE_UP((long long)before * digits, sharers);
}

int hierarchy_chunk_owner(const struct hierarchy *hierarchy, int tier, int group, int chunk)
{
  for (int digits_left = chunk / hierarchy->tiers[tier].width; tier > 0; tier--) {
    const struct tier *here = &hierarchy->tiers[tier];
    if (!digits_left && tier <= hierarchy->hosts) /* the first child at each tier */
      return hierarchy_first(hierarchy, tier, group);
    const struct group_view view = hierarchy_view_of_group(hierarchy, tier, group);
    const int idle = idle_children(hierarchy, &view), sharers = view.children - idle;
    const int digit = digits_left % here->digits;
    digits_left /= here->digits;
    group = view.first_child + idle +
            (!digit || sharers == here->digits ? digit
                                               : (int)((long long)digit * sharers / here->digits));
  }
  return group;
}

void hierarchy_chunk_ranges(const struct hierarchy *hierarchy, int tier, int position,
                            struct chunk_ranges *ranges)
{
  ranges->count = 1;
  ranges->first_chunk = ranges->choices = 0;
  /* Most positions are settled at once, where hosts leave all chunks to their leaders. */
  const int low = LESSER(tier, hierarchy->hosts);
  if (hierarchy->tiers[hierarchy->hosts].width == hierarchy->chunks &&
      position != hierarchy_first(hierarchy, low, hierarchy_group(hierarchy, low, position))) {
    ranges->count = 0;
    return;
  }
  for (int group = hierarchy_group(hierarchy, tier, position); tier > 0 && ranges->count; tier--) {
    const struct group_view view = hierarchy_view_of_group(hierarchy, tier, group);
    group = hierarchy_group(hierarchy, tier - 1, position);
    const int first = hierarchy_first_digit(hierarchy, &view, group - view.first_child);
    const int values =
        hierarchy_first_digit(hierarchy, &view, group - view.first_child + 1) - first;
    ranges->count *= values;
    ranges->first_chunk += first * hierarchy->tiers[tier].width;
    ranges->choice[ranges->choices].values = values;
    ranges->choice[ranges->choices].width = hierarchy->tiers[tier].width;
    ranges->choices += values > 1;
  }
}

int chunk_range_first(const struct chunk_ranges *ranges, int index)
{
  int chunk = ranges->first_chunk;
  for (int i = 0; i < ranges->choices; index /= ranges->choice[i++].values)
    chunk += index % ranges->choice[i].values * ranges->choice[i].width;
  return chunk;
}

static int blocks_before(const struct hierarchy *hierarchy, int chunk)
{
  if (hierarchy->blocks_before)
    return hierarchy->blocks_before[chunk];
  const long long blocks = hierarchy->by_owner ? hierarchy->tiers[0].groups : hierarchy->chunks;
  return blocks == hierarchy->chunks ? chunk : (int)DIVIDE_UP(chunk * blocks, hierarchy->chunks);
}

struct span hierarchy_share(const struct hierarchy *hierarchy, const struct group_view *view,
                            int child, int range)
{
  const int width = hierarchy->tiers[view->tier].width;
  const int first = hierarchy_first_digit(hierarchy, view, child);
  return blocks(range + first * width,
                (hierarchy_first_digit(hierarchy, view, child + 1) - first) * width);
}

struct span hierarchy_blocks(const struct hierarchy *hierarchy, struct span chunks)
{
  const int first = blocks_before(hierarchy, chunks.first);
  return blocks(first, blocks_before(hierarchy, chunks.first + chunks.count) - first);
}
