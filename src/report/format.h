/* The report's forms. Each takes the sum over `ranks` ranks. No locale changes their numbers. */
#ifndef REMAP_REPORT_FORMAT_H
#define REMAP_REPORT_FORMAT_H

#include "report/report.h"

int report_format_text(const struct report *report, int ranks, const struct machine *machine,
                       struct text_buffer *out);
int report_format_json(const struct report *report, int ranks, const struct machine *machine,
                       struct text_buffer *out);
/* `out` must be empty. */
int report_format_page(const struct report *report, int ranks, const struct machine *machine,
                       struct text_buffer *out);

/* The two parts of the text that follow its heading. The verdict has a line for each matter. */
int report_format_verdict(const struct report *report, int ranks, struct text_buffer *out);
int report_format_details(const struct report *report, int ranks, const struct machine *machine,
                          struct text_buffer *out);

/* The verdict's line on placing, without its end. */
int report_format_placing(const struct report_program *program, struct text_buffer *out);

/* The sum of the rows with this reason. */
struct report_row report_sum_rows(const struct report *report, enum reason reason);

/* Short text by value, so that one call to text_append() can take several. */
struct word {
  char text[64];
};

struct word word_of_number(double number, int decimals);

const char *time_share_name(enum time_share share);

#endif
