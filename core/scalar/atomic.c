// SPDX-License-Identifier: MIT
/* Atomic memory operations. All are sequentially consistent, so aq, rl and far change nothing. */
#include "core/scalar/families.h"

#define DMA_BYTES 64

static uint64_t stored(const struct core_step *step, uint64_t value)
{
    return core_extend(value, 8 * step->form->size, false);
}

/* Words come back sign-extended, and bytes and halfwords zero-extended. */
static uint64_t returned(const struct core_step *step, uint64_t value)
{
    return core_extend(value, 8 * step->form->size, step->form->size == 4);
}

static uint64_t combine(const struct core_step *step, uint64_t old)
{
    switch (step->form->action) {
    case ISA_DO_ADD:
        return old + step->right;
    case ISA_DO_AND:
        return old & step->right;
    case ISA_DO_OR:
        return old | step->right;
    case ISA_DO_XOR:
        return old ^ step->right;
    case ISA_DO_SWAP:
        return step->right;
    default:
        return core_choose(step, old, step->right);
    }
}

static bool read_modify_write(struct core_step *step)
{
    struct core_port *port = step->scalar->port;
    bool exchanged = false;
    uint64_t old;

    if (!core_load(port, step->left, step->form->size, &old))
        return false;
    while (!exchanged)
        if (!core_compare_exchange(port, step->left, step->form->size, &old,
                                   stored(step, combine(step, old)), &exchanged))
            return false;
    step->result = returned(step, old);
    return true;
}

static bool compare_and_swap(struct core_step *step)
{
    uint64_t old = stored(step, step->right);
    bool exchanged;

    if (!core_compare_exchange(step->scalar->port, step->left, step->form->size, &old,
                               stored(step, step->third), &exchanged))
        return false;
    step->result = returned(step, old);
    return true;
}

static bool load_reserved(struct core_step *step)
{
    struct core_port *port = step->scalar->port;
    uint64_t value;

    if (!core_load(port, step->left, step->form->size, &value))
        return false;
    port->reservations[step->scalar->pe] =
        (struct isa_reservation){step->left, value, step->form->size};
    core_port_rewatch(port);
    step->result = returned(step, value);
    return true;
}

/* Whether the reserved bytes still hold what LR read. The reservation may be from saved state. */
static bool is_undisturbed(struct core_port *port, const struct isa_reservation *held)
{
    uint64_t now = 0;

    return held->size <= sizeof(now) && core_read(port, held->address, &now, held->size) &&
           now == held->value;
}

/*
 * This slot's stores end a reservation. Those of other cores and of the host are noticed by value,
 * and atomically so where SC writes just the bytes that LR read.
 */
static bool store_conditional(struct core_step *step)
{
    struct core_port *port = step->scalar->port;
    struct isa_reservation held = port->reservations[step->scalar->pe];
    uint64_t address = step->right, value = stored(step, step->left);
    unsigned size = step->form->size;
    bool succeeded = held.size && (held.address ^ address) < ISA_RESERVATION_GRANULE;

    core_drop_reservation(step->scalar);
    if (succeeded && held.address == address && held.size == size) {
        if (!core_compare_exchange(port, address, size, &held.value, value, &succeeded))
            return false;
    } else {
        succeeded = succeeded && is_undisturbed(port, &held);
        if (succeeded && !core_store(port, address, size, value))
            return false;
    }
    step->result = !succeeded;
    return true;
}

static bool copy_line(const struct core_step *step)
{
    uint8_t line[DMA_BYTES];

    return core_read(step->scalar->port, step->left, line, sizeof(line)) &&
           core_write(step->scalar->port, step->right, line, sizeof(line));
}

enum core_scalar_end core_step_atomic(struct core_step *step)
{
    switch (step->form->action) {
    case ISA_DO_COMPARE_SWAP:
        return core_step_end(step, compare_and_swap(step));
    case ISA_DO_LOAD_RESERVED:
        return core_step_end(step, load_reserved(step));
    case ISA_DO_STORE_CONDITIONAL:
        return core_step_end(step, store_conditional(step));
    case ISA_DO_DMA:
        return core_step_end(step, copy_line(step));
    default:
        return core_step_end(step, read_modify_write(step));
    }
}
