/* SPDX-License-Identifier: MIT */
/*
 * What a PE may assume of the Shared bank. Other PEs may be ahead of it, behind it or on another
 * path, but it meets them at each block that binds a register. So it can rely on the writes that it
 * took part in: the first fixes the descriptor for good, and only it can write its own lane.
 */
#include "libpto/validate/walk.h"

static struct shared_fact fact_of(const struct walk *walk, unsigned id)
{
    return walk->facts.bank ? walk->facts.bank->reg[id]
                            : (struct shared_fact){.kind = SHARED_UNKNOWN};
}

static bool can_rely_on(const struct walk *walk, const struct shared_fact *fact, bool writes)
{
    unsigned mask = walk->header.mask;

    if (fact->kind == SHARED_UNKNOWN)
        return false;
    /* Had another PE allocated the register, this write would fail. */
    if (fact->kind == SHARED_UNTOUCHED)
        return writes || (walk->facts.in_step && mask == walk->launch);
    /* Two writes that conflict do so in either order. */
    if (walk->facts.in_step)
        return writes || (mask & fact->writers);
    return !(mask & ~fact->writers);
}

static void warn_of_unwritten_lanes(struct walk *walk, const struct shared_fact *fact, unsigned id)
{
    unsigned unwritten = walk->header.mask & ~fact->state.initialized;

    if (fact->kind == SHARED_UNTOUCHED)
        walk_warn(walk, walk->block.address,
                  "nothing has written S%u, so this block reads undefined values (ADR 0076, "
                  "Decision 030)",
                  id);
    else if (fact->kind == SHARED_EXACT && unwritten && walk->facts.in_step)
        walk_warn(walk, walk->block.address,
                  "nothing has written PE%d's lane of S%u, so this block reads undefined values "
                  "(ADR 0076, Decision 030)",
                  __builtin_clz(unwritten) - __builtin_clz(ISA_PE_BIT(0)), id);
}

/*
 * Whether a block takes nothing from the descriptor of a Shared source. No descriptor then allows
 * more than an unwritten register does, or gives another result.
 */
static bool states_its_schema(const struct isa_header *header)
{
    return header->kind == ISA_BLOCK_CUBE ||
           ((header->has & ISA_HAS_LBS) == ISA_HAS_LBS && header->dtype != ISA_DTYPE_NONE &&
            !header->datr.layout);
}

bool walk_shared_view(struct walk *walk, const struct isa_shared_binding *binding,
                      struct isa_shared *view)
{
    struct shared_fact fact = fact_of(walk, binding->id);

    if (!binding->capacity)
        warn_of_unwritten_lanes(walk, &fact, binding->id);
    *view = (struct isa_shared){0};
    /* With no fact to rely on, a write is checked as the first would be. */
    if (!can_rely_on(walk, &fact, binding->capacity))
        return binding->capacity || states_its_schema(&walk->header);
    *view = fact.state;
    view->published |= fact.kind != SHARED_UNTOUCHED && !walk->facts.in_step;
    return true;
}

static struct shared_fact after_write(const struct walk *walk, struct shared_fact fact,
                                      const struct isa_tile *tile)
{
    bool relied_on = can_rely_on(walk, &fact, true);

    if (!tile)
        return (struct shared_fact){.kind = SHARED_UNKNOWN};
    if (relied_on) {
        isa_shared_write(&fact.state, tile, isa_header_publishes(&walk->header));
        fact.kind = fact.kind == SHARED_UNTOUCHED ? SHARED_EXACT : fact.kind;
    } else {
        struct isa_tile widest = *tile;

        widest.mask = ISA_ALL_PES;
        fact = (struct shared_fact){.kind = SHARED_DESCRIBED};
        isa_shared_write(&fact.state, &widest, true);
    }
    fact.writers |= tile->mask;
    return fact;
}

void walk_shared_write(struct walk *walk, const struct isa_tile *tile)
{
    unsigned id = walk->header.shared[0].id;
    struct shared_fact fact = after_write(walk, fact_of(walk, id), tile);

    if (!walk->owns_bank)
        walk->facts.bank = store_copy_bank(&walk->flow.store, walk->facts.bank);
    walk->owns_bank = true;
    if (walk->facts.bank)
        walk->facts.bank->reg[id] = fact;
}
