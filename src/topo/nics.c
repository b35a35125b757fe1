#include "topo/nics.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "topo/draft.h"

#include <stdio.h>

static const struct hardware *hardware_of(const struct machine *machine, int host)
{
  const int index = machine->host_details[host].hardware;
  return index < 0 ? NULL : &machine->hardware[index];
}

static int count_found(const struct machine *machine, int host)
{
  const struct hardware *hardware = hardware_of(machine, host);
  return hardware ? hardware->device_count[DEVICE_NIC] : 0;
}

int machine_nic_count(const struct machine *machine, int host)
{
  const int count = machine->links_per_host ? machine->links_per_host : count_found(machine, host);
  return GREATER(count, 1);
}

/* NULL unless those that were found are the ones that count. */
static const struct hardware_device *list_found(const struct machine *machine, int host)
{
  return count_found(machine, host) == machine_nic_count(machine, host)
             ? hardware_of(machine, host)->devices[DEVICE_NIC]
             : NULL;
}

struct hardware_device machine_nic(const struct machine *machine, int host, int nic)
{
  const struct hardware *hardware = hardware_of(machine, host);
  const struct hardware_device *found = list_found(machine, host);
  struct hardware_device device = {0};
  if (found)
    return found[nic];
  (void)snprintf(device.name, sizeof device.name, "%d", nic);
  if (!hardware)
    return device;
  const int cores = hardware_core_count(hardware), count = machine_nic_count(machine, host);
  const int first = nic * cores / count;
  const struct binding near =
      hardware_bind_cores(hardware, first, GREATER((nic + 1) * cores / count - 1, first));
  device.first_cpu = near.first_cpu;
  device.last_cpu = near.last_cpu;
  return device;
}

double machine_nic_bandwidth(const struct machine *machine, int host, uint64_t nics, double total)
{
  const struct hardware_device *found = list_found(machine, host);
  const double share = total / machine_nic_count(machine, host);
  double sum = 0;
  for (; nics; nics &= nics - 1) {
    const int megabytes = found ? found[__builtin_ctzll(nics)].megabytes : 0;
    sum += megabytes ? LESSER(share, 1e6 * megabytes) : share;
  }
  return sum;
}

static uint64_t find_nearest(const struct machine *machine, int rank, int count,
                             const struct hardware_device *nics)
{
  const struct hardware *hardware = machine_hardware_of(machine, rank);
  return hardware ? hardware_nearest(hardware, machine->bindings[rank], count, nics)
                  : UINT64_MAX >> (HARDWARE_MAX_DEVICES - count);
}

static void share_out(uint64_t nics, int count, const int *ranks, uint8_t *nic_of)
{
  const long long choices = __builtin_popcountll(nics);
  for (int i = 0, passed = 0; i < count; i++) {
    for (; passed < i * choices / count; passed++)
      nics &= nics - 1;
    nic_of[ranks[i]] = (uint8_t)__builtin_ctzll(nics);
  }
}

static void assign_in_host(struct machine *draft, struct machine_node node)
{
  const int *ranks = draft->rank_at + node.first_leaf_index;
  const int host = draft->host_of[ranks[0]], count = machine_nic_count(draft, host);
  struct hardware_device nics[HARDWARE_MAX_DEVICES];
  for (int nic = 0; nic < count; nic++)
    nics[nic] = machine_nic(draft, host, nic);
  for (int first = 0, end = 0; first < node.ranks; first = end) {
    const uint64_t nearest = find_nearest(draft, ranks[end++], count, nics);
    while (end < node.ranks && find_nearest(draft, ranks[end], count, nics) == nearest)
      end++;
    share_out(nearest, end - first, ranks + first, draft->nic_of);
  }
}

/* A real job on one host has no use for them. */
static int note_idle(struct machine *draft)
{
  for (int host = 0; host < draft->hosts && (draft->hosts > 1 || draft->described); host++) {
    const int used = __builtin_popcountll(draft->host_details[host].used_nics);
    if (used < machine_nic_count(draft, host))
      return draft_note(draft, NOTE_IDLE_NICS,
                        "NICs are idle (first: on %s, whose ranks use %d of %d); bind a rank "
                        "near each",
                        draft->host_names[host], used, machine_nic_count(draft, host));
  }
  return 0;
}

int draft_assign_nics(struct machine *draft)
{
  bool has_several = false;
  for (int host = 0; host < draft->hosts; host++) {
    has_several |= machine_nic_count(draft, host) > 1;
    draft->host_details[host].used_nics = 0;
  }
  if (has_several && !draft->nic_of) {
    ALLOCATE(draft->nic_of, draft->ranks);
    for (int node = 0; node < draft->node_count; node++)
      if (machine_node(draft, node).levels & LEVEL_BIT(LEVEL_HOST))
        assign_in_host(draft, machine_node(draft, node));
  }
  for (int rank = 0; draft->nic_of && rank < draft->ranks; rank++)
    draft->host_details[draft->host_of[rank]].used_nics |= (uint64_t)1 << draft->nic_of[rank];
  return has_several ? note_idle(draft) : 0;
}
