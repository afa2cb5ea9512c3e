/* SPDX-License-Identifier: MIT */
#include "isa/rule.h"

#include <stdbool.h>
#include <stddef.h>

const struct isa_rule_info isa_rules[] = {
#define RULE(id, name, kind, decision, text) \
    {ISA_RULE_##name, ISA_TRAP_##kind, decision, #name, text},
#include "isa/rules/all.def"
#undef RULE
};

const unsigned isa_rule_count = sizeof(isa_rules) / sizeof(isa_rules[0]);

static const struct {
    uint8_t number;
    bool has_address;
} kinds[] = {
    [ISA_TRAP_ILLEGAL_INSTRUCTION] = {4, false}, [ISA_TRAP_ILLEGAL_BLOCK] = {5, false},
    [ISA_TRAP_POST_COMMIT] = {5, false},         [ISA_TRAP_SERVICE] = {6, false},
    [ISA_TRAP_INSTRUCTION_PC] = {32, true},      [ISA_TRAP_INSTRUCTION_PAGE] = {33, true},
    [ISA_TRAP_DATA_ALIGNMENT] = {34, true},      [ISA_TRAP_DATA_PAGE] = {35, true},
    [ISA_TRAP_BREAKPOINT] = {50, false},         [ISA_TRAP_ASSERT] = {52, false},
};

const struct isa_rule_info *isa_rule_info(unsigned id)
{
    for (unsigned i = 0; i < isa_rule_count; i++)
        if (isa_rules[i].id == id)
            return &isa_rules[i];
    return NULL;
}

unsigned isa_decision_adr(unsigned decision)
{
    if (decision == 0 || decision == ISA_ADR_0054)
        return decision;
    return decision <= 17 ? 75 : 76;
}

void isa_trap_classify(struct isa_trap *trap)
{
    const struct isa_rule_info *info = isa_rule_info(trap->rule);

    trap->kind = info ? info->kind : ISA_TRAP_NONE;
    trap->number = kinds[trap->kind].number;
    trap->argument = kinds[trap->kind].has_address ? trap->fault_address : trap->pc;
}
