/* A number given to integer(), data_bytes() and their like is a position in the standard's C
 * binding, which a function shares with its nonblocking, persistent and large-count forms. Bytes
 * are whole numbers, so that counting them raises none of the program's floating-point flags. */
#include "pmpi/record/calls.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* MPI libraries combine the short blocks of a large alltoall, as Bruck's algorithm does. */
enum { DIRECT_ALLTOALL_RANKS = 64, DIRECT_ALLTOALL_BYTES = 1 << 10 };

/* ---- Arguments ------------------------------------------------------------------------------- */

static inline int integer(const struct counted_call *call, int position)
{
  return (int)call->arguments[position];
}

static inline double bytes_of(double count, MPI_Datatype type)
{
  /* The commonest types spare a call into MPI. */
  MPI_Count size = type == MPI_DOUBLE                     ? sizeof(double)
                   : type == MPI_FLOAT                    ? sizeof(float)
                   : type == MPI_INT                      ? sizeof(int)
                   : type == MPI_BYTE || type == MPI_CHAR ? 1
                                                          : 0;
  if (!size && count > 0 && type != MPI_DATATYPE_NULL)
    PMPI_Type_size_x(type, &size);
  return count * (double)size;
}

static inline double data_bytes(const struct counted_call *call, int count, int type)
{
  const word value = call->arguments[count];
  return bytes_of(call->traits->is_large ? (double)(MPI_Count)value : (int)value,
                  (MPI_Datatype)call->arguments[type]);
}

static double count_in(const struct counted_call *call, int counts, int index)
{
  const void *array = (const void *)call->arguments[counts];
  if (!array)
    return 0;
  return call->traits->is_large ? (double)((const MPI_Count *)array)[index]
                                : ((const int *)array)[index];
}

static double block_bytes(const struct counted_call *call, int counts, int index, int type)
{
  return bytes_of(count_in(call, counts, index), (MPI_Datatype)call->arguments[type]);
}

static double typed_block_bytes(const struct counted_call *call, int counts, int index, int types)
{
  const double count = count_in(call, counts, index);
  return count > 0 && call->arguments[types]
             ? bytes_of(count, ((const MPI_Datatype *)call->arguments[types])[index])
             : 0;
}

static bool is_in_place(const struct counted_call *call)
{
  return (const void *)call->arguments[0] == MPI_IN_PLACE;
}

/* One message. Collectives send no empty ones. */
static inline void add(struct counted_call *call, enum peer_direction direction, int peer,
                       double bytes)
{
  const enum call_kind kind = call->traits->kind;
  const struct amount amount = {bytes, bytes > 0 || kind == CALL_POINT_TO_POINT, 0};
  call->bytes += account_add(call->account, kind, direction, peer, amount);
}

/* ---- Point-to-point and one-sided calls ------------------------------------------------------ */

static void count_send(struct counted_call *call)
{
  add(call, TO_PEER, integer(call, 3), data_bytes(call, 1, 2));
}

static void count_partitioned_send(struct counted_call *call)
{
  const double count = integer(call, 1) * (double)(MPI_Count)call->arguments[2];
  add(call, TO_PEER, integer(call, 4), bytes_of(count, (MPI_Datatype)call->arguments[3]));
}

static void count_get(struct counted_call *call)
{
  add(call, FROM_PEER, integer(call, 3), data_bytes(call, 1, 2));
}

static void count_get_accumulate(struct counted_call *call)
{
  if ((MPI_Op)call->arguments[10] != MPI_NO_OP)
    add(call, TO_PEER, integer(call, 6), data_bytes(call, 1, 2));
  add(call, FROM_PEER, integer(call, 6), data_bytes(call, 4, 5));
}

static void count_fetch_and_op(struct counted_call *call)
{
  const double bytes = bytes_of(1, (MPI_Datatype)call->arguments[2]);
  if ((MPI_Op)call->arguments[5] != MPI_NO_OP)
    add(call, TO_PEER, integer(call, 3), bytes);
  add(call, FROM_PEER, integer(call, 3), bytes);
}

static void count_compare_and_swap(struct counted_call *call)
{
  const double bytes = bytes_of(1, (MPI_Datatype)call->arguments[3]);
  add(call, TO_PEER, integer(call, 4), 2 * bytes);
  add(call, FROM_PEER, integer(call, 4), bytes);
}

/* ---- Collectives ----------------------------------------------------------------------------- */

struct members {
  int rank, size;
  int peers; /* the size, or that of the remote group */
  int inter;
  int next; /* in the ring; or one rank of the remote group */
};

static struct members members_of(const struct counted_call *call)
{
  MPI_Comm comm = (MPI_Comm)call->arguments[call->handle];
  struct members members = {0};
  PMPI_Comm_test_inter(comm, &members.inter);
  PMPI_Comm_rank(comm, &members.rank);
  PMPI_Comm_size(comm, &members.size);
  members.peers = members.size;
  if (members.inter)
    PMPI_Comm_remote_size(comm, &members.peers);
  members.next = (members.rank + !members.inter) % members.peers;
  return members;
}

/* Among fewer than all ranks, the ring's messages stand for the wish to keep those together. */
static void add_to_ring(struct counted_call *call, const struct members *members,
                        enum peer_direction direction, int peer, double bytes)
{
  if (members->inter || members->size < counters_world_size())
    add(call, direction, peer, bytes);
  else
    call->bytes += account_add(call->account, call->traits->kind, direction, peer,
                               (struct amount){bytes, 0, bytes});
}

static int root_of(const struct counted_call *call)
{
  return integer(call, call->handle - 1);
}

/* The root, and the idle ranks of its group, may give arguments that mean nothing. */
static bool talks_to_root(const struct counted_call *call, const struct members *members)
{
  return root_of(call) >= 0 && (members->inter || members->rank != root_of(call));
}

static void count_bcast(struct counted_call *call)
{
  const struct members members = members_of(call);
  const int previous = (members.rank + members.size - 1) % members.size;
  if (talks_to_root(call, &members))
    add_to_ring(call, &members, FROM_PEER, members.inter ? root_of(call) : previous,
                data_bytes(call, 1, 2));
}

static void count_reduce(struct counted_call *call)
{
  const struct members members = members_of(call);
  if (talks_to_root(call, &members))
    add_to_ring(call, &members, TO_PEER, members.inter ? root_of(call) : members.next,
                data_bytes(call, 2, 3));
}

static void count_gather(struct counted_call *call)
{
  const struct members members = members_of(call);
  if (talks_to_root(call, &members))
    add(call, TO_PEER, root_of(call), data_bytes(call, 1, 2));
}

static void count_scatter(struct counted_call *call)
{
  const struct members members = members_of(call);
  if (talks_to_root(call, &members))
    add(call, FROM_PEER, root_of(call), data_bytes(call, call->handle - 3, call->handle - 2));
}

static void count_allreduce(struct counted_call *call)
{
  const struct members members = members_of(call);
  const long long bytes = (long long)data_bytes(call, 2, 3), own_block = bytes / members.size;
  add_to_ring(call, &members, TO_PEER, members.next,
              (double)(members.inter ? bytes : 2 * (bytes - own_block)));
}

static void count_scan(struct counted_call *call)
{
  const struct members members = members_of(call);
  if (members.next > 0)
    add_to_ring(call, &members, TO_PEER, members.next, data_bytes(call, 2, 3));
}

static void count_allgather(struct counted_call *call)
{
  const struct members members = members_of(call);
  add_to_ring(call, &members, TO_PEER, members.next,
              members.inter ? data_bytes(call, 1, 2) : (members.size - 1) * data_bytes(call, 4, 5));
}

/* The counts of all ranks but one. */
static double sum_counts(const struct counted_call *call, int counts, int ranks, int skipped)
{
  double sum = 0;
  for (int rank = 0; rank < ranks; rank++)
    sum += rank == skipped ? 0 : count_in(call, counts, rank);
  return sum;
}

static void count_allgatherv(struct counted_call *call)
{
  const struct members members = members_of(call);
  add_to_ring(call, &members, TO_PEER, members.next,
              members.inter ? data_bytes(call, 1, 2)
                            : bytes_of(sum_counts(call, 4, members.size, members.next),
                                       (MPI_Datatype)call->arguments[6]));
}

static void count_reduce_scatter(struct counted_call *call)
{
  const struct members members = members_of(call);
  const double count = sum_counts(call, 2, members.size, members.inter ? -1 : members.rank);
  add_to_ring(call, &members, TO_PEER, members.next,
              bytes_of(count, (MPI_Datatype)call->arguments[3]));
}

static void count_reduce_scatter_block(struct counted_call *call)
{
  const struct members members = members_of(call);
  add_to_ring(call, &members, TO_PEER, members.next,
              (members.size - !members.inter) * data_bytes(call, 2, 3));
}

/* What an alltoall or a neighbourhood collective sends to the peer with this index. */
typedef double block_measure(const struct counted_call *call, int index);

static double equal_block(const struct counted_call *call, int index)
{
  (void)index;
  return is_in_place(call) ? data_bytes(call, 4, 5) : data_bytes(call, 1, 2);
}

static double varying_block(const struct counted_call *call, int index)
{
  return is_in_place(call) ? block_bytes(call, 5, index, 7) : block_bytes(call, 1, index, 3);
}

static double typed_block(const struct counted_call *call, int index)
{
  return is_in_place(call) ? typed_block_bytes(call, 5, index, 7)
                           : typed_block_bytes(call, 1, index, 3);
}

static void send_to_all(struct counted_call *call, block_measure *measure)
{
  for (int peer = 0, peers = members_of(call).peers; peer < peers; peer++)
    add(call, TO_PEER, peer, measure(call, peer));
}

static void count_alltoall(struct counted_call *call)
{
  const struct members members = members_of(call);
  const double block = equal_block(call, 0);
  if (members.peers <= DIRECT_ALLTOALL_RANKS || block >= DIRECT_ALLTOALL_BYTES) {
    send_to_all(call, equal_block);
    return;
  }
  const int blocks = members.peers / 2;
  for (long long step = 1; step < members.peers; step *= 2)
    add(call, TO_PEER, (int)((members.rank + step) % members.peers), block * blocks);
}

static void count_alltoallv(struct counted_call *call)
{
  send_to_all(call, varying_block);
}

static void count_alltoallw(struct counted_call *call)
{
  send_to_all(call, typed_block);
}

/* The ranks that a neighbourhood collective sends to, in its order. The caller frees *ranks. */
static int list_neighbours(MPI_Comm comm, int *count, int **ranks)
{
  int topology = MPI_UNDEFINED, rank = 0, sources = 0, weighted = 0;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, count);
    *count *= 2;
    ALLOCATE(*ranks, *count);
    for (int i = 0; i < *count; i += 2)
      PMPI_Cart_shift(comm, i / 2, 1, &(*ranks)[i], &(*ranks)[i + 1]);
  } else if (topology == MPI_GRAPH) {
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, count);
    ALLOCATE(*ranks, *count);
    PMPI_Graph_neighbors(comm, rank, *count, *ranks);
  } else if (topology == MPI_DIST_GRAPH) {
    PMPI_Dist_graph_neighbors_count(comm, &sources, count, &weighted);
    ALLOCATE(*ranks, 2 * ((size_t)*count + sources));
    int *unused = *ranks + *count;
    PMPI_Dist_graph_neighbors(comm, sources, unused, unused + sources, *count, *ranks,
                              unused + 2 * sources);
  }
  return 0;
}

static void send_to_neighbours(struct counted_call *call, block_measure *measure)
{
  AUTO_FREE int *ranks = NULL;
  int count = 0;
  if (list_neighbours((MPI_Comm)call->arguments[call->handle], &count, &ranks))
    counters_note_loss();
  for (int i = 0; ranks && i < count; i++)
    if (ranks[i] != MPI_PROC_NULL)
      add(call, TO_PEER, ranks[i], measure(call, i));
}

static void count_neighbours(struct counted_call *call)
{
  send_to_neighbours(call, equal_block);
}

static void count_neighbours_v(struct counted_call *call)
{
  send_to_neighbours(call, varying_block);
}

static void count_neighbours_w(struct counted_call *call)
{
  send_to_neighbours(call, typed_block);
}

/* ---- Names ----------------------------------------------------------------------------------- */

/* Without MPI_, and without the marks of the other forms. A final * stands for any ending. */
static const struct operation {
  const char *name;
  enum call_kind kind;
  call_counter *count;
} operations[] = {{"send", CALL_POINT_TO_POINT, count_send},
                  {"bsend", CALL_POINT_TO_POINT, count_send},
                  {"rsend", CALL_POINT_TO_POINT, count_send},
                  {"ssend", CALL_POINT_TO_POINT, count_send},
                  {"sendrecv*", CALL_POINT_TO_POINT, count_send},
                  {"psend", CALL_POINT_TO_POINT, count_partitioned_send},
                  {"recv", CALL_POINT_TO_POINT, NULL},
                  {"mrecv", CALL_POINT_TO_POINT, NULL},
                  {"precv", CALL_POINT_TO_POINT, NULL},
                  {"probe", CALL_POINT_TO_POINT, NULL},
                  {"mprobe", CALL_POINT_TO_POINT, NULL},
                  {"pready*", CALL_POINT_TO_POINT, NULL},
                  {"start*", CALL_POINT_TO_POINT, NULL},

                  {"put", CALL_ONE_SIDED, count_send},
                  {"rput", CALL_ONE_SIDED, count_send},
                  {"accumulate", CALL_ONE_SIDED, count_send},
                  {"raccumulate", CALL_ONE_SIDED, count_send},
                  {"get", CALL_ONE_SIDED, count_get},
                  {"rget", CALL_ONE_SIDED, count_get},
                  {"get_accumulate", CALL_ONE_SIDED, count_get_accumulate},
                  {"rget_accumulate", CALL_ONE_SIDED, count_get_accumulate},
                  {"fetch_and_op", CALL_ONE_SIDED, count_fetch_and_op},
                  {"compare_and_swap", CALL_ONE_SIDED, count_compare_and_swap},
                  {"win_fence", CALL_ONE_SIDED, NULL},
                  {"win_flush*", CALL_ONE_SIDED, NULL},
                  {"win_lock*", CALL_ONE_SIDED, NULL},
                  {"win_unlock*", CALL_ONE_SIDED, NULL},
                  {"win_post", CALL_ONE_SIDED, NULL},
                  {"win_start", CALL_ONE_SIDED, NULL},
                  {"win_complete", CALL_ONE_SIDED, NULL},
                  {"win_wait", CALL_ONE_SIDED, NULL},
                  {"win_test", CALL_ONE_SIDED, NULL},

                  {"barrier", CALL_COLLECTIVE, NULL},
                  {"bcast", CALL_COLLECTIVE, count_bcast},
                  {"reduce", CALL_COLLECTIVE, count_reduce},
                  {"gather*", CALL_COLLECTIVE, count_gather},
                  {"scatter*", CALL_COLLECTIVE, count_scatter},
                  {"allreduce", CALL_COLLECTIVE, count_allreduce},
                  {"scan", CALL_COLLECTIVE, count_scan},
                  {"exscan", CALL_COLLECTIVE, count_scan},
                  {"allgather", CALL_COLLECTIVE, count_allgather},
                  {"allgatherv", CALL_COLLECTIVE, count_allgatherv},
                  {"reduce_scatter", CALL_COLLECTIVE, count_reduce_scatter},
                  {"reduce_scatter_block", CALL_COLLECTIVE, count_reduce_scatter_block},
                  {"alltoall", CALL_COLLECTIVE, count_alltoall},
                  {"alltoallv", CALL_COLLECTIVE, count_alltoallv},
                  {"alltoallw", CALL_COLLECTIVE, count_alltoallw},
                  {"neighbor_allgather*", CALL_COLLECTIVE, count_neighbours},
                  {"neighbor_alltoall", CALL_COLLECTIVE, count_neighbours},
                  {"neighbor_alltoallv", CALL_COLLECTIVE, count_neighbours_v},
                  {"neighbor_alltoallw", CALL_COLLECTIVE, count_neighbours_w},

                  {"wait", CALL_WAITING, NULL},
                  {"waitall", CALL_WAITING, NULL},
                  {"waitany", CALL_WAITING, NULL},
                  {"waitsome", CALL_WAITING, NULL},
                  {"test*", CALL_WAITING, NULL},
                  {"parrived", CALL_WAITING, NULL},

                  {"file_*", CALL_FILE, NULL}};

static const struct operation *operation_find(const char *name)
{
  for (int i = 0; i < COUNT_OF(operations); i++) {
    const size_t length = strcspn(operations[i].name, "*");
    if (!strncmp(name, operations[i].name, length) && (operations[i].name[length] || !name[length]))
      return &operations[i];
  }
  return NULL;
}

static bool cut_ending(char *name, const char *ending)
{
  char *last = strrchr(name, '_');
  if (!last || strcmp(last, ending) != 0)
    return false;
  *last = '\0';
  return true;
}

bool function_traits_find(const char *function, struct function_traits *traits)
{
  char name[64];
  (void)snprintf(name, sizeof name, "%s", strchr(function, '_') + 1);
  *name = text_lower(*name);
  traits->is_large = cut_ending(name, "_c");
  traits->is_persistent = cut_ending(name, "_init");
  const bool is_immediate = *name == 'i';
  const struct operation *operation = operation_find(name + is_immediate);
  if (!operation)
    return false;
  const bool is_blocking = !is_immediate && !traits->is_persistent;
  traits->kind =
      operation->kind == CALL_COLLECTIVE && !is_blocking ? CALL_NONBLOCKING : operation->kind;
  traits->count = operation->count;
  traits->drives_progress = strstr(name, "probe") || (is_blocking && !text_after(name, "start"));
  return true;
}
