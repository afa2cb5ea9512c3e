/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: the card's state
 */

/*
 * Each queue has a thread, which works in slices of about a millisecond and
 * holds no lock during one. PTOState.lock guards what those threads share with
 * the registers. It nests inside the BQL, which the threads never take.
 * Commands and interrupts wake their threads only once it is dropped, because
 * the thread that is woken often preempts the one that woke it.
 */

#ifndef HW_PTO_PTO_H
#define HW_PTO_PTO_H

#include "hw/pci/pci_device.h"
#include "qemu/bitops.h"
#include "qemu/lockable.h"
#include "qemu/timer.h"
#include "qemu/units.h"
#include "core/core.h"
#include "kernel/pto_hw.h"
#include "mmu.h"

#define TYPE_PTO "pto"
OBJECT_DECLARE_SIMPLE_TYPE(PTOState, PTO)

#define PTO_MAX_SLOTS 4096
#define PTO_MAX_RING 4096
#define PTO_MAX_CODE (256 * MiB)
#define PTO_MAX_SLOWDOWN 10000

/* In place of an enum pto_hw_outcome, for a job that needs another slice. */
#define PTO_UNFINISHED 0

typedef struct PTOSlot {
    struct core_slot *state;    /* NULL while empty */
    bool claimed;               /* a queue has the sole use of state */
} PTOSlot;

/* The command at the head of a queue. */
typedef struct PTOWork {
    struct pto_hw_command command;
    struct pto_hw_completion completion;
    PTOSlot *slot;
    bool running;               /* a job that the core has accepted */
    uint64_t earlier_blocks;    /* the job's, before this command */
    uint64_t time_ns;
} PTOWork;

/* The index that STOP or PAUSE remembers. */
typedef struct PTOMark {
    uint32_t index;
    bool armed;
} PTOMark;

typedef struct PTOQueueRegs {
    uint64_t sq;
    uint64_t cq;
    uint32_t size;
    uint32_t error;
    uint32_t tail;
    uint32_t head;
    PTOMark stop;
    PTOMark pause;
    bool enabled;
    uint64_t jobs;
    uint64_t blocks;
    uint64_t far_served_origin; /* the core's own count when ours was 0 */
    uint64_t busy_ns;
    uint64_t tlb_misses;
} PTOQueueRegs;

typedef struct PTOQueue {
    PTOState *card;
    unsigned index;
    struct core *core;          /* NULL for the control queue */
    QemuThread thread;
    QemuEvent wake;

    PTOQueueRegs regs;
    bool in_slice;
    bool flush_pending;

    /* During a slice only the thread uses these; otherwise take the lock. */
    PTOWork work;
    PTOMmu mmu;
    /* Only the thread uses this. */
    PTODmaPort port;
} PTOQueue;

/* Faults that strike a set number of times. */
typedef enum PTOFault {
    PTO_FAULT_LOST_INTERRUPT,
    PTO_FAULT_DMA_ERROR,
    PTO_FAULT_CORRUPT_ID,
    PTO_FAULT_CORRUPT_SEQUENCE,
    PTO_FAULT_CORRUPT_RESULT,
    PTO_FAULT_FUTURE_OUTCOME,
    PTO_FAULT_FUTURE_TRAP,
    PTO_FAULT_D3HOT_RESET,
    PTO_FAULT_FAILED_RESET,
    PTO_FAULT__MAX
} PTOFault;

struct PTOState {
    PCIDevice parent_obj;

    uint32_t minor;                     /* of the interface's version */
    uint32_t num_cores;
    uint32_t num_slots;
    uint64_t tile_capacity;
    uint32_t slowdown;
    uint32_t num_queues;

    MemoryRegion bar;
    uint32_t scratch;
    bool all_ones;
    bool dead_flr;
    char wrong_result[32];              /* the property's text */
    bool link_down;                     /* which counts as a freeze */
    uint32_t faults[PTO_FAULT__MAX];    /* atomic */

    QEMUBH *irq_bh;
    uint32_t irq_pending;               /* atomic; a bit for each vector */
    VMChangeStateEntry *vm_state;
    bool vm_stopped;                    /* which counts as a freeze */
    PTODma dma;
    struct core_machine *machine;

    QemuMutex lock;
    PTOQueue *queues;   /* NULL once unplugged */
    PTOSlot *slots;
    PTOFlush flush;
    uint32_t hung_cores;
    unsigned freezes;   /* while there are any, no slice starts */
    bool exiting;
};

static inline bool pto_can_pause(const PTOState *s)
{
    return s->minor >= 1;
}

static inline bool pto_has_large_pages(const PTOState *s)
{
    return s->minor >= 1;
}

static inline uint64_t pto_clock_ns(void)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

/* pci.c */
void pto_reset(PTOState *s);
/* Marks an interrupt pending. Call pto_send_irqs() after dropping the lock. */
void pto_raise_irq_locked(PTOState *s, unsigned vector);
void pto_send_irqs(PTOState *s);

/* regs.c */
extern const MemoryRegionOps pto_reg_ops;

/* migration.c */
extern const VMStateDescription pto_vmstate;

/* queue.c */
void pto_queue_init(PTOQueue *q, PTOState *s, unsigned index);
void pto_queue_destroy(PTOQueue *q);
void pto_queue_sleep(PTOQueue *q);
void pto_queue_reset_locked(PTOQueue *q);
void pto_queue_enable_locked(PTOQueue *q);
void pto_queue_disable_locked(PTOQueue *q);
void pto_queue_submit_locked(PTOQueue *q, uint32_t tail);
void pto_queue_mark_locked(PTOQueue *q, PTOMark *mark, uint32_t index);
void pto_queue_flush_locked(PTOQueue *q);
uint32_t pto_queue_status_locked(const PTOQueue *q);
uint64_t pto_queue_far_served(const PTOQueue *q);
/*
 * For a queue that is reset and frozen: registers first, then the job that it
 * was running. Each refuses what no card could have saved.
 */
bool pto_queue_load_regs(PTOQueue *q, const PTOQueueRegs *regs,
                         uint64_t far_served);
bool pto_queue_load_job(PTOQueue *q, const PTOWork *work);
/*
 * Returns once no queue is in a slice, and none starts one until the matching
 * pto_thaw(). Call both with the BQL held, and without the lock.
 */
void pto_freeze(PTOState *s);
void pto_thaw(PTOState *s);
void pto_wake_queues(PTOState *s);

/* command.c: returns an enum pto_hw_outcome, or PTO_UNFINISHED. */
uint32_t pto_command_start(PTOQueue *q);
/* Takes over the job that the command began on another card, if it can have. */
bool pto_command_adopt(PTOQueue *q);

/* job.c: each returns the same. */
uint32_t pto_job_launch(PTOQueue *q);
uint32_t pto_job_resume(PTOQueue *q);
uint32_t pto_job_continue(PTOQueue *q);
uint32_t pto_job_run(PTOQueue *q, bool stop, bool pause);

/* pace.c: for a queue's thread, in a slice. */
uint64_t pto_pace_budget(const PTOState *s);
int64_t pto_pace_begin(const PTOState *s);
/* Rests until the work since pto_pace_begin() has taken a slow card's time. */
void pto_pace_end(PTOQueue *q, int64_t begin);

/* inject.c */
/* Gives the cores the faulty unit that @text names. "" is none. */
bool pto_inject_wrong_result(PTOState *s, const char *text, Error **errp);
void pto_inject_class_init(ObjectClass *oc);
void pto_inject_hang_locked(PTOState *s, uint32_t cores);
bool pto_inject_strikes(PTOState *s, PTOFault fault);
void pto_inject_future(PTOState *s, struct pto_hw_completion *completion);
void pto_inject_corruption(PTOState *s, struct pto_hw_completion *completion);

#endif
