/* Rank 0 alone decides, and gives the other leaders one order at a time. So whatever is measured,
 * all take the same steps, and all stop when it says so. */
#include "topo/live/measure.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "mpi/agreement.h"
#include "topo/nics.h"

#include <math.h>
#include <stdlib.h>

enum { PINGS = 12, TAG_PING = 1, TAG_STREAM = 2 };

/* A stream is many messages, since one long one would wait for a handshake behind the partner's
 * data. So many of them are under way at once. */
enum { STREAM_MESSAGES_LEAST = 32, MESSAGE_MOST = 128 << 10, WINDOW = 8 };

enum { IDLE = -1, STOP = -2 };

struct order {
  int partner; /* a host, IDLE or STOP */
  int bytes;
};

/* Owns its arrays. */
struct station {
  MPI_Comm leaders; /* whose ranks are the hosts */
  int host, hosts;
  char *buffers;        /* one to send from, and WINDOW to receive into */
  struct order *orders; /* by host, at host 0 */
};

static void station_destroy(struct station *station)
{
  free(station->buffers);
  free(station->orders);
  if (station->leaders != MPI_COMM_NULL)
    (void)PMPI_Comm_free(&station->leaders);
}

/* The lower host serves, and keeps its best. */
static int ping(const struct station *station, int partner, struct reading *reading)
{
  const bool serves = station->host < partner;
  struct reading best = {INFINITY, INFINITY};
  for (int turn = 0; turn < PINGS; turn++) {
    double word = 0;
    if (!serves)
      TRY_MPI(
          PMPI_Recv(&word, 1, MPI_DOUBLE, partner, TAG_PING, station->leaders, MPI_STATUS_IGNORE));
    const double start = PMPI_Wtime();
    TRY_MPI(PMPI_Send(&word, 1, MPI_DOUBLE, partner, TAG_PING, station->leaders));
    if (!serves)
      continue;
    best.overhead = fmin(best.overhead, PMPI_Wtime() - start);
    TRY_MPI(
        PMPI_Recv(&word, 1, MPI_DOUBLE, partner, TAG_PING, station->leaders, MPI_STATUS_IGNORE));
    best.seconds = fmin(best.seconds, (PMPI_Wtime() - start) / 2);
  }
  if (serves)
    *reading = best;
  return 0;
}

static int stream(const struct station *station, struct order order, struct reading *reading)
{
  const int size = LESSER(order.bytes / STREAM_MESSAGES_LEAST, MESSAGE_MOST);
  const int messages = order.bytes / size;
  MPI_Request receives[WINDOW], sends[WINDOW];
  const double start = PMPI_Wtime();
  for (int message = 0; message < messages + WINDOW; message++) {
    const int slot = message % WINDOW;
    if (message >= WINDOW) {
      TRY_MPI(PMPI_Wait(&receives[slot], MPI_STATUS_IGNORE));
      TRY_MPI(PMPI_Wait(&sends[slot], MPI_STATUS_IGNORE));
    }
    if (message >= messages)
      continue;
    TRY_MPI(PMPI_Irecv(station->buffers + (size_t)(slot + 1) * (size_t)size, size, MPI_BYTE,
                       order.partner, TAG_STREAM, station->leaders, &receives[slot]));
    TRY_MPI(PMPI_Isend(station->buffers, size, MPI_BYTE, order.partner, TAG_STREAM,
                       station->leaders, &sends[slot]));
  }
  reading->seconds = PMPI_Wtime() - start;
  return 0;
}

/* One round. `readings` is host 0's. */
static int take_order(const struct station *station, struct reading *readings, bool *stopped)
{
  struct order order = {0};
  struct reading reading = {0};
  TRY_MPI(PMPI_Scatter(station->orders, sizeof order, MPI_BYTE, &order, sizeof order, MPI_BYTE, 0,
                       station->leaders));
  *stopped = order.partner == STOP;
  if (*stopped)
    return 0;
  if (order.bytes > 0)
    TRY_MPI(PMPI_Barrier(station->leaders));
  if (order.partner != IDLE)
    TRY(order.bytes > 0 ? stream(station, order, &reading)
                        : ping(station, order.partner, &reading));
  TRY_MPI(PMPI_Gather(&reading, sizeof reading, MPI_BYTE, readings, sizeof reading, MPI_BYTE, 0,
                      station->leaders));
  return 0;
}

static int measure(void *context, const int *partner, size_t bytes, struct reading *readings)
{
  const struct station *station = context;
  bool stopped = false;
  for (int host = 0; host < station->hosts; host++)
    station->orders[host] = (struct order){partner[host], (int)bytes};
  TRY(take_order(station, readings, &stopped));
  /* A coarse clock may show no time at all, and one that is set back even less. */
  for (int host = 0; host < station->hosts; host++)
    if (partner[host] > host) {
      struct reading *ours = &readings[host], *theirs = &readings[partner[host]];
      ours->seconds = fmax(fmax(ours->seconds, theirs->seconds), 1e-9);
      ours->overhead = fmax(ours->overhead, 0);
      *theirs = *ours;
    }
  return 0;
}

static double read_clock(void *context)
{
  (void)context;
  return PMPI_Wtime();
}

static int direct(struct station *station, const struct probe_options *options,
                  const struct machine *machine, struct finding *finding)
{
  const struct instrument instrument = {station, measure, read_clock};
  const int error = probe_network(&instrument, options, machine, finding);
  bool stopped = false;
  for (int host = 0; host < station->hosts; host++)
    station->orders[host].partner = STOP;
  TRY(take_order(station, NULL, &stopped));
  return error;
}

static int serve(const struct station *station)
{
  for (bool stopped = false; !stopped;)
    TRY(take_order(station, NULL, &stopped));
  return 0;
}

static int set_up(MPI_Comm comm, bool leads, struct station *station)
{
  MPI_Comm leaders = MPI_COMM_NULL;
  TRY_MPI(PMPI_Comm_split(comm, leads ? 0 : MPI_UNDEFINED, 0, &leaders));
  station->leaders = leaders;
  if (!leads)
    return 0;
  TRY_MPI(PMPI_Comm_rank(leaders, &station->host));
  TRY_MPI(PMPI_Comm_size(leaders, &station->hosts));
  ALLOCATE(station->buffers, (WINDOW + 1) * MESSAGE_MOST);
  if (station->host == 0)
    ALLOCATE(station->orders, station->hosts);
  return 0;
}

int ranks_probe(MPI_Comm comm, bool leads, const struct probe_options *options,
                const struct machine *machine, struct finding *finding)
{
  AUTO(station_destroy) struct station station = {.leaders = MPI_COMM_NULL};
  TRY(ranks_agree(comm, set_up(comm, leads, &station)));
  TRY(ranks_agree(comm, !leads           ? 0
                        : station.orders ? direct(&station, options, machine, finding)
                                         : serve(&station)));
  /* One rank of each host has sent, through its own NIC. */
  if (station.orders)
    finding->network.rates[RATE_LINK_BANDWIDTH].value *= machine_nic_count(machine, 0);
  return 0;
}
