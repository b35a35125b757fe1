/* The step that sees both hwloc's types and ours. */
#ifndef REMAP_TOPO_HOST_FROM_HWLOC_H
#define REMAP_TOPO_HOST_FROM_HWLOC_H

#include "topo/host/hardware.h"

#include <hwloc.h>

/* Copies a loaded topology, grouping and ordering siblings by their NUMA distances. */
int hardware_from_hwloc(hwloc_topology_t topology, struct hardware *hardware);

/* The part of that which finds the NICs and GPUs, once the CPUs are known. */
int hardware_copy_devices(hwloc_topology_t topology, struct hardware *hardware);

#endif
