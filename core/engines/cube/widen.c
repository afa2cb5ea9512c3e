// SPDX-License-Identifier: MIT
#include "core/engines/cube/widen.h"

#include "core/numerics/array.h"

#define BLOCK ISA_CUBE_SCALE_BLOCK

/* Any type and shape. */
static struct cube_rows convert(struct num_env *env, enum cube_terms terms,
                                const struct cube_factor *factor, const struct cube_region *r,
                                uint32_t *room)
{
    num_array_convert(env, cube_type_of_terms(terms), factor->type,
                      &(struct num_target){room, r->cols, r->rows, r->cols},
                      &(struct num_source){cube_rows_of(factor, r).data, factor->pitch});
    return (struct cube_rows){(const uint8_t *)room, 4 * r->cols / cube_terms_in_word(terms)};
}

/*
 * An E8M0 code is an FP32 exponent field. Codes 0 and 255 would so become zero and infinity;
 * setting the top fraction bit makes them 2^-127 and a quiet NaN, as they should be. Even 2^-127
 * leaves every element of 8 bits or fewer exact.
 */
LANES_INLINE vf32 decode_scales(vu32 codes)
{
    return (vf32)(codes << 23 | ((vu32)((codes == 0) | (codes == UINT8_MAX)) & 1 << 22));
}

LANES_INLINE void widen_rows(enum cube_terms terms, enum isa_dtype type, struct cube_rows from,
                             size_t rows, size_t cols, size_t vectors, uint32_t *to)
{
    for (size_t i = 0; i < rows; i += cube_terms_in_word(terms)) {
        const uint8_t *row = from.data + i * from.pitch;

        for (size_t col = 0; col < cols; col += vectors * LANES) {
            vu32 words[4];

            cube_load_terms(terms, type, row + col * cube_bits_of(type) / 8, from.pitch, vectors,
                            words);
            for (size_t j = 0; j < vectors; j++, to += LANES)
                lanes_store(to, words[j]);
        }
    }
}

/* `scales`, if any, has a code for each column, and `rows` are all in one block along K. */
LANES_INLINE void widen_as(enum cube_terms terms, enum isa_dtype type, struct cube_rows from,
                           size_t rows, size_t cols, const uint8_t *scales, uint32_t *to)
{
    for (size_t col = 0; col < cols && scales && terms == CUBE_FLOATS; col += LANES) {
        const vf32 scale = decode_scales(lanes_load_u8(scales + col));
        const uint8_t *corner = from.data + col * cube_bits_of(type) / 8;

        for (size_t i = 0; i < rows; i++) {
            vf32 values = (vf32)cube_load_elements(type, corner + i * from.pitch);

            lanes_store(to + i * cols + col, (vu32)(values * scale));
        }
    }
    if (scales)
        return;
    if (cols == CUBE_PANEL)
        widen_rows(terms, type, from, rows, CUBE_PANEL, 4, to);
    else
        widen_rows(terms, type, from, rows, cols, 1, to);
}

#define FORM(terms, type) ((terms)*ISA_DTYPE_CODES + (type))
#define WIDEN_AS(terms, type)                                \
    case FORM(terms, type):                                  \
        widen_as(terms, type, from, rows, cols, scales, to); \
        return true

/* Whole vectors of the types that terms.h loads. Returns false for another. */
static bool widen(enum cube_terms terms, enum isa_dtype type, struct cube_rows from, size_t rows,
                  size_t cols, const uint8_t *scales, uint32_t *to)
{
    switch (FORM(terms, type)) {
        WIDEN_AS(CUBE_FLOATS, ISA_FP32);
        WIDEN_AS(CUBE_FLOATS, ISA_FP16);
        WIDEN_AS(CUBE_FLOATS, ISA_BF16);
        WIDEN_AS(CUBE_FLOATS, ISA_E2M1X2);
        WIDEN_AS(CUBE_PAIRS, ISA_S16);
        WIDEN_AS(CUBE_PAIRS, ISA_S8);
        WIDEN_AS(CUBE_PAIRS, ISA_U8);
        WIDEN_AS(CUBE_PAIRS, ISA_S4X2);
        WIDEN_AS(CUBE_PAIRS, ISA_U4X2);
#if CUBE_PATH_HAS_QUADS
        WIDEN_AS(CUBE_QUADS, ISA_S8);
        WIDEN_AS(CUBE_QUADS, ISA_S4X2);
#endif
    default:
        return false;
    }
}

/* For rows that are shorter than a vector. An element's scale is `across` codes from the last. */
static void scale_short_row(uint32_t *words, size_t count, const uint8_t *scales, size_t across)
{
    for (size_t j = 0; j < count; j++)
        words[j] =
            ((vu32)((vf32)lanes_of(words[j]) * decode_scales(lanes_of(scales[j * across]))))[0];
}

static void scale_left(const struct cube_factor *a, const struct cube_region *r, uint32_t *words)
{
    for (size_t i = 0; i < r->rows; i++, words += r->cols) {
        const uint8_t *scales = a->scales + (r->row + i) * a->scale_pitch + r->col / BLOCK;

        if (r->cols < LANES) {
            scale_short_row(words, r->cols, scales, 0);
            continue;
        }
        for (size_t j = 0; j < r->cols; j += LANES) {
            vf32 scale = decode_scales(lanes_of(scales[j / BLOCK]));

            lanes_store(words + j, (vu32)((vf32)lanes_load(words + j) * scale));
        }
    }
}

struct cube_rows LANES_NAME(cube_widen_left)(struct num_env *env, enum cube_terms terms,
                                             const struct cube_factor *a,
                                             const struct cube_region *r, uint32_t *room)
{
    struct cube_rows words = {(const uint8_t *)room, 4 * r->cols};

    if (terms != CUBE_FLOATS || r->cols < LANES ||
        !widen(terms, a->type, cube_rows_of(a, r), r->rows, r->cols, NULL, room))
        words = convert(env, terms, a, r, room);
    if (a->scales)
        scale_left(a, r, room);
    return words;
}

static const uint8_t *right_scales(const struct cube_factor *b, size_t row, size_t col)
{
    return b->scales ? b->scales + row / BLOCK * b->scale_pitch + col : NULL;
}

static struct cube_rows widen_narrow(struct num_env *env, enum cube_terms terms,
                                     const struct cube_factor *b, const struct cube_region *r,
                                     uint32_t *room)
{
    uint32_t *words = room + r->rows * LANES;

    if (b->type == ISA_FP32)
        return cube_spread(cube_rows_of(b, r), r->rows, r->cols, room);

    const struct cube_rows dense = convert(env, terms, b, r, words);

    for (size_t i = 0; b->scales && i < r->rows; i++)
        scale_short_row(words + i * r->cols, r->cols, right_scales(b, r->row + i, 0), 1);
    return cube_spread(dense, r->rows, r->cols, room);
}

struct cube_rows LANES_NAME(cube_widen_right)(struct num_env *env, enum cube_terms terms,
                                              const struct cube_factor *b,
                                              const struct cube_region *r, uint32_t *room)
{
    const size_t rows = b->scales && r->rows > BLOCK ? BLOCK : r->rows;

    if (r->cols < LANES)
        return widen_narrow(env, terms, b, r, room);
    for (size_t i = 0; i < r->rows; i += rows) {
        const struct cube_region part = {r->row + i, r->col, rows, r->cols};
        const uint8_t *scales = right_scales(b, part.row, r->col);
        uint32_t *to = room + i * r->cols;

        if (widen(terms, b->type, cube_rows_of(b, &part), rows, r->cols, scales, to))
            continue;

        const struct cube_rows unscaled = convert(env, terms, b, &part, to);

        if (scales)
            widen(terms, ISA_FP32, unscaled, rows, r->cols, scales, to);
    }
    return (struct cube_rows){(const uint8_t *)room, 4 * r->cols};
}
