/* SPDX-License-Identifier: MIT */
/* Whether a block has made a NaN or an infinity, and has not just passed one on. */
#ifndef TOOLS_DEBUG_NAN_H
#define TOOLS_DEBUG_NAN_H

#include "tools/debug/session.h"

#define NAN_TEXT_MAX 96

/*
 * The block at `offset` has just committed on a PE that had the registers `before`. If it made one,
 * `text` gets words such as "inf in T#1[3, 5]".
 */
bool nan_find(const struct session *session, unsigned pe, uint64_t offset,
              const struct pto_registers *before, char text[NAN_TEXT_MAX]);

#endif
