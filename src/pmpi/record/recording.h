/* The file that a run records into. Only rank 0 has one. */
#ifndef REMAP_PMPI_RECORD_RECORDING_H
#define REMAP_PMPI_RECORD_RECORDING_H

#include "base/text.h"
#include "remap/graph/graph.h"

/* Starts zeroed. */
struct recording {
  struct text_buffer path; /* absolute */
  uint64_t program;        /* a hash */
  double earlier_bytes;    /* in the file that the run has found, if that is of the same program and
                              ranks */
};

/* Fails if it could not be written. */
int recording_open(const char *path, int ranks, uint64_t program, struct recording *recording);
void recording_close(struct recording *recording);

/* Leaves an earlier recording alone, and clears *is_written, unless the traffic has at least
 * `share` of its bytes. */
int recording_write(struct recording *recording, const struct graph *traffic, double share,
                    bool *is_written);

#endif
