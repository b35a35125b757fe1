/* The table of communicators, and the steps that fill and empty it. */
#include "generator.h"

enum { ENTRIES = 12 };

static struct communicator table[ENTRIES];

static struct {
  struct communicator *entry; /* NULL unless one is pending */
  MPI_Comm comm;
  MPI_Request request;
} idup;

void communicator_set(struct communicator *entry, MPI_Comm comm)
{
  *entry = (struct communicator){.in_use = true, .comm = comm};
  if (comm == MPI_COMM_NULL)
    return;
  MUST(MPI_Comm_rank(comm, &entry->rank));
  MUST(MPI_Comm_size(comm, &entry->size));
}

struct communicator *communicator_draw(uint64_t *random, const struct communicator *unwanted)
{
  struct communicator *candidates[ENTRIES];
  int count = 0;
  for (struct communicator *entry = table; entry < table + ENTRIES; entry++)
    if (entry->in_use && entry != unwanted)
      candidates[count++] = entry;
  return count ? candidates[random_below(random, count)] : NULL;
}

void communicators_complete_idup(void)
{
  if (!idup.entry)
    return;
  watchdog_note("completing an earlier MPI_Comm_idup");
  MUST(MPI_Wait(&idup.request, MPI_STATUS_IGNORE));
  communicator_set(idup.entry, idup.comm);
  idup.entry = NULL;
}

struct communicator *communicator_find_unused(void)
{
  communicators_complete_idup();
  for (struct communicator *entry = table; entry < table + ENTRIES; entry++)
    if (!entry->in_use)
      return entry;
  return NULL;
}

static void communicator_free(struct communicator *entry)
{
  watchdog_note("freeing entry %d", (int)(entry - table));
  if (entry->in_use && entry->comm != MPI_COMM_NULL)
    MUST(MPI_Comm_free(&entry->comm));
  entry->in_use = false;
}

void communicators_begin(void)
{
  MUST(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)); /* the others inherit it */
  communicator_set(table, MPI_COMM_WORLD);
}

void communicators_end(void)
{
  communicators_complete_idup();
  for (struct communicator *entry = table + 1; entry < table + ENTRIES; entry++)
    communicator_free(entry);
}

static void create_without(const struct communicator *parent, int left_out, MPI_Comm *comm)
{
  MPI_Group all = MPI_GROUP_NULL, rest = MPI_GROUP_NULL;
  MUST(MPI_Comm_group(parent->comm, &all));
  MUST(MPI_Group_excl(all, parent->size > 1, &left_out, &rest));
  MUST(MPI_Comm_create(parent->comm, rest, comm));
  MUST(MPI_Group_free(&rest));
  MUST(MPI_Group_free(&all));
}

static MPI_Comm derive(const struct communicator *parent, uint64_t random)
{
  MPI_Comm comm = MPI_COMM_NULL;
  int dimensions[2] = {0};
  const int way = random_below(&random, 5), periods[2] = {true, false};
  watchdog_note("creating a communicator in way %d", way);
  if (way == 0) {
    MUST(MPI_Comm_dup(parent->comm, &comm));
  } else if (way <= 2) {
    MUST(MPI_Comm_split(parent->comm, random_own(random, way), random_own(~random, 100), &comm));
  } else if (way == 3) {
    create_without(parent, random_below(&random, parent->size), &comm);
  } else {
    MUST(MPI_Dims_create(parent->size, 2, dimensions));
    MUST(MPI_Cart_create(parent->comm, 2, dimensions, periods, random_below(&random, 2), &comm));
  }
  return comm;
}

void step_create(uint64_t random)
{
  struct communicator *entry = communicator_find_unused();
  const struct communicator *parent =
      random_below(&random, 2) ? table : communicator_draw(&random, NULL);
  if (entry)
    communicator_set(entry, parent->comm == MPI_COMM_NULL ? parent->comm : derive(parent, random));
}

/* Some ranks start it before a collective on another communicator, and some after. */
void step_idup(uint64_t random)
{
  struct communicator *entry = communicator_find_unused();
  const struct communicator *parent = communicator_draw(&random, NULL);
  const struct communicator *other = communicator_draw(&random, parent);
  const bool starts_first = random_own(random, 2);
  if (!entry)
    return;
  if (other && !starts_first)
    collectives_run(other, random);
  idup.entry = entry;
  idup.comm = MPI_COMM_NULL;
  idup.request = MPI_REQUEST_NULL;
  if (parent->comm != MPI_COMM_NULL)
    MUST(MPI_Comm_idup(parent->comm, &idup.comm, &idup.request));
  if (other && starts_first)
    collectives_run(other, random);
}

void step_free(uint64_t random)
{
  communicators_complete_idup();
  struct communicator *entry = communicator_draw(&random, table);
  if (!entry)
    return;
  pending_complete_all();
  communicator_free(entry);
}

/* Several are pending at once, with a sum started after each. MPI libraries bear that as long as
 * nothing drives their progress in between. */
void step_idups(uint64_t random)
{
  enum { COPIES_MOST = 6 };
  MPI_Comm copies[COPIES_MOST];
  MPI_Request requests[COPIES_MOST][2];
  double sums[COPIES_MOST];
  communicators_complete_idup();
  pending_complete_all();
  const struct communicator *parent = communicator_draw(&random, NULL);
  const int count = parent->comm == MPI_COMM_NULL ? 0 : 1 + random_below(&random, COPIES_MOST);
  for (int i = 0; i < count; i++) {
    sums[i] = i;
    MUST(MPI_Comm_idup(parent->comm, &copies[i], &requests[i][0]));
    MUST(MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_DOUBLE, MPI_SUM, parent->comm,
                        &requests[i][1]));
  }
  MUST(MPI_Waitall(2 * count, *requests, MPI_STATUSES_IGNORE));
  for (int i = 0; i < count; i++) {
    struct communicator copy;
    REQUIRE(sums[i] == i * parent->size, "sum %d is %g", i, sums[i]);
    communicator_set(&copy, copies[i]);
    collectives_run(&copy, random_mix(random, (uint64_t)i));
    MUST(MPI_Comm_free(&copies[i]));
  }
}
