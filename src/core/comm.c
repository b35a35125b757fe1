/* Making and freeing wrappers. */
#include "core/comm.h"

#include "base/floating_point.h"
#include "base/memory.h"
#include "mpi/agreement.h"
#include "mpi/shared_settings.h"
#include "run/progress.h"
#include "run/transport/shm_setup.h"
#include "topo/live/discover.h"

#include <stdlib.h>

/* Not a dup, which would run the caller's attribute callbacks. */
int comm_make_private(MPI_Comm user, bool inter, MPI_Comm *own)
{
  MPI_Request arrival = MPI_REQUEST_NULL;
  TRY_MPI(PMPI_Ibarrier(user, &arrival));
  TRY(progress_wait(1, &arrival, MPI_STATUSES_IGNORE));
  if (inter) {
    TRY_MPI(PMPI_Intercomm_merge(user, 0, own));
  } else {
    MPI_Group group = MPI_GROUP_NULL;
    TRY_MPI(PMPI_Comm_group(user, &group));
    const int created = PMPI_Comm_create(user, group, own);
    PMPI_Group_free(&group);
    TRY(error_from_mpi(created, "MPI_Comm_create"));
  }
  TRY_MPI(PMPI_Comm_set_errhandler(*own, MPI_ERRORS_RETURN));
  return 0;
}

static int read_info(MPI_Info info, struct settings *settings)
{
  int keys = 0;
  if (info != MPI_INFO_NULL)
    TRY_MPI(PMPI_Info_get_nkeys(info, &keys));
  for (int index = 0; index < keys; index++) {
    char key[MPI_MAX_INFO_KEY + 1] = "", value[MPI_MAX_INFO_VAL + 1] = "";
    int found = 0;
    TRY_MPI(PMPI_Info_get_nthkey(info, index, key));
    TRY_MPI(PMPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found));
    TRY(settings_set_info(settings, key, value));
  }
  return 0;
}

int comm_init(MPI_Comm user, MPI_Comm members, remap_comm comm)
{
  int has_world = 0, threads = MPI_THREAD_MULTIPLE; /* a session's level cannot be asked here */
  if (!PMPI_Initialized(&has_world) && has_world)
    PMPI_Query_thread(&threads);
  comm->threaded = threads == MPI_THREAD_MULTIPLE;
  comm->user = comm->for_native = user;
  TRY_MPI(PMPI_Comm_rank(members, &comm->rank));
  TRY_MPI(PMPI_Comm_size(members, &comm->size));
  return settings_create(&comm->settings);
}

/* All that can fail on one rank alone before the ranks first compare notes. */
static int begin(MPI_Comm user, MPI_Comm own, MPI_Info info, remap_comm *wrapper)
{
  ALLOCATE(*wrapper, 1);
  remap_comm comm = *wrapper;
  comm->endpoint.comm = own;
  TRY(comm_init(user, own, comm));
  TRY(tags_init(own, &comm->tags));
  TRY(read_info(info, &comm->settings));
  TRY(settings_load(&comm->settings));
  return report_create(&comm->settings, false, comm->rank, comm->size, &comm->report);
}

static int share_file(void *context, enum setting setting, const char *path, char **text)
{
  remap_comm comm = context;
  return ranks_share_file(comm->endpoint.comm, setting, path, text);
}

static int agree(void *context, int error)
{
  remap_comm comm = context;
  TRY(progress_meet(comm->endpoint.comm));
  return ranks_agree(comm->endpoint.comm, error);
}

static int broadcast(void *context, size_t size, void *bytes)
{
  remap_comm comm = context;
  return ranks_broadcast(comm->endpoint.comm, 0, size, bytes);
}

/* Other jobs, or containers that pass for hosts, may share our cores without our seeing it. */
static bool mpi_is_told_to_yield(void)
{
  const char *value = getenv("OMPI_MCA_mpi_yield_when_idle");
  bool yields = false;
  return value && text_to_switch(value, &yields) && yields;
}

int comm_prepare(remap_comm comm)
{
  const struct settings *settings = &comm->settings;
  struct endpoint *endpoint = &comm->endpoint;
  comm->cache = (struct cache){.rank = comm->rank,
                               .policy = &comm->policy,
                               .machine = &comm->machine,
                               .capacity = (int)settings->number[SETTING_CACHE_SIZE],
                               .context = comm,
                               .agree = agree,
                               .broadcast = broadcast};
  comm->is_reported = report_is_wanted(settings);
  device_look_for();
  endpoint->rank = comm->rank;
  endpoint->oversubscribed = comm->machine.oversubscribed || mpi_is_told_to_yield();
  ALLOCATE(endpoint->peers, comm->size);
  ALLOCATE(comm->tasks[SHORT_TASKS], 1);
  return settings->number[SETTING_SHARED_MEMORY] != 0
             ? shm_prepare(&comm->machine, comm->rank, &endpoint->shm)
             : 0;
}

void comm_start_routing(remap_comm comm, unsigned grants)
{
  comm->router = (struct router){.policy = &comm->policy,
                                 .ranks = comm->size,
                                 .hosts = comm->machine.hosts,
                                 .shares_memory = comm->endpoint.shm.available,
                                 .grants = grants,
                                 .barred = comm->inter ? REASON_INTERCOMM : REASON_NONE};
}

static int complete(remap_comm comm)
{
  MPI_Comm own = comm->endpoint.comm;
  const struct settings *settings = &comm->settings;
  char cause[ERROR_MESSAGE_SIZE] = "";
  int has_hook = progress_install_hook();
  TRY(ranks_compare_settings(own, settings));
  TRY(ranks_agree(own, policy_create(settings, comm->size, share_file, comm, &comm->policy)));
  TRY_MPI(PMPI_Allreduce(MPI_IN_PLACE, &has_hook, 1, MPI_INT, MPI_MIN, own));
  comm->has_progress_hook = has_hook;
  if (!comm->inter) {
    comm->for_native = own;
    TRY(machine_discover(own, settings, &comm->machine));
  }
  TRY(ranks_agree(own, comm_prepare(comm)));
  if (comm->endpoint.shm.local_rank_of)
    TRY(shm_set_up(own, (size_t)settings->number[SETTING_SHARED_MEMORY_LIMIT], &comm->endpoint.shm,
                   comm->report ? comm->report->trouble : cause));
  comm_start_routing(comm, grants_of_library(settings));
  return 0;
}

int comm_create(MPI_Comm user, MPI_Info info, remap_comm *wrapper)
{
  DEFAULT_FLOATING_POINT;
  const double start = MPI_Wtime();
  MPI_Comm own = MPI_COMM_NULL;
  remap_comm comm = NULL;
  int inter = 0;
  TRY_MPI(PMPI_Comm_test_inter(user, &inter));
  TRY(comm_make_private(user, inter, &own));
  int error = wrapper ? begin(user, own, info, &comm)
                      : FAILURE(ERROR_ARG, "the address for the wrapper is NULL");
  error = ranks_agree(own, error);
  if (!comm) {
    PMPI_Comm_free(&own);
    return error;
  }
  comm->inter = inter;
  if (error || (error = complete(comm))) {
    comm_destroy(comm);
    return error;
  }
  comm->creation_ns = (long long)(1e9 * (MPI_Wtime() - start));
  *wrapper = comm;
  return 0;
}

void comm_destroy(remap_comm comm)
{
  if (!comm)
    return;
  free(comm->report);
  comm_drop_spare_requests(comm);
  for (int i = 0; i <= SHORT_TASKS; i++) {
    if (comm->tasks[i])
      task_destroy(comm->tasks[i]);
    free(comm->tasks[i]);
  }
  for (struct reordered *reordered = NULL; (reordered = comm->reordered); free(reordered)) {
    comm->reordered = reordered->next;
    PMPI_Comm_free(&reordered->comm);
  }
  cache_destroy(&comm->cache);
  shm_destroy(&comm->endpoint.shm);
  free(comm->endpoint.peers);
  free(comm->endpoint.addresses);
  machine_destroy(&comm->machine);
  policy_destroy(&comm->policy);
  settings_destroy(&comm->settings);
  if (comm->endpoint.comm != MPI_COMM_NULL)
    PMPI_Comm_free(&comm->endpoint.comm);
  free(comm);
}

int comm_require_machine(remap_comm comm)
{
  REQUIRE(comm, ERROR_COMM, "the wrapper is REMAP_COMM_NULL");
  REQUIRE(!comm->inter, ERROR_COMM,
          "this needs an intracommunicator, and an intercommunicator is wrapped");
  return 0;
}
