#include "tools/remap/output/format.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static struct phrase format_scaled(double value, double step, const char *const *names)
{
  struct phrase phrase;
  for (; value >= step * 0.9995 && names[1]; names++)
    value /= step;
  (void)snprintf(phrase.text, sizeof phrase.text, value >= 999.5 ? "%.0f %s" : "%.3g %s", value,
                 *names);
  return phrase;
}

struct phrase format_quantity(double value, enum unit unit)
{
  static const char *const sizes[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL};
  static const char *const times[] = {"ns", "us", "ms", "s", NULL};
  static const char *const rates[] = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL};
  struct phrase phrase = {"-"};
  if (!isfinite(value))
    return phrase;
  if (unit == UNIT_BYTES)
    return format_scaled(value, 1024, sizes);
  if (unit == UNIT_RATE)
    return format_scaled(value, 1000, rates);
  if (unit == UNIT_SECONDS)
    return value > 0 ? format_scaled(value * 1e9, 1000, times) : (struct phrase){"0"};
  if (unit == UNIT_SHARE) /* "100%" is kept for all of it, and there is no "-0%" */
    (void)snprintf(phrase.text, sizeof phrase.text, "%.0f%%",
                   value > 0.99 && value < 1 ? 99 : round(100 * value) + 0.0);
  else
    (void)snprintf(phrase.text, sizeof phrase.text, unit == UNIT_COUNT ? "%.0f" : "%.4g", value);
  return phrase;
}

char *format_clean(const char *text)
{
  char *copy = memory_copy_text(text);
  for (char *c = copy; c && *c; c += text_character_length(c))
    if (!text_character_length(c))
      *c = '?';
  return copy;
}

void print_clean(FILE *out, const char *text)
{
  text_print_replacing(out, text, "\t", (const char *const[]){" "});
}

void print_csv(FILE *out, const char *text)
{
  const char first = text[strspn(text, " ")];
  const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
  fprintf(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
  text_print_replacing(out, text, "\"", (const char *const[]){"\"\""});
  fputs(quote, out);
}
