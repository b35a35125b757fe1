/* The NICs and GPUs among hwloc's I/O objects. Each is one PCI function, whatever its names. */
#include "topo/host/from_hwloc.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  CLASS_INFINIBAND = 0x0207,
  CLASS_FABRIC = 0x0208,
  CLASS_OLD_INFINIBAND = 0x0c06,
  CLASS_VGA = 0x0300,
  CLASS_3D = 0x0302,
  CLASS_DISPLAY = 0x0380,
  CLASS_ACCELERATOR = 0x1200
};
enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10de, VENDOR_CRAY = 0x17db, VENDOR_INTEL = 0x8086 };

/* Only a host's ports of the highest grade count; the others are there for management or storage.
 * Plain Ethernet has none, since routes choose its ports and not their nearness. */
enum grade { NO_GRADE, GRADE_RDMA, GRADE_FABRIC };

static hwloc_obj_t find_os_device(hwloc_obj_t pci, hwloc_obj_osdev_type_t type)
{
  hwloc_obj_t child = pci->io_first_child;
  while (child && !(child->type == HWLOC_OBJ_OS_DEVICE && child->attr->osdev.type == type))
    child = child->next_sibling;
  return child;
}

/* State 4 is "active". */
static bool is_down(hwloc_obj_t rdma)
{
  const char *first = hwloc_obj_get_info_by_name(rdma, "Port1State");
  const char *second = hwloc_obj_get_info_by_name(rdma, "Port2State");
  return first && *first != '4' && !(second && *second == '4');
}

static enum grade grade_nic(hwloc_obj_t pci)
{
  const unsigned class = pci->attr->pcidev.class_id;
  hwloc_obj_t rdma = find_os_device(pci, HWLOC_OBJ_OSDEV_OPENFABRICS);
  if (rdma && is_down(rdma))
    return NO_GRADE;
  const bool is_slingshot = pci->attr->pcidev.vendor_id == VENDOR_CRAY && class >> 8 == 2;
  if (is_slingshot || class == CLASS_INFINIBAND || class == CLASS_OLD_INFINIBAND ||
      class == CLASS_FABRIC)
    return GRADE_FABRIC;
  return rdma ? GRADE_RDMA : NO_GRADE;
}

/* A server's console has a VGA controller too, by another maker. */
static bool is_gpu(hwloc_obj_t pci)
{
  const unsigned class = pci->attr->pcidev.class_id, vendor = pci->attr->pcidev.vendor_id;
  if (vendor == VENDOR_INTEL)
    return class == CLASS_DISPLAY;
  return (vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD) &&
         (class == CLASS_VGA || class == CLASS_3D || class == CLASS_DISPLAY ||
          class == CLASS_ACCELERATOR);
}

/* Without the function, so it is the same for the ports of one adapter. */
static long long adapter_of(hwloc_obj_t pci)
{
  return (long long)pci->attr->pcidev.domain << 16 | pci->attr->pcidev.bus << 8 |
         pci->attr->pcidev.dev;
}

static int compare_addresses(const void *left, const void *right)
{
  hwloc_obj_t a = *(const hwloc_obj_t *)left, b = *(const hwloc_obj_t *)right;
  const long long apart = adapter_of(a) - adapter_of(b);
  return apart ? (apart > 0) - (apart < 0) : a->attr->pcidev.func - b->attr->pcidev.func;
}

static int list_devices(hwloc_topology_t topology, enum device_kind kind, hwloc_obj_t *found)
{
  enum grade best = GRADE_RDMA;
  int count = 0;
  for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(topology, pci));)
    best = GREATER(best, grade_nic(pci));
  for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(topology, pci));)
    if (count < HARDWARE_MAX_DEVICES && (kind == DEVICE_NIC ? grade_nic(pci) == best : is_gpu(pci)))
      found[count++] = pci;
  qsort(found, (size_t)count, sizeof(hwloc_obj_t), compare_addresses);
  return count;
}

/* The name that MPI libraries know it by, or else its PCI address. */
static void name_device(hwloc_obj_t pci, enum device_kind kind, char name[DEVICE_NAME_SIZE])
{
  const struct hwloc_pcidev_attr_s *address = &pci->attr->pcidev;
  hwloc_obj_t os = find_os_device(pci, HWLOC_OBJ_OSDEV_OPENFABRICS);
  os = os ? os : find_os_device(pci, HWLOC_OBJ_OSDEV_NETWORK);
  const char *text = kind == DEVICE_NIC && os && os->name ? os->name : "";
  if (*text && text[strspn(text, "abcdefghijklmnopqrstuvwxyzP0123456789_-.")] == '\0')
    (void)snprintf(name, DEVICE_NAME_SIZE, "%s", text);
  else
    (void)snprintf(name, DEVICE_NAME_SIZE, "%04x:%02x:%02x.%x", address->domain, address->bus,
                   address->dev, address->func);
}

/* A device next to no CPU is equally near to all. */
static void locate_device(hwloc_topology_t topology, hwloc_obj_t pci, int cpus,
                          struct hardware_device *device)
{
  hwloc_const_cpuset_t near = hwloc_get_non_io_ancestor_obj(topology, pci)->cpuset;
  hwloc_obj_t pu = hwloc_get_next_obj_inside_cpuset_by_type(topology, near, HWLOC_OBJ_PU, NULL);
  const int count = hwloc_get_nbobjs_inside_cpuset_by_type(topology, near, HWLOC_OBJ_PU);
  device->first_cpu = pu ? (int)pu->logical_index : 0;
  device->last_cpu = pu ? LESSER(device->first_cpu + count, cpus) - 1 : cpus - 1;
}

int hardware_copy_devices(hwloc_topology_t topology, struct hardware *hardware)
{
  for (enum device_kind kind = 0; kind < DEVICE_KINDS; kind++) {
    hwloc_obj_t found[HARDWARE_MAX_DEVICES] = {0};
    const int count = list_devices(topology, kind, found);
    ALLOCATE(hardware->devices[kind], count);
    hardware->device_count[kind] = count;
    for (int i = 0; i < count; i++) {
      struct hardware_device *device = &hardware->devices[kind][i];
      const double gigabytes = found[i]->attr->pcidev.linkspeed;
      int ports = 0;
      for (int other = 0; other < count; other++)
        ports += adapter_of(found[other]) == adapter_of(found[i]);
      name_device(found[i], kind, device->name);
      locate_device(topology, found[i], hardware->cpu_count, device);
      device->megabytes =
          ports > 1 && gigabytes > 0 && gigabytes < 1e6 ? (int)(1e3 * gigabytes / ports) : 0;
    }
  }
  return 0;
}
