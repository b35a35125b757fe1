#include "pmpi/whole_program.h"

#include "base/memory.h"
#include "graph_file/graph_file.h"
#include "mpi/agreement.h"
#include "pmpi/layer.h"
#include "pmpi/place/prediction.h"
#include "pmpi/place/world.h"
#include "pmpi/record/recorder.h"
#include "pmpi/record/recording.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define STAYS "the ranks stay as they were launched"

/* A run that ends with less than this share of an earlier recording's bytes has only a scrap. */
#define SCRAP_SHARE 0.1

/* Owns all but the interceptors and the order. */
static struct {
  struct interceptors *interceptors; /* NULL unless all ranks have them, and a setting wants them */
  bool counts;
  int *order; /* the world's, if it has one */

  /* At rank 0. */
  struct recording recording;
  struct text_buffer source; /* the `place` setting, expanded */
  bool has_read_source, records_source;
  struct kinds kinds;
  struct gauge gauge;
  struct report_program *report;
} program;

void program_forget(void)
{
  recording_close(&program.recording);
  text_buffer_destroy(&program.source);
  memory_release(&program.kinds.by_rank);
  memory_release(&program.report);
  memset(&program, 0, sizeof program);
}

static const char *setting_text(enum setting setting)
{
  return layer.settings.text[setting];
}

static bool is_first(void)
{
  int rank = 0;
  PMPI_Comm_rank(layer.own, &rank);
  return rank == 0;
}

static void warn(const char *effect)
{
  if (is_first())
    (void)fprintf(stderr, "remap: warning: %s: %s\n", effect, error_message());
}

/* ---- Placing --------------------------------------------------------------------------------- */

static void comm_release(MPI_Comm *comm)
{
  if (*comm != MPI_COMM_NULL)
    PMPI_Comm_free(comm);
}

static int split(MPI_Comm comm, int rank, MPI_Comm *made)
{
  return ranks_agree(comm, error_from_mpi(PMPI_Comm_split(comm, 0, rank, made), "MPI_Comm_split"));
}

static int reorder(MPI_Comm *comm, int *order, struct machine *machine)
{
  AUTO(machine_destroy) struct machine renumbered = {0};
  AUTO(comm_release) MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm world = MPI_COMM_NULL;
  int launched_rank = 0, placed_rank = 0;
  TRY_MPI(PMPI_Comm_rank(*comm, &launched_rank));
  for (int rank = 0; rank < machine->ranks; rank++)
    placed_rank = order[rank] == launched_rank ? rank : placed_rank;
  TRY(ranks_agree(*comm, machine_select(machine, machine->ranks, order, &renumbered)));
  TRY(split(*comm, placed_rank, &own));
  TRY(split(*comm, placed_rank, &world));
  world_replace(program.interceptors, world, order);
  comm_release(comm);
  machine_destroy(machine);
  *comm = own;
  *machine = renumbered;
  own = MPI_COMM_NULL;
  renumbered = (struct machine){0};
  program.order = order;
  layer.is_placed = true;
  return 0;
}

/* Fails with the reason why no rank moves. */
static int map_source(int *order, bool *is_fault)
{
  AUTO(graph_destroy) struct graph graph = {0};
  const struct links links = links_from_settings(&layer.settings);
  const char *path = program.source.text;
  const int ranks = layer.machine.ranks;
  struct difference obstacle = {0};
  REQUIRE(!program.records_source || !access(path, F_OK) || errno != ENOENT, ERROR_OTHER,
          "%s does not exist yet; this run records it for the next", path);
  *is_fault = true;
  TRY(graph_read(path, &graph));
  REQUIRE(
      graph.vertices == ranks, ERROR_OTHER,
      "%s is for %d rank%s, but this job has %d; put %%n into its name to keep one for each number",
      path, graph.vertices, text_plural(graph.vertices), ranks);
  TRY(order_find(&graph, &layer.machine, &links, &program.kinds, order, &obstacle));
  *is_fault = false;
  REQUIRE(!obstacle.what, ERROR_OTHER, "ranks that differ in their %s do not trade places; %s",
          obstacle.what,
          obstacle.can_be_ignored ? "--assume-interchangeable lets them"
                                  : "launch them alike, or use `remap export`");
  program.has_read_source = true;
  REQUIRE(order_count_moved(ranks, order), ERROR_OTHER, "no order is faster for the traffic in %s",
          path);
  return 0;
}

/* At rank 0. Only a mistake in the setting itself is an error. */
static int choose_order(int *order, int *moves)
{
  const char *value = setting_text(SETTING_PLACE), *seed_text = text_after(value, "random:");
  long long seed = 0;
  bool is_fault = false;
  if (seed_text) {
    REQUIRE(text_to_integer(seed_text, 0, LLONG_MAX, &seed), ERROR_INFO_VALUE,
            "the seed in '%.60s' must be a whole number", value);
    TRY(world_shuffle(layer.machine.ranks, program.kinds.by_rank, (uint64_t)seed, order));
    *moves = order_count_moved(layer.machine.ranks, order);
    error_format("no two of them but rank 0 are alike");
  } else {
    *moves = !map_source(order, &is_fault);
  }
  if (!*moves)
    (void)fprintf(stderr, "remap: %s" STAYS ": %s\n", is_fault ? "warning: " : "", error_message());
  return 0;
}

static int place(void)
{
  const int ranks = layer.machine.ranks;
  AUTO_FREE int *order = memory_zeroed((size_t)ranks, sizeof *order);
  int moves = false, error = order ? 0 : ERROR_NO_MEM;
  if (!error && is_first())
    error = settings_blame(&layer.settings, SETTING_PLACE, choose_order(order, &moves));
  TRY(ranks_agree(layer.own, error));
  TRY_MPI(PMPI_Bcast(&moves, 1, MPI_INT, 0, layer.own));
  if (!moves || !order)
    return 0;
  TRY_MPI(PMPI_Bcast(order, ranks, MPI_INT, 0, layer.own));
  if (ranks_agree(layer.own, interceptors_check_coverage(program.interceptors)) ||
      reorder(&layer.own, order, &layer.machine)) {
    program.has_read_source = program.records_source = false;
    warn(STAYS);
    return 0;
  }
  if (is_first())
    (void)fprintf(stderr,
                  "remap: %d of %d ranks moved, by %s; files on a host's own disk stay there\n",
                  order_count_moved(ranks, order), ranks, program.source.text);
  order = NULL;
  return 0;
}

static int find_interceptors(struct interceptors **interceptors)
{
  *interceptors = dlsym(RTLD_DEFAULT, INTERCEPTORS_SYMBOL);
  REQUIRE(*interceptors, ERROR_OTHER,
          "libremap-world.so is not preloaded; start every rank with `remap run`");
  return 0;
}

static int open_files(bool places)
{
  AUTO(text_buffer_destroy) struct text_buffer absolute = {0};
  const int ranks = layer.machine.ranks;
  if (places)
    TRY(report_expand_path(setting_text(SETTING_PLACE), ranks, &program.source));
  if (!setting_text(SETTING_RECORD))
    return 0;
  TRY(settings_blame(&layer.settings, SETTING_RECORD,
                     recording_open(setting_text(SETTING_RECORD), ranks, hash_own_executable(),
                                    &program.recording)));
  program.records_source = places &&
                           !report_prepare_path(setting_text(SETTING_PLACE), ranks, &absolute) &&
                           !strcmp(absolute.text, program.recording.path.text);
  return 0;
}

static int prepare(void)
{
  const bool observes = layer.settings.number[SETTING_OBSERVE] != 0;
  const bool records = setting_text(SETTING_RECORD),
             places = setting_text(SETTING_PLACE) && !observes;
  struct interceptors *interceptors = NULL;
  if (!records && !places && !observes)
    return 0;
  if (ranks_agree(layer.own, find_interceptors(&interceptors))) {
    if (records || places)
      warn("nothing is recorded or placed");
    return 0;
  }
  program.interceptors = interceptors;
  TRY(ranks_agree(layer.own, is_first() ? open_files(places) : 0));
  TRY(kinds_gather(layer.own, layer.settings.number[SETTING_ASSUME_INTERCHANGEABLE] != 0,
                   &program.kinds));
  return places ? place() : 0;
}

int program_place(void)
{
  const int error = prepare();
  if (error)
    program_forget();
  if (error != ERROR_NO_MEM && error != ERROR_OTHER)
    return error;
  /* This is no mistake of the user's, so the job goes on. */
  warn("nothing is recorded or placed");
  return 0;
}

/* ---- Recording, at rank 0 -------------------------------------------------------------------- */

static int write_recording(const struct traffic *traffic, struct report_program *report)
{
  const bool has_counted = report->run_seconds > 0;
  const double share = !report->is_complete ? 1 : report->totals.leaves_out ? 0 : SCRAP_SHARE;
  bool is_written = false;
  if (has_counted)
    TRY(recording_write(&program.recording, &traffic->all, share, &is_written));
  report->recording = program.recording.path.text;
  report->places_next = program.records_source && is_written;
  REQUIRE(has_counted, ERROR_OTHER, "the run was shorter than record-after");
  REQUIRE(is_written, ERROR_OTHER,
          "%s has over ten times its bytes; delete that file to replace it", report->recording);
  return 0;
}

/* The ranks' rows for their collectives are summed only at the end. */
static int write_interim_report(const struct report_program *part)
{
  AUTO_FREE struct report *report = NULL;
  ALLOCATE(report, 1);
  memcpy(report->path, layer.report->path, sizeof report->path);
  report->program = part;
  report->saved_seconds = part->totals.saved_seconds;
  report->setup_seconds = layer_lock_report()->setup_seconds * layer.machine.ranks;
  layer_unlock_report();
  return report_write(report, layer.machine.ranks, &layer.machine);
}

static int conclude(struct snapshot *const *by_rank, bool is_final)
{
  AUTO(traffic_destroy) struct traffic traffic = {0};
  AUTO_FREE struct report_program *report = NULL;
  const struct links links = links_from_settings(&layer.settings);
  const int ranks = layer.machine.ranks;
  for (int rank = 0; rank < ranks; rank++)
    REQUIRE(by_rank[rank] ? !by_rank[rank]->is_incomplete : !is_final, ERROR_NO_MEM,
            "memory ran out while the traffic was counted");
  ALLOCATE(report, 1);
  report->is_complete = is_final;
  report->order = program.order;
  report->had_recording = program.has_read_source;
  TRY(traffic_create(ranks, by_rank, &traffic));
  traffic_divide_time(ranks, by_rank, report);
  if (program.recording.path.text && write_recording(&traffic, report) && is_final) {
    warn("the traffic is not recorded");
    report->recording = NULL;
  }
  if (!layer.report || !(is_final || *layer.report->path))
    return 0;
  TRY(prediction_make(&traffic, &layer.machine, &links, &program.gauge, &program.kinds, report));
  if (!is_final)
    return write_interim_report(report);
  layer.report->program = program.report = report;
  report = NULL;
  return 0;
}

static void use_snapshots(struct snapshot *const *by_rank, bool is_final)
{
  if (conclude(by_rank, is_final) && is_final)
    warn("the traffic is not recorded or reported");
}

void program_start(void)
{
  program.counts = program.interceptors && (setting_text(SETTING_RECORD) || layer.report);
  if (program.counts && layer.report) /* without it, the verdict is only less sure */
    (void)prediction_gauge(layer.own, &layer.settings, &layer.machine, &program.gauge);
  if (program.counts &&
      recorder_start(layer.own, program.interceptors, layer.report,
                     layer.settings.number[SETTING_RECORD_AFTER], use_snapshots)) {
    program.counts = false;
    warn("the traffic is not recorded");
  }
}

void program_stop(void)
{
  if (program.counts)
    recorder_stop();
}
