/* remap show */
#include "base/memory.h"
#include "mpi/error.h"
#include "mpi/shared_settings.h"
#include "tools/remap/output/document.h"
#include "tools/remap/output/label.h"
#include "tools/remap/output/page.h"
#include "tools/remap/output/terminal.h"
#include "topo/live/discover.h"
#include "topo/saved.h"

#include <math.h>
#include <stdlib.h>

/* Beyond these, the matrix takes --distances. */
enum { TEXT_MATRIX_RANKS = 32, JSON_MATRIX_RANKS = 256 };

static int discover_in_world(const struct settings *settings, struct machine *machine)
{
  TRY_MPI(PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  TRY(ranks_compare_settings(MPI_COMM_WORLD, settings));
  return machine_discover(MPI_COMM_WORLD, settings, machine);
}

/* Only rank 0 reports, errors too: were another rank to fail first, the launcher might end rank 0
 * before it had said why. */
static int discover(const struct settings *settings, struct machine *machine, bool *reports)
{
  int rank = 0;
  TRY_MPI(PMPI_Init(NULL, NULL));
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int error = discover_in_world(settings, machine);
  PMPI_Finalize();
  *reports = rank == 0;
  return *reports ? error : 0;
}

static int report_facts(const struct machine *machine, struct document *document)
{
  static const struct column columns[] = {{"ranks", "ranks", UNIT_COUNT},
                                          {"hosts", "hosts", UNIT_COUNT},
                                          {"leaf_switches", "leaf switches", UNIT_COUNT},
                                          {"machine", "machine", UNIT_TEXT},
                                          {0}};
  AUTO(table_destroy) struct table facts = {.title = "Where the ranks are", .columns = columns};
  int leaves = 0;
  for (int node = 0; node < machine->node_count; node++)
    leaves += (machine_node(machine, node).levels & LEVEL_BIT(LEVEL_SWITCH)) != 0;
  TRY(TABLE_ADD(&facts, {.number = machine->ranks}, {.number = machine->hosts},
                {.number = leaves ? (double)leaves : NAN},
                {.text = machine->described ? "described" : "real"}));
  return document_begin(document, &facts);
}

static int report_tree(const struct machine *machine, struct document *document)
{
  static const struct column columns[] = {{"parent", NULL, UNIT_COUNT},
                                          {"label", NULL, UNIT_TEXT},
                                          {"ranks", NULL, UNIT_COUNT},
                                          {"rank", NULL, UNIT_COUNT},
                                          {0}};
  AUTO(table_destroy) struct table table = {.key = "tree", .columns = columns};
  document_skip_line(document);
  for (int node = 0; node < machine->node_count; node++) {
    const struct machine_node it = machine_node(machine, node);
    const struct node_label label = label_node(machine, node);
    const bool leaf = it.ranks == 1;
    if (document->json)
      TRY(TABLE_ADD(&table, {.number = node ? (double)it.parent : NAN}, {.text = label.text},
                    {.number = it.ranks},
                    {.number = leaf ? (double)machine->rank_at[it.first_leaf_index] : NAN}));
    if (!document->text)
      continue;
    fprintf(document->text, "%*s%s", 2 * it.depth, "", leaf ? "" : ink(document->text, INK_BOLD));
    print_clean(document->text, label.text);
    if (!leaf)
      fprintf(document->text, "%s (%d ranks)", ink(document->text, INK_PLAIN), it.ranks);
    fputc('\n', document->text);
  }
  if (document->json)
    table_write_json(document->json, &table);
  return 0;
}

static int report_places(const struct machine *machine, struct document *document)
{
  static const struct column columns[] = {{"rank", "rank", UNIT_COUNT},
                                          {"place", "place", UNIT_TEXT},
                                          {"nic", "NIC", UNIT_TEXT},
                                          {"gpus", "nearest GPUs", UNIT_TEXT},
                                          {0}};
  AUTO(table_destroy) struct table table = {.key = "places", .title = "Places", .columns = columns};
  for (int rank = 0; rank < machine->ranks && (document->page || document->json); rank++) {
    struct node_label place;
    machine_format_place(machine, rank, sizeof place.text, place.text);
    const struct device_label nic = label_nic(machine, rank), gpus = label_gpus(machine, rank);
    TRY(TABLE_ADD(&table, {.number = rank}, {.text = place.text},
                  {.text = *nic.text ? nic.text : NULL}, {.text = *gpus.text ? gpus.text : NULL}));
  }
  if (document->page) {
    card_begin(document->page, false, table.title, NULL);
    table_print_html(document->page, &table);
    card_end(document->page);
  }
  if (document->json)
    table_write_json(document->json, &table);
  return document_add_hosts(document, machine);
}

/* With a `width` of 0, as CSV. */
static void print_matrix(FILE *out, const struct machine *machine, int width)
{
  const char separator = width ? ' ' : ',';
  for (int from = -1; from < machine->ranks; from++) {
    if (from < 0)
      fprintf(out, "%*s", width + 2, "rank");
    else
      fprintf(out, "%*d", width ? width + 2 : 0, from);
    for (int to = 0; to < machine->ranks; to++)
      fprintf(out, "%c%*d", separator, width, from < 0 ? to : machine_distance(machine, from, to));
    fputc('\n', out);
  }
}

static int report_distances(const struct machine *machine, bool wanted, struct document *document)
{
  const int ranks = machine->ranks;
  AUTO_FREE int *row = NULL;
  if (document->csv)
    print_matrix(document->csv, machine, 0);
  if (document->text) {
    fprintf(document->text, "\n%sDistances%s\n", ink(document->text, INK_BOLD),
            ink(document->text, INK_PLAIN));
    const int farthest =
        machine_distance(machine, machine->rank_at[0], machine->rank_at[ranks - 1]);
    if (wanted || ranks <= TEXT_MATRIX_RANKS)
      print_matrix(document->text, machine, GREATER(farthest, ranks) < 1000 ? 3 : 5);
    else
      fprintf(document->text, "  --distances or --csv prints the %d by %d matrix\n", ranks, ranks);
  }
  if (!document->json || (!wanted && ranks > JSON_MATRIX_RANKS))
    return 0;
  ALLOCATE(row, ranks);
  json_open(document->json, "distances", '[');
  for (int from = 0; from < ranks; from++) {
    for (int to = 0; to < ranks; to++)
      row[to] = machine_distance(machine, from, to);
    document_add_numbers(document, NULL, row, ranks);
  }
  json_close(document->json, ']');
  return 0;
}

static int save(const struct machine *machine, struct output *file)
{
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  TRY(machine_write(machine, &text));
  fwrite(text.text, 1, text.length, file->stream);
  return output_commit(file);
}

static int report(const struct invocation *invocation, const struct machine *machine)
{
  AUTO(document_destroy) struct document document = {0};
  AUTO(output_destroy) struct output file = {0};
  TRY(document_open(invocation, &document));
  TRY(document_open_file(&document, invocation, "save", &file));
  if (flag_text(invocation, "save"))
    TRY(save(machine, &file));
  document.binding = machine->described ? NULL : "as launched";
  TRY(report_facts(machine, &document));
  TRY(document_add_network(&document, machine));
  TRY(report_tree(machine, &document));
  TRY(report_distances(machine, flag_text(invocation, "distances"), &document));
  TRY(document_add_warnings(&document, machine));
  if (document.page) {
    TRY(page_add_machine(document.page, machine, NULL));
    TRY(page_add_distances(document.page, machine));
  }
  TRY(report_places(machine, &document));
  return document_finish(&document);
}

static int show(struct invocation *invocation)
{
  AUTO(machine_destroy) struct machine machine = {0};
  const bool live = flag_text(invocation, "live");
  bool reports = true;
  int ranks = 0;
  TRY(flag_ranks(invocation, &ranks));
  REQUIRE(!live || !ranks, ERROR_USAGE, "--live takes the number of ranks from the launcher");
  if (live || (!ranks && environment_is_launched()))
    TRY(discover(&invocation->settings, &machine, &reports));
  else
    TRY(machine_from_settings(&invocation->settings, ranks, &machine));
  return reports ? report(invocation, &machine) : 0;
}

const struct command show_command = {
    .name = "show",
    .summary = "Where the ranks of a job, or of a described machine, are",
    .synopsis = "[FLAGS]",
    .description =
        "Prints the machine's tree with each rank's place, the distances between ranks, and\n"
        "warnings about the placement. Under a launcher it shows that job; otherwise, or with\n"
        "--ranks, the machine that the settings describe.\n",
    .examples = "  mpirun remap show --save job.machine\n"
                "  remap show --machine job.machine --html job.html\n"
                "  remap show --topology 'pack:2 core:4 pu:1' --hosts 2 --map-by package --csv\n",
    .flags =
        (const struct flag[]){RANKS_FLAG,
                              {"live", NULL, "Call MPI_Init even if no launcher is recognised."},
                              {"save", "FILE", "Save the machine and placement, for --machine."},
                              {"distances", NULL, "Include the matrix, however large it is."},
                              {"csv", NULL, "Print the matrix alone, as CSV."},
                              {"html", "FILE", HTML_HELP},
                              {"json", NULL, JSON_HELP},
                              {0}},
    .run = show};
