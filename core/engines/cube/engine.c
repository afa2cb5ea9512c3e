// SPDX-License-Identifier: MIT
/* A CUBE block: the product, then the bias, then B.FPATR's conversion and maxima. */
#include "core/engines/shortcut.h"

#include "core/engines/cube/product.h"
#include "core/engines/cube/quantize.h"
#include "core/numerics/array.h"
#include "core/numerics/packed.h"
#include "isa/ops/cube.h"

/* The cube's use of the core's scratch memory. */
struct workspace {
    union {
        struct cube_scratch panels[2];
        uint32_t quantizer_room[CUBE_QUANTIZER_ROOM / sizeof(uint32_t)];
    };
    uint32_t totals[2 * ISA_TILE_MAX]; /* one for each element of the largest 4-bit D */
};

_Static_assert(sizeof(struct workspace) <= sizeof(struct core_scratch), "scratch memory");

struct block {
    const struct core_work *work;
    struct workspace *workspace;
    struct isa_cube_form form;
    const struct core_tile *source[ISA_CUBE_SOURCES]; /* with no data where the form has none */
    size_t m, n;
    uint32_t *totals; /* m x n accumulators */
    struct num_env env;
    uint64_t cost;
};

static void bind_sources(struct block *block)
{
    static const struct core_tile absent;

    for (unsigned i = 0; i < ISA_CUBE_SOURCES; i++)
        block->source[i] = &absent;
    for (unsigned set = block->form.local, i = 0; set; set &= set - 1, i++)
        block->source[__builtin_ctz(set)] = &block->work->source[i];
    for (unsigned set = block->form.shared, i = 0; set; set &= set - 1, i++)
        block->source[__builtin_ctz(set)] = &block->work->shared[i];
}

/* A vector of words, or else a GPR if the parameter is a scalar. */
static struct cube_parameter parameter(const struct block *block, enum isa_cube_source vector,
                                       bool scalar, unsigned gpr)
{
    return (struct cube_parameter){block->source[vector]->data,
                                   scalar ? block->work->in->gpr[gpr] : 0};
}

static enum isa_rule check_parameter_vectors(const struct block *block)
{
    const uint8_t *quant = block->source[ISA_CUBE_QUANT]->data;
    const uint8_t *slopes = block->source[ISA_CUBE_RELU]->data;
    enum isa_rule rule = ISA_OK;

    for (size_t col = 0; quant && col < block->n && !rule; col++)
        rule = isa_quant_check_word(block->form.quant, num_load(quant, 64, col));
    for (size_t col = 0; slopes && col < block->n && !rule; col++)
        rule = isa_relu_check_word(num_load(slopes, 64, col));
    return rule;
}

static struct cube_factor factor(const struct core_tile *values, const struct core_tile *scales)
{
    return (struct cube_factor){
        .type = values->desc.dtype,
        .data = values->data,
        .pitch = core_tile_pitch(values),
        .scales = scales->data,
        .scale_pitch = core_tile_pitch(scales),
    };
}

static void add_bias(struct block *block)
{
    const uint8_t *bias = block->source[ISA_CUBE_BIAS]->data;
    uint32_t sums[512];
    const size_t room = sizeof(sums) / sizeof(sums[0]);
    const size_t cols = block->n < room ? block->n : room;
    const size_t rows = block->m < room / cols ? block->m : room / cols;

    /* All three sizes are powers of two, so each piece is whole rows, or a part of one. */
    for (size_t at = 0; at < block->m * block->n; at += rows * cols) {
        const struct num_source terms[] = {
            {block->totals + at, cols},
            {bias + at % block->n * sizeof(sums[0]), 0},
        };

        num_array_map(&block->env, NUM_OP_ADD, block->form.accumulator,
                      &(struct num_target){sums, cols, rows, cols}, terms);
        memcpy(block->totals + at, sums, rows * cols * sizeof(sums[0]));
    }
}

static struct cube_product product_of(const struct block *block)
{
    const struct core_tile *c = block->source[ISA_CUBE_C];

    return (struct cube_product){
        .m = block->m,
        .n = block->n,
        .k = isa_cube_dimension(block->work->in, 2),
        .a = factor(block->source[ISA_CUBE_A], block->source[ISA_CUBE_A_SCALES]),
        .b = factor(block->source[ISA_CUBE_B], block->source[ISA_CUBE_B_SCALES]),
        .c = (const uint32_t *)c->data,
        .c_pitch = core_tile_pitch(c),
        .d = block->totals,
        .d_pitch = block->n,
        .panels = block->workspace->panels,
    };
}

static void accumulate(struct block *block)
{
    const struct cube_product product = product_of(block);

    block->env.flags |= cube_multiply(&product, &block->cost);
    if (block->source[ISA_CUBE_BIAS]->data)
        add_bias(block);
}

static void write_result(struct block *block)
{
    struct cube_quantizer q = cube_quantizer_for(block->work->header, block->form.accumulator);

    q.quant = parameter(block, ISA_CUBE_QUANT, q.mode->parameter == ISA_PARAMETER_SCALAR, 0);
    q.slope =
        parameter(block, ISA_CUBE_RELU, q.relu == ISA_RELU_SCALAR, isa_cube_relu_gpr(&block->form));
    q.columns = block->n;
    q.room = block->workspace->quantizer_room;
    cube_quantize(&q, block->totals, block->m * block->n, block->work->result[0].data);
    block->env.flags |= q.env.flags;
    block->env.plain_steps += q.env.plain_steps;
}

static uint32_t magnitude(struct block *block, uint32_t total)
{
    if (block->form.accumulator == ISA_S32 && total == num_lowest(ISA_S32)) {
        block->env.flags |= NUM_OF;
        return num_highest(ISA_S32);
    }
    return num_abs(&block->env, block->form.accumulator, total);
}

/* The maximum of each row's groups of `width` columns. */
static void write_maxima(struct block *block, const struct core_tile *result, size_t width)
{
    enum isa_dtype type = block->form.accumulator;
    uint64_t identity = type == ISA_FP32 ? num_nan(type) : num_lowest(type);
    uint32_t *maxima = (uint32_t *)result->data;

    for (size_t col = 0; col < block->n; col += width) {
        num_array_fold_rows(&block->env, NUM_OP_MAX, type,
                            &(struct num_target){maxima++, result->desc.columns, block->m, 1},
                            &(struct num_source){block->totals + col, block->n},
                            width < block->n - col ? width : block->n - col, identity);
    }
}

static void merge_row_maxima(struct block *block, uint32_t *maxima)
{
    const struct core_tile *earlier = block->source[ISA_CUBE_ROW_MAX_IN];

    for (size_t row = 0; row < block->m; row++) {
        uint32_t value = num_load(earlier->data, 32, row * core_tile_pitch(earlier));

        if (block->work->header->fpatr.max_abs)
            value = magnitude(block, value);
        maxima[row] = num_max(&block->env, block->form.accumulator, value, maxima[row]);
    }
}

/* For a block with B.FPATR work, whose totals cannot accumulate in D itself. */
static void accumulate_and_process(struct block *block)
{
    const struct isa_fpatr *fpatr = &block->work->header->fpatr;
    const struct core_tile *result = block->work->result;
    uint32_t *totals = block->workspace->totals;

    block->totals = totals;
    accumulate(block);
    write_result(block);
    /* The maxima are of the totals, before any activation or conversion. */
    for (size_t i = 0; fpatr->max_abs && i < block->m * block->n; i++)
        totals[i] = magnitude(block, totals[i]);
    if (fpatr->row_max)
        write_maxima(block, ++result, block->n);
    if (block->source[ISA_CUBE_ROW_MAX_IN]->data)
        merge_row_maxima(block, (uint32_t *)result->data);
    if (fpatr->group_max)
        write_maxima(block, ++result, isa_fpatr_group_columns(fpatr));
}

static bool has_fpatr_work(const struct isa_fpatr *fpatr)
{
    return fpatr->pre_quant || fpatr->relu || fpatr->row_max || fpatr->group_max;
}

static void begin_block(struct block *block, const struct core_work *work)
{
    *block = (struct block){
        .work = work,
        .workspace = (struct workspace *)work->scratch,
        .form = isa_cube_form(work->header),
        .m = isa_cube_dimension(work->in, 0),
        .n = isa_cube_dimension(work->in, 1),
        .totals = (uint32_t *)work->result[0].data,
    };
    bind_sources(block);
}

enum isa_rule core_engine_cube(struct core_work *work)
{
    struct block block;
    enum isa_rule rule;

    begin_block(&block, work);
    rule = check_parameter_vectors(&block);
    if (rule)
        return rule;
    if (has_fpatr_work(&work->header->fpatr))
        accumulate_and_process(&block);
    else
        accumulate(&block);
    work->numeric_flags |= block.env.flags;
    work->cost += block.cost + block.env.plain_steps * NUM_PLAIN_STEP_COST;
    return ISA_OK;
}

static bool run_product(struct core_shortcut *shortcut, struct core_pass *pass)
{
    struct cube_recipe *recipe = &shortcut->product.recipe;
    struct cube_panel *panel = &recipe->panel;
    const unsigned a = shortcut->product.has_c, b = a + 1;

    panel->c.data = a ? pass->source[0] : NULL;
    panel->a.data = pass->source[a];
    panel->b = (struct cube_rows){pass->source[b], pass->stride[b] ?: shortcut->product.b_pitch};
    panel->b_ahead = pass->ahead[b];
    panel->d = pass->result[0];
    pass->cost = recipe->cost;
    return recipe->run(panel, &pass->numeric_flags);
}

void core_shortcut_cube(const struct core_work *work, struct core_shortcut *shortcut)
{
    const unsigned plain = 1u << ISA_CUBE_C | 1u << ISA_CUBE_A | 1u << ISA_CUBE_B;
    struct block block;

    begin_block(&block, work);

    const struct cube_product product = product_of(&block);

    if (block.form.local & ~plain || has_fpatr_work(&work->header->fpatr) ||
        !cube_prepare(&product, &shortcut->product.recipe))
        return;
    shortcut->product.has_c = block.form.local >> ISA_CUBE_C & 1;
    shortcut->product.b_pitch = shortcut->product.recipe.panel.b.pitch;
    shortcut->run = run_product;
}
