/* An MPI operation on a datatype, applied to packed bytes. */
#ifndef REMAP_RUN_OP_REDUCTION_H
#define REMAP_RUN_OP_REDUCTION_H

#include "run/datatype/datatype.h"
#include "run/op/kernel.h"

struct reduction {
  bool commutative;
  bool exact; /* any grouping gives the same bits: a predefined op on integers */
  bool user_op;
  size_t unit;             /* bytes that the op takes at a time */
  size_t workspace_bytes;  /* 0 with a kernel; else about 64 KiB, or two elements' true extents */
  kernel_function *kernel; /* NULL where MPI applies the op, with the fields below */

  MPI_Op op;            /* the caller's */
  MPI_Comm comm;        /* the caller's; as for datatype_pack() */
  struct datatype type; /* the layout that the op is shown */
  size_t portion;       /* elements that the workspace holds of each operand */
};

/* ERROR_OP unless `op` is the user's, or MPI defines it on the one predefined type that `type` is
 * made of. Keeps no pointer to `type`, and needs no destroying. */
int reduction_prepare(MPI_Op op, const struct datatype *type, MPI_Comm comm,
                      struct reduction *reduction);

/* Programs give their own ops records of any length as bytes or characters. So such a vector, or a
 * block of up to `count` of them, is taken for a single element. */
void reduction_keep_records_whole(size_t count, struct reduction *reduction);

/* Use reduction_apply(). */
int reduction_apply_by_mpi(const struct reduction *reduction, const char *left, const char *right,
                           size_t bytes, char *workspace, char *result);

/* result = left op right, on packed whole elements at any alignment. `result` may be exactly `left`
 * or `right`. `workspace` has workspace_bytes and is aligned to 64 bytes. */
static inline int reduction_apply(const struct reduction *reduction, const void *left,
                                  const void *right, size_t bytes, void *workspace, void *result)
{
  if (!reduction->kernel)
    return reduction_apply_by_mpi(reduction, left, right, bytes, workspace, result);
  reduction->kernel(left, right, bytes, result);
  return 0;
}

#endif
