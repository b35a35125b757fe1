#include "topo/live/inventory.h"

#include "base/hash.h"
#include "base/memory.h"
#include "topo/draft.h"
#include "topo/network/network.h"
#include "topo/placement/placement.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

/* An entry travels as its numbers, then its texts. */
static const size_t numbers_size = offsetof(struct inventory_entry, hints.host_name);

#define TEXTS_OF(entry)                                                                            \
  {                                                                                                \
    &(entry)->hints.host_name, &(entry)->hints.node_name, &(entry)->hints.address,                 \
        &(entry)->hints.pattern, &(entry)->hardware                                                \
  }

static int append_bytes(const void *bytes, size_t size, struct text_buffer *inventory)
{
  RESERVE(inventory->text, inventory->capacity, inventory->length + size);
  memcpy(inventory->text + inventory->length, bytes, size);
  inventory->length += size;
  return 0;
}

int inventory_append(const struct inventory_entry *entry, struct text_buffer *inventory)
{
  const char *const *const texts[] = TEXTS_OF(entry);
  TRY(append_bytes(entry, numbers_size, inventory));
  for (int i = 0; i < COUNT_OF(texts); i++)
    TRY(append_bytes(*texts[i], strlen(*texts[i]) + 1, inventory));
  return 0;
}

static void unpack(const char *at, int ranks, struct inventory_entry *entries)
{
  for (struct inventory_entry *entry = entries; entry < entries + ranks; entry++) {
    const char **const texts[] = TEXTS_OF(entry);
    memcpy(entry, at, numbers_size);
    at += numbers_size;
    for (int i = 0; i < COUNT_OF(texts); i++, at += strlen(at) + 1)
      *texts[i] = at;
  }
}

/* Gives leaders to the ranks whose hosts are known by name alone. */
static int find_leaders(int ranks, struct inventory_entry *entries)
{
  AUTO(names_destroy) struct names names = {0};
  AUTO_FREE int *leader = NULL; /* by name */
  ALLOCATE(leader, ranks);
  for (int rank = 0; rank < ranks; rank++)
    if (entries[rank].leader < 0) {
      const int known = names.count;
      int name = 0;
      TRY(names_add(&names, entries[rank].hints.host_name, &name));
      if (name == known)
        leader[name] = rank;
      entries[rank].leader = leader[name];
    }
  return 0;
}

/* The number of this hardware in the draft, which gains it if it is new. */
static int find_kind(const char *text, struct names *kinds, struct machine *real, int *kind)
{
  char key[24];
  (void)snprintf(key, sizeof key, "%" PRIx64, hash_text(text, false));
  TRY(names_add(kinds, key, kind));
  if (*kind < real->hardware_count)
    return 0;
  struct hardware *hardware = NULL;
  TRY(draft_add_hardware(real, &hardware));
  return hardware_parse_text(text, hardware);
}

static int lay_out_real(int ranks, const struct inventory_entry *entries, struct machine *real)
{
  AUTO(names_destroy) struct names kinds = {0};
  int first_kind = 0;
  if (*entries[0].hardware)
    TRY(find_kind(entries[0].hardware, &kinds, real, &first_kind));
  int hosts = 0;
  for (int rank = 0; rank < ranks; rank++)
    hosts += entries[rank].leader == rank;
  TRY(draft_create(ranks, hosts, real));
  for (int rank = 0, host = 0; rank < ranks; rank++) {
    const struct inventory_entry *entry = &entries[rank];
    if (real->bindings)
      real->bindings[rank] = entry->binding;
    if (entry->leader != rank) {
      real->host_of[rank] = real->host_of[entry->leader];
      continue;
    }
    TRY(draft_copy_name(entry->hints.host_name, &real->host_names[host]));
    if (*entry->hardware)
      TRY(find_kind(entry->hardware, &kinds, real, &real->host_details[host].hardware));
    real->host_of[rank] = host++;
  }
  return 0;
}

/* A rank that knew its hardware before CPUs went offline may see more of them than its leader. */
static void clamp_bindings(struct machine *real)
{
  for (int rank = 0; real->bindings && rank < real->ranks; rank++) {
    const int last = machine_hardware_of(real, rank)->cpu_count - 1;
    if (real->bindings[rank].last_cpu > last)
      real->bindings[rank] = (struct binding){.last_cpu = last};
  }
}

/* By host, under the names that the draft has for them. */
static int list_hints(const struct inventory_entry *entries, const struct machine *real,
                      struct host_hints **hints)
{
  ALLOCATE(*hints, real->hosts);
  for (int rank = 0; rank < real->ranks; rank++)
    if (entries[rank].leader == rank) {
      const int host = real->host_of[rank];
      (*hints)[host] = entries[rank].hints;
      (*hints)[host].host_name = real->host_names[host];
    }
  return hints_drop_inherited(real->hosts, *hints);
}

/* A file's switches, or else those that the hosts tell of. */
static int learn_network(const struct inventory_entry *entries, const struct settings *settings,
                         const struct machine *real, struct network *network)
{
  AUTO_FREE struct host_hints *hints = NULL;
  const bool has_file = placement_takes_network(settings);
  if (has_file)
    TRY(network_load(settings, network));
  if (!placement_keeps_hosts(settings))
    return 0;
  TRY(list_hints(entries, real, &hints));
  TRY((has_file ? hints_add_aliases : hints_make_network)(real->hosts, hints, network));
  if (!has_file && network->hosts.count == 0)
    network->source = SOURCE_ASSUMED;
  hints_offer_link(real->hosts, hints, &network->rates[RATE_LINK_BANDWIDTH]);
  return 0;
}

/* Fills place[rank] with each rank's number among *count ranks in the order of the world. That is
 * the world rank if `whole_world`, and else counts only these ranks. Ranks that come from several
 * worlds keep their own numbers. */
static int number_by_world(int ranks, const struct inventory_entry *entries, bool whole_world,
                           int *place, int *count)
{
  const int world = entries[0].world_size;
  AUTO_FREE int *rank_at = NULL; /* by world rank: the rank plus one */
  ALLOCATE(rank_at, world);
  bool one_world = true;
  for (int rank = 0; rank < ranks; rank++) {
    place[rank] = rank;
    one_world =
        one_world && entries[rank].world_size == world && !rank_at[entries[rank].world_rank];
    if (one_world)
      rank_at[entries[rank].world_rank] = rank + 1;
  }
  *count = one_world && whole_world ? world : ranks;
  for (int at = 0, next = 0; one_world && at < world; at++)
    if (rank_at[at])
      place[rank_at[at] - 1] = whole_world ? at : next++;
  return 0;
}

/* Describes the world, so that all its communicators see one machine, and keeps these ranks. Of
 * several real hosts we know only those that this communicator spans, and describe those. */
static int describe(const struct inventory_entry *entries, const struct settings *settings,
                    const struct network *network, struct machine *real, struct machine *draft)
{
  const int ranks = real->ranks;
  const bool whole_world = real->hosts == 1 || !placement_keeps_hosts(settings);
  AUTO_FREE int *place = NULL;
  AUTO_FREE int *by_place = NULL;
  ALLOCATE(place, ranks);
  ALLOCATE(by_place, ranks);
  int count = 0;
  TRY(number_by_world(ranks, entries, false, place, &count));
  for (int rank = 0; rank < ranks; rank++)
    by_place[place[rank]] = rank;
  TRY(draft_keep_ranks(real, ranks, by_place));
  TRY(number_by_world(ranks, entries, whole_world, place, &count));
  const struct surroundings around = {.network_hosts = &network->hosts, .real = real};
  TRY(placement_describe(settings, &around, count, draft));
  return draft_keep_ranks(draft, ranks, place);
}

int inventory_make_draft(const struct text_buffer *inventory, int ranks,
                         const struct settings *settings, int *real_host_of, struct machine *draft)
{
  AUTO_FREE struct inventory_entry *entries = NULL;
  ALLOCATE(entries, ranks);
  unpack(inventory->text, ranks, entries);
  TRY(find_leaders(ranks, entries));
  for (int rank = 0; rank < ranks; rank++)
    real_host_of[rank] = entries[rank].leader;

  const bool described = placement_is_described(settings);
  AUTO(machine_destroy) struct machine replaced = {0};
  struct machine *real = described ? &replaced : draft;
  TRY(lay_out_real(ranks, entries, real));
  clamp_bindings(real);

  AUTO(network_destroy) struct network network = {0};
  TRY(learn_network(entries, settings, real, &network));
  if (described)
    TRY(describe(entries, settings, &network, real, draft));
  if (placement_takes_network(settings) || placement_keeps_hosts(settings))
    TRY(network_attach(&network, draft));
  draft_apply_settings(settings, draft);
  return 0;
}
