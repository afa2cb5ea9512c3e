/* SPDX-License-Identifier: MIT */
/* The block that a bisection has found, from the states on each side of it. */
#ifndef TOOLS_REPLAY_CULPRIT_H
#define TOOLS_REPLAY_CULPRIT_H

#include "tools/replay/bisect.h"

struct culprit {
    unsigned pe;
    struct pto_block_info block;
    uint8_t *code; /* all the job's */
    /* Offsets. MCOPY, MSET and frame commands run in the next block's step, and are from `start`.
     */
    uint64_t start, offset, end;
    bool after_return; /* so the registers at `start` are not those of the earlier state */
    char *text;        /* from `start` to `end`, with a line for each instruction */
};

/*
 * The player is just after the block. If that stored a tile, the difference is put in its terms.
 * Returns 0, -ENOENT if the code there is no block, or another error.
 */
int culprit_find(const struct player *player, struct finding *finding, struct culprit *culprit);
void culprit_release(struct culprit *culprit);

#endif
