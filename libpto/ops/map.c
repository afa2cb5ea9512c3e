/* SPDX-License-Identifier: MIT */
/*
 * Dimensions are first put in the output's order and merged where every operand allows. The last
 * two are then a tile's rows and columns. An operand whose columns are neither adjacent, the same
 * element, nor the rows of its memory, makes every tile a single column, which takes any strides.
 */
#include "libpto/ops/map.h"

#include <stdlib.h>
#include <string.h>

#define TENSORS (1 + PTO_CHAIN_TENSORS) /* the output comes first */
#define ROWS    (OP_GRID_MAX - 2)
#define COLUMNS (OP_GRID_MAX - 1)

#define MANY_PIECES 32

#define VALID_ROWS    A(5)
#define COLUMNS_LEFT  A(6)
#define VALID_COLUMNS A(7)
#define ADDRESS(n)    S(n)
#define STRIDE(n)     A(n) /* once the coordinates have been used */
#define SCALAR        S(TENSORS)

enum access {
    ABSENT,
    ADJACENT,
    REPEATED,
    TRANSPOSED
};

/* The columns of each shape of tile, where 0 is as many as it holds. */
static const unsigned widths[] = {0, 256, 32, 1};
#define SHAPES          (sizeof(widths) / sizeof(widths[0]))
#define TRANSPOSE_SHAPE 2

struct options {
    const char *instruction;
    struct link link[PTO_CHAIN_LINKS];
    uint8_t type, keeps_first_type;
    uint8_t operand_type[TENSORS], access[TENSORS];
    uint16_t tile_bytes;
};

_Static_assert(sizeof(struct options) <= sizeof(((struct op_variant *)0)->option), "fits");

struct arguments {
    struct op_grid grid;
    uint64_t rows, columns, span; /* a piece is a row of tiles, `span` columns long */
    uint64_t scalar[PTO_CHAIN_SCALARS];
    struct op_place place[TENSORS];
    int64_t stride[TENSORS]; /* from one row of a tile's memory to the next */
};

#define ARGUMENT(member) offsetof(struct arguments, member)

struct dimension {
    uint64_t size;
    int64_t stride[TENSORS];
};

static unsigned bytes_of(const struct options *options, unsigned operand)
{
    return pto_type_block_bytes(options->operand_type[operand]);
}

static unsigned count_links(const struct link *link)
{
    unsigned count = 1;

    while (count < PTO_CHAIN_LINKS && link[count].input[0])
        count++;
    return count;
}

static struct op_window window_of(const struct options *options, unsigned shape)
{
    unsigned widest = pto_type_block_bytes(options->type);

    for (unsigned i = 0; i < TENSORS; i++)
        widest = MAX(widest, options->access[i] ? bytes_of(options, i) : 0);
    for (unsigned i = 0; i < count_links(options->link); i++)
        widest = function_find(options->link[i].function)->widens ? sizeof(double) : widest;

    unsigned elements =
        options->tile_bytes == OP_ROOMY_BYTES ? PTO_ROOM_DEFAULT : options->tile_bytes / widest;
    unsigned columns = widths[shape] ?: elements;

    return (struct op_window){elements / columns, columns, VALID_ROWS, VALID_COLUMNS};
}

static pto_tile load(struct pto_builder *b, const struct options *options, unsigned operand,
                     struct op_window window)
{
    enum pto_dtype stored = options->operand_type[operand];
    enum pto_dtype wanted = operand == 1 && options->keeps_first_type ? stored : options->type;
    struct op_window memory = window;

    if (options->access[operand] == REPEATED)
        memory.columns = 1;
    if (options->access[operand] == TRANSPOSED)
        memory = (struct op_window){window.columns, window.rows, VALID_COLUMNS, VALID_ROWS};

    pto_tile tile = op_load(b, stored, memory, pto_reg(ADDRESS(operand)), pto_reg(STRIDE(operand)));

    if (options->access[operand] == TRANSPOSED)
        tile = pto_ttrans(b, tile);
    tile = op_convert(b, tile, wanted);
    if (options->access[operand] != REPEATED || window.columns == 1)
        return tile;
    op_with_window(b, wanted, window);
    return pto_trowexpand(b, tile, window.columns);
}

/* An instruction takes its last input as it is, if that is a scalar. Other scalars become tiles. */
static pto_tile compute(struct pto_builder *b, const struct options *options,
                        struct op_window window, const struct link *link, const pto_tile *results)
{
    const struct function *function = function_find(link->function);
    const pto_scalar scalar = pto_reg(SCALAR);
    pto_tile input[PTO_FUNCTION_INPUTS] = {0};
    char with_scalar[16];
    unsigned count = 0;

    for (; count < PTO_FUNCTION_INPUTS && link->input[count]; count++) {
        unsigned value = link->input[count];

        if (value >= PTO_CHAIN_RESULT) {
            input[count] = results[value - PTO_CHAIN_RESULT];
            continue;
        }
        if (value < PTO_CHAIN_SCALAR) {
            input[count] = load(b, options, 1 + value - PTO_CHAIN_TENSOR, window);
            continue;
        }
        op_fetch(b, SCALAR, ARGUMENT(scalar[value - PTO_CHAIN_SCALAR]));
        if (options->instruction)
            return pto_operation(b, options->instruction, input, count, &scalar, 1);
        if (count == 1 && function->inputs == 2 && function->instruction) {
            snprintf(with_scalar, sizeof(with_scalar), "%sS", function->instruction);
            return pto_operation(b, with_scalar, input, 1, &scalar, 1);
        }
        input[count] = op_splat(b, options->type, window, scalar);
    }
    if (options->instruction)
        return pto_operation(b, options->instruction, input, count, NULL, 0);
    return function_emit(b, function, input);
}

static pto_tile compute_all(struct pto_builder *b, const struct options *options,
                            struct op_window window)
{
    unsigned count = count_links(options->link);
    pto_tile results[PTO_CHAIN_LINKS] = {0};

    for (unsigned i = 0; i < count; i++)
        results[i] = compute(b, options, window, &options->link[i], results);
    return results[count - 1];
}

static void advance(struct pto_builder *b, const struct options *options, unsigned operand,
                    unsigned columns)
{
    pto_scalar address = pto_reg(ADDRESS(operand));

    if (options->access[operand] == ADJACENT)
        pto_add(b, address.gpr, address, pto_imm((int64_t)columns * bytes_of(options, operand)));
    else if (options->access[operand] == TRANSPOSED)
        pto_madd(b, address.gpr, pto_reg(STRIDE(operand)), pto_imm(columns), address);
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    struct options options;

    memcpy(&options, variant->option, sizeof(options));

    struct op_window window = window_of(&options, variant->shape);

    op_use_tiles(b, options.tile_bytes, PTO_PE(0));
    op_coordinates(b, ARGUMENT(grid), OP_GRID_MAX);
    op_extent(b, VALID_ROWS, ARGUMENT(rows), A(ROWS), pto_imm(window.rows));
    op_fetch(b, VALID_COLUMNS, ARGUMENT(span));
    op_extent(b, COLUMNS_LEFT, ARGUMENT(columns), A(COLUMNS), pto_reg(VALID_COLUMNS));
    for (unsigned i = 0; i < TENSORS; i++)
        if (options.access[i])
            op_locate(b, ADDRESS(i), ARGUMENT(place[i]), OP_GRID_MAX);
    for (unsigned i = 0; i < TENSORS; i++)
        if (options.access[i])
            op_fetch(b, STRIDE(i), ARGUMENT(stride[i]));

    pto_while_begin(b, pto_reg(COLUMNS_LEFT), PTO_GT, pto_imm(0), NULL, 0);
    /* The piece pays for its tiles. Only a very slow operation on a very slow card stops here. */
    op_checkpoint(b, 0);
    pto_alu(b, PTO_ALU_MIN, VALID_COLUMNS, pto_reg(COLUMNS_LEFT), pto_imm(window.columns));
    pto_tstore(b, op_convert(b, compute_all(b, &options, window), options.operand_type[0]),
               pto_reg(ADDRESS(0)), pto_reg(STRIDE(0)));
    for (unsigned i = 0; i < TENSORS; i++)
        advance(b, &options, i, window.columns);
    pto_add(b, COLUMNS_LEFT, pto_reg(COLUMNS_LEFT), pto_imm(-(int64_t)window.columns));
    pto_loop_end(b, NULL, 0);
}

static const struct op_view *view_of(const struct map *map, unsigned operand)
{
    return operand ? &map->input[operand - 1] : &map->out;
}

static bool continues(const struct dimension *outer, const struct dimension *inner)
{
    for (unsigned i = 0; i < TENSORS; i++)
        if ((uint64_t)outer->stride[i] != inner->stride[i] * inner->size)
            return false;
    return true;
}

static int by_falling_stride(const void *x, const void *y)
{
    int64_t first = llabs(((const struct dimension *)x)->stride[0]);
    int64_t second = llabs(((const struct dimension *)y)->stride[0]);

    return (first < second) - (first > second);
}

/* Fills `merged` from its end. Its first entry is always left with a size of 1. */
static void merge_dimensions(const struct map *map, struct dimension merged[OP_GRID_MAX])
{
    struct dimension given[PTO_RANK_MAX];
    unsigned count = 0, first = OP_GRID_MAX;

    for (unsigned d = 0; d < PTO_RANK_MAX; d++) {
        given[count].size = map->out.shape[d];
        for (unsigned i = 0; i < TENSORS; i++)
            given[count].stride[i] = view_of(map, i)->stride[d];
        count += map->out.shape[d] > 1;
    }
    qsort(given, count, sizeof(given[0]), by_falling_stride);
    for (unsigned d = 0; d < OP_GRID_MAX; d++)
        merged[d] = (struct dimension){.size = 1};
    while (count-- > 0) {
        if (first < OP_GRID_MAX && continues(&given[count], &merged[first]))
            merged[first].size *= given[count].size;
        else
            merged[--first] = given[count];
    }
}

/* If an input's elements are adjacent along an outer dimension alone, makes that the rows. */
static void choose_rows(const struct options *options, struct dimension dimension[OP_GRID_MAX])
{
    for (unsigned i = 1; i < TENSORS; i++) {
        for (unsigned d = 0; d < ROWS && options->access[i] && dimension[COLUMNS].stride[i]; d++) {
            struct dimension rows = dimension[d];

            if (rows.stride[i] == bytes_of(options, i)) {
                dimension[d] = dimension[ROWS];
                dimension[ROWS] = rows;
                return;
            }
        }
    }
}

/* False if some operand cannot be reached by rows of these columns. */
static bool choose_access(struct options *options, const struct dimension dimension[OP_GRID_MAX])
{
    for (unsigned i = 0; i < TENSORS; i++) {
        int64_t along = dimension[COLUMNS].stride[i], bytes = bytes_of(options, i);

        if (!options->access[i])
            continue;
        if (along == bytes || dimension[COLUMNS].size == 1)
            options->access[i] = ADJACENT;
        else if (i && !along)
            options->access[i] = REPEATED;
        else if (i && dimension[ROWS].stride[i] == bytes)
            options->access[i] = TRANSPOSED;
        else
            return false;
    }
    return true;
}

/* Takes the shape that needs the fewest tiles. */
static void choose_shape(const struct options *options, const struct arguments *arguments,
                         struct op_variant *variant)
{
    uint64_t fewest = UINT64_MAX;

    if (memchr(options->access, TRANSPOSED, sizeof(options->access))) {
        variant->shape = TRANSPOSE_SHAPE;
        return;
    }
    variant->shapes = SHAPES;
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        struct op_window window = window_of(options, shape);
        uint64_t tiles = op_divide_up(arguments->rows, window.rows) *
                         op_divide_up(arguments->columns, window.columns);

        if (tiles < fewest) {
            fewest = tiles;
            variant->shape = shape;
        }
    }
}

static void lay_out(const struct map *map, struct options *options,
                    struct dimension dimension[OP_GRID_MAX])
{
    memset(options, 0, sizeof(*options));
    memcpy(options->link, map->link, sizeof(options->link));
    options->instruction = map->instruction;
    options->type = map->type;
    options->keeps_first_type = map->keeps_first_type;
    for (unsigned i = 0; i < TENSORS; i++) {
        options->operand_type[i] = view_of(map, i)->type;
        options->access[i] = view_of(map, i)->name ? ADJACENT : ABSENT;
    }
    merge_dimensions(map, dimension);
    choose_rows(options, dimension);
    if (choose_access(options, dimension))
        return;
    merge_dimensions(map, dimension);
    memmove(dimension, dimension + 1, COLUMNS * sizeof(*dimension));
    dimension[COLUMNS] = (struct dimension){.size = 1};
    choose_access(options, dimension);
}

static uint64_t element_cost(const struct map *map)
{
    uint64_t operations = 2;

    for (unsigned i = 0; i < count_links(map->link); i++)
        operations += function_find(map->link[i].function)->operations;
    return operations * OP_ELEMENT_COST;
}

/* A piece's end empties the core's pipeline of tiles. So a large map has larger ones. */
static uint64_t piece_cost(const struct map *map)
{
    const bool large = op_elements(&map->out) >= MANY_PIECES * OP_PIECE_COST / element_cost(map);

    return large ? 4 * OP_PIECE_COST : OP_PIECE_COST;
}

int map_add_stage(struct op_call *call, const struct map *map)
{
    struct arguments arguments = {0};
    struct op_stage stage = {{build}, .arguments = &arguments, .size = sizeof(arguments)};
    struct dimension dimension[OP_GRID_MAX];
    struct options options;

    if (!op_elements(&map->out))
        return 0;
    lay_out(map, &options, dimension);
    options.tile_bytes = op_tile_bytes(call, 1, OP_ROOMY_BYTES);
    memcpy(stage.variant.option, &options, sizeof(options));
    memcpy(arguments.scalar, map->scalar, sizeof(arguments.scalar));
    arguments.rows = dimension[ROWS].size;
    arguments.columns = dimension[COLUMNS].size;
    choose_shape(&options, &arguments, &stage.variant);

    struct op_window window = window_of(&options, stage.variant.shape);
    uint64_t column_cost = MIN(window.rows, arguments.rows) * element_cost(map);

    arguments.span = window.columns * op_divide_up(piece_cost(map), column_cost * window.columns);
    for (unsigned d = 0; d < OP_GRID_MAX; d++) {
        uint64_t piece = d == ROWS ? window.rows : d == COLUMNS ? arguments.span : 1;

        arguments.grid.count[d] = op_divide_up(dimension[d].size, piece);
        for (unsigned i = 0; i < TENSORS; i++)
            arguments.place[i].step[d] = (int64_t)(dimension[d].stride[i] * piece);
    }
    for (unsigned i = 0; i < TENSORS; i++) {
        arguments.place[i].address = view_of(map, i)->address;
        arguments.stride[i] = dimension[options.access[i] == TRANSPOSED ? COLUMNS : ROWS].stride[i];
    }
    stage.pieces = op_grid_pieces(&arguments.grid, OP_GRID_MAX);
    stage.cost = column_cost * MIN(arguments.span, arguments.columns);
    return op_add_stage(call, &stage);
}
