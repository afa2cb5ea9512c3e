/* SPDX-License-Identifier: MIT */
/* Makes a conformance vector of the block that a bisection has found. */
#ifndef TOOLS_REPLAY_ISOLATE_H
#define TOOLS_REPLAY_ISOLATE_H

#include "tools/conform/vector.h"
#include "tools/replay/culprit.h"

/*
 * Takes a player that is just after the block, and a zeroed vector. `*repeats` says whether the
 * tested device fails the vector. On failure it sets `vector->problem`.
 */
bool isolate(struct player *player, const struct finding *finding, const struct culprit *culprit,
             struct vector *vector, bool *repeats);

#endif
