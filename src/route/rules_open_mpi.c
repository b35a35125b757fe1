/* Open MPI's classic coll_tuned_dynamic_rules_filename files: a stream of numbers that lists
 * collectives, for each the sizes of communicators, and for each of those the sizes of messages.
 * Open MPI walks each list until it meets a size above the call's, and takes the entry before. So
 * an entry holds from the greatest size so far upwards, and a later one wins over an earlier. */
#include "route/rules.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <limits.h>
#include <string.h>

#define VERSION_PREFIX "rule-file-version-"

enum { NEWEST_VERSION = 2, COLLECTIVE_IDS = 22, ALGORITHM_IDS_MOST = 9, ASSUMED_ELEMENT = 8 };

/* What Open MPI takes for the size of a call. */
enum measure {
  MEASURE_OURS,
  MEASURE_TOTAL,   /* our bytes times the ranks */
  MEASURE_ELEMENTS /* one element's bytes times the ranks, whatever the count */
};

struct counterpart {
  enum collective collective;
  enum measure measure;
  const char *algorithms[ALGORITHM_IDS_MOST + 1]; /* from id 1 up to a NULL; "auto" if we lack it */
};

/* By Open MPI's id. It has no algorithms for the ids left out, and ignores their rules. */
// clang-format off
static const struct counterpart counterparts[COLLECTIVE_IDS] = {
  [0]  = {ALLGATHER,      MEASURE_TOTAL,    {"auto", "bruck", "recursive-doubling", "ring", "ring", "recursive-doubling", "circulant", "auto"}},
  [1]  = {ALLGATHERV,     MEASURE_OURS,     {"auto", "bruck", "ring", "ring", "recursive-doubling", "circulant"}},
  [2]  = {ALLREDUCE,      MEASURE_OURS,     {"auto", "multilevel-tree", "recursive-doubling", "ring", "ring", "rsa", "auto"}},
  [3]  = {ALLTOALL,       MEASURE_TOTAL,    {"pairwise", "pairwise", "bruck", "pairwise", "pairwise"}},
  [4]  = {ALLTOALLV,      MEASURE_OURS,     {"pairwise", "pairwise"}},
  [6]  = {BARRIER,        MEASURE_OURS,     {"auto", "auto", "dissemination", "dissemination", "dissemination", "auto"}},
  [7]  = {BCAST,          MEASURE_OURS,     {"auto", "chain", "chain", "binary", "binary", "binomial", "knomial", "scatter-recursive-doubling", "scatter-allgather"}},
  [8]  = {EXSCAN,         MEASURE_ELEMENTS, {"chain", "recursive-doubling"}},
  [9]  = {GATHER,         MEASURE_TOTAL,    {"linear", "binomial", "linear-sync"}},
  [11] = {REDUCE,         MEASURE_OURS,     {"auto", "chain", "chain", "binary", "binomial", "ordered", "rsg", "knomial"}},
  [12] = {REDUCE_SCATTER, MEASURE_TOTAL,    {"auto", "recursive-halving", "ring", "recursive-halving"}},
  [13] = {REDUCE_SCATTER_BLOCK, MEASURE_TOTAL, {"auto", "recursive-halving", "recursive-halving", "recursive-halving"}},
  [14] = {SCAN,           MEASURE_ELEMENTS, {"chain", "recursive-doubling"}},
  [15] = {SCATTER,        MEASURE_TOTAL,    {"linear", "binomial", "linear"}},
};
// clang-format on

/* The ids of the algorithms that heed a parameter. */
enum { SEGMENTED_RING = 5, WINDOWED_ALLTOALL = 4, FIRST_SCATTERING_BCAST = 8, RABENSEIFNER = 7 };

struct stream {
  struct text_reader *reader;
  char *rest; /* of the current line */
  int version;
  int ranks;
  struct rules *rules;
  struct miscount {
    const char *what; /* NULL until the lines first disagree with a count */
    int line, announced;
    bool more;
    int found;
  } miscount;
};

/* One line of a list of message sizes. */
struct entry {
  long long size, algorithm, fanout, segment, requests;
};

static bool line_goes_on(struct stream *stream)
{
  while (text_is_blank(*stream->rest) || *stream->rest == ',')
    stream->rest++;
  return *stream->rest && *stream->rest != '#';
}

static bool file_goes_on(struct stream *stream)
{
  while (!line_goes_on(stream)) {
    char *line = text_next_line(stream->reader);
    if (!line)
      return false;
    stream->rest = line;
  }
  return true;
}

static int read_number(struct stream *stream, const char *what, long long most, long long *value)
{
  TEXT_REQUIRE(stream->reader, file_goes_on(stream),
               "the file ends where %s should follow; check the counts above", what);
  const size_t length = strcspn(stream->rest, " \t,#");
  const char *end = stream->rest;
  TEXT_REQUIRE(stream->reader, text_scan_integer(&end, most, value) && end == stream->rest + length,
               "expected %s, from 0 to %lld, not '%.*s'", what, most, (int)LESSER(length, 40),
               stream->rest);
  stream->rest += length;
  return 0;
}

/* Open MPI ignores line ends, so a wrong count shows only further down. People write one entry on
 * each line, which tells where the fault began. */
static void suspect(struct stream *stream, struct miscount miscount)
{
  if (!stream->miscount.what)
    stream->miscount = miscount;
}

/* On the next line that has any. */
static int count_numbers_ahead(struct stream *stream)
{
  int count = 0;
  for (const char *at = file_goes_on(stream) ? stream->rest : ""; *at && *at != '#'; count++) {
    at += strcspn(at, " \t,#");
    at += strspn(at, " \t,");
  }
  return count;
}

static int read_entry(struct stream *stream, struct entry *entry)
{
  TRY(read_number(stream, "a message size", LLONG_MAX, &entry->size));
  TRY(read_number(stream, "an algorithm's id", INT_MAX, &entry->algorithm));
  TRY(read_number(stream, "a fan-out", INT_MAX, &entry->fanout));
  TRY(read_number(stream, "a segment size", INT_MAX, &entry->segment));
  if (stream->version > 1 && line_goes_on(stream))
    TRY(read_number(stream, "a number of requests", INT_MAX, &entry->requests));
  return 0;
}

static bool heeds_segment(enum collective collective, long long id)
{
  return (collective == ALLREDUCE && id == SEGMENTED_RING) ||
         (collective == BCAST && id < FIRST_SCATTERING_BCAST) ||
         (collective == REDUCE && id != RABENSEIFNER);
}

static int convert_spec(const struct counterpart *ours, const struct entry *entry,
                        struct algorithm_spec *spec)
{
  int ids = 0;
  while (ours->algorithms[ids])
    ids++;
  REQUIRE(entry->algorithm <= ids, ERROR_INFO_VALUE,
          "Open MPI has no algorithm %lld for %s; valid ids: 0 to %d", entry->algorithm,
          collective_name(ours->collective), ids);
  const char *name = entry->algorithm ? ours->algorithms[entry->algorithm - 1] : "auto";
  TRY(spec_parse(ours->collective, name, spec));
  if (spec->algorithm && heeds_segment(ours->collective, entry->algorithm))
    spec->segment = (size_t)entry->segment;
  if (text_equal(name, "knomial") && entry->fanout >= 2)
    spec->radix = (int)LESSER(entry->fanout, SPEC_RADIX_MOST);
  if (ours->collective == ALLTOALL && entry->algorithm == WINDOWED_ALLTOALL && entry->requests)
    spec->radix = (int)LESSER(GREATER(entry->requests, 2), SPEC_RADIX_MOST);
  return 0;
}

/* `size` is Open MPI's, from which the entry holds. */
static int add_entry(const struct stream *stream, const struct counterpart *ours, size_t ranks,
                     size_t size, const struct entry *entry)
{
  if (!ours->algorithms[0])
    return 0;
  struct rule rule = {
      .collective = ours->collective, .ranks = RANGE_FROM(ranks), .hosts = RANGE_FROM(0)};
  TRY(text_locate(stream->reader, convert_spec(ours, entry, &rule.spec)));
  if (ours->measure != MEASURE_OURS)
    size = DIVIDE_UP(size, (size_t)stream->ranks);
  if (ours->measure == MEASURE_ELEMENTS && size > ASSUMED_ELEMENT)
    return 0;
  rule.bytes = RANGE_FROM(ours->measure == MEASURE_ELEMENTS ? 0 : size);
  return rules_add(stream->reader, rule, stream->rules);
}

static int read_messages(struct stream *stream, const struct counterpart *ours, size_t ranks)
{
  long long count = 0, greatest = 0;
  TRY(read_number(stream, "a number of message sizes", RULES_MOST, &count));
  if (count == 0)
    return add_entry(stream, ours, ranks, 0, &(struct entry){0});
  struct miscount miscount = {"message size", stream->reader->line, (int)count, false, 0};
  bool by_lines = true;
  for (int i = 0; i < count; i++, miscount.found++) {
    struct entry entry = {0};
    const int numbers = count_numbers_ahead(stream);
    if (by_lines && i > 0 && numbers <= 2)
      suspect(stream, miscount);
    by_lines &= numbers == 4 || numbers == 5;
    TRY(read_entry(stream, &entry));
    TEXT_REQUIRE(stream->reader, i > 0 || entry.size == 0,
                 "the first message size is %lld, and Open MPI's format needs 0", entry.size);
    greatest = GREATER(greatest, entry.size);
    TRY(add_entry(stream, ours, ranks, (size_t)greatest, &entry));
  }
  miscount.more = true;
  if (by_lines && count_numbers_ahead(stream) == 4)
    suspect(stream, miscount);
  return 0;
}

static int read_collective(struct stream *stream)
{
  long long id = 0, count = 0, greatest = 0;
  TRY(read_number(stream, "a collective's id", COLLECTIVE_IDS - 1, &id));
  TRY(read_number(stream, "a number of communicator sizes", RULES_MOST, &count));
  for (int i = 0, line = stream->reader->line; i < count; i++) {
    long long size = 0;
    if (!file_goes_on(stream))
      suspect(stream, (struct miscount){"communicator size", line, (int)count, false, i});
    TRY(read_number(stream, "a communicator size", INT_MAX, &size));
    greatest = GREATER(greatest, size);
    /* The first also serves communicators that are smaller than it says. */
    TRY(read_messages(stream, &counterparts[id], i > 0 ? (size_t)greatest : 0));
  }
  return 0;
}

static int read_version(struct stream *stream)
{
  long long version = 1;
  if (text_after(stream->rest, VERSION_PREFIX)) {
    stream->rest += strlen(VERSION_PREFIX);
    TRY(read_number(stream, "a version", INT_MAX, &version));
  }
  TEXT_REQUIRE(stream->reader, version <= NEWEST_VERSION,
               "its format, Open MPI's version %lld, is newer than this remap reads (%d)", version,
               NEWEST_VERSION);
  stream->version = (int)version;
  return 0;
}

static void reverse(struct rules *rules)
{
  for (size_t i = 0; i < rules->count / 2; i++) {
    const struct rule rule = rules->items[i];
    rules->items[i] = rules->items[rules->count - 1 - i];
    rules->items[rules->count - 1 - i] = rule;
  }
}

static int read_collectives(struct stream *stream)
{
  long long count = 0;
  TRY(read_number(stream, "a number of collectives", COLLECTIVE_IDS, &count));
  for (int i = 0, line = stream->reader->line; i < count; i++) {
    if (!file_goes_on(stream))
      suspect(stream, (struct miscount){"collective", line, (int)count, false, i});
    TRY(read_collective(stream));
  }
  TEXT_REQUIRE(stream->reader, !file_goes_on(stream),
               "'%.40s' is more than the counts above announce%s", stream->rest,
               stream->version > 1 ? "" : "; a fifth column needs " VERSION_PREFIX "2");
  return 0;
}

bool rules_are_open_mpi(const char *first_line)
{
  return text_is_digit(*first_line) || text_after(first_line, VERSION_PREFIX);
}

int rules_parse_open_mpi(struct text_reader *reader, char *first_line, int ranks,
                         struct rules *rules)
{
  struct stream stream = {.reader = reader, .ranks = ranks, .rules = rules};
  stream.rest = first_line;
  TRY(read_version(&stream));
  const int error = read_collectives(&stream);
  const struct miscount *it = &stream.miscount;
  if (error == ERROR_INFO_VALUE && it->what) {
    reader->line = it->line;
    return TEXT_FAILURE(reader, "this line announces %d %s%s, but the list has %s%d", it->announced,
                        it->what, text_plural(it->announced), it->more ? "more than " : "only ",
                        it->found);
  }
  TRY(error);
  reverse(rules);
  return 0;
}
