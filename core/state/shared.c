/* SPDX-License-Identifier: MIT */
#include "core/state/shared.h"

#include <string.h>

static _Alignas(64) uint8_t poison[ISA_TILE_MAX] = {[0 ... ISA_TILE_MAX - 1] = ISA_POISON};

uint8_t *core_shared_lane(const struct core_shared_bank *bank, unsigned id, unsigned pe)
{
    return bank->lane[id][pe] ? bank->lane[id][pe] : poison;
}

void core_shared_update(struct core_shared_bank *bank, struct core_pool *pool, unsigned id,
                        const struct isa_tile *tile, uint8_t *const lane[ISA_PES], bool publish)
{
    if (!bank->state[id].tile.capacity)
        bank->footprint += isa_tile_footprint(tile);
    isa_shared_write(&bank->state[id], tile, publish);
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        if (tile->mask & ISA_PE_BIT(pe)) {
            core_pool_give(pool, bank->lane[id][pe], tile->capacity);
            bank->lane[id][pe] = lane[pe];
        }
    }
}

void core_shared_clear(struct core_shared_bank *bank, struct core_pool *pool)
{
    if (!bank->footprint)
        return;
    for (unsigned id = 0; id < ISA_SHARED_REGISTERS; id++)
        for (unsigned pe = 0; pe < ISA_PES; pe++)
            core_pool_give(pool, bank->lane[id][pe], bank->state[id].tile.capacity);
    memset(bank, 0, sizeof(*bank));
}
