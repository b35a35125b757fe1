/* What the `report` setting tells at the end. Each rank keeps an account, and rank 0 gives the
 * sum. */
#ifndef REMAP_REPORT_REPORT_H
#define REMAP_REPORT_REPORT_H

#include "algs/algorithm.h"
#include "base/clock.h"
#include "base/floating_point.h"
#include "base/text.h"
#include "report/whole_program.h"
#include "route/reason.h"
#include "settings/settings.h"

#include <limits.h>
#include <mpi.h>

/* Each of a call's ranks adds its share of the call and of its bytes, and all of its time. */
struct report_row {
  struct variant variant; /* without an algorithm if the calls were native or empty */
  int algorithm_index;    /* which, unlike the pointer, means the same on another rank */
  enum reason reason;
  bool is_nonblocking; /* in the drop-in */
  double calls, bytes, seconds;
  double gain;          /* seconds of those that we are predicted to save */
  double saved_seconds; /* by its contest, since the call before; report_add() takes them out */
};

/* Bytes that left objects of one level. */
struct report_level {
  double counted;
  double computed, computed_given; /* in the order that was used, and in the given one */
};

/* What one contest has measured. Only the first rank of its communicator adds it. */
struct report_measurement {
  enum collective collective;
  int class_index, ranks, hosts;
  bool rounded;
  char kept[80]; /* as a rule names it */
  double calls;
  double native_seconds, remap_seconds; /* of one call; the first is 0 if it was not timed */
  double saved_seconds;                 /* in all calls, trials included; negative if lost */
};

enum { REPORT_ROWS = 512, REPORT_MEASUREMENTS = 256 };

struct report {
  double setup_seconds;
  double topologies, topologies_refused; /* that were to be reordered; in shares, as calls are */
  struct report_level levels[LEVEL_COUNT];
  char trouble[ERROR_MESSAGE_SIZE];     /* the cause of the first fault that made us fall back */
  const struct report_program *program; /* borrowed; or NULL */
  bool is_of_drop_in;
  double saved_seconds; /* as the contests have measured */
  bool overflowed;
  bool is_wanted; /* or else it only gathers the measurements for save-rules */
  int measurement_count, row_count;
  struct report_measurement measurements[REPORT_MEASUREMENTS];
  struct report_row rows[REPORT_ROWS];
  /* At rank 0, and absolute. */
  char path[PATH_MAX];       /* empty for text on standard error */
  char rules_path[PATH_MAX]; /* or empty */
};

bool report_is_wanted(const struct settings *settings);

/* Leaves *report NULL unless the settings ask for one or for saved rules, or `always`. Rank 0
 * checks that it will be able to write the file. The caller frees it. */
int report_create(const struct settings *settings, bool always, int rank, int ranks,
                  struct report **report);

/* Appends a path with the number of ranks for %n, the batch system's job for %j, and % for %%. */
int report_expand_path(const char *path, int ranks, struct text_buffer *expanded);

/* Appends the absolute path of such a file that is to be written later, and checks that it can be.
 */
int report_prepare_path(const char *path, int ranks, struct text_buffer *absolute);

void report_add(struct report *report, struct report_row row);
void report_add_measurement(struct report *report, const struct report_measurement *measurement);
void report_add_levels(struct report *report, const struct report_level *levels);

/* Sums the ranks' accounts, and lets rank 0 print or write them. Collective over a private
 * communicator. `machine` may be zeroed. */
int report_deliver(struct report *report, MPI_Comm comm, const struct machine *machine);

/* Writes the sum over `ranks` ranks to its path, as a page if that ends in .html and else as JSON.
 */
int report_write(const struct report *report, int ranks, const struct machine *machine);

#endif
