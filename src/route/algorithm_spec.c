#include "route/algorithm_spec.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHAPE_SIZE = 128 };

static const char *name_at(int index, const void *collective)
{
  const struct algorithm *algorithm = algorithm_at(*(const enum collective *)collective, index - 2);
  return index == 0 ? "auto" : index == 1 ? "native" : algorithm ? algorithm->name : NULL;
}

static int refuse_name(enum collective collective, const char *name)
{
  AUTO(text_buffer_destroy) struct text_buffer valid = {0};
  const char *nearest = text_nearest(name, name_at, &collective);
  if (nearest)
    TRY(text_append(&valid, "did you mean '%s'? ", nearest));
  for (int index = 0; name_at(index, &collective); index++)
    TRY(text_append(&valid, "%s%s", index ? ", " : "valid values: ", name_at(index, &collective)));
  return FAILURE(ERROR_INFO_VALUE, "'%.100s' is no algorithm for %s; %s", name,
                 collective_name(collective), valid.text);
}

static int parse_name(enum collective collective, const char *name, struct algorithm_spec *spec)
{
  for (int index = 0; name_at(index, &collective); index++)
    if (text_equal(name, name_at(index, &collective))) {
      spec->native = index == 1;
      spec->algorithm = algorithm_at(collective, index - 2);
      return 0;
    }
  return refuse_name(collective, name);
}

static int parse_parameter(char *parameter, struct algorithm_spec *spec)
{
  const char *name = text_trim(strsep(&parameter, "="));
  const char *value = parameter ? text_trim(parameter) : "";
  if (text_equal(name, "radix") || text_equal(name, "host-radix")) {
    REQUIRE(text_to_int(value, 2, SPEC_RADIX_MOST,
                        text_equal(name, "radix") ? &spec->radix : &spec->host_radix),
            ERROR_INFO_VALUE, "%s is '%.100s'; valid values: 2 to %d", name, value,
            SPEC_RADIX_MOST);
  } else if (text_equal(name, "segment")) {
    REQUIRE(text_to_size(value, &spec->segment) && spec->segment, ERROR_INFO_VALUE,
            "segment is '%.100s'; valid values: a size above 0, such as 512 or 64K", value);
  } else if (text_equal(name, "flat")) {
    bool on = true;
    REQUIRE(!parameter || text_to_switch(value, &on), ERROR_INFO_VALUE,
            "flat is '%.100s'; valid values: on, off", value);
    spec->flat = on ? FLAT_YES : FLAT_NO;
  } else {
    return FAILURE(
        ERROR_INFO_VALUE,
        "'%.100s' is no parameter; valid ones: radix=N, host-radix=N, flat=on|off, segment=SIZE",
        name);
  }
  return 0;
}

int spec_parse(enum collective collective, const char *text, struct algorithm_spec *spec)
{
  AUTO_FREE char *copy = memory_copy_text(text);
  if (!copy)
    return ERROR_NO_MEM;
  for (char *c = copy; (c = strchr(c, '_'));)
    *c = '-';
  char *rest = copy;
  *spec = (struct algorithm_spec){0};
  TRY(parse_name(collective, text_trim(strsep(&rest, ":")), spec));
  while (rest)
    TRY(parse_parameter(strsep(&rest, ":"), spec));
  return 0;
}

struct algorithm_spec spec_naming(enum collective collective, const char *algorithm)
{
  int row = 0;
  while (strcmp(algorithm_at(collective, row)->name, algorithm) != 0)
    row++;
  return (struct algorithm_spec){.algorithm = algorithm_at(collective, row)};
}

struct algorithm_spec spec_of_variant(const struct variant *variant)
{
  const struct algorithm *algorithm = variant->algorithm;
  struct algorithm_spec spec = {.algorithm = algorithm};
  if (!algorithm->fanouts || algorithm->traits & FIXED_FANOUT)
    return spec;
  spec.radix = variant->fanout.radix;
  if (algorithm->cutting != CUT_UNUSED) {
    spec.host_radix = variant->fanout.host_radix;
    spec.flat = variant->fanout.flat ? FLAT_YES : FLAT_NO;
  }
  return spec;
}

/* All but the segment. */
static void format_shape(const struct algorithm_spec *spec, size_t size, char *text)
{
  static const char *const flatness[] = {"", ":flat=off", ":flat=on"};
  const char *keyword = spec->native ? "native" : "auto";
  char radix[32] = "", host_radix[32] = "";
  if (spec->radix)
    (void)snprintf(radix, sizeof radix, ":radix=%d", spec->radix);
  if (spec->host_radix)
    (void)snprintf(host_radix, sizeof host_radix, ":host-radix=%d", spec->host_radix);
  (void)snprintf(text, size, "%s%s%s%s", spec->algorithm ? spec->algorithm->name : keyword, radix,
                 host_radix, flatness[spec->flat]);
}

int spec_write(const struct algorithm_spec *spec, struct text_buffer *out)
{
  char shape[SHAPE_SIZE];
  format_shape(spec, sizeof shape, shape);
  TRY(text_append(out, "%s%s", shape, spec->segment ? ":segment=" : ""));
  return spec->segment ? text_append_size(out, spec->segment) : 0;
}

void variant_format(const struct variant *variant, size_t size, char *text)
{
  const struct algorithm_spec spec = spec_of_variant(variant);
  format_shape(&spec, size, text);
}
