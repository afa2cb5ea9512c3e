/* SPDX-License-Identifier: MIT */
/*
 * A difference can be overwritten, so sides that agree at a pause may have differed before it. The
 * search does not rest on that: it keeps a pause at which all state and memory agree and a later
 * one at which they do not, until one block lies between them. That block had equal inputs and gave
 * unequal results.
 */
#include "tools/replay/bisect.h"

#include <sys/param.h>

/* A job only runs forwards, so each run pauses this often, and not just half way. */
#define PAUSES 16
/* The last run steps through this many blocks, to find a difference that the others passed by. */
#define STEPS 128

enum sweep_end {
    DIFFERED_AT_ONCE,
    DIFFERED_LATER,
    AGREED
};

/* Runs the job again, and compares after `from` blocks and then after every `stride`. */
static int sweep(struct player *player, uint64_t from, uint64_t stride, struct finding *finding,
                 enum sweep_end *end)
{
    int error = player_restart_job(player);

    *end = DIFFERED_AT_ONCE;
    for (uint64_t at = from; !error && !(error = job_run_to(player, at));) {
        struct stop *stop = &player->context->stop[REFERENCE];
        struct difference difference;

        if (compare_sides(player->context, &difference)) {
            finding->difference = difference;
            finding->differed = at;
            break;
        }
        if (stop->result.outcome != PTO_JOB_PAUSED || stop->result.blocks >= finding->differed) {
            *end = AGREED;
            break;
        }
        *end = DIFFERED_LATER;
        pto_state_free(finding->before);
        finding->before = stop->state;
        stop->state = NULL;
        finding->agreed = stop->result.blocks;
        at = MIN(finding->agreed + stride, finding->differed);
    }
    return error;
}

int bisect(struct player *player, struct finding *finding)
{
    uint64_t first = finding->agreed = player->first_block;
    enum sweep_end end = DIFFERED_LATER;
    int error = 0;

    /* One more than the reference ran, for what follows the last block that counts. */
    finding->differed =
        MAX(first, MIN(player->context->stop[REFERENCE].result.blocks + 1, player->limit));
    while (!error && end != AGREED && finding->differed > first) {
        uint64_t span = finding->differed - finding->agreed;

        if (span > STEPS) {
            error = sweep(player, finding->agreed, howmany(span, PAUSES), finding, &end);
        } else {
            error = sweep(player, finding->differed - MIN(STEPS, finding->differed - first), 1,
                          finding, &end);
            if (!error && end == DIFFERED_LATER)
                return 0;
        }
        if (end == DIFFERED_AT_ONCE)
            finding->agreed = first;
    }
    pto_state_free(finding->before);
    finding->before = NULL;
    return error;
}
