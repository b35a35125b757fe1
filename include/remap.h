/* remap: MPI collectives that are fast wherever the launcher put the ranks.
 * SPDX-License-Identifier: BSD-3-Clause
 *
 *     remap_comm rc;
 *     remap_comm_create(MPI_COMM_WORLD, MPI_INFO_NULL, &rc);
 *     remap_allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, rc);
 *     remap_comm_free(&rc);
 *
 * Meaning.  Each collective takes MPI's arguments, with a remap_comm in the communicator's place,
 * and means what it does in MPI, though floating-point sums may round differently from the MPI
 * library's. Callers keep their own ranks. Buffers are in host memory or in CUDA's.
 *
 * Errors.  Functions return MPI_SUCCESS or an MPI error class, after calling the error handler of
 * the wrapped communicator. If that handler aborts, the cause is printed first; otherwise
 * remap_error_message() tells it. Creation fails on every rank or on none. An error in a call's
 * arguments is local to the rank that made it. Each function or section below says what a failure
 * leaves behind.
 *
 * Threads.  Under MPI_THREAD_MULTIPLE, threads may use different wrappers at once. Calls on one
 * wrapper and its requests must not overlap, as with MPI's collectives on one communicator.
 *
 * Words.  An algorithm says which *position* talks to which. An *order* gives, for each position,
 * the rank that fills it. Collectives, algorithms and settings are named by the strings that
 * `remap list` prints.
 */
#ifndef REMAP_H
#define REMAP_H

#include <mpi.h>
#include <stddef.h>

#define REMAP_VERSION_MAJOR 0
#define REMAP_VERSION_MINOR 2
#define REMAP_VERSION_PATCH 0

#if defined(__GNUC__)
#define REMAP_API __attribute__((visibility("default")))
#else
#define REMAP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Wrapping a communicator ----------------------------------------------------------------- */

typedef struct remap_comm_s *remap_comm;
#define REMAP_COMM_NULL ((remap_comm)0)

/* Sets *wrapper to a wrapper of `comm`, which must outlive it; or after a failure to
 * REMAP_COMM_NULL. Collective.
 *
 * Settings come from `info` (key remap_map_by), else the environment (REMAP_MAP_BY), else the
 * site's etc/remap.conf, and must be the same on every rank. Collectives on a wrapped
 * intercommunicator go to the MPI library.
 *
 * It makes a communicator, so MPI's own limit applies: complete any MPI_Comm_idup first, and let no
 * other thread make a communicator meanwhile unless the MPI library allows it. */
REMAP_API int remap_comm_create(MPI_Comm comm, MPI_Info info, remap_comm *wrapper);

/* Frees the wrapper and all that it handed out, and sets it to REMAP_COMM_NULL. Collective.
 * Its requests must have been completed and, if persistent, freed; if not, it fails and the wrapper
 * stays as it was. If only its report or its rules cannot be written, it is freed all the same. */
REMAP_API int remap_comm_free(remap_comm *wrapper);

/* The cause of this thread's latest error, valid until its next remap call. Never NULL. */
REMAP_API const char *remap_error_message(void);

/* The version of the library in use, such as "0.2.0". */
REMAP_API const char *remap_version(void);

/* ---- Blocking collectives ---------------------------------------------------------------------
 *
 * Each returns once this rank's result is in its receive buffer. A call that is refused for its
 * arguments has sent and written nothing, and the rank may make it again. After any other failure
 * the receive buffer is undefined, and the wrapper is fit only to be freed. */

REMAP_API int remap_barrier(remap_comm comm);
REMAP_API int remap_bcast(void *buffer, int count, MPI_Datatype datatype, int root,
                          remap_comm comm);
REMAP_API int remap_allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                              MPI_Op op, remap_comm comm);
REMAP_API int remap_reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                           MPI_Op op, int root, remap_comm comm);
REMAP_API int remap_reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[],
                                   MPI_Datatype datatype, MPI_Op op, remap_comm comm);
REMAP_API int remap_reduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount,
                                         MPI_Datatype datatype, MPI_Op op, remap_comm comm);
REMAP_API int remap_scan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                         MPI_Op op, remap_comm comm);
REMAP_API int remap_exscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                           MPI_Op op, remap_comm comm);
REMAP_API int remap_gather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                           int recvcount, MPI_Datatype recvtype, int root, remap_comm comm);
REMAP_API int remap_gatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                            void *recvbuf, const int recvcounts[], const int displs[],
                            MPI_Datatype recvtype, int root, remap_comm comm);
REMAP_API int remap_scatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                            void *recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                            remap_comm comm);
REMAP_API int remap_scatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                             MPI_Datatype sendtype, void *recvbuf, int recvcount,
                             MPI_Datatype recvtype, int root, remap_comm comm);
REMAP_API int remap_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                              void *recvbuf, int recvcount, MPI_Datatype recvtype, remap_comm comm);
REMAP_API int remap_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                               void *recvbuf, const int recvcounts[], const int displs[],
                               MPI_Datatype recvtype, remap_comm comm);
REMAP_API int remap_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                             void *recvbuf, int recvcount, MPI_Datatype recvtype, remap_comm comm);
REMAP_API int remap_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                              MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                              const int rdispls[], MPI_Datatype recvtype, remap_comm comm);
REMAP_API int remap_alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                              const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                              const int rdispls[], const MPI_Datatype recvtypes[], remap_comm comm);

/* Large counts, on MPI-3 libraries too. */
REMAP_API int remap_bcast_c(void *buffer, MPI_Count count, MPI_Datatype datatype, int root,
                            remap_comm comm);
REMAP_API int remap_allreduce_c(const void *sendbuf, void *recvbuf, MPI_Count count,
                                MPI_Datatype datatype, MPI_Op op, remap_comm comm);
REMAP_API int remap_reduce_c(const void *sendbuf, void *recvbuf, MPI_Count count,
                             MPI_Datatype datatype, MPI_Op op, int root, remap_comm comm);
REMAP_API int remap_reduce_scatter_c(const void *sendbuf, void *recvbuf,
                                     const MPI_Count recvcounts[], MPI_Datatype datatype, MPI_Op op,
                                     remap_comm comm);
REMAP_API int remap_reduce_scatter_block_c(const void *sendbuf, void *recvbuf, MPI_Count recvcount,
                                           MPI_Datatype datatype, MPI_Op op, remap_comm comm);
REMAP_API int remap_scan_c(const void *sendbuf, void *recvbuf, MPI_Count count,
                           MPI_Datatype datatype, MPI_Op op, remap_comm comm);
REMAP_API int remap_exscan_c(const void *sendbuf, void *recvbuf, MPI_Count count,
                             MPI_Datatype datatype, MPI_Op op, remap_comm comm);
REMAP_API int remap_gather_c(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                             void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
                             remap_comm comm);
REMAP_API int remap_gatherv_c(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                              void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
                              MPI_Datatype recvtype, int root, remap_comm comm);
REMAP_API int remap_scatter_c(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                              void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
                              remap_comm comm);
REMAP_API int remap_scatterv_c(const void *sendbuf, const MPI_Count sendcounts[],
                               const MPI_Aint displs[], MPI_Datatype sendtype, void *recvbuf,
                               MPI_Count recvcount, MPI_Datatype recvtype, int root,
                               remap_comm comm);
REMAP_API int remap_allgather_c(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                                remap_comm comm);
REMAP_API int remap_allgatherv_c(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                 void *recvbuf, const MPI_Count recvcounts[],
                                 const MPI_Aint displs[], MPI_Datatype recvtype, remap_comm comm);
REMAP_API int remap_alltoall_c(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                               void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                               remap_comm comm);
REMAP_API int remap_alltoallv_c(const void *sendbuf, const MPI_Count sendcounts[],
                                const MPI_Aint sdispls[], MPI_Datatype sendtype, void *recvbuf,
                                const MPI_Count recvcounts[], const MPI_Aint rdispls[],
                                MPI_Datatype recvtype, remap_comm comm);
REMAP_API int remap_alltoallw_c(const void *sendbuf, const MPI_Count sendcounts[],
                                const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                                void *recvbuf, const MPI_Count recvcounts[],
                                const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                                remap_comm comm);

/* ---- Nonblocking and persistent collectives ---------------------------------------------------
 *
 * Making or starting a request waits for no other rank, except for making a persistent one after
 * MPI_TAG_UB / 16 of them. Ranks make a wrapper's requests in the same order, and may complete them
 * in any order. Persistent ones may also be started in any order, except on an intercommunicator.
 *
 * Requests advance inside every blocking collective, test and wait, on any wrapper. They also
 * advance inside plain MPI calls on Open MPI, and on MPICH from 4.3 without MPI_THREAD_MULTIPLE.
 * Elsewhere they do NOT: wait for your own messages with remap_waitall(). There, a blocking
 * "native" collective counts as a plain MPI call until its wrapper has made a request.
 *
 * Each sets *request; or after a failure, which has sent nothing, REMAP_REQUEST_NULL.
 *
 * A user-defined op must not be freed while a request uses it, nor the arrays of counts,
 * displacements or types of a persistent one changed. */

typedef struct remap_request_s *remap_request;
#define REMAP_REQUEST_NULL ((remap_request)0)

REMAP_API int remap_ibarrier(remap_comm comm, remap_request *request);
REMAP_API int remap_ibcast(void *buffer, int count, MPI_Datatype datatype, int root,
                           remap_comm comm, remap_request *request);
REMAP_API int remap_iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                               MPI_Op op, remap_comm comm, remap_request *request);
REMAP_API int remap_ireduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                            MPI_Op op, int root, remap_comm comm, remap_request *request);
REMAP_API int remap_ireduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[],
                                    MPI_Datatype datatype, MPI_Op op, remap_comm comm,
                                    remap_request *request);
REMAP_API int remap_ireduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount,
                                          MPI_Datatype datatype, MPI_Op op, remap_comm comm,
                                          remap_request *request);
REMAP_API int remap_iscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                          MPI_Op op, remap_comm comm, remap_request *request);
REMAP_API int remap_iexscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                            MPI_Op op, remap_comm comm, remap_request *request);
REMAP_API int remap_igather(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                            void *recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                            remap_comm comm, remap_request *request);
REMAP_API int remap_igatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                             void *recvbuf, const int recvcounts[], const int displs[],
                             MPI_Datatype recvtype, int root, remap_comm comm,
                             remap_request *request);
REMAP_API int remap_iscatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                             void *recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                             remap_comm comm, remap_request *request);
REMAP_API int remap_iscatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                              MPI_Datatype sendtype, void *recvbuf, int recvcount,
                              MPI_Datatype recvtype, int root, remap_comm comm,
                              remap_request *request);
REMAP_API int remap_iallgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                               void *recvbuf, int recvcount, MPI_Datatype recvtype, remap_comm comm,
                               remap_request *request);
REMAP_API int remap_iallgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                                void *recvbuf, const int recvcounts[], const int displs[],
                                MPI_Datatype recvtype, remap_comm comm, remap_request *request);
REMAP_API int remap_ialltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                              void *recvbuf, int recvcount, MPI_Datatype recvtype, remap_comm comm,
                              remap_request *request);
REMAP_API int remap_ialltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                               MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                               const int rdispls[], MPI_Datatype recvtype, remap_comm comm,
                               remap_request *request);
REMAP_API int remap_ialltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                               const MPI_Datatype sendtypes[], void *recvbuf,
                               const int recvcounts[], const int rdispls[],
                               const MPI_Datatype recvtypes[], remap_comm comm,
                               remap_request *request);

/* Persistent forms make an inactive request for remap_start(). `info` is accepted and not read. */
REMAP_API int remap_barrier_init(remap_comm comm, MPI_Info info, remap_request *request);
REMAP_API int remap_bcast_init(void *buffer, int count, MPI_Datatype datatype, int root,
                               remap_comm comm, MPI_Info info, remap_request *request);
REMAP_API int remap_allreduce_init(const void *sendbuf, void *recvbuf, int count,
                                   MPI_Datatype datatype, MPI_Op op, remap_comm comm, MPI_Info info,
                                   remap_request *request);
REMAP_API int remap_reduce_init(const void *sendbuf, void *recvbuf, int count,
                                MPI_Datatype datatype, MPI_Op op, int root, remap_comm comm,
                                MPI_Info info, remap_request *request);
REMAP_API int remap_reduce_scatter_init(const void *sendbuf, void *recvbuf, const int recvcounts[],
                                        MPI_Datatype datatype, MPI_Op op, remap_comm comm,
                                        MPI_Info info, remap_request *request);
REMAP_API int remap_reduce_scatter_block_init(const void *sendbuf, void *recvbuf, int recvcount,
                                              MPI_Datatype datatype, MPI_Op op, remap_comm comm,
                                              MPI_Info info, remap_request *request);
REMAP_API int remap_scan_init(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                              MPI_Op op, remap_comm comm, MPI_Info info, remap_request *request);
REMAP_API int remap_exscan_init(const void *sendbuf, void *recvbuf, int count,
                                MPI_Datatype datatype, MPI_Op op, remap_comm comm, MPI_Info info,
                                remap_request *request);
REMAP_API int remap_gather_init(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                                void *recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                                remap_comm comm, MPI_Info info, remap_request *request);
REMAP_API int remap_gatherv_init(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                                 void *recvbuf, const int recvcounts[], const int displs[],
                                 MPI_Datatype recvtype, int root, remap_comm comm, MPI_Info info,
                                 remap_request *request);
REMAP_API int remap_scatter_init(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                                 void *recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                                 remap_comm comm, MPI_Info info, remap_request *request);
REMAP_API int remap_scatterv_init(const void *sendbuf, const int sendcounts[], const int displs[],
                                  MPI_Datatype sendtype, void *recvbuf, int recvcount,
                                  MPI_Datatype recvtype, int root, remap_comm comm, MPI_Info info,
                                  remap_request *request);
REMAP_API int remap_allgather_init(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                                   void *recvbuf, int recvcount, MPI_Datatype recvtype,
                                   remap_comm comm, MPI_Info info, remap_request *request);
REMAP_API int remap_allgatherv_init(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                                    void *recvbuf, const int recvcounts[], const int displs[],
                                    MPI_Datatype recvtype, remap_comm comm, MPI_Info info,
                                    remap_request *request);
REMAP_API int remap_alltoall_init(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                                  void *recvbuf, int recvcount, MPI_Datatype recvtype,
                                  remap_comm comm, MPI_Info info, remap_request *request);
REMAP_API int remap_alltoallv_init(const void *sendbuf, const int sendcounts[], const int sdispls[],
                                   MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                                   const int rdispls[], MPI_Datatype recvtype, remap_comm comm,
                                   MPI_Info info, remap_request *request);
REMAP_API int remap_alltoallw_init(const void *sendbuf, const int sendcounts[], const int sdispls[],
                                   const MPI_Datatype sendtypes[], void *recvbuf,
                                   const int recvcounts[], const int rdispls[],
                                   const MPI_Datatype recvtypes[], remap_comm comm, MPI_Info info,
                                   remap_request *request);

/* Starts an inactive persistent request. After a failure the request is as it was. */
REMAP_API int remap_start(remap_request *request);

/* Completion frees a nonblocking request and sets it to REMAP_REQUEST_NULL; a persistent one
 * becomes inactive. Null and inactive requests count as complete, and remap_test() sets *done to 1
 * or 0. A request that fails is complete too, with its receive buffer undefined. */
REMAP_API int remap_test(remap_request *request, int *done);
REMAP_API int remap_wait(remap_request *request);

/* Waits for remap's requests and MPI's together, advancing both. Either count may be 0, and
 * `mpi_statuses` may be MPI_STATUSES_IGNORE. It waits for all even if some fail, and returns the
 * first error. */
REMAP_API int remap_waitall(int count, remap_request requests[], int mpi_count,
                            MPI_Request mpi_requests[], MPI_Status *mpi_statuses);

/* Frees an inactive persistent request and sets it to REMAP_REQUEST_NULL. Any other is refused, and
 * stays as it was. */
REMAP_API int remap_request_free(remap_request *request);

/* ---- The machine ------------------------------------------------------------------------------
 *
 * All are local. They fail on a wrapped intercommunicator, and a failure writes nothing. */

/* Fills distances[a * size + b] for every pair of ranks: symmetric, 0 only from a rank to itself,
 * and larger across slower links. These are the distances that the mappers minimise. */
REMAP_API int remap_comm_get_distances(remap_comm comm, int distances[]);

/* Writes where `rank` is, such as "n3 package 1 core 12", cut to fit `size` bytes. */
REMAP_API int remap_comm_get_place(remap_comm comm, int rank, size_t size, char *place);

/* Sets *described to 1 if settings describe the machine in place of the real one, else 0. */
REMAP_API int remap_comm_is_described(remap_comm comm, int *described);

/* Sets *count to the levels at which this job's ranks are apart. Level 0 is the innermost. */
REMAP_API int remap_comm_get_level_count(remap_comm comm, int *count);

/* A level's name ("core", "l2cache", "l3cache", "numa", "package", "host", "switch", "switch2",
 * ...; a constant string), and the bytes that this rank's collectives have sent out of its own
 * object of that level so far, counted message by message. Either output may be NULL. */
REMAP_API int remap_comm_get_level(remap_comm comm, int level, const char **name,
                                   long long *bytes_sent);

/* ---- Orders ----------------------------------------------------------------------------------
 *
 * `algorithm` is written as in the settings: "ring", "knomial:radix=8". `root` is ignored where
 * the collective has none. Otherwise it fills position 0, except in the algorithms that keep every
 * rank at its own position ("linear", "linear-sync", "ordered"). The order is the one that a call
 * of 1 MiB would use. Both calls are collective, since they may run a mapper. A failure writes
 * nothing, and the wrapper stays usable. */

/* Fills order[position] with the rank at that position. */
REMAP_API int remap_comm_get_order(remap_comm comm, const char *collective, const char *algorithm,
                                   int root, int order[]);

/* A communicator whose ranks are those positions. The wrapper owns it, hands out the same one
 * again, and frees it in remap_comm_free(). */
REMAP_API int remap_comm_get_reordered(remap_comm comm, const char *collective,
                                       const char *algorithm, int root, MPI_Comm *reordered);

/* ---- Application topologies ------------------------------------------------------------------
 *
 * These take MPI's arguments and return MPI's own topology communicators, which the caller frees
 * and which have the wrapped communicator's error handler. With `reorder`, vertices that talk much
 * are given to processes that are close, by the `mapper` setting.
 *
 * The vertices keep their numbers and the processes move: whichever process has rank v in the new
 * communicator is vertex v, with the neighbours that were given for rank v. No data moves, so
 * distribute it after this call, or send it from rank v of the old communicator to rank v of the
 * new. Processes left over by a smaller grid or graph get MPI_COMM_NULL, and may be any of them.
 *
 * The four *_create calls are collective, and fail on every rank or on none. A failure leaves no
 * new communicator, and the wrapper stays usable. */

/* `weights` says, for each dimension, how much neighbours along it exchange; NULL makes all
 * equal. */
REMAP_API int remap_cart_create(remap_comm comm, int ndims, const int dims[], const int periods[],
                                const double weights[], int reorder, MPI_Comm *cart);
REMAP_API int remap_graph_create(remap_comm comm, int nnodes, const int index[], const int edges[],
                                 int reorder, MPI_Comm *graph);
REMAP_API int remap_dist_graph_create(remap_comm comm, int n, const int sources[],
                                      const int degrees[], const int destinations[],
                                      const int *weights, MPI_Info info, int reorder,
                                      MPI_Comm *graph);
REMAP_API int remap_dist_graph_create_adjacent(remap_comm comm, int indegree, const int sources[],
                                               const int *sourceweights, int outdegree,
                                               const int destinations[], const int *destweights,
                                               MPI_Info info, int reorder, MPI_Comm *graph);

/* The calling process's new rank, or MPI_UNDEFINED. Local: every rank computes the same order by
 * itself, without Scotch, so it may differ from that of the calls above. After a failure *newrank
 * is undefined. */
REMAP_API int remap_cart_map(remap_comm comm, int ndims, const int dims[], const int periods[],
                             const double weights[], int *newrank);
REMAP_API int remap_graph_map(remap_comm comm, int nnodes, const int index[], const int edges[],
                              int *newrank);

/* ---- What runs, and why ---------------------------------------------------------------------- */

typedef struct remap_explanation {
  char algorithm[64]; /* as in the settings, with its parameters; or "native" */
  char mapper[32];    /* whose order is used: "heuristic", "scotch", "file" or "none" */
  char reason[256];   /* one sentence */
  size_t segment;     /* bytes in the longest message, once the call is cut into fragments */
  double seconds;     /* predicted by the cost model; 0 for "native" */
} remap_explanation;

/* Tells what a blocking call would run. `count` is the call's count, or one rank's block where
 * each has one; `op` and `root` are ignored where the collective has none. Collective. After a
 * failure *explanation is undefined, and the wrapper stays usable. */
REMAP_API int remap_comm_explain(remap_comm comm, const char *collective, MPI_Count count,
                                 MPI_Datatype datatype, MPI_Op op, int root,
                                 remap_explanation *explanation);

typedef enum remap_counter {
  REMAP_COUNTER_HITS,          /* calls that found their plan in the cache */
  REMAP_COUNTER_MISSES,        /* calls that had to make one */
  REMAP_COUNTER_EVICTIONS,     /* plans dropped to keep within the `cache-size` setting */
  REMAP_COUNTER_PLANS,         /* plans in the cache now */
  REMAP_COUNTER_MAPPER_RUNS,   /* orders computed by a mapper, rather than derived or reused */
  REMAP_COUNTER_SETUP_NS,      /* nanoseconds spent on creation and on misses */
  REMAP_COUNTER_NATIVE_CALLS,  /* calls passed to the MPI library */
  REMAP_COUNTER_SHARED_BYTES,  /* bytes sent through shared memory */
  REMAP_COUNTER_SCRATCH_BYTES, /* working memory that blocking calls hold now */
  REMAP_COUNTER_TRIALS         /* calls that were timed to choose a route; the same on all ranks */
} remap_counter;

/* Sets *value to one of this rank's counters. Local. A failure writes nothing. */
REMAP_API int remap_comm_get_counter(remap_comm comm, remap_counter counter, long long *value);

/* The name of the index-th collective, or of a collective's index-th algorithm: a constant string,
 * or NULL past the last. These need no MPI. */
REMAP_API const char *remap_collective_name(int index);
REMAP_API const char *remap_algorithm_name(const char *collective, int index);

#ifdef __cplusplus
}
#endif

#endif
