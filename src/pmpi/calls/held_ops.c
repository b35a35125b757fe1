#include "pmpi/calls/held_ops.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct held_op {
  struct held_op *next;
  MPI_Op op;
  int holders;
  int (*release)(MPI_Op *); /* once the program has freed it */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct held_op *first;

static struct held_op **find_link(MPI_Op op)
{
  struct held_op **link = &first;
  while (*link && (*link)->op != op)
    link = &(*link)->next;
  return link;
}

int held_op_acquire(MPI_Op op, struct held_op **held)
{
  pthread_mutex_lock(&lock);
  struct held_op **link = find_link(op);
  if (!*link && (*link = memory_zeroed(1, sizeof **link)))
    (*link)->op = op;
  *held = *link;
  if (*held)
    (*held)->holders++;
  pthread_mutex_unlock(&lock);
  return *held ? 0 : ERROR_NO_MEM;
}

void held_op_release(struct held_op *held)
{
  if (!held)
    return;
  pthread_mutex_lock(&lock);
  const bool was_last = --held->holders == 0;
  if (was_last)
    *find_link(held->op) = held->next;
  pthread_mutex_unlock(&lock);
  if (!was_last)
    return;
  if (held->release)
    held->release(&held->op);
  free(held);
}

int remap_layer_free_op(int (*release)(MPI_Op *), MPI_Op *op)
{
  pthread_mutex_lock(&lock);
  struct held_op *held = op ? *find_link(*op) : NULL;
  if (held) {
    held->release = release;
    *op = MPI_OP_NULL;
  }
  pthread_mutex_unlock(&lock);
  return held ? MPI_SUCCESS : release(op);
}
