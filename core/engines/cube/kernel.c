// SPDX-License-Identifier: MIT
/* Each lane is one element of D and takes its terms in order, so the sums are the plain path's. */
#include "core/engines/cube/kernel.h"

#include "core/lanes/stage.h"

/* Eight totals hide a multiply-add's latency. With more, a block needs fewer loads for each. */
#define MOST_VECTORS 8
#define MOST_ROWS    (LANES_REGISTERS == 32 ? 8 : 6)
#define FOUR_BY_FOUR (LANES_REGISTERS == 32) /* whether the registers hold that block */
#define UNROLLED     _Pragma("GCC unroll 8")

/* With a sanitizer's checks, Clang would take minutes over the copies. */
#ifdef __clang__
#define UNROLLED_TWICE
#else
#define UNROLLED_TWICE _Pragma("GCC unroll 2")
#endif

/* The constants that a copy of the code is made for. */
struct form {
    enum cube_terms terms;
    enum isa_dtype b_type;
    unsigned rows, vectors;
};

/* Only one member is used. GCC would keep a total that was cast in a loop in two registers. */
struct total {
    vf32 real;
    vu32 integer;
};

LANES_INLINE struct total first_total(struct cube_rows c, size_t row, size_t col)
{
    struct total total = {0};

    if (c.data) {
        memcpy(&total.real, c.data + row * c.pitch + 4 * col, sizeof(vf32));
        memcpy(&total.integer, c.data + row * c.pitch + 4 * col, sizeof(vu32));
    }
    return total;
}

LANES_INLINE vu32 splat_word(const uint8_t *word)
{
    return lanes_of(num_load(word, 32, 0));
}

LANES_INLINE void add_terms(enum cube_terms terms, struct total *total, vu32 a, vu32 b)
{
    if (terms == CUBE_FLOATS)
        total->real = lanes_fma((vf32)a, (vf32)b, total->real);
    else if (terms == CUBE_SINGLES)
        total->integer += a * b;
    else if (terms == CUBE_PAIRS)
        total->integer += lanes_dot_pairs((vs16)a, (vs16)b);
    else
        total->integer = cube_add_quads(total->integer, a, b);
}

LANES_INLINE bool is_mixed(enum cube_terms terms, enum isa_dtype b_type, size_t vectors)
{
    return terms == CUBE_QUADS && cube_quads_are_mixed(b_type, vectors);
}

/* Puts a row's mixed totals in order, and only then adds C: see quads.h. */
LANES_INLINE void unmix(struct total totals[MOST_VECTORS], struct cube_rows c, size_t row,
                        size_t col)
{
    vu32 sums[MOST_VECTORS];

    UNROLLED
    for (size_t j = 0; j < MOST_VECTORS; j++)
        sums[j] = totals[j].integer;
    cube_unmix_totals(sums);
    UNROLLED
    for (size_t j = 0; j < MOST_VECTORS; j++)
        totals[j].integer = sums[j] + first_total(c, row, col + j * LANES).integer;
}

/* Adds the terms of one word of each of A's rows, and moves on to the next. */
LANES_INLINE void add_word(const struct cube_panel *p, struct form form,
                           struct total totals[][MOST_VECTORS], const uint8_t **a,
                           const uint8_t **b)
{
    const size_t b_rows = form.b_type == CUBE_WORDS ? 1 : cube_terms_in_word(form.terms);
    const size_t b_size = (size_t)form.vectors * LANES * cube_bits_of(form.b_type) / 8;
    vu32 right[MOST_VECTORS];

    if (form.rows <= 2 && b_size >= CORE_CACHE_LINE && p->b_ahead) {
        UNROLLED
        for (size_t i = 0; i < b_rows; i++)
            core_prefetch_run(*b + i * p->b.pitch + p->b_ahead, b_size);
    }
    cube_load_terms(form.terms, form.b_type, *b, p->b.pitch, form.vectors, right);
    UNROLLED
    for (size_t i = 0; i < form.rows; i++) {
        UNROLLED
        for (size_t j = 0; j < form.vectors; j++)
            add_terms(form.terms, &totals[i][j], splat_word(*a + i * p->a.pitch), right[j]);
    }
    *b += b_rows * p->b.pitch;
    *a += 4;
}

/* Returns a mask that holds somewhere if a total is a NaN. */
LANES_INLINE vs32 block(const struct cube_panel *p, struct form form, size_t row, size_t col)
{
    const uint8_t *a = p->a.data + row * p->a.pitch, *end = a + 4 * p->k;
    const uint8_t *b = p->b.data + col * cube_bits_of(form.b_type) / 8;
    const bool mixed = is_mixed(form.terms, form.b_type, form.vectors);
    struct total totals[MOST_ROWS][MOST_VECTORS];
    vs32 nans = {0};

    UNROLLED
    for (size_t i = 0; i < form.rows; i++) {
        UNROLLED
        for (size_t j = 0; j < form.vectors; j++)
            totals[i][j] = mixed ? (struct total){0} : first_total(p->c, row + i, col + j * LANES);
    }
    UNROLLED_TWICE
    do {
        add_word(p, form, totals, &a, &b);
    } while (a != end);

    const size_t d_pitch = p->d_pitch;
    uint8_t *d = p->d + row * d_pitch + 4 * col;

    UNROLLED
    for (size_t i = 0; i < form.rows; i++, d += d_pitch) {
        const uint32_t excess = form.terms == CUBE_QUADS ? p->excess[row + i] : 0;

        if (mixed)
            unmix(totals[i], p->c, row + i, col);
        UNROLLED
        for (size_t j = 0; j < form.vectors; j++) {
            if (form.terms != CUBE_FLOATS) {
                lanes_store(d + j * sizeof(vu32), totals[i][j].integer - excess);
                continue;
            }
            memcpy(d + j * sizeof(vf32), &totals[i][j].real, sizeof(vf32));
            if (j % 2 == 0)
                nans |= lanes_unordered(totals[i][j].real, totals[i][j + (form.vectors > 1)].real);
        }
    }
    return nans;
}

/* Some rows of D, and the shape of the blocks that cover them. */
struct band {
    size_t first, end;
    unsigned shape;
};

#define SHAPE(rows, vectors) ((rows)*MOST_VECTORS + (vectors))

LANES_INLINE bool cover(const struct cube_panel *p, struct form form, const struct band *band)
{
    vs32 nans = {0};

    if (form.b_type != CUBE_WORDS && !cube_kernel_takes(form.terms, form.b_type, form.rows))
        __builtin_unreachable();
    if (form.rows > 1 && form.vectors == MOST_VECTORS &&
        !is_mixed(form.terms, form.b_type, form.vectors))
        __builtin_unreachable();
    for (size_t row = band->first; row != band->end; row += form.rows) {
        for (size_t col = 0; col != p->n; col += (size_t)form.vectors * LANES)
            nans |= block(p, form, row, col);
    }
    return lanes_any(nans);
}

#define COVER(rows, vectors)   \
    case SHAPE(rows, vectors): \
        return cover(p, (struct form){terms, b_type, rows, vectors}, band)

LANES_INLINE bool multiply(const struct cube_panel *p, enum cube_terms terms, enum isa_dtype b_type,
                           const struct band *band)
{
    switch (band->shape) {
        COVER(MOST_ROWS, 2);
        COVER(MOST_ROWS, 1);
#if FOUR_BY_FOUR
        COVER(4, 4);
#endif
        COVER(4, 2);
        COVER(4, 1);
        COVER(2, 8);
        COVER(2, 4);
        COVER(2, 2);
        COVER(2, 1);
        COVER(1, 8);
        COVER(1, 4);
        COVER(1, 2);
    default:
        return cover(p, (struct form){terms, b_type, 1, 1}, band);
    }
}

typedef bool kernel_fn(const struct cube_panel *p, const struct band *band);

#define KERNEL(name, terms, b_type)                                       \
    static bool name(const struct cube_panel *p, const struct band *band) \
    {                                                                     \
        return multiply(p, terms, b_type, band);                          \
    }

KERNEL(floats, CUBE_FLOATS, CUBE_WORDS)
KERNEL(floats_by_fp16, CUBE_FLOATS, ISA_FP16)
KERNEL(floats_by_bf16, CUBE_FLOATS, ISA_BF16)
KERNEL(floats_by_e2m1, CUBE_FLOATS, ISA_E2M1X2)
KERNEL(singles, CUBE_SINGLES, CUBE_WORDS)
KERNEL(pairs, CUBE_PAIRS, CUBE_WORDS)
KERNEL(pairs_by_s8, CUBE_PAIRS, ISA_S8)
KERNEL(pairs_by_s4, CUBE_PAIRS, ISA_S4X2)
KERNEL(quads, CUBE_QUADS, CUBE_WORDS)
KERNEL(quads_by_s8, CUBE_QUADS, ISA_S8)
KERNEL(quads_by_s4, CUBE_QUADS, ISA_S4X2)

static kernel_fn *kernel_for(const struct cube_panel *p)
{
    const bool fours = CUBE_PATH_HAS_QUADS && p->terms == CUBE_QUADS;

    switch (p->b_type) {
    case ISA_FP16:
        return floats_by_fp16;
    case ISA_BF16:
        return floats_by_bf16;
    case ISA_E2M1X2:
        return floats_by_e2m1;
    case ISA_S8:
        return fours ? quads_by_s8 : pairs_by_s8;
    case ISA_S4X2:
        return fours ? quads_by_s4 : pairs_by_s4;
    default:
        if (cube_terms_in_word(p->terms) > 1)
            return fours ? quads : pairs;
        return p->terms == CUBE_FLOATS ? floats : singles;
    }
}

bool LANES_NAME(cube_kernel)(const struct cube_panel *p)
{
    kernel_fn *kernel = kernel_for(p);
    const size_t vectors = p->n / LANES;
    bool nan = false;

    if (FOUR_BY_FOUR && p->m >= 4 && vectors >= 4)
        return kernel(p, &(struct band){0, p->m, SHAPE(4, 4)});
    for (size_t row = 0, end; row < p->m; row = end) {
        const size_t left = p->m - row;
        const unsigned rows = left >= MOST_ROWS ? MOST_ROWS : left >= 4 ? 4 : left >= 2 ? 2 : 1;
        const bool wide = rows == 1 || is_mixed(p->terms, p->b_type, MOST_VECTORS);
        const size_t most = rows > 2 ? 2 : wide ? MOST_VECTORS : MOST_VECTORS / 2;

        end = rows == MOST_ROWS ? p->m - left % MOST_ROWS : row + rows;
        nan |= kernel(p, &(struct band){row, end, SHAPE(rows, vectors < most ? vectors : most)});
    }
    return nan;
}

LANES_INLINE vs32 has_magnitude(vu32 x, int32_t magnitude)
{
    return lanes_magnitude(x) == magnitude;
}

unsigned LANES_NAME(cube_careful_kernel)(const struct cube_panel *p)
{
    vs32 invalid = {0}, least = {0};

    for (size_t row = 0; row < p->m; row++) {
        for (size_t col = 0; col < p->n; col += LANES) {
            vu32 total = first_total(p->c, row, col).integer;

            for (size_t k = 0; k < p->k; k++) {
                const vu32 a = splat_word(p->a.data + row * p->a.pitch + 4 * k);
                const vu32 b = lanes_load(p->b.data + k * p->b.pitch + 4 * col);

                total = (vu32)lanes_fma((vf32)a, (vf32)b, (vf32)total);
                invalid |= (has_magnitude(a, 0) & has_magnitude(b, FP32_INFINITY)) |
                           (has_magnitude(b, 0) & has_magnitude(a, FP32_INFINITY));
                if (LANES_EARLY_UNDERFLOW)
                    least |= has_magnitude(total, FP32_MIN_NORMAL);
            }
            lanes_store(p->d + row * p->d_pitch + 4 * col, lanes_canonical((vf32)total));
        }
    }
    return (lanes_any(invalid) ? CUBE_ZERO_BY_INFINITY : 0) |
           (lanes_any(least) ? CUBE_LEAST_NORMAL : 0);
}
