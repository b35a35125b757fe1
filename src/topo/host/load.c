/* Having hwloc load this host, an XML file or a synthetic string. */
#include "topo/host/from_hwloc.h"

#include "base/memory.h"
#include "topo/host/synthetic.h"
#include "topo/network/system.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { XML_SIZE_LIMIT = 4 << 20, XML_DEPTH_LIMIT = 64, XML_INDEX_LIMIT = 1 << 20 };

static void topology_destroy(hwloc_topology_t *topology)
{
  if (*topology)
    hwloc_topology_destroy(*topology);
}

/* hwloc's symbols have no versions, so a program's own hwloc takes the place of ours, and the
 * structures of another major version would be misread. */
static int topology_create(hwloc_topology_t *topology)
{
  const unsigned loaded = hwloc_get_api_version() >> 16, built = HWLOC_API_VERSION >> 16;
  REQUIRE(loaded == built, ERROR_OTHER,
          "the program has loaded hwloc %u, but remap was built for hwloc %u", loaded, built);
  REQUIRE(!hwloc_topology_init(topology), ERROR_OTHER, "hwloc cannot start: %s", strerror(errno));
  return 0;
}

static void keep_devices(hwloc_topology_t topology)
{
  (void)hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
  (void)hwloc_topology_set_type_filter(topology, HWLOC_OBJ_OS_DEVICE,
                                       HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
}

#if HWLOC_API_VERSION >= 0x20100
/* hwloc's x86 backend would bind the caller to each CPU in turn, and the GPUs' would start their
 * drivers. Linux tells all that we need, and sooner than libpciaccess does. */
static void leave_out_backends(hwloc_topology_t topology)
{
  static const char *const names[] = {"x86",  "pci",    "cuda", "nvml",
                                      "rsmi", "opencl", "gl",   "levelzero"};
  for (int i = 0; i < COUNT_OF(names); i++)
    (void)hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                        names[i]);
}
#endif

/* hwloc asks libudev about devices, which has state that no lock guards. */
static int load_alone(hwloc_topology_t topology)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  const int result = hwloc_topology_load(topology);
  pthread_mutex_unlock(&lock);
  return result;
}

static int load_this_host(bool whole, struct hardware *hardware)
{
  AUTO(topology_destroy) hwloc_topology_t topology = NULL;
  TRY(topology_create(&topology));
#if HWLOC_API_VERSION >= 0x20500
  const unsigned long flags = (whole ? HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED : 0) |
                              HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#else
  const unsigned long flags = whole ? HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM : 0;
#endif
#if HWLOC_API_VERSION >= 0x20100
  leave_out_backends(topology);
  /* Reading a device's PCI configuration would power it up. */
  if (!system_has_sleeping_device(""))
    keep_devices(topology);
#endif
  REQUIRE(!hwloc_topology_set_flags(topology, flags) && !load_alone(topology), ERROR_OTHER,
          "hwloc cannot discover this host: %s", strerror(errno));
  return hardware_from_hwloc(topology, hardware);
}

int hardware_discover(struct hardware *hardware)
{
  return load_this_host(true, hardware);
}

int hardware_discover_allowed(struct hardware *hardware)
{
  return load_this_host(false, hardware);
}

/* The major version in <topology version="3.0">; the first format states none. */
static int xml_version(const char *root)
{
  const char *version = strstr(root, "version=");
  long long major = 1;
  if (version && version < root + strcspn(root, ">") && version[strlen("version=")]) {
    version += strlen("version=\"");
    (void)text_scan_integer(&version, 1000, &major);
  }
  return (int)major;
}

/* What follows its opening quote, or NULL. */
static const char *find_attribute(const char *tag, const char *name)
{
  const size_t length = 1 + strcspn(tag + 1, "<>"), size = strlen(name);
  for (const char *at = tag; (at = memmem(at, (size_t)(tag + length - at), name, size)); at += size)
    if (text_is_blank(at[-1]) && at[size] == '=' && at[size + 1])
      return at + size + 2;
  return NULL;
}

/* lstopo writes an object's sets in pairs, and hwloc crashes on half a pair. */
static int check_sets(const struct text_reader *place, const char *tag)
{
  static const char *const sets[] = {"cpuset", "complete_cpuset", "nodeset", "complete_nodeset"};
  bool has[COUNT_OF(sets)];
  for (int i = 0; i < COUNT_OF(sets); i++)
    has[i] = find_attribute(tag, sets[i]) != NULL;
  for (int i = 0; i < COUNT_OF(sets); i++)
    TEXT_REQUIRE(place, has[i] || !has[i ^ 1], "an object has a %s but no %s", sets[i ^ 1],
                 sets[i]);
  return 0;
}

/* hwloc makes a bitmap as long as the index, and takes a missing one for four billion. */
static int check_index(const struct text_reader *place, const char *tag)
{
  const char *type = find_attribute(tag, "type"), *index = find_attribute(tag, "os_index");
  const bool needed =
      type && (text_after(type, "pu") || text_after(type, "nu") || text_after(type, "no"));
  long long value = 0;
  TEXT_REQUIRE(place, !needed || (index && text_scan_integer(&index, XML_INDEX_LIMIT, &value)),
               "a PU or NUMA node needs an os_index from 0 to %d", XML_INDEX_LIMIT);
  return 0;
}

/* hwloc reads elements recursively and does not say where a file is cut short. */
static int check_elements(const char *name, const char *xml)
{
  struct text_reader place = {.name = name, .line = 1};
  int depth = 0;
  for (const char *c = xml; *c; c++) {
    place.line += *c == '\n' && c[1];
    if (*c == '<' && c[1] != '?' && c[1] != '!')
      depth += c[1] == '/' ? -1 : 1;
    if (*c == '<' && text_after(c, "<object")) {
      TRY(check_sets(&place, c));
      TRY(check_index(&place, c));
    }
    /* That would fail an assertion in hwloc. */
    TEXT_REQUIRE(&place, *c != 's' || !(text_after(c, "set=\",") || text_after(c, "set=',")),
                 "a set starts with a comma");
    depth -= *c == '/' && c[1] == '>';
    TEXT_REQUIRE(&place, depth <= XML_DEPTH_LIMIT, "elements nest deeper than the limit of %d",
                 XML_DEPTH_LIMIT);
  }
  TEXT_REQUIRE(&place, depth <= 0, "the file ends before its elements are closed");
  return 0;
}

int hardware_parse_xml(const char *name, const char *xml, struct hardware *hardware)
{
  const struct text_reader file = {.name = name};
  const char *root = strstr(xml, "<topology");
  TEXT_REQUIRE(&file, root, "not hwloc XML; write that with `lstopo host.xml`");
  TRY(check_elements(name, xml));
  const int readable = (int)(hwloc_get_api_version() >> 16);
  const int version = xml_version(root);
  xml += strspn(xml, " \t\n");

  AUTO(topology_destroy) hwloc_topology_t topology = NULL;
  TRY(topology_create(&topology));
  keep_devices(topology);
  if (hwloc_topology_set_xmlbuffer(topology, xml, (int)strlen(xml) + 1) ||
      hwloc_topology_load(topology)) {
    TEXT_REQUIRE(&file, version <= readable,
                 "its XML format, version %d, is newer than this hwloc (%s) reads; write it again "
                 "with `lstopo --export-xml-flags v%d`",
                 version, HWLOC_VERSION, readable);
    return TEXT_FAILURE(&file, "hwloc cannot read this XML; HWLOC_XML_VERBOSE=1 makes it say why");
  }
  return text_locate(&file, hardware_from_hwloc(topology, hardware));
}

int hardware_parse_synthetic(const char *description, struct hardware *hardware)
{
  TRY(synthetic_check(description));
  AUTO(topology_destroy) hwloc_topology_t topology = NULL;
  AUTO(text_buffer_destroy) struct text_buffer completed = {0};
  TRY(topology_create(&topology));
  /* hwloc insists on a last level of CPUs, which people leave out. */
  TRY(text_append(&completed, "%s pu:1", description));
  REQUIRE((!hwloc_topology_set_synthetic(topology, description) ||
           !hwloc_topology_set_synthetic(topology, completed.text)) &&
              !hwloc_topology_load(topology),
          ERROR_INFO_VALUE, SYNTHETIC_REFUSAL, description);
  return hardware_from_hwloc(topology, hardware);
}

int hardware_load(const char *description, struct hardware *hardware)
{
  const bool is_path =
      strchr(description, '/') || strstr(description, ".xml") || !access(description, F_OK);
  if (!is_path)
    return hardware_parse_synthetic(description, hardware);
  AUTO_FREE char *xml = NULL;
  TRY(text_read_file(description, XML_SIZE_LIMIT, &xml));
  TRY(text_refuse_other_format(description, xml, "XML"));
  return hardware_parse_xml(description, xml, hardware);
}
