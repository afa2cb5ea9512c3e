/* SPDX-License-Identifier: MIT */
/* What a block's header says where the caller has not: its type, dimensions and function. */
#include "libpto/builder/block.h"

#include "isa/ops/cube.h"

unsigned block_least_capacity(const struct pto_builder *b, unsigned dtype)
{
    unsigned bytes = isa_dtype_valid(dtype) ? b->room * isa_dtype_bits(dtype) / 8 : 0;

    return bytes > ISA_TILE_MIN ? bytes : ISA_TILE_MIN;
}

static void suggest(struct block *block, enum pto_option option, uint32_t value)
{
    if (!block_has(block, option))
        block->option[option] = value;
    block->given |= 1u << option;
}

static const struct isa_tile *source(const struct pto_builder *b, const struct block *block,
                                     unsigned index)
{
    return &block_source(b, block, index)->tile;
}

unsigned block_data_source(const struct block *block)
{
    enum isa_operation_id id = block->operation->id;

    if (block->operation->engine == ISA_ENGINE_CUBE)
        return !!(block->function & ISA_CUBE_WITH_ACCUMULATOR);
    /* The selects name their predicate first. */
    return id == ISA_OP_TSEL || id == ISA_OP_TSELS;
}

unsigned block_right_factor(const struct pto_builder *b, const struct block *block)
{
    unsigned after_left = block_data_source(block) + 1;

    return after_left + (source(b, block, after_left)->dtype == ISA_E8M0);
}

static const struct isa_tile *data_source(const struct pto_builder *b, const struct block *block)
{
    return source(b, block, block_data_source(block));
}

static void default_cube(struct pto_builder *b, struct block *block)
{
    const struct isa_tile *left = data_source(b, block);
    const struct isa_tile *right = source(b, block, block_right_factor(b, block));

    suggest(block, PTO_WITH_DTYPE, left->capacity ? left->dtype : ISA_FP16);
    if (right->capacity && right->dtype != left->dtype)
        suggest(block, PTO_WITH_RESULT_DTYPE, right->dtype);
    block->lb[0] = left->valid_rows;
    block->lb[1] = right->valid_columns;
    block->lb[2] = left->valid_columns;
    block->lb_count = ISA_LBS;
}

static unsigned larger(unsigned x, unsigned y)
{
    return x > y ? x : y;
}

/* The shape that the LBs give. Physical columns of 0 are left to follow from the valid ones. */
static struct isa_shape natural_shape(const struct pto_builder *b, const struct block *block)
{
    const struct isa_tile *x = data_source(b, block), *y = source(b, block, 1);

    if (block->operation->family == ISA_FAMILY_PARTIAL)
        return (struct isa_shape){larger(x->valid_rows, y->valid_rows),
                                  larger(x->valid_columns, y->valid_columns),
                                  larger(x->columns, y->columns)};
    switch (block->operation->id) {
    case ISA_OP_TTRANS:
        return (struct isa_shape){x->valid_columns, x->valid_rows};
    case ISA_OP_TCONCAT:
        return (struct isa_shape){x->valid_rows, x->valid_columns + y->valid_columns};
    case ISA_OP_TGATHER:
        return (struct isa_shape){y->valid_rows, y->valid_columns, y->columns};
    default:
        return (struct isa_shape){larger(x->valid_rows, 1), x->valid_columns, x->columns};
    }
}

static void default_dimensions(struct pto_builder *b, struct block *block)
{
    struct isa_shape shape = natural_shape(b, block);

    if (block_has(block, PTO_WITH_COLUMNS) &&
        block->option[PTO_WITH_COLUMNS] != shape.valid_columns &&
        block->operation->id != ISA_OP_TSTORE)
        shape.columns = 0;
    suggest(block, PTO_WITH_ROWS, shape.valid_rows);
    suggest(block, PTO_WITH_COLUMNS, shape.valid_columns);
    suggest(block, PTO_WITH_PHYSICAL_COLUMNS,
            shape.columns ?: isa_physical_columns(block->option[PTO_WITH_COLUMNS]));
    block->lb[0] = block->option[PTO_WITH_COLUMNS];
    block->lb[1] = block->option[PTO_WITH_ROWS];
    block->lb[2] = block->option[PTO_WITH_PHYSICAL_COLUMNS];
    block->lb_count = ISA_LBS;
}

static bool choose_function(struct pto_builder *b, struct block *block)
{
    const struct isa_operation *operation = block->operation;

    block->function = operation->selector;
    if (operation->id == ISA_OP_TMOV && block_has(block, PTO_WITH_SHARED))
        block->function = ISA_TMOV_PUBLISH;
    else if (operation->id == ISA_OP_TMOV && block->shared_count)
        block->function = ISA_TMOV_EXTRACT;
    else if (operation->id == ISA_OP_TSTORE && block->shared_count && block->mask != ISA_ALL_PES)
        block->function = ISA_TSTORE_PART;
    if (!block_has(block, PTO_WITH_FUNCTION))
        return true;
    block->function = block->option[PTO_WITH_FUNCTION];
    return isa_operation_find(ISA_BLOCK_TLSU, block->function) == operation ||
           builder_fail(b, -EINVAL, "TLSU function %u is not a form of %s", block->function,
                        operation->name);
}

/* A move keeps its source's layout, and B.DATR has to name that. */
static void keep_layout(struct block *block, const struct isa_tile *from)
{
    static const uint8_t from_row_major[] = {
        [ISA_LAYOUT_DN] = 1, [ISA_LAYOUT_ZN] = 3, [ISA_LAYOUT_NZ] = 4};

    if (from->layout != ISA_LAYOUT_ND)
        suggest(block, PTO_WITH_LAYOUT, from_row_major[from->layout]);
}

static bool default_dtype(struct pto_builder *b, struct block *block)
{
    enum isa_operation_id id = block->operation->id;
    const struct isa_tile *data =
        id == ISA_OP_MGATHER_CAS ? source(b, block, 1) : data_source(b, block);

    if (data->capacity && id != ISA_OP_MGATHER && id != ISA_OP_MGATHER_MASK)
        suggest(block, PTO_WITH_DTYPE, data->dtype);
    return block_has(block, PTO_WITH_DTYPE) ||
           builder_fail(b, -EINVAL, "no source gives the type of %s: set PTO_WITH_DTYPE",
                        block->operation->name);
}

bool block_take_defaults(struct pto_builder *b, struct block *block)
{
    const struct isa_tile *first = source(b, block, 0);

    if (!choose_function(b, block))
        return false;
    if (block->operation->engine == ISA_ENGINE_CUBE) {
        default_cube(b, block);
        return true;
    }
    if (block->operation->family == ISA_FAMILY_MOVE)
        keep_layout(block, first);
    switch (block->operation->id) {
    case ISA_OP_THISTOGRAM:
        suggest(block, PTO_WITH_RESULT_DTYPE, ISA_U32);
        return default_dtype(b, block);
    case ISA_OP_TSORT:
        block->lb[0] = block->option[PTO_WITH_COLUMNS];
        block->lb_count = block_has(block, PTO_WITH_COLUMNS);
        return default_dtype(b, block);
    case ISA_OP_TMRGSORT:
    case ISA_OP_GMOV:
        return default_dtype(b, block);
    case ISA_OP_TQUANT:
        suggest(block, PTO_WITH_RESULT_DTYPE, ISA_S8);
        break;
    case ISA_OP_TDEQUANT:
        suggest(block, PTO_WITH_RESULT_DTYPE, ISA_FP32);
        break;
    case ISA_OP_TCVT:
        block->canonicalize = first->flags & ISA_TILE_MATRIX;
        break;
    default:
        break;
    }
    default_dimensions(b, block);
    return default_dtype(b, block);
}
