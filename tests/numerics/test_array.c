// SPDX-License-Identifier: MIT
/*
 * The array routines against loops over single values, flags included, on the plain path and on
 * the vector path. Each call runs under a host mode that would spoil it if it leaked in.
 */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "core/numerics/array.h"
#include "core/numerics/packed.h"
#include "core/numerics/vector.h"
#include "tests/numerics/host_mode.h"
#include "tests/numerics/sample.h"

#define ROOM 2048

/* Beside enum num_op. */
#define CONVERT ((enum num_op)(NUM_OP_FMA + 1))

static const enum isa_dtype lane_types[] = {ISA_FP32, ISA_FP16, ISA_BF16};
static uint64_t inputs[3][ROOM], got[ROOM], expected[ROOM];

struct call {
    enum num_op op;
    enum isa_dtype to, from;
    struct num_env env;
    struct num_target target;
    struct num_source sources[3];
};

static int use_plain(void **state)
{
    num_limit_path(NUM_PATH_PLAIN);
    return 0;
}

static int use_vectors(void **state)
{
    num_limit_path(NUM_PATH_BEST);
    *state = (void *)"vectors";
    return 0;
}

static void skip_without_path(void **state)
{
    if (*state && !num_vector_enabled())
        skip();
}

static uint64_t source_at(const struct call *call, unsigned i, size_t row, size_t col)
{
    const struct num_source *source = &call->sources[i];

    return num_load(source->data, isa_dtype_bits(call->from),
                    row * source->pitch + (source->splat ? 0 : col));
}

static void compare(const struct call *call, unsigned flags, unsigned expected_flags)
{
    unsigned bits = isa_dtype_bits(call->to);

    for (size_t i = 0; i < call->target.rows * call->target.pitch + 8; i++) {
        if (num_load(got, bits, i) != num_load(expected, bits, i))
            fail_msg("op %d, %s from %s, mode %d, element %zu: %#" PRIx64 ", expected %#" PRIx64,
                     call->op, isa_dtype_name(call->to), isa_dtype_name(call->from),
                     call->env.rounding, i, num_load(got, bits, i), num_load(expected, bits, i));
    }
    if (flags != expected_flags)
        fail_msg("op %d, %s from %s, mode %d, first operand %#" PRIx64 ": flags %#x, expected %#x",
                 call->op, isa_dtype_name(call->to), isa_dtype_name(call->from), call->env.rounding,
                 source_at(call, 0, 0, 0), flags, expected_flags);
}

/* Whatever is outside the target must survive. */
static void mark_targets(const struct call *call)
{
    size_t bytes = (call->target.rows * call->target.pitch + 8) * sizeof(got[0]);

    memset(got, 0xa5, bytes);
    memset(expected, 0xa5, bytes);
}

static void check_map(const struct call *call)
{
    struct num_env env = call->env, reference = call->env;

    mark_targets(call);
    for (size_t row = 0; row < call->target.rows; row++) {
        for (size_t col = 0; col < call->target.cols; col++) {
            const uint64_t in[] = {source_at(call, 0, row, col), source_at(call, 1, row, col),
                                   source_at(call, 2, row, col)};

            num_store(expected, isa_dtype_bits(call->to), row * call->target.pitch + col,
                      call->op == CONVERT ? num_convert(&reference, call->to, call->from, in[0])
                                          : num_apply(&reference, call->op, call->to, in));
        }
    }
    host_mode_disturb();
    if (call->op == CONVERT)
        num_array_convert(&env, call->to, call->from, &call->target, call->sources);
    else
        num_array_map(&env, call->op, call->to, &call->target, call->sources);
    assert_true(host_mode_restore());
    compare(call, env.flags, reference.flags);
}

static struct call one_row(enum num_op op, enum isa_dtype to, enum isa_dtype from, size_t cols)
{
    return (struct call){
        op, to, from, {0}, {got, cols, 1, cols}, {{inputs[0]}, {inputs[1]}, {inputs[2]}}};
}

static enum isa_dtype random_type(void)
{
    if (!sample_below(6))
        return oracle_types[ORACLE_FLOAT_TYPES + sample_below(ORACLE_TYPES - ORACLE_FLOAT_TYPES)]
            .code;
    if (sample_below(8))
        return lane_types[sample_below(2) ? 0 : sample_below(3)];
    return oracle_types[sample_below(ORACLE_TYPES)].code;
}

/* Small shapes are the likeliest, since in a large one every flag is raised somewhere. */
static void randomise(struct call *call, size_t rows, size_t cols, bool broadcast)
{
    size_t rarity = 1 + sample_below(3) * rows * cols;

    if (sample_below(2))
        call->env = (struct num_env){sample_below(NUM_ROUNDINGS), !sample_below(8)};
    call->target = (struct num_target){got, cols + sample_below(2) * 3, rows, cols};
    for (unsigned i = 0; i < 3; i++) {
        call->sources[i].pitch = broadcast && !sample_below(4) ? 0 : cols + sample_below(4) / 3 * 5;
        call->sources[i].splat = broadcast && !sample_below(4);
        sample_fill(inputs[i], call->from, rows * (cols + 5), rarity);
    }
}

static void maps_and_converts_any_shape(void **state)
{
    skip_without_path(state);
    for (int i = 0; i < 40000; i++) {
        enum num_op op = sample_below(4) ? sample_below(CONVERT) : CONVERT;
        enum isa_dtype type = random_type();
        struct call call = one_row(op, type, op == CONVERT ? random_type() : type, 0);

        if (op >= NUM_OP_SQRT && op <= NUM_OP_LOG && !isa_dtype_is_float(type))
            continue;
        randomise(&call, 1 + sample_below(3), 1 + sample_below(i % 2 ? 3 : 27), true);
        check_map(&call);
    }
}

static void check_fold(const struct call *call, bool along_rows, size_t count, uint64_t initial)
{
    size_t folds = along_rows ? call->target.rows : call->target.cols;
    struct num_env env = call->env, reference = call->env;

    mark_targets(call);
    for (size_t fold = 0; fold < folds; fold++) {
        uint64_t in[] = {initial, 0, 0};

        for (size_t i = 0; i < count; i++) {
            in[1] = along_rows ? source_at(call, 0, fold, i) : source_at(call, 0, i, fold);
            in[0] = num_apply(&reference, call->op, call->to, in);
        }
        num_store(expected, isa_dtype_bits(call->to), along_rows ? fold * call->target.pitch : fold,
                  in[0]);
    }
    host_mode_disturb();
    (along_rows ? num_array_fold_rows : num_array_fold_columns)(
        &env, call->op, call->to, &call->target, call->sources, count, initial);
    assert_true(host_mode_restore());
    compare(call, env.flags, reference.flags);
}

static void folds_from_the_left(void **state)
{
    static const enum num_op ops[] = {NUM_OP_ADD, NUM_OP_MUL, NUM_OP_MIN, NUM_OP_MAX};

    skip_without_path(state);
    for (int i = 0; i < 4000; i++) {
        enum isa_dtype type = random_type();
        struct call call = one_row(ops[sample_below(4)], type, type, 0);
        size_t rows = 1 + sample_below(i % 3 ? 2 : 18), cols = 1 + sample_below(70);
        const uint64_t initials[] = {0, num_nan(type), sample_edgy(oracle_type(type))};

        randomise(&call, rows, cols, false);
        /* Zeros of both signs, for the minimum and the maximum to choose from. */
        for (size_t j = 0; type == ISA_FP32 && i % 7 == 0 && j < rows * (cols + 5); j++)
            num_store(inputs[0], 32, j, (uint32_t)((sample_below(40) == 0) ^ (i % 4 < 2)) << 31);
        check_fold(&call, i % 2, i % 2 ? cols : rows, initials[sample_below(3)]);
    }
}

/* One value a call, so that each value's flags are seen. */
static void check_value(enum num_op op, enum isa_dtype to, enum isa_dtype from, uint64_t a)
{
    struct call call = one_row(op, to, from, 1);

    num_store(inputs[0], isa_dtype_bits(from), 0, a);
    check_map(&call);
}

static void vectors_agree_on_every_16_bit_value(void **state)
{
    skip_without_path(state);
    for (size_t t = 1; t < 3; t++) {
        for (uint64_t a = 0; a <= UINT16_MAX; a++) {
            for (enum num_op op = NUM_OP_NEG; op <= NUM_OP_LOG; op++)
                check_value(op, lane_types[t], lane_types[t], a);
            check_value(CONVERT, ISA_FP32, lane_types[t], a);
            check_value(CONVERT, ISA_FP32, t == 1 ? ISA_E4M3 : ISA_E5M2, a);
            check_value(CONVERT, ISA_FP32, t == 1 ? ISA_S16 : ISA_U16, a);
            check_value(CONVERT, ISA_FP32, t == 1 ? ISA_S8 : ISA_U8, a);
        }
    }
}

static void vectors_agree_on_edge_values(void **state)
{
    skip_without_path(state);
    for (size_t i = 0; i < (sample_exhaustively() ? 30000000 : 600000); i++) {
        enum isa_dtype type = lane_types[i % 3];
        struct call call = one_row(NUM_OP_ADD + sample_below(7), type, type, 1);

        if (i % 8 == 0)
            call = one_row(CONVERT, type, ISA_FP32, 1);
        if (i % 8 == 1)
            call = i % 3 ? one_row(CONVERT, ISA_S32, ISA_FP32, 1)
                         : one_row(CONVERT, ISA_FP32, ISA_S32, 1);
        if (i % 5 == 0)
            call.env.rounding = sample_below(NUM_RTZ + 1);
        for (unsigned j = 0; j < 3; j++)
            sample_fill(inputs[j], call.from, 1, 1);
        check_map(&call);
        if (i % 16 == 0)
            check_value(sample_below(NUM_OP_ADD), ISA_FP32, ISA_FP32,
                        sample_edgy(oracle_type(ISA_FP32)));
    }
}

static void check_fp32_range(enum num_op op, uint32_t first, uint32_t last, uint32_t step)
{
    struct call call = one_row(op, ISA_FP32, ISA_FP32, 8);

    for (uint64_t a = first; a <= last;) {
        for (size_t i = 0; i < call.target.cols; i++, a += step)
            num_store(inputs[0], 32, i, a);
        check_map(&call);
    }
}

/* The vector paths of these use another method, so agreement is not by construction. */
static void vectors_agree_on_fp32_exp_log_and_rsqrt(void **state)
{
    uint32_t step = sample_exhaustively() ? 1 : 251;

    skip_without_path(state);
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

int main(void)
{
    const struct CMUnitTest plain[] = {
        cmocka_unit_test(maps_and_converts_any_shape),
        cmocka_unit_test(folds_from_the_left),
    };
    const struct CMUnitTest vectors[] = {
        cmocka_unit_test(maps_and_converts_any_shape),
        cmocka_unit_test(folds_from_the_left),
        cmocka_unit_test(vectors_agree_on_every_16_bit_value),
        cmocka_unit_test(vectors_agree_on_edge_values),
        cmocka_unit_test(vectors_agree_on_fp32_exp_log_and_rsqrt),
    };

    return cmocka_run_group_tests(plain, use_plain, NULL) +
           cmocka_run_group_tests(vectors, use_vectors, NULL);
}
