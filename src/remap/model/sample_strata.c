#include "remap/model/sample_strata.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

enum { ROLES_MOST = TIERS_MAX + 1 };

/* The members of one role in a shell, of which one is taken from each of `wanted` equal runs. */
struct stratum {
  int members, wanted;
  int seen, taken, next; /* `next` counts members */
  int stands_for;        /* its members, and those of the roles merged with it */
};

int sample_add(int position, int path, struct sample *sample)
{
  if (sample->count == sample->capacity)
    RESERVE(sample->items, sample->capacity, sample->count + 32);
  sample->items[sample->count++] = (struct sampled){.position = position, .path = path};
  return 0;
}

/* Not at the same place in each run, which might keep in step with the algorithm. */
static int choose_member(const struct stratum *stratum)
{
  if (stratum->taken == stratum->wanted)
    return -1;
  const int first = (int)((long long)stratum->taken * stratum->members / stratum->wanted);
  const int end = (int)((stratum->taken + 1LL) * stratum->members / stratum->wanted);
  /* A run's ends are often where the machine's nodes end, and so are not typical. */
  const int margin = stratum->wanted <= 8 ? (end - first) / 4 : 0;
  const int choices = end - first - 2 * margin;
  return first + margin + (choices > 1 ? (int)(hash_mix((uint64_t)end) % (uint64_t)choices) : 0);
}

/* The first member from `member` on that has a role other than 0, or `end`. Most have none. */
static int skip_plain(const uint8_t *role, int member, int end)
{
  for (uint64_t eight = 0; member + 8 <= end; member += 8) {
    memcpy(&eight, role + member, sizeof eight);
    if (eight)
      break;
  }
  while (member < end && !role[member])
    member++;
  return member;
}

static void count_members(const struct shell *shell, struct span run, struct stratum *strata)
{
  const int end = run.first + run.count;
  strata->members += run.count;
  for (int member = run.first; (member = skip_plain(shell->role, member, end)) < end; member++) {
    strata[shell->role[member]].members++;
    strata->members--;
  }
}

static void plan_strata(const struct shell *shell, struct stratum *strata)
{
  struct stratum *merged = NULL;
  for (int role = 0; role < shell->roles; role++) {
    struct stratum *stratum = &strata[role];
    stratum->stands_for = stratum->members;
    if (merged && role < shell->merged_roles) {
      merged->stands_for += stratum->members;
    } else if (stratum->members) {
      stratum->wanted = LESSER(stratum->members, shell->each);
      merged = stratum;
    }
    stratum->next = choose_member(stratum);
  }
}

static int take_members(const struct shell *shell, struct span run, struct stratum *strata,
                        struct sample *sample)
{
  for (int member = run.first, end = run.first + run.count; member < end; member++) {
    const int before_next = strata->next < 0 ? end : strata->next - strata->seen;
    const int plain = skip_plain(shell->role, member, LESSER(end, member + before_next)) - member;
    strata->seen += plain;
    if ((member += plain) == end)
      break;
    struct stratum *stratum = &strata[shell->role[member]];
    if (stratum->seen++ != stratum->next)
      continue;
    TRY(sample_add(member, shell->path, sample));
    stratum->taken++;
    stratum->next = choose_member(stratum);
  }
  return 0;
}

int sample_add_shell(const struct shell *shell, struct sample *sample)
{
  const int first = shell->outer.first, last = first + shell->outer.count - 1;
  const int after = shell->inner.first + shell->inner.count;
  const bool has_first = shell->ends && first < shell->inner.first;
  const bool has_last = shell->ends && last >= after;
  const struct span runs[] = {blocks(first + has_first, shell->inner.first - first - has_first),
                              blocks(after, last + 1 - after - has_last)};
  struct stratum strata[ROLES_MOST];
  memset(strata, 0, (size_t)shell->roles * sizeof *strata);
  for (int run = 0; run < COUNT_OF(runs); run++)
    count_members(shell, runs[run], strata);
  plan_strata(shell, strata);

  if (has_first)
    TRY(sample_add(first, shell->path, sample));
  size_t taken = sample->count;
  for (int run = 0; run < COUNT_OF(runs); run++)
    TRY(take_members(shell, runs[run], strata, sample));
  for (; taken < sample->count; taken++) {
    const struct stratum *stratum = &strata[shell->role[sample->items[taken].position]];
    for (int depth = LESSER(shell->depth, SAMPLE_DEPTHS - 1); depth >= 0; depth--)
      sample->items[taken].others[depth] =
          (float)((double)stratum->stands_for / stratum->taken - 1);
  }
  return has_last ? sample_add(last, shell->path, sample) : 0;
}
