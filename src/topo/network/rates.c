#include "topo/network/rates.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LINKS_OF_AN_UPLINK = 2 }; /* as the two settings' defaults have it */

static const enum setting setting_of[RATE_COUNT] = {SETTING_LINK_BANDWIDTH,
                                                    SETTING_UPLINK_BANDWIDTH, SETTING_LINK_LATENCY,
                                                    SETTING_MESSAGE_OVERHEAD};

static const struct {
  const char *name, *phrase;
} sources[SOURCE_COUNT] = {[SOURCE_ASSUMED] = {"assumed", "assumed"},
                           [SOURCE_XNAME] = {"xname", "from the cabinets in /etc/cray/xname"},
                           [SOURCE_SLURM] = {"slurm", "from Slurm's addresses"},
                           [SOURCE_IBNETDISCOVER] = {"ibnetdiscover", "from ibnetdiscover"},
                           [SOURCE_SYSFS] = {"sysfs", "from the ports in sysfs"},
                           [SOURCE_FILE] = {"file", "from the network file"},
                           [SOURCE_PROBE] = {"probe", "measured"},
                           [SOURCE_SETTING] = {"setting", "set"}};

void rates_settle(const struct settings *settings, struct rate rates[RATE_COUNT])
{
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++) {
    const bool is_set = settings->origin[setting_of[kind]] != ORIGIN_DEFAULT;
    if (is_set || !rate_is_learnt(rates[kind]))
      rates[kind] = (struct rate){settings->number[setting_of[kind]],
                                  is_set ? SOURCE_SETTING : SOURCE_ASSUMED};
  }
  struct rate *uplink = &rates[RATE_UPLINK_BANDWIDTH];
  if (uplink->source == SOURCE_ASSUMED)
    uplink->value = LINKS_OF_AN_UPLINK * rates[RATE_LINK_BANDWIDTH].value;
}

const char *rate_name(enum rate_kind kind)
{
  return setting_name(setting_of[kind]);
}

struct rate_text rate_format(enum rate_kind kind, double value)
{
  static const char *const bandwidths[] = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL};
  static const char *const times[] = {"ns", "us", "ms", "s", NULL};
  struct rate_text out = {"unknown"};
  if (rate_is_bandwidth(kind) && value <= 0)
    return out;
  const char *const *unit = rate_is_bandwidth(kind) ? bandwidths : times;
  value = fmin(value * (rate_is_bandwidth(kind) ? 1 : 1e9), 1e300);
  for (; value >= 1000 && unit[1]; unit++)
    value /= 1000;
  char digits[24];
  (void)snprintf(digits, sizeof digits, "%.6g", value);
  /* The locale's decimal mark may be any text. */
  const int whole = (int)strspn(digits, "0123456789e+-");
  const char *fraction = digits + whole + strcspn(digits + whole, "0123456789");
  (void)snprintf(out.text, sizeof out.text, "%.*s%s%s%s", whole, digits, *fraction ? "." : "",
                 fraction, *unit);
  return out;
}

int rate_expect(const struct text_reader *reader, char **cursor, enum rate_kind kind, double *value)
{
  const char *word = text_next_word(cursor);
  *value = 0;
  TEXT_REQUIRE(reader,
               word && (rate_is_bandwidth(kind)
                            ? text_equal(word, "unknown") || text_to_rate(word, value)
                            : text_to_seconds(word, value)),
               "expected %s, not '%.40s'", setting_row(setting_of[kind])->values, word ? word : "");
  return 0;
}

const char *source_name(enum source source)
{
  return sources[source].name;
}

const char *source_phrase(enum source source)
{
  return sources[source].phrase;
}

const char *switch_source_phrase(enum source source)
{
  return source == SOURCE_ASSUMED ? "unknown; all hosts are assumed to be equally near"
                                  : source_phrase(source);
}

void rates_write_json(enum source switches, const struct rate rates[RATE_COUNT], struct json *json)
{
  static const char *const keys[RATE_COUNT] = {"link_bandwidth", "uplink_bandwidth", "link_latency",
                                               "message_overhead"};
  json_open(json, "network", '{');
  json_add_string(json, "switches", source_name(switches));
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++) {
    json_open(json, keys[kind], '{');
    json_add_real(json, "value", rates[kind].value);
    json_add_string(json, "source", source_name(rates[kind].source));
    json_close(json, '}');
  }
  json_close(json, '}');
}

int source_expect(const struct text_reader *reader, char **cursor, enum source *source)
{
  const char *word = text_next_word(cursor);
  for (*source = 0; word && *source < SOURCE_COUNT; ++*source)
    if (text_equal(word, source_name(*source)))
      return 0;
  *source = SOURCE_ASSUMED;
  return TEXT_FAILURE(reader, "expected a source such as 'sysfs', not '%.40s'", word ? word : "");
}
