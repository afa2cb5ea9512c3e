// SPDX-License-Identifier: MIT
/*
 * The vector path: widens the factors, a panel at a time, to what a micro-kernel takes. Cutting K
 * into panels changes no result, since each total still takes its terms in order.
 */
#include "core/engines/cube/product.h"

#include "core/numerics/vector.h"

#if NUM_HAVE_AVX2
#include "core/engines/cube/widen_avx2.h"
#include "core/numerics/avx2.h"

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

/* U16 does not fit S16, and a 4-bit row of odd pitch may not start on a byte. */
static bool can_widen(const struct cube_factor *factor)
{
    return factor->type != ISA_U16 && factor->pitch * isa_dtype_bits(factor->type) % 8 == 0;
}

static bool holds_magnitude(const uint32_t *words, size_t step, size_t count, uint32_t magnitude)
{
    for (size_t i = 0; i < count; i++) {
        if ((words[i * step] & INT32_MAX) == magnitude)
            return true;
    }
    return false;
}

/* 0 x infinity must raise NV, but the host's FMA does not raise it when the addend is a NaN. */
static bool multiplies_zero_by_infinity(const struct cube_panel *p)
{
    const uint32_t infinity = num_infinity(ISA_FP32, false);

    for (size_t k = 0; k < p->k; k++) {
        const uint32_t *a = p->a.data + k, *b = p->b.data + k * p->b.pitch;

        if ((holds_magnitude(a, p->a.pitch, p->m, infinity) && holds_magnitude(b, 1, p->n, 0)) ||
            (holds_magnitude(b, 1, p->n, infinity) && holds_magnitude(a, p->a.pitch, p->m, 0)))
            return true;
    }
    return false;
}

static void make_nans_canonical(const struct cube_panel *p)
{
    const uint32_t infinity = num_infinity(ISA_FP32, false), nan = num_nan(ISA_FP32);

    for (size_t row = 0; row < p->m; row++) {
        uint32_t *d = p->d + row * p->d_pitch;

        for (size_t col = 0; col < p->n; col++)
            d[col] = (d[col] & INT32_MAX) > infinity ? nan : d[col];
    }
}

static bool run_kernel(const struct cube_panel *panel, bool integer)
{
    if (num_path() == NUM_PATH_AVX512 && panel->n % AVX512_LANES == 0)
        return cube_kernel_avx512(panel, integer);
    return cube_kernel_avx2(panel, integer);
}

/* Returns the flags that the host does not raise. */
static unsigned multiply_floats(const struct cube_panel *panel)
{
    if (!run_kernel(panel, false))
        return 0;
    make_nans_canonical(panel);
    return multiplies_zero_by_infinity(panel) ? NUM_NV : 0;
}

/* Adds the product of a region of A and a region of B to its part of D. */
static bool multiply_regions(struct num_env *env, const struct cube_product *p,
                             struct cube_region a, struct cube_region b)
{
    struct cube_panel panel = {.m = a.rows, .n = b.cols, .k = a.cols, .d_pitch = p->d_pitch};
    struct cube_scratch *left = &p->panels[0], *right = &p->panels[1];

    panel.d = p->d + a.row * p->d_pitch + b.col;
    if (a.col)
        panel.c = (struct cube_words){panel.d, p->d_pitch};
    else if (p->c)
        panel.c = (struct cube_words){p->c + a.row * p->c_pitch + b.col, p->c_pitch};

    if (isa_dtype_is_integer(p->a.type)) {
        panel.k = (panel.k + 1) / 2;
        panel.a = cube_pair_columns(&p->a, a, left);
        panel.b = cube_pair_rows(&p->b, b, right);
        run_kernel(&panel, true);
        return true;
    }
    if (!cube_widen_floats(env, &p->a, true, a, left, &panel.a) ||
        !cube_widen_floats(env, &p->b, false, b, right, &panel.b))
        return false;
    env->flags |= multiply_floats(&panel);
    return true;
}

static bool multiply_by_panels(struct num_env *env, const struct cube_product *p)
{
    const size_t depth = isa_dtype_is_integer(p->a.type) ? 2 * CUBE_PANEL : CUBE_PANEL;

    for (size_t row = 0; row < p->m; row += CUBE_PANEL) {
        for (size_t col = 0; col < p->n; col += CUBE_PANEL) {
            for (size_t k = 0; k < p->k; k += depth) {
                struct cube_region a = {row, k, at_most(p->m - row, CUBE_PANEL),
                                        at_most(p->k - k, depth)};
                struct cube_region b = {k, col, a.cols, at_most(p->n - col, CUBE_PANEL)};

                if (!multiply_regions(env, p, a, b))
                    return false;
            }
        }
    }
    return true;
}

/* FP32 factors are read where they are. */
static unsigned multiply_whole(const struct cube_product *p)
{
    const struct cube_panel whole = {
        .m = p->m,
        .n = p->n,
        .k = p->k,
        .a = {p->a.data, p->a.pitch},
        .b = {p->b.data, p->b.pitch},
        .c = {p->c, p->c_pitch},
        .d = p->d,
        .d_pitch = p->d_pitch,
    };

    return multiply_floats(&whole);
}

bool cube_multiply_avx2(const struct cube_product *p, unsigned *flags)
{
    struct num_env env = {0};
    bool done = true;
    uint32_t saved;

    if (!can_widen(&p->a) || !can_widen(&p->b))
        return false;
    saved = avx2_enter(NUM_RNE);
    if (p->a.type == ISA_FP32 && p->b.type == ISA_FP32)
        env.flags = multiply_whole(p);
    else
        done = multiply_by_panels(&env, p);
    *flags = env.flags | avx2_leave(saved);
    return done;
}
#endif
