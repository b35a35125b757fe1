/* Telling a user that a file is in another format, which says more than a parser's complaint. */
#include "base/text.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <fnmatch.h>
#include <string.h>

static const struct {
  const char *start;
  const char *format;
} signatures[] = {{"\x1F\x8B", "a gzip archive"},
                  {"BZh91AY", "a bzip2 archive"},
                  {"\3757zXZ", "an xz archive"},
                  {"\x28\xB5\x2F\xFD", "a zstd archive"},
                  {"PK\3\4", "a zip archive or a spreadsheet"},
                  {"\xD0\xCF\x11\xE0", "an Excel workbook"},
                  {"\x89HDF", "HDF5"},
                  {"\x93NUMPY", "a NumPy array"},
                  {"MATLAB 5.0", "a MATLAB file"},
                  {"\177ELF", "a program"},
                  {"##IPM", "an IPM report"},
                  {"# darshan log", "a Darshan report"},
                  {"CrayPat/X:", "a CrayPat report"},
                  {"%PDF-", "a PDF document"}};

/* Patterns for the first line that is not a comment. */
static const struct {
  const char *pattern;
  const char *format;
} first_lines[] = {{"%%matrixmarket*", "a graph"},
                   {"{*", "JSON"},
                   {"<!doctype html*", "a web page"},
                   {"<html*", "a web page"},
                   {"<\\?xml*", "XML"},
                   {"<graphml*", "XML"},
                   {"version https://git-lfs*", "a Git LFS pointer"},
                   {"*graph*{", "a Graphviz graph"},
                   {"digraph *{*", "a Graphviz graph"},
                   {"graph \\[*", "a GML graph"},
                   {"\\*vertices *", "a Pajek graph"},
                   {"p edge [0-9]*", "a DIMACS graph"},
                   {"p sp [0-9]*", "a DIMACS graph"},
                   {"@ mpip*", "an mpiP report"},
                   {"vendid=*", "a network file"},
                   {"[cs][aw] * 0x* - [cs][aw] *", "the output of `ibnetdiscover --ports`"},
                   {"rank:*{*", "a resource file of jsrun"},
                   {"cpu_index_using:*", "a resource file of jsrun"},
                   {"nodename=*", "Slurm's slurm.conf"},
                   {"clustername=*", "Slurm's slurm.conf"},
                   {"tleaf [0-9]*", "a Scotch target"},
                   {"switchname=*", "a network file"},
                   {"blockname=*", "a network file"},
                   {"ringname=*", "a network file"},
                   {"torusname=*", "a network file"},
                   {"remap-network [0-9]*", "a network file"},
                   {"rank*[0-9]*=*slot*", "a rankfile"},
                   {"* slots=[0-9]*", "a host file"},
                   {"remap-machine [0-9]*", "a saved machine"},
                   {"remap-rules [0-9]*", "a file of rules"}};

static const char *name_format(const char *text)
{
  char line[128] = "";
  for (int i = 0; i < COUNT_OF(signatures); i++)
    if (!strncmp(text, signatures[i].start, strlen(signatures[i].start)))
      return signatures[i].format;
  for (text += strspn(text, " \t\n"); *text == '#'; text += strspn(text, " \t\n"))
    text += strcspn(text, "\n");
  memcpy(line, text, LESSER(strcspn(text, "\n"), sizeof line - 1));
  for (int i = 0; i < COUNT_OF(first_lines); i++)
    if (!fnmatch(first_lines[i].pattern, line, FNM_CASEFOLD))
      return first_lines[i].format;
  return NULL;
}

int text_refuse_other_format(const char *name, const char *text, const char *wanted)
{
  const char *format = name_format(text);
  REQUIRE(!format || !strcmp(format, wanted), ERROR_INFO_VALUE,
          "%s: this is %s, which remap does not read as %s", name, format, wanted);
  return 0;
}
