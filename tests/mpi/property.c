/* Random calls on random machines. REMAP_TEST_SEED and REMAP_TEST_ROUNDS give other and more. */
#include "support/wrappers.h"

#include <stdio.h>
#include <string.h>

#define PICK(random, ...)                                                                          \
  ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static void machine_draw(MPI_Comm comm, uint64_t *random, size_t size, char *settings)
{
  const int kind = random_below(random, 8);
  const int seed = random_below(random, 1000);
  const int hosts = 1 + random_below(random, MAX_HOSTS);
  const char *topology = PICK(random, "pack:2 numa:2 core:4 pu:2", "core:16 pu:1",
                              "pack:4 l3:2 l2:2 core:1 pu:1", "pack:2 core:2 pu:1");
  const char *deal = PICK(random, "core", "node", "package", "random:7", "random:8");
  if (kind == 0)
    *settings = '\0'; /* the real one */
  else if (kind < 3)
    snprintf(settings, size, "%s", placement_uneven(comm, (uint64_t)seed).settings);
  else if (kind < 5)
    snprintf(settings, size, "%s", placement_even(comm, hosts, (uint64_t)seed).settings);
  else
    snprintf(settings, size, "topology=%s; hosts=%d; map-by=%s", topology, hosts, deal);
}

static void algorithms_draw(uint64_t *random, size_t size, char *settings)
{
  *settings = '\0';
  for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++) {
    const char *name = check_collective_name(collective);
    int count = 1;
    while (remap_algorithm_name(name, count))
      count++;
    const char *algorithm = remap_algorithm_name(name, random_below(random, count + count / 2 + 1));
    const char *radix = PICK(random, "", "", ":radix=2", ":radix=3", ":radix=7:host-radix=2");
    const char *segment = PICK(random, "", "", "", ":segment=1001", ":segment=8K");
    const size_t used = strlen(settings);
    if (algorithm)
      snprintf(settings + used, size - used, "%s=%s%s%s; ", name, algorithm, radix, segment);
  }
}

static void wrapper_exercise(MPI_Comm comm, uint64_t random)
{
  char machine[3 * PATH_SIZE];
  char algorithms[2048];
  machine_draw(comm, &random, sizeof machine, machine);
  algorithms_draw(&random, sizeof algorithms, algorithms);
  const char *mapper = PICK(&random, "auto", "heuristic", "scotch", "none");
  const char *shared = PICK(&random, "on", "on", "off");
  const char *cache = PICK(&random, "256", "256", "1", "3");
  const char *reproducible = PICK(&random, "off", "off", "off", "on");
  remap_comm wrapper =
      wrapper_create(comm, "%smapper=%s; shared-memory=%s; cache-size=%s; reproducible=%s; %s",
                     algorithms, mapper, shared, cache, reproducible, machine);
  for (int i = 0; i < 30; i++) {
    const enum check_collective collective = random_below(&random, CHECK_COLLECTIVE_COUNT);
    const bool has_blocks = check_collective_has(collective, TRAIT_SCATTERS | TRAIT_GATHERS);
    const int count = random_below(&random, 2 << random_below(&random, has_blocks ? 13 : 15));
    const int root = random_below(&random, size_of(comm));
    struct check_case call = check_case_draw(collective, count, root, &random);
    call.form = random_below(&random, 2) ? check_form_draw(collective, &random) : CHECK_BLOCKING;
    EXPECT(trial_run(&call, comm, wrapper));
  }
  wrapper_free(&wrapper);
}

static void random_calls_are_right(void)
{
  const int first = harness_option("REMAP_TEST_SEED", 0);
  for (int seed = first; seed < first + harness_option("REMAP_TEST_ROUNDS", 40); seed++) {
    uint64_t random = hash_mix((uint64_t)seed);
    int order[MAX_RANKS];
    MPI_Comm comm = MPI_COMM_NULL;
    shuffle(random, world_size, order);
    const int part = order[world_rank] < random_below(&random, world_size);
    MPI_Comm_split(MPI_COMM_WORLD, part, order[world_rank], &comm);
    wrapper_exercise(comm, hash_mix(random + (uint64_t)part));
    MPI_Comm_free(&comm);
  }
}

TESTS_MAIN(TEST(random_calls_are_right))
