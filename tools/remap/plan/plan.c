/* remap plan */
#include "base/memory.h"
#include "graph_file/graph_file.h"
#include "tools/remap/output/document.h"
#include "tools/remap/output/label.h"
#include "tools/remap/output/page.h"
#include "tools/remap/output/terminal.h"

#include <math.h>
#include <string.h>

enum { ORDER_MOST_PRINTED = 256, LINE_WIDTH = 96 };

static int report_facts(const struct analysis *analysis, struct document *document)
{
  const bool same = analysis_keeps_algorithm(analysis);
  const struct column columns[] = {
      {"ranks", NULL, UNIT_COUNT},
      {"collective", NULL, UNIT_TEXT},
      {"bytes", NULL, UNIT_BYTES},
      {"predicted_seconds", "predicted as planned", UNIT_SECONDS},
      {"predicted_best_before_seconds", "predicted, best algorithm as launched", UNIT_SECONDS},
      {"predicted_saving_over_best", "saving over the best algorithm", UNIT_SHARE},
      {"predicted_before_seconds",
       same ? "predicted, same algorithm as launched" : "predicted as launched", UNIT_SECONDS},
      {"predicted_saving", same ? "saving with the same algorithm" : "predicted saving",
       UNIT_SHARE},
      {"mapping_seconds", "mapping time, measured", UNIT_SECONDS},
      {"hosts", "hosts", UNIT_COUNT},
      {"root", "root", UNIT_COUNT},
      {"segment_bytes", "longest message", UNIT_BYTES},
      {"mapper", "order by", UNIT_TEXT},
      {"algorithm", "algorithm", UNIT_TEXT},
      {"reason", "why", UNIT_TEXT},
      {"best_before_algorithm", "best algorithm as launched", UNIT_TEXT},
      {0}};
  const struct subject *subject = &analysis->subject;
  const struct outcome *before = &analysis->before->outcome, *after = &analysis->after->outcome;
  const struct outcome *best = &analysis->best_before;
  const bool call = subject->kind == SUBJECT_CALL;
  char title[512];
  analysis_format_title(analysis, sizeof title, title);
  AUTO(table_destroy) struct table facts = {.title = title, .columns = columns};
  TRY(TABLE_ADD(
      &facts, {.number = analysis->machine->ranks}, {.text = call ? subject->name : NULL},
      {.number = (double)subject->bytes}, {.number = after->seconds}, {.number = best->seconds},
      {.number = 1 - after->seconds / best->seconds}, {.number = before->seconds},
      {.number = 1 - after->seconds / before->seconds}, {.number = after->mapping_seconds},
      {.number = analysis->machine->hosts},
      {.number = call && collective_has_root(subject->collective) ? (double)subject->root : NAN},
      {.number = after->segment ? (double)after->segment : NAN},
      {.text = mapper_name(after->author)}, {.text = call ? after->algorithm : NULL},
      {.text = call ? after->reason : NULL}, {.text = best->order ? best->algorithm : NULL}));
  return document_begin(document, &facts);
}

/* Says why the time is what it is, which the sums of bytes do not. */
static int explain_limit(const struct analysis *analysis, const struct busiest_link links[2],
                         struct text_buffer *out)
{
  const struct busiest_link *before = &links[0], *after = &links[1];
  const double predicted = analysis->after->outcome.seconds;
  const bool limits = after->seconds >= predicted / 2;
  TRY(text_append(
      out,
      limits ? "The plan is limited by %s, which needs %s to %s %s"
             : "The plan is limited by latency and by the order of its steps; even %s "
               "needs only %s to %s %s",
      label_link(analysis->machine, after).text, format_quantity(after->seconds, UNIT_SECONDS).text,
      after->inward ? "take in" : "send", format_quantity(after->bytes, UNIT_BYTES).text));
  if (!limits || before->node < 0 || analysis->before == analysis->after)
    return text_append(out, ".");
  if (fabs(before->seconds - after->seconds) < 0.01 * after->seconds)
    return text_append(out, ". The busiest link as launched needs just as long, so bytes that are "
                            "saved elsewhere save little time.");
  return text_append(out, ". As launched, %s needs %s.", label_link(analysis->machine, before).text,
                     format_quantity(before->seconds, UNIT_SECONDS).text);
}

static int report_links(const struct analysis *analysis, struct document *document)
{
  static const struct column columns[] = {
      {"order", NULL, UNIT_TEXT},  {"link", NULL, UNIT_TEXT},       {"direction", NULL, UNIT_TEXT},
      {"bytes", NULL, UNIT_BYTES}, {"seconds", NULL, UNIT_SECONDS}, {0}};
  AUTO(table_destroy) struct table table = {.key = "busiest_links", .columns = columns};
  AUTO(text_buffer_destroy) struct text_buffer sentence = {0};
  struct busiest_link links[2];
  for (int i = 0; i < 2; i++) {
    const struct entry *entry = i ? analysis->after : analysis->before;
    TRY(flows_busiest_link(&entry->flows, &entry->planner, entry->outcome.order, &links[i]));
    if (links[i].node >= 0)
      TRY(TABLE_ADD(&table, {.text = i ? "planned" : "launched"},
                    {.text = label_link(analysis->machine, &links[i]).text},
                    {.text = links[i].inward ? "in" : "out"}, {.number = links[i].bytes},
                    {.number = links[i].seconds}));
  }
  if (links[1].node >= 0) {
    TRY(explain_limit(analysis, links, &sentence));
    document_add_summary(document, sentence.text);
  }
  if (document->json) {
    json_add_string(document->json, "limit", sentence.text);
    table_write_json(document->json, &table);
  }
  return 0;
}

static int report_levels(const struct analysis *analysis, struct document *document)
{
  static const struct column columns[] = {{"level", "level", UNIT_TEXT},
                                          {"before_bytes", "as launched", UNIT_BYTES},
                                          {"after_bytes", "as planned", UNIT_BYTES},
                                          {"bound_bytes", "lower bound", UNIT_BYTES},
                                          {"saving", "saving", UNIT_SHARE},
                                          {0}};
  AUTO(table_destroy)
  struct table table = {.key = "levels",
                        .title =
                            analysis_keeps_algorithm(analysis)
                                ? "Bytes that leave each level with the same algorithm, predicted"
                                : "Bytes that leave each level, predicted",
                        .columns = columns};
  const struct levels levels = levels_in_order(
      analysis->machine, analysis_is_native(analysis) ? 0 : machine_levels(analysis->machine));
  for (int i = 0; i < levels.count; i++) {
    const enum level level = levels.list[i];
    const double before = analysis->before->tally.bytes[level],
                 after = analysis->after->tally.bytes[level];
    TRY(TABLE_ADD(&table, {.text = level_name(level)}, {.number = before}, {.number = after},
                  {.number = analysis->bound.bytes[level]}, {.number = 1 - after / before}));
  }
  return document_add_table(document, &table);
}

static int report_mappers(const struct analysis *analysis, struct document *document)
{
  static const struct column columns[] = {
      {"mapper", "mapper", UNIT_TEXT},
      {"predicted_seconds", "predicted time", UNIT_SECONDS},
      {"off_host_bytes", "between hosts", UNIT_BYTES},
      {"cost", "bytes x distance", UNIT_NUMBER},
      {"cost_over_bound", "over the bound", UNIT_SHARE},
      {"mapping_seconds", "mapping time, measured", UNIT_SECONDS},
      {"other_algorithm", "gives way to", UNIT_TEXT},
      {0}};
  AUTO(table_destroy)
  struct table table = {.key = "mappers", .title = "Mappers", .columns = columns};
  for (enum mapper mapper = 0; mapper_row(mapper) && !analysis_is_native(analysis); mapper++) {
    const struct entry *entry = &analysis->entries[mapper];
    const struct outcome *outcome = &entry->outcome;
    const bool same = variant_equals(&outcome->variant, &analysis->after->outcome.variant);
    if (entry->present)
      TRY(TABLE_ADD(&table, {.text = mapper_name(mapper)}, {.number = outcome->seconds},
                    {.number = entry->tally.bytes[LEVEL_HOST]}, {.number = entry->tally.cost},
                    {.number = entry->tally.cost / analysis->bound.cost - 1},
                    {.number = outcome->mapping_seconds},
                    {.text = same ? NULL : outcome->algorithm}));
  }
  if (document->page && table.rows)
    page_add_table(document->page, &table);
  return document_add_table(document, &table);
}

static int report_order(const struct analysis *analysis, struct document *document)
{
  const int *order = analysis->after->outcome.order, ranks = analysis->machine->ranks;
  FILE *out = document->text;
  if (out) {
    const int width = 1 + snprintf(NULL, 0, "%d", ranks - 1);
    const int per_line = 1 << floor_log2((unsigned)(LINE_WIDTH / width));
    document_skip_line(document);
    fprintf(out, "%sThe rank at each position%s", ink(out, INK_BOLD), ink(out, INK_PLAIN));
    for (int position = 0; position < LESSER(ranks, ORDER_MOST_PRINTED); position++)
      fprintf(out, "%s%*d", position % per_line ? "" : "\n ", width, order[position]);
    if (ranks > ORDER_MOST_PRINTED)
      fprintf(out, "\n  ... and %d more, which `remap export --format order` gives",
              ranks - ORDER_MOST_PRINTED);
    fputc('\n', out);
  }
  document_add_numbers(document, "order", order, ranks);
  return document_add_hosts(document, analysis->machine);
}

/* Leaves *format as it is for a name without an extension. */
static int choose_graph_format(const char *path, enum graph_format *format)
{
  const char *extension = path ? strrchr(path, '.') : NULL;
  REQUIRE(!extension || strchr(extension, '/') || graph_format_of_name(path, format), ERROR_USAGE,
          "--dump-graph: '%.80s' names no format; end the name in .grf, .graph, .mtx or .csv",
          extension);
  return 0;
}

static int dump_graph(const struct analysis *analysis, enum graph_format format,
                      struct output *output, double *scale)
{
  AUTO(graph_destroy) struct graph graph = {0};
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  REQUIRE(!analysis_is_native(analysis), ERROR_USAGE,
          "--dump-graph: a native call has no known graph");
  REQUIRE(analysis->after->flows.edges <= (size_t)2 * GRAPH_FILE_MOST_ENTRIES, ERROR_ARG,
          "--dump-graph: %zu edges are too many to write", analysis->after->flows.edges);
  TRY(flows_complete(&analysis->subject, analysis->machine, &analysis->after->outcome,
                     &analysis->after->flows));
  TRY(flows_graph(&analysis->after->flows, &graph));
  TRY(graph_write(&graph, format, &text));
  *scale = graph_write_scale(&graph, format);
  fwrite(text.text, 1, text.length, output->stream);
  return output_commit(output);
}

static int report(struct analysis *analysis, double graph_scale, struct document *document)
{
  document->rates = analysis->machine->rates;
  TRY(report_facts(analysis, document));
  TRY(report_links(analysis, document));
  TRY(document_add_warnings(document, analysis->machine));
  if (analysis->after->outcome.warning)
    TRY(document_warn(document, "%s", analysis->after->outcome.warning));
  if (analysis->subject.graph.warning)
    TRY(document_warn(document, "%s", analysis->subject.graph.warning));
  if (graph_scale != 1)
    TRY(document_warn(
        document,
        "the dumped graph's weights are bytes times %.6g, rounded, to suit the integers "
        "of Scotch and METIS; .mtx and .csv keep the bytes",
        graph_scale));
  if (document->page)
    TRY(page_add_analysis(document->page, analysis));
  TRY(report_levels(analysis, document));
  TRY(report_mappers(analysis, document));
  TRY(report_order(analysis, document));
  return document_finish(document);
}

static int plan(struct invocation *invocation)
{
  enum graph_format format = GRAPH_SCOTCH;
  double scale = 1;
  AUTO(document_destroy) struct document document = {0};
  AUTO(output_destroy) struct output graph_file = {0};
  AUTO(subject_destroy) struct subject subject = {0};
  AUTO(machine_destroy) struct machine machine = {0};
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(analysis_destroy) struct analysis analysis = {0};
  /* Unless the caller sets it, it is the library that is planned for. */
  if (flag_text(invocation, "drop-in"))
    invocation->settings.origin[SETTING_ASSUME_PORTABLE] = ORIGIN_CALLER;
  TRY(document_open(invocation, &document));
  TRY(document_open_file(&document, invocation, "dump-graph", &graph_file));
  TRY(choose_graph_format(graph_file.path, &format));
  TRY(subject_read(invocation, &subject, &machine));
  TRY(policy_create(&invocation->settings, machine.ranks, NULL, NULL, &policy));
  TRY(analysis_create(&invocation->settings, &policy, &machine, &subject, true, &analysis));
  if (flag_text(invocation, "dump-graph"))
    TRY(dump_graph(&analysis, format, &graph_file, &scale));
  return report(&analysis, scale, &document);
}

const struct command plan_command = {
    .name = "plan",
    .summary = "What a placement costs a collective, a grid or a graph, and the best order",
    .synopsis = "[FLAGS] --collective NAME | --grid AxBxC | --graph FILE",
    .description =
        "Plans as the library would in a job on the described machine, with no launcher. Gives "
        "the\n"
        "algorithm and why, the order, the bytes that leave each level before and after beside a\n"
        "proven lower bound, the predicted time, and each mapper's result.\n",
    .examples =
        "  remap plan --topology 'pack:2 core:8 pu:1' --hosts 4 --map-by node \\\n"
        "             --collective allreduce --bytes 4M --algorithm ring --html plan.html\n"
        "  remap plan --network topology.conf --topology node.xml --grid 16x16x8 --periodic\n"
        "  remap plan --machine job.machine --graph traffic.mtx --json\n"
        "  remap plan --machine job.machine --collective bcast --algorithm binomial \\\n"
        "             --mapper file:order.map\n",
    .flags =
        (const struct flag[]){
            SUBJECT_FLAGS,
            {"drop-in", NULL, "Route the call as the drop-in would after its warm-up."},
            {"dump-graph", "FILE", "Write the graph as .grf, .graph, .mtx or .csv, by extension."},
            {"html", "FILE", HTML_HELP},
            {"json", NULL, JSON_HELP},
            {0}},
    .run = plan};
