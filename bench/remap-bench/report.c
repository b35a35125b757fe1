#include "report.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

#ifdef REMAP_SIMGRID
static const bool simulated = true;
#else
static const bool simulated = false;
#endif

enum { LISTED_RANKS = 32, BINDING_SIZE = 512 };

static bool is_writer(void)
{
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

/* Writes "HOST, cpus 0-3,8" as the operating system has it, whatever the settings describe. */
static void binding_describe(char text[BINDING_SIZE])
{
  int length;
  MPI_Get_processor_name(text, &length);
#if defined(__linux__) && !defined(REMAP_SIMGRID)
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus))
    return;
  const char *separator = ", cpus ";
  for (int cpu = 0; cpu < CPU_SETSIZE && length < BINDING_SIZE; cpu++) {
    if (!CPU_ISSET(cpu, &cpus))
      continue;
    const int first = cpu;
    while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, &cpus))
      cpu++;
    length += snprintf(text + length, (size_t)(BINDING_SIZE - length),
                       first == cpu ? "%s%d" : "%s%d-%d", separator, first, cpu);
    separator = ",";
  }
#endif
}

static void report_bindings(FILE *file, int rank, int ranks)
{
  _Static_assert(BINDING_SIZE >= MPI_MAX_PROCESSOR_NAME, "a host's name must fit");
  char binding[BINDING_SIZE] = "";
  binding_describe(binding);
  if (rank > 0) {
    if (rank < LISTED_RANKS)
      MPI_Send(binding, BINDING_SIZE, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    return;
  }
  for (int peer = 0; peer < ranks && peer < LISTED_RANKS; peer++) {
    if (peer > 0)
      MPI_Recv(binding, BINDING_SIZE, MPI_CHAR, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    fprintf(file, "# rank %d: %s\n", peer, binding);
  }
  if (ranks > LISTED_RANKS)
    fprintf(file, "# and %d more ranks\n", ranks - LISTED_RANKS);
}

void report_job(const struct options *options)
{
  FILE *file = options->csv ? stderr : stdout;
  int rank, ranks, length;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (rank == 0) {
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(library, &length);
    fprintf(file, "# remap %s on %.*s; %d %sranks\n", remap_version(), (int)strcspn(library, ",\n"),
            library, ranks, simulated ? "simulated " : "");
    fprintf(file, "# median of %d timings%s%s%s%s; results %s\n", options->samples,
            options->manner.touch ? ", inputs written and results read" : "",
            options->manner.rotate ? ", rotating roots" : "",
            options->manner.vary ? ", varying sizes" : "",
            options->manner.uneven ? ", uneven blocks" : "",
            options->manner.verify ? "verified" : "NOT verified");
  }
  report_bindings(file, rank, ranks);
  if (rank == 0 && options->csv)
    puts("collective,ranks,bytes,variant,median_us,min_us,max_us,spread,batch,algorithm,mapper,"
         "segment,predicted_us,create_us,setup_us,off_host_bytes,machine,result,mean_us,last_us");
}

static int name_width(const struct variants *variants)
{
  size_t width = strlen("variant");
  for (int v = 0; v < variants->count; v++)
    if (strlen(variants->items[v].name) > width)
      width = strlen(variants->items[v].name);
  return (int)width;
}

void report_collective(const struct options *options, const char *collective,
                       const struct variants *variants)
{
  if (!options->csv && is_writer())
    printf("\n%s\n%10s  %-*s %12s %7s %9s %12s %10s  %s\n", collective, "bytes",
           name_width(variants), "variant", "median us", "spread", "speed-up", "model us",
           "set-up us", "ran");
}

static void print_quoted(const char *text)
{
  putchar('"');
  for (; *text; text++) {
    if (*text == '"')
      putchar('"');
    putchar(*text);
  }
  putchar('"');
}

static void print_csv_row(const struct workload *workload, size_t bytes,
                          const struct variant *variant, const struct result *result)
{
  printf("%s,%d,%zu,", workload->collective->name, workload->ranks, bytes);
  print_quoted(variant->name);
  printf(",%.4f,%.4f,%.4f,%.4f,%d,", result->median * 1e6, result->least * 1e6, result->most * 1e6,
         result->spread, result->batch);
  if (variant->wrapper)
    printf("%s,%s,%zu,%.4f,%.1f,%.1f,%.0f,", result->ran.algorithm, result->ran.mapper,
           result->ran.segment, result->ran.seconds * 1e6, result->create * 1e6,
           result->setup * 1e6, result->off_host_bytes);
  else
    printf("native,,,,,,,");
  const char *machine = simulated ? "simulated" : "real";
  const char *verdict = workload->manner.verify ? "right" : "unchecked";
  printf("%s,%s,%.4f,%.4f\n", result->described ? "described" : machine,
         result->wrong ? "wrong" : verdict, result->mean * 1e6, result->last * 1e6);
}

static void print_table_row(size_t bytes, int width, const struct variant *variant,
                            const struct result *result, const struct result *first)
{
  printf("%10zu  %-*s %12.3f %6.1f%% %8.2fx", bytes, width, variant->name, result->median * 1e6,
         result->spread * 100, result->median > 0 ? first->median / result->median : 1);
  if (variant->wrapper)
    printf(" %12.3f %10.0f  %s@%s", result->ran.seconds * 1e6, result->setup * 1e6,
           result->ran.algorithm, result->ran.mapper);
  printf("%s%s\n", result->described ? "  [described machine: the links are not real]" : "",
         result->wrong ? "  WRONG RESULT" : "");
}

void report_results(const struct options *options, const struct workload *workload, size_t bytes,
                    const struct variants *variants, const struct result results[])
{
  if (!is_writer())
    return;
  for (int v = 0; v < variants->count; v++)
    if (options->csv)
      print_csv_row(workload, bytes, &variants->items[v], &results[v]);
    else
      print_table_row(bytes, name_width(variants), &variants->items[v], &results[v], &results[0]);
  fflush(stdout);
}
