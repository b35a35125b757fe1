/* The functions that the catalogue's rows name, by file. */
#ifndef REMAP_ALGS_DESCRIPTIONS_H
#define REMAP_ALGS_DESCRIPTIONS_H

#include "algs/algorithm.h"

/* flat/binary_tree.c */
describe_fn binary_bcast;
/* flat/bruck_allgather.c */
describe_fn bruck_allgather, circulant_allgather;
/* flat/bruck_alltoall.c */
describe_fn bruck_alltoall;
/* flat/chain.c */
describe_fn chain_bcast;
/* flat/dissemination.c */
describe_fn dissemination_barrier;
/* flat/knomial.c */
describe_fn knomial_bcast, knomial_scatter, ordered_bcast;
/* flat/linear.c */
describe_fn linear_bcast, linear_scatter, linear_sync_gather;
/* flat/pairwise.c */
describe_fn pairwise_alltoall;
/* flat/recursive_doubling.c */
describe_fn doubling_allgather, doubling_allreduce, rsa_allreduce, bine_allreduce,
    ordered_reduce_scatter;
/* flat/ring.c */
describe_fn ring_allgather;
/* flat/scan.c */
describe_fn doubling_scan, chain_scan, multilevel_scan;
/* flat/scatter_allgather.c */
describe_fn scatter_ring_bcast, scatter_doubling_bcast, rsg_reduce;
/* multilevel/aggregated_alltoall.c */
describe_fn aggregated_alltoall;
/* multilevel/allreduce.c */
describe_fn multilevel_allreduce, exchange_allreduce, above_hosts_allreduce, short_allreduce;
/* multilevel/bcast_reduce.c */
describe_fn multilevel_bcast, multilevel_reduce, multilevel_rsg_reduce;
/* multilevel/exchange.c */
describe_fn multilevel_alltoall;
/* multilevel/multitree.c */
describe_fn multitree_bcast;
/* multilevel/multilevel.c */
describe_fn multilevel_spread, multilevel_scatter, lanes_scatter, multilevel_chain_bcast,
    leaders_allgather;
/* multilevel/ring.c */
describe_fn multilevel_ring;
bool ring_goes_both_ways(const struct hierarchy *hierarchy);

/* Parts that several algorithms share. */

/* Each position that owns chunks in `tier` passes them down to all positions of its group. */
void multilevel_spread_from(struct schedule *schedule, const struct hierarchy *hierarchy, int tier);

/* Adds the steps for a run of chunks, which in a cutting by owner are not its blocks. */
typedef void add_chunks_fn(struct schedule *schedule, const void *context, enum action action,
                           int peer, struct span chunks);

/* Adds one tier of that to the latest round, for an algorithm that has its own blocks. */
void multilevel_spread_in_tier(struct schedule *schedule, const struct hierarchy *hierarchy,
                               int tier, add_chunks_fn *add, const void *context);

#endif
