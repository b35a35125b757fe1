/* What this process has exchanged with each of its peers, in the ranks of the program's world. Any
 * thread may call these. No lock is held inside MPI, whose callbacks may come back here. */
#ifndef REMAP_PMPI_RECORD_COUNTERS_H
#define REMAP_PMPI_RECORD_COUNTERS_H

#include "report/whole_program.h"

#include <mpi.h>
#include <stdint.h>

struct amount {
  double bytes, messages;
  double fitted_bytes; /* of those, in collectives of all ranks that remap fits to any order */
};

struct pair_amount {
  int from, to;
  struct amount amount;
};

/* All that one rank has counted so far, in one piece that can be sent. */
struct snapshot {
  struct call_totals totals;
  bool is_incomplete; /* for lack of memory */
  size_t count;
  struct pair_amount flows[];
};

enum handle_kind { HANDLE_COMM, HANDLE_WINDOW, HANDLE_REQUEST, HANDLE_KIND_COUNT };

/* What is known of the peers of one handle. */
struct account;

void counters_open(bool threaded);
void counters_close(void);

/* Finds or makes the account of a communicator or a window. These return NULL if memory runs out,
 * which the snapshots will tell. */
struct account *counters_account(enum handle_kind kind, uintptr_t handle);

/* Makes the account of a persistent request, whose amounts count each time that it is started. */
struct account *counters_account_request(MPI_Request request, MPI_Comm comm);
void counters_start_request(MPI_Request request);

/* For a handle that is about to be freed. */
void counters_close_account(enum handle_kind kind, uintptr_t handle);

/* Notes that something could not be counted, for lack of memory. */
void counters_note_loss(void);

enum peer_direction { TO_PEER, FROM_PEER };

/* Returns the bytes that it counted, which are none for this process itself. */
double account_add(struct account *account, enum call_kind kind, enum peer_direction direction,
                   int peer, struct amount amount);

int counters_world_size(void);

/* Has no times. For the caller to free; NULL for lack of memory. */
struct snapshot *counters_take_snapshot(void);

#endif
