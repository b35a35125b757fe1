/* libremap-world.so wraps every MPI function that takes a communicator, under its MPI_ and its
 * PMPI_ name. So it also stands under the Fortran bindings, under profilers and under the layer.
 * It needs only libc, and passes arguments on as words, since the program's MPI may be another than
 * ours. It changes nothing until the layer fills in this structure, in MPI_Init. */
#ifndef REMAP_PMPI_INTERCEPT_WORLD_H
#define REMAP_PMPI_INTERCEPT_WORLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t word;

enum { WRAPPED_FEW_ARGUMENTS = 7, WRAPPED_MOST_ARGUMENTS = 14 };

#define WRAPPED_WORDS(count)                                                                       \
  ((int)(count) <= WRAPPED_FEW_ARGUMENTS ? WRAPPED_FEW_ARGUMENTS : WRAPPED_MOST_ARGUMENTS)

struct intercepted_function;

/* Runs in place of `next`, the function that the interceptor would have called. The arguments are
 * padded to WRAPPED_WORDS(), and the world is already replaced among them. */
typedef int interceptor_hook(const struct intercepted_function *function, void *next,
                             word *arguments);

struct intercepted_function {
  interceptor_hook *hook; /* or NULL */
  const void *context;    /* the hook's */
  const char *name;       /* such as MPI_Send, or mpi_attr_get for Fortran's in any spelling */
  int count;              /* of its arguments */
  int handle;             /* which is the first communicator or window; or -1 */
  bool takes_comm;
  _Atomic bool was_called;
};

/* What the hooks know of a thread. The interceptors hold it, since a library that is loaded at the
 * start reaches thread-local data several times faster than the layer does. */
struct intercepted_thread {
  bool is_in_call; /* so the calls that remap, a binding or MPI makes are not the program's */
  long long began; /* that call, if it is timed; or 0 */
  bool was_taken;  /* remap has run that call itself */
};

struct interceptors {
  /* A communicator whose bits under `mask` are `launched` is replaced by `placed`. */
  word mask, launched, placed;
  struct intercepted_function *functions;
  size_t function_count;
  const char *const *declared; /* the names of all functions in our mpi.h, sorted */
  size_t declared_count;
  struct intercepted_thread *(*thread)(void);
};

#define INTERCEPTORS_SYMBOL "remap_interceptors"

/* A function ignores the words that it is given beyond its own. */
static inline int intercepted_call(const struct intercepted_function *function, void *next, word *a)
{
  typedef int few(word, word, word, word, word, word, word);
  typedef int most(word, word, word, word, word, word, word, word, word, word, word, word, word,
                   word);
  if (function->count <= WRAPPED_FEW_ARGUMENTS)
    return ((few *)next)(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
  return ((most *)next)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                        a[12], a[13]);
}

#endif
