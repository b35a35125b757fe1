/* Discovery in a running job of 4 to 13 ranks. One host cannot be several, have other hardware
 * or run out of memory on request, so the calls that would tell are replaced below. */
#include "support/harness.h"

#include "mpi/shared_settings.h"
#include "topo/describe.h"
#include "topo/host/hardware.h"
#include "topo/live/discover.h"

#include <hwloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MACHINE AUTO(machine_destroy) struct machine
#define SETTINGS AUTO(settings_destroy) struct settings

static struct pretence {
  int host;       /* -1 for the real one */
  int cpus[2];    /* the OS indexes of the binding; -1 for the real one */
  int fail_after; /* this many allocations; negative for never */
} pretend = {-1, {-1, -1}, -1};

static const char *system_root;
static atomic_int hwloc_loads;
static int streams_begun;

static bool allocation_fails(void)
{
  return pretend.fail_after >= 0 && pretend.fail_after-- == 0;
}

static int load_topology(hwloc_topology_t topology)
{
  hwloc_loads++;
  return hwloc_topology_load(topology);
}

static int get_affinity(pid_t process, size_t size, cpu_set_t *mask)
{
  if (pretend.cpus[0] < 0)
    return sched_getaffinity(process, size, mask);
  for (int i = 0; i < 2; i++)
    CPU_SET_S((size_t)pretend.cpus[i], size, mask);
  return 0;
}

static int split_by_host(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *local)
{
  return pretend.host < 0 ? MPI_Comm_split_type(comm, type, key, info, local)
                          : MPI_Comm_split(comm, pretend.host, key, local);
}

static int get_name(char *name, int *length)
{
  if (pretend.host < 0)
    return MPI_Get_processor_name(name, length);
  *length = snprintf(name, MPI_MAX_PROCESSOR_NAME, "h%d.site.org", pretend.host);
  return MPI_SUCCESS;
}

#define calloc(count, size) (allocation_fails() ? NULL : calloc(count, size))
#define realloc(memory, size) (allocation_fails() ? NULL : realloc(memory, size))
#define SYSTEM_ROOT system_root
#define hwloc_topology_load load_topology
#define sched_getaffinity get_affinity
#define PMPI_Comm_split_type split_by_host
#define PMPI_Get_processor_name get_name
#define PMPI_Barrier(comm) (streams_begun++, MPI_Barrier(comm))
// NOLINTBEGIN(bugprone-suspicious-include): these take the place of the library's copies
#include "base/memory.c"
#include "topo/host/load.c"
#include "topo/live/discover.c"
#include "topo/live/host.c"
#include "topo/live/measure.c"
#include "topo/live/start_up_probe.c"
// NOLINTEND(bugprone-suspicious-include)
#undef hwloc_topology_load
#undef sched_getaffinity

#define EXPECT_SUCCESS(call) EXPECT_THAT(!(call), "%s", error_message())

/* As a new process would, on a host with this hardware, or with the real one for NULL. */
static void start_afresh(int host, const char *hardware, int first_cpu, int last_cpu)
{
  forget_hardware();
  forget_finding();
  known_oversubscribed = false;
  pretend = (struct pretence){host, {first_cpu, last_cpu}, -1};
  system_root = TEST_DATA "/none";
  unsetenv("SLURMD_NODENAME");
  unsetenv("SLURM_TOPOLOGY_ADDR");
  unsetenv("SLURM_TOPOLOGY_ADDR_PATTERN");
  unsetenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  unsetenv("MPI_LOCALNRANKS");
  unsetenv("HWLOC_XMLFILE");
  unsetenv("HWLOC_SYNTHETIC");
  if (hardware)
    setenv(strchr(hardware, '/') ? "HWLOC_XMLFILE" : "HWLOC_SYNTHETIC", hardware, 1);
}

#define SETTINGS_OF(...) settings_of((const char *const[]){__VA_ARGS__, NULL})

static struct settings settings_of(const char *const *pairs)
{
  struct settings settings = {0};
  EXPECT_SUCCESS(settings_create(&settings));
  for (; pairs[0]; pairs += 2)
    EXPECT_SUCCESS(settings_set_info(&settings, pairs[0], pairs[1]));
  return settings;
}

static struct machine found(MPI_Comm comm, struct settings settings)
{
  struct machine machine = {0};
  EXPECT_SUCCESS(machine_discover(comm, &settings, &machine));
  EXPECT_SUCCESS(!machine_is_valid(&machine));
  EXPECT(is_same_everywhere(machine.leaf_of, machine.ranks * (int)sizeof(int), comm));
  for (int index = 0; index < machine.node_count; index++) {
    const struct machine_node node = machine_node(&machine, index);
    EXPECT(is_same_everywhere(&node, (int)sizeof node, comm));
  }
  EXPECT(is_same_everywhere(machine.rank_at, machine.ranks * (int)sizeof(int), comm));
  settings_destroy(&settings);
  return machine;
}

static const char *place_of(const struct machine *machine, int rank)
{
  static char place[128];
  machine_format_place(machine, rank, sizeof place, place);
  return place;
}

static void real_bindings_are_found_and_left_alone(void)
{
  cpu_set_t allowed;
  cpu_set_t pinned;
  cpu_set_t after;
  start_afresh(-1, NULL, -1, -1);
  EXPECT(!sched_getaffinity(0, sizeof allowed, &allowed));
  int cpu = -1;
  for (int turn = world_rank % CPU_COUNT(&allowed); turn >= 0;)
    turn -= CPU_ISSET(++cpu, &allowed) != 0;
  CPU_ZERO(&pinned);
  CPU_SET(cpu, &pinned);
  EXPECT(!sched_setaffinity(0, sizeof pinned, &pinned));
  MACHINE machine = found(MPI_COMM_WORLD, SETTINGS_OF(NULL));
  EXPECT(!sched_getaffinity(0, sizeof after, &after) && CPU_EQUAL(&after, &pinned));
  EXPECT(!sched_setaffinity(0, sizeof allowed, &allowed));

  const struct binding binding = machine.bindings[world_rank];
  EXPECT_EQUAL(binding.first_cpu, binding.last_cpu);
  EXPECT_EQUAL(machine_hardware_of(&machine, world_rank)->cpus[binding.first_cpu].os_index, cpu);
  EXPECT(!machine.described && machine.hosts == 1 &&
         machine_same_real_host(&machine, world_rank, 0));
}

static void hwloc_loads_once_a_host(void)
{
  start_afresh(world_rank % 2, NULL, -1, -1);
  hwloc_loads = 0;
  MPI_Comm most;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank > 0 ? 0 : MPI_UNDEFINED, 0, &most);
  if (most != MPI_COMM_NULL) {
    MACHINE first = found(most, SETTINGS_OF(NULL));
    MPI_Comm_free(&most);
  }
  MACHINE second = found(MPI_COMM_WORLD, SETTINGS_OF("remap_hosts", "2"));
  MACHINE third = found(MPI_COMM_SELF, SETTINGS_OF(NULL));
  EXPECT_EQUAL(hwloc_loads, world_rank == 1 || world_rank == 2);
}

/* Even ranks share the two cores of one host. Odd ones have a larger host, where rank 1 spans two
 * caches and the others have a core each. */
static void unlike_hosts_bound_or_not(void)
{
  const int core = world_rank / 2;
  if (world_rank % 2 == 0)
    start_afresh(0, "core:2 pu:1", 0, 1);
  else
    start_afresh(1, "pack:2 l3:2 core:4 pu:1", core, world_rank == 1 ? 7 : core);
  MACHINE machine = found(MPI_COMM_WORLD, SETTINGS_OF(NULL));
  EXPECT(machine.hosts == 2 && machine.hardware_count == 2 && machine.notes[NOTE_UNBOUND]);
  EXPECT(!strcmp(place_of(&machine, 2), "h0.site.org cores 0-1"));
  EXPECT(!strcmp(place_of(&machine, 3), "h1.site.org package 0 core 1"));
  EXPECT_EQUAL(machine_levels_left(&machine, 1, 3), 0);
  EXPECT_EQUAL(machine_levels_left(&machine, 3, 1), LEVEL_BIT(LEVEL_CORE) | LEVEL_BIT(LEVEL_L3));
  EXPECT_EQUAL(machine_same_real_host(&machine, world_rank, 1), world_rank % 2);
  EXPECT_EQUAL(machine.oversubscribed, world_rank % 2 == 0 && world_size > 4);
  MACHINE alone = found(MPI_COMM_SELF, SETTINGS_OF(NULL));
  EXPECT_EQUAL(alone.oversubscribed, machine.oversubscribed);
}

/* The rank that runs hwloc is allowed one CPU, and OS indexes are not the logical ones. */
static void ranks_in_other_cgroups_have_other_places(void)
{
  hwloc_topology_t topology = NULL;
  hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
  char *xml = NULL;
  char path[PATH_SIZE];
  int size = 0;
  EXPECT(!hwloc_topology_init(&topology) && !hwloc_bitmap_only(allowed, 0) &&
         !hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) &&
         !hwloc_topology_set_synthetic(topology, "pack:2 core:2 pu:1(indexes=0,2,1,3)") &&
         !hwloc_topology_load(topology) &&
         !hwloc_topology_allow(topology, allowed, NULL, HWLOC_ALLOW_FLAG_CUSTOM) &&
         !hwloc_topology_export_xmlbuffer(topology, &xml, &size, 0));
  file_share(MPI_COMM_WORLD, xml, path);
  hwloc_free_xmlbuffer(topology, xml);
  hwloc_topology_destroy(topology);
  hwloc_bitmap_free(allowed);
  start_afresh(0, path, world_rank % 4, world_rank % 4);
  MACHINE machine = found(MPI_COMM_WORLD, SETTINGS_OF(NULL));
  EXPECT(!strcmp(place_of(&machine, 1), "h0.site.org package 1 core 2"));
  EXPECT(!strcmp(place_of(&machine, 2), "h0.site.org package 0 core 1"));
}

/* Each rank is a host. Rank 3 has inherited rank 0's address. */
static void switches_come_from_slurm_or_a_file(void)
{
  const unsigned leaf = LEVEL_BIT(LEVEL_SWITCH);
  const int named = world_rank == 3 ? 0 : world_rank;
  char text[PATH_SIZE];
  start_afresh(world_rank, "core:1 pu:1", 0, 0);
  (void)snprintf(text, sizeof text, "s[0-1]..leaf%d.h%d", named % 2, named);
  setenv("SLURM_TOPOLOGY_ADDR", text, 1);
  setenv("SLURM_TOPOLOGY_ADDR_PATTERN", "switch.switch.switch.node", 1);
  MACHINE slurm = found(MPI_COMM_WORLD, SETTINGS_OF(NULL));
  EXPECT(machine_levels_left(&slurm, 0, 1) & leaf && machine_levels_left(&slurm, 0, 2) < leaf);
  EXPECT(machine_levels_left(&slurm, 3, 0) < leaf && strstr(slurm.notes[NOTE_UNKNOWN_HOSTS], "h3"));

  file_share(MPI_COMM_WORLD, "SwitchName=a Nodes=h[0-1]\nSwitchName=b Nodes=h[2-99]\n", text);
  MACHINE file =
      found(MPI_COMM_WORLD, SETTINGS_OF("remap_network", world_rank ? "only/0/reads" : text));
  EXPECT(machine_levels_left(&file, 0, 2) & leaf && machine_levels_left(&file, 0, 1) < leaf);
  EXPECT(!file.described && !file.notes[NOTE_UNKNOWN_HOSTS]);
}

static void slurm_may_have_its_own_name_for_a_host(void)
{
  start_afresh(0, "core:1 pu:1", 0, 0);
  setenv("SLURM_TOPOLOGY_ADDR", "top.leaf1.queue-7", 1);
  setenv("SLURMD_NODENAME", "queue-7", 1);
  MACHINE machine = found(MPI_COMM_WORLD, SETTINGS_OF(NULL));
  EXPECT(machine.switch_count == 2 && machine.switch_source == SOURCE_SLURM);
}

/* Even hosts have 400 Gb/s in one cabinet, and odd ones 200 Gb/s in another. */
static void unlike_hosts_agree_on_their_rates(void)
{
  const unsigned leaf = LEVEL_BIT(LEVEL_SWITCH);
  start_afresh(world_rank, "core:1 pu:1", 0, 0);
  system_root = world_rank % 2 ? TEST_DATA "/host1" : TEST_DATA "/host0";
  MACHINE told = found(MPI_COMM_WORLD, SETTINGS_OF(NULL));
  EXPECT(machine_levels_left(&told, 0, 1) & leaf && machine_levels_left(&told, 0, 2) < leaf);
  EXPECT(told.switch_source == SOURCE_XNAME && told.rates[RATE_UPLINK_BANDWIDTH].value == 50e9);
  EXPECT(told.rates[RATE_LINK_BANDWIDTH].value == 25e9);
  EXPECT_EQUAL(told.rates[RATE_LINK_BANDWIDTH].source, SOURCE_SYSFS);
  /* Rank 0 alone sets what the others have by default. */
  MACHINE set =
      found(MPI_COMM_WORLD, SETTINGS_OF(world_rank ? NULL : "remap_link_bandwidth", "12.5GB/s"));
  EXPECT(set.rates[RATE_LINK_BANDWIDTH].value == 12.5e9);
  EXPECT_EQUAL(set.rates[RATE_LINK_BANDWIDTH].source, SOURCE_SETTING);
}

/* Whether the machine holds what a probe found, and else that it says why not. */
static bool is_probed(const struct machine *machine)
{
  const bool probed = machine->rates[RATE_LINK_BANDWIDTH].source == SOURCE_PROBE;
  EXPECT(probed == !machine->notes[NOTE_PROBE]);
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++)
    EXPECT(is_same_everywhere(&machine->rates[kind].value, sizeof(double), MPI_COMM_WORLD));
  return probed;
}

static void the_probe_measures_once_and_keeps_known_switches(void)
{
  char path[PATH_SIZE];
  start_afresh(world_rank, "core:1 pu:1", 0, 0);
  file_share(MPI_COMM_WORLD, "SwitchName=a Nodes=h[0,3]\nSwitchName=b Nodes=h[1,2,4-99]\n", path);
  MACHINE known = found(MPI_COMM_WORLD, SETTINGS_OF("remap_probe", "on", "remap_network", path));
  EXPECT(is_probed(&known) && known.switch_source == SOURCE_FILE && known.rank_at[1] == 3);
  EXPECT_EQUAL(known.rates[RATE_UPLINK_BANDWIDTH].source, SOURCE_PROBE);

  MACHINE first = found(MPI_COMM_WORLD, SETTINGS_OF("remap_probe", "on"));
  EXPECT_EQUAL(first.switch_source, is_probed(&first) ? SOURCE_PROBE : SOURCE_ASSUMED);
  const int measured = streams_begun;
  MACHINE second = found(MPI_COMM_WORLD, SETTINGS_OF("remap_probe", "on"));
  EXPECT(measured > 0 && streams_begun == measured && second.switch_count == first.switch_count);
  EXPECT(second.rates[RATE_LINK_LATENCY].value == first.rates[RATE_LINK_LATENCY].value);

  MACHINE described = found(MPI_COMM_WORLD, SETTINGS_OF("remap_probe", "on", "remap_hosts", "2"));
  EXPECT(!is_probed(&described));
}

/* Ranks 0 and 1 lead the two hosts. */
static void a_probe_that_runs_out_of_memory_ends_all_ranks(void)
{
  SETTINGS settings = SETTINGS_OF("remap_probe", "on");
  for (int victim = 0; victim < 2; victim++)
    for (int count = 0, failed = 1; failed; count += victim ? 1 : 19) {
      harness_note("allocation %d of rank %d", count, victim);
      start_afresh(world_rank % 2, "core:1 pu:1", 0, 0);
      pretend.fail_after = world_rank == victim ? count : -1;
      MACHINE machine = {0};
      const int error = machine_discover(MPI_COMM_WORLD, &settings, &machine);
      failed = pretend.fail_after < 0;
      pretend.fail_after = -1;
      MPI_Bcast(&failed, 1, MPI_INT, victim, MPI_COMM_WORLD);
      EXPECT_EQUAL(error, failed ? ERROR_NO_MEM : 0);
    }
}

static void every_communicator_sees_the_described_world(void)
{
  static const char *const pairs[] = {
      "remap_hosts", "3", "remap_map_by", "random:4", "remap_topology", "core:8", NULL};
  start_afresh(-1, NULL, -1, -1);
  SETTINGS settings = settings_of(pairs);
  MACHINE offline = {0};
  EXPECT_SUCCESS(machine_describe(&settings, world_size, &offline));
  MACHINE world = found(MPI_COMM_WORLD, settings_of(pairs));
  EXPECT(world.described && world.hosts == 3 && world.real_host_of[world_rank] == 0);
  EXPECT(!memcmp(world.rank_at, offline.rank_at, (size_t)world_size * sizeof(int)));

  MPI_Comm half;
  char path[PATH_SIZE];
  char expected[128];
  machine_format_place(&offline, world_rank, sizeof expected, expected);
  MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, -world_rank, &half);
  MACHINE part = found(half, settings_of(pairs));
  EXPECT(!strcmp(place_of(&part, rank_in(half)), expected));

  AUTO(text_buffer_destroy) struct text_buffer saved = {0};
  EXPECT_SUCCESS(machine_write(&world, &saved));
  file_share(MPI_COMM_WORLD, saved.text, path);
  MACHINE replay = found(half, SETTINGS_OF("remap_machine", path));
  EXPECT(replay.described && !strcmp(place_of(&replay, rank_in(half)), expected));
  MPI_Comm_free(&half);
}

static void what_is_not_described_is_discovered(void)
{
  start_afresh(world_rank % 2, "core:1 pu:2", 0, 0);
  MACHINE hosts = found(MPI_COMM_WORLD, SETTINGS_OF("remap_hosts", "1"));
  EXPECT(!strcmp(place_of(&hosts, 3), "n0 core 0") && hosts.notes[NOTE_SHARED_CORES]);
  MACHINE inside = found(MPI_COMM_WORLD, SETTINGS_OF("remap_topology", "pack:8 core:1"));
  EXPECT(!strcmp(place_of(&inside, 3), "h1.site.org package 1 core 1"));
  MACHINE dealt = found(MPI_COMM_WORLD, SETTINGS_OF("remap_map_by", "core"));
  EXPECT(dealt.host_of[1] == 0 && dealt.host_of[world_size - 1] == 1);
}

static void expect_common_failure(int error, int expected, const char *part)
{
  char message[ERROR_MESSAGE_SIZE] = "";
  (void)snprintf(message, sizeof message, "%s", error_message());
  EXPECT_THAT(error == expected && strstr(message, part), "error %d: %s", error, message);
  EXPECT(is_same_everywhere(message, sizeof message, MPI_COMM_WORLD));
}

static void faults_reach_every_rank(void)
{
  start_afresh(-1, NULL, -1, -1);
  SETTINGS alike = SETTINGS_OF("remap_segment", world_rank % 2 ? "64K" : "65536");
  EXPECT_SUCCESS(ranks_compare_settings(MPI_COMM_WORLD, &alike));
  SETTINGS unlike = SETTINGS_OF("remap_radix", world_rank >= 2 ? "8" : "4");
  expect_common_failure(ranks_compare_settings(MPI_COMM_WORLD, &unlike), ERROR_NOT_SAME,
                        "radix must be the same on all ranks, but rank 0 has '4' (caller) and "
                        "rank 2 has '8'");
  char path[PATH_SIZE];
  file_share(MPI_COMM_WORLD, "\r\nSwitchName=a Nodes=n[\r\n", path);
  SETTINGS broken = SETTINGS_OF("remap_network", path);
  MACHINE machine = {0};
  expect_common_failure(machine_discover(MPI_COMM_WORLD, &broken, &machine), ERROR_INFO_VALUE,
                        ":2: bad host list");
  AUTO_FREE char *text = NULL;
  expect_common_failure(ranks_share_file(MPI_COMM_WORLD, SETTING_RULES, "/no/such", &text),
                        ERROR_IO, "setting rules: cannot read /no/such");
  EXPECT_SUCCESS(ranks_share_file(MPI_COMM_WORLD, SETTING_RULES, world_rank ? "" : path, &text));
  EXPECT(!strcmp(text, "\nSwitchName=a Nodes=n[\n"));
}

static void fail_each_allocation(int victim, const struct settings *settings)
{
  for (int count = 0, failed = 1; failed; count++) {
    harness_note("allocation %d of rank %d", count, victim);
    start_afresh(world_rank % 2, world_rank % 2 ? "core:2 pu:1" : "core:3 pu:1", 0, 0);
    setenv("SLURM_TOPOLOGY_ADDR", world_rank % 2 ? "a.h1" : "b.h0", 1);
    pretend.fail_after = world_rank == victim ? count : -1;
    MACHINE machine = {0};
    const int error = machine_discover(MPI_COMM_WORLD, settings, &machine);
    failed = pretend.fail_after < 0;
    pretend.fail_after = -1;
    MPI_Bcast(&failed, 1, MPI_INT, victim, MPI_COMM_WORLD);
    if (failed)
      expect_common_failure(error, ERROR_NO_MEM, "out of memory");
    else
      EXPECT(!error && count > 10);
  }
}

static void one_rank_out_of_memory_fails_all(void)
{
  char path[PATH_SIZE];
  file_share(MPI_COMM_WORLD, ",a,b,c\na\nb,1\nc,2,2\n", path);
  SETTINGS real = SETTINGS_OF(NULL);
  SETTINGS described = SETTINGS_OF("remap_hosts", "3", "remap_network", path);
  fail_each_allocation(0, &described);
  for (int victim = 0; victim < 3; victim++)
    fail_each_allocation(victim, &real);
}

static void *discover_in_thread(void *comm)
{
  MACHINE machine = found(*(MPI_Comm *)comm, SETTINGS_OF(NULL));
  EXPECT_EQUAL(machine.ranks, world_size);
  return NULL;
}

static void threads_may_start_in_opposite_orders(void)
{
  MPI_Comm comms[2];
  pthread_t threads[2];
  start_afresh(-1, NULL, -1, -1);
  for (int i = 0; i < 2; i++)
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  for (int i = 0; i < 2; i++) {
    EXPECT(!pthread_create(&threads[i], NULL, discover_in_thread, &comms[(i + world_rank) % 2]));
    usleep(20000);
  }
  for (int i = 0; i < 2; i++)
    EXPECT(!pthread_join(threads[i], NULL));
  for (int i = 0; i < 2; i++)
    MPI_Comm_free(&comms[i]);
}

TESTS_MAIN_AT(MPI_THREAD_MULTIPLE, TEST(real_bindings_are_found_and_left_alone),
              TEST(slurm_may_have_its_own_name_for_a_host), TEST(unlike_hosts_agree_on_their_rates),
              TEST(the_probe_measures_once_and_keeps_known_switches),
              TEST(a_probe_that_runs_out_of_memory_ends_all_ranks), TEST(hwloc_loads_once_a_host),
              TEST(unlike_hosts_bound_or_not), TEST(ranks_in_other_cgroups_have_other_places),
              TEST(switches_come_from_slurm_or_a_file),
              TEST(every_communicator_sees_the_described_world),
              TEST(what_is_not_described_is_discovered), TEST(faults_reach_every_rank),
              TEST(one_rank_out_of_memory_fails_all), TEST(threads_may_start_in_opposite_orders))
