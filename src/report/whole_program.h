/* What the drop-in's report tells of the whole program, beyond the collectives that it is given. */
#ifndef REMAP_REPORT_WHOLE_PROGRAM_H
#define REMAP_REPORT_WHOLE_PROGRAM_H

#include "base/error.h"
#include "topo/machine.h"

enum call_kind {
  CALL_POINT_TO_POINT,
  CALL_COLLECTIVE,  /* blocking, among all or among neighbours */
  CALL_NONBLOCKING, /* collectives, persistent ones included */
  CALL_ONE_SIDED,
  CALL_WAITING, /* for requests of any kind */
  CALL_FILE,    /* whose bytes are not seen */
  CALL_KIND_COUNT
};

struct call_totals {
  double bytes[CALL_KIND_COUNT], seconds[CALL_KIND_COUNT];
  double taken_bytes, taken_seconds; /* of the collectives that remap ran */
  double saved_seconds;              /* by those, as their contests have measured */
  double run_seconds;                /* for which calls were counted */
  double ranks_per_core; /* that took turns on its own, by the scheduler's account; or 0 */
  bool leaves_out;       /* some part of the run, on purpose */
};

/* Where a rank's time goes, on average. */
enum time_share { TIME_COMPUTING, TIME_WAITING, TIME_MOVING, TIME_IN_FILES, TIME_SHARE_COUNT };

enum { LATE_RANKS_NAMED = 4, TRIED_HOST_COUNTS = 2, PICTURE_SIDE_MOST = 32 };

/* Why the ranks of a job may not all trade places. */
struct difference {
  const char *what;    /* such as "arguments"; or NULL */
  bool can_be_ignored; /* by assume-interchangeable */
};

/* Only rank 0 has one. Borrows its pointers. */
struct report_program {
  struct call_totals totals; /* summed over the ranks */
  bool is_complete;          /* or else the job is still running, or was killed */
  double run_seconds, shares[TIME_SHARE_COUNT];
  double busiest_in_mpi;                        /* the seconds of the rank that computes most */
  int late_count, late_ranks[LATE_RANKS_NAMED]; /* the latest first */

  const int *order; /* each rank's launched number; NULL if the world stayed as launched */
  bool finds_order; /* a faster one than the launched, for a world that has stayed so */
  struct difference obstacle;      /* that keeps the ranks from taking it */
  double placing_seconds;          /* that placing has saved or would; NAN if that cannot be told */
  const char *recording;           /* the file that holds the traffic, or NULL */
  bool had_recording, places_next; /* this run was given one; the next is given this run's */

  /* As launched, and as placed or as a placement would have them: the bytes that leave each level,
   * and those between runs of processes in the machine's order. */
  double launched_bytes[LEVEL_COUNT], placed_bytes[LEVEL_COUNT];
  int picture_side;
  double pictures[2][PICTURE_SIDE_MOST][PICTURE_SIDE_MOST];

  /* For a run on one host: the share of the bytes between so many hosts that placing would cut. */
  bool is_on_one_host;
  struct {
    int hosts; /* or 0 */
    double cut;
  } elsewhere[TRIED_HOST_COUNTS];
};

#endif
