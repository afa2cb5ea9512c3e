// SPDX-License-Identifier: MIT
/* System registers, fences, and the instructions that call on the host. */
#include "core/scalar/families.h"

#include <stdatomic.h>

#define RING_BITS   UINT64_C(0xf)
#define FENCES_CODE 8 /* in either of FENCE.D's sets */
#define LSR_ATTRIBUTES \
    (ISA_ATTR_ATOMIC | ISA_ATTR_ACQUIRE | ISA_ATTR_RELEASE | ISA_ATTR_FAR | ISA_ATTR_DR)

static uint64_t *writable_register(struct isa_registers *registers, enum isa_sysreg address)
{
    switch (address) {
    case ISA_SYSREG_THREAD_PTR:
        return &registers->thread_ptr;
    case ISA_SYSREG_GLOBAL_PTR:
        return &registers->global_ptr;
    case ISA_SYSREG_CORE_STATE:
        return &registers->core_state;
    default:
        return &registers->feature_enable;
    }
}

static uint64_t read_register(const struct core_scalar *scalar, enum isa_sysreg address)
{
    switch (address) {
    case ISA_SYSREG_TIME:
    case ISA_SYSREG_CYCLE:
        return scalar->registers->cycle;
    case ISA_SYSREG_CORE_ID: /* any core runs any slot, and no result may depend on which */
    case ISA_SYSREG_VENDOR:
    case ISA_SYSREG_CORE_FEATURE:
        return 0;
    case ISA_SYSREG_VERSION:
        return 1;
    case ISA_SYSREG_THREAD_ID:
        return scalar->pe;
    case ISA_SYSREG_TILE_CAPACITY:
        return scalar->tile_capacity;
    case ISA_SYSREG_BLOCKNUM:
        return scalar->slot->block_count;
    case ISA_SYSREG_BLOCKID:
        return scalar->slot->block_id;
    default:
        return *writable_register(scalar->registers, address);
    }
}

static void access_register(struct core_instruction *in)
{
    enum isa_sysreg address = (enum isa_sysreg)in->right;
    uint64_t kept = address == ISA_SYSREG_CORE_STATE ? RING_BITS : 0;

    in->result = read_register(in->scalar, address);
    if (in->form->action != ISA_DO_SYSREG_GET)
        *writable_register(in->scalar->registers, address) =
            (in->result & kept) | (in->left & ~kept);
}

static uint64_t read_block_word(const struct isa_block_state *block, uint64_t word)
{
    uint64_t control = block->kind | (unsigned)(block->attributes & LSR_ATTRIBUTES) << 8;

    if (word != ISA_WORD_CONTROL)
        return word == ISA_WORD_TARGET ? block->target : block->address;
    if (block->kind == ISA_BLOCK_STD || block->kind == ISA_BLOCK_FP)
        control |= (unsigned)block->transfer << 4 | (block->flags & ISA_BLOCK_TAKEN ? 0x80 : 0);
    return control;
}

static void fence(const struct core_instruction *in)
{
    uint64_t sets = in->right | (uint64_t)isa_field(&in->insn, ISA_F_IMM1);

    core_drop_reservation(in->scalar);
    core_port_settle(in->scalar->port);
    atomic_thread_fence(memory_order_seq_cst);
    if (in->form->action == ISA_DO_FENCE_CODE || (sets & FENCES_CODE))
        in->scalar->port->code_written = true;
}

/*
 * Traps for the host to serve. A resume goes on after the instruction, whose immediate is the
 * cause.
 */
static enum core_scalar_end call_host(const struct core_instruction *in, enum isa_rule rule)
{
    core_scalar_refuse(in->scalar, in->pc, rule);
    in->scalar->port->trap.cause = (uint32_t)in->right;
    in->scalar->registers->pc = in->next;
    return CORE_SCALAR_TRAP;
}

static enum core_scalar_end request_service(const struct core_instruction *in)
{
    struct isa_registers *registers = in->scalar->registers;

    registers->block.flags |= isa_scalar_block_flags(&in->insn);
    if (in->right != ISA_EXIT_REQUEST || registers->x[ISA_GPR_X1] != ISA_EXIT_SERVICE)
        return call_host(in, ISA_RULE_SERVICE);
    registers->pc = in->next;
    return CORE_SCALAR_EXIT;
}

enum core_scalar_end core_scalar_system(struct core_instruction *in)
{
    switch (in->form->action) {
    case ISA_DO_SYSREG_GET:
    case ISA_DO_SYSREG_SET:
    case ISA_DO_SYSREG_SWAP:
        access_register(in);
        break;
    case ISA_DO_BLOCK_STATE_GET:
        in->result = read_block_word(&in->scalar->registers->block, in->right);
        break;
    case ISA_DO_SERVICE_REQUEST:
        return request_service(in);
    case ISA_DO_BREAKPOINT:
        return call_host(in, ISA_RULE_BREAKPOINT);
    case ISA_DO_ASSERT:
        if (!in->left)
            return core_scalar_refuse(in->scalar, in->pc, ISA_RULE_ASSERT);
        break;
    case ISA_DO_FENCE_DATA:
    case ISA_DO_FENCE_CODE:
        fence(in);
        break;
    case ISA_DO_CODE_CACHE:
        in->scalar->port->code_written = true;
        break;
    default: /* Data cache maintenance and the scheduling requests are hints. */
        break;
    }
    return CORE_SCALAR_NEXT;
}
