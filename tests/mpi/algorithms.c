/* Every algorithm of every collective, under every mapper and both transports. */
#include "support/wrappers.h"

#include <stdio.h>
#include <string.h>

static void the_checker_knows_every_collective(void)
{
  for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++) {
    EXPECT(strcmp(remap_collective_name(collective), check_collective_name(collective)) == 0);
    EXPECT(remap_algorithm_name(check_collective_name(collective), 0));
  }
  EXPECT(!remap_collective_name(CHECK_COLLECTIVE_COUNT) && !remap_collective_name(-1));
  EXPECT(!remap_algorithm_name("bcast", -1) && !remap_algorithm_name("nonsense", 0));
}

/* A check that cannot fail would prove nothing. */
static void the_checker_notices_wrong_results(void)
{
  const struct check_case call = {CHECK_ALLGATHER, .count = 2, .layout = LAYOUT_STRIDED};
  remap_comm wrapper = wrapper_create(MPI_COMM_SELF, "mapper=auto");
  for (int damage = 0; world_rank == 0 && damage < 4; damage++) {
    struct trial trial;
    trial_create(&call, MPI_COMM_SELF, &trial);
    EXPECT_SUCCESS(trial_call(&trial, wrapper));
    char *result = trial.receive.buffer;
    char *const targets[] = {NULL, result + 8, result + 4, trial.send.buffer};
    if (damage) {
      *targets[damage] ^= 1;
      fprintf(stderr, "on purpose: ");
    }
    EXPECT_EQUAL(trial_is_right(&trial), damage == 0);
    trial_destroy(&trial);
  }
  wrapper_free(&wrapper);
}

/* Every root, and counts that are none, one, around the number of ranks, and many segments. */
static void sweep_collective(MPI_Comm comm, remap_comm wrapper, enum check_collective collective,
                             uint64_t *random)
{
  const int size = size_of(comm);
  const bool has_blocks = check_collective_has(collective, TRAIT_SCATTERS | TRAIT_GATHERS);
  const int counts[] = {has_blocks ? 67 : 331, size + 1, 1, size - 1, 0};
  const int calls = check_collective_has(collective, TRAIT_ROOTED) && size > 3 ? size : 3;
  const int first = random_below(random, size * COUNT_OF(counts));
  for (int i = 0; i < calls; i++) {
    struct check_case call = check_case_draw(
        collective, counts[i ? (first + i) % COUNT_OF(counts) : 0], (first + i) % size, random);
    if (i == 0 && call.op == OP_USER_COMPOSE) /* which most algorithms give way to */
      call.op = OP_SUM;
    call.form = i % 3 == 2 ? check_form_draw(collective, random) : CHECK_BLOCKING;
    EXPECT(trial_run(&call, comm, wrapper));
  }
}

static void sweep_algorithms(MPI_Comm comm, const char *mapper, bool shared)
{
  static const char *const parameters[] = {":radix=3:segment=256", "",
                                           ":radix=2:host-radix=2:segment=100",
                                           ":radix=5:host-radix=3:flat=on"};
  const int size = size_of(comm);
  uint64_t random = hash_text(mapper[0] == 'f' ? "file" : mapper, false) +
                    (uint64_t)(2 * size + shared + 100 * harness_option("REMAP_TEST_SEED", 0));
  const struct placement placement = placement_uneven(comm, random);
  char forced[2048];
  for (int index = 0; algorithms_force(
           index, parameters[random_below(&random, COUNT_OF(parameters))], sizeof forced, forced);
       index++) {
    remap_comm wrapper =
        wrapper_create(comm, "%smapper=%s; shared-memory=%s; links-per-host=%d; %s", forced, mapper,
                       shared ? "on" : "off", 1 + 5 * random_below(&random, 2), placement.settings);
    for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++) {
      const char *name = check_collective_name(collective);
      const char *algorithm = remap_algorithm_name(name, index);
      if (!algorithm)
        continue;
      const remap_explanation explanation = explain(wrapper, name, 331, size - 1);
      EXPECT_THAT(size == 1 || explains(&explanation, algorithm), "%s runs %s, not %s: %s", name,
                  explanation.algorithm, algorithm, explanation.reason);
      sweep_collective(comm, wrapper, collective, &random);
    }
    EXPECT_EQUAL(counter_of(wrapper, REMAP_COUNTER_NATIVE_CALLS), 0);
    EXPECT(shared || counter_of(wrapper, REMAP_COUNTER_SHARED_BYTES) == 0);
    wrapper_free(&wrapper);
  }
}

static const char *chosen_mapper;

static void sweep_transports(MPI_Comm comm)
{
  char mapper[PATH_SIZE + 8];
  char path[PATH_SIZE] = "";
  if (strcmp(chosen_mapper, "file:") == 0) {
    char text[4 * MAX_RANKS] = "";
    int order[MAX_RANKS];
    shuffle(3, size_of(comm), order);
    for (int position = 0; position < size_of(comm); position++)
      snprintf(text + strlen(text), 4, "%d\n", order[position]);
    file_share(comm, text, path);
  }
  snprintf(mapper, sizeof mapper, "%s%s", chosen_mapper, path);
  sweep_algorithms(comm, mapper, false);
  sweep_algorithms(comm, mapper, true);
}

#define MAPPER_TEST(name, mapper)                                                                  \
  static void name(void)                                                                           \
  {                                                                                                \
    chosen_mapper = mapper;                                                                        \
    at_each_size(sweep_transports);                                                                \
  }
MAPPER_TEST(in_the_heuristics_order, "heuristic")
MAPPER_TEST(in_scotchs_order, "scotch")
MAPPER_TEST(in_the_best_order, "auto")
MAPPER_TEST(in_the_given_order, "none")
MAPPER_TEST(in_a_files_order, "file:")

static void native_on_request(void)
{
  MPI_Comm comm = MPI_COMM_WORLD;
  for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++) {
    const char *name = check_collective_name(collective);
    remap_comm wrapper = wrapper_create(comm, "%s=native", name);
    const remap_explanation explanation = explain(wrapper, name, 5, 0);
    int calls = 0;
    EXPECT(explains(&explanation, "native"));
    for (int form = 0; form < CHECK_FORM_COUNT; form++)
      if (check_collective_offers(collective, form)) {
        EXPECT_RIGHT(comm, wrapper, collective, form, .count = 5, .root = 1, .seed = 2);
        calls += form != CHECK_PERSISTENT;
      }
    EXPECT(counter_of(wrapper, REMAP_COUNTER_NATIVE_CALLS) >= calls);
    wrapper_free(&wrapper);
  }
}

TESTS_MAIN(TEST(the_checker_knows_every_collective), TEST(the_checker_notices_wrong_results),
           TEST_ON_REQUEST(in_the_heuristics_order), TEST_ON_REQUEST(in_scotchs_order),
           TEST(in_the_best_order), TEST_ON_REQUEST(in_the_given_order), TEST(in_a_files_order),
           TEST(native_on_request))
