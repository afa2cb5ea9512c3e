/* SPDX-License-Identifier: MIT */
/*
 * Plays a capture on two devices side by side. Every job starts from the captured memory on both,
 * so no job's results reach another, but through its context's state. A function that gives an int
 * returns 0 or an error of libpto.
 */
#ifndef TOOLS_REPLAY_PLAYER_H
#define TOOLS_REPLAY_PLAYER_H

#include <sys/queue.h>

#include <pto/pto.h>

enum side {
    TESTED,
    REFERENCE,
    SIDES
};

struct placement {
    LIST_ENTRY(placement) link;
    struct pto_mapping mapping;
};

struct memory {
    LIST_ENTRY(memory) link;
    LIST_HEAD(, placement) placements;
    struct pto_buffer *buffer[SIDES];
    size_t size;
    uint8_t *captured;
    bool *focus; /* for each page, whether it is compared; NULL if all are */
};

struct device {
    struct pto_device *open[SIDES];
    LIST_HEAD(, memory) memories;
};

/* Where one side's job stands. */
struct stop {
    struct pto_result result; /* PTO_JOB_PENDING if it is stuck inside one block */
    struct pto_state *state;  /* NULL if the context was lost, or is stuck */
};

struct context {
    struct device *device;
    struct pto_context *open[SIDES]; /* NULL until a job needs them */
    struct pto_job *job[SIDES];
    struct stop stop[SIDES];
    uint64_t origin; /* the earliest job that the context's state depends on */
    /* Of the latest launch. */
    uint64_t code_address, code_size;
    struct pto_program *program;
    struct pto_feature_map feature_map;
};

struct player {
    const char *name[SIDES]; /* for pto_device_open() */
    unsigned core;           /* of the tested device */
    bool can_pause[SIDES];
    unsigned cores; /* that both have */

    struct pto_capture *capture;
    struct object *objects;
    const struct pto_capture_event *event; /* the latest */
    struct context *context;               /* of the current job, which is `event` */
    uint64_t first_block;                  /* the job's count of blocks at its start */
    uint64_t limit;                        /* and the count at which it is stopped */
    bool begun;
};

/* player.c */

/* Goes on from a job on which the sides agreed. Plays up to the next job, and leaves it to be run.
 * -ENODATA at the end. */
int player_next_job(struct player *player);
/* Goes back to the start of the current job. */
int player_restart_job(struct player *player);
/* Frees all that the capture made, and goes back to its start. */
void player_rewind(struct player *player);
/* Has only the pages compared that the job has changed on either side; or, with false, all again.
 */
void player_focus(struct player *player, bool narrow);

/* job.c */

/* False for a job that was refused, or cancelled before its first block. */
bool job_ran_in_capture(const struct pto_capture_event *event);
/* Runs the current job as far as its limit. `*played` is false if it cannot be compared. */
int job_play(struct player *player, bool *played);
/* Runs it, or lets it go on, until it has committed so many blocks. It must be playable. */
int job_run_to(struct player *player, uint64_t blocks);
/* Drops a context's jobs and its state. */
void context_reset(struct context *context);

#endif
