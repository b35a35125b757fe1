/* The `rules` file, in our own format or in Open MPI's classic one. See docs/steering.md. */
#ifndef REMAP_ROUTE_RULES_H
#define REMAP_ROUTE_RULES_H

#include "base/text.h"
#include "route/algorithm_spec.h"

#include <stdint.h>

#define RULES_KEYWORD "remap-rules"
enum { RULES_VERSION = 1, RULES_MOST = 1 << 16 };

struct size_range {
  size_t least, most; /* both included */
};

#define RANGE_FROM(least) ((struct size_range){(least), SIZE_MAX})

static inline bool range_includes(struct size_range range, size_t value)
{
  return value >= range.least && value <= range.most;
}

/* Bytes are those of the vector, or of one rank's block; 0 where the ranks share no count. */
struct rule {
  enum collective collective;
  struct size_range ranks, hosts, bytes;
  struct algorithm_spec spec;
  int line;
};

/* Starts zeroed. */
struct rules {
  struct rule *items; /* owned; the first that matches wins */
  size_t count, capacity;
  int version_line; /* or 0 if there is none */
  bool converted;   /* from Open MPI's format */
};

void rules_destroy(struct rules *rules);

/* Tells the format from the text, which it cuts up. `name` is for messages. Some of Open MPI's
 * sizes are totals over all ranks, so rules converted from them hold for `ranks` ranks alone. */
int rules_parse(const char *name, char *text, int ranks, struct rules *rules);

/* Appends the rule in our own format, without a line end. */
int rule_write(const struct rule *rule, struct text_buffer *out);

/* ---- For the readers of each format ---------------------------------------------------------- */

/* Puts the reader's line into the rule. */
int rules_add(const struct text_reader *reader, struct rule rule, struct rules *rules);

bool rules_are_open_mpi(const char *first_line);
int rules_parse_open_mpi(struct text_reader *reader, char *first_line, int ranks,
                         struct rules *rules);

#endif
