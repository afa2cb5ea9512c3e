/* SPDX-License-Identifier: MIT */
#include "libpto/ops/crew.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include <pto/buffer.h>
#include <pto/device.h>

#include "libpto/ops/clock.h"
#include "libpto/ops/view.h"

#define SHEET_LEAST (1u << 16)
#define LANES_BYTES (LANES_MAX * sizeof(struct sheet_lane))

/* Less work than this for each core costs more to hand over than it saves. */
#define LANE_COST_LEAST (UINT64_C(1) << 22)
#define COST_MAX        (UINT64_C(1) << 48)
/* Fuel for each millisecond of the timeout. Even with no host to help, most cores use it in time.
 */
#define FUEL_PER_MS (INT64_C(1) << 19)
/* A job ends by its second tick, or at the first checkpoint after it. */
#define TICKS_PER_TIMEOUT 8

/* Stages that one launch can run: all those that need a feature map need the same one. */
struct batch {
    struct crew *crew;
    struct effort *effort;
    const struct pto_feature_map *feature_map;
    unsigned lanes;
    int64_t allowance;

    struct pto_buffer *sheet;
    size_t unfinished, end; /* offsets of headers */
};

/* A position in a list of steps. */
struct cursor {
    struct step *step;
    struct stage *stage;
};

static struct cursor first_stage(struct step *step)
{
    while (step && STAILQ_EMPTY(&step->stages))
        step = STAILQ_NEXT(step, link);
    return (struct cursor){step, step ? STAILQ_FIRST(&step->stages) : NULL};
}

static struct cursor next_stage(struct cursor at)
{
    at.stage = STAILQ_NEXT(at.stage, link);
    return at.stage ? at : first_stage(STAILQ_NEXT(at.step, link));
}

static void *on_sheet(const struct batch *batch, size_t offset)
{
    return (char *)pto_buffer_get_data(batch->sheet) + offset;
}

static struct sheet_lane *shared_lane(const struct batch *batch, const struct lane *lane)
{
    return (struct sheet_lane *)on_sheet(batch, 0) + (lane - batch->crew->lane);
}

static void drop_job(struct lane *lane)
{
    if (lane->fd >= 0)
        close(lane->fd);
    pto_job_free(lane->job);
    *lane = (struct lane){lane->context, .fd = -1};
}

/* Freeing a context deals with it whether it is busy, parked or lost. */
static void dismiss(struct lane *lane)
{
    pto_context_free(lane->context);
    lane->context = NULL;
    drop_job(lane);
}

int crew_init(struct crew *crew, struct pto_device *device, unsigned cores, int priority)
{
    unsigned present = pto_device_get_info(device)->cores;

    crew->device = device;
    crew->params =
        (struct pto_context_params){sizeof(crew->params), PTO_CONTEXT_PRIVATE_TRAPS, priority};
    crew->size = MIN(MIN(cores ?: present, present), LANES_MAX);
    for (unsigned i = 0; i < LANES_MAX; i++)
        crew->lane[i].fd = -1;
    return pto_context_new(device, &crew->params, &crew->lane[0].context)
               ?: pto_buffer_new(device, SHEET_LEAST, 0, &crew->sheet[0]);
}

void crew_fini(struct crew *crew)
{
    for (unsigned i = 0; i < crew->size; i++)
        dismiss(&crew->lane[i]);
    for (unsigned i = 0; i <= crew->size; i++)
        pto_buffer_free(crew->sheet[i]);
    library_free(&crew->library);
}

static bool is_held(const struct crew *crew, const struct pto_buffer *sheet)
{
    for (unsigned i = 0; i < crew->size; i++)
        if (sheet && crew->lane[i].sheet == sheet)
            return true;
    return false;
}

static int choose_sheet(struct batch *batch, size_t size)
{
    struct pto_buffer **sheet = batch->crew->sheet, *larger;

    while (is_held(batch->crew, *sheet))
        sheet++;
    if (!*sheet || pto_buffer_get_size(*sheet) < size) {
        int error = pto_buffer_new(batch->crew->device, MAX(2 * size, SHEET_LEAST), 0, &larger);

        if (error)
            return error;
        pto_buffer_free(*sheet);
        *sheet = larger;
    }
    batch->sheet = *sheet;
    return 0;
}

static size_t size_on_sheet(const struct stage *stage)
{
    return sizeof(struct sheet_header) + roundup(stage->size, SHEET_ALIGNMENT);
}

static bool take_feature_map(struct batch *batch, const struct pto_feature_map *map)
{
    if (map->struct_size && !batch->feature_map)
        batch->feature_map = map;
    return !map->struct_size || !memcmp(map, batch->feature_map, sizeof(*map));
}

/* Takes stages from `at` on, and moves it past them. */
static int gather(struct batch *batch, struct cursor *at)
{
    uint64_t shared_cost = 0, widest = 1;
    int error = library_open(&batch->crew->library);

    batch->unfinished = batch->end = LANES_BYTES;
    for (; at->stage && !error && take_feature_map(batch, &at->stage->feature_map);
         *at = next_stage(*at)) {
        struct stage *stage = at->stage;

        stage->offset = batch->end;
        stage->cost = MIN(stage->cost, COST_MAX);
        batch->end += size_on_sheet(stage);
        widest = MAX(widest, stage->pieces);
        shared_cost = MIN(shared_cost + (wide)stage->cost * (stage->pieces - 1), COST_MAX);
        error = library_link(&batch->crew->library, stage->routine);
    }
    batch->lanes = MIN(MIN(batch->crew->size, widest), shared_cost / LANE_COST_LEAST + 1);
    return error ?: library_close(&batch->crew->library)
                 ?: choose_sheet(batch, batch->end + sizeof(struct sheet_header));
}

static void write_sheet(struct batch *batch, struct cursor at, const struct stage *end)
{
    memset(on_sheet(batch, 0), 0, LANES_BYTES);
    for (; at.stage != end; at = next_stage(at)) {
        struct sheet_header *header = on_sheet(batch, at.stage->offset);

        *header = (struct sheet_header){.pieces = at.stage->pieces,
                                        .credit = -(int64_t)at.stage->cost,
                                        .entry = at.stage->routine->entry,
                                        .size = size_on_sheet(at.stage)};
        memcpy(header + 1, at.stage->arguments, at.stage->size);
    }
    memset(on_sheet(batch, batch->end), 0, sizeof(struct sheet_header));
}

static bool is_finished(struct batch *batch, struct cursor *at)
{
    while (batch->unfinished != batch->end) {
        const struct sheet_header *header = on_sheet(batch, batch->unfinished);

        if (atomic_load(&header->finished) != at->stage->pieces)
            return false;
        batch->unfinished += size_on_sheet(at->stage);
        *at = next_stage(*at);
    }
    return true;
}

static int start_job(struct batch *batch, struct lane *lane)
{
    struct crew *crew = batch->crew;
    uint64_t address = pto_buffer_get_address(batch->sheet);
    struct pto_launch launch = {sizeof(launch), crew->library.program,
                                .feature_map = batch->feature_map};

    launch.gpr[0][PTO_GPR_RA] = address + batch->unfinished;
    launch.gpr[0][PTO_GPR_A1] = address + (lane - crew->lane) * sizeof(struct sheet_lane);
    launch.gpr[0][PTO_GPR_A2] = batch->allowance;

    int error = lane->context ? 0 : pto_context_new(crew->device, &crew->params, &lane->context);

    error = error ?: pto_context_submit(lane->context, &launch, &lane->job);
    if (error)
        return error;
    lane->sheet = batch->sheet;
    batch->effort->jobs++;
    return 0;
}

static unsigned jobs_at_work(const struct batch *batch)
{
    unsigned count = 0;

    for (unsigned i = 0; i < batch->crew->size; i++)
        count += batch->crew->lane[i].sheet == batch->sheet;
    return count;
}

/* One job is enough to finish, so only the lack of any is an error. */
static int start_jobs(struct batch *batch)
{
    for (unsigned i = 0; i < batch->crew->size && jobs_at_work(batch) < batch->lanes; i++) {
        struct lane *lane = &batch->crew->lane[i];
        int error = lane->job ? 0 : start_job(batch, lane);

        if (error) {
            dismiss(lane);
            batch->lanes = jobs_at_work(batch);
            return batch->lanes ? 0 : error;
        }
    }
    return 0;
}

/* Returns when some job may have ended, or after `timeout_ns`. */
static int await_any(struct crew *crew, int64_t timeout_ns)
{
    const struct timespec timeout = clock_spec(timeout_ns);
    struct pollfd fds[LANES_MAX];
    struct lane *busy[LANES_MAX];
    unsigned count = 0;

    for (unsigned i = 0; i < crew->size; i++)
        if (crew->lane[i].job)
            busy[count++] = &crew->lane[i];
    if (count == 1) {
        pto_job_wait(busy[0]->job, timeout_ns);
        return 0;
    }
    for (unsigned i = 0; i < count; i++) {
        int error = busy[i]->fd < 0 ? pto_job_export(busy[i]->job, &busy[i]->fd) : 0;

        if (error)
            return error;
        fds[i] = (struct pollfd){busy[i]->fd, POLLIN};
    }
    if (ppoll(fds, count, &timeout, NULL) < 0 && errno != EINTR)
        return pto_fail_errno("wait for a stream's jobs");
    return 0;
}

/* The operand that an address lies in, or else NULL. */
static const char *operand_at(const struct op_call *call, uint64_t address)
{
    for (unsigned i = 0; i < OP_OPERANDS_MAX; i++) {
        if (!call->view[i].name)
            continue;

        struct span span = view_span(&call->view[i]);

        if (address - (uint64_t)span.start < (uint64_t)(span.end - span.start))
            return call->view[i].name;
    }
    return NULL;
}

static int explain_trap(const struct op_call *call, const struct sheet_lane *shared,
                        const struct pto_trap *trap)
{
    const struct pto_trap_record *record = pto_trap_get_first(trap);
    const char *operand = operand_at(call, record->first_unreachable);

    if (record->kind == PTO_TRAP_ASSERT && shared->operand < OP_OPERANDS_MAX)
        return pto_fail(-ERANGE, "%s holds %" PRId64 ", and must be at least 0 and below %" PRId64,
                        call->view[shared->operand].name ?: "an index", shared->index,
                        shared->limit);
    if (record->kind == PTO_TRAP_DATA_PAGE && operand)
        return pto_fail(-ENOEXEC, "%s is out of reach: %s", operand, pto_trap_get_message(trap));
    return pto_fail(-ENOEXEC, "%s", pto_trap_get_message(trap));
}

/* A trap at a checkpoint goes on as a new job. Any other is the failure of `step`. */
static int handle_trap(struct batch *batch, struct lane *lane, const struct step *step)
{
    struct pto_trap *trap;
    int error = pto_context_get_trap(lane->context, &trap);

    if (error)
        return error;
    if (pto_trap_get_first(trap)->kind == PTO_TRAP_POST_COMMIT) {
        lane->sheet = batch->sheet;
        batch->effort->jobs++;
        error = pto_trap_resume(trap, &lane->job);
    } else {
        error = explain_trap(&step->call, shared_lane(batch, lane), trap);
    }
    pto_trap_free(trap);
    return error;
}

/* Deals with a lane's job if it has ended. `at` is the first unfinished stage. */
static int collect(struct batch *batch, struct lane *lane, struct cursor *at)
{
    struct pto_result result = {sizeof(result)};
    bool ours = batch->sheet && lane->sheet == batch->sheet;
    int error = lane->job ? pto_job_wait(lane->job, 0) : -ETIME;

    if (error == -ETIME)
        return 0;
    if (!error && !pto_job_get_result(lane->job, &result))
        batch->effort->longest_ns = MAX(batch->effort->longest_ns, ours ? result.run_ns : 0);
    batch->effort->device_ns += result.run_ns;
    drop_job(lane);
    if (error && (!ours || is_finished(batch, at))) {
        dismiss(lane);
        return 0;
    }
    return error == -ENOEXEC ? handle_trap(batch, lane, at->step) : error;
}

static int collect_all(struct batch *batch, struct cursor *at)
{
    int error = 0;

    for (unsigned i = 0; i < batch->crew->size && !error; i++)
        error = collect(batch, &batch->crew->lane[i], at);
    return error;
}

/* Runs what is on the sheet. `at` follows the first unfinished stage. */
static int supervise(struct batch *batch, struct cursor *at)
{
    struct crew *crew = batch->crew;
    int64_t timeout_ms =
        (int64_t)MIN(pto_device_get_info(crew->device)->job_timeout_ms, UINT32_MAX);
    int64_t period = timeout_ms * NS_PER_MS / TICKS_PER_TIMEOUT, tick = clock_now() + period;
    int error = 0;

    batch->allowance = timeout_ms * FUEL_PER_MS;
    while (!error && !is_finished(batch, at)) {
        int64_t now = clock_now();

        if (atomic_load(&crew->cancelled))
            return pto_fail(-ECANCELED, "the stream was cancelled");
        if (now >= tick) {
            for (unsigned i = 0; i < crew->size; i++)
                if (crew->lane[i].sheet == batch->sheet)
                    atomic_fetch_sub(&shared_lane(batch, &crew->lane[i])->fuel, batch->allowance);
            tick = now + period;
        }
        error = start_jobs(batch) ?: await_any(crew, MIN(tick - now, CANCEL_LATENCY_NS))
                                  ?: collect_all(batch, at);
    }
    return error;
}

static int run_batch(struct crew *crew, struct cursor *at, struct effort *effort)
{
    struct batch batch = {crew, effort};
    struct cursor end = *at;
    int error = collect_all(&batch, at) ?: gather(&batch, &end);

    if (error)
        return error;
    write_sheet(&batch, *at, end.stage);
    return supervise(&batch, at);
}

int crew_run(struct crew *crew, struct step_list *steps, struct effort *effort)
{
    for (struct cursor at = first_stage(STAILQ_FIRST(steps)); at.stage;) {
        int error = run_batch(crew, &at, effort);
        char sentence[PTO_ERROR_MAX];

        if (!error)
            continue;
        snprintf(sentence, sizeof(sentence), "%s", pto_last_error());
        for (unsigned i = 0; i < crew->size; i++)
            dismiss(&crew->lane[i]);
        pto_set_error("%s", sentence);
        for (struct step *step = STAILQ_FIRST(steps); step != at.step;
             step = STAILQ_NEXT(step, link))
            effort->before_failure++;
        return step_blame(at.step, error);
    }
    return 0;
}
