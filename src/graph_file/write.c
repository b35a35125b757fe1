#include "graph_file/graph_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MATRIX_SIDE = 4096 };

/* Scotch multiplies the sum of the weights by distances in 32 bits; a weight of a thousand rounds
 * to within 0.1%. */
#define MOST_TOTAL 1e7
#define FINE_ENOUGH 1000.0

/* Without a decimal point, which would follow the locale. */
static int number_append(struct text_buffer *text, double value)
{
  if (value == floor(value))
    return text_append(text, "%.0f", value);
  int exponent = 0;
  for (; value < 1e14 && value != floor(value); exponent--)
    value *= 10;
  return text_append(text, "%.0fe%d", value, exponent);
}

double graph_write_scale(const struct graph *graph, enum graph_format format)
{
  if (format != GRAPH_SCOTCH && format != GRAPH_METIS)
    return 1;
  double lightest = INFINITY;
  bool whole = true;
  for (size_t arc = 0; arc < graph_arcs(graph); arc++) {
    lightest = fmin(lightest, graph->weight[arc]);
    whole = whole && graph->weight[arc] == floor(graph->weight[arc]);
  }
  const double total = 2 * graph_weight(graph);
  if (total == 0)
    return 1;
  return fmin(whole ? 1 : fmax(1, FINE_ENOUGH / lightest), MOST_TOTAL / total);
}

static int lists_write(const struct graph *graph, enum graph_format format,
                       struct text_buffer *text)
{
  const double scale = graph_write_scale(graph, format);
  const bool scotch = format == GRAPH_SCOTCH;
  if (scotch)
    TRY(text_append(text, "0\n%d %zu\n0 010\n", graph->vertices, graph_arcs(graph)));
  else
    TRY(text_append(text, "%d %zu 001\n", graph->vertices, graph_arcs(graph) / 2));
  for (int vertex = 0; vertex < graph->vertices; vertex++) {
    if (scotch)
      TRY(text_append(text, "%zu", graph->first_arc[vertex + 1] - graph->first_arc[vertex]));
    FOR_EACH_ARC (arc, graph, vertex) {
      const int weight = (int)fmax(round(graph->weight[arc] * scale), 1);
      const int other = graph->neighbour[arc];
      const char *gap = scotch || arc > graph->first_arc[vertex] ? " " : "";
      TRY(text_append(text, "%s%d %d", gap, scotch ? weight : other + 1, scotch ? other : weight));
    }
    TRY(text_append(text, "\n"));
  }
  return 0;
}

static bool market_lists(const struct graph *graph, bool symmetric, int vertex, size_t arc)
{
  return symmetric ? graph->neighbour[arc] < vertex : graph_arc_sent(graph, arc) > 0;
}

static int market_write_entries(const struct graph *graph, bool symmetric, struct text_buffer *text)
{
  size_t entries = 0;
  for (int vertex = 0; vertex < graph->vertices; vertex++)
    FOR_EACH_ARC (arc, graph, vertex)
      entries += market_lists(graph, symmetric, vertex, arc);
  TRY(text_append(text, "%d %d %zu\n", graph->vertices, graph->vertices, entries));
  for (int vertex = 0; vertex < graph->vertices; vertex++)
    FOR_EACH_ARC (arc, graph, vertex)
      if (market_lists(graph, symmetric, vertex, arc)) {
        TRY(text_append(text, "%d %d ", vertex + 1, graph->neighbour[arc] + 1));
        TRY(number_append(text, graph_arc_sent(graph, arc)));
        TRY(text_append(text, "\n"));
      }
  return 0;
}

static int market_write(const struct graph *graph, struct text_buffer *text)
{
  TRY(text_append(text, "%%%%MatrixMarket matrix coordinate real %s\n",
                  graph->sent ? "general" : "symmetric"));
  return market_write_entries(graph, !graph->sent, text);
}

int graph_write_recording(const struct graph *graph, uint64_t program, struct text_buffer *text)
{
  const struct graph *messages = graph->messages;
  TRY(text_append(text,
                  "%%%%MatrixMarket matrix coordinate real general\n%s %d\n%s %016" PRIx64 "\n"
                  "%% Entry (i, j) is the bytes that rank i - 1 sent to rank j - 1.\n"
                  "%% The comment 'm i j n' says that they were n messages.\n",
                  RECORDING_MARK, RECORDING_VERSION, RECORDING_PROGRAM, program));
  for (int vertex = 0; messages && vertex < messages->vertices; vertex++)
    FOR_EACH_ARC (arc, messages, vertex)
      if (graph_arc_sent(messages, arc) > 0)
        TRY(text_append(text, "%s %d %d %.0f\n", RECORDING_MESSAGES, vertex + 1,
                        messages->neighbour[arc] + 1, graph_arc_sent(messages, arc)));
  return market_write_entries(graph, false, text);
}

bool recording_is_of_other(const char *text, uint64_t program)
{
  const char *line = strstr(text, "\n" RECORDING_PROGRAM " ");
  return line && strtoull(line + sizeof RECORDING_PROGRAM, NULL, 16) != program;
}

static int matrix_write(const struct graph *graph, struct text_buffer *text)
{
  REQUIRE(graph->vertices <= MOST_MATRIX_SIDE, ERROR_ARG,
          "a full matrix may have at most %d rows, not %d; write a .grf, .graph or .mtx file",
          MOST_MATRIX_SIDE, graph->vertices);
  for (int row = 0; row < graph->vertices; row++)
    for (int column = 0; column < graph->vertices; column++) {
      TRY(number_append(text, graph_edge_sent(graph, row, column)));
      TRY(text_append(text, column + 1 < graph->vertices ? "," : "\n"));
    }
  return 0;
}

int graph_write(const struct graph *graph, enum graph_format format, struct text_buffer *text)
{
  if (format == GRAPH_MATRIX_MARKET)
    return market_write(graph, text);
  if (format == GRAPH_MATRIX)
    return matrix_write(graph, text);
  return lists_write(graph, format, text);
}
