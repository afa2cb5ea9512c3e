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

static int search(struct player *player, struct finding *finding)
{
    uint64_t first = finding->agreed = player->first_block;
    enum sweep_end end = DIFFERED_LATER;
    int error = 0;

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

/*
 * Comparing all of a model's weights at every pause would take most of the time, so the search
 * first looks only at the pages that the job left changed. A store to another page, which the job
 * later put back, could have misled it, and so all memory is compared before the block at the end.
 */
int bisect(struct player *player, struct finding *finding)
{
    /* One more than the reference ran, for what follows the last block that counts. */
    uint64_t end = MIN(player->context->stop[REFERENCE].result.blocks + 1, player->limit);
    struct difference hidden;
    int error;

    finding->differed = MAX(player->first_block, end);
    player_focus(player, true);
    error = search(player, finding);
    if (error || !finding->before)
        return error;
    player_focus(player, false);
    error = player_restart_job(player) ?: job_run_to(player, finding->agreed);
    if (error || !compare_sides(player->context, &hidden))
        return error ?: job_run_to(player, finding->differed);
    finding->difference = hidden;
    finding->differed = finding->agreed;
    return search(player, finding);
}
