/* The table of settings. Row "map-by" is the info key remap_map_by, the variable REMAP_MAP_BY, the
 * flag --map-by and a line of etc/remap.conf. */
#ifndef REMAP_SETTINGS_SETTINGS_H
#define REMAP_SETTINGS_SETTINGS_H

#include "base/collective_table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AS_SETTING(ID, name, Name, setting) SETTING_##ID,

enum setting {
  /* One for each collective. src/remap checks the values. */
  // clang-format off
  FOR_EACH_COLLECTIVE(AS_SETTING)

  SETTING_MAPPER,              /* src/remap checks it */
  // clang-format on
  SETTING_RADIX,               /* auto (0), or 2 to 1024 */
  SETTING_SEGMENT,             /* auto (0), or bytes */
  SETTING_RULES,               /* a path */
  SETTING_ADAPT,               /* src/route checks it */
  SETTING_SAVE_RULES,          /* a path */
  SETTING_REPRODUCIBLE,        /* off */
  SETTING_SHARED_MEMORY,       /* on */
  SETTING_SHARED_MEMORY_LIMIT, /* bytes for each rank */
  SETTING_CACHE_SIZE,          /* plans kept: 256, at least 1 */
  SETTING_REPORT,

  /* The drop-in. */
  SETTING_DISABLE,
  SETTING_OBSERVE,
  SETTING_REORDER,
  SETTING_RECORD, /* a path */
  SETTING_RECORD_AFTER,
  SETTING_PLACE, /* a path, or random:SEED */
  SETTING_ASSUME_INTERCHANGEABLE,
  SETTING_ASSUME_HOST_MEMORY,
  SETTING_ASSUME_PORTABLE,
  SETTING_TRUST_COUNTS,
  SETTING_WARM_UP_CALLS,
  SETTING_WARM_UP_BYTES,

  /* The cost model, in seconds and bytes a second. */
  SETTING_MESSAGE_OVERHEAD, /* 0.2us: a core's time to send, or to receive, one message */
  SETTING_MEMORY_LATENCY,   /* 0.2us: between two ranks of a host */
  SETTING_MEMORY_BANDWIDTH, /* 40GB/s */
  SETTING_LINK_LATENCY,     /* 0.5us: of each network link on the way */
  SETTING_LINK_BANDWIDTH,   /* 12.5GB/s: a host's link */
  SETTING_LINKS_PER_HOST,   /* auto (0), or how many NICs share that */
  SETTING_UPLINK_BANDWIDTH, /* 25GB/s: all of a leaf switch's uplinks together */

  SETTING_NETWORK,
  SETTING_PROBE, /* off */

  /* A machine described in place of the real one. */
  SETTING_TOPOLOGY,
  SETTING_HOSTS,
  SETTING_MAP_BY,
  SETTING_RANKS_PER_HOST,
  SETTING_CPUS_PER_RANK,
  SETTING_RANKFILE,
  SETTING_OVERSUBSCRIBE,
  SETTING_MACHINE, /* a path: a machine that machine_write() wrote */

  SETTING_COUNT
};

/* A later origin wins over an earlier one. */
enum setting_origin { ORIGIN_DEFAULT, ORIGIN_SITE, ORIGIN_ENVIRONMENT, ORIGIN_CALLER };

struct settings {
  char *text[SETTING_COUNT];    /* owned; trimmed; NULL where there is no value and no default */
  double number[SETTING_COUNT]; /* numbers in bytes and seconds; 1 or 0 for on or off */
  enum setting_origin origin[SETTING_COUNT];
};

/* The defaults alone. */
int settings_create(struct settings *settings);
void settings_destroy(struct settings *settings);

/* Adds the site's file, then the environment, under whatever the caller has set. */
int settings_load(struct settings *settings);

/* Checks `value` and keeps it, unless a stronger origin has set one. */
int settings_set(struct settings *settings, enum setting setting, const char *value,
                 enum setting_origin origin);

const char *setting_name(enum setting setting);

/* Takes "map-by" or "map_by" in any case. The error suggests the nearest name. */
int setting_find(const char *name, enum setting *setting);

/* Sets the info key `key`, such as remap_map_by. Keys that do not start with remap_ are ignored. */
int settings_set_info(struct settings *settings, const char *key, const char *value);

/* The two halves of settings_load(). A site that has no file is no error. */
int settings_load_site(struct settings *settings);
int settings_load_environment(struct settings *settings);

/* Takes the `name = value` lines of a site's file, cutting up `text`. `name` is for messages. */
int settings_parse_site(struct settings *settings, const char *name, char *text);

/* $REMAP_SITE_CONFIG, or else etc/remap.conf of the installation that this code was loaded from. */
void settings_site_path(size_t size, char *path);

/* Returns `error`, with the setting's name put before its message. */
int settings_blame(const struct settings *settings, enum setting setting, int error);

/* Returns `error`, with the site as its culprit and named so, once, in its message. */
int settings_blame_site(int error);

/* Equal for values that differ only in spelling, such as 64K and 65536. */
uint64_t settings_fingerprint(const struct settings *settings, enum setting setting);

enum setting_kind {
  KIND_WORD, /* kept in lower case, but for the path in file:PATH; its user checks it */
  KIND_TEXT, /* kept as typed; its user checks it */
  KIND_PATH,
  KIND_SWITCH,
  KIND_INTEGER, /* from `least` to `most`, or auto (0) if that is the default */
  KIND_SIZE,    /* likewise */
  KIND_SECONDS,
  KIND_RATE
};

struct setting_row {
  const char *name;
  enum setting_kind kind;
  const char *default_value; /* or NULL */
  const char *values;        /* what is valid, in words */
  const char *help;          /* one sentence */
  int least, most;
};

const struct setting_row *setting_row(enum setting setting);

/* Such as REMAP_MAP_BY, cut to fit. */
void setting_format_variable(enum setting setting, size_t size, char *variable);

/* "default", "site", "environment" or "caller" */
const char *setting_origin_name(enum setting_origin origin);

#endif
