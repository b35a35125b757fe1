/* Putting a machine together. A *draft* is a struct machine that has hosts, hardware, switches and
 * each rank's place, but no tree yet. After a failure it can only be destroyed. */
#ifndef REMAP_TOPO_DRAFT_H
#define REMAP_TOPO_DRAFT_H

#include "topo/host/hardware.h"
#include "topo/machine.h"

enum { MACHINE_MAX_RANKS = 1 << 24, SWITCH_MAX_HEIGHT = LEVEL_COUNT - LEVEL_SWITCH - 1 };

int draft_check_ranks(int ranks);

/* Makes room, in a zeroed machine or one that has only hardware. Bindings exist if hardware does.
 * Hosts start nameless, off the root, and made of the first hardware. */
int draft_create(int ranks, int hosts, struct machine *draft);

/* Adds zeroed hardware at the end, which *hardware points to until the next addition. */
int draft_add_hardware(struct machine *draft, struct hardware **hardware);

/* Replaces the switches by `count` nameless ones. */
int draft_create_switches(int count, struct machine *draft);

/* Sets *name to a copy of `text` that is one word: blanks and control characters become '_'. */
int draft_copy_name(const char *text, char **name);

/* Makes old rank ranks[i] the new rank i, or keeps the first `count` if `ranks` is NULL. Then
 * drops the hosts without ranks, and numbers the others by their lowest ranks. */
int draft_keep_ranks(struct machine *draft, int count, const int *ranks);

/* Lets the settings overrule what has been learnt of the links. */
void draft_apply_settings(const struct settings *settings, struct machine *draft);

/* Adds the tree and the notes on the placement. The hosts must be numbered as above. Unless
 * NDEBUG is defined, checks the result with machine_is_valid(). */
int draft_finish(struct machine *draft);

/* Replaces a note. */
int draft_note(struct machine *draft, enum note note, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The part of draft_finish() that tells of loose bindings, shared cores and uneven hosts. */
int draft_note_placement(struct machine *machine);

#endif
