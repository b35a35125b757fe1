/* The probe's inference, on made-up networks whose readings are noisy. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "support/inputs.h"
#include "topo/draft.h"
#include "topo/probe/probe.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FINDING AUTO(finding_destroy) struct finding

enum { HOSTS_MOST = 1024, SEEDS = 20 };

static const double link_rate = 10e9;

/* Hosts are known to the probe in a random order. */
struct world {
  int hosts;
  const int *sizes; /* of the groups, up to a 0; or NULL for `hosts` in groups of `size` */
  int size;
  int pod;           /* groups under each switch of a further tier, or 0 */
  int torus[3];      /* in place of groups */
  double hop;        /* what each further switch or cable adds to 1 us */
  double uplink;     /* in links; 0 for no limit */
  double jitter;     /* each reading is longer by up to this share */
  double spikes;     /* the share of readings that are up to three times as long */
  double slow_hosts; /* what every second host adds to each of its latencies, in us */
  bool slow_links;   /* every third host has half the rate */
  double seconds;    /* the probe's limit; 0 for plenty */
  bool is_brief;

  uint64_t random;
  int place[HOSTS_MOST], group[HOSTS_MOST];
  double now;
};

static double draw(struct world *world)
{
  return random_below(&world->random, 1 << 20) / (double)(1 << 20);
}

static int pod_of(const struct world *world, int host)
{
  return world->pod ? world->group[host] / world->pod : 0;
}

static int count_hops(const struct world *world, int a, int b)
{
  if (!world->torus[0])
    return 2 * (world->group[a] != world->group[b]) + 2 * (pod_of(world, a) != pod_of(world, b));
  int hops = -1;
  for (int axis = 0, x = world->place[a], y = world->place[b]; axis < 3; axis++) {
    const int size = world->torus[axis], apart = abs(x % size - y % size);
    hops += LESSER(apart, size - apart);
    x /= size;
    y /= size;
  }
  return hops;
}

static int measure(void *context, const int *partner, size_t bytes, struct reading *readings)
{
  struct world *world = context;
  int leaving[HOSTS_MOST] = {0};
  double longest = 0;
  for (int host = 0; host < world->hosts; host++)
    if (partner[host] >= 0) {
      assert_true(partner[host] != host && partner[partner[host]] == host);
      leaving[world->group[host]] += world->group[host] != world->group[partner[host]];
    }
  for (int a = 0; a < world->hosts; a++) {
    const int b = partner[a];
    if (b < a)
      continue;
    double sharers = world->slow_links && (a % 3 == 2 || b % 3 == 2) ? 2 : 1;
    if (world->uplink > 0 && world->group[a] != world->group[b])
      sharers = fmax(sharers,
                     GREATER(leaving[world->group[a]], leaving[world->group[b]]) / world->uplink);
    double seconds =
        1e-6 * (1 + world->hop * count_hops(world, a, b) + world->slow_hosts * (a % 2 + b % 2));
    seconds += (double)bytes * sharers / link_rate;
    seconds *= 1 + world->jitter * draw(world);
    seconds *= draw(world) < world->spikes ? 1 + 2 * draw(world) : 1;
    readings[a] = readings[b] = (struct reading){seconds, 0.2e-6};
    longest = fmax(longest, seconds);
  }
  world->now += longest;
  return 0;
}

static double read_clock(void *context)
{
  return ((const struct world *)context)->now;
}

static void keep_progress(void *context, double share)
{
  double *before = context;
  assert_true(share >= *before && share <= 1);
  *before = share;
}

static struct finding probe(struct world *world, int seed)
{
  if (world->sizes)
    for (int group = world->hosts = 0; world->sizes[group]; group++)
      world->hosts += world->sizes[group];
  world->random = hash_mix((uint64_t)seed);
  world->now = 0;
  random_permute(&world->random, world->hosts, world->place);
  AUTO(machine_destroy) struct machine machine = {0};
  assert_success(draft_create(world->hosts, world->hosts, &machine));
  for (int host = 0; host < world->hosts; host++) {
    char name[16];
    (void)snprintf(name, sizeof name, "%d", host);
    assert_success(draft_copy_name(name, &machine.host_names[host]));
    world->group[host] = world->size ? world->place[host] / world->size : 0;
    for (int rest = world->place[host]; world->sizes && rest >= world->sizes[world->group[host]];)
      rest -= world->sizes[world->group[host]++];
  }
  double progress = 0;
  const struct instrument instrument = {world, measure, read_clock};
  const struct probe_options options = {world->seconds > 0 ? world->seconds : 100, false,
                                        world->is_brief, keep_progress, &progress};
  struct finding finding = {0};
  assert_success(probe_network(&instrument, &options, &machine, &finding));
  assert_int_equal(finding.network.hosts.count, world->hosts);
  return finding;
}

static int host_at(const struct network *network, int index)
{
  int host = 0;
  assert_true(text_to_int(names_at(&network->hosts, index), 0, HOSTS_MOST, &host));
  return host;
}

static bool has_the_groups(const struct world *world, const struct finding *finding)
{
  const struct network *network = &finding->network;
  if (finding->verdict != VERDICT_GROUPS)
    return false;
  for (int a = 0; a < world->hosts; a++)
    for (int b = 0; b < a; b++) {
      const int x = network->places[a].uplink, y = network->places[b].uplink;
      const bool same_pod = network->switches[x].link.parent == network->switches[y].link.parent;
      if ((x == y) != (world->group[a] == world->group[b]) ||
          same_pod != (pod_of(world, a) == pod_of(world, b)))
        return false;
    }
  return true;
}

static void assert_near(double value, double expected, double share)
{
  if (fabs(value - expected) > share * expected)
    fail_msg("%g is not within %g of %g", value, share, expected);
}

/* It may be unsure in one run of ten, but never wrong. */
static void assert_groups(struct world world, int seeds)
{
  for (int seed = 0, unsure = 0; seed < seeds; seed++) {
    FINDING finding = probe(&world, seed);
    if (finding.verdict == VERDICT_UNSURE && ++unsure <= seeds / 10)
      continue;
    if (!has_the_groups(&world, &finding))
      fail_msg("%d hosts, seed %d: %s", world.hosts, seed, finding.evidence);
    assert_near(finding.network.rates[RATE_LINK_BANDWIDTH].value, link_rate, 0.05 + world.jitter);
  }
}

#define SIZES(...) ((const int[]){__VA_ARGS__, 0})

static void latency_shows_uneven_groups(void **state)
{
  (void)state;
  const int *const jobs[] = {SIZES(2, 2), SIZES(5, 1, 1), SIZES(21, 3),
                             SIZES(2, 1, 1, 1, 3, 1, 1, 4, 2),
                             SIZES(1, 17, 13, 6, 4, 1, 4, 20, 9, 23, 5, 5, 2)};
  for (int i = 0; i < COUNT_OF(jobs); i++) {
    assert_groups((struct world){.sizes = jobs[i], .hop = 0.5, .uplink = 2}, 3);
    assert_groups(
        (struct world){
            .sizes = jobs[i], .hop = 0.12, .uplink = 2, .jitter = 0.04, .spikes = i > 1 ? 0.01 : 0},
        SEEDS);
  }
}

static void latency_shows_tiers_and_rates(void **state)
{
  (void)state;
  struct world world = {.hosts = 96, .size = 8, .pod = 4, .hop = 0.15, .uplink = 3, .jitter = 0.02};
  assert_groups(world, 5);
  FINDING finding = probe(&world, 0);
  const struct rate *rates = finding.network.rates;
  assert_near(rates[RATE_UPLINK_BANDWIDTH].value, 3 * link_rate, 0.05);
  assert_near(rates[RATE_MESSAGE_OVERHEAD].value, 0.2e-6, 0.01);
  assert_near(rates[RATE_LINK_LATENCY].value, 0.3e-6, 0.05);
  /* Nothing limits a pod but its four leaves' uplinks. */
  assert_near(finding.network.switches[1].link.uplink_bandwidth, 12 * link_rate, 0.05);

  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  AUTO(network_destroy) struct network back = {0};
  assert_success(network_write(&finding.network, &text));
  assert_success(network_parse("file", text.text, &back));
  assert_int_equal(back.switch_names.count, 1 + 3 + 12);
  assert_near(back.switches[1].link.uplink_bandwidth, 12 * link_rate, 0.05);
}

static void contention_shows_groups_that_latency_hides(void **state)
{
  (void)state;
  const int *const jobs[] = {SIZES(4, 4), SIZES(9, 7), SIZES(8, 6, 10, 8),
                             SIZES(16, 16, 16, 16, 16, 16)};
  for (int i = 0; i < COUNT_OF(jobs); i++) {
    assert_groups((struct world){.sizes = jobs[i], .uplink = 1}, 3);
    assert_groups((struct world){.sizes = jobs[i], .hop = 0.02, .uplink = 1, .jitter = 0.3}, SEEDS);
  }
}

/* Three readings in ten are up to three times too long. */
static void heavy_noise_gives_no_wrong_groups(void **state)
{
  (void)state;
  for (int seed = 0; seed < 10 * SEEDS; seed++) {
    struct world world = {.hosts = 8, .size = 4, .uplink = 1, .jitter = 0.3, .spikes = 0.3};
    FINDING finding = probe(&world, seed);
    assert_true(finding.verdict == VERDICT_UNSURE || has_the_groups(&world, &finding));
  }
}

static void a_flat_network_has_no_groups(void **state)
{
  (void)state;
  static const int hosts[] = {2, 3, 4, 5, 8, 13, 32, 100};
  static const struct world kinds[] = {{.jitter = 0},
                                       {.jitter = 0.05, .spikes = 0.03},
                                       {.jitter = 0.15},
                                       {.jitter = 0.4, .spikes = 0.05},
                                       {.jitter = 0.02, .slow_hosts = 0.2},
                                       {.jitter = 0.02, .slow_links = true}};
  for (int kind = 0; kind < COUNT_OF(kinds); kind++)
    for (int i = 0; i < COUNT_OF(hosts); i++) {
      int flat = 0;
      for (int seed = 0; seed < SEEDS; seed++) {
        struct world world = kinds[kind];
        world.hosts = hosts[i];
        FINDING finding = probe(&world, seed);
        if (finding.verdict != VERDICT_FLAT && finding.verdict != VERDICT_UNSURE)
          fail_msg("kind %d, %d hosts, seed %d: %s", kind, world.hosts, seed, finding.evidence);
        flat += finding.verdict == VERDICT_FLAT && finding.network.switch_names.count == 1;
      }
      assert_in_range(flat, SEEDS - 2, SEEDS);
    }
}

static void noise_is_no_contention_where_one_pair_streams_at_a_time(void **state)
{
  (void)state;
  for (int seed = 0; seed < 100 * SEEDS; seed++) {
    struct world world = {.hosts = 2 + seed % 2, .jitter = 0.1 * (seed % 5), .spikes = 0.3};
    FINDING finding = probe(&world, seed);
    if (finding.verdict != VERDICT_FLAT)
      fail_msg("%d hosts, seed %d: %s", world.hosts, seed, finding.evidence);
  }
}

static void a_tour_follows_the_cables_of_a_torus(void **state)
{
  (void)state;
  static const int shapes[][3] = {{12, 1, 1}, {4, 4, 4}, {5, 3, 3}, {8, 6, 1}, {8, 8, 8}};
  for (int i = 0; i < COUNT_OF(shapes); i++)
    for (int seed = 0; seed < (i < 4 ? SEEDS : 1); seed++) {
      struct world world = {
          .hosts = shapes[i][0] * shapes[i][1] * shapes[i][2], .hop = 0.2, .jitter = 0.03};
      memcpy(world.torus, shapes[i], sizeof world.torus);
      FINDING finding = probe(&world, seed);
      const struct network *network = &finding.network;
      if (finding.verdict != VERDICT_ORDER)
        fail_msg("shape %d, seed %d: %s", i, seed, finding.evidence);
      assert_true(network->switches[0].link.ordered);
      for (int at = 0; at < world.hosts; at++)
        assert_int_equal(
            count_hops(&world, host_at(network, at), host_at(network, (at + 1) % world.hosts)), 0);
      assert_in_range(finding.pairs, 0, 6 * world.hosts * log2(world.hosts));
    }
}

static void assert_unsure(struct world world, const char *why)
{
  FINDING finding = probe(&world, 0);
  assert_int_equal(finding.verdict, VERDICT_UNSURE);
  assert_non_null(strstr(finding.evidence, why));
  assert_int_equal(finding.network.switch_names.count, 0);
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++)
    assert_int_equal(finding.network.rates[kind].source, SOURCE_ASSUMED);
}

static void what_cannot_be_told_changes_nothing(void **state)
{
  (void)state;
  assert_unsure((struct world){.hosts = 256, .size = 4, .uplink = 1, .jitter = 0.3},
                "no groups explain");
  for (int us = 1; us < 3000; us *= 3)
    assert_unsure(
        (struct world){.hosts = 32, .size = 8, .hop = 0.5, .uplink = 1, .seconds = 1e-6 * us},
        "time ran out");
}

static void pairs_grow_as_hosts_times_their_logarithm(void **state)
{
  (void)state;
  static const struct world worlds[] = {
      {.hosts = 1024},
      {.hosts = 1024, .size = 32, .hop = 0.2, .uplink = 8},
      {.hosts = 1024, .size = 16, .pod = 8, .hop = 0.2, .uplink = 8}};
  for (int i = 0; i < COUNT_OF(worlds); i++) {
    struct world world = worlds[i];
    FINDING finding = probe(&world, 0);
    assert_in_range(finding.pairs, 0, 3 * 1024 * 10);
    assert_in_range(finding.rounds, 0, 12 * 10);
    assert_true(i ? has_the_groups(&world, &finding) : finding.verdict == VERDICT_FLAT);
  }
}

static void a_brief_probe_gives_what_a_busy_network_leaves_each_host(void **state)
{
  (void)state;
  struct world flat = {.hosts = 9, .is_brief = true};
  FINDING free_links = probe(&flat, 0);
  assert_int_equal(free_links.verdict, VERDICT_RATES);
  assert_in_range(free_links.network.rates[RATE_LINK_BANDWIDTH].value, 0.99 * link_rate, link_rate);
  assert_in_range(free_links.network.rates[RATE_LINK_LATENCY].value * 1e9, 499, 501);
  assert_true(flat.now < 0.01);

  /* Most of a group's eight hosts have a partner in another, and they share one link. */
  struct world tapered = {.hosts = 128, .size = 8, .uplink = 1, .is_brief = true};
  FINDING shared = probe(&tapered, 0);
  assert_in_range(shared.network.rates[RATE_LINK_BANDWIDTH].value, link_rate / 8.1, link_rate / 6);
  assert_true(tapered.now < 0.05);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(latency_shows_uneven_groups),
      cmocka_unit_test(latency_shows_tiers_and_rates),
      cmocka_unit_test(contention_shows_groups_that_latency_hides),
      cmocka_unit_test(heavy_noise_gives_no_wrong_groups),
      cmocka_unit_test(a_flat_network_has_no_groups),
      cmocka_unit_test(noise_is_no_contention_where_one_pair_streams_at_a_time),
      cmocka_unit_test(a_tour_follows_the_cables_of_a_torus),
      cmocka_unit_test(what_cannot_be_told_changes_nothing),
      cmocka_unit_test(a_brief_probe_gives_what_a_busy_network_leaves_each_host),
      cmocka_unit_test(pairs_grow_as_hosts_times_their_logarithm)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
