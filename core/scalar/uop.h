/* SPDX-License-Identifier: MIT */
/*
 * A translated instruction. Whatever its format, it has a left operand, x[left], and a right one,
 * (x[right] << shift) + immediate; an operand that it lacks names the zero register. A memory
 * access adds the two for its address.
 */
#ifndef CORE_SCALAR_UOP_H
#define CORE_SCALAR_UOP_H

#include <stdint.h>

/* clang-format off */

/* The frequent instructions, which the loop in run.c executes itself. */
enum core_uop_kind {
    CORE_UOP_GENERAL, /* all the others: executed by their family, from the form's action */
    CORE_UOP_ADD, CORE_UOP_SUB, CORE_UOP_AND, CORE_UOP_OR, CORE_UOP_XOR,
    CORE_UOP_SLL, CORE_UOP_SRL, CORE_UOP_SRA, CORE_UOP_MUL,
    CORE_UOP_ADDW, CORE_UOP_SUBW, CORE_UOP_ANDW, CORE_UOP_ORW, CORE_UOP_XORW,
    CORE_UOP_SLLW, CORE_UOP_SRLW, CORE_UOP_SRAW, CORE_UOP_MULW,
    CORE_UOP_SELECT,
    CORE_UOP_EQ, CORE_UOP_NE, CORE_UOP_LT, CORE_UOP_LTU, CORE_UOP_GE, CORE_UOP_GEU,
    CORE_UOP_TEST_AND, CORE_UOP_TEST_OR,
    CORE_UOP_LB, CORE_UOP_LH, CORE_UOP_LW, CORE_UOP_LD, CORE_UOP_LBU, CORE_UOP_LHU, CORE_UOP_LWU,
    CORE_UOP_SB, CORE_UOP_SH, CORE_UOP_SW, CORE_UOP_SD,
};

/* clang-format on */

/* What is done to x[right] before the shift. */
enum core_modifier {
    CORE_UNMODIFIED,
    CORE_SIGNED_WORD,
    CORE_UNSIGNED_WORD,
    CORE_NEGATED,
    CORE_INVERTED,
};

/* Bits of `needs`, above the eight queue entries of isa_scalar_queue_sources(). */
#define CORE_NEEDS_CONDITION 0x100 /* a COND block whose condition is still to be set */
#define CORE_NEEDS_MODIFIER  0x200

/* A destination beside the selectors: the block's commit condition. */
#define CORE_TO_CONDITION 32
#define CORE_TO_NOWHERE   24

struct core_uop {
    uint8_t kind; /* enum core_uop_kind */
    uint8_t left, right, shift;
    uint8_t third; /* the stored value, the addend or the predicate */
    uint8_t destination;
    uint16_t needs;
    uint64_t immediate;

    /* The loop does not read the rest. */
    uint64_t pc, bits;
    uint16_t form;
    uint16_t broken_rule; /* isa_scalar_check()'s verdict */
    uint8_t length;
    uint8_t modifier; /* enum core_modifier */
    uint8_t second_destination;
};

#endif
