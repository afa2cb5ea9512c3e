// SPDX-License-Identifier: MIT
/* Loads and stores in full: pairs, base updates, and whatever misses the port's fast path. */
#include "core/scalar/families.h"

static bool load(const struct core_instruction *in, uint64_t address, uint64_t *value)
{
    if (!core_load(in->scalar->port, address, in->form->size, value))
        return false;
    *value = core_extend(*value, 8 * in->form->size, core_is_signed(in));
    return true;
}

/* Neither value is stored unless both can be. */
static bool store_pair(const struct core_instruction *in, uint64_t address)
{
    struct core_port *port = in->scalar->port;
    uint64_t second = in->scalar->registers->x[isa_field(&in->insn, ISA_F_SRC_D1)];
    unsigned size = in->form->size;

    if (address % size)
        return core_port_fault(port, ISA_RULE_DATA_ALIGNMENT, address);
    return core_probe(port, address, size, CORE_WRITE) &&
           core_probe(port, address + size, size, CORE_WRITE) &&
           core_store(port, address, size, in->third) &&
           core_store(port, address + size, size, second);
}

enum core_scalar_end core_scalar_access(struct core_instruction *in)
{
    uint64_t sum = in->left + in->right;
    uint64_t address = in->form->flags & ISA_FLAG_POST ? in->left : sum;

    switch (in->form->action) {
    case ISA_DO_LOAD:
        in->second_result = sum;
        return core_instruction_end(in, load(in, address, &in->result));
    case ISA_DO_LOAD_PAIR:
        return core_instruction_end(in, load(in, address, &in->result) &&
                                            load(in, address + in->form->size, &in->second_result));
    case ISA_DO_STORE:
        in->result = sum;
        return core_instruction_end(
            in, core_store(in->scalar->port, address, in->form->size, in->third));
    default:
        return core_instruction_end(in, store_pair(in, address));
    }
}
