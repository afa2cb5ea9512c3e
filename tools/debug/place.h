/* SPDX-License-Identifier: MIT */
/* Places in the code, as offsets: where a PE is, and where a user's words point. */
#ifndef TOOLS_DEBUG_PLACE_H
#define TOOLS_DEBUG_PLACE_H

#include "tools/debug/session.h"

/* False, silently, if no block starts at the offset. */
bool place_decode(const struct session *session, uint64_t offset, struct pto_block_info *block);

/* The block that a PE is in or before, or that it trapped in. It may be outside the code. */
uint64_t place_of_pe(const struct session *session, unsigned pe);

/* Prints "TADD at add.s:25", or as much of that as is known, with no newline. */
void place_print(const struct session *session, uint64_t offset);

struct places {
    uint64_t *offsets; /* of blocks, rising; to free() */
    size_t count;
};

/* The blocks for LINE, FILE:LINE, a label, an operation or *OFFSET. There is at least one. */
bool take_places(const struct session *session, const char **text, struct places *places);

/* Whether a user's name for a file, which may lack its folders, names this one. */
bool place_names_file(const char *name, const char *file);

#define ROUTE_MAX 8

/* What a PE runs up to its next commit: any commands that do not count as blocks, and that block.
 */
struct route {
    uint64_t offsets[ROUTE_MAX];
    size_t count;
    bool reaches_block; /* the last offset is the block's; false where that cannot be foreseen */
    uint64_t lead;      /* the instructions before that block */
};

struct route place_route(const struct session *session, unsigned pe);

#endif
