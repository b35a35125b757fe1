/* MPI's collectives in C. */
#include "core/repetition.h"
#include "pmpi/comm/state.h"
#include "pmpi/layer.h"

/* A call that repeats one which was taken after the warm-up needs no decision. */
static inline __attribute__((always_inline)) struct task *find_repeated(MPI_Comm comm,
                                                                        struct call call)
{
  const struct state *state = layer.passes_unseen ? state_recall(comm) : NULL;
  const bool may_be_refused = call.collective != BCAST && call.collective != BARRIER &&
                              call.sides[SEND_SIDE].buffer == call.sides[RECEIVE_SIDE].buffer;
  return state && state->is_warm && !state->fallback && !may_be_refused
             ? comm_repeat_vector(state->wrapper, call)
             : NULL;
}

static inline int run_again(struct task *task, MPI_Comm comm)
{
  const int error = task_execute(task);
  return error ? layer_report_error(comm, task->call.collective, true, error) : MPI_SUCCESS;
}

#define RUN(ID, function, AS_WIDTH)                                                                \
  int function(PARAMETERS_OF_##ID(AS_WIDTH) MPI_Comm comm)                                         \
  {                                                                                                \
    DECLARE_CALL(unstored, ID)                                                                     \
    struct task *known = find_repeated(comm, unstored);                                            \
    if (known)                                                                                     \
      return run_again(known, comm);                                                               \
    if (layer_passes(comm, ID, true))                                                              \
      return P##function(PARAMETERS_OF_##ID(AS_ARGUMENT) comm);                                    \
    DECLARE_CALL(call, ID)                                                                         \
    return layer_call(&call, comm);                                                                \
  }

#define BEGIN(ID, function, AS_WIDTH)                                                              \
  int function(PARAMETERS_OF_##ID(AS_WIDTH) MPI_Comm comm, MPI_Request *request)                   \
  {                                                                                                \
    if (!request || layer_passes(comm, ID, false))                                                 \
      return P##function(PARAMETERS_OF_##ID(AS_ARGUMENT) comm, request);                           \
    DECLARE_CALL(call, ID)                                                                         \
    return layer_begin(&call, comm, request);                                                      \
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
