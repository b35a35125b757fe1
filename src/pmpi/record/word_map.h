/* A hash table from words to indexes or to pointers. Starts zeroed. */
#ifndef REMAP_PMPI_RECORD_WORD_MAP_H
#define REMAP_PMPI_RECORD_WORD_MAP_H

#include <stddef.h>
#include <stdint.h>

struct word_entry {
  uintptr_t key; /* 0 in a free entry */
  union {
    size_t index;
    void *pointer;
  };
};

struct word_map {
  struct word_entry *entries; /* owned */
  size_t capacity, count;     /* the capacity is a power of two, or 0 */
};

#define FOR_EACH_ENTRY(index, map)                                                                 \
  for (size_t index = 0; (index) < (map)->capacity; (index)++)                                     \
    if ((map)->entries[index].key)

static inline size_t word_map_home(const struct word_map *map, uintptr_t key)
{
  return (size_t)((uint64_t)key * 0x9e3779b97f4a7c15U >> 32) & (map->capacity - 1);
}

/* NULL if the key is absent. An entry's address holds until the map next changes. */
static inline struct word_entry *word_map_find(const struct word_map *map, uintptr_t key)
{
  if (!map->count)
    return NULL;
  for (size_t at = word_map_home(map, key); map->entries[at].key;
       at = (at + 1) & (map->capacity - 1))
    if (map->entries[at].key == key)
      return &map->entries[at];
  return NULL;
}

/* Adds a zeroed entry for a key that is absent and not 0. NULL if memory runs out. */
struct word_entry *word_map_add(struct word_map *map, uintptr_t key);
void word_map_remove(struct word_map *map, struct word_entry *entry);
void word_map_destroy(struct word_map *map);

#endif
