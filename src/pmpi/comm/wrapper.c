#include "pmpi/comm/wrapper.h"

#include "base/floating_point.h"
#include "base/memory.h"
#include "mpi/error.h"
#include "mpi/group.h"
#include "pmpi/layer.h"
#include "run/transport/shm_setup.h"

static struct shm_arena *world_arena; /* held; or NULL */

bool wrapper_find_world_ranks(MPI_Comm comm, int size, int *world_ranks)
{
  MPI_Group group = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
  for (int rank = 0; comm == MPI_COMM_WORLD && world_ranks && rank < size; rank++)
    world_ranks[rank] = rank;
  const bool known = comm == MPI_COMM_WORLD ||
                     (!PMPI_Comm_group(comm, &group) && !PMPI_Comm_group(layer.own, &world) &&
                      group_translate(group, world, world_ranks));
  if (group != MPI_GROUP_NULL)
    PMPI_Group_free(&group);
  if (world != MPI_GROUP_NULL)
    PMPI_Group_free(&world);
  return known;
}

bool wrapper_is_possible(MPI_Comm comm)
{
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return wrapper_find_world_ranks(comm, size, NULL);
}

/* A further request is queued behind an older one. */
static int count_requests_at_once(void)
{
  enum { LEAST = 15, MOST = 255, WRAPPERS_WANTED = 2048 };
  const int fair_share = layer.tag_bound / WRAPPERS_WANTED / PIPELINE_STAGES;
  return GREATER(LESSER(fair_share, MOST), LEAST);
}

int wrapper_count_tags(void)
{
  return BLOCKING_TAG + (1 + count_requests_at_once()) * PIPELINE_STAGES;
}

/* Gives it its part of what the layer knows of the whole job. */
static int inherit(remap_comm comm, const int *world_ranks)
{
  for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
    if (layer.settings.origin[setting] != ORIGIN_DEFAULT && layer.settings.text[setting])
      TRY(settings_set(&comm->settings, setting, layer.settings.text[setting],
                       layer.settings.origin[setting]));
  /* An order in a file is one of the world's ranks. */
  if (layer.files[SETTING_MAPPER] && comm->size != layer.machine.ranks)
    TRY(settings_set(&comm->settings, SETTING_MAPPER, "", ORIGIN_CALLER));
  TRY(policy_create(&comm->settings, comm->size, layer_copy_file, NULL, &comm->policy));
  return machine_share(&layer.machine, comm->size, world_ranks, &comm->machine);
}

int planning_wrapper_create(MPI_Comm comm, remap_comm planning_wrapper)
{
  DEFAULT_FLOATING_POINT;
  AUTO_FREE int *world_ranks = NULL;
  TRY(comm_init(comm, comm, planning_wrapper));
  ALLOCATE(world_ranks, planning_wrapper->size);
  REQUIRE(wrapper_find_world_ranks(comm, planning_wrapper->size, world_ranks), ERROR_COMM,
          "the communicator has processes from outside this job");
  return inherit(planning_wrapper, world_ranks);
}

void planning_wrapper_destroy(remap_comm planning_wrapper)
{
  machine_destroy(&planning_wrapper->machine);
  policy_destroy(&planning_wrapper->policy);
  settings_destroy(&planning_wrapper->settings);
}

static int agree_on(MPI_Comm comm, int error)
{
  int worst = error;
  TRY_MPI(PMPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, comm));
  REQUIRE(error || !worst, ERROR_OTHER, "another rank could not set up or plan");
  return error;
}

static int agree(void *context, int error)
{
  remap_comm comm = context;
  error = agree_on(comm->user, error);
  comm->has_failed = error != 0;
  return error;
}

static int broadcast(void *context, size_t size, void *bytes)
{
  remap_comm comm = context;
  return error_from_mpi(PMPI_Bcast(bytes, (int)size, MPI_BYTE, 0, comm->user), "MPI_Bcast");
}

/* All that can fail on one rank alone. */
static int build(MPI_Comm user, int first_tag, const int *world_ranks, remap_comm *wrapper)
{
  REQUIRE(first_tag >= 0, ERROR_COMM, "the MPI library's tags allow no more communicators");
  ALLOCATE(*wrapper, 1);
  remap_comm comm = *wrapper;
  comm->can_fall_back = true;
  comm->has_progress_hook = layer.router.grants & NEED_PROGRESS;
  comm->tags.choices = count_requests_at_once();
  comm->endpoint.comm = layer.own;
  TRY(comm_init(user, user, comm));
  TRY(inherit(comm, world_ranks));
  TRY(comm_prepare(comm));
  comm->cache.agree = agree;
  comm->cache.broadcast = broadcast;
  if (user != MPI_COMM_WORLD)
    ALLOCATE(comm->endpoint.addresses, comm->size);
  return 0;
}

static int connect_world(remap_comm comm)
{
  struct shm *shm = &comm->endpoint.shm;
  char cause[ERROR_MESSAGE_SIZE] = "";
  if (shm->local_rank_of)
    TRY(shm_set_up(layer.own, (size_t)layer.settings.number[SETTING_SHARED_MEMORY_LIMIT], shm,
                   cause));
  if (*cause) {
    error_format("%s", cause);
    layer_note_trouble();
  }
  world_arena = shm->arena;
  if (world_arena)
    shm_arena_hold(world_arena);
  return 0;
}

static int connect_part(remap_comm comm, const int *world_ranks, int first_tag)
{
  struct endpoint *endpoint = &comm->endpoint;
  const struct address own = {world_ranks[comm->rank], first_tag};
  TRY_MPI(PMPI_Allgather(&own, 2, MPI_INT, endpoint->addresses, 2, MPI_INT, comm->user));
  return endpoint->shm.local_rank_of ? shm_connect(comm->user, world_arena, &endpoint->shm) : 0;
}

static int create(MPI_Comm comm, int first_tag, const int *world_ranks, remap_comm *wrapper)
{
  const int error = world_ranks ? build(comm, first_tag, world_ranks, wrapper) : ERROR_NO_MEM;
  TRY(agree_on(comm, error));
  TRY(error);
  return comm == MPI_COMM_WORLD ? connect_world(*wrapper)
                                : connect_part(*wrapper, world_ranks, first_tag);
}

enum reason wrapper_create(MPI_Comm comm, const int *world_ranks, int first_tag,
                           remap_comm *wrapper)
{
  DEFAULT_FLOATING_POINT;
  const double start = PMPI_Wtime();
  remap_comm made = NULL;
  if (create(comm, first_tag, world_ranks, &made)) {
    layer_note_trouble();
    wrapper_destroy(made);
    return REASON_SETUP_FAILED;
  }
  /* Inside one host, messages alone are no match for the MPI library, but they are reproducible. */
  if (made->endpoint.shm.refused && made->machine.hosts == 1 && !made->policy.reproducible) {
    wrapper_destroy(made);
    return REASON_NO_SHARED_MEMORY;
  }
  comm_start_routing(made, layer.router.grants | NEEDS_OF_A_WRAPPER);
  made->creation_ns = (long long)(1e9 * (PMPI_Wtime() - start));
  *wrapper = made;
  return REASON_NONE;
}

void wrapper_destroy(remap_comm wrapper)
{
  if (wrapper)
    wrapper->endpoint.comm = MPI_COMM_NULL;
  comm_destroy(wrapper);
}

/* One that found no room in shared memory leaves the next communicator its own chance. */
bool wrapper_has_ranks(remap_comm wrapper, int size, const int *world_ranks)
{
  bool same = wrapper->size == size && !wrapper->endpoint.shm.refused;
  for (int rank = 0; same && rank < size; rank++)
    same = endpoint_address(&wrapper->endpoint, rank).rank == world_ranks[rank];
  return same;
}

void wrapper_stop(void)
{
  shm_arena_release(world_arena);
  world_arena = NULL;
}
