// SPDX-License-Identifier: MIT
/*
 * The vector path of quantize.c. It scales the totals to words that an ordinary conversion takes to
 * the right results: integers, or FP32 rounded to odd, which any shorter format rounds as it would
 * the exact product.
 */
#include "core/engines/cube/quantize.h"
#include "core/lanes/lanes.h"
#include "core/numerics/array.h"

#define FP32_ONE      0x3f800000
#define FP32_HIGHEST  0x7f7fffff
#define FP32_INFINITY 0x7f800000
#define FP32_SIGN     0x80000000

#define POWER_OF_TWO(exponent) ((127u + (exponent)) << 23)

/* The most columns that a vector of parameters has, and so the longest period of any. */
#define MOST_COLUMNS (ISA_TILE_MAX / sizeof(uint64_t))
#define BATCH        (4 * MOST_COLUMNS)

struct room {
    uint32_t scale[MOST_COLUMNS], slope[MOST_COLUMNS], addend[MOST_COLUMNS];
    uint32_t words[BATCH];
};

_Static_assert(sizeof(struct room) <= CUBE_QUANTIZER_ROOM, "room");

/* Each is not zero in some lane once a total has met the condition. */
struct seen {
    vs32 inexact, overflow, unfit;
};

/* A product, rounded toward zero, and the magnitude that was cut off. */
struct exact {
    vu32 head, tail;
};

LANES_INLINE vf32 to_float(vs32 x)
{
    return __builtin_convertvector(x, vf32);
}

LANES_INLINE vs32 to_whole(vu32 x)
{
    return __builtin_convertvector((vf32)x, vs32);
}

LANES_INLINE vu32 magnitude_of(vf32 x)
{
    return (vu32)x & INT32_MAX;
}

/* A scale has 11 bits, so an S32 is cut where FP32 holds its top part, and its low part's product.
 */
LANES_INLINE struct exact multiply(bool integers, vu32 total, vf32 scale)
{
    const vf32 high = integers ? to_float((vs32)total & ~UINT8_MAX) : (vf32)total;
    const vf32 low = to_float((vs32)total & UINT8_MAX) * scale;
    const vf32 head = integers ? lanes_fma(high, scale, low) : high * scale;
    const vf32 tail = lanes_fma(high, scale, -head);

    return (struct exact){(vu32)head, magnitude_of(integers ? tail + low : tail)};
}

/* An infinite product has a NaN for its tail, and is exact. */
LANES_INLINE vs32 is_inexact(struct exact x)
{
    return (vf32)x.tail > 0;
}

LANES_INLINE vu32 rounded_to_odd(struct exact x)
{
    return x.head | ((vu32)is_inexact(x) & 1);
}

/* `steps` and `rest` are a magnitude's whole steps, and the FP32 that is left, if that is not 0. */
LANES_INLINE vs32 rounds_away(enum num_rounding rounding, vs32 negative, vs32 steps, vs32 rest,
                              vs32 half)
{
    switch (rounding) {
    case NUM_RNE:
        return rest > half - (steps & 1);
    case NUM_RDN:
        return negative;
    case NUM_RUP:
        return ~negative;
    case NUM_RNA:
        return rest >= half;
    case NUM_RTO:
        return (steps & 1) - 1;
    case NUM_RHB:
        return rest > half + ~negative;
    default:
        return (vs32){0};
    }
}

LANES_INLINE vu32 rounded_to_fp32(enum num_rounding rounding, struct exact x, struct seen *seen)
{
    const vf32 half = (vf32)(x.head & FP32_INFINITY) * 0x1p-24f;

    seen->inexact |= is_inexact(x);
    return x.head - (vu32)(is_inexact(x) & rounds_away(rounding, (vs32)x.head >> 31, (vs32)x.head,
                                                       (vs32)x.tail, (vs32)half));
}

/* The greatest magnitude that is left to the conversion: see to_float() in quantize.c. */
LANES_INLINE uint32_t overflow_limit(enum isa_dtype to)
{
    switch (to) {
    case ISA_FP16:
        return POWER_OF_TWO(16) - 1;
    case ISA_E4M3:
        return POWER_OF_TWO(8) | 6 << 20;
    case ISA_HIF8:
        return POWER_OF_TWO(15);
    default:
        return FP32_HIGHEST;
    }
}

LANES_INLINE vu32 float_word(const struct cube_quantizer *q, struct exact x, struct seen *seen)
{
    vu32 word = q->to == ISA_FP32 ? rounded_to_fp32(q->env.rounding, x, seen) : rounded_to_odd(x);
    const vu32 magnitude = word & INT32_MAX;
    const vs32 overflow = ((vs32)magnitude > (int32_t)overflow_limit(q->to)) &
                          ((vs32)(x.head & INT32_MAX) < FP32_INFINITY);

    /* What E4M3 rounds to zero loses its sign. */
    if (q->to == ISA_E4M3)
        word = lanes_select(magnitude - 1 < POWER_OF_TWO(-10), magnitude, word);
    seen->overflow |= overflow;
    return lanes_select(overflow, (word & FP32_SIGN) | FP32_INFINITY, word);
}

LANES_INLINE vs32 is_beyond(vs32 x, unsigned bits)
{
    return (vs32)(((vu32)x + (1u << (bits - 1))) >> bits);
}

LANES_INLINE vs32 rounded_to_integer(const struct cube_quantizer *q, struct exact x,
                                     struct seen *seen)
{
    /* From here up, a bit that rounding to odd has set would count as half a step, or more. */
    const vu32 limit = lanes_of(POWER_OF_TWO(22)), head = x.head & INT32_MAX;
    const vs32 large = (vs32)head >= (vs32)limit, negative = (vs32)x.head >> 31;
    const vu32 size =
        lanes_select(large, q->to == ISA_S32 ? head : limit, rounded_to_odd(x) & INT32_MAX);
    vs32 steps = to_whole(size), inexact;
    vf32 rest = (vf32)size - to_float(steps);

    /* Any narrower type has overflowed by then. */
    if (q->to == ISA_S32) {
        rest += (vf32)(x.tail & (vu32)large);
        steps += to_whole((vu32)rest);
        rest -= to_float(to_whole((vu32)rest));
    }
    inexact = rest > 0;
    seen->inexact |= inexact;
    seen->unfit |= (vs32)head >= (int32_t)(q->to == ISA_S32 ? POWER_OF_TWO(31) - 1 : FP32_INFINITY);
    steps -= inexact &
             rounds_away(q->env.rounding, negative, steps, (vs32)rest, (vs32)lanes_of_float(0.5f));
    return (vs32)((vu32)(steps ^ negative) - (vu32)negative);
}

LANES_INLINE vu32 integer_word(const struct cube_quantizer *q, unsigned bits, struct exact x,
                               vu32 offset, struct seen *seen)
{
    const vs32 value = rounded_to_integer(q, x, seen);

    if (q->to == ISA_S32)
        return (vu32)value;

    /* The offset is one bit wider than the type. */
    const vs32 beyond = is_beyond(value, bits + 1) != 0;
    const vu32 word =
        lanes_select(beyond, (vu32)(value >> 31) ^ ((1u << bits) - 1), (vu32)value) + offset;

    seen->overflow |= beyond | is_beyond((vs32)word, bits);
    return word;
}

/* Returns the flags, or else sets `*unfit`. */
LANES_INLINE unsigned scale_as(struct cube_quantizer q, enum isa_dtype to, const uint32_t *totals,
                               size_t count, size_t period, struct room *room, bool *unfit)
{
    const bool shifts = q.mode->rounding == ISA_QUANT_SHIFT;
    const unsigned bits = isa_dtype_bits(q.to);
    struct seen seen = {0};

    q.to = to;
    for (size_t i = 0; i < count; i += LANES) {
        const size_t col = i & (period - 1);
        vu32 total = lanes_load(totals + i), scale = lanes_load(room->scale + col);

        if (to == ISA_S16 && shifts) {
            total = (vu32)((vs32)total >> (vs32)lanes_load(room->addend + col));
            seen.overflow |= is_beyond((vs32)total, bits);
            lanes_store(room->words + i, total);
            continue;
        }
        if (q.relu != ISA_RELU_NONE) {
            scale = lanes_select((vs32)total >> 31, lanes_load(room->slope + col), scale);
            total &= (vu32)(scale != 0);
        }

        const struct exact x = q.from == ISA_S32 ? multiply(true, total, (vf32)scale)
                                                 : multiply(false, total, (vf32)scale);

        lanes_store(room->words + i,
                    isa_dtype_is_float(to)
                        ? float_word(&q, x, &seen)
                        : integer_word(&q, bits, x, lanes_load(room->addend + col), &seen));
    }
    *unfit = lanes_any(seen.unfit);
    return (lanes_any(seen.inexact) ? NUM_NX : 0) |
           (lanes_any(seen.overflow != 0) ? NUM_OF | NUM_NX : 0);
}

/* Returns false if a product is at the ends of FP32's range, or cannot be made an integer. */
static bool scale(struct cube_quantizer *q, const uint32_t *totals, size_t count, size_t period,
                  struct room *room)
{
    const uint64_t saved = lanes_enter(NUM_RTZ);
    unsigned flags;
    bool unfit;

#define SCALE_AS(to) scale_as(*q, to, totals, count, period, room, &unfit)
    switch (q->to) {
    case ISA_FP32:
        flags = SCALE_AS(ISA_FP32);
        break;
    case ISA_FP16:
        flags = SCALE_AS(ISA_FP16);
        break;
    case ISA_BF16:
        flags = SCALE_AS(ISA_BF16);
        break;
    case ISA_E4M3:
        flags = SCALE_AS(ISA_E4M3);
        break;
    case ISA_HIF8:
        flags = SCALE_AS(ISA_HIF8);
        break;
    case ISA_S32:
        flags = SCALE_AS(ISA_S32);
        break;
    default: /* which differ only in their bits */
        flags = SCALE_AS(ISA_S16);
    }
    if ((lanes_leave(saved) & (NUM_OF | NUM_UF)) || unfit)
        return false;
    q->env.flags |= flags;
    return true;
}

/* Gives the number of totals after which the parameters repeat. */
static size_t read_parameters(const struct cube_quantizer *q, struct room *room)
{
    const struct isa_quant_mode mode = *q->mode;
    const struct cube_parameter quant = q->quant, slope = q->slope;
    const size_t last = q->columns - 1;
    const size_t period = (quant.words || slope.words) && last >= LANES ? last + 1 : LANES;

    for (size_t i = 0; i < period; i++) {
        const uint64_t word = cube_parameter_at(quant, i & last);

        room->scale[i] = mode.parameter == ISA_PARAMETER_NONE ? FP32_ONE : isa_quant_scale(word);
        room->addend[i] = mode.rounding == ISA_QUANT_SHIFT
                              ? isa_quant_shift(word)
                              : (uint32_t)isa_quant_offset(&mode, word);
    }
    for (size_t i = 0; i < period && q->relu != ISA_RELU_NONE; i++)
        room->slope[i] = isa_relu_slope(cube_parameter_at(slope, i & last));
    return period;
}

bool LANES_NAME(cube_scale_totals)(struct cube_quantizer *q, const uint32_t *totals, size_t count,
                                   uint8_t *d)
{
    if (count < LANES)
        return LANES > 4 && LANES_NARROWER(cube_scale_totals)(q, totals, count, d);

    struct room *room = q->room;
    const bool shifts = q->mode->rounding == ISA_QUANT_SHIFT;
    const size_t period = read_parameters(q, room), batch = count < BATCH ? count : BATCH;

    if (!room->scale[0] && !shifts)
        return false;
    for (size_t at = 0; at < count; at += batch) {
        if (!scale(q, totals + at, batch, period, room))
            return false;
        num_array_convert(&q->env, q->to, isa_dtype_is_float(q->to) ? ISA_FP32 : ISA_S32,
                          &(struct num_target){d + at * isa_dtype_bits(q->to) / 8, batch, 1, batch},
                          &(struct num_source){room->words, batch});
    }
    return true;
}
