// SPDX-License-Identifier: MIT
/* Rounds FP32 values to any float with a sign, in any mode, on their bits. */
#include "core/lanes/stage.h"

/* Magnitudes are FP32's bits. */
struct format {
    struct lanes_mode mode;
    uint32_t least;         /* the magnitude below which steps get no finer */
    unsigned shift;         /* the bits that are dropped from there up */
    int32_t highest;        /* as a result */
    uint32_t tiny_below[2]; /* by sign */
    unsigned padding, sign_shift;
};

LANES_INLINE struct format format_of(const struct num_job *job, bool tapered)
{
    const struct num_format *format = &num_formats[job->to];
    const int32_t min_normal = (format->min_exponent + FP32_BIAS) << FP32_FRACTION;
    const unsigned shift = FP32_FRACTION - format->fraction_bits;
    /* The last place just below the normal range, where FP32 may itself be subnormal. */
    const int64_t place = (1 << shift) >> (min_normal == FP32_MIN_NORMAL);
    struct format f = {
        .mode = lanes_mode(job->env->rounding, INT64_C(1) << 31, INT64_C(1) << 32),
        .least = tapered ? (NUM_HIF8_LEAST_EXPONENT + FP32_BIAS) << FP32_FRACTION : min_normal,
        .shift = shift,
        .highest = tapered ? (FP32_BIAS - format->min_exponent) << FP32_FRACTION
                           : (int32_t)format->highest,
        .padding = format->padding_bits,
        .sign_shift = tapered ? 0 : __builtin_clz(format->sign << format->padding_bits),
    };

    for (int negative = 0; negative < 2; negative++)
        f.tiny_below[negative] =
            min_normal - place +
            lanes_least_away(job->env->rounding, negative, true, place / 2, place);
    return f;
}

/* HiF8 has 3 fraction bits near 1, then 2, then 1, and none in its subnormals. */
LANES_INLINE vu32 tapered_shift(vs32 magnitude)
{
    vs32 exponent = (magnitude >> FP32_FRACTION) - FP32_BIAS, size = lanes_max(exponent, -exponent);

    return (vu32)(FP32_FRACTION - 3 - (size >= 4) - (size >= 8) - (size >= 16));
}

/*
 * With the exponent counted from the format's least, the bits that are kept are the code, and a
 * carry moves into the exponent. Below that, each binade drops one bit more.
 */
LANES_INLINE vu32 round_one(const struct format *f, bool tapered, vu32 x, vs32 *over, vu32 *flags)
{
    const vs32 magnitude = lanes_magnitude(x), negative = (vs32)x >> 31,
               one = (vs32)lanes_of(FP32_MIN_NORMAL);
    vs32 binade = lanes_min(lanes_max(magnitude & FP32_INFINITY, one), (vs32)lanes_of(f->least));
    vu32 bits = (vu32)(magnitude - binade + one),
         usual = tapered ? tapered_shift(magnitude) : lanes_of(f->shift);
    vu32 shift = (vu32)lanes_min((vs32)(usual + ((f->least - (vu32)binade) >> FP32_FRACTION)),
                                 (vs32)lanes_of(31));
    vu32 rest = bits << 1 << (31 - shift);
    vu32 result = lanes_round_steps(&f->mode, negative, bits >> shift, rest);
    vs32 inexact = (rest != 0) & (magnitude < FP32_INFINITY);

    lanes_raise(flags, inexact, NUM_NX);
    lanes_raise(flags,
                inexact &
                    (magnitude < (vs32)lanes_choose(negative, f->tiny_below[1], f->tiny_below[0])),
                NUM_UF);
    if (tapered)
        result = ((result << usual) + f->least - FP32_MIN_NORMAL) & (vu32)(result != 0);
    *over = result > (uint32_t)f->highest;
    return result << f->padding | (x & FP32_SIGN) >> f->sign_shift;
}

/* What the plain path gives for a value beyond the format. */
struct end {
    uint32_t result, flags;
};

static struct end end_of(const struct num_job *job, enum num_class kind, bool negative)
{
    const struct num_real x = {NUM_HALF, 2 * FP32_BIAS, kind, negative};
    struct num_env env = {job->env->rounding, job->env->saturate};
    uint64_t result = (job->op == NUM_OP_CONVERT ? num_convert_real : num_round)(&env, job->to, x);

    if (job->to == ISA_HIF8)
        result = num_convert(&(struct num_env){0}, ISA_FP32, ISA_HIF8, result);
    return (struct end){result, env.flags};
}

LANES_INLINE vu32 round_all(const struct num_job *job, const struct num_target *to,
                            const struct num_source *from, bool tapered)
{
    const struct format f = format_of(job, tapered);
    struct lanes_walk w = lanes_walk(to, 32, from, 32, 1);
    vu32 flags = {0};
    vs32 over;

    for (; w.rows; lanes_next(&w)) {
        lanes_out(&w, round_one(&f, tapered, lanes_in(&w, 0), &over, &flags));
        if (lanes_any(over))
            break;
    }
    if (!w.rows)
        return flags;

    /* Having met one value that is out of range, it goes on in a loop that expects more. */
    const struct end large[] = {end_of(job, NUM_NORMAL, false), end_of(job, NUM_NORMAL, true)};
    const struct end infinite[] = {end_of(job, NUM_INFINITE, false),
                                   end_of(job, NUM_INFINITE, true)};
    const struct end nan = end_of(job, NUM_QUIET_NAN, false);

    for (; w.rows; lanes_next(&w)) {
        vu32 x = lanes_in(&w, 0), result = round_one(&f, tapered, x, &over, &flags);
        vs32 negative = (vs32)x >> 31, finite = lanes_magnitude(x) < FP32_INFINITY;
        vu32 end = lanes_select(finite, lanes_choose(negative, large[1].result, large[0].result),
                                lanes_choose(negative, infinite[1].result, infinite[0].result));
        vu32 raised = lanes_choose(finite, large[0].flags, infinite[0].flags);

        flags |= (vu32)over & lanes_unless_nan((vf32)x, raised, nan.flags);
        lanes_out(&w, lanes_select(over, lanes_unless_nan((vf32)x, end, nan.result), result));
    }
    return flags;
}

vu32 lanes_round(const struct num_job *job, const struct num_target *to,
                 const struct num_source *from)
{
    return job->to == ISA_HIF8 ? round_all(job, to, from, true) : round_all(job, to, from, false);
}
