/* SPDX-License-Identifier: MIT */
/*
 * Asks the ISA's own rules what a block produces. The builder knows no operation's result: it
 * offers each number of results and each TSize, the smallest first, until the rules accept one.
 */
#include "libpto/builder/block.h"

#include <stdio.h>
#include <string.h>

#include "libpto/program/explain.h"

const struct isa_terms block_terms = {
    {"the number of columns", "the number of rows", "PTO_WITH_PHYSICAL_COLUMNS"}};

struct trial {
    struct isa_header header;
    struct isa_shared shared[ISA_SHARED_BINDINGS];
    struct isa_operands in;
    uint16_t blamed[ISA_RESULTS_MAX]; /* the sizes at which a refused block is explained */
};

struct tile_text block_describe_tile(const struct isa_tile *tile)
{
    struct tile_text out;

    explain_tile(tile, out.text, sizeof(out.text));
    return out;
}

static struct bindings trial_bindings(const struct pto_builder *b, const struct block *block)
{
    struct bindings bindings = {.mask = block->mask, .result_count = block->result_count};

    memcpy(bindings.capacity, block->capacity, sizeof(bindings.capacity));
    for (unsigned i = 0; i < block->tile_count; i++) {
        unsigned alias = 0;

        while (block->tile[alias] != block->tile[i])
            alias++;
        if (!builder_value(b, block->tile[i])->is_shared)
            bindings.source[bindings.source_count++] = alias;
    }
    return bindings;
}

static enum isa_rule try_header(struct pto_builder *b, const struct block *block,
                                struct isa_header *header)
{
    struct bindings bindings = trial_bindings(b, block);
    struct commands commands = {0};
    enum isa_rule rule = ISA_OK;

    block_encode_head(b, block, &commands);
    block_encode_bindings(b, &bindings, &commands);
    if (b->error)
        return ISA_RULE_RESERVED_FIELD;
    isa_header_open(header, &commands.insn[0], 0);
    for (unsigned i = 1; i < commands.count && !rule; i++)
        rule = isa_header_add(header, &commands.insn[i]);
    return rule ? rule : isa_header_finish(header);
}

static void gather_operands(const struct pto_builder *b, const struct block *block,
                            struct trial *trial)
{
    struct isa_operands *in = &trial->in;
    unsigned locals = 0, shareds = 0;

    *in = (struct isa_operands){.header = &trial->header, .feature_map_unknown = true};
    for (unsigned lb = 0; lb < block->lb_count; lb++)
        in->lb[lb] = block->lb[lb];
    for (unsigned i = 0; i < block->scalar_count; i++) {
        if (block->scalar[i].gpr == PTO_GPR_ZERO)
            in->gpr[i] = block->scalar[i].offset;
        else
            in->gpr_unknown |= 1 << i;
    }
    for (unsigned i = 0; i < ISA_SHARED_BINDINGS; i++)
        in->shared[i] = &trial->shared[i];
    for (unsigned i = 0; i < block->tile_count; i++) {
        const struct value *value = builder_value(b, block->tile[i]);

        if (value->is_shared)
            isa_shared_write(&trial->shared[shareds++], &value->tile, true);
        else
            in->source[locals++] = &value->tile;
    }
}

static enum isa_rule check_readable(const struct trial *trial)
{
    enum isa_rule rule = ISA_OK;

    for (unsigned i = 0; i < trial->header.source_count; i++)
        for (unsigned pe = 0; pe < ISA_PES && !rule; pe++)
            if (trial->header.mask & ISA_PE_BIT(pe))
                rule = isa_source_readable(trial->in.source[i], pe);
    return rule;
}

static enum isa_rule try_sizes(struct block *block, struct trial *trial)
{
    struct isa_header *header = &trial->header;
    unsigned result = 0;

    for (unsigned i = 0; i < header->binding_count; i++)
        if (header->binding[i].capacity)
            header->binding[i].capacity = block->capacity[result++];
    if (isa_header_writes_shared(header))
        header->shared[0].capacity = block->capacity[0];
    return isa_operation_plan(&trial->in, &block->plan);
}

/* Counts through the sizes as an odometer does. False once all have been tried. */
static bool next_sizes(struct block *block, unsigned sized, const uint16_t *least)
{
    for (unsigned i = sized; i-- > (block_has(block, PTO_WITH_CAPACITY) ? 1 : 0);) {
        if (block->capacity[i] < ISA_TILE_MAX) {
            block->capacity[i] *= 2;
            return true;
        }
        block->capacity[i] = least[i];
    }
    return false;
}

/* Where no size is legal, the rule to blame is the first that is not just about a size. */
static enum isa_rule find_sizes(struct pto_builder *b, struct block *block, struct trial *trial,
                                unsigned sized, const uint16_t *least)
{
    unsigned natural = block->tile_count ? builder_value(b, block->tile[0])->tile.capacity : 0;
    enum isa_rule blamed = ISA_RULE_DESTINATION_SHAPE;

    memcpy(block->capacity, least, sizeof(block->capacity));
    do {
        enum isa_rule rule = try_sizes(block, trial);

        if (!rule)
            return ISA_OK;
        if (blamed == ISA_RULE_DESTINATION_SHAPE ||
            (rule != ISA_RULE_DESTINATION_SHAPE && block->capacity[0] == natural)) {
            blamed = rule;
            memcpy(trial->blamed, block->capacity, sizeof(trial->blamed));
        }
    } while (next_sizes(block, sized, least));
    return blamed;
}

/* Takes the sizes at which each result has the room that PTO_WITH_CAPACITY promises, if legal. */
static void prefer_roomy_sizes(struct pto_builder *b, struct block *block, struct trial *trial,
                               unsigned sized)
{
    struct block roomy = *block;
    uint16_t least[ISA_RESULTS_MAX];

    memcpy(least, block->capacity, sizeof(least));
    for (unsigned i = block_has(block, PTO_WITH_CAPACITY); i < sized; i++) {
        const struct isa_tile *result = &block->plan.result[i];

        if (!(result->flags & ISA_TILE_PREDICATE) &&
            least[i] < block_least_capacity(b, result->dtype))
            least[i] = block_least_capacity(b, result->dtype);
    }
    if (find_sizes(b, &roomy, trial, sized, least) == ISA_OK)
        *block = roomy;
}

static bool refuse(struct pto_builder *b, const struct block *block, enum isa_rule rule,
                   const struct isa_cause *cause)
{
    char sources[BLOCK_TILES_MAX * (sizeof(struct tile_text) + 8)] = "", citation[32];
    char call[32] = "operation", *end = sources;

    if (!block->by_name)
        snprintf(call, sizeof(call), "%s", block->operation->name);
    for (char *letter = call; *letter; letter++)
        *letter |= *letter >= 'A' && *letter <= 'Z' ? 'a' - 'A' : 0;
    for (unsigned i = 0; i < block->tile_count; i++)
        end = stpcpy(stpcpy(end, i ? " and " : " of "),
                     block_describe_tile(&builder_value(b, block->tile[i])->tile).text);
    if (!block->tile_count)
        snprintf(sources, sizeof(sources), " of %s %ux%u",
                 isa_dtype_name(block->option[PTO_WITH_DTYPE]) ?: "no type", block->lb[1],
                 block->lb[0]);
    explain_citation(rule, citation, sizeof(citation));
    return builder_fail(b, -EINVAL, "pto_%s(), operation %u, %s%s: %s%s", call, b->operations,
                        block->operation->name, sources, isa_cause_text(cause, rule), citation);
}

static enum isa_rule count_results(struct pto_builder *b, struct block *block, struct trial *trial)
{
    enum isa_rule rule = try_header(b, block, &trial->header);

    while (rule == ISA_RULE_DESTINATION_COUNT && block->result_count < ISA_RESULTS_MAX) {
        block->result_count++;
        rule = try_header(b, block, &trial->header);
    }
    return rule;
}

bool block_plan(struct pto_builder *b, struct block *block)
{
    bool to_shared = block_has(block, PTO_WITH_SHARED);
    uint16_t least[ISA_RESULTS_MAX] = {ISA_TILE_MIN, ISA_TILE_MIN, ISA_TILE_MIN};
    struct isa_cause cause = {&block_terms};
    struct trial trial = {0};

    if (block_has(block, PTO_WITH_CAPACITY))
        least[0] = block->option[PTO_WITH_CAPACITY];
    memcpy(block->capacity, least, sizeof(least));
    block->result_count = to_shared ? 0 : block->operation->arity.results;
    gather_operands(b, block, &trial);

    enum isa_rule rule = count_results(b, block, &trial);
    unsigned sized = to_shared ? 1 : block->result_count;

    if (b->error)
        return false;
    if (rule)
        isa_explain_header(&cause, rule, &trial.header);
    if (rule || (rule = check_readable(&trial)))
        return refuse(b, block, rule, &cause);
    if (find_sizes(b, block, &trial, sized, least)) {
        memcpy(block->capacity, trial.blamed, sizeof(block->capacity));
        trial.in.cause = &cause;
        return refuse(b, block, try_sizes(block, &trial), &cause);
    }
    prefer_roomy_sizes(b, block, &trial, sized);
    return true;
}
