/* SPDX-License-Identifier: MIT */
/* Compares all that a job has left on the two sides, or has done so far. */
#ifndef TOOLS_REPLAY_COMPARE_H
#define TOOLS_REPLAY_COMPARE_H

#include "tools/replay/player.h"

#define NO_PE (-1)

struct difference {
    int pe;         /* whose register or tile it is, or NO_PE */
    bool in_memory; /* at `address` */
    uint64_t address;
    char what[96];
    char value[SIDES][160];
};

/* Gives the first difference, if there is one. */
bool compare_sides(const struct context *context, struct difference *difference);

/* Sets a side's value to an element, as a number and as bits. */
void difference_set_element(struct difference *difference, enum side side, unsigned dtype,
                            uint64_t bits);

#endif
