// SPDX-License-Identifier: MIT
/*
 * The commands that are a block of their own. The frame commands and MCOPY go in steps, and keep
 * their operands and their progress in the PE's state, so that a resume repeats no step.
 */
#include "core/scalar/families.h"

#include <string.h>

#define COPY_STEP        8
#define COPY_BATCH       4096
#define BYTES_PER_BUDGET 16

/* The operands that a template keeps. */
enum {
    CALLER_SP,
    RETURN_TARGET
};
enum {
    DESTINATION,
    SOURCE,
    LENGTH
};

/*
 * Whether the command at the PC has begun. `active` is its address plus one, so that 0 means none.
 */
static bool is_resumed(const struct core_scalar *scalar)
{
    return scalar->template_state->active == scalar->registers->pc + 1;
}

static void begin(const struct core_scalar *scalar, uint64_t a, uint64_t b, uint64_t c)
{
    *scalar->template_state =
        (struct isa_template_state){.active = scalar->registers->pc + 1, .operand = {a, b, c}};
}

static enum core_scalar_end finish(const struct core_scalar *scalar, uint64_t next)
{
    *scalar->template_state = (struct isa_template_state){0};
    scalar->registers->pc = next;
    return CORE_SCALAR_NEXT;
}

static bool begin_frame(const struct core_scalar *scalar, const struct isa_insn *insn)
{
    enum isa_action action = isa_form_of(insn)->action;
    uint64_t *x = scalar->registers->x, size = (uint64_t)isa_field(insn, ISA_F_IMM);
    uint64_t sp = x[ISA_REG_SP];

    if (action == ISA_DO_FRAME_RETURN_RA && x[ISA_REG_RA] % 2)
        return core_port_fault(scalar->port, ISA_RULE_ODD_TARGET, x[ISA_REG_RA]);
    if (action != ISA_DO_FRAME_ENTRY) {
        begin(scalar, sp + size, x[ISA_REG_RA], 0);
        x[ISA_REG_SP] = sp + size;
        return true;
    }
    begin(scalar, sp, 0, 0);
    for (unsigned i = 0, count = isa_frame_count(insn),
                  first = (unsigned)isa_field(insn, ISA_F_FIRST_REG);
         i < count; i++)
        scalar->template_state->saved[i] = x[isa_frame_register(first, i)];
    x[ISA_REG_SP] = sp - size;
    return true;
}

static bool step_frame(const struct core_scalar *scalar, enum isa_action action, unsigned first)
{
    struct isa_template_state *state = scalar->template_state;
    uint64_t address = state->operand[CALLER_SP] - 8 * (state->progress + 1), value;

    if (action == ISA_DO_FRAME_ENTRY)
        return core_store(scalar->port, address, 8, state->saved[state->progress]);
    if (!core_load(scalar->port, address, 8, &value))
        return false;
    if (action == ISA_DO_FRAME_RETURN_STACK && state->progress == 0) {
        if (value % 2)
            return core_port_fault(scalar->port, ISA_RULE_ODD_TARGET, value);
        state->operand[RETURN_TARGET] = value;
    }
    scalar->registers->x[isa_frame_register(first, (unsigned)state->progress)] = value;
    return true;
}

static enum core_scalar_end run_frame(const struct core_scalar *scalar, const struct isa_insn *insn,
                                      int64_t *budget)
{
    struct isa_template_state *state = scalar->template_state;
    enum isa_action action = isa_form_of(insn)->action;
    bool returns = action == ISA_DO_FRAME_RETURN_RA || action == ISA_DO_FRAME_RETURN_STACK;
    unsigned first = (unsigned)isa_field(insn, ISA_F_FIRST_REG), count = isa_frame_count(insn);
    enum isa_rule rule = isa_scalar_check(insn);
    uint64_t pc = scalar->registers->pc;

    if (rule)
        return core_scalar_refuse(scalar, pc, rule);
    if (!is_resumed(scalar) && !begin_frame(scalar, insn))
        return core_scalar_fault(scalar, pc);
    *budget -= count;
    for (; state->progress < count; state->progress++)
        if (!step_frame(scalar, action, first))
            return core_scalar_fault(scalar, pc);
    return finish(scalar, returns ? state->operand[RETURN_TARGET] : pc + insn->length);
}

static bool copy_bytes(const struct core_scalar *scalar, size_t size)
{
    struct isa_template_state *state = scalar->template_state;
    uint8_t bytes[COPY_BATCH];

    if (!core_read(scalar->port, state->operand[SOURCE] + state->progress, bytes, size) ||
        !core_write(scalar->port, state->operand[DESTINATION] + state->progress, bytes, size))
        return false;
    state->progress += size;
    return true;
}

/*
 * By the ISA, MCOPY moves 8 bytes a step, then 4, 2 and 1. Steps are batched for speed, and a batch
 * that faults is halved until the faulting step is found.
 */
static enum core_scalar_end continue_copy(const struct core_scalar *scalar, uint64_t next,
                                          int64_t *budget)
{
    const struct isa_template_state *state = scalar->template_state;
    size_t limit = COPY_BATCH;

    while (state->progress < state->operand[LENGTH]) {
        uint64_t rest = state->operand[LENGTH] - state->progress;
        size_t size = limit;

        while (size > rest)
            size /= 2;
        *budget -= (int64_t)(1 + size / BYTES_PER_BUDGET);
        if (!copy_bytes(scalar, size)) {
            if (size <= COPY_STEP)
                return core_scalar_fault(scalar, scalar->registers->pc);
            limit = size / 2;
        } else if (*budget <= 0 && size < rest) {
            return CORE_SCALAR_MORE;
        }
    }
    return finish(scalar, next);
}

static enum core_scalar_end fill(const struct core_scalar *scalar, uint64_t address, uint8_t value,
                                 uint64_t length, uint64_t next)
{
    uint8_t bytes[ISA_MSET_MAX];

    if (length > ISA_MSET_MAX)
        return core_scalar_refuse(scalar, scalar->registers->pc, ISA_RULE_SET_TOO_LONG);
    memset(bytes, value, length);
    if (length && !core_write(scalar->port, address, bytes, length))
        return core_scalar_fault(scalar, scalar->registers->pc);
    return finish(scalar, next);
}

enum core_scalar_end core_template_run(const struct core_scalar *scalar,
                                       const struct isa_insn *insn, int64_t *budget)
{
    const uint64_t *x = scalar->registers->x;
    uint64_t pc = scalar->registers->pc, destination, source, length;

    --*budget;
    if (isa_class_of(insn) == ISA_CLASS_FRAME)
        return run_frame(scalar, insn, budget);
    destination = x[isa_field(insn, ISA_F_SRC0)];
    source = x[isa_field(insn, ISA_F_SRC1)];
    length = x[isa_field(insn, ISA_F_SRC2)];
    if (insn->form == ISA_FORM_MSET)
        return fill(scalar, destination, (uint8_t)source, length, pc + insn->length);
    if (!is_resumed(scalar)) {
        enum isa_rule rule = isa_copy_check(destination, source, length);

        if (rule)
            return core_scalar_refuse(scalar, pc, rule);
        begin(scalar, destination, source, length);
    }
    return continue_copy(scalar, pc + insn->length, budget);
}
