/* SPDX-License-Identifier: MIT */
/* Checks a tile block at its commit, and follows its results into the hands. */
#include <string.h>

#include "libpto/program/explain.h"
#include "libpto/validate/walk.h"

struct operands {
    struct isa_operands in;
    struct isa_shared shared[ISA_SHARED_BINDINGS];
    uint8_t selector[ISA_SOURCES_MAX];
    unsigned source_count;
    bool known; /* enough for a plan */
};

static char hand_name(unsigned selector)
{
    return "tumn"[selector / ISA_HAND_DEPTH];
}

static void read_scalars(const struct walk *walk, struct operands *operands)
{
    for (unsigned lb = 0; lb < ISA_LBS; lb++) {
        operands->known &= walk->lb[lb].kind == SCALAR_NUMBER;
        operands->in.lb[lb] = isa_header_dim(&walk->header, lb, walk->lb[lb].value);
    }
    for (unsigned i = 0; i < ISA_IOR_SOURCES; i++) {
        struct scalar gpr = walk->facts.scalar[walk->header.ior_source[i]];

        if (gpr.kind == SCALAR_NUMBER)
            operands->in.gpr[i] = gpr.value;
        else
            operands->in.gpr_unknown |= 1 << i;
    }
}

/* Returns the PEs that can read all the sources. */
static unsigned read_sources(struct walk *walk, unsigned pes, struct operands *operands)
{
    operands->source_count = isa_operation_sources(&walk->header, operands->selector);
    for (unsigned i = 0; i < operands->source_count; i++) {
        unsigned selector = operands->selector[i], age = selector % ISA_HAND_DEPTH;
        const struct isa_tile *tile = &walk->facts.hand[selector / ISA_HAND_DEPTH][age];

        operands->in.source[i] = tile;
        operands->known &= !tile_is_unknown(tile);
        for (unsigned pe = 0; pe < ISA_PES; pe++) {
            enum isa_rule rule = pes & ISA_PE_BIT(pe) ? isa_source_readable(tile, pe) : ISA_OK;

            if (!rule)
                continue;
            walk_break(walk, ISA_PE_BIT(pe), rule, walk->block.address, "%s; it is %c#%u, on PE%u",
                       isa_rule_info(rule)->text, hand_name(selector), age + 1, pe);
            pes &= ~ISA_PE_BIT(pe);
        }
    }
    return pes;
}

static void append_tile(char *text, const char *name, const struct isa_tile *tile)
{
    char description[64];
    size_t length = strlen(text);

    explain_tile(tile, description, sizeof(description));
    if (tile->capacity)
        snprintf(text + length, FINDING_TEXT - length, "; %s is %s", name, description);
}

static void refuse_plan(struct walk *walk, unsigned pes, enum isa_rule rule,
                        const struct operands *operands)
{
    const struct isa_header *header = &walk->header;
    const uint16_t *lb = operands->in.lb;
    char text[FINDING_TEXT], name[8];

    snprintf(text, sizeof(text), "%s; this %s has type %s and LBs %u, %u and %u",
             isa_cause_text(operands->in.cause, rule), header->operation->name,
             isa_dtype_name(header->dtype) ?: "none", lb[0], lb[1], lb[2]);
    for (unsigned i = 0; i < operands->source_count; i++) {
        unsigned selector = operands->selector[i];

        snprintf(name, sizeof(name), "%c#%u", hand_name(selector), selector % ISA_HAND_DEPTH + 1);
        append_tile(text, name, operands->in.source[i]);
    }
    for (unsigned i = 0; i < header->shared_count; i++) {
        snprintf(name, sizeof(name), "S%u", header->shared[i].id);
        append_tile(text, name, &operands->shared[i].tile);
    }
    walk_break(walk, pes, rule, walk->block.address, "%s", text);
}

/* A store's dimension from its LB or, with none, from its source. 0 where that is not known. */
static unsigned stored_extent(const struct walk *walk, const struct operands *operands, unsigned lb)
{
    const struct isa_tile *source =
        operands->source_count ? operands->in.source[0] : &operands->shared[0].tile;

    if (walk->header.has & ISA_HAS_LB(lb))
        return walk->lb[lb].kind == SCALAR_NUMBER ? operands->in.lb[lb] : 0;
    return lb ? source->valid_rows : source->valid_columns;
}

static void warn_of_overlapping_rows(struct walk *walk, const struct operands *operands)
{
    const struct isa_header *header = &walk->header;

    if (header->operation->id != ISA_OP_TSTORE || !(header->has & ISA_HAS_IOR) ||
        (operands->in.gpr_unknown & 2) || stored_extent(walk, operands, 1) < 2)
        return;

    int64_t stride = (int64_t)operands->in.gpr[1];
    int row =
        (int)((stored_extent(walk, operands, 0) ?: 1) * isa_dtype_bits(header->dtype) + 7) / 8;

    if (!stride)
        walk_warn(walk, walk->block.address,
                  "the row stride is zero, so each row of this TSTORE overwrites the one before "
                  "(ADR 0076, Decision 022)");
    else if (stride > -row && stride < row)
        walk_warn(walk, walk->block.address,
                  "the rows of this TSTORE overlap, and each overwrites the one before in part: a "
                  "row is %d bytes, and the stride, "
                  "which is in bytes and not elements, is %d (ADR 0076, Decision 022)",
                  row, (int)stride);
}

/* Returns whether the block is legal for some of `pes`, with results that are known. */
static bool plan_block(struct walk *walk, unsigned pes, struct isa_plan *plan)
{
    const struct isa_header *header = &walk->header;
    struct isa_cause cause = {0};
    struct operands operands = {
        .in = {.header = header, .feature_map_unknown = true, .cause = &cause}, .known = true};

    read_scalars(walk, &operands);
    pes = read_sources(walk, pes, &operands);
    for (unsigned i = 0; i < header->shared_count; i++) {
        operands.known &= walk_shared_view(walk, &header->shared[i], &operands.shared[i]);
        operands.in.shared[i] = &operands.shared[i];
    }
    if (!pes)
        return false;

    enum isa_rule rule = operands.known ? isa_operation_plan(&operands.in, plan) : ISA_OK;

    if (rule)
        refuse_plan(walk, pes, rule, &operands);
    else
        warn_of_overlapping_rows(walk, &operands);
    return operands.known && !rule;
}

static void push_results(struct walk *walk, const struct isa_plan *plan)
{
    struct isa_tile unused[ISA_RESULTS_MAX];
    uint8_t hands[ISA_RESULTS_MAX];

    for (unsigned i = 0, count = isa_operation_results(&walk->header, hands, unused); i < count;
         i++) {
        struct isa_tile *hand = walk->facts.hand[hands[i]];

        memmove(hand + 1, hand, (ISA_HAND_DEPTH - 1) * sizeof(*hand));
        hand[0] = plan ? plan->result[i] : tile_unknown(walk->header.mask);
    }
}

void walk_tile_block(struct walk *walk)
{
    const struct isa_header *header = &walk->header;

    if (!isa_header_has_work(header))
        return;

    unsigned meeting = isa_header_meeting(header), absent = meeting & ~walk->launch;
    /* A block with no binding has no mask, and runs on every PE. */
    unsigned pes = (meeting ?: header->mask ?: ISA_ALL_PES) & walk->launch;
    struct isa_plan plan;

    if (pes && absent)
        walk_break(
            walk, pes, ISA_RULE_CANNOT_MEET, walk->block.address,
            "this block waits for the PEs of its mask to meet, and the launch leaves out PE%d",
            __builtin_clz(absent) - __builtin_clz(ISA_PE_BIT(0)));

    bool planned = pes && !absent && plan_block(walk, pes, &plan);

    if (!isa_header_writes_shared(header))
        push_results(walk, planned ? &plan : NULL);
    else if (pes)
        walk_shared_write(walk, planned ? &plan.result[0] : NULL);
}
