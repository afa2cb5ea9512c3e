/* SPDX-License-Identifier: MIT */
/* The operation table, and the rules that hold for every family. */
#include "isa/operation.h"

#include <string.h>

#include "isa/ops/variants.h"

const struct isa_operation isa_operations[ISA_OPERATION_COUNT] = {
#define OP(name, engine, selector, family, variant, dtypes, datr, sources, results, gprs)    \
    {#name,  ISA_OP_##name, ISA_ENGINE_##engine,     selector, ISA_FAMILY_##family, variant, \
     dtypes, datr,          {sources, results, gprs}},
#include "isa/operations.def"
#undef OP
};

static const struct isa_schema *const schemas[] = {
#define FAMILY(id, name) &isa_schema_##name,
#include "isa/families.def"
#undef FAMILY
};

#define SELECTORS 128

enum {
    UNIT_VEC,
    UNIT_SFU = UNIT_VEC,
    UNIT_TLSU,
    UNIT_CUBE,
    UNITS
};

/* Each operation's id, plus one. */
static const uint8_t by_selector[UNITS][SELECTORS] = {
#define OP(name, engine, selector, ...) [UNIT_##engine][selector] = ISA_OP_##name + 1,
#include "isa/operations.def"
#undef OP
    [UNIT_TLSU][ISA_TMOV_INSERT] = ISA_OP_TMOV + 1,
    [UNIT_TLSU][ISA_TMOV_PUBLISH] = ISA_OP_TMOV + 1,
    [UNIT_TLSU][ISA_TMOV_BROADCAST] = ISA_OP_TMOV + 1,
    [UNIT_TLSU][ISA_TMOV_EXTRACT] = ISA_OP_TMOV + 1,
    [UNIT_TLSU][ISA_TSTORE_PART] = ISA_OP_TSTORE + 1,
};

const struct isa_operation *isa_operation_find(enum isa_block_kind kind, unsigned selector)
{
    unsigned unit = kind - ISA_BLOCK_TEPL;

    if (unit >= UNITS || selector >= SELECTORS || !by_selector[unit][selector])
        return NULL;
    return &isa_operations[by_selector[unit][selector] - 1];
}

/* Decisions 007 to 011: a field that the operation does not consume must be zero. */
static enum isa_rule check_unused_datr(const struct isa_datr *datr, unsigned consumed)
{
    if (datr->pad && !(consumed & ISA_DATR_PAD))
        return ISA_RULE_PAD_UNUSED;
    if (datr->cmode && !(consumed & ISA_DATR_CMODE))
        return ISA_RULE_CMODE_UNUSED;
    if (datr->layout && !(consumed & ISA_DATR_LAYOUT))
        return ISA_RULE_LAYOUT_UNUSED;
    if (datr->dtype && datr->dtype != ISA_DTYPE_NONE && !(consumed & ISA_DATR_DTYPE))
        return ISA_RULE_DATA_TYPE_UNUSED;
    if (datr->canonicalize && !(consumed & ISA_DATR_CANONICALIZE))
        return ISA_RULE_CANONICALIZE_UNUSED;
    if (datr->rmode && !(consumed & ISA_DATR_RMODE))
        return ISA_RULE_ROUNDING_UNUSED;
    if (datr->saturate && !(consumed & ISA_DATR_SAT))
        return ISA_RULE_SATURATE_UNUSED;
    return ISA_OK;
}

/* Decision 027: each B.IOS has the role that the schema gives it. */
static enum isa_rule check_shared_roles(const struct isa_header *header,
                                        const struct isa_arity *arity)
{
    if (header->shared_count != (arity->shared_result ? 1 : arity->shared_sources))
        return ISA_RULE_SHARED_COUNT;
    for (unsigned i = 0; i < header->shared_count; i++)
        if ((header->shared[i].capacity != 0) != arity->shared_result)
            return ISA_RULE_SHARED_ROLE;
    return ISA_OK;
}

static enum isa_rule check_bindings(const struct isa_header *header, const struct isa_arity *arity)
{
    enum isa_rule rule = check_shared_roles(header, arity);

    if (rule)
        return rule;
    if (header->source_count != arity->sources)
        return ISA_RULE_SOURCE_COUNT;
    if (header->destination_count != arity->results)
        return ISA_RULE_DESTINATION_COUNT;
    return isa_header_check_ior(header, arity->gprs);
}

enum isa_rule isa_operation_arity(const struct isa_header *header, struct isa_arity *arity)
{
    const struct isa_schema *schema = schemas[header->operation->family];

    *arity = header->operation->arity;
    return schema->check_header ? schema->check_header(header, arity) : ISA_OK;
}

enum isa_rule isa_operation_check_header(const struct isa_header *header)
{
    const struct isa_operation *operation = header->operation;
    struct isa_arity arity;

    /* Only TMOV's encoding admits ISA_DTYPE_NONE. */
    if (header->dtype != ISA_DTYPE_NONE && !isa_dtype_in(header->dtype, operation->dtypes))
        return ISA_RULE_DATA_TYPE;

    enum isa_rule rule =
        check_unused_datr(&header->datr, operation->datr) ?: isa_operation_arity(header, &arity);

    return rule ?: check_bindings(header, &arity);
}

unsigned isa_operation_sources(const struct isa_header *header, uint8_t selector[ISA_SOURCES_MAX])
{
    unsigned count = 0;

    for (unsigned i = 0; i < header->binding_count; i++)
        for (unsigned j = 0; j < header->binding[i].source_count && count < ISA_SOURCES_MAX; j++)
            selector[count++] = header->binding[i].source[j];
    return count;
}

unsigned isa_operation_results(const struct isa_header *header, uint8_t hand[ISA_RESULTS_MAX],
                               struct isa_tile result[ISA_RESULTS_MAX])
{
    unsigned count = 0;

    for (unsigned i = 0; i < header->binding_count && count < ISA_RESULTS_MAX; i++) {
        const struct isa_binding *binding = &header->binding[i];

        if (!binding->capacity)
            continue;
        hand[count] = binding->hand;
        result[count++] = (struct isa_tile){.capacity = binding->capacity, .mask = header->mask};
    }
    return count;
}

enum isa_rule isa_operation_plan(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    bool shared_result = isa_header_writes_shared(header);
    uint8_t hand[ISA_RESULTS_MAX];

    memset(plan, 0, sizeof(*plan));
    if (shared_result)
        plan->result[0] =
            (struct isa_tile){.capacity = header->shared[0].capacity, .mask = header->mask};
    else
        isa_operation_results(header, hand, plan->result);

    enum isa_rule rule = schemas[header->operation->family]->plan(in, plan);

    if (!rule && shared_result)
        rule = isa_shared_fit(in->cause, in->shared[0], &plan->result[0]);
    return rule;
}

bool isa_operation_plans_with_gprs(const struct isa_operation *operation)
{
    return !schemas[operation->family]->gprs_are_addresses;
}
