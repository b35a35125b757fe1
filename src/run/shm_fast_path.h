/* A blocking call inside one host. With no network to overlap, it needs no stages and no phases,
 * which at a few dozen nanoseconds a call would be most of its time. */
#ifndef REMAP_RUN_SHM_FAST_PATH_H
#define REMAP_RUN_SHM_FAST_PATH_H

#include "run/operation.h"

/* For an operation that has `fast_path`: does what progress_run() would. */
int shm_fast_path_run(struct operation *operation);

/* The same for a single copy. If the kernel refuses, the operation is prepared anew
 * without it and run again, which is safe because it has changed none of its inputs. */
int shm_fast_path_copy_once(struct operation *operation);

#endif
