/* The report as text and as JSON. */
#include "report/format.h"

#include "base/json.h"
#include "base/memory.h"
#include "route/selection.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const call_kinds[CALL_KIND_COUNT] = {[CALL_POINT_TO_POINT] = "point-to-point",
                                                        [CALL_COLLECTIVE] = "collective",
                                                        [CALL_NONBLOCKING] = "nonblocking",
                                                        [CALL_ONE_SIDED] = "one-sided",
                                                        [CALL_WAITING] = "waiting",
                                                        [CALL_FILE] = "file"};

static const char unseen[] = "This report does not see point-to-point, one-sided or neighbourhood "
                             "calls, nor any collective that is not listed; record or observe "
                             "counts them all.";

static struct word word_of_algorithm(const struct report_row *row)
{
  struct word word = {0};
  if (row->variant.algorithm)
    variant_format(&row->variant, sizeof word.text, word.text);
  else
    (void)snprintf(word.text, sizeof word.text, "%s", row->reason ? "native" : "none");
  return word;
}

static struct word word_of_collective(const struct report_row *row)
{
  struct word word;
  (void)snprintf(word.text, sizeof word.text, "%s%s", row->is_nonblocking ? "i" : "",
                 collective_name(row->variant.collective));
  return word;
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
                    row->bytes, word_of_number(row->seconds / ranks, 6).text,
                    word_of_algorithm(row).text));
    if (row->reason)
      TRY(text_append(out, " (%s)", reason_name(row->reason)));
    if (row->gain > 0)
      TRY(text_append(out, ", predicted gain %s s", word_of_number(row->gain / ranks, 6).text));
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
    TRY(text_append(out, "  %-20s %6d %11.0f %8.0f %12s %12s %11s  %s\n",
                    collective_name(it->collective), it->ranks, measured_bytes(it), it->calls,
                    is_compared ? word_of_number(1e6 * it->native_seconds, 2).text : "-",
                    word_of_number(1e6 * it->remap_seconds, 2).text,
                    is_compared ? word_of_number(it->saved_seconds, 6).text : "-", it->kept));
  }
  return 0;
}

static bool level_is_left(const struct report_program *program, enum level level)
{
  return program->launched_bytes[level] > 0 || program->placed_bytes[level] > 0;
}

static int text_calls(const struct call_totals *totals, int ranks, struct text_buffer *out)
{
  TRY(text_append(out, "  %-20s %25s %12s\n", "all calls", "bytes", "seconds"));
  for (int kind = 0; kind < CALL_KIND_COUNT; kind++)
    if (totals->seconds[kind] > 0)
      TRY(text_append(out, "  %-20s %25s %12s\n", call_kinds[kind],
                      kind < CALL_WAITING ? word_of_number(totals->bytes[kind], 0).text : "-",
                      word_of_number(totals->seconds[kind] / ranks, 6).text));
  return 0;
}

static int text_ranks(const int *order, const struct machine *machine, struct text_buffer *out)
{
  enum { LISTED_MOST = 64 };
  TRY(text_append(out, "  %-20s %11s  %s\n", "rank", "launched as", "host"));
  for (int rank = 0; rank < LESSER(machine->ranks, LISTED_MOST); rank++)
    TRY(text_append(out, "  %-20d %11d  %s\n", rank, order[rank],
                    machine->host_names[machine->host_of[rank]]));
  return machine->ranks > LISTED_MOST ? text_append(out, "  The report in JSON lists all ranks.\n")
                                      : 0;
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

int report_format_details(const struct report *report, int ranks, const struct machine *machine,
                          struct text_buffer *out)
{
  const char *notes[NOTES_MOST];
  if (report->program)
    TRY(text_calls(&report->program->totals, ranks, out));
  if (report->row_count)
    TRY(text_rows(report, ranks, out));
  TRY(text_measurements(report, out));
  if (report->program && report->program->order)
    TRY(text_ranks(report->program->order, machine, out));
  if (machine->hosts > 1)
    TRY(text_network(machine, out));
  if (report->topologies + report->topologies_refused > 0)
    TRY(text_append(out, "  topologies: %.0f reordered, %.0f left to the MPI library\n",
                    report->topologies, report->topologies_refused));
  if (sum_seconds_for_safety(report) > 0)
    TRY(text_append(out,
                    "  for safety alone, %s s went to the MPI library; --assume-portable gives "
                    "those calls to remap\n",
                    word_of_number(sum_seconds_for_safety(report) / ranks, 6).text));
  for (enum reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
    if (report_sum_rows(report, reason).calls > 0)
      TRY(text_append(out, "  %s: %s\n", reason_name(reason), reason_sentence(reason)));
  for (int i = 0, count = list_notes(report, machine, notes); i < count; i++)
    TRY(text_append(out, "  note: %s\n", notes[i]));
  return report->is_of_drop_in && !report->program ? text_append(out, "  %s\n", unseen) : 0;
}

int report_format_text(const struct report *report, int ranks, const struct machine *machine,
                       struct text_buffer *out)
{
  TRY(text_append(out, "remap report: %d ranks", ranks));
  if (machine->hosts)
    TRY(text_append(out, " on %d %shost%s", machine->hosts, machine->described ? "described " : "",
                    text_plural(machine->hosts)));
  TRY(text_append(out, "; times are means over the ranks\n"));
  TRY(report_format_verdict(report, ranks, out));
  TRY(text_append(out, "\n"));
  return report_format_details(report, ranks, machine, out);
}

/* The mean over the ranks, in whole nanoseconds. */
static void add_seconds(struct json *json, const char *key, double sum, int ranks)
{
  json_add_real(json, key, round(sum / ranks * 1e9) / 1e9);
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
    add_seconds(json, "saved_seconds", measurement->saved_seconds, 1);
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

static void add_ranks(const struct report_program *program, const struct machine *machine,
                      struct json *json)
{
  json_open(json, "late_ranks", '[');
  for (int i = 0; i < LESSER(program->late_count, LATE_RANKS_NAMED); i++)
    json_add_integer(json, NULL, program->late_ranks[i]);
  json_close(json, ']');
  json_open(json, "ranks", '[');
  for (int rank = 0; rank < machine->ranks; rank++) {
    json_open(json, NULL, '{');
    json_add_integer(json, "launched", program->order ? program->order[rank] : rank);
    json_add_string(json, "host", machine->host_names[machine->host_of[rank]]);
    json_close(json, '}');
  }
  json_close(json, ']');
}

static int add_program(const struct report_program *program, const struct machine *machine,
                       struct json *json)
{
  static const char *const share_keys[TIME_SHARE_COUNT] = {"computing_seconds", "waiting_seconds",
                                                           "moving_seconds", "file_seconds"};
  AUTO(text_buffer_destroy) struct text_buffer verdict = {0};
  const struct call_totals *totals = &program->totals;
  const int ranks = machine->ranks;
  TRY(report_format_placing(program, &verdict));
  json_open(json, "program", '{');
  json_add_string(json, "verdict", verdict.text);
  json_add_bool(json, "complete", program->is_complete);
  add_seconds(json, "seconds", program->run_seconds, 1);
  for (int share = 0; share < TIME_SHARE_COUNT; share++)
    add_seconds(json, share_keys[share], program->shares[share], 1);
  add_seconds(json, "predicted_placing_seconds", program->placing_seconds, 1);
  json_add_integer(json, "taken_bytes", totals->taken_bytes);
  add_seconds(json, "taken_seconds", totals->taken_seconds, ranks);
  json_add_bool(json, "placed", program->order);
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
  add_ranks(program, machine, json);
  json_close(json, '}');
  return 0;
}

int report_format_json(const struct report *report, int ranks, const struct machine *machine,
                       struct text_buffer *out)
{
  AUTO(json_destroy) struct json json = {.indented = true};
  AUTO(text_buffer_destroy) struct text_buffer verdict = {0};
  const char *notes[NOTES_MOST];
  TRY(report_format_verdict(report, ranks, &verdict));
  json_open(&json, NULL, '{');
  json_open(&json, "verdict", '[');
  for (char *rest = verdict.text; rest && *rest;)
    json_add_string(&json, NULL, strsep(&rest, "\n"));
  json_close(&json, ']');
  json_add_integer(&json, "ranks", ranks);
  json_add_integer(&json, "hosts", machine->hosts);
  json_add_bool(&json, "described", machine->described);
  add_seconds(&json, "setup_seconds", report->setup_seconds, ranks);
  add_seconds(&json, "saved_seconds", report->saved_seconds, ranks);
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
  if (report->program)
    TRY(add_program(report->program, machine, &json));
  else if (report->is_of_drop_in)
    json_add_string(&json, "unseen", unseen);
  json_close(&json, '}');
  TRY(json_finish(&json));
  return text_append(out, "%s", json.out.text);
}
