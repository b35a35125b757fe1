/* Lines, words and names. */
#include "base/text.h"

#include "base/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int text_character_length(const char *text)
{
  static const unsigned least[] = {0, 0x20, 0xA0, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  const int length = *bytes < 0x80   ? 1
                     : *bytes < 0xC0 ? 0
                                     : 2 + (*bytes >= 0xE0) + (*bytes >= 0xF0);
  unsigned code = length < 2 ? *bytes : *bytes & 0xFFU >> length;
  for (int i = 1; i < length; i++) {
    if (bytes[i] >> 6 != 2)
      return 0;
    code = code << 6 | (bytes[i] & 0x3FU);
  }
  const bool valid = code >= least[length] && code != 0x7F && code >> 11 != 0x1B && code < 0x110000;
  return valid ? length : 0;
}

char *text_trim(char *text)
{
  while (text_is_blank(*text))
    text++;
  size_t length = strlen(text);
  while (length > 0 && text_is_blank(text[length - 1]))
    length--;
  text[length] = '\0';
  return text;
}

char *text_unquote(char *text)
{
  const size_t length = strlen(text);
  if (length < 2 || (text[0] != '"' && text[0] != '\'') || text[length - 1] != text[0])
    return text;
  text[length - 1] = '\0';
  return text + 1;
}

/* Cuts off one line of the file, without its comment. */
static char *cut_line(struct text_reader *reader)
{
  char *line = reader->rest;
  char *end = line + strcspn(line, "\n");
  reader->rest = *end ? end + 1 : end;
  reader->lines_read++;
  *end = '\0';
  const char *start = line + strspn(line, " \t");
  for (char *hash = strchr(line, '#'); hash; hash = strchr(hash + 1, '#'))
    if (hash == start || (!reader->keep_hashes && text_is_blank(hash[-1]))) {
      *hash = '\0';
      break;
    }
  return line;
}

static void join_continued_lines(struct text_reader *reader, char *line)
{
  char *end = line + strlen(line);
  while (end > line && end[-1] == '\\') {
    *--end = '\0';
    if (!*reader->rest)
      return;
    /* An indented line starts a new word, unless it carries on a list. */
    if (text_is_blank(*reader->rest) && end > line && end[-1] != ',')
      *end++ = ' ';
    const char *next = text_trim(cut_line(reader));
    const size_t length = strlen(next);
    memmove(end, next, length + 1);
    end += length;
  }
}

char *text_next_line(struct text_reader *reader)
{
  while (*reader->rest) {
    for (; *reader->rest == '\n'; reader->rest++) /* a file full of them must not take seconds */
      reader->lines_read++;
    const int number = reader->lines_read + 1;
    char *line = cut_line(reader);
    if (!reader->keep_blanks)
      line = text_trim(line);
    if (reader->continued) {
      join_continued_lines(reader, line);
      line = text_trim(line);
    }
    if (*line) {
      reader->line = number;
      return line;
    }
  }
  return NULL;
}

char *text_next_word(char **cursor)
{
  char *word = *cursor;
  while (text_is_blank(*word))
    word++;
  char *end = word;
  while (*end && !text_is_blank(*end))
    end++;
  *cursor = *end ? end + 1 : end;
  *end = '\0';
  return *word ? word : NULL;
}

void text_format_error(const struct text_reader *reader, const char *format, ...)
{
  char cause[ERROR_MESSAGE_SIZE] = "";
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  if (reader->line > 0)
    error_format("%s:%d: %s", reader->name, reader->line, cause);
  else
    error_format("%s: %s", reader->name, cause);
}

int text_locate(const struct text_reader *reader, int error)
{
  return error == ERROR_INFO_VALUE ? TEXT_FAILURE(reader, "%s", error_message()) : error;
}

const char *text_after(const char *text, const char *prefix)
{
  for (; *prefix; text++, prefix++)
    if (text_lower(*text) != text_lower(*prefix))
      return NULL;
  return text;
}

bool text_equal(const char *a, const char *b)
{
  const char *rest = text_after(a, b);
  return rest && !*rest;
}

enum { LONGEST_NAME = 63 };

/* Insertions, deletions, changes and swaps of neighbours, between the starts of two names. */
static int count_edits(const char *a, const char *b)
{
  const int rows = (int)strnlen(a, LONGEST_NAME);
  const int columns = (int)strnlen(b, LONGEST_NAME);
  int edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
  for (int i = 0; i <= rows; i++)
    for (int j = 0; j <= columns; j++) {
      int best = i + j;
      if (i > 0 && j > 0) {
        best = LESSER(edits[i - 1][j], edits[i][j - 1]) + 1;
        best = LESSER(best, edits[i - 1][j - 1] + (text_lower(a[i - 1]) != text_lower(b[j - 1])));
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = LESSER(best, edits[i - 2][j - 2] + 1);
      edits[i][j] = best;
    }
  return edits[rows][columns];
}

const char *text_nearest(const char *typed, const char *(*name_at)(int index, const void *context),
                         const void *context)
{
  const char *nearest = NULL;
  int fewest = 2 + (int)strnlen(typed, LONGEST_NAME) / 4;
  const char *name = NULL;
  for (int index = 0; (name = name_at(index, context)); index++) {
    const int edits = count_edits(typed, name);
    if (edits < fewest) {
      fewest = edits;
      nearest = name;
    }
  }
  return nearest;
}

int text_expect_line(struct text_reader *reader, const char *keyword, char **rest)
{
  *rest = text_next_line(reader);
  TEXT_REQUIRE(reader, *rest, "the file ends where a line '%s' should follow", keyword);
  const char *word = text_next_word(rest);
  TEXT_REQUIRE(reader, text_equal(word, keyword), "expected '%s', not '%.40s'", keyword, word);
  return 0;
}

int text_expect_end(const struct text_reader *reader, char *cursor)
{
  const char *word = text_next_word(&cursor);
  TEXT_REQUIRE(reader, !word, "unexpected '%.40s' at the end of the line", word);
  return 0;
}

void text_print_replacing(FILE *out, const char *text, const char *special,
                          const char *const *replacements)
{
  while (*text) {
    const int length = text_character_length(text);
    const char *found = strchr(special, *text);
    if (found || !length)
      fputs(found ? replacements[found - special] : "?", out);
    else
      fwrite(text, 1, (size_t)length, out);
    text += length ? length : 1;
  }
}

void text_print_html(FILE *out, const char *text)
{
  text_print_replacing(out, text, "&<>\"'",
                       (const char *const[]){"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"});
}
