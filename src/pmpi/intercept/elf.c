#include "pmpi/intercept/elf.h"

#include <stddef.h>
#include <stdint.h>

/* The table does not state its length: it ends with the hash table's last chain. */
static size_t count_by_gnu_hash(const uint32_t *header)
{
  const uint32_t bucket_count = header[0], first_hashed = header[1], filter_words = header[2];
  const uint32_t *buckets = header + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *header);
  const uint32_t *chains = buckets + bucket_count;
  uint32_t last = 0;
  for (uint32_t i = 0; i < bucket_count; i++)
    last = buckets[i] > last ? buckets[i] : last;
  if (last < first_hashed)
    return first_hashed;
  while (!(chains[last - first_hashed] & 1))
    last++;
  return last + 1;
}

struct symbols symbols_list(const struct dl_phdr_info *object)
{
  struct symbols symbols = {.file = *object->dlpi_name ? object->dlpi_name : "the program"};
  const ElfW(Dyn) *entry = NULL;
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      entry = (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
  for (; entry && entry->d_tag != DT_NULL; entry++) {
    /* The loader relocates these only where it may write to them. */
    const ElfW(Addr) value = entry->d_un.d_ptr;
    const void *address = (void *)(value < object->dlpi_addr ? object->dlpi_addr + value : value);
    if (entry->d_tag == DT_SYMTAB)
      symbols.table = address;
    else if (entry->d_tag == DT_STRTAB)
      symbols.names = address;
    else if (entry->d_tag == DT_RELA)
      symbols.relocations = address;
    else if (entry->d_tag == DT_RELASZ)
      symbols.relocation_count = value / sizeof *symbols.relocations;
    else if (entry->d_tag == DT_HASH)
      symbols.count = ((const Elf_Symndx *)address)[1];
    else if (entry->d_tag == DT_GNU_HASH && !symbols.count)
      symbols.count = count_by_gnu_hash(address);
  }
  return symbols.table && symbols.names ? symbols : (struct symbols){0};
}
