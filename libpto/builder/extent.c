/* SPDX-License-Identifier: MIT */
/*
 * Valid rows and columns that a GPR gives at run time. Most blocks must state their sources' shape
 * again, so a value remembers its GPR, and the builder sees to it that nothing has changed that.
 */
#include "isa/ops/variants.h"
#include "libpto/builder/block.h"

static const char *const axis_names[AXES] = {"rows", "columns"};
static const enum pto_option axis_options[AXES] = {PTO_WITH_ROWS, PTO_WITH_COLUMNS};
static const unsigned axis_lbs[AXES] = {1, 0};
static const struct extent fixed;

static void with_extent(struct pto_builder *b, enum axis axis, pto_scalar value)
{
    if (value.gpr == PTO_GPR_ZERO && (value.offset < 1 || value.offset > UINT16_MAX))
        builder_fail(b, -EINVAL, "a tile cannot have %lld valid %s", (long long)value.offset,
                     axis_names[axis]);
    else if (builder_may_read(b, value.gpr)) /* B.DIM keeps 16 bits of its sum */
        b->extent[axis] = (struct extent){true, value.gpr, (uint16_t)value.offset,
                                          b->writes[value.gpr], b->loops.count};
}

void pto_with_valid_rows(struct pto_builder *b, pto_scalar rows)
{
    with_extent(b, AXIS_ROWS, rows);
}

void pto_with_valid_columns(struct pto_builder *b, pto_scalar columns)
{
    with_extent(b, AXIS_COLUMNS, columns);
}

void builder_note_write(struct pto_builder *b, unsigned gpr)
{
    if (gpr == PTO_GPR_ZERO || gpr >= PTO_GPRS)
        return;
    b->writes[gpr]++;
    for (uint32_t id = b->loop; id; id = builder_loop(b, id)->parent)
        if (builder_loop(b, id)->extent_gprs >> gpr & 1)
            builder_fail(b, -EINVAL,
                         "%s is written in a loop that needs it, on every pass, for the shape of a "
                         "tile from before the loop",
                         isa_register_name(gpr));
}

bool builder_same_extents(const struct value *x, const struct value *y)
{
    for (unsigned axis = 0; axis < AXES; axis++) {
        const struct extent *p = &x->extent[axis], *q = &y->extent[axis];

        if (p->varies != q->varies || p->gpr != q->gpr || p->offset != q->offset ||
            p->writes != q->writes)
            return false;
    }
    return true;
}

/* Gives an LB its value from a GPR. */
static void bind(struct pto_builder *b, struct block *block, unsigned lb, struct extent extent,
                 enum axis axis)
{
    block->lb_extent[lb] = extent;
    if (!extent.varies)
        return;
    if (extent.gpr == PTO_GPR_ZERO && extent.offset > block->lb[lb])
        builder_fail(b, -EINVAL, "operation %u, %s: %u valid %s are more than the tile's %u",
                     b->operations, block->operation->name, extent.offset, axis_names[axis],
                     block->lb[lb]);
    if (extent.writes != b->writes[extent.gpr])
        builder_fail(b, -EINVAL,
                     "operation %u, %s: its valid %s are in %s, which has been written since; keep "
                     "that GPR, or give them again with pto_with_valid_%s()",
                     b->operations, block->operation->name, axis_names[axis],
                     isa_register_name(extent.gpr), axis_names[axis]);
    for (uint32_t id = b->loop; id >= extent.loops_before; id = builder_loop(b, id)->parent)
        if (builder_loop(b, id)->kind < LOOP_THEN)
            builder_loop(b, id)->extent_gprs |= 1u << extent.gpr;
}

static unsigned most(const struct value *value, enum axis axis)
{
    return axis == AXIS_ROWS ? value->tile.valid_rows : value->tile.valid_columns;
}

/* The columns of two tiles side by side. */
static struct extent joined(struct pto_builder *b, const struct value *x, const struct value *y)
{
    bool left = x->extent[AXIS_COLUMNS].varies;
    struct extent sum = (left ? x : y)->extent[AXIS_COLUMNS];

    if (left && y->extent[AXIS_COLUMNS].varies)
        builder_fail(b, -EINVAL,
                     "operation %u, TCONCAT: both tiles have run-time columns, so give their sum "
                     "with pto_with_valid_columns()",
                     b->operations);
    if (sum.varies)
        sum.offset += most(left ? y : x, AXIS_COLUMNS);
    return sum;
}

/* What the sources imply, as natural_shape() in defaults.c does for the most. */
static struct extent inherit(struct pto_builder *b, const struct block *block, enum axis axis)
{
    const struct value *x = block_source(b, block, block_data_source(block));
    const struct value *y = block_source(b, block, 1);
    enum isa_operation_id id = block->operation->id;

    if (block->operation->family == ISA_FAMILY_PARTIAL &&
        (most(y, axis) > most(x, axis) ||
         (most(y, axis) == most(x, axis) && !y->extent[axis].varies)))
        return y->extent[axis];
    if (id == ISA_OP_TCONCAT && axis == AXIS_COLUMNS)
        return joined(b, x, y);
    if (id == ISA_OP_TTRANS)
        return x->extent[!axis];
    return (id == ISA_OP_TGATHER ? y : x)->extent[axis];
}

/* Whether an operation folds this axis away, or its last source has one element along it. */
static bool spans(const struct isa_operation *operation, enum axis axis)
{
    return (operation->variant & ISA_BY_COLUMN) == (axis == AXIS_ROWS ? ISA_BY_COLUMN : ISA_BY_ROW);
}

/* A fixed source beside a varying one would trap at every value but the most. */
static void check_agreement(struct pto_builder *b, const struct block *block, enum axis axis)
{
    unsigned count = block->tile_count - (block->tile_count && spans(block->operation, axis));

    for (unsigned i = 1; i < count; i++) {
        const struct value *x = block_source(b, block, 0), *y = block_source(b, block, i);

        if (x->extent[axis].varies != y->extent[axis].varies && most(x, axis) > 1)
            builder_fail(b, -EINVAL,
                         "operation %u, %s: source %u has run-time %s, and source %u a fixed %u",
                         b->operations, block->operation->name, x->extent[axis].varies ? 1 : i + 1,
                         axis_names[axis], x->extent[axis].varies ? i + 1 : 1,
                         most(x->extent[axis].varies ? y : x, axis));
    }
}

/* A product's physical columns are its valid ones, and a block states a fixed number. */
static void check_products(struct pto_builder *b, const struct block *block)
{
    for (unsigned i = 0; i < block->tile_count; i++) {
        const struct value *x = block_source(b, block, i);
        const struct extent *columns = &x->extent[AXIS_COLUMNS];

        if ((x->tile.flags & ISA_TILE_MATRIX) && columns->of_product && most(x, AXIS_COLUMNS) > 1)
            builder_fail(b, -EINVAL,
                         "operation %u, %s: source %u is a product with run-time columns, and so "
                         "has no fixed physical ones; copy it with pto_textract() first",
                         b->operations, block->operation->name, i + 1);
    }
}

static void take_axis(struct pto_builder *b, struct block *block, enum axis axis)
{
    enum isa_family family = block->operation->family;
    struct extent *extent = &block->extent[axis];
    bool inherits = !extent->varies && !(block->asked >> axis_options[axis] & 1);

    if (inherits)
        *extent = inherit(b, block, axis);
    if (family == ISA_FAMILY_ELEMENTWISE)
        check_agreement(b, block, axis);
    if (inherits && extent->varies && (family == ISA_FAMILY_MOVE || family == ISA_FAMILY_STORE))
        block->lb_omitted |= 1 << axis_lbs[axis];
    else
        bind(b, block, axis_lbs[axis], *extent, axis);
    if (family == ISA_FAMILY_REDUCE && spans(block->operation, axis))
        *extent = fixed;
}

static void take_product(struct pto_builder *b, struct block *block)
{
    const struct value *left = block_source(b, block, block_data_source(block));
    const struct value *right = block_source(b, block, block_right_factor(b, block));

    if (!block->extent[AXIS_ROWS].varies)
        block->extent[AXIS_ROWS] = left->extent[AXIS_ROWS];
    if (!block->extent[AXIS_COLUMNS].varies)
        block->extent[AXIS_COLUMNS] = right->extent[AXIS_COLUMNS];
    block->extent[AXIS_COLUMNS].of_product = block->extent[AXIS_COLUMNS].gpr != PTO_GPR_ZERO;
    bind(b, block, 0, block->extent[AXIS_ROWS], AXIS_ROWS);
    bind(b, block, 1, block->extent[AXIS_COLUMNS], AXIS_COLUMNS);
    bind(b, block, 2, left->extent[AXIS_COLUMNS], AXIS_COLUMNS);
}

/* TSORT, TMRGSORT, THISTOGRAM and GMOV state no shape: the device takes their sources'. */
static void take_unstated(struct pto_builder *b, struct block *block)
{
    const struct value *x = block_source(b, block, 0);
    enum isa_operation_id id = block->operation->id;

    if (!block->extent[AXIS_ROWS].varies)
        block->extent[AXIS_ROWS] = x->extent[AXIS_ROWS];
    if (id == ISA_OP_TMRGSORT &&
        (x->extent[AXIS_COLUMNS].varies || block_source(b, block, 1)->extent[AXIS_COLUMNS].varies))
        builder_fail(b, -EINVAL,
                     "operation %u, TMRGSORT: a source has run-time columns, on which the result's "
                     "physical columns would depend; fill it out with pto_tfillpad()",
                     b->operations);
    else if (id != ISA_OP_THISTOGRAM && !block->extent[AXIS_COLUMNS].varies)
        block->extent[AXIS_COLUMNS] = x->extent[AXIS_COLUMNS];
}

bool block_take_extents(struct pto_builder *b, struct block *block)
{
    if (block->operation->engine == ISA_ENGINE_CUBE) {
        take_product(b, block);
    } else if (block->lb_count < ISA_LBS) {
        take_unstated(b, block);
    } else {
        if (block->operation->family == ISA_FAMILY_ELEMENTWISE)
            check_products(b, block);
        take_axis(b, block, AXIS_ROWS);
        take_axis(b, block, AXIS_COLUMNS);
    }
    return !b->error;
}
