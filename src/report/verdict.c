/* The sentences with which the report begins. */
#include "report/format.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

struct word word_of_number(double number, int decimals)
{
  struct word word;
  const long long unit = llround(pow(10, decimals)), ticks = llround(fabs(number) * (double)unit);
  (void)snprintf(word.text, sizeof word.text, "%s%lld%s%.*lld", number < 0 && ticks ? "-" : "",
                 ticks / unit, decimals ? "." : "", decimals, ticks % unit);
  return word;
}

struct report_row report_sum_rows(const struct report *report, enum reason reason)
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

const char *time_share_name(enum time_share share)
{
  static const char *const names[TIME_SHARE_COUNT] = {"computing", "waiting for late ranks",
                                                      "moving data", "in MPI's file calls"};
  return names[share];
}

/* Such as "0.25 s (12% of the run)". `program` may be NULL. */
static struct word word_of_time(double seconds, const struct report_program *program)
{
  struct word word;
  const struct word number = word_of_number(seconds, program && program->run_seconds >= 10 ? 1 : 3);
  if (program && program->run_seconds > 0)
    (void)snprintf(word.text, sizeof word.text, "%.24s s (%ld%% of the run)", number.text,
                   lround(100 * seconds / program->run_seconds));
  else
    (void)snprintf(word.text, sizeof word.text, "%.24s s", number.text);
  return word;
}

static struct word word_of_bytes(double bytes)
{
  static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
  struct word word;
  int unit = 0;
  for (; unit < 5 && bytes >= 1000; unit++)
    bytes /= 1000;
  (void)snprintf(word.text, sizeof word.text, "%.24s %s", word_of_number(bytes, unit > 0).text,
                 units[unit]);
  return word;
}

static int append_division(const struct report_program *program, struct text_buffer *out)
{
  const int decimals = program->run_seconds >= 10 ? 1 : 3;
  const int named = LESSER(program->late_count, LATE_RANKS_NAMED);
  TRY(text_append(out, "The %srun took %s s%s",
                  program->totals.leaves_out ? "recorded part of the " : "",
                  word_of_number(program->run_seconds, decimals).text,
                  program->is_complete ? "" : " until this was written, and had not ended"));
  for (enum time_share share = 0; share < TIME_SHARE_COUNT; share++)
    if (share != TIME_IN_FILES || program->shares[share] > 0)
      TRY(text_append(out, "%s %s s %s", share ? "," : ":",
                      word_of_number(program->shares[share], decimals).text,
                      time_share_name(share)));
  for (int i = 0; i < named; i++)
    TRY(text_append(out, "%s %d",
                    i           ? ","
                    : named > 1 ? ". The others wait for ranks"
                                : ". The others wait for rank",
                    program->late_ranks[i]));
  if (program->late_count > named)
    TRY(text_append(out, " and %d more", program->late_count - named));
  return text_append(out, ".\n");
}

static int append_collectives(const struct report *report, int ranks, struct text_buffer *out)
{
  const struct report_row observed = report_sum_rows(report, REASON_OBSERVING);
  const struct report_program *program = report->program;
  const double saved = report->saved_seconds / ranks;
  if (observed.calls > 0)
    return text_append(
        out, "remap's collectives are predicted to save %s.\n",
        word_of_time(fmin(observed.gain / ranks, program ? program->shares[TIME_MOVING] : HUGE_VAL),
                     program)
            .text);
  return text_append(
      out, "remap's collectives %s %s in the calls that were measured, and setting up took %s s.\n",
      saved < 0 ? "lost" : "saved", word_of_time(fabs(saved), program).text,
      word_of_number(report->setup_seconds / ranks, 3).text);
}

static int append_bytes(const struct report_program *program, struct text_buffer *out)
{
  const double launched = program->launched_bytes[LEVEL_HOST],
               placed = program->placed_bytes[LEVEL_HOST];
  return launched + placed > 0
             ? text_append(out, ", with %s between hosts in place of %s.",
                           word_of_bytes(placed).text, word_of_bytes(launched).text)
             : text_append(out, ".");
}

static int append_advice(const struct report_program *program, struct text_buffer *out)
{
  if (program->obstacle.what)
    return text_append(
        out, " But ranks that differ in their %s do not trade places%s.", program->obstacle.what,
        program->obstacle.can_be_ignored ? "; --assume-interchangeable lets them" : "");
  if (program->had_recording)
    TRY(text_append(out, " The launched order was kept, since it suits the file that was given, "
                         "but this run's traffic differs."));
  if (program->places_next)
    return text_append(out, " The next run will be placed.");
  if (program->placing_seconds < 0.01 * program->run_seconds)
    return text_append(out, " That is not worth it.");
  if (!program->recording)
    return text_append(out, " Record it with: remap run --record app.mtx --place app.mtx PROGRAM");
  TRY(text_append(out, " Get that with: remap run --place "));
  TRY(text_append_for_shell(out, program->recording));
  return text_append(out, " PROGRAM");
}

static int append_other_hosts(const struct report_program *program, struct text_buffer *out)
{
  bool gains = !program->elsewhere[0].hosts;
  for (int i = 0; i < TRIED_HOST_COUNTS; i++)
    gains |= program->elsewhere[i].hosts && lround(100 * program->elsewhere[i].cut) > 0;
  if (!gains)
    return text_append(out,
                       "This run had one host. On %d that are filled in rank order, placing would "
                       "not cut the bytes between them. ",
                       program->elsewhere[0].hosts);
  for (int i = 0; i < TRIED_HOST_COUNTS && program->elsewhere[i].hosts; i++)
    TRY(text_append(out,
                    i ? ", and on %d by %ld%%"
                      : "On %d hosts that are filled in rank order, placing would cut the bytes "
                        "between them by %ld%%",
                    program->elsewhere[i].hosts, lround(100 * program->elsewhere[i].cut)));
  return text_append(
      out, "%sA run with --observe on several hosts tells the seconds. This run had one. ",
      program->elsewhere[0].hosts ? ". " : "");
}

int report_format_placing(const struct report_program *program, struct text_buffer *out)
{
  const double seconds = program->placing_seconds;
  if (isnan(seconds))
    return text_append(out, "remap cannot tell what placing saves, since most of the traffic may "
                            "be in MPI's file calls.");
  if (program->order) {
    TRY(text_append(out, "Placing is predicted to have %s %s", seconds < 0 ? "lost" : "saved",
                    word_of_time(fabs(seconds), program).text));
    TRY(append_bytes(program, out));
    return seconds < 0 ? text_append(out, " The recording does not suit this run. Record again, "
                                          "and leave the start-up out with --record-after.")
                       : 0;
  }
  if (program->is_on_one_host)
    TRY(append_other_hosts(program, out));
  if (!program->finds_order)
    return text_append(out, "The launched order%s is as fast as any that remap finds.",
                       program->had_recording ? " was kept, and" : "");
  TRY(text_append(out, "Placing is predicted to save %s", word_of_time(seconds, program).text));
  TRY(append_bytes(program, out));
  return append_advice(program, out);
}

int report_format_verdict(const struct report *report, int ranks, struct text_buffer *out)
{
  if (report->program)
    TRY(append_division(report->program, out));
  TRY(append_collectives(report, ranks, out));
  if (!report->program)
    return 0;
  TRY(report_format_placing(report->program, out));
  return text_append(out, "\nTraffic to files, and any that bypasses MPI's calls, was not seen.\n");
}
