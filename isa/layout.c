/* SPDX-License-Identifier: MIT */
#include "isa/layout.h"

#define TRANSFORM(code, from, to) [code] = {ISA_LAYOUT_##from, ISA_LAYOUT_##to}

/* The decoder refuses every code that is not here. */
static const struct {
    uint8_t from, to;
} transforms[32] = {
    TRANSFORM(0, ND, ND),  TRANSFORM(1, ND, DN),  TRANSFORM(3, ND, ZN),  TRANSFORM(4, ND, NZ),
    TRANSFORM(6, DN, ND),  TRANSFORM(8, DN, ZN),  TRANSFORM(9, DN, NZ),  TRANSFORM(17, ZN, ND),
    TRANSFORM(18, ZN, DN), TRANSFORM(20, ZN, NZ), TRANSFORM(27, NZ, ND), TRANSFORM(28, NZ, DN),
    TRANSFORM(30, NZ, ZN),
};

enum isa_layout isa_layout_from(unsigned code)
{
    return transforms[code % 32].from;
}

enum isa_layout isa_layout_to(unsigned code)
{
    return transforms[code % 32].to;
}

enum isa_rule isa_tile_set_layout(struct isa_cause *cause, struct isa_tile *tile,
                                  enum isa_layout layout)
{
    bool fractal = layout == ISA_LAYOUT_ZN || layout == ISA_LAYOUT_NZ;
    unsigned row_bits = tile->columns * isa_dtype_bits(tile->dtype);

    if (fractal && tile->rows % ISA_FRACTAL_ROWS)
        return isa_broken(cause, ISA_RULE_FRACTAL_SHAPE,
                          "layout %s needs physical rows in sixteens, and a TSize of %s gives %u",
                          isa_spell_layout(layout), isa_spell_bytes(tile->capacity).text,
                          tile->rows);
    if (fractal && row_bits % ISA_FRACTAL_BITS)
        return isa_broken(
            cause, ISA_RULE_FRACTAL_SHAPE,
            "layout %s needs rows of a multiple of 32 bytes, and %u %s columns are %s",
            isa_spell_layout(layout), tile->columns, isa_dtype_name(tile->dtype),
            isa_spell_bytes((row_bits + 7) / 8).text);
    tile->layout = layout;
    return ISA_OK;
}
