#include "topo/saved.h"

#include "base/memory.h"
#include "topo/draft.h"
#include "topo/names.h"

#include <limits.h>
#include <string.h>

/* Version 3 adds the CPUs outside the job's cpuset, and the rates with their sources. Version 4
 * adds NICs and GPUs. */
enum { FORMAT_VERSION = 4, MAX_KINDS = 1 << 16 };

/* The other notes follow from the placement. */
static const enum note saved_notes[] = {NOTE_UNKNOWN_HOSTS, NOTE_TWO_LEAVES};

static int write_rank(int rank, const struct binding *binding, struct text_buffer *out)
{
  if (!binding)
    return text_append(out, " %d", rank);
  TRY(text_append(out, " %d:%d-%d", rank, binding->first_cpu, binding->last_cpu));
  return binding->skipped_cores ? text_append(out, "~%d", binding->skipped_cores) : 0;
}

/* Ranks are listed by host, which keeps the text short where they have no bindings. */
static int write_hosts(const struct machine *machine, struct text_buffer *out)
{
  AUTO_FREE int *first = NULL; /* by host, and `next` by rank: a rank plus one, or 0 */
  AUTO_FREE int *next = NULL;
  ALLOCATE(first, machine->hosts);
  ALLOCATE(next, machine->ranks);
  for (int rank = machine->ranks - 1; rank >= 0; rank--) {
    next[rank] = first[machine->host_of[rank]];
    first[machine->host_of[rank]] = rank + 1;
  }
  for (int host = 0; host < machine->hosts; host++) {
    const struct machine_host *it = &machine->host_details[host];
    TRY(text_append(out, "host %s %d %d %d", machine->host_names[host], it->hardware, it->uplink,
                    it->order));
    for (int rank = first[host] - 1; rank >= 0; rank = next[rank] - 1)
      TRY(write_rank(rank, it->hardware < 0 ? NULL : &machine->bindings[rank], out));
    TRY(text_append(out, "\n"));
  }
  return 0;
}

static int write_note(const char *note, struct text_buffer *out)
{
  return text_append(out, "note%s%s\n", note ? " " : "", note ? note : "");
}

static int write_rates(const struct machine *machine, struct text_buffer *out)
{
  TRY(text_append(out, "switches %s\n", source_name(machine->switch_source)));
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++)
    TRY(text_append(out, "%s %s %s\n", rate_name(kind),
                    rate_format(kind, machine->rates[kind].value).text,
                    source_name(machine->rates[kind].source)));
  return write_note(machine->notes[NOTE_PROBE], out);
}

int machine_write(const struct machine *machine, struct text_buffer *out)
{
  TRY(text_append(out, "remap-machine %d\nsize %d %d %d %d\n", FORMAT_VERSION, machine->ranks,
                  machine->hosts, machine->switch_count, machine->hardware_count));
  for (int i = 0; i < machine->hardware_count; i++)
    TRY(hardware_write(&machine->hardware[i], out));
  for (int i = 0; i < machine->switch_count; i++) {
    const struct machine_switch *it = &machine->switches[i];
    TRY(text_append(out, "switch %s %d %d %d %s\n", machine->switch_names[i], it->parent,
                    it->height, it->ordered,
                    rate_format(RATE_UPLINK_BANDWIDTH, it->uplink_bandwidth).text));
  }
  TRY(write_hosts(machine, out));
  for (int i = 0; i < COUNT_OF(saved_notes); i++)
    TRY(write_note(machine->notes[saved_notes[i]], out));
  TRY(write_rates(machine, out));
  return text_append(out, "links-per-host %d\nend\n", machine->links_per_host);
}

static int read_named_line(struct text_reader *reader, const char *keyword, char **rest,
                           char **name)
{
  TRY(text_expect_line(reader, keyword, rest));
  const char *word = text_next_word(rest);
  TEXT_REQUIRE(reader, word, "the %s has no name", keyword);
  return draft_copy_name(word, name);
}

static int read_switches(struct text_reader *reader, int version, struct machine *draft)
{
  for (int i = 0; i < draft->switch_count; i++) {
    struct machine_switch *it = &draft->switches[i];
    char *rest = NULL;
    int ordered = 0;
    TRY(read_named_line(reader, "switch", &rest, &draft->switch_names[i]));
    TRY(text_expect_int(reader, &rest, -1, draft->switch_count - 1, &it->parent));
    TRY(text_expect_int(reader, &rest, 0, SWITCH_MAX_HEIGHT, &it->height));
    TRY(text_expect_int(reader, &rest, 0, 1, &ordered));
    if (version >= 3)
      TRY(rate_expect(reader, &rest, RATE_UPLINK_BANDWIDTH, &it->uplink_bandwidth));
    TRY(text_expect_end(reader, rest));
    it->ordered = ordered;
  }
  for (int i = 0; i < draft->switch_count; i++) {
    const struct machine_switch *it = &draft->switches[i];
    TEXT_REQUIRE(reader, it->parent < 0 || draft->switches[it->parent].height > it->height,
                 "switch %s is not lower than its parent", draft->switch_names[i]);
  }
  return 0;
}

/* Takes RANK, or on a host with hardware RANK:FIRST-LAST and perhaps ~SKIPPED. Leaves host_of one
 * too high, so that 0 marks a rank that is still to come. */
static int read_rank(const struct text_reader *reader, const char *word, int host,
                     struct machine *draft)
{
  const int kind = draft->host_details[host].hardware;
  const char *at = word;
  long long rank = 0;
  long long first = 0;
  long long last = 0;
  long long skipped = 0;
  bool valid = text_scan_integer(&at, draft->ranks - 1, &rank);
  if (valid && kind >= 0)
    valid = *at++ == ':' && text_scan_integer(&at, INT_MAX, &first) && *at++ == '-' &&
            text_scan_integer(&at, draft->hardware[kind].cpu_count - 1, &last) && first <= last;
  if (valid && kind >= 0 && *at == '~') {
    at++;
    valid = text_scan_integer(&at, last - first, &skipped);
  }
  TEXT_REQUIRE(reader, valid && !*at, "'%.40s' is not a rank below %d%s", word, draft->ranks,
               kind >= 0 ? " with a range of its host's CPUs, as in 5:0-1" : "");
  TEXT_REQUIRE(reader, !draft->host_of[rank], "rank %lld is placed twice", rank);
  draft->host_of[rank] = host + 1;
  if (kind >= 0)
    draft->bindings[rank] = (struct binding){(int)first, (int)last, (int)skipped};
  return 0;
}

static int read_hosts(struct text_reader *reader, struct machine *draft)
{
  for (int host = 0; host < draft->hosts; host++) {
    struct machine_host *it = &draft->host_details[host];
    char *rest = NULL;
    TRY(read_named_line(reader, "host", &rest, &draft->host_names[host]));
    TRY(text_expect_int(reader, &rest, -1, draft->hardware_count - 1, &it->hardware));
    TRY(text_expect_int(reader, &rest, -1, draft->switch_count - 1, &it->uplink));
    TRY(text_expect_int(reader, &rest, 0, NAMES_MAX_COUNT, &it->order));
    for (const char *word = NULL; (word = text_next_word(&rest));)
      TRY(read_rank(reader, word, host, draft));
  }
  for (int rank = 0; rank < draft->ranks; rank++) {
    TEXT_REQUIRE(reader, draft->host_of[rank], "no host holds rank %d", rank);
    draft->host_of[rank]--;
  }
  return 0;
}

static int read_note(struct text_reader *reader, enum note note, struct machine *draft)
{
  char *rest = NULL;
  TRY(text_expect_line(reader, "note", &rest));
  return *rest ? draft_note(draft, note, "%s", text_trim(rest)) : 0;
}

static int read_rates(struct text_reader *reader, struct machine *draft)
{
  char *rest = NULL;
  TRY(text_expect_line(reader, "switches", &rest));
  TRY(source_expect(reader, &rest, &draft->switch_source));
  TRY(text_expect_end(reader, rest));
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++) {
    struct rate *rate = &draft->rates[kind];
    TRY(text_expect_line(reader, rate_name(kind), &rest));
    TRY(rate_expect(reader, &rest, kind, &rate->value));
    TRY(source_expect(reader, &rest, &rate->source));
    TRY(text_expect_end(reader, rest));
    if (rate_is_bandwidth(kind) && rate->value == 0)
      rate->source = SOURCE_ASSUMED;
  }
  return read_note(reader, NOTE_PROBE, draft);
}

static int read_version(struct text_reader *reader, int *version)
{
  char *rest = NULL;
  TEXT_REQUIRE(reader, !text_expect_line(reader, "remap-machine", &rest),
               "not a machine that `remap show --save` wrote");
  TRY(text_expect_int(reader, &rest, 1, INT_MAX, version));
  TEXT_REQUIRE(reader, *version <= FORMAT_VERSION,
               "its format, version %d, is newer than this remap reads (%d)", *version,
               FORMAT_VERSION);
  TEXT_REQUIRE(reader, *version != 2, "no release has written version 2; save the machine again");
  return 0;
}

/* Reads the counts and the hardware, and makes room for the rest. */
static int read_sizes(struct text_reader *reader, struct machine *draft)
{
  char *rest = NULL;
  int ranks = 0;
  int hosts = 0;
  int switches = 0;
  int kinds = 0;
  TRY(text_expect_line(reader, "size", &rest));
  TRY(text_expect_int(reader, &rest, 1, MACHINE_MAX_RANKS, &ranks));
  TRY(text_expect_int(reader, &rest, 1, NAMES_MAX_COUNT, &hosts));
  TRY(text_expect_int(reader, &rest, 0, NAMES_MAX_COUNT, &switches));
  TRY(text_expect_int(reader, &rest, 0, MAX_KINDS, &kinds));
  TRY(text_expect_end(reader, rest));
  TEXT_REQUIRE(reader, strlen(reader->rest) / 2 >= (size_t)ranks,
               "the file is too short for %d ranks", ranks);
  for (int i = 0; i < kinds; i++) {
    struct hardware *hardware = NULL;
    TRY(draft_add_hardware(draft, &hardware));
    TRY(hardware_read(reader, hardware));
  }
  TRY(draft_create(ranks, hosts, draft));
  return draft_create_switches(switches, draft);
}

int draft_parse(const char *name, char *text, struct machine *draft)
{
  struct text_reader reader = {.name = name, .keep_hashes = true};
  reader.rest = text;
  char *rest = NULL;
  int version = 0;
  TRY(read_version(&reader, &version));
  TRY(read_sizes(&reader, draft));
  TRY(read_switches(&reader, version, draft));
  TRY(read_hosts(&reader, draft));
  for (int i = 0; i < COUNT_OF(saved_notes); i++)
    TRY(read_note(&reader, saved_notes[i], draft));
  if (version >= 3)
    TRY(read_rates(&reader, draft));
  else if (draft->switch_count > 0)
    draft->switch_source = SOURCE_FILE;
  if (version >= 4) {
    TRY(text_expect_line(&reader, "links-per-host", &rest));
    TRY(text_expect_int(&reader, &rest, 0, HARDWARE_MAX_DEVICES, &draft->links_per_host));
    TRY(text_expect_end(&reader, rest));
  }
  TRY(text_expect_line(&reader, "end", &rest));
  TEXT_REQUIRE(&reader, !text_next_line(&reader), "text after the end of the machine");
  return 0;
}
