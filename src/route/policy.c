#include "route/policy.h"

#include "base/memory.h"
#include "base/text.h"
#include "remap/map/order_file.h"

#include <stdlib.h>

static int read_here(void *context, enum setting setting, const char *path, char **text)
{
  (void)context;
  const int error = text_read_file(path, TEXT_FILE_LIMIT, text);
  return error ? FAILURE(error, "setting %s: %s", setting_name(setting), error_message()) : 0;
}

/* Readers name the setting themselves. */
static int fetch(const struct settings *settings, enum setting setting, const char *path,
                 file_reader *reader, void *context, char **text)
{
  const int error = path ? reader(context, setting, path, text) : 0;
  const bool of_site = error != ERROR_NO_MEM && settings->origin[setting] == ORIGIN_SITE;
  return of_site ? settings_blame_site(error) : error;
}

static int parse_order(const char *path, const char *text, int ranks, struct policy *policy)
{
  ALLOCATE(policy->file_order, ranks);
  return order_parse(path, text, ranks, policy->file_order, &policy->file_by_core);
}

int policy_fixed_order(const struct policy *policy, enum mapper mapper,
                       const struct machine *machine, int *order)
{
  AUTO_FREE int *by_core = NULL;
  if (mapper == MAPPER_FILE && policy->file_by_core) {
    ALLOCATE(by_core, machine->ranks);
    order_by_core(machine, by_core);
  }
  for (int position = 0; position < machine->ranks; position++) {
    const int entry = mapper == MAPPER_FILE ? policy->file_order[position] : position;
    order[position] = by_core ? by_core[entry] : entry;
  }
  return 0;
}

/* Keeps them so that a call looks through its own collective's alone. */
static int parse_rules(const char *path, char *text, int ranks, struct policy *policy)
{
  AUTO(rules_destroy) struct rules rules = {0};
  TRY(rules_parse(path, text, ranks, &rules));
  ALLOCATE(policy->rules, rules.count);
  size_t kept = 0;
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
    for (size_t i = 0; i < rules.count; i++)
      if (rules.items[i].collective == collective &&
          range_includes(rules.items[i].ranks, (size_t)ranks))
        policy->rules[kept++] = rules.items[i];
    policy->first_rule[collective + 1] = kept;
  }
  return 0;
}

static int parse_adaptation(const char *text, enum adaptation *adapt)
{
  static const char *const names[] = {"off", "exact", "all"};
  for (*adapt = ADAPT_OFF; *adapt <= ADAPT_ALL; ++*adapt)
    if (text_equal(text, names[*adapt]))
      return 0;
  return FAILURE(ERROR_INFO_VALUE, "'%.80s' is not valid; give exact, all or off", text);
}

int policy_create(const struct settings *settings, int ranks, file_reader *reader, void *context,
                  struct policy *policy)
{
  AUTO_FREE char *order = NULL;
  AUTO_FREE char *rules = NULL;
  const char *order_path = NULL, *rules_path = settings->text[SETTING_RULES];
  reader = reader ? reader : read_here;
  *policy = (struct policy){.links = links_from_settings(settings),
                            .reproducible = settings->number[SETTING_REPRODUCIBLE] != 0,
                            .radix = (int)settings->number[SETTING_RADIX],
                            .segment = (size_t)settings->number[SETTING_SEGMENT]};
  /* The reader may be collective, so nothing that can fail on one rank alone comes before it. */
  TRY(settings_blame(settings, SETTING_MAPPER,
                     mapper_parse(settings->text[SETTING_MAPPER], &policy->mapper, &order_path)));
  TRY(fetch(settings, SETTING_MAPPER, order_path, reader, context, &order));
  TRY(fetch(settings, SETTING_RULES, rules_path, reader, context, &rules));

  TRY(settings_blame(settings, SETTING_ADAPT,
                     parse_adaptation(settings->text[SETTING_ADAPT], &policy->adapt)));
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
    TRY(settings_blame(
        settings, (enum setting)collective,
        spec_parse(collective, settings->text[collective], &policy->forced[collective])));
  if (order)
    TRY(settings_blame(settings, SETTING_MAPPER, parse_order(order_path, order, ranks, policy)));
  if (rules)
    TRY(settings_blame(settings, SETTING_RULES, parse_rules(rules_path, rules, ranks, policy)));
  return 0;
}

void policy_destroy(struct policy *policy)
{
  free(policy->file_order);
  free(policy->rules);
  *policy = (struct policy){0};
}

struct algorithm_spec policy_complete(const struct policy *policy, struct algorithm_spec spec)
{
  spec.radix = spec.radix ? spec.radix : policy->radix;
  spec.segment = spec.segment ? spec.segment : policy->segment;
  return spec;
}

const struct algorithm_spec *policy_spec(const struct policy *policy, int hosts,
                                         enum collective collective, size_t bytes,
                                         const struct rule **found)
{
  const struct algorithm_spec *forced = &policy->forced[collective];
  for (size_t i = policy->first_rule[collective];
       i < policy->first_rule[collective + 1] && spec_equals(forced, &(struct algorithm_spec){0});
       i++) {
    const struct rule *rule = &policy->rules[i];
    if (!range_includes(rule->bytes, bytes) || !range_includes(rule->hosts, (size_t)hosts))
      continue;
    if (found)
      *found = rule;
    return &rule->spec;
  }
  return forced;
}
