#include "pmpi/whole_program.h"

#include "base/memory.h"
#include "graph_file/graph_file.h"
#include "mpi/agreement.h"
#include "pmpi/layer.h"
#include "pmpi/place/order.h"
#include "pmpi/place/verdict.h"
#include "pmpi/place/world.h"
#include "pmpi/record/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Owns its arrays. */
static struct {
  struct interceptors *interceptors; /* NULL unless all ranks have them, and a setting wants them */
  bool records, counts;
  struct text_buffer recording; /* at rank 0, the file's absolute path */
  uint64_t *kinds;              /* at rank 0 */
  int *order;                   /* if the world has one, and then the world's */
} program;

static void forget_program(void)
{
  text_buffer_destroy(&program.recording);
  memory_release(&program.kinds);
  memset(&program, 0, sizeof program);
}

static bool is_first(MPI_Comm comm)
{
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank == 0;
}

static void warn(MPI_Comm comm, const char *effect)
{
  if (is_first(comm))
    (void)fprintf(stderr, "remap: warning: %s: %s\n", effect, error_message());
}

static int find_interceptors(struct interceptors **interceptors)
{
  *interceptors = dlsym(RTLD_DEFAULT, INTERCEPTORS_SYMBOL);
  REQUIRE(*interceptors, ERROR_OTHER,
          "libremap-world.so is not preloaded; start every rank with `remap run`");
  return 0;
}

/* Clears *places if this run is to make the file that later runs are placed by. */
static int prepare_recording(const struct settings *settings, int *places)
{
  AUTO(text_buffer_destroy) struct text_buffer source = {0};
  const char *place = settings->text[SETTING_PLACE];
  TRY(settings_blame(settings, SETTING_RECORD,
                     report_prepare_path(settings->text[SETTING_RECORD], &program.recording)));
  if (*places && access(place, F_OK) && errno == ENOENT && !report_prepare_path(place, &source))
    *places = strcmp(source.text, program.recording.text) != 0;
  return 0;
}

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
  int launched_rank = 0, placed_rank = 0, moved = 0;
  TRY_MPI(PMPI_Comm_rank(*comm, &launched_rank));
  for (int rank = 0; rank < machine->ranks; rank++) {
    moved += order[rank] != rank;
    placed_rank = order[rank] == launched_rank ? rank : placed_rank;
  }
  if (!moved)
    return 0;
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

static int place(MPI_Comm *comm, const struct settings *settings, struct machine *machine)
{
  AUTO_FREE int *order = NULL;
  TRY(order_choose(*comm, settings, machine, program.kinds, &order));
  if (ranks_agree(*comm, interceptors_check_coverage(program.interceptors)) ||
      reorder(comm, order, machine))
    warn(*comm, "the ranks stay as they were launched");
  if (program.order)
    order = NULL;
  return 0;
}

static int prepare(MPI_Comm *comm, const struct settings *settings, struct machine *machine)
{
  const bool observes = settings->number[SETTING_OBSERVE] != 0;
  const bool records = settings->text[SETTING_RECORD];
  int places = settings->text[SETTING_PLACE] && !observes;
  struct interceptors *interceptors = NULL;
  if (!records && !places && !observes)
    return 0;
  if (ranks_agree(*comm, find_interceptors(&interceptors))) {
    if (records || places)
      warn(*comm, "nothing is recorded or placed");
    return 0;
  }
  program.interceptors = interceptors;
  program.records = records;
  if (records) {
    TRY(ranks_agree(*comm, is_first(*comm) ? prepare_recording(settings, &places) : 0));
    TRY_MPI(PMPI_Bcast(&places, 1, MPI_INT, 0, *comm));
  }
  TRY(order_gather_kinds(*comm, &program.kinds));
  return places ? place(comm, settings, machine) : 0;
}

int program_place(MPI_Comm *comm, const struct settings *settings, struct machine *machine)
{
  const int error = prepare(comm, settings, machine);
  if (error)
    forget_program();
  if (error != ERROR_NO_MEM && error != ERROR_OTHER)
    return error;
  /* This is no mistake of the user's, so the job goes on. */
  warn(*comm, "nothing is recorded or placed");
  return 0;
}

void program_start(struct report *report)
{
  program.counts = program.interceptors && (program.records || report);
  if (report)
    report->program.state = PROGRAM_UNSEEN;
  if (program.counts)
    recorder_start(program.interceptors, report);
}

static int write_recording(const struct graph *traffic)
{
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  TRY(graph_write_recording(traffic, &text));
  return text_write_file(program.recording.text, text.text, text.length);
}

static void conclude(MPI_Comm comm, const struct settings *settings, const struct machine *machine,
                     struct report *report)
{
  AUTO(graph_destroy) struct graph traffic = {0};
  struct call_totals totals = {0};
  if (recorder_stop(comm, &traffic, &totals)) {
    warn(comm, "the traffic is not recorded");
    return;
  }
  if (!is_first(comm))
    return;
  struct ended_run run = {&traffic,      machine,       links_from_settings(settings),
                          program.kinds, program.order, settings->text[SETTING_RECORD]};
  if (program.records && write_recording(&traffic)) {
    warn(comm, "the traffic is not recorded");
    run.recording = NULL;
  }
  if (!report)
    return;
  report->program.totals = totals;
  if (verdict_reach(&run, &report->program))
    warn(comm, "the report leaves out the whole program");
  else
    report->program.state = PROGRAM_COUNTED;
}

void program_stop(MPI_Comm comm, const struct settings *settings, const struct machine *machine,
                  struct report *report)
{
  if (program.counts)
    conclude(comm, settings, machine, report);
  forget_program();
}
