#include "run/op/reduction.h"

#include "base/error.h"
#include "base/numbers.h"

#include <limits.h>
#include <stdlib.h>

enum { PORTION_BYTES = 32 * 1024, MARGIN_LIMIT = 1024, ALIGNMENT = 64 };

#define OP(name) [KERNEL_##name] = {MPI_##name, "MPI_" #name}
static const struct {
  MPI_Op handle;
  const char *name;
} ops[KERNEL_OP_COUNT] = {OP(SUM),  OP(MAX),  OP(MIN), OP(PROD), OP(LAND),   OP(LOR),
                          OP(LXOR), OP(BAND), OP(BOR), OP(BXOR), OP(MAXLOC), OP(MINLOC)};

static size_t type_stride(const struct datatype *type)
{
  return (size_t)llabs(type->extent);
}

/* An op may assign whole structures, and so touch padding beyond the true extent. */
static size_t type_margin(const struct datatype *type)
{
  return round_up(LESSER(type_stride(type), (size_t)MARGIN_LIMIT), ALIGNMENT);
}

static void set_portion(size_t portion, struct reduction *reduction)
{
  const struct datatype *type = &reduction->type;
  const size_t span = (size_t)type->true_extent + (portion - 1) * type_stride(type);
  reduction->portion = portion;
  reduction->workspace_bytes = 2 * round_up(span + 2 * type_margin(type) + ALIGNMENT, ALIGNMENT);
}

static int reduction_leave_to_mpi(MPI_Op op, const struct datatype *type, MPI_Comm comm,
                                  struct reduction *reduction)
{
  const size_t stride = type_stride(type);
  /* Elements that interleave could overlap at a count that the caller never used. */
  const bool apart = stride > 0 && stride >= (size_t)type->true_extent;
  reduction->kernel = NULL;
  reduction->unit = type->size;
  reduction->op = op;
  reduction->comm = comm;
  reduction->type = *type;
  set_portion(apart ? GREATER(PORTION_BYTES / stride, 1) : 1, reduction);
  return 0;
}

static int reduction_refuse(enum kernel_op op, const struct datatype *basic)
{
  char name[MPI_MAX_OBJECT_NAME] = "";
  int length = 0;
  PMPI_Type_get_name(basic->handle, name, &length);
  return FAILURE(ERROR_OP, "MPI does not define %s on %s", ops[op].name,
                 *name ? name : "this datatype");
}

static int reduction_prepare_basic(enum kernel_op op, const struct datatype *basic, MPI_Comm comm,
                                   struct reduction *reduction)
{
  if (!(basic->ops >> op & 1))
    return reduction_refuse(op, basic);
  reduction->commutative = true;
  reduction->exact = basic->integral;
  reduction->unit = basic->size;
  reduction->type = *basic;
  reduction->workspace_bytes = 0;
  reduction->kernel = kernel_find(op, basic->element, kernel_best_level());
  return reduction->kernel ? 0 : reduction_leave_to_mpi(ops[op].handle, basic, comm, reduction);
}

/* Packed, a type that is made of one predefined type is an array of that. */
static int reduction_prepare_derived(enum kernel_op op, const struct datatype *type, MPI_Comm comm,
                                     struct reduction *reduction)
{
  struct datatype basic;
  if (type->size == 0) {
    reduction->commutative = reduction->exact = true;
    return reduction_leave_to_mpi(ops[op].handle, type, comm, reduction);
  }
  const int error = datatype_find_basic(type, &basic);
  REQUIRE(error != ERROR_TYPE, ERROR_OP, "cannot apply %s: %s", ops[op].name, error_message());
  return error ? error : reduction_prepare_basic(op, &basic, comm, reduction);
}

int reduction_prepare(MPI_Op op, const struct datatype *type, MPI_Comm comm,
                      struct reduction *reduction)
{
  reduction->user_op = false;
  for (int known = 0; known < KERNEL_OP_COUNT; known++)
    if (op == ops[known].handle)
      return type->predefined ? reduction_prepare_basic(known, type, comm, reduction)
                              : reduction_prepare_derived(known, type, comm, reduction);

  int commutative = 0;
  REQUIRE(op != MPI_OP_NULL && op, ERROR_OP, "the op is MPI_OP_NULL");
  REQUIRE(op != MPI_REPLACE && op != MPI_NO_OP, ERROR_OP, "%s is for one-sided calls only",
          op == MPI_REPLACE ? "MPI_REPLACE" : "MPI_NO_OP");
  REQUIRE(PMPI_Op_commutative(op, &commutative) == MPI_SUCCESS, ERROR_OP, "the op is not valid");
  reduction->commutative = commutative;
  reduction->exact = false;
  reduction->user_op = true;
  return reduction_leave_to_mpi(op, type, comm, reduction);
}

void reduction_keep_records_whole(size_t count, struct reduction *reduction)
{
  const struct datatype *type = &reduction->type;
  if (!reduction->user_op || !type->predefined || type->size > 1 || !count || count > INT_MAX)
    return;
  reduction->unit = count;
  set_portion(count, reduction);
}

/* An aligned buffer argument that puts a portion's elements inside `room`. */
static char *operand_place(const struct reduction *reduction, const char *room)
{
  const struct datatype *type = &reduction->type;
  const MPI_Aint last = (MPI_Aint)(reduction->portion - 1) * type->extent;
  const MPI_Aint lowest = type->true_lb + LESSER(last, 0);
  return datatype_displace(room + type_margin(type) + wrap(lowest, ALIGNMENT), -lowest);
}

/* Whether packed bytes can be shown to the op where they lie. */
static bool operand_is_ready(const struct datatype *type, const char *packed)
{
  const size_t alignment = LESSER(type->size & -type->size, (size_t)ALIGNMENT);
  return type->dense && type->true_lb == 0 && (uintptr_t)packed % alignment == 0;
}

static int portion_apply(const struct reduction *reduction, const char *left, const char *right,
                         size_t count, char *workspace, char *result)
{
  const struct datatype *type = &reduction->type;
  const char *in = left;
  char *inout = result;
  if (!operand_is_ready(type, left) || left == result) {
    char *copy = operand_place(reduction, workspace);
    TRY(datatype_unpack(type, left, count, reduction->comm, copy));
    in = copy;
  }
  if (!operand_is_ready(type, result))
    inout = operand_place(reduction, workspace + reduction->workspace_bytes / 2);
  if (inout != right)
    TRY(datatype_unpack(type, right, count, reduction->comm, inout));
  REQUIRE(PMPI_Reduce_local(in, inout, (int)count, type->handle, reduction->op) == MPI_SUCCESS,
          ERROR_OP, "MPI cannot apply the op to the datatype");
  return inout == result ? 0 : datatype_pack(type, inout, count, reduction->comm, result);
}

int reduction_apply_by_mpi(const struct reduction *reduction, const char *left, const char *right,
                           size_t bytes, char *workspace, char *result)
{
  const size_t size = reduction->type.size;
  for (size_t at = 0; at < bytes; at += reduction->portion * size)
    TRY(portion_apply(reduction, left + at, right + at,
                      LESSER(reduction->portion, (bytes - at) / size), workspace, result + at));
  return 0;
}
