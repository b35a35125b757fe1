/* Keeping the account, and summing it over the ranks. */
#include "report/format.h"

#include "base/memory.h"
#include "mpi/agreement.h"
#include "route/rules_saving.h"
#include "route/selection.h"
#include "run/progress.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int check_writable(const char *path)
{
  char folder[PATH_MAX];
  struct stat status;
  const bool exists = !stat(path, &status);
  REQUIRE(!exists || !S_ISDIR(status.st_mode), ERROR_IO, "cannot write %s: it is a folder", path);
  (void)snprintf(folder, sizeof folder, "%.*s.", (int)(strrchr(path, '/') + 1 - path), path);
  REQUIRE(!access(exists && !S_ISREG(status.st_mode) ? path : folder, W_OK), ERROR_IO,
          "cannot write %s: %s", path, strerror(errno));
  return 0;
}

/* The program may change its working folder before the end. */
static int make_absolute(const char *path, struct text_buffer *absolute)
{
  char folder[PATH_MAX];
  if (*path == '/')
    return text_append(absolute, "%s", path);
  REQUIRE(getcwd(folder, sizeof folder), ERROR_IO, "cannot write %s: %s", path, strerror(errno));
  return text_append(absolute, "%s/%s", folder, path);
}

/* Outside a batch system, this process stands for the job. */
static int append_job(struct text_buffer *text)
{
  static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID",
                                          "JOB_ID"};
  for (int i = 0; i < COUNT_OF(variables); i++) {
    const char *job = getenv(variables[i]);
    if (job && *job && !strchr(job, '/'))
      return text_append(text, "%s", job);
  }
  return text_append(text, "%d", (int)getpid());
}

int report_expand_path(const char *path, int ranks, struct text_buffer *expanded)
{
  for (; *path; path++) {
    const int escape = *path == '%' && path[1] && strchr("nj%", path[1]) ? *++path : 0;
    TRY(escape == 'n'   ? text_append(expanded, "%d", ranks)
        : escape == 'j' ? append_job(expanded)
                        : text_append(expanded, "%c", *path));
  }
  return 0;
}

int report_prepare_path(const char *path, int ranks, struct text_buffer *absolute)
{
  AUTO(text_buffer_destroy) struct text_buffer expanded = {0};
  TRY(report_expand_path(path, ranks, &expanded));
  REQUIRE(expanded.text, ERROR_IO, "the path is empty");
  TRY(make_absolute(expanded.text, absolute));
  return check_writable(absolute->text);
}

static int choose_path(const struct settings *settings, enum setting setting, int ranks,
                       char path[PATH_MAX])
{
  AUTO(text_buffer_destroy) struct text_buffer absolute = {0};
  TRY(settings_blame(settings, setting,
                     report_prepare_path(settings->text[setting], ranks, &absolute)));
  (void)snprintf(path, PATH_MAX, "%s", absolute.text);
  return setting == SETTING_SAVE_RULES
             ? settings_blame(settings, setting, rules_check_extensible(path))
             : 0;
}

bool report_is_wanted(const struct settings *settings)
{
  bool on = false;
  return settings->text[SETTING_REPORT] &&
         (!text_to_switch(settings->text[SETTING_REPORT], &on) || on);
}

int report_create(const struct settings *settings, bool always, int rank, int ranks,
                  struct report **report)
{
  bool on = false;
  if (!always && !report_is_wanted(settings) && !settings->text[SETTING_SAVE_RULES])
    return 0;
  ALLOCATE(*report, 1);
  (*report)->is_wanted = always || report_is_wanted(settings);
  if (rank == 0 && report_is_wanted(settings) &&
      !text_to_switch(settings->text[SETTING_REPORT], &on))
    TRY(choose_path(settings, SETTING_REPORT, ranks, (*report)->path));
  return rank == 0 && settings->text[SETTING_SAVE_RULES]
             ? choose_path(settings, SETTING_SAVE_RULES, ranks, (*report)->rules_path)
             : 0;
}

/* Communicators of the same shape add up, and the one with most calls speaks for them. */
void report_add_measurement(struct report *report, const struct report_measurement *measurement)
{
  struct report_measurement *known = report->measurements, *end = known + report->measurement_count;
  while (known < end &&
         (known->collective != measurement->collective ||
          known->class_index != measurement->class_index || known->ranks != measurement->ranks ||
          known->hosts != measurement->hosts || known->rounded != measurement->rounded))
    known++;
  report->overflowed |= known == report->measurements + REPORT_MEASUREMENTS;
  if (known == report->measurements + REPORT_MEASUREMENTS)
    return;
  const struct report_measurement before = *known;
  report->measurement_count += known == end;
  *known = before.calls > measurement->calls ? before : *measurement;
  known->calls = before.calls + measurement->calls;
  known->saved_seconds = before.saved_seconds + measurement->saved_seconds;
}

static int find_algorithm_index(const struct report_row *row)
{
  int index = 0;
  while (row->variant.algorithm &&
         algorithm_at(row->variant.collective, index) != row->variant.algorithm)
    index++;
  return row->variant.algorithm ? index : -1;
}

void report_add(struct report *report, struct report_row row)
{
  report->saved_seconds += row.saved_seconds;
  row.saved_seconds = 0;
  for (struct report_row *known = report->rows; known < report->rows + report->row_count; known++)
    if (known->reason == row.reason && known->is_nonblocking == row.is_nonblocking &&
        variant_equals(&known->variant, &row.variant)) {
      known->calls += row.calls;
      known->bytes += row.bytes;
      known->seconds += row.seconds;
      known->gain += row.gain;
      return;
    }
  row.algorithm_index = find_algorithm_index(&row);
  if (report->row_count < REPORT_ROWS)
    report->rows[report->row_count++] = row;
  else
    report->overflowed = true;
}

void report_add_levels(struct report *report, const struct report_level *levels)
{
  for (int level = 0; level < LEVEL_COUNT; level++) {
    report->levels[level].counted += levels[level].counted;
    report->levels[level].computed += levels[level].computed;
    report->levels[level].computed_given += levels[level].computed_given;
  }
}

static void merge(struct report *report, const struct report *other)
{
  report->setup_seconds += other->setup_seconds;
  report->saved_seconds += other->saved_seconds;
  report->topologies += other->topologies;
  report->topologies_refused += other->topologies_refused;
  report->overflowed |= other->overflowed;
  report_add_levels(report, other->levels);
  if (!*report->trouble)
    memcpy(report->trouble, other->trouble, sizeof report->trouble);
  for (int i = 0; i < other->measurement_count; i++)
    report_add_measurement(report, &other->measurements[i]);
  for (int i = 0; i < other->row_count; i++) {
    struct report_row row = other->rows[i];
    row.variant.algorithm =
        row.algorithm_index < 0 ? NULL : algorithm_at(row.variant.collective, row.algorithm_index);
    report_add(report, row);
  }
}

/* Up a binomial tree, so that rank 0 never holds more than two accounts. */
static int sum_at_first(struct report *report, MPI_Comm comm, int rank, int size)
{
  AUTO_FREE struct report *other = memory_zeroed(1, sizeof *other);
  TRY(progress_meet(comm));
  TRY(ranks_agree(comm, other ? 0 : ERROR_NO_MEM));
  for (long long bit = 1; other && bit < size; bit *= 2) {
    if (rank & bit) {
      const size_t used = (size_t)((char *)&report->rows[report->row_count] - (char *)report);
      TRY_MPI(PMPI_Send(report, (int)used, MPI_BYTE, (int)(rank - bit), 0, comm));
      break;
    }
    if (rank + bit < size) {
      TRY_MPI(
          PMPI_Recv(other, sizeof *other, MPI_BYTE, (int)(rank + bit), 0, comm, MPI_STATUS_IGNORE));
      merge(report, other);
    }
  }
  return 0;
}

static int compare_rows(const void *left, const void *right)
{
  const struct report_row *a = left, *b = right;
  if (a->variant.collective != b->variant.collective)
    return (int)a->variant.collective - (int)b->variant.collective;
  if (a->is_nonblocking != b->is_nonblocking)
    return a->is_nonblocking - b->is_nonblocking;
  return a->reason != b->reason ? (int)a->reason - (int)b->reason
                                : (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

int report_write(const struct report *report, int ranks, const struct machine *machine)
{
  AUTO(text_buffer_destroy) struct text_buffer out = {0};
  const char *extension = strrchr(report->path, '.');
  const bool is_page = extension && text_equal(extension, ".html");
  TRY((is_page ? report_format_page : report_format_json)(report, ranks, machine, &out));
  return text_write_file(report->path, out.text, out.length);
}

static int compare_measurements(const void *left, const void *right)
{
  const struct report_measurement *a = left, *b = right;
  return a->collective != b->collective ? (int)a->collective - (int)b->collective
         : a->ranks != b->ranks         ? b->ranks - a->ranks
                                        : a->class_index - b->class_index;
}

/* A rule cannot tell the ops apart, so only reductions that round make rules: others would change
 * their bits. */
static int save_rules(const struct report *report, const struct machine *machine)
{
  AUTO_FREE struct measured_rule *rules = NULL;
  int count = 0;
  ALLOCATE(rules, REPORT_MEASUREMENTS);
  for (const struct report_measurement *it = report->measurements;
       it < report->measurements + report->measurement_count; it++) {
    if (collective_traits[it->collective].reduces && !it->rounded)
      continue;
    const size_t most = size_class_bytes(it->class_index);
    const struct size_range bytes = {
        it->class_index ? size_class_bytes(it->class_index - 1) + 1 : 0, most};
    rules[count] = measured_rule_for(it->collective, it->ranks, it->hosts,
                                     it->collective == BARRIER ? RANGE_FROM(0) : bytes);
    TRY(spec_parse(it->collective, it->kept, &rules[count].rule.spec));
    rules[count].bytes = it->collective == BARRIER ? 0 : most;
    rules[count].seconds = rules[count].rule.spec.native ? it->native_seconds : it->remap_seconds;
    count++;
  }
  return rules_extend_file(report->rules_path, rules, count, machine->described);
}

int report_deliver(struct report *report, MPI_Comm comm, const struct machine *machine)
{
  AUTO(text_buffer_destroy) struct text_buffer out = {0};
  int rank = 0, size = 0;
  TRY_MPI(PMPI_Comm_rank(comm, &rank));
  TRY_MPI(PMPI_Comm_size(comm, &size));
  TRY(sum_at_first(report, comm, rank, size));
  if (rank != 0)
    return 0;
  qsort(report->measurements, (size_t)report->measurement_count, sizeof *report->measurements,
        compare_measurements);
  if (*report->rules_path && save_rules(report, machine))
    (void)fprintf(stderr, "remap: warning: no rules are saved: %s\n", error_message());
  if (!report->is_wanted)
    return 0;
  qsort(report->rows, (size_t)report->row_count, sizeof *report->rows, compare_rows);
  if (*report->path && !report_write(report, size, machine))
    return 0;
  /* A job that has done its work should lose neither its exit status nor its report. */
  if (*report->path)
    TRY(text_append(&out, "remap: warning: %s\n", error_message()));
  TRY(report_format_text(report, size, machine, &out));
  (void)fputs(out.text, stderr);
  return 0;
}
