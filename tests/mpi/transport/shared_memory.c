/* The shared arena: private, gone with the job however that ends, and never indispensable. */
#include "support/wrappers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static bool full;
static off_t reserved;    /* bytes, in all */
static struct stat arena; /* the file that pages were last reserved in */

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int posix_fallocate(int descriptor, off_t offset, off_t length)
{
  fstat(descriptor, &arena);
  reserved += length;
  return full ? ENOSPC
              : ((int (*)(int, off_t, off_t))dlsym(RTLD_NEXT, "posix_fallocate"))(descriptor,
                                                                                  offset, length);
}

static void use_every_collective(remap_comm wrapper)
{
  for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++)
    for (int count = 1; count <= 10000; count *= 100)
      EXPECT_RIGHT(WORLD, wrapper, collective, .count = count);
}

/* This process's mappings of the arena, and its descriptors for it. */
static int arena_references(void)
{
  int references = 0;
  char line[1024];
  char inode[32];
  snprintf(inode, sizeof inode, " %llu ", (unsigned long long)arena.st_ino);
  FILE *maps = fopen("/proc/self/maps", "r");
  DIR *descriptors = opendir("/proc/self/fd");
  EXPECT(maps && descriptors);
  while (fgets(line, sizeof line, maps))
    references += strstr(line, inode) && strstr(line, "/dev/shm/");
  for (const struct dirent *entry = readdir(descriptors); entry; entry = readdir(descriptors)) {
    struct stat file;
    references += fstatat(dirfd(descriptors), entry->d_name, &file, 0) == 0 &&
                  file.st_dev == arena.st_dev && file.st_ino == arena.st_ino;
  }
  fclose(maps);
  closedir(descriptors);
  return references;
}

static bool arena_has_name(void)
{
  bool named = false;
  DIR *folder = opendir("/dev/shm");
  EXPECT(folder);
  for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
    named |= entry->d_ino == arena.st_ino;
  closedir(folder);
  return named;
}

/* The kernel frees a file that has no name when the last process that holds it dies. */
static void a_killed_job_can_leave_nothing(void)
{
  remap_comm wrapper = wrapper_create(WORLD, "shared-memory=on");
  EXPECT(!arena_has_name());
  use_every_collective(wrapper);
  EXPECT(counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES) > 0 && arena_references() > 0);
  EXPECT_EQUAL(arena.st_mode & (S_IRWXG | S_IRWXO), 0);
  wrapper_free(&wrapper);
  EXPECT_EQUAL(arena_references(), 0);
}

/* With two hosts, the one that could have an arena does without it too. */
static void a_full_file_system_loses_no_result(void)
{
  for (int hosts = 1; hosts <= 2; hosts++)
    for (int victim = 0; victim < world_size; victim += world_size - 1) {
      full = world_rank == victim;
      remap_comm wrapper = wrapper_create(WORLD, "hosts=%d", hosts);
      use_every_collective(wrapper);
      EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES), 0);
      wrapper_free(&wrapper);
      EXPECT_EQUAL(arena_references(), 0);
    }
  full = false;
}

/* The root runs as far ahead as the rings and bulk buffers let it. */
static void nothing_is_overwritten_before_a_slow_rank_has_read_it(void)
{
  static int values[8000];
  remap_comm wrapper = wrapper_create(WORLD, "bcast=binomial");
  for (int count = 1; count <= COUNT_OF(values); count *= 20)
    for (int call = 0; call < 80; call++) {
      for (int i = 0; i < count; i++)
        values[i] = world_rank == 0 ? call : -1;
      if (world_rank == 1)
        usleep(1000);
      remap_bcast(values, count, MPI_INT, 0, wrapper);
      EXPECT(values[0] == call && values[count - 1] == call);
    }
  wrapper_free(&wrapper);
}

static void all_wrappers_stay_within_one_limit(void)
{
  static const long long limits[] = {8 << 20, 2 << 20};
  remap_comm wrappers[12];
  MPI_Comm comms[COUNT_OF(wrappers)];
  for (int i = 0; i < COUNT_OF(limits); i++) {
    reserved = 0;
    for (int j = 0; j < COUNT_OF(wrappers); j++) {
      MPI_Comm_split(WORLD, j < 2 ? world_rank >> j & 1 : 0, 0, &comms[j]);
      wrappers[j] =
          wrapper_create(comms[j], "shared-memory-limit=%lld; hosts=%d", limits[i], j < 2 ? 1 : 2);
      EXPECT_RIGHT(comms[j], wrappers[j], CHECK_ALLREDUCE, .count = 100);
      EXPECT(i > 0 || counter_of(wrappers[j], REMAP_COUNTER_SHARED_BYTES) > 0);
    }
    EXPECT_THAT(reserved > 0 && reserved <= limits[i], "%lld bytes", (long long)reserved);
    for (int j = 0; j < COUNT_OF(wrappers); j++) {
      EXPECT_RIGHT(comms[j], wrappers[j], CHECK_ALLREDUCE, .count = 200000);
      wrapper_free(&wrappers[j]);
      MPI_Comm_free(&comms[j]);
    }
  }
}

/* The others read the first wrapper's messages, which fill the bulk buffers, last of all. */
static void wrappers_do_not_block_one_another(void)
{
  enum { CALLS = 300, COUNT = 500 };
  static int values[COUNT];
  remap_comm wrappers[] = {wrapper_create(WORLD, "bcast=linear"),
                           wrapper_create(WORLD, "bcast=linear"),
                           wrapper_create(WORLD, "bcast=linear")};
  for (int turn = 0; turn < COUNT_OF(wrappers); turn++) {
    const int which = world_rank == 0 ? turn : COUNT_OF(wrappers) - 1 - turn;
    for (int call = 0; call < CALLS; call++) {
      const int count = call % 3 ? COUNT : 1, value = which * CALLS + call;
      for (int i = 0; i < count; i++)
        values[i] = world_rank == 0 ? value : -1;
      remap_bcast(values, count, MPI_INT, 0, wrappers[which]);
      EXPECT(values[0] == value && values[count - 1] == value);
    }
  }
  for (int i = 0; i < COUNT_OF(wrappers); i++) {
    EXPECT_RIGHT(WORLD, wrappers[i], CHECK_ALLREDUCE, .count = 100000);
    wrapper_free(&wrappers[i]);
  }
}

/* Between hosts the fragments of a long call are too long for the pool, and go through MPI. */
static void requests_use_it_too(void)
{
  for (int hosts = 1; hosts <= 2; hosts++)
    for (int form = CHECK_NONBLOCKING; form <= CHECK_PERSISTENT; form++) {
      remap_comm wrapper = wrapper_create(WORLD, "hosts=%d", hosts);
      for (int count = 1; count <= (hosts == 1 ? 1000000 : 10000); count *= 100) {
        const long long before = counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES);
        EXPECT_RIGHT(WORLD, wrapper, CHECK_ALLREDUCE, form, .count = count);
        long long bytes = counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES) - before;
        MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_LONG_LONG, MPI_SUM, WORLD);
        EXPECT(bytes > 0);
      }
      wrapper_free(&wrapper);
    }
}

/* The root starts more than cells and pool hold before the others start any, and they begin with
 * its last. Each request is started again and again, so its messages must also keep their order. */
static void unread_requests_hold_up_no_others(void)
{
  enum { REQUESTS = 40, STARTS = 3, COUNT_MOST = 12000 };
  static int values[REQUESTS][COUNT_MOST];
  static const int counts[] = {1, 13, 14, 1000, COUNT_MOST};
  remap_comm wrappers[] = {wrapper_create(WORLD, "bcast=linear"),
                           wrapper_create(WORLD, "bcast=binomial")};
  remap_request requests[REQUESTS];
  for (int i = 0; i < REQUESTS; i++)
    remap_bcast_init(values[i], counts[i % COUNT_OF(counts)], MPI_INT, 0, wrappers[i % 2],
                     MPI_INFO_NULL, &requests[i]);
  for (int start = 0; start < STARTS; start++) {
    if (world_rank > 0 && start == 0)
      MPI_Barrier(WORLD);
    for (int i = 0; world_rank == 0 && i < REQUESTS; i++) {
      for (int j = 0; j < COUNT_MOST; j++)
        values[i][j] = start * REQUESTS + i;
      EXPECT_SUCCESS(remap_start(&requests[i]));
    }
    if (world_rank == 0 && start == 0)
      MPI_Barrier(WORLD);
    EXPECT_RIGHT(WORLD, wrappers[0], CHECK_BCAST, .count = 500);
    for (int i = REQUESTS - 1; i >= 0; i--) {
      if (world_rank > 0)
        EXPECT_SUCCESS(remap_start(&requests[i]));
      EXPECT_SUCCESS(remap_wait(&requests[i]));
      EXPECT_EQUAL(values[i][0], start * REQUESTS + i);
      EXPECT_EQUAL(values[i][counts[i % COUNT_OF(counts)] - 1], start * REQUESTS + i);
    }
  }
  EXPECT(world_rank > 0 || counter_of(wrappers[0], REMAP_COUNTER_SHARED_BYTES) > 0);
  for (int i = 0; i < REQUESTS; i++)
    remap_request_free(&requests[i]);
  wrapper_free(&wrappers[0]);
  wrapper_free(&wrappers[1]);
}

/* All its messages have one tag, and go now through cells and now through MPI. */
static void a_restarted_request_keeps_its_order(void)
{
  remap_comm wrapper = wrapper_create(WORLD, "bcast=linear");
  remap_request request = REMAP_REQUEST_NULL;
  int value = -1;
  remap_bcast_init(&value, 1, MPI_INT, 0, wrapper, MPI_INFO_NULL, &request);
  for (int start = 0; start < 2000; start++) {
    value = world_rank == 0 ? start : -1;
    if (start % 100 == (world_rank == 0 ? 50 : 0))
      usleep(2000);
    EXPECT_SUCCESS(remap_start(&request));
    EXPECT_SUCCESS(remap_wait(&request));
    EXPECT_EQUAL(value, start);
  }
  remap_request_free(&request);
  wrapper_free(&wrapper);
}

/* Rank 1 joins the barrier only once rank 0, which waits for that, has been inside MPI. */
static void a_waiting_request_drives_mpi(void)
{
  static char message[8];
  remap_comm wrapper = wrapper_create(WORLD, "mapper=auto");
  remap_request barrier = REMAP_REQUEST_NULL;
  MPI_Request receive = MPI_REQUEST_NULL;
  if (world_rank == 0)
    MPI_Irecv(message, sizeof message, MPI_CHAR, 1, 0, WORLD, &receive);
  if (world_rank == 1) {
    usleep(20000);
    MPI_Ssend(message, sizeof message, MPI_CHAR, 0, 0, WORLD);
  }
  EXPECT_SUCCESS(remap_ibarrier(wrapper, &barrier));
  EXPECT_SUCCESS(remap_wait(&barrier));
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  wrapper_free(&wrapper);
}

TESTS_MAIN(TEST(requests_use_it_too), TEST(unread_requests_hold_up_no_others),
           TEST(a_restarted_request_keeps_its_order), TEST(a_waiting_request_drives_mpi),
           TEST(all_wrappers_stay_within_one_limit), TEST(wrappers_do_not_block_one_another),
           TEST(nothing_is_overwritten_before_a_slow_rank_has_read_it),
           TEST(a_killed_job_can_leave_nothing), TEST(a_full_file_system_loses_no_result))
