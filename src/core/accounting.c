/* What calls and wrappers add to the report: their rows, and their bytes by level of the
 * machine. */
#include "core/accounting.h"

#include "base/floating_point.h"
#include "core/comm.h"

#include <stdio.h>

/* Where the ranks share no count, this rank's own block, or the mean of those that it sends. */
static double measure_block(const struct description *description, const struct operand *operands,
                            int size)
{
  const enum collective collective = description->traits.collective;
  if (!collective_traits[collective].sizes_unknown)
    return (double)description->traits.bytes;
  if (collective_has_root(collective))
    return (double)operands[collective == GATHERV ? SEND_SIDE : RECEIVE_SIDE].total;
  return (double)operands[SEND_SIDE].total / size;
}

struct report_row report_native_row(const struct call *call, MPI_Comm comm, enum reason reason)
{
  DEFAULT_ARITHMETIC;
  struct description description = {0};
  struct operand operands[2] = {0};
  int rank = 0, size = 1, remote_size = 0;
  PMPI_Comm_rank(comm, &rank);
  PMPI_Comm_size(comm, &size);
  if (reason == REASON_INTERCOMM)
    PMPI_Comm_remote_size(comm, &remote_size);
  else if (!call_describe(call, FORM_BLOCKING, comm, rank, size, &description) &&
           collective_traits[call->collective].sizes_unknown)
    (void)call_examine(call, &description, rank, size, operands);
  return (struct report_row){.variant.collective = call->collective,
                             .reason = reason,
                             .calls = 1.0 / (size + remote_size),
                             .bytes = measure_block(&description, operands, size) / size};
}

/* Each rank accounts for its own sends. */
static void add_traffic(remap_comm comm, const struct task *task)
{
  const double bytes = (double)task->description.traits.bytes, *per_byte = NULL;
  if (dispatch_level_bytes(&task->dispatch, comm->rank, &per_byte))
    return;
  for (int level = 0; level < LEVEL_COUNT; level++) {
    comm->levels[level].computed += bytes * per_byte[level];
    comm->levels[level].computed_given += bytes * per_byte[LEVEL_COUNT + level];
  }
}

struct report_row report_task_row(remap_comm comm, const struct task *task)
{
  DEFAULT_ARITHMETIC;
  if (comm->inter)
    return report_native_row(&task->call, comm->user, task->reason);
  struct report_row row = {.reason = task->reason,
                           .calls = 1.0 / comm->size,
                           .bytes = measure_block(&task->description, task->operands, comm->size) /
                                    comm->size};
  if (task->kind == TASK_OPERATION)
    row.variant = *task->dispatch.plan->variant;
  if (task->kind == TASK_DIRECT && !task->reason)
    row.variant.algorithm = spec_naming(BCAST, "linear").algorithm;
  row.variant.collective = task->call.collective;
  if (task->contest && !task->contest->is_looking) {
    row.saved_seconds = contest_saved_seconds(task->contest) - task->contest->reported_seconds;
    task->contest->reported_seconds += row.saved_seconds;
  }
  if (task->kind == TASK_OPERATION && task->description.traits.bytes)
    add_traffic(comm, task);
  return row;
}

static void add_contest(struct report *report, const struct decision_table *table, int class_index)
{
  AUTO(text_buffer_destroy) struct text_buffer name = {0};
  const struct contest *contest = table->contests[class_index];
  if (!contest || !contest->looks || !(contest->contenders[contest->kept].least > 0) ||
      spec_write(&contest->contenders[contest->kept].spec, &name))
    return;
  const struct contender *native = contest_native(contest);
  struct report_measurement measurement = {.collective = table->selector.key.collective,
                                           .class_index = class_index,
                                           .ranks = table->selector.machine->ranks,
                                           .hosts = table->selector.machine->hosts,
                                           .rounded = table->selector.key.rounded,
                                           .calls = (double)contest->calls,
                                           .native_seconds = native ? native->least : 0,
                                           .remap_seconds =
                                               contest->contenders[contest->kept_ours].least,
                                           .saved_seconds = contest_saved_seconds(contest)};
  (void)snprintf(measurement.kept, sizeof measurement.kept, "%s", name.text);
  report_add_measurement(report, &measurement);
}

void report_add_wrapper(struct report *report, remap_comm comm)
{
  for (enum collective collective = 0; comm->rank == 0 && collective < COLLECTIVE_COUNT;
       collective++)
    for (const struct decision_table *table = comm->cache.decision_tables[collective]; table;
         table = table->next)
      for (int class_index = 0; class_index < SIZE_CLASSES; class_index++)
        add_contest(report, table, class_index);
  report->setup_seconds += 1e-9 * (double)(comm->creation_ns + comm->cache.counters.setup_ns);
  report_add_levels(report, comm->levels);
  for (int peer = 0; peer < comm->machine.ranks; peer++) {
    const double sent = (double)peer_bytes_sent(&comm->endpoint.peers[peer]);
    for (unsigned left = sent > 0 ? machine_levels_left(&comm->machine, comm->rank, peer) : 0; left;
         left &= left - 1)
      report->levels[__builtin_ctz(left)].counted += sent;
  }
}
