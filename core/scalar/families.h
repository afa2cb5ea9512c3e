/* SPDX-License-Identifier: MIT */
/* Inside the scalar engine: the instructions that are not in frequent.def, by family. */
#ifndef CORE_SCALAR_FAMILIES_H
#define CORE_SCALAR_FAMILIES_H

#include "core/scalar/scalar.h"
#include "isa/scalar.h"

/* An instruction being executed. Its results are written only if it ends with CORE_SCALAR_NEXT. */
struct core_instruction {
    const struct core_scalar *scalar;
    const struct isa_form *form;
    struct isa_insn insn;
    uint64_t pc;
    uint64_t left, right, third;
    uint64_t result, second_result;
    uint64_t next; /* where the PE goes on; a family may change it */
};

enum core_scalar_end core_scalar_integer(struct core_instruction *in);
enum core_scalar_end core_scalar_control(struct core_instruction *in);
enum core_scalar_end core_scalar_access(struct core_instruction *in);
enum core_scalar_end core_scalar_atomic(struct core_instruction *in);
enum core_scalar_end core_scalar_float(struct core_instruction *in);
enum core_scalar_end core_scalar_system(struct core_instruction *in);
enum core_scalar_end core_scalar_queue(struct core_instruction *in);

/* Ends with the fault that the port has recorded. A resume runs the instruction at `pc` again. */
static inline enum core_scalar_end core_scalar_fault(const struct core_scalar *scalar, uint64_t pc)
{
    scalar->port->trap.pc = pc;
    scalar->registers->pc = pc;
    return CORE_SCALAR_TRAP;
}

/* The same for a rule that concerns no address. */
static inline enum core_scalar_end core_scalar_refuse(const struct core_scalar *scalar, uint64_t pc,
                                                      enum isa_rule rule)
{
    scalar->port->trap = (struct isa_trap){.rule = rule};
    return core_scalar_fault(scalar, pc);
}

static inline enum core_scalar_end core_instruction_end(const struct core_instruction *in,
                                                        bool accessed)
{
    return accessed ? CORE_SCALAR_NEXT : core_scalar_fault(in->scalar, in->pc);
}

static inline bool core_is_signed(const struct core_instruction *in)
{
    return in->form->flags & ISA_FLAG_SIGNED;
}

/* Extends the low `bits` of a value, 1 to 64 of them. */
static inline uint64_t core_extend(uint64_t value, unsigned bits, bool is_signed)
{
    value <<= 64 - bits;
    return is_signed ? (uint64_t)((int64_t)value >> (64 - bits)) : value >> (64 - bits);
}

static inline void core_drop_reservation(const struct core_scalar *scalar)
{
    scalar->port->reservations[scalar->pe] = (struct isa_reservation){0};
    core_port_rewatch(scalar->port);
}

#endif
