/* Why a call goes to the MPI library. */
#ifndef REMAP_ROUTE_REASON_H
#define REMAP_ROUTE_REASON_H

#include <stdbool.h>

enum reason {
  REASON_NONE,
  REASON_ASKED,
  REASON_MEASURED,
  REASON_NO_GAIN,
  /* A route of ours needs something that is not granted. */
  REASON_COUNTS,
  REASON_RETURNS_EARLY,
  REASON_USER_OP,
  REASON_COPY,
  REASON_WARMING_UP,
  REASON_NOT_SET_UP,
  REASON_NO_PROGRESS_HOOK,
  /* The call cannot be routed, or its communicator is barred. */
  REASON_ARGUMENTS,
  REASON_INTERCOMM,
  REASON_ONE_RANK,
  REASON_OTHER_JOB,
  REASON_FREEING,
  REASON_NO_SHARED_MEMORY,
  REASON_SETUP_FAILED,
  REASON_GPU,
  REASON_SITE,
  REASON_OBSERVING,
  REASON_COUNT
};

/* Whether assume-portable would remove it. */
static inline bool reason_is_safety(enum reason reason)
{
  return reason >= REASON_COUNTS && reason <= REASON_COPY;
}

/* As the report gives them. */
const char *reason_name(enum reason reason);
const char *reason_sentence(enum reason reason);

#endif
