/* The program's nonblocking collectives that we run. Each is a generalized request, so that all of
 * MPI's wait and test calls take it, and the progress hook completes it. */
#ifndef REMAP_PMPI_CALLS_REQUESTS_H
#define REMAP_PMPI_CALLS_REQUESTS_H

#include "core/request.h"

/* Any thread may complete a request, but only the one that makes a communicator's collective calls
 * may touch its wrapper. So requests that the program is done with wait here. */
struct spent_requests {
  _Atomic(struct generalized_request *) newest;
  _Atomic(MPI_Comm) comm; /* whose handler hears of their errors; null once it is freed */
};

/* Takes over a request that has just been made, starts it, and gives the program's handle. */
int generalized_request_start(remap_request request, struct spent_requests *spent,
                              MPI_Request *handle);

/* Gives them back to their wrapper. */
void spent_requests_release(struct spent_requests *spent);

#endif
