/* The list of rules, which the readers of both formats fill. */
#include "route/rules.h"

#include "base/memory.h"

#include <stdlib.h>

void rules_destroy(struct rules *rules)
{
  free(rules->items);
  *rules = (struct rules){0};
}

int rules_add(const struct text_reader *reader, struct rule rule, struct rules *rules)
{
  TEXT_REQUIRE(reader, rules->count < RULES_MOST, "more than the limit of %d rules", RULES_MOST);
  RESERVE(rules->items, rules->capacity, rules->count + 1);
  rule.line = reader->line;
  rules->items[rules->count++] = rule;
  return 0;
}
