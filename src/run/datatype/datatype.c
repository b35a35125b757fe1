/* Describing a datatype, by reading back how it was built. */
#include "run/datatype/datatype.h"

#include "base/error.h"
#include "base/memory.h"
#include "run/datatype/basic.h"

#include <stdlib.h>

enum { DEPTH_LIMIT = 256, ROOM_WORDS = 48 };

struct envelope {
  MPI_Count integers, addresses, counts, types;
  int combiner;
};

/* The arguments of a derived type's constructor. */
struct recipe {
  struct envelope envelope;
  MPI_Count *counts;
  MPI_Aint *addresses;
  MPI_Datatype *types; /* NULL until read; the derived ones are ours to free */
  int *integers;
  MPI_Count *heap; /* owned; holds the arrays where `room` is too small */
  MPI_Count room[ROOM_WORDS];
};

/* A run of `length` elements of one of a recipe's types, at `offset` bytes. */
struct block {
  MPI_Count offset, length;
};

static int envelope_read(MPI_Datatype handle, struct envelope *envelope)
{
#if MPI_VERSION >= 4 /* The older call refuses types that were built with large counts. */
  const int status =
      PMPI_Type_get_envelope_c(handle, &envelope->integers, &envelope->addresses, &envelope->counts,
                               &envelope->types, &envelope->combiner);
#else
  int sizes[3] = {0};
  int combiner = 0;
  const int status = PMPI_Type_get_envelope(handle, &sizes[0], &sizes[1], &sizes[2], &combiner);
  *envelope = (struct envelope){sizes[0], sizes[1], 0, sizes[2], combiner};
#endif
  REQUIRE(status == MPI_SUCCESS, ERROR_TYPE, "the datatype is not valid");
  return 0;
}

int datatype_describe_extent(MPI_Datatype handle, struct datatype *type)
{
  const struct datatype *named = datatype_find_named(handle);
  if (named) {
    *type = *named;
    return 0;
  }
  struct envelope envelope;
  REQUIRE(handle != MPI_DATATYPE_NULL && handle, ERROR_TYPE, "the datatype is MPI_DATATYPE_NULL");
  TRY(datatype_measure(handle, type));
  TRY(envelope_read(handle, &envelope));
  datatype_classify(envelope.combiner, type);
  return 0;
}

static void recipe_destroy(struct recipe *recipe)
{
#ifndef REMAP_SIMGRID /* SimGrid hands out the caller's own handles, and freeing marks them dead.  \
                       */
  struct datatype part;
  for (MPI_Count i = 0; recipe->types && i < recipe->envelope.types; i++)
    if (!datatype_describe_extent(recipe->types[i], &part) && !part.predefined)
      PMPI_Type_free(&recipe->types[i]);
#endif
  free(recipe->heap);
}

static int recipe_read(MPI_Datatype handle, struct recipe *recipe)
{
  const struct envelope *sizes = &recipe->envelope;
  TRY(envelope_read(handle, &recipe->envelope));
  const MPI_Count words = sizes->counts + sizes->addresses + sizes->types + sizes->integers;
  if (words > ROOM_WORDS)
    ALLOCATE(recipe->heap, words);
  recipe->counts = recipe->heap ? recipe->heap : recipe->room;
  recipe->addresses = (void *)(recipe->counts + sizes->counts);
  MPI_Datatype *types = (void *)(recipe->addresses + sizes->addresses);
  recipe->integers = (void *)(types + sizes->types);
#if MPI_VERSION >= 4
  const int status = PMPI_Type_get_contents_c(handle, sizes->integers, sizes->addresses,
                                              sizes->counts, sizes->types, recipe->integers,
                                              recipe->addresses, recipe->counts, types);
#else
  const int status =
      PMPI_Type_get_contents(handle, (int)sizes->integers, (int)sizes->addresses, (int)sizes->types,
                             recipe->integers, recipe->addresses, types);
#endif
  REQUIRE(status == MPI_SUCCESS, ERROR_TYPE, "MPI cannot tell how the datatype was built");
  recipe->types = types;
  return 0;
}

/* The constructor's numbers in the order of its arguments, whichever width they were given in. */
static MPI_Count recipe_number(const struct recipe *recipe, MPI_Count index)
{
  const MPI_Count integers = recipe->envelope.integers;
  if (recipe->envelope.counts > 0)
    return recipe->counts[index];
  return index < integers ? recipe->integers[index] : recipe->addresses[index - integers];
}

/* For the constructors that list their blocks. `extent` is that of the block's type. */
static struct block recipe_block(const struct recipe *recipe, MPI_Count index, MPI_Aint extent)
{
  const int combiner = recipe->envelope.combiner;
  const bool uniform =
      combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
  const bool scaled = combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_INDEXED;
  const MPI_Count lengths = uniform ? 1 : recipe_number(recipe, 0);
  return (struct block){recipe_number(recipe, 1 + lengths + index) * (scaled ? extent : 1),
                        recipe_number(recipe, uniform ? 1 : 1 + index)};
}

static bool datatype_is_run(const struct datatype *type, int depth);

/* Whether each listed block is a run that starts where the one before it ends. */
static bool recipe_blocks_follow(const struct recipe *recipe, int depth)
{
  struct datatype part = {0};
  bool started = false;
  bool checked = false;
  MPI_Count end = 0;
  for (MPI_Count i = 0; i < recipe_number(recipe, 0); i++) {
    if (i < recipe->envelope.types) {
      if (datatype_describe_extent(recipe->types[i], &part))
        return false;
      checked = false;
    }
    const struct block block = recipe_block(recipe, i, part.extent);
    if (block.length == 0 || part.size == 0)
      continue;
    if ((started && block.offset + part.true_lb != end) ||
        (block.length > 1 && part.extent != (MPI_Aint)part.size) ||
        (!checked && !datatype_is_run(&part, depth + 1)))
      return false;
    started = checked = true;
    end = block.offset + part.true_lb + block.length * (MPI_Count)part.size;
  }
  return true;
}

/* Whether one element's bytes are ascending and gapless. In doubt no, which only costs a copy. */
static bool datatype_is_run(const struct datatype *type, int depth)
{
  AUTO(recipe_destroy) struct recipe recipe = {0};
  struct datatype part;
  if (type->true_extent != (MPI_Aint)type->size)
    return false;
  if (type->predefined)
    return true;
  if (depth > DEPTH_LIMIT || recipe_read(type->handle, &recipe) || recipe.envelope.types == 0)
    return false;

  switch (recipe.envelope.combiner) {
  case MPI_COMBINER_INDEXED:
  case MPI_COMBINER_HINDEXED:
  case MPI_COMBINER_INDEXED_BLOCK:
  case MPI_COMBINER_HINDEXED_BLOCK:
  case MPI_COMBINER_STRUCT:
    return recipe_blocks_follow(&recipe, depth);
  case MPI_COMBINER_VECTOR:
  case MPI_COMBINER_HVECTOR:
    if (recipe_number(&recipe, 0) > 1 && recipe_number(&recipe, 2) < 0)
      return false;
    break;
  case MPI_COMBINER_DUP:
  case MPI_COMBINER_RESIZED:
  case MPI_COMBINER_CONTIGUOUS:
  case MPI_COMBINER_SUBARRAY:
  case MPI_COMBINER_DARRAY:
    break;
  default:
    return false;
  }
  /* These step forwards at regular distances, so filling the true extent leaves no room for
   * gaps. */
  return !datatype_describe_extent(recipe.types[0], &part) &&
         (part.size == type->size || part.extent == (MPI_Aint)part.size) &&
         datatype_is_run(&part, depth + 1);
}

int datatype_describe(MPI_Datatype handle, struct datatype *type)
{
  TRY(datatype_describe_extent(handle, type));
  if (!type->predefined)
    type->dense =
        type->size == 0 || (type->extent == (MPI_Aint)type->size && datatype_is_run(type, 0));
  return 0;
}

/* `basic` is the predefined type met so far, if it is marked predefined. */
static int datatype_merge_basic(const struct datatype *type, int depth, struct datatype *basic)
{
  AUTO(recipe_destroy) struct recipe recipe = {0};
  if (type->size == 0)
    return 0;
  if (type->predefined) {
    REQUIRE(!basic->predefined || basic->handle == type->handle, ERROR_TYPE,
            "the datatype mixes several predefined types");
    *basic = *type;
    return 0;
  }
  REQUIRE(depth <= DEPTH_LIMIT, ERROR_TYPE, "the datatype is nested more than %d deep",
          DEPTH_LIMIT);
  TRY(recipe_read(type->handle, &recipe));
  for (MPI_Count i = 0; i < recipe.envelope.types; i++) {
    struct datatype part;
    if (recipe.envelope.combiner == MPI_COMBINER_STRUCT && recipe_number(&recipe, 1 + i) == 0)
      continue;
    TRY(datatype_describe_extent(recipe.types[i], &part));
    TRY(datatype_merge_basic(&part, depth + 1, basic));
  }
  return 0;
}

int datatype_find_basic(const struct datatype *type, struct datatype *basic)
{
  *basic = (struct datatype){0};
  TRY(datatype_merge_basic(type, 0, basic));
  REQUIRE(basic->predefined, ERROR_TYPE, "the datatype is empty");
  return 0;
}

/* MPI keeps a type for as long as another is built on it. A duplicate would do too, but would run
 * the copy callbacks of the caller's attributes. */
int datatype_hold(const struct datatype *type, MPI_Datatype *hold)
{
  *hold = MPI_DATATYPE_NULL;
  REQUIRE(type->predefined || PMPI_Type_contiguous(1, type->handle, hold) == MPI_SUCCESS,
          ERROR_OTHER, "MPI cannot make a reference to the datatype");
  return 0;
}
