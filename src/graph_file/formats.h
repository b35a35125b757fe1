/* The readers behind graph_file.h, one for each format. */
#ifndef REMAP_GRAPH_FILE_FORMATS_H
#define REMAP_GRAPH_FILE_FORMATS_H

#include "graph_file/graph_file.h"

/* A graph being read. */
struct graph_input {
  struct text_reader reader;
  struct edge_list list, messages; /* owned */
  int vertices;
  bool undirected;     /* each edge of the list stands for both directions */
  const char *warning; /* for the graph */
};

int graph_input_matrix_market(struct graph_input *input);
int graph_input_metis(struct graph_input *input);
int graph_input_scotch(struct graph_input *input);
int graph_input_matrix(struct graph_input *input);
int graph_input_monitoring(struct graph_input *input); /* adds to what is there */

/* Checks the weight and the limit on entries, but not the vertices. */
int graph_input_add(struct graph_input *input, int from, int to, double weight);

/* These take a word, or NULL if it is missing; `what` names it in the error. */
int graph_input_int(const struct graph_input *input, const char *word, const char *what, int least,
                    int most, int *value);
int graph_input_real(const struct graph_input *input, const char *word, const char *what,
                     double *value);

#endif
