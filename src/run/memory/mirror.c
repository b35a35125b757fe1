#include "run/memory/mirror.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { PINNED_LEAST = 64 << 10, PINNED_MOST = 256 << 20, PAGE_BYTES = 4096 };

/* Pinning takes longer than a call, so the process keeps what it has pinned. It lets go of it only
 * inside a later call, since between calls the program may destroy its contexts. */
struct mirror_memory {
  struct mirror_memory *next;
  char *bytes;
  size_t capacity;
};

static struct mirror_memory *idle;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* One that is large enough, or else any. */
static struct mirror_memory *take_idle(size_t bytes)
{
  pthread_mutex_lock(&lock);
  struct mirror_memory **link = &idle;
  while (*link && (*link)->capacity < bytes && (*link)->next)
    link = &(*link)->next;
  struct mirror_memory *memory = *link;
  if (memory)
    *link = memory->next;
  pthread_mutex_unlock(&lock);
  return memory;
}

static int grow(const void *on_device, size_t bytes, struct mirror_memory *memory)
{
  AUTO(device_queue_close) struct device_queue queue = {0};
  TRY(device_queue_open(on_device, &queue));
  if (memory->bytes)
    device_unpin(&queue, memory->bytes);
  free(memory->bytes);
  bytes = bytes > PINNED_MOST ? round_up(bytes, PAGE_BYTES)
                              : (size_t)2 << floor_log2(GREATER(bytes, PINNED_LEAST) - 1);
  memory->bytes = aligned_alloc(PAGE_BYTES, bytes);
  memory->capacity = memory->bytes ? bytes : 0;
  REQUIRE(memory->bytes, ERROR_NO_MEM, "no host memory to stage %zu bytes of a device's", bytes);
  if (bytes <= PINNED_MOST)
    device_pin(&queue, memory->bytes, bytes);
  return 0;
}

int mirror_create(uintptr_t low, uintptr_t high, struct mirror *mirror)
{
  low -= low % _Alignof(max_align_t); /* which keeps the elements aligned */
  mirror->memory = high - low <= PINNED_MOST ? take_idle(high - low) : NULL;
  if (!mirror->memory)
    ALLOCATE(mirror->memory, 1);
  if (mirror->memory->capacity < high - low)
    TRY(grow(mirror->on_device, high - low, mirror->memory));
  mirror->shift = (MPI_Aint)((uintptr_t)mirror->memory->bytes - low);
  return 0;
}

void mirror_destroy(struct mirror *mirror)
{
  struct mirror_memory *memory = mirror->memory;
  device_queue_close(&mirror->queue);
  *mirror = (struct mirror){0};
  if (memory && memory->capacity > PINNED_MOST) {
    free(memory->bytes);
    free(memory);
  } else if (memory) {
    pthread_mutex_lock(&lock);
    memory->next = idle;
    idle = memory;
    pthread_mutex_unlock(&lock);
  }
}

int mirror_copy(const struct mirror *mirror, enum mirror_way way, char *here, size_t bytes)
{
  char *there = datatype_displace(here, -mirror->shift);
  return !bytes                ? 0
         : way == MIRROR_FETCH ? device_copy(&mirror->queue, here, there, bytes)
                               : device_copy(&mirror->queue, there, here, bytes);
}

void elements_bound(size_t count, const struct datatype *type, MPI_Aint *low, MPI_Aint *high)
{
  const MPI_Aint across = (MPI_Aint)(count - 1) * type->extent;
  *low = type->true_lb + LESSER(across, 0);
  *high = type->true_lb + type->true_extent + GREATER(across, 0);
}

/* Unpacking ones over zeros shows which bytes the type has. */
int mirror_copy_elements(const struct mirror *mirror, enum mirror_way way, char *here, size_t count,
                         const struct datatype *type, MPI_Comm comm)
{
  AUTO_FREE char *ones = NULL, *mask = NULL;
  MPI_Aint low = 0, high = 0;
  if (type->dense || !count || !type->size)
    return mirror_copy(mirror, way, datatype_displace(here, type->true_lb), count * type->size);
  elements_bound(count, type, &low, &high);
  ALLOCATE(ones, count * type->size);
  ALLOCATE(mask, high - low + 1);
  memset(ones, 1, count * type->size);
  TRY(datatype_unpack(type, ones, count, comm, datatype_displace(mask, -low)));
  for (const char *run = mask; (run = memchr(run, 1, (size_t)(mask + (high - low) - run)));) {
    const size_t bytes = strlen(run);
    TRY(mirror_copy(mirror, way, datatype_displace(here, low + (run - mask)), bytes));
    run += bytes;
  }
  return 0;
}
