/* SPDX-License-Identifier: MIT */
/* All that a program can have changed: registers, tiles, the Shared bank, queues and memory. */
#ifndef TESTS_CORE_SNAPSHOT_H
#define TESTS_CORE_SNAPSHOT_H

#include "tests/core/rig.h"

/* Where each PE stands is left out: its PC, its open block, its cycle count and its trap. */
struct snapshot {
    size_t size;
    uint8_t *bytes;
};

struct snapshot snapshot_take(const struct rig *rig);
/* Frees the snapshot. */
bool snapshot_matches(struct snapshot snapshot, const struct rig *rig);

#endif
