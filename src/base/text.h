/* Reading and writing text as people save it. Nothing here depends on the locale. */
#ifndef REMAP_BASE_TEXT_H
#define REMAP_BASE_TEXT_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* ---- Files (text_file.c) --------------------------------------------------------------------- */

enum { TEXT_FILE_LIMIT = 32 << 20 }; /* bytes; suits any file without a tighter limit of its own */

/* Reads at most `limit` bytes and decodes them as text_decode() does. The caller frees *text. */
int text_read_file(const char *path, size_t limit, char **text);

/* Makes UTF-8 with '\n' line ends from UTF-8, or from UTF-16 with a byte-order mark, with any kind
 * of line end. NUL bytes are an error. `name` is for messages. The caller frees *text. */
int text_decode(const char *name, const void *bytes, size_t size, char **text);

/* The file appears whole or not at all. */
int text_write_file(const char *path, const char *text, size_t length);

/* Text that grows. Starts zeroed. */
struct text_buffer {
  char *text; /* owned; NULL until the first append */
  size_t length, capacity;
};

int text_append(struct text_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends a word, in quotes if a shell would not take it as it is. */
int text_append_for_shell(struct text_buffer *buffer, const char *word);
void text_buffer_destroy(struct text_buffer *buffer);

/* ---- Formats (text_format.c) ----------------------------------------------------------------- */

/* Fails if the text is plainly something other than `wanted`, such as "a host file". */
int text_refuse_other_format(const char *name, const char *text, const char *wanted);

/* ---- Lines and words (text.c) ---------------------------------------------------------------- */

/* Cuts a text into lines, in place:  struct text_reader reader = {.name = path, .rest = text}; */
struct text_reader {
  const char *name; /* borrowed; for messages */
  char *rest;       /* borrowed; what is still to be read */
  bool continued;   /* a backslash at the end of a line joins the next one to it */
  bool keep_hashes; /* '#' starts a comment only at the start of a line, not also after a blank */
  bool keep_blanks; /* lines are not trimmed, as a tab at either end bounds an empty cell */
  int line;         /* where the latest line started, counting from 1 */
  int lines_read;
};

/* The next line that holds more than a comment, trimmed; NULL at the end. */
char *text_next_line(struct text_reader *reader);

/* Cuts the next blank-separated word off *cursor; NULL at the end. */
char *text_next_word(char **cursor);

/* Sets the message "name:line: cause". The arguments may include error_message(). */
void text_format_error(const struct text_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#define TEXT_FAILURE(reader, ...) (text_format_error(reader, __VA_ARGS__), (int)ERROR_INFO_VALUE)

#define TEXT_REQUIRE(reader, condition, ...)                                                       \
  do {                                                                                             \
    if (!(condition))                                                                              \
      return TEXT_FAILURE(reader, __VA_ARGS__);                                                    \
  } while (0)

/* Returns `error`, with the reader's place put before its message if it is a fault of the text. */
int text_locate(const struct text_reader *reader, int error);

/* For formats with a fixed shape: the next line starts with `keyword`, and *rest follows it; the
 * next word is a number in this range; no word is left. */
int text_expect_line(struct text_reader *reader, const char *keyword, char **rest);
int text_expect_int(const struct text_reader *reader, char **cursor, int least, int most,
                    int *value);
int text_expect_end(const struct text_reader *reader, char *cursor);

static inline bool text_is_blank(char c)
{
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool text_is_digit(char c)
{
  return c >= '0' && c <= '9';
}

static inline char text_lower(char c)
{
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* The ending of a noun that follows this count. */
static inline const char *text_plural(long long count)
{
  return count == 1 ? "" : "s";
}

/* The bytes of the printable UTF-8 character at `text`, or 0 if there is none. */
int text_character_length(const char *text);

/* Both print '?' for what is no such character. The first prints replacements[i] for special[i]. */
void text_print_replacing(FILE *out, const char *text, const char *special,
                          const char *const *replacements);
void text_print_html(FILE *out, const char *text);

char *text_trim(char *text);

/* Takes off one pair of single or double quotes, if they enclose the text. */
char *text_unquote(char *text);

/* These ignore letter case. text_after() gives what follows `prefix`, or NULL if it is absent. */
bool text_equal(const char *a, const char *b);
const char *text_after(const char *text, const char *prefix);

/* Of name_at(0), name_at(1), ... up to the first NULL, the one that `typed` is most likely a
 * misspelling of; NULL if none is close. */
const char *text_nearest(const char *typed, const char *(*name_at)(int index, const void *context),
                         const void *context);

/* ---- Numbers (text_number.c) ------------------------------------------------------------------
 * Each takes the whole text or returns false, and sets no message. */

bool text_to_integer(const char *text, long long least, long long most, long long *value);
bool text_to_int(const char *text, int least, int most, int *value);
bool text_to_real(const char *text, double *value);    /* -1.5, 2e-7 */
bool text_to_whole(const char *text, int *value);      /* 2, 2.0, 2e+00; not negative */
bool text_to_size(const char *text, size_t *bytes);    /* 512, 4M, 64KiB, 1.5GB: powers of 1024 */
bool text_to_seconds(const char *text, double *value); /* 2e-7, 0.2us, 200ns */
bool text_to_rate(const char *text, double *value);    /* 12.5GB/s, 100Gb/s, 1GiB/s; in bytes */
bool text_to_switch(const char *text, bool *on);       /* on, yes, true, 1; off, no, false, 0 */

/* Appends what text_to_size() reads back as exactly this size, such as 64K. */
int text_append_size(struct text_buffer *buffer, size_t bytes);

/* As text_to_real(), with this decimal mark. */
bool text_to_real_with(const char *text, char mark, double *value);

/* Reads digits and moves *cursor past them. False if there are none, or they exceed `most`. */
bool text_scan_integer(const char **cursor, long long most, long long *value);

#endif
