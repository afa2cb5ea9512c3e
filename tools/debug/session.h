/* SPDX-License-Identifier: MIT */
/*
 * What is being debugged, and what the user has chosen. Throughout this folder, a function that
 * returns false or NULL for a failure has reported it, in one line.
 */
#ifndef TOOLS_DEBUG_SESSION_H
#define TOOLS_DEBUG_SESSION_H

#include <pto/pto.h>

#include "tools/commands.h"
#include "tools/debug/process.h"
#include "tools/listing.h"

#define refuse(...) (fail(__VA_ARGS__), false)

struct stop;

struct session {
    /* One of these three is the subject. */
    struct process *process;
    struct pto_dump *dump;
    struct pto_debuggee *debuggee;

    const char *path;              /* of the program's file, or NULL */
    const char *dump_path;         /* or NULL */
    struct listing listing;        /* of no code, if the program is not known */
    size_t job;                    /* of the dump */
    const struct pto_state *state; /* NULL where there is none */
    uint64_t code_address;
    struct pto_registers registers[PTO_PES]; /* the state's, with what `set` has changed */
    bool moved[PTO_PES];                     /* `set` has changed the PC */
    unsigned pe;

    struct stop *stops; /* by rising number */
    unsigned stops_made;

    bool repeating;        /* an empty line has given the last command again */
    uint64_t next_address; /* where `x` goes on */
    const char *list_file; /* with the next, where `list` goes on; NULL for the current place */
    unsigned list_line;
    bool quitting;
    int exit_status; /* that `quit` gave, or -1 */
};

void session_set_program(struct session *session, const struct pto_program *program);

/* Takes the subject's latest state, which may be NULL. */
void session_set_state(struct session *session, const struct pto_state *state);

/* Each fails where the subject lacks it. */
bool session_has_state(const struct session *session);
bool session_has_code(const struct session *session);
/* `what` needs a program that was launched here, on a device that can pause. */
bool session_can_pause(const struct session *session, const char *what);

/* An enum pto_pe_state. */
unsigned session_pe_state(const struct session *session, unsigned pe);

/* Chooses the lowest PE that trapped, or else one that has work left, unless the current one has.
 */
void session_choose_pe(struct session *session);

bool session_read(const struct session *session, uint64_t address, void *data, size_t size);

#define SESSION_PC PTO_GPRS
/* `reg` is a GPR or SESSION_PC, of the current PE. */
bool session_write_register(struct session *session, unsigned reg, uint64_t value);

#endif
