/* Bytes per level against the bound, and time against size. */
#include "tools/remap/output/page.h"

#include "base/memory.h"
#include "tools/remap/output/label.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 500, HEIGHT = 270, LEFT = 58, RIGHT = 24, TOP = 10, BOTTOM = 24 };
enum { BAR_LEFT = 62, BAR_WIDTH = 365, BAR = 14, BAR_ROW = 44 };

static const char *name_before(const struct analysis *analysis)
{
  return analysis_keeps_algorithm(analysis) ? "same algorithm as launched" : "as launched";
}

static void draw_bar(FILE *out, const char *colour, int y, double bytes, double most)
{
  fprintf(out,
          "<rect class=\"paint %s\" x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\"/>"
          "<text class=end x=\"%d\" y=\"%d\">%s</text>\n",
          colour, BAR_LEFT, y, most > 0 ? bytes / most * BAR_WIDTH : 0, BAR, WIDTH, y + BAR - 3,
          format_quantity(bytes, UNIT_BYTES).text);
}

static void add_levels(FILE *out, const struct analysis *analysis)
{
  const struct levels levels =
      levels_in_order(analysis->machine, machine_levels(analysis->machine));
  card_begin(out, false, "Bytes that leave each level",
             "Predicted. Each level has a scale of its own.");
  fprintf(out, "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"Bytes per level\">\n", WIDTH,
          BAR_ROW * levels.count + 4);
  for (int i = 0, y = 6; i < levels.count; i++, y += BAR_ROW) {
    const enum level level = levels.list[i];
    const double before = analysis->before->tally.bytes[level],
                 after = analysis->after->tally.bytes[level], bound = analysis->bound.bytes[level];
    const double most = GREATER(before, after);
    fprintf(out, "<text class=strong y=\"%d\">%s</text>", y + BAR + 5, level_name(level));
    draw_bar(out, "grey", y, before, most);
    draw_bar(out, "c0", y + BAR + 2, after, most);
    if (isfinite(bound) && most > 0)
      fprintf(out,
              "<rect class=\"paint ink\" x=\"%.1f\" y=\"%d\" width=\"2\" height=\"%d\">"
              "<title>%s</title></rect>\n",
              BAR_LEFT + bound / most * BAR_WIDTH - 1, y - 3, 2 * BAR + 8,
              format_quantity(bound, UNIT_BYTES).text);
  }
  fputs("</svg>\n", out);
  card_add_key(out, "paint grey", name_before(analysis));
  card_add_key(out, "paint c0", "as planned");
  card_add_key(out, "paint ink", "lower bound");
  card_end(out);
}

void series_add(struct series *series, double bytes, double seconds)
{
  if (!(bytes > 0 && seconds > 0 && isfinite(seconds)) || series->count == SERIES_MOST_POINTS)
    return;
  series->bytes[series->count] = bytes;
  series->seconds[series->count++] = seconds;
}

/* Powers of 2 across, and of 10 upwards. */
struct frame {
  int left, right, bottom, top;
};

static struct frame widen_frame(struct frame frame, const struct series *series, int count)
{
  for (const struct series *one = series; one < series + count; one++)
    for (int i = 0; i < one->count; i++) {
      frame.left = LESSER(frame.left, (int)floor(log2(one->bytes[i])));
      frame.right = GREATER(frame.right, (int)ceil(log2(one->bytes[i])));
      frame.bottom = LESSER(frame.bottom, (int)floor(log10(one->seconds[i])));
      frame.top = GREATER(frame.top, (int)floor(log10(one->seconds[i])) + 1);
    }
  return frame;
}

static double place_x(const struct frame *frame, double bytes)
{
  return LEFT + (log2(bytes) - frame->left) / (frame->right - frame->left) * (WIDTH - LEFT - RIGHT);
}

static double place_y(const struct frame *frame, double seconds)
{
  return TOP +
         (frame->top - log10(seconds)) / (frame->top - frame->bottom) * (HEIGHT - TOP - BOTTOM);
}

static void draw_frame(FILE *out, const struct frame *frame)
{
  for (int power = frame->bottom; power <= frame->top; power++) {
    const double seconds = pow(10, power), y = place_y(frame, seconds);
    fprintf(out,
            "<path class=rule d=\"M%d %.1fH%d\"/><text class=end x=\"%d\" y=\"%.1f\">%s</text>\n",
            LEFT, y, WIDTH - RIGHT, LEFT - 8, y + 4, format_quantity(seconds, UNIT_SECONDS).text);
  }
  for (int power = frame->left; power <= frame->right;
       power += DIVIDE_UP(frame->right - frame->left, 7)) {
    const double bytes = ldexp(1, power), x = place_x(frame, bytes);
    fprintf(
        out, "<path class=rule d=\"M%.1f %dV%d\"/><text class=mid x=\"%.1f\" y=\"%d\">%s</text>\n",
        x, TOP, HEIGHT - BOTTOM, x, HEIGHT - BOTTOM + 15, format_quantity(bytes, UNIT_BYTES).text);
  }
}

static struct phrase style_of(const struct series *series, const char *kind)
{
  struct phrase style;
  if (series->colour < 0)
    (void)snprintf(style.text, sizeof style.text, "%s grey d%d", kind, series->dashes);
  else
    (void)snprintf(style.text, sizeof style.text, "%s c%d d%d", kind,
                   series->colour % SERIES_COLOURS, series->dashes);
  return style;
}

static void draw_series(FILE *out, const struct frame *frame, const struct series *series)
{
  fputs("<g><title>", out);
  text_print_html(out, series->name);
  fprintf(out, "</title><polyline class=\"%s\" points=\"", style_of(series, "line").text);
  for (int i = 0; i < series->count && !series->dots; i++)
    fprintf(out, "%.1f,%.1f ", place_x(frame, series->bytes[i]),
            place_y(frame, series->seconds[i]));
  fputs("\"/>", out);
  for (int i = 0; i < series->count && (series->dots || series->count == 1); i++)
    fprintf(out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"/>",
            style_of(series, series->dots ? "paint" : "line").text,
            place_x(frame, series->bytes[i]), place_y(frame, series->seconds[i]));
  fputs("</g>\n", out);
}

void page_add_times(FILE *out, const char *title, const char *note, const struct series *series,
                    int count, const struct series *span)
{
  struct frame frame = widen_frame((struct frame){64, 0, 64, -64}, series, count);
  if (frame.top < frame.bottom)
    return;
  frame = widen_frame(frame, span, span != NULL);
  const int widening = frame.left == frame.right;
  frame.left -= widening;
  frame.right += widening;
  card_begin(out, false, title, note);
  fprintf(out, "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"Time against size\">\n", WIDTH,
          HEIGHT);
  draw_frame(out, &frame);
  for (int i = 0; i < count; i++)
    draw_series(out, &frame, &series[i]);
  fputs("</svg>\n", out);
  for (int i = 0; i < count; i++)
    if (series[i].count)
      card_add_key(out, style_of(&series[i], series[i].dots ? "paint" : "line").text,
                   series[i].name);
  card_end(out);
}

static int trace(struct planner *planner, struct subject subject, const int *order,
                 struct series *series)
{
  AUTO(outcome_destroy) struct outcome outcome = {0};
  AUTO(cost_summary_destroy) struct cost_summary exchange = {0};
  const size_t last = GREATER(subject.bytes, 16 << 20);
  if (subject.kind != SUBJECT_CALL)
    TRY(planner_summarise_graph(planner, &subject.graph, order, &exchange));
  for (subject.bytes = 16; subject.bytes <= last; subject.bytes *= 2) {
    const double bytes = (double)subject.bytes;
    if (subject.kind == SUBJECT_CALL)
      TRY(planner_plan(planner, &subject, &outcome));
    else
      outcome.seconds =
          cost_summary_predict(&exchange, bytes / GREATER(exchange.largest_message, 1), 1);
    series_add(series, bytes, outcome.seconds);
  }
  return 0;
}

static int add_sizes(FILE *out, struct analysis *analysis)
{
  struct series series[] = {{.colour = -1},
                            {.name = "as planned", .colour = 0},
                            {.name = "auto's algorithm at each size", .colour = 3, .dashes = 1},
                            {.name = "best algorithm as launched", .colour = -1, .dashes = 1}};
  (void)snprintf(series[0].name, sizeof series[0].name, "%s", name_before(analysis));
  struct subject open = analysis->subject;
  const bool call = open.kind == SUBJECT_CALL;
  if (call && open.collective == BARRIER)
    return 0;
  open.spec = analysis->before_spec;
  TRY(trace(&analysis->before->planner, open, analysis->before->outcome.order, &series[0]));
  open.spec = (struct algorithm_spec){0};
  TRY(trace(&analysis->after->planner, analysis->subject, analysis->after->outcome.order,
            &series[1]));
  if (call)
    TRY(trace(&analysis->after->planner, open, NULL, &series[2]));
  if (analysis->best_before.order)
    TRY(trace(&analysis->before->planner, open, NULL, &series[3]));
  page_add_times(out, "Time against size",
                 call ? "Predicted by the cost model."
                      : "Predicted by the cost model, against the size of the longest message.",
                 series, COUNT_OF(series), NULL);
  return 0;
}

int page_add_analysis(FILE *out, struct analysis *analysis)
{
  if (analysis_is_native(analysis))
    return page_add_machine(out, analysis->machine, NULL);
  TRY(page_add_traffic(out, analysis));
  add_levels(out, analysis);
  TRY(add_sizes(out, analysis));
  return page_add_machine(out, analysis->machine, analysis->after->outcome.order);
}
