/* Input files for unit tests, and checks on what comes of reading them. */
#ifndef REMAP_TESTS_INPUTS_H
#define REMAP_TESTS_INPUTS_H

#include "base/error.h"
#include "topo/machine.h"

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* A path in a folder that goes when the program ends; valid until the next call. */
const char *input_path(const char *name);

/* Writes a file there and returns its path. */
const char *input_write(const char *name, const char *text);

/* The files that match in the folder that `variable` names, for globfree(). If it is unset, those
 * that the build has generated. */
glob_t input_find(const char *variable, const char *pattern);

/* As test_machine(), with `setting` naming a file of this text, called "input". */
struct machine input_machine(int ranks, const char *list, const char *setting, const char *text);

/* The error with which machine_describe() refuses that; `setting` and `text` may be NULL. */
int input_refusal(int ranks, const char *list, const char *setting, const char *text);

/* The tree as text, such as "((0 2) (1 3))"; valid until the next call. */
const char *input_shape(const struct machine *machine);

#define assert_success(call) assert_outcome(call, 0, "", __FILE__, __LINE__)

/* The call fails with this error, and its message holds `part`. */
#define assert_failure(call, error, part) assert_outcome(call, error, part, __FILE__, __LINE__)

void assert_outcome(int outcome, int error, const char *part, const char *file, int line);

#endif
