/* Keeping the account, and summing it over the ranks. */
#include "report/report.h"

#include "base/memory.h"
#include "mpi/agreement.h"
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

int report_prepare_path(const char *path, struct text_buffer *absolute)
{
  TRY(make_absolute(path, absolute));
  return check_writable(absolute->text);
}

int report_create(const struct settings *settings, bool always, int rank, struct report **report)
{
  AUTO(text_buffer_destroy) struct text_buffer path = {0};
  const char *value = settings->text[SETTING_REPORT];
  bool on = false;
  const bool is_path = value && !text_to_switch(value, &on);
  if (!is_path && !on && !always)
    return 0;
  if (is_path && rank == 0)
    TRY(settings_blame(settings, SETTING_REPORT, report_prepare_path(value, &path)));
  *report = memory_zeroed(1, sizeof **report + path.length + 1);
  if (*report && path.text)
    memcpy((*report)->path, path.text, path.length);
  return *report ? 0 : ERROR_NO_MEM;
}

static const struct algorithm *row_algorithm_at(const struct report_row *row, int index)
{
  return algorithm_at(row->is_padded ? ALLTOALL : row->variant.collective, index);
}

static int find_algorithm_index(const struct report_row *row)
{
  int index = 0;
  while (row->variant.algorithm && row_algorithm_at(row, index) != row->variant.algorithm)
    index++;
  return row->variant.algorithm ? index : -1;
}

void report_add(struct report *report, struct report_row row)
{
  for (struct report_row *known = report->rows; known < report->rows + report->row_count; known++)
    if (known->reason == row.reason && known->is_nonblocking == row.is_nonblocking &&
        known->is_padded == row.is_padded && variant_equals(&known->variant, &row.variant)) {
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
  report->topologies += other->topologies;
  report->topologies_refused += other->topologies_refused;
  report->overflowed |= other->overflowed;
  report_add_levels(report, other->levels);
  if (!*report->trouble)
    memcpy(report->trouble, other->trouble, sizeof report->trouble);
  for (int i = 0; i < other->row_count; i++) {
    struct report_row row = other->rows[i];
    row.variant.algorithm =
        row.algorithm_index < 0 ? NULL : row_algorithm_at(&row, row.algorithm_index);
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

static int write_json(const struct report *report, int ranks, const struct machine *machine)
{
  AUTO(text_buffer_destroy) struct text_buffer out = {0};
  TRY(report_format_json(report, ranks, machine, &out));
  return text_write_file(report->path, out.text, out.length);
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
  qsort(report->rows, (size_t)report->row_count, sizeof *report->rows, compare_rows);
  if (*report->path && !write_json(report, size, machine))
    return 0;
  /* A job that has done its work should lose neither its exit status nor its report. */
  if (*report->path)
    TRY(text_append(&out, "remap: warning: %s\n", error_message()));
  TRY(report_format_text(report, size, machine, &out));
  (void)fputs(out.text, stderr);
  return 0;
}
