#include "tools/remap/output/page.h"

#include <string.h>

/* In the pictures' units. */
static const double character_width = 6.4;

static const char style_sheet[] =
    ":root{color-scheme:light dark;--page:#f3f4f6;--card:#fff;--ink:#1c2330;--soft:#5d6878;"
    "--rule:#dfe3e9;--box:#edf0f5}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#12151b;--card:#1c212b;--ink:#e7eaf0;"
    "--soft:#9ba6b6;--rule:#333b49;--box:#29303d}}\n"
    "body{margin:0;background:var(--page);color:var(--ink);font:14px/1.45 system-ui,sans-serif}\n"
    "main{max-width:1120px;margin:auto;padding:20px;display:grid;gap:14px;"
    "grid-template-columns:repeat(2,minmax(0,1fr))}\n"
    "main>*{grid-column:1/-1;margin:0}@media(min-width:820px){.half{grid-column:auto}}\n"
    "h1{font-size:24px;overflow-wrap:anywhere}h2{font-size:15px;margin:0;overflow-wrap:anywhere}\n"
    "section,main>dl,.warning,.summary{background:var(--card);border:1px solid "
    "var(--rule);border-radius:8px;"
    "padding:14px 18px}\n"
    ".warning{border-left:4px solid #e69f00;overflow-wrap:anywhere}\n"
    ".summary{font-size:16px;border-left:4px solid #1f77d0;overflow-wrap:anywhere}\n"
    "section dl{margin:8px 0 0}section dd.n{font:inherit}section dl div:first-child{width:100%}\n"
    "dl{display:flex;flex-wrap:wrap;gap:8px 30px}dd{margin:0;overflow-wrap:anywhere}"
    "dd.n{font-size:20px;font-weight:600}\n"
    "dt,th,.note,.key{color:var(--soft);font-size:12px;font-weight:400}"
    ".note{margin:2px 0 8px}\n"
    ".key{display:inline-block;margin-right:14px}.key svg{display:inline;width:20px;height:10px;"
    "margin-right:5px}\n"
    ".scroll{overflow:auto;max-height:560px}table{border-collapse:collapse;width:100%}\n"
    "th,td{text-align:left;padding:4px 16px 4px 0;border-bottom:1px solid var(--rule);"
    "white-space:nowrap}th{position:sticky;top:0;background:var(--card)}\n"
    "th.n,td.n{text-align:right;font-variant-numeric:tabular-nums}\n"
    "svg{display:block;width:100%}text{font-size:11px;fill:var(--soft)}"
    ".strong{fill:var(--ink);font-weight:600}\n"
    ".mid{text-anchor:middle}.end{text-anchor:end}.box{fill:var(--box)}"
    ".rule{stroke:var(--rule);fill:none}\n"
    ".edge{stroke:var(--ink);fill:none}.paint{fill:currentColor}"
    ".line{stroke:currentColor;stroke-width:2;fill:none}\n"
    ".d1{stroke-dasharray:5 3}.d2{stroke-dasharray:2 2}.d3{stroke-dasharray:8 2 2 2}"
    ".d4{stroke-dasharray:1 4}\n"
    ".ink{color:var(--ink)}.grey{color:#98a2b3}.c0{color:#1f77d0}.c1{color:#eda012}"
    ".c2{color:#d6334a}.c3{color:#12a080}.c4{color:#9160d0}.c5{color:#58bde8}.c6{color:#a0642c}"
    ".c7{color:#e57cbc}.c8{color:#8ba822}.c9{color:#566b85}\n";

void page_begin(FILE *out, const char *title)
{
  fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
        "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n<title>remap: ",
        out);
  text_print_html(out, title);
  fprintf(out, "</title>\n<style>\n%s</style></head>\n<body><main>\n<h1>", style_sheet);
  text_print_html(out, title);
  fputs("</h1>\n", out);
}

void page_end(FILE *out, const struct table *inputs)
{
  card_begin(out, true, inputs->title, NULL);
  table_print_facts_html(out, inputs);
  card_end(out);
  fputs("</main></body></html>\n", out);
}

void page_add_paragraph(FILE *out, const char *style, const char *text)
{
  fprintf(out, "<p class=%s>", style);
  text_print_html(out, text);
  fputs("</p>\n", out);
}

void card_begin(FILE *out, bool wide, const char *title, const char *note)
{
  fprintf(out, "<section%s><h2>", wide ? "" : " class=half");
  text_print_html(out, title);
  fputs("</h2>\n", out);
  if (note)
    page_add_paragraph(out, "note", note);
}

void card_end(FILE *out)
{
  fputs("</section>\n", out);
}

void card_add_key(FILE *out, const char *style, const char *text)
{
  const char *mark = strstr(style, "line")   ? "M0 5h20"
                     : strstr(style, "edge") ? "M9.5 .5h9v9h-9z"
                     : strstr(style, "ink")  ? "M16 0h2v10h-2z"
                                             : "M10 0h10v10h-10z";
  fprintf(out, "<span class=key><svg viewBox=\"0 0 20 10\"><path class=\"%s\" d=\"%s\"/></svg>",
          style, mark);
  text_print_html(out, text);
  fputs("</span>\n", out);
}

void page_add_table(FILE *out, const struct table *table)
{
  card_begin(out, true, table->title, NULL);
  table_print_html(out, table);
  card_end(out);
}

double picture_label_width(const char *text, size_t common)
{
  const bool marked = common > 0 && text[common - 1] != ' ';
  return character_width * (double)(strlen(text + common) + marked);
}

void picture_add_label(FILE *out, double x, double y, double width, const char *text, size_t common)
{
  const char *blank = memchr(text, ' ', common); /* after a word such as "switch" */
  if (picture_label_width(text, 0) <= width)
    common = 0;
  else if (blank && picture_label_width(blank + 1, 0) <= width)
    common = (size_t)(blank + 1 - text);
  if (picture_label_width(text, common) > width)
    return;
  fprintf(out, "<text class=mid x=\"%.1f\" y=\"%.1f\">%s", x, y,
          common > 0 && text[common - 1] != ' ' ? "&hellip;" : "");
  text_print_html(out, text + common);
  fputs("</text>", out);
}
