/* SPDX-License-Identifier: MIT */
/* TLOAD, TSTORE, TMOV and GMOV. Memory is addressed by rows, whatever the tile's layout. */
#include "isa/ops/transfer.h"

#include <string.h>

#include "core/engines/shortcut.h"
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

static struct rectangle rectangle_of(const struct core_work *work, const struct core_tile *tile)
{
    struct isa_shape shape = isa_transfer_shape(work->in, &tile->desc);

    return (struct rectangle){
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

static unsigned alignment_of(const struct rectangle *area)
{
    return (area->bits + 7) / 8 - 1;
}

static bool is_aligned(const struct rectangle *area, uint64_t address)
{
    return !(address & alignment_of(area));
}

static bool check_alignment(const struct rectangle *area, uint64_t address)
{
    return is_aligned(area, address) ||
           core_port_fault(area->port, ISA_RULE_DATA_ALIGNMENT, address);
}

/* Rows that are contiguous both in memory and in the tile are moved as one long row. */
static inline bool rows_join(uint64_t size, uint64_t pitch, uint64_t stride)
{
    return size == pitch && size == stride;
}

static struct rectangle joined(struct rectangle area)
{
    if (rows_are_bytes(&area) &&
        rows_join(area.columns * area.bits / 8, area.pitch_bits / 8, area.stride)) {
        area.columns *= area.rows;
        area.rows = 1;
    }
    return area;
}

/* The rows from `first` on, as far as they lie evenly in the host's memory. */
static bool find_rows(const struct rectangle *area, size_t first, struct core_area *found)
{
    *found =
        (struct core_area){NULL, area->stride, area->rows - first, area->columns * area->bits / 8};
    return rows_are_bytes(area) && is_aligned(area, area->base | area->stride) &&
           core_find_area(area->port, area->base + first * area->stride, CORE_READ, found);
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

static bool load_row(const struct rectangle *area, size_t row)
{
    uint64_t address = area->base + row * area->stride;

    if (!check_alignment(area, address))
        return false;
    if (!rows_are_bytes(area))
        return load_row_elements(area, row, address);
    return core_read(area->port, address, row_in_tile(area, row), area->columns * area->bits / 8);
}

enum isa_rule core_engine_load(struct core_work *work)
{
    const struct rectangle area = joined(rectangle_of(work, &work->result[0]));
    const uintptr_t ahead = work->site ? (uintptr_t)work->site->step : area.columns * area.bits / 8;
    struct core_area found;

    work->cost += COST_ROW * area.rows;
    for (size_t row = 0; row < area.rows; row += found.rows) {
        if (find_rows(&area, row, &found))
            core_read_area(work->port, &found, row_in_tile(&area, row), area.pitch_bits / 8, ahead);
        else if (load_row(&area, row))
            found.rows = 1;
        else
            return element_fault(work->port);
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
    const struct rectangle area = joined(rectangle_of(work, tile));
    bool bytes = rows_are_bytes(&area);
    size_t size = area.columns * area.bits / 8;

    work->cost += COST_ROW * area.rows;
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

/* Capacity and layout are the same on both sides. For GMOV the source is already the peer's. */
enum isa_rule core_engine_move(struct core_work *work)
{
    const struct core_tile *from = work->header->source_count ? work->source : work->shared;

    memcpy(work->result[0].data, from->data, from->desc.capacity);
    return ISA_OK;
}

/* This pass's rows, with no `host` yet. False if they are not aligned. */
static inline __attribute__((always_inline)) bool
shape_of(const struct core_transfer *transfer, struct core_pass *pass, struct core_area *area)
{
    const uint64_t base = pass->gpr[0];
    const uint64_t stride = transfer->has_stride ? pass->gpr[1] : transfer->dense_stride;

    if (transfer->rows == 1 || rows_join(transfer->size, transfer->pitch, stride))
        *area = (struct core_area){NULL, 0, 1, transfer->rows * transfer->size};
    else
        *area = (struct core_area){NULL, stride, transfer->rows, transfer->size};
    pass->cost = COST_ROW * area->rows;
    return !((base | area->stride) & transfer->alignment);
}

/* An area's rows may not overlap, so such rows are each one of their own. */
static bool load_overlapping(struct core_pass *pass, const struct core_area *rows, size_t pitch)
{
    struct core_area row = {NULL, 0, 1, core_area_span(rows)};

    if (!core_find_whole_area(pass->port, pass->gpr[0], CORE_READ, &row))
        return false;
    row.size = rows->size;
    for (size_t i = 0; i < rows->rows; i++, row.host += rows->stride)
        core_read_area(pass->port, &row, pass->result[0] + i * pitch, 0, 0);
    return true;
}

static bool load_whole(struct core_shortcut *shortcut, struct core_pass *pass)
{
    const struct core_transfer *transfer = &shortcut->transfer;
    uintptr_t ahead = core_site_visit(pass->site, pass->gpr[0]);
    struct core_area area;

    if (!shape_of(transfer, pass, &area))
        return false;
    if (area.rows > 1 && area.stride < area.size)
        return load_overlapping(pass, &area, transfer->pitch);
    if (!core_find_whole_area(pass->port, pass->gpr[0], CORE_READ, &area))
        return false;
    if (transfer->can_lend)
        pass->ticket = core_backlog_lend(pass->port, pass->site, &area, pass->result[0]);
    /* A copy of short rows does better to prefetch as it goes. */
    if (ahead && (pass->ticket || area.size >= LOAN_LEAST)) {
        core_prefetch_ahead(&pass->port->prefetcher, pass->site, &area);
        ahead = 0;
    }
    if (!pass->ticket)
        core_read_area(pass->port, &area, pass->result[0], transfer->pitch, ahead);
    return true;
}

static bool store_whole(struct core_shortcut *shortcut, struct core_pass *pass)
{
    struct core_late_store store = {.payload = pass->source[0],
                                    .ahead = core_site_visit(pass->site, pass->gpr[0]),
                                    .pitch = shortcut->transfer.pitch};

    return shape_of(&shortcut->transfer, pass, &store.area) &&
           core_store_area(pass->port, pass->gpr[0], &store, &pass->ticket);
}

/*
 * A loan stands for the whole payload. Engines check the values of some types before they use them,
 * and of the cube's 64-bit parameters, so those must not change meanwhile.
 */
static bool can_lend(const struct rectangle *area)
{
    const struct isa_tile *desc = &area->tile->desc;

    return desc->capacity >= LOAN_LEAST &&
           area->rows * area->columns * area->bits / 8 == desc->capacity && area->bits < 64 &&
           !isa_dtype_unused_bits(desc->dtype);
}

static bool describe(const struct core_work *work, const struct core_tile *tile,
                     struct core_transfer *transfer)
{
    const struct rectangle area = rectangle_of(work, tile);

    *transfer = (struct core_transfer){
        .rows = area.rows,
        .size = area.columns * area.bits / 8,
        .pitch = area.pitch_bits / 8,
        .alignment = alignment_of(&area),
        .has_stride = work->header->has & ISA_HAS_IOR,
        .can_lend = can_lend(&area),
        .dense_stride = area.stride,
    };
    return rows_are_bytes(&area);
}

void core_shortcut_load(const struct core_work *work, struct core_shortcut *shortcut)
{
    if (describe(work, work->result, &shortcut->transfer))
        shortcut->run = load_whole;
}

void core_shortcut_store(const struct core_work *work, struct core_shortcut *shortcut)
{
    if (describe(work, work->source, &shortcut->transfer))
        shortcut->run = store_whole;
}
