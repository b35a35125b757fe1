/* Collectives that run in the background. */
#ifndef REMAP_CORE_REQUEST_H
#define REMAP_CORE_REQUEST_H

#include "core/comm.h"

struct remap_request_s {
  remap_comm comm;
  struct remap_request_s *next_spare;
  int spares; /* in the list from this one on */
  bool persistent, active;
  MPI_Request native;
  struct workspace arrays; /* copies of those of the caller's that unpacking will read */
  struct tag_claim claim;
  struct progress_item item;
  struct task task;
};

/* Make a request, and start it or leave it persistent. Both end the public function. */
int request_begin(remap_comm comm, const char *function, const struct call *call,
                  remap_request *request);
int request_init(remap_comm comm, const char *function, const struct call *call, MPI_Info info,
                 remap_request *request);

/* The parts of request_begin(), for a nonblocking request. Only the first can fail, and then leaves
 * no trace; nor does a request that is withdrawn rather than launched. A native task is left for
 * the caller to pass on. None drives MPI's progress, which Open MPI cannot bear between two
 * MPI_Comm_idup calls. `on_finish` may be NULL, and is as in `struct progress_item`. */
int request_create(remap_comm comm, const struct call *call, remap_request *handle);
void request_launch(remap_request request, void (*on_finish)(void *context), void *context);
void request_withdraw(remap_request *handle);

/* The parts of request_complete() that any thread may run, once a launched request has finished.
 * The first delivers the result, and the second lets go of the caller's types and of memory. */
int request_conclude(remap_request request);
void request_let_go(remap_request request);

/* Starts a persistent request. Sets *native_error, with nothing more to report, if MPI returns
 * one. */
int request_start(remap_request request, int *native_error);

/* Completes the request if it has finished, or has failed. Returns an MPI class. */
int request_complete(const char *function, remap_request *request, int *done);

/* Sets the handle to REMAP_REQUEST_NULL, and may keep the memory for the next request. */
void request_release(remap_request *handle);

#endif
