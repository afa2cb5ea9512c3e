// SPDX-License-Identifier: MIT
#include "core/numerics/array.h"

#include "core/numerics/array_paths.h"
#include "core/numerics/packed.h"
#include "core/numerics/vector.h"

uint64_t num_apply(struct num_env *env, enum num_op op, enum isa_dtype type,
                   const uint64_t *operands)
{
    static uint64_t (*const unary[])(struct num_env *, enum isa_dtype, uint64_t) = {
        [NUM_OP_NEG] = num_neg,     [NUM_OP_ABS] = num_abs,     [NUM_OP_SQRT] = num_sqrt,
        [NUM_OP_RECIP] = num_recip, [NUM_OP_RSQRT] = num_rsqrt, [NUM_OP_EXP] = num_exp,
        [NUM_OP_LOG] = num_log,
    };
    static uint64_t (*const binary[])(struct num_env *, enum isa_dtype, uint64_t, uint64_t) = {
        [NUM_OP_ADD] = num_add, [NUM_OP_SUB] = num_sub, [NUM_OP_MUL] = num_mul,
        [NUM_OP_DIV] = num_div, [NUM_OP_REM] = num_rem, [NUM_OP_MIN] = num_min,
        [NUM_OP_MAX] = num_max,
    };

    if (num_op_arity(op) == 1)
        return unary[op](env, type, operands[0]);
    if (num_op_arity(op) == 2)
        return binary[op](env, type, operands[0], operands[1]);
    return num_fma(env, type, operands[0], operands[1], operands[2]);
}

static uint64_t fetch(const struct num_source *source, enum isa_dtype type, size_t row, size_t col)
{
    return num_load(source->data, isa_dtypes[type].bits,
                    row * source->pitch + (source->splat ? 0 : col));
}

static void put(const struct num_target *target, enum isa_dtype type, size_t row, size_t col,
                uint64_t value)
{
    num_store(target->data, isa_dtypes[type].bits, row * target->pitch + col, value);
}

void num_map_one(const struct num_job *job, size_t row, size_t col)
{
    uint64_t operands[NUM_MAX_ARITY] = {0};

    for (unsigned i = 0; i < num_op_arity(job->op); i++)
        operands[i] = fetch(&job->sources[i], job->from, row, col);
    put(&job->target, job->to, row, col, num_apply(job->env, job->op, job->to, operands));
    job->env->plain_steps++;
}

void num_convert_one(const struct num_job *job, size_t row, size_t col)
{
    uint64_t a = fetch(job->sources, job->from, row, col);

    put(&job->target, job->to, row, col, num_convert(job->env, job->to, job->from, a));
    job->env->plain_steps++;
}

void num_fold_one(const struct num_job *job, size_t row, size_t col)
{
    uint64_t operands[NUM_MAX_ARITY] = {job->initial};

    for (size_t i = 0; i < job->count; i++) {
        operands[1] = job->along_rows ? fetch(job->sources, job->from, row, i)
                                      : fetch(job->sources, job->from, i, col);
        operands[0] = num_apply(job->env, job->op, job->to, operands);
    }
    put(&job->target, job->to, row, col, operands[0]);
    job->env->plain_steps += job->count;
}

static void for_each_element(const struct num_job *job,
                             void (*one)(const struct num_job *, size_t, size_t))
{
    for (size_t row = 0; row < job->target.rows; row++) {
        for (size_t col = 0; col < job->target.cols; col++)
            one(job, row, col);
    }
}

/* A source of 8 bits or fewer has few values, and flags are sticky: convert each value once. */
static void convert_narrow(const struct num_job *job)
{
    uint64_t results[UINT8_MAX + 1];
    bool known[UINT8_MAX + 1] = {false};

    for (size_t row = 0; row < job->target.rows; row++) {
        for (size_t col = 0; col < job->target.cols; col++) {
            uint8_t a = fetch(job->sources, job->from, row, col);

            if (!known[a])
                results[a] = num_convert(job->env, job->to, job->from, a);
            known[a] = true;
            put(&job->target, job->to, row, col, results[a]);
        }
    }
    job->env->plain_steps += job->target.rows * job->target.cols;
}

/* Treats rows that follow one another without a gap as one long row. */
static void join_rows(struct num_job *job, unsigned arity)
{
    size_t cols = job->target.cols;

    if (job->target.pitch != cols)
        return;
    for (unsigned i = 0; i < arity; i++) {
        if (job->sources[i].pitch != (job->sources[i].splat ? 0 : cols))
            return;
    }
    job->target.cols *= job->target.rows;
    job->target.rows = 1;
}

void num_array_map(struct num_env *env, enum num_op op, enum isa_dtype type,
                   const struct num_target *target, const struct num_source *sources)
{
    struct num_job job = {.env = env, .op = op, .to = type, .from = type, .target = *target};

    for (unsigned i = 0; i < num_op_arity(op); i++)
        job.sources[i] = sources[i];
    join_rows(&job, num_op_arity(op));
#if NUM_HAVE_AVX2
    if (num_vector_enabled() && num_map_avx2(&job))
        return;
#endif
    for_each_element(&job, num_map_one);
}

void num_array_convert(struct num_env *env, enum isa_dtype to, enum isa_dtype from,
                       const struct num_target *target, const struct num_source *source)
{
    struct num_job job = {.env = env, .to = to, .from = from, .target = *target};

    job.sources[0] = *source;
    join_rows(&job, 1);
#if NUM_HAVE_AVX2
    if (num_vector_enabled() && num_convert_avx2(&job))
        return;
#endif
    if (isa_dtype_bits(from) <= 8)
        convert_narrow(&job);
    else
        for_each_element(&job, num_convert_one);
}

static void transpose_one(const struct num_job *job, size_t row, size_t col)
{
    put(&job->target, job->to, row, col, fetch(job->sources, job->from, col, row));
}

void num_array_transpose(enum isa_dtype type, const struct num_target *target,
                         const struct num_source *source)
{
    struct num_job job = {.to = type, .from = type, .target = *target, .sources = {*source}};
    num_job_path *path = NUM_ON_PATH(num_transpose);

    if (!path || !path(&job))
        for_each_element(&job, transpose_one);
}

static void fold(struct num_job *job, enum isa_dtype type, const struct num_target *target,
                 const struct num_source *source)
{
    job->to = job->from = type;
    job->target = *target;
    job->sources[0] = *source;
    if (job->along_rows)
        job->target.cols = 1;
    else
        job->target.rows = 1;
#if NUM_HAVE_AVX2
    if (num_vector_enabled() && num_fold_avx2(job))
        return;
#endif
    for_each_element(job, num_fold_one);
}

void num_array_fold_rows(struct num_env *env, enum num_op op, enum isa_dtype type,
                         const struct num_target *target, const struct num_source *source,
                         size_t count, uint64_t initial)
{
    struct num_job job = {
        .env = env, .op = op, .count = count, .initial = initial, .along_rows = true};

    fold(&job, type, target, source);
}

void num_array_fold_columns(struct num_env *env, enum num_op op, enum isa_dtype type,
                            const struct num_target *target, const struct num_source *source,
                            size_t count, uint64_t initial)
{
    struct num_job job = {.env = env, .op = op, .count = count, .initial = initial};

    fold(&job, type, target, source);
}
