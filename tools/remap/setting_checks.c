/* Settings whose values only their users can check, checked as soon as they are typed. */
#include "tools/remap/command.h"

#include "remap/map/mapper_table.h"
#include "route/algorithm_spec.h"
#include "topo/placement/distribution.h"
#include "topo/placement/placement.h"

#include <string.h>
#include <unistd.h>

/* Tries `hosts` or `topology` with no other setting to be at fault. */
static int check_description(enum setting setting, const char *value)
{
  AUTO(settings_destroy) struct settings alone = {0};
  int slots = 0;
  if (strchr(value, '/') || text_after(value, "file:") || !access(value, F_OK))
    return 0;
  TRY(settings_create(&alone));
  TRY(settings_set(&alone, SETTING_TOPOLOGY, "core:1 pu:1", ORIGIN_CALLER));
  TRY(settings_set(&alone, setting, value, ORIGIN_CALLER));
  const int error = placement_count_slots(&alone, &slots);
  return error == ERROR_IO ? 0 : error;
}

static int check_word(enum setting setting, const char *value)
{
  struct algorithm_spec spec;
  struct distribution distribution;
  enum mapper mapper = MAPPER_NONE;
  const char *path = NULL;
  if (setting <= SETTING_BARRIER)
    return spec_parse((enum collective)setting, value, &spec);
  if (setting == SETTING_MAPPER)
    return mapper_parse(value, &mapper, &path);
  return setting == SETTING_MAP_BY ? distribution_parse(value, 0, &distribution) : 0;
}

int typed_check(const struct settings *settings, enum setting setting)
{
  const char *value = settings->text[setting];
  if (!value || settings->origin[setting] != ORIGIN_CALLER)
    return 0;
  if (setting == SETTING_HOSTS || setting == SETTING_TOPOLOGY)
    return as_usage(check_description(setting, value));
  return as_usage(settings_blame(settings, setting, check_word(setting, value)));
}
