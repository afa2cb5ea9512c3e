/* SPDX-License-Identifier: MIT */
/* Where commands come from: the command line, scripts, and the user. */
#ifndef TOOLS_DEBUG_PROMPT_H
#define TOOLS_DEBUG_PROMPT_H

#include "tools/debug/session.h"

/* Runs a line as people write it: it may be empty, or have blanks and a comment. */
bool prompt_run_line(struct session *session, const char *line);

/* Runs a file's lines, up to the first that fails. */
bool prompt_run_script(struct session *session, const char *path);
bool do_source(struct session *session, const char *text);

/* Takes commands from standard input, until `quit` or its end. */
void prompt_converse(struct session *session);

#endif
