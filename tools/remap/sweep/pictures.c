/* A sweep's pictures: the bindings side by side, time against size, and a closer look at the
 * largest saving. */
#include "tools/remap/sweep/sweep.h"

#include "base/memory.h"
#include "base/text.h"
#include "tools/remap/output/page.h"

#include <math.h>

enum { MOST_CHARTS = 16, MOST_SERIES = 48, DASH_KINDS = 5, MOST_BARS = 24 };
enum { WIDTH = 1040, BAR_WIDTH = 920, BAR = 14, BAR_ROW = 54 };

static const char *const source_names[] = {"Predicted", "Measured", "Simulated"};

static void draw_time(FILE *out, const struct comparison *comparison, const char *colour, int y,
                      double seconds, double most)
{
  const double width = seconds / most * BAR_WIDTH;
  if (isnan(seconds))
    return;
  fprintf(out,
          "<rect class=\"paint %s\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\"/>"
          "<text x=\"%.1f\" y=\"%d\">%s, %.2f&times;</text>\n",
          colour, y, width, BAR, width + 6, y + BAR - 3,
          format_quantity(seconds, UNIT_SECONDS).text,
          seconds / standing_seconds(comparison->standings));
}

void sweep_add_comparison(FILE *out, const struct comparison *comparison)
{
  const size_t rows = LESSER(comparison->count, MOST_BARS);
  double most = 0;
  bool launched = false, reordered = false;
  char note[320];
  for (size_t i = 0; i < comparison->count; i++) {
    const struct standing *it = &comparison->standings[i];
    most = fmax(most, fmax(it->launched, it->reordered));
    launched |= !isnan(it->launched);
    reordered |= !isnan(it->reordered);
  }
  (void)snprintf(
      note, sizeof note, "%s time%s, and its ratio to the best binding's. Shorter is better.%s",
      source_names[comparison->source],
      comparison->cases > 1 ? " of the fastest algorithm, as the geometric mean over the "
                              "sizes and collectives"
                            : "",
      rows < comparison->count ? " Bindings before the last are left out." : "");
  card_begin(out, true, "The bindings compared", note);
  fprintf(out, "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"The bindings compared\">\n", WIDTH,
          (int)(BAR_ROW * rows));
  for (size_t row = 0; row < rows; row++) {
    const struct standing *it =
        &comparison->standings[row + 1 < rows ? row : comparison->count - 1];
    const int y = BAR_ROW * (int)row + 18;
    fprintf(out, "<text class=strong y=\"%d\">", y - 5);
    text_print_html(out, it->label);
    fputs("</text>", out);
    draw_time(out, comparison, "grey", y, it->launched, most);
    draw_time(out, comparison, "c0", y + BAR + 2, it->reordered, most);
  }
  fputs("</svg>\n", out);
  if (launched)
    card_add_key(out, "paint grey", "ranks left where the launcher put them");
  if (reordered)
    card_add_key(out, "paint c0", "ranks reordered by remap");
  card_end(out);
}

static const char *subject_name(const struct sweep *sweep, struct point at)
{
  const struct method *method = &sweep->methods[at.method];
  return method->algorithm ? collective_name(method->collective) : sweep->subject->name;
}

/* Points that reach as far as those of any chart. */
static void find_span(const struct sweep *sweep, struct series *span)
{
  double least = NAN, most = NAN;
  for (size_t i = 0; i < sweep_count(sweep); i++) {
    const struct result *it = &sweep->results[i];
    least = fmin(fmin(least, it->predicted), fmin(it->measured, it->simulated));
    most = fmax(fmax(most, it->predicted), fmax(it->measured, it->simulated));
  }
  series_add(span, (double)sweep->sizes[0], least);
  series_add(span, (double)sweep->sizes[sweep->size_count - 1], most);
}

/* One line for each of the best bindings and for the worst. */
static int add_bindings_chart(FILE *out, const struct sweep *sweep,
                              const struct comparison *comparison, struct point at,
                              const struct series *span)
{
  const size_t lines = LESSER(comparison->count, SERIES_COLOURS);
  AUTO_FREE struct series *series = NULL;
  char title[400], note[80];
  ALLOCATE(series, lines);
  for (size_t line = 0; line < lines; line++) {
    const struct standing *it =
        &comparison->standings[line + 1 < lines ? line : comparison->count - 1];
    series[line] = (struct series){.colour = (int)line, .dashes = (int)(line % DASH_KINDS)};
    (void)snprintf(series[line].name, sizeof series[line].name, "%s", it->label);
    at.placing = it->placing;
    for (at.size = 0; at.size < sweep->size_count; at.size++)
      series_add(&series[line], (double)sweep->sizes[at.size],
                 sweep_best_seconds(sweep, at, false, comparison->source));
  }
  (void)snprintf(title, sizeof title, "%.64s, each binding as launched", subject_name(sweep, at));
  (void)snprintf(note, sizeof note, "%s time against size.", source_names[comparison->source]);
  page_add_times(out, title, note, series, (int)lines, span);
  return 0;
}

/* Adds the predicted line and the timed points of one algorithm under one mapper. */
static void trace(const struct sweep *sweep, struct point at, int colour, struct series pair[2])
{
  const char *algorithm = sweep->methods[at.method].algorithm;
  const char *mapper = sweep->mappers.words[at.mapper];
  const bool given = text_equal(mapper, "none"), named = !given && !text_equal(mapper, "auto");
  const int dashes = (int)((sweep->mappers.count - 1 - at.mapper) % DASH_KINDS);
  pair[0] = (struct series){.colour = colour, .dashes = dashes};
  pair[1] = (struct series){.colour = colour, .dots = true};
  char name[300];
  (void)snprintf(name, sizeof name, "%s%s%s%s%s", algorithm ? algorithm : "", algorithm ? ", " : "",
                 given ? "as launched" : "reordered", named ? " by " : "", named ? mapper : "");
  for (at.size = 0; at.size < sweep->size_count; at.size++) {
    const struct result *result = sweep_result(sweep, at);
    const bool simulated = isfinite(result->simulated);
    series_add(&pair[0], (double)sweep->sizes[at.size], result->predicted);
    series_add(&pair[1], (double)sweep->sizes[at.size],
               simulated ? result->simulated : result->measured);
    (void)snprintf(pair[1].name, sizeof pair[1].name, "%s, %s", name,
                   simulated ? "simulated" : "measured");
  }
  (void)snprintf(pair[0].name, sizeof pair[0].name, "%s", name);
}

static int add_chart(FILE *out, const struct sweep *sweep, struct point first,
                     const struct series *span)
{
  const size_t end = sweep_collective_end(sweep, first.method), mappers = sweep->mappers.count;
  const size_t all = (end - first.method) * mappers, lines = LESSER(all, MOST_SERIES);
  AUTO_FREE struct series *series = NULL;
  char title[400];
  ALLOCATE(series, 2 * lines);
  for (size_t line = 0; line < lines; line++) {
    const struct point at = {first.placing, first.method + line / mappers, line % mappers, 0};
    trace(sweep, at,
          (int)(all <= SERIES_COLOURS / 2 || flag_text(sweep->invocation, "run") ? line
                                                                                 : line / mappers),
          &series[2 * line]);
  }
  (void)snprintf(title, sizeof title, "%.64s, binding %s", subject_name(sweep, first),
                 sweep->placings[first.placing].name);
  page_add_times(out, title,
                 lines < all ? "Lines are predicted. The table has those that do not fit here."
                             : "Lines are predicted.",
                 series, 2 * (int)lines, span);
  return 0;
}

static struct point find_largest_saving(const struct sweep *sweep)
{
  struct point best = {0};
  double most = 0;
  for (size_t i = 0; i < sweep_count(sweep); i++) {
    const double gain = sweep->results[i].given / sweep->results[i].predicted;
    best = gain >= most ? sweep_point(sweep, i) : best;
    most = gain >= most ? gain : most;
  }
  return best;
}

static int add_closer_look(FILE *out, const struct sweep *sweep, struct point at)
{
  AUTO(settings_destroy) struct settings settings = {0};
  AUTO(machine_destroy) struct machine machine = {0};
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(analysis_destroy) struct analysis analysis = {0};
  AUTO(text_buffer_destroy) struct text_buffer heading = {0};
  struct subject subject;
  char title[256];
  TRY(sweep_settings(sweep, at, &settings));
  TRY(sweep_machine(sweep, at, &machine));
  TRY(sweep_subject(sweep, at, &subject));
  TRY(policy_create(&settings, machine.ranks, NULL, NULL, &policy));
  TRY(analysis_create(&settings, &policy, &machine, &subject, false, &analysis));
  analysis_format_title(&analysis, sizeof title, title);
  TRY(text_append(&heading, "The largest predicted saving: %s%s%s, with binding %s and mapper %s",
                  title, subject.kind == SUBJECT_CALL ? ", by " : "",
                  analysis.after->outcome.algorithm, sweep->placings[at.placing].name,
                  sweep->mappers.words[at.mapper]));
  fputs("<h2>", out);
  text_print_html(out, heading.text);
  fputs("</h2>\n", out);
  return page_add_analysis(out, &analysis);
}

int sweep_add_pictures(FILE *out, const struct sweep *sweep, const struct comparison *comparison)
{
  struct series span = {0};
  find_span(sweep, &span);
  int charts = 0;
  for (struct point at = {0}; at.method < sweep->method_count;
       at.method = sweep_collective_end(sweep, at.method)) {
    const bool sized =
        !sweep_is_barrier(sweep, at) && (sweep->size_count > 1 || sweep->method_count > 1);
    if (sized && comparison->count > 1 && sweep->size_count > 1 && charts++ < MOST_CHARTS)
      TRY(add_bindings_chart(out, sweep, comparison, at, &span));
    for (at.placing = 0; sized && at.placing < sweep->placing_count; at.placing++)
      if (charts++ < MOST_CHARTS)
        TRY(add_chart(out, sweep, at, &span));
  }
  if (charts > MOST_CHARTS)
    page_add_paragraph(out, "note", "Further bindings and collectives are in the table alone.");
  return add_closer_look(out, sweep, find_largest_saving(sweep));
}
