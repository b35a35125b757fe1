/* remap probe */
#include "base/memory.h"
#include "mpi/agreement.h"
#include "tools/remap/output/document.h"
#include "tools/remap/output/terminal.h"
#include "topo/live/discover.h"
#include "topo/live/measure.h"

#include <math.h>
#include <string.h>

#define DEFAULT_FILE "remap.network"

enum { DEFAULT_SECONDS = 120 };

/* Starts zeroed, and must not move. */
struct session {
  int rank;
  struct probe_options options;
  struct progress_bar bar;
  struct document document;
  struct output file;
  struct machine machine;
  struct finding finding;
};

static void session_destroy(struct session *session)
{
  document_destroy(&session->document);
  output_destroy(&session->file);
  machine_destroy(&session->machine);
  finding_destroy(&session->finding);
}

static void show_progress(void *bar, double share)
{
  progress_bar_update(bar, share);
}

/* All that can fail on one rank alone, before any time is spent. */
static int prepare(const struct invocation *invocation, struct session *session)
{
  const char *time = flag_text(invocation, "time");
  double *seconds = &session->options.seconds;
  session->options = (struct probe_options){
      .seconds = DEFAULT_SECONDS, .progress = show_progress, .context = &session->bar};
  REQUIRE(!time || (text_to_seconds(time, seconds) && *seconds > 0), ERROR_USAGE,
          "--time: '%.80s' is not a number of seconds above 0", time);
  for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
    REQUIRE(invocation->settings.origin[setting] != ORIGIN_CALLER, ERROR_USAGE,
            "--%s has no bearing on what is measured", setting_name(setting));
  if (session->rank > 0)
    return 0;
  TRY(document_open(invocation, &session->document));
  return flag_text(invocation, "output")
             ? document_open_file(&session->document, invocation, "output", &session->file)
             : output_open(DEFAULT_FILE, &session->file);
}

static int add_groups(const struct network *network, struct table *table)
{
  for (int index = 0; index < network->switch_names.count; index++) {
    AUTO(text_buffer_destroy) struct text_buffer names = {0};
    const int parent = network->switches[index].link.parent;
    int count = 0;
    for (int host = 0; host < network->hosts.count; host++)
      if (network->places[host].uplink == index)
        TRY(text_append(&names, "%s%s", count++ ? "," : "", names_at(&network->hosts, host)));
    if (count > 0)
      TRY(TABLE_ADD(table, {.text = names_at(&network->switch_names, index)},
                    {.text = parent < 0 ? NULL : names_at(&network->switch_names, parent)},
                    {.number = count}, {.text = names.text}));
  }
  return 0;
}

static struct cell rate_cell(const struct network *network, enum rate_kind kind)
{
  return (struct cell){.number =
                           rate_is_learnt(network->rates[kind]) ? network->rates[kind].value : NAN};
}

static int report(struct session *session)
{
  static const char *const verdicts[] = {[VERDICT_UNSURE] = "unsure",
                                         [VERDICT_FLAT] = "flat",
                                         [VERDICT_GROUPS] = "groups",
                                         [VERDICT_ORDER] = "mesh"};
  static const struct column fact_columns[] = {
      {"hosts", "hosts", UNIT_COUNT},
      {"verdict", "verdict", UNIT_TEXT},
      {"evidence", "because", UNIT_TEXT},
      {"link_bandwidth", "a host's link", UNIT_RATE},
      {"uplink_bandwidth", "a group's uplinks", UNIT_RATE},
      {"link_latency", "latency of a link", UNIT_SECONDS},
      {"message_overhead", "overhead of a message", UNIT_SECONDS},
      {"rounds", "rounds", UNIT_COUNT},
      {"pairs", "pairs measured", UNIT_COUNT},
      {"seconds", "measured for", UNIT_SECONDS},
      {"file", "written to", UNIT_TEXT},
      {0}};
  static const struct column group_columns[] = {{"group", "group", UNIT_TEXT},
                                                {"parent", "under", UNIT_TEXT},
                                                {"hosts", "hosts", UNIT_COUNT},
                                                {"names", "names", UNIT_TEXT},
                                                {0}};
  const struct finding *finding = &session->finding;
  const struct network *network = &finding->network;
  AUTO(table_destroy) struct table facts = {.title = "The network", .columns = fact_columns};
  AUTO(table_destroy)
  struct table groups = {.key = "groups", .title = "Groups", .columns = group_columns};
  TRY(TABLE_ADD(&facts, {.number = session->machine.hosts}, {.text = verdicts[finding->verdict]},
                {.text = finding->evidence}, rate_cell(network, RATE_LINK_BANDWIDTH),
                rate_cell(network, RATE_UPLINK_BANDWIDTH), rate_cell(network, RATE_LINK_LATENCY),
                rate_cell(network, RATE_MESSAGE_OVERHEAD), {.number = finding->rounds},
                {.number = (double)finding->pairs}, {.number = finding->seconds},
                {.text = finding->verdict == VERDICT_UNSURE ? NULL : session->file.path}));
  TRY(add_groups(network, &groups));
  session->document.binding = "as launched";
  TRY(document_begin(&session->document, &facts));
  TRY(document_add_table(&session->document, &groups));
  return document_finish(&session->document);
}

static int conclude(struct session *session)
{
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  const struct finding *finding = &session->finding;
  if (finding->verdict != VERDICT_UNSURE) {
    TRY(network_write(&finding->network, &text));
    fwrite(text.text, 1, text.length, session->file.stream);
    TRY(output_commit(&session->file));
  }
  TRY(report(session));
  REQUIRE(finding->verdict != VERDICT_UNSURE, ERROR_OTHER,
          "the probe is unsure, and wrote no file: %s", finding->evidence);
  return 0;
}

static bool leads_its_host(const struct machine *machine, int rank)
{
  int lowest = 0;
  while (machine->host_of[lowest] != machine->host_of[rank])
    lowest++;
  return lowest == rank;
}

/* The real machine, whatever the environment and the site describe. */
static int probe_job(const struct invocation *invocation, struct session *session)
{
  AUTO(settings_destroy) struct settings defaults = {0};
  TRY_MPI(PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  TRY(ranks_agree(MPI_COMM_WORLD, prepare(invocation, session)));
  TRY(ranks_agree(MPI_COMM_WORLD, settings_create(&defaults)));
  TRY(machine_discover(MPI_COMM_WORLD, &defaults, &session->machine));
  REQUIRE(session->machine.hosts > 1, ERROR_USAGE,
          "one host has no network to measure; start a rank on each of several, such as with "
          "`srun -N 16 remap probe`");
  session->bar = progress_bar_start("Probing", 1);
  session->bar.launched = true;
  const int error = ranks_probe(MPI_COMM_WORLD, leads_its_host(&session->machine, session->rank),
                                &session->options, &session->machine, &session->finding);
  progress_bar_finish(&session->bar);
  return error || session->rank > 0 ? error : conclude(session);
}

/* Only rank 0 fails, or a launcher might end it before it has told why. */
static int probe(struct invocation *invocation)
{
  AUTO(session_destroy) struct session session = {0};
  TRY_MPI(PMPI_Init(NULL, NULL));
  TRY_MPI(PMPI_Comm_rank(MPI_COMM_WORLD, &session.rank));
  const int error = probe_job(invocation, &session);
  PMPI_Finalize();
  return session.rank == 0 ? error : 0;
}

const struct command probe_command = {
    .name = "probe",
    .summary = "Measure the network, and write a network file",
    .synopsis = "[FLAGS]",
    .description =
        "Start this under the launcher, with one rank or more on each host. It times short\n"
        "messages and streams between pairs of hosts, finds their groups or their order in a\n"
        "torus and the links' rates, and writes a file for the network setting. If it is unsure,\n"
        "it says why and writes nothing.\n",
    .examples = "  mpirun remap probe --output job.network\n"
                "  remap show --network job.network --hosts 4\n",
    .flags =
        (const struct flag[]){{"output", "FILE", "The network file (default: " DEFAULT_FILE ")."},
                              {"time", "SECONDS", "How long to measure at most (default: 120)."},
                              {"json", NULL, JSON_HELP},
                              {0}},
    .flags_only = true,
    .run = probe};
