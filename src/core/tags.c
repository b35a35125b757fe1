#include "core/tags.h"

#include "mpi/error.h"

enum { LEAST_TAG_BOUND = 32767 }; /* that MPI promises */

int tags_find_bound(MPI_Comm comm, int *bound)
{
  int *attribute = NULL, found = 0, has_world = 0;
  /* Open MPI tells only when asked about the world, which a program with sessions may lack. */
  TRY_MPI(PMPI_Initialized(&has_world));
  TRY_MPI(PMPI_Comm_get_attr(has_world ? MPI_COMM_WORLD : comm, MPI_TAG_UB, &attribute, &found));
  *bound = found ? *attribute : LEAST_TAG_BOUND;
  return 0;
}

int tags_init(MPI_Comm comm, struct tags *tags)
{
  int bound = 0;
  TRY(tags_find_bound(comm, &bound));
  *tags = (struct tags){.choices = (bound - BLOCKING_TAG) / PIPELINE_STAGES / 2 - 1};
  return 0;
}

static int next_tag(struct tags *tags, bool persistent)
{
  const int choice = (int)(tags->drawn[persistent]++ % tags->choices);
  return BLOCKING_TAG + (1 + choice + persistent * tags->choices) * PIPELINE_STAGES;
}

static struct progress_item *find_holder(const struct tag_claim *claim, int tag)
{
  while (claim && (claim->tag != tag || !claim->item))
    claim = claim->older;
  return claim ? claim->item : NULL;
}

struct progress_item *tags_find_predecessor(const struct tags *tags, const struct tag_claim *claim)
{
  return tags->drawn[claim->is_persistent] > tags->choices ? find_holder(claim->older, claim->tag)
                                                           : NULL;
}

/* Persistent requests may start in any order, so no two can share a tag on any rank. */
static int pass_holders(struct tags *tags, MPI_Comm comm, int *tag)
{
  for (int tries = 0; tries < tags->choices; tries++, *tag = next_tag(tags, true)) {
    MPI_Request request = MPI_REQUEST_NULL;
    int held = find_holder(tags->newest, *tag) != NULL;
    TRY_MPI(PMPI_Iallreduce(MPI_IN_PLACE, &held, 1, MPI_INT, MPI_MAX, comm, &request));
    TRY(progress_wait(1, &request, MPI_STATUSES_IGNORE));
    if (!held)
      return 0;
  }
  return FAILURE(ERROR_REQUEST,
                 "the MPI library's tags allow a wrapper %d persistent requests at a time",
                 tags->choices);
}

int tags_draw(struct tags *tags, MPI_Comm comm, bool persistent, struct progress_item *item,
              struct tag_claim *claim)
{
  const bool reused = tags->drawn[persistent] >= tags->choices;
  int tag = next_tag(tags, persistent);
  if (reused && persistent)
    TRY(pass_holders(tags, comm, &tag));
  *claim = (struct tag_claim){
      .older = tags->newest, .tag = tag, .is_persistent = persistent, .item = item};
  if (tags->newest)
    tags->newest->newer = claim;
  tags->newest = claim;
  return 0;
}

void tags_release(struct tags *tags, struct tag_claim *claim)
{
  if (!claim->tag)
    return;
  *(claim->newer ? &claim->newer->older : &tags->newest) = claim->older;
  if (claim->older)
    claim->older->newer = claim->newer;
  *claim = (struct tag_claim){0};
}
