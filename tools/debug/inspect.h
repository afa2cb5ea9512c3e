/* SPDX-License-Identifier: MIT */
/* The commands that show and change registers and tiles, and choose whose. */
#ifndef TOOLS_DEBUG_INSPECT_H
#define TOOLS_DEBUG_INSPECT_H

#include "tools/debug/session.h"

bool do_print(struct session *session, const char *text);
bool do_save(struct session *session, const char *text);
bool do_set(struct session *session, const char *text);
bool do_pe(struct session *session, const char *text);
bool do_job(struct session *session, const char *text);
bool do_info_tiles(struct session *session, const char *text);
bool do_info_registers(struct session *session, const char *text);
bool do_info_pes(struct session *session, const char *text);
bool do_info_jobs(struct session *session, const char *text);

/* Makes a dump's job the subject, and says where it stood. */
void inspect_job(struct session *session, size_t index);

#endif
