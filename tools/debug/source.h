/* SPDX-License-Identifier: MIT */
/* Showing the code: its source's lines, or else its disassembly. */
#ifndef TOOLS_DEBUG_SOURCE_H
#define TOOLS_DEBUG_SOURCE_H

#include "tools/debug/session.h"

/* One line of source for an offset, or else one instruction. */
void source_show_line(const struct session *session, uint64_t offset);

/* Says what a PE is doing and where, in one line. */
void source_show_pe(const struct session *session, unsigned pe);

/* The same for the current PE, with its line or, if it trapped, its block. */
void source_show_current(const struct session *session);

bool do_list(struct session *session, const char *text);
bool do_disassemble(struct session *session, const char *text);
bool do_where(struct session *session, const char *text);

#endif
