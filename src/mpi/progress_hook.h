/* Has the MPI library call us whenever it makes progress, so that our operations advance while a
 * rank is in any MPI call. The standard has no way to ask for that, but Open MPI has one, and so
 * has MPICH from 4.3. */
#ifndef REMAP_MPI_PROGRESS_HOOK_H
#define REMAP_MPI_PROGRESS_HOOK_H

#include <stdbool.h>

struct progress_hook {
  bool (*has_work)(void);
  /* Returns whether anything got further. It may test MPI's requests, but never wait for one. */
  bool (*work)(void);
};

/* Installs a process's one hook, which stays until MPI_Finalize. Later calls only repeat the
 * answer: whether this MPI library calls it. */
bool progress_hook_install(struct progress_hook hook);

/* Call it when there is new work. */
void progress_hook_wake(void);

/* Has the function called once, when MPI next makes progress. It replaces any that still waits. */
void progress_hook_defer(void (*function)(void));

/* A second hook, which works only now and then; or NULL. It must have no work in MPI_Finalize. */
void progress_hook_watch(const struct progress_hook *hook);

/* Between these, this thread's MPI calls do not run the hook. They nest. Nothing that waits for
 * another rank may come between them, since Open MPI lets one waiting thread work for all. */
void progress_hook_mask(void);
void progress_hook_unmask(void);

#endif
