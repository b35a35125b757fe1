/* Collectives on the memory of a stand-in for CUDA's driver, which is loaded only after MPI has
 * started. With DROP_IN, they are MPI's own functions. */
#include "driver.h"
#include "support/wrappers.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

__attribute__((visibility("default"))) int access(const char *name, int type)
{
  return !strcmp(name, "/dev/nvidiactl")
             ? 0
             : ((__typeof__(&access))dlsym(RTLD_NEXT, "access"))(name, type);
}

static const struct stand_in *load_driver(void)
{
  const struct stand_in *driver = dlsym(dlopen(STAND_IN, RTLD_NOW), "stand_in");
  EXPECT(driver);
  return driver;
}

static void move_buffer(struct check_side *side, const char *from, const char *to)
{
  if (side->memory)
    side->buffer = address_at(side->buffer, (MPI_Aint)((uintptr_t)to - (uintptr_t)from));
}

/* Each rank draws the kinds of its two buffers for itself, unless `kind` is one. */
static void check_call(const struct check_case *call, remap_comm wrapper, enum memory_kind kind)
{
  const struct stand_in *driver = load_driver();
  uint64_t random = call->seed * MAX_RANKS + (uint64_t)world_rank;
  struct trial trial;
  trial_create(call, WORLD, &trial);
  struct check_side *sides[] = {&trial.send, &trial.receive};
  char *addresses[2];
  for (int i = 0; i < 2; i++) {
    const enum memory_kind own =
        kind < KIND_COUNT ? kind : (enum memory_kind)random_below(&random, KIND_COUNT);
    addresses[i] = own && sides[i]->memory ? driver->map(sides[i]->memory, sides[i]->bytes, own)
                                           : sides[i]->memory;
  }
  for (int round = 0; round < (call->form == CHECK_PERSISTENT ? 2 : 1); round++) {
    trial_refill(&trial, call->seed + (uint64_t)round);
    for (int i = 0; i < 2; i++)
      move_buffer(sides[i], sides[i]->memory, addresses[i]);
    EXPECT_SUCCESS(round ? MPI_SUCCESS : trial_call(&trial, wrapper));
    EXPECT_SUCCESS(call->form == CHECK_PERSISTENT ? remap_start(&trial.request) : MPI_SUCCESS);
    EXPECT_SUCCESS(remap_wait(&trial.request));
    for (int i = 0; i < 2; i++)
      move_buffer(sides[i], addresses[i], sides[i]->memory);
    EXPECT(trial_is_right(&trial));
  }
  EXPECT_SUCCESS(trial.request ? remap_request_free(&trial.request) : MPI_SUCCESS);
  for (int i = 0; i < 2; i++)
    if (addresses[i] != sides[i]->memory)
      driver->unmap(addresses[i]);
  trial_destroy(&trial);
  const struct driver_counts *counts = driver->counts;
  EXPECT(!counts->open_streams && !counts->retained_contexts && !counts->pushed_contexts);
  EXPECT_EQUAL(counts->unpinned_copies, 0);
}

static void check_all(remap_comm wrapper, uint64_t random, bool has_forms)
{
  static const int counts[] = {0, 1, 5, 300, 2100};
  for (int turn = 0; turn < 3 * COUNT_OF(counts); turn++)
    for (enum check_collective collective = 0; collective < CHECK_BARRIER; collective++) {
      struct check_case call =
          check_case_draw(collective, counts[turn % COUNT_OF(counts)], turn % world_size, &random);
      call.form = has_forms ? check_form_draw(collective, &random) : CHECK_BLOCKING;
      check_call(&call, wrapper, KIND_COUNT);
    }
  EXPECT(load_driver()->counts->copies > 0);
}

#ifdef DROP_IN
static void every_collective(void)
{
  MPI_Comm comm = WORLD;
  MPI_Barrier(comm);
  check_all((remap_comm)&comm, 1, false);
}

TESTS_MAIN(TEST(every_collective))
#else
/* The memo must not run a call again on memory of another kind. Trials give some to MPI. */
static void a_repeated_call_changes_its_memory(void)
{
  remap_comm wrapper = wrapper_create(WORLD, "adapt=all");
  for (int call = 0; call < 40; call++)
    check_call(&(struct check_case){CHECK_ALLREDUCE, .count = 50, .seed = (uint64_t)call}, wrapper,
               call % 3 ? KIND_HOST : KIND_DEVICE);
  wrapper_free(&wrapper);
}

static void ranks_mix_kinds_of_memory(void)
{
  static const char *const settings[] = {"mapper=auto", "segment=1K",
                                         "hosts=2; topology=core:2; alltoallv=bruck; gatherv=host"};
  for (int i = 0; i < COUNT_OF(settings); i++) {
    remap_comm wrapper = wrapper_create(WORLD, "%s", settings[i]);
    check_all(wrapper, (uint64_t)i, true);
    wrapper_free(&wrapper);
  }
}

static void a_short_broadcast_inside_a_host(void)
{
  remap_comm wrapper = wrapper_create(WORLD, "assume-portable=off");
  for (uint64_t random = 0, call = 0; call < 30; call++) {
    const struct check_case drawn =
        check_case_draw(CHECK_BCAST, 9, (int)call % world_size, &random);
    check_call(&drawn, wrapper, KIND_COUNT);
  }
  EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_NATIVE_CALLS), 0);
  wrapper_free(&wrapper);
}

static void a_long_call_is_staged_in_parts(void)
{
  static const char *const settings[] = {"segment=64K", "segment=64K; shared-memory=off"};
  static const enum check_collective some[] = {CHECK_ALLREDUCE, CHECK_REDUCE, CHECK_BCAST};
  struct driver_counts *counts = load_driver()->counts;
  for (int i = 0; i < 2 * COUNT_OF(some); i++) {
    remap_comm wrapper = wrapper_create(WORLD, "hosts=%d; topology=core:%d; %s", 1 + (i > 1),
                                        i > 1 ? 2 : 4, settings[i % 2]);
    counts->longest_copy = 0;
    check_call(&(struct check_case){some[i / 2], .count = 1 << 20, .in_place = i == 1}, wrapper,
               KIND_DEVICE);
    EXPECT(counts->longest_copy > 0 && counts->longest_copy < 3 << 20);
    wrapper_free(&wrapper);
  }
}

TESTS_MAIN(TEST(a_repeated_call_changes_its_memory), TEST(ranks_mix_kinds_of_memory),
           TEST(a_short_broadcast_inside_a_host), TEST(a_long_call_is_staged_in_parts))
#endif
