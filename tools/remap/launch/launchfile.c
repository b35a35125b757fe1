#include "tools/remap/launch/launchfile.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "remap/map/order_file.h"
#include "topo/host/hardware.h"

#include <string.h>

static int rank_at(const int *order, int position)
{
  return order ? order[position] : position;
}

static const char *host_name(const struct machine *machine, int rank)
{
  return machine->host_names[machine->host_of[rank]];
}

/* Launchers give other characters a meaning, and pass a name to ssh as it is. */
static int check_names(const struct machine *machine)
{
  for (int host = 0; host < machine->hosts; host++) {
    const char *name = machine->host_names[host];
    for (const char *c = name; *c; c++)
      REQUIRE(text_is_digit(*c) || (text_lower(*c) >= 'a' && text_lower(*c) <= 'z') ||
                  (c > name && strchr("._-", *c)),
              ERROR_ARG, "a launcher would misread the host name '%.80s'; rename the host", name);
  }
  return 0;
}

/* Marks the hosts where some rank runs outside the cpuset that was recorded. Each rank has a cpuset
 * of its own there, and the launcher's is unknown. */
static void find_split_hosts(const struct machine *machine, bool *split)
{
  for (int rank = 0; rank < machine->ranks; rank++) {
    const struct hardware *hardware = machine_hardware_of(machine, rank);
    if (hardware && hardware->cpus[machine->bindings[rank].first_cpu].disallowed)
      split[machine->host_of[rank]] = true;
  }
}

/* mpirun counts only the cores that its cpuset allows. */
static int number_core(const struct hardware *hardware, int cpu)
{
  int number = -1;
  for (int other = 0, latest = -1; other <= cpu; other++)
    if (!hardware->cpus[other].disallowed && hardware->cpus[other].index[LEVEL_CORE] != latest) {
      latest = hardware->cpus[other].index[LEVEL_CORE];
      number++;
    }
  return number;
}

int launchfile_write_rankfile(const struct machine *machine, const int *order,
                              struct text_buffer *out)
{
  AUTO_FREE bool *split = NULL;
  TRY(check_names(machine));
  ALLOCATE(split, machine->hosts);
  find_split_hosts(machine, split);
  for (int position = 0; position < machine->ranks; position++) {
    const int rank = rank_at(order, position);
    int first = 0, last = 0;
    REQUIRE(machine_bound_range(machine, rank, LEVEL_CORE, &first, &last), ERROR_ARG,
            "a rankfile names cores, and those of host %s are unknown", host_name(machine, rank));
    if (!split[machine->host_of[rank]]) {
      first = number_core(machine_hardware_of(machine, rank), machine->bindings[rank].first_cpu);
      last = number_core(machine_hardware_of(machine, rank), machine->bindings[rank].last_cpu);
    }
    TRY(text_append(out, "rank %d=%s slot=%d", position, host_name(machine, rank), first));
    TRY(first == last ? text_append(out, "\n") : text_append(out, "-%d\n", last));
  }
  return 0;
}

int launchfile_write_hosts(const struct machine *machine, const int *order, struct text_buffer *out)
{
  TRY(check_names(machine));
  for (int position = 0; position < machine->ranks; position++)
    TRY(text_append(out, "%s\n", host_name(machine, rank_at(order, position))));
  return 0;
}

int launchfile_append_cpus(const struct machine *machine, int rank, struct text_buffer *out)
{
  const struct hardware *hardware = machine_hardware_of(machine, rank);
  REQUIRE(hardware, ERROR_ARG, "the CPUs of rank %d are unknown", rank);
  const struct binding binding = machine->bindings[rank];
  for (int cpu = binding.first_cpu; cpu <= binding.last_cpu; cpu++)
    if (cpu == binding.first_cpu || !hardware->cpus[cpu].disallowed)
      TRY(text_append(out, "%s%d", cpu > binding.first_cpu ? "+" : "",
                      hardware->cpus[cpu].os_index));
  return 0;
}

static int host_at(const struct machine *machine, const int *order, int position)
{
  return machine->host_of[rank_at(order, position)];
}

/* The positions after which the hosts repeat in the same order, or all if they do not. */
static int find_period(const struct machine *machine, const int *order)
{
  int period = 1;
  while (period < machine->ranks &&
         (host_at(machine, order, period) != host_at(machine, order, 0) ||
          host_at(machine, order, period - 1) == host_at(machine, order, 0)))
    period++;
  for (int position = period; position < machine->ranks; position++)
    if (host_at(machine, order, position) != host_at(machine, order, position - period))
      return machine->ranks;
  return period;
}

/* Hydra takes each line for a host of its own, and starts over after the last. So a host gets one
 * line where the order allows that, and each line has its own list of CPUs. */
int launchfile_write_hydra(const struct machine *machine, const int *order, struct text_buffer *out)
{
  const int period = find_period(machine, order);
  TRY(check_names(machine));
  for (int start = 0, end = 0; start < period; start = end) {
    while (end < period && host_at(machine, order, end) == host_at(machine, order, start))
      end++;
    TRY(text_append(out, "%s:%d binding=user", host_name(machine, rank_at(order, start)),
                    end - start));
    for (int lap = 0; lap < machine->ranks; lap += period)
      for (int position = lap + start; position < LESSER(lap + end, machine->ranks); position++) {
        TRY(text_append(out, position == start ? ":" : ","));
        TRY(launchfile_append_cpus(machine, rank_at(order, position), out));
      }
    TRY(text_append(out, "\n"));
  }
  return 0;
}

int launchfile_write_cray(const struct machine *machine, const int *order, struct text_buffer *out)
{
  AUTO_FREE int *ranks = NULL;
  AUTO_FREE int *position_of = NULL;
  ALLOCATE(ranks, machine->ranks);
  ALLOCATE(position_of, machine->ranks);
  order_by_core(machine, ranks);
  for (int position = 0; position < machine->ranks; position++)
    position_of[rank_at(order, position)] = position;
  /* By this, mapper=file: knows the format under any name. */
  TRY(text_append(out, "# MPICH_RANK_ORDER\n"));
  for (int i = 0; i < machine->ranks; i++) {
    const bool ends_host =
        i + 1 == machine->ranks || machine->host_of[ranks[i + 1]] != machine->host_of[ranks[i]];
    TRY(text_append(out, "%d%c", position_of[ranks[i]], ends_host ? '\n' : ','));
  }
  return 0;
}

int launchfile_write_order(const struct machine *machine, const int *order, struct text_buffer *out)
{
  for (int position = 0; position < machine->ranks; position++)
    TRY(text_append(out, "%d\n", rank_at(order, position)));
  return 0;
}
