/* What the drop-in knows of the whole job. The ranks settle it together when MPI starts, so it is
 * the same on all of them, and every later decision can be made from it without a message. */
#ifndef REMAP_PMPI_LAYER_H
#define REMAP_PMPI_LAYER_H

#include "core/comm.h"

enum phase { PHASE_UNSTARTED, PHASE_RUNNING, PHASE_OFF };

/* Owns everything. Only `report` changes while it runs. */
struct drop_in {
  enum phase phase;
  /* What each communicator's starts as. Its policy has no rules, which depend on the ranks. */
  struct router router;
  struct policy policy;
  bool observing, reordering, is_placed;
  bool sets_up_at_creation; /* the settings want even a communicator's first call taken */
  long long warm_calls;
  size_t warm_bytes;
  struct report *report; /* or NULL; see layer_lock_report() */

  MPI_Comm own; /* spans the world; all wrappers send on it */
  int tag_bound;
  struct settings settings;
  char *files[SETTING_COUNT]; /* the texts of those that the policy reads */
  struct machine machine;     /* of the world */
};

extern struct drop_in layer __attribute__((visibility("hidden")));

/* Collective over the world, the first time. Returns false if the drop-in is turned off. */
bool remap_layer_start(void);

/* Gives policy_create() the text of a file that was read at the start. */
int layer_copy_file(void *context, enum setting setting, const char *path, char **text);

/* Threads share the report. Nothing that waits for another rank may come between these two. */
struct report *layer_lock_report(void);
void layer_unlock_report(void);

/* Keeps the latest error's message for the report, if there is one and this is the first. */
void layer_note_trouble(void);

/* Sets some memory aside, once the machine is known. */
void layer_make_reserve(void);

/* Frees that memory, and all that is idle, so that a call for which
 * the ranks cannot fall back together may be tried again. */
void layer_free_reserve(void);

/* Whether this process could give the MPI library a buffer in a device's memory. */
bool gpu_may_be_used(void);

#endif
