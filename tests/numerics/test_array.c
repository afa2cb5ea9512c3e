// SPDX-License-Identifier: MIT
/*
 * The array routines against loops over single values, flags included, on each path that the host
 * has. Each call runs under a host mode that would spoil it if it leaked in.
 */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "core/numerics/array.h"
#include "core/numerics/format.h"
#include "core/numerics/vector.h"
#include "tests/count.h"
#include "tests/numerics/host_mode.h"
#include "tests/numerics/sample.h"

#define ROOM   8192
#define WIDEST 16 /* lanes */
#define MARGIN 64 /* bytes past a target, which must survive */

/* Those of up to 32 bits that tile operations compute in, the floats first. */
static const enum isa_dtype arithmetic_types[] = {
    ISA_FP32, ISA_TF32, ISA_HF32, ISA_FP16, ISA_BF16, ISA_E4M3, ISA_E5M2,
    ISA_S32,  ISA_S16,  ISA_S8,   ISA_U32,  ISA_U16,  ISA_U8,
};
#define ARITHMETIC_FLOATS 7

static uint64_t inputs[NUM_MAX_ARITY][ROOM], got[ROOM], expected[ROOM];
static enum num_path best_path;

static enum isa_dtype any_type(void)
{
    return oracle_types[sample_below(ORACLE_TYPES)].code;
}

static enum isa_dtype usual_type(void)
{
    return sample_below(8) ? arithmetic_types[sample_below(COUNT(arithmetic_types))] : any_type();
}

static struct num_env any_mode(void)
{
    return (struct num_env){sample_below(NUM_ROUNDINGS), sample_below(2)};
}

static bool is_defined(enum num_op op, enum isa_dtype type)
{
    if (op >= NUM_OP_SQRT && op <= NUM_OP_LOG)
        return isa_dtype_is_float(type);
    if (op == NUM_OP_NOT || (op >= NUM_OP_AND && op <= NUM_OP_SHR))
        return isa_dtype_is_integer(type);
    return true;
}

static uint64_t one_value(const struct num_job *job, struct num_env *env, const uint64_t *in)
{
    if (job->op == NUM_OP_CONVERT)
        return num_convert(env, job->to, job->from, in[0]);
    if (job->op == NUM_OP_QUANTIZE)
        return num_quantize(env, job->to, in[0], job->scale, job->zero_point);
    if (job->op == NUM_OP_DEQUANTIZE)
        return num_dequantize(env, job->from, in[0], job->scale, job->zero_point);
    if (job->op == NUM_OP_COMPARE)
        return (num_compare(env, job->from, in[0], in[1]) & job->relation) != 0;
    return num_apply(env, job->op, job->from, in);
}

static size_t target_bytes(const struct num_job *job)
{
    return job->target.rows * job->target.pitch * num_bits(job->to) / 8 + MARGIN;
}

static void report(const struct num_job *job, unsigned flags)
{
    const unsigned bits = num_bits(job->to);
    size_t i = 0;

    while (i < target_bytes(job) * 8 / bits &&
           num_load(got, bits, i) == num_load(expected, bits, i))
        i++;
    if (i == target_bytes(job) * 8 / bits)
        i = 0;
    fail_msg(
        "%s: op %d from %s to type %d, mode %d%s, %zu x %zu, first operands %#" PRIx64 " %#" PRIx64
        " %#" PRIx64 ": element %zu is %#" PRIx64 " with flags %#x, not %#" PRIx64 " with %#x",
        num_path_name(num_path()), job->op, isa_dtype_name(job->from), job->to, job->env->rounding,
        job->env->saturate ? " saturating" : "", job->target.rows, job->target.cols,
        num_load(inputs[0], num_bits(job->from), 0), num_load(inputs[1], num_bits(job->from), 0),
        num_load(inputs[2], num_bits(job->from), 0), i, num_load(got, bits, i), job->env->flags,
        num_load(expected, bits, i), flags);
}

/* Runs a map or a fold on each path from `first` up, and compares with `expected` and `flags`. */
static void check_paths(const struct num_job *job, enum num_path first, unsigned flags)
{
    for (enum num_path path = first; path <= best_path; path++) {
        struct num_job copy = *job;

        num_limit_path(path);
        memset(got, 0xa5, target_bytes(job));
        job->env->flags = 0;
        job->env->plain_steps = 0;
        host_mode_disturb();
        if (job->count)
            num_array_fold(job);
        else
            num_array_run(&copy);
        assert_true(host_mode_restore());
        if (memcmp(got, expected, target_bytes(job)) != 0 || job->env->flags != flags)
            report(job, flags);
    }
}

static void check_map(const struct num_job *job, enum num_path first)
{
    struct num_env env = {job->env->rounding, job->env->saturate};

    memset(expected, 0xa5, target_bytes(job));
    for (size_t row = 0; row < job->target.rows; row++) {
        for (size_t col = 0; col < job->target.cols; col++) {
            uint64_t in[NUM_MAX_ARITY];

            for (unsigned i = 0; i < NUM_MAX_ARITY; i++)
                in[i] = num_source_get(&job->sources[i], num_source_bits(job, i), row, col);
            num_store(expected, num_bits(job->to), row * job->target.pitch + col,
                      one_value(job, &env, in));
        }
    }
    check_paths(job, first, env.flags);
}

/* A job of one row that fills the widest vector, with any parameters. */
static struct num_job make_job(struct num_env *env, enum num_op op, enum isa_dtype type)
{
    struct num_job job = {
        env, op, type, type, {got, WIDEST, 1, WIDEST}, {{inputs[0]}, {inputs[1]}, {inputs[2]}}};

    if (op == NUM_OP_COMPARE) {
        job.to = NUM_PREDICATE;
        job.relation = sample_below(2 * NUM_UNORDERED);
    } else if (op == NUM_OP_QUANTIZE || op == NUM_OP_DEQUANTIZE) {
        enum isa_dtype small = sample_below(2) ? ISA_S8 : ISA_U8;

        job.to = op == NUM_OP_QUANTIZE ? small : ISA_FP32;
        job.from = op == NUM_OP_QUANTIZE ? ISA_FP32 : small;
        job.zero_point = num_integer_value(small, sample_edgy(oracle_type(small)));
        while (!job.scale || job.scale >= num_infinity(ISA_FP32, false))
            job.scale = sample_below(4) ? sample_edgy(oracle_type(ISA_FP32)) : num_one(ISA_FP32);
    }
    return job;
}

/* Every lane has the same operands, so that their own flags are seen. */
static void check_operands(const struct num_job *job, uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t in[] = {a, b, c};
    struct num_env env = {job->env->rounding, job->env->saturate};
    const uint64_t result = one_value(job, &env, in);

    memset(expected, 0xa5, target_bytes(job));
    for (size_t lane = 0; lane < WIDEST; lane++) {
        for (unsigned i = 0; i < num_op_arity(job->op); i++)
            num_store(inputs[i], num_bits(job->from), lane, in[i]);
        num_store(expected, num_bits(job->to), lane, result);
    }
    check_paths(job, NUM_PATH_PORTABLE, env.flags);
}

/* Small shapes are the likeliest, since in a large one every flag is raised somewhere. */
static void any_shape(struct num_job *job)
{
    const bool large = !sample_below(40), long_rows = sample_below(2);
    const size_t rows = 1 + sample_below(large && !long_rows ? 70 : 3);
    const size_t cols = sample_below(3) ? 1 + sample_below(large && long_rows ? 1200 : 40)
                                        : (size_t)1 << sample_below(7);
    const size_t padded = sample_below(2) ? cols : sample_below(2) ? cols + 3 : (cols + 8) / 8 * 8;
    const size_t rarity = 1 + sample_below(3) * rows * cols;

    job->target = (struct num_target){got, padded, rows, cols};
    for (unsigned i = 0; i < NUM_MAX_ARITY; i++) {
        job->sources[i].pitch = sample_below(4) ? padded : sample_below(2) * cols;
        job->sources[i].splat = !sample_below(4);
        if (i < num_op_arity(job->op))
            sample_fill(inputs[i], job->from, rows * padded, rarity);
    }
}

static void maps_any_shape(void **state)
{
    for (int i = 0; i < 40000; i++) {
        enum num_op op = sample_below(4) ? sample_below(NUM_OPS) : NUM_OP_CONVERT;
        struct num_env env = {0};
        struct num_job job = make_job(&env, op, op == NUM_OP_CONVERT ? any_type() : usual_type());

        if (op == NUM_OP_CONVERT)
            job.to = any_type();
        if (sample_below(8) < (op <= NUM_OP_DEQUANTIZE ? 4 : 1))
            env = any_mode();
        if (!is_defined(op, job.from))
            continue;
        any_shape(&job);
        check_map(&job, NUM_PATH_PLAIN);
    }
}

static void check_fold(const struct num_job *job)
{
    struct num_env env = {job->env->rounding, job->env->saturate};

    memset(expected, 0xa5, target_bytes(job));
    for (size_t fold = 0; fold < job->target.rows * job->target.cols; fold++) {
        uint64_t in[NUM_MAX_ARITY] = {job->initial}, index = 0;

        for (size_t i = 0; i < job->count; i++) {
            const uint64_t before = in[0];

            in[1] = num_source_get(job->sources, num_bits(job->from), job->along_rows ? fold : i,
                                   job->along_rows ? i : fold);
            in[0] = num_apply(&env, job->op, job->from, in);
            if (in[0] != before)
                index = i;
        }
        num_store(expected, num_bits(job->to), job->along_rows ? fold * job->target.pitch : fold,
                  job->locates ? index : in[0]);
    }
    check_paths(job, NUM_PATH_PLAIN, env.flags);
}

static void folds_from_the_left(void **state)
{
    static const enum num_op ops[] = {NUM_OP_ADD, NUM_OP_MUL, NUM_OP_MIN, NUM_OP_MAX};

    for (int i = 0; i < 12000; i++) {
        const enum isa_dtype type = usual_type();
        const size_t folds = 1 + sample_below(sample_below(2) ? 5 : 36);
        const size_t count = 1 + sample_below(sample_below(2) ? 4 : 140);
        const size_t pitch = (i % 2 ? count : folds) + sample_below(2) * 5;
        const size_t elements = (i % 2 ? folds : count) * pitch;
        const uint64_t initials[] = {0, num_nan(type), num_one(type),
                                     sample_edgy(oracle_type(type)) & ~isa_dtype_unused_bits(type)};
        struct num_env env = sample_below(16) ? (struct num_env){0} : any_mode();
        struct num_job job = make_job(&env, ops[sample_below(4)], type);

        job.along_rows = i % 2;
        job.count = count;
        job.initial = initials[sample_below(4)];
        job.sources[0].pitch = pitch;
        job.target = i % 2 ? (struct num_target){got, 1 + sample_below(2), folds, 1}
                           : (struct num_target){got, folds, 1, folds};
        /* A NaN of another payload would count as a change when it became canonical. */
        if (job.op >= NUM_OP_MIN && sample_below(2)) {
            job.locates = true;
            job.to = ISA_U32;
            job.initial = num_is_nan(type, job.initial) ? num_nan(type) : job.initial;
        }
        sample_fill(inputs[0], type, elements, 1 + sample_below(3) * elements);
        /* Zeros of both signs, for the minimum and the maximum to choose from. */
        for (size_t j = 0; i % 7 == 0 && j < elements; j++)
            num_store(inputs[0], num_bits(type), j,
                      (sample_below(40) == 0) ^ (i % 4 < 2) ? num_neg(&env, type, 0) : 0);
        check_fold(&job);
    }
}

static void transposes_any_shape(void **state)
{
    for (int i = 0; i < 600; i++) {
        const enum isa_dtype type = any_type();
        const size_t rows = 1 + sample_below(70), cols = 1 + sample_below(70);
        const struct num_job job = {.to = type, .target = {got, cols + i % 3, rows, cols}};
        const struct num_source source = {inputs[0], rows + i % 5};

        sample_fill(inputs[0], type, cols * source.pitch, 0);
        memset(expected, 0xa5, target_bytes(&job));
        for (size_t j = 0; j < rows * cols; j++)
            num_store(expected, num_bits(type), j / cols * job.target.pitch + j % cols,
                      num_source_get(&source, num_bits(type), j % cols, j / cols));
        for (enum num_path path = NUM_PATH_PLAIN; path <= best_path; path++) {
            num_limit_path(path);
            memset(got, 0xa5, target_bytes(&job));
            num_array_transpose(type, &job.target, &source);
            assert_memory_equal(got, expected, target_bytes(&job));
        }
    }
}

static void skip_without_vectors(void)
{
    if (best_path == NUM_PATH_PLAIN)
        skip();
}

/* Agreement would prove little if the plain path did the work. */
static void assert_vectors_take(struct num_job job)
{
    job.target = (struct num_target){got, 64, 1, 64};
    for (unsigned i = 0; i < NUM_MAX_ARITY; i++)
        sample_fill(inputs[i], job.from, 64, 0);
    for (enum num_path path = NUM_PATH_PORTABLE; path <= best_path; path++) {
        num_limit_path(path);
        job.env->plain_steps = 0;
        num_array_run(&job);
        assert_in_range(job.env->plain_steps, 0, 8);
    }
}

static void vectors_take_every_operation_of_tiles(void **state)
{
    struct num_env env = {0};

    skip_without_vectors();
    for (enum num_op op = NUM_OP_QUANTIZE; op < NUM_OPS; op++) {
        for (size_t t = 0; t < COUNT(arithmetic_types); t++) {
            if (is_defined(op, arithmetic_types[t]))
                assert_vectors_take(make_job(&env, op, arithmetic_types[t]));
        }
    }
    for (size_t i = 0; i < (size_t)ORACLE_TYPES * ORACLE_TYPES; i++) {
        struct num_job job = make_job(&env, NUM_OP_CONVERT, oracle_types[i % ORACLE_TYPES].code);

        job.to = oracle_types[i / ORACLE_TYPES].code;
        env = any_mode();
        if (num_bits(job.from) <= 32 && num_bits(job.to) <= 32 &&
            (job.to != ISA_E8M0 || isa_dtype_is_float(job.from)))
            assert_vectors_take(job);
    }
}

static void vectors_agree_on_every_pair_of_8_bit_values(void **state)
{
    static const enum isa_dtype types[] = {ISA_E4M3, ISA_E5M2, ISA_S8, ISA_U8};
    struct num_env env = {0};

    skip_without_vectors();
    for (size_t t = 0; t < COUNT(types); t++) {
        for (enum num_op op = NUM_OP_COMPARE; op <= NUM_OP_FMA; op++) {
            for (unsigned pair = 0; is_defined(op, types[t]) && pair <= UINT16_MAX; pair++) {
                const struct num_job job = make_job(&env, op, types[t]);

                check_operands(&job, pair >> 8, pair & UINT8_MAX, sample_below(UINT8_MAX + 1));
            }
        }
    }
}

/* TF32 and HF32 have 19 and 20 bits, and are tried whole only in the long run. */
static void vectors_agree_on_every_function_of_16_bits(void **state)
{
    struct num_env env = {0};

    skip_without_vectors();
    for (size_t t = 0; t < COUNT(arithmetic_types); t++) {
        const enum isa_dtype type = arithmetic_types[t];
        const uint64_t least = isa_dtype_unused_bits(type) + 1;
        const uint64_t step = least > 1 && !sample_exhaustively() ? 37 * least : least;

        for (enum num_op op = NUM_OP_COPY; op <= NUM_OP_LOG; op++) {
            const struct num_job job = make_job(&env, op, type);

            if (!is_defined(op, type) || (num_bits(type) == 32 && least == 1))
                continue;
            for (uint64_t a = 0; a <= num_mask(type); a += step)
                check_operands(&job, a, 0, 0);
        }
    }
}

static void check_conversion(struct num_env env, enum isa_dtype to, enum isa_dtype from, uint64_t a)
{
    struct num_job job = make_job(&env, NUM_OP_CONVERT, from);

    job.to = to;
    check_operands(&job, a, 0, 0);
}

static void check_every_conversion(enum isa_dtype from, uint64_t a)
{
    for (size_t t = 0; t < ORACLE_TYPES; t++) {
        for (unsigned mode = 0; oracle_types[t].bits <= 32 && mode < 2 * NUM_ROUNDINGS; mode++)
            check_conversion((struct num_env){mode / 2, mode % 2}, oracle_types[t].code, from, a);
    }
}

/* In the short run, a 16-bit value goes to FP32, and to a few other types in some mode. */
static void vectors_agree_on_converting_every_16_bit_value(void **state)
{
    skip_without_vectors();
    for (size_t t = 0; t < ORACLE_TYPES; t++) {
        const enum isa_dtype from = oracle_types[t].code;

        for (uint64_t a = 0; num_bits(from) <= 16 && a <= num_mask(from); a++) {
            if (num_bits(from) <= 8 || sample_exhaustively()) {
                check_every_conversion(from, a);
                continue;
            }
            check_conversion((struct num_env){0}, ISA_FP32, from, a);
            for (int i = 0; i < 3; i++)
                check_conversion(any_mode(), any_type(), from, a);
        }
    }
}

/* At or next to one of a type's values, or a quarter, half or whole step to either side of it. */
static uint32_t near_a_value_of(enum isa_dtype type, enum isa_dtype wide)
{
    const uint64_t code = sample_edgy(oracle_type(type));
    const uint64_t unit = isa_dtype_unused_bits(type) % 2 ? isa_dtype_unused_bits(type) + 1 : 1;
    struct num_env env = {0};
    uint64_t at = num_convert(&env, ISA_FP64, type, code);
    uint64_t next = num_convert(&env, ISA_FP64, type, code + (sample_below(2) ? unit : -unit));
    uint64_t quarters = num_convert(&env, ISA_FP64, ISA_S8, sample_below(9) - 4);
    uint64_t quarter = num_div(&env, ISA_FP64, num_sub(&env, ISA_FP64, next, at),
                               num_convert(&env, ISA_FP64, ISA_S8, 4));

    at = num_fma(&env, ISA_FP64, quarter, quarters, at);
    return num_convert(&env, wide, ISA_FP64, at) + sample_below(3) - 1;
}

static void vectors_agree_on_converting_32_bit_values(void **state)
{
    static const enum isa_dtype types[] = {ISA_FP32, ISA_FP32, ISA_FP32, ISA_S32,
                                           ISA_U32,  ISA_TF32, ISA_HF32};

    skip_without_vectors();
    for (size_t i = 0; i < (sample_exhaustively() ? 30000000 : 700000); i++) {
        const enum isa_dtype from = types[i % COUNT(types)], to = any_type();
        uint64_t a = i % 2 ? sample_edgy(oracle_type(from)) : near_a_value_of(to, from);

        check_conversion(i % 3 ? any_mode() : (struct num_env){0}, to, from, a);
    }
}

static void vectors_agree_on_edge_values(void **state)
{
    skip_without_vectors();
    for (size_t i = 0; i < (sample_exhaustively() ? 30000000 : 1000000); i++) {
        const enum num_op op = NUM_OP_QUANTIZE + sample_below(NUM_OP_FMA);
        struct num_env env = op <= NUM_OP_DEQUANTIZE ? any_mode() : (struct num_env){0};
        const struct num_job job = make_job(
            &env, op,
            arithmetic_types[sample_below(i % 2 ? ARITHMETIC_FLOATS : COUNT(arithmetic_types))]);
        uint64_t in[NUM_MAX_ARITY];

        /* Some have padding that is not zero. */
        for (unsigned j = 0; j < NUM_MAX_ARITY; j++)
            in[j] = (j && !sample_below(16) ? in[0] : sample_edgy(oracle_type(job.from))) ^
                    (i % 5 ? 0 : sample_random() & isa_dtype_unused_bits(job.from));
        if (is_defined(op, job.from))
            check_operands(&job, in[0], in[1], in[2]);
    }
}

/* Some hosts call a result tiny if it is so before rounding. */
static void vectors_judge_underflow_after_rounding(void **state)
{
    const uint32_t above_least_normal = 0x00800001, below_one = 0x3f7ffffe;
    struct num_env env = {0};
    struct num_job job = make_job(&env, NUM_OP_MUL, ISA_FP32);

    skip_without_vectors();
    check_operands(&job, above_least_normal, below_one, 0);
    assert_int_equal(env.flags, NUM_NX);
    job.count = 1;
    job.initial = below_one;
    check_fold(&job);
    assert_int_equal(env.flags, NUM_NX);
    check_conversion(env, ISA_FP16, ISA_FP32, 0x387fffff);
}

static void check_fp32_range(enum num_op op, uint32_t first, uint32_t last, uint32_t step)
{
    struct num_env env = {0};
    const struct num_job job = make_job(&env, op, ISA_FP32);

    for (uint64_t a = first; a <= last;) {
        for (size_t i = 0; i < job.target.cols; i++, a += step)
            num_store(inputs[0], 32, i, a);
        check_map(&job, NUM_PATH_PORTABLE);
    }
}

/* The vector paths of these use another method, so agreement is not by construction. */
static void vectors_agree_on_fp32_exp_log_and_rsqrt(void **state)
{
    uint32_t step = sample_exhaustively() ? 1 : 251;

    skip_without_vectors();
    check_fp32_range(NUM_OP_EXP, 0, UINT32_MAX, 20011);
    check_fp32_range(NUM_OP_RSQRT, 0, UINT32_MAX, 20011);
    check_fp32_range(NUM_OP_LOG, 0, UINT32_MAX, 20011);
    check_fp32_range(NUM_OP_LOG, 0x3f000000, 0x40000000, step);
    /* Every result but 0, 1 and infinity has an operand of magnitude from 2^-26 to 128. */
    check_fp32_range(NUM_OP_EXP, 0x32800000, 0x43000000, step);
    check_fp32_range(NUM_OP_EXP, 0xb2800000, 0xc3000000, step);
    /* From 1 to 4, which is every significand at both parities of the exponent. */
    check_fp32_range(NUM_OP_RSQRT, 0x3f800000, 0x40800000, step);
}

static void paths_have_names(void **state)
{
    enum num_path found = NUM_PATH_BEST;

    assert_false(num_path_from_name("sse", &found));
    assert_true(num_path_from_name("portable", &found));
    assert_int_equal(found, NUM_PATH_PORTABLE);
    for (enum num_path path = NUM_PATH_PLAIN; path <= best_path; path++) {
        assert_true(num_path_from_name(num_path_name(path), &found));
        num_limit_path(found);
        assert_int_equal(num_path(), path);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_have_names),
        cmocka_unit_test(maps_any_shape),
        cmocka_unit_test(folds_from_the_left),
        cmocka_unit_test(transposes_any_shape),
        cmocka_unit_test(vectors_take_every_operation_of_tiles),
        cmocka_unit_test(vectors_agree_on_every_pair_of_8_bit_values),
        cmocka_unit_test(vectors_agree_on_every_function_of_16_bits),
        cmocka_unit_test(vectors_agree_on_converting_every_16_bit_value),
        cmocka_unit_test(vectors_agree_on_converting_32_bit_values),
        cmocka_unit_test(vectors_agree_on_edge_values),
        cmocka_unit_test(vectors_judge_underflow_after_rounding),
        cmocka_unit_test(vectors_agree_on_fp32_exp_log_and_rsqrt),
    };

    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    num_limit_path(NUM_PATH_BEST);
    best_path = num_path();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
