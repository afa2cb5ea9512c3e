/* SPDX-License-Identifier: MIT */
/* Where two paths differ, a join keeps whatever lets the most programs pass. */
#include "libpto/validate/facts.h"

#include <stdlib.h>
#include <string.h>

#define STORE_BYTES (64u << 20)

void *store_take(struct store *store, size_t size)
{
    store->used += size;
    return store->used <= STORE_BYTES ? malloc(size) : NULL;
}

struct bank *store_copy_bank(struct store *store, const struct bank *bank)
{
    struct bank *copy = store_take(store, sizeof(*copy));

    if (!copy)
        return NULL;
    if (bank)
        *copy = *bank;
    else
        memset(copy, 0, sizeof(*copy));
    copy->next = store->banks;
    store->banks = copy;
    return copy;
}

void store_clear(struct store *store)
{
    for (struct bank *next; store->banks; store->banks = next) {
        next = store->banks->next;
        free(store->banks);
    }
}

void facts_forget_gprs(struct facts *facts)
{
    for (unsigned i = 0; i < ISA_SELECTOR_COUNT; i++)
        facts->scalar[i] = (struct scalar){SCALAR_UNKNOWN};
    facts->scalar[ISA_REG_ZERO] = scalar_number(0);
}

void facts_forget(struct facts *facts)
{
    *facts = (struct facts){
        .scalar[ISA_REG_ZERO] = scalar_number(0),
        .t_count = UINT8_MAX,
        .u_count = UINT8_MAX,
        .alive = facts->alive,
        .handover = true,
    };
    for (unsigned hand = 0; hand < ISA_HANDS; hand++)
        for (unsigned age = 0; age < ISA_HAND_DEPTH; age++)
            facts->hand[hand][age] = tile_unknown(ISA_ALL_PES);
}

static bool join_scalar(struct scalar *scalar, struct scalar other)
{
    if (!scalar->kind || (scalar->kind == other.kind && scalar->value == other.value))
        return false;
    *scalar = (struct scalar){SCALAR_UNKNOWN};
    return true;
}

static bool same_tile(const struct isa_tile *x, const struct isa_tile *y)
{
    return !memcmp(x, y, sizeof(*x));
}

/* No block can read an empty entry, so a tile on the other path is all that matters. */
static bool join_tile(struct isa_tile *tile, struct isa_tile other)
{
    struct isa_tile before = *tile;

    if (!other.capacity)
        return false;
    if (!tile->capacity)
        *tile = other;
    tile->flags |= other.flags & ISA_TILE_PADDED;
    other.flags |= tile->flags & ISA_TILE_PADDED;
    if (!same_tile(tile, &other))
        *tile = tile_unknown(tile->mask | other.mask);
    return !same_tile(tile, &before);
}

static struct shared_fact join_shared(struct shared_fact fact, const struct shared_fact *other)
{
    if (fact.kind != other->kind || !same_tile(&fact.state.tile, &other->state.tile))
        return (struct shared_fact){.kind = SHARED_UNKNOWN};
    fact.writers &= other->writers;
    fact.state.published |= other->state.published;
    return fact;
}

static bool join_banks(struct store *store, struct facts *facts, const struct bank *other)
{
    const struct bank *before = facts->bank;

    if (!other)
        facts->bank = NULL;
    for (unsigned i = 0; i < ISA_SHARED_REGISTERS && facts->bank && before != other; i++) {
        struct shared_fact joined = join_shared(before->reg[i], &other->reg[i]);

        if (!memcmp(&joined, &before->reg[i], sizeof(joined)))
            continue;
        if (facts->bank == before)
            facts->bank = store_copy_bank(store, before);
        if (facts->bank)
            facts->bank->reg[i] = joined;
    }
    return facts->bank != before;
}

static bool raise_to(uint8_t *value, unsigned least)
{
    if (*value >= least)
        return false;
    *value = least;
    return true;
}

bool facts_join(struct store *store, struct facts *facts, const struct facts *other)
{
    /* A path that has broken a rule goes on only to find more errors, and gives way to any other.
     */
    if (facts->alive && !other->alive)
        return false;
    if (!facts->alive && other->alive) {
        *facts = *other;
        return true;
    }

    bool changed = (other->handover && !facts->handover) || (facts->in_step && !other->in_step);

    facts->handover |= other->handover;
    facts->in_step &= other->in_step;
    changed |= raise_to(&facts->alive, facts->alive | other->alive);
    changed |= raise_to(&facts->t_count, other->t_count);
    changed |= raise_to(&facts->u_count, other->u_count);
    for (unsigned i = 0; i < FACT_SCALARS; i++)
        changed |= join_scalar(&facts->scalar[i], other->scalar[i]);
    for (unsigned hand = 0; hand < ISA_HANDS; hand++)
        for (unsigned age = 0; age < ISA_HAND_DEPTH; age++)
            changed |= join_tile(&facts->hand[hand][age], other->hand[hand][age]);
    return join_banks(store, facts, other->bank) || changed;
}
