/* The Fortran collectives that would not reach the C ones: see front/forward.c. */
#include "pmpi/fortran/fortran.h"

#include "base/memory.h"
#include "pmpi/layer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#if HAS_FORTRAN_BINDINGS

/* Each parameter comes by address, and is converted by its kind. */
// clang-format off
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define AS_ADDRESS(kind, side, name) void *name,
#define CONVERT(kind, side, name)    CONVERT_##kind(name),
#define CONVERT_INPUT(name)  address(name)
#define CONVERT_OUTPUT(name) address(name)
#define CONVERT_COUNT(name)  *(int *)(name)
#define CONVERT_COUNTS(name) name
#define CONVERT_DISPLS(name) name
#define CONVERT_TYPE(name)   PMPI_Type_f2c(*(int *)(name))
#define CONVERT_TYPES(name)  convert_types(name, is_in_place(sendbuf) && (name) != recvtypes, &types)
#define CONVERT_OP(name)     PMPI_Op_f2c(*(int *)(name))
#define CONVERT_ROOT(name)   *(int *)(name)
// clang-format on

#define RUN(ID, name, Name)                                                                        \
  FORTRAN(mpi_##name, (PARAMETERS_OF_##ID(AS_ADDRESS) const int *comm, int *ierror))               \
  {                                                                                                \
    MPI_Comm handle = PMPI_Comm_f2c(*comm);                                                        \
    AUTO(type_arrays_destroy) struct type_arrays types = {0};                                      \
    if ((ID) == ALLTOALLW && type_arrays_create(handle, &types))                                   \
      fortran_return(error_report(handle, "MPI_" #Name, ERROR_NO_MEM), ierror);                    \
    else                                                                                           \
      fortran_return(MPI_##Name(PARAMETERS_OF_##ID(CONVERT) handle), ierror);                      \
  }

#define BEGIN(ID, name)                                                                            \
  FORTRAN(mpi_i##name,                                                                             \
          (PARAMETERS_OF_##ID(AS_ADDRESS) const int *comm, int *request, int *ierror))             \
  {                                                                                                \
    MPI_Comm handle = PMPI_Comm_f2c(*comm);                                                        \
    MPI_Request started = MPI_REQUEST_NULL;                                                        \
    AUTO(type_arrays_destroy) struct type_arrays types = {0};                                      \
    const int code = (ID) == ALLTOALLW && type_arrays_create(handle, &types)                       \
                         ? error_report(handle, "MPI_I" #name, ERROR_NO_MEM)                       \
                         : MPI_I##name(PARAMETERS_OF_##ID(CONVERT) handle, &started);              \
    if (code == MPI_SUCCESS) {                                                                     \
      *request = PMPI_Request_c2f(started);                                                        \
      type_arrays_keep(&types, *request);                                                          \
    }                                                                                              \
    fortran_return(code, ierror);                                                                  \
  }

#define TAKE_OVER(ID, name, Name, setting) RUN(ID, name, Name) BEGIN(ID, name)

/* Room for an alltoallw's two arrays of C handles. */
struct type_arrays {
  MPI_Datatype *handles; /* owned */
  int peers, used;
};

static inline void type_arrays_destroy(struct type_arrays *types)
{
  if (types->handles)
    free(types->handles);
}

static int type_arrays_create(MPI_Comm comm, struct type_arrays *types)
{
  int inter = 0;
  if (comm != MPI_COMM_NULL && PMPI_Comm_test_inter(comm, &inter) == MPI_SUCCESS)
    (inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &types->peers);
  ALLOCATE(types->handles, 2 * types->peers);
  return 0;
}

/* The MPI library reads them until the request ends, which we do not see. But it numbers its
 * Fortran requests from 0 and reuses the numbers, and by then the arrays are free. */
static void type_arrays_keep(struct type_arrays *types, int request)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static MPI_Datatype **kept;
  static size_t capacity;
  MPI_Datatype *handles = types->handles;
  if (!handles)
    return;
  types->handles = NULL;
  pthread_mutex_lock(&lock);
  const size_t old_capacity = capacity;
  if (!memory_reserve(&kept, &capacity, (size_t)request + 1, sizeof *kept)) {
    memset(kept + old_capacity, 0, (capacity - old_capacity) * sizeof *kept);
    types->handles = kept[request];
    kept[request] = handles;
  }
  pthread_mutex_unlock(&lock);
}

#ifdef OPEN_MPI

FORTRAN_CONSTANT(in_place, "mpi_fortran_in_place_")
FORTRAN_CONSTANT(bottom, "mpi_fortran_bottom_")

static void *address(void *buffer)
{
  return is_in_place(buffer) ? MPI_IN_PLACE : is_bottom(buffer) ? MPI_BOTTOM : buffer;
}

static const MPI_Datatype *convert_types(const int *fortran, bool is_ignored,
                                         struct type_arrays *types)
{
  MPI_Datatype *converted = types->handles + types->used;
  for (int peer = 0; peer < types->peers; peer++)
    converted[peer] = is_ignored ? MPI_DATATYPE_NULL : PMPI_Type_f2c(fortran[peer]);
  types->used += types->peers;
  return converted;
}

FOR_EACH_COUNTED_COLLECTIVE(TAKE_OVER)

#endif

TAKE_OVER(BARRIER, barrier, Barrier, "barrier")

#endif
