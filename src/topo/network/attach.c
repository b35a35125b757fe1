/* Hanging a job's hosts under a site's switches. */
#include "topo/network/network.h"

#include "base/memory.h"
#include "topo/draft.h"

#include <stdlib.h>
#include <string.h>

/* The network's names without their domains, and as a machine spells those that have blanks. */
struct aliases {
  struct names names;
  int *host; /* by alias */
};

static void aliases_destroy(struct aliases *aliases)
{
  names_destroy(&aliases->names);
  free(aliases->host);
}

static int list_aliases(const struct network *network, struct aliases *aliases)
{
  ALLOCATE(aliases->host, 2 * (size_t)network->hosts.count);
  for (int host = network->hosts.count - 1; host >= 0; host--) {
    const char *name = names_at(&network->hosts, host);
    AUTO_FREE char *spelling = NULL;
    char short_name[NAME_MAX_LENGTH + 1];
    TRY(draft_copy_name(name, &spelling));
    name_shorten(spelling, short_name);
    const char *const others[] = {spelling, short_name};
    for (int i = 0, alias = 0; i < COUNT_OF(others); i++)
      if (strcmp(others[i], name) != 0) {
        TRY(names_add(&aliases->names, others[i], &alias));
        aliases->host[alias] = host;
      }
  }
  return 0;
}

/* Either side may leave out the domain. */
static int find_host(const struct network *network, const struct aliases *aliases, const char *name)
{
  char short_name[NAME_MAX_LENGTH + 1];
  name_shorten(name, short_name);
  int host = names_find(&network->hosts, name);
  if (host < 0)
    host = names_find(&network->hosts, short_name);
  const int alias = host < 0 ? names_find(&aliases->names, name) : -1;
  return alias < 0 ? host : aliases->host[alias];
}

/* Copies the switches that the hosts' uplinks lead through, and renumbers the uplinks. */
static int copy_switches(const struct network *network, struct machine *draft)
{
  AUTO_FREE int *number = NULL; /* by switch: its number in the draft plus one */
  ALLOCATE(number, network->switch_names.count);
  for (int host = 0; host < draft->hosts; host++)
    for (int at = draft->host_details[host].uplink; at >= 0; at = network->switches[at].link.parent)
      number[at] = 1;
  int count = 0;
  for (int at = 0; at < network->switch_names.count; at++)
    if (number[at])
      number[at] = ++count;
  TRY(draft_create_switches(count, draft));
  for (int at = 0; at < network->switch_names.count; at++)
    if (number[at]) {
      struct machine_switch *copy = &draft->switches[number[at] - 1];
      *copy = network->switches[at].link;
      copy->parent = copy->parent < 0 ? -1 : number[copy->parent] - 1;
      TRY(draft_copy_name(names_at(&network->switch_names, at),
                          &draft->switch_names[number[at] - 1]));
    }
  for (int host = 0; host < draft->hosts; host++) {
    int *uplink = &draft->host_details[host].uplink;
    *uplink = *uplink < 0 ? -1 : number[*uplink] - 1;
  }
  return 0;
}

static int note_repeats(const struct network *network, struct machine *draft)
{
  AUTO_FREE char *host = NULL;
  AUTO_FREE char *kept = NULL;
  const int first = network->first_repeated;
  TRY(draft_copy_name(names_at(&network->hosts, first), &host));
  TRY(draft_copy_name(names_at(&network->switch_names, network->places[first].uplink), &kept));
  return draft_note(draft, NOTE_TWO_LEAVES,
                    "the network puts hosts under a second switch %d time%s; each keeps its "
                    "first, as %s keeps %s",
                    network->repeats, text_plural(network->repeats), host, kept);
}

int network_attach(const struct network *network, struct machine *draft)
{
  AUTO(aliases_destroy) struct aliases aliases = {0};
  TRY(list_aliases(network, &aliases));
  AUTO_FREE struct network_host *places = NULL;
  ALLOCATE(places, draft->hosts);
  int unknown = 0;
  const char *example = NULL;
  for (int host = 0; host < draft->hosts; host++) {
    const int found = find_host(network, &aliases, draft->host_names[host]);
    places[host].uplink = -1;
    if (found >= 0)
      places[host] = network->places[found];
    draft->host_details[host].uplink = places[host].uplink;
    if (found < 0 && unknown++ == 0)
      example = draft->host_names[host];
  }
  TRY(network_line_up(draft->hosts, places, draft->host_details));
  TRY(copy_switches(network, draft));
  draft->switch_source = network->source;
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++)
    if (rate_is_learnt(network->rates[kind]))
      draft->rates[kind] = network->rates[kind];
  memory_release(&draft->notes[NOTE_UNKNOWN_HOSTS]);
  memory_release(&draft->notes[NOTE_TWO_LEAVES]);
  /* A flat network names no hosts, and lacks none. */
  if (unknown > 0 && network->hosts.count > 0)
    TRY(draft_note(draft, NOTE_UNKNOWN_HOSTS,
                   "the network lacks %d of the %d hosts (first: %s); they hang off the root",
                   unknown, draft->hosts, example));
  return network->repeats > 0 ? note_repeats(network, draft) : 0;
}
