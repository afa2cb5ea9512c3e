/* SPDX-License-Identifier: MIT */
/*
 * TLSU's gathers and scatters, and TPREFETCH. Lanes run in row-major order; the port defers their
 * stores, so a fault in any lane leaves memory as it was.
 */
#include "core/engines/elements.h"

#define COST_LANE 8

struct lanes {
    const struct core_tile *indices;
    const struct core_tile *mask; /* NULL where every lane runs */
    bool (*access)(struct core_work *work, uint64_t address, unsigned size, size_t row,
                   size_t column);
};

static bool load_lane(struct core_work *work, uint64_t address, unsigned size, size_t row,
                      size_t column)
{
    uint64_t value;

    if (!core_load(work->port, address, size, &value))
        return false;
    core_tile_put(&work->result[0], row, column, value);
    return true;
}

static bool store_lane(struct core_work *work, uint64_t address, unsigned size, size_t row,
                       size_t column)
{
    return core_store(work->port, address, size, core_tile_get(&work->source[0], row, column));
}

static bool exchange_lane(struct core_work *work, uint64_t address, unsigned size, size_t row,
                          size_t column)
{
    uint64_t seen = core_tile_get(&work->source[1], row, column);
    uint64_t replacement = core_tile_get(&work->source[2], row, column);
    bool exchanged;

    /* Each lane's load searches the log of deferred stores, so it costs more as the log grows. */
    work->cost += work->port->log.count;
    if (!core_compare_exchange(work->port, address, size, &seen, replacement, &exchanged))
        return false;
    core_tile_put(&work->result[0], row, column, seen);
    return true;
}

static struct lanes lanes_of(const struct core_work *work)
{
    const struct core_tile *source = work->source;

    switch (work->header->operation->id) {
    case ISA_OP_MGATHER_MASK:
        return (struct lanes){&source[0], &source[1], load_lane};
    case ISA_OP_MGATHER_CAS:
        return (struct lanes){&source[0], NULL, exchange_lane};
    case ISA_OP_MSCATTER:
        return (struct lanes){&source[1], NULL, store_lane};
    case ISA_OP_MSCATTER_MASK:
        return (struct lanes){&source[1], &source[2], store_lane};
    default:
        return (struct lanes){&source[0], NULL, load_lane};
    }
}

static uint64_t mask_value(const struct core_tile *mask, size_t row, size_t column)
{
    if (!mask)
        return 1;
    if (mask->desc.flags & ISA_TILE_PREDICATE)
        return core_predicate_get(mask, row, column);
    return core_tile_get(mask, row, column);
}

static enum isa_rule check_mask(const struct core_tile *mask)
{
    for (size_t r = 0; mask && r < mask->desc.valid_rows; r++)
        for (size_t c = 0; c < mask->desc.valid_columns; c++)
            if (mask_value(mask, r, c) > 1)
                return ISA_RULE_MASK_VALUE;
    return ISA_OK;
}

enum isa_rule core_engine_gather(struct core_work *work)
{
    const struct isa_header *header = work->header;
    struct lanes lanes = lanes_of(work);
    unsigned size = isa_dtype_bits(header->dtype) / 8;
    enum isa_rule rule = check_mask(lanes.mask);

    if (rule)
        return rule;
    if (work->site && lanes.access != load_lane)
        core_port_defer(work->port);
    if (header->destination_count)
        core_tile_fill(&work->result[0], core_pad_value(isa_result_pad(header), header->dtype));
    work->cost += core_tile_valid_count(lanes.indices) * COST_LANE;
    for (size_t r = 0; r < lanes.indices->desc.valid_rows; r++) {
        for (size_t c = 0; c < lanes.indices->desc.valid_columns; c++) {
            uint64_t address = work->in->gpr[0] + core_tile_get_integer(lanes.indices, r, c);

            if (mask_value(lanes.mask, r, c) && !lanes.access(work, address, size, r, c))
                return work->port->trap.rule;
        }
    }
    return ISA_OK;
}

/* There is no cache to fill, so only the faults show: one element of each page is read. */
static bool prefetch_row(struct core_work *work, uint64_t first, unsigned columns)
{
    unsigned bits = isa_dtypes[work->header->dtype].bits, size = (bits + 7) / 8;

    for (uint64_t c = 0; c < columns;) {
        uint64_t index = first + c, value;
        uint64_t address = work->in->gpr[0] + (bits == 4 ? index / 2 : index * size);

        if (!core_load(work->port, address, size, &value))
            return false;
        c += (CORE_PAGE_SIZE - address % CORE_PAGE_SIZE) * 8 / bits - (bits == 4 && index % 2);
    }
    return true;
}

enum isa_rule core_engine_prefetch(struct core_work *work)
{
    struct isa_shape shape = isa_block_shape(work->in);
    /* In elements, where TLOAD's is in bytes. */
    uint64_t stride = work->header->has & ISA_HAS_IOR ? work->in->gpr[1] : shape.columns;

    work->cost += shape.valid_rows * COST_LANE;
    for (uint64_t r = 0; r < shape.valid_rows; r++)
        if (!prefetch_row(work, r * stride, shape.valid_columns))
            return work->port->trap.rule;
    return ISA_OK;
}
