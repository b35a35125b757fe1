#include "run/datatype/basic.h"

#include "base/error.h"
#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
  OPS_ORDER = 1 << KERNEL_MAX | 1 << KERNEL_MIN,
  OPS_ARITHMETIC = 1 << KERNEL_SUM | 1 << KERNEL_PROD,
  OPS_LOGICAL = 1 << KERNEL_LAND | 1 << KERNEL_LOR | 1 << KERNEL_LXOR,
  OPS_BITWISE = 1 << KERNEL_BAND | 1 << KERNEL_BOR | 1 << KERNEL_BXOR,
  OPS_LOCATION = 1 << KERNEL_MAXLOC | 1 << KERNEL_MINLOC,
  OPS_INTEGER = OPS_ORDER | OPS_ARITHMETIC | OPS_BITWISE
};

/* Types that share their ops. Each member is whichever of the `elements` has its size. */
struct family {
  unsigned short ops;
  bool integral;
  enum element elements[4];
};

#define SIGNED_ELEMENTS ELEMENT_INT8, ELEMENT_INT16, ELEMENT_INT32, ELEMENT_INT64
#define UNSIGNED_ELEMENTS ELEMENT_UINT8, ELEMENT_UINT16, ELEMENT_UINT32, ELEMENT_UINT64

static const struct family opaque = {0, true, {ELEMENT_UNKNOWN}};
static const struct family byte = {OPS_BITWISE, true, {ELEMENT_UINT8}};
static const struct family logical = {OPS_LOGICAL, true, {UNSIGNED_ELEMENTS}};
static const struct family integer = {OPS_INTEGER, true, {SIGNED_ELEMENTS}};
static const struct family c_signed = {OPS_INTEGER | OPS_LOGICAL, true, {SIGNED_ELEMENTS}};
static const struct family c_unsigned = {OPS_INTEGER | OPS_LOGICAL, true, {UNSIGNED_ELEMENTS}};
static const struct family c_real = {
    OPS_ORDER | OPS_ARITHMETIC, false, {ELEMENT_FLOAT, ELEMENT_DOUBLE, ELEMENT_LONG_DOUBLE}};
static const struct family c_complex = {
    OPS_ARITHMETIC,
    false,
    {ELEMENT_FLOAT_COMPLEX, ELEMENT_DOUBLE_COMPLEX, ELEMENT_LONG_DOUBLE_COMPLEX}};
static const struct family integer_and_int = {
    OPS_LOCATION, true, {ELEMENT_INT16_INT32, ELEMENT_INT32_INT32, ELEMENT_INT64_INT32}};
static const struct family real_and_int = {
    OPS_LOCATION, false, {ELEMENT_FLOAT_INT32, ELEMENT_DOUBLE_INT32, ELEMENT_LONG_DOUBLE_INT32}};

/* A Fortran real of 16 bytes may be C's long double or a quadruple, so only MPI can reduce it. */
static const struct family fortran_real = {
    OPS_ORDER | OPS_ARITHMETIC, false, {ELEMENT_FLOAT, ELEMENT_DOUBLE}};
static const struct family fortran_complex = {
    OPS_ARITHMETIC, false, {ELEMENT_FLOAT_COMPLEX, ELEMENT_DOUBLE_COMPLEX}};
static const struct family two_integers = {
    OPS_LOCATION, true, {ELEMENT_INT32_INT32, ELEMENT_INT64_INT64}};
static const struct family two_reals = {
    OPS_LOCATION, false, {ELEMENT_FLOAT_FLOAT, ELEMENT_DOUBLE_DOUBLE}};

#ifdef REMAP_SIMGRID
/* SimGrid counts a pair's padding in its size, which then tells nothing. */
static const struct family padded_pair = {OPS_LOCATION, false, {ELEMENT_UNKNOWN}};
#define PAIR(family) ((void)(family), &padded_pair)
#else
#define PAIR(family) (&(family))
#endif

enum { BUCKET_BITS = 8, BUCKET_COUNT = 1 << BUCKET_BITS };

/* An open-addressed table, written once. A bucket is in use if it is marked predefined. */
static struct datatype buckets[BUCKET_COUNT];
static atomic_bool buckets_ready;

static struct datatype *bucket_find(MPI_Datatype handle)
{
  size_t bucket = (size_t)((uint64_t)(uintptr_t)handle * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS));
  while (buckets[bucket].predefined && buckets[bucket].handle != handle)
    bucket = (bucket + 1) % BUCKET_COUNT;
  return &buckets[bucket];
}

static void family_join(const struct family *family, struct datatype *type)
{
  type->predefined = true;
  type->dense = type->extent == (MPI_Aint)type->size && type->true_extent == type->extent;
  type->integral = family->integral;
  type->ops = family->ops;
  for (int i = 0; i < COUNT_OF(family->elements) && type->element == ELEMENT_UNKNOWN; i++)
    if (kernel_element_size(family->elements[i]) == type->size)
      type->element = family->elements[i];
}

static void buckets_add(const struct family *family, const MPI_Datatype handles[], int count)
{
  for (int i = 0; i < count; i++) {
    struct datatype type;
    if (datatype_measure(handles[i], &type))
      continue;
    family_join(family, &type);
    struct datatype *bucket = bucket_find(handles[i]);
    if (!bucket->predefined)
      *bucket = type;
  }
}

#define ADD(family, ...)                                                                           \
  buckets_add(family, (const MPI_Datatype[]){__VA_ARGS__},                                         \
              (int)(sizeof((const MPI_Datatype[]){__VA_ARGS__}) / sizeof(MPI_Datatype)))

static bool is_among(MPI_Datatype handle, const MPI_Datatype handles[])
{
  for (; *handles; handles++)
    if (*handles == handle)
      return true;
  return false;
}

#define FIND(family, ...)                                                                          \
  do {                                                                                             \
    if (is_among(handle, (const MPI_Datatype[]){__VA_ARGS__, 0}))                                  \
      return family;                                                                               \
  } while (0)

/* A build of MPI may lack these, and abort if it is asked about one. */
static const struct family *find_rare_family(MPI_Datatype handle)
{
  FIND(&c_real, MPI_LONG_DOUBLE);
  FIND(&logical, MPI_C_BOOL, MPI_CXX_BOOL);
  FIND(&c_complex, MPI_C_COMPLEX, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX,
       MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX,
       MPI_CXX_LONG_DOUBLE_COMPLEX);
  FIND(PAIR(real_and_int), MPI_LONG_DOUBLE_INT);
  FIND(&integer, MPI_INTEGER);
  FIND(&fortran_real, MPI_REAL, MPI_DOUBLE_PRECISION);
  FIND(&fortran_complex, MPI_COMPLEX, MPI_DOUBLE_COMPLEX);
  FIND(&logical, MPI_LOGICAL);
  FIND(&two_integers, MPI_2INTEGER);
  FIND(&two_reals, MPI_2REAL, MPI_2DOUBLE_PRECISION);
#ifdef MPI_INTEGER8
  FIND(&integer, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8);
#endif
#ifdef MPI_INTEGER16
  FIND(&integer, MPI_INTEGER16);
#endif
#ifdef MPI_REAL8
  FIND(&fortran_real, MPI_REAL4, MPI_REAL8);
  FIND(&fortran_complex, MPI_COMPLEX8, MPI_COMPLEX16);
#endif
#ifdef MPI_REAL16
  FIND(&fortran_real, MPI_REAL16);
#endif
#ifdef MPI_COMPLEX32
  FIND(&fortran_complex, MPI_COMPLEX32);
#endif
#ifdef MPI_LOGICAL8
  FIND(&logical, MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8);
#endif
  return &opaque;
}

static void buckets_fill(void)
{
  ADD(&c_real, MPI_DOUBLE, MPI_FLOAT);
  ADD(&c_signed, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_SIGNED_CHAR, MPI_INT8_T,
      MPI_INT16_T, MPI_INT32_T, MPI_INT64_T);
  ADD(&byte, MPI_BYTE);
  ADD(&opaque, MPI_CHAR, MPI_WCHAR, MPI_PACKED);
  ADD(&c_unsigned, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT,
      MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T);
  ADD(&integer, MPI_AINT, MPI_OFFSET, MPI_COUNT);
  ADD(PAIR(integer_and_int), MPI_2INT, MPI_SHORT_INT, MPI_LONG_INT);
  ADD(PAIR(real_and_int), MPI_FLOAT_INT, MPI_DOUBLE_INT);
  atomic_store_explicit(&buckets_ready, true, memory_order_release);
}

const struct datatype *datatype_find_named(MPI_Datatype handle)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!atomic_load_explicit(&buckets_ready, memory_order_acquire))
    pthread_once(&once, buckets_fill);
  const struct datatype *bucket = bucket_find(handle);
  return bucket->predefined ? bucket : NULL;
}

int datatype_measure(MPI_Datatype handle, struct datatype *type)
{
  MPI_Count size = 0;
  MPI_Aint lb = 0;
  *type = (struct datatype){.handle = handle};
  REQUIRE(PMPI_Type_size_x(handle, &size) == MPI_SUCCESS && size >= 0 &&
              PMPI_Type_get_extent(handle, &lb, &type->extent) == MPI_SUCCESS &&
              PMPI_Type_get_true_extent(handle, &type->true_lb, &type->true_extent) == MPI_SUCCESS,
          ERROR_TYPE, "the datatype is not valid");
  type->size = (size_t)size;
  if (size == 0) /* Open MPI gives an empty type the bounds of an empty set: the extreme values. */
    type->true_lb = type->true_extent = 0;
  return 0;
}

void datatype_classify(int combiner, struct datatype *type)
{
  if (combiner == MPI_COMBINER_NAMED)
    family_join(find_rare_family(type->handle), type);
  else if (combiner == MPI_COMBINER_F90_INTEGER)
    family_join(&integer, type);
  else if (combiner == MPI_COMBINER_F90_REAL)
    family_join(&fortran_real, type);
  else if (combiner == MPI_COMBINER_F90_COMPLEX)
    family_join(&fortran_complex, type);
}
