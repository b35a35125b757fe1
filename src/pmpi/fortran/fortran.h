/* Defining a Fortran routine. All three bindings pass everything by address, and a handle of
 * mpi_f08 is a type that holds just the integer of the others. */
#ifndef REMAP_PMPI_FORTRAN_FORTRAN_H
#define REMAP_PMPI_FORTRAN_FORTRAN_H

#include <mpi.h>
#include <stdbool.h>

/* The standard ABI of MPI 5 has none. */
#if MPI_ABI_VERSION > 0
#define HAS_FORTRAN_BINDINGS 0
#else
#define HAS_FORTRAN_BINDINGS 1
// NOLINTNEXTLINE(misc-redundant-expression): Open MPI's MPI_Fint is a macro
_Static_assert(sizeof(MPI_Fint) == sizeof(int),
               "the drop-in needs an MPI whose Fortran integers are C's ints");
#endif

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier): `parameters` has its own
#ifdef OPEN_MPI
#define FORTRAN(name, parameters)                                                                  \
  void name##_ parameters __attribute__((alias(#name "_f08_")));                                   \
  void name##__ parameters __attribute__((alias(#name "_f08_")));                                  \
  void name##_f08_ parameters
#else
#define FORTRAN(name, parameters) void name##_f08_ parameters
#endif
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)

/* Fortran's MPI_IN_PLACE and its like are the addresses of variables, which the linker calls
 * `name`. `ours` is what that name means to the layer. */
bool fortran_is_constant(const void *address, const void *ours, const char *name);

/* Defines is_CONSTANT(address). */
#define FORTRAN_CONSTANT(constant, name)                                                           \
  extern int fortran_##constant __asm__(name) __attribute__((weak));                               \
  static bool is_##constant(const void *address)                                                   \
  {                                                                                                \
    return fortran_is_constant(address, &fortran_##constant, name);                                \
  }

/* In mpi_f08, `ierror` is optional. */
static inline void fortran_return(int code, int *ierror)
{
  if (ierror)
    *ierror = code;
}

#endif
