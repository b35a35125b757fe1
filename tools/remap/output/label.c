#include "tools/remap/output/label.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

struct levels levels_in_order(const struct machine *machine, unsigned mask)
{
  struct levels levels = {0};
  for (int node = 0; node < machine->node_count; node++)
    for (unsigned bits = machine_node(machine, node).levels; bits; bits &= bits - 1)
      levels.objects[__builtin_ctz(bits)]++;
  for (int level = LEVEL_COUNT; level-- > 0;) {
    if (!(mask & LEVEL_BIT(level)))
      continue;
    int at = levels.count++;
    for (; at > 0 && levels.list[at - 1] < LEVEL_HOST && level != LEVEL_CORE &&
           levels.objects[levels.list[at - 1]] > levels.objects[level];
         at--)
      levels.list[at] = levels.list[at - 1];
    levels.list[at] = (enum level)level;
  }
  return levels;
}

struct node_label label_object(const struct machine *machine, int node, enum level level)
{
  const int rank = machine->rank_at[machine_node(machine, node).first_leaf_index],
            host = machine->host_of[rank];
  struct node_label label;
  int index = machine->host_details[host].uplink, last = 0;
  while (index >= 0 && LEVEL_SWITCH + machine->switches[index].height < (int)level)
    index = machine->switches[index].parent;
  if (level == LEVEL_HOST)
    (void)snprintf(label.text, sizeof label.text, "%s", machine->host_names[host]);
  else if (level > LEVEL_HOST && index >= 0)
    (void)snprintf(label.text, sizeof label.text, "switch %s", machine->switch_names[index]);
  else if (level < LEVEL_HOST && machine_bound_range(machine, rank, level, &index, &last))
    (void)snprintf(label.text, sizeof label.text, "%s %d", level_name(level), index);
  else
    (void)snprintf(label.text, sizeof label.text, "%s", level_name(level));
  return label;
}

size_t label_common_start(const struct machine *machine, enum level level)
{
  struct node_label first = {""};
  for (int node = 0, seen = 0; node < machine->node_count; node++)
    if (machine_node(machine, node).levels & LEVEL_BIT(level)) {
      const struct node_label label = label_object(machine, node, level);
      size_t same = 0;
      first = seen++ ? first : label;
      while (first.text[same] && first.text[same] == label.text[same] && label.text[same + 1])
        same++;
      while (same > 0 && (text_is_digit(first.text[same - 1]) || first.text[same - 1] & 0x80))
        same--;
      first.text[same] = '\0';
    }
  return strlen(first.text);
}

struct device_label label_nic(const struct machine *machine, int rank)
{
  const struct hardware *hardware = machine_hardware_of(machine, rank);
  struct device_label label = {""};
  if (machine->nic_of || (hardware && hardware->device_count[DEVICE_NIC] == 1))
    (void)snprintf(
        label.text, sizeof label.text, "%s",
        machine_nic(machine, machine->host_of[rank], machine_nic_of(machine, rank)).name);
  return label;
}

struct device_label label_gpus(const struct machine *machine, int rank)
{
  const struct hardware *hardware = machine_hardware_of(machine, rank);
  struct device_label label = {""};
  uint64_t gpus =
      hardware ? hardware_nearest(hardware, machine->bindings[rank],
                                  hardware->device_count[DEVICE_GPU], hardware->devices[DEVICE_GPU])
               : 0;
  for (size_t used = 0; gpus; gpus &= gpus - 1)
    used += (size_t)snprintf(label.text + used, sizeof label.text - used, "%s%d", used ? "," : "",
                             __builtin_ctzll(gpus));
  return label;
}

struct node_label label_link(const struct machine *machine, const struct busiest_link *link)
{
  const int node = link->node;
  const struct machine_node it = machine_node(machine, node);
  const int rank = machine->rank_at[it.first_leaf_index];
  const char *host = machine->host_names[machine->host_of[rank]];
  const struct levels levels = levels_in_order(machine, it.levels);
  struct node_label label;
  if (link->is_nic)
    (void)snprintf(label.text, sizeof label.text, "NIC %.32s of host %.255s",
                   label_nic(machine, rank).text, host);
  else if (it.levels & LEVEL_BIT(LEVEL_HOST))
    (void)snprintf(label.text, sizeof label.text, "the link of host %s", host);
  else if (it.levels >= LEVEL_BIT(LEVEL_SWITCH))
    (void)snprintf(label.text, sizeof label.text, "the uplink of %.280s",
                   label_object(machine, node, (enum level)__builtin_ctz(it.levels)).text);
  else
    (void)snprintf(label.text, sizeof label.text, "the memory path of %.32s on %.255s",
                   levels.count ? label_object(machine, node, levels.list[0]).text : "some cores",
                   host);
  return label;
}

static void append(struct node_label *label, const char *part)
{
  const size_t length = strlen(label->text);
  /* Whatever does not fit is cut off. */
  if (snprintf(label->text + length, sizeof label->text - length, "%s%s", length ? ", " : "",
               part) < 0)
    label->text[length] = '\0';
}

static void append_device(struct node_label *label, const char *kind, struct device_label device)
{
  struct node_label part;
  (void)snprintf(part.text, sizeof part.text, "%s %s", kind, device.text);
  if (*device.text)
    append(label, part.text);
}

struct node_label label_node(const struct machine *machine, int node)
{
  const struct machine_node it = machine_node(machine, node);
  struct node_label label = {""}, place;
  for (int level = LEVEL_COUNT; level-- > (it.ranks == 1 ? LEVEL_SWITCH : 0);)
    if (it.levels & LEVEL_BIT(level))
      append(&label, label_object(machine, node, (enum level)level).text);
  if (it.ranks == 1) {
    const int rank = machine->rank_at[it.first_leaf_index];
    const size_t used = (size_t)snprintf(place.text, sizeof place.text, "rank %d: ", rank);
    machine_format_place(machine, rank, sizeof place.text - used, place.text + used);
    append(&label, place.text);
    append_device(&label, "NIC", label_nic(machine, rank));
    append_device(&label, "GPU", label_gpus(machine, rank));
  } else if (!*label.text) {
    append(&label, node == 0 ? "network" : "group");
  }
  return label;
}
