/* SPDX-License-Identifier: MIT */
/*
 * Q8_0, Q4_0 and MXFP4 choose their scales as ggml does. The other types round each scale up, so
 * that no value is clipped, and then round each value to the nearest code.
 */
#include "libpto/ops/matrix/encode.h"

#include <float.h>
#include <math.h>

#define LEAST_E8M0 0x1p-127f

void walk_begin(const struct walk *walk, pto_tile *carried, size_t count)
{
    const struct cursor *at = &walk->at;
    enum pto_gpr valid = at->window.valid_columns;

    pto_set(at->b, at->column.gpr, pto_imm(0));
    pto_while_begin(at->b, at->column, PTO_LT, pto_reg(walk->columns), carried, count);
    if (valid) {
        pto_alu(at->b, PTO_ALU_SUB, valid, pto_reg(walk->columns), at->column);
        pto_alu(at->b, PTO_ALU_MIN, valid, pto_reg(valid), pto_imm(at->window.columns));
    }
}

void walk_end(const struct walk *walk, pto_tile *carried, size_t count)
{
    const struct cursor *at = &walk->at;

    pto_add(at->b, at->column.gpr, at->column, pto_imm(at->window.columns));
    if (at->window.valid_columns)
        op_checkpoint(at->b, 8 * OP_ELEMENT_COST * at->window.rows * at->window.columns);
    pto_loop_end(at->b, carried, count);
}

pto_scalar walk_values(const struct walk *walk)
{
    pto_madd(walk->at.b, TEMPORARY(2), walk->at.column, pto_imm(pto_type_block_bytes(walk->type)),
             pto_reg(walk->values));
    return pto_reg(TEMPORARY(2));
}

static pto_tile load_values(const struct walk *walk)
{
    struct pto_builder *b = walk->at.b;

    return op_convert(
        b, op_load(b, walk->type, walk->at.window, walk_values(walk), pto_reg(walk->stride)),
        PTO_FP32);
}

static pto_tile column_of(const struct walk *walk, float value)
{
    struct op_window window = {walk->at.window.rows, 1, walk->at.window.valid_rows};

    return op_splat(walk->at.b, PTO_FP32, window, pto_fp32(value));
}

static pto_tile rounded(struct pto_builder *b, pto_tile x, unsigned type, unsigned rounding)
{
    pto_with(b, PTO_WITH_ROUNDING, rounding);
    return pto_tcvt(b, x, type);
}

/* A NaN becomes `low`. */
static pto_tile clamped(struct pto_builder *b, pto_tile x, float low, float high)
{
    return pto_tmins(b, pto_tmaxs(b, x, pto_fp32(low)), pto_fp32(high));
}

/* +0 for each finite row, and a NaN for the others, whose scale it then spoils. */
static pto_tile taint_of(struct pto_builder *b, pto_tile x)
{
    return pto_trowsum(b, pto_tsub(b, x, x));
}

/* Stores a column at a byte of the cursor's place, and gives what was stored, as FP32. */
static pto_tile store_column(struct pto_builder *b, pto_tile column, unsigned type,
                             unsigned rounding, unsigned byte)
{
    if (type != PTO_FP32)
        column = rounded(b, column, type, rounding);
    pto_tstore(b, column, pto_reg_plus(CODED_ADDRESS, byte), pto_reg(CODED_STRIDE));
    return op_convert(b, column, PTO_FP32);
}

void encode_store_number(const struct cursor *at, const struct number *number, pto_tile whole)
{
    struct pto_builder *b = at->b;
    struct op_window window = {at->window.rows, pto_tile_columns(b, whole), at->window.valid_rows};

    for (const struct field *field = number->field; field < number->field + 2 && field->mask;
         field++) {
        pto_tile bits = field->place ? pto_tshrs(b, whole, pto_imm(field->place)) : whole;

        if (field->mask != UINT8_MAX) {
            bits = pto_tands(b, bits, pto_imm(field->mask));
            bits = pto_tshls(b, bits, coded_by_step(at, PTO_GPR_ZERO, &field->shift));
        }

        pto_scalar address = coded_by_step(at, CODED_ADDRESS, &field->byte);

        if (field->mask != UINT8_MAX)
            bits = pto_tor(b, bits, op_load(b, PTO_S8, window, address, pto_reg(CODED_STRIDE)));
        pto_tstore(b, bits, address, pto_reg(CODED_STRIDE));
    }
}

static pto_tile half_of(const struct cursor *at, pto_tile codes, unsigned half)
{
    struct op_window window = {at->window.rows, at->window.columns / 2, at->window.valid_rows};

    op_with_window(at->b, PTO_S8, window);
    return pto_textract(at->b, codes, window.rows, window.columns, pto_imm(0),
                        pto_imm((int64_t)half * window.columns));
}

/* x is in units of the scale. Halves round up. */
static pto_tile biased_codes(struct pto_builder *b, const struct format *format, pto_tile x)
{
    x = pto_tadds(b, x, pto_fp32((float)format->bias + 0.5f));
    return rounded(b, clamped(b, x, 0, (float)(format->bias + format->top)), PTO_S8, OP_TO_ZERO);
}

/* Of each row's elements of the greatest magnitude, the first. */
static pto_tile extreme_of(struct pto_builder *b, pto_tile x)
{
    pto_tile first = pto_trowargmax(b, pto_tabs(b, x));
    pto_tile high = pto_trowmax(b, x), low = pto_trowmin(b, x);

    return pto_tsel(b, pto_tcmp(b, first, PTO_EQ, pto_trowargmax(b, x)), high, low);
}

/* With a bias there is one more negative code, and the extreme value takes it. */
static pto_tile encode_linear(struct pto_builder *b, const struct format *format, pto_tile x)
{
    float top = format->bias ? -(float)format->bias : (float)format->top;
    pto_tile extreme = format->bias ? extreme_of(b, x) : pto_trowmax(b, pto_tabs(b, x));
    pto_tile scale = pto_tsub(b, pto_tdivs(b, extreme, pto_fp32(top)), taint_of(b, x));

    store_column(b, scale, PTO_FP16, OP_TO_EVEN, format->scale_at);
    x = pto_trowexpandmul(b, x, clamped(b, pto_trecip(b, scale), -FLT_MAX, FLT_MAX));
    if (format->bias)
        return biased_codes(b, format, x);
    return rounded(b, clamped(b, x, -top, top), PTO_S8, OP_AWAY);
}

/* The scale brings the largest value to between 4 and 8. Ties go toward zero. */
static pto_tile encode_e2m1(struct pto_builder *b, const struct format *format, pto_tile x)
{
    pto_tile size = pto_tabs(b, x);
    pto_tile scale = pto_tmuls(b, pto_trowmax(b, size), pto_fp32(0.25f));

    scale = pto_tadd(b, pto_tmaxs(b, scale, pto_fp32(LEAST_E8M0)), taint_of(b, x));
    size = pto_trowexpanddiv(b, size, store_column(b, scale, PTO_E8M0, OP_DOWN, format->scale_at));

    /* Codes are 0.5 apart up to 2, then 1 apart up to 4, and then 2 apart. */
    pto_tile code = pto_tmin(b, pto_tadd(b, size, size), pto_tadds(b, size, pto_fp32(2)));

    code = pto_tmin(b, code, pto_tadds(b, pto_tmuls(b, size, pto_fp32(0.5f)), pto_fp32(4)));
    code = rounded(b, clamped(b, pto_tsubs(b, code, pto_fp32(0.5f)), 0, 7), PTO_S8, OP_UP);

    pto_tile signed_code = pto_tmul(b, x, pto_tcvt(b, code, PTO_FP32));

    return pto_tsel(b, pto_tcmps(b, signed_code, PTO_LT, pto_fp32(0)),
                    pto_tors(b, code, pto_imm(8)), code);
}

void encode_store_codes(const struct cursor *at, const struct format *format, pto_tile codes)
{
    if (format->halves) {
        pto_tile high = pto_tshls(at->b, half_of(at, codes, 1), pto_imm(4));

        codes = pto_tor(at->b, high, half_of(at, codes, 0));
    }
    encode_store_number(at, &format->code, codes);
}

void encode_clear_block(const struct cursor *at)
{
    struct op_window block = {at->window.rows, pto_type_block_bytes(at->coding.type[CODES]),
                              at->window.valid_rows};

    coded_seek(at, CODES);
    pto_tstore(at->b, op_splat(at->b, PTO_U8, block, pto_imm(0)), pto_reg(CODED_ADDRESS),
               pto_reg(CODED_STRIDE));
}

static void encode_single_step(const struct walk *walk, const struct format *format)
{
    coded_seek(&walk->at, CODES);

    pto_tile x = load_values(walk);

    encode_store_codes(&walk->at, format,
                       (format->e2m1 ? encode_e2m1 : encode_linear)(walk->at.b, format, x));
}

/* What a row's codes must reach: from -depth, or as far below zero as above, up to height. */
struct reach {
    pto_tile depth, height;
};

static struct reach reach_of(struct pto_builder *b, const struct format *format, pto_tile x)
{
    if (!format_has_minimum(format))
        return (struct reach){.height = pto_trowmax(b, pto_tabs(b, x))};

    pto_tile depth = pto_tmaxs(b, pto_tneg(b, pto_trowmin(b, x)), pto_fp32(0));

    return (struct reach){depth, pto_trowmax(b, x)};
}

/* Stores the least multiple of `unit` that reaches `wanted`, and gives its value. */
static pto_tile store_multiple(const struct cursor *at, const struct number *number, float top,
                               pto_tile wanted, pto_tile unit)
{
    struct pto_builder *b = at->b;
    pto_tile count = rounded(b, clamped(b, pto_tdiv(b, wanted, unit), 0, top), PTO_S8, OP_UP);

    encode_store_number(at, number, count);
    return pto_tmul(b, pto_tcvt(b, count, PTO_FP32), unit);
}

/* Stores the block's scale, and that of its minima if it has them. */
static void choose_units(const struct walk *walk, const struct format *format, pto_tile unit[2])
{
    struct pto_builder *b = walk->at.b;
    float factors = format->factor_top;
    pto_tile most[] = {column_of(walk, 0), column_of(walk, 0), column_of(walk, 0)};
    pto_tile *span = &most[0], *depth = &most[1], *taint = &most[2];

    walk_begin(walk, most, 3);

    pto_tile x = load_values(walk);
    struct reach reach = reach_of(b, format, x);

    *span =
        pto_tmax(b, *span, reach.depth.id ? pto_tadd(b, reach.height, reach.depth) : reach.height);
    *depth = pto_tmax(b, *depth, reach.depth.id ? reach.depth : *depth);
    *taint = pto_tadd(b, *taint, taint_of(b, x));
    walk_end(walk, most, 3);

    /* A minimum is rounded away from zero, by less than its unit, which the span must allow for. */
    if (format_has_minimum(format)) {
        unit[1] = store_column(b, pto_tdivs(b, *depth, pto_fp32(factors)), PTO_FP16, OP_UP,
                               format->scale_at + 2);
        *span = pto_tadd(b, *span, unit[1]);
    }
    *span = pto_tdivs(b, pto_tadd(b, *span, *taint), pto_fp32(factors * (float)format->top));
    unit[0] = store_column(b, *span, PTO_FP16, OP_UP, format->scale_at);
}

static void encode_steps(const struct walk *walk, const struct format *format)
{
    const struct cursor *at = &walk->at;
    struct pto_builder *b = at->b;
    pto_tile unit[2] = {0};

    encode_clear_block(at);
    choose_units(walk, format, unit);
    walk_begin(walk, NULL, 0);

    pto_tile x = load_values(walk);
    struct reach reach = reach_of(b, format, x);

    if (reach.depth.id) {
        reach.depth =
            store_multiple(at, &format->minimum, format->factor_top, reach.depth, unit[1]);
        reach.height = pto_tadd(b, reach.height, reach.depth);
        x = pto_trowexpandadd(b, x, reach.depth);
    }

    pto_tile scale = store_multiple(at, &format->factor, format->factor_top,
                                    pto_tdivs(b, reach.height, pto_fp32(format->top)), unit[0]);

    encode_store_number(at, &format->code, biased_codes(b, format, pto_trowexpanddiv(b, x, scale)));
    walk_end(walk, NULL, 0);
}

static float top_of(unsigned type)
{
    static const float tops[] = {
        [PTO_S8] = 127,   [PTO_U8] = 255,     [PTO_S4X2] = 7,  [PTO_U4X2] = 15,
        [PTO_E4M3] = 448, [PTO_E5M2] = 57344, [PTO_E2M1X2] = 6};

    return tops[type];
}

/* Stores each row's scale and offset, for codes from `bottom` to `top`, and gives them. */
static struct step_tiles choose_scales(const struct walk *walk, float bottom, float top)
{
    const struct cursor *at = &walk->at;
    struct pto_builder *b = at->b;
    pto_tile found[] = {column_of(walk, FLT_MAX), column_of(walk, -FLT_MAX), column_of(walk, 0)};
    pto_tile *low = &found[0], *high = &found[1], *taint = &found[2];
    struct step_tiles chosen = {0};

    walk_begin(walk, found, 3);

    pto_tile x = load_values(walk);

    *low = pto_tmin(b, *low, pto_trowmin(b, x));
    *high = pto_tmax(b, *high, pto_trowmax(b, x));
    *taint = pto_tadd(b, *taint, taint_of(b, x));
    walk_end(walk, found, 3);
    pto_set(b, at->column.gpr, pto_imm(0));

    /* The offset is what code 0 stands for: the least value, or the middle of the range. */
    if (coding_has(at->coding, OFFSETS)) {
        pto_tile half = pto_tmuls(b, *high, pto_fp32(0.5f));
        pto_tile zero = bottom ? pto_tadd(b, pto_tmuls(b, *low, pto_fp32(0.5f)), half) : *low;

        coded_seek(at, OFFSETS);
        chosen.offsets = store_column(b, zero, at->coding.type[OFFSETS], OP_DOWN, 0);
        *low = pto_tsub(b, *low, chosen.offsets);
        *high = pto_tsub(b, *high, chosen.offsets);
    }

    unsigned type = at->coding.type[SCALES];
    pto_tile scale = pto_tdivs(b, pto_tmax(b, pto_tneg(b, *low), *high), pto_fp32(top));

    scale = pto_tmaxs(b, scale, pto_fp32(type == PTO_E8M0 ? LEAST_E8M0 : FLT_TRUE_MIN));
    coded_seek(at, SCALES);
    chosen.scales = store_column(b, pto_tadd(b, scale, *taint), type, OP_UP, 0);
    return chosen;
}

static void encode_apart(const struct walk *walk)
{
    const struct cursor *at = &walk->at;
    struct pto_builder *b = at->b;
    unsigned type = at->coding.type[CODES];
    float top = top_of(type), bottom = type >= PTO_U64 ? 0 : -top;
    struct step_tiles chosen = choose_scales(walk, bottom, top);

    walk_begin(walk, NULL, 0);

    pto_tile x = load_values(walk);

    if (chosen.offsets.id)
        x = pto_trowexpandsub(b, x, chosen.offsets);
    x = rounded(b, clamped(b, pto_trowexpanddiv(b, x, chosen.scales), bottom, top), type,
                OP_TO_EVEN);
    coded_seek(at, CODES);
    pto_tstore(b, x, pto_reg(CODED_ADDRESS), pto_reg(CODED_STRIDE));
    walk_end(walk, NULL, 0);
}

void encode_group(const struct walk *walk)
{
    const struct format *format = format_of(walk->at.coding.type[CODES]);

    if (!format) {
        encode_apart(walk);
        return;
    }
    pto_set(walk->at.b, walk->at.column.gpr, pto_imm(0));
    (format->factor_top ? encode_steps : encode_single_step)(walk, format);
}
