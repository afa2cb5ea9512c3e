// SPDX-License-Identifier: MIT
/*
 * Expands frequent.def into handlers. Each row gets a handler for each kind of right operand and
 * each kind of destination, so that no handler has to test those at run time.
 */
#include "core/scalar/thread.h"

enum operand {
    IMMEDIATE,
    REGISTER,
    SHIFTED,
    OPERAND_KINDS
};
enum outlet {
    TO_GPR,
    TO_ANY,
    TO_CONDITION,
    TO_BRANCH, /* a condition at the end of its run */
    OUTLET_KINDS
};
enum signedness {
    UNSIGNED,
    SIGNED,
    EITHER
};

/* The arguments of a handler. */
struct call {
    struct core_uop *uop;
    struct isa_registers *registers;
    struct core_port *port;
    struct core_thread *thread;
    uint64_t tally;
};

CORE_INLINE enum core_scalar_end pass_to(core_handler *handler, struct call call)
{
    return handler(call.uop, call.registers, call.port, call.thread, call.tally);
}

CORE_INLINE enum core_scalar_end go_on(struct call call)
{
    return core_handle(call.uop + 1, call.registers, call.port, call.thread, call.tally);
}

CORE_INLINE uint64_t right_operand(struct call call, enum operand operand)
{
    if (operand == SHIFTED)
        return core_right_operand(call.uop, call.registers->x);
    return operand == REGISTER ? call.registers->x[call.uop->right] : call.uop->immediate;
}

CORE_INLINE enum core_scalar_end set_condition(struct call call, bool holds)
{
    struct isa_block_state *block = &call.registers->block;
    uint32_t control =
        core_block_control(block) & ~((uint32_t)ISA_BLOCK_TAKEN << CORE_CONTROL_FLAGS);

    if (__builtin_expect(isa_condition_placement(block) != ISA_OK, 0))
        return pass_to(core_handle_refusal, call);
    control |= (uint32_t)(ISA_BLOCK_CONDITION_SET | holds * ISA_BLOCK_TAKEN) << CORE_CONTROL_FLAGS;
    core_block_set_control(block, control);
    return go_on(call);
}

/*
 * A SETC that ends its run follows the link itself. A link exists only for a block in which this
 * SETC was once accepted, so one that fits also shows that the SETC is legal here.
 */
CORE_INLINE enum core_scalar_end branch(struct call call, bool taken)
{
    const struct core_link *link = &((const struct core_run_end *)(call.uop + 1))->link[taken];
    uint32_t set = (uint32_t)(ISA_BLOCK_CONDITION_SET | taken * ISA_BLOCK_TAKEN)
                   << CORE_CONTROL_FLAGS;

    if (core_link_is_open(link, core_block_control(&call.registers->block) ^ set, call.registers,
                          call.thread, call.tally))
        return core_link_follow(link, call.registers, call.port, call.thread, call.tally);
    return set_condition(call, taken);
}

CORE_INLINE enum core_scalar_end finish(struct call call, enum outlet outlet, uint64_t value)
{
    if (outlet == TO_BRANCH)
        return value ? branch(call, true) : branch(call, false);
    if (outlet == TO_CONDITION)
        return set_condition(call, value);
    if (outlet == TO_GPR)
        call.registers->x[call.uop->destination] = value;
    else
        core_deliver(call.registers, call.uop->destination, value);
    return go_on(call);
}

/*
 * core_direct() for an aligned access. It tries the TLB entry that the uop last used, which the
 * host can fetch before it knows the address.
 */
CORE_INLINE bool find_direct(struct call call, uint64_t address, unsigned size,
                             enum core_right right, void **host)
{
    const struct core_tlb_entry *entry = &call.port->tlb[right][call.uop->tlb_hint];
    uint64_t tag = core_tlb_tag(call.port, address);

    if (__builtin_expect(entry->tag != tag, 0)) {
        call.uop->tlb_hint = address / CORE_PAGE_SIZE % CORE_TLB_ENTRIES;
        entry = &call.port->tlb[right][call.uop->tlb_hint];
        if (entry->tag != tag)
            return false;
    }
    *host = entry->page + address % CORE_PAGE_SIZE;
    if (__builtin_expect(address % size, 0))
        return false;
    if (right == CORE_WRITE)
        return __builtin_expect(!call.port->watched, 1);
    return __builtin_expect(!call.port->reads_watched, 1) ||
           (!call.port->log.count && core_backlog_lets_pass(&call.port->backlog, *host, size));
}

/* Not inlined, so that its caller needs no stack frame. */
static __attribute__((noinline)) bool load_through_port(const struct core_uop *uop,
                                                        struct isa_registers *registers,
                                                        struct core_port *port)
{
    const struct isa_form *form = &isa_forms[uop->form];
    uint64_t address = registers->x[uop->left] + core_right_operand(uop, registers->x), value;

    if (!core_load(port, address, form->size, &value))
        return false;
    core_deliver(registers, uop->destination,
                 core_extend(value, 8 * form->size, form->flags & ISA_FLAG_SIGNED));
    return true;
}

/* A load that find_direct() has turned down. A fault is left to the general handler to report. */
static __attribute__((noinline)) enum core_scalar_end
handle_slow_load(struct core_uop *uop, struct isa_registers *registers, struct core_port *port,
                 struct core_thread *thread, uint64_t tally)
{
    const struct call call = {uop, registers, port, thread, tally};

    return load_through_port(uop, registers, port) ? go_on(call)
                                                   : pass_to(core_handle_general, call);
}

/* Reads, writes or swaps THREAD_PTR, which is to a program one more register. */
static enum core_scalar_end handle_thread_pointer(struct core_uop *uop,
                                                  struct isa_registers *registers,
                                                  struct core_port *port,
                                                  struct core_thread *thread, uint64_t tally)
{
    const struct call call = {uop, registers, port, thread, tally};
    uint64_t old = registers->thread_ptr;

    if (!(registers->block.flags & ISA_BLOCK_OPEN) || registers->block.kind != ISA_BLOCK_SYS)
        return pass_to(core_handle_general, call);
    if (isa_forms[uop->form].action != ISA_DO_SYSREG_GET)
        registers->thread_ptr = registers->x[uop->left];
    return finish(call, TO_ANY, old);
}

/* Acquire loads and release stores give the ISA's total store order on any host. */
CORE_INLINE enum core_scalar_end load(struct call call, enum outlet outlet, uint64_t address,
                                      unsigned size, bool is_signed)
{
    void *host;
    uint64_t value;

    if (!find_direct(call, address, size, CORE_READ, &host))
        return pass_to(handle_slow_load, call);
    if (size == 1)
        value = __atomic_load_n((const uint8_t *)host, __ATOMIC_ACQUIRE);
    else if (size == 2)
        value = __atomic_load_n((const uint16_t *)host, __ATOMIC_ACQUIRE);
    else if (size == 4)
        value = __atomic_load_n((const uint32_t *)host, __ATOMIC_ACQUIRE);
    else
        value = __atomic_load_n((const uint64_t *)host, __ATOMIC_ACQUIRE);
    return finish(call, outlet, core_extend(value, 8 * size, is_signed));
}

CORE_INLINE enum core_scalar_end store(struct call call, uint64_t address, unsigned size,
                                       uint64_t value)
{
    void *host;

    if (!find_direct(call, address, size, CORE_WRITE, &host))
        return pass_to(core_handle_general, call);
    if (size == 1)
        __atomic_store_n((uint8_t *)host, (uint8_t)value, __ATOMIC_RELEASE);
    else if (size == 2)
        __atomic_store_n((uint16_t *)host, (uint16_t)value, __ATOMIC_RELEASE);
    else if (size == 4)
        __atomic_store_n((uint32_t *)host, (uint32_t)value, __ATOMIC_RELEASE);
    else
        __atomic_store_n((uint64_t *)host, value, __ATOMIC_RELEASE);
    return go_on(call);
}

/* Aligned, because a handler that straddles two cache lines takes longer to fetch. */
#define HANDLER(name, operand, outlet_kind, work)                                              \
    static __attribute__((aligned(32))) enum core_scalar_end name##_##operand##_##outlet_kind( \
        struct core_uop *uop, struct isa_registers *registers, struct core_port *port,         \
        struct core_thread *thread, uint64_t tally)                                            \
    {                                                                                          \
        const struct call call = {uop, registers, port, thread, tally};                        \
        const uint64_t a = registers->x[uop->left];                                            \
        const uint64_t b __attribute__((unused)) = right_operand(call, operand);               \
        const uint64_t c __attribute__((unused)) = registers->x[uop->third];                   \
        const enum outlet outlet __attribute__((unused)) = outlet_kind;                        \
                                                                                               \
        return work;                                                                           \
    }
#define HANDLERS(name, outlet, work)       \
    HANDLER(name, IMMEDIATE, outlet, work) \
    HANDLER(name, REGISTER, outlet, work)  \
    HANDLER(name, SHIFTED, outlet, work)
#define RESULT_HANDLERS(name, work) HANDLERS(name, TO_GPR, work) HANDLERS(name, TO_ANY, work)

#define VALUE(name, action, size, sign, result) \
    RESULT_HANDLERS(name, finish(call, outlet, (uint64_t)(result)))
#define COMPARISON(name, action, sign, result)                 \
    RESULT_HANDLERS(name, finish(call, outlet, result))        \
    HANDLERS(name, TO_CONDITION, finish(call, outlet, result)) \
    HANDLERS(name, TO_BRANCH, finish(call, outlet, result))
#define LOAD(name, size, sign) \
    RESULT_HANDLERS(name, load(call, outlet, a + b, size, (sign) == SIGNED))
#define STORE(name, size) HANDLERS(name, TO_ANY, store(call, a + b, size, c))
#include "core/scalar/frequent.def"
#undef VALUE
#undef COMPARISON
#undef LOAD
#undef STORE

#define BY_OPERAND(name, outlet) \
    [outlet] = {name##_IMMEDIATE_##outlet, name##_REGISTER_##outlet, name##_SHIFTED_##outlet}
#define BY_OUTLET(name) BY_OPERAND(name, TO_GPR), BY_OPERAND(name, TO_ANY)

#define VALUE(name, action, size, sign, result) {ISA_DO_##action, size, sign, {BY_OUTLET(name)}},
#define COMPARISON(name, action, sign, result) \
    {ISA_DO_##action,                          \
     8,                                        \
     sign,                                     \
     {BY_OUTLET(name), BY_OPERAND(name, TO_CONDITION), BY_OPERAND(name, TO_BRANCH)}},
#define LOAD(name, size, sign) {ISA_DO_LOAD, size, sign, {BY_OUTLET(name)}},
#define STORE(name, size)      {ISA_DO_STORE, size, EITHER, {BY_OPERAND(name, TO_ANY)}},

static const struct row {
    uint8_t action, size, signedness;
    core_handler *handler[OUTLET_KINDS][OPERAND_KINDS];
} rows[] = {
#include "core/scalar/frequent.def"
};

static const struct row *row_of(const struct isa_form *form)
{
    enum signedness signedness = form->flags & ISA_FLAG_SIGNED ? SIGNED : UNSIGNED;

    if (form->form_class < ISA_CLASS_ALU || form->form_class > ISA_CLASS_AGU ||
        (form->flags & (ISA_FLAG_PRE | ISA_FLAG_POST)))
        return NULL;
    switch (form->action) {
    case ISA_DO_LOAD_UPPER20:
    case ISA_DO_LOAD_UPPER32:
    case ISA_DO_ADD_PC_PAGES:
    case ISA_DO_SET_RETURN:
    case ISA_DO_PREFETCH:
        return &rows[0]; /* as uops, these all just add their two operands */
    default:
        break;
    }
    for (const struct row *row = rows; row < rows + sizeof(rows) / sizeof(rows[0]); row++)
        if (row->action == form->action && row->size == form->size &&
            (row->signedness == EITHER || row->signedness == signedness))
            return row;
    return NULL;
}

core_handler *core_choose_handler(const struct core_uop *uop, bool ends_run)
{
    const struct isa_form *form = &isa_forms[uop->form];
    const struct row *row = row_of(form);
    enum outlet outlet = uop->destination && uop->destination < ISA_GPR_COUNT ? TO_GPR : TO_ANY;
    enum operand operand = uop->shift || uop->modifier ? SHIFTED : REGISTER;

    if (core_names_sysreg(form) && uop->immediate == ISA_SYSREG_THREAD_PTR)
        return handle_thread_pointer;
    if (!row)
        return core_handle_general;
    /* No form has both a right register and an immediate to add to it. */
    if (uop->right == ISA_REG_ZERO && uop->modifier != CORE_INVERTED)
        operand = IMMEDIATE;
    if (form->flags & ISA_FLAG_CONDITION)
        outlet = ends_run ? TO_BRANCH : TO_CONDITION;
    return row->handler[outlet][operand];
}
