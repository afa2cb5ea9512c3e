/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: the register BAR
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "pto.h"
#include "trace.h"

/* Which half of a 64-bit register an offset names. */
static int pto_half_shift(hwaddr offset)
{
    return offset & 4 ? 32 : 0;
}

static uint32_t pto_get_half(uint64_t reg, hwaddr offset)
{
    return reg >> pto_half_shift(offset);
}

/* Writes half of @reg, unless it is @locked. Returns whether it did. */
static bool pto_set_half(uint64_t *reg, hwaddr offset, uint32_t value,
                         bool locked)
{
    if (!locked) {
        *reg = deposit64(*reg, pto_half_shift(offset), 32, value);
    }
    return !locked;
}

static uint32_t pto_isa_digest_word(unsigned index)
{
    const char *hex = ISA_ENCODING_DIGEST + 8 * index;
    uint32_t word = 0;

    for (int i = 0; i < 8; i++) {
        word = word << 4 | g_ascii_xdigit_value(hex[i]);
    }
    return bswap32(word);
}

static bool pto_flush_is_busy(const PTOState *s)
{
    for (unsigned i = 0; i < s->num_queues; i++) {
        if (s->queues[i].flush_pending) {
            return true;
        }
    }
    return false;
}

static bool pto_flush_start(PTOState *s, uint32_t kind)
{
    if (kind < PTO_HW_FLUSH_RANGE || kind > PTO_HW_FLUSH_ALL ||
        pto_flush_is_busy(s)) {
        return false;
    }
    trace_pto_flush(kind, s->flush.root, s->flush.va, s->flush.pages);
    s->flush.kind = kind;
    for (unsigned i = 0; i < s->num_queues; i++) {
        pto_queue_flush_locked(&s->queues[i]);
    }
    return true;
}

/* The readers return -1 where there is no register. */
static int64_t pto_read_card(PTOState *s, hwaddr offset, uint64_t now)
{
    switch (offset) {
    case PTO_REG_ID:
        return PTO_HW_ID;
    case PTO_REG_VERSION:
        return PTO_HW_VERSION_MAJOR << 16 | s->minor;
    case PTO_REG_FEATURES:
        return (pto_can_pause(s) ? PTO_HW_FEATURE_PAUSE : 0) |
               (pto_has_large_pages(s) ? PTO_HW_FEATURE_LARGE_PAGES : 0);
    case PTO_REG_TEST_IRQ:
        return 0;
    case PTO_REG_ISA_RELEASE:
        return ISA_RELEASE;
    case PTO_REG_CORES:
        return s->num_cores;
    case PTO_REG_SLOTS:
        return s->num_slots;
    case PTO_REG_VA_BITS:
        return PTO_HW_VA_BITS;
    case PTO_REG_RING_MAX:
        return PTO_MAX_RING;
    case PTO_REG_TILE_CAPACITY:
        return s->tile_capacity;
    case PTO_REG_STATE_MAX:
        return ISA_STATE_MAX;
    case PTO_REG_CODE_MAX:
        return PTO_MAX_CODE;
    case PTO_REG_TRACE_RECORD:
        return sizeof(struct isa_trace_record);
    case PTO_REG_ISA_DIGEST(0) ... PTO_REG_ISA_DIGEST(7):
        return pto_isa_digest_word((offset - PTO_REG_ISA_DIGEST(0)) / 4);
    case PTO_REG_SCRATCH:
        return s->scratch;
    case PTO_REG_SCRATCH_NOT:
        return ~s->scratch;
    case PTO_REG_TIME_LO ... PTO_REG_TIME_HI:
        return pto_get_half(now, offset);
    case PTO_REG_FLUSH_ROOT_LO ... PTO_REG_FLUSH_ROOT_HI:
        return pto_get_half(s->flush.root, offset);
    case PTO_REG_FLUSH_VA_LO ... PTO_REG_FLUSH_VA_HI:
        return pto_get_half(s->flush.va, offset);
    case PTO_REG_FLUSH_PAGES_LO ... PTO_REG_FLUSH_PAGES_HI:
        return pto_get_half(s->flush.pages, offset);
    case PTO_REG_FLUSH_CONTROL:
        return pto_flush_is_busy(s) ? s->flush.kind : 0;
    default:
        return -1;
    }
}

static int64_t pto_read_queue(const PTOQueue *q, hwaddr offset)
{
    const PTOQueueRegs *r = &q->regs;

    switch (offset) {
    case PTO_QREG_SQ_LO ... PTO_QREG_SQ_HI:
        return pto_get_half(r->sq, offset);
    case PTO_QREG_CQ_LO ... PTO_QREG_CQ_HI:
        return pto_get_half(r->cq, offset);
    case PTO_QREG_SIZE:
        return r->size;
    case PTO_QREG_CONTROL:
        return r->enabled ? PTO_HW_QUEUE_ENABLE : 0;
    case PTO_QREG_STATUS:
        return pto_queue_status_locked(q);
    case PTO_QREG_ERROR:
        return r->error;
    case PTO_QREG_TAIL:
        return r->tail;
    case PTO_QREG_HEAD:
        return r->head;
    case PTO_QREG_STOP:
        return 0;
    case PTO_QREG_PAUSE:
        return pto_can_pause(q->card) ? 0 : -1;
    case PTO_QREG_JOBS ... PTO_QREG_JOBS + 4:
        return pto_get_half(r->jobs, offset);
    case PTO_QREG_BLOCKS ... PTO_QREG_BLOCKS + 4:
        return pto_get_half(r->blocks, offset);
    case PTO_QREG_FAR_SERVED ... PTO_QREG_FAR_SERVED + 4:
        return pto_get_half(pto_queue_far_served(q), offset);
    case PTO_QREG_BUSY_NS ... PTO_QREG_BUSY_NS + 4:
        return pto_get_half(r->busy_ns, offset);
    case PTO_QREG_TLB_MISSES ... PTO_QREG_TLB_MISSES + 4:
        return pto_get_half(r->tlb_misses, offset);
    default:
        return -1;
    }
}

/* The writers return false for a write that they ignore. */
static bool pto_write_card(PTOState *s, hwaddr offset, uint32_t value)
{
    bool flushing = pto_flush_is_busy(s);

    switch (offset) {
    case PTO_REG_SCRATCH:
        s->scratch = value;
        return true;
    case PTO_REG_TEST_IRQ:
        if (value >= s->num_queues) {
            return false;
        }
        pto_raise_irq_locked(s, value);
        return true;
    case PTO_REG_FLUSH_ROOT_LO ... PTO_REG_FLUSH_ROOT_HI:
        return pto_set_half(&s->flush.root, offset, value, flushing);
    case PTO_REG_FLUSH_VA_LO ... PTO_REG_FLUSH_VA_HI:
        return pto_set_half(&s->flush.va, offset, value, flushing);
    case PTO_REG_FLUSH_PAGES_LO ... PTO_REG_FLUSH_PAGES_HI:
        return pto_set_half(&s->flush.pages, offset, value, flushing);
    case PTO_REG_FLUSH_CONTROL:
        return pto_flush_start(s, value);
    default:
        return false;
    }
}

static bool pto_write_queue(PTOQueue *q, hwaddr offset, uint32_t value)
{
    bool active = pto_queue_status_locked(q) & PTO_HW_QUEUE_ACTIVE;

    switch (offset) {
    case PTO_QREG_SQ_LO ... PTO_QREG_SQ_HI:
        return pto_set_half(&q->regs.sq, offset, value, active);
    case PTO_QREG_CQ_LO ... PTO_QREG_CQ_HI:
        return pto_set_half(&q->regs.cq, offset, value, active);
    case PTO_QREG_SIZE:
        if (!active) {
            q->regs.size = value;
        }
        return !active;
    case PTO_QREG_CONTROL:
        if (value & PTO_HW_QUEUE_ENABLE) {
            pto_queue_enable_locked(q);
        } else {
            pto_queue_disable_locked(q);
        }
        return true;
    case PTO_QREG_TAIL:
        pto_queue_submit_locked(q, value);
        return true;
    case PTO_QREG_STOP:
        trace_pto_queue_stop(q->index, value);
        pto_queue_mark_locked(q, &q->regs.stop, value);
        return true;
    case PTO_QREG_PAUSE:
        if (!pto_can_pause(q->card)) {
            return false;
        }
        trace_pto_queue_pause(q->index, value);
        pto_queue_mark_locked(q, &q->regs.pause, value);
        return true;
    default:
        return false;
    }
}

static PTOQueue *pto_queue_at(PTOState *s, hwaddr addr)
{
    if (addr < PTO_REG_QUEUE(0) || addr >= PTO_REG_QUEUE(s->num_queues)) {
        return NULL;
    }
    return &s->queues[(addr - PTO_REG_QUEUE(0)) / PTO_HW_QUEUE_STRIDE];
}

static void pto_illegal_access(const char *what, hwaddr addr, unsigned size)
{
    trace_pto_illegal_access(what, addr, size);
    qemu_log_mask(LOG_GUEST_ERROR,
                  "pto: illegal %s of %u bytes at 0x%" HWADDR_PRIx "\n",
                  what, size, addr);
}

static bool pto_access_is_legal(hwaddr addr, unsigned size)
{
    return size >= 4 && QEMU_IS_ALIGNED(addr, size);
}

/* A vCPU finds the BAR first and takes the BQL later, perhaps too late. */
static bool pto_is_unplugged(const PTOState *s)
{
    return !s->queues;
}

static uint64_t pto_reg_read(void *opaque, hwaddr addr, unsigned size)
{
    PTOState *s = opaque;
    uint64_t now = pto_clock_ns();
    uint64_t value = 0;
    PTOQueue *q;

    if (s->all_ones || s->link_down || pto_is_unplugged(s)) {
        return MAKE_64BIT_MASK(0, 8 * size);
    }
    if (!pto_access_is_legal(addr, size)) {
        pto_illegal_access("read", addr, size);
        return 0;
    }
    q = pto_queue_at(s, addr);
    QEMU_LOCK_GUARD(&s->lock);
    for (unsigned i = 0; i < size; i += 4) {
        int64_t word = q ? pto_read_queue(q, (addr + i) % PTO_HW_QUEUE_STRIDE)
                         : pto_read_card(s, addr + i, now);

        if (word < 0) {
            pto_illegal_access("read", addr + i, 4);
        } else {
            value |= (uint64_t)word << 8 * i;
        }
    }
    trace_pto_reg_read(addr, size, value);
    return value;
}

static void pto_reg_write(void *opaque, hwaddr addr, uint64_t value,
                          unsigned size)
{
    PTOState *s = opaque;
    PTOQueue *q;

    trace_pto_reg_write(addr, size, value);
    if (s->link_down || pto_is_unplugged(s)) {
        return;
    }
    if (!pto_access_is_legal(addr, size)) {
        pto_illegal_access("write", addr, size);
        return;
    }
    q = pto_queue_at(s, addr);
    qemu_mutex_lock(&s->lock);
    for (unsigned i = 0; i < size; i += 4) {
        uint32_t word = value >> 8 * i;

        if (!(q ? pto_write_queue(q, (addr + i) % PTO_HW_QUEUE_STRIDE, word)
                : pto_write_card(s, addr + i, word))) {
            pto_illegal_access("write", addr + i, 4);
        }
    }
    qemu_mutex_unlock(&s->lock);
    if (q) {
        qemu_event_set(&q->wake);
    }
    pto_send_irqs(s);
}

/*
 * QEMU must not split, widen or reject any access, because docs/hardware.md
 * says what the illegal ones do.
 */
const MemoryRegionOps pto_reg_ops = {
    .read = pto_reg_read,
    .write = pto_reg_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
    .impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};
