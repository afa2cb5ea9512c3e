/* SPDX-License-Identifier: MIT */
#include "libpto/ops/functions.h"

#include <float.h>
#include <math.h>

#include <pto/elements.h>

#define WHOLE      0x1p23f /* from here up, every FP32 number is an integer */
#define WHOLE_FP64 0x1p52f

static pto_tile times(struct pto_builder *b, pto_tile x, float y)
{
    return pto_tmuls(b, x, pto_fp32(y));
}

static pto_tile plus(struct pto_builder *b, pto_tile x, float y)
{
    return pto_tadds(b, x, pto_fp32(y));
}

/* A NaN becomes `low`. */
static pto_tile limit(struct pto_builder *b, pto_tile x, float low, float high)
{
    return pto_tmins(b, pto_tmaxs(b, x, pto_fp32(low)), pto_fp32(high));
}

/* `near` where |x| < bound, and otherwise, as for a NaN, `far`. */
static pto_tile by_size(struct pto_builder *b, pto_tile x, float bound, pto_tile near, pto_tile far)
{
    return pto_tsel(b, pto_tcmps(b, pto_tabs(b, x), PTO_LT, pto_fp32(bound)), near, far);
}

static pto_tile keep_nans(struct pto_builder *b, pto_tile x, pto_tile result)
{
    return pto_tsel(b, pto_tcmp(b, x, PTO_EQ, x), result, x);
}

static pto_tile where_positive(struct pto_builder *b, pto_tile x, pto_tile yes, pto_tile no)
{
    return pto_tsel(b, pto_tcmps(b, x, PTO_GT, pto_imm(0)), yes, no);
}

/* terms[0] * x^count + ... + terms[count - 1] * x */
static pto_tile series(struct pto_builder *b, pto_tile x, const float *terms, size_t count)
{
    pto_tile sum = times(b, x, terms[0]);

    for (size_t i = 1; i < count; i++)
        sum = pto_tmul(b, plus(b, sum, terms[i]), x);
    return sum;
}

#define SERIES(b, x, terms) series(b, x, terms, sizeof(terms) / sizeof((terms)[0]))

static pto_tile same(struct pto_builder *b, pto_tile x)
{
    return x;
}

static pto_tile square(struct pto_builder *b, pto_tile x)
{
    return pto_tmul(b, x, x);
}

static pto_tile clamp(struct pto_builder *b, const pto_tile *x, unsigned unused)
{
    return pto_tmin(b, pto_tmax(b, x[0], x[1]), x[2]);
}

static pto_tile choose(struct pto_builder *b, const pto_tile *x, unsigned unused)
{
    return pto_tsel(b, pto_tcmps(b, x[0], PTO_NE, pto_imm(0)), x[1], x[2]);
}

/* 1 or 0, in the type of `like`. */
static pto_tile truth(struct pto_builder *b, pto_tile predicate, pto_tile like)
{
    pto_tile zeros = pto_tmins(b, pto_tmaxs(b, like, pto_imm(0)), pto_imm(0));

    return pto_tsels(b, predicate, pto_tadds(b, zeros, pto_fp32(1)), pto_imm(0));
}

static pto_tile compare(struct pto_builder *b, const pto_tile *x, unsigned how)
{
    return truth(b, pto_tcmp(b, x[0], how, x[1]), x[0]);
}

static pto_tile step(struct pto_builder *b, pto_tile x)
{
    return truth(b, pto_tcmps(b, x, PTO_GT, pto_imm(0)), x);
}

static pto_tile sign(struct pto_builder *b, pto_tile x)
{
    pto_tile below = truth(b, pto_tcmps(b, x, PTO_LT, pto_imm(0)), x);

    return keep_nans(b, x, pto_tsub(b, step(b, x), below));
}

static pto_tile to_integer(struct pto_builder *b, pto_tile x, unsigned mode)
{
    enum pto_dtype type = pto_tile_dtype(b, x) == PTO_FP64 ? PTO_S64 : PTO_S32;

    pto_with(b, PTO_WITH_ROUNDING, mode);
    return pto_tcvt(b, x, type);
}

/* A result of zero has the sign of x. */
static pto_tile round_by(struct pto_builder *b, const pto_tile *x, unsigned mode)
{
    enum pto_dtype type = pto_tile_dtype(b, *x);
    float bound = type == PTO_FP64 ? WHOLE_FP64 : WHOLE;
    pto_tile whole = pto_tcvt(b, to_integer(b, limit(b, *x, -bound, bound), mode), type);

    return by_size(b, *x, bound, by_size(b, whole, 1, times(b, *x, 0), whole), *x);
}

/* Near zero the subtraction would cancel, so Taylor's series takes over. */
static pto_tile exp_minus_one(struct pto_builder *b, pto_tile x)
{
    static const float terms[] = {1.0f / 5040, 1.0f / 720, 1.0f / 120, 1.0f / 24,
                                  1.0f / 6,    1.0f / 2,   1};
    pto_tile near = SERIES(b, x, terms);

    return by_size(b, x, 0.35f, near, plus(b, pto_texp(b, x), -1));
}

static pto_tile hyperbolic_tangent(struct pto_builder *b, pto_tile x)
{
    pto_tile power = exp_minus_one(b, times(b, limit(b, x, -10, 10), 2));

    return keep_nans(b, x, pto_tdiv(b, power, plus(b, power, 2)));
}

/* x / (1 + exp(-u)), where x = -infinity must give -0. */
static pto_tile damp(struct pto_builder *b, pto_tile x, pto_tile minus_u)
{
    return pto_tdiv(b, pto_tmaxs(b, x, pto_fp32(-FLT_MAX)), plus(b, pto_texp(b, minus_u), 1));
}

static pto_tile sigmoid(struct pto_builder *b, pto_tile x)
{
    return pto_trecip(b, plus(b, pto_texp(b, pto_tneg(b, x)), 1));
}

static pto_tile silu(struct pto_builder *b, pto_tile x)
{
    return damp(b, x, pto_tneg(b, x));
}

static pto_tile gelu_quick(struct pto_builder *b, pto_tile x)
{
    return damp(b, x, times(b, x, -1.702f));
}

/* The chance that a normal variable exceeds a >= 0: Abramowitz and Stegun, formula 26.2.17. */
static pto_tile normal_tail(struct pto_builder *b, pto_tile a)
{
#define DENSITY(term) (float)((term) * (M_2_SQRTPI * M_SQRT1_2 / 2))
    static const float terms[] = {DENSITY(1.330274429), DENSITY(-1.821255978), DENSITY(1.781477937),
                                  DENSITY(-0.356563782), DENSITY(0.319381530)};
    pto_tile sum = SERIES(b, pto_trecip(b, plus(b, times(b, a, 0.2316419f), 1)), terms);

    return pto_tmul(b, sum, pto_texp(b, times(b, square(b, a), -0.5f)));
}

/* Its approximation (1 - tanh(u)) / 2, which is 1 / (1 + exp(2u)). */
static pto_tile tanh_tail(struct pto_builder *b, pto_tile a)
{
    const double factor = 2 * M_2_SQRTPI * M_SQRT1_2;
    pto_tile cubic = times(b, square(b, a), (float)(factor * 0.044715));
    pto_tile twice_u = pto_tmul(b, plus(b, cubic, (float)factor), a);

    return pto_trecip(b, plus(b, pto_texp(b, twice_u), 1));
}

/*
 * GELU(x) = max(x, 0) - |x| * tail(|x|), in which nothing cancels. Past 20 the tail is zero, and
 * must not meet an infinity.
 */
static pto_tile gelu_by(struct pto_builder *b, pto_tile x,
                        pto_tile (*tail)(struct pto_builder *b, pto_tile a))
{
    pto_tile a = pto_tmins(b, pto_tabs(b, x), pto_fp32(20));
    pto_tile correction = pto_tmul(b, a, tail(b, a));

    return pto_tsub(b, pto_trelu(b, x), correction);
}

static pto_tile gelu(struct pto_builder *b, pto_tile x)
{
    return gelu_by(b, x, normal_tail);
}

static pto_tile gelu_tanh(struct pto_builder *b, pto_tile x)
{
    return gelu_by(b, x, tanh_tail);
}

static pto_tile elu(struct pto_builder *b, pto_tile x)
{
    return where_positive(b, x, x, exp_minus_one(b, x));
}

/* max(x, 0) + log(1 + t), with t = exp(-|x|). The last term is what rounding 1 + t lost. */
static pto_tile softplus(struct pto_builder *b, pto_tile x)
{
    pto_tile t = pto_texp(b, pto_tneg(b, pto_tabs(b, x)));
    pto_tile sum = plus(b, t, 1);
    pto_tile lost = pto_tdiv(b, pto_tsub(b, t, plus(b, sum, -1)), sum);
    pto_tile tail = pto_tadd(b, pto_tlog(b, sum), lost);

    return pto_tadd(b, pto_trelu(b, x), tail);
}

static pto_tile hard_sigmoid(struct pto_builder *b, pto_tile x)
{
    return keep_nans(b, x, limit(b, pto_tdivs(b, plus(b, x, 3), pto_fp32(6)), 0, 1));
}

static pto_tile hard_swish(struct pto_builder *b, pto_tile x)
{
    pto_tile gate = hard_sigmoid(b, x);

    return pto_tmul(b, pto_tmaxs(b, x, pto_fp32(-3)), gate);
}

static pto_tile leaky_relu(struct pto_builder *b, const pto_tile *x, unsigned unused)
{
    return where_positive(b, x[0], x[0], pto_tmul(b, x[0], x[1]));
}

static pto_tile gated(struct pto_builder *b, const pto_tile *x, unsigned activation)
{
    return pto_tmul(b, op_activate(b, activation, x[0]), x[1]);
}

static pto_tile swiglu_clamped(struct pto_builder *b, const pto_tile *x, unsigned unused)
{
    pto_tile gate = keep_nans(b, x[0], pto_tmin(b, x[0], x[3]));
    pto_tile up = keep_nans(b, x[1], clamp(b, (pto_tile[]){x[1], pto_tneg(b, x[3]), x[3]}, 0));
    pto_tile damped = damp(b, gate, pto_tneg(b, pto_tmul(b, gate, x[2])));

    return pto_tmul(b, damped, plus(b, up, 1));
}

/* For |r| <= pi / 2: Taylor's series. */
static pto_tile small_sine(struct pto_builder *b, pto_tile r)
{
    static const float terms[] = {1.0f / 6227020800, -1.0f / 39916800, 1.0f / 362880,
                                  -1.0f / 5040,      1.0f / 120,       -1.0f / 6};

    return pto_tfma(b, SERIES(b, square(b, r), terms), r, r);
}

/* As radians from -pi / 2 to pi / 2 with the same sine. Half a turn is the least S32. */
static pto_tile fold_turns(struct pto_builder *b, pto_tile turns)
{
    pto_tile size = pto_tabs(b, pto_tadds(b, turns, pto_imm(QUARTER_TURN)));
    pto_tile folded = pto_tsubs(b, size, pto_imm(QUARTER_TURN));

    return times(b, pto_tcvt(b, folded, PTO_FP32), (float)(M_PI * 0x1p-31));
}

pto_tile op_sine_of_turns(struct pto_builder *b, pto_tile turns)
{
    return small_sine(b, fold_turns(b, turns));
}

/* The fraction of an FP32 number of turns, as an S32 angle. */
static pto_tile fraction(struct pto_builder *b, pto_tile x)
{
    pto_tile kept = limit(b, x, -WHOLE, WHOLE);
    pto_tile whole = pto_tcvt(b, to_integer(b, kept, OP_TO_EVEN), PTO_FP32);

    return to_integer(b, times(b, pto_tsub(b, kept, whole), 0x1p32f), OP_TO_EVEN);
}

/*
 * x / (2 pi), modulo 1, for any x. It is multiplied by each 24 bits of 1 / (2 pi), exactly, as a
 * product and its rounding error, and their fractions add up as integers that wrap. The later
 * bits are too small for FP32, so a power of two moves from x to them.
 */
static pto_tile radians_to_turns(struct pto_builder *b, pto_tile x)
{
    static const uint32_t bits[] = {0x28be60, 0xdb9391, 0x054a7f, 0x09d5f4,
                                    0x7d4d37, 0x7036d8, 0xa5664f};
    pto_tile zeros = limit(b, x, 0, 0), sum = {0};

    for (size_t i = 0; i < sizeof(bits) / sizeof(bits[0]); i++) {
        pto_tile part = plus(b, zeros, (float)bits[i] * 0x1p-24f);
        pto_tile product = pto_tmul(b, x, part);
        pto_tile error = pto_tfma(b, x, part, pto_tneg(b, product));
        pto_tile turns = pto_tadd(b, fraction(b, product), fraction(b, error));

        sum = i ? pto_tadd(b, sum, turns) : turns;
        x = times(b, x, 0x1p-24f);
        zeros = pto_tmov(b, zeros);
    }
    return sum;
}

/* Adding x - x turns an infinity into a NaN. */
static pto_tile cosine(struct pto_builder *b, pto_tile x)
{
    pto_tile turns = pto_tadds(b, radians_to_turns(b, x), pto_imm(QUARTER_TURN));

    return pto_tadd(b, op_sine_of_turns(b, turns), pto_tsub(b, x, x));
}

static pto_tile sine(struct pto_builder *b, pto_tile x)
{
    pto_tile far = fold_turns(b, radians_to_turns(b, x));

    return small_sine(b, by_size(b, x, 1, x, pto_tadd(b, far, pto_tsub(b, x, x))));
}

/* The base whose logarithm is wanted: negative, for a NaN, only if y is not whole. */
static pto_tile base_of(struct pto_builder *b, pto_tile x, pto_tile parity)
{
    pto_tile is_whole = pto_tcmps(b, pto_tmul(b, parity, plus(b, parity, -1)), PTO_EQ, pto_imm(0));
    pto_tile base = pto_tsel(b, is_whole, pto_tabs(b, x), x);

    return pto_tsels(b, pto_tcmps(b, base, PTO_NE, pto_fp32(-INFINITY)), base, pto_fp32(INFINITY));
}

/* exp(y log |x|), in FP64. Any y past 2^63 is even, and overflows or underflows as that does. */
static pto_tile float_power(struct pto_builder *b, const pto_tile *in)
{
    enum pto_dtype type = pto_tile_dtype(b, in[0]);
    pto_tile y = op_convert(b, keep_nans(b, in[1], limit(b, in[1], -0x1p63f, 0x1p63f)), PTO_FP64);
    pto_tile parity = pto_trems(b, pto_tabs(b, y), pto_fp32(2));
    pto_tile x = op_convert(b, in[0], PTO_FP64);
    pto_tile exponent = pto_tmul(b, y, pto_tlog(b, base_of(b, x, parity)));

    exponent = pto_tsels(b, pto_tcmps(b, y, PTO_NE, pto_imm(0)), exponent, pto_imm(0));
    exponent = pto_tsels(b, pto_tcmps(b, x, PTO_NE, pto_fp32(1)), exponent, pto_imm(0));

    pto_tile size = pto_texp(b, exponent);
    /* The reciprocal shows the sign of a zero. */
    pto_tile like_x = where_positive(b, pto_tadd(b, x, pto_trecip(b, x)), size, pto_tneg(b, size));

    return op_convert(b, pto_tsel(b, pto_tcmps(b, parity, PTO_EQ, pto_fp32(1)), like_x, size),
                      type);
}

static pto_tile equals(struct pto_builder *b, pto_tile x, int64_t value)
{
    return pto_tcmps(b, x, PTO_EQ, pto_imm(value));
}

/* x where it is not 0, and otherwise 1. */
static pto_tile not_zero(struct pto_builder *b, pto_tile x)
{
    return pto_tsels(b, pto_tcmps(b, x, PTO_NE, pto_imm(0)), x, pto_imm(1));
}

/* result * x^y, for the low `bits` of an integer y. */
static pto_tile by_squaring(struct pto_builder *b, pto_tile result, pto_tile x, pto_tile y,
                            unsigned bits)
{
    for (unsigned i = 0; i < bits; i++) {
        pto_tile product = pto_tmul(b, result, x);

        result = pto_tsel(b, equals(b, pto_tands(b, y, pto_imm(1)), 1), product, result);
        x = square(b, x);
        y = pto_tshrs(b, y, pto_imm(1));
    }
    return result;
}

/* Only 1 and -1 have negative powers that are not 0. */
static pto_tile integer_power(struct pto_builder *b, pto_tile x, pto_tile y)
{
    pto_tile is_unit = truth(b, equals(b, pto_tabs(b, x), 1), x);
    pto_tile start = pto_tsels(b, pto_tcmps(b, y, PTO_LT, pto_imm(0)), is_unit, pto_imm(1));

    return by_squaring(b, start, x, y, pto_dtype_bits(pto_tile_dtype(b, x)));
}

/* In FP64 a logarithm's error shows, so small whole powers are products, and 3^2 is 9. */
static pto_tile fp64_power(struct pto_builder *b, const pto_tile *x)
{
    const unsigned bits = 6;
    pto_tile count = pto_tcvt(b, limit(b, x[1], 0, (1 << bits) - 1), PTO_S64);
    pto_tile product = by_squaring(b, limit(b, x[0], 1, 1), x[0], count, bits);
    pto_tile general = float_power(b, x);

    return pto_tsel(b, pto_tcmp(b, pto_tcvt(b, count, PTO_FP64), PTO_EQ, x[1]), product, general);
}

static pto_tile to_power(struct pto_builder *b, const pto_tile *x, unsigned unused)
{
    enum pto_dtype type = pto_tile_dtype(b, *x);

    if (!op_is_float(type))
        return integer_power(b, x[0], x[1]);
    return type == PTO_FP64 ? fp64_power(b, x) : float_power(b, x);
}

static pto_tile extreme(struct pto_builder *b, const pto_tile *x, unsigned greatest)
{
    pto_tile number = greatest ? pto_tmax(b, x[0], x[1]) : pto_tmin(b, x[0], x[1]);

    if (!op_is_float(pto_tile_dtype(b, *x)))
        return number;
    return keep_nans(b, x[0], keep_nans(b, x[1], number));
}

static pto_tile modulo(struct pto_builder *b, const pto_tile *x, unsigned unused)
{
    return pto_trem(b, x[0], op_is_float(pto_tile_dtype(b, *x)) ? x[1] : not_zero(b, x[1]));
}

/* The truncated quotient is one too great where its remainder is not the floored one. */
static pto_tile integer_floor_quotient(struct pto_builder *b, pto_tile x, pto_tile y)
{
    pto_tile divisor = not_zero(b, y), quotient = pto_tdiv(b, x, divisor);
    pto_tile rest = pto_tsub(b, x, pto_tmul(b, quotient, divisor));
    pto_tile is_floor = pto_tcmp(b, rest, PTO_EQ, pto_trem(b, x, divisor));

    quotient = pto_tsel(b, is_floor, quotient, pto_tsubs(b, quotient, pto_imm(1)));
    return pto_tsels(b, pto_tcmps(b, y, PTO_NE, pto_imm(0)), quotient, pto_imm(0));
}

/* x less its remainder is a whole multiple of y, where floor(x / y) could be one too great. */
static pto_tile floor_quotient(struct pto_builder *b, const pto_tile *x, unsigned unused)
{
    if (!op_is_float(pto_tile_dtype(b, *x)))
        return integer_floor_quotient(b, x[0], x[1]);

    pto_tile rest = pto_trem(b, x[0], x[1]);
    pto_tile quotient = pto_tdiv(b, pto_tsub(b, x[0], rest), x[1]);

    /* A remainder rounds to y itself when x is far smaller, and of the other sign. */
    quotient = pto_tsels(b, pto_tcmp(b, rest, PTO_NE, x[1]), quotient, pto_fp32(-1));
    quotient = pto_tsel(b, equals(b, x[1], 0), pto_tdiv(b, x[0], x[1]), quotient);
    return round_by(b, &quotient, OP_TO_EVEN);
}

static pto_tile shift(struct pto_builder *b, const pto_tile *x, unsigned left)
{
    pto_scalar most = pto_imm(pto_dtype_bits(pto_tile_dtype(b, *x)) - 1);
    pto_tile fits = pto_tcmp(b, pto_tands(b, x[1], most), PTO_EQ, x[1]);

    if (left)
        return pto_tsels(b, fits, pto_tshl(b, x[0], x[1]), pto_imm(0));

    pto_tile signs = pto_tshrs(b, pto_tshrs(b, x[0], most), pto_imm(1));

    return pto_tsel(b, fits, pto_tshr(b, x[0], x[1]), signs);
}

#define IN_ANY    (IN_FP32 | IN_FP64 | IN_INTEGERS)
#define IN_FLOATS (IN_FP32 | IN_FP64)

static const struct function functions[] = {
    [PTO_FN_COPY] = {"copy", 1, IN_ANY, 0, .of_one = same},
    [PTO_FN_ADD] = {"add", 2, IN_ANY, 1, "TADD"},
    [PTO_FN_SUB] = {"sub", 2, IN_ANY, 1, "TSUB"},
    [PTO_FN_MUL] = {"mul", 2, IN_ANY, 1, "TMUL"},
    [PTO_FN_DIV] = {"div", 2, IN_ANY, 2, "TDIV"},
    [PTO_FN_REM] = {"rem", 2, IN_ANY, 100, "TREM"},
    [PTO_FN_MIN] = {"min", 2, IN_ANY, 1, "TMIN"},
    [PTO_FN_MAX] = {"max", 2, IN_ANY, 1, "TMAX"},
    [PTO_FN_CLAMP] = {"clamp", 3, IN_ANY, 2, .of_all = clamp},
    [PTO_FN_FMA] = {"fma", 3, IN_ANY, 1, "TFMA"},
    [PTO_FN_SELECT] = {"select", 3, IN_ANY, 10, .of_all = choose},
    [PTO_FN_NEG] = {"neg", 1, IN_ANY, 1, "TNEG"},
    [PTO_FN_ABS] = {"abs", 1, IN_ANY, 1, "TABS"},
    [PTO_FN_SQUARE] = {"square", 1, IN_ANY, 1, .of_one = square},
    [PTO_FN_SIGN] = {"sign", 1, IN_ANY, 30, .of_one = sign},
    [PTO_FN_STEP] = {"step", 1, IN_ANY, 10, .of_one = step},
    [PTO_FN_RELU] = {"relu", 1, IN_ANY, 1, "TRELU"},

    [PTO_FN_EQ] = {"eq", 2, IN_ANY, 10, .of_all = compare, PTO_EQ},
    [PTO_FN_NE] = {"ne", 2, IN_ANY, 10, .of_all = compare, PTO_NE},
    [PTO_FN_LT] = {"lt", 2, IN_ANY, 10, .of_all = compare, PTO_LT},
    [PTO_FN_GT] = {"gt", 2, IN_ANY, 10, .of_all = compare, PTO_GT},
    [PTO_FN_LE] = {"le", 2, IN_ANY, 10, .of_all = compare, PTO_LE},
    [PTO_FN_GE] = {"ge", 2, IN_ANY, 10, .of_all = compare, PTO_GE},

    [PTO_FN_AND] = {"and", 2, IN_INTEGERS, 1, "TAND"},
    [PTO_FN_OR] = {"or", 2, IN_INTEGERS, 1, "TOR"},
    [PTO_FN_XOR] = {"xor", 2, IN_INTEGERS, 1, "TXOR"},
    [PTO_FN_NOT] = {"not", 1, IN_INTEGERS, 1, "TNOT"},
    [PTO_FN_SHL] = {"shl", 2, IN_INTEGERS, 1, "TSHL"},
    [PTO_FN_SHR] = {"shr", 2, IN_INTEGERS, 1, "TSHR"},

    [PTO_FN_RECIP] = {"recip", 1, IN_FLOATS, 2, "TRECIP"},
    [PTO_FN_SQRT] = {"sqrt", 1, IN_FLOATS, 2, "TSQRT"},
    [PTO_FN_RSQRT] = {"rsqrt", 1, IN_FLOATS, 4, "TRSQRT"},
    [PTO_FN_EXP] = {"exp", 1, IN_FLOATS, 6, "TEXP"},
    [PTO_FN_LOG] = {"log", 1, IN_FLOATS, 6, "TLOG"},

    [PTO_FN_EXPM1] = {"expm1", 1, IN_FP32, 30, .of_one = exp_minus_one},
    [PTO_FN_FLOOR] = {"floor", 1, IN_FLOATS, 25, .of_all = round_by, OP_DOWN},
    [PTO_FN_CEIL] = {"ceil", 1, IN_FLOATS, 25, .of_all = round_by, OP_UP},
    [PTO_FN_TRUNC] = {"trunc", 1, IN_FLOATS, 25, .of_all = round_by, OP_TO_ZERO},
    [PTO_FN_ROUND] = {"round", 1, IN_FLOATS, 50, .of_all = round_by, OP_AWAY},
    [PTO_FN_ROUND_EVEN] = {"round_even", 1, IN_FLOATS, 25, .of_all = round_by, OP_TO_EVEN},
    [PTO_FN_SIN] = {"sin", 1, IN_FP32, 200, .of_one = sine},
    [PTO_FN_COS] = {"cos", 1, IN_FP32, 200, .of_one = cosine},
    [PTO_FN_TANH] = {"tanh", 1, IN_FP32, 45, .of_one = hyperbolic_tangent},
    [PTO_FN_SIGMOID] = {"sigmoid", 1, IN_FP32, 10, .of_one = sigmoid},
    [PTO_FN_SILU] = {"silu", 1, IN_FP32, 10, .of_one = silu},
    [PTO_FN_GELU] = {"gelu", 1, IN_FP32, 25, .of_one = gelu},
    [PTO_FN_GELU_TANH] = {"gelu_tanh", 1, IN_FP32, 20, .of_one = gelu_tanh},
    [PTO_FN_GELU_QUICK] = {"gelu_quick", 1, IN_FP32, 10, .of_one = gelu_quick},
    [PTO_FN_ELU] = {"elu", 1, IN_FP32, 40, .of_one = elu},
    [PTO_FN_SOFTPLUS] = {"softplus", 1, IN_FP32, 25, .of_one = softplus},
    [PTO_FN_HARD_SIGMOID] = {"hard_sigmoid", 1, IN_FP32, 15, .of_one = hard_sigmoid},
    [PTO_FN_HARD_SWISH] = {"hard_swish", 1, IN_FP32, 15, .of_one = hard_swish},
    [PTO_FN_LEAKY_RELU] = {"leaky_relu", 2, IN_FP32, 10, .of_all = leaky_relu},

    [PTO_FN_REGLU] = {"reglu", 2, IN_FP32, 2, .of_all = gated, PTO_FN_RELU},
    [PTO_FN_SWIGLU] = {"swiglu", 2, IN_FP32, 10, .of_all = gated, PTO_FN_SILU},
    [PTO_FN_GEGLU] = {"geglu", 2, IN_FP32, 25, .of_all = gated, PTO_FN_GELU},
    [PTO_FN_GEGLU_TANH] = {"geglu_tanh", 2, IN_FP32, 20, .of_all = gated, PTO_FN_GELU_TANH},
    [PTO_FN_GEGLU_QUICK] = {"geglu_quick", 2, IN_FP32, 10, .of_all = gated, PTO_FN_GELU_QUICK},
    [PTO_FN_SWIGLU_CLAMPED] = {"swiglu_clamped", 4, IN_FP32, 35, .of_all = swiglu_clamped},

    [PTO_FN_POW] = {"pow", 2, IN_ANY, 200, .of_all = to_power, .widens = true},

    [PTO_FN_MINIMUM] = {"minimum", 2, IN_ANY, 10, .of_all = extreme, false},
    [PTO_FN_MAXIMUM] = {"maximum", 2, IN_ANY, 10, .of_all = extreme, true},
    [PTO_FN_FLOOR_DIV] = {"floor_div", 2, IN_ANY, 150, .of_all = floor_quotient},
    [PTO_FN_MOD] = {"mod", 2, IN_ANY, 110, .of_all = modulo},
    [PTO_FN_SHIFT_LEFT] = {"shift_left", 2, IN_INTEGERS, 10, .of_all = shift, true},
    [PTO_FN_SHIFT_RIGHT] = {"shift_right", 2, IN_INTEGERS, 10, .of_all = shift, false},
};

const struct function *function_find(unsigned code)
{
    return code < sizeof(functions) / sizeof(functions[0]) ? &functions[code] : NULL;
}

const char *pto_function_name(unsigned function)
{
    return function_find(function) ? functions[function].name : NULL;
}

pto_tile function_emit(struct pto_builder *b, const struct function *function, const pto_tile *x)
{
    if (function->instruction)
        return pto_operation(b, function->instruction, x, function->inputs, NULL, 0);
    return function->of_one ? function->of_one(b, *x) : function->of_all(b, x, function->detail);
}

bool op_is_activation(unsigned function)
{
    return function_find(function) && functions[function].inputs == 1 &&
           (functions[function].types & IN_FP32);
}

pto_tile op_activate(struct pto_builder *b, unsigned function, pto_tile x)
{
    return function_emit(b, &functions[function], &x);
}
