/* SPDX-License-Identifier: MIT */
/*
 * Each core has a worker, which runs the program as jobs until no piece is left. A job gets the
 * frame in ra, and in a1 its quota: the most pieces that it may claim. A worker is a thread, since
 * pto_context_run() is what serves a program's traps.
 */
#include "libpto/ops/grid.h"

#include <string.h>

#include <pto/buffer.h>
#include <pto/debug.h>
#include <pto/device.h>
#include <pto/operations.h>

#include "libpto/ops/clock.h"
#include "libpto/ops/stream.h"
#include "libpto/thread.h"

#define FIRST_QUOTA      64
#define QUOTA_GROWTH     64 /* at most, from one job to the next */
#define JOBS_PER_TIMEOUT 8

/* Below sp. */
#define STACK_QUOTA (-8)
#define STACK_PIECE (-16)

#define FRAME(member) pto_reg_plus(PTO_GPR_RA, offsetof(struct pto_grid_frame, member))

struct params {
    struct pto_grid_step step;
    struct pto_tensor queued[PTO_GRID_TENSORS]; /* as they were before any graph replaced them */
};

struct team {
    struct pto_stream *stream;
    const struct step *step;
    const struct pto_grid_step *params;
    _Atomic uint64_t *claimed; /* in the frame */
    unsigned size;

    pthread_mutex_t handling; /* held while the caller's handler runs */
    atomic_bool failed;       /* whoever sets it writes `failure` */
    struct failure failure;

    struct worker {
        struct team *team;
        struct pto_context *context;
        pthread_t thread;
        struct effort effort;
    } worker[LANES_MAX];
};

/* a0 = the next piece. PE0 claims it, and GMOV is how the others can learn it. */
static void claim_together(struct pto_builder *b)
{
    pto_scalar piece = pto_reg(PTO_GPR_A0), held = pto_reg_plus(PTO_GPR_SP, STACK_PIECE);

    pto_thread_id(b, piece.gpr);
    pto_scalar_compare(b, piece.gpr, piece, PTO_EQ, pto_imm(0));
    pto_atomic(b, PTO_ATOMIC_ADD, piece.gpr, PTO_U64, FRAME(reserved), piece);
    pto_tstore(b, pto_gmov(b, pto_texpands(b, PTO_U32, 1, 1, piece), pto_imm(0)), held, pto_imm(0));
    pto_scalar_load(b, piece.gpr, PTO_U32, held);
}

void pto_grid_begin(struct pto_builder *b, unsigned pe_mask)
{
    pto_scalar a1 = pto_reg(PTO_GPR_A1), quota = pto_reg_plus(PTO_GPR_SP, STACK_QUOTA);

    pto_while_begin(b, a1, PTO_NE, pto_imm(0), NULL, 0);
    pto_scalar_store(b, PTO_U64, pto_reg_plus(a1.gpr, -1), quota);
    if (pe_mask == PTO_PE(0))
        pto_atomic(b, PTO_ATOMIC_ADD, PTO_GPR_A0, PTO_U64, FRAME(reserved), pto_imm(1));
    else
        claim_together(b);
    pto_scalar_load(b, a1.gpr, PTO_U64, FRAME(pieces));
    pto_break_if(b, pto_reg(PTO_GPR_A0), PTO_GEU, a1);
}

void pto_grid_end(struct pto_builder *b)
{
    pto_scalar_load(b, PTO_GPR_A1, PTO_U64, pto_reg_plus(PTO_GPR_SP, STACK_QUOTA));
    pto_loop_end(b, NULL, 0);
}

/* Whether a program that was built for one tensor may take the other. */
static bool can_replace(const struct pto_tensor *old, const struct pto_tensor *new)
{
    int64_t adjacent = pto_type_block_bytes(old->type);

    if (old->type != new->type || old->rank != new->rank)
        return false;
    for (unsigned i = 0; i < old->rank; i++)
        if (old->shape[i] != new->shape[i] ||
            (old->shape[i] > 1 && old->stride[i] == adjacent && new->stride[i] != adjacent))
            return false;
    return true;
}

static int plan(struct op_call *call, const void *argument)
{
    const struct params *params = argument;
    const struct pto_launch *launch = &((struct step *)call)->launch->launch;

    if (params->step.reserved)
        return op_refuse(call, "`reserved` is not zero");
    if (params->step.pieces > PTO_GRID_PIECES_MAX)
        return op_refuse(call, "it has %" PRIu64 " pieces, and the most is %d", params->step.pieces,
                         PTO_GRID_PIECES_MAX);
    if (launch->pe_mask && launch->pe_mask != PTO_PE(0) && launch->pe_mask != PTO_ALL_PES)
        return op_refuse(call, "its pieces run on PE0 or on all four PEs, not on mask %#x",
                         launch->pe_mask);
    for (unsigned i = 0; i < PTO_GRID_TENSORS; i++)
        if (call->view[i].name && !can_replace(&params->queued[i], &params->step.tensor[i]))
            return op_refuse(call,
                             "tensor %u must keep the type, the shape and the adjacent elements "
                             "that it was recorded with",
                             i);
    return program_check(launch);
}

#define TENSOR(n)                                                              \
    {                                                                          \
        "tensor[" #n "]", offsetof(struct params, step.tensor[n]), OP_OPTIONAL \
    }

static const struct op_kind kind = {
    "grid",
    OP_PARAMS(params, queued),
    plan,
    {TENSOR(0), TENSOR(1), TENSOR(2), TENSOR(3), TENSOR(4), TENSOR(5), TENSOR(6), TENSOR(7),
     TENSOR(8), TENSOR(9), TENSOR(10), TENSOR(11)},
};

int pto_stream_run_grid(struct pto_stream *stream, const struct pto_grid_step *step)
{
    struct params params;
    int error = pto_sized_read(&params.step, sizeof(params.step), step,
                               SIZE_THROUGH(struct pto_grid_step, tensor), "pto_grid_step");

    if (error)
        return error;
    if (!params.step.launch)
        return pto_fail(-EINVAL, "a grid's step needs a launch");
    params.step.struct_size = sizeof(params);
    memcpy(params.queued, params.step.tensor, sizeof(params.queued));
    return step_queue(stream, &kind, &params, NULL, params.step.launch);
}

bool grid_is_step(const struct step *step)
{
    return step->kind == &kind;
}

static void free_contexts(struct grid_cache *cache)
{
    for (unsigned i = 0; i < LANES_MAX; i++) {
        pto_context_free(cache->context[i]);
        cache->context[i] = NULL;
    }
}

void grid_cache_free(struct grid_cache *cache)
{
    free_contexts(cache);
    pto_buffer_free(cache->frame);
}

static void write_frame(struct team *team)
{
    struct pto_grid_frame *frame = pto_buffer_get_data(team->stream->grids.frame);

    *frame = (struct pto_grid_frame){.pieces = team->params->pieces};
    memcpy(frame->argument, team->params->argument, sizeof(frame->argument));
    for (unsigned i = 0; i < PTO_GRID_TENSORS; i++) {
        const struct op_view *view = &team->step->call.view[i];

        frame->tensor[i].address = view->address;
        memcpy(frame->tensor[i].shape, view->shape, sizeof(view->shape));
        memcpy(frame->tensor[i].stride, view->stride, sizeof(view->stride));
    }
    team->claimed = (_Atomic uint64_t *)frame->reserved;
}

static void cancel_all(struct team *team)
{
    atomic_store(team->claimed, team->params->pieces);
    for (unsigned i = 0; i < team->size; i++)
        pto_context_cancel(team->worker[i].context);
}

/* The first failure is the step's, and the rest follow from it. */
static void fail(struct team *team, int error)
{
    if (atomic_exchange(&team->failed, true))
        return;
    team->failure.error = error;
    snprintf(team->failure.sentence, sizeof(team->failure.sentence), "%s", pto_last_error());
    cancel_all(team);
}

static enum pto_trap_action handle_trap(struct pto_trap *trap, void *data)
{
    struct team *team = data;
    enum pto_trap_action action;

    pthread_mutex_lock(&team->handling);
    if (atomic_load(&team->failed))
        action = PTO_TRAP_DISCARD;
    else if (team->params->handler)
        action = team->params->handler(trap, team->params->data);
    else
        action = pto_trap_debug(trap) ? PTO_TRAP_DISCARD : PTO_TRAP_RESUME;
    /* Failing under the lock keeps the handler from hearing of another core's trap. */
    if (action != PTO_TRAP_RESUME)
        fail(team, pto_fail(-ENOEXEC, "%s", pto_trap_get_message(trap)));
    pthread_mutex_unlock(&team->handling);
    return action;
}

/* As many pieces as should take a part of the timeout, at the last job's pace. */
static uint64_t next_quota(const struct team *team, uint64_t quota, uint64_t run_ns)
{
    uint64_t timeout_ms = pto_device_get_info(team->stream->device)->job_timeout_ms;
    uint64_t aim_ns = MIN(timeout_ms, UINT32_MAX) * NS_PER_MS / JOBS_PER_TIMEOUT;
    uint64_t fitting = aim_ns / (run_ns / quota + 1);

    return MIN(MAX(fitting, 1), MIN(quota * QUOTA_GROWTH, PTO_GRID_PIECES_MAX));
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct team *team = worker->team;
    struct pto_launch launch = team->step->launch->launch;
    uint64_t quota = FIRST_QUOTA;

    pto_launch_set_gpr(&launch, PTO_GPR_RA, pto_buffer_get_address(team->stream->grids.frame));
    pto_context_set_trap_handler(worker->context, handle_trap, team);
    while (atomic_load(team->claimed) < team->params->pieces) {
        struct pto_result result = {sizeof(result)};
        uint64_t before = atomic_load(team->claimed);

        pto_launch_set_gpr(&launch, PTO_GPR_A1, quota);

        int error = pto_context_run(worker->context, &launch, &result);

        worker->effort.jobs++;
        worker->effort.device_ns += result.run_ns;
        if (!error && atomic_load(team->claimed) == before && before < team->params->pieces)
            error = pto_fail(-EINVAL, "the program claims no piece; see pto_grid_begin()");
        if (!error && atomic_load(&team->stream->crew.cancelled))
            error = pto_fail(-ECANCELED, "the stream was cancelled");
        if (error) {
            fail(team, error);
            break;
        }
        quota = next_quota(team, quota, result.run_ns);
    }
    return NULL;
}

/* One worker is enough to finish, so a lack of contexts is no error. */
static void hire(struct team *team)
{
    struct pto_stream *stream = team->stream;
    struct pto_context **context = stream->grids.context;
    uint64_t wanted = MIN(team->params->cores ?: LANES_MAX, team->params->pieces);

    team->worker[0] = (struct worker){team, stream->context};
    for (team->size = 1; team->size < MIN(wanted, stream->crew.size); team->size++) {
        if (!context[team->size] &&
            pto_context_new(stream->device, &stream->crew.params, &context[team->size]))
            return;
        team->worker[team->size] = (struct worker){team, context[team->size]};
    }
}

/* A cancellation misses a job that is submitted just after it, so it is repeated. */
static void join(struct team *team, pthread_t thread)
{
    for (;;) {
        const struct timespec until = clock_spec(clock_deadline(CANCEL_LATENCY_NS));

        if (pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &until) != ETIMEDOUT)
            return;
        if (atomic_load(&team->failed) || atomic_load(&team->stream->crew.cancelled))
            cancel_all(team);
    }
}

int grid_run(struct pto_stream *stream, const struct step *step, struct effort *effort)
{
    struct team team = {stream, step, (const void *)step->params,
                        .handling = PTHREAD_MUTEX_INITIALIZER};
    struct pto_buffer **frame = &stream->grids.frame;
    int error =
        *frame ? 0 : pto_buffer_new(stream->device, sizeof(struct pto_grid_frame), 0, frame);
    unsigned threads = 0;

    if (error)
        return error;
    write_frame(&team);
    hire(&team);
    while (team.size > 1 && threads < team.size &&
           !thread_start(&team.worker[threads].thread, "pto-worker", work, &team.worker[threads]))
        threads++;
    if (!threads)
        work(&team.worker[0]);
    for (unsigned i = 0; i < threads; i++)
        join(&team, team.worker[i].thread);
    for (unsigned i = 0; i < team.size; i++) {
        effort->jobs += team.worker[i].effort.jobs;
        effort->device_ns += team.worker[i].effort.device_ns;
        effort->longest_ns = MAX(effort->longest_ns, team.worker[i].effort.device_ns);
    }
    /* cancel_all() ends the claims, after which a worker may see no reason to fail. */
    if (atomic_load(&stream->crew.cancelled))
        fail(&team, pto_fail(-ECANCELED, "the stream was cancelled"));
    if (!team.failure.error)
        return 0;
    free_contexts(&stream->grids);
    return pto_fail(team.failure.error, "%s", team.failure.sentence);
}
