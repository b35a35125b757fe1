/* From a trial to the function of remap.h that it stands for. */
#include "tools/remap-check/trial_arguments.h"

#include "base/error.h"

#define BLOCKING(name, Name, ...) remap_##name(__VA_ARGS__, wrapper)
#define LARGE_COUNT(name, Name, ...) remap_##name##_c(__VA_ARGS__, wrapper)
#define NONBLOCKING(name, Name, ...) remap_i##name(__VA_ARGS__, wrapper, &trial->request)
#define PERSISTENT(name, Name, ...)                                                                \
  remap_##name##_init(__VA_ARGS__, wrapper, MPI_INFO_NULL, &trial->request)

static int call_large_count(struct trial *trial, remap_comm wrapper)
{
  AUTO(wide_arrays_destroy) struct wide_arrays sent = wide_arrays_create(&trial->send);
  AUTO(wide_arrays_destroy)
  struct wide_arrays received = wide_arrays_create(&trial->receive);
  RETURN_COUNTED_CALL(LARGE_COUNT, sent, received)
}

int trial_call(struct trial *trial, remap_comm wrapper)
{
  const enum check_form form = trial->call.form;
  if (trial->call.collective == CHECK_BARRIER)
    return form == CHECK_NONBLOCKING  ? remap_ibarrier(wrapper, &trial->request)
           : form == CHECK_PERSISTENT ? remap_barrier_init(wrapper, MPI_INFO_NULL, &trial->request)
                                      : remap_barrier(wrapper);
  if (form == CHECK_LARGE_COUNT)
    return call_large_count(trial, wrapper);
  if (form == CHECK_NONBLOCKING)
    RETURN_COUNTED_CALL(NONBLOCKING, trial->send, trial->receive)
  if (form == CHECK_PERSISTENT)
    RETURN_COUNTED_CALL(PERSISTENT, trial->send, trial->receive)
  RETURN_COUNTED_CALL(BLOCKING, trial->send, trial->receive)
}
