#include "tools/remap-check/case.h"

#include "base/hash.h"

#include <stdio.h>

enum { EXCHANGES = TRAIT_SCATTERS | TRAIT_GATHERS };

static const struct {
  const char *name;
  unsigned traits;
} collectives[CHECK_COLLECTIVE_COUNT] = {
    [CHECK_ALLREDUCE] = {"allreduce", TRAIT_REDUCES},
    [CHECK_BCAST] = {"bcast", TRAIT_FROM_ROOT},
    [CHECK_REDUCE] = {"reduce", TRAIT_REDUCES | TRAIT_TO_ROOT},
    [CHECK_ALLGATHER] = {"allgather", TRAIT_GATHERS},
    [CHECK_ALLGATHERV] = {"allgatherv", TRAIT_GATHERS | TRAIT_VARIES},
    [CHECK_REDUCE_SCATTER] = {"reduce-scatter", TRAIT_REDUCES | TRAIT_SCATTERS | TRAIT_VARIES},
    [CHECK_REDUCE_SCATTER_BLOCK] = {"reduce-scatter-block", TRAIT_REDUCES | TRAIT_SCATTERS},
    [CHECK_GATHER] = {"gather", TRAIT_GATHERS | TRAIT_TO_ROOT},
    [CHECK_GATHERV] = {"gatherv", TRAIT_GATHERS | TRAIT_TO_ROOT | TRAIT_VARIES},
    [CHECK_SCATTER] = {"scatter", TRAIT_SCATTERS | TRAIT_FROM_ROOT},
    [CHECK_SCATTERV] = {"scatterv", TRAIT_SCATTERS | TRAIT_FROM_ROOT | TRAIT_VARIES},
    [CHECK_ALLTOALL] = {"alltoall", EXCHANGES},
    [CHECK_ALLTOALLV] = {"alltoallv", EXCHANGES | TRAIT_VARIES},
    [CHECK_ALLTOALLW] = {"alltoallw", EXCHANGES | TRAIT_VARIES},
    [CHECK_SCAN] = {"scan", TRAIT_REDUCES},
    [CHECK_EXSCAN] = {"exscan", TRAIT_REDUCES},
    [CHECK_BARRIER] = {"barrier", 0},
};

const char *check_collective_name(enum check_collective collective)
{
  return collectives[collective].name;
}

bool check_collective_has(enum check_collective collective, unsigned traits)
{
  return collectives[collective].traits & traits;
}

bool check_collective_offers(enum check_collective collective, enum check_form form)
{
  return form != CHECK_LARGE_COUNT || collective != CHECK_BARRIER;
}

struct check_case check_case_draw(enum check_collective collective, int count, int root,
                                  uint64_t *random)
{
  struct check_case call = {.collective = collective, .count = count, .root = root};
  call.width = random_below(random, 2) ? 1 : 2 + random_below(random, 2);
  call.word = random_below(random, WORD_COUNT);
  call.op = random_below(random, OP_COUNT);
  call.layout = random_below(random, 3) ? random_below(random, LAYOUT_COUNT) : LAYOUT_PLAIN;
  call.mixed = random_below(random, 3) == 0;
  call.in_place = random_below(random, 3) == 0;
  call.bottom = random_below(random, 8) == 0;
  call.seed = (uint64_t)random_below(random, 1 << 30);
  return call;
}

enum check_form check_form_draw(enum check_collective collective, uint64_t *random)
{
  const enum check_form form = random_below(random, CHECK_FORM_COUNT);
  return check_collective_offers(collective, form) ? form : CHECK_BLOCKING;
}

int check_case_count(const struct check_case *call, int from, int to)
{
  if (!check_collective_has(call->collective, TRAIT_VARIES))
    return call->count;
  uint64_t a = check_collective_has(call->collective, TRAIT_GATHERS) ? (uint64_t)from + 1 : 0;
  uint64_t b = check_collective_has(call->collective, TRAIT_SCATTERS) ? (uint64_t)to + 1 : 0;
  /* In place, two ranks exchange equal amounts. */
  const uint64_t pair = call->in_place && a < b ? b << 32 | a : a << 32 | b;
  uint64_t random = hash_mix(call->seed) ^ pair;
  if (call->seed % 3 == 0) /* near-uniform, which an exchange may pad */
    return call->count - (call->count > 0 && random_below(&random, 2));
  return random_below(&random, 4) == 0 ? 0 : random_below(&random, call->count + 1);
}

uint64_t check_case_input(const struct check_case *call, int from, int to, long long index)
{
  const uint64_t block = check_collective_has(call->collective, TRAIT_SCATTERS) ? (uint64_t)to : 0;
  const uint64_t stream =
      hash_mix((call->seed << 40) + ((uint64_t)from << 20) + block + call->seed);
  return word_from_bits(call->word, hash_mix(stream + (uint64_t)index + 1));
}

uint64_t check_case_output(const struct check_case *call, int size, int from, int to,
                           long long index)
{
  if (!check_collective_has(call->collective, TRAIT_REDUCES))
    return check_case_input(call, from, to, index);
  const int end = call->collective == CHECK_SCAN     ? to + 1
                  : call->collective == CHECK_EXSCAN ? to
                                                     : size;
  uint64_t value = check_case_input(call, 0, to, index);
  for (int rank = 1; rank < end; rank++)
    value = word_combine(call->word, call->op, value, check_case_input(call, rank, to, index));
  return value;
}

void check_case_format(const struct check_case *call, size_t size, char *text)
{
  static const char *const forms[] = {"blocking", "large-count", "nonblocking", "persistent"};
  static const char *const words[] = {"uint32", "double", "uint8"};
  static const char *const ops[] = {" by MPI_SUM", " by MPI_MAX", " by a user op",
                                    " by a non-commutative op"};
  static const char *const layouts[] = {"plain",    "contiguous", "shifted",  "strided",
                                        "negative", "reversed",   "backwards"};
  snprintf(text, size, "%s %s of %d x %d %s%s, root %d, %s layout%s%s%s, seed %llu",
           forms[call->form], check_collective_name(call->collective), call->count,
           call->width ? call->width : 1, words[call->word],
           check_collective_has(call->collective, TRAIT_REDUCES) ? ops[call->op] : "", call->root,
           layouts[call->layout], call->mixed ? " and others" : "",
           call->in_place ? ", in place" : "", call->bottom ? ", at MPI_BOTTOM" : "",
           (unsigned long long)call->seed);
}
