/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: a queue's rings and its thread
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "qemu/host-utils.h"
#include "qemu/log.h"
#include "qemu/rcu.h"
#include "pto.h"
#include "trace.h"

typedef struct PTOSlice {
    /* From the registers, which the guest may change during the slice. */
    uint64_t command_addr;
    uint64_t completion_addr;
    bool stop;
    bool pause;

    /* How the slice ended. The ring's entry is mapped if the command did. */
    uint32_t outcome;
    uint32_t error;
    struct pto_hw_completion *completion;
} PTOSlice;

static bool pto_queue_is_live(const PTOQueue *q)
{
    return q->regs.enabled && !q->regs.error;
}

static bool pto_queue_has_work(const PTOQueue *q)
{
    bool hung = q->core &&
                q->card->hung_cores & BIT(q->index - PTO_HW_CORE_QUEUE(0));

    return pto_queue_is_live(q) && q->regs.head != q->regs.tail &&
           !q->card->freezes && !hung;
}

uint32_t pto_queue_status_locked(const PTOQueue *q)
{
    return (pto_queue_is_live(q) || q->in_slice ? PTO_HW_QUEUE_ACTIVE : 0) |
           (q->regs.head != q->regs.tail ? PTO_HW_QUEUE_BUSY : 0) |
           (q->regs.error ? PTO_HW_QUEUE_HALTED : 0);
}

/* Makes the current slice, if there is one, end as soon as it can. */
static void pto_queue_cut_slice(PTOQueue *q)
{
    if (q->core && q->in_slice) {
        core_interrupt(q->core);
    }
}

static void pto_queue_drop_work(PTOQueue *q)
{
    if (q->work.slot) {
        q->work.slot->claimed = false;
    }
    memset(&q->work, 0, sizeof(q->work));
}

/*
 * Drops the command of a queue that was disabled or has halted. If a slice is
 * using the command, the thread calls this again when that slice ends.
 */
static void pto_queue_abandon(PTOQueue *q)
{
    if (q->in_slice) {
        pto_queue_cut_slice(q);
    } else {
        pto_queue_drop_work(q);
    }
}

static void pto_queue_halt(PTOQueue *q, enum pto_hw_queue_error error)
{
    trace_pto_queue_halt(q->index, error);
    qemu_log_mask(LOG_GUEST_ERROR, "pto: queue %u halted with error %d\n",
                  q->index, error);
    q->regs.error = error;
    pto_queue_abandon(q);
    pto_raise_irq_locked(q->card, q->index);
}

static bool pto_ring_is_valid(uint64_t addr, uint64_t bytes)
{
    return QEMU_IS_ALIGNED(addr, PTO_HW_PAGE_SIZE) && addr + bytes - 1 >= addr;
}

static bool pto_rings_are_valid(const PTOQueueRegs *r)
{
    return is_power_of_2(r->size) && r->size <= PTO_MAX_RING &&
           pto_ring_is_valid(r->sq, r->size * sizeof(struct pto_hw_command)) &&
           pto_ring_is_valid(r->cq, r->size * sizeof(struct pto_hw_completion));
}

void pto_queue_enable_locked(PTOQueue *q)
{
    PTOQueueRegs *r = &q->regs;

    if (r->enabled || q->in_slice) {
        return;
    }
    trace_pto_queue_enable(q->index, r->sq, r->cq, r->size);
    r->enabled = true;
    if (!pto_rings_are_valid(r)) {
        pto_queue_halt(q, PTO_HW_QUEUE_ERROR_CONFIG);
    }
}

void pto_queue_disable_locked(PTOQueue *q)
{
    PTOQueueRegs *r = &q->regs;

    trace_pto_queue_disable(q->index);
    r->enabled = r->stop.armed = r->pause.armed = false;
    r->error = r->head = r->tail = 0;
    pto_queue_abandon(q);
}

void pto_queue_submit_locked(PTOQueue *q, uint32_t tail)
{
    PTOQueueRegs *r = &q->regs;

    trace_pto_queue_submit(q->index, tail);
    if (!pto_queue_is_live(q)) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "pto: doorbell of queue %u, which is not running\n",
                      q->index);
    } else if (tail - r->head > r->size || tail - r->head < r->tail - r->head) {
        pto_queue_halt(q, PTO_HW_QUEUE_ERROR_TAIL);
    } else {
        r->tail = tail;
    }
}

void pto_queue_mark_locked(PTOQueue *q, PTOMark *mark, uint32_t index)
{
    PTOQueueRegs *r = &q->regs;

    if (index - r->head < r->tail - r->head) {
        *mark = (PTOMark) { .index = index, .armed = true };
        pto_queue_cut_slice(q);
    }
}

static bool pto_mark_is_at(const PTOMark *mark, uint32_t index)
{
    return mark->armed && mark->index == index;
}

void pto_queue_flush_locked(PTOQueue *q)
{
    q->flush_pending = q->in_slice;
    if (q->in_slice) {
        pto_queue_cut_slice(q);
    } else {
        pto_mmu_flush(&q->mmu, &q->card->flush);
    }
}

void pto_queue_reset_locked(PTOQueue *q)
{
    pto_queue_drop_work(q);
    pto_mmu_flush(&q->mmu, &(PTOFlush) { .kind = PTO_HW_FLUSH_ALL });
    q->regs = (PTOQueueRegs) {
        .far_served_origin = q->core ? core_far_served(q->core) : 0,
    };
}

uint64_t pto_queue_far_served(const PTOQueue *q)
{
    return q->core ? core_far_served(q->core) - q->regs.far_served_origin : 0;
}

static bool pto_queue_regs_are_possible(const PTOQueueRegs *r)
{
    if (!r->enabled) {
        return !r->error && !r->head && !r->tail;
    }
    if (r->error) {
        return r->error <= PTO_HW_QUEUE_ERROR_CQ_DMA;
    }
    return pto_rings_are_valid(r) && r->tail - r->head <= r->size;
}

bool pto_queue_load_regs(PTOQueue *q, const PTOQueueRegs *regs,
                         uint64_t far_served)
{
    uint64_t origin = q->regs.far_served_origin - far_served;

    if (!pto_queue_regs_are_possible(regs)) {
        return false;
    }
    QEMU_LOCK_GUARD(&q->card->lock);
    q->regs = *regs;
    q->regs.far_served_origin = origin;
    return true;
}

bool pto_queue_load_job(PTOQueue *q, const PTOWork *work)
{
    q->work = *work;
    if (pto_queue_is_live(q) && q->regs.head != q->regs.tail &&
        pto_command_adopt(q)) {
        return true;
    }
    /* Were the VM restarted, the queue must not run the command again. */
    QEMU_LOCK_GUARD(&q->card->lock);
    pto_queue_reset_locked(q);
    return false;
}

void pto_freeze(PTOState *s)
{
    QEMU_LOCK_GUARD(&s->lock);
    s->freezes++;
    for (unsigned i = 0; i < s->num_queues; i++) {
        pto_queue_cut_slice(&s->queues[i]);
    }
    for (unsigned i = 0; i < s->num_queues; i++) {
        while (s->queues[i].in_slice) {
            pto_dma_wait_locked(&s->dma);
        }
    }
}

void pto_thaw(PTOState *s)
{
    WITH_QEMU_LOCK_GUARD(&s->lock) {
        s->freezes--;
    }
    pto_wake_queues(s);
}

void pto_wake_queues(PTOState *s)
{
    for (unsigned i = 0; i < s->num_queues; i++) {
        qemu_event_set(&s->queues[i].wake);
    }
}

void pto_queue_sleep(PTOQueue *q)
{
    qemu_event_wait(&q->wake);
    qemu_event_reset(&q->wake);
}

static PTOSlice pto_slice_begin_locked(PTOQueue *q)
{
    const PTOQueueRegs *r = &q->regs;
    uint32_t entry = r->head & (r->size - 1);

    q->in_slice = true;
    return (PTOSlice) {
        .command_addr = r->sq + entry * sizeof(struct pto_hw_command),
        .completion_addr = r->cq + entry * sizeof(struct pto_hw_completion),
        .stop = pto_mark_is_at(&r->stop, r->head),
        .pause = pto_mark_is_at(&r->pause, r->head),
    };
}

static void pto_slice_run(PTOQueue *q, PTOSlice *slice)
{
    PTOWork *work = &q->work;

    if (!work->running) {
        const void *entry = pto_dma_map(&q->port, slice->command_addr, false);
        int64_t begin = pto_pace_begin(q->card);

        if (!entry) {
            slice->error = PTO_HW_QUEUE_ERROR_SQ_DMA;
            return;
        }
        /* The guest may be changing it, so only this copy is used. */
        memcpy(&work->command, entry, sizeof(work->command));
        barrier();
        slice->outcome = pto_command_start(q);
        pto_pace_end(q, begin);
    }
    if (work->running) {
        slice->outcome = pto_job_run(q, slice->stop, slice->pause);
    }
    pto_dma_commit(&q->port);

    if (slice->outcome != PTO_UNFINISHED) {
        slice->completion = pto_dma_map(&q->port, slice->completion_addr, true);
        slice->error = slice->completion ? 0 : PTO_HW_QUEUE_ERROR_CQ_DMA;
    }
}

/*
 * The completion is written under the lock, so a driver that sees it and then
 * reads a register or uses the slot finds HEAD moved and the slot free.
 */
static void pto_queue_complete_locked(PTOQueue *q, const PTOSlice *slice)
{
    struct pto_hw_completion *c = &q->work.completion;
    PTOQueueRegs *r = &q->regs;

    trace_pto_complete(q->index, r->head, slice->outcome);
    if (q->work.running) {
        r->jobs += slice->outcome != PTO_HW_PAUSED;
        r->blocks += le64_to_cpu(c->blocks) - q->work.earlier_blocks;
        r->busy_ns += q->work.time_ns;
    }
    r->stop.armed &= r->stop.index != r->head;
    r->pause.armed &= r->pause.index != r->head;
    r->head++;

    c->id = q->work.command.id;
    c->opcode = q->work.command.opcode;
    c->slot = q->work.command.slot;
    c->outcome = cpu_to_le32(slice->outcome);
    c->sequence = cpu_to_le32(r->head);
    if (q->work.running) {
        pto_inject_future(q->card, c);
    }
    pto_inject_corruption(q->card, c);
    memcpy(slice->completion, c, offsetof(struct pto_hw_completion, sequence));
    qatomic_store_release(&slice->completion->sequence, c->sequence);
    pto_raise_irq_locked(q->card, q->index);
    pto_queue_drop_work(q);
}

static void pto_slice_end_locked(PTOQueue *q, const PTOSlice *slice)
{
    q->in_slice = false;
    q->regs.tlb_misses += q->mmu.misses;
    q->mmu.misses = 0;
    if (!pto_queue_is_live(q)) {
        pto_queue_abandon(q);
    } else if (slice->error) {
        pto_queue_halt(q, slice->error);
    } else if (slice->completion) {
        pto_queue_complete_locked(q, slice);
    }
    pto_dma_commit(&q->port);
    if (q->flush_pending) {
        pto_queue_flush_locked(q);
    }
    pto_dma_progress_locked(&q->card->dma);
}

/* Returns whether there was work. */
static bool pto_queue_step(PTOQueue *q)
{
    PTOState *s = q->card;
    PTOSlice slice;

    WITH_QEMU_LOCK_GUARD(&s->lock) {
        if (!pto_queue_has_work(q)) {
            return false;
        }
        slice = pto_slice_begin_locked(q);
    }
    pto_slice_run(q, &slice);

    WITH_QEMU_LOCK_GUARD(&s->lock) {
        pto_slice_end_locked(q, &slice);
    }
    pto_send_irqs(s);
    return true;
}

static void *pto_queue_thread(void *opaque)
{
    PTOQueue *q = opaque;

    rcu_register_thread();
    while (!qatomic_read(&q->card->exiting)) {
        pto_dma_port_trim(&q->port);
        /* Even when frozen, for a far block's sender waits in mid-slice. */
        if (q->core) {
            core_serve(q->core);
        }
        if (!pto_queue_step(q)) {
            pto_queue_sleep(q);
        }
    }
    rcu_unregister_thread();
    return NULL;
}

void pto_queue_init(PTOQueue *q, PTOState *s, unsigned index)
{
    g_autofree char *name = NULL;

    q->card = s;
    q->index = index;
    if (index == PTO_HW_CONTROL_QUEUE) {
        name = g_strdup("pto-control");
    } else {
        unsigned core = index - PTO_HW_CORE_QUEUE(0);

        q->core = core_machine_core(s->machine, core);
        name = g_strdup_printf("pto-core%u", core);
    }
    pto_dma_port_init(&q->port, &s->dma);
    pto_mmu_init(&q->mmu, &q->port, pto_has_large_pages(s));
    qemu_event_init(&q->wake, false);
    qemu_thread_create(&q->thread, name, pto_queue_thread, q,
                       QEMU_THREAD_JOINABLE);
}

void pto_queue_destroy(PTOQueue *q)
{
    qemu_thread_join(&q->thread);
    qemu_event_destroy(&q->wake);
    pto_mmu_destroy(&q->mmu);
    pto_dma_port_destroy(&q->port);
}
