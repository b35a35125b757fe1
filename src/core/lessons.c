#include "core/lessons.h"

#include "base/hash.h"

#include <pthread.h>
#include <string.h>

enum { LESSONS = 256 };

static struct lesson lessons[LESSONS]; /* by subject; a later one replaces an earlier */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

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

void lessons_add(remap_comm comm, const struct call_traits *traits, const struct contest *contest)
{
  struct lesson lesson = {hash_subject(comm, traits), 0,  contest->count, contest->kept,
                          contest->kept_ours,         {0}};
  uint64_t hash = (uint64_t)contest->kept * CONTENDERS_MOST + (uint64_t)contest->kept_ours;
  for (int i = 0; i < contest->count; i++) {
    uint64_t bits = 0;
    lesson.least[i] = contest->contenders[i].least;
    memcpy(&bits, &lesson.least[i], sizeof bits);
    hash = hash_mix(hash + bits);
  }
  lesson.number = (int)(hash >> 34) + 1;
  pthread_mutex_lock(&lock);
  lessons[lesson.subject % LESSONS] = lesson;
  pthread_mutex_unlock(&lock);
}

struct lesson lessons_recall(remap_comm comm, const struct call_traits *traits,
                             const struct contest *contest)
{
  const uint64_t subject = hash_subject(comm, traits);
  pthread_mutex_lock(&lock);
  const struct lesson lesson = lessons[subject % LESSONS];
  pthread_mutex_unlock(&lock);
  return lesson.subject == subject && lesson.count == contest->count ? lesson : (struct lesson){0};
}

void lesson_apply(const struct lesson *lesson, struct contest *contest)
{
  for (int i = 0; i < contest->count; i++) {
    contest->contenders[i].least = lesson->least[i];
    contest->contenders[i].tries = lesson->least[i] > 0;
  }
  contest_keep(contest, lesson->kept, lesson->kept_ours);
}
