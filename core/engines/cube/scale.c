// SPDX-License-Identifier: MIT
/*
 * The vector path of quantize.c, in a few short passes, which hosts run faster than one long one.
 * Products are first rounded to odd, as FP32: any shorter type rounds those as it would exact ones.
 */
#include "core/engines/cube/quantize.h"
#include "core/lanes/wide.h"

#define POWER(exponent) ((FP32_BIAS + (exponent)) << FP32_FRACTION)

/* The most columns that a vector of parameters has, and so the longest period of any. */
#define MOST_COLUMNS (ISA_TILE_MAX / sizeof(uint64_t))
#define BATCH        (4 * MOST_COLUMNS)

struct room {
    uint32_t scale[MOST_COLUMNS], slope[MOST_COLUMNS];
    uint32_t addend[MOST_COLUMNS]; /* the offset, or the shift */
    uint32_t words[BATCH];
};

_Static_assert(sizeof(struct room) <= CUBE_QUANTIZER_ROOM, "room");

struct batch {
    const struct cube_quantizer *q;
    const struct room *room;
    const uint32_t *totals;
    uint32_t *words;
    size_t count, period;
    unsigned flags;
    vs32 greatest; /* of each lane's products, by magnitude */
};

LANES_INLINE vf32 to_float(vs32 x)
{
    return __builtin_convertvector(x, vf32);
}

LANES_INLINE vs32 signed_lanes_of(int32_t value)
{
    return (vs32)lanes_of(value);
}

LANES_INLINE vs32 by_sign(vu32 x, const int32_t values[2])
{
    return (vs32)lanes_select((vs32)x >> 31, lanes_of(values[1]), lanes_of(values[0]));
}

LANES_INLINE unsigned flags_if_any(vu32 bits, unsigned flags)
{
    return lanes_any(bits != 0) ? flags : 0;
}

/* The totals at `i`, and what multiplies each. A slope of zero gives +0. */
LANES_INLINE vu32 load_totals(const struct batch *b, bool relu, size_t i, vf32 *factor)
{
    const size_t col = i & (b->period - 1);
    const vu32 total = lanes_load(b->totals + i), scale = lanes_load(b->room->scale + col);

    *factor = (vf32)scale;
    if (!relu)
        return total;
    *factor = (vf32)lanes_select((vs32)total >> 31, lanes_load(b->room->slope + col), scale);
    return total & (vu32)((vu32)*factor != 0);
}

/* For the modes that the host lacks. It has cut off `tail`, a NaN if the product is infinite. */
LANES_INLINE vu32 finish_rounding(enum num_rounding rounding, vu32 product, vf32 tail)
{
    const vs32 rest = lanes_magnitude((vu32)tail), inexact = (vf32)rest > 0;

    if (rounding == NUM_RTO)
        return product | ((vu32)inexact & 1);

    const vs32 half = (vs32)((vf32)(product & FP32_INFINITY) * 0x1p-24f);

    return product - (vu32)(inexact & (rounding == NUM_RNA ? rest >= half
                                                           : rest > half + ((vs32)product >= 0)));
}

/* A scale has 11 bits, so FP32 holds an S32's top 24 bits, and the product of its low 8. */
LANES_INLINE vs32 multiply_as(const struct batch b, bool integers, enum num_rounding rounding)
{
    const bool relu = b.q->relu != ISA_RELU_NONE;
    vs32 greatest = {0};

    for (size_t i = 0; i < b.count; i += LANES) {
        vf32 factor;
        const vs32 total = (vs32)load_totals(&b, relu, i, &factor);
        const vf32 high = integers ? to_float(total & ~UINT8_MAX) : (vf32)total;
        const vf32 low = integers ? to_float(total & UINT8_MAX) * factor : factor;
        vf32 product = integers ? lanes_fma(high, factor, low) : high * factor;

        if (rounding > NUM_RTZ) {
            const vf32 tail = lanes_fma(high, factor, -product);

            product = (vf32)finish_rounding(rounding, (vu32)product, integers ? tail + low : tail);
        }
        greatest = lanes_max(greatest, lanes_magnitude((vu32)product));
        lanes_store(b.words + i, (vu32)product);
    }
    return greatest;
}

/* Returns false if a product is at either end of FP32's range. */
static bool multiply(struct batch *b)
{
    const enum num_rounding rounding = b->q->to == ISA_FP32 ? b->q->env.rounding : NUM_RTO;
    const uint64_t saved = lanes_enter(rounding > NUM_RTZ ? NUM_RTZ : rounding);
    unsigned flags;

    if (b->q->from == ISA_S32)
        b->greatest = multiply_as(*b, true, NUM_RTO);
    else if (rounding == NUM_RTO)
        b->greatest = multiply_as(*b, false, NUM_RTO);
    else
        b->greatest = multiply_as(*b, false, rounding);
    flags = lanes_leave(saved);
    b->flags |= flags & NUM_NX;
    /* The host has not seen an overflow that finish_rounding() makes. */
    if ((rounding == NUM_RNA || rounding == NUM_RHB) && lanes_any(b->greatest >= FP32_INFINITY))
        return false;
    return !(flags & (NUM_OF | NUM_UF));
}

/*
 * Gives the magnitude of a sum, in which `base` is so large that its last place is the one to round
 * at. Modes that differ from the host's only in their ties move each magnitude off any tie first.
 */
LANES_INLINE vs32 round_at(enum num_rounding rounding, vu32 sign, vs32 magnitude, vs32 base)
{
    vs32 sum;

    if (rounding == NUM_RHB)
        magnitude = lanes_max(magnitude + ((vs32)sign >> 31), signed_lanes_of(0));
    if (rounding == NUM_RHB || rounding == NUM_RNA)
        magnitude |= 1;
    if (rounding == NUM_RDN || rounding == NUM_RUP)
        return lanes_magnitude((vu32)((vf32)((vu32)magnitude | sign) + (vf32)((vu32)base | sign)));
    sum = (vs32)((vf32)magnitude + (vf32)base);
    return rounding == NUM_RTO ? sum | (((vf32)sum - (vf32)base != (vf32)magnitude) & 1) : sum;
}

/* The least magnitude that rounds away from the odd one, `from`, to the one a `place` above it. */
static int32_t least_to_leave(enum num_rounding rounding, bool negative, int32_t from,
                              int32_t place)
{
    return from + (int32_t)lanes_least_away(rounding, negative, true, place / 2, place);
}

/* A float's greatest finite number, as FP32. */
static int32_t highest_of(enum isa_dtype type)
{
    const struct num_format *format = &num_formats[type];

    if (type == ISA_HIF8)
        return POWER(-format->min_exponent);
    return POWER(format->min_exponent - 1) +
           (int32_t)format->highest * (FP32_MIN_NORMAL >> format->fraction_bits);
}

/* Settles each result that is not an ordinary number, as to_float() in quantize.c does. */
static unsigned settle_overflows(const struct batch b)
{
    const struct cube_quantizer *q = b.q;
    const struct num_format *format = &num_formats[q->to];
    const int32_t place = FP32_MIN_NORMAL >> format->fraction_bits;
    const int32_t highest = highest_of(q->to);
    const bool saturate = q->env.saturate, early = isa_dtype_bits(q->to) != 16;
    const uint32_t beyond = saturate ? highest : format->infinity ? FP32_INFINITY : FP32_NAN;
    const int32_t most_flagged = FP32_INFINITY - (beyond == FP32_INFINITY);
    int32_t least[2];
    vs32 overflow = {0};

    if (!lanes_any(b.greatest > highest))
        return 0;
    for (int negative = 0; negative < 2; negative++)
        least[negative] =
            early ? highest + 1 : least_to_leave(q->env.rounding, negative, highest, place);
    for (size_t i = 0; i < b.count; i += LANES) {
        const vu32 x = lanes_load(b.words + i);
        const vs32 magnitude = lanes_magnitude(x), over = magnitude >= by_sign(x, least);

        overflow |= over & (magnitude <= most_flagged);
        lanes_store(b.words + i,
                    lanes_select(magnitude > FP32_INFINITY, lanes_of(saturate ? 0 : FP32_NAN),
                                 lanes_select(over, (x & FP32_SIGN) | beyond, x)));
    }
    return lanes_any(overflow) ? NUM_OF | NUM_NX : 0;
}

/* An inexact result of a lesser magnitude underflows. */
static int32_t least_not_tiny(enum isa_dtype type, enum num_rounding rounding, bool negative)
{
    const struct num_format *format = &num_formats[type];
    const int32_t place = FP32_MIN_NORMAL >> format->fraction_bits;

    return least_to_leave(rounding, negative, POWER(format->min_exponent) - place, place);
}

static unsigned write_small_floats(const struct batch *b, uint8_t *d)
{
    const enum isa_dtype to = b->q->to;
    const enum num_rounding rounding = b->q->env.rounding;

    return LANES_NAME(cube_write_small_floats)(&(struct cube_small_floats){
        to,
        !lanes_any(b->greatest > highest_of(to)),
        {least_not_tiny(to, rounding, false), least_not_tiny(to, rounding, true)},
        b->words,
        b->count,
        d});
}

LANES_INLINE unsigned round_floats_as(const struct batch b, enum num_rounding rounding)
{
    const struct num_format *format = &num_formats[b.q->to];
    const vs32 min_normal = signed_lanes_of(POWER(format->min_exponent));
    const int32_t up = (FP32_FRACTION - format->fraction_bits) << FP32_FRACTION;
    const int32_t tiny_below[] = {least_not_tiny(b.q->to, rounding, false),
                                  least_not_tiny(b.q->to, rounding, true)};
    vu32 inexact = {0}, underflow = {0};

    for (size_t i = 0; i < b.count; i += LANES) {
        const vu32 x = lanes_load(b.words + i), sign = x & FP32_SIGN;
        const vs32 finite = lanes_magnitude(x) < FP32_INFINITY, size = lanes_magnitude(x) & finite;
        const vs32 base = lanes_max(size & FP32_INFINITY, min_normal) + up;
        const vs32 rounded =
            lanes_magnitude((vu32)((vf32)round_at(rounding, sign, size, base) - (vf32)base));
        const vu32 change = (vu32)(rounded ^ size);

        inexact |= change;
        underflow |= change & (vu32)(size < by_sign(x, tiny_below));
        lanes_store(b.words + i, x ^ change);
    }
    return flags_if_any(inexact, NUM_NX) | flags_if_any(underflow, NUM_UF);
}

/* `changed` gets a bit wherever the result is not x. */
LANES_INLINE vs32 clamp(vs32 x, unsigned bits, vu32 *changed)
{
    const vs32 highest = signed_lanes_of((1 << bits) / 2 - 1);
    const vs32 clamped = lanes_max(lanes_min(x, highest), ~highest);

    *changed |= (vu32)(clamped ^ x);
    return clamped;
}

/* The offset is one bit wider than the type. 2^20 overflows both, and leaves bits to round. */
LANES_INLINE unsigned round_integers_as(const struct batch b, enum num_rounding rounding)
{
    const vs32 base = signed_lanes_of(POWER(FP32_FRACTION));
    const unsigned bits = isa_dtype_bits(b.q->to);
    const bool saturate = b.q->env.saturate;
    vu32 inexact = {0}, overflow = {0};

    for (size_t i = 0; i < b.count; i += LANES) {
        const vu32 x = lanes_load(b.words + i);
        const vs32 size = lanes_min(lanes_magnitude(x), signed_lanes_of(POWER(20)));
        const vs32 steps = round_at(rounding, x & FP32_SIGN, size, base) - base;
        const vs32 negative = (vs32)x >> 31;
        const vs32 sum = clamp((steps ^ negative) - negative, bits + 1, &overflow) +
                         (vs32)lanes_load(b.room->addend + (i & (b.period - 1)));
        const vs32 clamped = clamp(sum, bits, &overflow);

        inexact |= (vu32)to_float(steps) ^ (vu32)size;
        lanes_store(b.words + i, (vu32)(saturate ? clamped : sum));
    }
    return flags_if_any(inexact, NUM_NX) | flags_if_any(overflow, NUM_OF | NUM_NX);
}

static unsigned round_products(const struct batch *b)
{
    const enum num_rounding rounding = b->q->env.rounding;

    if (isa_dtype_is_float(b->q->to))
        return rounding == NUM_RNE ? round_floats_as(*b, NUM_RNE) : round_floats_as(*b, rounding);
    return rounding == NUM_RNE ? round_integers_as(*b, NUM_RNE) : round_integers_as(*b, rounding);
}

static unsigned shift(const struct batch b)
{
    vu32 overflow = {0};

    for (size_t i = 0; i < b.count; i += LANES) {
        const vs32 count = (vs32)lanes_load(b.room->addend + (i & (b.period - 1)));

        lanes_store(b.words + i,
                    (vu32)clamp((vs32)lanes_load(b.totals + i) >> count, 16, &overflow));
    }
    return flags_if_any(overflow, NUM_OF | NUM_NX);
}

/* For S32 results, which only a slope gives. The low bits of each sum are its rounded product's. */
static bool multiply_as_doubles(struct batch *b)
{
    const uint64_t saved = lanes_enter(NUM_RNE);
    vs64 overflow = {0};

    for (size_t i = 0; i < b->count; i += LANES) {
        vf32 factor;
        const vs32 total = (vs32)load_totals(b, true, i, &factor);
        const vf64 lower = lanes_widen_integers(total, false) * lanes_widen(factor, false);
        const vf64 upper = lanes_widen_integers(total, true) * lanes_widen(factor, true);

        overflow |= (lower < INT32_MIN) | (upper < INT32_MIN);
        lanes_store(b->words + i,
                    lanes_low_words((vu64)(lower + 0x1.8p52), (vu64)(upper + 0x1.8p52)));
    }
    b->flags |= lanes_leave(saved) & NUM_NX;
    return !lanes_any((vs32)overflow);
}

static bool writer_rounds(enum isa_dtype to, enum num_rounding rounding)
{
    if (to == ISA_FP16)
        return rounding <= NUM_RTZ && !LANES_EARLY_UNDERFLOW;
    return to == ISA_BF16 && rounding == NUM_RNE;
}

/* Returns false for totals that are left to the plain path. */
static bool convert(struct batch *b, uint8_t *d)
{
    const enum isa_dtype to = b->q->to;
    const enum num_rounding rounding = b->q->env.rounding;
    const bool shifts = b->q->mode->rounding == ISA_QUANT_SHIFT;
    const bool rounds = !shifts && !writer_rounds(to, rounding);

    if (to == ISA_S32)
        return multiply_as_doubles(b);
    if (shifts)
        b->flags |= shift(*b);
    else if (!multiply(b))
        return false;
    /* No integer is infinite, and BF16's greatest numbers leave round_at() no room for its base. */
    if (rounds && (to == ISA_BF16 || isa_dtype_is_integer(to)) &&
        lanes_any(b->greatest >= (to == ISA_BF16 ? POWER(100) : FP32_INFINITY)))
        return false;
    if (isa_dtype_is_float(to))
        b->flags |= settle_overflows(*b);
    if (to == ISA_FP32)
        return true;
    if (to == ISA_HIF8 || to == ISA_E4M3) {
        b->flags |= write_small_floats(b, d);
        return true;
    }

    const uint64_t saved = lanes_enter(lanes_nearest_host_mode(rounding));

    b->flags |= rounds ? round_products(b) : 0;
    b->flags |= lanes_flags(lanes_writer(to)(&(struct num_job){.to = to},
                                             &(struct num_target){d, b->count, 1, b->count},
                                             &(struct num_source){b->words, b->count}));

    const unsigned host_flags = lanes_leave(saved);

    b->flags |= to == ISA_FP16 && !rounds ? host_flags : 0;
    return true;
}

LANES_INLINE void set_column(struct room *room, const struct isa_quant_mode *mode, size_t col,
                             uint64_t word)
{
    room->scale[col] = mode->parameter == ISA_PARAMETER_NONE ? FP32_ONE : isa_quant_scale(word);
    room->addend[col] = mode->rounding == ISA_QUANT_SHIFT ? isa_quant_shift(word)
                                                          : (uint32_t)isa_quant_offset(mode, word);
}

/* Gives the number of totals after which the parameters repeat. */
static size_t read_parameters(const struct cube_quantizer *q, struct room *restrict room)
{
    const struct isa_quant_mode mode = *q->mode;
    const struct cube_parameter quant = q->quant, slope = q->slope;
    const size_t cols = quant.words || slope.words ? q->columns : LANES;

    for (size_t i = 0; i < cols; i++)
        set_column(room, &mode, i, cube_parameter_at(quant, i));
    for (size_t i = 0; i < cols; i++)
        room->slope[i] = isa_relu_slope(cube_parameter_at(slope, i));
    for (size_t i = cols; i < LANES; i++) {
        room->scale[i] = room->scale[i - cols];
        room->slope[i] = room->slope[i - cols];
        room->addend[i] = room->addend[i - cols];
    }
    return cols < LANES ? LANES : cols;
}

bool LANES_NAME(cube_scale_totals)(struct cube_quantizer *q, const uint32_t *totals, size_t count,
                                   uint8_t *d)
{
    if (count < LANES)
        return LANES > 4 && LANES_NARROWER(cube_scale_totals)(q, totals, count, d);

    struct room *room = q->room;
    struct batch b = {
        q, room, totals, NULL, count < BATCH ? count : BATCH, read_parameters(q, room)};

    if (!room->scale[0] && q->mode->rounding != ISA_QUANT_SHIFT)
        return false;
    for (; b.totals != totals + count; b.totals += b.count) {
        b.words = isa_dtype_bits(q->to) == 32 ? (uint32_t *)d : room->words;
        if (!convert(&b, d))
            return false;
        d += b.count * isa_dtype_bits(q->to) / 8;
    }
    q->env.flags |= b.flags;
    return true;
}
