/* Programs that start and end MPI in their own ways. Each prints what it got. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef MPI_FT
#include <mpi-ext.h>
#endif

#define WORLD MPI_COMM_WORLD

enum { LONG = 1 << 20 };

static double ones[LONG], sums[LONG];
static int rank;

static void start(void)
{
  int started = 0;
  MPI_Initialized(&started);
  if (!started)
    MPI_Init(NULL, NULL);
  MPI_Comm_rank(WORLD, &rank);
}

static void sum_on(MPI_Comm comm)
{
  ones[0] = 1;
  MPI_Allreduce(ones, sums, LONG, MPI_DOUBLE, MPI_SUM, comm);
}

static void sum(const char *unused)
{
  MPI_Request request = MPI_REQUEST_NULL;
  (void)unused;
  start();
  sum_on(WORLD);
  MPI_Iallreduce(MPI_IN_PLACE, sums, 1, MPI_DOUBLE, MPI_SUM, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  printf("sum %g\n", sums[0]);
  MPI_Finalize();
}

static void run_child(const char *command)
{
  start();
  sum_on(WORLD);
  if (rank == 0)
    printf("child ended with %d\n", system(command)); // NOLINT(cert-env33-c): that is the test
  MPI_Finalize();
}

static void load_shmem(const char *library)
{
  start();
  const char *launched = getenv("OMPI_COMM_WORLD_RANK");
  int (*shmem_init)(void) = (int (*)(void))dlsym(dlopen(library, RTLD_NOW), "shmem_init");
  printf("rank %d is %d, launched as %s\n", rank, shmem_init(),
         launched ? launched : getenv("PMI_RANK"));
  MPI_Finalize();
}

static void open_file(const char *path)
{
  MPI_File file = MPI_FILE_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  int rank_in_file = -1;
  start();
  MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_get_group(file, &group);
  MPI_Group_rank(group, &rank_in_file);
  printf("%s\n", rank_in_file == rank ? "same rank" : "other rank");
  MPI_Group_free(&group);
  MPI_File_close(&file);
  MPI_Finalize();
}

#ifdef MPI_SESSION_NULL
static MPI_Session open_session(MPI_Group *world)
{
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", world);
  return session;
}

static void compare_with_session(const char *when)
{
  MPI_Group group = MPI_GROUP_NULL;
  int rank_in_set = -1;
  if (!strcmp(when, "after"))
    start();
  MPI_Session session = open_session(&group);
  start();
  MPI_Group_rank(group, &rank_in_set);
  printf("%s\n", rank_in_set == rank ? "same rank" : "other rank");
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
  MPI_Finalize();
}

static void outlive_the_world(const char *unused)
{
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL, copy = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  (void)unused;
  start();
  MPI_Session session = open_session(&group);
  MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Comm_dup(comm, &copy);
  sum_on(copy);
  MPI_Iallreduce(MPI_IN_PLACE, sums, LONG, MPI_DOUBLE, MPI_SUM, copy, &request);
  MPI_Finalize();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  printf("sum %g\n", sums[0]);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
}
#endif

#ifdef MPI_FT
static void survive(const char *event)
{
  MPI_Comm comm = MPI_COMM_NULL, rest = MPI_COMM_NULL;
  int value = 1, survivors = 0;
  start();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_dup(WORLD, &comm);
  sum_on(comm);
  MPI_Barrier(comm);
  if (rank == 2 && !strcmp(event, "death"))
    (void)raise(SIGKILL);
  if (rank == 2 || MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm))
    MPIX_Comm_revoke(comm);
  MPIX_Comm_shrink(comm, &rest);
  MPI_Comm_size(rest, &survivors);
  printf("%d go on\n", survivors);
  (void)fflush(stdout);
  MPI_Finalize();
}
#endif

int main(int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run)(const char *argument);
  } programs[] = {{"sum", sum},
                  {"child", run_child},
                  {"shmem", load_shmem},
#ifdef MPI_SESSION_NULL
                  {"session", compare_with_session},
                  {"outlive", outlive_the_world},
#endif
#ifdef MPI_FT
                  {"survive", survive},
#endif
                  {"file", open_file}};
  for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
    if (argc == 1)
      puts(programs[i].name);
    else if (!strcmp(argv[1], programs[i].name))
      programs[i].run(argv[2]);
  return 0;
}
