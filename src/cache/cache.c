#include "cache/cache.h"

#include "base/floating_point.h"
#include "base/memory.h"
#include "cache/mapping.h"
#include "cache/plan.h"

#include <stdlib.h>

static void evict(struct cache *cache, struct plan **link)
{
  struct plan *plan = *link;
  *link = plan->next;
  plan_release(plan);
  cache->counters.plans--;
}

static void evict_oldest(struct cache *cache)
{
  struct plan **oldest = NULL;
  for (int bucket = 0; bucket < CACHE_BUCKETS; bucket++)
    for (struct plan **link = &cache->buckets[bucket]; *link; link = &(*link)->next)
      if (!oldest || (*link)->last_use < (*oldest)->last_use)
        oldest = link;
  if (oldest) {
    evict(cache, oldest);
    cache->counters.evictions++;
  }
}

void cache_destroy(struct cache *cache)
{
  for (int bucket = 0; bucket < CACHE_BUCKETS; bucket++)
    while (cache->buckets[bucket])
      evict(cache, &cache->buckets[bucket]);
  for (int collective = 0; collective < COLLECTIVE_COUNT; collective++)
    for (struct decision_table *decision_table = NULL;
         (decision_table = cache->decision_tables[collective]); free(decision_table)) {
      cache->decision_tables[collective] = decision_table->next;
      for (int i = 0; i < decision_table->list.count; i++) {
        cost_summary_destroy(&decision_table->mapped[i]);
        free(decision_table->given[i]);
      }
      for (int class_index = 0; class_index < SIZE_CLASSES; class_index++)
        free(decision_table->contests[class_index]);
      shortlist_destroy(&decision_table->list);
    }
  for (struct mapping *mapping = NULL; (mapping = cache->mappings); free(mapping))
    cache->mappings = mapping->next;
}

static int add_plan(struct cache *cache, struct decision_table *decision_table,
                    const struct variant *variant, int root, struct plan **bucket)
{
  const struct mapping *mapping = NULL;
  struct plan *plan = NULL;
  TRY(mapping_find(cache, &decision_table->selector, variant,
                   shortlist_summary(&decision_table->list, variant), &mapping));
  TRY(plan_create(decision_table, variant, mapping, root, &plan));
  if (cache->counters.plans >= cache->capacity)
    evict_oldest(cache);
  plan->next = *bucket;
  *bucket = plan;
  cache->counters.plans++;
  return 0;
}

static struct plan **bucket_of(struct cache *cache, const struct decision_table *decision_table,
                               int class_index, int root)
{
  const unsigned collective = decision_table->selector.key.collective;
  const unsigned candidate =
      (unsigned)(decision_table->best[class_index] - decision_table->list.candidates);
  return &cache->buckets[((unsigned)root + 37 * collective + 11 * candidate) % CACHE_BUCKETS];
}

static struct plan *find_plan(struct cache *cache, const struct decision_table *decision_table,
                              int class_index, int root)
{
  if (!decision_table || !decision_table->best[class_index])
    return NULL;
  struct plan *plan = *bucket_of(cache, decision_table, class_index, root);
  while (plan && (plan->variant != decision_table->best[class_index] || plan->root != root))
    plan = plan->next;
  return plan;
}

static int add_decision_table(struct cache *cache, const struct selection_key *key,
                              struct decision_table **added)
{
  struct decision_table *decision_table = NULL;
  ALLOCATE(decision_table, 1);
  decision_table->next = cache->decision_tables[key->collective];
  decision_table->selector =
      (struct selector){.policy = cache->policy, .machine = cache->machine, .key = *key};
  shortlist_init(&decision_table->selector, &decision_table->list);
  decision_table->fell_back =
      key->spec.algorithm && decision_table->list.candidates[0].algorithm != key->spec.algorithm;
  *added = cache->decision_tables[key->collective] = decision_table;
  return 0;
}

static int choose_variant(struct decision_table *decision_table, int class_index)
{
  TRY(shortlist_pick(&decision_table->list, class_index, &decision_table->best[class_index]));
  if (decision_table->best[class_index])
    return 0;
  /* The machine is too irregular for the algorithm that was asked for. */
  struct selector any = decision_table->selector;
  any.key.spec.algorithm = NULL;
  shortlist_destroy(&decision_table->list);
  shortlist_init(&any, &decision_table->list);
  decision_table->fell_back = true;
  TRY(shortlist_pick(&decision_table->list, class_index, &decision_table->best[class_index]));
  REQUIRE(decision_table->best[class_index], ERROR_INTERN, "no algorithm suits the machine");
  return 0;
}

static int fill_miss(struct cache *cache, const struct selection_key *key,
                     struct decision_table *decision_table, int class_index, int root,
                     struct plan **plan)
{
  DEFAULT_FLOATING_POINT;
  const double start = cache_now(cache);
  if (!decision_table)
    TRY(add_decision_table(cache, key, &decision_table));
  cache->agreed = &decision_table->agreed[class_index];
  if (!decision_table->best[class_index])
    TRY(choose_variant(decision_table, class_index));
  *plan = find_plan(cache, decision_table, class_index, root);
  if (!*plan) {
    struct plan **bucket = bucket_of(cache, decision_table, class_index, root);
    TRY(add_plan(cache, decision_table, decision_table->best[class_index], root, bucket));
    *plan = *bucket;
  }
  TRY(plan_add_class(*plan, class_index, cache->rank));
  cache->counters.setup_ns += (long long)(1e9 * (cache_now(cache) - start));
  return 0;
}

/* Moves it to the front, so that a run of like calls costs the same however many keys are known. */
struct decision_table *cache_find_table(struct cache *cache, const struct selection_key *key)
{
  struct decision_table **first = &cache->decision_tables[key->collective], *decision_table = NULL;
  for (struct decision_table **link = first; (decision_table = *link);
       link = &decision_table->next) {
    const struct selection_key *known = &decision_table->selector.key;
    if (known->required != key->required || known->shared != key->shared ||
        known->alone != key->alone || known->rounded != key->rounded ||
        known->is_contender != key->is_contender || !spec_equals(&known->spec, &key->spec))
      continue;
    if (link != first) {
      *link = decision_table->next;
      decision_table->next = *first;
      *first = decision_table;
    }
    break;
  }
  return decision_table;
}

int cache_find(struct cache *cache, const struct selection_key *key, size_t bytes, int root,
               struct dispatch *dispatch)
{
  const int class_index = size_class(bytes);
  struct decision_table *decision_table = cache_find_table(cache, key);
  struct plan *plan = find_plan(cache, decision_table, class_index, root);
  cache->agreed = NULL;
  cache->agreement_is_due = cache->agree && !key->alone && !key->is_contender &&
                            !(decision_table && decision_table->agreed[class_index]);
  if (plan && plan->classes[class_index].arrangement && !cache->agreement_is_due) {
    cache->counters.hits++;
  } else {
    cache->counters.misses++;
    TRY(fill_miss(cache, key, decision_table, class_index, root, &plan));
  }
  plan->last_use = ++cache->clock;
  *dispatch = (struct dispatch){plan, plan->classes[class_index].arrangement,
                                plan->classes[class_index].segmentation};
  return 0;
}

/* A rank that failed early meets the others where they wait for a search mapper, if they do. */
int cache_agree(struct cache *cache, int error)
{
  if (!cache->agreement_is_due)
    return error;
  cache->agreement_is_due = false;
  TRY(cache->agree(cache->context, error));
  if (cache->agreed)
    *cache->agreed = true;
  return 0;
}
