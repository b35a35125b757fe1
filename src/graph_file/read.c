/* Telling a graph file's format, and giving the file to that format's reader. */
#include "graph_file/formats.h"

#include "base/memory.h"

#include <string.h>
#include <unistd.h>

bool graph_format_of_name(const char *name, enum graph_format *format)
{
  static const struct {
    const char *extension;
    enum graph_format format;
  } known[] = {{".grf", GRAPH_SCOTCH},        {".graph", GRAPH_METIS},      {".metis", GRAPH_METIS},
               {".mtx", GRAPH_MATRIX_MARKET}, {".mm", GRAPH_MATRIX_MARKET}, {".csv", GRAPH_MATRIX},
               {".tsv", GRAPH_MATRIX},        {".mat", GRAPH_MATRIX}};
  const char *extension = strrchr(name, '.');
  for (int i = 0; extension && i < COUNT_OF(known); i++)
    if (text_equal(extension, known[i].extension)) {
      *format = known[i].format;
      return true;
    }
  return false;
}

/* The look of a text's lines, apart from blank ones and comments. */
struct look {
  int lines;
  int words[3]; /* on the first three */
  bool ragged;  /* the lines differ in their numbers of words */
  bool only_numbers;
  bool banner, monitoring;
};

static bool line_is_monitoring(const char *line)
{
  return text_after(line, "# POINT TO POINT") ||
         (strchr("EeIi", line[0]) && text_is_blank(line[1]) &&
          memmem(line, strcspn(line, "\n"), "bytes", strlen("bytes")));
}

static struct look text_look(const char *text)
{
  struct look look = {.only_numbers = true};
  for (text += strspn(text, " \t\n"); *text; text += strspn(text, " \t\n")) {
    look.banner |= look.lines == 0 && text_after(text + strspn(text, "% "), "MatrixMarket");
    look.monitoring |= line_is_monitoring(text);
    int words = 0;
    for (; !strchr("#%\n", *text); text += strspn(text, " \t"), words++) {
      const size_t length = strcspn(text, " \t\n");
      look.only_numbers &= strspn(text, "0123456789.eE+-") == length;
      text += length;
    }
    text += strcspn(text, "\n");
    if (words == 0)
      continue;
    if (look.lines < COUNT_OF(look.words))
      look.words[look.lines] = words;
    look.ragged |= words != look.words[0];
    look.lines++;
  }
  return look;
}

static enum graph_format format_guess(const struct look *look)
{
  if (!look->only_numbers || (!look->ragged && look->lines == look->words[0]) || look->words[0] > 4)
    return GRAPH_MATRIX;
  return look->words[0] == 1 && look->words[1] == 2 ? GRAPH_SCOTCH : GRAPH_METIS;
}

static int input_parse(struct graph_input *input)
{
  static int (*const readers[])(struct graph_input *) = {[GRAPH_SCOTCH] = graph_input_scotch,
                                                         [GRAPH_METIS] = graph_input_metis,
                                                         [GRAPH_MATRIX_MARKET] =
                                                             graph_input_matrix_market,
                                                         [GRAPH_MATRIX] = graph_input_matrix};
  const struct look look = text_look(input->reader.rest);
  if (look.monitoring)
    return graph_input_monitoring(input);
  TEXT_REQUIRE(&input->reader, look.lines > 0, "the file holds no graph");
  enum graph_format format = GRAPH_MATRIX_MARKET;
  if (!look.banner && !graph_format_of_name(input->reader.name, &format))
    format = format_guess(&look);
  return readers[format](input);
}

static void input_destroy(struct graph_input *input)
{
  edge_list_destroy(&input->list);
  edge_list_destroy(&input->messages);
}

static int input_finish(const struct graph_input *input, struct graph *graph)
{
  TRY((input->undirected ? graph_create : graph_create_directed)(input->vertices, input->list.edges,
                                                                 input->list.count, graph));
  graph->warning = input->warning;
  const int error = input->messages.count ? graph_add_messages(graph, &input->messages) : 0;
  if (error)
    graph_destroy(graph);
  return error;
}

int graph_parse(const char *name, char *text, struct graph *graph)
{
  AUTO(input_destroy) struct graph_input input = {.reader = {.name = name, .line = 1}};
  input.reader.rest = text;
  *graph = (struct graph){0};
  TRY(text_refuse_other_format(name, text, "a graph"));
  TRY(input_parse(&input));
  return input_finish(&input, graph);
}

/* The length of PREFIX if the path is PREFIX.RANK.prof; otherwise of the whole path. */
static int profile_prefix(const char *path)
{
  const char *extension = strrchr(path, '.');
  if (!extension || strcmp(extension, ".prof") != 0)
    return (int)strlen(path);
  const char *digits = extension;
  while (digits > path && text_is_digit(digits[-1]))
    digits--;
  const bool has_rank = digits < extension && digits > path && digits[-1] == '.';
  return has_rank ? (int)(digits - 1 - path) : (int)strlen(path);
}

static int profile_name(const char *path, int rank, struct text_buffer *name)
{
  name->length = 0;
  return text_append(name, "%.*s.%d.prof", profile_prefix(path), path, rank);
}

/* Each file lists the world's ranks, so the first says how many more there must be. */
static int profiles_read(const char *path, struct graph *graph)
{
  AUTO(input_destroy) struct graph_input input = {0};
  AUTO(text_buffer_destroy) struct text_buffer name = {0};
  for (int rank = 0; rank == 0 || rank < input.vertices; rank++) {
    AUTO_FREE char *text = NULL;
    TRY(profile_name(path, rank, &name));
    TRY(text_read_file(name.text, TEXT_FILE_LIMIT, &text));
    input.reader = (struct text_reader){.name = name.text, .rest = text, .line = 1};
    TRY(graph_input_monitoring(&input));
  }
  return input_finish(&input, graph);
}

int graph_read(const char *path, struct graph *graph)
{
  AUTO(text_buffer_destroy) struct text_buffer first_profile = {0};
  AUTO_FREE char *text = NULL;
  *graph = (struct graph){0};
  TRY(profile_name(path, 0, &first_profile));
  const bool is_profile = profile_prefix(path) < (int)strlen(path);
  if (is_profile || (access(path, F_OK) != 0 && access(first_profile.text, F_OK) == 0))
    return profiles_read(path, graph);
  TRY(text_read_file(path, GRAPH_FILE_MOST_BYTES, &text));
  return graph_parse(path, text, graph);
}
