#include "pmpi/intercept/bypass.h"

#include "pmpi/intercept/symbols.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A tool that takes any collective takes one of these. */
static const char *const collectives[] = {
    "MPI_Allreduce", "MPI_Bcast",  "MPI_Reduce",  "MPI_Allgather", "MPI_Alltoall",
    "MPI_Alltoallv", "MPI_Gather", "MPI_Scatter", "MPI_Barrier",   NULL};

/* Whether a tool that comes before us hands its calls on to us. */
static atomic_bool is_chained;

static bool is_asked_for(const char *variable)
{
  static const char *const refusals[] = {"", "off", "no", "false", "0", NULL};
  const char *value = getenv(variable);
  for (const char *const *refusal = refusals; value && *refusal; refusal++)
    if (!strcasecmp(value, *refusal))
      return false;
  return value != NULL;
}

/* The file of a definition that the program finds before ours, or NULL. */
static const char *find_before(const char *name)
{
  const void *first = dlsym(RTLD_DEFAULT, name);
  return first && !symbol_is_ours(first) && symbol_is_defined(first) ? symbol_owner(first).dli_fname
                                                                     : NULL;
}

/* The file of a definition between ours and the MPI library's, or NULL. */
static const char *find_after(const char *name)
{
  const Dl_info next = symbol_owner(dlsym(RTLD_NEXT, name));
  return next.dli_fbase != symbol_owner(symbol_find(MPI_LANDMARK)).dli_fbase ? next.dli_fname
                                                                             : NULL;
}

static bool blame(const char *(*find)(const char *), const char *effect)
{
  for (const char *const *name = collectives; *name; name++) {
    const char *file = find(*name);
    if (file) {
      (void)fprintf(stderr, "remap: warning: %s defines %s and is loaded %s\n", file, *name,
                    effect);
      return true;
    }
  }
  return false;
}

static void explain_unseen_start(void)
{
  const char *tool = find_before("MPI_Init");
  (void)fprintf(stderr,
                "remap: warning: the report may be incomplete or missing, because %s%sthe program "
                "reached MPI_Init without going through remap, as it does by dlopen and dlsym\n",
                tool ? tool : "", tool ? " or " : "");
}

/* MPI has not ended in a wrapper script, nor in a child that the program forked. */
static bool has_mpi_ended(void)
{
  int (*finalized)(int *) = (int (*)(int *))symbol_find("PMPI_Finalized");
  int ended = 0;
  if (finalized)
    finalized(&ended);
  return ended;
}

void bypass_note_call(const char *name)
{
  static atomic_bool has_warned;
  if ((strstr(name, "_f08ts_") || strstr(name, "_fts_")) && !is_asked_for("REMAP_DISABLE") &&
      !atomic_exchange(&has_warned, true))
    (void)fprintf(stderr,
                  "remap: warning: Fortran collectives such as %s pass array descriptors, which "
                  "remap cannot read, so they bypass remap and its report\n",
                  name);
  if (find_before(name))
    is_chained = true;
}

void bypass_explain(bool saw_init)
{
  if (!(is_asked_for("REMAP_REPORT") || is_asked_for("REMAP_OBSERVE")) ||
      is_asked_for("REMAP_DISABLE") || !has_mpi_ended())
    return;
  if (!is_chained &&
      blame(find_before, "before remap, so the calls that it takes bypass remap and its report"))
    return;
  if (saw_init)
    (void)blame(find_after, "after remap, so it does not see the program's calls");
  else
    explain_unseen_start();
}
