/* The wrapper, and how errors leave the library. */
#ifndef REMAP_CORE_COMM_H
#define REMAP_CORE_COMM_H

#include "base/memory.h"
#include "core/accounting.h"
#include "core/tags.h"
#include "core/task.h"

/* A communicator that was handed out. */
struct reordered {
  struct reordered *next;
  MPI_Comm comm;
  int order[];
};

/* Programs take turns with a few short calls, for which preparing would be much of the time. */
enum { SHORT_TASK_BITS = 4, SHORT_TASKS = 1 << SHORT_TASK_BITS, SHORT_TASK_COUNT_MOST = 4096 };

/* Owns everything but `user`. */
struct remap_comm_s {
  MPI_Comm user;
  /* Native calls are made here: on the private communicator, they cannot meet the caller's own. */
  MPI_Comm for_native;
  int rank, size; /* for an intercommunicator, in `endpoint.comm`, which spans both groups */
  bool inter;     /* then there is no machine, and all calls are native */
  /* These four are the same on all ranks. */
  bool can_fall_back; /* its owner gives a call to the MPI library if the next is set */
  bool has_failed;    /* some rank could not plan */
  bool has_progress_hook, has_had_requests;
  bool threaded;         /* another thread may free a handle during a blocking call */
  bool is_reported;      /* its owner's report wants the MPI library's times */
  uint64_t hash;         /* of its machine and settings, or 0 until that is needed */
  struct report *report; /* NULL unless the setting asks for one */
  struct endpoint endpoint;
  struct router router;
  /* The latest short blocking calls, by a hash, or NULL; and then the latest long one. */
  struct task *tasks[SHORT_TASKS + 1];
  struct cache cache;
  struct settings settings;
  struct policy policy;
  struct machine machine;
  struct reordered *reordered;

  struct tags tags;
  int live_requests;
  struct remap_request_s *spare_requests; /* freed ones, kept for their memory */
  int direct_calls, direct_backoff; /* alltoallv calls until it relays again, and between tries */
  long long native_calls, trials, creation_ns;
  struct report_level levels[LEVEL_COUNT]; /* what rank 0 has computed for a report */
};

/* remap_comm_create() and remap_comm_free() without the error handler. */
int comm_create(MPI_Comm user, MPI_Info info, remap_comm *wrapper);
void comm_destroy(remap_comm comm); /* leaves `endpoint.comm` if that is MPI_COMM_NULL */

/* The local parts of creation. The first takes a zeroed wrapper, and the ranks from `members`. The
 * second follows once it has its settings, policy and machine. */
int comm_init(MPI_Comm user, MPI_Comm members, remap_comm comm);
int comm_prepare(remap_comm comm);

/* The last step of creation, once shared memory is connected. */
void comm_start_routing(remap_comm comm, unsigned grants);

/* Empties the memo. */
static inline void comm_forget_calls(remap_comm comm)
{
  for (int i = 0; i <= SHORT_TASKS; i++)
    if (comm->tasks[i])
      comm->tasks[i]->memo.is_valid = false;
}

/* A communicator over the same processes, whose error handler returns. Collective. */
int comm_make_private(MPI_Comm user, bool inter, MPI_Comm *own);

void comm_drop_spare_requests(remap_comm comm);

/* Gives a communicator that the caller gets the error handler of the wrapped one. */
int comm_pass_handler(remap_comm comm, MPI_Comm heir);

bool comm_handler_aborts(MPI_Comm comm);

/* MPI's class for one of our errors, or MPI_SUCCESS. */
int error_class_of(int error);

/* Ends a public function: returns MPI_SUCCESS for 0, and otherwise the error's MPI class, after
 * putting `function` before the message and calling the error handler of `user`, or of the world
 * if that is MPI_COMM_NULL. */
int error_report(MPI_Comm user, const char *function, int error);

static inline int comm_report(remap_comm comm, const char *function, int error)
{
  return error ? error_report(comm ? comm->user : MPI_COMM_NULL, function, error) : MPI_SUCCESS;
}

/* The class of an error that MPI has returned, and has already given to the handler. */
int error_from_native(const char *function, int code);

/* Fails for REMAP_COMM_NULL, and for an intercommunicator, which has no machine. */
int comm_require_machine(remap_comm comm);

#endif
