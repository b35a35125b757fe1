/* Telling a user who asked for a report why calls did not come through the drop-in. */
#ifndef REMAP_PMPI_INTERCEPT_BYPASS_H
#define REMAP_PMPI_INTERCEPT_BYPASS_H

#include <stdbool.h>

/* The program's first call of this function has reached us. Warns, once, of Fortran routines that
 * are only passed on. */
void bypass_note_call(const char *name);

/* Prints at most one sentence. `saw_init` is whether MPI was started through us. */
void bypass_explain(bool saw_init);

#endif
