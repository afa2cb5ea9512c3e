/* SPDX-License-Identifier: MIT */
/* The commands that make the program run, and say why it stopped. */
#ifndef TOOLS_DEBUG_CONTROL_H
#define TOOLS_DEBUG_CONTROL_H

#include "tools/debug/session.h"

bool do_run(struct session *session, const char *text);
bool do_start(struct session *session, const char *text);
bool do_continue(struct session *session, const char *text);
bool do_step(struct session *session, const char *text);
bool do_kill(struct session *session, const char *text);

#endif
