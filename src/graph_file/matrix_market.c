/* Matrix Market. The size of entry (i, j) is what i sends to j, whatever its sign. */
#include "graph_file/formats.h"

#include <limits.h>
#include <math.h>
#include <string.h>

struct market {
  bool dense;
  int numbers;   /* in a value: 0 for a pattern, 2 if complex */
  bool mirrored; /* one triangle stands for both */
  bool skew;     /* and a dense one leaves out the diagonal */
};

static char *line_next(struct graph_input *input)
{
  char *line = text_next_line(&input->reader);
  while (line && *line == '%')
    line = text_next_line(&input->reader);
  if (line)
    line[strcspn(line, "%")] = '\0';
  return line;
}

/* The index of the next word among `choices`, which end with NULL; or -1. */
static int word_choose(char **line, const char *const *choices)
{
  const char *word = text_next_word(line);
  for (int i = 0; word && choices[i]; i++)
    if (text_equal(word, choices[i]))
      return i;
  return -1;
}

static int banner_read(struct graph_input *input, struct market *market)
{
  const struct text_reader *reader = &input->reader;
  char *line = text_next_line(&input->reader);
  while (line && *line == '%' && !text_after(line + strspn(line, "% "), "MatrixMarket"))
    line = text_next_line(&input->reader);
  line = line ? line + strspn(line, "% ") : NULL;
  TEXT_REQUIRE(reader,
               line && word_choose(&line, (const char *[]){"MatrixMarket", NULL}) == 0 &&
                   word_choose(&line, (const char *[]){"matrix", NULL}) == 0,
               "expected a first line that starts with '%%%%MatrixMarket matrix'");
  const int layout = word_choose(&line, (const char *[]){"coordinate", "array", NULL});
  TEXT_REQUIRE(reader, layout >= 0, "the layout must be coordinate or array");
  const int field =
      word_choose(&line, (const char *[]){"pattern", "real", "complex", "integer", "double", NULL});
  TEXT_REQUIRE(reader, field >= layout,
               "the field must be real, integer, complex or, with coordinates, pattern");
  const int symmetry = word_choose(
      &line, (const char *[]){"general", "skew-symmetric", "symmetric", "hermitian", NULL});
  TEXT_REQUIRE(reader, symmetry >= 0,
               "the symmetry must be general, symmetric, skew-symmetric or hermitian");
  *market = (struct market){layout == 1, field <= 2 ? field : 1, symmetry > 0, symmetry == 1};
  return 0;
}

static int messages_read(struct graph_input *input, char *line)
{
  int ranks[2] = {0};
  double count = 0;
  for (int i = 0; i < 2; i++)
    TRY(graph_input_int(input, text_next_word(&line), "a rank with messages", 1,
                        GRAPH_FILE_MOST_VERTICES, &ranks[i]));
  TRY(graph_input_real(input, text_next_word(&line), "the number of messages", &count));
  TEXT_REQUIRE(&input->reader, count >= 0 && count < 1e20,
               "the number of messages must be from 0 to 1e20");
  TEXT_REQUIRE(&input->reader, input->messages.count < GRAPH_FILE_MOST_ENTRIES,
               "more than %d pairs have messages, which is the limit", GRAPH_FILE_MOST_ENTRIES);
  TRY(text_expect_end(&input->reader, line));
  return edge_list_add(&input->messages, ranks[0] - 1, ranks[1] - 1, count);
}

/* Gives the line after the comments that follow the banner. */
static int comments_read(struct graph_input *input, char **line)
{
  int version = 0;
  while ((*line = text_next_line(&input->reader)) && **line == '%') {
    const char *rest = text_after(*line, RECORDING_MARK " ");
    TEXT_REQUIRE(&input->reader, !rest || text_to_int(rest, 1, RECORDING_VERSION, &version),
                 "the recording has version %.20s, but this remap reads only up to version %d",
                 rest, RECORDING_VERSION);
    if (version > 1 && text_after(*line, RECORDING_MESSAGES) &&
        text_is_blank((*line)[strlen(RECORDING_MESSAGES)]))
      TRY(messages_read(input, *line + strlen(RECORDING_MESSAGES)));
  }
  if (*line)
    (*line)[strcspn(*line, "%")] = '\0';
  return 0;
}

static int sizes_read(struct graph_input *input, const struct market *market, long long *entries)
{
  char *line = NULL;
  TRY(comments_read(input, &line));
  int columns = 0;
  int listed = 0;
  TEXT_REQUIRE(&input->reader, line, "the line of sizes is missing");
  TRY(graph_input_int(input, text_next_word(&line), "the number of rows", 1,
                      GRAPH_FILE_MOST_VERTICES, &input->vertices));
  TRY(graph_input_int(input, text_next_word(&line), "the number of columns", 1, INT_MAX, &columns));
  TEXT_REQUIRE(&input->reader, columns == input->vertices,
               "the matrix is %d by %d, but a graph's must be square", input->vertices, columns);
  for (size_t i = 0; i < input->messages.count; i++)
    TEXT_REQUIRE(&input->reader,
                 input->messages.edges[i].from < columns && input->messages.edges[i].to < columns,
                 "the messages above name a rank beyond these %d", columns);
  if (!market->dense)
    TRY(graph_input_int(input, text_next_word(&line), "the number of entries", 0,
                        GRAPH_FILE_MOST_ENTRIES, &listed));
  const long long side = columns;
  const long long triangle = side * (market->skew ? side - 1 : side + 1) / 2;
  *entries = !market->dense ? listed : market->mirrored ? triangle : side * side;
  return text_expect_end(&input->reader, line);
}

/* `place` holds the row and the column, from 1; in a dense matrix, the caller moves it on. */
static int entry_read(struct graph_input *input, const struct market *market, char *line,
                      int place[2])
{
  for (int i = 0; !market->dense && i < 2; i++)
    TRY(graph_input_int(input, text_next_word(&line), i ? "the column" : "the row", 1,
                        input->vertices, &place[i]));
  double value[2] = {1, 0};
  for (int i = 0; i < market->numbers; i++)
    TRY(graph_input_real(input, text_next_word(&line), "the value", &value[i]));
  TRY(text_expect_end(&input->reader, line));
  return graph_input_add(input, place[0] - 1, place[1] - 1,
                         (market->mirrored ? 2 : 1) * hypot(value[0], value[1]));
}

int graph_input_matrix_market(struct graph_input *input)
{
  struct market market;
  long long entries = 0;
  TRY(banner_read(input, &market));
  TRY(sizes_read(input, &market, &entries));
  input->undirected = market.mirrored;
  int place[2] = {1 + market.skew, 1};
  for (long long entry = 0; entry < entries; entry++) {
    char *line = line_next(input);
    TEXT_REQUIRE(&input->reader, line, "the file ends after %lld of its %lld entries", entry,
                 entries);
    TRY(entry_read(input, &market, line, place));
    if (++place[0] > input->vertices) {
      place[1]++;
      place[0] = market.mirrored ? place[1] + market.skew : 1;
    }
  }
  TEXT_REQUIRE(&input->reader, !line_next(input), "more entries than the %lld announced", entries);
  return 0;
}
