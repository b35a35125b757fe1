/* Collective questions: which algorithm would run, and in which order. */
#include "core/adapt.h"

#include "base/floating_point.h"
#include "base/memory.h"
#include "mpi/agreement.h"
#include "run/progress.h"

#include <stdio.h>
#include <string.h>

enum { ORDER_BYTES = 1 << 20 };

static int find_dispatch(remap_comm comm, const struct selection_key *key, size_t bytes, int root,
                         struct dispatch *dispatch)
{
  TRY(call_check_root(key->collective, comm->size, &root));
  bytes = collective_traits[key->collective].sizes_unknown ? 0 : bytes;
  return cache_agree(&comm->cache, cache_find(&comm->cache, key, bytes, root, dispatch));
}

static int find_order(remap_comm comm, const char *name, const char *algorithm, int root,
                      const int **order)
{
  enum collective collective = ALLREDUCE;
  struct dispatch dispatch;
  TRY(collective_find(name, &collective));
  REQUIRE(algorithm, ERROR_ARG, "the algorithm's name is NULL");
  struct selection_key key = route_key(
      &comm->router, &(struct call_traits){.collective = collective, .bytes = ORDER_BYTES});
  const int error = spec_parse(collective, algorithm, &key.spec);
  TRY(error == ERROR_INFO_VALUE ? ERROR_ARG : error);
  REQUIRE(!key.spec.native, ERROR_ARG,
          "the native library has no order to tell; name an algorithm, or auto");
  key.spec = policy_complete(&comm->policy, key.spec);
  TRY(find_dispatch(comm, &key, collective == BARRIER ? 0 : ORDER_BYTES, root, &dispatch));
  return dispatch_order(&dispatch, order);
}

static int get_order(remap_comm comm, const char *collective, const char *algorithm, int root,
                     int *order)
{
  const int *found = NULL;
  TRY(comm_require_machine(comm));
  TRY(find_order(comm, collective, algorithm, root, &found));
  REQUIRE(order, ERROR_ARG, "the address for the order is NULL");
  memcpy(order, found, (size_t)comm->size * sizeof *order);
  return 0;
}

int remap_comm_get_order(remap_comm comm, const char *collective, const char *algorithm, int root,
                         int order[])
{
  return comm_report(comm, __func__, get_order(comm, collective, algorithm, root, order));
}

static int add_reordered(remap_comm comm, const int *order)
{
  const size_t order_bytes = (size_t)comm->size * sizeof *order;
  AUTO_FREE struct reordered *fresh = memory_zeroed(1, sizeof *fresh + order_bytes);
  int position = 0;
  TRY(progress_meet(comm->endpoint.comm));
  TRY(ranks_agree(comm->endpoint.comm, fresh ? 0 : ERROR_NO_MEM));
  TRY(fresh ? 0 : ERROR_NO_MEM);
  while (order[position] != comm->rank)
    position++;
  TRY_MPI(PMPI_Comm_split(comm->endpoint.comm, 0, position, &fresh->comm));
  memcpy(fresh->order, order, order_bytes);
  fresh->next = comm->reordered;
  comm->reordered = fresh;
  fresh = NULL;
  return comm_pass_handler(comm, comm->reordered->comm);
}

static int get_reordered(remap_comm comm, const char *collective, const char *algorithm, int root,
                         MPI_Comm *result)
{
  const int *order = NULL;
  TRY(comm_require_machine(comm));
  TRY(find_order(comm, collective, algorithm, root, &order));
  const struct reordered *known = comm->reordered;
  while (known && memcmp(known->order, order, (size_t)comm->size * sizeof *order) != 0)
    known = known->next;
  if (!known) {
    TRY(add_reordered(comm, order));
    known = comm->reordered;
  }
  REQUIRE(result, ERROR_ARG, "the address for the communicator is NULL");
  *result = known->comm;
  return 0;
}

int remap_comm_get_reordered(remap_comm comm, const char *collective, const char *algorithm,
                             int root, MPI_Comm *reordered)
{
  return comm_report(comm, __func__, get_reordered(comm, collective, algorithm, root, reordered));
}

/* Every block has `count` elements. */
static int describe_even_call(remap_comm comm, enum collective collective, MPI_Count count,
                              MPI_Datatype datatype, MPI_Op op, int root,
                              struct description *description)
{
  const struct call call = call_on_vector(collective, NULL, NULL, count, datatype, op, root);
  return call_describe(&call, FORM_BLOCKING, comm->endpoint.comm, comm->rank, comm->size,
                       description);
}

static int explain_route(remap_comm comm, const struct description *description,
                         remap_explanation *result)
{
  struct dispatch dispatch;
  const struct call_traits *traits = &description->traits;
  const enum route_kind kind = route_choose(&comm->router, traits).kind;
  const enum measuring measuring =
      kind == ROUTE_SCHEDULE ? route_measuring(&comm->router, traits) : NOT_MEASURED;
  const struct contest *contest = measuring ? adapt_find(comm, traits) : NULL;
  const int kept = !contest ? 0 : measuring == MEASURED ? contest->kept : contest->kept_ours;
  const struct selection_key key = adapt_key(comm, traits, contest, kept);
  *result = kind == ROUTE_DIRECT ? (remap_explanation){"linear", "none", "", 0, 0}
                                 : (remap_explanation){"native", "none", "", 0, 0};
  if (kind != ROUTE_SCHEDULE) {
    route_explain(&comm->router, traits, NULL, NULL, 0, sizeof result->reason, result->reason);
    return 0;
  }
  const bool is_measured = contest && contest->looks &&
                           contest->count > 1 + contest->contenders[NATIVE_CONTENDER].is_yardstick;
  if (is_measured)
    (void)snprintf(result->reason, sizeof result->reason,
                   "It was measured to be the fastest of %d routes.", contest->count);
  if (key.spec.native)
    return 0;
  TRY(find_dispatch(comm, &key, traits->bytes, description->root, &dispatch));
  variant_format(dispatch.plan->variant, sizeof result->algorithm, result->algorithm);
  (void)snprintf(result->mapper, sizeof result->mapper, "%s",
                 mapper_name(dispatch.arrangement->author));
  if (!is_measured)
    route_explain(&comm->router, traits, NULL, dispatch.plan->variant,
                  dispatch.plan->decision_table->list.count, sizeof result->reason, result->reason);
  DEFAULT_FLOATING_POINT;
  result->segment = dispatch_segment(&dispatch, traits->bytes);
  result->seconds = dispatch_predict(&dispatch, traits->bytes);
  return 0;
}

static int explain(remap_comm comm, const char *name, MPI_Count count, MPI_Datatype datatype,
                   MPI_Op op, int root, remap_explanation *result)
{
  enum collective collective = ALLREDUCE;
  struct description description;
  REQUIRE(comm, ERROR_COMM, "the wrapper is REMAP_COMM_NULL");
  REQUIRE(result, ERROR_ARG, "the address for the explanation is NULL");
  TRY(collective_find(name, &collective));
  *result = (remap_explanation){"native", "none", "Intercommunicators are left to the MPI library.",
                                0, 0};
  if (comm->inter)
    return 0;
  TRY(describe_even_call(comm, collective, count, datatype, op, root, &description));
  return explain_route(comm, &description, result);
}

int remap_comm_explain(remap_comm comm, const char *collective, MPI_Count count,
                       MPI_Datatype datatype, MPI_Op op, int root, remap_explanation *explanation)
{
  return comm_report(comm, __func__,
                     explain(comm, collective, count, datatype, op, root, explanation));
}
