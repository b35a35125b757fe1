/* A call that missed the interceptors would see the launched ranks while all others see the placed
 * ones. So the symbols of every loaded object are searched for a way round them. */
#include "pmpi/place/world.h"

#include "base/text.h"
#include "pmpi/intercept/elf.h"

#include <stdlib.h>
#include <string.h>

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
  REQUIRE(strcmp(symbol, "shmem_init") != 0, ERROR_OTHER,
          "%s is OpenSHMEM, which numbers the processes as they were launched; launch them in the "
          "order that `remap export` gives",
          symbols->file);
#ifdef OPEN_MPI
  REQUIRE(strcmp(symbol, "mpi_gather_f08ts_") != 0 || has_symbol(symbols, "", "PMPI_Init", true),
          ERROR_OTHER,
          "the mpi_f08 gathers of %s find their root by the launched ranks; launch them in the "
          "order that `remap export` gives",
          symbols->file);
#endif
  /* Intel MPI has conversions of statuses that its mpi.h lacks. */
  if (!is_c_function(name) || text_after(name, "MPI_Status_"))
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
  const struct symbols symbols = symbols_list(object);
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
  for (size_t i = 0; i < interceptors->function_count; i++)
    REQUIRE(!interceptors->functions[i].was_called ||
                strcmp(interceptors->functions[i].name, "MPI_Group_from_session_pset") != 0,
            ERROR_OTHER, "a session has seen the launched ranks; call MPI_Init before it is used");
  return dl_iterate_phdr(check_object, &search);
}
