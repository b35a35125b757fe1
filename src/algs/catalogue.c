/* One row for each algorithm. Where the cost model sees a tie, the earlier row wins. */
#include "algs/descriptions.h"

#include "algs/constants.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <limits.h>

#define FOR(collective) (1U << (collective))
#define ALLGATHERS (FOR(ALLGATHER) | FOR(ALLGATHERV))
#define REDUCE_SCATTERS (FOR(REDUCE_SCATTER) | FOR(REDUCE_SCATTER_BLOCK))
#define GATHERS (FOR(GATHER) | FOR(GATHERV))
#define SCATTERS (FOR(SCATTER) | FOR(SCATTERV))
#define ALLTOALLS (FOR(ALLTOALL) | FOR(ALLTOALLV) | FOR(ALLTOALLW))
#define SCANS (FOR(SCAN) | FOR(EXSCAN))
#define ALL_BY_TIER (KEEPS_ORDER | BY_TIER | REDUNDANT)
#define BY_HOSTS (HOST_PAIRS | FIXED_FANOUT)
#define NIC_STAR (FOR_NICS | STAR | FIXED_FANOUT)
#define CANONICAL (KEEPS_ORDER | FIXED_TREE)

/* The fan-outs only span the range from narrow to wide: the cost model chooses among them. */
// clang-format off
static const struct fanout two[] = {{2, 0, false}, {0}};
static const struct fanout radixes[] = {{4, 0, false}, {8, 0, false}, {16, 0, false}, {0}};
static const struct fanout digits[] = {{2, 0, false}, {4, 0, false}, {8, 0, false}, {16, 0, false}, {0}};
static const struct fanout windows[] = {{PAIRWISE_WINDOW, 0, false}, {0}};
static const struct fanout hosts_only[] = {{INT_MAX, INT_MAX, true}, {0}};
static const struct fanout unsplit[] = {{INT_MAX, INT_MAX, false}, {0}};
static const struct fanout in_hosts[] = {{2, 8, false}, {2, 2, false}, {2, 64, false}, {0}};
static const struct fanout rings[] = {{4, 4, false}, {0}};
static const struct fanout one_tree[] = {{1, 8, false}, {0}};
static const struct fanout trees[] = {{4, 8, false}, {4, 2, false}, {0}};
static const struct fanout exchanges[] = {{8, 8, false}, {8, 8, true}, {32, 8, true}, {0}};
static const struct fanout shapes[] = {
  {8, 8, false}, {8, 2, false}, {8, 3, false}, {4, 4, false}, {2, 2, false}, {16, 3, false},
  {32, 16, false}, {8, 8, true}, {8, 3, true}, {64, 3, true}, {64, 64, true}, {0}};

static const struct algorithm catalogue[] = {
  {FOR(ALLREDUCE), "recursive-doubling",  doubling_allreduce,    FORWARDS,       PATTERN_CUBE,      CANONICAL | FEW_PEERS, CUT_UNUSED,     NULL},
  {FOR(ALLREDUCE), "rsa",                 rsa_allreduce,         FORWARDS,       PATTERN_CUBE,      CANONICAL,             CUT_UNUSED,     NULL},
  {FOR(ALLREDUCE), "bine",                bine_allreduce,        FORWARDS,       PATTERN_SHAPED,    0,                     CUT_UNUSED,     NULL},
  {FOR(ALLREDUCE), "ring",                ring_allgather,        THERE_AND_BACK, PATTERN_LINE,      FEW_PEERS,             CUT_UNUSED,     NULL},
  {FOR(ALLREDUCE), "circulant",           circulant_allgather,   THERE_AND_BACK, PATTERN_CIRCULANT, 0,                     CUT_UNUSED,     NULL},
  {FOR(ALLREDUCE), "multilevel",          multilevel_allreduce,  FORWARDS,       PATTERN_SHAPED,    KEEPS_ORDER | BY_TIER, CUT_EVERYWHERE, shapes},
  {FOR(ALLREDUCE), "multilevel-short",    short_allreduce,       FORWARDS,       PATTERN_SHAPED,    KEEPS_ORDER | BY_TIER, CUT_EVERYWHERE, shapes},
  {FOR(ALLREDUCE), "multilevel-lanes",    above_hosts_allreduce, FORWARDS,       PATTERN_SHAPED,    KEEPS_ORDER | BY_TIER, CUT_IN_HOSTS,   shapes},
  {FOR(ALLREDUCE), "multilevel-leaders",  above_hosts_allreduce, FORWARDS,       PATTERN_SHAPED,    KEEPS_ORDER | BY_TIER, CUT_NOWHERE,    shapes},
  {FOR(ALLREDUCE), "multilevel-tree",     short_allreduce,       FORWARDS,       PATTERN_SHAPED,    KEEPS_ORDER | BY_TIER, CUT_NOWHERE,    shapes},
  {FOR(ALLREDUCE), "multilevel-exchange", exchange_allreduce,    FORWARDS,       PATTERN_SHAPED,    ALL_BY_TIER,           CUT_NOWHERE,    shapes},
  {FOR(ALLREDUCE), "multilevel-ring",     multilevel_ring,       THERE_AND_BACK, PATTERN_SHAPED,    STREAM,                CUT_IN_HOSTS,   rings},

  {FOR(BCAST), "binomial",                   knomial_bcast,          FORWARDS, PATTERN_KNOMIAL,  FIXED_FANOUT,          CUT_UNUSED,    two},
  {FOR(BCAST), "knomial",                    knomial_bcast,          FORWARDS, PATTERN_KNOMIAL,  0,                     CUT_UNUSED,    radixes},
  {FOR(BCAST), "binary",                     binary_bcast,           FORWARDS, PATTERN_HEAP,     0,                     CUT_UNUSED,    NULL},
  {FOR(BCAST), "chain",                      chain_bcast,            FORWARDS, PATTERN_LINE,     0,                     CUT_UNUSED,    NULL},
  {FOR(BCAST), "scatter-allgather",          scatter_ring_bcast,     FORWARDS, PATTERN_LINE,     RESENDS,               CUT_UNUSED,    NULL},
  {FOR(BCAST), "scatter-recursive-doubling", scatter_doubling_bcast, FORWARDS, PATTERN_FAR_CUBE, RESENDS,               CUT_UNUSED,    NULL},
  {FOR(BCAST), "multilevel-tree",            multilevel_spread,      FORWARDS, PATTERN_SHAPED,   0,                     CUT_NOWHERE,   shapes},
  {FOR(BCAST), "multilevel-chain",           multilevel_chain_bcast, FORWARDS, PATTERN_SHAPED,   ON_REQUEST,            CUT_NOWHERE,   in_hosts},
  {FOR(BCAST), "multilevel",                 multilevel_bcast,       FORWARDS, PATTERN_SHAPED,   0,                     CUT_PAST_ROOT, shapes},
  {FOR(BCAST), "multitree",                  multitree_bcast,        FORWARDS, PATTERN_SHAPED,   STREAM,                CUT_IN_TREES,  trees},
  {FOR(BCAST), "wave-chain",                 multitree_bcast,        FORWARDS, PATTERN_SHAPED,   STREAM | FIXED_FANOUT, CUT_IN_TREES,  one_tree},
  {FOR(BCAST), "linear",                     linear_bcast,           FORWARDS, PATTERN_GIVEN,    ON_REQUEST,            CUT_UNUSED,    NULL},

  {FOR(REDUCE), "binomial",         knomial_bcast,          MIRRORED, PATTERN_KNOMIAL,  FIXED_FANOUT | FEW_PEERS, CUT_UNUSED,     two},
  {FOR(REDUCE), "knomial",          knomial_bcast,          MIRRORED, PATTERN_KNOMIAL,  0,                        CUT_UNUSED,     radixes},
  {FOR(REDUCE), "binary",           binary_bcast,           MIRRORED, PATTERN_HEAP,     FEW_PEERS,                CUT_UNUSED,     NULL},
  {FOR(REDUCE), "chain",            chain_bcast,            MIRRORED, PATTERN_LINE,     FEW_PEERS,                CUT_UNUSED,     NULL},
  {FOR(REDUCE), "rsg",              rsg_reduce,             FORWARDS, PATTERN_FAR_CUBE, 0,                        CUT_UNUSED,     NULL},
  {FOR(REDUCE), "ordered",          ordered_bcast,          MIRRORED, PATTERN_GIVEN,    CANONICAL | FEW_PEERS,    CUT_UNUSED,     NULL},
  {FOR(REDUCE), "multilevel-tree",  multilevel_spread,      MIRRORED, PATTERN_SHAPED,   0,                        CUT_NOWHERE,    shapes},
  {FOR(REDUCE), "multilevel-chain", multilevel_chain_bcast, MIRRORED, PATTERN_SHAPED,   ON_REQUEST,               CUT_NOWHERE,    in_hosts},
  {FOR(REDUCE), "multilevel",       multilevel_reduce,      FORWARDS, PATTERN_SHAPED,   0,                        CUT_PAST_ROOT,  shapes},
  {FOR(REDUCE), "multilevel-rsg",   multilevel_rsg_reduce,  FORWARDS, PATTERN_SHAPED,   STAR,                     CUT_EVERYWHERE, shapes},
  {FOR(REDUCE), "multitree",        multitree_bcast,        MIRRORED, PATTERN_SHAPED,   STREAM,                   CUT_IN_TREES,   trees},
  {FOR(REDUCE), "wave-chain",       multitree_bcast,        MIRRORED, PATTERN_SHAPED,   STREAM | FIXED_FANOUT,    CUT_IN_TREES,   one_tree},
  {FOR(REDUCE), "linear",           linear_bcast,           MIRRORED, PATTERN_GIVEN,    ON_REQUEST | KEEPS_ORDER, CUT_UNUSED,     NULL},

  {ALLGATHERS, "recursive-doubling", doubling_allgather,  FORWARDS, PATTERN_FAR_CUBE,   0,          CUT_UNUSED,        NULL},
  {ALLGATHERS, "ring",               ring_allgather,      FORWARDS, PATTERN_LINE,       0,          CUT_UNUSED,        NULL},
  {ALLGATHERS, "circulant",          circulant_allgather, FORWARDS, PATTERN_CIRCULANT,  0,          CUT_UNUSED,        NULL},
  {ALLGATHERS, "bruck",              bruck_allgather,     FORWARDS, PATTERN_FAR_POWERS, ON_REQUEST, CUT_UNUSED,        NULL},
  {ALLGATHERS, "multilevel",         multilevel_spread,   FORWARDS, PATTERN_SHAPED,     0,          CUT_BY_OWNER,      shapes},
  {ALLGATHERS, "multilevel-leaders", leaders_allgather,   FORWARDS, PATTERN_SHAPED,     0,          CUT_BY_OWNER_HOST, shapes},
  {ALLGATHERS, "multilevel-ring",    multilevel_ring,     FORWARDS, PATTERN_SHAPED,     STREAM,     CUT_BY_OWNER_LANE, rings},

  {REDUCE_SCATTERS, "recursive-halving", doubling_allgather,     MIRRORED, PATTERN_FAR_CUBE,  FEW_PEERS,             CUT_UNUSED,        NULL},
  {REDUCE_SCATTERS, "ring",              ring_allgather,         MIRRORED, PATTERN_LINE,      FEW_PEERS,             CUT_UNUSED,        NULL},
  {REDUCE_SCATTERS, "circulant",         circulant_allgather,    MIRRORED, PATTERN_CIRCULANT, FEW_PEERS,             CUT_UNUSED,        NULL},
  {REDUCE_SCATTERS, "ordered",           ordered_reduce_scatter, FORWARDS, PATTERN_GIVEN,     CANONICAL | FEW_PEERS, CUT_UNUSED,        NULL},
  {REDUCE_SCATTERS, "multilevel",        multilevel_spread,      MIRRORED, PATTERN_SHAPED,    KEEPS_ORDER,           CUT_BY_OWNER,      shapes},
  {REDUCE_SCATTERS, "multilevel-ring",   multilevel_ring,        MIRRORED, PATTERN_SHAPED,    STREAM,                CUT_BY_OWNER_LANE, rings},

  {GATHERS,     "linear",      linear_scatter,     MIRRORED, PATTERN_GIVEN,    STAR,         CUT_UNUSED,  NULL},
  {GATHERS,     "linear-sync", linear_sync_gather, FORWARDS, PATTERN_GIVEN,    ON_REQUEST,   CUT_UNUSED,  NULL},
  {GATHERS,     "host",        multilevel_scatter, MIRRORED, PATTERN_SHAPED,   FIXED_FANOUT, CUT_NOWHERE, hosts_only},
  {FOR(GATHER), "binomial",    knomial_scatter,    MIRRORED, PATTERN_SUBTREES, FIXED_FANOUT, CUT_UNUSED,  two},
  {FOR(GATHER), "knomial",     knomial_scatter,    MIRRORED, PATTERN_SUBTREES, 0,            CUT_UNUSED,  radixes},
  {FOR(GATHER), "multilevel",  multilevel_scatter, MIRRORED, PATTERN_SHAPED,   0,            CUT_NOWHERE, shapes},
  {FOR(GATHER), "lanes",       lanes_scatter,      MIRRORED, PATTERN_SHAPED,   NIC_STAR,     CUT_NOWHERE, unsplit},

  {SCATTERS,     "linear",      linear_scatter,     FORWARDS, PATTERN_GIVEN,    STAR,         CUT_UNUSED,  NULL},
  {SCATTERS,     "linear-sync", linear_sync_gather, MIRRORED, PATTERN_GIVEN,    ON_REQUEST,   CUT_UNUSED,  NULL},
  {SCATTERS,     "host",        multilevel_scatter, FORWARDS, PATTERN_SHAPED,   FIXED_FANOUT, CUT_NOWHERE, hosts_only},
  {FOR(SCATTER), "binomial",    knomial_scatter,    FORWARDS, PATTERN_SUBTREES, FIXED_FANOUT, CUT_UNUSED,  two},
  {FOR(SCATTER), "knomial",     knomial_scatter,    FORWARDS, PATTERN_SUBTREES, 0,            CUT_UNUSED,  radixes},
  {FOR(SCATTER), "multilevel",  multilevel_scatter, FORWARDS, PATTERN_SHAPED,   0,            CUT_NOWHERE, shapes},
  {FOR(SCATTER), "lanes",       lanes_scatter,      FORWARDS, PATTERN_SHAPED,   NIC_STAR,     CUT_NOWHERE, unsplit},

  {ALLTOALLS, "pairwise",   pairwise_alltoall,   FORWARDS, PATTERN_SHAPED, 0,            CUT_UNUSED,   windows},
  {ALLTOALLS, "bruck",      bruck_alltoall,      FORWARDS, PATTERN_POWERS, 0,            CUT_UNUSED,   digits},
  {ALLTOALLS, "host",       aggregated_alltoall, FORWARDS, PATTERN_SHAPED, BY_HOSTS,     CUT_NOWHERE,  hosts_only},
  {ALLTOALLS, "multilevel", multilevel_alltoall, FORWARDS, PATTERN_SHAPED, 0,            CUT_BY_OWNER, exchanges},

  {SCANS, "recursive-doubling", doubling_scan,   FORWARDS, PATTERN_GIVEN, CANONICAL | FEW_PEERS,      CUT_UNUSED,  NULL},
  {SCANS, "dissemination",      doubling_scan,   FORWARDS, PATTERN_GIVEN, KEEPS_ORDER,                CUT_UNUSED,  radixes},
  {SCANS, "chain",              chain_scan,      FORWARDS, PATTERN_GIVEN, KEEPS_ORDER | FEW_PEERS,    CUT_UNUSED,  NULL},
  {SCANS, "multilevel",         multilevel_scan, FORWARDS, PATTERN_GIVEN, KEEPS_ORDER | FIXED_FANOUT, CUT_NOWHERE, hosts_only},

  {FOR(BARRIER), "dissemination",       dissemination_barrier, FORWARDS, PATTERN_POWERS, 0, CUT_UNUSED,  digits},
  {FOR(BARRIER), "multilevel-exchange", exchange_allreduce,    FORWARDS, PATTERN_SHAPED, 0, CUT_NOWHERE, shapes},
  {FOR(BARRIER), "multilevel-leaders",  above_hosts_allreduce, FORWARDS, PATTERN_SHAPED, 0, CUT_NOWHERE, shapes},
};
// clang-format on

const struct algorithm *algorithm_at(enum collective collective, int index)
{
  for (int row = 0; row < COUNT_OF(catalogue); row++)
    if (catalogue[row].collectives & FOR(collective) && index-- == 0)
      return &catalogue[row];
  return NULL;
}

bool algorithm_variant(enum collective collective, const struct algorithm *algorithm, int index,
                       struct variant *variant)
{
  *variant = (struct variant){.collective = collective, .algorithm = algorithm};
  if (!algorithm->fanouts)
    return index == 0;
  variant->fanout = algorithm->fanouts[index];
  return variant->fanout.radix != 0;
}

bool variant_equals(const struct variant *a, const struct variant *b)
{
  return a->collective == b->collective && a->algorithm == b->algorithm &&
         fanout_equals(a->fanout, b->fanout);
}

bool variants_group_alike(const struct variant *a, const struct variant *b, int ranks,
                          int host_ranks)
{
  if (ranks == 2 && a->collective == REDUCE)
    return a->algorithm->pattern != PATTERN_GIVEN && b->algorithm->pattern != PATTERN_GIVEN;
  /* Of three or more in a host, the owner of a chunk combines the nearest first. */
  const bool in_pairs = LESSER(a->fanout.host_radix, host_ranks) <= 2;
  return a->algorithm->traits & b->algorithm->traits & BY_TIER &&
         fanout_equals(a->fanout, b->fanout) &&
         (in_pairs ||
          (a->algorithm->cutting == CUT_NOWHERE && b->algorithm->cutting == CUT_NOWHERE));
}
