/* Graph files and order files, as programs write them and as people save them. */
#include "graph_file/graph_file.h"
#include "remap/map/order_file.h"
#include "support/mappings.h"

#include <string.h>

#define MARKET "%%MatrixMarket matrix "

struct sample {
  const char *name, *text;
  const char *complaint; /* a part of the message, for a bad one */
};

/* Four vertices: 0 and 1 exchange 6, 1 and 3 exchange 10, and 2 is alone. */
static const struct sample same_graph[] = {
    {"a.mtx", MARKET "coordinate real general\n% c\n4 4 4\n1 2 2\n2 1 4\n4 2 -1e1\n3 3 7\n", NULL},
    {"a",
     "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate Integer Symmetric\r\n\r\n4 4 2\r\n2 1 3\r\n4 2 "
     "5",
     NULL},
    {"a.mm", MARKET "coordinate complex hermitian\n4 4 2\n2 1 0 3\n4 2 3 4\n", NULL},
    {"a.mtx", MARKET "array real skew-symmetric\n4 4\n3\n0\n0\n0\n5\n0\n", NULL},
    {"a.mtx", MARKET "array real general\n4 4\n0\n6\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n10\n0\n0\n",
     NULL},
    {"a.graph", "% c\n4 2 001\n2 6\n1 6 4 10\n\n2 10\n\n\n", NULL},
    {"a.txt", "\n4 2 11 2\r\n1 1 2 6\r\n\r\n1 1 1 6 4 10\r\n% c\r\n1 1\r\n1 1 2 10", NULL},
    {"a.GRF", "0\n4 4\n0 010\n1 6 1\n2 6 0 10 3\n0\n1 10 1\n", NULL},
    {"a", "0\n4\t4\n1\t011\n9 1 6 2\n9 2 6 1\n  10 4\n9 0\n9 1 10 2\n", NULL},
    {"a.grf", "0\n4 4\n0 110\n70 1 10 20\n5 1 6 20\n20 2 6 5 10 70\n33 0\n", NULL},
    {"a.grf", "0\n4 4\n10 010\n1 6 11\n2 6 10 10 13\n0\n1 10 11\n", NULL},
    {"a.csv", "from,a,b,c,d,note\na,0,6,0,0,ok\nb,0,0,0,10,\nc,0,0,0,0,idle\nd,0,0,0,0,\n", NULL},
    {"a.csv", "b,a,from,d,c\n6,0,a,0,0\n0,0,b,10,0\n0,0,c,0,0\n0,0,d,0,0\n", NULL},
    {"a.csv", "note,from,a,b,c,d\nx,a,0,6,0,0\nx,b,0,0,0,10\n,c,0,0,0,0\nx,d,0,0,0,0\n", NULL},
    {"a.csv", ",0,1,2,3,host\n0,0,6,0,0,x\n1,0,0,0,5,x\n2,0,0,0,0,y\n3,0,5,0,0,y\n", NULL},
    {"a.csv", "0,2,0,0\n4,9,0,10\n0,0,0,0\n0,0,0,0\n", NULL},
    {"a.csv", "Bytes, by rank\r\n\r\n0;2,5;0;0;\r\n3,5;0;0;\"10\";\r\n;;;;\r\n0;0;0;0;\r\n0;0;0;0;",
     NULL},
    {"a.csv", ",0,1,2,3\n0,0,6,0,0\n1,0,0,0,5\n2,0,0,0,0\n3,0,5,0,0\n", NULL},
    {"a.csv", "0,1,2,3\n0,6,0,0\n0,0,0,5\n0,0,0,0\n0,5,0,0\n", NULL},
    {"a", "from,a,b,c,d\na,,6,,\nb,,,,10\nc,,,,\nd,,,,\n", NULL},
    {"a.csv", ",a,b,c,d\nc,,,,\nb,0,0,0,10\na,0,6,0,0\nd,0,0,0,0\n", NULL},
    {"a", "a b c d\nd 0 10 0 0\nA 0 6 0 0\nc 0 0 0 0\nb 0 0 0 0\n", NULL},
    {"a.csv", "rank,0,1,2,3\n2,0,0,0,0\n0,0,6,0,0\n1,0,0,0,10\n3,0,0,0,0\n", NULL},
    {"a.csv", ",3,0,1,2\n1,10,6,0,0\n0,0,0,0,0\n3,0,0,0,0\n2,0,0,0,0\n", NULL},
    {"a.csv", ",10,20,30,40\n20,6,0,0,10\n10,0,0,0,0\n30,0,0,0,0\n40,0,0,0,0\n", NULL},
    {"a.csv", ",V1,V2,V3,V4\n2,6,0,0,10\n1,0,0,0,0\n3,0,0,0,0\n4,0,0,0,0\n", NULL},
    {"a.csv", ",x,x,y,y\nx,0,6,0,0\nx,0,0,0,10\ny,0,0,0,0\ny,0,0,0,0\n", NULL},
    {"a.csv", "from,to a,to b,to c,to d\na,0,6,0,0\nb,0,0,0,10\nc,0,0,0,0\nd,0,0,0,0\n", NULL},
    {"a.csv", ",3,0,0\n3,,0,5\n0,0,,0\n0,5,0,\n", NULL},
    {"a.tsv", "\t1\t2\t3\t4\n1\t\t6\t0\t0\n2\t0\t\t0\t10\n3\t0\t0\t\t0\n4\t0\t0\t0\t\n", NULL},
    {"a", "# from profile2mat\n0 6 0 0 \n0 0 0 10 \n0 0 0 0 \n0  0  0  0 \n", NULL},
    {"a",
     "# POINT TO POINT\nE\t0\t1\t4 bytes\t2 msgs sent\t0,1\nI\t1\t0\t2 bytes\t1 msgs sent\n"
     "# OSC\nS\t1\t3\t7 bytes\t1 msgs sent\nR\t1\t3\t3 bytes\t1 msgs sent\n# COLLECTIVES\n"
     "C\t0\t2\t500 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1,2,3\n"
     "O2A\t0\t1000 bytes\t1 msgs sent\n",
     NULL}};

static const struct sample bad_graphs[] = {
    {"b", "\n# nothing\n", "b:1: the file holds no graph"},
    {"b", "hello\n", "found no numbers"},
    {"b", "digraph g {\n0 -> 1\n}\n", "b: this is a Graphviz graph, which remap does not read"},
    {"b.csv", "<!DOCTYPE html>\n", "this is a web page"},
    {"b.mtx", "version https://git-lfs.github.com/spec/v1\n", "this is a Git LFS pointer"},
    {"b.mtx", "2 2 1\n1 2 1\n", "b.mtx:1: expected a first line"},
    {"b", MARKET "array pattern general\n2 2\n", "b:1: the field"},
    {"b", MARKET "coordinate real general\n2 3 1\n", "b:2: the matrix is 2 by 3"},
    {"b", MARKET "coordinate real general\n2 2 1\n\n1 3 1\n", "b:4: the column is '3'"},
    {"b", MARKET "coordinate real general\n2 2 2\n1 2 1\n", "b:3: the file ends after 1 of"},
    {"b", MARKET "coordinate real general\n2 2 1\n1 2 1\n2 1 1\n", "b:4: more entries"},
    {"b", MARKET "coordinate real general\n2 2 1\n1 2 nan\n", "b:3: the value is 'nan'"},
    {"b", MARKET "coordinate pattern general\n2000000000 2000000000 0\n", "from 1 to 2097152"},
    {"b.graph", "3 2\n2\n1 4\n2\n", "b.graph:3: a neighbour is '4'"},
    {"b.graph", "3 2\n2\n1 3\n", "b.graph:1: 2 edges are announced"},
    {"b.graph", "2 1 1\n2\n1 1\n", "b.graph:2: an edge's weight is missing"},
    {"b.graph", "2 1\n2\n1\n1\n", "b.graph:4: more vertices"},
    {"b.grf", "0\n2 2\n0 020\n", "b.grf:3: the format code"},
    {"b.grf", "0\n2 2\n0 000\n1 1\n", "degree is missing"},
    {"b.grf", "0\n2 2\n0 100\n4 1 5\n6 1 4\n", "b.grf:4: no vertex has the label 5"},
    {"b.csv", "0,1\n1,x\n", "b.csv:2: 'x' is not a number"},
    {"b.csv", "0,1\nx,1\n", "b.csv:2: the first cell is not a number"},
    {"b.csv", "0;1.000\n2,5;0\n", "b.csv:2: '2,5' and '1.000' on line 1"},
    {"b.tsv", "0\t500\n1,000\t0\n", "b.tsv:2: the mark in '1,000'"},
    {"b.csv", "from,to,bytes\n0,1,9\n1,2,9\n2,0,9\n",
     "b.csv:1: this header starts a list of edges"},
    {"b.csv", ",src_rank,dst_rank\n0,a,b\n", "b.csv:1: this header starts a list of edges"},
    {"b.csv", ",a,b\na,0,1\nc,1,0\n", "b.csv:3: the row starts with 'c', which heads no column"},
    {"b.csv", ",0,1\n0,0,1\n0,1,0\n", "b.csv:3: '0' already has a row, on line 2"},
    {"b.csv", ",a,a\na,0,1\nb,1,0\n", "b.csv:1: 'a' heads two columns"},
    {"b.csv", ",a,b,c\na,0,1,\nb,1,0,\n", "b.csv:1: the header has 4 cells, but 2 rows"},
    {"b.csv", "0,-1\n1,0\n", "b.csv:1: a weight is negative"},
    {"b.csv", "0,5,5\n5,0\n5,5,0\n", "b.csv:2: this row has 2 cells"},
    {"b.csv", "7,5,5\n5,0,5\n", "2 rows of 3 numbers"},
    {"b", "# POINT TO POINT\nE\t0\t1\t4\n", "b:2: expected 'bytes'"}};

static void assert_same_graph(const struct graph *graph)
{
  assert_int_equal(graph->vertices, 4);
  assert_int_equal(graph_arcs(graph), 4);
  assert_close(graph_edge_weight(graph, 0, 1), 6);
  assert_close(graph_edge_weight(graph, 3, 1), 10);
}

static void every_format_gives_the_same_graph(void **state)
{
  (void)state;
  for (int i = 0; i < COUNT_OF(same_graph); i++) {
    GRAPH graph = {0};
    assert_success(graph_read(input_write(same_graph[i].name, same_graph[i].text), &graph));
    assert_same_graph(&graph);
  }
}

static void bad_graphs_get_file_line_and_cause(void **state)
{
  (void)state;
  for (int i = 0; i < COUNT_OF(bad_graphs); i++) {
    GRAPH graph = {0};
    assert_failure(graph_read(input_write(bad_graphs[i].name, bad_graphs[i].text), &graph),
                   ERROR_INFO_VALUE, bad_graphs[i].complaint);
  }
}

static void matrices_that_may_be_misread_get_a_warning(void **state)
{
  (void)state;
  static const struct sample samples[] = {
      {"a.csv", "0,0,9,0\n0,0,0,9\n9,0,0,0\n0,9,0,0\n", "also symmetric when flipped"},
      {"a.csv", "0,0,3,0\n0,2,0,3\n1,0,2,0\n0,1,0,0\n", "symmetric only when flipped"},
      {"a.csv", "0,1,0,0\n1,0,2,0\n0,2,0,3\n0,0,3,0\n", NULL},
      {"a.csv", "0,1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0\n", NULL},
      {"a.csv", "0,1,1,0\n1,0,0,1\n1,0,0,1\n0,1,1,0\n", NULL},
      {"a.csv", "0,5\n0,0\n", NULL},
      {"a.csv", "n/a,6,1\n6,0,2\n1,2,0\n", "taken for labels"},
      {"a.csv", ",a,b\nb,1,0\na,0,2\n", "ranks follow the header's"},
      {"a.csv", ",0,1\n1,1,0\n0,0,2\n", NULL},
      {"a.csv", ",a,b,c,d\na,0,0,9,0\nb,0,0,0,9\nc,9,0,0,0\nd,0,9,0,0\n", NULL}};
  for (int i = 0; i < COUNT_OF(samples); i++) {
    GRAPH graph = {0};
    assert_success(graph_read(input_write(samples[i].name, samples[i].text), &graph));
    if (samples[i].complaint)
      assert_true(graph.warning && strstr(graph.warning, samples[i].complaint));
    else
      assert_null(graph.warning);
  }
}

static void one_profile_brings_the_others(void **state)
{
  (void)state;
  input_write("run.0.prof", "E 0 1 6 bytes 1 msgs sent\nD MPI_COMM_WORLD procs: 0,1,2,3\n");
  input_write("run.1.prof", "E 1 3 10 bytes 1 msgs sent\n");
  input_write("run.3.prof", "# POINT TO POINT\n");
  GRAPH partial = {0};
  assert_failure(graph_read(input_path("run"), &partial), ERROR_IO, "run.2.prof");
  input_write("run.2.prof", "# POINT TO POINT\n");
  for (int by_prefix = 0; by_prefix < 2; by_prefix++) {
    GRAPH graph = {0};
    assert_success(graph_read(input_path(by_prefix ? "run" : "run.1.prof"), &graph));
    assert_same_graph(&graph);
  }
}

static void what_is_written_reads_back(void **state)
{
  (void)state;
  for (enum graph_format format = GRAPH_SCOTCH; format <= GRAPH_MATRIX; format++)
    for (int degree = 0; degree < 4; degree++) {
      AUTO(text_buffer_destroy) struct text_buffer text = {0};
      GRAPH graph = random_graph(30, degree, 99, 1);
      GRAPH read = {0};
      assert_success(graph_write(&graph, format, &text));
      assert_success(graph_parse("written", text.text, &read));
      assert_int_equal(read.vertices, graph.vertices);
      assert_memory_equal(read.first_arc, graph.first_arc, 31 * sizeof(size_t));
      for (size_t arc = 0; arc < graph_arcs(&graph); arc++) {
        assert_int_equal(read.neighbour[arc], graph.neighbour[arc]);
        assert_close(read.weight[arc], graph.weight[arc]);
      }
    }
}

static void a_recording_keeps_its_directions(void **state)
{
  (void)state;
  static const enum graph_format formats[] = {GRAPH_MATRIX_MARKET, GRAPH_MATRIX};
  AUTO(text_buffer_destroy) struct text_buffer written = {0};
  GRAPH graph = {0};
  assert_success(graph_read(TEST_DATA "/recording-1.mtx", &graph));
  assert_null(graph.messages);
  for (int i = 0; i < COUNT_OF(formats); i++) {
    GRAPH read = {0};
    written.length = 0;
    assert_success(graph_write(&graph, formats[i], &written));
    assert_success(graph_parse("written", written.text, &read));
    assert_close(graph_edge_sent(&read, 0, 1), 2);
    assert_close(graph_edge_sent(&read, 1, 0), 4);
    assert_close(graph_edge_sent(&read, 3, 1), 10);
    assert_close(graph_edge_sent(&read, 1, 3), 0);
  }
}

static void a_recording_has_messages_too(void **state)
{
  (void)state;
  AUTO(text_buffer_destroy) struct text_buffer written = {0};
  AUTO_FREE char *stored = NULL;
  GRAPH graph = {0};
  assert_success(graph_read(TEST_DATA "/recording-2.mtx", &graph));
  assert_close(graph_edge_sent(&graph, 2, 0), 512);
  assert_close(graph_edge_sent(graph.messages, 2, 0), 64);
  assert_close(graph_edge_sent(graph.messages, 3, 1), 7);
  assert_success(text_read_file(TEST_DATA "/recording-2.mtx", TEXT_FILE_LIMIT, &stored));
  assert_success(graph_write_recording(&graph, 0xabc, &written));
  assert_string_equal(written.text, stored);
  assert_false(recording_is_of_other(stored, 0xabc));
  assert_true(recording_is_of_other(stored, 0xabd));
  static const char *const faults[][2] = {
      {" 3\n", "a.mtx:2: the recording has version 3"},
      {" 2\n%m 1 3 1\n", "a rank beyond these 2"},
      {" 2\n%m 1 2\n", "a.mtx:3: the number of messages is missing"},
      {" 2\n%m 1 2 -1\n", "a.mtx:3: the number of messages must"}};
  for (int i = 0; i < COUNT_OF(faults); i++) {
    GRAPH refused = {0};
    written.length = 0;
    assert_success(text_append(&written, "%s%s2 2 0\n",
                               MARKET "coordinate real general\n" RECORDING_MARK, faults[i][0]));
    assert_failure(graph_parse("a.mtx", written.text, &refused), ERROR_INFO_VALUE, faults[i][1]);
  }
}

/* Under the sanitizers, this shows that no cut or damaged file is read out of bounds. */
static void damaged_graphs_are_read_or_refused(void **state)
{
  (void)state;
  for (int i = 0; i < COUNT_OF(same_graph); i++)
    for (size_t at = 0; same_graph[i].text[at]; at++)
      for (int kind = 0; kind < 6; kind++) {
        AUTO_FREE char *copy = memory_copy_text(same_graph[i].text);
        GRAPH graph = {0};
        assert_non_null(copy);
        copy[at] = "\n9,\"%"[kind];
        const int error = graph_parse(same_graph[i].name, copy, &graph);
        assert_true(error == 0 || error == ERROR_INFO_VALUE);
      }
}

static void orders_are_lists_or_maps(void **state)
{
  (void)state;
  static const char *const texts[] = {"2\n0\n1\n",
                                      "# mine\n\n2, 0;1",
                                      "[2, 0, 1]\n",
                                      "3\n0\t2\n1\t0\n2\t1\n",
                                      "3\n3 1\n1 2\n2 0",
                                      "2.0\n0.000000000000000000e+00\n1.000e+00\n",
                                      "[2. 0. 1.]",
                                      "2,0-1",
                                      "3\n11 0\n10 2\n12 1",
                                      "My order\nhost,rank,,position\nb,0,,1\na,2,,0\nb,1,,2",
                                      "rank\n2\n0\n1\n",
                                      "position,rank\n1,0\n0,2\n2,1\n",
                                      "\"Rank\";\"Position\"\n0;1\n1;2\n2;0\n"};
  for (int i = 0; i < COUNT_OF(texts); i++) {
    int order[3];
    bool by_core = true;
    assert_success(order_parse("o", texts[i], 3, order, &by_core));
    assert_false(by_core);
    assert_memory_equal(order, ((int[]){2, 0, 1}), sizeof order);
  }
}

static void bad_orders_get_file_line_and_cause(void **state)
{
  (void)state;
  static const struct sample samples[] = {
      {"o", "", "o:1: the order ends after 0 positions"},
      {"o", "0\n1\n", "o:2: the order ends after 2 positions"},
      {"o", "0\n1\n2\n3\n", "o:4: more positions"},
      {"o", "0\n\n3\n1\n", "o:3: there is no rank 3"},
      {"o", "0\n1\n0\n", "o:3: rank 0 was already given a position on line 1"},
      {"o", "0 1.5 2", "o:1: '1.5' is not a rank"},
      {"o", "0,2\n1,0\n2,1\n", "o:1: two columns need a header"},
      {"o", "position,host\n0,a\n", "or the header 'position,rank'"},
      {"o", "0-2000000000", "o:1: more positions"},
      {"o", "{\"order\": [2, 0, 1]}", "o: this is JSON"},
      {"o", "position,rank\n", "o:1: the map ends after 0"},
      {"o", "position,rank\n0,2\n1\n", "o:3: expected a position and its rank"},
      {"o", "position,rank\n0,2\n0,1\n1,0\n", "o:3: position 0 is mapped twice"},
      {"o", "0 -1 2", "o:1: '-1' is not a rank"},
      {"o", "4\n0 0\n1 1\n2 2\n3 3\n", "o:1: the map has 4 vertices"},
      {"o", "3\n0 0\n1 1\n", "o:3: the map ends after 2"},
      {"o", "3\n0 0\n0 1\n2 2\n", "o:3: vertex 0 is mapped twice"},
      {"o", "3\n0 0\n1 1\n3 2\n", "o:4: there is no vertex 3"}};
  for (int i = 0; i < COUNT_OF(samples); i++) {
    int order[3];
    assert_failure(order_parse(samples[i].name, samples[i].text, 3, order, &(bool){false}),
                   ERROR_INFO_VALUE, samples[i].complaint);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_gives_the_same_graph),
                                     cmocka_unit_test(bad_graphs_get_file_line_and_cause),
                                     cmocka_unit_test(matrices_that_may_be_misread_get_a_warning),
                                     cmocka_unit_test(one_profile_brings_the_others),
                                     cmocka_unit_test(what_is_written_reads_back),
                                     cmocka_unit_test(a_recording_keeps_its_directions),
                                     cmocka_unit_test(a_recording_has_messages_too),
                                     cmocka_unit_test(damaged_graphs_are_read_or_refused),
                                     cmocka_unit_test(orders_are_lists_or_maps),
                                     cmocka_unit_test(bad_orders_get_file_line_and_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
