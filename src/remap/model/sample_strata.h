/* Stratified sampling: choosing the leaves that stand for a shell. */
#ifndef REMAP_REMAP_MODEL_SAMPLE_STRATA_H
#define REMAP_REMAP_MODEL_SAMPLE_STRATA_H

#include "remap/model/sample.h"

/* Its members are leaves, numbered from left to right. */
struct shell {
  struct span outer, inner; /* the members of the first that the second lacks */
  const uint8_t *role;      /* by member */
  int roles;
  int merged_roles; /* the first so many count as one */
  int each;         /* members to take of each role */
  bool ends;        /* the outer span's first and last members stand only for themselves */
  int path, depth;  /* the latter of the outer node */
};

/* Appends the chosen members, with their numbers as positions. */
int sample_add_shell(const struct shell *shell, struct sample *sample);

/* Appends a position that stands only for itself. */
int sample_add(int position, int path, struct sample *sample);

#endif
