/* SPDX-License-Identifier: MIT */
/* TLOAD, TSTORE, TMOV and GMOV. Memory is addressed by rows, whatever the tile's layout. */
#include "isa/ops/transfer.h"

#include <string.h>

#include "core/engines/engine.h"
#include "core/numerics/packed.h"
#include "isa/layout.h"

/* A rectangle of memory, and the tile whose top left corner it matches. */
struct rectangle {
    struct core_port *port;
    const struct core_tile *tile;
    uint8_t *data;
    uint64_t base, stride;
    size_t rows, columns, pitch_bits;
    unsigned bits;
};

static inline struct rectangle rectangle_of(struct core_work *work, const struct core_tile *tile)
{
    struct isa_shape shape = isa_transfer_shape(work->in, &tile->desc);
    struct rectangle area = {
        .port = work->port,
        .tile = tile,
        .data = tile->data,
        .pitch_bits = (size_t)tile->desc.columns * isa_dtype_bits(tile->desc.dtype),
        .base = work->in->gpr[0],
        .stride = isa_transfer_stride(work->in, shape.columns),
        .rows = shape.valid_rows,
        .columns = shape.valid_columns,
        .bits = isa_dtype_bits(tile->desc.dtype),
    };

    /* Rows that are contiguous both in memory and in the tile are moved as one long row. */
    if (tile->desc.layout == ISA_LAYOUT_ND && area.columns == tile->desc.columns &&
        area.columns * area.bits % 8 == 0 && area.stride == area.columns * area.bits / 8) {
        area.columns *= area.rows;
        area.rows = 1;
    }
    work->cost += 2 * area.rows;
    return area;
}

/* Whether a row's bytes in memory are a run of whole bytes in the payload. */
static bool rows_are_bytes(const struct rectangle *area)
{
    return area->tile->desc.layout == ISA_LAYOUT_ND && area->columns * area->bits % 8 == 0;
}

static uint8_t *row_in_tile(const struct rectangle *area, size_t row)
{
    return area->data + row * area->pitch_bits / 8;
}

static bool is_aligned(const struct rectangle *area, uint64_t address)
{
    return !(address & ((area->bits + 7) / 8 - 1));
}

static bool check_alignment(const struct rectangle *area, uint64_t address)
{
    return is_aligned(area, address) ||
           core_port_fault(area->port, ISA_RULE_DATA_ALIGNMENT, address);
}

/* Each element is an access of its own, so a fault names the first that cannot be reached. */
static enum isa_rule element_fault(struct core_port *port)
{
    if (port->trap.rule != ISA_RULE_DATA_ALIGNMENT)
        port->trap.fault_address = port->trap.first_unreachable;
    return port->trap.rule;
}

static bool load_row_elements(const struct rectangle *area, size_t row, uint64_t address)
{
    uint8_t bytes[ISA_TILE_MAX];

    if (!core_read(area->port, address, bytes, (area->columns * area->bits + 7) / 8))
        return false;
    for (size_t column = 0; column < area->columns; column++)
        num_store(area->tile->data, area->bits, isa_tile_index(&area->tile->desc, row, column),
                  num_load(bytes, area->bits, column));
    return true;
}

enum isa_rule core_engine_load(struct core_work *work)
{
    const struct rectangle area = rectangle_of(work, &work->result[0]);
    bool bytes = rows_are_bytes(&area);
    size_t size = area.columns * area.bits / 8;
    bool plain_rows = bytes && area.rows > 1 && is_aligned(&area, area.base | area.stride);

    for (size_t row = 0; row < area.rows;) {
        uint64_t address = area.base + row * area.stride;
        uint8_t *to = row_in_tile(&area, row);
        size_t done = plain_rows ? core_read_rows(area.port, address, area.stride, area.rows - row,
                                                  size, to, area.pitch_bits / 8)
                                 : 0;

        if (!done &&
            (!check_alignment(&area, address) || !(bytes ? core_read(area.port, address, to, size)
                                                         : load_row_elements(&area, row, address))))
            return element_fault(work->port);
        row += done ? done : 1;
    }
    return ISA_OK;
}

static bool store_row_elements(const struct rectangle *area, size_t row, uint64_t address)
{
    size_t whole = area->columns * area->bits / 8;
    bool lone_nibble = area->columns * area->bits % 8;
    uint8_t bytes[ISA_TILE_MAX] = {0};

    for (size_t column = 0; column < area->columns; column++)
        num_store(
            bytes, area->bits, column,
            num_load(area->tile->data, area->bits, isa_tile_index(&area->tile->desc, row, column)));
    return core_write(area->port, address, bytes, whole) &&
           (!lone_nibble || core_write_bits(area->port, address + whole, bytes[whole], 0x0f));
}

enum isa_rule core_engine_store(struct core_work *work)
{
    const struct core_tile *tile = work->header->shared_count ? work->shared : work->source;
    struct rectangle area = rectangle_of(work, tile);
    bool bytes = rows_are_bytes(&area);
    size_t size = area.columns * area.bits / 8;

    for (size_t row = 0; row < area.rows; row++) {
        uint64_t address = area.base + row * area.stride;

        if (!check_alignment(&area, address) ||
            !(bytes ? core_write_borrowed(area.port, address, row_in_tile(&area, row), size)
                    : store_row_elements(&area, row, address)))
            return element_fault(work->port);
    }
    return ISA_OK;
}

/* Capacity and layout are the same on both sides. For GMOV the source is already the peer's. */
enum isa_rule core_engine_move(struct core_work *work)
{
    const struct core_tile *from = work->header->source_count ? work->source : work->shared;

    memcpy(work->result[0].data, from->data, from->desc.capacity);
    return ISA_OK;
}
