/* SPDX-License-Identifier: MIT */
#include "libpto/ops/matrix/packed.h"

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

/* A part's type, and where it lies in a block, in bytes for each of the panel's columns. */
struct part {
    unsigned type, rows, first, per_step;
};

static struct part part_of(unsigned type, enum panel_part part)
{
    const struct format *format = format_of(unpacked_type(type));
    const unsigned code_type = packing_of(type)->code_type, bits = pto_dtype_bits(code_type);
    const unsigned steps = pto_type_block_elements(type) / format->step;
    const unsigned step = format->step * bits / 8, scale = steps * step;
    const unsigned factors = scale + (1 + format_has_minimum(format)) * sizeof(uint16_t);
    const struct part parts[] = {
        [PANEL_CODES] = {code_type, format->step, 0, steps > 1 ? step : 0},
        [PANEL_SCALE] = {format->scale_type, 1, scale},
        [PANEL_MINIMUM_SCALE] = {PTO_FP16, 1, scale + sizeof(uint16_t)},
        [PANEL_FACTOR] = {PTO_S8, 1, factors, 1},
        [PANEL_MINIMUM] = {PTO_S8, 1, factors + steps, 1},
    };

    return parts[part];
}

/* The bytes of this many elements, in a GPR that may be overwritten. */
static pto_scalar bytes_of(struct pto_builder *b, enum pto_gpr spare, enum pto_gpr count,
                           unsigned type)
{
    unsigned bits = pto_dtype_bits(type);

    if (bits == 8)
        return pto_reg(count);
    pto_alu(b, bits < 8 ? PTO_ALU_SHRU : PTO_ALU_SHL, spare, pto_reg(count), pto_imm(1));
    return pto_reg(spare);
}

/* Leaves the part's address in TEMPORARY(0), and gives its stride. */
static pto_scalar seek(const struct panel *panel, struct part part)
{
    struct pto_builder *b = panel->b;
    const pto_scalar at = pto_reg(TEMPORARY(0)), spare = pto_reg(TEMPORARY(1));
    const unsigned elements = pto_type_block_elements(panel->type);
    const unsigned step = format_of(unpacked_type(panel->type))->step;

    pto_alu(b, PTO_ALU_SHRU, at.gpr, pto_reg(panel->done), pto_imm(__builtin_ctz(elements)));
    pto_mul(b, at.gpr, at, pto_imm(pto_type_block_bytes(panel->type)));
    if (part.per_step) {
        pto_alu(b, PTO_ALU_AND, spare.gpr, pto_reg(panel->done), pto_imm(elements - 1));
        pto_alu(b, PTO_ALU_SHRU, spare.gpr, spare, pto_imm(__builtin_ctz(step)));
        pto_madd(b, at.gpr, spare, pto_imm(part.per_step), at);
    }
    pto_madd(b, at.gpr, pto_reg_plus(at.gpr, part.first), pto_reg(panel->width),
             pto_reg_plus(panel->address, panel->skipped * pto_dtype_bits(part.type) / 8));
    pto_add(b, at.gpr, at, bytes_of(b, spare.gpr, panel->column, part.type));
    return part.rows > 1 ? bytes_of(b, spare.gpr, panel->width, part.type) : pto_imm(0);
}

static pto_tile load(const struct panel *panel, struct part part)
{
    struct op_window window = {part.rows, panel->columns, PTO_GPR_ZERO, panel->valid_columns};
    pto_scalar stride = seek(panel, part);

    return op_load(panel->b, part.type, window, pto_reg(TEMPORARY(0)), stride);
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

    pto_scalar stride = seek(panel, where);

    pto_tstore(panel->b, tile, pto_reg(TEMPORARY(0)), stride);
}

static pto_tile load_row(const struct panel *panel, enum panel_part part)
{
    return pto_tcvt(panel->b, panel_load_part(panel, part), PTO_FP32);
}

static pto_tile times_row(const struct panel *panel, pto_tile row, enum panel_part part)
{
    return pto_tmul(panel->b, row, load_row(panel, part));
}

struct step_tiles panel_load(const struct panel *panel)
{
    struct pto_builder *b = panel->b;
    const struct format *format = format_of(unpacked_type(panel->type));
    const unsigned bias = packing_of(panel->type)->bias;
    struct step_tiles tiles = {load(panel, part_of(panel->type, PANEL_CODES))};

    tiles.scales = load_row(panel, PANEL_SCALE);
    if (format->factor_top)
        tiles.scales = times_row(panel, tiles.scales, PANEL_FACTOR);
    if (format_has_minimum(format)) {
        pto_tile minimum = times_row(panel, load_row(panel, PANEL_MINIMUM_SCALE), PANEL_MINIMUM);

        tiles.offsets =
            bias ? pto_tsub(b, pto_tmuls(b, tiles.scales, pto_fp32((float)bias)), minimum)
                 : pto_tneg(b, minimum);
    }
    return tiles;
}
