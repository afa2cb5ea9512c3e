/* SPDX-License-Identifier: MIT */
/* The debugger's commands, by name. */
#ifndef TOOLS_DEBUG_COMMANDS_H
#define TOOLS_DEBUG_COMMANDS_H

#include "tools/debug/session.h"

/* Runs one line, which has no comment and no blanks at its ends. */
bool commands_run(struct session *session, const char *line);

/* Whether an empty line should give this command again. */
bool commands_repeats(const char *line);

/* A command's name, from index 0; NULL past the last. */
const char *commands_name(size_t index);

#endif
