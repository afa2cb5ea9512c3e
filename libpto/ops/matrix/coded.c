/* SPDX-License-Identifier: MIT */
#include "libpto/ops/matrix/coded.h"

#include <string.h>

static int check_code_type(const struct op_call *call, const struct op_view *codes)
{
    static const uint32_t types = 1 << PTO_S8 | 1 << PTO_U8 | 1 << PTO_S4X2 | 1 << PTO_U4X2 |
                                  1 << PTO_E4M3 | 1 << PTO_E5M2 | 1 << PTO_E2M1X2;

    if (codes->type >= PTO_DTYPE_NONE || !(types >> codes->type & 1))
        return op_refuse(
            call, "%s is %s, and with scales must be S8, U8, S4X2, U4X2, E4M3, E5M2 or E2M1X2",
            codes->name, pto_type_name(codes->type));
    if (!op_has_dense_rows(codes))
        return op_refuse(call, "the stride along a row of %s is %" PRId64 ", and must be 1",
                         codes->name, codes->stride[OP_ROW]);
    return 0;
}

int coded_check(const struct op_call *call, const struct coded *coded)
{
    const struct op_view *codes = &coded->part[CODES], *scales = &coded->part[SCALES];
    const struct op_view *offsets = &coded->part[OFFSETS];
    uint64_t length = codes->shape[OP_ROW], groups = scales->shape[OP_ROW], shape[PTO_RANK_MAX];

    if (!scales->name && offsets->name)
        return op_refuse(call, "it has offsets, and no scales");
    if (!scales->name && !format_of(codes->type))
        return op_refuse(call, "%s is %s, which needs scales", codes->name,
                         pto_type_name(codes->type));
    if (!scales->name)
        return 0;
    if (length && groups != 1 && (!groups || length % groups || length / groups % CODED_STEP))
        return op_refuse(call,
                         "a row of %s has %" PRIu64 " elements for %" PRIu64
                         " scales, and a group must be the whole row or a multiple of %d",
                         codes->name, length, groups, CODED_STEP);
    memcpy(shape, codes->shape, sizeof(shape));
    shape[OP_ROW] = groups;
    return check_code_type(call, codes)
               ?: (scales->type == PTO_E8M0 ? 0 : op_check_float(call, scales))
               ?: op_check_float(call, offsets)
               ?: op_check_shape(call, scales, shape)
               ?: (offsets->name ? op_check_shape(call, offsets, shape) : 0);
}

struct coding coding_of(const struct coded *coded)
{
    struct coding coding;

    for (unsigned i = 0; i < CODED_PARTS; i++)
        coding.type[i] = coded->part[i].name ? coded->part[i].type : PTO_DTYPE_NONE;
    return coding;
}

struct coded_strides coded_strides_of(const struct coded *coded)
{
    const struct op_view *codes = &coded->part[CODES], *scales = &coded->part[SCALES];
    struct coded_strides strides = {.group_elements = pto_type_block_elements(codes->type)};

    for (unsigned i = 0; i < CODED_PARTS; i++) {
        strides.row[i] = coded->part[i].stride[MATRIX_ROWS];
        strides.group[i] = coded->part[i].stride[MATRIX_COLUMNS];
    }
    if (scales->name) {
        strides.group_elements = codes->shape[OP_ROW] / MAX(scales->shape[OP_ROW], 1);
        strides.group[CODES] =
            (int64_t)(strides.group_elements / pto_type_block_elements(codes->type));
    }
    return strides;
}

void coded_seek(const struct cursor *at, unsigned part)
{
    struct pto_builder *b = at->b;
    const pto_scalar address = pto_reg(CODED_ADDRESS), stride = pto_reg(CODED_STRIDE);
    unsigned type = at->coding.type[CODES];

    if (part == CODES) {
        pto_alu(b, PTO_ALU_SHRU, address.gpr, at->column,
                pto_imm(__builtin_ctz(pto_type_block_elements(type))));
    } else {
        op_fetch(b, address.gpr, at->strides + offsetof(struct coded_strides, group_elements));
        pto_alu(b, PTO_ALU_DIVU, address.gpr, at->column, address);
    }
    if (part == CODES && !format_of(type)) {
        pto_add(b, address.gpr, address, pto_reg(at->base));
    } else {
        op_fetch(b, stride.gpr, at->strides + offsetof(struct coded_strides, group[part]));
        pto_madd(b, address.gpr, address, stride, pto_reg(at->base + part));
    }
    op_fetch(b, stride.gpr, at->strides + offsetof(struct coded_strides, row[part]));
    if (at->row)
        pto_madd(b, address.gpr, stride, pto_imm(at->row), address);
}

pto_scalar coded_by_step(const struct cursor *at, enum pto_gpr gpr, const struct by_step *number)
{
    unsigned first = __builtin_ctz(coding_step(at->coding));

    for (unsigned bit = 0; bit < STEP_BITS; bit++) {
        if (!number->term[bit])
            continue;
        pto_emit(at->b,
                 "C.BSTART.STD FALL; addi %s, %" PRId64 ", ->t; srli t#1, %u, ->t\n"
                 "andi t#1, 1, ->t; addi zero, %u, ->t; madd t#1, t#2, %s, ->%s; C.BSTOP",
                 pto_gpr_name(at->column.gpr), at->column.offset, first + bit, number->term[bit],
                 pto_gpr_name(gpr), pto_gpr_name(TEMPORARY(2)));
        gpr = TEMPORARY(2);
    }
    return pto_reg_plus(gpr, number->base);
}

static struct op_window narrowed(const struct cursor *at, unsigned columns)
{
    return (struct op_window){at->window.rows, columns, at->window.valid_rows};
}

static pto_tile load_column(const struct cursor *at, unsigned type, unsigned offset)
{
    return op_convert(at->b,
                      op_load(at->b, type, narrowed(at, 1), pto_reg_plus(CODED_ADDRESS, offset),
                              pto_reg(CODED_STRIDE)),
                      PTO_FP32);
}

/* No mask takes the bits that a shift brings in. */
pto_tile coded_load_number(const struct cursor *at, const struct number *number, unsigned columns)
{
    struct pto_builder *b = at->b;
    pto_tile whole = {0};

    for (const struct field *field = number->field; field < number->field + 2 && field->mask;
         field++) {
        pto_scalar address = coded_by_step(at, CODED_ADDRESS, &field->byte);
        pto_tile bits = op_load(b, PTO_S8, narrowed(at, columns), address, pto_reg(CODED_STRIDE));
        pto_scalar shift = coded_by_step(at, PTO_GPR_ZERO, &field->shift);

        if (shift.gpr || shift.offset)
            bits = pto_tshrs(b, bits, shift);
        if (field->mask != UINT8_MAX)
            bits = pto_tands(b, bits, pto_imm(field->mask));
        if (field->place)
            bits = pto_tshls(b, bits, pto_imm(field->place));
        whole = whole.id ? pto_tor(b, whole, bits) : bits;
    }
    return whole;
}

/* Twice an E2M1 magnitude is its code up to 4, and then 6, 8 and 12. */
static pto_tile twice_e2m1(struct pto_builder *b, pto_tile codes)
{
    pto_tile low = pto_tands(b, codes, pto_imm(7));
    pto_tile middle = pto_tsubs(b, pto_tadd(b, low, low), pto_imm(4));
    pto_tile high = pto_tsubs(b, pto_tadd(b, middle, middle), pto_imm(8));
    pto_tile sign = pto_tshrs(b, pto_tshls(b, codes, pto_imm(4)), pto_imm(7));

    return pto_tsub(b, pto_txor(b, pto_tmax(b, pto_tmax(b, low, middle), high), sign), sign);
}

pto_tile coded_load_codes(const struct cursor *at, const struct format *format)
{
    struct pto_builder *b = at->b;
    pto_tile codes = coded_load_number(at, &format->code, format->step >> format->halves);

    if (!format->halves)
        return codes;
    return pto_tands(b, pto_tconcat(b, codes, pto_tshrs(b, codes, pto_imm(4))), pto_imm(15));
}

static pto_tile times_number(const struct cursor *at, pto_tile scales, const struct number *number)
{
    pto_tile factors = coded_load_number(at, number, 1);

    return pto_tmul(at->b, scales, pto_tcvt(at->b, factors, PTO_FP32));
}

static struct step_tiles load_block(const struct cursor *at, const struct format *format)
{
    struct pto_builder *b = at->b;
    struct step_tiles tiles = {coded_load_codes(at, format)};

    if (format->bias)
        tiles.codes = pto_tsubs(b, tiles.codes, pto_imm(format->bias));
    tiles.scales = load_column(at, format->scale_type, format->scale_at);
    if (format->e2m1) {
        tiles.codes = twice_e2m1(b, tiles.codes);
        tiles.scales = pto_tmuls(b, tiles.scales, pto_fp32(0.5f));
    }
    if (format->factor_top)
        tiles.scales = times_number(at, tiles.scales, &format->factor);
    if (format_has_minimum(format)) {
        pto_tile unit = load_column(at, PTO_FP16, format->scale_at + 2);

        tiles.offsets = pto_tneg(b, times_number(at, unit, &format->minimum));
    }
    return tiles;
}

static struct step_tiles load_step(const struct cursor *at)
{
    const uint16_t *type = at->coding.type;
    struct step_tiles tiles = {0};

    coded_seek(at, CODES);
    if (format_of(type[CODES]))
        return load_block(at, format_of(type[CODES]));
    tiles.codes =
        op_load(at->b, type[CODES], at->window, pto_reg(CODED_ADDRESS), pto_reg(CODED_STRIDE));
    coded_seek(at, SCALES);
    tiles.scales = load_column(at, type[SCALES], 0);
    if (coding_has(at->coding, OFFSETS)) {
        coded_seek(at, OFFSETS);
        tiles.offsets = load_column(at, type[OFFSETS], 0);
    }
    return tiles;
}

pto_tile coded_load_values(const struct cursor *at)
{
    struct step_tiles tiles = load_step(at);
    pto_tile values =
        pto_trowexpandmul(at->b, pto_tcvt(at->b, tiles.codes, PTO_FP32), tiles.scales);

    return tiles.offsets.id ? pto_trowexpandadd(at->b, values, tiles.offsets) : values;
}

/* Transposing the codes moves fewer bytes, and scales then apply along whole rows. */
pto_tile coded_load_transposed(const struct cursor *at)
{
    struct pto_builder *b = at->b;
    struct step_tiles tiles = load_step(at);

    if (pto_dtype_bits(pto_tile_dtype(b, tiles.codes)) < 8)
        tiles.codes = pto_tcvt(b, tiles.codes, PTO_FP32);

    pto_tile values = op_convert(b, pto_ttrans(b, tiles.codes), PTO_FP32);

    values = pto_tcolexpandmul(b, values, pto_ttrans(b, tiles.scales));
    return tiles.offsets.id ? pto_tcolexpandadd(b, values, pto_ttrans(b, tiles.offsets)) : values;
}
