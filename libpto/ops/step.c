/* SPDX-License-Identifier: MIT */
/* From an operation's parameters to its stages. */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include <pto/buffer.h>
#include <pto/device.h>

#include "libpto/ops/stream.h"
#include "libpto/ops/view.h"

#define SCRATCH_LEAST  (UINT64_C(1) << 16)
#define TILES_IN_HANDS 64

struct step *step_new(struct pto_stream *stream, enum step_type type, const struct op_kind *kind)
{
    struct step *step = calloc(1, sizeof(*step) + (kind ? kind->params_size : 0));

    if (!step)
        return NULL;
    step->call.name = kind ? kind->name : "wait for an event";
    step->type = type;
    step->stream = stream;
    step->kind = kind;
    memcpy(step->label, stream->label, sizeof(step->label));
    STAILQ_INIT(&step->stages);
    return step;
}

void step_free(struct step *step)
{
    for (struct stage *stage = STAILQ_FIRST(&step->stages), *next; stage; stage = next) {
        next = STAILQ_NEXT(stage, link);
        free(stage);
    }
    if (step->launch)
        pto_program_unref(step->launch->launch.program);
    pto_event_free(step->event);
    free(step->launch);
    free(step);
}

void steps_free(struct step_list *steps)
{
    for (struct step *step = STAILQ_FIRST(steps), *next; step; step = next) {
        next = STAILQ_NEXT(step, link);
        step_free(step);
    }
    STAILQ_INIT(steps);
}

int step_blame(const struct step *step, int error)
{
    if (step->alias)
        return pto_fail(error, "%s: %s", step->alias->name, pto_last_error());
    return pto_fail(error, "step %" PRIu64 " (%s%s%s): %s", step->number, step->call.name,
                    *step->label ? ", " : "", step->label, pto_last_error());
}

struct pto_tensor *step_tensor(struct step *step, unsigned index)
{
    return (struct pto_tensor *)((char *)step->params + step->kind->operand[index].offset);
}

int step_resolve(struct step *step, unsigned index)
{
    const struct op_operand *operand = &step->kind->operand[index];
    const char *name = (step->alias ? step->alias->operand[index] : NULL) ?: operand->name;
    const struct pto_tensor *tensor = step_tensor(step, index);

    step->call.view[index] = (struct op_view){.shape = {1, 1, 1, 1}};
    if (tensor_is_absent(tensor))
        return operand->flags & OP_OPTIONAL ? 0 : op_refuse(&step->call, "%s is missing", name);
    if ((tensor->type & PTO_PACKED) && pto_type_name(tensor->type) &&
        !(operand->flags & OP_MAY_BE_PACKED))
        return op_refuse(&step->call, "%s is %s, which only pto_repack() and a product's b take",
                         name, pto_type_name(tensor->type));
    return view_resolve(&step->call, step->stream->device, name, tensor, &step->call.view[index]);
}

int step_plan(struct step *step)
{
    struct op_call checked = step->call;
    fenv_t callers;

    step->epoch = step->stream->epoch;
    /* The caller's rounding mode and flags neither matter nor change. */
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);

    int error = step->kind->plan(&step->call, step->params);

    fesetenv(&callers);
    /* A plan may change the views, and a graph or a page fault needs them as they were. */
    memcpy(step->call.view, checked.view, sizeof(checked.view));
    if (step->alias)
        step->call.name = step->alias->name;
    return error ?: view_check_overlaps(&step->call, step->kind);
}

int step_copy_plan(struct step *step, const struct step *planned)
{
    for (const struct stage *stage = STAILQ_FIRST(&planned->stages); stage;
         stage = STAILQ_NEXT(stage, link)) {
        struct stage *copy = malloc(sizeof(*stage) + stage->size);

        if (!copy)
            return pto_fail_memory();
        memcpy(copy, stage, sizeof(*stage) + stage->size);
        STAILQ_INSERT_TAIL(&step->stages, copy, link);
    }
    step->epoch = planned->epoch;
    return 0;
}

static int prepare(struct step *step, const void *params, const struct pto_launch *launch)
{
    const struct op_kind *kind = step->kind;
    int error = pto_sized_read(step->params, kind->params_size, params, kind->oldest_size,
                               kind->params_name);

    if (step->alias)
        step->call.name = step->alias->name;
    if (!error && launch)
        error = program_keep_launch(step, launch);
    for (unsigned i = 0; i < OP_OPERANDS_MAX && kind->operand[i].name && !error; i++)
        error = step_resolve(step, i);
    return error ?: step_plan(step);
}

int step_queue(struct pto_stream *stream, const struct op_kind *kind, const void *params,
               const struct op_alias *alias, const struct pto_launch *launch)
{
    int error = stream_lock(stream);

    if (error)
        return error;

    struct step_list steps = STAILQ_HEAD_INITIALIZER(steps);
    struct step *step = step_new(stream, launch ? STEP_PROGRAM : STEP_OPERATION, kind);

    if (step) {
        step->alias = alias;
        STAILQ_INSERT_TAIL(&steps, step, link);
    }
    error = step ? prepare(step, params, launch) : pto_fail_memory();
    return stream_submit_and_unlock(stream, &steps, error);
}

int op_queue_as(struct pto_stream *stream, const struct op_kind *kind, const void *params,
                const struct op_alias *alias)
{
    return step_queue(stream, kind, params, alias, NULL);
}

int op_queue(struct pto_stream *stream, const struct op_kind *kind, const void *params)
{
    int error = step_queue(stream, kind, params, NULL, NULL);

    return error == -EADDRINUSE ? -EINVAL : error;
}

int op_add_stage(struct op_call *call, const struct op_stage *wanted)
{
    struct step *step = (struct step *)call;
    struct routine *routine;

    if (!wanted->pieces)
        return 0;

    int error = routines_find(&step->stream->routines, &wanted->variant, &routine);

    if (error)
        return pto_fail(error, "%s: %s", call->name, pto_last_error());

    struct stage *stage = malloc(sizeof(*stage) + wanted->size);

    if (!stage)
        return pto_fail_memory();
    *stage = (struct stage){
        .routine = routine, .pieces = wanted->pieces, .cost = wanted->cost, .size = wanted->size};
    if (wanted->feature_map)
        stage->feature_map = *wanted->feature_map;
    memcpy(stage->arguments, wanted->arguments, wanted->size);
    STAILQ_INSERT_TAIL(&step->stages, stage, link);
    return 0;
}

/* A tile takes its room until it ages out of its hand, however long ago it was last read. */
unsigned op_tile_bytes(const struct op_call *call, unsigned pes, unsigned least)
{
    const struct pto_stream *stream = ((const struct step *)call)->stream;
    uint64_t capacity = pto_device_get_info(stream->device)->tile_capacity;
    unsigned bytes = OP_TILE_BYTES;

    while (capacity && bytes > least && (uint64_t)bytes * pes * TILES_IN_HANDS > capacity)
        bytes /= 2;
    return bytes;
}

/* Steps run one at a time, so all use the same memory. Queued ones may still need the old buffer.
 */
static int grow_scratch(struct pto_stream *stream, uint64_t bytes)
{
    uint64_t limit = pto_device_get_info(stream->device)->max_buffer_size;
    uint64_t doubled = stream->scratch ? 2 * pto_buffer_get_size(stream->scratch->buffer) : 0;
    struct scratch *scratch = malloc(sizeof(*scratch));

    if (!scratch)
        return pto_fail_memory();

    int error = pto_buffer_new(stream->device, MAX(bytes, MIN(MAX(doubled, SCRATCH_LEAST), limit)),
                               0, &scratch->buffer);

    if (error) {
        free(scratch);
        return error;
    }
    scratch->older = stream->scratch;
    stream->scratch = scratch;
    stream->epoch = stream_new_epoch();
    return 0;
}

int op_scratch(struct op_call *call, uint64_t bytes, uint64_t *address)
{
    struct step *step = (struct step *)call;
    struct pto_stream *stream = step->stream;
    uint64_t end = step->scratch + roundup(MIN(bytes, INT64_MAX), SHEET_ALIGNMENT);

    if ((!stream->scratch || end > pto_buffer_get_size(stream->scratch->buffer)) &&
        grow_scratch(stream, end))
        return pto_fail(-ENOMEM, "%s needs %" PRIu64 " bytes of working memory: %s", call->name,
                        end, pto_last_error());
    *address = pto_buffer_get_address(stream->scratch->buffer) + step->scratch;
    step->scratch = end;
    return 0;
}

int op_scratch_view(struct op_call *call, unsigned type, const uint64_t shape[PTO_RANK_MAX],
                    struct op_view *view)
{
    struct pto_tensor dense = pto_tensor_dense(NULL, 0, type, PTO_RANK_MAX, shape);

    if (dense.rank == RANK_INVALID)
        return pto_fail(-ENOMEM, "%s needs 2^63 bytes of working memory or more", call->name);
    return op_scratch(call, dense.shape[0] * dense.stride[0], &dense.offset)
               ?: view_resolve(call, NULL, "working memory", &dense, view);
}
