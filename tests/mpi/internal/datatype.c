/* Describing, packing and holding datatypes, against layouts that are written out by hand. */
#include "support/harness.h"

#include "run/datatype/datatype.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 1024, MIDDLE = ROOM / 2, COUNT = 3 };

/* Takes over a type whose ints lie at these indexes. Checks its density, and both copies. */
static void expect_layout(MPI_Datatype handle, bool dense, const int indexes[], int length)
{
  int source[ROOM];
  int target[ROOM] = {0};
  int expected[ROOM] = {0};
  int packed[ROOM];
  struct datatype type;
  struct datatype basic;
  for (int i = 0; i < ROOM; i++)
    source[i] = i + 1;
  MPI_Type_commit(&handle);
  EXPECT_EQUAL(datatype_describe(handle, &type), 0);
  EXPECT_EQUAL(type.size, length * sizeof(int));
  EXPECT_EQUAL(type.dense, dense);
  EXPECT(!type.predefined);
  EXPECT_EQUAL(datatype_find_basic(&type, &basic), 0);
  EXPECT(basic.handle == MPI_INT);

  EXPECT_EQUAL(datatype_pack(&type, source + MIDDLE, COUNT, MPI_COMM_SELF, (char *)packed), 0);
  for (int i = 0; i < COUNT * length; i++) {
    const int at =
        MIDDLE + i / length * (int)(type.extent / (MPI_Aint)sizeof(int)) + indexes[i % length];
    EXPECT_EQUAL(packed[i], source[at]);
    expected[at] = source[at];
  }
  EXPECT_EQUAL(datatype_unpack(&type, (char *)packed, COUNT, MPI_COMM_SELF, target + MIDDLE), 0);
  EXPECT(memcmp(target, expected, sizeof target) == 0);
  MPI_Type_free(&handle);
}

#define INTS(...) ((int[]){__VA_ARGS__})
#define BYTES(...) ((MPI_Aint[]){__VA_ARGS__})
#define TYPES(...) ((MPI_Datatype[]){__VA_ARGS__})

/* `constructor` makes `made`. */
#define LAYOUT(constructor, dense, ...)                                                            \
  do {                                                                                             \
    MPI_Datatype made = MPI_DATATYPE_NULL;                                                         \
    harness_note("%s", #constructor);                                                              \
    (constructor);                                                                                 \
    expect_layout(made, dense, INTS(__VA_ARGS__), COUNT_OF(INTS(__VA_ARGS__)));                    \
  } while (0)

static void each_constructor(void)
{
  LAYOUT(MPI_Type_dup(MPI_INT, &made), true, 0);
  LAYOUT(MPI_Type_contiguous(3, MPI_INT, &made), true, 0, 1, 2);
  LAYOUT(MPI_Type_vector(2, 2, 2, MPI_INT, &made), true, 0, 1, 2, 3);
  LAYOUT(MPI_Type_vector(2, 1, 2, MPI_INT, &made), false, 0, 2);
  LAYOUT(MPI_Type_vector(2, 2, -2, MPI_INT, &made), false, 0, 1, -2, -1);
  LAYOUT(MPI_Type_vector(1, 2, -5, MPI_INT, &made), true, 0, 1);
  LAYOUT(MPI_Type_create_hvector(2, 1, 4, MPI_INT, &made), true, 0, 1);
  LAYOUT(MPI_Type_create_hvector(2, 1, -4, MPI_INT, &made), false, 0, -1);
  LAYOUT(MPI_Type_indexed(3, INTS(2, 0, 1), INTS(5, 6, 7), MPI_INT, &made), true, 5, 6, 7);
  LAYOUT(MPI_Type_indexed(2, INTS(2, 1), INTS(1, 0), MPI_INT, &made), false, 1, 2, 0);
  LAYOUT(MPI_Type_indexed(3, INTS(1, 1, 1), INTS(0, 0, 2), MPI_INT, &made), false, 0, 0, 2);
  LAYOUT(MPI_Type_create_hindexed(2, INTS(1, 2), BYTES(-8, -4), MPI_INT, &made), true, -2, -1, 0);
  LAYOUT(MPI_Type_create_indexed_block(2, 2, INTS(0, 2), MPI_INT, &made), true, 0, 1, 2, 3);
  LAYOUT(MPI_Type_create_indexed_block(4, 1, INTS(0, 2, 1, 3), MPI_INT, &made), false, 0, 2, 1, 3);
  LAYOUT(MPI_Type_create_hindexed_block(2, 1, BYTES(4, 8), MPI_INT, &made), true, 1, 2);
  LAYOUT(MPI_Type_create_hindexed_block(2, 1, BYTES(8, 4), MPI_INT, &made), false, 2, 1);
  LAYOUT(MPI_Type_create_struct(2, INTS(1, 2), BYTES(0, 4), TYPES(MPI_INT, MPI_INT), &made), true,
         0, 1, 2);
  LAYOUT(MPI_Type_create_struct(2, INTS(1, 1), BYTES(4, 0), TYPES(MPI_INT, MPI_INT), &made), false,
         1, 0);
  LAYOUT(MPI_Type_create_resized(MPI_INT, -4, 4, &made), true, 0);
  LAYOUT(MPI_Type_create_resized(MPI_INT, 0, 8, &made), false, 0);
  LAYOUT(MPI_Type_create_resized(MPI_INT, 0, -4, &made), false, 0);
  LAYOUT(
      MPI_Type_create_subarray(2, INTS(2, 2), INTS(2, 2), INTS(0, 0), MPI_ORDER_C, MPI_INT, &made),
      true, 0, 1, 2, 3);
  LAYOUT(
      MPI_Type_create_subarray(2, INTS(2, 2), INTS(1, 2), INTS(1, 0), MPI_ORDER_C, MPI_INT, &made),
      false, 2, 3);
#if MPI_VERSION >= 4
  LAYOUT(MPI_Type_contiguous_c(2, MPI_INT, &made), true, 0, 1);
  LAYOUT(MPI_Type_vector_c(2, 1, -1, MPI_INT, &made), false, 0, -1);
  LAYOUT(MPI_Type_indexed_c(2, (MPI_Count[]){1, 2}, (MPI_Count[]){3, 4}, MPI_INT, &made), true, 3,
         4, 5);
#endif
}

static void nested_constructors(void)
{
  MPI_Datatype swapped;
  MPI_Datatype spaced;
  MPI_Datatype backwards;
  MPI_Datatype inner;
  MPI_Type_create_indexed_block(2, 1, INTS(1, 0), MPI_INT, &swapped);
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_create_resized(MPI_INT, 0, -4, &backwards);
  LAYOUT(MPI_Type_contiguous(2, swapped, &made), false, 1, 0, 3, 2);
  LAYOUT(MPI_Type_create_struct(2, INTS(1, 1), BYTES(0, 4), TYPES(MPI_INT, swapped), &made), false,
         0, 2, 1);
  LAYOUT(MPI_Type_create_resized(spaced, 0, 4, &made), true, 0);

  /* Two interleaved columns fill their extent, but not in order. */
  MPI_Type_create_hvector(2, 2, 4, spaced, &inner);
  LAYOUT(MPI_Type_create_resized(inner, 0, 16, &made), false, 0, 2, 1, 3);
  MPI_Type_free(&inner);
  MPI_Type_create_hindexed_block(2, 1, BYTES(0, 4), backwards, &inner);
  LAYOUT(MPI_Type_create_resized(inner, 0, 8, &made), true, 0, 1);
  MPI_Type_free(&inner);
  MPI_Type_free(&swapped);
  MPI_Type_free(&spaced);
  MPI_Type_free(&backwards);
}

static void long_lists_of_blocks(void)
{
  int indexes[100];
  for (int swap = 0; swap < 2; swap++) {
    MPI_Datatype made;
    for (int i = 0; i < COUNT_OF(indexes); i++)
      indexes[i] = swap && (i == 96 || i == 97) ? i ^ 1 : i;
    MPI_Type_create_indexed_block(COUNT_OF(indexes), 1, indexes, MPI_INT, &made);
    expect_layout(made, !swap, indexes, COUNT_OF(indexes));
  }
}

static void predefined_types(void)
{
  struct datatype type;
  EXPECT_EQUAL(datatype_describe(MPI_DATATYPE_NULL, &type), ERROR_TYPE);
  EXPECT_EQUAL(datatype_describe(MPI_DOUBLE, &type), 0);
  EXPECT(type.predefined && type.dense && type.size == sizeof(double) && type.true_lb == 0);

  const struct {
    short value;
    int index;
  } pairs[] = {{1, 2}, {3, 4}};
  char packed[12];
  int index = 0;
  EXPECT_EQUAL(datatype_describe(MPI_SHORT_INT, &type), 0);
  EXPECT(type.predefined && !type.dense && type.size == 6);
  EXPECT_EQUAL(datatype_pack(&type, pairs, 2, MPI_COMM_SELF, packed), 0);
  memcpy(&index, packed + 8, sizeof index);
  EXPECT_EQUAL(index, 4);

  MPI_Datatype hold = MPI_INT;
  EXPECT_EQUAL(datatype_hold(&type, &hold), 0);
  EXPECT(hold == MPI_DATATYPE_NULL);
}

static void addresses_from_bottom(void)
{
  static int far = 5;
  int near = 7;
  int packed[2] = {0};
  MPI_Aint addresses[2];
  MPI_Datatype handle;
  struct datatype type;
  MPI_Get_address(&near, &addresses[0]);
  MPI_Get_address(&far, &addresses[1]);
  MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &handle);
  MPI_Type_commit(&handle);
  EXPECT_EQUAL(datatype_describe(handle, &type), 0);
  EXPECT_EQUAL(datatype_pack(&type, MPI_BOTTOM, 1, MPI_COMM_SELF, (char *)packed), 0);
  EXPECT(packed[0] == 7 && packed[1] == 5);
  EXPECT_EQUAL(datatype_unpack(&type, (char *)INTS(8, 9), 1, MPI_COMM_SELF, MPI_BOTTOM), 0);
  EXPECT(near == 8 && far == 9);
  MPI_Type_free(&handle);
}

static int refuse_copy(MPI_Datatype type, int key, void *state, void *in, void *out, int *keep)
{
  (void)type, (void)key, (void)state, (void)in, (void)out, (void)keep;
  harness_fail(__FILE__, __LINE__, "an attribute was copied");
}

static void a_held_type_outlives_its_handle(void)
{
  MPI_Datatype inner;
  MPI_Datatype handle;
  MPI_Datatype hold;
  MPI_Datatype usurper;
  struct datatype type;
  int key = 0;
  int packed[2] = {0};
  MPI_Type_create_keyval(refuse_copy, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
  MPI_Type_vector(2, 1, -1, MPI_INT, &inner);
  MPI_Type_contiguous(1, inner, &handle);
  MPI_Type_commit(&handle);
  MPI_Type_set_attr(inner, key, &key);
  MPI_Type_set_attr(handle, key, &key);
  EXPECT_EQUAL(datatype_describe(handle, &type), 0);
  EXPECT_EQUAL(datatype_hold(&type, &hold), 0);
  MPI_Type_free(&handle);
  MPI_Type_free(&inner);
  MPI_Type_vector(2, 1, 2, MPI_INT, &usurper);
  MPI_Type_commit(&usurper);
  EXPECT_EQUAL(datatype_pack(&type, INTS(1, 2, 3, 4) + 1, 1, MPI_COMM_SELF, (char *)packed), 0);
  EXPECT(packed[0] == 2 && packed[1] == 1);
  MPI_Type_free(&usurper);
  MPI_Type_free(&hold);
  MPI_Type_free_keyval(&key);
}

/* Each of `count` elements is two runs of longs with one long between them. */
static void expect_huge_copies(int run, size_t count)
{
  const size_t words = 2 * (size_t)run;
  long long *buffer = malloc(count * (words + 1) * sizeof *buffer);
  long long *packed = malloc(count * words * sizeof *packed);
  MPI_Datatype handle;
  struct datatype type;
  EXPECT(buffer && packed);
  MPI_Type_vector(2, run, run + 1, MPI_LONG_LONG, &handle);
  MPI_Type_commit(&handle);
  EXPECT_EQUAL(datatype_describe(handle, &type), 0);
  EXPECT(count * type.size > INT_MAX);
  for (size_t i = 0; i < count * (words + 1); i++)
    buffer[i] = (long long)i;
  EXPECT_EQUAL(datatype_pack(&type, buffer, count, MPI_COMM_SELF, (char *)packed), 0);
  for (size_t i = 0; i < count * words; i++) {
    EXPECT(packed[i] == (long long)(i + i / words + i % words / (size_t)run));
    packed[i] = -packed[i];
  }
  EXPECT_EQUAL(datatype_unpack(&type, (char *)packed, count, MPI_COMM_SELF, buffer), 0);
  for (size_t i = 0; i < count * (words + 1); i++)
    EXPECT(buffer[i] == (i % (words + 1) == (size_t)run ? (long long)i : -(long long)i));
  MPI_Type_free(&handle);
  free(buffer);
  free(packed);
}

static void totals_beyond_2_gib(void)
{
  expect_huge_copies(1000, 140000);
}

static void elements_beyond_2_gib(void)
{
  expect_huge_copies(140000000, 1);
}

TESTS_MAIN(TEST(each_constructor), TEST(nested_constructors), TEST(long_lists_of_blocks),
           TEST(predefined_types), TEST(addresses_from_bottom),
           TEST(a_held_type_outlives_its_handle), TEST_ON_REQUEST(totals_beyond_2_gib),
           TEST_ON_REQUEST(elements_beyond_2_gib))
