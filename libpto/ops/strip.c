/* SPDX-License-Identifier: MIT */
#include "libpto/ops/strip.h"

#include <string.h>

#define DIMENSIONS 3 /* of the grid; the last counts strips */
#define ROWS       (DIMENSIONS - 1)

#define POINTER       A(0)
#define STRIDE        A(1)
#define PARTS         A(2)
#define COLUMNS       A(3)
#define END           A(4) /* the column at which the innermost loop stops */
#define VALID_ROWS    A(5)
#define COLUMN        A(6)
#define VALID_COLUMNS A(7)
#define ADDRESS(n)    S(n)

#define FAN       16 /* the most FP32 numbers that a long row's sum adds one after another */
#define TILE_COST (1 << 16)

/* The bytes of a tile's row. A row of the tensor that fits the first takes a single tile. */
static const unsigned widths[] = {128, 1024};

struct options {
    void (*emit)(struct strip *strip);
    uint32_t detail;
    uint8_t type, operand_type[STRIP_OPERANDS];
};

struct arguments {
    struct op_grid grid;
    uint64_t rows, columns, length, scalar;
    struct op_place place[STRIP_OPERANDS];
    int64_t stride[STRIP_OPERANDS];
};

#define ARGUMENT(member) offsetof(struct arguments, member)

static struct op_window window_of(unsigned type, unsigned shape)
{
    return (struct op_window){OP_TILE_BYTES / widths[shape],
                              widths[shape] / pto_type_block_bytes(type), VALID_ROWS,
                              VALID_COLUMNS};
}

static bool is_single_tile(const struct strip *strip)
{
    return strip->window.rows == OP_TILE_BYTES / widths[0];
}

static struct op_window column_window(const struct strip *strip)
{
    return (struct op_window){strip->window.rows, 1, VALID_ROWS};
}

static void point_at(const struct strip *strip, unsigned operand, enum pto_gpr column)
{
    pto_madd(strip->b, POINTER, pto_reg(column),
             pto_imm(pto_type_block_bytes(strip->operand_type[operand])),
             pto_reg(ADDRESS(operand)));
    op_fetch(strip->b, STRIDE, ARGUMENT(stride[operand]));
}

static pto_tile load(const struct strip *strip, unsigned operand, enum pto_gpr column,
                     struct op_window window)
{
    point_at(strip, operand, column);
    return op_convert(
        strip->b,
        op_load(strip->b, strip->operand_type[operand], window, pto_reg(POINTER), pto_reg(STRIDE)),
        strip->type);
}

static void store(const struct strip *strip, enum pto_gpr column, pto_tile tile)
{
    tile = op_convert(strip->b, tile, strip->operand_type[STRIP_OUT]);
    point_at(strip, STRIP_OUT, column);
    pto_tstore(strip->b, tile, pto_reg(POINTER), pto_reg(STRIDE));
}

pto_tile strip_load(const struct strip *strip, unsigned operand)
{
    return load(strip, operand, COLUMN, strip->window);
}

void strip_store(const struct strip *strip, pto_tile tile)
{
    store(strip, COLUMN, tile);
}

pto_tile strip_load_column(const struct strip *strip, unsigned operand)
{
    return load(strip, operand, PTO_GPR_ZERO, column_window(strip));
}

void strip_store_column(const struct strip *strip, pto_tile column)
{
    store(strip, PTO_GPR_ZERO, column);
}

pto_tile strip_column_of(const struct strip *strip, enum pto_dtype dtype, pto_scalar value)
{
    return op_splat(strip->b, dtype, column_window(strip), value);
}

/* Begins a loop over the tiles from COLUMN to `end`. */
static void begin_tiles(const struct strip *strip, enum pto_gpr end, pto_tile *carried)
{
    struct pto_builder *b = strip->b;

    pto_while_begin(b, pto_reg(COLUMN), PTO_LT, pto_reg(end), carried, carried != NULL);
    if (!is_single_tile(strip))
        op_checkpoint(b, TILE_COST);
    pto_alu(b, PTO_ALU_SUB, VALID_COLUMNS, pto_reg(end), pto_reg(COLUMN));
    pto_alu(b, PTO_ALU_MIN, VALID_COLUMNS, pto_reg(VALID_COLUMNS), pto_imm(strip->window.columns));
}

static void end_tiles(const struct strip *strip, pto_tile *carried)
{
    pto_add(strip->b, COLUMN, pto_reg(COLUMN), pto_imm(strip->window.columns));
    pto_loop_end(strip->b, carried, carried != NULL);
}

pto_tile strip_fold(const struct strip *strip, const char *how, pto_tile start, strip_term *term)
{
    char along_rows[16], across_tiles[16];

    snprintf(along_rows, sizeof(along_rows), "TROW%s", how);
    snprintf(across_tiles, sizeof(across_tiles), "T%s", strcmp(how, "SUM") ? how : "ADD");
    pto_set(strip->b, COLUMN, pto_imm(0));
    begin_tiles(strip, COLUMNS, &start);

    pto_tile tile = term(strip);
    const pto_tile both[] = {start, pto_operation(strip->b, along_rows, &tile, 1, NULL, 0)};

    start = pto_operation(strip->b, across_tiles, both, 2, NULL, 0);
    end_tiles(strip, &start);
    return start;
}

/* Sums each FAN adjacent elements of a tile with no gaps, which memory gives its new shape. */
static pto_tile sum_by_fan(struct pto_builder *b, pto_tile tile, struct op_window sums)
{
    pto_tstore(b, tile, op_local(0), pto_imm((int64_t)sizeof(float) * pto_tile_columns(b, tile)));
    return pto_trowsum(b, op_load(b, PTO_FP32, sums, op_local(0), pto_imm(sizeof(float) * FAN)));
}

/* FAN tiles add up element by element, their FAN * FAN columns in two rounds, and those in FP64. */
pto_tile strip_sum(const struct strip *strip, strip_term *term)
{
    struct pto_builder *b = strip->b;
    struct op_window whole = {strip->window.rows, strip->window.columns, VALID_ROWS};

    if (is_single_tile(strip))
        return pto_tcvt(
            b, strip_fold(strip, "SUM", strip_column_of(strip, PTO_FP32, pto_imm(0)), term),
            PTO_FP64);

    pto_tile total = strip_column_of(strip, PTO_FP64, pto_imm(0));

    pto_set(b, COLUMN, pto_imm(0));
    pto_mul(b, PARTS, pto_reg(VALID_ROWS), pto_imm(FAN));
    pto_while_begin(b, pto_reg(COLUMN), PTO_LT, pto_reg(COLUMNS), &total, 1);
    pto_alu(b, PTO_ALU_MIN, END, pto_reg_plus(COLUMN, (int64_t)FAN * whole.columns),
            pto_reg(COLUMNS));

    pto_tile sums = op_splat(b, PTO_FP32, whole, pto_imm(0));

    begin_tiles(strip, END, &sums);
    sums = pto_tpartadd(b, sums, term(strip));
    end_tiles(strip, &sums);
    sums = sum_by_fan(b, sums, (struct op_window){whole.rows * FAN, FAN, PARTS});
    sums = sum_by_fan(b, sums, (struct op_window){whole.rows, FAN, VALID_ROWS});
    total = pto_tadd(b, total, pto_tcvt(b, sums, PTO_FP64));
    pto_loop_end(b, &total, 1);
    return total;
}

void strip_write(const struct strip *strip, strip_term *term)
{
    pto_set(strip->b, COLUMN, pto_imm(0));
    begin_tiles(strip, COLUMNS, NULL);
    strip_store(strip, term(strip));
    end_tiles(strip, NULL);
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    struct options options;

    memcpy(&options, variant->option, sizeof(options));

    struct strip strip = {b, options.detail, options.type, window_of(options.type, variant->shape)};

    memcpy(strip.operand_type, options.operand_type, sizeof(strip.operand_type));
    op_coordinates(b, ARGUMENT(grid), DIMENSIONS);
    op_extent(b, VALID_ROWS, ARGUMENT(rows), A(ROWS), pto_imm(strip.window.rows));
    for (unsigned i = 0; i < STRIP_OPERANDS; i++)
        if (strip_has(&strip, i))
            op_locate(b, ADDRESS(i), ARGUMENT(place[i]), DIMENSIONS);
    op_fetch(b, COLUMNS, ARGUMENT(columns));
    op_fetch(b, STRIP_LENGTH, ARGUMENT(length));
    op_fetch(b, STRIP_SCALAR, ARGUMENT(scalar));
    options.emit(&strip);
}

/* A strip runs along the longest of the outer dimensions. */
static int add_stage(struct op_call *call, const struct strip_plan *plan)
{
    const uint64_t *shape = plan->view[STRIP_X].shape;
    struct arguments arguments = {.columns = shape[OP_ROW],
                                  .length = pto_fp64((double)shape[OP_ROW]).offset,
                                  .scalar = plan->scalar};
    struct op_stage stage = {{build, .shapes = 2}, .arguments = &arguments, sizeof(arguments)};
    unsigned order[DIMENSIONS] = {0, 1, 2}, longest = shape[0] > shape[1] ? 0 : 1;
    struct options options;

    if (shape[longest] > shape[ROWS]) {
        order[longest] = ROWS;
        order[ROWS] = longest;
    }
    stage.variant.shape = arguments.columns > window_of(plan->type, 0).columns;
    arguments.rows = shape[order[ROWS]];
    memset(&options, 0, sizeof(options));
    options.emit = plan->emit;
    options.detail = plan->detail;
    options.type = plan->type;

    unsigned rows = window_of(plan->type, stage.variant.shape).rows;

    for (unsigned d = 0; d < DIMENSIONS; d++)
        arguments.grid.count[d] = op_divide_up(shape[order[d]], d == ROWS ? rows : 1);
    for (unsigned i = 0; i < STRIP_OPERANDS; i++) {
        const struct op_view *view = &plan->view[i];

        options.operand_type[i] = view->name ? view->type : PTO_DTYPE_NONE;
        arguments.place[i].address = view->address;
        for (unsigned d = 0; d < DIMENSIONS; d++)
            arguments.place[i].step[d] =
                (int64_t)((uint64_t)view->stride[order[d]] * (d == ROWS ? rows : 1));
        arguments.stride[i] = view->stride[order[ROWS]];
    }
    memcpy(stage.variant.option, &options, sizeof(options));
    stage.pieces = op_grid_pieces(&arguments.grid, DIMENSIONS);
    stage.cost = MIN(rows, arguments.rows) * arguments.columns * plan->operations * OP_ELEMENT_COST;
    return op_add_stage(call, &stage);
}

/* Rows with gaps go through working memory. */
int strip_add_stage(struct op_call *call, const struct strip_plan *plan)
{
    const struct op_view *out = &plan->view[STRIP_OUT];
    struct strip_plan dense = *plan;
    int error = 0;

    if (!op_elements(out))
        return 0;
    for (unsigned i = STRIP_X; i < STRIP_OPERANDS && !error; i++)
        if (!(plan->narrow & 1u << i))
            error = op_pack(call, &dense.view[i], dense.view[i].type);
    if (error || op_has_dense_rows(out))
        return error ?: add_stage(call, &dense);
    return op_scratch_view(call, out->type, out->shape, &dense.view[STRIP_OUT])
               ?: add_stage(call, &dense)
               ?: op_copy(call, out, &dense.view[STRIP_OUT]);
}
