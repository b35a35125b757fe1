/* Extending a rules file. A measured rule is one line that ends with a mark, so a later run can
 * tell it from the user's own lines, which it never changes. */
#ifndef REMAP_ROUTE_RULES_SAVING_H
#define REMAP_ROUTE_RULES_SAVING_H

#include "route/rules.h"

struct measured_rule {
  struct rule rule; /* for one number of ranks and of hosts */
  size_t bytes;     /* at which a call took `seconds` */
  double seconds;
};

static inline struct measured_rule measured_rule_for(enum collective collective, int ranks,
                                                     int hosts, struct size_range bytes)
{
  return (struct measured_rule){.rule = {.collective = collective,
                                         .ranks = {(size_t)ranks, (size_t)ranks},
                                         .hosts = {(size_t)hosts, (size_t)hosts},
                                         .bytes = bytes}};
}

/* Fails unless the file is absent or in our own format. */
int rules_check_extensible(const char *path);

/* Puts the rules first, and drops those of earlier runs that they hide. Those of one collective and
 * shape must ascend. The file is replaced whole or not at all. */
int rules_extend_file(const char *path, const struct measured_rule *rules, int count,
                      bool is_described);

#endif
