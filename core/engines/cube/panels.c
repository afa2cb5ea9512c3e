// SPDX-License-Identifier: MIT
/*
 * A product's vector path: cuts it into panels, and widens those that a kernel cannot take as they
 * are. Cutting K changes no result, since each total still takes its terms in order.
 */
#include "core/engines/cube/widen.h"

/* Only a scale above this can take an element of 8 bits or fewer out of FP32's range. */
#define SAFE_SCALE (127 + 127 - 15)

/* One pass over a product. */
struct pass {
    const struct cube_product *p;
    enum cube_terms terms;
    bool careful;
    struct num_env env;
    unsigned seen; /* what the kernels have returned */
};

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

/* Integer sums wrap, so the order of their terms does not matter. */
static enum cube_terms terms_for(const struct cube_product *p)
{
    const uint32_t types = 1u << p->a.type | 1u << p->b.type;

    if (isa_dtype_is_float(p->a.type))
        return CUBE_FLOATS;
    if (p->k == 1 || p->n < LANES || (types & 1u << ISA_U16))
        return CUBE_SINGLES;
    if (p->k >= 4 && !(types & ~(1u << ISA_S8 | 1u << ISA_S4X2)) && cube_host_has_quads())
        return CUBE_QUADS;
    return CUBE_PAIRS;
}

static void run_kernel(struct pass *pass, const struct cube_panel *panel)
{
    pass->seen |=
        pass->careful ? LANES_NAME(cube_careful_kernel)(panel) : LANES_NAME(cube_kernel)(panel);
}

/* For fewer columns than a vector has. */
static void run_kernel_on_copy(struct pass *pass, const struct cube_panel *narrow)
{
    uint32_t totals[CUBE_PANEL * LANES];
    struct cube_panel whole = *narrow;

    whole.n = LANES;
    whole.d = (uint8_t *)totals;
    whole.d_pitch = sizeof(vu32);
    if (narrow->c.data)
        whole.c = cube_spread(narrow->c, narrow->m, narrow->n, totals);
    run_kernel(pass, &whole);
    for (size_t i = 0; i < narrow->m; i++) {
        for (size_t j = 0; j < narrow->n; j++)
            num_store(narrow->d + i * narrow->d_pitch, 32, j, totals[i * LANES + j]);
    }
}

static bool takes_b_as_it_is(const struct pass *pass)
{
    const struct cube_product *p = pass->p;

    if (p->n < LANES || p->b.scales)
        return false;
    return p->b.type == ISA_FP32 ||
           (!pass->careful && cube_kernel_takes(pass->terms, p->b.type, p->m));
}

LANES_INLINE void find_excess(const struct cube_panel *panel, enum isa_dtype b_type,
                              uint32_t *excess)
{
    for (size_t i = 0; panel->terms == CUBE_QUADS && i < panel->m; i++)
        excess[i] = cube_excess_of_row(panel->a.data + i * panel->a.pitch, 4 * panel->k, b_type);
}

/* All but the matrices, for a region of A and the rows of B that it meets. */
LANES_INLINE struct cube_panel panel_for(const struct pass *pass, const struct cube_region *a,
                                         bool widen_b)
{
    const struct cube_product *p = pass->p;

    return (struct cube_panel){
        .terms = pass->terms,
        .b_type = widen_b || p->b.type == ISA_FP32 ? CUBE_WORDS : p->b.type,
        .m = a->rows,
        .n = widen_b ? at_most(p->n, CUBE_PANEL) : p->n,
        .k = a->cols >> __builtin_ctz(cube_terms_in_word(pass->terms)),
        .d_pitch = 4 * p->d_pitch,
    };
}

/* Adds a region of A, times the rows of B that it meets, to its rows of D. */
LANES_INLINE void multiply_region(struct pass *pass, const struct cube_region *a, bool widen_b)
{
    const struct cube_product *p = pass->p;
    uint32_t excess[CUBE_PANEL];
    struct cube_panel panel = panel_for(pass, a, widen_b);

    panel.a =
        p->a.type == cube_type_of_terms(pass->terms)
            ? cube_rows_of(&p->a, a)
            : LANES_NAME(cube_widen_left)(&pass->env, pass->terms, &p->a, a, p->panels[0].words);
    panel.excess = excess;
    find_excess(&panel, p->b.type, excess);
    for (size_t col = 0; col < p->n; col += panel.n) {
        const struct cube_region b = {a->col, col, a->cols, panel.n};

        panel.b = widen_b ? LANES_NAME(cube_widen_right)(&pass->env, pass->terms, &p->b, &b,
                                                         p->panels[1].words)
                          : cube_rows_of(&p->b, &b);
        panel.d = (uint8_t *)(p->d + a->row * p->d_pitch + col);
        if (a->col)
            panel.c = (struct cube_rows){panel.d, panel.d_pitch};
        else if (p->c)
            panel.c = (struct cube_rows){(const uint8_t *)(p->c + a->row * p->c_pitch + col),
                                         4 * p->c_pitch};
        if (LANES == 4 && panel.n < LANES)
            run_kernel_on_copy(pass, &panel);
        else
            run_kernel(pass, &panel);
    }
}

static void multiply(struct pass *pass)
{
    const struct cube_product *p = pass->p;
    const size_t rows = at_most(p->m, CUBE_PANEL);
    const size_t depth = at_most(p->k, CUBE_PANEL * cube_terms_in_word(pass->terms));
    const bool widen_b = !takes_b_as_it_is(pass);

    for (size_t row = 0; row < p->m; row += rows) {
        for (size_t k = 0; k < p->k; k += depth)
            multiply_region(pass, &(struct cube_region){row, k, rows, depth}, widen_b);
    }
}

static unsigned multiply_floats(struct pass *pass)
{
    const uint64_t saved = lanes_enter(NUM_RNE);

    pass->seen = 0;
    multiply(pass);
    return lanes_leave(saved) | pass->env.flags;
}

static bool has_unsafe_scale(const struct cube_factor *factor, size_t rows, size_t cols)
{
    for (size_t i = 0; factor->scales && i < rows; i++) {
        for (size_t j = 0; j < cols; j++) {
            if (factor->scales[i * factor->scale_pitch + j] > SAFE_SCALE)
                return true;
        }
    }
    return false;
}

static bool scaling_may_overflow(const struct cube_product *p)
{
    const size_t blocks = (p->k + ISA_CUBE_SCALE_BLOCK - 1) / ISA_CUBE_SCALE_BLOCK;

    return has_unsafe_scale(&p->a, p->m, blocks) || has_unsafe_scale(&p->b, blocks, p->n);
}

static bool has_doubtful_underflow(unsigned flags)
{
    return LANES_EARLY_UNDERFLOW && (flags & NUM_UF);
}

bool LANES_NAME(cube_multiply_panels)(const struct cube_product *p, unsigned *flags)
{
    if (LANES > 4 && p->n < LANES)
        return LANES_NARROWER(cube_multiply_panels)(p, flags);

    struct pass pass = {p, terms_for(p)};

    if (pass.terms != CUBE_FLOATS) {
        multiply(&pass);
        *flags = 0;
        return true;
    }
    *flags = multiply_floats(&pass);
    if ((*flags & NUM_OF) && scaling_may_overflow(p))
        return false;

    const bool doubtful_underflow = has_doubtful_underflow(*flags);

    if (!pass.seen && !doubtful_underflow)
        return true;
    pass.careful = true;
    *flags = multiply_floats(&pass);
    *flags |= pass.seen & CUBE_ZERO_BY_INFINITY ? NUM_NV : 0;
    return !(doubtful_underflow && (pass.seen & CUBE_LEAST_NORMAL));
}

static bool run_floats(struct cube_panel *panel, unsigned *flags)
{
    const uint64_t saved = lanes_enter(NUM_RNE);
    const bool nan = LANES_NAME(cube_kernel)(panel);

    *flags = lanes_leave(saved);
    return !nan && !has_doubtful_underflow(*flags);
}

static bool run_integers(struct cube_panel *panel, unsigned *flags)
{
    uint32_t excess[CUBE_FEW_ROWS]; /* with more, no kernel takes integers as they are */

    find_excess(panel, panel->b_type, excess);
    panel->excess = excess;
    LANES_NAME(cube_kernel)(panel);
    panel->excess = NULL;
    return true;
}

bool LANES_NAME(cube_prepare_panel)(const struct cube_product *p, struct cube_recipe *recipe)
{
    const struct pass pass = {p, terms_for(p)};
    const struct cube_region all = {0, 0, p->m, p->k};

    if (p->a.type != cube_type_of_terms(pass.terms) || !takes_b_as_it_is(&pass))
        return false;
    recipe->run = pass.terms == CUBE_FLOATS ? run_floats : run_integers;
    recipe->panel = panel_for(&pass, &all, false);
    recipe->panel.a.pitch = cube_pitch_of(&p->a);
    recipe->panel.b.pitch = cube_pitch_of(&p->b);
    recipe->panel.c.pitch = 4 * p->c_pitch;
    return true;
}
