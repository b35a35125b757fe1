/* The machine as rows of boxes, above strips that tell which rank is at each leaf. */
#include "tools/remap/output/page.h"

#include "base/memory.h"
#include "tools/remap/output/label.h"

enum { LEFT = 70, WIDTH = 970, ROW = 24, BOX = 21, MOST_STRIPES = 512 };

static const double least_box = 3;

/* Objects too narrow to tell apart leave a plain band. */
static void draw_level(FILE *out, const struct machine *machine, enum level level, int count, int y)
{
  const double scale = (double)WIDTH / machine->ranks;
  fprintf(out, "<text y=\"%d\">%s</text>", y + 15, level_name(level));
  if (count * least_box > WIDTH) {
    fprintf(out,
            "<rect class=box x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"3\"/>"
            "<text class=mid x=\"%d\" y=\"%d\">%d of them</text>\n",
            LEFT, y, WIDTH - 1, BOX, LEFT + WIDTH / 2, y + 15, count);
    return;
  }
  const size_t common = label_common_start(machine, level);
  for (int node = 0; node < machine->node_count; node++) {
    const struct machine_node it = machine_node(machine, node);
    const double x = LEFT + it.first_leaf_index * scale, width = it.ranks * scale;
    if (!(it.levels & LEVEL_BIT(level)))
      continue;
    const struct node_label label = label_object(machine, node, level);
    fprintf(out,
            "<rect class=box x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"3\"><title>", x,
            y, GREATER(width - (width > 12 ? 2 : 1), 0.5), BOX);
    text_print_html(out, label.text);
    fprintf(out, ": %d rank%s</title></rect>", it.ranks, it.ranks == 1 ? "" : "s");
    picture_add_label(out, x + width / 2 - 1, y + 15, width - 2, label.text, common);
    fputc('\n', out);
  }
}

/* Colours each leaf by its number, from blue for the first to yellow for the last. */
static void draw_strip(FILE *out, const struct machine *machine, const char *name,
                       const int *number_of_rank, int y)
{
  const int ranks = machine->ranks, stripes = LESSER(ranks, MOST_STRIPES);
  const double width = (double)WIDTH / stripes;
  const bool numbered = width >= 4 + 6.4 * snprintf(NULL, 0, "%d", ranks - 1);
  fprintf(out, "<text class=strong y=\"%d\">%s</text><g shape-rendering=crispEdges>", y + 15, name);
  for (int stripe = 0; stripe < stripes; stripe++) {
    const int rank = machine->rank_at[(long long)stripe * ranks / stripes];
    const int number = number_of_rank ? number_of_rank[rank] : rank;
    const double share = ranks > 1 ? (double)number / (ranks - 1) : 0;
    fprintf(out,
            "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"hsl(%.0f,62%%,%.0f%%)\">"
            "<title>%s %d</title></rect>\n",
            LEFT + stripe * width, y, numbered ? width - 2 : width + 0.1, BOX, 245 - 195 * share,
            66 - 10 * share, name, number);
    if (numbered)
      fprintf(out, "<text class=mid style=\"fill:#10151e\" x=\"%.1f\" y=\"%d\">%d</text>",
              LEFT + (stripe + 0.5) * width - 1, y + 15, number);
  }
  fputs("</g>\n", out);
}

int page_add_machine(FILE *out, const struct machine *machine, const int *order)
{
  const struct levels levels =
      levels_in_order(machine, machine_levels(machine) | LEVEL_BIT(LEVEL_HOST));
  AUTO_FREE int *position_of = NULL;
  ALLOCATE(position_of, machine->ranks);
  for (int position = 0; order && position < machine->ranks; position++)
    position_of[order[position]] = position;
  card_begin(out, true, "The machine",
             order ? "Each core's rank as launched, and its position as planned, from blue for the "
                     "first to yellow for the last."
                   : "Each core's rank, from blue for the first to yellow for the last.");
  fprintf(out, "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"The machine\">\n", LEFT + WIDTH,
          ROW * (levels.count + 1 + (order != NULL)));
  int y = 0;
  for (int i = 0; i < levels.count; i++, y += ROW)
    draw_level(out, machine, levels.list[i], levels.objects[levels.list[i]], y);
  draw_strip(out, machine, "rank", NULL, y);
  if (order)
    draw_strip(out, machine, "position", position_of, y + ROW);
  fputs("</svg>\n", out);
  card_end(out);
  return 0;
}
