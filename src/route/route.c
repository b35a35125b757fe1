#include "route/route.h"

#include "route/copying_once.h"

#include <limits.h>

enum {
  ROUTES_MOST = 4,
  /* Elements longer than this are worth a look at how many a rank takes in at once. */
  FINE_UNIT_BYTES = 1 << 10,
  WIDEST_RADIX = 64
};

unsigned grants_of_drop_in(const struct settings *settings)
{
  return NEED_MPI_CALL |
         (settings->number[SETTING_ASSUME_PORTABLE] != 0 ? NEEDS_OF_PORTABILITY : 0) |
         (settings->number[SETTING_TRUST_COUNTS] != 0 ? NEED_EXACT_COUNTS : 0);
}

unsigned grants_of_library(const struct settings *settings)
{
  const bool asked = settings->origin[SETTING_ASSUME_PORTABLE] == ORIGIN_CALLER;
  return NEED_PROGRESS | NEEDS_OF_A_WRAPPER |
         (asked ? grants_of_drop_in(settings) : NEEDS_OF_PORTABILITY);
}

static bool is_scan(enum collective collective)
{
  return collective == SCAN || collective == EXSCAN;
}

/* Whether MPI libraries let some rank leave before all have entered. MPI does not promise it, but
 * programs rely on it. */
static bool returns_early(const struct call_traits *traits)
{
  const enum collective collective = traits->collective;
  if (collective_has_root(collective) || is_scan(collective))
    return traits->bytes <= EAGER_BYTES;
  return traits->bytes == 0 && collective != BARRIER;
}

/* What a schedule needs of a program that has not asked for it. */
static unsigned needs_of_program(const struct call_traits *traits)
{
  const enum collective collective = traits->collective;
  const struct collective_traits *kind = &collective_traits[collective];
  const bool takes_larger_counts =
      collective == BCAST
          ? traits->bytes <= EAGER_BYTES
          : kind->sizes_unknown || (collective_has_root(collective) && !kind->reduces);
  const bool waits = returns_early(traits) || traits->has_empty_blocks || is_scan(collective);
  return (takes_larger_counts ? NEED_EXACT_COUNTS : 0) | (waits ? NEED_WAITING : 0) |
         (traits->user_op ? NEED_PORTABLE_OP : 0) | (traits->may_copy_much ? NEED_MEMORY : 0);
}

/* Making a wrapper needs all ranks. Who runs a call that rounds must not depend on earlier calls,
 * since its bits would change in mid-run; but `reproducible` prefers ours late to never. */
static unsigned needs_of_wrapper(const struct router *router, const struct call_traits *traits)
{
  const bool may_wait = router->grants & NEED_WAITING || !returns_early(traits);
  if (traits->form == FORM_BLOCKING && may_wait)
    return 0;
  return (traits->form == FORM_BLOCKING ? 0 : NEED_PROGRESS) |
         (traits->rounded && !router->policy->reproducible ? NEED_FIRST_SET_UP : NEED_SET_UP);
}

/* It returns early and takes larger receive counts by its nature, so its size does not choose it.
 */
static bool has_direct_route(const struct router *router, const struct call_traits *traits)
{
  return traits->collective == BCAST && traits->form == FORM_BLOCKING && traits->bytes &&
         traits->bytes <= EAGER_BYTES && router->hosts == 1 && router->shares_memory &&
         router->ranks <= DIRECT_RANKS_MOST;
}

/* A request cannot be measured. Inside a host it gains for sure only by reducing many bytes. */
static bool is_request_in_doubt(const struct router *router, const struct call_traits *traits)
{
  return traits->form == FORM_NONBLOCKING && router->policy->adapt && router->hosts == 1 &&
         !traits->beyond_mpi &&
         (!collective_traits[traits->collective].reduces || traits->bytes <= SHORT_REQUEST_BYTES);
}

/* In the order of preference. If none is granted, the call is native. */
static int list_routes(const struct router *router, const struct call_traits *traits,
                       struct route routes[ROUTES_MOST])
{
  const struct algorithm_spec *asked =
      policy_spec(router->policy, router->hosts, traits->collective, traits->bytes, NULL);
  const bool fixes_bits = router->policy->reproducible && traits->rounded;
  int count = 0;
  /* Persistent requests may start in any order, and some rank's count might not fit an int. */
  if (asked->native && !fixes_bits && traits->form != FORM_PERSISTENT) {
    const bool fits = !traits->beyond_mpi && traits->bytes <= INT_MAX;
    routes[count++] = (struct route){ROUTE_NATIVE, fits ? 0 : NEED_MPI_CALL, REASON_ASKED};
  }
  unsigned needs = needs_of_wrapper(router, traits);
  /* Whoever asks for a schedule vouches for the program, and wants it from the first call. */
  if (!asked->algorithm && !fixes_bits) {
    const bool warms_up = !traits->rounded && !collective_traits[traits->collective].sizes_unknown;
    needs |= needs_of_program(traits) | (warms_up ? NEED_WARM : 0);
    /* It needs as much, so that a call which is not safe to take is reported as that. */
    if (is_request_in_doubt(router, traits))
      routes[count++] = (struct route){ROUTE_NATIVE, needs | NEED_MPI_CALL, REASON_NO_GAIN};
  }
  routes[count++] = (struct route){ROUTE_SCHEDULE, needs, REASON_NONE};
  if (has_direct_route(router, traits))
    routes[count++] = (struct route){ROUTE_DIRECT, NEED_WARM, REASON_NONE};
  return count;
}

struct route route_choose(const struct router *router, const struct call_traits *traits)
{
  static const enum reason for_lack_of[] = {
      REASON_NO_PROGRESS_HOOK, REASON_COUNTS,     REASON_RETURNS_EARLY, REASON_USER_OP, REASON_COPY,
      REASON_WARMING_UP,       REASON_NOT_SET_UP, REASON_NOT_SET_UP};
  struct route routes[ROUTES_MOST];
  if (router->barred)
    return (struct route){ROUTE_NATIVE, 0, router->barred};
  unsigned lacking = 0;
  for (int i = 0, count = list_routes(router, traits, routes); i < count; i++) {
    lacking = routes[i].needs & ~router->grants;
    if (!lacking)
      return routes[i];
  }
  return (struct route){ROUTE_NATIVE, 0, for_lack_of[__builtin_ctz(lacking)]};
}

/* A block cannot be shorter than an element. With too few of them to go round, a rank that has many
 * peers at once needs room for an element from each, which is many times the vector. */
static bool has_coarse_elements(const struct router *router, const struct call_traits *traits)
{
  return traits->unit > FINE_UNIT_BYTES &&
         traits->bytes / traits->unit <
             (size_t)PIPELINE_STAGES * (size_t)GREATER(router->ranks, WIDEST_RADIX);
}

struct selection_key route_key(const struct router *router, const struct call_traits *traits)
{
  const struct policy *policy = router->policy;
  const enum collective collective = traits->collective;
  const bool may_search = policy->mapper != MAPPER_AUTO && router->grants & NEED_WAITING;
  struct selection_key key = {
      .collective = collective,
      .spec = policy_complete(policy,
                              *policy_spec(policy, router->hosts, collective, traits->bytes, NULL)),
      .alone = traits->form != FORM_BLOCKING || (returns_early(traits) && !may_search)};
  key.spec.native = false;
  key.rounded = traits->rounded;
  key.shared = router->shares_memory && !collective_traits[collective].sizes_unknown &&
               !selection_leaves_copy_to_mpi(&key, traits->bytes);
  key.required |= traits->ordered ? KEEPS_ORDER : 0;
  key.required |= policy->reproducible && traits->rounded ? KEEPS_ORDER | FIXED_TREE : 0;
  key.required |= !key.spec.algorithm && has_coarse_elements(router, traits) ? FEW_PEERS : 0;
  if (traits->has_few_short_blocks && !key.spec.algorithm &&
      (collective == ALLTOALLV || collective == ALLTOALLW))
    key.spec = spec_naming(collective, "pairwise");
  return key;
}

enum measuring route_measuring(const struct router *router, const struct call_traits *traits)
{
  const struct policy *policy = router->policy;
  const struct algorithm_spec spec = policy_complete(
      policy, *policy_spec(policy, router->hosts, traits->collective, traits->bytes, NULL));
  const struct collective_traits *kind = &collective_traits[traits->collective];
  if (!policy->adapt || router->ranks == 1 || policy->mapper != MAPPER_AUTO ||
      !spec_equals(&spec, &(struct algorithm_spec){0}))
    return NOT_MEASURED;
  const bool all_wait =
      !returns_early(traits) && !traits->has_empty_blocks && !is_scan(traits->collective);
  /* The calls of one contest must all suit its routes, of which the MPI library may be one. */
  const bool is_usual = router->grants & NEED_MPI_CALL ? !traits->user_op && !traits->beyond_mpi
                                                       : !kind->reduces || traits->is_plain_sum;
  return traits->form == FORM_BLOCKING && is_usual &&
                 (all_wait || policy->adapt == ADAPT_THOROUGHLY)
             ? MEASURED
             : FOLLOWS_MEASURED;
}

/* The library gives MPI its packed buffers, which it can describe only if their blocks are equal.
 */
bool route_may_try_native(const struct router *router, const struct call_traits *traits)
{
  const enum collective collective = traits->collective;
  const size_t longest = size_class_bytes(size_class(traits->bytes));
  const size_t blocks =
      collective_traits[collective].layout == LAYOUT_VECTOR ? 1 : (size_t)router->ranks;
  return router->grants & NEED_MPI_CALL ||
         (collective != ALLGATHERV && collective != REDUCE_SCATTER && longest <= INT_MAX / blocks);
}
