/* Requests after their tags have come round, which a small bound brings about soon. */
#include "core/comm.h"
#include "support/wrappers.h"

enum { CHOICES = 3, LONG_COUNT = 300000 };

static remap_comm wrapper_with_few_tags(void)
{
  remap_comm wrapper = wrapper_create(MPI_COMM_WORLD, "shared-memory=off");
  wrapper->tags.choices = CHOICES;
  return wrapper;
}

static void all_the_librarys_tags_are_used(void)
{
  int *bound = NULL, found = 0;
  remap_comm wrapper = wrapper_create(MPI_COMM_WORLD, "mapper=auto");
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
  const long long used = BLOCKING_TAG + (2LL * wrapper->tags.choices + 1) * PIPELINE_STAGES;
  EXPECT(found && used <= *bound && used + 3LL * PIPELINE_STAGES > *bound);
  wrapper_free(&wrapper);
}

static void short_requests_do_not_overtake_a_long_one(void)
{
  static int ones[LONG_COUNT];
  int sums[4 * CHOICES];
  remap_request requests[1 + COUNT_OF(sums)];
  remap_comm wrapper = wrapper_with_few_tags();
  for (int i = 0; i < LONG_COUNT; i++)
    ones[i] = 1;
  remap_iallreduce(MPI_IN_PLACE, ones, LONG_COUNT, MPI_INT, MPI_SUM, wrapper, &requests[0]);
  for (int i = 0; i < COUNT_OF(sums); i++) {
    sums[i] = i;
    remap_iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, wrapper, &requests[1 + i]);
  }
  EXPECT_SUCCESS(remap_waitall(COUNT_OF(requests), requests, 0, NULL, MPI_STATUSES_IGNORE));
  for (int i = 0; i < LONG_COUNT; i++)
    EXPECT_EQUAL(ones[i], world_size);
  for (int i = 0; i < COUNT_OF(sums); i++)
    EXPECT_EQUAL(sums[i], i * world_size);
  wrapper_free(&wrapper);
}

static void persistent_requests_never_share_a_tag(void)
{
  remap_request requests[2];
  int values[2];
  remap_comm wrapper = wrapper_with_few_tags();
  remap_bcast_init(&values[0], 1, MPI_INT, 0, wrapper, MPI_INFO_NULL, &requests[0]);
  for (int turn = 0; turn < 4 * CHOICES; turn++) {
    remap_bcast_init(&values[1], 1, MPI_INT, 0, wrapper, MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 2; i++)
      values[i] = world_rank ? -1 : i;
    for (int i = 0; i < 2; i++)
      remap_start(&requests[(i + world_rank) % 2]);
    EXPECT_SUCCESS(remap_waitall(2, requests, 0, NULL, MPI_STATUSES_IGNORE));
    EXPECT(values[0] == 0 && values[1] == 1);
    remap_request_free(&requests[1]);
  }
  remap_request_free(&requests[0]);
  wrapper_free(&wrapper);
}

static void too_many_persistent_requests_fail_on_all_ranks(void)
{
  remap_request requests[CHOICES + 1];
  remap_comm wrapper = wrapper_with_few_tags();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  for (int i = 0; i <= CHOICES; i++)
    EXPECT_EQUAL(remap_barrier_init(wrapper, MPI_INFO_NULL, &requests[i]),
                 i < CHOICES ? MPI_SUCCESS : MPI_ERR_REQUEST);
  for (int i = 0; i < CHOICES; i++)
    remap_request_free(&requests[i]);
  wrapper_free(&wrapper);
}

TESTS_MAIN(TEST(all_the_librarys_tags_are_used), TEST(short_requests_do_not_overtake_a_long_one),
           TEST(persistent_requests_never_share_a_tag),
           TEST(too_many_persistent_requests_fail_on_all_ranks))
