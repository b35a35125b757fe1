/* Which of its host's NICs each rank uses: its nearest, as UCX and MPI libraries on libfabric
 * choose. Ranks that have the same nearest ones share them out in equal runs. */
#ifndef REMAP_TOPO_NICS_H
#define REMAP_TOPO_NICS_H

#include "topo/host/hardware.h"

/* At least 1. */
int machine_nic_count(const struct machine *machine, int host);

/* One that `links-per-host` describes is named by its number, and is next to an equal run of the
 * host's cores. */
struct hardware_device machine_nic(const struct machine *machine, int host, int nic);

static inline int machine_nic_of(const struct machine *machine, int rank)
{
  return machine->nic_of ? machine->nic_of[rank] : 0;
}

/* Bytes a second of some of a host's NICs, a bit for each, if all of them have `total`. */
double machine_nic_bandwidth(const struct machine *machine, int host, uint64_t nics, double total);

/* The part of draft_finish() that gives the ranks their NICs, unless they have them, and notes
 * those that stay idle. */
int draft_assign_nics(struct machine *draft);

#endif
