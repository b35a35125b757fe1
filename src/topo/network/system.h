/* What the operating system tells of a host's place in the network. `root` goes before each path,
 * and is "" outside tests. Nobody asked for these, so whatever cannot be read is just unknown. */
#ifndef REMAP_TOPO_NETWORK_SYSTEM_H
#define REMAP_TOPO_NETWORK_SYSTEM_H

#include <stdbool.h>

/* The cabinet in an HPE Cray EX node's /etc/cray/xname, such as 1004 for x1004c7s3b0n1; or -1. */
int system_read_cabinet(const char *root);

/* Bytes a second of the host's fastest active ports together, from sysfs; or 0. */
double system_read_link_bandwidth(const char *root);

/* Whether Linux has powered some PCI device off, as it does with a laptop's idle GPU. */
bool system_has_sleeping_device(const char *root);

#endif
