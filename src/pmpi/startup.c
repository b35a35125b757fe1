/* Starting the drop-in in MPI_Init, and stopping it in MPI_Finalize. */
#include "pmpi/layer.h"

#include "base/memory.h"
#include "mpi/agreement.h"
#include "mpi/shared_settings.h"
#include "pmpi/comm/state.h"
#include "pmpi/inheritance.h"
#include "pmpi/whole_program.h"
#include "run/progress.h"
#include "topo/live/discover.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MPI_Init all but synchronises the ranks, so one that is this late there lacks the layer. */
enum { ROLL_CALL_SECONDS = 120 };

static bool is_on(enum setting setting)
{
  return layer.settings.number[setting] != 0;
}

static int world_rank(void)
{
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static void forget_job(void)
{
  machine_destroy(&layer.machine);
  policy_destroy(&layer.policy);
  settings_destroy(&layer.settings);
  memory_release(&layer.report);
  for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
    memory_release(&layer.files[setting]);
}

/* A mistake in any other setting must not keep the user from turning us off. */
static bool is_disabled_here(void)
{
  AUTO(settings_destroy) struct settings site = {0};
  const char *value = getenv("REMAP_DISABLE");
  bool disabled = false;
  if (value)
    return text_to_switch(value, &disabled) && disabled;
  return !settings_create(&site) && !settings_load_site(&site) && site.number[SETTING_DISABLE] != 0;
}

/* remap's calls would wait for ever for a rank that has died, or on a revoked communicator. */
static bool tolerates_faults(void)
{
  const char *value = getenv("MPIR_CVAR_ENABLE_FT");
  bool tolerates = false;
#ifdef MPI_FT
  int *attribute = NULL, found = 0;
  if (!PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_FT, &attribute, &found) && found && *attribute)
    return true;
#endif
  return value && text_to_switch(value, &tolerates) && tolerates;
}

enum absence { PRESENT, ABSENT_FOR_FAULT_TOLERANCE, ABSENT_BY_SETTING };

/* The one message that a disabled rank sends: launchers do not give every host the same variables.
 * Nonblocking collectives cannot be taken for the blocking ones of a rank that lacks the layer. */
static enum absence call_roll(void)
{
  int disabled = is_disabled_here()   ? ABSENT_BY_SETTING
                 : tolerates_faults() ? ABSENT_FOR_FAULT_TOLERANCE
                                      : PRESENT;
  int done = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  const double start = PMPI_Wtime();
  PMPI_Iallreduce(MPI_IN_PLACE, &disabled, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  for (struct backoff backoff = {0}; !done; progress_rest(&backoff, false, false)) {
    PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
    const double waited = done ? 0 : PMPI_Wtime() - start;
    if (waited > 1)
      usleep(1000);
    if (waited > ROLL_CALL_SECONDS) {
      (void)fprintf(stderr,
                    "remap: error: some rank has not answered for %d seconds; all ranks must have "
                    "the drop-in, or none\n",
                    ROLL_CALL_SECONDS);
      PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
  }
  return (enum absence)disabled;
}

static int keep_file(void *context, enum setting setting, const char *path, char **text)
{
  TRY(ranks_share_file(layer.own, setting, path, &layer.files[setting]));
  return ranks_agree(layer.own, layer_copy_file(context, setting, path, text));
}

static int load_settings(bool with_site, int ranks)
{
  TRY(settings_create(&layer.settings));
  TRY(with_site ? settings_load(&layer.settings) : settings_load_environment(&layer.settings));
  TRY(report_create(&layer.settings, is_on(SETTING_OBSERVE), world_rank(), ranks, &layer.report));
  if (layer.report)
    layer.report->is_of_drop_in = true;
  return 0;
}

/* Calls that are asked for by name or by rule have no warm-up. */
static bool wants_first_calls(void)
{
  bool wants = !layer.warm_calls || !layer.warm_bytes || layer.policy.reproducible ||
               layer.files[SETTING_RULES];
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
    wants |= layer.policy.forced[collective].algorithm != NULL;
  return wants;
}

/* Fails on every rank or on none. */
static int learn_job(bool with_site)
{
  int ranks = 0;
  forget_job();
  TRY_MPI(PMPI_Comm_size(layer.own, &ranks));
  TRY(ranks_agree(layer.own, load_settings(with_site, ranks)));
  TRY(ranks_compare_settings(layer.own, &layer.settings));
  TRY(ranks_agree(layer.own,
                  policy_create(&layer.settings, ranks, keep_file, NULL, &layer.policy)));
  memset(layer.policy.first_rule, 0, sizeof layer.policy.first_rule);
  return machine_discover(layer.own, &layer.settings, &layer.machine);
}

static void warn(const char *cause)
{
  if (world_rank() == 0)
    (void)fprintf(stderr, "remap: warning: %s; running without remap\n", cause);
}

/* Not through an error handler, which the program has had no chance to set. */
static _Noreturn void refuse_settings(void)
{
  if (world_rank() == 0)
    (void)fprintf(stderr, "remap: error: %s\n", error_message());
  forget_job();
  PMPI_Comm_free(&layer.own);
  PMPI_Finalize();
  exit(EXIT_FAILURE);
}

/* A fault is the site's if it goes away without the site's file. Returns whether the layer runs. */
static bool settle_job(void)
{
  char fault[ERROR_MESSAGE_SIZE];
  if (!learn_job(true))
    return true;
  (void)settings_blame_site(ERROR_OTHER);
  (void)snprintf(fault, sizeof fault, "%s", error_message());
  const int error = learn_job(false);
  if (error && error != ERROR_NO_MEM && error != ERROR_OTHER && error != ERROR_INTERN)
    refuse_settings();
  warn(error ? error_message() : fault);
  layer.router.barred = REASON_SITE;
  error_format("%s", fault);
  layer_note_trouble();
  return !error;
}

static int stop(MPI_Comm comm, int key, void *value, void *context)
{
  (void)comm, (void)key, (void)value, (void)context;
  DEFAULT_FLOATING_POINT;
  layer.phase = PHASE_OFF;
  program_stop();
  /* Another rank may wait for a request that this one has never completed. */
  if (layer.router.grants & NEED_PROGRESS)
    PMPI_Barrier(layer.own);
  state_stop();
  layer_free_reserve();
  if (layer.report && report_deliver(layer.report, layer.own, &layer.machine) && world_rank() == 0)
    (void)fprintf(stderr, "remap: warning: there is no report: %s\n", error_message());
  program_forget();
  PMPI_Comm_free(&layer.own);
  forget_job();
  return MPI_SUCCESS;
}

/* MPI_Finalize deletes these attributes first, the latest first, so ours outlives the program's. */
static void arrange_stop(void)
{
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop, &key, NULL);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  PMPI_Comm_free_keyval(&key);
}

static bool may_take_requests(void)
{
  int threads = MPI_THREAD_SINGLE;
#if OMPI_MAJOR_VERSION >= 6 /* with threads, it may free a generalized request twice */
  PMPI_Query_thread(&threads);
#endif
  return threads != MPI_THREAD_MULTIPLE && progress_install_hook();
}

static void start(void)
{
  DEFAULT_FLOATING_POINT;
  const double began = PMPI_Wtime();
  layer.phase = PHASE_OFF;
  const enum absence absence = call_roll();
  if (absence == ABSENT_FOR_FAULT_TOLERANCE)
    warn("remap's calls cannot survive a rank's failure, so they need MPI's fault tolerance off");
  if (absence || comm_make_private(MPI_COMM_WORLD, false, &layer.own))
    return;
  inherited_settings_drop(layer.own);
  if (!settle_job()) {
    forget_job();
    PMPI_Comm_free(&layer.own);
    return;
  }
  if (program_place())
    refuse_settings();
  struct {
    int has_gpu, lacks_hook;
  } some_rank = {!is_on(SETTING_ASSUME_HOST_MEMORY) && gpu_may_be_used(), !may_take_requests()};
  PMPI_Allreduce(MPI_IN_PLACE, &some_rank, 2, MPI_INT, MPI_MAX, layer.own);
  if (some_rank.has_gpu && !layer.router.barred)
    layer.router.barred = REASON_GPU;
  layer.router.policy = &layer.policy;
  layer.router.grants =
      grants_of_drop_in(&layer.settings) | (some_rank.lacks_hook ? 0 : NEED_PROGRESS);
  layer.observing = is_on(SETTING_OBSERVE);
  layer.reordering = is_on(SETTING_REORDER) && !layer.observing;
  layer.warm_calls = (long long)layer.settings.number[SETTING_WARM_UP_CALLS];
  layer.warm_bytes = (size_t)layer.settings.number[SETTING_WARM_UP_BYTES];
  layer.sets_up_at_creation = wants_first_calls();
  layer_make_reserve();
  arrange_stop();
  if (layer.report)
    layer.report->setup_seconds = PMPI_Wtime() - began;
  state_start();
  program_start();
  layer.phase = PHASE_RUNNING;
}

bool remap_layer_start(void)
{
  if (layer.phase == PHASE_UNSTARTED)
    start();
  return layer.phase == PHASE_RUNNING;
}
