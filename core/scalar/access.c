// SPDX-License-Identifier: MIT
/* Loads and stores in full: pairs, base updates, and whatever misses the port's fast path. */
#include "core/scalar/families.h"

static bool load(const struct core_step *step, uint64_t address, uint64_t *value)
{
    if (!core_load(step->scalar->port, address, step->form->size, value))
        return false;
    *value = core_extend(*value, 8 * step->form->size, core_step_is_signed(step));
    return true;
}

/* Neither value is stored unless both can be. */
static bool store_pair(const struct core_step *step, uint64_t address)
{
    struct core_port *port = step->scalar->port;
    uint64_t second = step->scalar->registers->x[isa_field(&step->insn, ISA_F_SRC_D1)];
    unsigned size = step->form->size;

    if (address % size)
        return core_port_fault(port, ISA_RULE_DATA_ALIGNMENT, address);
    return core_probe(port, address, size, CORE_WRITE) &&
           core_probe(port, address + size, size, CORE_WRITE) &&
           core_store(port, address, size, step->third) &&
           core_store(port, address + size, size, second);
}

enum core_scalar_end core_step_access(struct core_step *step)
{
    uint64_t sum = step->left + step->right;
    uint64_t address = step->form->flags & ISA_FLAG_POST ? step->left : sum;

    switch (step->form->action) {
    case ISA_DO_LOAD:
        step->second_result = sum;
        return core_step_end(step, load(step, address, &step->result));
    case ISA_DO_LOAD_PAIR:
        return core_step_end(step,
                             load(step, address, &step->result) &&
                                 load(step, address + step->form->size, &step->second_result));
    case ISA_DO_STORE:
        step->result = sum;
        return core_step_end(
            step, core_store(step->scalar->port, address, step->form->size, step->third));
    default:
        return core_step_end(step, store_pair(step, address));
    }
}
