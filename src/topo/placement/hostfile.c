#include "topo/placement/hostfile.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "topo/hostlist.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SLOTS = 1 << 20 };

struct reading {
  struct hostfile *hostfile;
  int budget;
  int slots;     /* for names that state none */
  bool repeated; /* a name came twice without slots, or with a *, so each mention is one slot */
  bool worded;   /* some name was more than a number */
  struct names short_names; /* without their domains */
  int *host_of;             /* owned; by short name: the first host that had it */
  size_t capacity;
};

static void reading_destroy(struct reading *reading)
{
  names_destroy(&reading->short_names);
  free(reading->host_of);
}

void hostfile_destroy(struct hostfile *hostfile)
{
  names_destroy(&hostfile->names);
  free(hostfile->slots);
  free(hostfile->mentions);
  *hostfile = (struct hostfile){0};
}

int hostfile_add(struct hostfile *hostfile, const char *name, int slots)
{
  const int known = hostfile->names.count;
  int host = 0;
  RESERVE(hostfile->slots, hostfile->capacity, known + 1);
  TRY(names_add(&hostfile->names, name, &host));
  RESERVE(hostfile->mentions, hostfile->mention_capacity, hostfile->mention_count + 1);
  hostfile->mentions[hostfile->mention_count++] = (struct mention){host, slots};
  if (host < known)
    slots = GREATER(hostfile->slots[host], 1) + GREATER(slots, 1);
  REQUIRE(slots <= MAX_SLOTS, ERROR_INFO_VALUE, "host %s has more slots than the limit of %d", name,
          MAX_SLOTS);
  hostfile->slots[host] = slots;
  return 0;
}

static int read_slots(const char *text, int *slots)
{
  REQUIRE(text_to_int(text, 1, MAX_SLOTS, slots), ERROR_INFO_VALUE,
          "'%.40s' is not a number of slots from 1 to %d", text, MAX_SLOTS);
  return 0;
}

static bool is_digits(const char *text)
{
  return *text && !text[strspn(text, "0123456789")];
}

/* Cuts the slots off NAME:N, Slurm's NAME*N or LSF's N*NAME. */
static int cut_slots(const char *item, char **name, int *slots)
{
  char *mark = strpbrk(*name, ":*");
  if (!mark)
    return 0;
  const char *count = mark + 1;
  const bool star = *mark == '*';
  *mark = '\0';
  if (star && is_digits(*name) && !is_digits(count)) {
    count = *name;
    *name = mark + 1;
  }
  REQUIRE(!*slots, ERROR_INFO_VALUE, "the slots of '%.80s' are given twice", item);
  return read_slots(count, slots);
}

/* A host that is named with and without its domain keeps its first spelling. */
static int find_spelling(struct reading *reading, char name[NAME_MAX_LENGTH + 1])
{
  const struct names *hosts = &reading->hostfile->names;
  const int known = reading->short_names.count;
  char short_name[NAME_MAX_LENGTH + 1];
  int index = 0;
  name_shorten(name, short_name);
  RESERVE(reading->host_of, reading->capacity, known + 1);
  TRY(names_add(&reading->short_names, short_name, &index));
  if (index == known) {
    reading->host_of[index] = hosts->count;
    return 0;
  }
  const char *first = names_at(hosts, reading->host_of[index]);
  if (text_equal(name, short_name) || text_equal(first, short_name))
    (void)snprintf(name, NAME_MAX_LENGTH + 1, "%s", first);
  return 0;
}

static int add_host(const char *item, void *context)
{
  struct reading *reading = context;
  char copy[NAME_MAX_LENGTH + 1], name[NAME_MAX_LENGTH + 1], *rest = copy;
  int slots = reading->slots;
  (void)snprintf(copy, sizeof copy, "%s", item);
  struct in6_addr address;
  const bool is_address = inet_pton(AF_INET6, item, &address) == 1;
  if (!is_address)
    TRY(cut_slots(item, &rest, &slots));
  const char *user_end = strchr(rest, '@');
  (void)snprintf(name, sizeof name, "%s", user_end ? user_end + 1 : rest);
  const char *mark = strchr(name, ';');
  REQUIRE(*name && !strchr("^+", *name) && (is_address || !strpbrk(name, "=:/")) &&
              !(mark && is_digits(mark + 1)),
          ERROR_INFO_VALUE, "'%.80s' is not a host's name", item);
  REQUIRE(!reading->worded || !is_digits(name), ERROR_INFO_VALUE,
          "'%.40s' is not a host's name; give slots as NAME:%.40s", name, name);
  reading->worded |= !is_digits(name);
  TRY(find_spelling(reading, name));
  reading->repeated |=
      strchr(item, '*') || (!slots && names_find(&reading->hostfile->names, name) >= 0);
  return hostfile_add(reading->hostfile, name, slots);
}

static int finish(const struct reading *reading)
{
  struct hostfile *hostfile = reading->hostfile;
  REQUIRE(hostfile->names.count > 0, ERROR_INFO_VALUE, "no host is named");
  for (int host = 0; reading->repeated && host < hostfile->names.count; host++)
    hostfile->slots[host] = GREATER(hostfile->slots[host], 1);
  return 0;
}

/* Whether a line is LSF's "NAME N NAME N ...". */
static bool has_counted_names(const char *line)
{
  static const char blanks[] = " \t\n\v\f\r"; /* those of text_next_word() */
  int words = 0;
  for (; *(line += strspn(line, blanks)); words++) {
    const size_t length = strcspn(line, blanks);
    if ((strspn(line, "0123456789") == length) != (words % 2) || line[length - 1] == ',')
      return false;
    line += length;
  }
  return words > 0 && words % 2 == 0;
}

/* One item of exec_host: Torque's NAME/0-3,6 lists cores, and PBS's NAME/0*4 counts them. */
static int add_exec_host(char *item, struct reading *reading)
{
  const char *cores = strchr(item, '/');
  REQUIRE(cores, ERROR_INFO_VALUE, "expected a host and its cores, as in a/0-3, not '%.80s'", item);
  item[cores - item] = '\0';
  long long slots = 0;
  do {
    long long first = 0, last = 0, times = 1;
    cores++;
    bool valid = text_scan_integer(&cores, MAX_SLOTS, &first);
    last = first;
    if (valid && (*cores == '-' || *cores == '*')) {
      long long *second = *cores++ == '-' ? &last : &times;
      valid = text_scan_integer(&cores, MAX_SLOTS, second);
    }
    slots += (last - first + 1) * times;
    REQUIRE(valid && first <= last && times > 0 && slots <= MAX_SLOTS && (!*cores || *cores == ','),
            ERROR_INFO_VALUE, "expected cores such as 0-3,6 or 0*4 after '%.80s/'", item);
  } while (*cores);
  REQUIRE(strlen(item) <= NAME_MAX_LENGTH, ERROR_INFO_VALUE, "the name '%.40s...' is too long",
          item);
  reading->slots = (int)slots;
  return add_host(item, reading);
}

static int add_hosts(char *line, struct reading *reading)
{
  if (strchr(line, '/')) {
    for (char *item = NULL; (item = strsep(&line, "+"));)
      TRY(add_exec_host(text_trim(item), reading));
    return 0;
  }
  /* LSF joins its N*NAME by colons. */
  const bool is_lsf = !fnmatch("[0-9]*\\**", line, 0) || !fnmatch("*:[0-9]*\\*[!0-9]*", line, 0);
  for (char *colon = line; is_lsf && (colon = strchr(colon, ':'));)
    *colon = ',';
  if (reading->slots || !has_counted_names(line))
    return hostlist_expand(line, &reading->budget, add_host, reading);
  for (const char *names = NULL; (names = text_next_word(&line));) {
    TRY(read_slots(text_next_word(&line), &reading->slots));
    TRY(hostlist_expand(names, &reading->budget, add_host, reading));
  }
  return 0;
}

int hostfile_parse_list(const char *list, struct hostfile *hostfile)
{
  AUTO(reading_destroy) struct reading reading = {.hostfile = hostfile, .budget = HOSTLIST_BUDGET};
  AUTO_FREE char *copy = memory_copy_text(list);
  TRY(copy ? add_hosts(copy, &reading) : ERROR_NO_MEM);
  return finish(&reading);
}

static bool is_outer_quote(const char *line, const char *at)
{
  static const char separators[] = " \t,:=";
  return (*at == '"' || *at == '\'') &&
         (at == line || strchr(separators, at[-1]) || strchr(separators, at[1]));
}

/* Drops the quotes around words, and the blanks around an '='. */
static void tidy_line(char *line)
{
  char *out = line;
  for (const char *in = line; *in; in++) {
    while (*in == '=' && out > line && text_is_blank(out[-1]))
      out--;
    if (!is_outer_quote(line, in) && !(text_is_blank(*in) && out > line && out[-1] == '='))
      *out++ = *in;
  }
  *out = '\0';
}

/* Cuts the queue and the processors off Grid Engine's "NAME N QUEUE@NAME PROCESSORS". */
static void cut_queue(char *line)
{
  char *count = line + strcspn(line, " \t");
  count += strspn(count, " \t");
  char *end = count + strspn(count, "0123456789");
  if (end > count && text_is_blank(*end) && (strchr(end, '@') || strstr(end, "UNDEFINED")))
    *end = '\0';
}

static bool has_key(const char *word, const char *const *keys)
{
  for (; *keys; keys++)
    if (text_after(word, *keys))
      return true;
  return false;
}

/* Reads Open MPI's and Hydra's key=value words, which end a line, and cuts them off. */
static int cut_options(char *line, int *slots)
{
  static const char *const counts[] = {"slots=", "count=", "cpu=", NULL};
  static const char *const limits[] = {
      "max_slots=", "max-slots=", "slots_max=", "slots-max=", NULL};
  static const char *const ignored[] = {"ifhn=", "binding=", "user=", "username=", "port=", NULL};
  int most = 0;
  char *options = strchr(line, '=');
  *slots = 0;
  if (!options)
    return 0;
  while (options > line && !text_is_blank(options[-1]))
    options--;
  REQUIRE(options > line, ERROR_INFO_VALUE, "expected a host's name before '%.40s'", line);
  options[-1] = '\0';
  for (const char *word = NULL; (word = text_next_word(&options));) {
    const bool count = has_key(word, counts);
    if (count || has_key(word, limits))
      TRY(read_slots(strchr(word, '=') + 1, count ? slots : &most));
    else
      REQUIRE(has_key(word, ignored), ERROR_INFO_VALUE, "expected slots=N, not '%.40s'", word);
  }
  REQUIRE(!most || *slots <= most, ERROR_INFO_VALUE, "slots=%d is above max_slots=%d", *slots,
          most);
  if (!*slots && !strchr(line, ':') && !has_counted_names(line))
    *slots = most;
  return 0;
}

int hostfile_parse_file(const char *name, char *text, struct hostfile *hostfile)
{
  AUTO(reading_destroy) struct reading reading = {.hostfile = hostfile, .budget = HOSTLIST_BUDGET};
  struct text_reader reader = {.name = name};
  reader.rest = text;
  for (char *line = NULL; (line = text_next_line(&reader));) {
    tidy_line(line);
    TRY(text_locate(&reader, cut_options(line, &reading.slots)));
    cut_queue(line);
    TRY(text_locate(&reader, add_hosts(line, &reading)));
  }
  return text_locate(&reader, finish(&reading));
}
