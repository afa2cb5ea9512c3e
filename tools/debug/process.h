/* SPDX-License-Identifier: MIT */
/* The program that `pto debug` launches itself, as a chain of jobs on a device. */
#ifndef TOOLS_DEBUG_PROCESS_H
#define TOOLS_DEBUG_PROCESS_H

#include <signal.h>

#include "tools/run/setup.h"

/* Set by Ctrl-C, and cleared before each command. */
extern volatile sig_atomic_t interrupted;

#define PROCESS_NO_LIMIT UINT64_MAX

enum process_status {
    PROCESS_NEW,
    PROCESS_PAUSED,
    PROCESS_TRAPPED,
    PROCESS_FINISHED,
    PROCESS_STOPPED, /* cancelled, timed out or failed */
};

struct process {
    struct run run;
    bool can_pause;
    void *first_bytes[RUN_ARGUMENTS]; /* of each array that is both read and written */

    enum process_status status;
    struct pto_job *job;      /* while it is paused */
    struct pto_trap *trap;    /* while it is trapped */
    struct pto_result result; /* summed over the jobs that have ended */
    uint64_t blocks;          /* committed so far, with the paused job's */
    struct pto_state *state;  /* as it stands; NULL if that cannot be read */
    struct pto_state *before; /* as it stood before the last advance */
};

/* Takes `run.options`, and returns an exit status. */
int process_open(struct process *process);
void process_close(struct process *process);

/* Ends the program if it is running, and gives the arrays their first contents again. */
void process_reset(struct process *process);

/*
 * Starts the program or lets it go on, until `blocks` more have committed, or it traps or ends, or
 * Ctrl-C is pressed. False, with a report, if the device failed or the job was stopped.
 */
bool process_advance(struct process *process, uint64_t blocks);

#endif
