/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "tools/timing/workload.h"

#include <stddef.h>

enum { MAX_ITEMS = 256 };

/* Strings are borrowed from argv. */
struct options {
  const struct collective *collectives[MAX_ITEMS];
  size_t sizes[MAX_ITEMS];
  const char *variants[MAX_ITEMS];
  const char *settings[MAX_ITEMS]; /* NAME=VALUE */
  int collective_count, size_count, variant_count, setting_count;
  int samples, warmups;
  int disturbance; /* nanoseconds, or 0 */
  int batch;       /* 0: as many calls as take about a millisecond */
  int root;
  struct manner manner;
  bool awaits_trials, csv, help;
  char complaint[256]; /* why the command line was refused */
};

extern const char options_help[];

/* Cuts argv's lists in place. Returns false, with a complaint, if the command line is wrong. */
bool options_parse(int argc, char **argv, struct options *options);

#endif
