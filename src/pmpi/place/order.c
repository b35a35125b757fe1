#include "pmpi/place/order.h"

#include "base/hash.h"
#include "base/memory.h"
#include "mpi/agreement.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t hash_link(const char *link)
{
  char path[PATH_MAX] = "";
  return readlink(link, path, sizeof path - 1) > 0 ? hash_text(path, false) : 0;
}

static uint64_t hash_arguments(void)
{
  uint64_t hash = 0;
  FILE *file = fopen("/proc/self/cmdline", "re");
  if (!file)
    return 0;
  for (int byte = 0; (byte = getc(file)) != EOF;)
    hash = hash_mix(hash + (uint64_t)byte + 1);
  (void)fclose(file);
  return hash;
}

static uint64_t count_cpus(void)
{
  cpu_set_t cpus[16]; /* for more than the 1,024 of one set */
  return sched_getaffinity(0, sizeof cpus, cpus) ? 0 : (uint64_t)CPU_COUNT_S(sizeof cpus, cpus);
}

uint64_t hash_own_executable(void)
{
  return hash_link("/proc/self/exe");
}

/* The launcher's section counts too, since each may have variables of its own. */
static const struct difference differences[] = {{"executables", false},
                                                {"numbers of CPUs", false},
                                                {"arguments", true},
                                                {"working folders", true},
                                                {"sections of the launcher's command", true}};
enum { TRAITS = COUNT_OF(differences) };

int kinds_gather(MPI_Comm comm, bool are_interchangeable, struct kinds *kinds)
{
  AUTO_FREE uint64_t *traits = NULL;
  int *section = NULL, has_section = 0, rank = 0, ranks = 0;
  PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &section, &has_section);
  const uint64_t own[TRAITS] = {hash_own_executable(), count_cpus(), hash_arguments(),
                                hash_link("/proc/self/cwd"), has_section ? (uint64_t)*section : 0};
  TRY_MPI(PMPI_Comm_rank(comm, &rank));
  TRY_MPI(PMPI_Comm_size(comm, &ranks));
  const size_t count = rank ? 0 : (size_t)ranks;
  traits = memory_zeroed(count, sizeof own);
  kinds->by_rank = memory_zeroed(count, sizeof *kinds->by_rank);
  TRY(ranks_agree(comm, traits && kinds->by_rank ? 0 : ERROR_NO_MEM));
  TRY_MPI(PMPI_Gather(own, TRAITS, MPI_UINT64_T, traits, TRAITS, MPI_UINT64_T, 0, comm));
  for (size_t trait = 0;
       trait < TRAITS && !(are_interchangeable && differences[trait].can_be_ignored); trait++)
    for (size_t i = 0; i < count; i++) {
      kinds->by_rank[i] = hash_mix(kinds->by_rank[i] + traits[i * TRAITS + trait]);
      if (!kinds->difference.what && traits[i * TRAITS + trait] != own[trait])
        kinds->difference = differences[trait];
    }
  return 0;
}

int order_find(const struct graph *traffic, const struct machine *machine,
               const struct links *links, const struct kinds *kinds, int *order,
               struct difference *obstacle)
{
  AUTO_FREE uint64_t *alike = NULL;
  TRY(world_map(traffic, machine, kinds->by_rank, links, order));
  if (order_count_moved(machine->ranks, order) || !kinds->difference.what)
    return 0;
  ALLOCATE(alike, machine->ranks);
  TRY(world_map(traffic, machine, alike, links, order));
  if (order_count_moved(machine->ranks, order))
    *obstacle = kinds->difference;
  return 0;
}
