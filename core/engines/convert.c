/* SPDX-License-Identifier: MIT */
/* TCVT, TQUANT and TDEQUANT: the operations that take a rounding mode and saturation. */
#include "isa/ops/convert.h"
#include "core/engines/elements.h"
#include "core/numerics/real.h"

#define PRODUCT_BITS 48 /* of two FP32 significands */

static struct num_env environment(const struct isa_header *header, enum num_rounding by_default)
{
    return (struct num_env){num_rounding_from_rmode(header->datr.rmode, by_default),
                            header->datr.saturate};
}

enum isa_rule core_engine_convert(struct core_work *work)
{
    const struct core_tile *source = &work->source[0], *result = &work->result[0];
    enum isa_dtype from = source->desc.dtype, to = result->desc.dtype;
    bool truncates = isa_dtype_is_float(from) && isa_dtype_is_integer(to);
    struct num_env env = environment(work->header, truncates ? NUM_RTZ : NUM_RNE);
    enum isa_rule rule = core_tile_check_values(source);

    if (rule)
        return rule;
    core_work_pad(work);
    if (source->desc.layout == ISA_LAYOUT_ND && result->desc.layout == ISA_LAYOUT_ND) {
        struct num_target target = core_tile_target(result);
        struct num_source values = core_tile_source(source);

        num_array_convert(&env, to, from, &target, &values);
    } else {
        for (size_t r = 0; r < source->desc.valid_rows; r++)
            for (size_t c = 0; c < source->desc.valid_columns; c++)
                core_tile_put(result, r, c,
                              num_convert(&env, to, from, core_tile_get(source, r, c)));
        work->cost += core_tile_valid_count(source) * CORE_COST_ARITHMETIC;
    }
    core_work_account(work, &env);
    return ISA_OK;
}

/* x * scale + zero point, rounded once to an integer that then wraps or saturates. */
static uint64_t quantize(struct num_env *env, enum isa_dtype to, struct num_real x,
                         struct num_real scale, int64_t zero_point)
{
    if (num_real_is_nan(x)) {
        env->flags |= NUM_NV;
        return 0;
    }
    if (x.kind == NUM_INFINITE) {
        env->flags |= NUM_OF | NUM_NX;
        return x.negative ? num_lowest(to) : num_highest(to);
    }

    struct num_real product = num_real_mul(env, x, scale);
    /*
     * Adding the zero point to so large a product would round away low bits that a wrapped result
     * keeps. The product is an integer, so the zero point is added after the rounding instead.
     */
    bool whole = product.kind == NUM_NORMAL && product.exponent >= PRODUCT_BITS, inexact = false;
    struct num_real sum =
        whole ? product : num_real_add(env, product, num_real_from_integer(zero_point));
    num_s128 value = num_round_to_integer(env->rounding, sum, &inexact) + (whole ? zero_point : 0);
    int64_t lowest = core_extend(to, num_lowest(to)), highest = num_highest(to);

    env->flags |= inexact ? NUM_NX : 0;
    return !env->saturate ? value : value < lowest ? lowest : value > highest ? highest : value;
}

static void quantize_tile(struct core_work *work, struct num_env *env)
{
    const struct core_tile *source = &work->source[0], *result = &work->result[0];
    struct num_real scale = num_decode(ISA_FP32, isa_quantize_scale(work->in));

    for (size_t r = 0; r < source->desc.valid_rows; r++) {
        for (size_t c = 0; c < source->desc.valid_columns; c++) {
            struct num_real x = num_decode(ISA_FP32, core_tile_get(source, r, c));

            core_tile_put(result, r, c,
                          quantize(env, result->desc.dtype, x, scale, work->in->gpr[1]));
        }
    }
    work->cost += core_tile_valid_count(source) * 2 * CORE_COST_ARITHMETIC;
}

/* (x - zero point) * scale. The difference is exact in FP32, so only the product rounds. */
static void dequantize_tile(struct core_work *work, struct num_env *env)
{
    const struct core_tile *source = &work->source[0];
    uint8_t *differences = work->scratch->bytes;
    uint32_t scale = isa_quantize_scale(work->in);
    struct num_target target = core_tile_target(&work->result[0]), temporary = target;
    struct num_source integers = core_tile_source(&work->result[0]);
    struct num_source factors[] = {{differences, target.pitch}, {&scale, 0, true}};

    for (size_t r = 0; r < target.rows; r++)
        for (size_t c = 0; c < target.cols; c++)
            core_tile_put(&work->result[0], r, c,
                          core_tile_get_integer(source, r, c) - work->in->gpr[1]);
    temporary.data = differences;
    num_array_convert(env, ISA_FP32, ISA_S32, &temporary, &integers);
    num_array_map(env, NUM_OP_MUL, ISA_FP32, &target, factors);
    work->cost += core_tile_valid_count(source) * CORE_COST_MOVE;
}

enum isa_rule core_engine_quantize(struct core_work *work)
{
    struct num_env env = environment(work->header, NUM_RNE);

    if (work->header->operation->id == ISA_OP_TQUANT)
        quantize_tile(work, &env);
    else
        dequantize_tile(work, &env);
    core_work_account(work, &env);
    return ISA_OK;
}
