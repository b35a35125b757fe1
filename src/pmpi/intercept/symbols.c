#include "pmpi/intercept/symbols.h"

#include "pmpi/intercept/world.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char layer_path[PATH_MAX + sizeof LAYER_FILE];

/* Before the program can change the folder that a relative LD_PRELOAD counts from. A library's own
 * constructor may start MPI even sooner. */
__attribute__((constructor)) static void locate_layer(void)
{
  Dl_info self;
  if (!*layer_path && dladdr(layer_path, &self) && realpath(self.dli_fname, layer_path))
    memcpy(strrchr(layer_path, '/') + 1, LAYER_FILE, sizeof LAYER_FILE);
}

const char *symbol_layer_path(void)
{
  locate_layer();
  return layer_path;
}

Dl_info symbol_owner(const void *address)
{
  Dl_info owner = {0};
  (void)dladdr(address, &owner);
  return owner;
}

bool symbol_is_ours(const void *address)
{
  const void *owner = symbol_owner(address).dli_fbase;
  const void *interceptors = dlsym(RTLD_DEFAULT, INTERCEPTORS_SYMBOL);
  return owner == symbol_owner(layer_path).dli_fbase ||
         (interceptors && owner == symbol_owner(interceptors).dli_fbase);
}

bool symbol_is_defined(const void *address)
{
  Dl_info owner;
  const ElfW(Sym) *symbol = NULL;
  return dladdr1(address, &owner, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
         symbol->st_shndx != SHN_UNDEF;
}

struct visit {
  int skip;
  struct dl_phdr_info *object;
};

static int take_object(struct dl_phdr_info *object, size_t size, void *context)
{
  struct visit *visit = context;
  (void)size;
  *visit->object = *object;
  return visit->skip-- == 0;
}

bool symbol_object_at(int index, struct dl_phdr_info *object)
{
  return dl_iterate_phdr(take_object, &(struct visit){index, object});
}

/* Python loads its modules, and with them MPI, outside the global scope that RTLD_NEXT searches. */
void *symbol_find(const char *name)
{
  void *found = dlsym(RTLD_NEXT, name);
  struct dl_phdr_info listed;
  for (int index = 1; !found && symbol_object_at(index, &listed); index++) {
    void *object = strcmp(listed.dlpi_name, symbol_layer_path())
                       ? dlopen(listed.dlpi_name, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    if (!object)
      continue;
    found = dlsym(object, name);
    dlclose(object);
    if (found && symbol_is_ours(found))
      found = NULL;
  }
  return found;
}

void *symbol_require(const char *name)
{
  void *found = symbol_find(name);
  if (!found) {
    (void)fprintf(stderr, "remap: the program calls %s, but has no library that defines it\n",
                  name);
    abort();
  }
  return found;
}
