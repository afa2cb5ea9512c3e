// SPDX-License-Identifier: MIT
/* The plain path. Each row of D is a running total, to which every k adds one term. */
#include "core/engines/cube/product.h"

#include "core/numerics/format.h"
#include "core/numerics/packed.h"

#define VECTOR_TERMS_PER_COST 128

static uint64_t element(const struct cube_factor *factor, size_t row, size_t col)
{
    return num_load(factor->data, isa_dtype_bits(factor->type), row * factor->pitch + col);
}

/* An element times its scale, exactly: the fused multiply-add is a term's only rounding. */
static struct num_real scaled(struct num_env *env, const struct cube_factor *factor, uint64_t value,
                              size_t scale_row, size_t scale_col)
{
    struct num_real x = num_decode(factor->type, value);

    if (!factor->scales)
        return x;
    value = factor->scales[scale_row * factor->scale_pitch + scale_col];
    return num_real_mul(env, x, num_decode(ISA_E8M0, value));
}

static void add_float_terms(struct num_env *env, const struct cube_product *p, size_t row, size_t k)
{
    struct num_real a = scaled(env, &p->a, element(&p->a, row, k), row, k / ISA_CUBE_SCALE_BLOCK);
    uint32_t *totals = p->d + row * p->d_pitch;

    for (size_t col = 0; col < p->n; col++) {
        struct num_real b =
            scaled(env, &p->b, element(&p->b, k, col), k / ISA_CUBE_SCALE_BLOCK, col);
        struct num_real total = num_decode(ISA_FP32, totals[col]);

        totals[col] = num_round(env, ISA_FP32, num_real_fma(env, a, b, total));
    }
}

/* Integer totals wrap. */
static void add_integer_terms(const struct cube_product *p, size_t row, size_t k)
{
    uint32_t a = num_integer_value(p->a.type, element(&p->a, row, k));
    uint32_t *totals = p->d + row * p->d_pitch;

    for (size_t col = 0; col < p->n; col++)
        totals[col] += a * (uint32_t)num_integer_value(p->b.type, element(&p->b, k, col));
}

unsigned cube_multiply(const struct cube_product *p, uint64_t *cost)
{
    const uint64_t terms = (uint64_t)p->m * p->n * p->k;
    cube_multiply_fn *vector_path = NUM_ON_PATH(cube_multiply_panels);
    struct num_env env = {0};
    unsigned flags;

    if (vector_path && vector_path(p, &flags)) {
        *cost += terms / VECTOR_TERMS_PER_COST;
        return flags;
    }
    *cost += terms * NUM_PLAIN_STEP_COST;
    for (size_t row = 0; row < p->m; row++) {
        for (size_t col = 0; col < p->n; col++)
            p->d[row * p->d_pitch + col] = p->c ? p->c[row * p->c_pitch + col] : 0;
        for (size_t k = 0; k < p->k; k++) {
            if (isa_dtype_is_float(p->a.type))
                add_float_terms(&env, p, row, k);
            else
                add_integer_terms(p, row, k);
        }
    }
    return env.flags;
}

bool cube_prepare(const struct cube_product *p, struct cube_recipe *recipe)
{
    cube_prepare_fn *vector_path = NUM_ON_PATH(cube_prepare_panel);

    recipe->cost = p->m * p->n * p->k / VECTOR_TERMS_PER_COST;
    return vector_path && vector_path(p, recipe);
}
