/* Calls whose ranks need not agree on their counts. For four ranks. */
#include "support/harness.h"

#include <remap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 4, MOST_RANKS = 64, UNTOUCHED = -1 };

/* The receivers have room for more than is sent, in pairs of ints that are `stride` apart. */
static void bcast_into_room(MPI_Comm comm, int sent, int pairs, int stride)
{
  const bool is_root = rank_in(comm) == 2;
  const int length = 2 * pairs * stride;
  int *numbers = calloc((size_t)length, sizeof *numbers);
  MPI_Datatype spaced = MPI_DATATYPE_NULL, pair = MPI_DATATYPE_NULL;
  EXPECT(numbers);
  harness_note("%d into %d pairs, stride %d", sent, pairs, stride);
  MPI_Type_create_resized(MPI_INT, 0, stride * (MPI_Aint)sizeof(int), &spaced);
  MPI_Type_contiguous(2, spaced, &pair);
  MPI_Type_commit(&pair);
  for (int i = 0; i < length; i++)
    numbers[i] = is_root ? i : UNTOUCHED;
  MPI_Bcast(numbers, is_root ? sent : pairs, is_root ? MPI_INT : pair, 2, comm);
  for (int i = 0; !is_root && i < length; i++)
    EXPECT_EQUAL(numbers[i], i % stride || i / stride >= sent ? UNTOUCHED : i / stride);
  MPI_Type_free(&pair);
  MPI_Type_free(&spaced);
  free(numbers);
}

/* The sizes lie on both sides of a cell, and most end inside an element. */
static void broadcasts_into_room(void)
{
  static const int sizes[][2] = {{1, 1}, {3, 1024}, {700, 351}, {5, 8192}, {16383, 8192}};
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank, &comm);
  for (int i = 0; i < COUNT_OF(sizes); i++)
    for (int stride = 1; stride <= 2; stride++)
      bcast_into_room(comm, sizes[i][0], sizes[i][1], stride);
  MPI_Comm_free(&comm);
}

/* Each block has room for two spaced ints, but gets one, and the next block starts in that room. */
static void rooms_that_overlap(void)
{
  const int rooms[RANKS] = {2, 2, 2, 2}, places[RANKS] = {3, 2, 1, 0};
  int output[RANKS + 1][2];
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, sizeof *output, &spaced);
  MPI_Type_commit(&spaced);
  memset(output, UNTOUCHED, sizeof output);
  MPI_Gatherv(&world_rank, 1, MPI_INT, output, rooms, places, spaced, 0, MPI_COMM_WORLD);
  for (int from = 0; world_rank == 0 && from < RANKS; from++)
    EXPECT_EQUAL(output[places[from]][0], from);
  MPI_Type_free(&spaced);
}

/* The warm-up must end in the same call on ranks that see different sizes. */
static void sizes_that_only_some_ranks_see(void)
{
  enum { LONG = 100000 };
  static int blocks[2][RANKS][LONG];
  const int places[RANKS] = {0, LONG, 2 * LONG, 3 * LONG};
  int counts[RANKS] = {0};
  if (world_rank < 2)
    counts[!world_rank] = LONG;
  for (int call = 0; call < 20; call++) {
    int sum = world_rank;
    MPI_Alltoallv(blocks[0], counts, places, MPI_INT, blocks[1], counts, places, MPI_INT,
                  MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQUAL(sum, 6);
  }
}

/* Many short blocks, on a communicator that never has a call in which all ranks must wait. */
static void short_alltoallv(void)
{
  int input[MOST_RANKS], output[MOST_RANKS], ones[MOST_RANKS], places[MOST_RANKS];
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank, &comm);
  const int rank = rank_in(comm);
  for (int peer = 0; peer < world_size; peer++) {
    input[peer] = MOST_RANKS * rank + peer;
    ones[peer] = 1;
    places[peer] = peer;
  }
  MPI_Alltoallv(input, ones, places, MPI_INT, output, ones, places, MPI_INT, comm);
  for (int peer = 0; peer < world_size; peer++)
    EXPECT_EQUAL(output[peer], MOST_RANKS * peer + rank);
  MPI_Gatherv(input, 1, MPI_INT, output, ones, places, MPI_INT, 1, comm);
  for (int peer = 0; rank == 1 && peer < world_size; peer++)
    EXPECT_EQUAL(output[peer], MOST_RANKS * peer);
  MPI_Comm_free(&comm);
}

static void short_bcast(void)
{
  int number = world_rank;
  MPI_Bcast(&number, 1, MPI_INT, 3, MPI_COMM_WORLD);
  EXPECT_EQUAL(number, 3);
}

/* Prints what the library says of such an alltoallv. */
static void explained_alltoallv(void)
{
  remap_comm wrapper = REMAP_COMM_NULL;
  remap_explanation explanation;
  int input[MOST_RANKS] = {0}, output[MOST_RANKS], ones[MOST_RANKS], places[MOST_RANKS];
  for (int peer = 0; peer < world_size; peer++) {
    ones[peer] = 1;
    places[peer] = peer;
  }
  remap_comm_create(MPI_COMM_WORLD, MPI_INFO_NULL, &wrapper);
  remap_comm_explain(wrapper, "alltoallv", 1, MPI_INT, MPI_OP_NULL, 0, &explanation);
  remap_alltoallv(input, ones, places, MPI_INT, output, ones, places, MPI_INT, wrapper);
  if (world_rank == 0)
    puts(explanation.algorithm);
  remap_comm_free(&wrapper);
}

TESTS_MAIN(TEST(broadcasts_into_room), TEST(rooms_that_overlap), TEST(short_bcast),
           TEST(explained_alltoallv), TEST(sizes_that_only_some_ranks_see), TEST(short_alltoallv))
