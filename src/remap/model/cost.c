#include "remap/model/cost.h"

#include "algs/constants.h"
#include "base/numbers.h"

#include <math.h>

static struct round_cost round_in_scenario(const struct cost_summary *summary, size_t kind)
{
  struct round_cost round = summary->rounds[kind];
  round.least += summary->scenario.more_latency * round.latency;
  round.fixed += summary->scenario.more_latency * round.latency;
  return round;
}

/* All the fragments that have a stage go through a stream's rounds together. Their cores set them
 * apart by the time of their messages, and that much of a round's latency is hidden. */
static double predict_stream(const struct cost_summary *summary, double bytes, double fragments)
{
  const double fragment = bytes / fragments, together = LESSER(fragments, PIPELINE_STAGES);
  double rounds = 0, per_byte = 0, latency = 0, passage = 0, lone_passage = 0;
  for (size_t i = 0; i < summary->round_kinds; i++) {
    rounds += summary->rounds[i].count;
    per_byte += summary->rounds[i].count * summary->rounds[i].per_byte;
  }
  /* In the rest of its passage, a fragment leaves a link to later ones. */
  const double busy = per_byte > summary->link_per_byte ? summary->link_per_byte / per_byte : 1;
  const double core = together * summary->core_seconds / GREATER(rounds * busy, 1);
  for (size_t i = 0; i < summary->round_kinds; i++) {
    const struct round_cost round = round_in_scenario(summary, i);
    const double link = round.per_byte * fragment;
    const double alone = GREATER(round.least, round.fixed + link);
    const double shared = together * link + GREATER(round.fixed - core, 0);
    passage += round.count * GREATER(GREATER(alone, shared), core / STREAM_CORE_SHARE);
    lone_passage += round.count * alone;
    latency += round.count * round.fixed;
  }
  const double steady =
      GREATER(fragments / together * busy * passage, bytes * summary->link_per_byte);
  const double filling = (1 - busy) * GREATER(STREAM_FILLING_SHARE * passage, lone_passage);
  const double lost =
      summary->stream == STREAM_CONTENDED ? CONTENTION_LOSS * sqrt(PIPELINE_STAGES / together) : 0;
  const double seconds = (steady + filling) / (1 - lost);
  if (seconds <= 0)
    return 0;
  /* The last stage waits so many rounds before it may begin. */
  const double start = (double)PIPELINE_STAGES / PIPELINE_DEPTH * latency / rounds;
  return start + seconds + UNHIDDEN_LATENCY * latency * latency / seconds;
}

static double predict_pipeline(const struct cost_summary *summary, double bytes, double fragments)
{
  const double fragment = bytes / fragments;
  double passage = 0, slowest = 0;
  for (size_t i = 0; i < summary->round_kinds; i++) {
    const struct round_cost round = round_in_scenario(summary, i);
    const double seconds = GREATER(round.least, round.fixed + round.per_byte * fragment);
    passage += seconds * round.count;
    /* Fragments that are in one round together share its links, and wait out its latency
     * together. */
    slowest = GREATER(slowest, round.fixed / PIPELINE_DEPTH + round.per_byte * fragment);
  }
  double period = GREATER(summary->link_per_byte * fragment, slowest);
  period = GREATER(period, passage * summary->stage_share / PIPELINE_STAGES);
  period = GREATER(period + UNHIDDEN_MESSAGES * summary->core_seconds, summary->core_seconds);
  return passage + (fragments - 1) * period;
}

double cost_summary_predict(const struct cost_summary *summary, double bytes, double fragments)
{
  const double risk = summary->scenario.is_flat ? 0 : summary->risk_per_byte;
  const double copies = UNHIDDEN_COPIES * bytes * summary->copy_per_byte;
  bytes *= 1 - summary->scenario.less_per_byte;
  return (summary->stream ? predict_stream : predict_pipeline)(summary, bytes, fragments) + copies +
         bytes * risk;
}

double routing_risk(const struct variant *variant, const struct machine *machine)
{
  const bool vector = collective_traits[variant->collective].layout == LAYOUT_VECTOR;
  const bool blind = variant->fanout.flat && !(variant->algorithm->traits & FIXED_FANOUT);
  return vector && blind && machine->switch_count > 1 ? BLIND_ROUTING_RISK : 0;
}

/* Lowers `fragment` so that `count` of its blocks make at most `bytes`. */
static size_t fit_fragment(const struct cost_summary *summary, size_t fragment, int count,
                           double bytes)
{
  const double most = count ? bytes * summary->blocks / count : (double)fragment;
  return most < (double)fragment ? (size_t)GREATER(most, 1) : fragment;
}

static size_t longest_fragment(const struct cost_summary *summary, size_t bytes, bool shared)
{
  const double buffer = (double)bytes * summary->buffer_blocks / summary->blocks;
  size_t fragment = fit_fragment(summary, bytes, summary->largest_network_message, NETWORK_SEGMENT);
  /* A stream's later fragments should fill the stages too. */
  if (fragment < DIVIDE_UP(bytes, summary->stream ? PIPELINE_STAGES : AMPLE_FRAGMENTS))
    fragment = DIVIDE_UP(bytes, AMPLE_FRAGMENTS);
  fragment = fit_fragment(summary, fragment, summary->largest_message, PACK_BUFFER_MOST);
  fragment = fit_fragment(summary, fragment, summary->peak_packed, PACK_BUFFER_MOST);
  if ((double)summary->peak_packed > 4.0 * summary->buffer_blocks)
    fragment = fit_fragment(summary, fragment, summary->peak_packed,
                            GREATER(buffer / 4, PACK_BUFFER_LEAST));
  if (shared && summary->one_host) {
    fragment = fit_fragment(summary, fragment, summary->largest_message, SHARED_SEGMENT);
    fragment = fit_fragment(summary, fragment, summary->peak_sent, SHARED_ROUND_BYTES / 2.0);
  }
  return fragment;
}

static struct segmentation segmentation_with(const struct cost_summary *summary, size_t bytes,
                                             size_t fragment)
{
  const size_t fragments = DIVIDE_UP(bytes, fragment);
  return (struct segmentation){fragment,
                               cost_summary_predict(summary, (double)bytes, (double)fragments)};
}

/* The next length to try. A stream is fastest with nearly as many fragments as its cores can serve,
 * so it takes smaller steps: single fragments until the stages are full, and then whole sets. */
static size_t shorten(const struct cost_summary *summary, size_t bytes, size_t fragment)
{
  const size_t fragments = DIVIDE_UP(bytes, fragment);
  if (!summary->stream || fragments / PIPELINE_STAGES >= PIPELINE_STAGES)
    return DIVIDE_UP(fragment, 2);
  const size_t next =
      fragments < PIPELINE_STAGES ? fragments + 1 : round_up(fragments + 1, PIPELINE_STAGES);
  return LESSER(DIVIDE_UP(bytes, next), fragment - 1);
}

struct segmentation segmentation_choose(const struct cost_summary *summary, size_t bytes,
                                        size_t segment, bool shared)
{
  bytes = GREATER(bytes, 1);
  if (segment)
    return segmentation_with(
        summary, bytes, fit_fragment(summary, bytes, summary->largest_message, (double)segment));
  const size_t shortest = fit_fragment(summary, bytes, summary->largest_message, SEGMENT_LEAST);
  struct segmentation best =
      segmentation_with(summary, bytes, longest_fragment(summary, bytes, shared));
  for (size_t fragment = best.fragment; fragment / 2 >= shortest;) {
    fragment = shorten(summary, bytes, fragment);
    const struct segmentation segmentation = segmentation_with(summary, bytes, fragment);
    /* A stream stalls a little when its stages first change hands. */
    const size_t filling = DIVIDE_UP(bytes, PIPELINE_STAGES);
    const bool alike = summary->stream && (best.fragment < filling || fragment >= filling);
    const double gain = alike ? STREAM_GAIN_LEAST : FRAGMENTING_GAIN_LEAST;
    if (segmentation.seconds < (1 - gain) * best.seconds)
      best = segmentation;
  }
  return best;
}
