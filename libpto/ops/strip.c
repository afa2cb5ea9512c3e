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

/* Shape 0 is one narrow tile, and the next are that many wide ones. The last loops over them. */
#define NARROW_BYTES 128U
#define WIDE_BYTES   1024U
#define LONG_SHAPE   (STRIP_TILES + 1)

struct options {
    void (*emit)(struct strip *strip);
    uint32_t detail, tile_bytes;
    uint8_t type, operand_type[STRIP_OPERANDS];
};

struct arguments {
    struct op_grid grid;
    uint64_t rows, columns, length, scalar;
    struct op_place place[STRIP_OPERANDS];
    int64_t stride[STRIP_OPERANDS];
};

#define ARGUMENT(member) offsetof(struct arguments, member)

static struct op_window window_of(const struct options *options, unsigned shape)
{
    unsigned width = shape ? WIDE_BYTES : NARROW_BYTES;

    return (struct op_window){options->tile_bytes / width,
                              width / pto_type_block_bytes(options->type), VALID_ROWS,
                              VALID_COLUMNS};
}

static unsigned shape_for(const struct options *options, uint64_t columns)
{
    if (!columns)
        return LONG_SHAPE;
    if (columns <= window_of(options, 0).columns)
        return 0;
    return MIN(op_divide_up(columns, window_of(options, 1).columns), LONG_SHAPE);
}

static struct op_window column_window(struct strip *strip)
{
    return (struct op_window){strip->window.rows, 1, VALID_ROWS};
}

/* Gives the address of a column of an operand, and puts its stride in STRIDE. */
static pto_scalar point_at(struct strip *strip, unsigned operand, pto_scalar column)
{
    int64_t bytes = pto_type_block_bytes(strip->operand_type[operand]);

    op_fetch(strip->b, STRIDE, ARGUMENT(stride[operand]));
    if (column.gpr == PTO_GPR_ZERO)
        return pto_reg_plus(ADDRESS(operand), column.offset * bytes);
    pto_madd(strip->b, POINTER, column, pto_imm(bytes), pto_reg(ADDRESS(operand)));
    return pto_reg(POINTER);
}

static pto_scalar current_column(const struct strip *strip)
{
    return strip->tiles ? pto_imm((int64_t)strip->current * strip->window.columns)
                        : pto_reg(COLUMN);
}

static pto_tile load(struct strip *strip, unsigned operand, pto_scalar column,
                     struct op_window window)
{
    pto_scalar address = point_at(strip, operand, column);

    return op_convert(
        strip->b, op_load(strip->b, strip->operand_type[operand], window, address, pto_reg(STRIDE)),
        strip->type);
}

static void store(struct strip *strip, pto_scalar column, pto_tile tile)
{
    tile = op_convert(strip->b, tile, strip->operand_type[STRIP_OUT]);
    pto_tstore(strip->b, tile, point_at(strip, STRIP_OUT, column), pto_reg(STRIDE));
}

pto_tile strip_load(struct strip *strip, unsigned operand)
{
    return load(strip, operand, current_column(strip), strip->window);
}

void strip_store(struct strip *strip, pto_tile tile)
{
    store(strip, current_column(strip), tile);
}

pto_tile strip_load_column(struct strip *strip, unsigned operand)
{
    return load(strip, operand, pto_imm(0), column_window(strip));
}

void strip_store_column(struct strip *strip, pto_tile column)
{
    store(strip, pto_imm(0), column);
}

pto_tile strip_column_of(struct strip *strip, enum pto_dtype dtype, pto_scalar value)
{
    return op_splat(strip->b, dtype, column_window(strip), value);
}

/* Begins a pass over the tiles from COLUMN to `end`. In a long row it is a loop. */
static void begin_tiles(struct strip *strip, enum pto_gpr end, pto_tile *carried)
{
    struct pto_builder *b = strip->b;

    if (strip->tiles) {
        strip->window.valid_columns = strip->tiles == 1 ? VALID_COLUMNS : PTO_GPR_ZERO;
        return;
    }
    pto_while_begin(b, pto_reg(COLUMN), PTO_LT, pto_reg(end), carried, carried != NULL);
    op_checkpoint(b, TILE_COST);
    pto_alu(b, PTO_ALU_SUB, VALID_COLUMNS, pto_reg(end), pto_reg(COLUMN));
    pto_alu(b, PTO_ALU_MIN, VALID_COLUMNS, pto_reg(VALID_COLUMNS), pto_imm(strip->window.columns));
}

/* Whether the pass needs its code again, for another tile. Of those, only the last is ragged. */
static bool next_tile(struct strip *strip, pto_tile *carried)
{
    if (!strip->tiles) {
        pto_add(strip->b, COLUMN, pto_reg(COLUMN), pto_imm(strip->window.columns));
        pto_loop_end(strip->b, carried, carried != NULL);
        return false;
    }
    strip->current = (strip->current + 1) % strip->tiles;
    if (strip->current == strip->tiles - 1)
        strip->window.valid_columns = VALID_COLUMNS;
    return strip->current;
}

static void rewind_columns(struct strip *strip)
{
    if (!strip->tiles)
        pto_set(strip->b, COLUMN, pto_imm(0));
}

pto_tile strip_fold(struct strip *strip, const char *how, pto_tile start, strip_term *term)
{
    char along_rows[16], across_tiles[16];

    snprintf(along_rows, sizeof(along_rows), "TROW%s", how);
    snprintf(across_tiles, sizeof(across_tiles), "T%s",
             !strcmp(how, "SUM")    ? "ADD"
             : !strcmp(how, "PROD") ? "MUL"
                                    : how);
    rewind_columns(strip);
    begin_tiles(strip, COLUMNS, &start);
    do {
        pto_tile tile = term(strip);
        const pto_tile both[] = {start, pto_operation(strip->b, along_rows, &tile, 1, NULL, 0)};

        start = pto_operation(strip->b, across_tiles, both, 2, NULL, 0);
    } while (next_tile(strip, &start));
    return start;
}

/* Sums each FAN adjacent elements of a tile with no gaps, which memory gives its new shape. */
static pto_tile sum_by_fan(struct pto_builder *b, pto_tile tile, struct op_window sums)
{
    pto_tstore(b, tile, op_local(0), pto_imm((int64_t)sizeof(float) * pto_tile_columns(b, tile)));
    return pto_trowsum(b, op_load(b, PTO_FP32, sums, op_local(0), pto_imm(sizeof(float) * FAN)));
}

/* At most FAN tiles add up element by element, and their FAN * FAN columns in two rounds. */
static pto_tile sum_tiles(struct strip *strip, enum pto_gpr end, strip_term *term)
{
    struct pto_builder *b = strip->b;
    struct op_window whole = {strip->window.rows, strip->window.columns, VALID_ROWS};
    pto_tile sums = strip->tiles > 1 ? (pto_tile){0} : op_splat(b, PTO_FP32, whole, pto_imm(0));

    begin_tiles(strip, end, &sums);
    do {
        pto_tile tile = term(strip);

        sums = sums.id ? pto_tpartadd(b, sums, tile) : tile;
    } while (next_tile(strip, &sums));
    sums = sum_by_fan(b, sums, (struct op_window){whole.rows * FAN, FAN, PARTS});
    return sum_by_fan(b, sums, (struct op_window){whole.rows, FAN, VALID_ROWS});
}

/* A long row adds such sums in FP64. */
pto_tile strip_sum(struct strip *strip, strip_term *term)
{
    struct pto_builder *b = strip->b;

    if (strip->window.columns * sizeof(float) == NARROW_BYTES)
        return pto_tcvt(b, pto_trowsum(b, term(strip)), PTO_FP64);
    pto_mul(b, PARTS, pto_reg(VALID_ROWS), pto_imm(FAN));
    if (strip->tiles)
        return pto_tcvt(b, sum_tiles(strip, COLUMNS, term), PTO_FP64);

    pto_tile total = strip_column_of(strip, PTO_FP64, pto_imm(0));

    rewind_columns(strip);
    pto_while_begin(b, pto_reg(COLUMN), PTO_LT, pto_reg(COLUMNS), &total, 1);
    pto_alu(b, PTO_ALU_MIN, END, pto_reg_plus(COLUMN, (int64_t)FAN * strip->window.columns),
            pto_reg(COLUMNS));
    total = pto_tadd(b, total, pto_tcvt(b, sum_tiles(strip, END, term), PTO_FP64));
    pto_loop_end(b, &total, 1);
    return total;
}

void strip_write(struct strip *strip, strip_term *term)
{
    rewind_columns(strip);
    begin_tiles(strip, COLUMNS, NULL);
    do
        strip_store(strip, term(strip));
    while (next_tile(strip, NULL));
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    struct options options;

    memcpy(&options, variant->option, sizeof(options));

    struct strip strip = {b, options.detail, options.type, window_of(&options, variant->shape),
                          .tiles = variant->shape == LONG_SHAPE ? 0 : MAX(variant->shape, 1)};

    memcpy(strip.operand_type, options.operand_type, sizeof(strip.operand_type));
    /* Half the room, so that a column of FP64 is no larger than the other tiles. */
    op_use_tiles(b, options.tile_bytes / 2, PTO_PE(0));
    op_coordinates(b, ARGUMENT(grid), DIMENSIONS);
    op_extent(b, VALID_ROWS, ARGUMENT(rows), A(ROWS), pto_imm(strip.window.rows));
    for (unsigned i = 0; i < STRIP_OPERANDS; i++)
        if (strip_has(&strip, i))
            op_locate(b, ADDRESS(i), ARGUMENT(place[i]), DIMENSIONS);
    op_fetch(b, COLUMNS, ARGUMENT(columns));
    if (strip.tiles)
        pto_set(b, VALID_COLUMNS,
                pto_reg_plus(COLUMNS, -(int64_t)(strip.tiles - 1) * strip.window.columns));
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
    struct op_stage stage = {
        {build, .shapes = LONG_SHAPE + 1}, .arguments = &arguments, sizeof(arguments)};
    unsigned order[DIMENSIONS] = {0, 1, 2}, longest = shape[0] > shape[1] ? 0 : 1;
    struct options options;

    if (shape[longest] > shape[ROWS]) {
        order[longest] = ROWS;
        order[ROWS] = longest;
    }
    arguments.rows = shape[order[ROWS]];
    memset(&options, 0, sizeof(options));
    options.emit = plan->emit;
    options.detail = plan->detail;
    options.type = plan->type;
    options.tile_bytes = op_tile_bytes(call, 1, OP_ROOMY_BYTES);
    stage.variant.shape = shape_for(&options, arguments.columns);

    unsigned rows = window_of(&options, stage.variant.shape).rows;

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
