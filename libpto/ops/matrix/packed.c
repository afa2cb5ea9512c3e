/* SPDX-License-Identifier: MIT */
#include "libpto/ops/matrix/packed.h"

#include <stdlib.h>

const struct packing *packing_of(unsigned type)
{
    static const struct packing packings[] = {
        [FORMAT_INDEX(PTO_Q8_0)] = {PTO_S8},      [FORMAT_INDEX(PTO_Q4_0)] = {PTO_S4X2, 8},
        [FORMAT_INDEX(PTO_Q4_K)] = {PTO_S4X2, 8}, [FORMAT_INDEX(PTO_Q5_K)] = {PTO_S8},
        [FORMAT_INDEX(PTO_Q6_K)] = {PTO_S8, 32},  [FORMAT_INDEX(PTO_MXFP4)] = {PTO_E2M1X2},
    };

    return (type & PTO_PACKED) && format_of(unpacked_type(type))
               ? &packings[FORMAT_INDEX(unpacked_type(type))]
               : NULL;
}

int packed_check(const struct op_call *call, const struct op_view *view)
{
    const uint64_t rows = view->shape[MATRIX_ROWS];
    const uint64_t row = view->shape[OP_ROW] / pto_type_block_elements(view->type) *
                         pto_type_block_bytes(view->type);

    if (rows % 2)
        return op_refuse(call, "%s has %" PRIu64 " rows, and packed weights have an even number",
                         view->name, rows);
    if (op_elements(view) &&
        (!op_has_dense_rows(view) || (uint64_t)view->stride[MATRIX_ROWS] != row))
        return op_refuse(call,
                         "the rows of %s are %" PRId64 " bytes apart, and packed ones have %" PRIu64
                         " with no gaps",
                         view->name, view->stride[MATRIX_ROWS], row);
    return 0;
}

unsigned packed_steps_in_tile(unsigned type)
{
    const unsigned bits =
        format_of(unpacked_type(type))->step * pto_dtype_bits(packing_of(type)->code_type);

    return OP_TILE_BYTES / (PTO_PANEL_ROWS * bits / 8);
}

struct part {
    unsigned type;
    unsigned elements; /* that one of its rows serves */
    unsigned before;   /* the bytes that earlier parts have of each block */
};

static struct part part_of(unsigned type, enum panel_part which)
{
    const struct format *format = format_of(unpacked_type(type));
    const unsigned block = pto_type_block_elements(type);
    const struct part parts[] = {
        [PANEL_CODES] = {packing_of(type)->code_type, 1},
        [PANEL_SCALE] = {format->scale_type, block},
        [PANEL_MINIMUM_SCALE] = {PTO_FP16, block},
        [PANEL_FACTOR] = {PTO_S8, format->step},
        [PANEL_MINIMUM] = {PTO_S8, format->step},
    };
    struct part part = parts[which];

    for (unsigned i = 0; i < which; i++)
        if (i != PANEL_MINIMUM_SCALE || format_has_minimum(format))
            part.before += block / parts[i].elements * pto_dtype_bits(parts[i].type) / 8;
    return part;
}

/* gpr = the bytes of this many elements */
static void set_bytes(struct pto_builder *b, enum pto_gpr gpr, enum pto_gpr count, unsigned type)
{
    const int shift = __builtin_ctz(pto_dtype_bits(type)) - 3;

    if (shift || gpr != count)
        pto_alu(b, shift < 0 ? PTO_ALU_SHRU : PTO_ALU_SHL, gpr, pto_reg(count),
                pto_imm(abs(shift)));
}

/* Leaves the part's address in `gpr`, and its stride in TEMPORARY(1). */
static void seek(const struct panel *panel, struct part part, enum pto_gpr gpr)
{
    struct pto_builder *b = panel->b;
    const pto_scalar at = pto_reg(gpr), spare = pto_reg(TEMPORARY(1));

    pto_alu(b, PTO_ALU_SHRU, gpr, pto_reg(panel->done), pto_imm(__builtin_ctz(part.elements)));
    pto_madd(b, gpr, at, pto_reg(panel->width), pto_reg(panel->column));
    set_bytes(b, gpr, gpr, part.type);
    if (part.before) {
        pto_alu(b, PTO_ALU_SHRU, spare.gpr, pto_reg(panel->depth),
                pto_imm(__builtin_ctz(pto_type_block_elements(panel->type))));
        pto_mul(b, spare.gpr, spare, pto_imm(part.before));
        pto_madd(b, gpr, spare, pto_reg(panel->width), at);
    }
    pto_add(b, gpr, at, pto_reg(panel->address));
    set_bytes(b, spare.gpr, panel->width, part.type);
}

void panel_locate_codes(const struct panel *panel, enum pto_gpr gpr)
{
    seek(panel, part_of(panel->type, PANEL_CODES), gpr);
}

static pto_tile load(const struct panel *panel, struct part part)
{
    const unsigned elements = panel->steps * format_of(unpacked_type(panel->type))->step;
    const struct op_window window = {op_divide_up(elements, part.elements), panel->columns,
                                     PTO_GPR_ZERO, panel->valid_columns};

    seek(panel, part, TEMPORARY(0));
    return op_load(panel->b, part.type, window, pto_reg(TEMPORARY(0)), pto_reg(TEMPORARY(1)));
}

/* E2M1 codes travel as integers, since a conversion would change their bits. */
static struct part as_bits(struct part part)
{
    part.type = part.type == PTO_E2M1X2 ? PTO_U4X2 : part.type;
    return part;
}

pto_tile panel_load_part(const struct panel *panel, enum panel_part part)
{
    pto_tile tile = load(panel, as_bits(part_of(panel->type, part)));

    if (part != PANEL_CODES)
        return tile;
    return pto_tadds(panel->b, op_convert(panel->b, tile, PTO_S8),
                     pto_imm(packing_of(panel->type)->bias));
}

void panel_store_part(const struct panel *panel, enum panel_part part, pto_tile tile)
{
    const struct part where = as_bits(part_of(panel->type, part));

    if (part == PANEL_CODES)
        tile = pto_tsubs(panel->b, tile, pto_imm(packing_of(panel->type)->bias));
    tile = op_convert(panel->b, tile, where.type);
    seek(panel, where, TEMPORARY(0));
    pto_tstore(panel->b, tile, pto_reg(TEMPORARY(0)), pto_reg(TEMPORARY(1)));
}

static pto_tile load_as_fp32(const struct panel *panel, enum panel_part part)
{
    return pto_tcvt(panel->b, panel_load_part(panel, part), PTO_FP32);
}

static pto_tile times_steps(const struct panel *panel, pto_tile row, enum panel_part part)
{
    return pto_tcolexpandmul(panel->b, load_as_fp32(panel, part), row);
}

struct step_tiles panel_load_scales(const struct panel *panel)
{
    struct pto_builder *b = panel->b;
    const struct format *format = format_of(unpacked_type(panel->type));
    const unsigned bias = packing_of(panel->type)->bias;
    struct step_tiles tiles = {.scales = load_as_fp32(panel, PANEL_SCALE)};

    if (format->factor_top)
        tiles.scales = times_steps(panel, tiles.scales, PANEL_FACTOR);
    if (format_has_minimum(format)) {
        pto_tile minimum =
            times_steps(panel, load_as_fp32(panel, PANEL_MINIMUM_SCALE), PANEL_MINIMUM);

        tiles.offsets =
            bias ? pto_tsub(b, pto_tmuls(b, tiles.scales, pto_fp32((float)bias)), minimum)
                 : pto_tneg(b, minimum);
    }
    return tiles;
}
