/* A communicator's machine, cut from the world's without communication. Nothing here takes time or
 * memory in proportion to the whole. */
#include "topo/machine.h"

#include "base/memory.h"
#include "base/sorted.h"
#include "topo/draft.h"

#include <stdlib.h>
#include <string.h>

/* Some of the whole's hosts, switches or kinds of hardware. */
struct subset {
  int *members; /* owned; ascending and distinct once it is closed */
  size_t count, capacity;
};

static void subset_destroy(struct subset *subset)
{
  free(subset->members);
}

/* Takes -1 for none. */
static int subset_add(struct subset *subset, int member)
{
  if (member < 0 || (subset->count && subset->members[subset->count - 1] == member))
    return 0;
  RESERVE(subset->members, subset->capacity, subset->count + 1);
  subset->members[subset->count++] = member;
  return 0;
}

static void subset_close(struct subset *subset)
{
  subset->count = !subset->members ? 0 : sort_distinct(subset->members, subset->count);
}

/* Gives -1 for -1. */
static int subset_index(const struct subset *subset, int member)
{
  return member < 0 ? -1 : sorted_index(subset->members, subset->count, member);
}

/* Sets lowest[i] to the lowest j whose rank has the same entry in `table` as ranks[i]. */
static int find_lowest_alike(const int *table, int count, const int *ranks, int *lowest)
{
  AUTO(subset_destroy) struct subset entries = {0};
  AUTO_FREE int *known = NULL; /* by entry: its lowest j plus one */
  for (int i = 0; i < count; i++)
    TRY(subset_add(&entries, table[ranks[i]]));
  subset_close(&entries);
  ALLOCATE(known, entries.count);
  for (int i = 0; i < count; i++) {
    int *first = &known[subset_index(&entries, table[ranks[i]])];
    *first = *first ? *first : i + 1;
    lowest[i] = *first - 1;
  }
  return 0;
}

/* The hosts' details still index the whole's hardware and switches. */
static int select_hosts(const struct machine *whole, int count, const int *ranks,
                        struct machine *part)
{
  AUTO_FREE int *lowest = NULL;
  int hosts = 0;
  ALLOCATE(lowest, count);
  TRY(find_lowest_alike(whole->host_of, count, ranks, lowest));
  for (int rank = 0; rank < count; rank++)
    hosts += lowest[rank] == rank;
  TRY(draft_create(count, hosts, part));
  if (whole->bindings)
    ALLOCATE(part->bindings, count);
  for (int rank = 0, next = 0; rank < count; rank++) {
    const int old = whole->host_of[ranks[rank]];
    if (lowest[rank] == rank) {
      part->host_details[next] = whole->host_details[old];
      TRY(draft_copy_name(whole->host_names[old], &part->host_names[next]));
    }
    part->host_of[rank] = lowest[rank] == rank ? next++ : part->host_of[lowest[rank]];
    if (whole->bindings)
      part->bindings[rank] = whole->bindings[ranks[rank]];
  }
  return 0;
}

static int select_hardware(const struct machine *whole, struct machine *part)
{
  AUTO(subset_destroy) struct subset kinds = {0};
  for (int host = 0; host < part->hosts; host++)
    TRY(subset_add(&kinds, part->host_details[host].hardware));
  subset_close(&kinds);
  for (size_t i = 0; i < kinds.count; i++) {
    struct hardware *copy = NULL;
    TRY(draft_add_hardware(part, &copy));
    TRY(hardware_copy(&whole->hardware[kinds.members[i]], copy));
  }
  for (int host = 0; host < part->hosts; host++)
    part->host_details[host].hardware = subset_index(&kinds, part->host_details[host].hardware);
  if (!kinds.count)
    memory_release(&part->bindings);
  return 0;
}

/* They keep their order, which may be that of their distances. */
static int select_switches(const struct machine *whole, struct machine *part)
{
  AUTO(subset_destroy) struct subset switches = {0};
  for (int host = 0; host < part->hosts; host++)
    for (int at = part->host_details[host].uplink; at >= 0; at = whole->switches[at].parent)
      TRY(subset_add(&switches, at));
  subset_close(&switches);
  TRY(draft_create_switches((int)switches.count, part));
  for (size_t i = 0; i < switches.count; i++) {
    part->switches[i] = whole->switches[switches.members[i]];
    part->switches[i].parent = subset_index(&switches, part->switches[i].parent);
    TRY(draft_copy_name(whole->switch_names[switches.members[i]], &part->switch_names[i]));
  }
  for (int host = 0; host < part->hosts; host++)
    part->host_details[host].uplink = subset_index(&switches, part->host_details[host].uplink);
  return 0;
}

int machine_select(const struct machine *whole, int count, const int *ranks, struct machine *part)
{
  TRY(select_hosts(whole, count, ranks, part));
  TRY(select_hardware(whole, part));
  TRY(select_switches(whole, part));
  if (whole->real_host_of) {
    ALLOCATE(part->real_host_of, count);
    TRY(find_lowest_alike(whole->real_host_of, count, ranks, part->real_host_of));
  }
  if (whole->nic_of)
    ALLOCATE(part->nic_of, count);
  for (int rank = 0; whole->nic_of && rank < count; rank++)
    part->nic_of[rank] = whole->nic_of[ranks[rank]];
  part->links_per_host = whole->links_per_host;
  /* The other notes follow from the placement. */
  for (enum note note = NOTE_UNKNOWN_HOSTS; note <= NOTE_PROBE; note++)
    if (whole->notes[note])
      TRY(draft_note(part, note, "%s", whole->notes[note]));
  part->switch_source = whole->switch_source;
  memcpy(part->rates, whole->rates, sizeof part->rates);
  part->described = whole->described;
  part->oversubscribed = whole->oversubscribed;
  return draft_finish(part);
}

int machine_share(const struct machine *whole, int count, const int *ranks, struct machine *part)
{
  int same = 0;
  while (same < count && ranks[same] == same)
    same++;
  if (same < whole->ranks)
    return machine_select(whole, count, ranks, part);
  *part = *whole;
  part->borrowed = true;
  return 0;
}
