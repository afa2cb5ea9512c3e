// SPDX-License-Identifier: MIT
/* Atomic memory operations. All are sequentially consistent, so aq, rl and far change nothing. */
#include "core/scalar/families.h"

#define DMA_BYTES 64

static uint64_t stored(const struct core_instruction *in, uint64_t value)
{
    return core_extend(value, 8 * in->form->size, false);
}

/* Words come back sign-extended, and bytes and halfwords zero-extended. */
static uint64_t returned(const struct core_instruction *in, uint64_t value)
{
    return core_extend(value, 8 * in->form->size, in->form->size == 4);
}

/* MIN's or MAX's choice, at the form's size and signedness. */
static uint64_t choose(const struct core_instruction *in, uint64_t a, uint64_t b)
{
    bool is_signed = core_is_signed(in);
    uint64_t wide_a = core_extend(a, 8 * in->form->size, is_signed);
    uint64_t wide_b = core_extend(b, 8 * in->form->size, is_signed);
    bool less = is_signed ? (int64_t)wide_a < (int64_t)wide_b : wide_a < wide_b;

    return less == (in->form->action == ISA_DO_MIN) ? a : b;
}

static uint64_t combine(const struct core_instruction *in, uint64_t old)
{
    switch (in->form->action) {
    case ISA_DO_ADD:
        return old + in->right;
    case ISA_DO_AND:
        return old & in->right;
    case ISA_DO_OR:
        return old | in->right;
    case ISA_DO_XOR:
        return old ^ in->right;
    case ISA_DO_SWAP:
        return in->right;
    default:
        return choose(in, old, in->right);
    }
}

static bool read_modify_write(struct core_instruction *in)
{
    struct core_port *port = in->scalar->port;
    bool exchanged = false;
    uint64_t old;

    if (!core_load(port, in->left, in->form->size, &old))
        return false;
    while (!exchanged)
        if (!core_compare_exchange(port, in->left, in->form->size, &old,
                                   stored(in, combine(in, old)), &exchanged))
            return false;
    in->result = returned(in, old);
    return true;
}

static bool compare_and_swap(struct core_instruction *in)
{
    uint64_t old = stored(in, in->right);
    bool exchanged;

    if (!core_compare_exchange(in->scalar->port, in->left, in->form->size, &old,
                               stored(in, in->third), &exchanged))
        return false;
    in->result = returned(in, old);
    return true;
}

static bool load_reserved(struct core_instruction *in)
{
    struct core_port *port = in->scalar->port;
    uint64_t value;

    if (!core_load(port, in->left, in->form->size, &value))
        return false;
    port->reservations[in->scalar->pe] = (struct isa_reservation){in->left, value, in->form->size};
    core_port_rewatch(port);
    in->result = returned(in, value);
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
 * A store from this slot ends a reservation. One from another core or the host is noticed only by a
 * changed value. That check is atomic with SC's store if SC writes exactly the bytes that LR read.
 */
static bool store_conditional(struct core_instruction *in)
{
    struct core_port *port = in->scalar->port;
    struct isa_reservation held = port->reservations[in->scalar->pe];
    uint64_t address = in->right, value = stored(in, in->left);
    unsigned size = in->form->size;
    bool succeeded = held.size && (held.address ^ address) < ISA_RESERVATION_GRANULE;

    core_drop_reservation(in->scalar);
    if (succeeded && held.address == address && held.size == size) {
        if (!core_compare_exchange(port, address, size, &held.value, value, &succeeded))
            return false;
    } else {
        succeeded = succeeded && is_undisturbed(port, &held);
        if (succeeded && !core_store(port, address, size, value))
            return false;
    }
    in->result = !succeeded;
    return true;
}

static bool copy_line(const struct core_instruction *in)
{
    uint8_t line[DMA_BYTES];

    return core_read(in->scalar->port, in->left, line, sizeof(line)) &&
           core_write(in->scalar->port, in->right, line, sizeof(line));
}

enum core_scalar_end core_scalar_atomic(struct core_instruction *in)
{
    switch (in->form->action) {
    case ISA_DO_COMPARE_SWAP:
        return core_instruction_end(in, compare_and_swap(in));
    case ISA_DO_LOAD_RESERVED:
        return core_instruction_end(in, load_reserved(in));
    case ISA_DO_STORE_CONDITIONAL:
        return core_instruction_end(in, store_conditional(in));
    case ISA_DO_DMA:
        return core_instruction_end(in, copy_line(in));
    default:
        return core_instruction_end(in, read_modify_write(in));
    }
}
