/* SPDX-License-Identifier: MIT */
/*
 * RoPE. A piece is some rows of one position, which share their sines and cosines. Each half of a
 * row's pairs is a tile of one column, which takes any stride. Angles are worked out in FP64 and
 * wrap as integers, so that a late position loses no accuracy.
 */
#include <math.h>
#include <stdlib.h>

#include <pto/rows.h>

#include "libpto/ops/emit.h"

#define DIMENSIONS 3
#define PAIRS_MAX  (PTO_ROPE_DIMENSIONS_MAX / 2)
#define PAIR_COST  (128 * OP_ELEMENT_COST)

#define POINTER   A(0)
#define TEMPORARY A(1)
#define ROWS_LEFT A(3)
#define PAIRS     A(4)
#define ROW(n)    S(n)

enum {
    OUT,
    X,
    POSITIONS,
    DIVISORS,
    OPERANDS
};

struct arguments {
    struct op_grid grid;
    struct op_place place[OPERANDS];
    uint64_t rows, rows_per_piece, pairs, magnitude;
    struct {
        int64_t row, pair, partner;
    } stride[OPERANDS];
    double frequency[]; /* of each pair, in 2^-32 turns for each position */
};

#define ARGUMENT(member) offsetof(struct arguments, member)

static const struct op_window window = {PAIRS_MAX, 1, PAIRS};

/* POINTER and TEMPORARY become the address and the stride of one half of a row's pairs. */
static void point_at(struct pto_builder *b, unsigned operand, bool partner)
{
    op_fetch(b, TEMPORARY, ARGUMENT(stride[operand].partner));
    pto_madd(b, POINTER, pto_reg(TEMPORARY), pto_imm(partner), pto_reg(ROW(operand)));
    op_fetch(b, TEMPORARY, ARGUMENT(stride[operand].pair));
}

static pto_tile load(struct pto_builder *b, const uint32_t *type, unsigned operand, bool partner)
{
    point_at(b, operand, partner);
    return op_convert(b, op_load(b, type[operand], window, pto_reg(POINTER), pto_reg(TEMPORARY)),
                      PTO_FP32);
}

static void store(struct pto_builder *b, const uint32_t *type, bool partner, pto_tile tile)
{
    tile = op_convert(b, tile, type[OUT]);
    point_at(b, OUT, partner);
    pto_tstore(b, tile, pto_reg(POINTER), pto_reg(TEMPORARY));
}

static pto_tile angles(struct pto_builder *b, const uint32_t *type)
{
    pto_tile turns =
        op_load(b, PTO_FP64, window, op_argument(ARGUMENT(frequency)), pto_imm(sizeof(double)));

    if (type[DIVISORS] != PTO_DTYPE_NONE)
        turns = pto_tdiv(b, turns, pto_tcvt(b, load(b, type, DIVISORS, false), PTO_FP64));
    pto_scalar_load(b, TEMPORARY, type[POSITIONS], pto_reg(ROW(POSITIONS)));
    pto_scalar_convert(b, TEMPORARY, PTO_FP64, pto_reg(TEMPORARY), PTO_S64);
    return pto_tcvt(b, pto_tcvt(b, pto_tmuls(b, turns, pto_reg(TEMPORARY)), PTO_S64), PTO_S32);
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    const uint32_t *type = variant->option;

    op_coordinates(b, ARGUMENT(grid), DIMENSIONS);
    for (unsigned i = 0; i < OPERANDS; i++)
        op_locate(b, ROW(i), ARGUMENT(place[i]), DIMENSIONS);
    op_fetch(b, TEMPORARY, ARGUMENT(rows_per_piece));
    op_extent(b, ROWS_LEFT, ARGUMENT(rows), A(DIMENSIONS - 1), pto_reg(TEMPORARY));
    op_fetch(b, PAIRS, ARGUMENT(pairs));

    pto_tile turns = angles(b, type);

    op_fetch(b, TEMPORARY, ARGUMENT(magnitude));

    pto_tile sine = pto_tmuls(b, op_sine_of_turns(b, turns), pto_reg(TEMPORARY));
    pto_tile cosine = pto_tmuls(b, op_sine_of_turns(b, pto_tadds(b, turns, pto_imm(QUARTER_TURN))),
                                pto_reg(TEMPORARY));

    pto_loop_begin(b, pto_reg(ROWS_LEFT), NULL, 0);

    pto_tile first = load(b, type, X, false), second = load(b, type, X, true);

    store(b, type, false, pto_tfma(b, first, cosine, pto_tneg(b, pto_tmul(b, second, sine))));
    store(b, type, true, pto_tfma(b, first, sine, pto_tmul(b, second, cosine)));
    for (unsigned i = OUT; i <= X; i++) {
        op_fetch(b, TEMPORARY, ARGUMENT(stride[i].row));
        pto_add(b, ROW(i), pto_reg(ROW(i)), pto_reg(TEMPORARY));
    }
    pto_loop_end(b, NULL, 0);
}

/* The pair, as a real number, that makes so many turns in the original context. */
static double pair_with_turns(const struct pto_rope_params *p, double base, uint64_t pairs,
                              double turns)
{
    return (double)pairs * log((double)p->original_context / (turns * 2 * M_PI)) / log(base);
}

/* YaRN (Peng and others, 2023) leaves fast pairs unscaled, with a ramp down to the slow ones. */
static void set_frequencies(const struct pto_rope_params *p, struct arguments *arguments)
{
    uint64_t pairs = arguments->pairs;
    double base = p->base ?: 10000, scale = p->frequency_scale ?: 1, magnitude = p->magnitude ?: 1;
    double ratio = pow(base, -1 / (double)pairs), low = 0, high = 0;
    double frequency = (p->flags & PTO_ROPE_INVERSE ? -0x1p32 : 0x1p32) / (2 * M_PI);

    if (p->extrapolation != 0) {
        low = fmax(0, floor(pair_with_turns(p, base, pairs, p->beta_fast ?: 32)));
        high =
            fmin(2 * (double)pairs - 1, ceil(pair_with_turns(p, base, pairs, p->beta_slow ?: 1)));
        magnitude *= 1 - 0.1 * log(scale);
    }
    for (uint64_t i = 0; i < pairs; i++) {
        double ramp = ((double)i - low) / MAX(0.001, high - low);
        double spared = p->extrapolation * (1 - MIN(1, MAX(0, ramp)));

        arguments->frequency[i] = frequency * (scale * (1 - spared) + spared);
        frequency *= ratio;
    }
    arguments->magnitude = pto_fp32((float)magnitude).offset;
}

static int add_turns(struct op_call *call, const struct pto_rope_params *p, uint64_t pairs)
{
    const struct op_view *view = call->view;
    size_t size = sizeof(struct arguments) + pairs * sizeof(double);
    struct arguments *arguments = calloc(1, size);
    struct op_stage stage = {{build}, .arguments = arguments, .size = size};
    bool is_neox = p->flags & PTO_ROPE_NEOX;

    if (!arguments)
        return pto_fail_memory();

    uint64_t rows = view[POSITIONS].stride[2] ? 1 : op_divide_up(OP_PIECE_COST, pairs * PAIR_COST);

    *arguments = (struct arguments){
        {{view[X].shape[0], view[X].shape[1], op_divide_up(view[X].shape[2], rows)}},
        .rows = view[X].shape[2],
        .rows_per_piece = rows,
        .pairs = pairs,
    };
    for (unsigned i = 0; i < OPERANDS; i++) {
        uint64_t along = view[i].stride[OP_ROW];

        stage.variant.option[i] = view[i].name ? view[i].type : PTO_DTYPE_NONE;
        arguments->place[i] = op_place_of(&view[i]);
        arguments->place[i].step[2] = (int64_t)(view[i].stride[2] * rows);
        arguments->stride[i].row = view[i].stride[2];
        arguments->stride[i].pair = (int64_t)(is_neox || i == DIVISORS ? along : 2 * along);
        arguments->stride[i].partner = (int64_t)(is_neox ? pairs * along : along);
    }
    set_frequencies(p, arguments);
    stage.pieces = op_grid_pieces(&arguments->grid, DIMENSIONS);
    stage.cost = MIN(rows, arguments->rows) * pairs * PAIR_COST;

    int error = op_add_stage(call, &stage);

    free(arguments);
    return error;
}

/* Makes dimension 2 the longest along which the position stays the same. */
static void choose_rows(struct op_view view[OPERANDS])
{
    for (unsigned d = 0; d < 2; d++)
        if (!view[POSITIONS].stride[d] &&
            view[X].shape[d] > (view[POSITIONS].stride[2] ? 1 : view[X].shape[2]))
            for (unsigned i = 0; i < OPERANDS; i++)
                op_transpose(&view[i], d, 2);
}

static int check_numbers(const struct op_call *call, const struct pto_rope_params *p,
                         uint64_t turned)
{
    uint64_t most = MIN(call->view[X].shape[OP_ROW], PTO_ROPE_DIMENSIONS_MAX);

    if (turned % 2 || turned > most)
        return op_refuse(call,
                         "%" PRIu64 " elements of a row of x would turn, and it must be an even "
                         "number of at most %" PRIu64,
                         turned, most);
    if (!(p->base >= 0 && p->frequency_scale >= 0))
        return op_refuse(call, "base is %g and frequency_scale %g, and neither may be negative",
                         p->base, p->frequency_scale);
    if (p->extrapolation != 0 && !p->original_context)
        return op_refuse(call, "extrapolation is %g, and YaRN needs original_context, which is 0",
                         p->extrapolation);
    return op_check_flags(call, p->flags, PTO_ROPE_NEOX | PTO_ROPE_INVERSE);
}

static int plan(struct op_call *call, const void *params)
{
    const struct pto_rope_params *p = params;
    struct op_view *view = call->view;
    const uint64_t *shape = view[X].shape;
    uint64_t turned = p->dimensions ?: shape[OP_ROW], rest = shape[OP_ROW] - turned;
    int error =
        check_numbers(call, p, turned) ?: op_check_shape(call, &view[OUT], shape)
            ?: op_check_float(call, &view[OUT]) ?: op_check_float(call, &view[X])
            ?: op_check_float(call, &view[DIVISORS]) ?: op_check_index(call, &view[POSITIONS])
            ?: op_broadcast(call, &view[POSITIONS], (uint64_t[]){shape[0], shape[1], shape[2], 1})
            ?: op_broadcast(call, &view[DIVISORS], (uint64_t[]){1, 1, 1, turned / 2});

    if (error || !op_elements(&view[X]))
        return error;
    choose_rows(view);

    struct op_view from = op_slice(&view[X], OP_ROW, turned, rest);
    struct op_view to = op_slice(&view[OUT], OP_ROW, turned, rest);

    return add_turns(call, p, turned / 2) ?: op_copy(call, &to, &from);
}

static const struct op_kind kind = {
    "RoPE",
    OP_PARAMS(pto_rope_params, original_context),
    plan,
    {OP_OPERAND(struct pto_rope_params, out, OP_OUTPUT),
     OP_OPERAND(struct pto_rope_params, x, OP_IN_PLACE),
     OP_OPERAND(struct pto_rope_params, positions, 0),
     OP_OPERAND(struct pto_rope_params, divisors, OP_OPTIONAL)},
};

int pto_rope(struct pto_stream *stream, const struct pto_rope_params *params)
{
    return op_queue(stream, &kind, params);
}
