/* Checks a call's arguments, reading only those that MPI does not ignore on this rank. */
#include "core/call.h"

#include "base/error.h"
#include "base/numbers.h"

int operand_block(const struct operand *operand, int index, size_t *cursor,
                  struct datatype *scratch_type, struct operand_block *found)
{
  const struct side *side = &operand->side;
  const size_t count = (size_t)side_count(side, index);
  MPI_Aint offset = !side->displacements ? (MPI_Aint)*cursor
                    : side->large        ? ((const MPI_Aint *)side->displacements)[index]
                                         : ((const int *)side->displacements)[index];
  *found = (struct operand_block){.count = count, .type = &operand->type};
  *cursor += count;
  if (!side->types) {
    offset *= operand->type.extent;
  } else if (count && side->types[index] != operand->type.handle) {
    TRY(datatype_describe(side->types[index], scratch_type));
    found->type = scratch_type;
  }
  found->buffer = datatype_displace(side->buffer, offset);
  return 0;
}

static int operand_own_block(const struct operand *operand, int rank, struct datatype *scratch_type,
                             struct operand_block *found)
{
  const int index = operand->blocks > 1 ? rank : 0;
  size_t cursor = (size_t)index * (size_t)operand->side.count;
  return operand_block(operand, index, &cursor, scratch_type, found);
}

static void extend_range(struct operand *operand, const char *buffer, const struct datatype *type,
                         size_t bytes)
{
  const uintptr_t start = (uintptr_t)datatype_displace(buffer, type->true_lb);
  if (!bytes)
    return;
  operand->low = operand->high ? LESSER(operand->low, start) : start;
  operand->high = GREATER(operand->high, start + bytes);
}

static int measure_varied(int which, struct operand *operand)
{
  const struct side *side = &operand->side;
  size_t cursor = 0;
  for (int index = 0; index < operand->blocks; index++) {
    struct datatype other;
    struct operand_block found;
    size_t bytes = 0;
    TRY(side_check_count(side, which, index));
    /* The first type in use stands for all, so one type throughout is described only once. */
    if (side_count(side, index) && operand->type.handle == MPI_DATATYPE_NULL)
      TRY(datatype_describe(side->types ? side->types[index] : side->type, &operand->type));
    TRY(operand_block(operand, index, &cursor, &other, &found));
    TRY(add_bytes(found.count, found.type->size, &bytes, &operand->total));
    operand->longest = GREATER(operand->longest, bytes);
    operand->copied |= bytes && !found.type->dense;
    extend_range(operand, found.buffer, found.type, bytes);
  }
  return 0;
}

static int measure(int which, struct operand *operand)
{
  const struct side *side = &operand->side;
  REQUIRE(side->buffer != MPI_IN_PLACE, ERROR_BUFFER, "the %s buffer cannot be MPI_IN_PLACE here",
          side_name(which));
  if (side->varies) {
    TRY(measure_varied(which, operand));
  } else {
    size_t unused = 0;
    TRY(side_check_count(side, which, 0));
    if (side->count)
      TRY(datatype_describe(side->type, &operand->type));
    TRY(add_bytes((size_t)side->count, operand->type.size, &operand->longest, &unused));
    TRY(add_bytes((size_t)operand->blocks, operand->longest, &unused, &operand->total));
    operand->copied |= operand->total && !operand->type.dense;
    extend_range(operand, side->buffer, &operand->type, operand->total);
  }
  REQUIRE(side->buffer || !operand->total || !operand->type.predefined || side->displacements,
          ERROR_BUFFER, "the %s buffer is NULL", side_name(which));
  return 0;
}

static int count_blocks(const struct collective_traits *traits, enum party party, int rank,
                        int size, int root)
{
  if (!party_includes(party, rank, root, rank))
    return 0;
  return traits->layout == LAYOUT_VECTOR || party == PARTY_OWNER ? 1 : size;
}

static int check_arrays(const struct call *call, int which, const struct operand *operand)
{
  const struct side *side = &operand->side;
  if (!side->varies || !operand->blocks || side->buffer == MPI_IN_PLACE)
    return 0;
  REQUIRE(side->counts, ERROR_ARG, "the array of %s counts is NULL", side_name(which));
  REQUIRE(side->displacements || call->collective == REDUCE_SCATTER, ERROR_ARG,
          "the array of %s displacements is NULL", side_name(which));
  REQUIRE(side->types || call->collective != ALLTOALLW, ERROR_ARG,
          "the array of %s datatypes is NULL", side_name(which));
  return 0;
}

static int check_own_block(size_t sent, size_t received)
{
  REQUIRE(sent == received, ERROR_OWN_BLOCK,
          "this rank's own block has %zu bytes on the send side and %zu on the receive side; they "
          "must match",
          sent, received);
  return 0;
}

/* For gathers and scatters. A rank's own block stands, in place, in the side that has them all. */
static int examine_rows(int one, int rank, struct operand *operands)
{
  struct operand *single = &operands[one], *all = &operands[!one];
  struct datatype other;
  struct operand_block own;
  if (!all->blocks)
    return measure(one, single);
  TRY(measure(!one, all));
  TRY(operand_own_block(all, rank, &other, &own));
  const size_t bytes = own.count * all->type.size;
  /* Counted from MPI_BOTTOM, the block's address may be any, so it is not checked. */
  if (single->side.buffer == MPI_IN_PLACE) {
    single->side = side_even(own.buffer, (MPI_Count)own.count, own.type->handle);
    single->type = all->type;
    single->total = single->longest = bytes;
    single->copied = bytes && !all->type.dense;
    single->unpacks = false;
    return 0;
  }
  TRY(measure(one, single));
  return one == SEND_SIDE ? check_own_block(single->total, bytes)
                          : check_own_block(bytes, single->total);
}

static int examine_pairs(int rank, struct operand *operands)
{
  size_t own[2];
  if (operands[SEND_SIDE].side.buffer == MPI_IN_PLACE) {
    operands[SEND_SIDE].side = operands[RECEIVE_SIDE].side;
    operands[SEND_SIDE].copied = true;
  }
  for (int which = RECEIVE_SIDE; which >= SEND_SIDE; which--) {
    struct datatype other;
    struct operand_block found;
    TRY(measure(which, &operands[which]));
    TRY(operand_own_block(&operands[which], rank, &other, &found));
    own[which] = found.count * found.type->size;
  }
  return check_own_block(own[SEND_SIDE], own[RECEIVE_SIDE]);
}

static int examine_reduction(const struct call *call, int rank, struct operand *operands)
{
  struct operand *input = &operands[SEND_SIDE], *output = &operands[RECEIVE_SIDE];
  if (input->side.buffer == MPI_IN_PLACE && (output->blocks || call->collective == EXSCAN)) {
    input->side.buffer = output->side.buffer;
    /* A reduce-scatter's result would overwrite the first block before that is sent. */
    output->copied = collective_traits[call->collective].layout == LAYOUT_ROWS;
  }
  if (output->side.varies)
    output->side =
        side_even(output->side.buffer, side_count(&output->side, rank), output->side.type);
  TRY(measure(SEND_SIDE, input));
  return output->blocks ? measure(RECEIVE_SIDE, output) : 0;
}

static int examine_sides(const struct call *call, int rank, struct operand *operands)
{
  const struct collective_traits *traits = &collective_traits[call->collective];
  if (traits->reduces)
    return examine_reduction(call, rank, operands);
  if (traits->layout == LAYOUT_ROWS)
    return examine_rows(traits->from == PARTY_OWNER ? SEND_SIDE : RECEIVE_SIDE, rank, operands);
  if (traits->layout == LAYOUT_PAIRS)
    return examine_pairs(rank, operands);
  operands[SEND_SIDE].blocks = 0;
  operands[RECEIVE_SIDE].packs = rank == call->root;
  operands[RECEIVE_SIDE].unpacks = rank != call->root;
  return measure(RECEIVE_SIDE, &operands[RECEIVE_SIDE]);
}

/* MPI forbids buffers that overlap, but its libraries let many pass. A copy of the smaller one
 * makes the result right. One vector on both sides is simply a call in place. */
static void separate_buffers(enum collective collective, struct operand *operands)
{
  struct operand *input = &operands[SEND_SIDE], *output = &operands[RECEIVE_SIDE];
  if (input->copied || output->copied || input->low >= output->high || output->low >= input->high ||
      (collective_traits[collective].layout == LAYOUT_VECTOR && input->low == output->low))
    return;
  (input->total <= output->total ? input : output)->copied = true;
}

int call_examine(const struct call *call, const struct description *description, int rank, int size,
                 struct operand operands[2])
{
  const struct collective_traits *traits = &collective_traits[call->collective];
  for (int which = SEND_SIDE; which <= RECEIVE_SIDE; which++) {
    const int blocks = count_blocks(traits, which == SEND_SIDE ? traits->from : traits->to, rank,
                                    size, description->root);
    operands[which] = (struct operand){.side = call->sides[which],
                                       .type = {.handle = MPI_DATATYPE_NULL},
                                       .blocks = blocks,
                                       .packs = which == SEND_SIDE,
                                       .unpacks = which == RECEIVE_SIDE};
    TRY(check_arrays(call, which, &operands[which]));
  }
  TRY(examine_sides(call, rank, operands));
  separate_buffers(call->collective, operands);
  return 0;
}
