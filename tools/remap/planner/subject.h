/* What is to be planned: one collective call, or an application's grid or graph. */
#ifndef REMAP_TOOLS_REMAP_PLANNER_SUBJECT_H
#define REMAP_TOOLS_REMAP_PLANNER_SUBJECT_H

#include "remap/graph/grid.h"
#include "route/algorithm_spec.h"
#include "tools/remap/command.h"

#define SUBJECT_MOST_BYTES ((size_t)1 << 38)

// clang-format off
#define RANKS_FLAG {"ranks", "N", "The size of the job; by default, all that the machine holds."}

#define GRAPH_FLAGS \
  {"grid", "AxBxC", "Plan a halo exchange of --bytes [64K] with each neighbour."}, \
  {"periodic", NULL, "The grid wraps round in every dimension."}, \
  {"weights", "A,B,C", "Multiply the bytes along each dimension of the grid."}, \
  {"graph", "FILE", "Plan this graph; a weight of 1 is --bytes [1]."}

#define SUBJECT_FLAGS \
  RANKS_FLAG, \
  {"collective", "NAME", "Plan a call of this collective..."}, \
  {"bytes", "SIZE", "...on a vector, or on one rank's block, of this size [1M]."}, \
  {"algorithm", "NAME", "Use this algorithm, such as ring or knomial:radix=8."}, \
  {"root", "RANK", "The root, where there is one [0]."}, \
  {"element", "SIZE", "The size of one element of a reduction [8]."}, \
  {"non-commutative", NULL, "The reduction's op is not commutative."}, \
  GRAPH_FLAGS
// clang-format on

enum subject_kind { SUBJECT_CALL, SUBJECT_GRID, SUBJECT_GRAPH };

struct subject {
  enum subject_kind kind;
  const char *name; /* borrowed; the collective, or the grid or the file as typed */
  size_t bytes;

  enum collective collective;
  bool has_spec; /* it replaces the collective's setting */
  struct algorithm_spec spec;
  int root;
  size_t element; /* 0 for the longest, up to 8 bytes, that divides `bytes` */
  bool ordered;

  struct grid grid;
  int vertices;       /* of the grid or the file */
  struct graph graph; /* owned; the grid's too; padded to the job's size */
};

/* Reads SUBJECT_FLAGS, and describes the machine, which by default is as large as a grid or
 * graph. */
int subject_read(const struct invocation *invocation, struct subject *subject,
                 struct machine *machine);
void subject_destroy(struct subject *subject);

/* The steps of subject_read() for a grid or a graph, of which a sweep repeats the last. Without any
 * of the three flags, the kind is SUBJECT_CALL and there is no name. With `ranks` 0, the machine
 * has its default size. */
int subject_read_kind(const struct invocation *invocation, struct subject *subject);
int subject_load_graph(struct subject *subject);
int subject_describe_machine(struct subject *subject, const struct settings *settings, int ranks,
                             struct machine *machine);

/* These fail with usage errors. */
int subject_set_collective(struct subject *subject, const char *name);
int subject_set_algorithm(struct subject *subject, const char *name);
int subject_check(const struct subject *subject, const struct machine *machine);

/* The bytes that nothing may be cut inside. */
size_t subject_unit(const struct subject *subject);

/* The bytes, both ways together, that a weight of 1 in the graph stands for. */
double subject_edge_bytes(const struct subject *subject);

/* With `ranks` 0, as many as the settings have room for, or as a file places. */
int machine_from_settings(const struct settings *settings, int ranks, struct machine *machine);

/* Leaves *ranks as it is without --ranks. */
int flag_ranks(const struct invocation *invocation, int *ranks);

#endif
