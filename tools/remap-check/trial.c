#include "tools/remap-check/trial.h"

#include <stdio.h>
#include <string.h>

enum { TAG_LEFT_BARRIER = 7401, LATE_POLLS = 20 };

static bool trial_has(const struct trial *trial, unsigned traits)
{
  return check_collective_has(trial->call.collective, traits);
}

static bool trial_at_root(const struct trial *trial)
{
  return trial->rank == trial->call.root;
}

/* Whether this rank's input stands in the receive buffer. */
static bool trial_shares_buffer(const struct trial *trial)
{
  if (trial->call.collective == CHECK_BCAST)
    return trial_at_root(trial);
  return trial->call.in_place && !trial_has(trial, TRAIT_FROM_ROOT) &&
         (!trial_has(trial, TRAIT_TO_ROOT) || trial_at_root(trial));
}

/* The rank that a receive block comes from; any, for a reduction. */
static int trial_source(const struct trial *trial, int block)
{
  return trial_has(trial, TRAIT_GATHERS) ? block : trial->call.root;
}

static void trial_allocate(struct trial *trial, struct check_side *side, bool as_sender)
{
  const struct check_case *call = &trial->call;
  const int blocks = trial_has(trial, as_sender ? TRAIT_SCATTERS : TRAIT_GATHERS) ? trial->size : 1;
  int *elements = check_allocate((size_t)blocks, sizeof *elements);
  for (int block = 0; block < blocks; block++)
    elements[block] = as_sender ? check_case_count(call, trial->rank, block)
                                : check_case_count(call, trial_source(trial, block), trial->rank);
  const bool mixed = call->mixed && !trial_has(trial, TRAIT_REDUCES);
  const int turn = mixed ? 2 * trial->rank + as_sender : 0;
  side_allocate(side, call, (call->layout + turn) % LAYOUT_COUNT, blocks, elements);
}

/* A reduction has one datatype for both buffers, and counts even where it has no buffer. */
static void trial_commit(struct trial *trial)
{
  struct check_side *send = &trial->send;
  struct check_side *receive = &trial->receive;
  const void *common = receive->memory ? receive->buffer : send->buffer;
  const bool bottom = trial->call.bottom;
  if (send->memory)
    side_commit(send, &trial->call,
                !bottom                           ? NULL
                : trial_has(trial, TRAIT_REDUCES) ? common
                                                  : send->buffer);
  if (receive->memory)
    side_commit(receive, &trial->call, bottom ? common : NULL);
}

void trial_create(const struct check_case *call, MPI_Comm comm, struct trial *trial)
{
  *trial = (struct trial){.call = *call, .request = REMAP_REQUEST_NULL};
  MPI_Comm_rank(comm, &trial->rank);
  MPI_Comm_size(comm, &trial->size);
  side_create(&trial->send);
  side_create(&trial->receive);
  if (call->collective == CHECK_BARRIER)
    return;

  const bool shares = trial_shares_buffer(trial);
  if (shares)
    trial->send.buffer = MPI_IN_PLACE;
  else if (!trial_has(trial, TRAIT_FROM_ROOT) || trial_at_root(trial))
    trial_allocate(trial, &trial->send, true);

  if (call->in_place && trial_has(trial, TRAIT_FROM_ROOT) && trial->send.memory)
    trial->receive.buffer = MPI_IN_PLACE;
  else if (!trial_has(trial, TRAIT_TO_ROOT) || trial_at_root(trial))
    trial_allocate(trial, &trial->receive, shares && trial_has(trial, TRAIT_REDUCES));
  trial_commit(trial);
  trial_refill(trial, call->seed);
}

void trial_destroy(struct trial *trial)
{
  side_destroy(&trial->send);
  side_destroy(&trial->receive);
}

static void trial_store_input(const struct trial *trial, struct check_side *side, int block)
{
  for (long long i = 0; i < side_words(side, block); i++)
    word_store(trial->call.word, check_case_input(&trial->call, trial->rank, block, i),
               side->memory + side_locate(side, block, i));
}

void trial_refill(struct trial *trial, uint64_t seed)
{
  struct check_side *input = trial_shares_buffer(trial) ? &trial->receive : &trial->send;
  const bool own_block_only = input == &trial->receive && trial_has(trial, TRAIT_GATHERS) &&
                              !trial_has(trial, TRAIT_SCATTERS);
  if (!trial_has(trial, TRAIT_VARIES))
    trial->call.seed = seed;
  side_clear(&trial->send);
  side_clear(&trial->receive);
  for (int block = 0; block < input->blocks; block++)
    if (!own_block_only || block == trial->rank)
      trial_store_input(trial, input, block);
  if (input->memory)
    memcpy(input->expected, input->memory, input->bytes);
}

static void trial_expect_output(struct trial *trial)
{
  const struct check_case *call = &trial->call;
  struct check_side *side = &trial->receive;
  if (!side->memory || (call->collective == CHECK_EXSCAN && trial->rank == 0))
    return;
  /* In place, a reduce-scatter leaves what follows its result undefined. */
  if (call->in_place && trial_has(trial, TRAIT_REDUCES) && trial_has(trial, TRAIT_SCATTERS))
    for (int block = 0; block < side->blocks; block++)
      for (long long i = 0; i < side_words(side, block); i++) {
        const size_t at = side_locate(side, block, i);
        memcpy(side->expected + at, side->memory + at, (size_t)word_size(call->word));
      }
  for (int block = 0; block < (trial_has(trial, TRAIT_GATHERS) ? trial->size : 1); block++) {
    const int from = trial_source(trial, block);
    const long long words =
        (long long)check_case_count(call, from, trial->rank) * side->shapes[0].width;
    for (long long i = 0; i < words; i++)
      word_store(call->word, check_case_output(call, trial->size, from, trial->rank, i),
                 side->expected + side_locate(side, block, i));
  }
}

static bool trial_fail(const struct trial *trial, const char *what, const char *detail)
{
  char call[256];
  check_case_format(&trial->call, sizeof call, call);
  fprintf(stderr, "rank %d of %d: %s: %s: %s\n", trial->rank, trial->size, call, what, detail);
  return false;
}

bool trial_is_right(struct trial *trial)
{
  char difference[128];
  trial_expect_output(trial);
  if (!side_is_right(&trial->receive, sizeof difference, difference))
    return trial_fail(trial, "wrong result", difference);
  return side_is_right(&trial->send, sizeof difference, difference) ||
         trial_fail(trial, "the send buffer changed", difference);
}

/* Runs a call to its end, starting its request if that is persistent. */
static bool trial_complete(struct trial *trial, remap_comm wrapper)
{
  int error = trial->request ? MPI_SUCCESS : trial_call(trial, wrapper);
  if (error == MPI_SUCCESS && trial->call.form == CHECK_PERSISTENT)
    error = remap_start(&trial->request);
  if (error == MPI_SUCCESS && trial->request)
    error = remap_wait(&trial->request);
  return error == MPI_SUCCESS || trial_fail(trial, "failed", remap_error_message());
}

/* Each rank tells the root when it has left. The root looks for that before it enters. */
static bool trial_complete_barrier(struct trial *trial, MPI_Comm comm, remap_comm wrapper)
{
  int early = 0;
  if (trial->call.form == CHECK_PERSISTENT && !trial->request &&
      trial_call(trial, wrapper) != MPI_SUCCESS)
    return trial_fail(trial, "failed", remap_error_message());
  MPI_Barrier(comm);
  for (int poll = 0; trial_at_root(trial) && poll < LATE_POLLS && !early; poll++)
    MPI_Iprobe(MPI_ANY_SOURCE, TAG_LEFT_BARRIER, comm, &early, MPI_STATUS_IGNORE);
  const bool completed = trial_complete(trial, wrapper);
  if (!trial_at_root(trial))
    MPI_Send(NULL, 0, MPI_BYTE, trial->call.root, TAG_LEFT_BARRIER, comm);
  for (int others = 1; trial_at_root(trial) && others < trial->size; others++)
    MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, TAG_LEFT_BARRIER, comm, MPI_STATUS_IGNORE);
  return completed &&
         (!early || trial_fail(trial, "no barrier", "a rank left before this one came"));
}

bool trial_run(const struct check_case *call, MPI_Comm comm, remap_comm wrapper)
{
  struct trial trial;
  bool right = true;
  trial_create(call, comm, &trial);
  for (int round = 0; round < (call->form == CHECK_PERSISTENT ? 2 : 1); round++) {
    if (round > 0)
      trial_refill(&trial, call->seed + 1);
    if (call->collective == CHECK_BARRIER)
      right &= trial_complete_barrier(&trial, comm, wrapper);
    else
      right &= trial_complete(&trial, wrapper) && trial_is_right(&trial);
  }
  if (trial.request && remap_request_free(&trial.request) != MPI_SUCCESS)
    right = trial_fail(&trial, "cannot free the request", remap_error_message());
  trial_destroy(&trial);
  return right;
}
