// SPDX-License-Identifier: MIT
/* The total is multiplied exactly, by the scale or by the ReLU slope, and rounded once. */
#include "core/engines/cube/quantize.h"

#include "core/numerics/format.h"

struct cube_quantizer cube_quantizer_for(const struct isa_header *header,
                                         enum isa_dtype accumulator)
{
    const struct isa_quant_mode *mode = &isa_quant_modes[header->fpatr.pre_quant];
    enum num_rounding fixed = mode->rounding == ISA_QUANT_HALF_UP ? NUM_RHB : NUM_RNE;

    return (struct cube_quantizer){
        .mode = mode,
        .from = accumulator,
        .to = header->fpatr.pre_quant ? mode->to : accumulator,
        .relu = header->fpatr.relu,
        .env = {num_rounding_from_rmode(header->datr.rmode, fixed), header->datr.saturate},
    };
}

/* Unlike in arithmetic, an integer that does not fit is an overflow here. */
static uint64_t narrow(struct num_env *env, enum isa_dtype to, num_s128 value)
{
    if (num_integer_clamp(to, value) != value)
        env->flags |= NUM_OF | NUM_NX;
    return num_integer_narrow(env, to, value);
}

static uint64_t shift_down(struct cube_quantizer *q, uint32_t total, uint64_t word)
{
    struct num_env env = {.saturate = true};
    uint64_t result = narrow(&env, q->to, (int32_t)total >> isa_quant_shift(word));

    q->env.flags |= env.flags;
    return result;
}

/* The offset is added after the rounded value has saturated at the offset's own width. */
static uint64_t to_integer(struct cube_quantizer *q, struct num_real x, uint64_t word)
{
    bool inexact;
    num_s128 value = num_round_to_integer(q->env.rounding, x, &inexact);

    q->env.flags |= inexact ? NUM_NX : 0;
    if (q->mode->offset_bits) {
        num_s128 limit = 1 << (q->mode->offset_bits - 1);

        if (value < -limit || value >= limit) {
            q->env.flags |= NUM_OF | NUM_NX;
            value = value < 0 ? -limit : limit - 1;
        }
        value += isa_quant_offset(q->mode, word);
    }
    return narrow(&q->env, q->to, value);
}

static bool exceeds_highest(enum isa_dtype type, struct num_real x)
{
    struct num_real highest = num_decode(type, num_highest(type));

    return x.exponent != highest.exponent ? x.exponent > highest.exponent
                                          : x.significand > highest.significand;
}

/*
 * The numeric profile requires B.FPATR to match the ISA's reference model, which departs from IEEE
 * 754 in three ways: an overflow is infinite in every rounding mode, an 8-bit result overflows
 * before it is rounded, and an 8-bit result that underflows to zero is +0.
 */
static uint64_t to_float(struct cube_quantizer *q, struct num_real x)
{
    struct num_env env = {q->env.rounding, q->env.saturate};
    uint64_t result = num_round(&env, q->to, x);

    if (isa_dtype_bits(q->to) == 8 && x.kind != NUM_ZERO) {
        if (exceeds_highest(q->to, x))
            env.flags = NUM_OF | NUM_NX;
        else if (num_classify(q->to, result) == NUM_ZERO)
            result = 0;
    }
    if (env.flags & NUM_OF)
        result = num_convert_real(&env, q->to, num_real_special(NUM_INFINITE, x.negative));
    q->env.flags |= env.flags;
    return result;
}

/* Multiplies by an FP32 scale. A zero scale gives +0, except that a NaN and +infinity are kept. */
static struct num_real multiply(struct cube_quantizer *q, struct num_real x, uint32_t fp32)
{
    if (fp32)
        return num_real_mul(&q->env, x, num_decode(ISA_FP32, fp32));
    if (num_real_is_nan(x) || (x.kind == NUM_INFINITE && !x.negative))
        return x;
    return num_real_special(NUM_ZERO, false);
}

uint64_t cube_quantize(struct cube_quantizer *q, uint32_t total, uint64_t quant_word,
                       uint64_t relu_word)
{
    struct num_real x = num_decode(q->from, total);

    if (q->mode->rounding == ISA_QUANT_SHIFT)
        return shift_down(q, total, quant_word);
    if (x.negative && q->relu != ISA_RELU_NONE)
        x = multiply(q, x, q->relu == ISA_RELU_ZERO ? 0 : isa_relu_slope(relu_word));
    else if (q->mode->parameter != ISA_PARAMETER_NONE)
        x = multiply(q, x, isa_quant_scale(quant_word));
    if (x.kind > NUM_NORMAL)
        return num_convert_real(&q->env, q->to, x);
    return isa_dtype_is_integer(q->to) ? to_integer(q, x, quant_word) : to_float(q, x);
}
