/* Alltoallv with short, long and empty blocks, on 3 hosts of 4 ranks whose messages cost much. */
#include "support/wrappers.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD
#define MACHINE "hosts=3; topology=core:4; message-overhead=1ms; shared-memory=off"

enum { LONGEST = 5000 };

static int messages;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
  messages++;
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

static int all_short(int from, int to)
{
  return 1 + (from + 2 * to) % 40;
}

static int one_long(int from, int to)
{
  return to == (from + 5) % world_size ? LONGEST : all_short(from, to);
}

static int only_long(int from, int to)
{
  return to == (from + 5) % world_size ? LONGEST : 0;
}

static int round_the_limit(int from, int to)
{
  static const int lengths[] = {0, 1, 1023, 1024, 1025, 15, 16, 17};
  return lengths[(3 * from + to) % COUNT_OF(lengths)];
}

static char byte_of(int from, int to, int index)
{
  return (char)(index + 7 * from + 31 * to);
}

/* Returns this rank's messages. */
static int exchange(remap_comm wrapper, int (*length)(int from, int to), bool is_blocking)
{
  static char in[MAX_RANKS][LONGEST], out[MAX_RANKS][LONGEST];
  int sent[MAX_RANKS], received[MAX_RANKS], offsets[MAX_RANKS];
  remap_request request = REMAP_REQUEST_NULL;
  memset(out, 0, sizeof out);
  for (int rank = 0; rank < world_size; rank++) {
    sent[rank] = length(world_rank, rank);
    received[rank] = length(rank, world_rank);
    offsets[rank] = rank * LONGEST;
    for (int i = 0; i < LONGEST; i++)
      in[rank][i] = byte_of(world_rank, rank, i);
  }
  messages = 0;
  EXPECT_SUCCESS(is_blocking ? remap_alltoallv(in, sent, offsets, MPI_BYTE, out, received, offsets,
                                               MPI_BYTE, wrapper)
                             : remap_ialltoallv(in, sent, offsets, MPI_BYTE, out, received, offsets,
                                                MPI_BYTE, wrapper, &request));
  EXPECT_SUCCESS(remap_wait(&request));
  for (int rank = 0; rank < world_size; rank++)
    for (int i = 0; i < LONGEST; i++)
      EXPECT_EQUAL(out[rank][i], i < received[rank] ? byte_of(rank, world_rank, i) : 0);
  return messages;
}

static void short_blocks_share_messages_and_long_ones_go_straight(void)
{
  remap_comm wrapper = wrapper_create(WORLD, MACHINE "; alltoallv=multilevel");
  for (int is_blocking = 0; is_blocking < 2; is_blocking++) {
    EXPECT_EQUAL(exchange(wrapper, all_short, is_blocking), 3 + 2);
    EXPECT_EQUAL(exchange(wrapper, one_long, is_blocking), 3 + 2 + 1);
  }
  wrapper_free(&wrapper);
}

static void blocks_round_the_limit_arrive(void)
{
  static const char *const settings[] = {"bruck", "host", "multilevel", "multilevel:segment=16"};
  for (int i = 0; i < COUNT_OF(settings); i++) {
    remap_comm wrapper = wrapper_create(
        WORLD, "hosts=3; topology=core:4; message-overhead=1ms; alltoallv=%s", settings[i]);
    exchange(wrapper, round_the_limit, i % 2);
    wrapper_free(&wrapper);
  }
}

static void relaying_pauses_while_it_saves_nothing(void)
{
  remap_comm wrapper = wrapper_create(WORLD, MACHINE);
  int straight = 0, relayed = 0;
  for (int call = 0; call < 20; call++)
    straight += exchange(wrapper, only_long, true) == 1;
  EXPECT_EQUAL(straight, 1 + 3 + 7 + 5);
  for (int call = 0; call < 20; call++)
    relayed += exchange(wrapper, all_short, true) < world_size - 1;
  EXPECT_EQUAL(relayed, 10);
  wrapper_free(&wrapper);
}

TESTS_MAIN(TEST(short_blocks_share_messages_and_long_ones_go_straight),
           TEST(blocks_round_the_limit_arrive), TEST(relaying_pauses_while_it_saves_nothing))
