/* The steps with two threads. */
#include "generator.h"

#include <pthread.h>
#include <unistd.h>

struct work {
  const struct communicator *on;
  uint64_t random;
  bool duplicates;
  MPI_Comm duplicate;
};

static void *work_run(void *context)
{
  struct work *work = context;
  if (work->duplicates && work->on->comm != MPI_COMM_NULL)
    MUST(MPI_Comm_dup(work->on->comm, &work->duplicate));
  for (uint64_t i = 0; !work->duplicates && i < 3; i++)
    collectives_run(work->on, random_mix(work->random, i));
  return NULL;
}

/* Some ranks use two threads; the others do the same work in turn, all in one order. */
void step_threads(uint64_t random)
{
  struct communicator *unused = communicator_find_unused();
  struct work first = {.on = communicator_draw(&random, NULL), .random = random};
  struct work second = {.on = communicator_draw(&random, first.on), .duplicate = MPI_COMM_NULL};
  second.duplicates = random_below(&random, 2) && unused;
  second.random = random;
  if (!second.on)
    return;
  if (random_own(random, 3)) {
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, work_run, &second), "cannot start a thread");
    usleep((useconds_t)random_own(~random, 2000));
    work_run(&first);
    pthread_join(thread, NULL);
  } else {
    work_run(&first);
    work_run(&second);
  }
  if (second.duplicates)
    communicator_set(unused, second.duplicate);
}

enum { SENT_WORDS = 1000 };

struct send {
  MPI_Comm comm;
  MPI_Datatype type;
  const uint32_t *words;
};

static void *send_run(void *context)
{
  const struct send *send = context;
  MUST(MPI_Ssend(send->words, 1, send->type, 1, 0, send->comm));
  return NULL;
}

/* Rank 0 frees a type and a communicator while another of its threads is sending with them. */
void step_free_in_use(uint64_t random)
{
  uint32_t words[2 * SENT_WORDS] = {(uint32_t)random + (uint32_t)world_rank};
  struct send send = {.words = words};
  pthread_t thread = {0};
  const bool sends = world_rank == 0 && world_size > 1;
  communicators_complete_idup();
  MUST(MPI_Comm_dup(MPI_COMM_WORLD, &send.comm));
  MUST(MPI_Type_vector(1 + random_below(&random, SENT_WORDS), 1, 2, MPI_UNSIGNED, &send.type));
  MUST(MPI_Type_commit(&send.type));
  struct send own = send;
  const uint32_t expected = words[0] - (uint32_t)world_rank;
  REQUIRE(!sends || !pthread_create(&thread, NULL, send_run, &send), "cannot start a thread");
  if (world_rank == 1)
    MUST(MPI_Probe(0, 0, own.comm, MPI_STATUS_IGNORE));
  MUST(MPI_Barrier(MPI_COMM_WORLD));
  if (world_rank == 1) {
    usleep(1000);
    MUST(MPI_Recv(words, 1, own.type, 0, 0, own.comm, MPI_STATUS_IGNORE));
    words_compare(words, &expected, 1, "message");
  }
  MUST(MPI_Type_free(&own.type));
  MUST(MPI_Comm_free(&own.comm));
  if (sends)
    pthread_join(thread, NULL);
}
