#include "run/transport/single_copy.h"

#include "run/blocks.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Long enough to drown a system call, and short enough for the two ends to finish together. */
enum { SLICE_BYTES = 256 << 10 };

enum end { SENDER, RECEIVER };

/* The ranks are all on one host, so local ranks are ranks, and the first one keeps the tally. */
static struct shm_header *header_of(const struct shm *shm, int rank)
{
  return (void *)(shm->arena->memory + shm->mailbox_of[rank]);
}

static bool is_refused(const struct shm *shm)
{
  return atomic_load(&header_of(shm, 0)->refused_call) == shm->single_copy.calls;
}

static void refuse(const struct shm *shm)
{
  atomic_store(&header_of(shm, 0)->refused_call, shm->single_copy.calls);
}

void single_copy_begin(struct shm *shm, int rank)
{
  struct stat pids;
  if (!shm->single_copy.calls++ && stat("/proc/self/ns/pid", &pids) == 0)
    header_of(shm, rank)->process = (struct shm_process){pids.st_dev, pids.st_ino, getpid()};
  /* A seccomp filter may answer a system call by killing the process, and does not tell which. */
  if (!header_of(shm, rank)->process.pid || prctl(PR_GET_SECCOMP) > 0)
    refuse(shm);
}

void single_copy_end(struct shm *shm)
{
  atomic_fetch_add(&header_of(shm, 0)->calls_ended, 1);
}

bool single_copy_has_ended(struct endpoint *endpoint)
{
  struct shm *shm = &endpoint->shm;
  if (atomic_load(&header_of(shm, 0)->calls_ended) <
      shm->single_copy.calls * (uint64_t)shm->local_size)
    return false;
  shm->single_copy.refused = is_refused(shm);
  for (int peer = 0; peer < shm->local_size; peer++) {
    struct shm_copier *copier = &shm->single_copy.peers[peer];
    endpoint->peers[peer].shm_bytes += shm->single_copy.refused ? 0 : copier->bytes_sent;
    copier->bytes_sent = 0;
  }
  return true;
}

static enum end end_of(struct transfer_step step)
{
  return step_index(step) < step.round->sends ? SENDER : RECEIVER;
}

static struct shm_copier *copier_of(struct transfer_step step)
{
  return &step.operation->endpoint->shm.single_copy.peers[step.message->peer];
}

/* Two serve in turn. No message ends before both ranks have posted it, and so left the last. */
static struct shm_copy *copy_of(struct transfer_step step)
{
  const struct endpoint *endpoint = step.operation->endpoint;
  const enum end end = end_of(step);
  const int ranks[] = {endpoint->rank, step.message->peer};
  return shm_copies(&endpoint->shm, ranks[end], ranks[!end]) + copier_of(step)->posted[end] % 2;
}

static int post(struct transfer_step step)
{
  const enum end end = end_of(step);
  struct shm_copier *copier = copier_of(step);
  struct extent extent = end == SENDER ? blocks_outgoing(step.operation, step.stage, step.message)
                                       : blocks_measure(step.operation, step.stage, step.message);
  step.stage->arrivals[step_index(step)] = NULL;
  if (blocks_are_void(step.message, extent))
    return 0;
  if (end == RECEIVER && extent.bytes && (!extent.address || !step.message->in_place))
    step.stage->arrivals[step_index(step)] = extent.address =
        stage_take_pack_space(step.stage, extent.bytes);
  copier->posted[end]++;
  copier->is_open[end] = true;
  step.stage->awaited++;
  struct shm_copy *copy = copy_of(step);
  if (end == SENDER) {
    copier->bytes_sent += extent.bytes;
    copy->slices_taken = copy->slices_done = 0;
  }
  copy->ends[end].address = extent.address;
  copy->ends[end].bytes = extent.bytes;
  atomic_store(&copy->ends[end].number, copier->posted[end]);
  return 0;
}

/* A PID names the peer only in the peer's own namespace. */
static bool can_name(const struct shm_process *own, const struct shm_process *peer)
{
  return own->namespace_device == peer->namespace_device &&
         own->namespace_inode == peer->namespace_inode;
}

static bool copy_slice(struct transfer_step step, const struct shm_copy *copy, size_t offset)
{
  const struct endpoint *endpoint = step.operation->endpoint;
  const struct shm_process *peer = &header_of(&endpoint->shm, step.message->peer)->process;
  const enum end end = end_of(step);
  if (!can_name(&header_of(&endpoint->shm, endpoint->rank)->process, peer) ||
      copy->ends[SENDER].bytes != copy->ends[RECEIVER].bytes)
    return false;
  const size_t bytes = LESSER(copy->ends[end].bytes - offset, SLICE_BYTES);
  const struct iovec here = {copy->ends[end].address + offset, bytes},
                     there = {copy->ends[!end].address + offset, bytes};
  return (ssize_t)bytes == (end == SENDER ? process_vm_writev(peer->pid, &here, 1, &there, 1, 0)
                                          : process_vm_readv(peer->pid, &here, 1, &there, 1, 0));
}

static int poll_copy(struct transfer_step step)
{
  const struct shm *shm = &step.operation->endpoint->shm;
  const enum end end = end_of(step);
  struct shm_copier *copier = copier_of(step);
  struct shm_copy *copy = copy_of(step);
  if (!copier->is_open[end] || atomic_load(&copy->ends[!end].number) != copier->posted[end])
    return 0;
  /* The sender starts with what it has most likely written last, and so still has in its cache. */
  const size_t slices = DIVIDE_UP(copy->ends[SENDER].bytes, SLICE_BYTES);
  for (size_t own = 0; copy->slices_taken < slices && copy->slices_taken++ < slices; own++) {
    const size_t slice = end == RECEIVER ? own : slices - 1 - own;
    if (!is_refused(shm) && !copy_slice(step, copy, slice * SLICE_BYTES))
      refuse(shm);
    copy->slices_done++;
  }
  copier->is_open[end] = copy->slices_done < slices;
  step.stage->awaited -= !copier->is_open[end];
  return 0;
}

const struct transport single_copy_transport = {
    .post = post, .poll = poll_copy, .deliver = transport_deliver_arrival};
