/* SPDX-License-Identifier: MIT */
#include "core/exec/wrong_result.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/core.h"
#include "core/engines/elements.h"
#include "isa/ops/transfer.h"

/* A setting has N in its low half, and the operation's id above that. */
#define OPERATION_SHIFT 32

bool core_wrong_result_parse(const char *text, uint64_t *setting)
{
    size_t length = strcspn(text, ":");
    unsigned long long one_in = 1;

    if (text[length]) {
        char *end;

        one_in = strtoull(text + length + 1, &end, 10);
        if (!isdigit((unsigned char)text[length + 1]) || *end || !one_in || one_in > UINT32_MAX)
            return false;
    }
    for (uint64_t id = 0; id < ISA_OPERATION_COUNT; id++) {
        const char *name = isa_operations[id].name;

        if (id != ISA_OP_TPREFETCH && strlen(name) == length && !strncasecmp(text, name, length)) {
            *setting = id << OPERATION_SHIFT | one_in;
            return true;
        }
    }
    return false;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Only valid elements count, so that the same values are spoiled wherever they came from. */
static uint64_t mix_tile(uint64_t hash, const struct core_tile *tile)
{
    bool predicate = tile->desc.flags & ISA_TILE_PREDICATE;

    for (size_t r = 0; r < tile->desc.valid_rows; r++)
        for (size_t c = 0; c < tile->desc.valid_columns; c++)
            hash =
                mix(hash, predicate ? core_predicate_get(tile, r, c) : core_tile_get(tile, r, c));
    return hash;
}

static uint64_t hash_sources(const struct core_work *work)
{
    const struct isa_header *header = work->header;
    uint64_t hash = 0;

    for (unsigned i = 0; i < header->source_count; i++)
        hash = mix_tile(hash, &work->source[i]);
    for (unsigned i = 0; i < header->shared_count && !isa_header_writes_shared(header); i++)
        hash = mix_tile(hash, &work->shared[i]);
    return hash;
}

/* Flips the bit below the sign, in an element of `region` that the hash chooses. */
static void spoil(const struct core_tile *tile, struct isa_shape region, uint64_t hash)
{
    if (!region.valid_rows || !region.valid_columns)
        return;

    size_t row = mix(hash, 1) % region.valid_rows, column = mix(hash, 2) % region.valid_columns;
    bool six_bits = tile->desc.dtype == ISA_E3M2 || tile->desc.dtype == ISA_E2M3;
    uint64_t bit = UINT64_C(1) << ((six_bits ? 6 : core_tile_bits(tile)) - 2);
    size_t index = row * tile->desc.columns + column;

    if (tile->desc.flags & ISA_TILE_PREDICATE)
        tile->data[index / 8] ^= 1u << index % 8;
    else
        core_tile_put(tile, row, column, core_tile_get(tile, row, column) ^ bit);
}

static struct isa_shape valid_region(const struct core_tile *tile)
{
    return (struct isa_shape){tile->desc.valid_rows, tile->desc.valid_columns};
}

/* A store's result is in memory, so it is given a spoiled copy of its source. */
static void spoil_stored(struct core_work *work, unsigned pe, uint64_t hash)
{
    struct core_tile *tile = work->header->shared_count ? work->shared : work->source;
    bool scatters = work->header->operation->family == ISA_FAMILY_GATHER;

    /* The port borrows each PE's copy until the commit. The engines that store use no scratch. */
    tile->data =
        memcpy(work->scratch->bytes + (size_t)pe * ISA_TILE_MAX, tile->data, tile->desc.capacity);
    spoil(tile, scatters ? valid_region(tile) : isa_transfer_shape(work->in, &tile->desc), hash);
}

enum isa_rule core_wrong_result_run(uint64_t setting, core_engine_fn *engine,
                                    struct core_work *work, unsigned pe)
{
    uint32_t one_in = (uint32_t)setting;

    if (work->header->operation->id != setting >> OPERATION_SHIFT)
        return engine(work);

    uint64_t hash = hash_sources(work);

    if (!work->result[0].data) {
        if (hash % one_in == 0)
            spoil_stored(work, pe, hash);
        return engine(work);
    }

    enum isa_rule rule = engine(work);

    if (rule)
        return rule;
    /* The right result stands for the sources that are no tiles: scalars and memory. */
    hash = mix_tile(hash, &work->result[0]);
    if (hash % one_in == 0)
        spoil(&work->result[0], valid_region(&work->result[0]), hash);
    return ISA_OK;
}
