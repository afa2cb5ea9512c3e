// SPDX-License-Identifier: MIT
/* The handlers that check an instruction, or hand it to its family. */
#include "core/scalar/thread.h"

static struct isa_insn insn_of(const struct core_uop *uop)
{
    return (struct isa_insn){uop->bits, uop->form, uop->length};
}

static enum core_scalar_end execute_family(struct core_instruction *in)
{
    /* SETC.TGT is a control instruction, though the catalogs class its forms as ALU and SYS. */
    if (in->form->action == ISA_DO_SET_TARGET)
        return core_scalar_control(in);
    switch (in->form->form_class) {
    case ISA_CLASS_AGU:
        return core_scalar_access(in);
    case ISA_CLASS_AMO:
        return core_scalar_atomic(in);
    case ISA_CLASS_FSU:
        return core_scalar_float(in);
    case ISA_CLASS_QUEUE:
        return core_scalar_queue(in);
    case ISA_CLASS_BRU:
        return core_scalar_control(in);
    case ISA_CLASS_SYS:
        return core_scalar_system(in);
    default:
        return core_scalar_integer(in);
    }
}

/* Leaves the PC where the PE goes on. Not inlined, so that its caller needs no stack frame. */
static __attribute__((noinline)) enum core_scalar_end execute(const struct core_scalar *scalar,
                                                              const struct core_uop *uop)
{
    struct isa_registers *registers = scalar->registers;
    struct core_instruction in = {
        .scalar = scalar,
        .form = &isa_forms[uop->form],
        .insn = insn_of(uop),
        .pc = uop->pc,
        .left = registers->x[uop->left],
        .right = core_right_operand(uop, registers->x),
        .third = registers->x[uop->third],
        .next = uop->pc + uop->length,
    };
    enum isa_rule rule = isa_scalar_placement(&in.insn, &registers->block);
    enum core_scalar_end end;

    if (rule || uop->broken_rule)
        return core_scalar_refuse(scalar, uop->pc, rule ? rule : uop->broken_rule);
    end = execute_family(&in);
    if (end != CORE_SCALAR_NEXT)
        return end;
    core_deliver(registers, uop->destination, in.result);
    core_deliver(registers, uop->second_destination, in.second_result);
    registers->pc = in.next;
    return CORE_SCALAR_NEXT;
}

enum core_scalar_end core_handle_general(struct core_uop *uop, struct isa_registers *registers,
                                         struct core_port *port, struct core_thread *thread,
                                         uint64_t tally)
{
    enum core_scalar_end end;

    core_settle(uop, registers, thread, tally);
    end = execute(thread->scalar, uop);
    if (end != CORE_SCALAR_NEXT || registers->pc != uop->pc + uop->length)
        return end;
    if (port->code_written)
        thread->cycle_limit = 0;
    return core_handle(uop + 1, registers, port, thread, tally);
}

enum core_scalar_end core_handle_refusal(struct core_uop *uop, struct isa_registers *registers,
                                         struct core_port *port, struct core_thread *thread,
                                         uint64_t tally)
{
    struct isa_insn insn = insn_of(uop);
    enum isa_rule rule = isa_scalar_placement(&insn, &registers->block);

    core_settle(uop, registers, thread, tally);
    return core_scalar_refuse(thread->scalar, uop->pc, rule ? rule : ISA_RULE_EMPTY_SCALAR_QUEUE);
}

enum core_scalar_end core_handle_queue_check(struct core_uop *uop, struct isa_registers *registers,
                                             struct core_port *port, struct core_thread *thread,
                                             uint64_t tally)
{
    if (uop->needs & ~isa_scalar_queue_entries(registers->t_count, registers->u_count))
        return core_handle_refusal(uop, registers, port, thread, tally);
    return uop->unchecked(uop, registers, port, thread, tally);
}
