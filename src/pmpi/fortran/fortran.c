#include "pmpi/fortran/fortran.h"

#include <dlfcn.h>
#include <string.h>

/* Code that is loaded outside the global scope, as plug-ins and Python's modules are, has copies of
 * the constants that our own references do not reach. */
static bool copies_may_differ;

__attribute__((constructor)) static void find_scope(void)
{
  copies_may_differ = !dlsym(RTLD_DEFAULT, "pmpi_barrier_");
}

bool fortran_is_constant(const void *address, const void *ours, const char *name)
{
  Dl_info symbol;
  return address &&
         (address == ours || (copies_may_differ && dladdr(address, &symbol) &&
                              symbol.dli_saddr == address && !strcmp(symbol.dli_sname, name)));
}
