/* Whether a collective might be given memory of a GPU. One rank cannot know what another passes, so
 * we ask only whether it could happen. CUDA's memory could be staged, but that has not been timed
 * beside an MPI library's own paths. */
#include "pmpi/layer.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct maker {
  const char *devices[3];
  const char *runtime;
  /* The ways in which MPI libraries show that they take its devices. */
  const char *queries[2]; /* Open MPI's and MPICH's */
  const char *transport;  /* with which UCX takes them, whatever MPI says */
} makers[] = {{{"/dev/nvidiactl", "/dev/nvidia0", "/dev/dxg"},
               "libcuda.so.1",
               {"MPIX_Query_cuda_support"},
               "libuct_cuda.so.0"},
              {{"/dev/kfd"},
               "libhsa-runtime64.so.1",
               {"MPIX_Query_rocm_support", "MPIX_Query_hip_support"},
               "libuct_rocm.so.0"},
              {{"/dev/dri"}, "libze_loader.so.1", {"MPIX_Query_ze_support"}, "libuct_ze.so.0"}};

/* These turn it on in Cray MPICH, MVAPICH and Intel MPI. */
static const char *const variables[] = {"MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA", "MV2_USE_ROCM",
                                        "I_MPI_OFFLOAD"};

#define FOR_EACH_NAME(name, names)                                                                 \
  for (const char *const *name = (names); /* NOLINT(bugprone-macro-parentheses) */                 \
       (name) < (names) + sizeof(names) / sizeof *(names) && *(name); (name)++)

static bool has_device(const struct maker *maker)
{
  FOR_EACH_NAME(device, maker->devices)
  if (!access(*device, F_OK))
    return true;
  return false;
}

static bool is_loaded(const char *name)
{
  void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (library)
    dlclose(library);
  return library != NULL;
}

/* One that cannot be asked may be. */
static bool mpi_may_be_aware(const struct maker *maker)
{
  bool has_denied = false;
  FOR_EACH_NAME(name, maker->queries)
  {
    int (*query)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, *name);
    if (query && query())
      return true;
    has_denied |= query != NULL;
  }
  FOR_EACH_NAME(name, variables)
  {
    const char *value = getenv(*name);
    if (value && *value && strcmp(value, "0") != 0)
      return true;
  }
  return !has_denied || is_loaded(maker->transport);
}

bool gpu_may_be_used(void)
{
  for (size_t i = 0; i < sizeof makers / sizeof *makers; i++)
    if (has_device(&makers[i]) && is_loaded(makers[i].runtime) && mpi_may_be_aware(&makers[i]))
      return true;
  return false;
}
