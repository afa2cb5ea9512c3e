/* SPDX-License-Identifier: MIT */
/*
 * Flash attention (Dao and others, 2022). For a strip of queries the keys go by in blocks, and the
 * loop carries each row's sum of weights and its weighted *mean* of values, which cannot overflow.
 * Both are compensated sums, so that the error does not grow with the number of keys.
 *
 * A hidden key has a weight of 0, which hides it unless it holds an infinity or a NaN. A strip
 * whose result is not finite is therefore computed again, by careful code that is otherwise equal.
 */
#include "libpto/ops/matrix/flash.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include <pto/elements.h>

#include "libpto/ops/matrix/coded.h"

#define KEYS  64 /* in a block: the only size of a tile that a result's bits depend on */
#define TILES 4  /* of the output, in one pass over the keys */
#define LAG   1  /* how far a score may pass the reference before that follows it */

#define KEY_COLUMN_BYTES (KEYS * (unsigned)sizeof(float))

#define COLUMN_PIECE A(2) /* coordinates, after the batch's two */
#define ROW_PIECE    A(3)
#define VALID_KEYS   A(0) /* these four take the coordinates' place */
#define COLUMN       A(1)
#define VALID_WIDTH  A(2)
#define FIRST_KEY    A(3)
#define VALID_ROWS   A(4)
#define PADDED_ROWS  A(5)
#define LAST_WIDTH   A(6) /* the valid columns of the output's last tile */
#define END_KEY      A(7)
#define DIAGONAL     S(0) /* the last key that the strip's first query sees */
#define BLOCK        S(1) /* the address of the block of K or V that is being read */
#define SPARE        S(2)
#define END_WHOLE    S(3) /* of the blocks that need no padding */
#define START_KEY    S(4)

#define LOCAL_ADDRESS(operand) op_local((operand) * sizeof(uint64_t))
#define LOCAL_VERDICT          LOCAL_ADDRESS(FLASH_OPERANDS)

struct options {
    uint16_t type[FLASH_OPERANDS];
    uint8_t causal, capped;
    uint16_t side; /* the queries of a strip, and the width of a tile along a head */
};

struct arguments {
    struct op_grid grid;
    uint64_t queries, keys, head, columns, diagonal, scale, soft_cap;
    uint64_t whole_mask; /* rounds a number of keys down to those in blocks with no padding */
    struct batch_place place[FLASH_OPERANDS];
    struct coded_strides strides[FLASH_OPERANDS];
};

#define ARGUMENT(member) offsetof(struct arguments, member)

/* What the loop carries: three columns, and then two tiles, or three, for each of the output. */
enum {
    REFERENCE, /* weights are exp(score - reference) */
    TOTAL,
    TOTAL_ERROR,
    MEANS
};
enum {
    MEAN,
    MEAN_ERROR,
    UNBOUNDED /* the sum of the infinities and NaNs that are seen, in careful code */
};

struct strip {
    struct pto_builder *b;
    struct options options;
    unsigned side, tiles; /* `side` is the options' */
    bool careful;
    bool whole; /* the block has all its keys, and the head sizes fill their tiles */
    pto_tile state[MEANS + (UNBOUNDED + 1) * TILES];
};

static bool has(const struct strip *strip, unsigned operand)
{
    return strip->options.type[operand] != PTO_DTYPE_NONE;
}

static pto_tile *mean_of(struct strip *strip, unsigned tile)
{
    return &strip->state[MEANS + tile * (UNBOUNDED + strip->careful)];
}

static struct op_window padded(const struct strip *strip, unsigned columns)
{
    return (struct op_window){strip->side, columns, PADDED_ROWS};
}

static pto_tile constant(struct pto_builder *b, struct op_window window, float value)
{
    return op_splat(b, PTO_FP32, window, pto_fp32(value));
}

static pto_scalar scalar_at(struct pto_builder *b, size_t argument)
{
    op_fetch(b, TEMPORARY(0), argument);
    return pto_reg(TEMPORARY(0));
}

/* The address of an operand's column in the piece. It leaves the stride in TEMPORARY(1). */
static pto_scalar address_of(const struct strip *strip, unsigned operand, pto_scalar column)
{
    struct pto_builder *b = strip->b;

    pto_scalar_load(b, TEMPORARY(0), PTO_U64, LOCAL_ADDRESS(operand));
    pto_madd(b, TEMPORARY(0), column, pto_imm(pto_type_block_bytes(strip->options.type[operand])),
             pto_reg(TEMPORARY(0)));
    op_fetch(b, TEMPORARY(1), ARGUMENT(strides[operand].row[CODES]));
    return pto_reg(TEMPORARY(0));
}

/* A tile of an operand that has a row for each query. */
static pto_tile load_by_query(const struct strip *strip, unsigned operand, pto_scalar column,
                              unsigned columns, enum pto_gpr valid_columns, float fill)
{
    struct pto_builder *b = strip->b;
    struct op_window valid = {strip->side, columns, VALID_ROWS, valid_columns};
    pto_tile tile = op_load(b, strip->options.type[operand], valid,
                            address_of(strip, operand, column), pto_reg(TEMPORARY(1)));

    return matrix_pad(b, op_convert(b, tile, PTO_FP32), valid, padded(strip, columns),
                      pto_fp32(fill));
}

static void seek_block(const struct strip *strip, unsigned operand)
{
    pto_scalar address = address_of(strip, operand, pto_imm(0));

    pto_madd(strip->b, BLOCK, pto_reg(FIRST_KEY), pto_reg(TEMPORARY(1)), address);
}

/* A tile of the block of K or V. */
static pto_tile load_by_key(const struct strip *strip, unsigned operand, pto_scalar column,
                            enum pto_gpr valid_columns)
{
    struct pto_builder *b = strip->b;
    unsigned type = strip->options.type[operand];
    struct op_window whole = {KEYS, strip->side},
                     valid = {KEYS, strip->side, VALID_KEYS, valid_columns};
    struct cursor at = {b,
                        {{type, PTO_DTYPE_NONE, PTO_DTYPE_NONE}},
                        ARGUMENT(strides[operand]),
                        BLOCK,
                        0,
                        column,
                        {KEYS, strip->side, strip->whole ? PTO_GPR_ZERO : VALID_KEYS}};
    pto_tile tile;

    valid = strip->whole ? whole : valid;
    if (format_of(type)) {
        tile = coded_load_values(&at);
    } else {
        pto_madd(b, TEMPORARY(0), column, pto_imm(pto_type_block_bytes(type)), pto_reg(BLOCK));
        op_fetch(b, TEMPORARY(1), ARGUMENT(strides[operand].row[CODES]));
        tile = op_load(b, type, valid, pto_reg(TEMPORARY(0)), pto_reg(TEMPORARY(1)));
    }
    return matrix_pad(b, tile, valid, whole, pto_imm(0));
}

static pto_tile score(const struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile scores = constant(b, padded(strip, KEYS), 0);

    seek_block(strip, FLASH_K);
    pto_set(b, COLUMN, pto_imm(0));
    op_fetch(b, SPARE, ARGUMENT(head));
    pto_while_begin(b, pto_reg(COLUMN), PTO_LT, pto_reg(SPARE), &scores, 1);
    pto_alu(b, PTO_ALU_SUB, VALID_WIDTH, pto_reg(SPARE), pto_reg(COLUMN));
    pto_alu(b, PTO_ALU_MIN, VALID_WIDTH, pto_reg(VALID_WIDTH), pto_imm(strip->side));

    pto_tile q = load_by_query(strip, FLASH_Q, pto_reg(COLUMN), strip->side, VALID_WIDTH, 0);
    pto_tile k = load_by_key(strip, FLASH_K, pto_reg(COLUMN), VALID_WIDTH);

    scores = pto_tmatmul_acc(b, scores, q, pto_ttrans(b, k));
    pto_add(b, COLUMN, pto_reg(COLUMN), pto_imm(strip->side));
    op_checkpoint(b, 4 * strip->side * strip->side * KEYS);
    pto_loop_end(b, &scores, 1);

    scores = pto_tmuls(b, scores, scalar_at(b, ARGUMENT(scale)));
    if (!strip->options.capped)
        return scores;
    scores = op_activate(b, PTO_FN_TANH, scores);
    return pto_tmuls(b, scores, scalar_at(b, ARGUMENT(soft_cap)));
}

/* Sets -infinity where a key is in the future. */
static pto_tile hide_future(const struct strip *strip, pto_tile tile)
{
    struct pto_builder *b = strip->b;

    /* TTRI takes a diagonal of 17 bits, and any beyond the tile means the same. */
    pto_alu(b, PTO_ALU_SUB, SPARE, pto_reg(DIAGONAL), pto_reg(FIRST_KEY));
    pto_alu(b, PTO_ALU_MAX, SPARE, pto_reg(SPARE), pto_imm(-(int64_t)strip->side));
    pto_if_begin(b, pto_reg(SPARE), PTO_LT, pto_imm(KEYS - 1), &tile, 1);
    op_with_window(b, PTO_FP32, padded(strip, KEYS));

    pto_tile past = pto_ttri(b, PTO_FP32, strip->side, KEYS, pto_reg(SPARE), false);

    tile = pto_tsels(b, pto_tcmps(b, past, PTO_NE, pto_fp32(0)), tile, pto_fp32(-INFINITY));
    pto_if_end(b, &tile, 1);
    return tile;
}

/* Sets -infinity for the keys in the future, and for those past the last. */
static pto_tile hide(const struct strip *strip, pto_tile tile)
{
    struct pto_builder *b = strip->b;
    struct op_window valid = {strip->side, KEYS, PADDED_ROWS, VALID_KEYS};

    if (!strip->whole)
        tile = matrix_pad(b, matrix_trim(b, tile, valid), valid, padded(strip, KEYS),
                          pto_fp32(-INFINITY));
    return strip->options.causal ? hide_future(strip, tile) : tile;
}

static pto_tile load_mask(const struct strip *strip)
{
    return load_by_query(strip, FLASH_MASK, pto_reg(FIRST_KEY), KEYS, VALID_KEYS, 0);
}

static pto_tile is_seen(struct pto_builder *b, pto_tile mask)
{
    return pto_tcmps(b, mask, PTO_NE, pto_fp32(-INFINITY));
}

static pto_tile add_mask(const struct strip *strip, pto_tile scores)
{
    struct pto_builder *b = strip->b;
    pto_tile mask = load_mask(strip), term = mask;

    if (has(strip, FLASH_SLOPES))
        term = pto_trowexpandmul(
            b, mask, load_by_query(strip, FLASH_SLOPES, pto_imm(0), 1, PTO_GPR_ZERO, 1));
    if (!strip->careful && term.id == mask.id)
        return pto_tadd(b, scores, term);
    scores = pto_tadd(b, scores, term);
    return pto_tsels(b, is_seen(b, mask), scores, pto_fp32(-INFINITY));
}

/* sum[0] += term, which includes the error that was in sum[1]. That takes the new error. */
static void add_compensated(struct pto_builder *b, pto_tile sum[2], pto_tile term)
{
    pto_tile next = pto_tadd(b, sum[0], term);

    sum[1] = pto_tsub(b, term, pto_tsub(b, next, sum[0]));
    sum[0] = next;
}

/*
 * Gives the block's weights as shares of the new total, and sets `share` to their sum. The
 * reference lags, so that each rounded decay is large, and soon outweighs the errors of the last.
 */
static pto_tile weigh(struct strip *strip, pto_tile scores, pto_tile *share)
{
    struct pto_builder *b = strip->b;
    pto_tile *state = strip->state, highest = pto_trowmax(b, scores);
    pto_tile passed = pto_tcmps(b, pto_tsub(b, highest, state[REFERENCE]), PTO_GT, pto_fp32(LAG));
    pto_tile reference = pto_tsel(b, passed, highest, state[REFERENCE]);
    pto_tile decay = pto_trowexpandexpdif(b, state[REFERENCE], reference);
    pto_tile weights = pto_trowexpandexpdif(b, scores, reference), sum = pto_trowsum(b, weights);

    state[REFERENCE] = reference;
    state[TOTAL] = pto_tmul(b, state[TOTAL], decay);
    add_compensated(b, &state[TOTAL], pto_tfma(b, state[TOTAL_ERROR], decay, sum));

    /* A total is 0 until a key is seen, and at least 1 from then on. */
    pto_tile inverse = pto_trecip(b, pto_tmaxs(b, state[TOTAL], pto_fp32(1)));

    *share = pto_tmul(b, sum, inverse);
    /* Means are kept at a quarter, so that the difference of two is finite. */
    return pto_trowexpandmul(b, weights, pto_tmuls(b, inverse, pto_fp32(0.25f)));
}

/* `infinity` in each column where a row sees it, or a NaN, in v; and elsewhere 0. */
static pto_tile find_infinity(const struct strip *strip, pto_tile seen, pto_tile v, float infinity)
{
    struct pto_builder *b = strip->b;
    pto_tile short_of = pto_tcmps(b, v, infinity > 0 ? PTO_LT : PTO_GT, pto_fp32(infinity));
    pto_tile zeros = constant(b, (struct op_window){KEYS, strip->side}, 0);
    pto_tile count = pto_tmatmul(b, seen, pto_tsels(b, short_of, zeros, pto_fp32(1)));

    return pto_tsels(b, pto_tcmps(b, count, PTO_EQ, pto_fp32(0)), count, pto_fp32(infinity));
}

/* Moves the infinities and NaNs of v to `unbounded`, for the rows that see them. */
static pto_tile set_aside(const struct strip *strip, pto_tile seen, pto_tile v, pto_tile *unbounded)
{
    struct pto_builder *b = strip->b;

    v = op_convert(b, v, PTO_FP32);

    pto_tile found = pto_tadd(b, *unbounded, find_infinity(strip, seen, v, INFINITY));

    *unbounded = pto_tadd(b, found, find_infinity(strip, seen, v, -INFINITY));
    return pto_tsels(b, pto_tcmps(b, pto_tabs(b, v), PTO_LT, pto_fp32(INFINITY)), v, pto_fp32(0));
}

static enum pto_gpr width_of(const struct strip *strip, unsigned tile)
{
    return tile + 1 == strip->tiles ? LAST_WIDTH : PTO_GPR_ZERO;
}

static void attend_block(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile scores = score(strip), share, seen = {0};

    scores = hide(strip, has(strip, FLASH_MASK) ? add_mask(strip, scores) : scores);
    if (strip->careful)
        seen = pto_tsels(b, pto_tcmps(b, scores, PTO_EQ, pto_fp32(-INFINITY)),
                         constant(b, padded(strip, KEYS), 0), pto_fp32(1));

    pto_tile weights = weigh(strip, scores, &share);

    seek_block(strip, FLASH_V);
    for (unsigned i = 0; i < strip->tiles; i++) {
        pto_tile *mean = mean_of(strip, i);
        pto_tile v =
            load_by_key(strip, FLASH_V, pto_imm((int64_t)i * strip->side), width_of(strip, i));

        if (strip->careful)
            v = set_aside(strip, seen, v, &mean[UNBOUNDED]);

        pto_tile term = pto_tsub(b, mean[MEAN_ERROR], pto_trowexpandmul(b, mean[MEAN], share));

        add_compensated(b, mean, pto_tmatmul_acc(b, term, weights, v));
    }
}

/* A sink is a first key, whose value is 0. The floor keeps -infinity from giving NaNs. */
static void start(struct strip *strip, unsigned count)
{
    struct pto_builder *b = strip->b;
    pto_tile *state = strip->state;
    pto_tile sink = has(strip, FLASH_SINKS)
                        ? load_by_query(strip, FLASH_SINKS, pto_imm(0), 1, PTO_GPR_ZERO, 0)
                        : constant(b, padded(strip, 1), -INFINITY);

    state[REFERENCE] = pto_tmaxs(b, sink, pto_fp32(-FLT_MAX));
    state[TOTAL] = pto_trowexpandexpdif(b, sink, state[REFERENCE]);
    for (unsigned i = TOTAL_ERROR; i < count; i++)
        state[i] = constant(b, padded(strip, i < MEANS ? 1 : strip->side), 0);
}

/* Leaves a verdict of 0 if the result is finite. */
static void store(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile taint = pto_tsub(b, strip->state[TOTAL], strip->state[TOTAL]);
    pto_tile verdict = matrix_trim(b, taint, (struct op_window){strip->side, 1, VALID_ROWS});

    for (unsigned i = 0; i < strip->tiles; i++) {
        const pto_tile *mean = mean_of(strip, i);
        pto_tile out = pto_tmuls(b, pto_tadd(b, mean[MEAN], mean[MEAN_ERROR]), pto_fp32(4));

        if (strip->careful)
            out = pto_trowexpandadd(b, pto_tadd(b, out, mean[UNBOUNDED]), taint);
        out = matrix_trim(
            b, out, (struct op_window){strip->side, strip->side, VALID_ROWS, width_of(strip, i)});
        if (!strip->careful)
            verdict = pto_tadd(b, verdict, pto_trowsum(b, pto_tsub(b, out, out)));
        out = op_convert(b, out, strip->options.type[FLASH_OUT]);
        pto_tstore(b, out, address_of(strip, FLASH_OUT, pto_imm((int64_t)i * strip->side)),
                   pto_reg(TEMPORARY(1)));
    }
    if (!strip->careful)
        pto_tstore(b, pto_tcolsum(b, verdict), LOCAL_VERDICT, pto_imm(0));
}

/* Sets SPARE to 0 if the mask hides all the block's keys from all the strip's queries. */
static void look_at_mask(const struct strip *strip, enum pto_gpr first_key)
{
    struct pto_builder *b = strip->b;
    const unsigned type = strip->options.type[FLASH_MASK];
    const enum pto_dtype bits = op_carrier(pto_type_block_bytes(type));
    const uint32_t hidden = type == PTO_FP32 ? 0xff800000 : type == PTO_BF16 ? 0xff80 : 0xfc00;
    const struct op_window window = {strip->side, KEYS, VALID_ROWS, VALID_KEYS};

    pto_alu(b, PTO_ALU_SUB, VALID_KEYS, pto_reg(END_KEY), pto_reg(first_key));
    pto_alu(b, PTO_ALU_MIN, VALID_KEYS, pto_reg(VALID_KEYS), pto_imm(KEYS));

    pto_tile mask = op_load(b, bits, window, address_of(strip, FLASH_MASK, pto_reg(first_key)),
                            pto_reg(TEMPORARY(1)));

    mask = pto_trowmax(b, pto_tcolmax(b, pto_txors(b, mask, pto_imm(hidden))));
    pto_tstore(b, mask, LOCAL_VERDICT, pto_imm(0));
    pto_scalar_load(b, SPARE, bits, LOCAL_VERDICT);
    op_checkpoint(b, OP_ELEMENT_COST * strip->side * KEYS);
}

/*
 * Leaves out the first and the last blocks, as far as the mask hides them wholly. One in between
 * stays, since it rounds the compensated sums anew, as it must for a query that has other company.
 */
static void skip_hidden_blocks(const struct strip *strip)
{
    struct pto_builder *b = strip->b;

    pto_set(b, BLOCK, pto_imm(0));
    pto_while_begin(b, pto_reg(END_KEY), PTO_GT, pto_imm(0), NULL, 0);
    pto_alu(b, PTO_ALU_AND, BLOCK, pto_reg_plus(END_KEY, -1), pto_imm(-KEYS));
    look_at_mask(strip, BLOCK);
    pto_break_if(b, pto_reg(SPARE), PTO_NE, pto_imm(0));
    pto_set(b, END_KEY, pto_reg(BLOCK));
    pto_loop_end(b, NULL, 0);

    pto_while_begin(b, pto_reg(START_KEY), PTO_LT, pto_reg(BLOCK), NULL, 0);
    look_at_mask(strip, START_KEY);
    pto_break_if(b, pto_reg(SPARE), PTO_NE, pto_imm(0));
    pto_add(b, START_KEY, pto_reg(START_KEY), pto_imm(KEYS));
    pto_loop_end(b, NULL, 0);
}

static void attend_blocks(struct strip *strip, unsigned count, bool whole)
{
    struct pto_builder *b = strip->b;

    strip->whole = whole;
    pto_while_begin(b, pto_reg(FIRST_KEY), PTO_LT, pto_reg(whole ? END_WHOLE : END_KEY),
                    strip->state, count);
    pto_alu(b, PTO_ALU_SUB, VALID_KEYS, pto_reg(END_KEY), pto_reg(FIRST_KEY));
    pto_alu(b, PTO_ALU_MIN, VALID_KEYS, pto_reg(VALID_KEYS), pto_imm(KEYS));
    attend_block(strip);
    pto_add(b, FIRST_KEY, pto_reg(FIRST_KEY), pto_imm(KEYS));
    pto_loop_end(b, strip->state, count);
}

static void attend(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    unsigned count = mean_of(strip, strip->tiles) - strip->state;

    /* Only the output is ever narrowed, so the columns before it can do with less room. */
    op_use_tiles(b, strip->side * KEY_COLUMN_BYTES / 2, PTO_ALL_PES);
    start(strip, count);
    pto_set(b, FIRST_KEY, pto_reg(START_KEY));
    if (!strip->careful) {
        pto_alu(b, PTO_ALU_AND, END_WHOLE, pto_reg(END_KEY), scalar_at(b, ARGUMENT(whole_mask)));
        attend_blocks(strip, count, true);
    }
    attend_blocks(strip, count, false);
    op_use_tiles(b, strip->side * KEY_COLUMN_BYTES, PTO_ALL_PES);
    store(strip);
}

static void locate(const struct strip *strip)
{
    struct pto_builder *b = strip->b;

    op_coordinates(b, ARGUMENT(grid), PTO_RANK_MAX);
    op_extent(b, VALID_ROWS, ARGUMENT(queries), ROW_PIECE, pto_imm(strip->side));
    matrix_round_up(b, PADDED_ROWS, VALID_ROWS);
    op_fetch(b, LAST_WIDTH, ARGUMENT(columns));
    for (unsigned i = 0; i < FLASH_OPERANDS; i++) {
        if (has(strip, i)) {
            batch_locate(b, SPARE, ARGUMENT(place[i]));
            pto_scalar_store(b, PTO_U64, pto_reg(SPARE), LOCAL_ADDRESS(i));
        }
    }
    op_fetch(b, END_KEY, ARGUMENT(keys));
    if (!strip->options.causal)
        return;
    pto_madd(b, DIAGONAL, pto_reg(ROW_PIECE), pto_imm(strip->side),
             scalar_at(b, ARGUMENT(diagonal)));
    pto_add(b, SPARE, pto_reg(DIAGONAL), pto_reg(VALID_ROWS));
    pto_alu(b, PTO_ALU_MIN, END_KEY, pto_reg(END_KEY), pto_reg(SPARE));
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    struct strip strip = {b, .tiles = variant->shape + 1};

    memcpy(&strip.options, variant->option, sizeof(strip.options));
    strip.side = strip.options.side;
    op_use_tiles(b, strip.side * KEY_COLUMN_BYTES / 2, PTO_ALL_PES);
    locate(&strip);
    pto_set(b, START_KEY, pto_imm(0));
    if (has(&strip, FLASH_MASK))
        skip_hidden_blocks(&strip);
    attend(&strip);
    pto_scalar_load(b, SPARE, PTO_U32, LOCAL_VERDICT);
    pto_if_begin(b, pto_reg(SPARE), PTO_NE, pto_imm(0), NULL, 0);
    strip.careful = true;
    attend(&strip);
    pto_if_end(b, NULL, 0);
}

/* For `pieces` runs of `columns` columns of the output, from `first`. */
static int add_stage(struct op_call *call, const struct flash *flash, unsigned side, uint64_t first,
                     uint64_t pieces, uint64_t columns)
{
    const struct op_view *out = &flash->view[FLASH_OUT], *k = &flash->view[FLASH_K];
    const unsigned tiles = op_divide_up(columns, side);
    struct options options = {
        .causal = flash->causal, .capped = flash->soft_cap != 0, .side = side};
    struct arguments arguments = {
        {{out->shape[0], out->shape[1], pieces, op_divide_up(out->shape[MATRIX_ROWS], side)}},
        .queries = out->shape[MATRIX_ROWS],
        .keys = k->shape[MATRIX_ROWS],
        .head = k->shape[MATRIX_COLUMNS],
        .columns = (columns - 1) % side + 1,
        .whole_mask = (k->shape[MATRIX_COLUMNS] | columns) % side ? 0 : -(uint64_t)KEYS,
        .diagonal = flash->diagonal,
        .scale = pto_fp32(flash->scale / (flash->soft_cap ?: 1)).offset,
        .soft_cap = pto_fp32(flash->soft_cap).offset,
    };
    struct op_stage stage = {
        {build, tiles - 1, TILES}, .arguments = &arguments, .size = sizeof(arguments)};

    for (unsigned i = 0; i < FLASH_OPERANDS; i++) {
        const struct op_view *view = &flash->view[i];
        uint64_t down = i == FLASH_K || i == FLASH_V ? 0 : view->stride[MATRIX_ROWS];
        uint64_t across = i == FLASH_OUT || i == FLASH_V ? view->stride[MATRIX_COLUMNS] : 0;
        unsigned block = MAX(pto_type_block_elements(view->type), 1);

        options.type[i] = view->name ? view->type : PTO_DTYPE_NONE;
        arguments.place[i] = batch_place_of(view, out, (int64_t)(across * (columns / block)),
                                            (int64_t)(down * side));
        arguments.place[i].place.address += across * (first / block);
        arguments.strides[i] = coded_strides_of(&(struct coded){{*view}});
    }
    memcpy(stage.variant.option, &options, sizeof(options));
    stage.pieces = columns ? op_grid_pieces(&arguments.grid, PTO_RANK_MAX) : 0;
    stage.cost = 2 * (MIN(arguments.queries, side) + OP_ELEMENT_COST) * (arguments.keys + KEYS) *
                 (arguments.head + columns);
    return op_add_stage(call, &stage);
}

int flash_add_stages(struct op_call *call, const struct flash *flash)
{
    const uint64_t columns = flash->view[FLASH_OUT].shape[MATRIX_COLUMNS];
    /* A quantised block needs the width of a full tile. */
    const bool has_blocks =
        format_of(flash->view[FLASH_K].type) || format_of(flash->view[FLASH_V].type);
    const unsigned side =
        op_tile_bytes(call, PTO_PES, has_blocks ? OP_TILE_BYTES : KEY_COLUMN_BYTES) /
        KEY_COLUMN_BYTES;
    const uint64_t most = (uint64_t)TILES * side, rest = columns % most;

    return add_stage(call, flash, side, 0, columns / most, most)
               ?: add_stage(call, flash, side, columns - rest, 1, rest);
}
