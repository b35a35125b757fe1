#include "pmpi/record/recording.h"

#include "base/memory.h"
#include "graph_file/graph_file.h"
#include "report/report.h"

#include <sys/stat.h>

int recording_open(const char *path, int ranks, uint64_t program, struct recording *recording)
{
  AUTO(graph_destroy) struct graph earlier = {0};
  AUTO_FREE char *text = NULL;
  struct stat status;
  recording->program = program;
  TRY(report_prepare_path(path, ranks, &recording->path));
  path = recording->path.text;
  if (!stat(path, &status) && S_ISREG(status.st_mode) &&
      !text_read_file(path, GRAPH_FILE_MOST_BYTES, &text) &&
      !recording_is_of_other(text, program) && !graph_parse(path, text, &earlier) &&
      earlier.vertices == ranks)
    recording->earlier_bytes = graph_weight(&earlier);
  return 0;
}

void recording_close(struct recording *recording)
{
  text_buffer_destroy(&recording->path);
}

int recording_write(struct recording *recording, const struct graph *traffic, double share,
                    bool *is_written)
{
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  *is_written = false;
  if (graph_weight(traffic) < share * recording->earlier_bytes)
    return 0;
  TRY(graph_write_recording(traffic, recording->program, &text));
  TRY(text_write_file(recording->path.text, text.text, text.length));
  *is_written = true;
  return 0;
}
