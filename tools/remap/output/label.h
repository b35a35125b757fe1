/* A machine's levels and objects, as reports list and name them. */
#ifndef REMAP_TOOLS_REMAP_OUTPUT_LABEL_H
#define REMAP_TOOLS_REMAP_OUTPUT_LABEL_H

#include "remap/model/link_load.h"
#include "topo/nics.h"

/* Those of `mask`, from the outermost to the innermost, as this hardware nests them. */
struct levels {
  int count;
  enum level list[LEVEL_COUNT];
  int objects[LEVEL_COUNT]; /* by level, for all levels */
};

struct levels levels_in_order(const struct machine *machine, unsigned mask);

struct node_label {
  char text[320];
};

/* The object of `level` that a node stands for, such as "switch s1", "n3" or "package 1". */
struct node_label label_object(const struct machine *machine, int node, enum level level);

/* The bytes that the labels of all objects of a level start with, short of cutting a number. */
size_t label_common_start(const struct machine *machine, enum level level);

/* The NIC that a rank uses, and the numbers of its nearest GPUs; empty where none is known. */
struct device_label {
  char text[3 * HARDWARE_MAX_DEVICES];
};
struct device_label label_nic(const struct machine *machine, int rank);
struct device_label label_gpus(const struct machine *machine, int rank);

/* Such as "the link of host n3". */
struct node_label label_link(const struct machine *machine, const struct busiest_link *link);

/* All that a node stands for, outermost first. A leaf ends with its rank and that rank's place. */
struct node_label label_node(const struct machine *machine, int node);

#endif
