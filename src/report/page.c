/* The report as one page of HTML, which needs no script and no other file. */
#include "report/format.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
    "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
    "<title>remap report</title>\n<style>\n"
    ":root{color-scheme:light dark}\n"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:900px;margin:auto;padding:16px}\n"
    "p{overflow-wrap:anywhere}h2{font-size:17px;margin-top:28px}pre{overflow:auto;font-size:12px}\n"
    ".bar{display:flex;height:32px}.key{display:inline-block;margin:6px 18px 0 0}\n"
    ".key i{display:inline-block;width:12px;height:12px;margin-right:6px}\n"
    ".s0{background:#98a2b3}.s1{background:#eda012}.s2{background:#1f77d0}.s3{background:#12a080}\n"
    ".pictures{display:flex;flex-wrap:wrap;gap:24px}figure{flex:1 1 260px;margin:0}\n"
    "svg{width:100%;background:#8882}rect{fill:#1f77d0}\n"
    "path{fill:none;stroke:currentColor;vector-effect:non-scaling-stroke}\n"
    "</style></head>\n<body>\n";

static void print_division(FILE *out, const struct report_program *program)
{
  (void)fputs("<h2>Where the time went</h2>\n<div class=bar>", out);
  for (int share = 0; share < TIME_SHARE_COUNT; share++)
    (void)fprintf(out, "<div class=s%d style=\"flex:%s\"></div>", share,
                  word_of_number(1e6 * program->shares[share], 0).text);
  (void)fputs("</div>\n", out);
  for (enum time_share share = 0; share < TIME_SHARE_COUNT; share++)
    if (program->shares[share] > 0)
      (void)fprintf(out, "<span class=key><i class=s%d></i>%ld%% %s</span>\n", share,
                    lround(100 * program->shares[share] / program->run_seconds),
                    time_share_name(share));
}

/* One square round the processes of each host, if the picture is fine enough to show that. */
static void print_hosts(FILE *out, const struct machine *machine, int side)
{
  for (int first = 0, end = 1; machine->hosts <= side && end <= machine->ranks; end++) {
    if (end < machine->ranks &&
        machine->host_of[machine->rank_at[end]] == machine->host_of[machine->rank_at[first]])
      continue;
    const struct word from = word_of_number((double)first * side / machine->ranks, 2);
    const struct word to = word_of_number((double)end * side / machine->ranks, 2);
    (void)fprintf(out, "<path d=\"M%s %sH%sV%sH%sZ\"/>", from.text, from.text, to.text, to.text,
                  from.text);
    first = end;
  }
}

static void print_traffic(FILE *out, const struct report_program *program,
                          const struct machine *machine)
{
  const int side = program->picture_side;
  double most = 0;
  for (int i = 0; i < 2 * side * side; i++)
    most = fmax(most, program->pictures[i / side / side][i / side % side][i % side]);
  (void)fputs(
      "<h2>Traffic</h2>\n<p>Rows send to columns, in the machine's order, and stronger blue is "
      "more bytes. What lies inside a square stays in a host.</p>\n<div class=pictures>",
      out);
  for (int placed = 0; placed <= 1; placed++) {
    (void)fprintf(out, "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 %d %d\" role=img>",
                  !placed          ? "As launched"
                  : program->order ? "As placed"
                                   : "If placed",
                  side, side);
    for (int i = 0; i < side * side; i++)
      if (program->pictures[placed][i / side][i % side] > 0)
        (void)fprintf(
            out, "<rect x=%d y=%d width=1 height=1 opacity=%s />", i % side, i / side,
            word_of_number(sqrt(program->pictures[placed][i / side][i % side] / most), 3).text);
    print_hosts(out, machine, side);
    (void)fputs("</svg></figure>\n", out);
  }
  (void)fputs("</div>\n", out);
}

static void print_lines(FILE *out, char *text, const char *before, const char *after)
{
  while (text && *text) {
    (void)fputs(before, out);
    text_print_html(out, strsep(&text, "\n"));
    (void)fputs(after, out);
  }
}

int report_format_page(const struct report *report, int ranks, const struct machine *machine,
                       struct text_buffer *out)
{
  AUTO(text_buffer_destroy) struct text_buffer verdict = {0};
  AUTO(text_buffer_destroy) struct text_buffer details = {0};
  TRY(report_format_verdict(report, ranks, &verdict));
  TRY(report_format_details(report, ranks, machine, &details));
  FILE *page = open_memstream(&out->text, &out->length);
  REQUIRE(page, ERROR_NO_MEM, "out of memory");
  (void)fprintf(page, "%s<h1>%d rank%s on %d %shost%s</h1>\n", head, ranks, text_plural(ranks),
                machine->hosts, machine->described ? "described " : "",
                text_plural(machine->hosts));
  print_lines(page, verdict.text, "<p>", "</p>\n");
  if (report->program) {
    print_division(page, report->program);
    print_traffic(page, report->program, machine);
  }
  (void)fputs("<h2>Details</h2>\n<pre>", page);
  print_lines(page, details.text, "", "\n");
  (void)fputs("</pre>\n</body></html>\n", page);
  const bool has_failed = ferror(page);
  REQUIRE(!fclose(page) && !has_failed, ERROR_NO_MEM, "out of memory");
  return 0;
}
