/* The few calls of CUDA's driver API that staging needs, declared here so that building needs no
 * CUDA. */
#include "run/memory/device.h"

#include "base/error.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

enum { ATTRIBUTE_CONTEXT = 1, ATTRIBUTE_TYPE = 2, ATTRIBUTE_IS_MANAGED = 8, ATTRIBUTE_ORDINAL = 9 };
enum { TYPE_DEVICE = 2, STREAM_NON_BLOCKING = 1, REGISTER_PORTABLE = 1 };

static struct {
  int (*get_attributes)(unsigned count, const int *attributes, void **values, uint64_t address);
  int (*get_device)(int *device, int ordinal);
  int (*retain_context)(void **context, int device);
  int (*release_context)(int device);
  int (*push_context)(void *context);
  int (*pop_context)(void **context);
  int (*create_stream)(void **stream, unsigned flags);
  int (*destroy_stream)(void *stream);
  int (*synchronize)(void *stream);
  int (*copy)(uint64_t to, uint64_t from, size_t bytes, void *stream);
  int (*pin)(void *memory, size_t bytes, unsigned flags);
  int (*unpin)(void *memory);
} driver;

atomic_bool device_is_present;
static atomic_bool is_bound;

#define BIND(field, name) (driver.field = (__typeof__(driver.field))dlsym(library, name))

/* The library stays open, so that it cannot be unloaded. */
static void bind_driver(void)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  pthread_mutex_lock(&lock);
  if (library && !is_bound)
    is_bound = BIND(get_attributes, "cuPointerGetAttributes") && BIND(get_device, "cuDeviceGet") &&
               BIND(retain_context, "cuDevicePrimaryCtxRetain") &&
               BIND(release_context, "cuDevicePrimaryCtxRelease_v2") &&
               BIND(push_context, "cuCtxPushCurrent_v2") &&
               BIND(pop_context, "cuCtxPopCurrent_v2") && BIND(create_stream, "cuStreamCreate") &&
               BIND(destroy_stream, "cuStreamDestroy_v2") &&
               BIND(synchronize, "cuStreamSynchronize") && BIND(copy, "cuMemcpyAsync") &&
               BIND(pin, "cuMemHostRegister_v2") && BIND(unpin, "cuMemHostUnregister");
  pthread_mutex_unlock(&lock);
}

static int count_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
  (void)size;
  *(unsigned long long *)loads = object->dlpi_adds;
  return 1;
}

/* A program may load the driver at any time. Looking for it by name takes microseconds, so that is
 * done only after some library has been loaded. */
static bool has_driver(void)
{
  static atomic_ullong known_loads;
  unsigned long long loads = 0;
  if (is_bound)
    return true;
  dl_iterate_phdr(count_loads, &loads);
  if (loads != known_loads) {
    bind_driver();
    known_loads = loads;
  }
  return is_bound;
}

void device_look_for(void)
{
  static atomic_bool has_looked;
  if (has_driver() ||
      (!has_looked && (!access("/dev/nvidiactl", F_OK) || !access("/dev/dxg", F_OK))))
    device_is_present = true;
  has_looked = true;
}

/* That call needs no context, fails before the program has initialised the driver, and gives zeros
 * for ordinary memory. */
static bool is_on_device(const void *address)
{
  static const int attributes[] = {ATTRIBUTE_TYPE, ATTRIBUTE_IS_MANAGED};
  unsigned type = 0, is_managed = 0;
  void *values[] = {&type, &is_managed};
  return !driver.get_attributes(COUNT_OF(attributes), attributes, values, (uintptr_t)address) &&
         (type == TYPE_DEVICE || is_managed);
}

const void *device_claims(const void *first, const void *second)
{
  if (!has_driver())
    return NULL;
  return first && is_on_device(first) ? first : second && is_on_device(second) ? second : NULL;
}

static int check(int result, const char *what)
{
  REQUIRE(!result, ERROR_BUFFER, "CUDA's driver cannot %s: error %d", what, result);
  return 0;
}

static int leave_context(int result)
{
  void *context = NULL;
  (void)driver.pop_context(&context);
  return result;
}

#define IN_CONTEXT(queue, call)                                                                    \
  __extension__({                                                                                  \
    const int refusal = driver.push_context((queue)->context);                                     \
    refusal ? refusal : leave_context(call);                                                       \
  })

/* Memory from a pool belongs to a device and to no context. */
int device_queue_open(const void *address, struct device_queue *queue)
{
  static const int attributes[] = {ATTRIBUTE_CONTEXT, ATTRIBUTE_ORDINAL};
  int ordinal = 0;
  void *values[] = {(void *)&queue->context, &ordinal};
  TRY(check(driver.get_attributes(COUNT_OF(attributes), attributes, values, (uintptr_t)address),
            "describe a buffer"));
  if (!queue->context) {
    TRY(check(driver.get_device(&queue->device, ordinal), "find a buffer's device"));
    TRY(check(driver.retain_context(&queue->context, queue->device), "give a device's context"));
    queue->retains_context = true;
  }
  return check(IN_CONTEXT(queue, driver.create_stream(&queue->stream, STREAM_NON_BLOCKING)),
               "create a stream");
}

void device_queue_close(struct device_queue *queue)
{
  if (queue->stream) {
    (void)IN_CONTEXT(queue, driver.synchronize(queue->stream));
    (void)IN_CONTEXT(queue, driver.destroy_stream(queue->stream));
  }
  if (queue->retains_context)
    (void)driver.release_context(queue->device);
  *queue = (struct device_queue){0};
}

int device_copy(const struct device_queue *queue, void *to, const void *from, size_t bytes)
{
  return check(IN_CONTEXT(queue, driver.copy((uintptr_t)to, (uintptr_t)from, bytes, queue->stream)),
               "copy a buffer");
}

int device_wait(const struct device_queue *queue)
{
  return check(IN_CONTEXT(queue, driver.synchronize(queue->stream)), "finish copying a buffer");
}

void device_pin(const struct device_queue *queue, void *memory, size_t bytes)
{
  (void)IN_CONTEXT(queue, driver.pin(memory, bytes, REGISTER_PORTABLE));
}

void device_unpin(const struct device_queue *queue, void *memory)
{
  (void)IN_CONTEXT(queue, driver.unpin(memory));
}
