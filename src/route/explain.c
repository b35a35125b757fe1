/* Why a call takes its route, in words. */
#include "route/route.h"

#include <stdio.h>

void route_explain(const struct router *router, const struct call_traits *traits, const char *asker,
                   const struct variant *chosen, int candidates, size_t size, char *sentence)
{
  const struct rule *rule = NULL;
  const struct algorithm_spec *asked =
      policy_spec(router->policy, router->hosts, traits->collective, traits->bytes, &rule);
  const struct route route = route_choose(router, traits);
  const unsigned required = route_key(router, traits).required;
  const char *name = asked->native ? "native" : asked->algorithm ? asked->algorithm->name : NULL;
  const char *need = required & FIXED_TREE    ? "give reproducible bits"
                     : required & KEEPS_ORDER ? "keep a non-commutative op's operands in order"
                     : required               ? "need little memory for such long elements"
                                              : NULL;
  char source[64];
  if (rule)
    (void)snprintf(source, sizeof source, "Line %d of the rules file", rule->line);
  else if (asker)
    (void)snprintf(source, sizeof source, "%s", asker);
  else
    (void)snprintf(source, sizeof source, "The %s setting", collective_name(traits->collective));

  if (route.kind == ROUTE_DIRECT)
    (void)snprintf(sentence, size,
                   "Inside one host, the root can serve each rank without waiting for any.");
  else if (route.reason && route.reason != REASON_ASKED)
    (void)snprintf(sentence, size, "%s", reason_sentence(route.reason));
  else if (name && (!chosen || chosen->algorithm == asked->algorithm))
    (void)snprintf(sentence, size, "%s asks for %s.", source, name);
  else if (name)
    (void)snprintf(sentence, size,
                   "%s asks for %s, which cannot %s, so it gives way to the fastest of %d "
                   "candidates that can.",
                   source, name,
                   asked->native && !(required & FIXED_TREE) ? "take this count or type"
                   : need                                    ? need
                                                             : "serve so irregular a machine",
                   candidates);
  else
    (void)snprintf(sentence, size,
                   "The cost model predicts it to be the fastest of %d candidates%s%s.", candidates,
                   need ? " that " : "", need ? need : "");
}
