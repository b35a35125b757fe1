/* A plain MPI program that draws legal programs from a seed and runs them, checking every result.
 * All ranks draw the same steps in the same order, which is what keeps a program free of
 * deadlock. */
#ifndef REMAP_TESTS_GENERATOR_H
#define REMAP_TESTS_GENERATOR_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- random.c ---- */

uint64_t random_mix(uint64_t seed, uint64_t value);
int random_below(uint64_t *random, int limit);

/* From 0 to below 2^bits; each power of two is as likely as the next. */
int random_size(uint64_t *random, int bits);

/* ---- watchdog.c ---- */

/* Ends the process, and says where it was, unless the next step begins within `seconds`. */
void watchdog_begin_step(uint64_t seed, int step, const char *kind, int seconds);
void watchdog_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define REQUIRE(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))
#define MUST(call) REQUIRE((call) == MPI_SUCCESS, "%s failed", #call)

/* ---- data.c ---- */

/* Data is 32-bit words. An element has `words` of them, `stride` apart, in `extent` words. */
struct element {
  int words, stride, extent;
  MPI_Datatype type;
};
enum { PLAIN, CONTIGUOUS, STRIDED, ELEMENT_KINDS };
extern struct element elements[ELEMENT_KINDS];

/* The last two are user's ops, and the last does not commute. */
enum operation { SUM, XOR, USER_SUM, COMPOSE, OPERATIONS };
extern MPI_Op operations[OPERATIONS];

/* What a word holds until somebody writes it. */
#define UNWRITTEN 0xDEADBEEFU

void data_begin(void);
void data_end(void);
uint32_t *words_create(size_t count);
uint32_t word_sent(uint64_t seed, int from, int to, int index);
uint32_t word_combine(enum operation operation, uint32_t left, uint32_t right);
size_t word_offset(const struct element *element, int index);
void words_compare(const uint32_t *words, const uint32_t *expected, size_t count, const char *what);

/* ---- communicators.c ---- */

/* An entry of the table is in use on all ranks or on none. Ranks may hold disjoint communicators in
 * it, or MPI_COMM_NULL. Entry 0 is the world. */
struct communicator {
  bool in_use;
  MPI_Comm comm;
  int rank, size;
};

/* An entry in use, other than `unwanted`; NULL if there is none. */
struct communicator *communicator_draw(uint64_t *random, const struct communicator *unwanted);

/* An entry that is not in use, or NULL. */
struct communicator *communicator_find_unused(void);
void communicator_set(struct communicator *entry, MPI_Comm comm);
void communicators_begin(void);
void communicators_end(void);

/* MPI libraries themselves hang if an MPI_Comm_idup overlaps another creation or a nonblocking
 * collective on its parent, so those steps begin with this. */
void communicators_complete_idup(void);

/* ---- collectives.c ---- */

/* One collective, called once or in a run. Does nothing on a rank that is outside. */
void collectives_run(const struct communicator *on, uint64_t random);

/* ---- pending.c ---- */

/* Keeps an operation until a later step, which completes it and calls `finish`. */
MPI_Request *pending_add(void (*finish)(void *context), void *context);
void pending_complete_all(void);

/* ---- The kinds of step. `random` is the same on all ranks. ----------------------------------- */

void step_collective(uint64_t random);
void step_nonblocking(uint64_t random);
void step_complete(uint64_t random);
void step_message(uint64_t random);
void step_test_loop(uint64_t random);
void step_early_return(uint64_t random);
void step_create(uint64_t random);
void step_idup(uint64_t random);
void step_idups(uint64_t random);
void step_free(uint64_t random);
void step_free_in_use(uint64_t random);
void step_threads(uint64_t random);
void step_late(uint64_t random);
void step_refused(uint64_t random);
void step_rounding(uint64_t random);

extern int world_rank, world_size;
extern bool loose_counts; /* receive counts may be too large where MPI libraries let that pass */

/* A draw that differs from rank to rank. */
static inline int random_own(uint64_t random, int limit)
{
  random = random_mix(random, (uint64_t)world_rank);
  return random_below(&random, limit);
}

#endif
