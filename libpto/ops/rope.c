/* SPDX-License-Identifier: MIT */
/*
 * RoPE. A piece is some rows of one position, which share their sines and cosines. An element
 * becomes itself times a cosine, plus its partner times a sine with the right sign. Angles are
 * worked out in FP64 and wrap as integers, so that a late position loses no accuracy.
 */
#include <math.h>
#include <stdlib.h>

#include <pto/rows.h>

#include "libpto/ops/emit.h"

#define DIMENSIONS 3
#define ROWS_MAX   16 /* of a tile */
#define PAIR_COST  (16 * OP_ELEMENT_COST)

#define POINTER    A(0)
#define STRIDE     A(1)
#define TEMPORARY  A(2) /* these three take the coordinates' place */
#define ROWS_LEFT  A(3)
#define PAIRS      A(4)
#define TURNED     A(5)
#define VALID_ROWS A(6)
#define DISTANCE   A(7) /* in bytes of FP32, from the first of a pair to the second */
#define ROW(n)     S(n)

/* A tile in local memory, with room to read it shifted either way. */
#define LOCAL_TILE op_local(OP_TILE_BYTES)

/* The columns of each shape of tile. */
static const unsigned widths[] = {64, 128, 512, PTO_ROPE_DIMENSIONS_MAX};
#define SHAPES (sizeof(widths) / sizeof(widths[0]))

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
    uint64_t pair_stride, distance; /* in bytes of FP32 */
    int64_t stride[OPERANDS];       /* between rows, or divisors */
    double frequency[];             /* of each pair, in 2^-32 turns for each position */
};

#define ARGUMENT(member) offsetof(struct arguments, member)

/* A column with a row for each pair. */
static pto_tile angles(struct pto_builder *b, const uint32_t *type, unsigned columns)
{
    const struct op_window window = {columns / 2, 1, PAIRS};
    pto_tile turns =
        op_load(b, PTO_FP64, window, op_argument(ARGUMENT(frequency)), pto_imm(sizeof(double)));

    if (type[DIVISORS] != PTO_DTYPE_NONE) {
        op_fetch(b, STRIDE, ARGUMENT(stride[DIVISORS]));

        pto_tile divisors =
            op_load(b, type[DIVISORS], window, pto_reg(ROW(DIVISORS)), pto_reg(STRIDE));

        turns = pto_tdiv(b, turns, pto_tcvt(b, divisors, PTO_FP64));
    }
    pto_scalar_load(b, TEMPORARY, type[POSITIONS], pto_reg(ROW(POSITIONS)));
    pto_scalar_convert(b, TEMPORARY, PTO_FP64, pto_reg(TEMPORARY), PTO_S64);
    return pto_tcvt(b, pto_tcvt(b, pto_tmuls(b, turns, pto_reg(TEMPORARY)), PTO_S64), PTO_S32);
}

static pto_tile scaled_sine(struct pto_builder *b, pto_tile turns)
{
    op_fetch(b, TEMPORARY, ARGUMENT(magnitude));
    return pto_tmuls(b, op_sine_of_turns(b, turns), pto_reg(TEMPORARY));
}

/* Makes one row, in x's order, of a column for the pairs' first elements and one for their second.
 */
static pto_tile weave(struct pto_builder *b, pto_tile first, pto_tile second, unsigned columns)
{
    op_fetch(b, STRIDE, ARGUMENT(pair_stride));
    pto_add(b, POINTER, LOCAL_TILE, pto_reg(DISTANCE));
    pto_tstore(b, first, LOCAL_TILE, pto_reg(STRIDE));
    pto_tstore(b, second, pto_reg(POINTER), pto_reg(STRIDE));
    return op_load(b, PTO_FP32, (struct op_window){1, columns, .valid_columns = TURNED}, LOCAL_TILE,
                   pto_imm(0));
}

/* Each element's partner lies after it, where `sides` has 0, or else before it. */
static pto_tile partners(struct pto_builder *b, pto_tile x, pto_tile sides, struct op_window window)
{
    const pto_scalar stride = pto_imm((int64_t)sizeof(float) * window.columns);

    pto_tstore(b, x, LOCAL_TILE, stride);
    pto_add(b, POINTER, LOCAL_TILE, pto_reg(DISTANCE));
    pto_alu(b, PTO_ALU_SUB, TEMPORARY, LOCAL_TILE, pto_reg(DISTANCE));

    pto_tile after = op_load(b, PTO_FP32, window, pto_reg(POINTER), stride);
    pto_tile before = op_load(b, PTO_FP32, window, pto_reg(TEMPORARY), stride);

    op_with_window(b, PTO_FP32, window);
    sides = pto_tcolexpand(b, sides, window.rows);
    return pto_tsel(b, pto_tcmps(b, sides, PTO_EQ, pto_imm(0)), after, before);
}

static void next_rows(struct pto_builder *b, unsigned operand, unsigned rows)
{
    pto_madd(b, ROW(operand), pto_reg(STRIDE), pto_imm(rows), pto_reg(ROW(operand)));
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    const uint32_t *type = variant->option;
    const unsigned columns = widths[variant->shape];
    const struct op_window window = {MIN(OP_TILE_BYTES / sizeof(float) / columns, ROWS_MAX),
                                     columns, VALID_ROWS, TURNED};
    const struct op_window by_pair = {columns / 2, 1, PAIRS};

    op_coordinates(b, ARGUMENT(grid), DIMENSIONS);
    for (unsigned i = 0; i < OPERANDS; i++)
        op_locate(b, ROW(i), ARGUMENT(place[i]), DIMENSIONS);
    op_fetch(b, STRIDE, ARGUMENT(rows_per_piece));
    op_extent(b, ROWS_LEFT, ARGUMENT(rows), A(DIMENSIONS - 1), pto_reg(STRIDE));
    op_fetch(b, PAIRS, ARGUMENT(pairs));
    op_fetch(b, DISTANCE, ARGUMENT(distance));
    pto_add(b, TURNED, pto_reg(PAIRS), pto_reg(PAIRS));
    pto_room(b, MIN(by_pair.rows, PTO_ROOM_DEFAULT));

    pto_tile turns = angles(b, type, columns), sines = scaled_sine(b, turns);
    pto_tile cosines = scaled_sine(b, pto_tadds(b, turns, pto_imm(QUARTER_TURN)));
    pto_tile zeros = op_splat(b, PTO_FP32, by_pair, pto_imm(0));
    pto_tile sides = weave(b, zeros, op_splat(b, PTO_FP32, by_pair, pto_fp32(1)), columns);

    sines = weave(b, pto_tneg(b, sines), sines, columns);
    cosines = weave(b, cosines, cosines, columns);
    pto_while_begin(b, pto_reg(ROWS_LEFT), PTO_GT, pto_imm(0), NULL, 0);
    pto_alu(b, PTO_ALU_MIN, VALID_ROWS, pto_reg(ROWS_LEFT), pto_imm(window.rows));
    op_fetch(b, STRIDE, ARGUMENT(stride[X]));

    pto_tile x =
        op_convert(b, op_load(b, type[X], window, pto_reg(ROW(X)), pto_reg(STRIDE)), PTO_FP32);

    next_rows(b, X, window.rows);

    pto_tile crossed = pto_tcolexpandmul(b, partners(b, x, sides, window), sines);

    x = op_convert(b, pto_tadd(b, pto_tcolexpandmul(b, x, cosines), crossed), type[OUT]);
    op_fetch(b, STRIDE, ARGUMENT(stride[OUT]));
    pto_tstore(b, x, pto_reg(ROW(OUT)), pto_reg(STRIDE));
    next_rows(b, OUT, window.rows);
    pto_add(b, ROWS_LEFT, pto_reg(ROWS_LEFT), pto_imm(-(int64_t)window.rows));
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
    struct op_stage stage = {{build, .shapes = SHAPES}, .arguments = arguments, .size = size};
    bool is_neox = p->flags & PTO_ROPE_NEOX;

    if (!arguments)
        return pto_fail_memory();

    uint64_t rows = view[POSITIONS].stride[2] ? 1 : op_divide_up(OP_PIECE_COST, pairs * PAIR_COST);

    *arguments = (struct arguments){
        {{view[X].shape[0], view[X].shape[1], op_divide_up(view[X].shape[2], rows)}},
        .rows = view[X].shape[2],
        .rows_per_piece = rows,
        .pairs = pairs,
        .pair_stride = sizeof(float) * (is_neox ? 1 : 2),
        .distance = sizeof(float) * (is_neox ? pairs : 1),
    };
    while (widths[stage.variant.shape] < 2 * pairs)
        stage.variant.shape++;
    for (unsigned i = 0; i < OPERANDS; i++) {
        stage.variant.option[i] = view[i].name ? view[i].type : PTO_DTYPE_NONE;
        arguments->place[i] = op_place_of(&view[i]);
        arguments->place[i].step[2] = (int64_t)(view[i].stride[2] * rows);
        arguments->stride[i] = view[i].stride[i == DIVISORS ? OP_ROW : 2];
    }
    set_frequencies(p, arguments);
    stage.pieces = op_grid_pieces(&arguments->grid, DIMENSIONS);
    stage.cost = MIN(rows, arguments->rows) * pairs * PAIR_COST;

    int error = op_add_stage(call, &stage);

    free(arguments);
    return error;
}

/* Rows with gaps go through working memory. */
static int turn_dense_rows(struct op_call *call, const struct pto_rope_params *p, uint64_t turned)
{
    struct op_view *view = call->view;
    const struct op_view out = op_slice(&view[OUT], OP_ROW, 0, turned);
    int error = op_pack(call, &view[X], view[X].type);

    if (error || op_has_dense_rows(&out))
        return error ?: add_turns(call, p, turned / 2);
    return op_scratch_view(call, out.type, out.shape, &view[OUT])
               ?: add_turns(call, p, turned / 2)
               ?: op_copy(call, &out, &view[OUT]);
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

    return turn_dense_rows(call, p, turned) ?: op_copy(call, &to, &from);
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
