/* remap sweep */
#include "tools/remap/sweep/sweep.h"

#include "base/memory.h"
#include "tools/remap/output/label.h"
#include "tools/remap/output/terminal.h"

#include <math.h>
#include <string.h>

static int predict(const struct sweep *sweep, struct point at, struct planner *planner,
                   struct planner *given)
{
  const struct machine *machine = planner->cache.machine;
  AUTO(outcome_destroy) struct outcome outcome = {0};
  AUTO(flows_destroy) struct flows flows = {0};
  struct subject subject;
  TRY(sweep_subject(sweep, at, &subject));
  TRY(subject_check(&subject, machine));
  TRY(planner_plan(given, &subject, &outcome));
  const double given_seconds = outcome.seconds;
  TRY(planner_plan(planner, &subject, &outcome));
  sweep_note_warning(sweep->warnings, at.placing, outcome.warning);
  TRY(flows_create(&subject, machine, &outcome, &flows));
  const struct tally tally = flows_tally(&flows, machine, outcome.order);
  const unsigned levels = isnan(outcome.seconds) ? 0 : machine_levels(machine);
  struct result *result = sweep_result(sweep, at);
  *result = (struct result){
      .author = outcome.author,
      .ranks = machine->ranks,
      .hosts = machine->hosts,
      .predicted = outcome.seconds,
      .given = given_seconds,
      .off_host = levels & LEVEL_BIT(LEVEL_HOST) ? tally.bytes[LEVEL_HOST] : NAN,
      .off_switch = levels & LEVEL_BIT(LEVEL_SWITCH) ? tally.bytes[LEVEL_SWITCH] : NAN,
      .measured = NAN,
      .simulated = NAN};
  memcpy(result->ran, outcome.algorithm, sizeof result->ran);
  struct busiest_link link;
  TRY(flows_busiest_link(&flows, planner, outcome.order, &link));
  if (link.node < 0)
    return 0;
  result->busiest_link = memory_copy_text(label_link(machine, &link).text);
  return result->busiest_link ? 0 : ERROR_NO_MEM;
}

struct progress {
  struct progress_bar bar;
  double done;
};

static int predict_mapper(const struct sweep *sweep, struct point at, const struct machine *machine,
                          struct planner *given, struct progress *progress)
{
  AUTO(settings_destroy) struct settings settings = {0};
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(planner_destroy) struct planner own = {0};
  TRY(sweep_settings(sweep, at, &settings));
  TRY(policy_create(&settings, machine->ranks, NULL, NULL, &policy));
  planner_init(&settings, &policy, machine, policy.mapper, &own);
  for (at.method = 0; at.method < sweep->method_count; at.method++)
    for (at.size = 0; at.size < sweep->size_count; at.size++) {
      TRY(predict(sweep, at, policy.mapper == MAPPER_NONE ? given : &own, given));
      progress_bar_update(&progress->bar, ++progress->done);
    }
  return 0;
}

static int predict_placing(struct sweep *sweep, struct point at, struct progress *progress)
{
  AUTO(settings_destroy) struct settings settings = {0};
  AUTO(machine_destroy) struct machine machine = {0};
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(planner_destroy) struct planner given = {0};
  TRY(sweep_settings(sweep, at, &settings));
  TRY(sweep_machine(sweep, at, &machine));
  TRY(policy_create(&settings, machine.ranks, NULL, NULL, &policy));
  memcpy(sweep->rates, machine.rates, sizeof sweep->rates);
  for (int note = 0; note < NOTE_COUNT; note++)
    sweep_note_warning(sweep->warnings, at.placing, machine.notes[note]);
  sweep_note_warning(sweep->warnings, at.placing, sweep->subject->graph.warning);
  planner_init(&settings, &policy, &machine, MAPPER_NONE, &given);
  for (at.mapper = 0; at.mapper < sweep->mappers.count; at.mapper++)
    TRY(predict_mapper(sweep, at, &machine, &given, progress));
  return 0;
}

static int predict_all(struct sweep *sweep)
{
  struct progress progress = {.bar = progress_bar_start("Planning", (double)sweep_count(sweep))};
  int error = 0;
  for (size_t placing = 0; placing < sweep->placing_count && !error; placing++)
    error = predict_placing(sweep, (struct point){.placing = placing}, &progress);
  progress_bar_finish(&progress.bar);
  return error;
}

static int launch_all(const struct sweep *sweep)
{
  const size_t lines = sweep->placing_count * sweep->method_count;
  AUTO(progress_bar_finish) struct progress_bar bar = progress_bar_start("Running", (double)lines);
  for (struct point at = {0}; at.placing < sweep->placing_count; at.placing++) {
    AUTO(machine_destroy) struct machine machine = {0};
    TRY(sweep_machine(sweep, at, &machine));
    for (at.method = 0; at.method < sweep->method_count;
         at.method = sweep_collective_end(sweep, at.method)) {
      progress_bar_update(&bar, (double)(at.placing * sweep->method_count + at.method));
      const int error = sweep_launch(sweep, at, &machine);
      REQUIRE(!error, error, "binding %s: %s", sweep->placings[at.placing].name, error_message());
    }
  }
  return 0;
}

static int sweep_all(struct invocation *invocation)
{
  AUTO(document_destroy) struct document document = {0};
  AUTO(sweep_destroy) struct sweep sweep = {0};
  const bool run = flag_text(invocation, "run");
  REQUIRE(run || !(flag_text(invocation, "launcher") || flag_text(invocation, "bench") ||
                   invocation->operand_count),
          ERROR_USAGE, "--launcher, --bench and remap-bench's arguments go with --run");
  TRY(document_open(invocation, &document));
  TRY(sweep_read(invocation, &sweep));
  REQUIRE(!run || sweep.subject->kind == SUBJECT_CALL, ERROR_USAGE,
          "--run times collectives; to time a program, launch it with a file from `remap export`");
  TRY(subject_load_graph(sweep.subject));
  TRY(predict_all(&sweep));
  if (run)
    TRY(launch_all(&sweep));
  return sweep_report(&sweep, &document);
}

const struct command sweep_command = {
    .name = "sweep",
    .summary = "Compare bindings, algorithms, mappers and sizes",
    .synopsis = "[FLAGS] [-- REMAP-BENCH-FLAG...]",
    .description =
        "Plans every combination, and with --run also times it with remap-bench. A LIST has\n"
        "commas between its items. The saving is against the same choice with mapper none.\n",
    .examples = "  remap sweep --topology node.xml --hosts 16 --map-by core,package,node \\\n"
                "              --collective allreduce,bcast --algorithm all --html sweep.html\n"
                "  remap sweep --topology node.xml --hosts 16 --map-by block:cyclic,random:1-5 \\\n"
                "              --shape 32x1,4x8 --algorithm ring --mapper heuristic,scotch --csv\n"
                "  remap sweep --topology node.xml --hosts 16 --grid 16x16 --html halo.html\n"
                "  remap sweep --hosts 'n[01-04]' --algorithm native,auto --bytes 8:4M --run -- "
                "--samples 5\n",
    .flags =
        (const struct flag[]){
            RANKS_FLAG,
            {"map-by", "LIST", "Also all, or seeds as in random:1-5 [core,package,node]."},
            {"shape", "LIST", "Ranks per host by cores per rank, such as 32x1,4x8."},
            {"rankfile", "FILE", "One more binding; may be repeated."},
            {"machine", "FILE", "One more binding, from `remap show --save`; may be repeated."},
            {"collective", "LIST", "Names, or all [allreduce]."},
            {"algorithm", "LIST", "Names with any parameters, all, auto or native [auto]."},
            {"mapper", "LIST", "The mappers to compare [none,auto]."},
            {"bytes", "LIST", "Sizes, or ranges FIRST:LAST[:FACTOR] [1K,64K,4M]."},
            {"root", "RANK", "The root, where there is one [0]."},
            GRAPH_FLAGS,
            {"run", NULL, "Launch each binding, on this host or on the named --hosts."},
            {"launcher", "COMMAND",
             "Launch with this; takes {ranks}, {rankfile}, {hydrafile}, {hostfile}, {cpus}."},
            {"bench", "PROGRAM", "The remap-bench to launch."},
            {"csv", NULL, "Print CSV."},
            {"html", "FILE", HTML_HELP},
            {"json", NULL, JSON_HELP},
            {0}},
    .most_operands = 32,
    .run = sweep_all};
