/* The names that we take over. Each jumps to the layer or to the program's own MPI, whose handles
 * may be of other types than ours. All arguments are integers or pointers, and on Linux's calling
 * conventions each fills one word, so they are passed on as words without being looked at. */
#include "base/collective_table.h"
#include "pmpi/intercept/loader.h"
#include "pmpi/intercept/symbols.h"

#include <mpi.h> /* for its macros */
#include <stdatomic.h>
#include <stdint.h>

#define WORDS_1(type) type a
#define WORDS_2(type) WORDS_1(type), type b
#define WORDS_3(type) WORDS_2(type), type c
#define WORDS_4(type) WORDS_3(type), type d
#define WORDS_5(type) WORDS_4(type), type e
#define WORDS_6(type) WORDS_5(type), type f
#define WORDS_7(type) WORDS_6(type), type g
#define WORDS_8(type) WORDS_7(type), type h
#define WORDS_9(type) WORDS_8(type), type i
#define WORDS_10(type) WORDS_9(type), type j
#define WORDS_11(type) WORDS_10(type), type k

/* The label gives it the name, which mpi.h has declared with other types. */
#define EXPORT_WITH(name, ...)                                                                     \
  __attribute__((visibility("default"))) int forward_##name(__VA_ARGS__) __asm__(#name);           \
  int forward_##name(__VA_ARGS__)
#define EXPORT(name, count) EXPORT_WITH(name, WORDS_##count(uintptr_t))

typedef void *finder(const char *name);

static inline void *recall(_Atomic(void *) *known, finder *find, const char *name)
{
  void *target = atomic_load_explicit(known, memory_order_acquire);
  if (!target)
    *known = target = find(name);
  return target;
}

/* `words` is a macro that lists the parameters of `ID`, each with the type that it is given. */
#define FORWARD_WORDS(name, words, ID)                                                             \
  EXPORT_WITH(name, words(uintptr_t, ID))                                                          \
  {                                                                                                \
    static _Atomic(void *) known;                                                                  \
    return ((__typeof__(&forward_##name))recall(&known, loader_find, #name))(words(, ID));         \
  }

#define FREE(name, is_comm)                                                                        \
  EXPORT(name, 1)                                                                                  \
  {                                                                                                \
    static _Atomic(void *) known;                                                                  \
    return loader_free((releaser *)recall(&known, symbol_require, #name), a, is_comm);             \
  }

/* A profiler's MPI_ function comes back to us by the PMPI_ name, and the layer must hear only once
 * of what they made. */
static _Thread_local uintptr_t latest_created;

#define CREATE_WITH(name, count, result, by_all)                                                   \
  EXPORT(name, count)                                                                              \
  {                                                                                                \
    static _Atomic(void *) known;                                                                  \
    latest_created = 0;                                                                            \
    const int code =                                                                               \
        ((__typeof__(&forward_##name))recall(&known, symbol_require, #name))(WORDS_##count());     \
    if (code == MPI_SUCCESS && latest_created != (result))                                         \
      loader_created(a, by_all, result);                                                           \
    latest_created = result;                                                                       \
    return code;                                                                                   \
  }

/* The first argument of each is the parent, all of whose ranks make the call. */
#define CREATE(name, count, result) CREATE_WITH(name, count, result, true)

#define FREE_OP(name)                                                                              \
  EXPORT(name, 1)                                                                                  \
  {                                                                                                \
    static _Atomic(void *) known;                                                                  \
    return loader_free_op((releaser *)recall(&known, symbol_require, #name), a);                   \
  }

#define START(name, count)                                                                         \
  EXPORT(name, count)                                                                              \
  {                                                                                                \
    const int code = ((__typeof__(&forward_##name))symbol_require(#name))(WORDS_##count());        \
    if (code == MPI_SUCCESS)                                                                       \
      loader_start();                                                                              \
    return code;                                                                                   \
  }

/* Fortran bindings start MPI, and make and free what has a communicator, through the PMPI_
 * names. */
START(MPI_Init, 2)
START(PMPI_Init, 2)
START(MPI_Init_thread, 4)
START(PMPI_Init_thread, 4)
CREATE(MPI_Comm_dup, 2, b)
CREATE(PMPI_Comm_dup, 2, b)
CREATE(MPI_Comm_dup_with_info, 3, c)
CREATE(PMPI_Comm_dup_with_info, 3, c)
CREATE(MPI_Comm_split, 4, d)
CREATE(PMPI_Comm_split, 4, d)
CREATE(MPI_Comm_split_type, 5, e)
CREATE(PMPI_Comm_split_type, 5, e)
CREATE(MPI_Comm_create, 3, c)
CREATE(PMPI_Comm_create, 3, c)
CREATE_WITH(MPI_Comm_create_group, 4, d, false)
CREATE_WITH(PMPI_Comm_create_group, 4, d, false)
CREATE(MPI_Cart_sub, 3, c)
CREATE(PMPI_Cart_sub, 3, c)
CREATE(MPI_Intercomm_merge, 3, c)
CREATE(PMPI_Intercomm_merge, 3, c)
CREATE(PMPI_Cart_create, 6, f)
CREATE(PMPI_Graph_create, 6, f)
CREATE(PMPI_Dist_graph_create, 9, i)
CREATE(PMPI_Dist_graph_create_adjacent, 10, j)
FREE(MPI_Comm_free, true)
FREE(PMPI_Comm_free, true)
FREE(MPI_Comm_disconnect, true)
FREE(PMPI_Comm_disconnect, true)
FREE(MPI_Win_free, false)
FREE(PMPI_Win_free, false)
FREE(MPI_File_close, false)
FREE(PMPI_File_close, false)
FREE_OP(MPI_Op_free)
FREE_OP(PMPI_Op_free)

#define COUNTED_WORDS(type, count) WORDS_##count(type)
#define WORD_(kind, side, name) name,
#define WORD_uintptr_t(kind, side, name) uintptr_t name,
#define C_WORDS(type, ID) PARAMETERS_OF_##ID(WORD_##type) type comm
#define FORTRAN_WORDS(type, ID) C_WORDS(type, ID), type ierror
#define C_REQUEST_WORDS(type, ID) C_WORDS(type, ID), type request
#define FORTRAN_REQUEST_WORDS(type, ID) C_REQUEST_WORDS(type, ID), type ierror

/* Open MPI's Fortran bindings all go straight to PMPI_*. MPICH's call MPI_*, but for the mpi_f08
 * routines that take no buffer. The standard ABI of MPI 5 has no Fortran bindings. */
#if MPI_ABI_VERSION > 0
#define FORTRAN(name, words, ID)
#elif defined(OPEN_MPI)
#define FORTRAN(name, words, ID)                                                                   \
  FORWARD_WORDS(name##_, words, ID)                                                                \
  FORWARD_WORDS(name##__, words, ID) FORWARD_WORDS(name##_f08_, words, ID)
#define FORTRAN_WITH_BUFFER(ID, name, Name, setting)                                               \
  FORTRAN(mpi_##name, FORTRAN_WORDS, ID) FORTRAN(mpi_i##name, FORTRAN_REQUEST_WORDS, ID)
FOR_EACH_COUNTED_COLLECTIVE(FORTRAN_WITH_BUFFER)

/* Open MPI 6 may pass buffers as array descriptors, which the layer cannot read. These only let the
 * user be told. */
#define WITH_DESCRIPTOR(ID, name, Name, setting)                                                   \
  FORWARD_WORDS(mpi_##name##_f08ts_, FORTRAN_WORDS, ID)                                            \
  FORWARD_WORDS(mpi_##name##_fts_, FORTRAN_WORDS, ID)
FOR_EACH_COUNTED_COLLECTIVE(WITH_DESCRIPTOR)
#else
#define FORTRAN(name, words, ID) FORWARD_WORDS(name##_f08_, words, ID)
#endif
FORTRAN(mpi_barrier, FORTRAN_WORDS, BARRIER)
FORTRAN(mpi_ibarrier, FORTRAN_REQUEST_WORDS, BARRIER)

#define BOTH_FORMS(ID, name, Name, setting)                                                        \
  FORWARD_WORDS(MPI_##Name, C_WORDS, ID) FORWARD_WORDS(MPI_I##name, C_REQUEST_WORDS, ID)
FOR_EACH_COLLECTIVE(BOTH_FORMS)

#if MPI_VERSION >= 4
#define LARGE_COUNT(ID, name, Name, setting)                                                       \
  FORWARD_WORDS(MPI_##Name##_c, C_WORDS, ID) FORWARD_WORDS(MPI_I##name##_c, C_REQUEST_WORDS, ID)
FOR_EACH_COUNTED_COLLECTIVE(LARGE_COUNT)
#endif

#define TOPOLOGY(name, count, fortran_name, fortran_count)                                         \
  FORWARD_WORDS(name, COUNTED_WORDS, count) FORTRAN(fortran_name, COUNTED_WORDS, fortran_count)
TOPOLOGY(MPI_Cart_create, 6, mpi_cart_create, 7)
TOPOLOGY(MPI_Cart_map, 5, mpi_cart_map, 6)
TOPOLOGY(MPI_Graph_create, 6, mpi_graph_create, 7)
TOPOLOGY(MPI_Graph_map, 5, mpi_graph_map, 6)
TOPOLOGY(MPI_Dist_graph_create, 9, mpi_dist_graph_create, 10)
TOPOLOGY(MPI_Dist_graph_create_adjacent, 10, mpi_dist_graph_create_adjacent, 11)
