/* SPDX-License-Identifier: MIT */
/* The rules that a program can break, and the traps that report them. */
#ifndef ISA_RULE_H
#define ISA_RULE_H

#include <stdint.h>

enum isa_trap_kind {
    ISA_TRAP_NONE = 0,
    ISA_TRAP_POST_COMMIT = 1,
    ISA_TRAP_ILLEGAL_INSTRUCTION = 2,
    ISA_TRAP_ILLEGAL_BLOCK = 3,
    ISA_TRAP_INSTRUCTION_PC = 4,
    ISA_TRAP_INSTRUCTION_PAGE = 5,
    ISA_TRAP_DATA_ALIGNMENT = 6,
    ISA_TRAP_DATA_PAGE = 7,
    ISA_TRAP_BREAKPOINT = 8,
    ISA_TRAP_ASSERT = 9,
    ISA_TRAP_SERVICE = 10,
};

/* Trap records and saved state carry these ids, so an id is never changed or reused. */
enum isa_rule {
    ISA_OK = 0,
#define RULE(id, name, kind, decision, text) ISA_RULE_##name = (id),
#include "isa/rules/all.def"
#undef RULE
};

/* As a rule's Decision: ADR 0054, whose decisions have no numbers. */
#define ISA_ADR_0054 54

struct isa_rule_info {
    enum isa_rule id;
    enum isa_trap_kind kind;
    unsigned decision; /* 1-30, ISA_ADR_0054, or 0 for a rule from elsewhere */
    const char *name;
    const char *text;
};

extern const struct isa_rule_info isa_rules[];
extern const unsigned isa_rule_count;

/* NULL for ISA_OK and for an id that this release does not know. */
const struct isa_rule_info *isa_rule_info(unsigned id);

/* The ADR that holds a Decision, such as 76 for Decision 020; 0 for none. */
unsigned isa_decision_adr(unsigned decision);

/* What one PE reports when it traps. The layout is part of the saved state. */
struct isa_trap {
    uint32_t kind;   /* enum isa_trap_kind */
    uint32_t number; /* the architectural trap number */
    uint32_t cause;
    uint32_t rule;
    uint64_t block;             /* the BSTART of the block, or 0 outside one */
    uint64_t pc;                /* the instruction; after a commit, the continuation */
    uint64_t fault_address;     /* of the access, or the bad PC */
    uint64_t first_unreachable; /* page faults: the first byte that could not be reached */
    uint64_t continuation;      /* where a resume goes on */
    uint64_t argument;          /* the architectural trap argument */
};

/* Fills in kind, number and argument, which follow from the rule and the addresses. */
void isa_trap_classify(struct isa_trap *trap);

#endif
