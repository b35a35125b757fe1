/* Timing every variant on one workload. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "tools/timing/workload.h"
#include "variant.h"

/* Times are in seconds, and all is the same on every rank. */
struct result {
  double median, least, most; /* of a call */
  double mean, last;
  double spread;         /* the interquartile range over the median */
  double create, setup;  /* remap_comm_create(), and the first call's planning */
  double off_host_bytes; /* that all ranks sent in the first call */
  int batch;
  bool wrong, described;
  remap_explanation ran;
};

/* Collective. Fills a result for each variant. */
void measure(const struct options *options, struct workload *workload,
             const struct variants *variants, struct result results[]);

#endif
