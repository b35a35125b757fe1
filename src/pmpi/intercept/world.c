#include "pmpi/intercept/world.h"

#include "pmpi/intercept/symbols.h"

#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))
#define UNPACK(...) __VA_ARGS__

enum { FORTRAN_ARGUMENTS = 5 }; /* the most that any of those routines has */

// NOLINTBEGIN(readability-duplicate-include,bugprone-macro-parentheses)
enum {
#define DECLARED(name)
#define WRAPPED(name, ...) INDEX_##name,
#define FORTRAN(name, capitals) INDEX_##name,
#include "pmpi/intercept/functions.h"
  FUNCTION_COUNT
};

static struct intercepted_function functions[] = {
#define DECLARED(name)
#define WRAPPED(name, count, handle, comms, ...)                                                   \
  {NULL, NULL, #name, count, handle, comms > 0, false},
#define FORTRAN(name, capitals) {NULL, NULL, #name, FORTRAN_ARGUMENTS, -1, false, false},
#include "pmpi/intercept/functions.h"
};

static const char *const declared[] = {
#define DECLARED(name) #name,
#define WRAPPED(...)
#define FORTRAN(...)
#include "pmpi/intercept/functions.h"
};

static struct intercepted_thread *find_thread(void)
{
  static _Thread_local struct intercepted_thread thread __attribute__((tls_model("initial-exec")));
  return &thread;
}

/* No handle matches until the layer sets the mask. */
static struct interceptors interceptors = {.launched = 1,
                                           .functions = functions,
                                           .function_count = FUNCTION_COUNT,
                                           .declared = declared,
                                           .declared_count = sizeof declared / sizeof *declared,
                                           .thread = find_thread};

extern EXPORTED struct interceptors remap_interceptors __attribute__((alias("interceptors")));

#define COMM(comm)                                                                                 \
  (((comm)&interceptors.mask) == interceptors.launched ? interceptors.placed : (comm))

/* The label gives it the name, which a compiler might know with other types. */
#define INTERCEPTOR(symbol, name, count, parameters, arguments)                                    \
  EXPORTED int interceptor_##symbol parameters __asm__(#symbol);                                   \
  int interceptor_##symbol parameters                                                              \
  {                                                                                                \
    static _Atomic(void *) known;                                                                  \
    const struct intercepted_function *function = &functions[INDEX_##name];                        \
    void *next = atomic_load_explicit(&known, memory_order_acquire);                               \
    if (!next) {                                                                                   \
      known = next = symbol_require(#symbol);                                                      \
      functions[INDEX_##name].was_called = true;                                                   \
    }                                                                                              \
    if (function->hook)                                                                            \
      return function->hook(function, next, (word[WRAPPED_WORDS(count)]){UNPACK arguments});       \
    return ((__typeof__(&interceptor_##symbol))next)arguments;                                     \
  }

#define FORTRAN_INTERCEPTOR(symbol, name)                                                          \
  INTERCEPTOR(symbol, name, FORTRAN_ARGUMENTS, (word a, word b, word c, word d, word e),           \
              (a, b, c, d, e))

#define FORTRAN_SPELLINGS(symbol, capitals, name)                                                  \
  FORTRAN_INTERCEPTOR(capitals, name)                                                              \
  FORTRAN_INTERCEPTOR(symbol, name)                                                                \
  FORTRAN_INTERCEPTOR(symbol##_, name)                                                             \
  FORTRAN_INTERCEPTOR(symbol##__, name)                                                            \
  FORTRAN_INTERCEPTOR(symbol##_f08_, name)

#define DECLARED(name)
#define WRAPPED(name, count, handle, comms, parameters, arguments)                                 \
  INTERCEPTOR(name, name, count, parameters, arguments)                                            \
  INTERCEPTOR(P##name, name, count, parameters, arguments)
#define FORTRAN(name, capitals)                                                                    \
  FORTRAN_SPELLINGS(name, capitals, name) FORTRAN_SPELLINGS(p##name, P##capitals, name)
#include "pmpi/intercept/functions.h"

/* MPICH's mpi_f08 spells its profiling names otherwise. */
FORTRAN_INTERCEPTOR(pmpir_comm_create_errhandler_f08_, mpi_comm_create_errhandler)
FORTRAN_INTERCEPTOR(pmpir_comm_create_keyval_f08_, mpi_comm_create_keyval)
FORTRAN_INTERCEPTOR(pmpir_comm_get_attr_f08_, mpi_comm_get_attr)
FORTRAN_INTERCEPTOR(pmpir_comm_set_attr_f08_, mpi_comm_set_attr)
// NOLINTEND(readability-duplicate-include,bugprone-macro-parentheses)
