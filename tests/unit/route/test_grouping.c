/* Measurements may only choose among reductions that give the same bits. The proof shows from the
 * schedules that those which are said to group alike do. */
#include "route/selection.h"
#include "support/mappings.h"
#include "support/proof.h"

static int pairs_proven;

/* In the order in which it would run; 0 if it does not suit the machine. */
static uint64_t prove_grouping(const struct selector *selector, const struct variant *variant,
                               int root, int *order)
{
  AUTO(team_destroy) struct team team = {0};
  AUTO_FREE int *first = order_create(selector->machine->ranks);
  enum mapper mapper = selection_mapper(selector, variant), author = MAPPER_NONE;
  assert_success(selection_map(selector, variant, mapper, first, &author));
  assert_success(selection_move_root(selector, variant, mapper, first, root, order, NULL));
  assert_success(team_create(variant, selector->machine, order, root, &team));
  if (!team_is_viable(&team))
    return 0;
  const struct proof proof = proof_play(&team, NULL);
  assert_null(proof.fault);
  if (!proof.one_grouping)
    fail_msg("%s %s groups its blocks in several ways on %d ranks",
             collective_name(variant->collective), variant->algorithm->name, team.size);
  return proof.grouping;
}

static void check_key(const struct machine *machine, struct selection_key key)
{
  const struct policy policy = {.adapt = ADAPT_EXACT, .mapper = MAPPER_AUTO};
  const struct selector selector = {.policy = &policy, .machine = machine, .key = key};
  const size_t ranks = (size_t)machine->ranks;
  struct variant variants[CANDIDATES_MAX];
  uint64_t groupings[CANDIDATES_MAX] = {0};
  AUTO_FREE int *orders = order_create(CANDIDATES_MAX * machine->ranks);
  bool fell_back = false;
  const int count = selection_list(&selector, variants, &fell_back);
  for (int a = 0; a < count; a++) {
    if (selection_groups_alike(&selector, &variants[a], &variants[a]))
      groupings[a] =
          prove_grouping(&selector, &variants[a], key.collective == REDUCE, orders + a * ranks);
    for (int b = 0; b < a; b++) {
      if (!selection_groups_alike(&selector, &variants[a], &variants[b]) || !groupings[a] ||
          !groupings[b])
        continue;
      if (groupings[a] != groupings[b])
        fail_msg("%s and %s (radix %d, host-radix %d) differ on %d ranks",
                 variants[a].algorithm->name, variants[b].algorithm->name, variants[a].fanout.radix,
                 variants[a].fanout.host_radix, machine->ranks);
      assert_memory_equal(orders + a * ranks, orders + b * ranks, ranks * sizeof *orders);
      pairs_proven++;
    }
  }
}

static void check_machine(struct machine made)
{
  MACHINE machine = made;
  for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
    for (int is_fixed = 0; collective_traits[collective].reduces && is_fixed <= 1; is_fixed++)
      check_key(&machine,
                (struct selection_key){.collective = collective,
                                       .required = is_fixed ? KEEPS_ORDER | FIXED_TREE : 0,
                                       .rounded = true,
                                       .is_contender = true});
}

static void on_even_machines(void **state)
{
  (void)state;
  static const int shapes[][3] = {{1, 1, 2}, {1, 2, 1}, {1, 1, 7},  {1, 12, 1}, {1, 12, 3},
                                  {3, 3, 2}, {2, 4, 8}, {1, 37, 1}, {5, 2, 5}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    pairs_proven = 0;
    check_machine(test_machine_regular(shapes[i][0], shapes[i][1], shapes[i][2], (unsigned)i % 2));
    assert_true(pairs_proven > 20);
  }
  check_machine(test_machine(48, "topology=pack:2 l3:2 core:3; hosts=4; map-by=node"));
}

static void on_uneven_machines(void **state)
{
  (void)state;
  pairs_proven = 0;
  for (int ranks = 2; ranks <= 44; ranks += 3)
    check_machine(test_machine_random(ranks, (unsigned)ranks));
  assert_true(pairs_proven > 300);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(on_even_machines),
                                     cmocka_unit_test(on_uneven_machines)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
