/* The one place that sizes a call, from the arguments that MPI makes all ranks share. */
#include "core/call.h"

#include "base/error.h"
#include "base/numbers.h"

int call_check_root(enum collective collective, int size, int *root)
{
  *root = collective_has_root(collective) ? *root : 0;
  REQUIRE(*root >= 0 && *root < size, ERROR_ROOT, "the root is %d; valid roots: 0 to %d", *root,
          size - 1);
  return 0;
}

static int describe_reduction(MPI_Op op, const struct datatype *type, size_t longest_count,
                              MPI_Comm comm, struct description *description)
{
  struct reduction *reduction = &description->reduction;
  struct call_traits *traits = &description->traits;
  TRY(reduction_prepare(op, type, comm, reduction));
  if (reduction->user_op)
    reduction_keep_records_whole(longest_count, reduction);
  traits->user_op = reduction->user_op;
  traits->ordered = !reduction->commutative;
  /* Open MPI saturates sums of narrow integers, so who runs those must not change either. */
  const bool is_narrow_sum = op == MPI_SUM && reduction->unit < sizeof(int);
  traits->rounded = !reduction->exact || is_narrow_sum;
  traits->beyond_mpi = !reduction->user_op && !type->predefined;
  traits->is_plain_sum = op == MPI_SUM && !is_narrow_sum;
  traits->unit = reduction->unit;
  return 0;
}

int call_describe(const struct call *call, enum call_form form, MPI_Comm comm, int rank, int size,
                  struct description *description)
{
  const struct collective_traits *kind = &collective_traits[call->collective];
  struct call_traits *traits = &description->traits;
  *traits = (struct call_traits){.collective = call->collective, .form = form};
  description->root = call->root;
  TRY(call_check_root(call->collective, size, &description->root));
  if (kind->sizes_unknown || call->collective == BARRIER)
    return 0;

  const int which = call_telling_side(call, rank);
  const struct side *side = &call->sides[which];
  struct datatype type = {0};
  size_t count = 0, longest = 0, total = 0;
  REQUIRE(!side->varies || side->counts, ERROR_ARG, "the array of receive counts is NULL");
  for (int block = 0; block < (side->varies ? size : 1); block++) {
    size_t own = 0;
    TRY(side_check_count(side, which, block));
    TRY(add_bytes((size_t)side_count(side, block), 1, &own, &count));
    longest = GREATER(longest, own);
    traits->has_empty_blocks |= side->varies && !own;
  }
  if (count || kind->reduces)
    TRY((kind->reduces ? datatype_describe : datatype_describe_extent)(side->type, &type));
  TRY(add_bytes(count, type.size, &traits->bytes, &total));
  if (side->varies)
    traits->bytes = DIVIDE_UP(total, (size_t)size);
  /* A request cannot ask the other ranks, whose types may differ unless it reduces. */
  traits->may_copy_much = form != FORM_BLOCKING && call_is_huge(traits, size) &&
                          !(kind->reduces && type.predefined && type.dense);
  return kind->reduces ? describe_reduction(call->op, &type, longest, comm, description) : 0;
}
