/* The rating and the selector, against the listing of all messages. */
#include "cache/cache.h"
#include "support/inputs.h"
#include "support/listing.h"
#include "support/machines.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define MACHINE AUTO(machine_destroy) struct machine
#define POLICY AUTO(policy_destroy) struct policy
#define SUMMARY AUTO(cost_summary_destroy) struct cost_summary

/* Those that differ from these only in what the caller passes are left out. */
static const enum collective collectives[] = {ALLREDUCE,      BCAST,  REDUCE,   ALLGATHER,
                                              REDUCE_SCATTER, GATHER, SCATTERV, ALLTOALL,
                                              EXSCAN,         BARRIER};

static double no_clock(void)
{
  return 0;
}

static struct policy policy_of(const char *list, int ranks)
{
  AUTO(settings_destroy) struct settings settings = test_settings(list);
  struct policy policy = {0};
  assert_success(policy_create(&settings, ranks, NULL, NULL, &policy));
  return policy;
}

/* In the order that the variant would run in, short of a search. The caller frees *order. */
static struct cost_summary list_variant(const struct selector *selector,
                                        const struct variant *variant, int **order)
{
  enum mapper mapper = selection_mapper(selector, variant);
  *order = memory_zeroed((size_t)selector->machine->ranks, sizeof **order);
  assert_non_null(*order);
  assert_success(selection_map(selector, variant, mapper == MAPPER_AUTO ? MAPPER_HEURISTIC : mapper,
                               *order, &mapper));
  return listing_summary(selector, variant, *order, NULL);
}

static void assert_summaries_agree(const struct selector *selector, const struct variant *variant)
{
  AUTO_FREE int *order = NULL;
  SUMMARY listed = list_variant(selector, variant, &order), rated = {0};
  assert_success(selection_summarise(selector, variant, order, order[0], &rated));
  assert_int_equal(rated.blocks, listed.blocks);
  assert_int_equal(rated.largest_message, listed.largest_message);
  assert_int_equal(rated.largest_network_message, listed.largest_network_message);
  assert_int_equal(rated.peak_sent, listed.peak_sent);
  assert_int_equal(rated.peak_messages, listed.peak_messages);
  /* Who packs an alltoall's blocks is judged from one end only. */
  const double tolerance =
      collective_traits[variant->collective].layout == LAYOUT_PAIRS ? 0.1 : 1e-9;
  for (int bytes = 8; listed.blocks && bytes <= 1 << 21; bytes *= 512)
    for (int fragments = 1; fragments <= 16; fragments *= 16) {
      const double expected = cost_summary_predict(&listed, bytes, fragments);
      assert_true(fabs(cost_summary_predict(&rated, bytes, fragments) - expected) <=
                  tolerance * expected);
    }
}

static void a_small_job_is_rated_as_all_its_messages_are(void **state)
{
  (void)state;
  for (unsigned seed = 0; seed < 6; seed++) {
    MACHINE machine = seed ? test_machine_random(1 + 12 * ((int)seed - 1), seed)
                           : test_machine_regular(2, 3, 4, 1);
    POLICY policy = policy_of(seed % 3 ? "" : "mapper=none", machine.ranks);
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
      const struct selector selector = {
          .policy = &policy, .machine = &machine, .key = {collective, .shared = seed % 2}};
      const struct algorithm *algorithm = NULL;
      struct variant variant;
      for (int row = 0; (algorithm = algorithm_at(collective, row)); row++)
        for (int i = 0; algorithm_variant(collective, algorithm, i, &variant); i++)
          assert_summaries_agree(&selector, &variant);
    }
  }
}

/* How much slower than the fastest candidate the listing finds the chosen one. */
struct regrets {
  double worst, sum;
  int count;
};

static void add_regrets(const struct selector *selector, struct regrets *regrets)
{
  AUTO(shortlist_destroy) struct shortlist list;
  static struct cost_summary listed[CANDIDATES_MAX];
  const struct collective_traits *traits = &collective_traits[selector->key.collective];
  const size_t longest = traits->sizes_unknown || selector->key.collective == BARRIER ? 8
                         : traits->layout == LAYOUT_VECTOR                            ? 1 << 27
                                                           : (1 << 29) / selector->machine->ranks;
  shortlist_init(selector, &list);
  for (int i = 0; i < list.count; i++) {
    AUTO_FREE int *order = NULL;
    listed[i] = list_variant(selector, &list.candidates[i], &order);
  }
  for (size_t bytes = 8; bytes <= longest; bytes *= 4) {
    const struct variant *picked = NULL;
    double best = HUGE_VAL;
    assert_success(shortlist_pick(&list, size_class(bytes), &picked));
    for (int i = 0; i < list.count; i++) {
      best = fmin(best, selection_segmentation(selector, &listed[i], size_class(bytes)).seconds);
    }
    const struct cost_summary *chosen = &listed[picked - list.candidates];
    const double regret =
        selection_segmentation(selector, chosen, size_class(bytes)).seconds / best;
    *regrets =
        (struct regrets){fmax(regrets->worst, regret), regrets->sum + regret, regrets->count + 1};
  }
  for (int i = 0; i < list.count; i++)
    cost_summary_destroy(&listed[i]);
}

static void assert_chooses_well(const struct machine *machine, const char *settings, double most)
{
  POLICY policy = policy_of(settings, machine->ranks);
  struct regrets regrets = {0};
  for (int i = 0; i < COUNT_OF(collectives); i++)
    add_regrets(&(struct selector){.policy = &policy,
                                   .machine = machine,
                                   .key = {collectives[i], .shared = i % 2}},
                &regrets);
  print_message("%d ranks on %d hosts: %.3f on average, %.2f at worst\n", machine->ranks,
                machine->hosts, regrets.sum / regrets.count, regrets.worst);
  assert_true(regrets.worst <= most);
  assert_true(regrets.sum <= 1.01 * regrets.count);
}

/* Switches of these many hosts, up to a 0, with a rank on each core. */
static struct machine uneven_switches(const int *hosts, int cores, const char *topology)
{
  static struct test_place places[1 << 15];
  int ranks = 0;
  for (int leaf = 0; hosts[leaf]; leaf++)
    for (int i = 0; i < hosts[leaf] * cores; i++, ranks++)
      places[ranks] = (struct test_place){leaf, ranks / cores, ranks % cores};
  return test_machine_from_places(ranks, places, topology);
}

#define SLOW_LINKS "link-bandwidth=1GB/s; uplink-bandwidth=2GB/s; link-latency=10us"

static void a_small_job_gets_the_fastest_candidate(void **state)
{
  (void)state;
  MACHINE equal = test_machine_regular(4, 8, 8, 1), random = test_machine_random(150, 3);
  MACHINE uneven = uneven_switches((const int[]){3, 9, 8, 10, 1, 1, 0}, 4, NULL);
  assert_chooses_well(&equal, "", 1.02);
  assert_chooses_well(&equal, "mapper=none", 1.06);
  assert_chooses_well(&random, "", 1.03);
  assert_chooses_well(&uneven, SLOW_LINKS, 1.02);
}

static void a_sample_chooses_nearly_as_well(void **state)
{
  (void)state;
  MACHINE equal = test_machine_regular(4, 12, 24, 1), random = test_machine_random(400, 5);
  MACHINE uneven =
      uneven_switches((const int[]){4, 8, 6, 2, 19, 1, 0}, 32, "pack:2 l3:2 core:8 pu:1");
  assert_chooses_well(&equal, SLOW_LINKS, 1.1);
  assert_chooses_well(&uneven, "", 1.2);
  assert_chooses_well(&random, "", 1.2);
}

/* Groups of three in hosts of eight load some ranks twice as much, and so does a half-empty host.
 */
static void a_sample_finds_the_busiest_ranks(void **state)
{
  (void)state;
  static struct test_place places[709];
  for (int rank = 0; rank < COUNT_OF(places); rank++)
    places[rank] = (struct test_place){rank / 8 / 19, rank / 8, rank % 8};
  MACHINE machine = test_machine_from_places(COUNT_OF(places), places, NULL);
  POLICY policy = policy_of("", machine.ranks);
  static const char *const names[] = {"multilevel:radix=8:host-radix=3:flat=off",
                                      "multilevel:radix=8:host-radix=3:flat=on", "ring"};
  for (int i = 0; i < 2 * COUNT_OF(names); i++) {
    struct selector selector = {.policy = &policy,
                                .machine = &machine,
                                .key = {.collective = i % 2 ? ALLREDUCE : ALLGATHER}};
    struct variant variants[CANDIDATES_MAX];
    bool fell_back = false;
    assert_success(spec_parse(selector.key.collective, names[i / 2], &selector.key.spec));
    assert_int_equal(selection_list(&selector, variants, &fell_back), 1);
    AUTO_FREE int *order = NULL;
    SUMMARY listed = list_variant(&selector, variants, &order), sampled = {0};
    assert_success(selection_summarise(&selector, variants, order, order[0], &sampled));
    assert_true(sampled.positions < machine.ranks / 2);
    for (int bytes = 8; bytes <= 1 << 18; bytes *= 32) {
      const double ratio =
          cost_summary_predict(&sampled, bytes, 1) / cost_summary_predict(&listed, bytes, 1);
      if (fabs(ratio - 1) > 0.2)
        fail_msg("%s of %d bytes is rated at %.2f of its time", names[i / 2], bytes, ratio);
    }
  }
}

static void a_choice_does_not_depend_on_earlier_ones(void **state)
{
  (void)state;
  MACHINE machine = uneven_switches((const int[]){5, 11, 3, 0}, 24, NULL);
  POLICY policy = policy_of("", machine.ranks);
  const struct selector selector = {
      .policy = &policy, .machine = &machine, .key = {.collective = ALLREDUCE}};
  AUTO(shortlist_destroy) struct shortlist used;
  shortlist_init(&selector, &used);
  for (int class_index = 100; class_index >= 0; class_index -= 5) {
    AUTO(shortlist_destroy) struct shortlist fresh;
    const struct variant *first = NULL, *later = NULL;
    shortlist_init(&selector, &fresh);
    assert_success(shortlist_pick(&fresh, class_index, &first));
    assert_success(shortlist_pick(&used, class_index, &later));
    assert_true(variant_equals(first, later));
  }
}

static void a_request_sends_less_and_groups_alike(void **state)
{
  (void)state;
  MACHINE machine = uneven_switches((const int[]){4, 0}, 4, NULL);
  POLICY policy = policy_of("", machine.ranks);
  struct selector selector = {
      .policy = &policy, .machine = &machine, .key = {.collective = ALLREDUCE, .rounded = true}};
  AUTO(shortlist_destroy) struct shortlist blocking;
  AUTO(shortlist_destroy) struct shortlist request;
  const struct variant *fastest = NULL, *frugal = NULL;
  shortlist_init(&selector, &blocking);
  selector.key.alone = true;
  shortlist_init(&selector, &request);
  assert_success(shortlist_pick(&blocking, size_class(24), &fastest));
  assert_success(shortlist_pick(&request, size_class(24), &frugal));
  assert_string_equal(fastest->algorithm->name, "multilevel-exchange");
  assert_string_not_equal(frugal->algorithm->name, "multilevel-exchange");
  assert_true(selection_groups_alike(&selector, fastest, frugal));
}

/* Too low a peak would overrun the shared memory, and the report must add up. */
static void assert_ranks_add_up(const struct machine *machine, const struct selection_key *key)
{
  POLICY policy = policy_of("mapper=heuristic", machine->ranks);
  double counted[LEVEL_COUNT] = {0}, listed[LEVEL_COUNT] = {0};
  AUTO(cache_destroy)
  struct cache cache = {
      .policy = &policy, .machine = machine, .capacity = 1, .offline_clock = no_clock};
  int peak = 0, listed_peak = 0;
  const int root = collective_has_root(key->collective) ? machine->ranks / 2 : 0;
  for (; cache.rank < machine->ranks; cache.rank++) {
    const double *bytes = NULL;
    const int *order = NULL;
    struct dispatch dispatch;
    /* A call of another collective evicts the plan of the rank before. */
    assert_success(
        cache_find(&cache, &(struct selection_key){.collective = SCAN}, 8, 0, &dispatch));
    assert_success(cache_find(&cache, key, 4096, root, &dispatch));
    assert_success(dispatch_level_bytes(&dispatch, cache.rank, &bytes));
    for (int level = 0; level < LEVEL_COUNT; level++)
      counted[level] += bytes[level];
    peak = GREATER(peak, dispatch.arrangement->summary.peak_sent);
    if (cache.rank == 0) {
      assert_success(dispatch_order(&dispatch, &order));
      SUMMARY all = listing_summary(&dispatch.plan->decision_table->selector,
                                    dispatch.plan->variant, order, listed);
      listed_peak = all.peak_sent;
    }
  }
  assert_int_equal(peak, listed_peak);
  assert_true(listed[LEVEL_HOST] > 0);
  for (int level = 0; level < LEVEL_COUNT; level++)
    assert_true(fabs(counted[level] - listed[level]) <= 1e-9 * listed[level]);
}

static void the_ranks_own_figures_add_up_to_the_listing(void **state)
{
  (void)state;
  static const enum collective some[] = {ALLREDUCE, BCAST, ALLGATHER, GATHER, ALLTOALL};
  MACHINE machine = test_machine_random(270, 2);
  for (int i = 0; i < COUNT_OF(some); i++)
    assert_ranks_add_up(&machine, &(struct selection_key){.collective = some[i], .shared = true});
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_small_job_is_rated_as_all_its_messages_are),
      cmocka_unit_test(a_small_job_gets_the_fastest_candidate),
      cmocka_unit_test(a_sample_chooses_nearly_as_well),
      cmocka_unit_test(a_sample_finds_the_busiest_ranks),
      cmocka_unit_test(a_choice_does_not_depend_on_earlier_ones),
      cmocka_unit_test(a_request_sends_less_and_groups_alike),
      cmocka_unit_test(the_ranks_own_figures_add_up_to_the_listing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
