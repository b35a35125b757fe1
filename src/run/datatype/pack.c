/* Copying between a datatype's layout and packed bytes. */
#include "run/datatype/datatype.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "mpi/progress_hook.h"

#include <pthread.h>
#include <string.h>

/* MPI's calls count packed bytes in an int, so each is given at most this many. */
enum { PIECE_BYTES = 1 << 30 };

enum direction { PACK, UNPACK };

static void handle_release(MPI_Datatype *handle)
{
  if (*handle != MPI_DATATYPE_NULL)
    PMPI_Type_free(handle);
}

int datatype_create_run(size_t bytes, MPI_Datatype byte, MPI_Datatype *run)
{
  AUTO(handle_release) MPI_Datatype piece = MPI_DATATYPE_NULL;
  int status = PMPI_Type_contiguous(PIECE_BYTES, byte, &piece);
  const int lengths[] = {(int)(bytes / PIECE_BYTES), (int)(bytes % PIECE_BYTES)};
  const MPI_Aint offsets[] = {0, (MPI_Aint)(bytes - bytes % PIECE_BYTES)};
  const MPI_Datatype types[] = {piece, byte};
  if (status == MPI_SUCCESS)
    status = PMPI_Type_create_struct(2, lengths, offsets, types, run);
  return status == MPI_SUCCESS ? PMPI_Type_commit(run) : status;
}

/* Threads may share `comm`, and must not get one another's message. */
int datatype_copy(const void *from, int from_count, MPI_Datatype from_type, void *to, int to_count,
                  MPI_Datatype to_type, MPI_Comm comm)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  int self = 0;
  PMPI_Comm_rank(comm, &self);
  pthread_mutex_lock(&lock);
  progress_hook_mask();
  const int status = PMPI_Sendrecv(from, from_count, from_type, self, 0, to, to_count, to_type,
                                   self, 0, comm, MPI_STATUS_IGNORE);
  progress_hook_unmask();
  pthread_mutex_unlock(&lock);
  return status;
}

/* A message to oneself does what MPI_Pack cannot: one element beyond an int's reach, and
 * MPI_BOTTOM, which MPICH takes there for a null pointer. Returns MPI's status. */
static int piece_send(enum direction direction, const struct datatype *type, void *buffer,
                      int count, MPI_Comm comm, char *packed)
{
  AUTO(handle_release) MPI_Datatype huge = MPI_DATATYPE_NULL;
  const size_t bytes = (size_t)count * type->size;
  const bool fits = bytes <= PIECE_BYTES;
  const int status = fits ? MPI_SUCCESS : datatype_create_run(bytes, MPI_PACKED, &huge);
  if (status != MPI_SUCCESS)
    return status;
  MPI_Datatype stream = fits ? MPI_PACKED : huge;
  const int length = fits ? (int)bytes : 1;
  return direction == PACK
             ? datatype_copy(buffer, count, type->handle, packed, length, stream, comm)
             : datatype_copy(packed, length, stream, buffer, count, type->handle, comm);
}

static int piece_copy(enum direction direction, const struct datatype *type, void *buffer,
                      int count, MPI_Comm comm, char *packed)
{
  const size_t bytes = (size_t)count * type->size;
  int position = 0;
  int status = MPI_SUCCESS;
  if (bytes > PIECE_BYTES || buffer == MPI_BOTTOM)
    status = piece_send(direction, type, buffer, count, comm, packed);
  else if (direction == PACK)
    status = PMPI_Pack(buffer, count, type->handle, packed, (int)bytes, &position, comm);
  else
    status = PMPI_Unpack(packed, (int)bytes, &position, buffer, count, type->handle, comm);
  REQUIRE(status == MPI_SUCCESS, ERROR_TYPE, "MPI cannot %s the datatype: is it committed?",
          direction == PACK ? "pack" : "unpack");
  return 0;
}

static int layout_copy(enum direction direction, const struct datatype *type, const void *buffer,
                       size_t count, MPI_Comm comm, char *packed)
{
  if (count == 0 || type->size == 0)
    return 0;
  /* Such as MPI_DOUBLE_INT, whose only gap follows each element. */
  const bool padded = type->predefined && type->true_extent == (MPI_Aint)type->size;
  const size_t step = type->dense ? count : padded ? 1 : GREATER(PIECE_BYTES / type->size, 1);
  for (size_t done = 0; done < count; done += step) {
    const size_t now = LESSER(step, count - done);
    char *elements = datatype_displace(buffer, (MPI_Aint)done * type->extent);
    char *data = datatype_displace(elements, type->true_lb);
    char *bytes = packed + done * type->size;
    if (!type->dense && !padded)
      TRY(piece_copy(direction, type, elements, (int)now, comm, bytes));
    else if (direction == PACK)
      memcpy(bytes, data, now * type->size);
    else
      memcpy(data, bytes, now * type->size);
  }
  return 0;
}

int datatype_pack(const struct datatype *type, const void *buffer, size_t count, MPI_Comm comm,
                  char *packed)
{
  return layout_copy(PACK, type, buffer, count, comm, packed);
}

int datatype_unpack(const struct datatype *type, const char *packed, size_t count, MPI_Comm comm,
                    void *buffer)
{
  return layout_copy(UNPACK, type, buffer, count, comm, (char *)packed);
}

int datatype_unpack_bytes(const struct datatype *type, const char *packed, size_t bytes,
                          MPI_Comm comm, void *buffer)
{
  AUTO_FREE char *last = NULL;
  const size_t count = bytes / type->size, rest = bytes % type->size;
  TRY(datatype_unpack(type, packed, count, comm, buffer));
  if (!rest)
    return 0;
  buffer = datatype_displace(buffer, (MPI_Aint)count * type->extent);
  ALLOCATE(last, type->size);
  TRY(datatype_pack(type, buffer, 1, comm, last));
  memcpy(last, packed + bytes - rest, rest);
  return datatype_unpack(type, last, 1, comm, buffer);
}
