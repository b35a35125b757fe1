/* Distances, and the bytes that cross each level, against a count of the messages really sent. */
#include "support/wrappers.h"

#include <stdio.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static long long sent_to[MAX_RANKS];

/* The library's private communicator has the world's ranks. */
#define COUNTING(name)                                                                             \
  int MPI_##name(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,             \
                 MPI_Comm comm, MPI_Request *request)                                              \
  {                                                                                                \
    int size = 0;                                                                                  \
    MPI_Type_size(datatype, &size);                                                                \
    sent_to[dest] += (long long)count * size;                                                      \
    return PMPI_##name(buf, count, datatype, dest, tag, comm, request);                            \
  }
COUNTING(Isend)
COUNTING(Issend)

/* A number for the object of this level that holds a rank. */
static int object_of(const struct placement *placement, const char *level, int rank)
{
  static const struct {
    const char *name;
    int cores;
  } levels[] = {{"core", 1},
                {"l3cache", CORES_PER_PACKAGE / 2},
                {"package", CORES_PER_PACKAGE},
                {"numa", 2 * CORES_PER_PACKAGE},
                {"host", 2 * CORES_PER_PACKAGE},
                {"switch", HOSTS_PER_SWITCH * 2 * CORES_PER_PACKAGE}};
  for (int i = 0; i < COUNT_OF(levels); i++)
    if (strcmp(level, levels[i].name) == 0)
      return (placement->host[rank] * 2 * CORES_PER_PACKAGE + placement->core[rank]) /
             levels[i].cores;
  harness_fail(__FILE__, __LINE__, "the described machine has no level '%s'", level);
}

static long long counted_out_of(const struct placement *placement, const char *level)
{
  long long bytes = 0;
  for (int to = 0; to < world_size; to++)
    if (object_of(placement, level, to) != object_of(placement, level, world_rank))
      bytes += sent_to[to];
  return bytes;
}

static int separation(const struct placement *placement, int a, int b)
{
  static const char *const levels[] = {"core", "l3cache", "package", "host", "switch"};
  int apart = 0;
  for (int i = 0; i < COUNT_OF(levels); i++)
    apart += object_of(placement, levels[i], a) != object_of(placement, levels[i], b);
  return apart;
}

static void distances_grow_with_each_level(void)
{
  const struct placement placement = placement_uneven(WORLD, 1);
  remap_comm wrapper = wrapper_create(WORLD, "%s", placement.settings);
  const int size = world_size;
  int distances[MAX_RANKS * MAX_RANKS] = {0};
  EXPECT_SUCCESS(remap_comm_get_distances(wrapper, distances));
  EXPECT(is_same_everywhere(distances, sizeof distances, WORLD));
  for (int a = 0; a < size; a++)
    for (int b = 0; b < size; b++) {
      EXPECT_EQUAL(distances[a * size + b], distances[b * size + a]);
      EXPECT_EQUAL(distances[a * size + b] == 0, a == b);
      for (int c = 0; c < size; c++)
        EXPECT(separation(&placement, a, b) >= separation(&placement, a, c) ||
               distances[a * size + b] < distances[a * size + c]);
    }
  wrapper_free(&wrapper);
}

static void places_are_the_described_ones(void)
{
  const struct placement placement = placement_uneven(WORLD, 2);
  remap_comm wrappers[] = {wrapper_create(WORLD, "mapper=auto"),
                           wrapper_create(WORLD, "%s", placement.settings)};
  for (int rank = 0; rank < world_size; rank++) {
    char place[64];
    char expected[64];
    snprintf(expected, sizeof expected, "n%d package %d", placement.host[rank],
             placement.core[rank] / CORES_PER_PACKAGE);
    EXPECT_SUCCESS(remap_comm_get_place(wrappers[1], rank, sizeof place, place));
    EXPECT_THAT(strstr(place, expected) == place, "'%s' is not on '%s'", place, expected);
    EXPECT_SUCCESS(remap_comm_get_place(wrappers[1], rank, 2, place));
    EXPECT(strcmp(place, "n") == 0);
  }
  for (int i = 0; i < 2; i++) {
    int described = -1;
    EXPECT_SUCCESS(remap_comm_is_described(wrappers[i], &described));
    EXPECT_EQUAL(described, i);
    wrapper_free(&wrappers[i]);
  }
}

static void expect_levels_as_counted(remap_comm wrapper, const struct placement *placement)
{
  int levels = 0;
  EXPECT_SUCCESS(remap_comm_get_level_count(wrapper, &levels));
  EXPECT(levels >= 5);
  for (int level = 0; level < levels; level++) {
    const char *name = NULL;
    long long bytes = -1;
    EXPECT_SUCCESS(remap_comm_get_level(wrapper, level, &name, &bytes));
    EXPECT_THAT(bytes == counted_out_of(placement, name), "%lld bytes left the %s, not %lld",
                counted_out_of(placement, name), name, bytes);
  }
}

static void reported_bytes_are_those_sent(void)
{
  const struct placement placement = placement_uneven(WORLD, 3);
  char forced[2048];
  for (int index = 0; algorithms_force(index, "", sizeof forced, forced); index++) {
    remap_comm wrapper =
        wrapper_create(WORLD, "%sshared-memory=off; %s", forced, placement.settings);
    memset(sent_to, 0, sizeof sent_to);
    for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++) {
      const bool request = index % 2;
      EXPECT_RIGHT(WORLD, wrapper, collective, request ? CHECK_PERSISTENT : CHECK_BLOCKING,
                   .count = 100, .root = index % world_size, .seed = 1);
      expect_levels_as_counted(wrapper, &placement);
    }
    EXPECT(counted_out_of(&placement, "core") > 0);
    wrapper_free(&wrapper);
  }
}

static void a_forced_ring_follows_its_order(void)
{
  remap_comm wrapper = wrapper_create(WORLD, "allgather=ring; shared-memory=off; %s",
                                      placement_uneven(WORLD, 4).settings);
  MPI_Comm ring = MPI_COMM_NULL;
  int order[MAX_RANKS];
  EXPECT_SUCCESS(remap_comm_get_order(wrapper, "allgather", "ring", 0, order));
  EXPECT_SUCCESS(remap_comm_get_reordered(wrapper, "allgather", "ring", 0, &ring));
  memset(sent_to, 0, sizeof sent_to);
  EXPECT_RIGHT(WORLD, wrapper, CHECK_ALLGATHER, .count = 1000);
  const int next = order[(rank_in(ring) + 1) % world_size];
  for (int to = 0; to < world_size; to++)
    EXPECT_EQUAL(sent_to[to], to == next ? (world_size - 1) * 4000 : 0);
  wrapper_free(&wrapper);
}

static void shared_memory_serves_only_inside_described_hosts(void)
{
  const struct placement placement = placement_even(WORLD, 3, 5);
  remap_comm wrapper = wrapper_create(WORLD, "alltoall=pairwise; %s", placement.settings);
  memset(sent_to, 0, sizeof sent_to);
  EXPECT_RIGHT(WORLD, wrapper, CHECK_ALLTOALL, .count = 100);
  for (int to = 0; to < world_size; to++)
    EXPECT_EQUAL(sent_to[to], placement.host[to] == placement.host[world_rank] ? 0 : 400);
  EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES), (world_size / 3 - 1) * 400);
  wrapper_free(&wrapper);
}

/* Against the least that the busiest of `groups` equal hosts, or switches, can send. */
static void expect_near_bound(const struct placement *placement, const char *level, int groups,
                              enum check_collective collective, double bytes)
{
  long long by_group[MAX_HOSTS] = {0};
  const double bound = collective == CHECK_BCAST ? bytes
                                                 : (collective == CHECK_ALLREDUCE ? 2 : 1) * bytes *
                                                       (groups - 1) / groups;
  long long busiest = 0;
  by_group[object_of(placement, level, world_rank)] = counted_out_of(placement, level);
  MPI_Allreduce(MPI_IN_PLACE, by_group, MAX_HOSTS, MPI_LONG_LONG, MPI_SUM, WORLD);
  for (int group = 0; group < groups; group++)
    busiest = by_group[group] > busiest ? by_group[group] : busiest;
  EXPECT_THAT(busiest >= 0.999 * bound && busiest <= 1.05 * bound,
              "%s: %lld bytes left one %s, and the bound is %.0f",
              check_collective_name(collective), busiest, level, bound);
}

static void large_calls_send_little_more_than_they_must(void)
{
  static const enum check_collective collectives[] = {CHECK_ALLREDUCE, CHECK_BCAST,
                                                      CHECK_ALLGATHER};
  enum { WORDS = 3 << 18 };
  for (int hosts = 4; hosts <= MAX_HOSTS; hosts += 2) {
    const struct placement placement = placement_even(WORLD, hosts, 6);
    remap_comm wrapper = wrapper_create(WORLD, "%s", placement.settings);
    for (int i = 0; i < COUNT_OF(collectives); i++) {
      memset(sent_to, 0, sizeof sent_to);
      EXPECT_RIGHT(WORLD, wrapper, collectives[i], .root = 5,
                   .count = collectives[i] == CHECK_ALLGATHER ? WORDS / world_size : WORDS);
      expect_near_bound(&placement, "host", hosts, collectives[i], 4.0 * WORDS);
    }
    wrapper_free(&wrapper);
  }
}

TESTS_MAIN(TEST(distances_grow_with_each_level), TEST(places_are_the_described_ones),
           TEST(reported_bytes_are_those_sent), TEST(a_forced_ring_follows_its_order),
           TEST(shared_memory_serves_only_inside_described_hosts),
           TEST(large_calls_send_little_more_than_they_must))
