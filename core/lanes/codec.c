// SPDX-License-Identifier: MIT
/* The readers and the writers: between each type's elements and words. */
#include "core/lanes/stage.h"

#define HIF8_SIGN     0x80
#define HIF8_INFINITY 0x6f

/* A float of 8 bits or fewer that has a sign, an exponent and a fraction. */
struct fields {
    unsigned shift;      /* from its fraction's place to FP32's */
    unsigned sign_shift; /* the same for its sign */
    uint32_t rebias;     /* from its exponent to FP32's, in FP32's place */
    uint32_t step;       /* the FP32 value of its least subnormal */
    int32_t sign, highest, infinity, nan;
};

LANES_INLINE struct fields fields_of(enum isa_dtype type)
{
    const struct num_format *format = &num_formats[type];

    return (struct fields){
        FP32_FRACTION - format->fraction_bits,
        __builtin_clz(format->sign),
        (uint32_t)(format->min_exponent - 1 + FP32_BIAS) << FP32_FRACTION,
        (uint32_t)(format->min_exponent - format->fraction_bits + FP32_BIAS) << FP32_FRACTION,
        format->sign,
        format->highest,
        format->infinity,
        format->nan,
    };
}

LANES_INLINE vu32 decode_fields(const struct fields *f, vu32 raw, vu32 *flags)
{
    vs32 code = (vs32)raw & (f->sign - 1), special = code > f->highest;
    vs32 nan = special & (code != f->infinity);
    vu32 moved = (vu32)code << f->shift;
    vf32 subnormal = __builtin_convertvector(code, vf32) * (vf32)lanes_of(f->step);
    vu32 x = lanes_select((vs32)moved < FP32_MIN_NORMAL, (vu32)subnormal, moved + f->rebias);

    lanes_raise(flags, nan & (code < f->nan), NUM_NV);
    x = lanes_select(special, lanes_of(FP32_INFINITY), x) | (raw << f->sign_shift & FP32_SIGN);
    return lanes_select(nan, lanes_of(FP32_NAN), x);
}

LANES_INLINE vu32 encode_fields(const struct fields *f, vu32 x)
{
    /* Adding this leaves a subnormal's count of steps in the low bits. */
    const vu32 counter = lanes_of(f->step + (FP32_FRACTION << FP32_FRACTION));
    vs32 magnitude = lanes_magnitude(x), tiny = magnitude < (int32_t)(f->rebias + FP32_MIN_NORMAL);
    vu32 subnormal = (vu32)((vf32)(magnitude & tiny) + (vf32)counter) - counter;
    vu32 code = lanes_select(tiny, subnormal, ((vu32)magnitude - f->rebias) >> f->shift);

    /* An infinity or a NaN gives a code above any that the type has. */
    code = (vu32)lanes_min((vs32)code, (vs32)lanes_of(f->infinity ?: f->highest));
    return lanes_select(magnitude > FP32_INFINITY, lanes_of(f->nan),
                        code | (x & FP32_SIGN) >> f->sign_shift);
}

/*
 * A normal HiF8 code is a prefix, the exponent's sign, and then the exponent's magnitude without
 * its leading one and the fraction: see numerics/format.c. `level` is that magnitude and the
 * fraction, in FP32's places.
 */
LANES_INLINE vu32 decode_hif8(vu32 raw)
{
    vs32 code = (vs32)raw & (HIF8_SIGN - 1), wide = code >= 0x20;
    vu32 digits = (raw & 15) + 16;
    vu32 level = lanes_select(wide, digits, (raw & 7) | (raw & 0x10) >> 1) << 20;
    vs32 down = (vs32)(raw & lanes_select(wide, lanes_of(0x10), lanes_of(8))) != 0;
    vu32 x;

    level =
        lanes_select(code >= 0x40, lanes_select(code >= 0x60, digits << 22, digits << 21), level);
    x = FP32_ONE + level - ((vu32)down & (level & FP32_INFINITY) << 1);
    x = lanes_select(code < 8, (vu32)(code - 1 + NUM_HIF8_LEAST_EXPONENT + FP32_BIAS) << 23, x);
    x = lanes_select(code == HIF8_INFINITY, lanes_of(FP32_INFINITY), x) | (raw << 24 & FP32_SIGN);
    return lanes_select(code == 0, (vu32)(raw != 0) & FP32_NAN, x);
}

LANES_INLINE vu32 encode_hif8(vu32 x)
{
    vs32 magnitude = lanes_magnitude(x), exponent = (magnitude >> FP32_FRACTION) - FP32_BIAS;
    vs32 size = lanes_max(exponent, -exponent);
    vu32 level = (vu32)size << FP32_FRACTION | (x & (FP32_MIN_NORMAL - 1));
    vu32 down = (vu32)(exponent < 0), fraction = level >> 20 & 7;
    vu32 code = lanes_select(size >= 4, 0x40 | (level >> 21 & 15), 0x20 | (level >> 20 & 15));

    code = lanes_select(size >= 8, 0x60 | (level >> 22 & 15), code) | (down & 0x10);
    code = lanes_select(size < 2,
                        lanes_select(size == 0, lanes_of(8), 0x10 | (down & 8)) | fraction, code);
    code = lanes_select(size > 15, (vu32)(exponent + 1 - NUM_HIF8_LEAST_EXPONENT), code);
    code = lanes_select(magnitude == FP32_INFINITY, lanes_of(HIF8_INFINITY), code);
    code = (code | (x >> 24 & HIF8_SIGN)) & (vu32)(magnitude != 0);
    return lanes_select(magnitude > FP32_INFINITY, lanes_of(HIF8_SIGN), code);
}

LANES_INLINE vu32 decode_e8m0(vu32 code)
{
    vu32 x = (vu32)lanes_max((vs32)code << FP32_FRACTION, (vs32)lanes_of(FP32_MIN_NORMAL / 2));

    return lanes_select(code == UINT8_MAX, lanes_of(FP32_NAN), x);
}

/* Rounds away the low bits of an FP32 value, to nearest even. A carry moves into the exponent. */
LANES_INLINE vu32 round_off(unsigned dropped, vu32 x, vu32 *flags)
{
    const uint32_t rest = (1u << dropped) - 1;
    const int32_t rounds_to_normal = FP32_MIN_NORMAL - (1 << (dropped - 2));
    vu32 rounded;
    vs32 inexact;

    x = lanes_canonical((vf32)x);
    rounded = (x + (x >> dropped & 1) + rest / 2) & ~rest;
    inexact = rounded != x;
    lanes_raise(flags, inexact, NUM_NX);
    lanes_raise(flags, inexact & (lanes_magnitude(rounded) == FP32_INFINITY), NUM_OF);
    lanes_raise(flags, inexact & (lanes_magnitude(x) < rounds_to_normal), NUM_UF);
    return rounded;
}

/* The size of an element, as a constant. */
LANES_INLINE unsigned bits_of(enum isa_dtype type)
{
    if (type == NUM_PREDICATE)
        return 1;
    if (type == ISA_S4X2 || type == ISA_U4X2 || type == ISA_E2M1X2)
        return 4;
    if (type == ISA_FP16 || type == ISA_BF16 || type == ISA_S16 || type == ISA_U16)
        return 16;
    return type == ISA_TF32 ? 32 : 8;
}

/* LANES elements from a row's column `col`. */
LANES_INLINE vu32 load(unsigned bits, bool is_signed, const uint8_t *row, size_t col)
{
    const uint8_t *data = row + (bits < 8 ? col * bits / 8 : col * (bits / 8));
    const vu32 lane = lanes_indices();
    uint64_t few = 0;
    vu32 top;

    if (bits == 32)
        return lanes_load(data);
    if (bits == 16)
        return is_signed ? (vu32)lanes_load_s16(data) : lanes_load_u16(data);
    if (bits == 8)
        return is_signed ? (vu32)lanes_load_s8(data) : lanes_load_u8(data);
    memcpy(&few, data, (LANES * bits + 7) / 8);
    if (bits == 1)
        return (vu32)((lanes_of(LANES < 8 ? few >> col % 8 : few) & 1 << lane) != 0);
    top = lanes_select((vs32)lane < 8, lanes_of(few), lanes_of(few >> 32)) << (28 - lane % 8 * 4);
    return is_signed ? (vu32)((vs32)top >> 28) : top >> 28;
}

/* A predicate's bits are given as a mask. */
LANES_INLINE void store(unsigned bits, uint8_t *row, size_t col, vu32 x)
{
    uint8_t *data = row + (bits < 8 ? col * bits / 8 : col * (bits / 8)), bytes[LANES];

    if (bits == 32) {
        lanes_store(data, x);
    } else if (bits == 16) {
        lanes_store_16(data, x);
    } else if (bits == 8) {
        lanes_store_8(data, x);
    } else if (bits == 4) {
        vu64 pairs = (vu64)(x & 15) | (vu64)(x & 15) >> 28;

        lanes_store_8(bytes, lanes_low_words(pairs, pairs));
        memcpy(data, bytes, LANES / 2);
    } else {
        num_store(row, LANES, col / LANES, lanes_bits((vs32)x));
    }
}

/* E4M3 and E2M1X2 stand for all the types of their size that have fields, and TF32 for HF32. */
LANES_INLINE bool has_fields(enum isa_dtype kind)
{
    return kind == ISA_E4M3 || kind == ISA_E2M1X2;
}

LANES_INLINE vu32 read_kind(const struct num_job *job, const struct num_target *to,
                            const struct num_source *from, enum isa_dtype kind, bool as_float)
{
    const struct fields fields = has_fields(kind) ? fields_of(job->from) : (struct fields){0};
    const uint32_t unused = isa_dtype_unused_bits(job->from);
    vu32 flags = {0};

    for (struct lanes_walk w = lanes_walk(to, 32, from, bits_of(kind), 1); w.rows; lanes_next(&w)) {
        vu32 x = load(bits_of(kind), isa_dtype_is_signed(kind), w.from[0], w.col);

        if (kind == ISA_FP16)
            x = lanes_canonical(lanes_load_fp16(w.from[0] + w.col * sizeof(uint16_t)));
        else if (kind == ISA_BF16 || kind == ISA_TF32)
            x = lanes_canonical((vf32)(kind == ISA_BF16 ? x << 16 : x & ~unused));
        else if (has_fields(kind))
            x = decode_fields(&fields, x, &flags);
        else if (kind == ISA_HIF8 || kind == ISA_E8M0)
            x = kind == ISA_HIF8 ? decode_hif8(x) : decode_e8m0(x);
        else if (as_float)
            x = (vu32) __builtin_convertvector((vs32)x, vf32);
        lanes_out(&w, x);
    }
    return flags;
}

LANES_INLINE vu32 write_kind(const struct num_job *job, const struct num_target *to,
                             const struct num_source *from, enum isa_dtype kind)
{
    const struct fields fields = has_fields(kind) ? fields_of(job->to) : (struct fields){0};
    const unsigned padding = kind == ISA_TF32 ? num_formats[job->to].padding_bits : 0;
    vu32 flags = {0};

    for (struct lanes_walk w = lanes_walk(to, bits_of(kind), from, 32, 1); w.rows; lanes_next(&w)) {
        vu32 x = lanes_in(&w, 0);

        if (kind == ISA_BF16 || kind == ISA_TF32)
            x = kind == ISA_BF16 ? round_off(16, x, &flags) >> 16 : round_off(padding, x, &flags);
        else if (has_fields(kind))
            x = encode_fields(&fields, x);
        else if (kind == ISA_HIF8)
            x = encode_hif8(x);
        if (kind == ISA_FP16)
            lanes_store_fp16(w.to + w.col * sizeof(uint16_t), (vf32)lanes_canonical((vf32)x));
        else
            store(bits_of(kind), w.to, w.col, x);
    }
    return flags;
}

/* clang-format off */
#define FLOATS(X)   X(TF32) X(FP16) X(BF16) X(HIF8) X(E4M3) X(E2M1X2)
#define UNSIGNED(X) X(U16) X(U8) X(U4X2)
#define INTEGERS(X) X(S16) X(S8) X(S4X2) UNSIGNED(X)

#define READER(kind)       LANES_STAGE(read_##kind, read_kind, ISA_##kind, false)
#define FLOAT_READER(kind) LANES_STAGE(float_##kind, read_kind, ISA_##kind, true)
#define WRITER(kind)       LANES_STAGE(write_##kind, write_kind, ISA_##kind)

FLOATS(READER) INTEGERS(READER) READER(E8M0) INTEGERS(FLOAT_READER) FLOATS(WRITER) UNSIGNED(WRITER)
LANES_STAGE(read_predicate, read_kind, NUM_PREDICATE, false)
LANES_STAGE(write_predicate, write_kind, NUM_PREDICATE)

static const struct {
    lanes_stage *read, *write, *read_as_float;
} codecs[ISA_DTYPE_CODES] = {
    [ISA_TF32]      = {read_TF32,      write_TF32},
    [ISA_HF32]      = {read_TF32,      write_TF32},
    [ISA_FP16]      = {read_FP16,      write_FP16},
    [ISA_BF16]      = {read_BF16,      write_BF16},
    [ISA_HIF8]      = {read_HIF8,      write_HIF8},
    [ISA_E4M3]      = {read_E4M3,      write_E4M3},
    [ISA_E5M2]      = {read_E4M3,      write_E4M3},
    [ISA_E3M2]      = {read_E4M3,      write_E4M3},
    [ISA_E2M3]      = {read_E4M3,      write_E4M3},
    [ISA_E2M1X2]    = {read_E2M1X2,    write_E2M1X2},
    [ISA_E1M2X2]    = {read_E2M1X2,    write_E2M1X2},
    [ISA_HIF4X2]    = {read_E2M1X2,    write_E2M1X2},
    [ISA_E8M0]      = {read_E8M0},
    [ISA_S16]       = {read_S16,       write_U16,  float_S16},
    [ISA_S8]        = {read_S8,        write_U8,   float_S8},
    [ISA_S4X2]      = {read_S4X2,      write_U4X2, float_S4X2},
    [ISA_U16]       = {read_U16,       write_U16,  float_U16},
    [ISA_U8]        = {read_U8,        write_U8,   float_U8},
    [ISA_U4X2]      = {read_U4X2,      write_U4X2, float_U4X2},
    [NUM_PREDICATE] = {read_predicate, write_predicate},
};
/* clang-format on */

lanes_stage *lanes_reader(enum isa_dtype type)
{
    return codecs[type].read;
}

lanes_stage *lanes_float_reader(enum isa_dtype type)
{
    return codecs[type].read_as_float ?: codecs[type].read;
}

lanes_stage *lanes_writer(enum isa_dtype type)
{
    return codecs[type].write;
}
