/* The error convention: a function that can fail returns 0 or an `enum error`, and leaves the
 * cause in a per-thread message. Outputs come last. A structure that starts zeroed can be given
 * to its *_destroy function whether or not it was filled. */
#ifndef REMAP_BASE_ERROR_H
#define REMAP_BASE_ERROR_H

/* core/errors.c turns each into the MPI error class of the same name. */
enum error {
  ERROR_NONE,
  ERROR_ARG,
  ERROR_BUFFER,
  ERROR_COUNT,
  ERROR_OWN_BLOCK, /* has one size to send and another to receive */
  ERROR_TYPE,
  ERROR_OP,
  ERROR_ROOT,
  ERROR_RANK,
  ERROR_COMM,
  ERROR_REQUEST,
  ERROR_TOPOLOGY,
  ERROR_DIMS,
  ERROR_TRUNCATE,
  ERROR_INFO_VALUE, /* a setting's value, or the contents of a file that a setting names */
  ERROR_NOT_SAME,
  ERROR_IO, /* a file that cannot be read or written */
  ERROR_NO_MEM,
  ERROR_OTHER, /* MPI, hwloc or Scotch failed */
  ERROR_INTERN
};

enum { ERROR_MESSAGE_SIZE = 1024 };

/* The arguments may include error_message() itself, to add context to it. */
void error_format(const char *format, ...) __attribute__((format(printf, 1, 2), cold));
const char *error_message(void);

/* Whose fault the latest error is. error_format() makes it the caller's. */
enum culprit { CULPRIT_CALLER, CULPRIT_SITE };
enum culprit error_culprit(void);
void error_set_culprit(enum culprit culprit);

/* An expression whose value is `error`. */
#define FAILURE(error, ...) (error_format(__VA_ARGS__), (int)(error))

#define REQUIRE(condition, error, ...)                                                             \
  do {                                                                                             \
    if (!(condition))                                                                              \
      return FAILURE(error, __VA_ARGS__);                                                          \
  } while (0)

#define TRY(call)                                                                                  \
  do {                                                                                             \
    const int try_error = (call);                                                                  \
    if (try_error)                                                                                 \
      return try_error;                                                                            \
  } while (0)

/* Runs destroy(&variable) when the variable leaves scope, so that TRY can return from anywhere. */
#define AUTO(destroy) __attribute__((cleanup(destroy)))

#endif
