/* The model gives two orders' times on their busiest links, at the rates that those had at the
 * start. They are scaled down to the time that the run has spent on moving data. */
#include "pmpi/place/prediction.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "mpi/error.h"
#include "topo/describe.h"
#include "topo/live/measure.h"

#include <math.h>
#include <string.h>

enum { GAUGE_SECONDS_MOST = 2 };

int prediction_gauge(MPI_Comm comm, const struct settings *settings, const struct machine *machine,
                     struct gauge *gauge)
{
  const struct probe_options options = {
      .seconds = GAUGE_SECONDS_MOST, .keep_switches = machine->switch_count > 1, .is_brief = true};
  AUTO(finding_destroy) struct finding finding = {0};
  int rank = 0, lowest = 0;
  if (machine->described || machine->hosts == 1)
    return 0;
  TRY_MPI(PMPI_Comm_rank(comm, &rank));
  while (machine->host_of[lowest] != machine->host_of[rank])
    lowest++;
  TRY(ranks_probe(comm, rank == lowest, &options, machine, &finding));
  gauge->is_measured = finding.verdict == VERDICT_RATES;
  memcpy(gauge->rates, machine->rates, sizeof gauge->rates);
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++)
    rate_offer(&gauge->rates[kind], finding.network.rates[kind]);
  rates_settle(settings, gauge->rates);
  return 0;
}

/* Each gives the process of this run's machine that holds each rank. */
struct orders {
  int *launched, *placed; /* owned */
};

static void orders_destroy(struct orders *orders)
{
  memory_release(&orders->launched);
  memory_release(&orders->placed);
}

static int orders_create(int ranks, struct orders *orders)
{
  ALLOCATE(orders->launched, ranks);
  ALLOCATE(orders->placed, ranks);
  for (int rank = 0; rank < ranks; rank++)
    orders->launched[rank] = orders->placed[rank] = rank;
  return 0;
}

static int rate_orders(const struct graph *graph, const struct machine *machine,
                       const struct links *links, const struct orders *orders,
                       struct order_rating *launched, struct order_rating *placed)
{
  TRY(order_rate(graph, machine, orders->launched, links, launched));
  return order_rate(graph, machine, orders->placed, links, placed);
}

static void draw(const struct graph *graph, const struct machine *machine, const int *order,
                 int side, double picture[PICTURE_SIDE_MOST][PICTURE_SIDE_MOST])
{
  for (int rank = 0; rank < graph->vertices; rank++)
    FOR_EACH_ARC (arc, graph, rank) {
      const int from = machine_leaf_index(machine, order[rank]);
      const int to = machine_leaf_index(machine, order[graph->neighbour[arc]]);
      picture[from * side / machine->ranks][to * side / machine->ranks] +=
          graph_arc_sent(graph, arc);
    }
}

/* A collective that fits any order puts about one rank's bytes on each link. */
static int predict_seconds(const struct traffic *traffic, const struct machine *machine,
                           const struct links *links, const struct orders *orders, bool is_gauged,
                           struct report_program *program)
{
  AUTO(graph_destroy) struct graph weighed = {0};
  struct order_rating launched, placed;
  const double *shares = program->shares;
  TRY(graph_weigh_messages(&traffic->movable, links_message_bytes(links, machine), &weighed));
  TRY(rate_orders(&weighed, machine, links, orders, &launched, &placed));
  const double rate = machine->hosts > 1 ? links_on_machine(links, machine).link_bandwidth
                                         : links->memory_bandwidth;
  const double modelled = (program->order ? placed : launched).busiest.seconds +
                          traffic->fitted_bytes / machine->ranks / rate;
  const double saved = launched.busiest.seconds - placed.busiest.seconds;
  /* Time beyond what the real links need is no link's fault. */
  const double taken = program->order ? program->busiest_in_mpi : shares[TIME_MOVING];
  const double calibration = modelled > 0 ? fmin(taken / modelled, is_gauged ? 1 : HUGE_VAL) : 0;
  program->placing_seconds =
      shares[TIME_IN_FILES] > program->busiest_in_mpi
          ? NAN
          : fmin(calibration * saved, shares[TIME_MOVING] + shares[TIME_WAITING]);
  return 0;
}

static int predict_cut(const struct traffic *traffic, const struct links *links,
                       const struct kinds *kinds, int hosts, double *cut)
{
  const int ranks = traffic->all.vertices;
  AUTO(settings_destroy) struct settings settings = {0};
  AUTO(machine_destroy) struct machine machine = {0};
  AUTO(orders_destroy) struct orders orders = {0};
  struct order_rating launched, placed;
  char count[16], topology[32];
  (void)snprintf(count, sizeof count, "%d", hosts);
  (void)snprintf(topology, sizeof topology, "core:%d pu:1", DIVIDE_UP(ranks, hosts));
  TRY(settings_create(&settings));
  TRY(settings_set(&settings, SETTING_HOSTS, count, ORIGIN_CALLER));
  TRY(settings_set(&settings, SETTING_TOPOLOGY, topology, ORIGIN_CALLER));
  TRY(machine_describe(&settings, ranks, &machine));
  TRY(orders_create(ranks, &orders));
  TRY(world_map(&traffic->all, &machine, kinds->by_rank, links, orders.placed));
  TRY(rate_orders(&traffic->movable, &machine, links, &orders, &launched, &placed));
  const double before = launched.level_bytes[LEVEL_HOST] + hosts * traffic->fitted_bytes / ranks;
  *cut = before > 0
             ? fmax(launched.level_bytes[LEVEL_HOST] - placed.level_bytes[LEVEL_HOST], 0) / before
             : 0;
  return 0;
}

int prediction_make(const struct traffic *traffic, const struct machine *machine,
                    const struct links *links, const struct gauge *gauge, const struct kinds *kinds,
                    struct report_program *program)
{
  const int ranks = machine->ranks;
  AUTO(orders_destroy) struct orders orders = {0};
  struct order_rating launched, placed;
  TRY(orders_create(ranks, &orders));
  for (int rank = 0; program->order && rank < ranks; rank++)
    orders.launched[program->order[rank]] = rank;
  if (!program->order)
    TRY(order_find(&traffic->all, machine, links, kinds, orders.placed, &program->obstacle));
  program->finds_order = order_count_moved(ranks, orders.placed);
  TRY(rate_orders(&traffic->all, machine, links, &orders, &launched, &placed));
  memcpy(program->launched_bytes, launched.level_bytes, sizeof launched.level_bytes);
  memcpy(program->placed_bytes, placed.level_bytes, sizeof placed.level_bytes);
  program->picture_side = LESSER(ranks, PICTURE_SIDE_MOST);
  draw(&traffic->all, machine, orders.launched, program->picture_side, program->pictures[0]);
  draw(&traffic->all, machine, orders.placed, program->picture_side, program->pictures[1]);
  program->is_on_one_host = machine->hosts == 1;
  for (int i = 0; program->is_on_one_host && i < TRIED_HOST_COUNTS && 4 << i <= ranks; i++) {
    program->elsewhere[i].hosts = 2 << i;
    TRY(predict_cut(traffic, links, kinds, 2 << i, &program->elsewhere[i].cut));
  }
  struct machine gauged = *machine; /* which borrows the arrays */
  if (gauge->is_measured)
    memcpy(gauged.rates, gauge->rates, sizeof gauged.rates);
  return predict_seconds(traffic, &gauged, links, &orders, gauge->is_measured, program);
}
