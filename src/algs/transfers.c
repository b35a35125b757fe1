#include "algs/transfers.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static inline int *find_entry(const struct transfers *transfers, int peer, bool sends)
{
  /* Knuth's multiplicative hashing, which spreads peers of any stride. */
  const uint32_t hash = (2U * (uint32_t)peer + sends) * 2654435761U;
  const uint32_t mask = (1U << transfers->table_bits) - 1;
  for (uint32_t at = hash >> (32 - transfers->table_bits);; at++) {
    int *entry = &transfers->table[at & mask];
    if (!*entry ||
        (transfers->items[*entry - 1].peer == peer && transfers->items[*entry - 1].sends == sends))
      return entry;
  }
}

/* While the list grows, a transfer's steps form a cycle and `first_step` is the latest of them. */
static void gather_steps(const struct step *steps, int count, bool sends, struct transfers *list)
{
  for (int i = 0; i < count; i++) {
    const struct step *step = &steps[i];
    if ((step->action == SEND) != sends)
      continue;
    int *entry = find_entry(list, step->peer, sends);
    if (!*entry) {
      list->items[list->count] =
          (struct transfer){step->peer, i, span_length(step->span), sends, step->span.runs > 1, 0};
      list->next_step[i] = i;
      *entry = ++list->count;
      continue;
    }
    struct transfer *transfer = &list->items[*entry - 1];
    const struct span latest = steps[transfer->first_step].span;
    transfer->scattered |= step->span.runs > 1 || step->span.first != latest.first + latest.count;
    transfer->blocks += span_length(step->span);
    list->next_step[i] = list->next_step[transfer->first_step];
    list->next_step[transfer->first_step] = i;
    transfer->first_step = i;
  }
}

static bool have_same_blocks(const struct step *steps, const int *next_step, int a, int b)
{
  while (a >= 0 && b >= 0 && !memcmp(&steps[a].span, &steps[b].span, sizeof steps->span) &&
         steps[a].block_shift == steps[b].block_shift) {
    a = next_step[a];
    b = next_step[b];
  }
  return a < 0 && b < 0;
}

int transfers_list(const struct schedule *schedule, size_t first, size_t end,
                   struct transfers *transfers)
{
  const struct step *steps = schedule->steps + first;
  const size_t count = end - first;
  transfers->table_bits = floor_log2(count + count / 2) + 1;
  if (count > transfers->capacity || count > transfers->step_capacity ||
      (size_t)1 << transfers->table_bits > transfers->table_capacity) {
    RESERVE(transfers->items, transfers->capacity, count);
    RESERVE(transfers->next_step, transfers->step_capacity, count);
    RESERVE(transfers->table, transfers->table_capacity, (size_t)1 << transfers->table_bits);
  }
  memset(transfers->table, 0, sizeof *transfers->table << transfers->table_bits);
  transfers->count = 0;
  gather_steps(steps, (int)count, true, transfers);
  transfers->sends = transfers->count;
  gather_steps(steps, (int)count, false, transfers);

  struct transfer *items = transfers->items;
  for (int i = 0; i < transfers->count; i++) {
    const int last = items[i].first_step;
    items[i].first_step = transfers->next_step[last];
    transfers->next_step[last] = -1;
  }
  transfers->send_shift = transfers->sends ? steps[items->first_step].peer_shift : 0;
  /* A peer that shifts may be this position in a later turn. */
  for (int i = 1; !transfers->send_shift && i < transfers->sends; i++)
    items[i].again =
        items[i].blocks && items[i].peer != schedule->position &&
        items[i - 1].peer != schedule->position &&
        have_same_blocks(steps, transfers->next_step, items[i - 1].first_step, items[i].first_step);
  return 0;
}

void transfers_destroy(struct transfers *transfers)
{
  free(transfers->items);
  free(transfers->next_step);
  free(transfers->table);
  *transfers = (struct transfers){0};
}
