/* SPDX-License-Identifier: MIT */
/*
 * A program that runs one block alone. A launch can give a PE only its GPRs, so code before the
 * block loads its tiles and scalar queues from memory, and code after it stores its results.
 */
#ifndef TOOLS_REPLAY_HARNESS_H
#define TOOLS_REPLAY_HARNESS_H

#include "tools/conform/vector.h"
#include "tools/replay/culprit.h"

/* For the tiles of all four PEs. */
#define HARNESS_ROOM (1u << 20)

/*
 * Gives `vector` its PEs, code and GPRs, and regions within HARNESS_ROOM bytes from `room`. The
 * states are from before and after the block, and `address` is that of the culprit's start. On
 * failure it sets `vector->problem`.
 */
bool harness_build(const struct culprit *culprit, const struct pto_state *before,
                   const struct pto_state *after, uint64_t address, uint64_t room,
                   struct vector *vector);

#endif
