/* Entering calls and wrappers in the report. */
#ifndef REMAP_CORE_ACCOUNTING_H
#define REMAP_CORE_ACCOUNTING_H

#include "core/task.h"
#include "report/report.h"

/* A call that the MPI library has completed on `comm`. */
struct report_row report_native_row(const struct call *call, MPI_Comm comm, enum reason reason);

/* The row of a task that has run. Adds its traffic to the wrapper's `levels`. */
struct report_row report_task_row(remap_comm comm, const struct task *task);

/* Adds what a wrapper has counted in its life. */
void report_add_wrapper(struct report *report, remap_comm comm);

#endif
