#include "topo/network/system.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LINE_SIZE = 64, XNAME_FILE_LIMIT = 4096, CABINET_MOST = 9999 };

/* The file's first line, trimmed; "" if there is none. */
static char *read_line(const char *folder, const char *file, char line[LINE_SIZE])
{
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s", folder, file);
  FILE *stream = fopen(path, "re");
  if (!stream || !fgets(line, LINE_SIZE, stream))
    *line = '\0';
  if (stream)
    (void)fclose(stream);
  return text_trim(line);
}

int system_read_cabinet(const char *root)
{
  char path[PATH_MAX];
  AUTO_FREE char *text = NULL;
  (void)snprintf(path, sizeof path, "%s/etc/cray/xname", root);
  if (access(path, R_OK) || text_read_file(path, XNAME_FILE_LIMIT, &text))
    return -1;
  const char *line = text_next_line(&(struct text_reader){.name = path, .rest = text});
  const char *at = line ? text_after(line, "x") : NULL;
  long long cabinet = 0;
  return at && text_scan_integer(&at, CABINET_MOST, &cabinet) && text_lower(*at) == 'c'
             ? (int)cabinet
             : -1;
}

/* Slower ports than a host's fastest are there for management or storage. */
struct ports {
  double fastest;
  int count; /* at that rate */
};

static void add_port(struct ports *ports, double bits_per_second)
{
  if (bits_per_second / 8 > ports->fastest)
    *ports = (struct ports){.fastest = bits_per_second / 8};
  ports->count += bits_per_second / 8 == ports->fastest;
}

static glob_t find_folders(const char *root, const char *pattern)
{
  char path[PATH_MAX];
  glob_t found = {0};
  (void)snprintf(path, sizeof path, "%s/sys/class/%s", root, pattern);
  (void)glob(path, GLOB_NOSORT, NULL, &found);
  return found;
}

/* A port's state is such as "4: ACTIVE", and its rate such as "100 Gb/sec (4X EDR)". */
static void count_rdma_ports(const char *root, struct ports *infiniband, struct ports *others)
{
  AUTO(globfree) glob_t found = find_folders(root, "infiniband/*/ports/*");
  for (size_t i = 0; i < found.gl_pathc; i++) {
    const char *port = found.gl_pathv[i];
    char line[LINE_SIZE];
    if (!text_after(read_line(port, "state", line), "4:"))
      continue;
    const bool is_infiniband = text_equal(read_line(port, "link_layer", line), "InfiniBand");
    char *rest = read_line(port, "rate", line);
    const char *number = text_next_word(&rest);
    double gigabits = 0;
    if (!number || !text_to_real(number, &gigabits) || gigabits <= 0 || gigabits > 1e6)
      continue;
    /* Up to QDR, the rate counts ten bits for each byte. */
    const bool padded =
        is_infiniband && (strstr(rest, "SDR") || strstr(rest, "DDR") || strstr(rest, "QDR"));
    add_port(is_infiniband ? infiniband : others, gigabits * (padded ? 0.8e9 : 1e9));
  }
}

/* Bridges, bonds and other virtual interfaces have no device. Slingshot's ports are among these. */
static void count_ethernet_ports(const char *root, struct ports *ports)
{
  AUTO(globfree) glob_t found = find_folders(root, "net/*/device");
  for (size_t i = 0; i < found.gl_pathc; i++) {
    char *port = found.gl_pathv[i];
    char line[LINE_SIZE];
    int megabits = 0;
    *strrchr(port, '/') = '\0';
    if (text_equal(read_line(port, "operstate", line), "up") &&
        text_to_int(read_line(port, "speed", line), 1, INT_MAX, &megabits))
      add_port(ports, 1e6 * megabits);
  }
}

bool system_has_sleeping_device(const char *root)
{
  AUTO(globfree) glob_t found = find_folders(root, "../bus/pci/devices/*");
  char line[LINE_SIZE];
  for (size_t i = 0; i < found.gl_pathc; i++)
    if (text_equal(read_line(found.gl_pathv[i], "power_state", line), "D3cold"))
      return true;
  return false;
}

double system_read_link_bandwidth(const char *root)
{
  struct ports infiniband = {0}, rdma = {0}, ethernet = {0};
  count_rdma_ports(root, &infiniband, &rdma);
  if (infiniband.count > 0)
    return infiniband.fastest * infiniband.count;
  /* A RoCE port is in both lists. */
  count_ethernet_ports(root, &ethernet);
  return GREATER(rdma.fastest * rdma.count, ethernet.fastest * ethernet.count);
}
