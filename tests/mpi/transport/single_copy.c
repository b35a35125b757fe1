/* Long calls inside a host are copied once, and are right however the kernel refuses that. */
#include "support/wrappers.h"

#include <dlfcn.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { LONG_BYTES = (1 << 20) + 24, LONG_COUNT = LONG_BYTES / 4 };

/* This process's system calls from remap, as opposed to MPI's. */
static long long attempts, failures, bytes_copied;
static long long spoiled_attempt = -1; /* which stops early, as at a page that cannot be pinned */

static bool is_in_remap(const void *code)
{
  Dl_info caller, remap;
  return dladdr(code, &caller) && dladdr((void *)remap_version(), &remap) &&
         caller.dli_fbase == remap.dli_fbase;
}

static ssize_t copy(long number, const void *caller, pid_t pid, const struct iovec *local,
                    unsigned long locals, const struct iovec *remote, unsigned long remotes)
{
  if (!is_in_remap(caller))
    return syscall(number, pid, local, locals, remote, remotes, 0);
  struct iovec part = *local;
  part.iov_len /= attempts++ == spoiled_attempt ? 2 : 1;
  const ssize_t bytes = syscall(number, pid, &part, locals, remote, remotes, 0);
  failures += bytes != (ssize_t)local->iov_len;
  bytes_copied += bytes > 0 ? bytes : 0;
  return bytes;
}

#define INTERPOSE(name)                                                                            \
  ssize_t name(pid_t pid, const struct iovec *local, unsigned long locals,                         \
               const struct iovec *remote, unsigned long remotes, unsigned long flags)             \
  {                                                                                                \
    (void)flags;                                                                                   \
    return copy(SYS_##name, __builtin_return_address(0), pid, local, locals, remote, remotes);     \
  }
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
INTERPOSE(process_vm_readv)
INTERPOSE(process_vm_writev)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Sums a count over the ranks, and starts it again. */
static long long take_total(long long *count, MPI_Comm comm)
{
  long long total = 0;
  MPI_Allreduce(count, &total, 1, MPI_LONG_LONG, MPI_SUM, comm);
  *count = 0;
  return total;
}

static void exchange_long_blocks(MPI_Comm comm, remap_comm wrapper)
{
  EXPECT_RIGHT(comm, wrapper, CHECK_ALLTOALL, .count = LONG_COUNT);
}

/* The other tests need a system that allows single copies in the first place. */
static void require_permission(void)
{
  int filtered = prctl(PR_GET_SECCOMP) > 0;
  remap_comm wrapper = wrapper_create(WORLD, "mapper=auto");
  exchange_long_blocks(WORLD, wrapper);
  wrapper_free(&wrapper);
  MPI_Allreduce(MPI_IN_PLACE, &filtered, 1, MPI_INT, MPI_MAX, WORLD);
  attempts = bytes_copied = 0;
  if (take_total(&failures, WORLD) || filtered)
    harness_skip("this system does not let one rank read another");
}

static void each_byte_is_copied_once(void)
{
  require_permission();
  for (int size = 2; size <= world_size; size++) {
    MPI_Comm comm = comm_of_first(size);
    if (comm == MPI_COMM_NULL)
      continue;
    const struct {
      enum check_collective collective;
      int messages;
    } calls[] = {{CHECK_ALLTOALL, size * (size - 1)},
                 {CHECK_GATHER, size - 1},
                 {CHECK_SCATTER, size - 1},
                 {CHECK_BCAST, size - 1},
                 {CHECK_ALLGATHER, size * (size - 1)}};
    remap_comm wrapper = wrapper_create(comm, "%s", size == 3 ? "allgather=ring" : "mapper=auto");
    for (int i = 0; i < COUNT_OF(calls); i++) {
      long long counted = -counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES);
      EXPECT_RIGHT(comm, wrapper, calls[i].collective, .count = LONG_COUNT, .root = size - 1,
                   .in_place = size == 3, .layout = size == 2 ? LAYOUT_STRIDED : 0);
      counted += counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES);
      const long long bytes = (long long)calls[i].messages * LONG_BYTES;
      const bool has_many_readers = size > 3 && (calls[i].collective == CHECK_BCAST ||
                                                 calls[i].collective == CHECK_ALLGATHER);
      EXPECT_EQUAL(take_total(&bytes_copied, comm), has_many_readers ? 0 : bytes);
      EXPECT_EQUAL(take_total(&counted, comm), bytes);
    }
    wrapper_free(&wrapper);
    MPI_Comm_free(&comm);
  }
}

static void every_algorithm_is_right_with_long_blocks(void)
{
  static const enum check_collective collectives[] = {CHECK_BCAST, CHECK_ALLGATHERV, CHECK_GATHER,
                                                      CHECK_SCATTER, CHECK_ALLTOALL};
  enum { ALGORITHMS = 6 }; /* the later ones of a broadcast are alike on three ranks */
  char settings[1024];
  MPI_Comm comm = comm_of_first(3);
  if (comm == MPI_COMM_NULL)
    return;
  for (int index = 0; index < ALGORITHMS && algorithms_force(index, "", sizeof settings, settings);
       index++) {
    remap_comm wrapper = wrapper_create(comm, "%s", settings);
    for (int i = 0; i < COUNT_OF(collectives); i++)
      EXPECT_RIGHT(comm, wrapper, collectives[i], .count = LONG_COUNT, .root = index % 3,
                   .in_place = index % 2, .seed = (uint64_t)index);
    wrapper_free(&wrapper);
  }
  MPI_Comm_free(&comm);
}

static void short_calls_and_chosen_segments_use_the_arena(void)
{
  remap_comm wrappers[] = {wrapper_create(WORLD, "mapper=auto"),
                           wrapper_create(WORLD, "segment=32K")};
  attempts = 0;
  EXPECT_RIGHT(WORLD, wrappers[0], CHECK_SCATTER, .count = (64 << 10) / 4);
  exchange_long_blocks(WORLD, wrappers[1]);
  EXPECT_EQUAL(attempts, 0);
  wrapper_free(&wrappers[0]);
  wrapper_free(&wrappers[1]);
}

static void trials_try_the_arena_too(void)
{
  require_permission();
  MPI_Comm pair = comm_of_first(2);
  if (pair == MPI_COMM_NULL)
    return;
  remap_comm wrapper = wrapper_create(pair, "mapper=auto");
  int through_the_arena = 0;
  for (int call = 0; call < 10; call++) {
    long long shared = -counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES);
    exchange_long_blocks(pair, wrapper);
    shared += counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES);
    const long long copied_once = take_total(&bytes_copied, pair);
    through_the_arena += take_total(&shared, pair) > copied_once;
  }
  EXPECT(through_the_arena > 0);
  wrapper_free(&wrapper);
  MPI_Comm_free(&pair);
}

/* The next call meets the refusal. Its bytes count once, and no rank tries again. */
static void expect_fall_back(remap_comm wrapper)
{
  const long long before = counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES);
  exchange_long_blocks(WORLD, wrapper);
  EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES) - before,
               (world_size - 1LL) * LONG_BYTES);
  attempts = 0;
  exchange_long_blocks(WORLD, wrapper);
  EXPECT_RIGHT(WORLD, wrapper, CHECK_GATHER, .count = LONG_COUNT);
  EXPECT_EQUAL(attempts, 0);
}

static void one_refused_page_makes_all_fall_back(void)
{
  require_permission();
  remap_comm wrapper = wrapper_create(WORLD, "mapper=auto");
  exchange_long_blocks(WORLD, wrapper);
  spoiled_attempt = attempts + 2;
  expect_fall_back(wrapper);
  spoiled_attempt = -1;
  EXPECT(take_total(&failures, WORLD) > 0);
  wrapper_free(&wrapper);
}

/* Root may read any process, unless it gives that right up. */
static void set_tracing_right(bool wanted)
{
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct rights[2] = {0};
  EXPECT_EQUAL(syscall(SYS_capget, &header, rights), 0);
  rights[0].effective = rights[0].permitted & ~(wanted ? 0 : 1U << CAP_SYS_PTRACE);
  EXPECT_EQUAL(syscall(SYS_capset, &header, rights), 0);
}

static void ranks_may_become_private_in_mid_run(void)
{
  require_permission();
  remap_comm wrapper = wrapper_create(WORLD, "mapper=auto");
  exchange_long_blocks(WORLD, wrapper);
  set_tracing_right(false);
  prctl(PR_SET_DUMPABLE, world_rank < 2);
  expect_fall_back(wrapper);
  prctl(PR_SET_DUMPABLE, 1);
  set_tracing_right(true);
  EXPECT(take_total(&failures, WORLD) > 0);
  wrapper_free(&wrapper);
}

static void a_seccomp_filter_kills_nobody(void)
{
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)};
  const struct sock_fprog filter = {COUNT_OF(rules), rules};
  remap_comm wrapper = wrapper_create(WORLD, "mapper=auto");
  exchange_long_blocks(WORLD, wrapper);
  EXPECT(world_rank != 1 || (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                             prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0));
  expect_fall_back(wrapper);
  wrapper_free(&wrapper);
}

/* Every rank is process 1 of its own namespace, so it would copy from itself without an error. */
static void foreign_pids_are_never_used(void)
{
  EXPECT_EQUAL(getpid(), 1);
  remap_comm wrapper = wrapper_create(WORLD, "mapper=auto");
  expect_fall_back(wrapper);
  EXPECT_EQUAL(bytes_copied + failures, 0);
  wrapper_free(&wrapper);
}

TESTS_MAIN(TEST(short_calls_and_chosen_segments_use_the_arena), TEST(trials_try_the_arena_too),
           TEST(every_algorithm_is_right_with_long_blocks), TEST(each_byte_is_copied_once),
           TEST(one_refused_page_makes_all_fall_back), TEST(ranks_may_become_private_in_mid_run),
           TEST_ON_REQUEST(a_seccomp_filter_kills_nobody),
           TEST_ON_REQUEST(foreign_pids_are_never_used))
