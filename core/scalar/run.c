// SPDX-License-Identifier: MIT
/* The loop that runs translated instructions. */
#include "core/scalar/families.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

static struct isa_insn insn_of(const struct core_uop *uop)
{
    return (struct isa_insn){uop->bits, uop->form, uop->length};
}

/* The bits of a uop's `needs` that take it off the straight path. */
static ALWAYS_INLINE unsigned unmet_needs(const struct isa_registers *registers)
{
    unsigned met = isa_scalar_queue_entries(registers->t_count, registers->u_count);

    if (isa_condition_placement(&registers->block) == ISA_OK)
        met |= CORE_NEEDS_CONDITION;
    return ~met;
}

static ALWAYS_INLINE void push(uint64_t *queue, uint8_t *count, uint64_t value)
{
    /* One word at a time: a wider move would stall on the stores of the push before it. */
    volatile uint64_t *entry = queue;

    entry[3] = entry[2];
    entry[2] = entry[1];
    entry[1] = entry[0];
    entry[0] = value;
    if (*count < ISA_SCALAR_QUEUE_DEPTH)
        ++*count;
}

/* `unmet` may lag behind the pushes, but never behind the condition. */
static ALWAYS_INLINE void deliver(struct isa_registers *registers, unsigned destination,
                                  uint64_t value, unsigned *unmet)
{
    if (__builtin_expect(destination < ISA_GPR_COUNT, 1)) {
        registers->x[destination] = value;
    } else if (destination == CORE_TO_CONDITION) {
        registers->block.flags = (uint8_t)((registers->block.flags & ~ISA_BLOCK_TAKEN) |
                                           ISA_BLOCK_CONDITION_SET | value * ISA_BLOCK_TAKEN);
        *unmet |= CORE_NEEDS_CONDITION;
    } else if (destination == ISA_REG_PUSH_T) {
        push(&registers->x[ISA_REG_T1], &registers->t_count, value);
    } else if (destination == ISA_REG_PUSH_U) {
        push(&registers->x[ISA_REG_U1], &registers->u_count, value);
    }
}

static ALWAYS_INLINE uint64_t signed_word(uint64_t value)
{
    return core_extend(value, 32, true);
}

static ALWAYS_INLINE uint64_t modify(uint64_t value, enum core_modifier modifier)
{
    if (modifier == CORE_SIGNED_WORD)
        return signed_word(value);
    if (modifier == CORE_UNSIGNED_WORD)
        return (uint32_t)value;
    if (modifier == CORE_NEGATED)
        return -value;
    return modifier == CORE_INVERTED ? ~value : value;
}

static enum core_scalar_end refuse_needs(const struct core_scalar *scalar,
                                         const struct core_uop *uop)
{
    struct isa_insn insn = insn_of(uop);
    enum isa_rule rule = isa_scalar_placement(&insn, &scalar->registers->block);

    return core_scalar_refuse(scalar, uop->pc, rule ? rule : ISA_RULE_EMPTY_SCALAR_QUEUE);
}

static enum core_scalar_end execute_family(struct core_instruction *in)
{
    /* The catalogs file its two forms under ALU and SYS. */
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

/* Any instruction that the loop does not execute itself. It leaves the PC where the PE goes on. */
static __attribute__((noinline)) enum core_scalar_end
execute_general(const struct core_scalar *scalar, const struct core_uop *uop, uint64_t right)
{
    struct isa_registers *registers = scalar->registers;
    struct core_instruction in = {
        .scalar = scalar,
        .form = &isa_forms[uop->form],
        .insn = insn_of(uop),
        .pc = uop->pc,
        .left = registers->x[uop->left],
        .right = right,
        .third = registers->x[uop->third],
        .next = uop->pc + uop->length,
    };
    enum isa_rule rule = isa_scalar_placement(&in.insn, &registers->block);
    enum core_scalar_end end;
    unsigned unmet = 0;

    if (rule || uop->broken_rule)
        return core_scalar_refuse(scalar, uop->pc, rule ? rule : uop->broken_rule);
    end = execute_family(&in);
    if (end != CORE_SCALAR_NEXT)
        return end;
    deliver(registers, uop->destination, in.result, &unmet);
    deliver(registers, uop->second_destination, in.second_result, &unmet);
    registers->pc = in.next;
    return CORE_SCALAR_NEXT;
}

/* Acquire loads and release stores give the ISA's total store order on any host. */
static ALWAYS_INLINE bool load(struct core_port *port, uint64_t address, unsigned size,
                               bool is_signed, uint64_t *value)
{
    const void *host = address % size ? NULL : core_direct(port, address, CORE_READ);

    if (__builtin_expect(!host, 0))
        return false;
    if (size == 1)
        *value = __atomic_load_n((const uint8_t *)host, __ATOMIC_ACQUIRE);
    else if (size == 2)
        *value = __atomic_load_n((const uint16_t *)host, __ATOMIC_ACQUIRE);
    else if (size == 4)
        *value = __atomic_load_n((const uint32_t *)host, __ATOMIC_ACQUIRE);
    else
        *value = __atomic_load_n((const uint64_t *)host, __ATOMIC_ACQUIRE);
    *value = core_extend(*value, 8 * size, is_signed);
    return true;
}

static ALWAYS_INLINE bool store(struct core_port *port, uint64_t address, unsigned size,
                                uint64_t value)
{
    void *host = address % size ? NULL : core_direct(port, address, CORE_WRITE);

    if (__builtin_expect(!host, 0))
        return false;
    if (size == 1)
        __atomic_store_n((uint8_t *)host, (uint8_t)value, __ATOMIC_RELEASE);
    else if (size == 2)
        __atomic_store_n((uint16_t *)host, (uint16_t)value, __ATOMIC_RELEASE);
    else if (size == 4)
        __atomic_store_n((uint32_t *)host, (uint32_t)value, __ATOMIC_RELEASE);
    else
        __atomic_store_n((uint64_t *)host, value, __ATOMIC_RELEASE);
    return true;
}

/* False, with nothing done, for a general instruction and for an access that is not direct. */
static ALWAYS_INLINE bool execute_frequent(struct core_port *port, const uint64_t *x,
                                           const struct core_uop *uop, uint64_t b, uint64_t *value)
{
    uint64_t a = x[uop->left];

    /* clang-format off */
    switch ((enum core_uop_kind)uop->kind) {
    case CORE_UOP_GENERAL:  return false;
    case CORE_UOP_ADD:      *value = a + b; return true;
    case CORE_UOP_SUB:      *value = a - b; return true;
    case CORE_UOP_AND:      *value = a & b; return true;
    case CORE_UOP_OR:       *value = a | b; return true;
    case CORE_UOP_XOR:      *value = a ^ b; return true;
    case CORE_UOP_SLL:      *value = a << b % 64; return true;
    case CORE_UOP_SRL:      *value = a >> b % 64; return true;
    case CORE_UOP_SRA:      *value = (uint64_t)((int64_t)a >> b % 64); return true;
    case CORE_UOP_MUL:      *value = a * b; return true;
    case CORE_UOP_ADDW:     *value = signed_word(a + b); return true;
    case CORE_UOP_SUBW:     *value = signed_word(a - b); return true;
    case CORE_UOP_ANDW:     *value = signed_word(a & b); return true;
    case CORE_UOP_ORW:      *value = signed_word(a | b); return true;
    case CORE_UOP_XORW:     *value = signed_word(a ^ b); return true;
    case CORE_UOP_SLLW:     *value = signed_word(a << b % 32); return true;
    case CORE_UOP_SRLW:     *value = signed_word((uint32_t)a >> b % 32); return true;
    case CORE_UOP_SRAW:     *value = (uint64_t)((int64_t)signed_word(a) >> b % 32); return true;
    case CORE_UOP_MULW:     *value = signed_word(a * b); return true;
    case CORE_UOP_SELECT:   *value = x[uop->third] ? a : b; return true;
    case CORE_UOP_EQ:       *value = a == b; return true;
    case CORE_UOP_NE:       *value = a != b; return true;
    case CORE_UOP_LT:       *value = (int64_t)a < (int64_t)b; return true;
    case CORE_UOP_LTU:      *value = a < b; return true;
    case CORE_UOP_GE:       *value = (int64_t)a >= (int64_t)b; return true;
    case CORE_UOP_GEU:      *value = a >= b; return true;
    case CORE_UOP_TEST_AND: *value = (a & b) != 0; return true;
    case CORE_UOP_TEST_OR:  *value = (a | b) != 0; return true;
    case CORE_UOP_LB:       return load(port, a + b, 1, true, value);
    case CORE_UOP_LH:       return load(port, a + b, 2, true, value);
    case CORE_UOP_LW:       return load(port, a + b, 4, true, value);
    case CORE_UOP_LD:       return load(port, a + b, 8, true, value);
    case CORE_UOP_LBU:      return load(port, a + b, 1, false, value);
    case CORE_UOP_LHU:      return load(port, a + b, 2, false, value);
    case CORE_UOP_LWU:      return load(port, a + b, 4, false, value);
    case CORE_UOP_SB:       return store(port, a + b, 1, x[uop->third]);
    case CORE_UOP_SH:       return store(port, a + b, 2, x[uop->third]);
    case CORE_UOP_SW:       return store(port, a + b, 4, x[uop->third]);
    case CORE_UOP_SD:       return store(port, a + b, 8, x[uop->third]);
    }
    /* clang-format on */
    __builtin_unreachable();
}

enum core_scalar_end core_scalar_run(const struct core_scalar *scalar, const struct core_uop *uops,
                                     unsigned count)
{
    struct isa_registers *registers = scalar->registers;
    struct core_port *port = scalar->port;
    const struct core_uop *last = uops + count - 1;
    uint64_t first_cycle = registers->cycle;
    unsigned unmet = unmet_needs(registers);

    if (!count)
        return CORE_SCALAR_NEXT;
    for (const struct core_uop *uop = uops; uop <= last; uop++) {
        uint64_t right = registers->x[uop->right], value = 0;
        enum core_scalar_end end;

        if (__builtin_expect(uop->needs & unmet, 0)) {
            unmet = unmet_needs(registers);
            if (uop->needs & unmet & ~CORE_NEEDS_MODIFIER) {
                registers->cycle = first_cycle + (uint64_t)(uop - uops) + 1;
                return refuse_needs(scalar, uop);
            }
            right = modify(right, uop->modifier);
        }
        right = (right << uop->shift) + uop->immediate;
        if (execute_frequent(port, registers->x, uop, right, &value)) {
            deliver(registers, uop->destination, value, &unmet);
            continue;
        }
        registers->cycle = first_cycle + (uint64_t)(uop - uops) + 1;
        end = execute_general(scalar, uop, right);
        if (end != CORE_SCALAR_NEXT || uop == last)
            return end;
    }
    registers->cycle = first_cycle + count;
    registers->pc = last->pc + last->length;
    return CORE_SCALAR_NEXT;
}
