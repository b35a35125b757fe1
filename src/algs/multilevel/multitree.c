/* With k trees, each host and each group has k *ports*, from which edges may leave it. A group of
 * n children needs n - 1 edges in each tree to join them, and at most k in all to serve others. Its
 * children's n * k ports are therefore enough, and the trees take them in turn. The few children
 * whose ports a tree takes are its inner nodes in that group. */
#include "algs/multilevel/multitree.h"

#include "algs/constants.h"
#include "algs/descriptions.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

enum { HEIGHT_MOST = 3 };

struct builder {
  const struct hierarchy *hierarchy;
  struct multitree *multitree;
  int tree;
  int *edges_out; /* by host: so far */
};

/* A tree's part in a group: it takes `count` ports, after the `taken` of earlier trees. */
struct ports {
  int taken, count;
};

/* A group's children other than the root's host. The one with the root comes last, where no tree
 * needs its ports: the root's own edges already leave by its uplink. */
struct children {
  int first, count, turn;
};

static struct children children_of(const struct hierarchy *hierarchy, int tier, int group)
{
  const struct group_view view = hierarchy_view_of_group(hierarchy, tier, group);
  if (group > 0)
    return (struct children){view.first_child, view.children, 0};
  const bool root_is_alone =
      hierarchy_first(hierarchy, tier - 1, 1) == hierarchy_first(hierarchy, hierarchy->hosts, 1);
  return (struct children){root_is_alone, view.children - root_is_alone, !root_is_alone};
}

static int child_at(struct children children, int index)
{
  return children.first + (index + children.turn) % children.count;
}

/* Those of a run of all children's ports that are the index-th child's. */
static struct ports ports_of_child(struct ports run, int index, int trees)
{
  const int first = run.taken - index * trees;
  const int taken = LESSER(GREATER(first, 0), trees);
  return (struct ports){taken, LESSER(GREATER(first + run.count, 0), trees) - taken};
}

static int depth_of(const struct builder *builder, int host)
{
  return builder->multitree->in[host * builder->multitree->trees + builder->tree].depth;
}

static void add_edge(const struct builder *builder, int from, int to)
{
  struct multitree *multitree = builder->multitree;
  const int trees = multitree->trees, tree = builder->tree;
  const struct multitree_edge edge = {tree, from, to, depth_of(builder, from) + 1};
  multitree->in[to * trees + tree] = multitree->out[from * trees + builder->edges_out[from]++] =
      edge;
  multitree->depth = GREATER(multitree->depth, edge.depth);
}

/* Sorts the last of the free ports in, by their hosts' depths. */
static void sort_in(const struct builder *builder, const int *first, int *last)
{
  const int host = *last;
  for (; last > first && depth_of(builder, last[-1]) > depth_of(builder, host); last--)
    *last = last[-1];
  *last = host;
}

/* About the edges from a group's first host to its last, up to HEIGHT_MOST. */
static int height_of(const struct builder *builder, int tier, int group)
{
  const int trees = builder->multitree->trees;
  const int children =
      tier > builder->hierarchy->hosts ? children_of(builder->hierarchy, tier, group).count : 1;
  return (children > 1) + (children > 1 + trees) + (children > trees * trees);
}

/* Extends the tree from the host `sender` over a group, and lists in `exits` the host of each of
 * its `ports`. Whatever has farthest to go gets the shallowest free port; `queue` is room for
 * those. */
// NOLINTNEXTLINE(misc-no-recursion): once for each tier
static void span_group(const struct builder *builder, int tier, int group, int sender,
                       struct ports ports, int *exits, int *queue)
{
  if (tier == builder->hierarchy->hosts) {
    add_edge(builder, sender, group);
    for (int i = 0; i < ports.count; i++)
      exits[i] = group;
    return;
  }
  const int trees = builder->multitree->trees;
  const struct children children = children_of(builder->hierarchy, tier, group);
  const struct ports run = {builder->tree * (children.count - 1) + ports.taken,
                            children.count - 1 + ports.count};
  const int first = run.taken / trees;
  const int inner = run.count ? DIVIDE_UP(run.taken + run.count, trees) - first : 0;
  const bool second_has_more =
      ports_of_child(run, first + 1, trees).count > ports_of_child(run, first, trees).count;
  int *head = queue, *tail = queue, *spare = queue + run.count + 1;
  *tail++ = sender;
  for (int i = 0; i < inner; i++) {
    const int index = first + (i + second_has_more) % inner;
    const struct ports own = ports_of_child(run, index, trees);
    span_group(builder, tier - 1, child_at(children, index), *head++, own, tail, spare);
    for (int port = 0; port < own.count; port++)
      sort_in(builder, head, tail++);
  }
  for (int i = 0; i < ports.count; i++)
    exits[i] = *head++;
  for (int height = tier - 1 > builder->hierarchy->hosts ? HEIGHT_MOST : 0; height >= 0; height--)
    for (int i = inner; i < children.count; i++) {
      const int index = (first + i) % children.count, child = child_at(children, index);
      if (height_of(builder, tier - 1, child) == height)
        span_group(builder, tier - 1, child, *head++, ports_of_child(run, index, trees), tail,
                   spare);
    }
}

int multitree_create(const struct hierarchy *hierarchy, int trees, struct multitree *multitree)
{
  const int hosts = hierarchy_hosts(hierarchy);
  AUTO_FREE int *edges_out = NULL, *queue = NULL;
  *multitree = (struct multitree){.trees = hosts > 1 ? trees : 1};
  ALLOCATE(multitree->in, (size_t)hosts * (size_t)multitree->trees);
  ALLOCATE(multitree->out, (size_t)hosts * (size_t)multitree->trees);
  ALLOCATE(edges_out, hosts);
  ALLOCATE(queue, hosts + hierarchy->top * (multitree->trees + 1));
  struct builder builder = {hierarchy, multitree, 0, edges_out};
  for (; hosts > 1 && builder.tree < multitree->trees; builder.tree++)
    span_group(&builder, hierarchy->top, 0, 0, (struct ports){0}, queue, queue);
  return 0;
}

void multitree_destroy(struct multitree *multitree)
{
  free(multitree->in);
  free(multitree->out);
  *multitree = (struct multitree){0};
}

/* Each chunk has a block for each tree. */
static void add_all_trees(struct schedule *schedule, const void *context, enum action action,
                          int peer, struct span chunks)
{
  const struct multitree *multitree = context;
  schedule_add(schedule, action, peer,
               blocks(chunks.first * multitree->trees, chunks.count * multitree->trees));
}

/* The messages of a chunk's owner along its host's edges that end at `depth`. */
static void add_edges(struct schedule *schedule, const struct team *team, int host, int chunk,
                      int depth)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  const struct multitree *multitree = &team->multitree;
  const int first = chunk * multitree->trees;
  for (int i = host * multitree->trees; i < (host + 1) * multitree->trees; i++) {
    const struct multitree_edge *out = &multitree->out[i], *in = &multitree->in[i];
    if (out->depth == depth)
      schedule_add(schedule, SEND,
                   hierarchy_chunk_owner(hierarchy, hierarchy->hosts, out->to, chunk),
                   block(first + out->tree));
    if (in->depth == depth)
      schedule_add(schedule, RECEIVE,
                   hierarchy_chunk_owner(hierarchy, hierarchy->hosts, in->from, chunk),
                   block(first + in->tree));
  }
}

/* The root gives each chunk to its owner in the root's own host. */
static void hand_to_nics(struct schedule *schedule, const struct team *team)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  schedule_rounds(schedule, hierarchy->chunks > 1);
  for (int chunk = 1; chunk < hierarchy->chunks; chunk++) {
    const int owner = hierarchy_chunk_owner(hierarchy, hierarchy->hosts, 0, chunk);
    if (owner && (schedule->position == 0 || schedule->position == owner))
      add_all_trees(schedule, &team->multitree, schedule->position ? RECEIVE : SEND,
                    schedule->position ? 0 : owner, block(chunk));
  }
}

/* Each NIC of a host carries a chunk through the same trees. A host is served as soon as it has the
 * blocks of all trees. It may be near the root in one tree and far from it in another, so fragments
 * alone could not fill the time between. */
void multitree_bcast(struct schedule *schedule, const struct team *team)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  const struct multitree *multitree = &team->multitree;
  const int hosts = hierarchy->hosts, host = hierarchy_group(hierarchy, hosts, schedule->position);
  struct chunk_ranges own;
  int deepest = 0;
  hierarchy_chunk_ranges(hierarchy, hosts, schedule->position, &own);
  for (int tree = 0; tree < multitree->trees; tree++)
    deepest = GREATER(deepest, multitree->in[host * multitree->trees + tree].depth);
  schedule->blocks = hierarchy->chunks * multitree->trees;
  hand_to_nics(schedule, team);
  for (int depth = 1; depth <= multitree->depth + hosts; depth++) {
    const int tier = hosts + 1 - (depth - deepest);
    schedule_round(schedule);
    for (int i = 0; i < own.count; i++)
      add_edges(schedule, team, host, chunk_range_first(&own, i), depth);
    if (tier > 0 && tier <= hosts)
      multilevel_spread_in_tier(schedule, hierarchy, tier, add_all_trees, multitree);
  }
  schedule_deafen(schedule, 0);
  schedule_in_waves(schedule, MULTITREE_WAVES);
}
