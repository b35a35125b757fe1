/* A call that missed the interceptors would see the launched ranks while all others see the placed
 * ones. So the symbols of every loaded object are searched for a way round them. */
#include "pmpi/place/world.h"

#include "base/text.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

/* An object's dynamic symbols. */
struct symbols {
  const char *file, *names;
  const ElfW(Sym) * table;
  size_t count;
};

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

static struct symbols list_symbols(const struct dl_phdr_info *object)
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
    else if (entry->d_tag == DT_HASH)
      symbols.count = ((const Elf_Symndx *)address)[1];
    else if (entry->d_tag == DT_GNU_HASH && !symbols.count)
      symbols.count = count_by_gnu_hash(address);
  }
  return symbols.table && symbols.names ? symbols : (struct symbols){0};
}

static bool has_symbol(const struct symbols *symbols, const char *prefix, const char *name,
                       bool defined)
{
  const size_t length = strlen(prefix);
  for (size_t i = 0; i < symbols->count; i++) {
    const char *found = symbols->names + symbols->table[i].st_name;
    if ((symbols->table[i].st_shndx != SHN_UNDEF) == defined && !strncmp(found, prefix, length) &&
        !strcmp(found + length, name))
      return true;
  }
  return false;
}

/* Not Fortran's, which are in capitals or end in _f or _f08, and which call these. */
static bool is_c_function(const char *name)
{
  if (strncmp(name, "MPI_", 4) != 0 && strncmp(name, "MPIX_", 5) != 0)
    return false;
  const char *ending = strrchr(name, '_');
  return strpbrk(name, "abcdefghijklmnopqrstuvwxyz") && strcmp(ending, "_f") != 0 &&
         strcmp(ending, "_f08") != 0;
}

static int compare_names(const void *name, const void *declared)
{
  return strcmp(name, *(const char *const *)declared);
}

static bool takes_comm(const struct interceptors *interceptors, const char *name)
{
  for (size_t i = 0; i < interceptors->function_count; i++)
    if (interceptors->functions[i].takes_comm && !strcmp(interceptors->functions[i].name, name))
      return true;
  return false;
}

struct search {
  const struct interceptors *interceptors;
  bool past_interceptors; /* in the order in which symbols are looked up */
};

static int check_function(const struct search *search, const struct symbols *symbols,
                          const char *symbol)
{
  const struct interceptors *interceptors = search->interceptors;
  const bool is_profiling_name = *symbol == 'P';
  const char *name = symbol + is_profiling_name;
  if (!is_c_function(name))
    return 0;
  REQUIRE(!is_profiling_name || bsearch(name, interceptors->declared, interceptors->declared_count,
                                        sizeof *interceptors->declared, compare_names),
          ERROR_OTHER, "%s has the function %s, which the MPI that remap was built for lacks",
          symbols->file, name);
  /* A profiler that calls the PMPI_ name still passes the interceptors. */
  REQUIRE(search->past_interceptors || !takes_comm(interceptors, name) ||
              (!is_profiling_name && has_symbol(symbols, "P", name, false)),
          ERROR_OTHER, "%s takes over %s, and could call the MPI library behind remap's back",
          symbols->file, symbol);
  return 0;
}

static int check_object(struct dl_phdr_info *object, size_t size, void *context)
{
  (void)size;
  struct search *search = context;
  const struct symbols symbols = list_symbols(object);
  if (!search->past_interceptors && has_symbol(&symbols, "", INTERCEPTORS_SYMBOL, true))
    search->past_interceptors = true;
  for (size_t i = 0; i < symbols.count; i++) {
    const ElfW(Sym) *symbol = &symbols.table[i];
    if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
      TRY(check_function(search, &symbols, symbols.names + symbol->st_name));
  }
  return 0;
}

int interceptors_check_coverage(const struct interceptors *interceptors)
{
  struct search search = {.interceptors = interceptors};
  return dl_iterate_phdr(check_object, &search);
}
