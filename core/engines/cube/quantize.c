// SPDX-License-Identifier: MIT
/* The total is multiplied exactly, by the scale or by the ReLU slope, and rounded once. */
#include "core/engines/cube/quantize.h"

#include "core/numerics/array.h"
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
        .relu = accumulator == ISA_U32 ? ISA_RELU_NONE : header->fpatr.relu,
        .env = {num_rounding_from_rmode(header->datr.rmode, fixed),
                header->datr.saturate || mode->rounding == ISA_QUANT_SHIFT},
    };
}

/* Unlike in arithmetic, an integer that does not fit is an overflow here. */
static uint64_t narrow(struct num_env *env, enum isa_dtype to, num_s128 value)
{
    if (num_integer_clamp(to, value) != value)
        env->flags |= NUM_OF | NUM_NX;
    return num_integer_narrow(env, to, value);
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

static uint64_t quantize(struct cube_quantizer *q, uint32_t total, size_t col)
{
    const uint64_t word = cube_parameter_at(q->quant, col);
    struct num_real x = num_decode(q->from, total);

    if (q->mode->rounding == ISA_QUANT_SHIFT)
        return narrow(&q->env, q->to, (int32_t)total >> isa_quant_shift(word));
    if (x.negative && q->relu != ISA_RELU_NONE)
        x = multiply(q, x, isa_relu_slope(cube_parameter_at(q->slope, col)));
    else if (q->mode->parameter != ISA_PARAMETER_NONE)
        x = multiply(q, x, isa_quant_scale(word));
    if (x.kind > NUM_NORMAL)
        return num_convert_real(&q->env, q->to, x);
    return isa_dtype_is_integer(q->to) ? to_integer(q, x, word) : to_float(q, x);
}

static struct cube_binades binades[2];

const struct cube_binades *cube_binades_of(enum isa_dtype type)
{
    return &binades[type == ISA_HIF8];
}

/* The code of `steps` times a power of two, or 0 if the type lacks that number. */
static uint8_t exact_code(enum isa_dtype type, unsigned steps, int exponent)
{
    struct num_env env = {0};
    const uint8_t code = num_round(&env, type, num_real_make(false, steps, exponent));

    return env.flags ? 0 : code;
}

static void describe_binades(enum isa_dtype type, struct cube_binades *table)
{
    for (int i = 0; i < CUBE_BINADES; i++) {
        const int exponent = CUBE_LEAST_BINADE + i;

        table->first[i] = exact_code(type, 1, exponent);
        table->top[i] = table->first[i] ? 2 : exact_code(type, 2, exponent) != 0;
        for (int bits = 1; exact_code(type, (1 << bits) + 1, exponent - bits); bits++)
            table->top[i] = 2 << bits;
    }
    table->first[CUBE_BINADES - 1] = num_formats[type].infinity;
    table->top[CUBE_BINADES - 1] = 2;
}

/* Runs before any thread or ordinary constructor can multiply, so the tables need no lock. */
__attribute__((constructor(101))) static void describe_small_floats(void)
{
    describe_binades(ISA_E4M3, &binades[false]);
    describe_binades(ISA_HIF8, &binades[true]);
}

void cube_quantize(struct cube_quantizer *q, const uint32_t *totals, size_t count, uint8_t *d)
{
    cube_quantize_fn *vector_path = NUM_ON_PATH(cube_scale_totals);

    /* With nothing else to do, the mode is an ordinary conversion. */
    if (q->mode->parameter == ISA_PARAMETER_NONE && q->relu == ISA_RELU_NONE && !q->env.saturate) {
        num_array_convert(&q->env, q->to, q->from, &(struct num_target){d, count, 1, count},
                          &(struct num_source){totals, count});
        return;
    }
    if (vector_path && vector_path(q, totals, count, d))
        return;
    q->env.plain_steps += count;
    for (size_t i = 0; i < count; i++)
        num_store(d, isa_dtype_bits(q->to), i, quantize(q, totals[i], i & (q->columns - 1)));
}
