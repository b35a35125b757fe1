/* Numbers for people, and users' text kept as text in each kind of output. */
#ifndef REMAP_TOOLS_REMAP_OUTPUT_FORMAT_H
#define REMAP_TOOLS_REMAP_OUTPUT_FORMAT_H

#include <stdio.h>

enum unit { UNIT_TEXT, UNIT_COUNT, UNIT_BYTES, UNIT_SECONDS, UNIT_NUMBER, UNIT_SHARE, UNIT_RATE };

/* Returned by value, so that it can stand in a call's arguments. */
struct phrase {
  char text[48];
};

/* Such as "1.5 MiB", "12.3 us" or "78%"; "-" for NAN. */
struct phrase format_quantity(double value, enum unit unit);

/* A copy in valid UTF-8, with '?' for control characters and stray bytes. The caller frees it. NULL
 * if memory runs out. */
char *format_clean(const char *text);

/* These clean the text likewise. In CSV, an apostrophe goes before what would start a formula. */
void print_clean(FILE *out, const char *text);
void print_csv(FILE *out, const char *text);

#endif
