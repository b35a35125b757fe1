#include "topo/draft.h"

#include "base/memory.h"
#include "topo/nics.h"
#include "topo/tree.h"

#include <stdlib.h>

_Static_assert(SWITCH_MAX_HEIGHT + 1 + HARDWARE_MAX_DEPTH <= TREE_MAX_PATH, "paths must fit");
_Static_assert(HARDWARE_MAX_CPUS <= INT16_MAX, "a binding holds any CPU");

int draft_check_ranks(int ranks)
{
  REQUIRE(ranks >= 1 && ranks <= MACHINE_MAX_RANKS, ERROR_ARG,
          "a machine has 1 to %d ranks, not %d", MACHINE_MAX_RANKS, ranks);
  return 0;
}

int draft_create(int ranks, int hosts, struct machine *draft)
{
  TRY(draft_check_ranks(ranks));
  ALLOCATE(draft->host_of, ranks);
  ALLOCATE(draft->host_names, hosts);
  ALLOCATE(draft->host_details, hosts);
  if (draft->hardware_count > 0)
    ALLOCATE(draft->bindings, ranks);
  draft->ranks = ranks;
  draft->hosts = hosts;
  for (int host = 0; host < hosts; host++)
    draft->host_details[host] =
        (struct machine_host){.hardware = draft->bindings ? 0 : -1, .uplink = -1};
  return 0;
}

int draft_add_hardware(struct machine *draft, struct hardware **hardware)
{
  size_t capacity = (size_t)draft->hardware_count;
  RESERVE(draft->hardware, capacity, draft->hardware_count + 1);
  *hardware = &draft->hardware[draft->hardware_count++];
  **hardware = (struct hardware){0};
  return 0;
}

int draft_create_switches(int count, struct machine *draft)
{
  while (draft->switch_count > 0)
    free(draft->switch_names[--draft->switch_count]);
  memory_release(&draft->switches);
  memory_release(&draft->switch_names);
  ALLOCATE(draft->switches, count);
  ALLOCATE(draft->switch_names, count);
  draft->switch_count = count;
  return 0;
}

int draft_copy_name(const char *text, char **name)
{
  *name = memory_copy_text(*text ? text : "_");
  if (!*name)
    return ERROR_NO_MEM;
  for (char *c = *name; *c; c++)
    if ((unsigned char)*c <= ' ' || *c == '\x7F')
      *c = '_';
  return 0;
}

#define SWAP(type, a, b)                                                                           \
  do {                                                                                             \
    type kept = (a);                                                                               \
    (a) = (b);                                                                                     \
    (b) = kept;                                                                                    \
  } while (0)

int draft_keep_ranks(struct machine *draft, int count, const int *ranks)
{
  AUTO(machine_destroy) struct machine other = {0};
  AUTO_FREE int *number = NULL; /* by old host: its new number plus one */
  ALLOCATE(number, draft->hosts);
  TRY(draft_create(count, draft->hosts, &other));
  if (draft->bindings)
    ALLOCATE(other.bindings, count);
  int hosts = 0;
  for (int rank = 0; rank < count; rank++) {
    const int old = ranks ? ranks[rank] : rank;
    const int host = draft->host_of[old];
    if (!number[host]) {
      SWAP(char *, other.host_names[hosts], draft->host_names[host]);
      other.host_details[hosts] = draft->host_details[host];
      number[host] = ++hosts;
    }
    other.host_of[rank] = number[host] - 1;
    if (draft->bindings)
      other.bindings[rank] = draft->bindings[old];
  }
  SWAP(int *, other.host_of, draft->host_of);
  SWAP(char **, other.host_names, draft->host_names);
  SWAP(struct machine_host *, other.host_details, draft->host_details);
  SWAP(struct binding *, other.bindings, draft->bindings);
  draft->ranks = count;
  draft->hosts = hosts;
  return 0;
}

/* Lists, innermost first, the objects below the host that hold a rank. */
static int climb_hardware(const struct hardware *hardware, struct binding binding,
                          struct tree_step *steps)
{
  int count = 0;
  for (int at = hardware_cover(hardware, binding); at > 0; at = hardware->objects[at].parent) {
    const struct hardware_object *object = &hardware->objects[at];
    steps[count++] =
        (struct tree_step){at, hardware->objects[object->parent].ordered ? at : 0, object->levels};
  }
  return count;
}

static int path_of(const struct machine *draft, int rank, struct tree_step *path)
{
  const int host = draft->host_of[rank];
  const struct machine_host *details = &draft->host_details[host];
  const struct hardware *hardware = machine_hardware_of(draft, rank);
  int count = hardware ? climb_hardware(hardware, draft->bindings[rank], path) : 0;
  path[count++] =
      (struct tree_step){draft->switch_count + host, details->order,
                         LEVEL_BIT(LEVEL_HOST) | (hardware ? hardware->objects[0].levels : 0)};
  for (int at = details->uplink; at >= 0; at = draft->switches[at].parent) {
    if (!draft->switches[at].ordered)
      path[count - 1].order = 0;
    path[count++] =
        (struct tree_step){at, at, LEVEL_BIT(LEVEL_SWITCH + draft->switches[at].height)};
  }
  path[count - 1].order = 0;
  for (int i = 0; i < count / 2; i++)
    SWAP(struct tree_step, path[i], path[count - 1 - i]);
  return count;
}

static int find_numa_nodes(struct machine *draft)
{
  bool distances = false;
  for (int i = 0; i < draft->hardware_count; i++)
    distances |= draft->hardware[i].numa_count > 0;
  if (!distances)
    return 0;
  ALLOCATE(draft->numa_of, draft->ranks);
  for (int rank = 0; rank < draft->ranks; rank++) {
    int first = 0;
    int last = 0;
    const bool in_one = machine_bound_range(draft, rank, LEVEL_NUMA, &first, &last) &&
                        first == last && first < machine_hardware_of(draft, rank)->numa_count;
    draft->numa_of[rank] = (int16_t)(in_one ? first : -1);
  }
  return 0;
}

void draft_apply_settings(const struct settings *settings, struct machine *draft)
{
  rates_settle(settings, draft->rates);
  if (settings->origin[SETTING_LINKS_PER_HOST] != ORIGIN_DEFAULT)
    draft->links_per_host = (int)settings->number[SETTING_LINKS_PER_HOST];
}

int draft_finish(struct machine *draft)
{
  TRY(tree_build(draft, path_of));
  TRY(find_numa_nodes(draft));
  TRY(draft_assign_nics(draft));
  TRY(draft_note_placement(draft));
#ifndef NDEBUG
  if (!machine_is_valid(draft))
    return ERROR_INTERN;
#endif
  return 0;
}
