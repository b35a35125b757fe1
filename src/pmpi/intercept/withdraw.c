/* A portable program may test a weak reference to learn whether its MPI has a function. Under
 * another MPI, our definition would make it call one that is not there. */
#include "pmpi/intercept/withdraw.h"

#include "pmpi/intercept/elf.h"
#include "pmpi/intercept/symbols.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Its page stays writable: that is harmless, and we cannot tell whether it was. */
static void clear_word(const void *word)
{
  const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  const int executable = symbol_is_ours(word) ? PROT_EXEC : 0; /* our tables may lie beside code */
  if (!mprotect((void *)((uintptr_t)word & -page), page, PROT_READ | PROT_WRITE | executable))
    memset((void *)word, 0, sizeof(uintptr_t));
}

static bool is_only_ours(const char *name)
{
  return strstr(name, "MPI") && !symbol_find(name);
}

void symbols_withdraw(void)
{
  struct dl_phdr_info object;
  for (int index = 0; symbol_object_at(index, &object); index++) {
    const struct symbols symbols = symbols_list(&object);
    for (size_t i = 0; i < symbols.relocation_count; i++) {
      const ElfW(Sym) *symbol = &symbols.table[ELF64_R_SYM(symbols.relocations[i].r_info)];
      void *const *reference = (void *)(object.dlpi_addr + symbols.relocations[i].r_offset);
      if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
          *reference && symbol_is_ours(*reference) && is_only_ours(symbols.names + symbol->st_name))
        clear_word(reference);
    }
  }
  /* The loader skips a symbol without a value, so later objects find the MPI library's or none. */
  for (int index = 0; symbol_object_at(index, &object); index++) {
    const struct symbols symbols = symbols_list(&object);
    const bool is_ours = symbols.count && symbol_is_ours(symbols.table);
    for (size_t i = 0; is_ours && i < symbols.count; i++)
      if (symbols.table[i].st_shndx != SHN_UNDEF &&
          strstr(symbols.names + symbols.table[i].st_name, "MPI"))
        clear_word(&symbols.table[i].st_value);
  }
}
