/* SPDX-License-Identifier: MIT */
/*
 * Saved state is untrusted, so an engine may meet any well-formed descriptor. These are seeded
 * random blocks whose payloads end at a guard page, with sources that cannot be written.
 */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/engines/engine.h"
#include "isa/layout.h"
#include "isa/ops/variants.h"
#include "tests/tiles/script.h"

#define SOURCES    3
#define RESULTS    2
#define LEGAL_RUNS 150
#define TRIES_MAX  2000000

static enum isa_rule (*const engines[])(struct core_work *) = {
#define FAMILY(id, name) core_engine_##name,
#include "isa/families.def"
#undef FAMILY
};

static uint64_t seed = 1;

static unsigned below(unsigned bound)
{
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (seed >> 33) % bound;
}

static enum isa_dtype type_in(uint32_t set)
{
    unsigned code;

    do
        code = below(ISA_DTYPE_CODES);
    while (!isa_dtype_in(code, set));
    return code;
}

/* Often one of the two ends, where the faults are. */
static unsigned up_to(unsigned most)
{
    unsigned pick = below(4);

    return pick == 0 ? 1 : pick == 1 ? most : 1 + below(most);
}

static struct isa_tile any_tile(enum isa_dtype dtype)
{
    struct isa_tile tile;

    do {
        tile = (struct isa_tile){ISA_TILE_MIN << below(7), .columns = 1 << below(15), .mask = 8};
        tile.dtype = dtype;
        tile.rows = tile.capacity * 8 / isa_dtypes[dtype].bits / tile.columns;
        tile.valid_rows = up_to(tile.rows ?: 1);
        tile.valid_columns = up_to(tile.columns);
        tile.layout = below(2) ? ISA_LAYOUT_ND : below(4);
        tile.flags = below(4) ? ISA_TILE_DEFINED : below(ISA_TILE_FLAGS + 1);
    } while (!isa_tile_well_formed(&tile));
    return tile;
}

/* A tile that has enough in common with `first` to pass some schema. */
static struct isa_tile related_tile(const struct isa_tile *first)
{
    struct isa_tile tile = *first;
    struct isa_shape shape = {first->valid_rows, first->valid_columns, first->columns};
    enum isa_dtype dtype = first->dtype;

    switch (below(8)) {
    case 0:
        return any_tile(below(2) ? dtype : ISA_U8);
    case 1:
        shape.valid_columns = shape.columns = 1;
        break;
    case 2:
        shape.valid_rows = 1;
        break;
    case 3:
        dtype = type_in(ISA_DTYPES_INTEGER);
        break;
    case 4:
        tile.flags |= ISA_TILE_PREDICATE;
        tile.capacity = ISA_TILE_MIN << below(7);
        return isa_tile_well_formed(&tile) ? tile : *first;
    default:
        return tile;
    }
    tile.capacity = ISA_TILE_MIN << below(7);
    return isa_tile_describe(&tile, dtype, shape) ? *first : tile;
}

static struct isa_header any_header(const struct isa_operation *op, const struct isa_tile *first)
{
    static const uint8_t layouts[] = {0, 0, 0, 0, 1, 3, 4, 6, 8, 9, 17, 18, 20, 27, 28, 30};
    struct isa_header header = {.operation = op, .dtype = first->dtype, .mask = 8};

    header.has = (op->arity.gprs ? ISA_HAS_IOR : 0) | (op->datr ? ISA_HAS_DATR : 0);
    header.datr = (struct isa_datr){
        .dtype = !(op->datr & ISA_DATR_DTYPE) || below(4) == 0 ? ISA_DTYPE_NONE
                                                               : type_in(ISA_DTYPES_ALL),
        .layout = op->datr & ISA_DATR_LAYOUT ? layouts[below(COUNT(layouts))] : 0,
        .pad = op->datr & ISA_DATR_PAD ? below(4) : 0,
        .cmode = op->datr & ISA_DATR_CMODE ? below(6) : 0,
        .rmode = op->datr & ISA_DATR_RMODE ? below(8) : 0,
    };
    header.source_count = op->arity.sources;
    header.destination_count = op->arity.results;
    header.binding_count = op->arity.sources > 2 || op->arity.results > 1 ? 2 : 1;
    header.binding[0].source_count = op->arity.sources > 2 ? 2 : op->arity.sources;
    header.binding[1].source_count = op->arity.sources > 2;
    for (unsigned i = 0; i < op->arity.results; i++)
        header.binding[header.binding_count - 1 - i].capacity =
            below(2) ? first->capacity : ISA_TILE_MIN << below(7);
    return header;
}

static void any_dimensions(struct isa_header *header, struct isa_operands *in,
                           const struct isa_tile *first)
{
    unsigned columns = 1 << below(12);
    uint16_t shapes[][ISA_LBS] = {
        {first->valid_columns, first->valid_rows, first->columns},
        {first->valid_rows, first->valid_columns, first->rows},
        {first->valid_columns * 2, first->valid_rows, first->columns * 2},
        {first->valid_columns, up_to(first->rows), first->columns},
        {up_to(columns), up_to(8), columns},
        {below(65)},
        {0},
    };

    memcpy(in->lb, shapes[below(2) ? 0 : below(COUNT(shapes))], sizeof(in->lb));
    for (unsigned i = 0; i < ISA_LBS; i++)
        header->has |= in->lb[i] ? ISA_HAS_LB(i) : 0;
    for (unsigned i = 0; i < header->operation->arity.gprs; i++)
        in->gpr[i] = below(2) ? below(2) : (uint64_t)(below(64) - 32) << below(48);
}

static struct isa_feature_map any_feature_map(void)
{
    uint16_t fields[16];
    struct isa_feature_map map = {.layout = 1, .logical_channels = up_to(4)};

    for (unsigned i = 0; i < COUNT(fields); i++)
        fields[i] = up_to(below(8) ? 6 : UINT16_MAX);
    memcpy((uint8_t *)&map + offsetof(struct isa_feature_map, batches), fields, sizeof(fields));
    return map;
}

/* Rooms that each end at a guard page, and one page of memory that stands for every address. */
struct arena {
    uint8_t *base;
    size_t room;
    struct core_port port;
    struct core_scratch scratch;
    struct isa_reservation reservations[ISA_PES];
    _Alignas(64) uint8_t page[CORE_PAGE_SIZE];
};

static void *every_page(void *opaque, uint64_t address, enum core_right right, size_t *size)
{
    return ((struct arena *)opaque)->page;
}

static struct core_tile place(struct arena *arena, unsigned n, const struct isa_tile *desc,
                              bool source)
{
    uint8_t *room = arena->base + 2 * n * arena->room;
    struct core_tile tile = {*desc, room + arena->room - desc->capacity};
    unsigned bound = (unsigned[]){1, 2, 256}[below(3)];

    assert_int_equal(mprotect(room, arena->room, PROT_READ | PROT_WRITE), 0);
    for (unsigned i = 0; source && i < desc->capacity; i++)
        tile.data[i] = below(bound);
    if (source)
        assert_int_equal(mprotect(room, arena->room, PROT_READ), 0);
    return tile;
}

/* Returns whether the block was legal, and so reached its engine. */
static bool try_block(struct arena *arena, const struct isa_operation *op)
{
    struct isa_tile first = any_tile(type_in(op->dtypes)), sources[SOURCES];
    struct isa_header header = any_header(op, &first);
    struct isa_feature_map map = any_feature_map();
    struct isa_operands in = {.header = &header, .feature_map = &map};
    struct core_work work = {
        .header = &header, .in = &in, .port = &arena->port, .scratch = &arena->scratch};
    struct isa_plan plan;

    any_dimensions(&header, &in, &first);
    for (unsigned i = 0; i < op->arity.sources; i++) {
        sources[i] = related_tile(&first);
        in.source[i] = &sources[i];
    }
    if (isa_operation_check_header(&header) || isa_operation_plan(&in, &plan))
        return false;
    for (unsigned i = 0; i < op->arity.sources; i++)
        work.source[i] = place(arena, i, &sources[i], true);
    for (unsigned i = 0; i < op->arity.results; i++) {
        assert_true(isa_tile_well_formed(&plan.result[i]));
        work.result[i] = place(arena, SOURCES + i, &plan.result[i], false);
    }

    enum isa_rule rule = engines[op->family](&work);

    assert_true(rule == ISA_OK || isa_rule_info(rule));
    return true;
}

static void engines_stay_inside_their_tiles(void **state)
{
    static struct arena arena;
    struct core_memory memory = {&arena, every_page};
    size_t page = sysconf(_SC_PAGESIZE), size;

    arena.room = page > ISA_TILE_MAX ? page : ISA_TILE_MAX;
    size = 2 * (SOURCES + RESULTS) * arena.room;
    arena.base = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(arena.base, MAP_FAILED);
    core_port_attach(&arena.port, &memory, arena.reservations);
    for (const struct isa_operation *op = isa_operations; op < isa_operations + ISA_OPERATION_COUNT;
         op++) {
        unsigned legal = 0;

        if (op->engine != ISA_ENGINE_VEC && op->engine != ISA_ENGINE_SFU &&
            op->family != ISA_FAMILY_GATHER && op->family != ISA_FAMILY_PREFETCH)
            continue;
        for (unsigned tries = 0; legal < LEGAL_RUNS && tries < TRIES_MAX; tries++)
            legal += try_block(&arena, op);
        if (legal < LEGAL_RUNS)
            fail_msg("only %u legal blocks of %s", legal, op->name);
    }
    core_port_destroy(&arena.port);
    munmap(arena.base, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(engines_stay_inside_their_tiles)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
