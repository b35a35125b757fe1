/* Preloaded to give the drop-in a made-up clock. By it the MPI library's alltoall is slow, or with
 * SLOW=remap the messages that remap's collectives are made of. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static long long microseconds;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
  Dl_info caller;
  if (clock != CLOCK_MONOTONIC || !dladdr(__builtin_return_address(0), &caller) ||
      !strstr(caller.dli_fname, "libremap-layer"))
    return NEXT(clock_gettime)(clock, time);
  microseconds++;
  *time = (struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000};
  return 0;
}

static void pause_if(const char *who)
{
  const char *slow = getenv("SLOW");
  microseconds += slow && !strcmp(slow, who) ? 1000 : 0;
}

int PMPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
  pause_if("mpi");
  return NEXT(PMPI_Alltoall)(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
  pause_if("remap");
  return NEXT(MPI_Irecv)(buf, count, datatype, source, tag, comm, request);
}
