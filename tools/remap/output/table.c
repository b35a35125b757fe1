#include "tools/remap/output/table.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "tools/remap/output/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A page with more would be neither small nor read. */
enum { HTML_MOST_ROWS = 1500 };

static int table_width(const struct table *table)
{
  int width = 0;
  while (table->columns[width].key)
    width++;
  return width;
}

static const struct cell *table_cell(const struct table *table, size_t row, int column)
{
  return &table->cells[row * (size_t)table_width(table) + (size_t)column];
}

int table_add(struct table *table, const struct cell *row)
{
  const size_t width = (size_t)table_width(table);
  bool complete = true;
  RESERVE(table->cells, table->capacity, (table->rows + 1) * width);
  struct cell *fresh = &table->cells[table->rows++ * width];
  for (size_t i = 0; i < width; i++) {
    fresh[i] = (struct cell){row[i].text ? format_clean(row[i].text) : NULL, row[i].number};
    complete &= !row[i].text || fresh[i].text;
  }
  return complete ? 0 : ERROR_NO_MEM;
}

void table_destroy(struct table *table)
{
  for (size_t i = 0; table->rows && i < table->rows * (size_t)table_width(table); i++)
    free((char *)table->cells[i].text);
  memory_release(&table->cells);
  table->rows = table->capacity = 0;
}

static bool table_is_empty_at(const struct table *table, size_t row, int column)
{
  const struct cell *cell = table_cell(table, row, column);
  return table->columns[column].unit == UNIT_TEXT ? !cell->text : !isfinite(cell->number);
}

/* Lists the columns that people see, and returns their number. */
static int list_shown(const struct table *table, int shown[TABLE_MOST_COLUMNS])
{
  int count = 0;
  for (int column = 0; table->columns[column].key; column++) {
    size_t row = 0;
    while (row < table->rows && table_is_empty_at(table, row, column))
      row++;
    if (table->columns[column].title && row < table->rows)
      shown[count++] = column;
  }
  return count;
}

/* The result may point into *room. */
static const char *cell_text(const struct table *table, size_t row, int column, struct phrase *room)
{
  const struct cell *cell = table_cell(table, row, column);
  if (table->columns[column].unit == UNIT_TEXT)
    return cell->text ? cell->text : "-";
  *room = format_quantity(cell->number, table->columns[column].unit);
  return room->text;
}

static int count_characters(const char *text)
{
  int count = 0;
  for (; *text; text++)
    count += (*text & 0xC0) != 0x80;
  return count;
}

static void print_padded(FILE *out, const char *text, enum unit unit, int width, bool last)
{
  const int padding = width - count_characters(text);
  fprintf(out, "  %*s%s%*s", unit == UNIT_TEXT ? 0 : padding, "", text,
          unit == UNIT_TEXT && !last ? padding : 0, "");
}

void table_print_text(FILE *out, const struct table *table)
{
  int shown[TABLE_MOST_COLUMNS], widths[TABLE_MOST_COLUMNS];
  const int count = list_shown(table, shown);
  struct phrase room;
  fprintf(out, "%s%s%s\n%s", ink(out, INK_BOLD), table->title, ink(out, INK_PLAIN),
          ink(out, INK_FAINT));
  for (int i = 0; i < count; i++) {
    const struct column *column = &table->columns[shown[i]];
    widths[i] = count_characters(column->title);
    for (size_t row = 0; row < table->rows; row++) {
      const int width = count_characters(cell_text(table, row, shown[i], &room));
      widths[i] = GREATER(widths[i], width);
    }
    print_padded(out, column->title, column->unit, widths[i], i == count - 1);
  }
  fprintf(out, "%s\n", ink(out, INK_PLAIN));
  for (size_t row = 0; row < table->rows; row++) {
    for (int i = 0; i < count; i++)
      print_padded(out, cell_text(table, row, shown[i], &room), table->columns[shown[i]].unit,
                   widths[i], i == count - 1);
    fputc('\n', out);
  }
}

void table_print_csv(FILE *out, const struct table *table)
{
  const int width = table_width(table);
  for (int column = 0; column < width; column++)
    fprintf(out, "%s%c", table->columns[column].key, column < width - 1 ? ',' : '\n');
  for (size_t row = 0; row < table->rows; row++)
    for (int column = 0; column < width; column++) {
      const struct cell *cell = table_cell(table, row, column);
      const enum unit unit = table->columns[column].unit;
      if (cell->text)
        print_csv(out, cell->text);
      else if (!table_is_empty_at(table, row, column))
        fprintf(out, "%.*g", unit == UNIT_COUNT || unit == UNIT_BYTES ? 17 : 6, cell->number);
      fputc(column < width - 1 ? ',' : '\n', out);
    }
}

static void print_element(FILE *out, const char *tag, bool number, const char *text)
{
  fprintf(out, "<%s%s>", tag, number ? " class=n" : "");
  text_print_html(out, text);
  fprintf(out, "</%s>", tag);
}

void table_print_html(FILE *out, const struct table *table)
{
  int shown[TABLE_MOST_COLUMNS];
  const int count = list_shown(table, shown);
  struct phrase room;
  fputs("<div class=scroll><table><tr>", out);
  for (int i = 0; i < count; i++)
    print_element(out, "th", table->columns[shown[i]].unit != UNIT_TEXT,
                  table->columns[shown[i]].title);
  for (size_t row = 0; row < LESSER(table->rows, HTML_MOST_ROWS); row++) {
    fputs("</tr>\n<tr>", out);
    for (int i = 0; i < count; i++)
      print_element(out, "td", table->columns[shown[i]].unit != UNIT_TEXT,
                    cell_text(table, row, shown[i], &room));
  }
  fputs("</tr></table></div>\n", out);
  if (table->rows > HTML_MOST_ROWS)
    fprintf(out, "<p class=note>The first %d of %zu rows.</p>\n", HTML_MOST_ROWS, table->rows);
}

void table_print_facts_text(FILE *out, const struct table *table)
{
  int shown[TABLE_MOST_COLUMNS], width = 0;
  const int count = list_shown(table, shown);
  struct phrase room;
  for (int i = 0; i < count; i++)
    width = GREATER(width, (int)strlen(table->columns[shown[i]].title));
  for (int i = 0; i < count; i++)
    fprintf(out, "  %s%-*s%s  %s\n", ink(out, INK_FAINT), width, table->columns[shown[i]].title,
            ink(out, INK_PLAIN), cell_text(table, 0, shown[i], &room));
}

void table_print_facts_html(FILE *out, const struct table *table)
{
  int shown[TABLE_MOST_COLUMNS];
  const int count = list_shown(table, shown);
  struct phrase room;
  fputs("<dl>", out);
  for (int i = 0; i < count; i++) {
    const struct column *column = &table->columns[shown[i]];
    fputs("<div>", out);
    print_element(out, "dt", false, column->title);
    print_element(out, "dd", column->unit != UNIT_TEXT, cell_text(table, 0, shown[i], &room));
    fputs("</div>", out);
  }
  fputs("</dl>\n", out);
}

void table_write_members(struct json *json, const struct table *table, size_t row)
{
  const struct cell *cell = table_cell(table, row, 0);
  for (const struct column *column = table->columns; column->key; column++, cell++)
    if (column->unit == UNIT_TEXT)
      json_add_string(json, column->key, cell->text);
    else if ((column->unit == UNIT_COUNT || column->unit == UNIT_BYTES) &&
             cell->number == floor(cell->number))
      json_add_integer(json, column->key, cell->number);
    else
      json_add_real(json, column->key, cell->number);
}

void table_write_json(struct json *json, const struct table *table)
{
  json_open(json, table->key, '[');
  for (size_t row = 0; row < table->rows; row++) {
    json_open(json, NULL, '{');
    table_write_members(json, table, row);
    json_close(json, '}');
  }
  json_close(json, ']');
}
