/* SPDX-License-Identifier: MIT */
/*
 * Every elementwise operation is one function of up to three operands. A scalar and a broadcast
 * row or column are views of an operand, so they need no code of their own.
 */
#include "core/engines/elements.h"
#include "core/engines/shortcut.h"

static void run_expdif(const struct core_work *work, const struct num_job *job)
{
    const struct num_target *target = &job->target;
    struct num_target temporary = *target, second = *target;
    struct num_source operands[] = {job->sources[0], job->sources[1]};

    temporary.data = work->scratch->bytes;
    if (job->to != job->from) {
        second.data = work->scratch->bytes + ISA_TILE_MAX;
        num_array_convert(job->env, job->to, job->from, target, &operands[0]);
        num_array_convert(job->env, job->to, job->from, &second, &operands[1]);
        operands[0] = (struct num_source){target->data, target->pitch};
        operands[1] = (struct num_source){second.data, target->pitch};
    }
    num_array_map(job->env, NUM_OP_SUB, job->to, &temporary, operands);
    num_array_map(job->env, NUM_OP_EXP, job->to, target,
                  &(struct num_source){temporary.data, temporary.pitch});
}

static void bind_operands(const struct core_work *work, struct num_job *job)
{
    /* A select's predicate is its first source, and the job's last. */
    const unsigned skipped = job->op == NUM_OP_SELECT, tiles = work->header->source_count - skipped;

    for (unsigned n = 0; n < tiles; n++)
        job->sources[n] = core_tile_source(&work->source[skipped + n]);
    if (skipped)
        job->sources[2] = core_tile_source(&work->source[0]);
    switch (isa_reach_of(work->header)) {
    case ISA_BY_SCALAR:
        job->sources[tiles] = (struct num_source){&work->in->gpr[0], 0, true};
        break;
    case ISA_BY_ROW:
        job->sources[tiles - 1].splat = true;
        break;
    case ISA_BY_COLUMN:
        job->sources[tiles - 1].pitch = 0;
        break;
    case ISA_BY_ELEMENT:
        break;
    }
}

/* The selects, TEXPANDS, and TADD to TREM between two tiles do not check for malformed values. */
static bool takes_malformed_values(enum isa_function function, enum isa_reach reach)
{
    return function == ISA_FN_SEL || (function == ISA_FN_COPY && reach == ISA_BY_SCALAR) ||
           (function <= ISA_FN_REM && reach == ISA_BY_ELEMENT);
}

static bool checks_values(const struct isa_header *header)
{
    const enum isa_function function = isa_function_of(header);
    const enum isa_reach reach = isa_reach_of(header);

    if (isa_dtype_is_integer(header->dtype))
        return (function == ISA_FN_DIV || function == ISA_FN_REM) && reach != ISA_BY_SCALAR;
    return isa_dtype_unused_bits(header->dtype) && !takes_malformed_values(function, reach);
}

static enum isa_rule check_values(const struct core_work *work)
{
    enum isa_rule rule = ISA_OK;

    if (isa_dtype_is_integer(work->header->dtype))
        return core_tile_check_divisors(&work->source[1]);
    for (unsigned n = 0; !rule && n < work->header->source_count; n++)
        rule = core_tile_check_values(&work->source[n]);
    return rule;
}

static void make_job(const struct core_work *work, struct num_env *env, struct num_job *job)
{
    static const uint8_t relations[] = {
        [ISA_CMP_EQ] = NUM_EQUAL,
        [ISA_CMP_NE] = NUM_LESS | NUM_GREATER | NUM_UNORDERED,
        [ISA_CMP_LT] = NUM_LESS,
        [ISA_CMP_GT] = NUM_GREATER,
        [ISA_CMP_LE] = NUM_LESS | NUM_EQUAL,
        [ISA_CMP_GE] = NUM_GREATER | NUM_EQUAL,
    };
    const enum isa_function function = isa_function_of(work->header);
    const bool compares = function == ISA_FN_CMP;

    *job = (struct num_job){
        .env = env,
        .op = core_num_op(function),
        .to = compares ? NUM_PREDICATE : work->result[0].desc.dtype,
        .from = work->header->dtype,
        .target = core_tile_target(&work->result[0]),
        .relation = compares ? relations[work->header->datr.cmode] : 0,
    };
    bind_operands(work, job);
}

enum isa_rule core_engine_elementwise(struct core_work *work)
{
    enum isa_rule rule = checks_values(work->header) ? check_values(work) : ISA_OK;
    struct num_env env = {0};
    struct num_job job;

    if (rule)
        return rule;
    make_job(work, &env, &job);
    core_work_pad(work);
    if (isa_function_of(work->header) == ISA_FN_EXPDIF)
        run_expdif(work, &job);
    else
        num_array_run(&job);
    core_work_account(work, &env);
    return ISA_OK;
}

void core_shortcut_elementwise(const struct core_work *work, struct core_shortcut *shortcut)
{
    const enum isa_function function = isa_function_of(work->header);
    struct num_env env = {0};
    struct num_job job;

    if (function == ISA_FN_EXPDIF || function == ISA_FN_SEL || checks_values(work->header))
        return;
    make_job(work, &env, &job);
    core_shortcut_of_job(work, &job, shortcut);
}
