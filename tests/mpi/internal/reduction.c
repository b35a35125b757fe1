/* Which ops are accepted on which types, and what a user's op is shown. */
#include "support/harness.h"

#include "run/op/reduction.h"

#include <stdlib.h>
#include <string.h>

static int prepare(MPI_Op op, MPI_Datatype handle, struct reduction *reduction)
{
  struct datatype type;
  EXPECT_EQUAL(datatype_describe(handle, &type), 0);
  return reduction_prepare(op, &type, MPI_COMM_SELF, reduction);
}

static void ops_are_those_that_mpi_defines(void)
{
  const MPI_Op ops[] = {MPI_MAX,    MPI_MIN,    MPI_SUM,     MPI_PROD,  MPI_LAND,
                        MPI_LOR,    MPI_LXOR,   MPI_BAND,    MPI_BOR,   MPI_BXOR,
                        MPI_MAXLOC, MPI_MINLOC, MPI_REPLACE, MPI_NO_OP, MPI_OP_NULL};
  static const char integer[] = "++++++++++-----";
  static const char plain_integer[] = "++++---+++-----";
  static const char real[] = "++++-----------";
  static const char complex_number[] = "--++-----------";
  static const char logical[] = "----+++--------";
  static const char pair[] = "----------++---";
#define ROW(handle, defined, element)                                                              \
  {                                                                                                \
    handle, #handle, defined, ELEMENT_##element                                                    \
  }
  const struct {
    MPI_Datatype handle;
    const char *name, *defined;
    enum element element;
  } rows[] = {ROW(MPI_SIGNED_CHAR, integer, INT8),
              ROW(MPI_UNSIGNED_CHAR, integer, UINT8),
              ROW(MPI_SHORT, integer, INT16),
              ROW(MPI_UNSIGNED_SHORT, integer, UINT16),
              ROW(MPI_INT, integer, INT32),
              ROW(MPI_UNSIGNED, integer, UINT32),
              ROW(MPI_LONG_LONG, integer, INT64),
              ROW(MPI_UNSIGNED_LONG_LONG, integer, UINT64),
              ROW(MPI_INT8_T, integer, INT8),
              ROW(MPI_UINT64_T, integer, UINT64),
              ROW(MPI_COUNT, plain_integer, INT64),
              ROW(MPI_INTEGER, plain_integer, INT32),
              ROW(MPI_FLOAT, real, FLOAT),
              ROW(MPI_DOUBLE, real, DOUBLE),
              ROW(MPI_LONG_DOUBLE, real, LONG_DOUBLE),
              ROW(MPI_REAL, real, FLOAT),
              ROW(MPI_DOUBLE_PRECISION, real, DOUBLE),
              ROW(MPI_COMPLEX, complex_number, FLOAT_COMPLEX),
              ROW(MPI_C_DOUBLE_COMPLEX, complex_number, DOUBLE_COMPLEX),
              ROW(MPI_C_LONG_DOUBLE_COMPLEX, complex_number, LONG_DOUBLE_COMPLEX),
              ROW(MPI_C_BOOL, logical, UINT8),
              ROW(MPI_LOGICAL, logical, UINT32),
              ROW(MPI_BYTE, "-------+++-----", UINT8),
              ROW(MPI_CHAR, "---------------", UNKNOWN),
              ROW(MPI_SHORT_INT, pair, INT16_INT32),
              ROW(MPI_2INT, pair, INT32_INT32),
              ROW(MPI_FLOAT_INT, pair, FLOAT_INT32),
              ROW(MPI_DOUBLE_INT, pair, DOUBLE_INT32),
              ROW(MPI_LONG_DOUBLE_INT, pair, LONG_DOUBLE_INT32),
              ROW(MPI_2REAL, pair, FLOAT_FLOAT),
              ROW(MPI_2DOUBLE_PRECISION, pair, DOUBLE_DOUBLE),
              ROW(MPI_2INTEGER, pair, INT32_INT32)};
  for (int row = 0; row < COUNT_OF(rows); row++) {
    struct datatype type;
    if (datatype_describe(rows[row].handle, &type) != 0 || type.size == 0)
      continue; /* an MPI without Fortran */
    harness_note("%s", rows[row].name);
    EXPECT_EQUAL(type.element, rows[row].element);
    for (int op = 0; op < COUNT_OF(ops); op++) {
      struct reduction reduction;
      const bool defined = rows[row].defined[op] == '+';
      EXPECT_EQUAL(prepare(ops[op], rows[row].handle, &reduction), defined ? 0 : ERROR_OP);
      EXPECT(!defined || (reduction.kernel && reduction.commutative && !reduction.workspace_bytes));
    }
  }
}

static void only_integers_are_exact(void)
{
  struct reduction reduction;
  EXPECT(prepare(MPI_SUM, MPI_LONG, &reduction) == 0 && reduction.exact);
  EXPECT(prepare(MPI_SUM, MPI_DOUBLE, &reduction) == 0 && !reduction.exact);
  EXPECT(prepare(MPI_PROD, MPI_C_FLOAT_COMPLEX, &reduction) == 0 && !reduction.exact);
  EXPECT_EQUAL(prepare(MPI_BAND, MPI_DOUBLE, &reduction), ERROR_OP);
  EXPECT(strstr(error_message(), "MPI_BAND") && strstr(error_message(), "MPI_DOUBLE"));
}

static void predefined_ops_on_derived_types(void)
{
  struct reduction reduction;
  MPI_Datatype kind;
  MPI_Datatype vector;
  MPI_Datatype mixed;
  double values[] = {1, 2};
  MPI_Type_create_f90_real(15, MPI_UNDEFINED, &kind);
  MPI_Type_vector(2, 1, 3, kind, &vector);
  EXPECT_EQUAL(prepare(MPI_SUM, vector, &reduction), 0);
  EXPECT_EQUAL(reduction_apply(&reduction, values, (double[]){10, 20}, sizeof values, NULL, values),
               0);
  EXPECT(values[0] == 11 && values[1] == 22);
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT},
                         &mixed);
  EXPECT_EQUAL(prepare(MPI_SUM, mixed, &reduction), ERROR_OP);
  MPI_Type_free(&vector);
  MPI_Type_free(&mixed);
}

/* An element is two doubles, at `first` and `first + step`. */
static struct layout {
  MPI_Aint first, step, extent;
} layout;
static MPI_Datatype layout_handle;

static void op_subtract(void *in, void *inout, int *count, MPI_Datatype *handle)
{
  EXPECT(*handle == layout_handle);
  for (int i = 0; i < 2 * *count; i++) {
    const MPI_Aint offset = layout.first + i / 2 * layout.extent + i % 2 * layout.step;
    const double *left = (const double *)datatype_displace(in, offset);
    double *right = (double *)datatype_displace(inout, offset);
    EXPECT((uintptr_t)left % sizeof(double) == 0 && (uintptr_t)right % sizeof(double) == 0);
    *right = *left - *right;
  }
}

/* The result is written over the left operand (0), the right one (1) or neither (2). */
static void expect_differences(const struct reduction *reduction, int target, size_t misalignment)
{
  enum { DOUBLES = 2 * 5000 };
  char *workspace = aligned_alloc(64, reduction->workspace_bytes);
  char *operands[3];
  EXPECT(workspace);
  for (int side = 0; side < 3; side++) {
    operands[side] = malloc(DOUBLES * sizeof(double) + misalignment);
    EXPECT(operands[side]);
    for (int i = 0; i < DOUBLES; i++)
      memcpy(operands[side] + misalignment + i * sizeof(double), &(double){i * (5 - 2 * side)},
             sizeof(double));
  }
  EXPECT_EQUAL(reduction_apply(reduction, operands[0] + misalignment, operands[1] + misalignment,
                               DOUBLES * sizeof(double), workspace,
                               operands[target] + misalignment),
               0);
  for (int side = 0; side < 3; side++) {
    for (int i = 0; i < DOUBLES; i++) {
      double value = 0;
      memcpy(&value, operands[side] + misalignment + i * sizeof value, sizeof value);
      EXPECT_EQUAL(value, i * (side == target ? 2 : 5 - 2 * side));
    }
    free(operands[side]);
  }
  free(workspace);
}

static void user_ops_see_the_callers_layout(void)
{
  static const struct layout layouts[] = {{0, 8, 16},
                                          {0, 24, 40},
                                          {-72, 16, 32},
                                          {8, -8, 16},
                                          {0, 8, -16},
                                          {-8, 16, -48},
                                          {(MPI_Aint)1 << 40, 8, 16},
                                          {0, 800, 8},
                                          {0, 8, 1 << 30}};
  MPI_Op op;
  MPI_Op_create(op_subtract, 0, &op);
  for (int i = 0; i < COUNT_OF(layouts); i++) {
    struct reduction reduction;
    MPI_Datatype pair;
    layout = layouts[i];
    harness_note("layout %d", i);
    MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){layout.first, layout.first + layout.step},
                                   MPI_DOUBLE, &pair);
    MPI_Type_create_resized(pair, layout.first, layout.extent, &layout_handle);
    MPI_Type_commit(&layout_handle);
    EXPECT_EQUAL(prepare(op, layout_handle, &reduction), 0);
    EXPECT(!reduction.commutative && !reduction.exact && reduction.workspace_bytes < 80000);
    for (int target = 0; target < 3; target++)
      for (size_t misalignment = 0; misalignment < 6; misalignment += 3)
        expect_differences(&reduction, target, misalignment);
    MPI_Type_free(&pair);
    MPI_Type_free(&layout_handle);
  }
  MPI_Op_free(&op);
}

TESTS_MAIN(TEST(ops_are_those_that_mpi_defines), TEST(only_integers_are_exact),
           TEST(predefined_ops_on_derived_types), TEST(user_ops_see_the_callers_layout))
