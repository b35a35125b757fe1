/* Why an algorithm was chosen, in words. */
#include "route/selection.h"

#include <stdio.h>

void selection_format_reason(const struct selection_key *key, const struct algorithm_spec *asked,
                             const struct rule *rule, const char *asker,
                             const struct variant *chosen, int candidates, size_t size,
                             char *reason)
{
  const char *name = asked->native ? "native" : asked->algorithm ? asked->algorithm->name : NULL;
  const char *need = key->needs & FIXED_TREE    ? "give reproducible bits"
                     : key->needs & KEEPS_ORDER ? "keep a non-commutative op's operands in order"
                     : key->needs               ? "need little memory for such long elements"
                                                : NULL;
  char source[64];
  if (rule)
    (void)snprintf(source, sizeof source, "Line %d of the rules file", rule->line);
  else if (asker)
    (void)snprintf(source, sizeof source, "%s", asker);
  else
    (void)snprintf(source, sizeof source, "The %s setting", collective_name(key->collective));

  if (name && (!chosen || chosen->algorithm == asked->algorithm))
    (void)snprintf(reason, size, "%s asks for %s.", source, name);
  else if (name)
    (void)snprintf(reason, size,
                   "%s asks for %s, which cannot %s, so it gives way to the fastest of %d "
                   "candidates that can.",
                   source, name,
                   asked->native && !(key->needs & FIXED_TREE) ? "take this count or type"
                   : need                                      ? need
                                                               : "serve so irregular a machine",
                   candidates);
  else
    (void)snprintf(reason, size,
                   "The cost model predicts it to be the fastest of %d candidates%s%s.", candidates,
                   need ? " that " : "", need ? need : "");
}
