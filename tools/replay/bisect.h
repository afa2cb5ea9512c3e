/* SPDX-License-Identifier: MIT */
/* Narrows a job that differs down to one block. */
#ifndef TOOLS_REPLAY_BISECT_H
#define TOOLS_REPLAY_BISECT_H

#include "tools/replay/compare.h"

struct finding {
    struct difference difference; /* the earliest that has been seen */
    uint64_t agreed, differed;    /* counts of blocks, at which the sides last did each */
    /* The reference's state at `agreed`, if one block took the sides from there to differing. */
    struct pto_state *before;
};

/*
 * Takes a player whose job has just differed, as `finding->difference` says. With `before` set, it
 * leaves the player just after the block. Without, the difference did not come again.
 */
int bisect(struct player *player, struct finding *finding);

#endif
