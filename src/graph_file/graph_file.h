/* Graphs in files: Matrix Market, METIS, Scotch's .grf, a CSV matrix, and what Open MPI's
 * pml_monitoring writes. docs/mapping.md tells how each is read. Errors name file, line and
 * cause. */
#ifndef REMAP_GRAPH_FILE_GRAPH_FILE_H
#define REMAP_GRAPH_FILE_GRAPH_FILE_H

#include "base/text.h"
#include "remap/graph/graph.h"

/* An entry is a weight other than 0. */
enum {
  GRAPH_FILE_MOST_VERTICES = 1 << 21,
  GRAPH_FILE_MOST_ENTRIES = 1 << 22,
  GRAPH_FILE_MOST_BYTES = 256 << 20
};

/* A recording is a Matrix Market file whose second line is this comment and then the version. */
#define RECORDING_MARK "% remap recording, version"
enum { RECORDING_VERSION = 2 };

/* Its further comments, which other readers skip: a hash of the program, and each pair's messages.
 */
#define RECORDING_PROGRAM "% program"
#define RECORDING_MESSAGES "%m"

/* Tells the format from the contents and, where they leave it open, from the extension. Open MPI
 * writes one file PREFIX.RANK.prof for each rank: name any of them, or PREFIX, to read them all.
 * The graph has as many vertices as the file says; see graph_pad(). */
int graph_read(const char *path, struct graph *graph);

/* The same from a text, which it cuts up. */
int graph_parse(const char *name, char *text, struct graph *graph);

enum graph_format {
  GRAPH_SCOTCH,        /* .grf */
  GRAPH_METIS,         /* .graph, .metis */
  GRAPH_MATRIX_MARKET, /* .mtx, .mm */
  GRAPH_MATRIX         /* .csv, .tsv, .mat */
};

/* False, leaving *format alone, if the name has none of those extensions. */
bool graph_format_of_name(const char *name, enum graph_format *format);

/* Appends the graph. For Scotch and METIS, its weights are scaled and rounded to whole numbers. */
int graph_write(const struct graph *graph, enum graph_format format, struct text_buffer *text);

/* Appends a recording of the bytes and messages that each rank sent to each. */
int graph_write_recording(const struct graph *graph, uint64_t program, struct text_buffer *text);

/* Whether a file's text says that it is the recording of some other program. */
bool recording_is_of_other(const char *text, uint64_t program);

/* graph_write()'s factor: 1, unless they would vanish or add up to more than those programs can
 * count. */
double graph_write_scale(const struct graph *graph, enum graph_format format);

#endif
