#include "variant.h"

#include "tools/timing/fatal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(variants, ...)                                                                      \
  (snprintf((variants)->complaint, sizeof(variants)->complaint, __VA_ARGS__), false)

static bool set(struct variants *variants, MPI_Info info, const char *name, size_t name_length,
                const char *value)
{
  char key[MPI_MAX_INFO_KEY];
  if (!*value || strlen(value) >= MPI_MAX_INFO_VAL ||
      snprintf(key, sizeof key, "remap_%.*s", (int)name_length, name) >= (int)sizeof key)
    return REFUSE(variants, "the value of '%.*s' is empty, or too long for MPI_Info",
                  (int)name_length, name);
  for (char *dash = key; (dash = strchr(dash, '-'));)
    *dash = '_';
  MPI_Info_set(info, key, value);
  return true;
}

static bool assign(struct variants *variants, MPI_Info info, const char *assignment)
{
  const char *equals = strchr(assignment, '=');
  if (!equals)
    return REFUSE(variants, "'%s' is not SETTING=VALUE", assignment);
  return set(variants, info, assignment, (size_t)(equals - assignment), equals + 1);
}

/* `variant` is a copy, to be cut up: ALGORITHM[@MAPPER][+SETTING=VALUE]... */
static bool fill_info(struct variants *variants, const struct options *options,
                      const char *collective, struct variant variant, MPI_Info info)
{
  char *settings = variant.name;
  char *mapper = strsep(&settings, "+");
  const char *algorithm = strsep(&mapper, "@");
  bool good = true;
  for (int i = 0; good && i < options->setting_count; i++)
    good = assign(variants, info, options->settings[i]);
  if (good && !strcmp(algorithm, "drop-in")) {
    algorithm = "auto";
    good = assign(variants, info, "assume-portable=off");
  }
  while (good && settings)
    good = assign(variants, info, strsep(&settings, "+"));
  return good && set(variants, info, collective, strlen(collective), algorithm) &&
         (!mapper || set(variants, info, "mapper", strlen("mapper"), mapper));
}

static bool wrap(struct variants *variants, MPI_Info info, struct variant *variant)
{
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  const double start = MPI_Wtime();
  const int error = remap_comm_create(MPI_COMM_WORLD, info, &variant->wrapper);
  variant->create_seconds = MPI_Wtime() - start;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  return !error || REFUSE(variants, "%s: %s", variant->name, remap_error_message());
}

static bool add(struct variants *variants, const struct options *options, const char *collective,
                const char *name, const char *suffix)
{
  if (variants->count == MAX_ITEMS)
    return REFUSE(variants, "more than %d variants", MAX_ITEMS);
  struct variant *variant = &variants->items[variants->count++];
  if (snprintf(variant->name, sizeof variant->name, "%s%s", name, suffix) >=
      (int)sizeof variant->name)
    return REFUSE(variants, "a variant is longer than %zu characters", sizeof variant->name - 1);
  variant->by_pmpi = !strcmp(name, "pmpi");
  variants->has_pmpi |= variant->by_pmpi;
  if (!strcmp(name, "native") || variant->by_pmpi)
    return true;

  MPI_Info info;
  MPI_Info_create(&info);
  const bool good =
      fill_info(variants, options, collective, *variant, info) && wrap(variants, info, variant);
  MPI_Info_free(&info);
  return good;
}

static bool add_all(struct variants *variants, const struct options *options,
                    const char *collective)
{
  static const char *const mappers[] = {"@none", "@heuristic", "@scotch"};
  bool good = add(variants, options, collective, "native", "") &&
              add(variants, options, collective, "auto", "");
  const char *algorithm;
  for (int i = 0; (algorithm = remap_algorithm_name(collective, i)); i++)
    for (size_t m = 0; good && m < sizeof mappers / sizeof *mappers; m++)
      good = add(variants, options, collective, algorithm, mappers[m]);
  return good;
}

bool variants_create(const struct options *options, const char *collective,
                     struct variants *variants)
{
  *variants = (struct variants){.items = allocate(MAX_ITEMS, sizeof *variants->items)};
  bool good = true;
  for (int i = 0; good && i < options->variant_count; i++) {
    const char *name = options->variants[i];
    good = !strcmp(name, "all") ? add_all(variants, options, collective)
                                : add(variants, options, collective, name, "");
  }
  return good;
}

void variants_destroy(struct variants *variants)
{
  for (int i = 0; i < variants->count; i++)
    if (variants->items[i].wrapper)
      remap_comm_free(&variants->items[i].wrapper);
  free(variants->items);
}
