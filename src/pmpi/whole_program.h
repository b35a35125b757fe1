/* The settings `record` and `place`, and the report's part on the whole program. All but the last
 * are collective. */
#ifndef REMAP_PMPI_WHOLE_PROGRAM_H
#define REMAP_PMPI_WHOLE_PROGRAM_H

/* Checks the files, and may give the world a new order; then it replaces the layer's communicator
 * and machine by ones with the new ranks. For MPI_Init. A failure is the same on all ranks, and
 * changes nothing. */
int program_place(void);

/* Counts the calls from now on, if that is wanted. */
void program_start(void);

/* Writes the recording, and lends the report its part until program_forget(). */
void program_stop(void);
void program_forget(void);

#endif
