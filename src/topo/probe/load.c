/* Rates, from streams between chosen pairs of hosts. */
#include "topo/probe/stages.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

/* The least is well above the burst that a shaper or a socket's buffer lets through at once. */
enum { STREAM_LEAST = 256 << 10, STREAM_MOST = 16 << 20 };

/* A stream lasts so many latencies, and one that gives a rate is so many times as long. */
enum { STREAM_LATENCIES = 100, RATE_STREAMS = 4 };

/* A latency that asks for a longer stream than this is that of a busy CPU. */
static const double stream_seconds_enough = 0.01;

/* Pairs that take this much longer together than alone share a link. */
static const double contended_ratio = 1.3;

int load_calibrate(struct prober *prober)
{
  prober_clear(prober);
  prober_pair(prober, 0, 1);
  TRY(prober_run(prober, 0));
  const double enough = fmin(STREAM_LATENCIES * prober->readings[0].seconds, stream_seconds_enough);
  for (prober->stream_bytes = STREAM_LEAST;; prober->stream_bytes *= 2) {
    /* The first stream also pays for connections and buffers. */
    prober->stream_seconds = INFINITY;
    for (int turn = 0; turn < 3 && prober->stream_seconds >= enough; turn++) {
      TRY(prober_run(prober, prober->stream_bytes));
      prober->stream_seconds = LESSER(prober->stream_seconds, prober->readings[0].seconds);
    }
    if (prober->stream_seconds >= enough || prober->stream_bytes >= STREAM_MOST)
      return 0;
  }
}

/* Lists a figure of each pair of the round, and gives their number. */
static size_t list_readings(const struct prober *prober, bool overhead, double *values)
{
  size_t count = 0;
  for (int host = 0; host < prober->hosts; host++)
    if (prober->partner[host] > host)
      values[count++] = overhead ? prober->readings[host].overhead : prober->readings[host].seconds;
  return count;
}

/* Runs the round twice and keeps the better, and then one of its slow pairs alone, likewise. */
static int run_load(struct prober *prober, struct load *load)
{
  const size_t bytes = RATE_STREAMS * prober->stream_bytes;
  AUTO_FREE double *seconds = NULL;
  ALLOCATE(seconds, prober->hosts);
  *load = (struct load){0};
  const size_t pairs = list_readings(prober, false, seconds);
  double slow = INFINITY;
  int slow_host = 0;
  for (int turn = 0; turn < 2 && pairs > 0; turn++) {
    TRY(prober_run(prober, bytes));
    (void)list_readings(prober, false, seconds);
    load->each = fmax(load->each, (double)bytes / quantile(seconds, pairs, 0.5));
    /* Routes share the uplinks out unevenly, so the last pair to end says too little. */
    double mean = 0;
    for (size_t pair = 0; pair < pairs; pair++)
      mean += seconds[pair] / (double)pairs;
    load->total = fmax(load->total, (double)(pairs * bytes) / mean);
    const double quartile = quantile(seconds, pairs, 0.75);
    for (int host = 0; host < prober->hosts && quartile < slow; host++)
      if (prober->partner[host] > host && prober->readings[host].seconds == quartile) {
        slow = quartile;
        slow_host = host;
      }
  }
  if (pairs < 2)
    return 0;
  const int other = prober->partner[slow_host];
  prober_clear(prober);
  prober_pair(prober, slow_host, other);
  for (int turn = 0; turn < 2 && !load->contended; turn++) {
    TRY(prober_run(prober, bytes));
    load->contended = slow > contended_ratio * prober->readings[slow_host].seconds;
  }
  return 0;
}

int load_inside(struct prober *prober, const struct layout *layout, struct load *load,
                struct reading *message)
{
  AUTO_FREE double *values = NULL;
  ALLOCATE(values, prober->hosts);
  TRY(prober_pair_inside(prober, layout));
  TRY(prober_run(prober, 0));
  message->seconds = quantile(values, list_readings(prober, false, values), 0.5);
  message->overhead = quantile(values, list_readings(prober, true, values), 0.5);
  /* Each host that is left over has its group's uplinks to itself, so these have room as well. */
  for (int host = 0, waiting = -1; host < prober->hosts && layout->verdict == VERDICT_GROUPS;
       host++)
    if (prober->partner[host] < 0) {
      if (waiting >= 0)
        prober_pair(prober, waiting, host);
      waiting = waiting < 0 ? host : -1;
    }
  return run_load(prober, load);
}

int load_uplink(struct prober *prober, const struct layout *layout, struct load *load)
{
  AUTO_FREE int *count = NULL; /* by group */
  AUTO_FREE int *index = NULL; /* by host: among those of its group */
  ALLOCATE(count, layout->groups);
  ALLOCATE(index, prober->hosts);
  int largest = 0;
  for (int host = 0; host < prober->hosts; host++) {
    const int group = layout->group_of[host];
    index[host] = count[group]++;
    largest = count[group] > count[largest] ? group : largest;
  }
  /* The other groups give a host each in turn, so that none of their uplinks is the fuller. */
  prober_clear(prober);
  int member = -1;
  for (int turn = 0, left = count[largest]; turn < count[largest]; turn++)
    for (int host = 0; host < prober->hosts && left > 0; host++)
      if (index[host] == turn && layout->group_of[host] != largest) {
        while (layout->group_of[++member] != largest)
          continue;
        prober_pair(prober, host, member);
        left--;
      }
  return run_load(prober, load);
}

int load_briefly(struct prober *prober, double *rate, struct reading *message)
{
  const int half = prober->hosts / 2;
  AUTO_FREE double *values = NULL;
  ALLOCATE(values, half);
  prober_clear(prober);
  for (int host = 0; host < half; host++)
    if (prober->options->keep_switches)
      prober_pair(prober, 2 * host, 2 * host + 1);
    else
      prober_pair(prober, host, host + half);
  TRY(prober_run(prober, 0));
  message->seconds = quantile(values, list_readings(prober, false, values), 0.5);
  /* The first stream pays for buffers, and uses up a shaper's burst. */
  TRY(prober_run(prober, STREAM_LEAST / 4));
  for (size_t bytes = STREAM_LEAST / 2;; bytes *= 2) {
    TRY(prober_run(prober, bytes));
    const double seconds = quantile(values, list_readings(prober, false, values), 0.5);
    *rate = fmax(*rate, (double)bytes / seconds);
    if (seconds >= stream_seconds_enough || bytes >= STREAM_MOST)
      return 0;
  }
}
