// SPDX-License-Identifier: MIT
/* The plain path of each array operation, which runs where no vector path takes the job. */
#include "core/numerics/array.h"

#include "core/numerics/array_paths.h"
#include "core/numerics/format.h"

uint64_t num_apply(struct num_env *env, enum num_op op, enum isa_dtype type,
                   const uint64_t *operands)
{
    static uint64_t (*const unary[])(struct num_env *, enum isa_dtype, uint64_t) = {
        [NUM_OP_NEG] = num_neg,     [NUM_OP_ABS] = num_abs,     [NUM_OP_SQRT] = num_sqrt,
        [NUM_OP_RECIP] = num_recip, [NUM_OP_RSQRT] = num_rsqrt, [NUM_OP_EXP] = num_exp,
        [NUM_OP_LOG] = num_log,     [NUM_OP_RELU] = num_relu,
    };
    static uint64_t (*const binary[])(struct num_env *, enum isa_dtype, uint64_t, uint64_t) = {
        [NUM_OP_ADD] = num_add, [NUM_OP_SUB] = num_sub,        [NUM_OP_MUL] = num_mul,
        [NUM_OP_DIV] = num_div, [NUM_OP_REM] = num_rem,        [NUM_OP_MIN] = num_min,
        [NUM_OP_MAX] = num_max, [NUM_OP_SHL] = num_shift_left, [NUM_OP_SHR] = num_shift_right,
    };

    switch (op) {
    case NUM_OP_COPY:
        return operands[0];
    case NUM_OP_NOT:
        return operands[0] ^ num_mask(type);
    case NUM_OP_AND:
        return operands[0] & operands[1];
    case NUM_OP_OR:
        return operands[0] | operands[1];
    case NUM_OP_XOR:
        return operands[0] ^ operands[1];
    case NUM_OP_FMA:
        return num_fma(env, type, operands[0], operands[1], operands[2]);
    case NUM_OP_SELECT:
        return operands[2] ? operands[0] : operands[1];
    default:
        return num_op_arity(op) == 1 ? unary[op](env, type, operands[0])
                                     : binary[op](env, type, operands[0], operands[1]);
    }
}

static uint64_t map_one(const struct num_job *job, size_t row, size_t col)
{
    uint64_t in[NUM_MAX_ARITY] = {0};

    for (unsigned i = 0; i < num_op_arity(job->op); i++)
        in[i] = num_source_get(&job->sources[i], num_source_bits(job, i), row, col);
    switch (job->op) {
    case NUM_OP_CONVERT:
        return num_convert(job->env, job->to, job->from, in[0]);
    case NUM_OP_QUANTIZE:
        return num_quantize(job->env, job->to, in[0], job->scale, job->zero_point);
    case NUM_OP_DEQUANTIZE:
        return num_dequantize(job->env, job->from, in[0], job->scale, job->zero_point);
    case NUM_OP_COMPARE:
        return !!(num_compare(job->env, job->from, in[0], in[1]) & job->relation);
    default:
        return num_apply(job->env, job->op, job->from, in);
    }
}

static uint64_t fold_one(const struct num_job *job, size_t row, size_t col)
{
    uint64_t in[NUM_MAX_ARITY] = {job->initial}, changed = 0;

    for (size_t i = 0; i < job->count; i++) {
        uint64_t total;

        in[1] = num_source_get(job->sources, num_bits(job->from), job->along_rows ? row : i,
                               job->along_rows ? i : col);
        total = num_apply(job->env, job->op, job->from, in);
        changed = total != in[0] ? i : changed;
        in[0] = total;
    }
    return job->locates ? changed : in[0];
}

static uint64_t transpose_one(const struct num_job *job, size_t row, size_t col)
{
    return num_source_get(job->sources, num_bits(job->from), col, row);
}

/* Returns how many elements of the target took the plain path. */
static inline size_t run(const struct num_job *job, num_job_path *path,
                         uint64_t (*one)(const struct num_job *job, size_t row, size_t col))
{
    const struct num_target *target = &job->target;

    if (!target->rows || !target->cols || (path && path(job)))
        return 0;
    for (size_t row = 0; row < target->rows; row++) {
        for (size_t col = 0; col < target->cols; col++)
            num_store(target->data, num_bits(job->to), row * target->pitch + col,
                      one(job, row, col));
    }
    return target->rows * target->cols;
}

/* Treats rows that follow one another without a gap as one long row. */
static void join_rows(struct num_job *job)
{
    const unsigned arity = num_op_arity(job->op);
    const size_t cols = job->target.cols;

    if (job->target.pitch != cols)
        return;
    for (unsigned i = 0; i < arity; i++) {
        /* In one column, a value for each row is like any other operand, and so is its opposite. */
        if (cols == 1)
            job->sources[i].splat = !job->sources[i].pitch;
        if (job->sources[i].pitch != (job->sources[i].splat ? 0 : cols))
            return;
    }
    job->target.cols *= job->target.rows;
    job->target.rows = 1;
}

void num_array_run(struct num_job *job)
{
    join_rows(job);

    size_t steps = run(job, NUM_ON_PATH(num_map), map_one);

    job->env->plain_steps += steps;
}

bool num_array_prepare(struct num_recipe *recipe, const struct num_job *job)
{
    num_preparer *path = NUM_ON_PATH(num_prepare_map);

    recipe->env = *job->env;
    recipe->job = *job;
    recipe->job.env = &recipe->env;
    join_rows(&recipe->job);
    return job->target.rows && job->target.cols && path && path(recipe);
}

void num_array_fold(const struct num_job *job)
{
    size_t folds = run(job, NUM_ON_PATH(num_fold), fold_one);

    job->env->plain_steps += folds * job->count;
}

void num_array_map(struct num_env *env, enum num_op op, enum isa_dtype type,
                   const struct num_target *target, const struct num_source *sources)
{
    struct num_job job = {env, op, type, type, *target};

    for (unsigned i = 0; i < num_op_arity(op); i++)
        job.sources[i] = sources[i];
    num_array_run(&job);
}

void num_array_convert(struct num_env *env, enum isa_dtype to, enum isa_dtype from,
                       const struct num_target *target, const struct num_source *source)
{
    num_array_run(&(struct num_job){env, NUM_OP_CONVERT, to, from, *target, {*source}});
}

void num_array_fold_rows(struct num_env *env, enum num_op op, enum isa_dtype type,
                         const struct num_target *target, const struct num_source *source,
                         size_t count, uint64_t initial)
{
    struct num_job job = {env,
                          op,
                          type,
                          type,
                          *target,
                          {*source},
                          .count = count,
                          .initial = initial,
                          .along_rows = true};

    job.target.cols = 1;
    num_array_fold(&job);
}

void num_array_transpose(enum isa_dtype type, const struct num_target *target,
                         const struct num_source *source)
{
    struct num_job job = {.to = type, .from = type, .target = *target};

    job.sources[0] = *source;
    run(&job, NUM_ON_PATH(num_transpose), transpose_one);
}
