/* SPDX-License-Identifier: MIT */
/* TLOAD, TSTORE, TMOV and GMOV. Memory is addressed by rows, whatever the tile's layout. */
#include "isa/ops/transfer.h"

#include <string.h>

#include "core/engines/engine.h"
#include "core/numerics/packed.h"
#include "isa/layout.h"

/* A smaller tile is copied in less time than a loan takes to keep. */
#define LOAN_LEAST 1024

#define COST_ROW 2

/* A rectangle of memory, and the tile whose top left corner it matches. */
struct rectangle {
    struct core_port *port;
    const struct core_tile *tile;
    uint8_t *data;
    uint64_t base, stride;
    size_t rows, columns, pitch_bits;
    unsigned bits;
};

#define INLINE   static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))

INLINE struct rectangle rectangle_of(const struct core_work *work, const struct core_tile *tile)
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

/* The rows from `first` on, as far as they lie evenly in the host's memory. */
INLINE bool find_rows(const struct rectangle *area, size_t first, enum core_right right,
                      struct core_area *found)
{
    *found =
        (struct core_area){NULL, area->stride, area->rows - first, area->columns * area->bits / 8};
    return rows_are_bytes(area) && is_aligned(area, area->base | area->stride) &&
           core_find_area(area->port, area->base + first * area->stride, right, found);
}

/* How far on the block's next pass will probably lie. */
static uintptr_t next_step(struct core_site *site, const struct rectangle *area)
{
    return site ? core_site_visit(site, area->base) : area->columns * area->bits / 8;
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

/*
 * A loan stands for the whole payload. Engines check the values of some types before they use them,
 * and of the cube's 64-bit parameters, so those must not change meanwhile.
 */
static bool can_lend(const struct rectangle *area, const struct core_area *found)
{
    const struct isa_tile *desc = &area->tile->desc;

    return desc->capacity >= LOAN_LEAST && found->rows * found->size == desc->capacity &&
           area->bits < 64 && !isa_dtype_unused_bits(desc->dtype);
}

static bool load_row(const struct rectangle *area, size_t row)
{
    uint64_t address = area->base + row * area->stride;

    if (!check_alignment(area, address))
        return false;
    if (!rows_are_bytes(area))
        return load_row_elements(area, row, address);
    return core_read(area->port, address, row_in_tile(area, row), area->columns * area->bits / 8);
}

/* For rows that are scattered in the host's memory or in the tile, or that fault. */
NOINLINE enum isa_rule load_in_parts(const struct core_work *work, uintptr_t ahead)
{
    const struct rectangle area = rectangle_of(work, &work->result[0]);
    struct core_area found;

    for (size_t row = 0; row < area.rows; row += found.rows) {
        if (find_rows(&area, row, CORE_READ, &found))
            core_read_area(work->port, &found, row_in_tile(&area, row), area.pitch_bits / 8, ahead);
        else if (load_row(&area, row))
            found.rows = 1;
        else
            return element_fault(work->port);
    }
    return ISA_OK;
}

enum isa_rule core_engine_load(struct core_work *work)
{
    struct core_tile *tile = &work->result[0];
    const struct rectangle area = rectangle_of(work, tile);
    uintptr_t ahead = next_step(work->site, &area);
    struct core_area found;

    work->cost += COST_ROW * area.rows;
    if (!find_rows(&area, 0, CORE_READ, &found) || found.rows != area.rows)
        return load_in_parts(work, ahead);
    if (work->site && can_lend(&area, &found))
        tile->loan = core_backlog_lend(work->port, work->site, &found, tile->data);
    /* A copy of short rows does better to prefetch as it goes. */
    if (work->site && ahead && (tile->loan || found.size >= LOAN_LEAST)) {
        core_prefetch_next(&work->port->prefetcher, work->site, &found);
        ahead = 0;
    }
    if (!tile->loan)
        core_read_area(work->port, &found, tile->data, area.pitch_bits / 8, ahead);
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

NOINLINE enum isa_rule store_through_log(const struct core_work *work, const struct core_tile *tile)
{
    const struct rectangle area = rectangle_of(work, tile);
    bool bytes = rows_are_bytes(&area);
    size_t size = area.columns * area.bits / 8;

    core_port_defer(work->port);
    for (size_t row = 0; row < area.rows; row++) {
        uint64_t address = area.base + row * area.stride;

        if (!check_alignment(&area, address) ||
            !(bytes ? core_write_borrowed(area.port, address, row_in_tile(&area, row), size)
                    : store_row_elements(&area, row, address)))
            return element_fault(work->port);
    }
    return ISA_OK;
}

enum isa_rule core_engine_store(struct core_work *work)
{
    struct core_tile *tile = work->header->shared_count ? work->shared : work->source;
    const struct rectangle area = rectangle_of(work, tile);
    struct core_late_store whole = {
        .payload = tile->data, .ahead = next_step(work->site, &area), .pitch = area.pitch_bits / 8};

    work->cost += COST_ROW * area.rows;
    if (work->site && find_rows(&area, 0, CORE_WRITE, &whole.area) &&
        whole.area.rows == area.rows &&
        core_store_area(work->port, area.base, &whole, &tile->store))
        return ISA_OK;
    return store_through_log(work, tile);
}

/* Capacity and layout are the same on both sides. For GMOV the source is already the peer's. */
enum isa_rule core_engine_move(struct core_work *work)
{
    const struct core_tile *from = work->header->source_count ? work->source : work->shared;

    memcpy(work->result[0].data, from->data, from->desc.capacity);
    return ISA_OK;
}
