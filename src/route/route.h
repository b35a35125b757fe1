/* The router: who runs a call. It is a pure function of what all ranks share, so they agree without
 * a message. Each route declares what it needs, and the caller says what it can grant. That is all
 * that differs between the library and the drop-in. */
#ifndef REMAP_ROUTE_ROUTE_H
#define REMAP_ROUTE_ROUTE_H

#include "route/reason.h"
#include "route/selection.h"

enum {
  /* The longest message that MPI libraries commonly send without waiting for its receiver. */
  EAGER_BYTES = 64 << 10,
  /* The ranks that a root serves through shared memory about as fast as a tree would. Assumed. */
  DIRECT_RANKS_MOST = 64,
  /* A call with so many bytes in all takes long enough to ask the other ranks about memory. */
  HUGE_BYTES = 16 << 20,
  /* Inside a host, a generalized request costs more than we gain on so many bytes. Tuned. */
  SHORT_REQUEST_BYTES = 1 << 10
};

enum call_form { FORM_BLOCKING, FORM_NONBLOCKING, FORM_PERSISTENT };

/* All that the router knows of a call. */
struct call_traits {
  enum collective collective;
  enum call_form form;
  size_t bytes; /* of the vector, or of the average block; 0 where the ranks share no count */
  bool has_empty_blocks;     /* among the counts of an allgatherv or a reduce-scatter */
  bool has_few_short_blocks; /* as far as earlier alltoallv calls tell */
  bool may_copy_much;        /* it is huge, and some rank may need a packed copy of a buffer */

  /* Of a reduction. */
  bool user_op;
  bool ordered;      /* the op is not commutative */
  bool rounded;      /* the result can depend on how, or by whom, it is computed */
  bool beyond_mpi;   /* a predefined op on a derived type, which MPI libraries may refuse */
  bool is_plain_sum; /* of numbers that every MPI library adds as we do */
  size_t unit;       /* the bytes that the op takes at a time */
};

static inline bool call_is_huge(const struct call_traits *traits, int ranks)
{
  const bool is_vector = collective_traits[traits->collective].layout == LAYOUT_VECTOR;
  return traits->bytes >= HUGE_BYTES / (is_vector ? 1 : (size_t)ranks);
}

/* Where several are lacking, the first is given as the reason. */
enum need {
  NEED_PROGRESS = 1 << 0,     /* requests advance while the program waits for them */
  NEED_EXACT_COUNTS = 1 << 1, /* receive counts equal what is sent, which no rank can check */
  NEED_WAITING = 1 << 2,      /* a rank may wait for others whose data it does not need */
  NEED_PORTABLE_OP = 1 << 3,  /* a user's op takes any number of elements, in any grouping */
  NEED_MEMORY = 1 << 4,       /* for a second copy of a huge buffer */
  NEED_WARM = 1 << 5,         /* the communicator is used enough to repay planning */
  NEED_SET_UP = 1 << 6,       /* it has a wrapper, which this call could not make */
  NEED_FIRST_SET_UP = 1 << 7, /* and has had it since before its first call */
  NEED_MPI_CALL = 1 << 8,     /* the program made this very call to MPI, so MPI will answer it */

  NEEDS_OF_PORTABILITY = NEED_EXACT_COUNTS | NEED_WAITING | NEED_PORTABLE_OP | NEED_MEMORY,
  NEEDS_OF_A_WRAPPER = NEED_WARM | NEED_SET_UP | NEED_FIRST_SET_UP
};

enum route_kind {
  ROUTE_NATIVE,
  ROUTE_SCHEDULE, /* the one that route_key() selects */
  ROUTE_DIRECT    /* a short broadcast inside one host, from the root to each rank */
};

/* What a call has to do with the contest for its size. */
enum measuring { NOT_MEASURED, FOLLOWS_MEASURED, MEASURED };

struct route {
  enum route_kind kind;
  unsigned needs;
  enum reason reason; /* REASON_NONE unless it is native */
};

/* One communicator, as the router sees it. */
struct router {
  const struct policy *policy; /* borrowed */
  int ranks, hosts;
  bool shares_memory; /* between the ranks of each host */
  unsigned grants;    /* the needs that are met */
  enum reason barred; /* why all calls are native, if they are */
};

/* What an unchanged program grants under these settings, besides progress and a wrapper. */
unsigned grants_of_drop_in(const struct settings *settings);

/* What a program that calls remap.h grants: all that MPI promises. But a caller that itself turns
 * assume-portable off gets the routes of the drop-in after its warm-up. */
unsigned grants_of_library(const struct settings *settings);

/* The first of the call's routes whose needs are granted. */
struct route route_choose(const struct router *router, const struct call_traits *traits);

/* What the call asks of the cache, if it runs a schedule. */
struct selection_key route_key(const struct router *router, const struct call_traits *traits);

/* For a call whose route is a schedule. */
enum measuring route_measuring(const struct router *router, const struct call_traits *traits);

/* Whether the MPI library could run a measured call, and keep all promises but the bits of a sum.
 */
bool route_may_try_native(const struct router *router, const struct call_traits *traits);

/* One sentence on why the call takes this route. `asker` names what stood in for the collective's
 * setting, or is NULL. A schedule's variant was `chosen` from so many `candidates`. */
void route_explain(const struct router *router, const struct call_traits *traits, const char *asker,
                   const struct variant *chosen, int candidates, size_t size, char *sentence);

#endif
