/* remap tune */
#include "tools/remap/tune/tune.h"
#include "tools/remap/command.h"
#include "tools/remap/output/document.h"
#include "tools/remap/output/output.h"
#include "tools/remap/output/terminal.h"

#include "base/memory.h"
#include "mpi/agreement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SIZES "8,64,512,4K,32K,256K,2M,16M"
#define DEFAULT_FILE "remap.rules"

enum { DEFAULT_SECONDS = 60 };

static int read_collectives(const struct invocation *invocation, struct tune_request *request)
{
  AUTO(word_list_destroy) struct word_list names = {0};
  TRY(flag_list(invocation, "collectives", &names));
  bool all = false;
  for (size_t i = 0; i < names.count; i++) {
    enum collective collective = ALLREDUCE;
    if (text_equal(names.words[i], "all"))
      all = true;
    else
      TRY(as_usage(collective_find(names.words[i], &collective)));
    request->wanted[collective] = true;
  }
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
    request->wanted[collective] |=
        all || (!names.count && !collective_traits[collective].sizes_unknown);
  return 0;
}

static int add_size(const char *text, struct tune_request *request)
{
  size_t bytes = 0;
  REQUIRE(text_to_size(text, &bytes) && bytes && bytes <= BUFFER_MOST, ERROR_USAGE,
          "--sizes: '%.80s' is not a size from 1 to %dM", text, BUFFER_MOST >> 20);
  bytes = round_up(bytes, sizeof(double));
  int at = 0;
  while (at < request->size_count && request->sizes[at] < bytes)
    at++;
  if (at < request->size_count && request->sizes[at] == bytes)
    return 0;
  REQUIRE(request->size_count < SIZES_MOST, ERROR_USAGE, "--sizes: more than %d", SIZES_MOST);
  memmove(request->sizes + at + 1, request->sizes + at,
          (size_t)(request->size_count++ - at) * sizeof bytes);
  request->sizes[at] = bytes;
  return 0;
}

static int read_flags(const struct invocation *invocation, struct tune_request *request)
{
  AUTO(word_list_destroy) struct word_list sizes = {0};
  const char *time = flag_text(invocation, "time");
  TRY(read_collectives(invocation, request));
  TRY(flag_list(invocation, "sizes", &sizes));
  if (!sizes.count)
    TRY(word_list_split(&sizes, DEFAULT_SIZES));
  for (size_t i = 0; i < sizes.count; i++)
    TRY(add_size(sizes.words[i], request));
  request->for_drop_in = flag_text(invocation, "drop-in");
  request->seconds = DEFAULT_SECONDS;
  REQUIRE(!time || (text_to_seconds(time, &request->seconds) && request->seconds > 0), ERROR_USAGE,
          "--time: '%.80s' is not a number of seconds above 0", time);
  return 0;
}

/* The site's file is not a user's to change. */
static int choose_file(const struct invocation *invocation, const char **path)
{
  const struct settings *settings = &invocation->settings;
  *path = flag_text(invocation, "output");
  if (!*path && settings->origin[SETTING_RULES] > ORIGIN_SITE)
    *path = settings->text[SETTING_RULES];
  *path = *path ? *path : DEFAULT_FILE;
  REQUIRE(strcmp(*path, "-") != 0, ERROR_USAGE, "--output: rules go to a file, not to '-'");
  return 0;
}

static void warn_of_machine(const struct machine *machine)
{
  if (machine->described)
    terminal_warn("the machine is described, so its links are not real: these are the times of the "
                  "hardware that runs this job");
  if (machine->oversubscribed)
    terminal_warn("ranks share CPUs, so the times say little about a job whose ranks do not");
}

static const struct column fact_columns[] = {
    {"ranks", "ranks", UNIT_COUNT},    {"hosts", "hosts", UNIT_COUNT},
    {"machine", "machine", UNIT_TEXT}, {"seconds", "measured for", UNIT_SECONDS},
    {"file", NULL, UNIT_TEXT},         {0}};

static const struct column choice_columns[] = {
    {"collective", "collective", UNIT_TEXT},    {"bytes", "size", UNIT_BYTES},
    {"native_seconds", "native", UNIT_SECONDS}, {"auto_seconds", "auto", UNIT_SECONDS},
    {"chosen_seconds", "chosen", UNIT_SECONDS}, {"chosen", "algorithm", UNIT_TEXT},
    {"skipped", "not measured", UNIT_TEXT},     {0}};

static const struct column candidate_columns[] = {{"collective", NULL, UNIT_TEXT},
                                                  {"bytes", NULL, UNIT_BYTES},
                                                  {"algorithm", NULL, UNIT_TEXT},
                                                  {"seconds", NULL, UNIT_SECONDS},
                                                  {"samples", NULL, UNIT_COUNT},
                                                  {"stage", NULL, UNIT_TEXT},
                                                  {0}};

static int add_choice(const struct tuned_size *size, struct table *table)
{
  AUTO(text_buffer_destroy) struct text_buffer name = {0};
  const struct contest *contest = size->contest;
  if (contest)
    TRY(spec_write(&size->measured.rule.spec, &name));
  return TABLE_ADD(
      table, {.text = collective_name(size->measured.rule.collective)},
      {.number = (double)size->measured.bytes},
      {.number = contest && contest_native(contest) ? contest_native(contest)->least : NAN},
      {.number = contest ? contest->contenders->least : NAN},
      {.number = contest ? size->measured.seconds : NAN}, {.text = name.text},
      {.text = size->skipped});
}

static int add_candidates(const struct tuned_size *size, struct table *table)
{
  for (int i = 0; size->contest && i < size->contest->count; i++) {
    AUTO(text_buffer_destroy) struct text_buffer name = {0};
    const struct contender *it = &size->contest->contenders[i];
    TRY(spec_write(&it->spec, &name));
    TRY(TABLE_ADD(table, {.text = collective_name(size->measured.rule.collective)},
                  {.number = (double)size->measured.bytes}, {.text = name.text},
                  {.number = it->least}, {.number = it->tries},
                  {.text = it->is_running ? "final" : "heats"}));
  }
  return 0;
}

static int print_results(const struct tuning *tuning, struct document *document)
{
  const struct machine *machine = &tuning->comm->machine;
  AUTO(table_destroy) struct table facts = {.title = "Tuning", .columns = fact_columns};
  AUTO(table_destroy)
  struct table choices = {.key = "choices", .title = "Time for a call", .columns = choice_columns};
  AUTO(table_destroy) struct table candidates = {.key = "candidates", .columns = candidate_columns};
  TRY(TABLE_ADD(&facts, {.number = machine->ranks}, {.number = machine->hosts},
                {.text = machine->described ? "described" : "real"}, {.number = tuning->seconds},
                {.text = tuning->path}));
  for (int i = 0; i < tuning->count; i++) {
    TRY(add_choice(&tuning->sizes[i], &choices));
    TRY(add_candidates(&tuning->sizes[i], &candidates));
  }
  document->binding = machine->described ? NULL : "as launched";
  document->rates = machine->rates;
  TRY(document_begin(document, &facts));
  TRY(document_add_table(document, &choices));
  if (document->json)
    table_write_json(document->json, &candidates);
  return document_finish(document);
}

/* The results are shown even if they cannot be saved. */
static int conclude(const struct tuning *tuning, struct document *document)
{
  AUTO_FREE struct measured_rule *rules = NULL;
  int measured = 0;
  ALLOCATE(rules, tuning->count + 1);
  for (int i = 0; i < tuning->count; i++)
    if (tuning->sizes[i].contest)
      rules[measured++] = tuning->sizes[i].measured;
  TRY(print_results(tuning, document));
  REQUIRE(measured, ERROR_OTHER,
          "nothing was measured, and %s is unchanged; give more --time or smaller --sizes",
          tuning->path);
  TRY(rules_extend_file(tuning->path, rules, measured, tuning->comm->machine.described));
  if (document->text)
    printf("\nWrote %d rule%s to %s; set REMAP_RULES to that file.\n", measured,
           measured == 1 ? "" : "s", tuning->path);
  return 0;
}

/* All that can fail on one rank alone, before any time is spent. */
static int prepare(const struct invocation *invocation, int rank, struct tune_request *request,
                   struct tuning *tuning)
{
  int ranks = 0;
  TRY(read_flags(invocation, request));
  TRY(choose_file(invocation, &tuning->path));
  TRY_MPI(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
  REQUIRE(ranks > 1, ERROR_USAGE,
          "one rank has nothing to tune; start this as the application is started, such as "
          "`mpirun -n 64 remap tune`");
  if (rank == 0) {
    AUTO(output_destroy) struct output output = {0};
    TRY(output_open(tuning->path, &output));
    TRY(rules_check_extensible(tuning->path));
  }
  ALLOCATE(tuning->sizes, COLLECTIVE_COUNT * request->size_count);
  TRY(environment_export_flags(&invocation->settings));
  return environment_set("REMAP_RULES", ""); /* old rules must not steer the auto that is timed */
}

static void tuning_destroy(struct tuning *tuning)
{
  if (tuning->comm)
    comm_destroy(tuning->comm);
  free(tuning->sizes);
}

static int tune_job(const struct invocation *invocation, int rank)
{
  AUTO(tuning_destroy) struct tuning tuning = {0};
  struct tune_request request = {0};
  AUTO(document_destroy) struct document document = {0};
  TRY(ranks_agree(MPI_COMM_WORLD, document_open(invocation, &document)));
  TRY(ranks_agree(MPI_COMM_WORLD, prepare(invocation, rank, &request, &tuning)));
  TRY(comm_create(MPI_COMM_WORLD, MPI_INFO_NULL, &tuning.comm));
  if (rank == 0)
    warn_of_machine(&tuning.comm->machine);
  tune_measure(&request, &tuning);
  return rank == 0 ? conclude(&tuning, &document) : 0;
}

/* Only rank 0 fails, or a launcher might end it before it has told why. */
static int tune(struct invocation *invocation)
{
  int rank = 0;
  TRY_MPI(MPI_Init(NULL, NULL));
  TRY_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  const int error = tune_job(invocation, rank);
  MPI_Finalize();
  return rank == 0 ? error : 0;
}

static const struct flag flags[] = {
    {"output", "FILE", "The rules file (default: the rules setting, or " DEFAULT_FILE ")."},
    {"collectives", "LIST", "Names, or all (default: all whose ranks share a byte count)."},
    {"sizes", "LIST", "Bytes of the vector or of one block (default: " DEFAULT_SIZES ")."},
    {"time", "SECONDS", "How long to measure at most (default: 60)."},
    {"drop-in", NULL, "Leave out the calls that are not safe for the drop-in to take."},
    {"json", NULL, JSON_HELP},
    {0}};

const struct command tune_command = {
    .name = "tune",
    .summary = "Measure the algorithms here, and write rules",
    .synopsis = "[FLAGS]",
    .description =
        "Start this under the launcher, with the ranks placed as the application's are. It times\n"
        "the MPI library and each algorithm in the library's own trials, and\n"
        "puts rules for this number of ranks and hosts at the top of a rules file. Your own lines\n"
        "and the rules for other shapes stay.\n",
    .examples = "  mpirun -n 64 remap tune --output my.rules\n"
                "  srun -N 8 remap tune --collectives allreduce,bcast --sizes 8,4K,1M --time 20\n",
    .flags = flags,
    .run = tune};
