/* MPI's collectives in C. */
#include "core/memo.h"
#include "pmpi/calls/takeover.h"

#define RUN(ID, function, AS_WIDTH)                                                                \
  int function(PARAMETERS_OF_##ID(AS_WIDTH) MPI_Comm comm)                                         \
  {                                                                                                \
    DECLARE_CALL(unstored, ID)                                                                     \
    struct state *state = state_recall(comm);                                                      \
    struct task *known = state && state->wrapper && state_is_settled(state)                        \
                             ? memo_find(state->wrapper, &unstored)                                \
                             : NULL;                                                               \
    if (known)                                                                                     \
      return takeover_repeat(state, known);                                                        \
    DECLARE_CALL(call, ID)                                                                         \
    return takeover_call(&call, comm, NULL);                                                       \
  }

#define BEGIN(ID, function, AS_WIDTH)                                                              \
  int function(PARAMETERS_OF_##ID(AS_WIDTH) MPI_Comm comm, MPI_Request *request)                   \
  {                                                                                                \
    if (!request)                                                                                  \
      return P##function(PARAMETERS_OF_##ID(AS_ARGUMENT) comm, request);                           \
    DECLARE_CALL(call, ID)                                                                         \
    return takeover_call(&call, comm, request);                                                    \
  }

#define BOTH_FORMS(ID, name, Name, setting)                                                        \
  RUN(ID, MPI_##Name, AS_PARAMETER) BEGIN(ID, MPI_I##name, AS_PARAMETER)
FOR_EACH_COLLECTIVE(BOTH_FORMS)

/* A rank may use these where another uses the above, and mpi4py uses nothing else. */
#if MPI_VERSION >= 4
#define LARGE_COUNT(ID, name, Name, setting)                                                       \
  RUN(ID, MPI_##Name##_c, AS_LARGE_PARAMETER) BEGIN(ID, MPI_I##name##_c, AS_LARGE_PARAMETER)
FOR_EACH_COUNTED_COLLECTIVE(LARGE_COUNT)
#endif
