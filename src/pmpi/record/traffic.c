#include "pmpi/record/traffic.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

/* Ranks are called late if the others wait for this share of the run. */
#define NOTABLE_WAITING 0.05

int traffic_create(int ranks, struct snapshot *const *by_rank, struct traffic *traffic)
{
  AUTO(edge_list_destroy) struct edge_list all = {0};
  AUTO(edge_list_destroy) struct edge_list movable = {0};
  AUTO(edge_list_destroy) struct edge_list messages = {0};
  for (int rank = 0; rank < ranks; rank++)
    for (size_t i = 0; by_rank[rank] && i < by_rank[rank]->count; i++) {
      const struct pair_amount *flow = &by_rank[rank]->flows[i];
      TRY(edge_list_add(&all, flow->from, flow->to, flow->amount.bytes));
      TRY(edge_list_add(&movable, flow->from, flow->to,
                        fmax(flow->amount.bytes - flow->amount.fitted_bytes, 0)));
      TRY(edge_list_add(&messages, flow->from, flow->to, flow->amount.messages));
      traffic->fitted_bytes += flow->amount.fitted_bytes;
    }
  TRY(graph_create_directed(ranks, all.edges, all.count, &traffic->all));
  TRY(graph_add_messages(&traffic->all, &messages));
  TRY(graph_create_directed(ranks, movable.edges, movable.count, &traffic->movable));
  return graph_add_messages(&traffic->movable, &messages);
}

void traffic_destroy(struct traffic *traffic)
{
  graph_destroy(&traffic->all);
  graph_destroy(&traffic->movable);
}

static void add_totals(const struct call_totals *totals, struct call_totals *sum)
{
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++) {
    sum->bytes[kind] += totals->bytes[kind];
    sum->seconds[kind] += totals->seconds[kind];
  }
  sum->taken_bytes += totals->taken_bytes;
  sum->taken_seconds += totals->taken_seconds;
  sum->saved_seconds += totals->saved_seconds;
  sum->run_seconds += totals->run_seconds;
  sum->ranks_per_core += totals->ranks_per_core;
  sum->leaves_out |= totals->leaves_out;
}

/* Outside the calls that communicate. Several threads may together be in those for longer than the
 * run. */
static double busy_seconds(const struct snapshot *snapshot)
{
  double seconds = snapshot ? snapshot->totals.run_seconds : 0;
  for (int kind = 0; snapshot && kind < CALL_FILE; kind++)
    seconds -= snapshot->totals.seconds[kind];
  return fmax(seconds, 0);
}

static void name_late_rank(struct snapshot *const *by_rank, int rank,
                           struct report_program *program)
{
  int at = LESSER(program->late_count, LATE_RANKS_NAMED);
  for (program->late_count++;
       at > 0 && busy_seconds(by_rank[program->late_ranks[at - 1]]) < busy_seconds(by_rank[rank]);
       at--)
    if (at < LATE_RANKS_NAMED)
      program->late_ranks[at] = program->late_ranks[at - 1];
  if (at < LATE_RANKS_NAMED)
    program->late_ranks[at] = rank;
}

/* The busiest core waits for nobody, so the time that it has left is what moving the data takes.
 * What ranks spend in MPI beyond that, they wait. */
void traffic_divide_time(int ranks, struct snapshot *const *by_rank, struct report_program *program)
{
  double *shares = program->shares, busiest = 0, mean = 0;
  for (int rank = 0; rank < ranks; rank++) {
    if (!by_rank[rank])
      continue;
    add_totals(&by_rank[rank]->totals, &program->totals);
    program->run_seconds = fmax(program->run_seconds, by_rank[rank]->totals.run_seconds);
    busiest = fmax(busiest, busy_seconds(by_rank[rank]));
    mean += busy_seconds(by_rank[rank]) / ranks;
  }
  shares[TIME_IN_FILES] = fmin(program->totals.seconds[CALL_FILE] / ranks, mean);
  shares[TIME_COMPUTING] = mean - shares[TIME_IN_FILES];
  const double busiest_core = fmax(busiest, mean * program->totals.ranks_per_core / ranks);
  program->busiest_in_mpi = program->run_seconds - busiest;
  shares[TIME_MOVING] = fmax(program->run_seconds - busiest_core, 0);
  shares[TIME_WAITING] = fmax(program->run_seconds - shares[TIME_MOVING] - mean, 0);
  for (int rank = 0; busiest - mean > NOTABLE_WAITING * program->run_seconds && rank < ranks;
       rank++)
    if (busy_seconds(by_rank[rank]) > (busiest + mean) / 2)
      name_late_rank(by_rank, rank, program);
}
