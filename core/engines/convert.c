/* SPDX-License-Identifier: MIT */
/* TCVT, TQUANT and TDEQUANT: the operations that take a rounding mode and saturation. */
#include "isa/ops/convert.h"
#include "core/engines/elements.h"
#include "core/engines/shortcut.h"

static struct num_env environment(const struct isa_header *header, enum num_rounding by_default)
{
    return (struct num_env){num_rounding_from_rmode(header->datr.rmode, by_default),
                            header->datr.saturate};
}

/* The job is of use only if both tiles are row-major, which it returns. */
static bool make_conversion(const struct core_work *work, struct num_env *env, struct num_job *job)
{
    const struct core_tile *source = &work->source[0], *result = &work->result[0];
    enum isa_dtype from = source->desc.dtype, to = result->desc.dtype;
    bool truncates = isa_dtype_is_float(from) && isa_dtype_is_integer(to);

    *env = environment(work->header, truncates ? NUM_RTZ : NUM_RNE);
    *job = (struct num_job){env,  NUM_OP_CONVERT,           to,
                            from, core_tile_target(result), {core_tile_source(source)}};
    return source->desc.layout == ISA_LAYOUT_ND && result->desc.layout == ISA_LAYOUT_ND;
}

void core_shortcut_convert(const struct core_work *work, struct core_shortcut *shortcut)
{
    struct num_env env;
    struct num_job job;

    if (make_conversion(work, &env, &job) && !isa_dtype_unused_bits(job.from))
        core_shortcut_of_job(work, &job, shortcut);
}

enum isa_rule core_engine_convert(struct core_work *work)
{
    const struct core_tile *source = &work->source[0], *result = &work->result[0];
    enum isa_rule rule = core_tile_check_values(source);
    struct num_env env;
    struct num_job job;

    if (rule)
        return rule;
    core_work_pad(work);
    if (make_conversion(work, &env, &job)) {
        num_array_run(&job);
    } else {
        for (size_t r = 0; r < source->desc.valid_rows; r++)
            for (size_t c = 0; c < source->desc.valid_columns; c++)
                core_tile_put(result, r, c,
                              num_convert(&env, job.to, job.from, core_tile_get(source, r, c)));
        work->cost += core_tile_valid_count(source) * CORE_COST_ARITHMETIC;
    }
    core_work_account(work, &env);
    return ISA_OK;
}

enum isa_rule core_engine_quantize(struct core_work *work)
{
    const struct core_tile *source = &work->source[0], *result = &work->result[0];
    struct num_env env = environment(work->header, NUM_RNE);
    struct num_job job = {
        .env = &env,
        .op = work->header->operation->id == ISA_OP_TQUANT ? NUM_OP_QUANTIZE : NUM_OP_DEQUANTIZE,
        .to = result->desc.dtype,
        .from = source->desc.dtype,
        .target = core_tile_target(result),
        .sources = {core_tile_source(source)},
        .scale = isa_quantize_scale(work->in),
        .zero_point = work->in->gpr[1],
    };

    num_array_run(&job);
    core_work_account(work, &env);
    return ISA_OK;
}
