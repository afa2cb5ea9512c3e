/* SPDX-License-Identifier: MIT */
#include "core/engines/elements.h"

#include "core/engines/shortcut.h"

enum num_op core_num_op(enum isa_function function)
{
    static const uint8_t ops[ISA_FUNCTIONS] = {
        [ISA_FN_ADD] = NUM_OP_ADD,     [ISA_FN_SUB] = NUM_OP_SUB,     [ISA_FN_MUL] = NUM_OP_MUL,
        [ISA_FN_DIV] = NUM_OP_DIV,     [ISA_FN_REM] = NUM_OP_REM,     [ISA_FN_MAX] = NUM_OP_MAX,
        [ISA_FN_MIN] = NUM_OP_MIN,     [ISA_FN_FMA] = NUM_OP_FMA,     [ISA_FN_ABS] = NUM_OP_ABS,
        [ISA_FN_NEG] = NUM_OP_NEG,     [ISA_FN_EXP] = NUM_OP_EXP,     [ISA_FN_LOG] = NUM_OP_LOG,
        [ISA_FN_RECIP] = NUM_OP_RECIP, [ISA_FN_SQRT] = NUM_OP_SQRT,   [ISA_FN_RSQRT] = NUM_OP_RSQRT,
        [ISA_FN_ARGMAX] = NUM_OP_MAX,  [ISA_FN_ARGMIN] = NUM_OP_MIN,  [ISA_FN_AND] = NUM_OP_AND,
        [ISA_FN_OR] = NUM_OP_OR,       [ISA_FN_XOR] = NUM_OP_XOR,     [ISA_FN_SHL] = NUM_OP_SHL,
        [ISA_FN_SHR] = NUM_OP_SHR,     [ISA_FN_NOT] = NUM_OP_NOT,     [ISA_FN_RELU] = NUM_OP_RELU,
        [ISA_FN_COPY] = NUM_OP_COPY,   [ISA_FN_CMP] = NUM_OP_COMPARE, [ISA_FN_SEL] = NUM_OP_SELECT,
        [ISA_FN_EXPDIF] = NUM_OP_SUB,
    };

    return (enum num_op)ops[function];
}

void core_work_account(struct core_work *work, const struct num_env *env)
{
    work->numeric_flags |= env->flags;
    work->cost += env->plain_steps * NUM_PLAIN_STEP_COST;
}

void core_tile_fill(const struct core_tile *tile, uint64_t value)
{
    unsigned bits = core_tile_bits(tile);
    uint64_t line[8];

    value = num_repeat(value & UINT64_MAX >> (64 - bits), bits);
    for (size_t i = 0; i < sizeof(line) / sizeof(*line); i++)
        line[i] = value;
    for (size_t at = 0; at < tile->desc.capacity; at += sizeof(line))
        memcpy(tile->data + at, line, sizeof(line));
}

uint64_t core_pad_value(enum isa_pad pad, enum isa_dtype dtype)
{
    return pad == ISA_PAD_MAX ? num_highest(dtype) : pad == ISA_PAD_MIN ? num_lowest(dtype) : 0;
}

static bool needs_pad(const struct core_work *work)
{
    const struct isa_tile *desc = &work->result[0].desc;

    return isa_result_pad(work->header) != ISA_PAD_NULL &&
           core_tile_valid_count(work->result) != (size_t)desc->rows * desc->columns;
}

void core_work_pad(const struct core_work *work)
{
    const struct core_tile *result = &work->result[0];
    const struct isa_tile *desc = &result->desc;
    enum isa_pad pad = isa_result_pad(work->header);

    if (!needs_pad(work))
        return;
    if (desc->flags & ISA_TILE_PREDICATE)
        memset(result->data, pad == ISA_PAD_MAX ? 0xff : 0, (size_t)desc->rows * desc->columns / 8);
    else
        core_tile_fill(result, core_pad_value(pad, desc->dtype));
}

void core_tile_copy(const struct core_tile *to, struct core_point to_corner,
                    const struct core_tile *from, struct core_point from_corner, unsigned rows,
                    unsigned columns)
{
    size_t size = core_tile_bits(to) / 8;
    bool by_rows = size && to->desc.layout == ISA_LAYOUT_ND && from->desc.layout == ISA_LAYOUT_ND;

    for (unsigned r = 0; r < rows; r++) {
        size_t to_row = to_corner.row + r, from_row = from_corner.row + r;

        if (by_rows) {
            memcpy(to->data + isa_tile_index(&to->desc, to_row, to_corner.column) * size,
                   from->data + isa_tile_index(&from->desc, from_row, from_corner.column) * size,
                   columns * size);
            continue;
        }
        for (unsigned c = 0; c < columns; c++)
            core_tile_put(to, to_row, to_corner.column + c,
                          core_tile_get(from, from_row, from_corner.column + c));
    }
}

/*
 * Whether any element of a run has a bit of `unused` set or, with none, is zero. It does not stop
 * early, so that the compiler can use vectors.
 */
static bool run_is_bad(const uint8_t *data, size_t count, unsigned bits, uint64_t unused)
{
    const uint64_t ones = num_repeat(1, bits), signs = ones << (bits - 1);
    const size_t words = count * bits / 64;
    uint64_t bad = 0;

    for (size_t i = 0; i < words; i++) {
        uint64_t word = num_load(data, 64, i);

        /* Subtracting 1 sets a sign that was clear only at or above an element that is zero. */
        bad |= unused ? word & unused * ones : (word - ones) & ~word & signs;
    }
    for (size_t i = words * 64 / bits; i < count; i++)
        bad |= unused ? num_load(data, bits, i) & unused : !num_load(data, bits, i);
    return bad;
}

static bool rows_are_bad(const struct core_tile *tile, uint64_t unused)
{
    const struct num_source source = core_tile_source(tile);
    const unsigned bits = core_tile_bits(tile);
    const bool gapless = source.pitch == tile->desc.valid_columns;
    const size_t count = gapless ? core_tile_valid_count(tile) : tile->desc.valid_columns;
    bool bad = false;

    for (size_t r = 0; r < (gapless ? 1 : tile->desc.valid_rows); r++)
        bad |= run_is_bad(num_source_at(&source, bits, r, 0).data, count, bits, unused);
    return bad;
}

enum isa_rule core_tile_check_values(const struct core_tile *tile)
{
    const uint64_t unused = isa_dtype_unused_bits(tile->desc.dtype);

    if (!unused)
        return ISA_OK;
    if (tile->desc.layout == ISA_LAYOUT_ND)
        return rows_are_bad(tile, unused) ? ISA_RULE_MALFORMED_VALUE : ISA_OK;
    for (size_t r = 0; r < tile->desc.valid_rows; r++)
        for (size_t c = 0; c < tile->desc.valid_columns; c++)
            if (!num_is_well_formed(tile->desc.dtype, core_tile_get(tile, r, c)))
                return ISA_RULE_MALFORMED_VALUE;
    return ISA_OK;
}

enum isa_rule core_tile_check_divisors(const struct core_tile *tile)
{
    return rows_are_bad(tile, 0) ? ISA_RULE_DIVISOR_ZERO : ISA_OK;
}

static bool run_job(struct core_shortcut *shortcut, struct core_pass *pass)
{
    struct num_recipe *recipe = &shortcut->map.recipe;

    pass->source[shortcut->map.tiles] = (uint8_t *)pass->gpr;
    pass->ahead[shortcut->map.tiles] = 0;
    for (unsigned i = 0; i < NUM_MAX_ARITY; i++) {
        recipe->job.sources[i].data = pass->source[i];
        recipe->job.sources[i].ahead = pass->ahead[i];
    }
    recipe->job.target.data = pass->result[0];
    recipe->env.flags = 0;
    recipe->env.plain_steps = 0;

    const bool done = recipe->run(recipe);

    pass->numeric_flags = recipe->env.flags;
    pass->cost = recipe->env.plain_steps * NUM_PLAIN_STEP_COST;
    return done;
}

void core_shortcut_of_job(const struct core_work *work, const struct num_job *job,
                          struct core_shortcut *shortcut)
{
    shortcut->map.tiles = work->header->source_count;
    if (!needs_pad(work) && num_array_prepare(&shortcut->map.recipe, job))
        shortcut->run = run_job;
}
