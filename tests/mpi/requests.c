/* What nonblocking and persistent collectives promise beyond their results. */
#include "support/wrappers.h"

#define WORLD MPI_COMM_WORLD

/* Each test gets a new wrapper, so its first call misses the cache. */
#define REQUEST_TEST(name)                                                                         \
  static void name##_on(remap_comm wrapper);                                                       \
  static void name(void)                                                                           \
  {                                                                                                \
    with_each_setting(name##_on);                                                                  \
  }                                                                                                \
  static void name##_on(remap_comm wrapper)

static void with_each_setting(void (*test)(remap_comm wrapper))
{
  static const char *const settings[] = {
      "mapper=auto", "mapper=scotch; cache-size=1; hosts=2; map-by=node",
      "shared-memory=off; segment=512; hosts=3; map-by=random:1"};
  for (int i = 0; i < COUNT_OF(settings); i++) {
    remap_comm wrapper = wrapper_create(WORLD, "%s", settings[i]);
    test(wrapper);
    wrapper_free(&wrapper);
  }
}

static void trial_begin(const struct check_case *call, remap_comm wrapper, struct trial *trial)
{
  trial_create(call, WORLD, trial);
  EXPECT_SUCCESS(trial_call(trial, wrapper));
  if (call->form == CHECK_PERSISTENT)
    EXPECT_SUCCESS(remap_start(&trial->request));
}

static void trial_end(struct trial *trial)
{
  EXPECT_SUCCESS(remap_wait(&trial->request));
  EXPECT(trial_is_right(trial));
  EXPECT_EQUAL(trial->request != REMAP_REQUEST_NULL, trial->call.form == CHECK_PERSISTENT);
  if (trial->request)
    EXPECT_SUCCESS(remap_request_free(&trial->request));
  EXPECT(trial->request == REMAP_REQUEST_NULL);
  trial_destroy(trial);
}

/* Each rank starts only once the one before it has. */
REQUEST_TEST(starting_waits_for_nobody)
{
  for (int collective = 0; collective < CHECK_COLLECTIVE_COUNT; collective++)
    for (int form = CHECK_NONBLOCKING; form <= CHECK_PERSISTENT; form++) {
      struct trial trial;
      if (world_rank > 0)
        MPI_Recv(NULL, 0, MPI_BYTE, world_rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
      trial_begin(&(struct check_case){collective, form,
                                       .count = form == CHECK_PERSISTENT ? 3 : 20000, .root = 1},
                  wrapper, &trial);
      if (world_rank + 1 < world_size)
        MPI_Ssend(NULL, 0, MPI_BYTE, world_rank + 1, 0, WORLD);
      trial_end(&trial);
    }
}

static void persistent_requests_start_in_any_order(void)
{
  static const char *const settings[] = {"mapper=auto", "allreduce=native"};
  for (int i = 0; i < COUNT_OF(settings); i++) {
    remap_comm wrapper = wrapper_create(WORLD, "%s", settings[i]);
    remap_request requests[3];
    int values[3] = {1, 10, 100}, sums[3] = {0};
    for (int j = 0; j < 3; j++)
      EXPECT_SUCCESS(remap_allreduce_init(&values[j], &sums[j], 1, MPI_INT, MPI_SUM, wrapper,
                                          MPI_INFO_NULL, &requests[j]));
    for (int j = 0; j < 3; j++)
      EXPECT_SUCCESS(remap_start(&requests[(j + world_rank) % 3]));
    EXPECT_SUCCESS(remap_waitall(3, requests, 0, NULL, MPI_STATUSES_IGNORE));
    for (int j = 0; j < 3; j++) {
      EXPECT(sums[j] == values[j] * world_size);
      EXPECT_SUCCESS(remap_request_free(&requests[j]));
    }
    wrapper_free(&wrapper);
  }
}

/* Blocking calls come in between, and evict the plans that the requests use. */
REQUEST_TEST(many_are_in_flight_and_end_in_any_order)
{
  static struct trial trials[48];
  int order[COUNT_OF(trials)];
  uint64_t random = 1;
  for (int i = 0; i < COUNT_OF(trials); i++) {
    const int collective = random_below(&random, CHECK_COLLECTIVE_COUNT);
    struct check_case call = check_case_draw(collective, i % 5 ? 7 : 3000, i % world_size, &random);
    call.form = i % 4 ? CHECK_NONBLOCKING : CHECK_PERSISTENT;
    trial_begin(&call, wrapper, &trials[i]);
    if (i % 8 == 7)
      EXPECT_RIGHT(WORLD, wrapper, CHECK_ALLGATHER, .count = 10 * i);
  }
  shuffle((uint64_t)world_rank, COUNT_OF(order), order);
  for (int i = 0; i < COUNT_OF(order); i++)
    trial_end(&trials[order[i]]);
}

/* Rank 0 goes on to a call that the others reach only when their request, which needs it, ends. */
REQUEST_TEST(any_remap_call_advances_requests)
{
  const struct check_case sum = {CHECK_ALLREDUCE, CHECK_NONBLOCKING, .count = 50000};
  remap_comm other = wrapper_create(WORLD, "mapper=auto");
  remap_comm native = wrapper_create(WORLD, "allreduce=native");
  remap_comm wrappers[] = {wrapper, other, native};
  EXPECT_RIGHT(WORLD, native, CHECK_BARRIER, CHECK_NONBLOCKING, .count = 0);
  for (int turn = 0; turn < 4 * COUNT_OF(wrappers); turn++) {
    struct trial trial;
    trial_begin(&sum, wrapper, &trial);
    if (world_rank != 0)
      EXPECT_SUCCESS(remap_wait(&trial.request));
    /* A miss, a hit, and then the same for a request. */
    EXPECT_RIGHT(WORLD, wrappers[turn / 4], CHECK_ALLREDUCE,
                 turn % 4 < 2 ? CHECK_BLOCKING : CHECK_NONBLOCKING, .count = 2);
    trial_end(&trial);
  }
  wrapper_free(&native);
  wrapper_free(&other);
}

REQUEST_TEST(testing_alone_completes_a_request)
{
  struct trial trial;
  int done = 0;
  trial_create(&(struct check_case){CHECK_ALLREDUCE, CHECK_NONBLOCKING, .count = 9000}, WORLD,
               &trial);
  if (world_rank == 1)
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
  EXPECT_SUCCESS(trial_call(&trial, wrapper));
  if (world_rank == 0) {
    EXPECT_SUCCESS(remap_test(&trial.request, &done));
    EXPECT(!done && trial.request);
    MPI_Send(NULL, 0, MPI_BYTE, 1, 0, WORLD);
  }
  while (!done)
    EXPECT_SUCCESS(remap_test(&trial.request, &done));
  EXPECT(trial.request == REMAP_REQUEST_NULL);
  trial_end(&trial);
}

/* Rank 0 waits for a message that is sent only after the collective, which it does not name. */
REQUEST_TEST(waitall_advances_both_kinds)
{
  for (int named = 0; named < 2; named++) {
    struct trial trial;
    MPI_Request message = MPI_REQUEST_NULL;
    MPI_Status status;
    int value = 0;
    trial_begin(&(struct check_case){CHECK_ALLREDUCE, CHECK_NONBLOCKING, .count = 50000}, wrapper,
                &trial);
    if (world_rank == 0) {
      MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 9, WORLD, &message);
      EXPECT_SUCCESS(remap_waitall(named, named ? &trial.request : NULL, 1, &message, &status));
      EXPECT(value == 2 && status.MPI_SOURCE == 2 && message == MPI_REQUEST_NULL);
      EXPECT(!named || trial.request == REMAP_REQUEST_NULL);
    } else {
      EXPECT_SUCCESS(remap_waitall(1, &trial.request, 0, NULL, MPI_STATUSES_IGNORE));
      if (world_rank == 2)
        MPI_Send(&world_rank, 1, MPI_INT, 0, 9, WORLD);
    }
    trial_end(&trial);
  }
}

REQUEST_TEST(a_persistent_request_reads_its_buffer_at_each_start)
{
  struct trial trial;
  int done = 0;
  trial_create(&(struct check_case){CHECK_ALLREDUCE, CHECK_PERSISTENT, .count = 700,
                                    .layout = LAYOUT_STRIDED},
               WORLD, &trial);
  EXPECT_SUCCESS(trial_call(&trial, wrapper));
  EXPECT_SUCCESS(remap_test(&trial.request, &done));
  EXPECT(done && trial.request);
  for (uint64_t seed = 1; seed < 10; seed++) {
    trial_refill(&trial, seed);
    EXPECT_SUCCESS(remap_start(&trial.request));
    EXPECT_RIGHT(WORLD, wrapper, CHECK_BCAST, .count = 1 << seed);
    EXPECT_SUCCESS(remap_wait(&trial.request));
    EXPECT(trial_is_right(&trial));
  }
  trial_end(&trial);
}

REQUEST_TEST(a_datatype_may_be_freed_during_a_request)
{
  for (int i = 0; i < 4; i++) {
    const enum check_form form = i % 2 ? CHECK_NONBLOCKING : CHECK_PERSISTENT;
    struct trial trial;
    const struct check_case call = {i < 2 ? CHECK_ALLREDUCE : CHECK_ALLTOALLW,
                                    form,
                                    .count = 900,
                                    .width = 2,
                                    .layout = LAYOUT_STRIDED,
                                    .mixed = i >= 2};
    trial_create(&call, WORLD, &trial);
    EXPECT_SUCCESS(trial_call(&trial, wrapper));
    for (int shape = 0; shape < trial.send.shape_count; shape++)
      shape_destroy(&trial.send.shapes[shape]);
    for (int shape = 0; shape < trial.receive.shape_count; shape++)
      shape_destroy(&trial.receive.shapes[shape]);
    /* Its types would take the same handles. */
    EXPECT_RIGHT(WORLD, wrapper, CHECK_BCAST, .count = 1, .width = 3, .layout = LAYOUT_REVERSED);
    if (form == CHECK_PERSISTENT)
      EXPECT_SUCCESS(remap_start(&trial.request));
    trial_end(&trial);
  }
}

static void native_requests_of_two_wrappers_do_not_meet(void)
{
  remap_comm wrappers[] = {wrapper_create(WORLD, "bcast=native"),
                           wrapper_create(WORLD, "bcast=native")};
  remap_request requests[2];
  int values[2] = {world_rank ? -1 : 0, world_rank ? -1 : 1};
  for (int turn = 0; turn < 2; turn++) {
    const int i = (turn + world_rank) % 2;
    EXPECT_SUCCESS(remap_ibcast(&values[i], 1, MPI_INT, 0, wrappers[i], &requests[i]));
  }
  EXPECT_SUCCESS(remap_waitall(2, requests, 0, NULL, MPI_STATUSES_IGNORE));
  EXPECT(values[0] == 0 && values[1] == 1);
  wrapper_free(&wrappers[0]);
  wrapper_free(&wrappers[1]);
}

static void a_failed_start_leaves_its_rank_in_step(void)
{
  remap_comm wrapper = wrapper_create(WORLD, "allreduce=native");
  remap_request request = REMAP_REQUEST_NULL;
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  if (world_rank == 0)
    EXPECT_EQUAL(remap_ibcast(NULL, -1, MPI_INT, 0, wrapper, &request), MPI_ERR_COUNT);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
  EXPECT_RIGHT(WORLD, wrapper, CHECK_ALLREDUCE, .count = 2);
  EXPECT_RIGHT(WORLD, wrapper, CHECK_BCAST, CHECK_NONBLOCKING, .count = 2);
  wrapper_free(&wrapper);
}

static void null_requests_are_complete(void)
{
  remap_request request = REMAP_REQUEST_NULL;
  int done = 0;
  EXPECT_SUCCESS(remap_test(&request, &done));
  EXPECT(done);
  EXPECT_SUCCESS(remap_wait(&request));
  EXPECT_SUCCESS(remap_waitall(1, &request, 0, NULL, MPI_STATUSES_IGNORE));
  EXPECT_SUCCESS(remap_waitall(0, NULL, 0, NULL, MPI_STATUSES_IGNORE));
}

/* Rank 0 waits for the result, while the others sit in a plain receive. */
REQUEST_TEST(plain_mpi_calls_advance_requests)
{
  struct trial trial;
#if !defined(OPEN_MPI) && MPICH_NUMVERSION < 40300000
  if (wrapper) /* this MPI has no progress hook */
    return;
#endif
  trial_begin(&(struct check_case){CHECK_ALLREDUCE, CHECK_NONBLOCKING, .count = 200000}, wrapper,
              &trial);
  if (world_rank > 0)
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
  trial_end(&trial);
  for (int rank = 1; world_rank == 0 && rank < world_size; rank++)
    MPI_Send(NULL, 0, MPI_BYTE, rank, 0, WORLD);
}

TESTS_MAIN(TEST(starting_waits_for_nobody), TEST(plain_mpi_calls_advance_requests),
           TEST(many_are_in_flight_and_end_in_any_order), TEST(any_remap_call_advances_requests),
           TEST(testing_alone_completes_a_request), TEST(waitall_advances_both_kinds),
           TEST(a_persistent_request_reads_its_buffer_at_each_start),
           TEST(a_datatype_may_be_freed_during_a_request),
           TEST(native_requests_of_two_wrappers_do_not_meet),
           TEST(a_failed_start_leaves_its_rank_in_step),
           TEST(persistent_requests_start_in_any_order), TEST(null_requests_are_complete))
