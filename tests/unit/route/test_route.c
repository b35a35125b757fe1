/* The router's whole table, against the manual's, written out here a second time. */
#include "route/route.h"
#include "support/inputs.h"
#include "support/machines.h"

#include "base/memory.h"

#include <stdio.h>

enum { SET_UP = NEED_PROGRESS | NEEDS_OF_A_WRAPPER, LONG = EAGER_BYTES + 1 };

static const int rank_counts[] = {2, 3, 4, 5, 16, 17, 34, 64, 65, 512, 4096};
static const size_t sizes[] = {8, 8 << 10, EAGER_BYTES, LONG, 1 << 20, (size_t)1 << 30};

struct trial {
  struct router router;
  struct call_traits call;
};

static void expect_route(const struct trial *trial, enum route_kind kind, enum reason reason)
{
  const struct route route = route_choose(&trial->router, &trial->call);
  if (route.kind != kind || route.reason != reason)
    fail_msg("%s of %zu bytes in form %d, %d ranks on %d hosts: route %d for reason %d, not %d "
             "for %d",
             collective_name(trial->call.collective), trial->call.bytes, trial->call.form,
             trial->router.ranks, trial->router.hosts, route.kind, route.reason, kind, reason);
}

static void try_each_kind_of_call(struct trial trial, void (*check)(struct trial))
{
  const struct collective_traits *kind = &collective_traits[trial.call.collective];
  const bool has_counts =
      trial.call.collective == ALLGATHERV || trial.call.collective == REDUCE_SCATTER;
  for (int i = 0; i < 32 * COUNT_OF(sizes); i++) {
    const bool has_size = !kind->sizes_unknown && trial.call.collective != BARRIER;
    trial.call.bytes = has_size ? sizes[i / 32] : 0;
    trial.call.form = i & 1 ? FORM_NONBLOCKING : FORM_BLOCKING;
    trial.call.user_op = kind->reduces && i & 2;
    trial.call.rounded = trial.call.user_op || (kind->reduces && i & 4);
    trial.call.has_empty_blocks = has_counts && i & 8;
    trial.call.may_copy_much = i & 16 && call_is_huge(&trial.call, trial.router.ranks);
    check(trial);
  }
}

/* The drop-in's router under these settings, for a communicator that is warm and set up. */
static void try_every_call(const char *list, void (*check)(struct trial))
{
  AUTO(settings_destroy) struct settings settings = test_settings(list);
  for (int i = 0; i < 3 * COUNT_OF(rank_counts); i++) {
    const int ranks = rank_counts[i / 3];
    AUTO(policy_destroy) struct policy policy = {0};
    assert_success(policy_create(&settings, ranks, NULL, NULL, &policy));
    const struct router router = {.policy = &policy,
                                  .ranks = ranks,
                                  .hosts = i % 3 ? 1 : 2,
                                  .shares_memory = i % 3 < 2,
                                  .grants = grants_of_drop_in(&settings) | SET_UP};
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
      try_each_kind_of_call((struct trial){router, {.collective = collective}}, check);
  }
}

static enum reason reason_in_manual(const struct call_traits *call, bool trusts_counts)
{
  const bool is_short = call->bytes <= EAGER_BYTES;
  const enum reason of_op = call->user_op         ? REASON_USER_OP
                            : call->may_copy_much ? REASON_COPY
                                                  : REASON_NONE;
  const enum reason one_way = is_short ? REASON_RETURNS_EARLY : of_op;
  switch (call->collective) {
  case BCAST:
    return is_short && !trusts_counts ? REASON_COUNTS : one_way;
  case GATHER:
  case SCATTER:
  case GATHERV:
  case SCATTERV:
  case ALLTOALLV:
  case ALLTOALLW:
    return trusts_counts ? one_way : REASON_COUNTS;
  case REDUCE:
    return one_way;
  case SCAN:
  case EXSCAN:
    return REASON_RETURNS_EARLY;
  default:
    return call->has_empty_blocks ? REASON_RETURNS_EARLY : of_op;
  }
}

/* For a call that is safe to take. */
static void check_is_ours_if_it_gains(struct trial trial)
{
  const struct call_traits *call = &trial.call;
  const bool reduces_much = collective_traits[call->collective].reduces && call->bytes > 1024;
  if (call->form == FORM_NONBLOCKING && trial.router.hosts == 1 && !reduces_much &&
      trial.router.policy->adapt)
    expect_route(&trial, ROUTE_NATIVE, REASON_NO_GAIN);
  else
    expect_route(&trial, ROUTE_SCHEDULE, REASON_NONE);
}

static void check_against_manual(struct trial trial)
{
  const struct router *router = &trial.router;
  const enum reason reason = reason_in_manual(&trial.call, router->grants & NEED_EXACT_COUNTS);
  if (trial.call.bytes <= EAGER_BYTES && trial.call.collective == BCAST &&
      trial.call.form == FORM_BLOCKING && router->hosts == 1 && router->shares_memory &&
      router->ranks <= 64)
    expect_route(&trial, ROUTE_DIRECT, REASON_NONE);
  else if (reason)
    expect_route(&trial, ROUTE_NATIVE, reason);
  else
    check_is_ours_if_it_gains(trial);
}

static void the_drop_in_takes_what_is_safe(void **state)
{
  (void)state;
  try_every_call("", check_against_manual);
  try_every_call("trust-counts=on", check_against_manual);
}

static void check_is_ours(struct trial trial)
{
  expect_route(&trial, ROUTE_SCHEDULE, REASON_NONE);
}

static void check_library(struct trial trial)
{
  AUTO(settings_destroy) struct settings settings = test_settings("");
  trial.router.grants = grants_of_library(&settings);
  check_is_ours(trial);
}

static void a_portable_program_gets_what_the_library_has(void **state)
{
  (void)state;
  try_every_call("assume-portable=on", check_is_ours_if_it_gains);
  try_every_call("assume-portable=on; adapt=off", check_is_ours);
  try_every_call("", check_library);
}

static void check_rules(struct trial trial)
{
  trial.router.grants &= ~(unsigned)NEED_WARM;
  if (trial.call.collective == ALLREDUCE)
    expect_route(&trial, ROUTE_NATIVE, REASON_ASKED);
  if (trial.call.collective != BCAST && trial.call.collective != REDUCE &&
      trial.call.collective != GATHER)
    return;
  check_is_ours(trial);
  assert_string_equal(route_key(&trial.router, &trial.call).spec.algorithm->name,
                      spec_naming(trial.call.collective, "binomial").algorithm->name);
}

static void a_rule_is_as_good_as_a_setting(void **state)
{
  (void)state;
  char list[512];
  try_every_call("bcast=binomial; reduce=binomial; gather=binomial; allreduce=native", check_rules);
  (void)snprintf(list, sizeof list, "rules=%s",
                 input_write("rules", "bcast binomial\nreduce binomial\ngather binomial\n"
                                      "allreduce native\n"));
  try_every_call(list, check_rules);
}

/* The drop-in sets a communicator up whenever a call would be ours but for that. */
static void check_history(struct trial trial)
{
  const unsigned later = NEED_WARM | NEED_SET_UP;
  for (int from_the_start = 0; trial.call.rounded && from_the_start <= 1; from_the_start++) {
    struct trial first = trial, last = trial;
    first.router.grants &= ~(from_the_start ? NEED_WARM : later | NEED_FIRST_SET_UP);
    last.router.grants = first.router.grants | later;
    const struct route route = route_choose(&first.router, &first.call);
    expect_route(&last, route.kind, route.reason);
  }
}

static void earlier_calls_do_not_decide_who_rounds(void **state)
{
  (void)state;
  try_every_call("", check_history);
  try_every_call("assume-portable=on", check_history);
  try_every_call("reduce=binomial; allreduce=ring", check_history);
}

static void check_lacks(struct trial trial)
{
  struct trial cold = trial, without_hook = trial, barred = trial;
  cold.router.grants &= ~(unsigned)NEED_WARM;
  without_hook.router.grants &= ~(unsigned)NEED_PROGRESS;
  barred.router.barred = REASON_GPU;
  if (trial.call.rounded || collective_traits[trial.call.collective].sizes_unknown)
    check_is_ours(cold);
  else
    expect_route(&cold, ROUTE_NATIVE, REASON_WARMING_UP);
  if (trial.call.form == FORM_BLOCKING)
    check_is_ours(without_hook);
  else
    expect_route(&without_hook, ROUTE_NATIVE, REASON_NO_PROGRESS_HOOK);
  expect_route(&barred, ROUTE_NATIVE, REASON_GPU);
}

static void what_is_lacking_is_the_reason(void **state)
{
  (void)state;
  try_every_call("assume-portable=on; adapt=off", check_lacks);
}

static void check_reproducible(struct trial trial)
{
  if (!trial.call.rounded)
    return;
  check_is_ours(trial);
  assert_true(route_key(&trial.router, &trial.call).required & FIXED_TREE);
}

static void reproducible_takes_all_that_rounds(void **state)
{
  (void)state;
  try_every_call("reproducible=on; allreduce=native", check_reproducible);
}

/* A trial begins with an allreduce, so no rank may be free to leave the call early. */
static void check_measuring(struct trial trial)
{
  const struct call_traits *call = &trial.call;
  const bool all_wait =
      call->form == FORM_BLOCKING &&
      !reason_in_manual(&(struct call_traits){.collective = call->collective,
                                              .bytes = call->bytes,
                                              .has_empty_blocks = call->has_empty_blocks},
                        true);
  assert_int_equal(route_measuring(&trial.router, call),
                   all_wait && !call->user_op ? MEASURED : FOLLOWS_MEASURED);
}

static void check_is_not_measured(struct trial trial)
{
  assert_int_equal(route_measuring(&trial.router, &trial.call), NOT_MEASURED);
}

static void only_calls_in_which_all_wait_are_measured(void **state)
{
  (void)state;
  try_every_call("assume-portable=on", check_measuring);
  try_every_call("adapt=off", check_is_not_measured);
  try_every_call("segment=4K", check_is_not_measured);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_drop_in_takes_what_is_safe),
      cmocka_unit_test(a_portable_program_gets_what_the_library_has),
      cmocka_unit_test(a_rule_is_as_good_as_a_setting),
      cmocka_unit_test(earlier_calls_do_not_decide_who_rounds),
      cmocka_unit_test(what_is_lacking_is_the_reason),
      cmocka_unit_test(reproducible_takes_all_that_rounds),
      cmocka_unit_test(only_calls_in_which_all_wait_are_measured),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
