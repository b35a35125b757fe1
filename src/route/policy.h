/* All that the settings say about how collectives are chosen and mapped. */
#ifndef REMAP_ROUTE_POLICY_H
#define REMAP_ROUTE_POLICY_H

#include "remap/map/mapper_table.h"
#include "remap/model/cost.h"
#include "route/rules.h"

/* How far measurements may choose. `remap tune` alone asks for the last. */
enum adaptation { ADAPT_OFF, ADAPT_EXACT, ADAPT_ALL, ADAPT_THOROUGHLY };

struct policy {
  enum adaptation adapt;
  struct links links;
  bool reproducible;
  int radix;      /* for specs without one of their own; or 0 */
  size_t segment; /* likewise */
  struct algorithm_spec forced[COLLECTIVE_COUNT];
  enum mapper mapper;
  int *file_order;    /* owned; for MAPPER_FILE */
  bool file_by_core;  /* see order_parse() */
  struct rule *rules; /* owned; those for this many ranks, grouped by collective */
  size_t first_rule[COLLECTIVE_COUNT + 1];
};

/* The order under a mapper that computes none: the file's for MAPPER_FILE, and else the given
 * one. */
int policy_fixed_order(const struct policy *policy, enum mapper mapper,
                       const struct machine *machine, int *order);

/* Gives the text of the file that a setting names, for the caller to free. */
typedef int file_reader(void *context, enum setting setting, const char *path, char **text);

/* With `reader` NULL, this process reads them itself. */
int policy_create(const struct settings *settings, int ranks, file_reader *reader, void *context,
                  struct policy *policy);
void policy_destroy(struct policy *policy);

/* The collective's own setting unless that is plain `auto`, or else the first matching rule, which
 * *found then points to unless `found` is NULL. */
const struct algorithm_spec *policy_spec(const struct policy *policy, int hosts,
                                         enum collective collective, size_t bytes,
                                         const struct rule **found);

/* Fills in the parameters that the settings give for all collectives. */
struct algorithm_spec policy_complete(const struct policy *policy, struct algorithm_spec spec);

#endif
