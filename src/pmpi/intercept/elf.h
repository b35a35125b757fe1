/* The dynamic symbols of a loaded object. */
#ifndef REMAP_PMPI_INTERCEPT_ELF_H
#define REMAP_PMPI_INTERCEPT_ELF_H

#include <link.h>

/* All borrowed from the object. */
struct symbols {
  const char *file, *names;
  const ElfW(Sym) * table;
  size_t count;
  const ElfW(Rela) * relocations; /* of its data, and so of the addresses that it takes */
  size_t relocation_count;
};

struct symbols symbols_list(const struct dl_phdr_info *object);

#endif
