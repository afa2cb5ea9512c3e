/* SPDX-License-Identifier: MIT */
/* Runs one captured job on both sides, to its end or to a count of blocks. */
#include <errno.h>
#include <sys/param.h>

#include "tools/replay/player.h"

/*
 * Run alone, a job may do the work that it shared with other cores, or wait for ever for the host.
 * So one that ended in the capture is stopped after its blocks for each core, and so many more.
 */
#define BLOCKS_SPARE (UINT64_C(1) << 16)
/* The limit of one whose end the capture lacks. */
#define BLOCKS_UNKNOWN (UINT64_C(1) << 24)

void context_reset(struct context *context)
{
    for (enum side side = 0; side < SIDES; side++) {
        pto_context_free(context->open[side]);
        pto_job_free(context->job[side]);
        pto_state_free(context->stop[side].state);
        context->open[side] = NULL;
        context->job[side] = NULL;
        context->stop[side] = (struct stop){0};
    }
}

/* Pinned, so that each run of a job meets the same units of a board. */
static int open_context(const struct player *player, enum side side)
{
    struct context *context = player->context;
    const struct pto_context_params params = {
        .struct_size = sizeof(params),
        .flags = PTO_CONTEXT_PIN_CORE | (player->can_pause[side] ? PTO_CONTEXT_LONG_RUNNING : 0),
        .core = side == TESTED ? player->core : 0,
    };

    return pto_context_new(context->device->open[side], &params, &context->open[side]);
}

/* Abandons the trapped or paused job that a launch takes the place of. */
static int make_idle(struct context *context, enum side side)
{
    uint32_t outcome = context->stop[side].result.outcome;
    struct pto_trap *trap = NULL;
    int error = 0;

    if (outcome == PTO_JOB_TRAPPED)
        error = pto_context_get_trap(context->open[side], &trap) ?: pto_trap_discard(trap);
    else if (outcome == PTO_JOB_PAUSED && !(error = pto_context_cancel(context->open[side])))
        pto_job_wait(context->job[side], PTO_FOREVER);
    pto_trap_free(trap);
    return error;
}

static int launch(const struct player *player, enum side side, uint64_t blocks,
                  struct pto_job **job)
{
    struct context *context = player->context;
    struct pto_launch ours = *player->event->launch;

    if (player->can_pause[side]) {
        ours.flags |= PTO_LAUNCH_PAUSE;
        ours.pause_after = blocks;
    }
    return make_idle(context, side) ?: pto_context_submit(context->open[side], &ours, job);
}

/* The changes go to `trap` or, if that is NULL, to `job`. */
static int write_registers(const struct pto_capture_event *event, struct pto_trap *trap,
                           struct pto_job *job)
{
    int error = 0;

    for (unsigned i = 0; i < PTO_PES * PTO_GPRS && !error; i++) {
        unsigned pe = i / PTO_GPRS, gpr = i % PTO_GPRS;
        uint64_t value = event->values[pe][gpr];

        if (!(event->written[pe] >> gpr & 1))
            continue;
        if (trap)
            error = gpr ? pto_trap_set_gpr(trap, pe, gpr, value) : pto_trap_set_pc(trap, pe, value);
        else
            error = gpr ? pto_job_set_gpr(job, pe, gpr, value) : pto_job_set_pc(job, pe, value);
    }
    return error;
}

static int resume(const struct player *player, enum side side, uint64_t blocks,
                  struct pto_job **job)
{
    struct pto_trap *trap = NULL;
    int error = pto_context_get_trap(player->context->open[side], &trap)
                    ?: write_registers(player->event, trap, NULL);

    if (!error)
        error = player->can_pause[side] ? pto_trap_resume_and_pause(trap, blocks, job)
                                        : pto_trap_resume(trap, job);
    pto_trap_free(trap);
    return error;
}

static int go_on(const struct context *context, enum side side, uint64_t blocks)
{
    uint64_t done = context->stop[side].result.blocks;

    return pto_job_continue(context->job[side], PTO_CONTINUE_PAUSE, blocks - MIN(blocks, done));
}

static int begin(const struct player *player, enum side side, uint64_t blocks)
{
    const struct pto_capture_event *event = player->event;
    struct context *context = player->context;
    /* A core that only one side has would make a far block trap on the other. */
    int route = event->route < (int)player->cores ? event->route : PTO_ROUTE_NEXT;
    struct pto_job *job;
    int error;

    if (event->type == PTO_CAPTURE_CONTINUE)
        return write_registers(event, NULL, context->job[side]) ?: go_on(context, side, blocks);
    error = (context->open[side] ? 0 : open_context(player, side))
                ?: pto_context_set_route(context->open[side], route)
                ?: (event->launch ? launch : resume)(player, side, blocks, &job);
    if (error)
        return error;
    pto_job_free(context->job[side]);
    context->job[side] = job;
    context->stop[side].result = (struct pto_result){sizeof(struct pto_result)};
    return 0;
}

/* A long-running job has no timeout, so it is paused after each one to see whether it gets on. */
static int await_pause(struct context *context, enum side side, uint64_t blocks)
{
    const struct pto_device_info *info = pto_device_get_info(context->device->open[side]);
    uint64_t timeout_ns = info->job_timeout_ms * 1000000;
    struct pto_result *result = &context->stop[side].result;
    struct pto_job *job = context->job[side];
    int error = 0;

    while (!error) {
        const struct pto_result before = *result;

        if (pto_job_wait_pause(job, (int64_t)timeout_ns) == -ETIME && !pto_job_pause(job))
            pto_job_wait_pause(job, PTO_FOREVER);
        error = pto_job_get_result(job, result);
        if (error || result->outcome != PTO_JOB_PAUSED || result->blocks >= blocks)
            break;
        if (result->blocks == before.blocks && result->run_ns - before.run_ns > timeout_ns / 2) {
            result->outcome = PTO_JOB_PENDING;
            break;
        }
        error = go_on(context, side, blocks);
    }
    return error;
}

static int run_side(struct player *player, enum side side, uint64_t blocks)
{
    struct context *context = player->context;
    struct stop *stop = &context->stop[side];
    int error = player->begun ? go_on(context, side, blocks) : begin(player, side, blocks);

    if (error)
        return error;
    pto_state_free(stop->state);
    stop->state = NULL;
    if (player->can_pause[side]) {
        error = await_pause(context, side, blocks);
    } else {
        pto_job_wait_pause(context->job[side], PTO_FOREVER);
        error = pto_job_get_result(context->job[side], &stop->result);
    }
    if (error)
        return error;
    if (stop->result.outcome == PTO_JOB_DONE || stop->result.outcome == PTO_JOB_TRAPPED ||
        stop->result.outcome == PTO_JOB_PAUSED)
        return pto_context_read_state(context->open[side], &stop->state);
    return pto_device_check(context->device->open[side]);
}

int job_run_to(struct player *player, uint64_t blocks)
{
    int error = run_side(player, REFERENCE, blocks) ?: run_side(player, TESTED, blocks);

    player->begun = true;
    return error;
}

static uint64_t limit_of(const struct player *player)
{
    const struct pto_capture_event *event = player->event;

    switch (event->outcome) {
    case PTO_JOB_DONE:
    case PTO_JOB_TRAPPED:
        return MIN(event->blocks, INT64_MAX / player->cores) * player->cores + BLOCKS_SPARE;
    case PTO_JOB_PAUSED:
        return player->can_pause[TESTED] ? event->blocks : MAX(event->blocks, BLOCKS_UNKNOWN);
    case PTO_JOB_CANCELLED:
    case PTO_JOB_TIMED_OUT:
        return event->blocks;
    default:
        return BLOCKS_UNKNOWN;
    }
}

static bool has_shared(const struct pto_state *state)
{
    for (unsigned shared = 0; state && shared < PTO_SHARED_REGISTERS; shared++) {
        if (pto_state_get_shared(state, 0, shared))
            return true;
    }
    return false;
}

bool job_ran_in_capture(const struct pto_capture_event *event)
{
    return event->outcome != PTO_JOB_CANCELLED || event->blocks;
}

/* A trap or a pause that the host brought about in the capture may not have come here. */
static bool can_begin(const struct player *player)
{
    const struct pto_capture_event *event = player->event;
    uint32_t outcome = player->context->stop[REFERENCE].result.outcome;

    if (!job_ran_in_capture(event))
        return false;
    return event->launch ||
           outcome == (event->type == PTO_CAPTURE_RESUME ? PTO_JOB_TRAPPED : PTO_JOB_PAUSED);
}

int job_play(struct player *player, bool *played)
{
    const struct pto_capture_event *event = player->event;
    struct context *context = player->context;
    const struct stop *reference = &context->stop[REFERENCE];
    int error;

    *played = can_begin(player);
    if (!*played)
        return 0;
    if (event->launch &&
        (event->launch->flags & PTO_LAUNCH_CLEAR_SHARED || !has_shared(reference->state)))
        context->origin = event->job;
    player->first_block = event->type == PTO_CAPTURE_CONTINUE ? reference->result.blocks : 0;
    player->limit = limit_of(player);

    /* The reference goes first, to spare a board a job that it could only time out. */
    error = run_side(player, REFERENCE, player->limit);
    *played = reference->state &&
              (reference->result.outcome != PTO_JOB_PAUSED || player->can_pause[TESTED]);
    if (!error && *played)
        error = run_side(player, TESTED, player->limit);
    else
        context_reset(context);
    player->begun = true;
    return error;
}
