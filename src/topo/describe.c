#include "topo/describe.h"

#include "topo/draft.h"
#include "topo/network/network.h"
#include "topo/placement/placement.h"

static int lay_out(const struct settings *settings, int ranks, struct machine *draft)
{
  AUTO(network_destroy) struct network network = {0};
  const struct surroundings around = {.network_hosts = &network.hosts};
  const bool has_network = placement_takes_network(settings);
  if (has_network)
    TRY(network_load(settings, &network));
  TRY(placement_describe(settings, &around, ranks, draft));
  TRY(draft_keep_ranks(draft, ranks ? ranks : draft->ranks, NULL));
  if (has_network)
    TRY(network_attach(&network, draft));
  draft_apply_settings(settings, draft);
  return 0;
}

int machine_describe(const struct settings *settings, int ranks, struct machine *machine)
{
  *machine = (struct machine){0};
  int error = lay_out(settings, ranks, machine);
  if (!error)
    error = draft_finish(machine);
  if (error)
    machine_destroy(machine);
  return error;
}
