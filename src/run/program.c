#include "run/program.h"

#include "algs/transfers.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/sorted.h"

#include <stdlib.h>
#include <string.h>

struct place {
  enum area area; /* AREA_COUNT for nowhere */
  int index;
};

/* What has happened to an interval in its latest round. */
enum { SENT = 1, WRITTEN = 2, DOOMED = 4 /* about to be written */ };

/* The blocks of an *interval* are treated alike by all of this rank's steps. Its state is all zero
 * until it is used, so that a rank pays only for what it handles. */
struct interval {
  unsigned round : 29, events : 3;
  unsigned has_moved : 1;      /* it is read where it is written, and no longer where it started */
  unsigned scratch_index : 31; /* in scratch, from 1; or 0 */
};

struct compiler {
  const struct team *team;
  const struct collective_traits *traits;
  const int *order;
  int rank;
  struct schedule schedule, direct; /* the latter is empty unless the variant relays */
  struct transfers transfers;       /* of the round at hand */
  /* From `first_kept` on: an alltoall reads each input and writes each result only once. */
  struct interval *intervals;
  int first_kept;
  int *bounds; /* by interval, with one more for the end: its first block; NULL if each has one */
  size_t bound_count;
  enum part part; /* of the blocks, that the rounds at hand move */
  bool settling;  /* the round copies blocks to where they are, or else well away from there */
  struct program *program;
  size_t message_count, piece_count, piece_capacity, owner_capacity;
};

static const struct place nowhere = {AREA_COUNT, 0};

static void compiler_destroy(struct compiler *compiler)
{
  schedule_destroy(&compiler->schedule);
  schedule_destroy(&compiler->direct);
  transfers_destroy(&compiler->transfers);
  free(compiler->intervals);
  free(compiler->bounds);
}

/* A party's buffer has a single block if each has only its own, and else one for each rank. */
static inline struct place callers_place(const struct compiler *compiler, enum area area,
                                         enum party party, int index)
{
  const struct team *team = compiler->team;
  if (index < 0 || index >= compiler->program->blocks)
    return nowhere;
  const bool by_position =
      compiler->program->pairs && (area == AREA_OUTPUT || compiler->part == PART_LONG);
  const int owner = compiler->program->vector ? 0 : by_position ? index : team_owner(team, index);
  if (!party_includes(party, compiler->schedule.position, team->root, owner))
    return nowhere;
  if (compiler->program->vector)
    return (struct place){area, index};
  return (struct place){area, party == PARTY_OWNER ? 0 : compiler->order[owner]};
}

static inline struct place first_place(const struct compiler *compiler, int index)
{
  const enum area area = compiler->team->variant.collective == BCAST ? AREA_OUTPUT : AREA_INPUT;
  return callers_place(compiler, area, compiler->traits->from, index);
}

static inline struct place result_place(const struct compiler *compiler, int index)
{
  const int first = compiler->traits->layout == LAYOUT_PAIRS ? compiler->program->blocks : 0;
  return callers_place(compiler, AREA_OUTPUT, compiler->traits->to, index - first);
}

/* Where an interval's first block is written. */
static inline struct place home_place(const struct compiler *compiler, const struct interval *state,
                                      int index)
{
  const int blocks = compiler->program->blocks;
  if (!state->scratch_index)
    return result_place(compiler, index);
  return compiler->program->vector ? (struct place){AREA_SCRATCH + index / blocks, index % blocks}
                                   : (struct place){AREA_SCRATCH, (int)state->scratch_index - 1};
}

/* A vector may have many times more blocks than a rank has steps. */
static int find_bounds(struct compiler *compiler, size_t runs)
{
  const struct schedule *schedule = &compiler->schedule;
  size_t count = 2;
  ALLOCATE(compiler->bounds, count + 2 * runs);
  int *bounds = compiler->bounds;
  bounds[1] = schedule->blocks;
  for (size_t i = 0; i < schedule->step_count; i++) {
    const struct span span = schedule->steps[i].span;
    for (int run = 0; run < span.runs; run++) {
      bounds[count++] = span.first + run * span.stride;
      bounds[count++] = span.first + run * span.stride + span.count;
    }
  }
  compiler->bound_count = sort_distinct(bounds, count);
  return 0;
}

static inline int first_block(const struct compiler *compiler, int interval)
{
  return compiler->bounds ? compiler->bounds[interval] : interval;
}

/* The interval that starts at a block. */
static inline int interval_at(const struct compiler *compiler, int index)
{
  return compiler->bounds ? sorted_index(compiler->bounds, compiler->bound_count, index) : index;
}

static int allocate_intervals(struct compiler *compiler)
{
  const struct schedule *schedule = &compiler->schedule;
  int count = schedule->blocks;
  size_t runs = 0;
  for (size_t i = 0; i < schedule->step_count; i++) {
    const struct step *step = &schedule->steps[i];
    const struct span span = step->span;
    const int end = span.first + GREATER((span.runs - 1) * span.stride, 0) + span.count;
    /* A shifting block goes round all of its kind. */
    count = GREATER(count, step->block_shift ? (int)round_up(end, schedule->blocks) : end);
    runs += (size_t)(step->block_shift ? schedule->blocks : span.runs);
  }
  if (compiler->program->vector && runs < (size_t)schedule->blocks)
    TRY(find_bounds(compiler, runs));
  compiler->first_kept =
      compiler->traits->layout == LAYOUT_PAIRS ? LESSER(2 * schedule->blocks, count) : 0;
  ALLOCATE(compiler->intervals,
           compiler->bounds ? compiler->bound_count : (size_t)(count - compiler->first_kept));
  return 0;
}

static inline struct interval *state_of(const struct compiler *compiler, int interval,
                                        struct interval *fresh)
{
  return interval < compiler->first_kept ? fresh
                                         : &compiler->intervals[interval - compiler->first_kept];
}

static int take_scratch(struct compiler *compiler, int index, struct interval *state)
{
  struct program *program = compiler->program;
  if (compiler->traits->layout == LAYOUT_ROWS) {
    if ((size_t)program->scratch_blocks == compiler->owner_capacity)
      RESERVE(program->scratch_owner, compiler->owner_capacity, program->scratch_blocks + 1);
    program->scratch_owner[program->scratch_blocks] =
        compiler->order[team_owner(compiler->team, index)];
  }
  program->scratch_blocks = program->vector
                                ? GREATER(program->scratch_blocks, index / program->blocks + 1)
                                : program->scratch_blocks + 1;
  state->scratch_index = (unsigned)program->scratch_blocks;
  return 0;
}

/* Returns the interval's events before this one in the round at hand. */
static inline unsigned note_event(const struct compiler *compiler, struct interval *state,
                                  unsigned event)
{
  const unsigned round = (unsigned)compiler->program->round_count;
  const unsigned before = state->round == round ? state->events : 0;
  state->round = round;
  state->events = before | event;
  return before;
}

static bool continues(const struct piece *last, const struct piece *next)
{
  const bool reads = next->action != RECEIVE, writes = next->action != SEND;
  return last->action == next->action && last->part == next->part &&
         (!reads ||
          (last->from_area == next->from_area && last->from + last->count == next->from)) &&
         (!writes || (last->to_area == next->to_area && last->to + last->count == next->to));
}

/* By an eighth, where doubling would waste megabytes in a large job. */
static int grow_pieces(struct compiler *compiler)
{
  const size_t wanted = compiler->piece_count + compiler->piece_count / 8 + 64;
  size_t capacity = 0;
  RESERVE(compiler->program->pieces, capacity, wanted);
  compiler->piece_capacity = capacity;
  return 0;
}

static int add_interval(struct compiler *compiler, enum action action, int interval,
                        struct message *message)
{
  struct program *program = compiler->program;
  struct interval *state = state_of(compiler, interval, &(struct interval){0});
  const int size = compiler->team->size, index = first_block(compiler, interval);
  struct place home = home_place(compiler, state, index);
  if (action != SEND && home.area == AREA_COUNT) {
    TRY(take_scratch(compiler, index, state));
    home = home_place(compiler, state, index);
  }
  const struct place now = state->has_moved ? home : first_place(compiler, index);
  const bool halved = !program->vector && program->blocks > size;
  const enum part part = halved ? (index < size ? PART_HEAD : PART_TAIL) : compiler->part;
  const struct piece piece = {.from = now.index,
                              .from_area = now.area,
                              .to = home.index,
                              .to_area = home.area,
                              .count = first_block(compiler, interval + 1) - index,
                              .action = action,
                              .part = compiler->settling && !halved ? PART_WHOLE : part};
  const unsigned before = note_event(compiler, state, action == SEND ? SENT : WRITTEN);
  if (action == SEND) {
    /* A copy is read only while the round's incoming messages take effect. */
    message->in_place &= message->peer != compiler->rank || !(before & DOOMED);
  } else {
    message->in_place &= action == RECEIVE && (compiler->settling || !(before & (SENT | WRITTEN)));
    state->has_moved = true;
  }
  if (message->pieces && continues(&program->pieces[compiler->piece_count - 1], &piece)) {
    program->pieces[compiler->piece_count - 1].count += piece.count;
    return 0;
  }
  if (compiler->piece_count == compiler->piece_capacity)
    TRY(grow_pieces(compiler));
  program->pieces[compiler->piece_count++] = piece;
  message->pieces++;
  return 0;
}

static inline int peer_in_turn(const struct compiler *compiler, const struct step *step, int turn)
{
  return wrap(step->peer + (long long)turn * step->peer_shift, compiler->team->size);
}

static int add_pieces(struct compiler *compiler, const struct step *steps,
                      const struct transfer *transfer, int turn, struct message *message)
{
  for (int i = transfer->first_step; i >= 0; i = compiler->transfers.next_step[i]) {
    const struct span span = schedule_unroll(&compiler->schedule, steps[i], turn).span;
    for (int run = 0, first = span.first; run < span.runs; run++, first += span.stride)
      for (int at = interval_at(compiler, first); first_block(compiler, at) < first + span.count;
           at++)
        TRY(add_interval(compiler, steps[i].action, at, message));
  }
  return 0;
}

static int add_message(struct compiler *compiler, const struct step *steps,
                       const struct transfer *transfer, int turn)
{
  struct program *program = compiler->program;
  const int peer = peer_in_turn(compiler, &steps[transfer->first_step], turn);
  struct message *message = &program->messages[compiler->message_count++];
  *message = (struct message){.peer = compiler->order[peer],
                              .first_piece = (int)compiler->piece_count,
                              .blocks = transfer->blocks,
                              .in_place = true,
                              .again = transfer->again};
  /* It shares the pieces of the send before it, and later its packed bytes. */
  if (transfer->again) {
    message->first_piece = message[-1].first_piece;
    message->pieces = message[-1].pieces;
    message->is_framed = message[-1].is_framed;
    message[-1].more = true;
    return 0;
  }
  TRY(add_pieces(compiler, steps, transfer, turn, message));
  message->is_framed = compiler->part == PART_SHORT && !compiler->settling;
  const bool one_run =
      !message->is_framed && (program->vector ? message->pieces : message->blocks) <= 1;
  message->may_pack =
      !(message->in_place && one_run) && (transfer->sends || message->peer != compiler->rank);
  program->packs_copies |= message->peer == compiler->rank && message->may_pack;
  return 0;
}

/* Only a copy has to know which blocks its round will write. */
static void mark_doomed(struct compiler *compiler, const struct step *steps, size_t count, int turn)
{
  bool copies = false;
  for (size_t i = 0; i < count; i++)
    copies |= peer_in_turn(compiler, &steps[i], turn) == compiler->schedule.position;
  for (size_t i = 0; copies && !compiler->settling && i < count; i++) {
    const struct span span = schedule_unroll(&compiler->schedule, steps[i], turn).span;
    for (int run = 0, first = span.first; steps[i].action != SEND && run < span.runs;
         run++, first += span.stride)
      for (int at = interval_at(compiler, first); first_block(compiler, at) < first + span.count;
           at++)
        note_event(compiler, state_of(compiler, at, &(struct interval){0}), DOOMED);
  }
}

static int add_round(struct compiler *compiler, const struct step *steps, size_t count, int turn)
{
  struct program *program = compiler->program;
  const struct transfers *transfers = &compiler->transfers;
  struct round *round = &program->rounds[program->round_count++];
  *round = (struct round){(int)compiler->message_count, transfers->sends,
                          transfers->count - transfers->sends};
  mark_doomed(compiler, steps, count, turn);
  for (int i = 0; i < transfers->count; i++)
    TRY(add_message(compiler, steps, &transfers->items[i], turn));

  int pack_used = 0;
  for (size_t i = (size_t)round->first_message; i < compiler->message_count; i++)
    pack_used += program->messages[i].may_pack ? program->messages[i].blocks : 0;
  program->packed_blocks = GREATER(program->packed_blocks, pack_used);
  program->widest_round = GREATER(program->widest_round, transfers->count);
  return 0;
}

static void count_rounds(const struct schedule *schedule, size_t *rounds, size_t *messages)
{
  for (size_t i = 0; i < schedule->step_count; i++) {
    const struct step *step = &schedule->steps[i];
    *rounds += i == 0 || step[-1].round != step->round ? (size_t)step->repeat : 0;
    *messages += (size_t)step->repeat;
  }
}

/* Makes room for a message and a piece for each turn of a step, and for two rounds of
 * settle_blocks(). */
static int allocate_rounds(struct compiler *compiler)
{
  struct program *program = compiler->program;
  size_t rounds = 2, messages = 4;
  count_rounds(&compiler->schedule, &rounds, &messages);
  count_rounds(&compiler->direct, &rounds, &messages);
  ALLOCATE(program->rounds, rounds);
  ALLOCATE(program->messages, messages);
  RESERVE(program->pieces, compiler->piece_capacity, messages);
  return 0;
}

static int add_rounds(struct compiler *compiler, const struct schedule *schedule)
{
  for (size_t first = 0, end = 0; first < schedule->step_count; first = end) {
    const int turns = schedule->steps[first].repeat;
    end = schedule_round_end(schedule, first);
    TRY(transfers_list(schedule, first, end, &compiler->transfers));
    for (int turn = 0; turn < turns; turn++)
      TRY(add_round(compiler, &schedule->steps[first], end - first, turn));
  }
  return 0;
}

/* Copies the results that are still in the input, where nothing has overwritten them. */
static int settle_blocks(struct compiler *compiler)
{
  const struct team *team = compiler->team;
  const struct collective_traits *traits = compiler->traits;
  const int me = compiler->schedule.position;
  AUTO(schedule_destroy) struct schedule copies = {.position = me};
  if (traits->layout == LAYOUT_PAIRS || team->variant.collective == BARRIER)
    return 0;
  /* In LAYOUT_ROWS, only a position's own block is both an input and a result. */
  const bool rows = traits->layout == LAYOUT_ROWS;
  const int own = team->hierarchy.block_of ? team->hierarchy.block_of[me] : me;
  schedule_round(&copies);
  for (int at = rows ? own : 0, index = 0;
       (index = first_block(compiler, at)) < compiler->program->blocks; at += rows ? team->size : 1)
    if (!compiler->intervals[at].has_moved && first_place(compiler, index).area == AREA_INPUT &&
        result_place(compiler, index).area == AREA_OUTPUT) {
      const struct span span = blocks(index, first_block(compiler, at + 1) - index);
      schedule_add(&copies, SEND, me, span);
      schedule_add(&copies, RECEIVE, me, span);
    }
  TRY(copies.error);
  compiler->settling = true;
  TRY(add_rounds(compiler, &copies));
  compiler->settling = false;
  return 0;
}

/* Joins a round of settle_blocks() and its neighbour, if one of them only sends before the other or
 * only receives after it. The copy is then made while the peers work, and not in their way. */
static void join_rounds(int rank, int first, struct program *program)
{
  struct round *round = &program->rounds[first], *next = round + 1;
  if (first < 0 || first + 1 >= program->round_count || (round->receives && next->sends))
    return;
  const struct round joined = {round->first_message, round->sends + next->sends,
                               round->receives + next->receives};
  int own = 0;
  for (int i = 0; i < joined.sends + joined.receives; i++) {
    const struct message *message = &program->messages[joined.first_message + i];
    own += message->peer == rank ? 1 + message->may_pack : 0;
  }
  if (own != 2)
    return;
  *round = joined;
  memmove(next, next + 1, (size_t)(--program->round_count - first - 1) * sizeof *next);
  program->widest_round = GREATER(program->widest_round, joined.sends + joined.receives);
}

int program_create(const struct team *team, const int *order, int rank, struct program *program)
{
  const struct collective_traits *traits = &collective_traits[team->variant.collective];
  AUTO(compiler_destroy)
  struct compiler compiler = {
      .team = team, .traits = traits, .order = order, .rank = rank, .program = program};
  const struct schedule *schedule = &compiler.schedule;
  TRY(team_schedule(team, order_position(order, rank), &compiler.schedule));
  *program = (struct program){.vector = traits->layout == LAYOUT_VECTOR,
                              .pairs = traits->layout == LAYOUT_PAIRS,
                              .blocks = schedule->blocks};
  if (variant_relays(&team->variant)) {
    compiler.part = PART_SHORT;
    TRY(team_schedule_direct(team, schedule->position, &compiler.direct));
  }
  TRY(allocate_intervals(&compiler));
  TRY(allocate_rounds(&compiler));

  /* Gathering its own block first lets a rank send it in one run with its neighbours'. */
  if (traits->from == PARTY_OWNER)
    TRY(settle_blocks(&compiler));
  const bool settled_first = program->round_count > 0;
  TRY(add_rounds(&compiler, schedule));
  compiler.part = variant_relays(&team->variant) ? PART_LONG : PART_WHOLE;
  TRY(add_rounds(&compiler, &compiler.direct));
  const int rounds = program->round_count;
  TRY(settle_blocks(&compiler));
  if (program->round_count > rounds)
    join_rounds(rank, rounds - 1, program);
  if (settled_first)
    join_rounds(rank, 0, program);
  return 0;
}

void program_destroy(struct program *program)
{
  free(program->rounds);
  free(program->messages);
  free(program->pieces);
  free(program->scratch_owner);
  *program = (struct program){0};
}
