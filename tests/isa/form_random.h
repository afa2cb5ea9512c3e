/* SPDX-License-Identifier: MIT */
/* Repeatable random instructions. */
#ifndef TESTS_ISA_FORM_RANDOM_H
#define TESTS_ISA_FORM_RANDOM_H

#include "isa/form.h"

/* SplitMix64 */
static inline uint64_t random_bits(uint64_t *seed)
{
    uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* An instruction of the form with an assigned value in every field. */
static inline struct isa_insn random_insn(enum isa_form_id form, uint64_t *seed)
{
    struct isa_insn insn = {.form = form, .length = isa_forms[form].format->length};
    uint64_t fields = ~isa_form_mask(form) & UINT64_MAX >> (64 - 8 * insn.length);

    /* Later tries have fewer bits set, for the fields that must be zero. */
    for (unsigned tries = 0;; tries++) {
        uint64_t bits = random_bits(seed);

        for (unsigned i = 0; i < tries % 5; i++)
            bits &= random_bits(seed);
        insn.bits = isa_forms[form].opcode | (bits & fields);
        if (isa_reserved_field(&insn) == ISA_F_COUNT)
            return insn;
    }
}

#endif
