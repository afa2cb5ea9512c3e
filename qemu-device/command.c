/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: checking commands, and those that manage slots
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "qemu/cutils.h"
#include "qemu/log.h"
#include "pto.h"
#include "trace.h"

QEMU_BUILD_BUG_ON(PTO_HW_ROUTE_NEXT != CORE_ROUTE_NEXT);

enum {
    PTO_USES_SLOT = BIT(0),
    PTO_USES_STATE = BIT(1),    /* the slot may not be empty */
    PTO_USES_MMU = BIT(2),
    PTO_USES_CORE = BIT(3),
};

typedef struct PTOOpcode {
    uint32_t (*start)(PTOQueue *q);
    size_t body_size;
    unsigned uses;
    uint32_t minor;             /* the first version that has it */
} PTOOpcode;

static void pto_slot_replace(PTOSlot *slot, struct core_slot *state)
{
    g_clear_pointer(&slot->state, core_slot_free);
    slot->state = state;
}

static uint32_t pto_do_nop(PTOQueue *q)
{
    return PTO_HW_DONE;
}

static uint32_t pto_do_route(PTOQueue *q)
{
    core_slot_set_route(q->work.slot->state,
                        le32_to_cpu(q->work.command.init.far_route));
    return PTO_HW_DONE;
}

static uint32_t pto_do_init(PTOQueue *q)
{
    struct core_slot *state = core_slot_new();

    if (!state) {
        return PTO_HW_NO_MEMORY;
    }
    pto_slot_replace(q->work.slot, state);
    return pto_do_route(q);
}

static uint32_t pto_do_release(PTOQueue *q)
{
    pto_slot_replace(q->work.slot, NULL);
    return PTO_HW_DONE;
}

static uint32_t pto_do_discard(PTOQueue *q)
{
    core_slot_discard(q->work.slot->state);
    return PTO_HW_DONE;
}

static uint32_t pto_copy_failure(PTOQueue *q)
{
    return q->mmu.dma_error ? PTO_HW_DMA_ERROR : PTO_HW_BAD_ADDRESS;
}

/*
 * Cuts out the section that lets a job go on, which a card that cannot pause
 * neither writes nor knows. Returns the image's new size.
 */
static size_t pto_image_drop_job(void *image, size_t size)
{
    struct isa_state_reader reader;
    struct isa_section section;

    if (!isa_state_open(&reader, image, size)) {
        return size;
    }
    while (isa_state_next(&reader, &section)) {
        if (section.header.type == ISA_SECTION_JOB) {
            size_t start = section.data - sizeof(section.header) -
                           (uint8_t *)image;
            size_t rest = reader.end - reader.next;

            memmove(image + start, reader.next, rest);
            ((struct isa_state_header *)image)->size = start + rest;
            return start + rest;
        }
    }
    return size;
}

static uint32_t pto_do_save(PTOQueue *q)
{
    const struct pto_hw_state *buffer = &q->work.command.state;
    size_t size = core_slot_save_size(q->work.slot->state);
    g_autofree void *image = NULL;

    if (size <= le64_to_cpu(buffer->size) || !pto_can_pause(q->card)) {
        image = g_try_malloc0(size);
        if (!image) {
            return PTO_HW_NO_MEMORY;
        }
        core_slot_save(q->work.slot->state, image);
    }
    if (!pto_can_pause(q->card)) {
        size = pto_image_drop_job(image, size);
    }
    q->work.completion.state_size = cpu_to_le64(size);
    if (size > le64_to_cpu(buffer->size)) {
        return PTO_HW_TOO_SMALL;
    }
    if (!pto_mmu_write(&q->mmu, le64_to_cpu(buffer->va), image, size)) {
        return pto_copy_failure(q);
    }
    return PTO_HW_DONE;
}

static uint32_t pto_do_restore(PTOQueue *q)
{
    const struct pto_hw_state *buffer = &q->work.command.state;
    uint64_t size = le64_to_cpu(buffer->size);
    g_autofree void *image = NULL;
    struct core_slot *state;
    int ret;

    if (!size || size > ISA_STATE_MAX) {
        return PTO_HW_BAD_STATE;
    }
    image = g_try_malloc(size);
    if (!image) {
        return PTO_HW_NO_MEMORY;
    }
    if (!pto_mmu_read(&q->mmu, le64_to_cpu(buffer->va), image, size)) {
        return pto_copy_failure(q);
    }
    if (!pto_can_pause(q->card) && pto_image_drop_job(image, size) != size) {
        return PTO_HW_BAD_STATE;
    }
    ret = core_slot_restore(image, size, &state);
    if (ret) {
        return ret == -ENOMEM ? PTO_HW_NO_MEMORY : PTO_HW_BAD_STATE;
    }
    if (!pto_can_pause(q->card) && core_slot_state(state) == ISA_SLOT_PAUSED) {
        core_slot_free(state);
        return PTO_HW_BAD_STATE;
    }
    pto_slot_replace(q->work.slot, state);
    return PTO_HW_DONE;
}

#define PTO_ROUTE_SIZE sizeof_field(struct pto_hw_init, far_route)
#define PTO_USES_ALL \
    (PTO_USES_SLOT | PTO_USES_STATE | PTO_USES_MMU | PTO_USES_CORE)

static const PTOOpcode pto_opcodes[] = {
    [PTO_HW_OP_NOP] = { pto_do_nop, 0, 0 },
    [PTO_HW_OP_INIT] = { pto_do_init, PTO_ROUTE_SIZE, PTO_USES_SLOT },
    [PTO_HW_OP_RELEASE] = { pto_do_release, 0, PTO_USES_SLOT },
    [PTO_HW_OP_LAUNCH] = { pto_job_launch, sizeof(struct pto_hw_launch),
                           PTO_USES_ALL },
    [PTO_HW_OP_RESUME] = { pto_job_resume, sizeof(struct pto_hw_resume),
                           PTO_USES_ALL },
    [PTO_HW_OP_DISCARD] = { pto_do_discard, 0, PTO_USES_SLOT | PTO_USES_STATE },
    [PTO_HW_OP_SAVE] = { pto_do_save, sizeof(struct pto_hw_state),
                         PTO_USES_SLOT | PTO_USES_STATE | PTO_USES_MMU },
    [PTO_HW_OP_RESTORE] = { pto_do_restore, sizeof(struct pto_hw_state),
                            PTO_USES_SLOT | PTO_USES_MMU },
    [PTO_HW_OP_ROUTE] = { pto_do_route, PTO_ROUTE_SIZE,
                          PTO_USES_SLOT | PTO_USES_STATE },
    [PTO_HW_OP_CONTINUE] = { pto_job_continue, sizeof(struct pto_hw_resume),
                             PTO_USES_ALL, .minor = 1 },
};

static bool pto_command_flags_are_valid(const PTOQueue *q, const PTOOpcode *op)
{
    const struct pto_hw_command *c = &q->work.command;

    if (le32_to_cpu(c->flags) == PTO_HW_COMMAND_PAUSE_AT) {
        return (op->uses & PTO_USES_CORE) && pto_can_pause(q->card);
    }
    return !c->flags && !c->pause_at;
}

/* Returns the command's row, or NULL if what all commands share is wrong. */
static const PTOOpcode *pto_command_decode(const PTOQueue *q)
{
    const struct pto_hw_command *c = &q->work.command;
    uint32_t opcode = le32_to_cpu(c->opcode);
    const PTOOpcode *op;

    if (opcode >= ARRAY_SIZE(pto_opcodes)) {
        return NULL;
    }
    op = &pto_opcodes[opcode];
    if (op->minor > q->card->minor || !pto_command_flags_are_valid(q, op) ||
        c->reserved0 || !buffer_is_zero(c->reserved, sizeof(c->reserved)) ||
        !buffer_is_zero(c->body + op->body_size,
                        sizeof(c->body) - op->body_size) ||
        !QEMU_IS_ALIGNED(le64_to_cpu(c->root), PTO_HW_PAGE_SIZE) ||
        le32_to_cpu(c->slot) >= q->card->num_slots ||
        ((op->uses & PTO_USES_CORE) && !q->core)) {
        return NULL;
    }
    return op;
}

static bool pto_command_claim_slot(PTOQueue *q)
{
    PTOSlot *slot = &q->card->slots[le32_to_cpu(q->work.command.slot)];

    QEMU_LOCK_GUARD(&q->card->lock);
    if (slot->claimed) {
        return false;
    }
    slot->claimed = true;
    q->work.slot = slot;
    return true;
}

static uint32_t pto_command_dispatch(PTOQueue *q)
{
    const PTOOpcode *op = pto_command_decode(q);

    if (!op) {
        return PTO_HW_BAD_COMMAND;
    }
    if ((op->uses & PTO_USES_SLOT) && !pto_command_claim_slot(q)) {
        return PTO_HW_SLOT_BUSY;
    }
    if ((op->uses & PTO_USES_STATE) && !q->work.slot->state) {
        return PTO_HW_SLOT_EMPTY;
    }
    if (op->uses & PTO_USES_MMU) {
        pto_mmu_switch(&q->mmu, le64_to_cpu(q->work.command.root));
        q->mmu.dma_error = pto_inject_strikes(q->card, PTO_FAULT_DMA_ERROR);
    }
    return op->start(q);
}

uint32_t pto_command_start(PTOQueue *q)
{
    const struct pto_hw_command *c = &q->work.command;
    uint32_t outcome;

    trace_pto_command(q->index, le32_to_cpu(c->opcode), le64_to_cpu(c->id),
                      le32_to_cpu(c->slot));
    outcome = pto_command_dispatch(q);
    if (outcome == PTO_HW_BAD_COMMAND) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "pto: malformed command with opcode %u in queue %u\n",
                      le32_to_cpu(c->opcode), q->index);
    }
    return outcome;
}

bool pto_command_adopt(PTOQueue *q)
{
    const PTOOpcode *op = pto_command_decode(q);
    struct core_result so_far;

    if (!op || !(op->uses & PTO_USES_CORE) || !pto_command_claim_slot(q) ||
        !q->work.slot->state ||
        core_slot_state(q->work.slot->state) != ISA_SLOT_RUNNING) {
        return false;
    }
    pto_mmu_switch(&q->mmu, le64_to_cpu(q->work.command.root));
    core_slot_result(q->work.slot->state, &so_far);
    trace_pto_adopt(q->index, q->regs.head, so_far.counters.blocks);
    return true;
}
