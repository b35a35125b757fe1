#include "route/reason.h"

static const struct {
  const char *name, *sentence;
} reasons[REASON_COUNT] = {
    [REASON_ASKED] = {"asked", "A setting or a rule asks for the MPI library's own."},
    [REASON_MEASURED] = {"measured",
                         "The MPI library was being timed, or had proved to be as fast as remap."},
    [REASON_NO_GAIN] = {"no-gain",
                        "remap could not be sure to gain what the request of such a call costs."},
    [REASON_INTERCOMM] = {"intercommunicator", "Intercommunicators are left to the MPI library."},
    [REASON_WARMING_UP] = {"warming-up",
                           "The communicator had not yet had enough calls or bytes to "
                           "repay the set-up (warm-up-calls, warm-up-bytes)."},
    [REASON_NOT_SET_UP] = {"not-set-up",
                           "The communicator was not set up as it was made, and this call cannot "
                           "wait for all ranks to do that (warm-up-calls=0)."},
    [REASON_COUNTS] = {"untrusted-counts",
                       "Programs often give such a call receive counts that are too large, which "
                       "only the MPI library allows for (assume-portable)."},
    [REASON_USER_OP] = {"user-op", "A program's own op may rely on how the MPI library cuts and "
                                   "groups its operands (assume-portable)."},
    [REASON_COPY] = {"needs-copy", "remap may need a second copy of a buffer of many megabytes, "
                                   "which the MPI library does not (assume-portable)."},
    [REASON_ARGUMENTS] = {"arguments", "The MPI standard does not define the call, such as a sum "
                                       "of MPI_CHAR."},
    [REASON_ONE_RANK] = {"one-rank", "The communicator has one rank."},
    [REASON_OTHER_JOB] = {"other-job", "The communicator has processes from outside this job."},
    [REASON_FREEING] = {"freeing", "The call came from a delete callback of its communicator."},
    [REASON_RETURNS_EARLY] = {"returns-early",
                              "The MPI library lets some ranks leave such a call before others "
                              "enter it, and programs rely on that (assume-portable)."},
    [REASON_NO_PROGRESS_HOOK] =
        {"no-progress-hook",
         "The MPI library cannot be trusted to advance remap's requests inside its own calls. That "
         "needs Open "
         "MPI, or MPICH 4.3 or later with ch4 and without MPI_THREAD_MULTIPLE; and a communicator "
         "that stems from the world, other than by MPI_Comm_idup."},
    [REASON_NO_SHARED_MEMORY] =
        {"no-shared-memory",
         "The ranks are on one host and got no shared memory; a note says why, unless more "
         "communicators were alive than shared-memory-limit allows."},
    [REASON_SETUP_FAILED] = {"setup-failed", "Some rank lacked the memory to set up or to plan."},
    [REASON_GPU] = {"gpu",
                    "Some rank has loaded a GPU's runtime, and MPI may take that GPU's memory; set "
                    "assume-host-memory if no buffer of a collective is on a device."},
    [REASON_SITE] = {"site-configuration", "The site's configuration has a fault."},
    [REASON_OBSERVING] = {"observing", "The observe setting is on."}};

const char *reason_name(enum reason reason)
{
  return reasons[reason].name;
}

const char *reason_sentence(enum reason reason)
{
  return reasons[reason].sentence;
}
