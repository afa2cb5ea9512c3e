/* SPDX-License-Identifier: MIT */
/* Breakpoints, watchpoints and the catchpoint. While there is any, a program runs block by block.
 */
#ifndef TOOLS_DEBUG_STOPS_H
#define TOOLS_DEBUG_STOPS_H

#include "tools/debug/place.h"

/* What one PE did in the last advance. */
struct motion {
    struct pto_registers before;
    struct route route; /* that lay ahead of it */
    bool ran;           /* some of that */
    bool committed;     /* the block at its end */
    bool arrived;       /* at a new place: it has committed, or has just been launched */
};

bool stops_any(const struct session *session);

/* Has the watchpoints note what memory holds now. */
void stops_arm(struct session *session);

/* Reports each stop that the advance has hit, and then chooses its PE and returns true. */
bool stops_check(struct session *session, const struct motion motions[PTO_PES]);

void stops_free(struct session *session);

bool do_break(struct session *session, const char *text);
bool do_tbreak(struct session *session, const char *text);
bool do_watch(struct session *session, const char *text);
bool do_catch(struct session *session, const char *text);
bool do_delete(struct session *session, const char *text);
bool do_disable(struct session *session, const char *text);
bool do_enable(struct session *session, const char *text);
bool do_info_breakpoints(struct session *session, const char *text);

#endif
