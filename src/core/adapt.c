/* A trial begins with one short allreduce. That lets late ranks arrive before the clock starts, and
 * tells all of them the time of the trial before. Only calls in which all ranks wait for one
 * another have trials, so it is no new wait. */
#include "core/adapt.h"

#include "base/floating_point.h"
#include "base/hash.h"
#include "mpi/error.h"
#include "route/lessons.h"

#include <stdlib.h>
#include <string.h>

/* The allreduce gives the largest of each. The time is that of the trial before. */
enum { NEWS_NANOSECONDS, NEWS_HAS_FAILED, NEWS_LESSON, NEWS_NEGATED_LESSON, NEWS_COUNT };

static struct decision_table *find_table(remap_comm comm, const struct call_traits *traits)
{
  struct call_traits blocking = *traits;
  blocking.form = FORM_BLOCKING;
  const struct selection_key key = route_key(&comm->router, &blocking);
  return cache_find_table(&comm->cache, &key);
}

struct contest *adapt_find(remap_comm comm, const struct call_traits *traits)
{
  const struct decision_table *table = find_table(comm, traits);
  return table ? table->contests[size_class(traits->bytes)] : NULL;
}

struct selection_key adapt_key(remap_comm comm, const struct call_traits *traits,
                               const struct contest *contest, int contender)
{
  struct selection_key key = route_key(&comm->router, traits);
  key.is_contender = contender > 0;
  key.spec = key.is_contender ? contest->contenders[contender].spec : key.spec;
  return key;
}

static int prepare_contender(remap_comm comm, const struct contest *contest, int contender,
                             struct task *task)
{
  const struct selection_key key = adapt_key(comm, &task->description.traits, contest, contender);
  task->kind = key.spec.native ? TASK_NATIVE : TASK_OPERATION;
  task->reason = key.spec.native ? REASON_MEASURED : REASON_NONE;
  task->memo.is_valid = false;
  return key.spec.native ? task_prepare_native(comm, task)
                         : task_prepare_schedule(comm, &key, task);
}

static enum native_role find_native_role(remap_comm comm, const struct decision_table *table,
                                         const struct call_traits *traits)
{
  if (!route_may_try_native(&comm->router, traits))
    return NATIVE_ABSENT;
  if (selection_keeps_bits(&table->selector))
    return comm->is_reported ? NATIVE_YARDSTICK : NATIVE_ABSENT;
  return comm->router.grants & NEED_MPI_CALL ? NATIVE_PREFERRED : NATIVE_CONTENDS;
}

static int enter(remap_comm comm, const struct call_traits *traits, struct contest *contest)
{
  DEFAULT_FLOATING_POINT;
  const long long start = clock_nanoseconds();
  struct decision_table *table = find_table(comm, traits);
  const int class_index = size_class(traits->bytes);
  TRY(contest_enter(&table->list, class_index, table->best[class_index],
                    find_native_role(comm, table, traits), contest));
  comm->cache.counters.setup_ns += clock_nanoseconds() - start;
  return 0;
}

static uint64_t hash_wrapper(remap_comm comm)
{
  const struct machine *machine = &comm->machine;
  uint64_t hash = hash_mix(comm->router.grants);
  for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
    hash = hash_mix(hash + settings_fingerprint(&comm->settings, setting));
  for (int host = 0; host < machine->hosts; host++)
    hash = hash_mix(hash + hash_text(machine->host_names[host], true));
  for (int rank = 0; rank < machine->ranks; rank++)
    hash = hash_mix(hash +
                    ((uint64_t)machine->host_of[rank] << 32 | (unsigned)machine->leaf_of[rank]));
  return hash;
}

static uint64_t hash_subject(remap_comm comm, const struct call_traits *traits)
{
  const struct selection_key key = route_key(&comm->router, traits);
  const unsigned parts[] = {key.collective, key.required, key.rounded, key.shared,
                            (unsigned)size_class(traits->bytes)};
  uint64_t hash = comm->hash = comm->hash ? comm->hash : hash_wrapper(comm);
  for (int i = 0; i < COUNT_OF(parts); i++)
    hash = hash_mix(hash + parts[i]);
  return hash;
}

/* Plans the next contender that has not been tried, so that no rank does that on the clock. */
static int plan_ahead(remap_comm comm, const struct contest *contest, struct task *task)
{
  for (int i = 0; i < contest->count; i++)
    if (!contest->contenders[i].tries && i != contest->untold && contest->contenders[i].is_running)
      return prepare_contender(comm, contest, i, task);
  return 0;
}

/* Ends the look, or else agrees on the next trial. If any rank cannot plan, they measure no more.
 */
static int meet(remap_comm comm, struct contest *contest, int error, struct task *task)
{
  const struct call_traits *traits = &task->description.traits;
  const bool is_new = !contest->count;
  error = error || !is_new ? error : enter(comm, traits, contest);
  contest_look(contest);
  struct lesson lesson =
      is_new ? lessons_recall(hash_subject(comm, traits), contest) : (struct lesson){0};
  long long news[NEWS_COUNT] = {contest->untold_nanoseconds,
                                error || plan_ahead(comm, contest, task), lesson.number,
                                -lesson.number};
  TRY(progress_share_largest(&comm->endpoint, comm->size, NEWS_COUNT, news));
  DEFAULT_FLOATING_POINT;
  if (contest->untold != NO_CONTENDER)
    contest_record(contest, contest->untold, 1e-9 * (double)news[NEWS_NANOSECONDS]);
  contest->untold = NO_CONTENDER;
  if (news[NEWS_HAS_FAILED] > 0) {
    contest->count = 0;
    contest_keep(contest, 0, 0);
  } else if (news[NEWS_LESSON] > 0 && news[NEWS_LESSON] == -news[NEWS_NEGATED_LESSON]) {
    lesson_apply(&lesson, contest);
  } else if ((contest->agreed = contest_next(contest)) == NO_CONTENDER) {
    lessons_add(hash_subject(comm, traits), contest);
  }
  comm_forget_calls(comm);
  return 0;
}

static void end_trial(struct contest *contest, long long start)
{
  contest->untold_nanoseconds = clock_nanoseconds() - start;
  contest->untold = contest->agreed;
  contest->agreed = NO_CONTENDER;
}

/* The MPI library's bits may not be used, so it writes to scratch, and the call then runs as ever.
 */
static int time_yardstick(remap_comm comm, struct contest *contest, char *scratch,
                          struct task *task)
{
  int code = MPI_SUCCESS;
  TRY(prepare_contender(comm, contest, contest->agreed, task));
  TRY(task_pack(task));
  struct call call = task_native_call(task);
  if (call.sides[SEND_SIDE].buffer == MPI_IN_PLACE)
    call.sides[SEND_SIDE].buffer = call.sides[RECEIVE_SIDE].buffer;
  call.sides[RECEIVE_SIDE].buffer = scratch;
  const long long start = clock_nanoseconds();
  TRY(task_run_native(comm, &call, false, &code));
  TRY(error_from_mpi(code, "the MPI library's collective"));
  end_trial(contest, start);
  return 0;
}

/* Its pages are touched, or the MPI library would be timed with their faults. */
static int make_scratch(remap_comm comm, const struct contest *contest, const struct task *task,
                        char **scratch)
{
  const size_t bytes = task->operands[RECEIVE_SIDE].total;
  const struct contender *native = &contest->contenders[NATIVE_CONTENDER];
  if (contest->count ? !native->is_yardstick || !native->is_running
                     : !comm->is_reported || !task->description.traits.rounded)
    return 0;
  ALLOCATE(*scratch, 2 * bytes + 1); /* pairs such as MPI_DOUBLE_INT have padding */
  memset(*scratch, 1, 2 * bytes);
  return 0;
}

static int prepare_trial(remap_comm comm, struct contest *contest, struct task *task)
{
  AUTO_FREE char *scratch = NULL;
  const int error = make_scratch(comm, contest, task, &scratch);
  /* After a failure of its own, a rank may make the call again. */
  if (contest->agreed == NO_CONTENDER)
    TRY(meet(comm, contest, error, task));
  if (contest->agreed != NO_CONTENDER && contest->contenders[contest->agreed].is_yardstick)
    TRY(time_yardstick(comm, contest, scratch, task));
  if (contest->agreed == NO_CONTENDER)
    return prepare_contender(comm, contest,
                             contest->is_looking ? contest->kept_ours : contest->kept, task);
  /* Preparing counts if every call would have to do it. */
  const long long start = clock_nanoseconds();
  TRY(prepare_contender(comm, contest, contest->agreed, task));
  const bool is_once =
      task->memo.is_valid || (task->kind == TASK_NATIVE && contest->prefers_native);
  task->trial_start = is_once ? clock_nanoseconds() : start;
  task->is_trial = true;
  comm->trials++;
  return 0;
}

int adapt_prepare(remap_comm comm, struct task *task)
{
  const struct call_traits *traits = &task->description.traits;
  const enum measuring measuring = route_measuring(&comm->router, traits);
  struct contest *contest = measuring ? adapt_find(comm, traits) : NULL;
  task->is_measured = measuring == MEASURED;
  task->contest = task->is_measured ? contest : NULL;
  if (contest && task->is_measured && contest->calls_left <= 0)
    TRY(prepare_trial(comm, contest, task));
  else
    TRY(prepare_contender(comm, contest,
                          !contest            ? 0
                          : task->is_measured ? contest->kept
                                              : contest->kept_ours,
                          task));
  return 0;
}

void adapt_end_call(struct task *task)
{
  if (task->is_trial)
    end_trial(task->contest, task->trial_start);
  contest_count_call(task->contest);
}

struct contest *adapt_find_for_drop_in(remap_comm comm, const struct call_traits *traits)
{
  const enum measuring measuring = route_measuring(&comm->router, traits);
  const bool may_pass = traits->form == FORM_BLOCKING
                            ? measuring == MEASURED
                            : measuring && !traits->beyond_mpi && !traits->user_op;
  return may_pass ? adapt_find(comm, traits) : NULL;
}
