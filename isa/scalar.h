/* SPDX-License-Identifier: MIT */
/* The rules of body instructions and templates, for the core and the validator alike. */
#ifndef ISA_SCALAR_H
#define ISA_SCALAR_H

#include "isa/form.h"
#include "isa/header.h"
#include "isa/state.h"

#define ISA_SCALAR_QUEUE_DEPTH 4
#define ISA_MSET_MAX           63

/* ACRC with this request type, and this number in x1, ends the PE. */
#define ISA_EXIT_REQUEST 1
#define ISA_EXIT_SERVICE 94

enum isa_sysreg {
#define SYSREG(name, address, writable) ISA_SYSREG_##name = (address),
#include "isa/sysregs.def"
#undef SYSREG
};

/* What LSRGET reads. */
enum isa_block_word {
    ISA_WORD_ADDRESS,
    ISA_WORD_TARGET,
    ISA_WORD_CONTROL,
};

/*
 * Whether the instruction may stand in this block. Of the block it reads `kind`, `transfer`,
 * `attributes` and `flags`. This rule comes before all others.
 */
enum isa_rule isa_scalar_placement(const struct isa_insn *insn,
                                   const struct isa_block_state *block);

/* The same for a SETC condition. */
static inline enum isa_rule isa_condition_placement(const struct isa_block_state *block)
{
    if (!(block->flags & ISA_BLOCK_OPEN) || block->transfer != ISA_TRANSFER_COND)
        return ISA_RULE_SETC_NOT_CONDITIONAL;
    return block->flags & ISA_BLOCK_CONDITION_SET ? ISA_RULE_SECOND_SETC : ISA_OK;
}

/* The ISA_BLOCK_* flags that the instruction sets, whatever its operands hold. */
uint8_t isa_scalar_block_flags(const struct isa_insn *insn);

/* The rules that need nothing but the bits of a body instruction or a template. */
enum isa_rule isa_scalar_check(const struct isa_insn *insn);

/* The entries that must hold a value: bits 0-3 are T#1 to T#4, and bits 4-7 are U#1 to U#4. */
uint8_t isa_scalar_queue_sources(const struct isa_insn *insn);

/* The entries that hold one, as the same bits. */
static inline uint8_t isa_scalar_queue_entries(unsigned t_count, unsigned u_count)
{
    unsigned t = t_count < ISA_SCALAR_QUEUE_DEPTH ? t_count : ISA_SCALAR_QUEUE_DEPTH;
    unsigned u = u_count < ISA_SCALAR_QUEUE_DEPTH ? u_count : ISA_SCALAR_QUEUE_DEPTH;

    return (uint8_t)(((1u << t) - 1) | ((1u << u) - 1) << ISA_SCALAR_QUEUE_DEPTH);
}

/* A frame command's registers are a range of the ring from a0 to x3. */
unsigned isa_frame_count(const struct isa_insn *insn);
unsigned isa_frame_register(unsigned first, unsigned ordinal);

enum isa_rule isa_copy_check(uint64_t destination, uint64_t source, uint64_t length);

#endif
