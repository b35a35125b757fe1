/* A *contest* finds the fastest route for one selection key and size class, from the times of a
 * program's own calls. Its routes, the *contenders*, take turns in *trials*. It is pure: ranks that
 * give it the same times make the same choices. */
#ifndef REMAP_ROUTE_CONTEST_H
#define REMAP_ROUTE_CONTEST_H

#include "route/shortlist.h"

enum { CONTENDERS_MOST = 20, NO_CONTENDER = -1, NATIVE_CONTENDER = 1 /* if it takes part */ };

struct contender {
  struct algorithm_spec spec;
  bool is_yardstick; /* native, timed on scratch copies for the report; it cannot win */
  bool is_running;
  int tries;            /* in the latest look */
  double least, second; /* the two shortest of their times; 0 until it has been tried */
};

/* Make it with contest_create(), and free() it. */
struct contest {
  long long calls_left; /* until the next trial */
  int kept, kept_ours;  /* the winner, and the fastest that is not native */
  int count;            /* 0 until the contenders have entered. The first is the model's choice. */
  int looks;            /* that have ended */
  bool is_looking;
  bool prefers_native, is_thorough;
  bool gains_little; /* over the MPI library: less than a request of ours costs */

  /* For the report. */
  long long calls, trials;
  double trial_seconds, reported_seconds;

  /* The trial whose time only this rank knows so far, and the one that is agreed but has not run.
   */
  int untold, agreed;
  long long untold_nanoseconds;

  struct contender contenders[CONTENDERS_MOST];
};

/* NULL for lack of memory. */
struct contest *contest_create(void);

enum native_role { NATIVE_ABSENT, NATIVE_YARDSTICK, NATIVE_CONTENDS, NATIVE_PREFERRED };

/* Enters the model's choice, the MPI library, the best in other scenarios, and the best of some
 * algorithms: all under ADAPT_THOROUGHLY. After a failure it has no contenders. */
int contest_enter(struct shortlist *list, int class_index, const struct variant *chosen,
                  enum native_role native, struct contest *contest);

/* Begins a look at all contenders, unless one is under way. */
void contest_look(struct contest *contest);

/* Takes a trial's time, which is that of the slowest rank. */
void contest_record(struct contest *contest, int contender, double seconds);

/* The contender for the next trial; or NO_CONTENDER, and the look has ended. */
int contest_next(struct contest *contest);

/* Ends the look with this winner. */
void contest_keep(struct contest *contest, int winner, int best_of_ours);

/* The MPI library's contender, if it has a time; or NULL. */
const struct contender *contest_native(const struct contest *contest);

/* What all its calls have saved against the MPI library; 0 if that has not been timed. */
double contest_saved_seconds(const struct contest *contest);

static inline void contest_count_call(struct contest *contest)
{
  contest->calls_left--;
  contest->calls++;
}

static inline bool contest_keeps_native(const struct contest *contest)
{
  return contest->contenders[contest->kept].spec.native;
}

#endif
