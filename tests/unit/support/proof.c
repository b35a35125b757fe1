#include "proof.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

/* What a block holds. Each contribution is a random word, so their sum tells which are in it and
 * how often. */
struct value {
  uint64_t sum, grouping;
  int first, end; /* the positions in it; `end` is 0 if it is empty, and -1 if they are no run */
};

struct parcel {
  int from, to, first, count, taken;
  int next; /* the next parcel for the same receiver, or -1 */
};

struct player {
  struct schedule schedule;
  size_t cursor;
  struct value *values;
  int inbox;       /* its first parcel, or -1 */
  int last_parcel; /* the one added latest */
  uint64_t *heard; /* for barriers: a bit for each position, now and after this round */
};

struct game {
  const struct team *team;
  const struct collective_traits *traits;
  struct player *players;
  int words; /* in each half of `heard` */
  struct parcel *parcels;
  struct value *cargo;
  size_t parcel_count, parcel_capacity, cargo_count, cargo_capacity;
  /* For the receiver at hand: by sender, and by step the next one from the same sender. */
  int *parcel_from, *first_step, *next_step;
  size_t step_capacity;
  struct proof proof;
};

#define EXPECT(condition, why)                                                                     \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      game->proof.fault = why;                                                                     \
      return 1;                                                                                    \
    }                                                                                              \
  } while (0)

static uint64_t mix(uint64_t x)
{
  x = (x + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9U;
  return x ^ x >> 32;
}

/* Products keep the expected sums cheap: the sum over positions is one more product. */
static uint64_t word(int index)
{
  return mix((uint64_t)index) | 1;
}

static struct value contribution(int position, int index)
{
  return (struct value){word(position) * word(~index), word(position), position, position + 1};
}

static struct value combine(struct value left, struct value right)
{
  return (struct value){left.sum + right.sum, mix(3 * left.grouping + mix(right.grouping)),
                        left.first, left.end == right.first && right.end > 0 ? right.end : -1};
}

static int deal(struct game *game, int position, void (*tamper)(struct schedule *))
{
  struct player *player = &game->players[position];
  const struct schedule *schedule = &player->schedule;
  TRY(team_schedule(game->team, position, &player->schedule));
  if (tamper)
    tamper(&player->schedule);
  EXPECT(schedule->rounds == game->players[0].schedule.rounds &&
             schedule->blocks == game->players[0].schedule.blocks,
         "positions count rounds or blocks differently");
  int used = 2 * schedule->blocks;
  for (size_t i = 0; i < schedule->step_count; i++) {
    const struct step *step = &schedule->steps[i];
    EXPECT(step->peer >= 0 && step->peer < schedule->size, "no such peer");
    EXPECT(step->round >= 0 && step->round + step->repeat <= schedule->rounds, "no such round");
    if (step->span.count)
      used = GREATER(used, 1 + span_block(step->span, span_length(step->span) - 1));
  }
  ALLOCATE(player->values, used);
  ALLOCATE(player->heard, 2 * game->words);
  player->heard[position / 64] = player->heard[game->words + position / 64] = 1ULL << position % 64;
  player->inbox = -1;
  for (int index = 0; index < schedule->blocks; index++)
    if (party_includes(game->traits->from, position, game->team->root,
                       team_owner(game->team, index)))
      player->values[index] = contribution(position, index);
  return 0;
}

/* The end of the player's steps for this round, which start at its cursor. */
static size_t steps_end(const struct player *player, int round)
{
  const struct schedule *schedule = &player->schedule;
  if (player->cursor == schedule->step_count || schedule->steps[player->cursor].round > round)
    return player->cursor;
  return schedule_round_end(schedule, player->cursor);
}

static struct step step_now(const struct player *player, size_t index, int round)
{
  const struct step step = player->schedule.steps[index];
  return schedule_unroll(&player->schedule, step, round - step.round);
}

static int send_parcel(struct game *game, int from, struct step step)
{
  const struct player *sender = &game->players[from];
  struct player *receiver = &game->players[step.peer];
  const int count = span_length(step.span), index = (int)game->parcel_count++;
  RESERVE(game->parcels, game->parcel_capacity, game->parcel_count);
  RESERVE(game->cargo, game->cargo_capacity, game->cargo_count + (size_t)count);
  game->parcels[index] = (struct parcel){from, step.peer, (int)game->cargo_count, count, 0, -1};
  *(receiver->inbox < 0 ? &receiver->inbox : &game->parcels[receiver->last_parcel].next) = index;
  receiver->last_parcel = index;
  for (int i = 0; i < count; i++) {
    game->cargo[game->cargo_count] = sender->values[span_block(step.span, i)];
    EXPECT(game->cargo[game->cargo_count++].end, "an empty block is sent");
  }
  return 0;
}

/* Takes the next block of the message from `peer`, whose parcels follow one another. */
static const struct value *take(struct game *game, int peer)
{
  for (int *index = &game->parcel_from[peer]; *index >= 0 && game->parcels[*index].from == peer;
       *index = game->parcels[*index].next) {
    struct parcel *parcel = &game->parcels[*index];
    if (parcel->taken < parcel->count)
      return &game->cargo[parcel->first + parcel->taken++];
  }
  return NULL;
}

static int apply_step(struct game *game, int position, struct step step)
{
  EXPECT(step.action == RECEIVE || game->traits->reduces, "blocks are combined without an op");
  EXPECT(game->team->variant.collective != BCAST || position != game->team->root,
         "the root's buffer is written");
  for (int i = 0; i < span_length(step.span); i++) {
    struct value *mine = &game->players[position].values[span_block(step.span, i)];
    const struct value *incoming = take(game, step.peer);
    EXPECT(incoming, "a message is too short");
    EXPECT(step.action == RECEIVE || mine->end, "an empty block is combined");
    if (step.action == RECEIVE)
      *mine = *incoming;
    else
      *mine = step.action == APPEND ? combine(*mine, *incoming) : combine(*incoming, *mine);
  }
  return 0;
}

/* Applies the whole message that step `first` begins, as the executor does. */
static int receive_message(struct game *game, int position, int first, int round)
{
  const struct player *player = &game->players[position];
  const int peer = step_now(player, (size_t)first, round).peer;
  int index = game->parcel_from[peer];
  EXPECT(index >= 0, "a receive has no send");
  for (int i = first; i >= 0; i = game->next_step[i])
    TRY(apply_step(game, position, step_now(player, (size_t)i, round)));
  EXPECT(!take(game, peer), "a message is too long");
  for (; index >= 0 && game->parcels[index].from == peer; index = game->parcels[index].next)
    game->parcels[index].to = -1;
  for (int i = 0; i < game->words; i++)
    player->heard[game->words + i] |= game->players[peer].heard[i];
  return 0;
}

static int receive_all(struct game *game, int position, int round)
{
  struct player *player = &game->players[position];
  const size_t end = steps_end(player, round);
  RESERVE(game->next_step, game->step_capacity, end);
  for (size_t i = player->cursor; i < end; i++) {
    const int peer = step_now(player, i, round).peer;
    game->parcel_from[peer] = game->first_step[peer] = -1;
  }
  for (size_t i = end; i-- > player->cursor;)
    if (player->schedule.steps[i].action != SEND) {
      const int peer = step_now(player, i, round).peer;
      game->next_step[i] = game->first_step[peer];
      game->first_step[peer] = (int)i;
    }
  for (int index = player->inbox, from = -1; index >= 0; index = game->parcels[index].next)
    if (game->parcels[index].from != from) {
      from = game->parcels[index].from;
      game->parcel_from[from] = index;
    }
  for (size_t i = player->cursor; i < end; i++)
    if (game->first_step[step_now(player, i, round).peer] == (int)i)
      TRY(receive_message(game, position, (int)i, round));
  player->inbox = -1;
  const struct step *steps = player->schedule.steps;
  if (end > player->cursor && round + 1 == steps[end - 1].round + steps[end - 1].repeat)
    player->cursor = end;
  return 0;
}

static int play_round(struct game *game, int round)
{
  game->parcel_count = game->cargo_count = 0;
  for (int position = 0; position < game->team->size; position++) {
    const struct player *player = &game->players[position];
    for (size_t i = player->cursor, end = steps_end(player, round); i < end; i++)
      if (player->schedule.steps[i].action == SEND)
        TRY(send_parcel(game, position, step_now(player, i, round)));
  }
  for (int position = 0; position < game->team->size; position++)
    TRY(receive_all(game, position, round));
  for (size_t i = 0; i < game->parcel_count; i++)
    EXPECT(game->parcels[i].to < 0, "a send has no receive, so it could block for ever");
  for (int position = 0; game->team->variant.collective == BARRIER && position < game->team->size;
       position++)
    memcpy(game->players[position].heard, game->players[position].heard + game->words,
           game->words * sizeof(uint64_t));
  return 0;
}

/* The positions whose contributions a result must have, each exactly once. */
static struct span expected_operands(const struct game *game, int position, int index)
{
  const enum collective collective = game->team->variant.collective;
  if (collective == SCAN || collective == EXSCAN)
    return blocks(0, position + (collective == SCAN));
  if (game->traits->reduces)
    return blocks(0, game->team->size);
  return block(game->traits->from == PARTY_ROOT ? game->team->root : team_owner(game->team, index));
}

static int check_results(struct game *game, int position, const uint64_t *sum_below,
                         struct value *seen)
{
  const struct player *player = &game->players[position];
  const bool pairs = game->traits->layout == LAYOUT_PAIRS;
  const int *block_of = game->team->hierarchy.block_of;
  const int own_input = block_of ? block_of[position] : position;
  EXPECT(player->cursor == player->schedule.step_count, "steps are out of order");
  if (game->team->variant.collective == BARRIER) {
    for (int other = 0; other < game->team->size; other++)
      EXPECT(player->heard[other / 64] >> other % 64 & 1, "a position can leave too early");
    return 0;
  }
  for (int index = 0; index < player->schedule.blocks; index++) {
    if (!party_includes(game->traits->to, position, game->team->root,
                        team_owner(game->team, index)))
      continue;
    const struct span operands = pairs ? block(index) : expected_operands(game, position, index);
    const struct value value = player->values[pairs ? game->team->size + index : index];
    const int end = operands.first + operands.count;
    EXPECT(value.sum ==
               (sum_below[end] - sum_below[operands.first]) * word(~(pairs ? own_input : index)),
           "a contribution is missing or repeated");
    game->proof.in_order &= value.first == operands.first && value.end == end;
    if (operands.count < game->team->size)
      continue;
    EXPECT(!seen[index].end || seen[index].grouping == value.grouping,
           "positions would get different bits");
    seen[index] = value;
    game->proof.one_grouping &= !game->proof.grouping || game->proof.grouping == value.grouping;
    game->proof.grouping = value.grouping;
  }
  return 0;
}

static int play(struct game *game, void (*tamper)(struct schedule *))
{
  const int size = game->team->size;
  AUTO_FREE uint64_t *sum_below = NULL;
  AUTO_FREE struct value *seen = NULL;
  ALLOCATE(game->players, size);
  ALLOCATE(game->parcel_from, size);
  ALLOCATE(game->first_step, size);
  ALLOCATE(sum_below, size + 1);
  for (int position = 0; position < size; position++) {
    TRY(deal(game, position, tamper));
    sum_below[position + 1] = sum_below[position] + word(position);
  }
  for (int round = 0; round < game->players[0].schedule.rounds; round++)
    TRY(play_round(game, round));
  ALLOCATE(seen, game->players[0].schedule.blocks);
  for (int position = 0; position < size; position++)
    TRY(check_results(game, position, sum_below, seen));
  return 0;
}

struct proof proof_play(const struct team *team, void (*tamper)(struct schedule *schedule))
{
  struct game game = {.team = team,
                      .traits = &collective_traits[team->variant.collective],
                      .words = DIVIDE_UP(team->size, 64),
                      .proof = {.in_order = true, .one_grouping = true}};
  if (play(&game, tamper) && !game.proof.fault)
    game.proof.fault = error_message();
  for (int position = 0; game.players && position < team->size; position++) {
    schedule_destroy(&game.players[position].schedule);
    free(game.players[position].values);
    free(game.players[position].heard);
  }
  free(game.players);
  free(game.parcels);
  free(game.cargo);
  free(game.parcel_from);
  free(game.first_step);
  free(game.next_step);
  return game.proof;
}
