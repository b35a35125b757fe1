#include "route/lessons.h"

#include "base/hash.h"

#include <pthread.h>
#include <string.h>

enum { LESSONS = 256 };

static struct lesson lessons[LESSONS]; /* by subject; a later one replaces an earlier */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void lessons_add(uint64_t subject, const struct contest *contest)
{
  struct lesson lesson = {.subject = subject,
                          .count = contest->count,
                          .kept = contest->kept,
                          .kept_ours = contest->kept_ours};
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

struct lesson lessons_recall(uint64_t subject, const struct contest *contest)
{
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
