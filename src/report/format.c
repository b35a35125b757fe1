/* The report as text and as JSON. No locale changes its numbers. */
#include "report/report.h"

#include "base/json.h"
#include "base/memory.h"
#include "route/selection.h"

#include <math.h>
#include <stdio.h>

static const char *const call_kinds[CALL_KIND_COUNT] = {[CALL_POINT_TO_POINT] = "point-to-point",
                                                        [CALL_COLLECTIVE] = "collective",
                                                        [CALL_NONBLOCKING] = "nonblocking",
                                                        [CALL_ONE_SIDED] = "one-sided",
                                                        [CALL_WAITING] = "waiting"};

static const char unseen[] = "This report does not see point-to-point, one-sided or neighbourhood "
                             "calls, nor any collective that is not listed; record or observe "
                             "counts them all.";

/* Short text by value, so that one call to text_append() can take several. */
struct word {
  char text[64];
};

static struct word word_of_seconds(double seconds, int digits)
{
  struct word word;
  const long long unit = llround(pow(10, digits)), ticks = llround(fmax(seconds, 0) * (double)unit);
  (void)snprintf(word.text, sizeof word.text, "%lld.%0*lld", ticks / unit, digits, ticks % unit);
  return word;
}

static struct word word_of_algorithm(const struct report_row *row)
{
  struct word word = {PADDED_PREFIX};
  const size_t used = row->is_padded ? sizeof PADDED_PREFIX - 1 : 0;
  if (row->variant.algorithm)
    variant_format(&row->variant, sizeof word.text - used, word.text + used);
  else
    (void)snprintf(word.text + used, sizeof word.text - used, "%s",
                   row->reason ? "native" : "none");
  return word;
}

static struct word word_of_collective(const struct report_row *row)
{
  struct word word;
  (void)snprintf(word.text, sizeof word.text, "%s%s", row->is_nonblocking ? "i" : "",
                 collective_name(row->variant.collective));
  return word;
}

static struct report_row sum_rows(const struct report *report, enum reason reason)
{
  struct report_row sum = {0};
  for (const struct report_row *row = report->rows; row < report->rows + report->row_count; row++)
    if (row->reason == reason) {
      sum.calls += row->calls;
      sum.seconds += row->seconds;
      sum.gain += row->gain;
    }
  return sum;
}

static double sum_seconds_for_safety(const struct report *report)
{
  double seconds = 0;
  for (int i = 0; i < report->row_count; i++)
    seconds += reason_is_safety(report->rows[i].reason) ? report->rows[i].seconds : 0;
  return seconds;
}

enum { NOTES_MOST = NOTE_COUNT + 2 };

static int list_notes(const struct report *report, const struct machine *machine,
                      const char *notes[NOTES_MOST])
{
  int count = 0;
  for (int note = 0; note < NOTE_COUNT; note++)
    if (machine->notes[note])
      notes[count++] = machine->notes[note];
  if (*report->trouble)
    notes[count++] = report->trouble;
  if (report->overflowed)
    notes[count++] = "There were more kinds of call than the report has rows; some are left out.";
  return count;
}

static bool level_is_used(const struct report_level *level)
{
  return level->counted > 0 || level->computed_given > 0;
}

static int text_rows(const struct report *report, int ranks, struct text_buffer *out)
{
  TRY(text_append(out, "  %-20s %10s %14s %12s  %s\n", "collective", "calls", "bytes", "seconds",
                  "algorithm"));
  for (const struct report_row *row = report->rows; row < report->rows + report->row_count; row++) {
    TRY(text_append(out, "  %-20s %10.0f %14.0f %12s  %s", word_of_collective(row).text, row->calls,
                    row->bytes, word_of_seconds(row->seconds / ranks, 6).text,
                    word_of_algorithm(row).text));
    if (row->reason)
      TRY(text_append(out, " (%s)", reason_name(row->reason)));
    if (row->gain > 0)
      TRY(text_append(out, ", predicted gain %s s", word_of_seconds(row->gain / ranks, 6).text));
    TRY(text_append(out, "\n"));
  }
  return 0;
}

static double measured_bytes(const struct report_measurement *measurement)
{
  return measurement->collective == BARRIER ? 0
                                            : (double)size_class_bytes(measurement->class_index);
}

static int text_measurements(const struct report *report, struct text_buffer *out)
{
  if (report->measurement_count)
    TRY(text_append(out, "  %-20s %6s %11s %8s %12s %12s %11s  %s\n", "measured", "ranks",
                    "bytes up to", "calls", "native, us", "remap, us", "saved, s", "kept"));
  for (const struct report_measurement *it = report->measurements;
       it < report->measurements + report->measurement_count; it++) {
    const bool is_compared = it->native_seconds > 0;
    struct word saved = {"-"};
    if (is_compared)
      (void)snprintf(saved.text, sizeof saved.text, "%s%.60s", it->saved_seconds < 0 ? "-" : "",
                     word_of_seconds(fabs(it->saved_seconds), 6).text);
    TRY(text_append(out, "  %-20s %6d %11.0f %8.0f %12s %12s %11s  %s\n",
                    collective_name(it->collective), it->ranks, measured_bytes(it), it->calls,
                    is_compared ? word_of_seconds(1e6 * it->native_seconds, 2).text : "-",
                    word_of_seconds(1e6 * it->remap_seconds, 2).text, saved.text, it->kept));
  }
  return 0;
}

static int text_levels(const struct report *report, struct text_buffer *out)
{
  bool headed = false;
  for (enum level index = 0; index < LEVEL_COUNT; index++) {
    const struct report_level *level = &report->levels[index];
    if (!level_is_used(level))
      continue;
    if (!headed)
      TRY(text_append(out, "  %-20s %25s  %s\n", "level", "bytes that left (counted)",
                      "kept off (computed, against the same algorithms in the given order)"));
    headed = true;
    TRY(text_append(out, "  %-20s %25.0f  %lld\n", level_name(index), level->counted,
                    llround(level->computed_given - level->computed)));
  }
  return 0;
}

static long percent_of(double part, const double whole[CALL_KIND_COUNT])
{
  double sum = 0;
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++)
    sum += whole[kind];
  return sum > 0 ? lround(100 * part / sum) : 0;
}

static bool level_is_left(const struct report_program *program, enum level level)
{
  return program->launched_bytes[level] > 0 || program->placed_bytes[level] > 0;
}

static int text_program(const struct report_program *program, int ranks, struct text_buffer *out)
{
  const struct call_totals *totals = &program->totals;
  if (program->state != PROGRAM_COUNTED)
    return program->state == PROGRAM_UNSEEN ? text_append(out, "  %s\n", unseen) : 0;
  TRY(text_append(out, "  %-20s %25s %12s  of a run of %s s\n", "all calls", "bytes", "seconds",
                  word_of_seconds(totals->run_seconds / ranks, 6).text));
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++)
    TRY(text_append(out, "  %-20s %25.0f %12s\n", call_kinds[kind], totals->bytes[kind],
                    word_of_seconds(totals->seconds[kind] / ranks, 6).text));
  TRY(text_append(out, "  remap's collectives took %ld%% of these bytes and %ld%% of this time\n",
                  percent_of(totals->taken_bytes, totals->bytes),
                  percent_of(totals->taken_seconds, totals->seconds)));
  bool headed = false;
  for (enum level level = 0; level < LEVEL_COUNT; level++) {
    if (!level_is_left(program, level))
      continue;
    if (!headed)
      TRY(text_append(out, "  %-20s %25s %20s\n", "all bytes that left", "as launched",
                      program->is_placed ? "as placed" : "if placed"));
    headed = true;
    TRY(text_append(out, "  %-20s %25.0f %20.0f\n", level_name(level),
                    program->launched_bytes[level], program->placed_bytes[level]));
  }
  return text_append(out, "  verdict: %s\n", program->verdict);
}

static int text_network(const struct machine *machine, struct text_buffer *out)
{
  TRY(text_append(out, "  network: switches %s\n", switch_source_phrase(machine->switch_source)));
  for (enum rate_kind kind = 0; kind < RATE_COUNT; kind++)
    TRY(text_append(out, "  network: %s %s, %s\n", rate_name(kind),
                    rate_format(kind, machine->rates[kind].value).text,
                    source_phrase(machine->rates[kind].source)));
  return 0;
}

int report_format_text(const struct report *report, int ranks, const struct machine *machine,
                       struct text_buffer *out)
{
  const struct report_row observed = sum_rows(report, REASON_OBSERVING);
  const char *notes[NOTES_MOST];
  TRY(text_append(out, "remap report: %d ranks", ranks));
  if (machine->hosts)
    TRY(text_append(out, " on %d %shost%s", machine->hosts, machine->described ? "described " : "",
                    machine->hosts == 1 ? "" : "s"));
  TRY(text_append(out, "; set-up took %s s; times are means over the ranks\n",
                  word_of_seconds(report->setup_seconds / ranks, 6).text));
  TRY(text_rows(report, ranks, out));
  TRY(text_measurements(report, out));
  TRY(text_levels(report, out));
  if (machine->hosts > 1)
    TRY(text_network(machine, out));
  if (report->topologies + report->topologies_refused > 0)
    TRY(text_append(out, "  topologies: %.0f reordered, %.0f left to the MPI library\n",
                    report->topologies, report->topologies_refused));
  if (observed.calls > 0)
    TRY(text_append(out, "  observed: %s s in native collectives; predicted gain %s s\n",
                    word_of_seconds(observed.seconds / ranks, 6).text,
                    word_of_seconds(observed.gain / ranks, 6).text));
  if (sum_seconds_for_safety(report) > 0)
    TRY(text_append(out,
                    "  for safety alone, %s s went to the MPI library; --assume-portable gives "
                    "those calls to remap\n",
                    word_of_seconds(sum_seconds_for_safety(report) / ranks, 6).text));
  for (enum reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
    if (sum_rows(report, reason).calls > 0)
      TRY(text_append(out, "  %s: %s\n", reason_name(reason), reason_sentence(reason)));
  for (int i = 0, count = list_notes(report, machine, notes); i < count; i++)
    TRY(text_append(out, "  note: %s\n", notes[i]));
  return text_program(&report->program, ranks, out);
}

/* The mean over the ranks, in whole nanoseconds. */
static void add_seconds(struct json *json, const char *key, double sum, int ranks)
{
  json_add_real(json, key, round(fmax(sum / ranks, 0) * 1e9) / 1e9);
}

static void add_row(const struct report_row *row, int ranks, struct json *json)
{
  json_open(json, NULL, '{');
  json_add_string(json, "collective", word_of_collective(row).text);
  json_add_string(json, "algorithm", word_of_algorithm(row).text);
  json_add_integer(json, "calls", row->calls);
  json_add_integer(json, "bytes", row->bytes);
  add_seconds(json, "seconds", row->seconds, ranks);
  if (row->reason == REASON_OBSERVING)
    add_seconds(json, "predicted_gain_seconds", row->gain, ranks);
  if (row->reason) {
    json_add_string(json, "reason", reason_name(row->reason));
    json_add_string(json, "explanation", reason_sentence(row->reason));
  }
  json_close(json, '}');
}

static void add_measurement(const struct report_measurement *measurement, struct json *json)
{
  json_open(json, NULL, '{');
  json_add_string(json, "collective", collective_name(measurement->collective));
  json_add_integer(json, "ranks", measurement->ranks);
  json_add_integer(json, "hosts", measurement->hosts);
  json_add_integer(json, "bytes", measured_bytes(measurement));
  json_add_bool(json, "rounds", measurement->rounded);
  json_add_integer(json, "calls", measurement->calls);
  json_add_string(json, "kept", measurement->kept);
  add_seconds(json, "remap_seconds", measurement->remap_seconds, 1);
  if (measurement->native_seconds > 0) {
    add_seconds(json, "native_seconds", measurement->native_seconds, 1);
    json_add_real(json, "saved_seconds", round(measurement->saved_seconds * 1e9) / 1e9);
  }
  json_close(json, '}');
}

static void add_levels(const struct report *report, struct json *json)
{
  json_open(json, "levels", '[');
  for (enum level index = 0; index < LEVEL_COUNT; index++) {
    const struct report_level *level = &report->levels[index];
    if (!level_is_used(level))
      continue;
    json_open(json, NULL, '{');
    json_add_string(json, "level", level_name(index));
    json_add_integer(json, "counted_bytes", level->counted);
    json_add_integer(json, "computed_bytes_kept_off", level->computed_given - level->computed);
    json_close(json, '}');
  }
  json_close(json, ']');
}

static void add_program(const struct report_program *program, int ranks, struct json *json)
{
  const struct call_totals *totals = &program->totals;
  json_open(json, "program", '{');
  add_seconds(json, "seconds", totals->run_seconds, ranks);
  json_add_integer(json, "taken_bytes", totals->taken_bytes);
  add_seconds(json, "taken_seconds", totals->taken_seconds, ranks);
  json_add_bool(json, "placed", program->is_placed);
  json_open(json, "calls", '[');
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++) {
    json_open(json, NULL, '{');
    json_add_string(json, "kind", call_kinds[kind]);
    json_add_integer(json, "bytes", totals->bytes[kind]);
    add_seconds(json, "seconds", totals->seconds[kind], ranks);
    json_close(json, '}');
  }
  json_close(json, ']');
  json_open(json, "levels", '[');
  for (enum level level = 0; level < LEVEL_COUNT; level++) {
    if (!level_is_left(program, level))
      continue;
    json_open(json, NULL, '{');
    json_add_string(json, "level", level_name(level));
    json_add_integer(json, "launched_bytes", program->launched_bytes[level]);
    json_add_integer(json, "placed_bytes", program->placed_bytes[level]);
    json_close(json, '}');
  }
  json_close(json, ']');
  json_add_string(json, "verdict", program->verdict);
  json_close(json, '}');
}

int report_format_json(const struct report *report, int ranks, const struct machine *machine,
                       struct text_buffer *out)
{
  AUTO(json_destroy) struct json json = {.indented = true};
  const char *notes[NOTES_MOST];
  json_open(&json, NULL, '{');
  json_add_integer(&json, "ranks", ranks);
  json_add_integer(&json, "hosts", machine->hosts);
  json_add_bool(&json, "described", machine->described);
  add_seconds(&json, "setup_seconds", report->setup_seconds, ranks);
  add_seconds(&json, "native_for_safety_seconds", sum_seconds_for_safety(report), ranks);
  json_add_integer(&json, "topologies_reordered", report->topologies);
  json_add_integer(&json, "topologies_not_reordered", report->topologies_refused);
  json_open(&json, "collectives", '[');
  for (int i = 0; i < report->row_count; i++)
    add_row(&report->rows[i], ranks, &json);
  json_close(&json, ']');
  json_open(&json, "measured", '[');
  for (int i = 0; i < report->measurement_count; i++)
    add_measurement(&report->measurements[i], &json);
  json_close(&json, ']');
  add_levels(report, &json);
  if (machine->hosts > 0)
    rates_write_json(machine->switch_source, machine->rates, &json);
  json_open(&json, "notes", '[');
  for (int i = 0, count = list_notes(report, machine, notes); i < count; i++)
    json_add_string(&json, NULL, notes[i]);
  json_close(&json, ']');
  if (report->program.state == PROGRAM_COUNTED)
    add_program(&report->program, ranks, &json);
  else if (report->program.state == PROGRAM_UNSEEN)
    json_add_string(&json, "unseen", unseen);
  json_close(&json, '}');
  TRY(json_finish(&json));
  return text_append(out, "%s", json.out.text);
}
