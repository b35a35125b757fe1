/* Local questions: about the machine, the counters and the catalogue. */
#include "core/comm.h"

#include "base/error.h"

static int check_output(remap_comm comm, const void *output)
{
  TRY(comm_require_machine(comm));
  REQUIRE(output, ERROR_ARG, "the address for the result is NULL");
  return 0;
}

static int get_distances(remap_comm comm, int *distances)
{
  TRY(check_output(comm, distances));
  for (int a = 0; a < comm->size; a++)
    for (int b = 0; b < comm->size; b++)
      *distances++ = machine_distance(&comm->machine, a, b);
  return 0;
}

int remap_comm_get_distances(remap_comm comm, int distances[])
{
  return comm_report(comm, __func__, get_distances(comm, distances));
}

static int get_place(remap_comm comm, int rank, size_t size, char *place)
{
  TRY(check_output(comm, place));
  REQUIRE(rank >= 0 && rank < comm->size, ERROR_RANK, "the rank is %d; valid ranks: 0 to %d", rank,
          comm->size - 1);
  if (size)
    machine_format_place(&comm->machine, rank, size, place);
  return 0;
}

int remap_comm_get_place(remap_comm comm, int rank, size_t size, char *place)
{
  return comm_report(comm, __func__, get_place(comm, rank, size, place));
}

int remap_comm_is_described(remap_comm comm, int *described)
{
  const int error = check_output(comm, described);
  if (!error)
    *described = comm->machine.described;
  return comm_report(comm, __func__, error);
}

int remap_comm_get_level_count(remap_comm comm, int *count)
{
  const int error = check_output(comm, count);
  if (!error)
    *count = __builtin_popcount(machine_levels(&comm->machine));
  return comm_report(comm, __func__, error);
}

static int get_level(remap_comm comm, int index, const char **name, long long *bytes_sent)
{
  TRY(comm_require_machine(comm));
  unsigned levels = machine_levels(&comm->machine);
  const int count = __builtin_popcount(levels);
  REQUIRE(index >= 0 && index < count, ERROR_ARG, "the level is %d, and the machine has %d", index,
          count);
  while (index-- > 0)
    levels &= levels - 1;
  const enum level level = (enum level)__builtin_ctz(levels);
  if (name)
    *name = level_name(level);
  if (!bytes_sent)
    return 0;
  *bytes_sent = 0;
  for (int peer = 0; peer < comm->size; peer++)
    if (machine_levels_left(&comm->machine, comm->rank, peer) & LEVEL_BIT(level))
      *bytes_sent += (long long)peer_bytes_sent(&comm->endpoint.peers[peer]);
  return 0;
}

int remap_comm_get_level(remap_comm comm, int level, const char **name, long long *bytes_sent)
{
  return comm_report(comm, __func__, get_level(comm, level, name, bytes_sent));
}

static size_t task_bytes(const struct task *task)
{
  return workspace_capacity(&task->copies) + workspace_capacity(&task->working);
}

static size_t scratch_bytes(remap_comm comm)
{
  size_t bytes = 0;
  for (int i = 0; i <= SHORT_TASKS; i++)
    bytes += comm->tasks[i] ? task_bytes(comm->tasks[i]) : 0;
  return bytes;
}

static int get_counter(remap_comm comm, remap_counter counter, long long *value)
{
  REQUIRE(comm, ERROR_COMM, "the wrapper is REMAP_COMM_NULL");
  REQUIRE(value, ERROR_ARG, "the address for the result is NULL");
  const struct cache_counters *cache = &comm->cache.counters;
  const long long values[] = {
      [REMAP_COUNTER_HITS] = cache->hits,
      [REMAP_COUNTER_MISSES] = cache->misses,
      [REMAP_COUNTER_EVICTIONS] = cache->evictions,
      [REMAP_COUNTER_PLANS] = cache->plans,
      [REMAP_COUNTER_MAPPER_RUNS] = cache->mapper_runs,
      [REMAP_COUNTER_SETUP_NS] = comm->creation_ns + cache->setup_ns,
      [REMAP_COUNTER_NATIVE_CALLS] = comm->native_calls,
      [REMAP_COUNTER_SHARED_BYTES] = (long long)endpoint_shared_bytes(&comm->endpoint, comm->size),
      [REMAP_COUNTER_SCRATCH_BYTES] = (long long)scratch_bytes(comm),
      [REMAP_COUNTER_TRIALS] = comm->trials,
  };
  REQUIRE((size_t)counter < sizeof values / sizeof *values, ERROR_ARG, "%d is no counter",
          (int)counter);
  *value = values[counter];
  return 0;
}

int remap_comm_get_counter(remap_comm comm, remap_counter counter, long long *value)
{
  return comm_report(comm, __func__, get_counter(comm, counter, value));
}

const char *remap_collective_name(int index)
{
  return index >= 0 && index < COLLECTIVE_COUNT ? collective_name((enum collective)index) : NULL;
}

const char *remap_algorithm_name(const char *collective, int index)
{
  enum collective found = ALLREDUCE;
  const struct algorithm *algorithm =
      collective_find(collective, &found) ? NULL : algorithm_at(found, index);
  return algorithm ? algorithm->name : NULL;
}

#define QUOTE(text) #text
#define VERSION_TEXT(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *remap_version(void)
{
  return VERSION_TEXT(REMAP_VERSION_MAJOR, REMAP_VERSION_MINOR, REMAP_VERSION_PATCH);
}

const char *remap_error_message(void)
{
  return error_message();
}
