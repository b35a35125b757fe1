#include "pmpi/intercept/loader.h"

#include "pmpi/intercept/bypass.h"
#include "pmpi/intercept/symbols.h"
#include "pmpi/intercept/withdraw.h"

#include <mpi.h> /* for its macros: this library is not linked to MPI */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
enum { BUILT_FOR_OPEN_MPI = true };
#else
enum { BUILT_FOR_OPEN_MPI = false };
#endif

static _Atomic(void *) layer, layer_created, layer_free, layer_free_op;
static atomic_bool saw_init, has_warned;

/* We cannot ask an MPI whose handles we do not know, but launchers tell. */
static bool is_first_rank(void)
{
  static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                          "SLURM_PROCID", NULL};
  for (const char *const *variable = variables; *variable; variable++) {
    const char *rank = getenv(*variable);
    if (rank)
      return !strcmp(rank, "0");
  }
  return true;
}

static void warn(const char *cause, const char *detail)
{
  has_warned = true;
  if (is_first_rank())
    (void)fprintf(stderr, "remap: warning: %s: %s; running without remap\n", cause, detail);
  symbols_withdraw();
}

/* Loading the layer brings in the MPI that it is linked to, so this is asked first. */
static bool is_our_kind(const void *landmark)
{
#if MPI_ABI_VERSION > 0
  return strstr(symbol_owner(landmark).dli_fname, "mpi_abi"); /* the standard fixes this name */
#else
  (void)landmark;
  return (symbol_find("ompi_mpi_comm_world") != NULL) == BUILT_FOR_OPEN_MPI;
#endif
}

static void load_layer(void)
{
  static const char foreign[] = "the program uses another MPI than remap was built for";
  void *theirs = symbol_find(MPI_LANDMARK);
  if (!theirs) /* a serial program with stubs for MPI's functions */
    return;
  if (!is_our_kind(theirs)) {
    warn(foreign, symbol_owner(theirs).dli_fname);
    return;
  }
  void *loaded = dlopen(symbol_layer_path(), RTLD_NOW | RTLD_LOCAL);
  if (!loaded)
    warn("cannot load " LAYER_FILE, dlerror());
  else if (dlsym(loaded, MPI_LANDMARK) == theirs)
    layer = loaded;
  else if (!dlclose(loaded)) /* or its MPI would seem to be the program's */
    warn(foreign, symbol_owner(theirs).dli_fname);
  layer_created = layer ? dlsym(loaded, "remap_layer_created") : NULL;
  layer_free = layer ? dlsym(loaded, "remap_layer_free") : NULL;
  layer_free_op = layer ? dlsym(loaded, "remap_layer_free_op") : NULL;
}

static void *find_in_layer(const char *name)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_layer);
  void *loaded = layer;
  return loaded ? dlsym(loaded, name) : NULL;
}

/* MPICH's mpi_f08 tells MPI_UNWEIGHTED by the address of a module's variable, and the layer knows
 * only gfortran's name for that. */
static bool is_beyond_layer(const char *name)
{
  return !BUILT_FOR_OPEN_MPI && strstr(name, "mpi_dist_graph") &&
         !symbol_find("__mpi_f08_link_constants_MOD_mpi_unweighted");
}

void *loader_find(const char *name)
{
  if (is_first_rank())
    bypass_note_call(name);
  void *found = is_beyond_layer(name) ? NULL : find_in_layer(name);
  return found ? found : symbol_require(name);
}

void loader_start(void)
{
  bool (*start)(void) = (bool (*)(void))find_in_layer("remap_layer_start");
  saw_init = true;
  if (start && !start())
    layer = NULL;
}

/* Only at the end is it known that a call never came. A layer that stood down has said why. */
__attribute__((destructor)) static void explain_silence(void)
{
  if (!has_warned && (layer || !saw_init) && is_first_rank())
    bypass_explain(saw_init);
}

void loader_created(uintptr_t parent, bool by_all, uintptr_t handle)
{
  void (*created)(uintptr_t, bool, uintptr_t) = (void (*)(uintptr_t, bool, uintptr_t))layer_created;
  if (created)
    created(parent, by_all, handle);
}

int loader_free_op(releaser *original, uintptr_t handle)
{
  int (*through)(releaser *, uintptr_t) = (int (*)(releaser *, uintptr_t))layer_free_op;
  return through ? through(original, handle) : original(handle);
}

int loader_free(releaser *original, uintptr_t handle, bool is_comm)
{
  int (*through)(releaser *, uintptr_t, bool) = (int (*)(releaser *, uintptr_t, bool))layer_free;
  return through ? through(original, handle, is_comm) : original(handle);
}
