/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: snapshots and migration
 */

/*
 * Both happen while the VM is stopped, so every queue is between two slices:
 * a job is whole in its slot, and the pages that it wrote are marked dirty.
 * TLBs and injected faults stay behind.
 *
 * The stream is not trusted, and a user can restart the VM after a load has
 * failed. So a load begins with a reset, and then each slot and each queue is
 * checked as a copy before it becomes the card's.
 */

#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "migration/qemu-file-types.h"
#include "migration/vmstate.h"
#include "qemu/error-report.h"
#include "pto.h"

/* The card's properties, which must be the same at both ends. */
typedef struct PTOSavedProperties {
    PTOState *parent;
    uint32_t minor;
    uint32_t num_cores;
    uint32_t num_slots;
    uint64_t tile_capacity;
} PTOSavedProperties;

static int pto_properties_pre_save(void *opaque)
{
    PTOSavedProperties *saved = opaque;
    const PTOState *s = saved->parent;

    saved->minor = s->minor;
    saved->num_cores = s->num_cores;
    saved->num_slots = s->num_slots;
    saved->tile_capacity = s->tile_capacity;
    return 0;
}

static int pto_properties_post_load(void *opaque, int version_id)
{
    const PTOSavedProperties *saved = opaque;
    const PTOState *s = saved->parent;
    const struct {
        const char *prefix;
        uint64_t theirs, ours;
    } properties[] = {
        { "interface=" stringify(PTO_HW_VERSION_MAJOR) ".",
          saved->minor, s->minor },
        { "cores=", saved->num_cores, s->num_cores },
        { "slots=", saved->num_slots, s->num_slots },
        { "tile-capacity=", saved->tile_capacity, s->tile_capacity },
    };
    int ret = 0;

    for (int i = 0; i < ARRAY_SIZE(properties); i++) {
        if (properties[i].theirs != properties[i].ours) {
            error_report("pto: the saved card has %s%" PRIu64
                         ", but this one has %s%" PRIu64,
                         properties[i].prefix, properties[i].theirs,
                         properties[i].prefix, properties[i].ours);
            ret = -EINVAL;
        }
    }
    return ret;
}

static const VMStateDescription pto_vmstate_properties = {
    .name = "pto/properties",
    .pre_save = pto_properties_pre_save,
    .post_load = pto_properties_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32(minor, PTOSavedProperties),
        VMSTATE_UINT32(num_cores, PTOSavedProperties),
        VMSTATE_UINT32(num_slots, PTOSavedProperties),
        VMSTATE_UINT64(tile_capacity, PTOSavedProperties),
        VMSTATE_END_OF_LIST()
    },
};

/* A slot is a size and then the core's image of it. An empty one has size 0. */
static int pto_slot_put(QEMUFile *f, void *opaque, size_t unused,
                        const VMStateField *field, JSONWriter *vmdesc)
{
    const PTOSlot *slot = opaque;
    size_t size = slot->state ? core_slot_save_size(slot->state) : 0;
    g_autofree void *image = g_try_malloc0(size);

    if (size && !image) {
        return -ENOMEM;
    }
    qemu_put_be32(f, size);
    if (size) {
        core_slot_save(slot->state, image);
        qemu_put_buffer(f, image, size);
    }
    return 0;
}

static int pto_slot_get(QEMUFile *f, void *opaque, size_t unused,
                        const VMStateField *field)
{
    PTOSlot *slot = opaque;
    uint32_t size = qemu_get_be32(f);
    g_autofree void *image = NULL;
    int ret;

    if (!size) {
        return 0;
    }
    if (size > ISA_STATE_MAX) {
        error_report("pto: a saved slot has %u bytes, and the most is %u", size,
                     ISA_STATE_MAX);
        return -EINVAL;
    }
    image = g_try_malloc(size);
    if (!image) {
        return -ENOMEM;
    }
    if (qemu_get_buffer(f, image, size) != size) {
        return -EIO;
    }
    ret = core_slot_restore(image, size, &slot->state);
    if (ret == -EINVAL) {
        error_report("pto: a saved slot is damaged, or of a later version");
    }
    return ret;
}

static const VMStateInfo pto_vmstate_slot = {
    .name = "pto/slot",
    .get = pto_slot_get,
    .put = pto_slot_put,
};

typedef struct PTOSavedQueue {
    PTOQueue *parent;
    PTOQueueRegs regs;
    uint64_t far_served;
    PTOWork work;
} PTOSavedQueue;

static int pto_queue_pre_save(void *opaque)
{
    PTOSavedQueue *saved = opaque;

    saved->regs = saved->parent->regs;
    saved->far_served = pto_queue_far_served(saved->parent);
    saved->work = saved->parent->work;
    return 0;
}

static int pto_queue_pre_load(void *opaque)
{
    PTOSavedQueue *saved = opaque;

    *saved = (PTOSavedQueue) { .parent = saved->parent };
    return 0;
}

static int pto_queue_post_load(void *opaque, int version_id)
{
    PTOSavedQueue *saved = opaque;
    PTOQueue *q = saved->parent;

    if (!pto_queue_load_regs(q, &saved->regs, saved->far_served)) {
        error_report("pto: saved queue %u has impossible registers", q->index);
        return -EINVAL;
    }
    if (saved->work.running && !pto_queue_load_job(q, &saved->work)) {
        error_report("pto: saved queue %u has an impossible job", q->index);
        return -EINVAL;
    }
    return 0;
}

static const VMStateDescription pto_vmstate_saved_queue = {
    .name = "pto/queue/saved",
    .pre_save = pto_queue_pre_save,
    .pre_load = pto_queue_pre_load,
    .post_load = pto_queue_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT64(regs.sq, PTOSavedQueue),
        VMSTATE_UINT64(regs.cq, PTOSavedQueue),
        VMSTATE_UINT32(regs.size, PTOSavedQueue),
        VMSTATE_UINT32(regs.error, PTOSavedQueue),
        VMSTATE_UINT32(regs.tail, PTOSavedQueue),
        VMSTATE_UINT32(regs.head, PTOSavedQueue),
        VMSTATE_UINT32(regs.stop.index, PTOSavedQueue),
        VMSTATE_BOOL(regs.stop.armed, PTOSavedQueue),
        VMSTATE_UINT32(regs.pause.index, PTOSavedQueue),
        VMSTATE_BOOL(regs.pause.armed, PTOSavedQueue),
        VMSTATE_BOOL(regs.enabled, PTOSavedQueue),
        VMSTATE_UINT64(regs.jobs, PTOSavedQueue),
        VMSTATE_UINT64(regs.blocks, PTOSavedQueue),
        VMSTATE_UINT64(far_served, PTOSavedQueue),
        VMSTATE_UINT64(regs.busy_ns, PTOSavedQueue),
        VMSTATE_UINT64(regs.tlb_misses, PTOSavedQueue),
        VMSTATE_BOOL(work.running, PTOSavedQueue),
        VMSTATE_UINT64(work.earlier_blocks, PTOSavedQueue),
        VMSTATE_UINT64(work.time_ns, PTOSavedQueue),
        /* The card's copy, since the guest may have changed the ring's. */
        VMSTATE_BUFFER_UNSAFE(work.command, PTOSavedQueue, 0,
                              sizeof(struct pto_hw_command)),
        VMSTATE_END_OF_LIST()
    },
};

static const VMStateDescription pto_vmstate_queue = {
    .name = "pto/queue",
    .fields = (const VMStateField[]) {
        VMSTATE_WITH_TMP(PTOQueue, PTOSavedQueue, pto_vmstate_saved_queue),
        VMSTATE_END_OF_LIST()
    },
};

static bool pto_wrong_result_needed(void *opaque)
{
    return ((PTOState *)opaque)->wrong_result[0];
}

static int pto_wrong_result_post_load(void *opaque, int version_id)
{
    PTOState *s = opaque;

    s->wrong_result[sizeof(s->wrong_result) - 1] = '\0';
    if (!pto_inject_wrong_result(s, s->wrong_result, NULL)) {
        error_report("pto: the saved inject-wrong-result names no operation");
        return -EINVAL;
    }
    return 0;
}

/* A faulty unit is a part of the board, and moves with it. */
static const VMStateDescription pto_vmstate_wrong_result = {
    .name = TYPE_PTO "/wrong-result",
    .needed = pto_wrong_result_needed,
    .post_load = pto_wrong_result_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_BUFFER_UNSAFE(wrong_result, PTOState, 0,
                              sizeof_field(PTOState, wrong_result)),
        VMSTATE_END_OF_LIST()
    },
};

static int pto_pre_load(void *opaque)
{
    pto_reset(opaque);
    /* A stream says nothing of a faulty unit if it has none. */
    pto_inject_wrong_result(opaque, "", &error_abort);
    return 0;
}

/*
 * New state goes in subsections, so that today's streams load in every later
 * release. No interrupt is waiting: stopping the VM sent them all.
 */
const VMStateDescription pto_vmstate = {
    .name = TYPE_PTO,
    .version_id = 1,
    .minimum_version_id = 1,
    .pre_load = pto_pre_load,
    .fields = (const VMStateField[]) {
        /* First, because the sizes of the rest depend on them. */
        VMSTATE_WITH_TMP(PTOState, PTOSavedProperties, pto_vmstate_properties),
        VMSTATE_PCI_DEVICE(parent_obj, PTOState),
        VMSTATE_MSIX(parent_obj, PTOState),
        VMSTATE_UINT32(scratch, PTOState),
        VMSTATE_UINT64(flush.root, PTOState),
        VMSTATE_UINT64(flush.va, PTOState),
        VMSTATE_UINT64(flush.pages, PTOState),
        VMSTATE_VARRAY_UINT32(slots, PTOState, num_slots, 0, pto_vmstate_slot,
                              PTOSlot),
        /* After the slots, which their jobs claim. */
        VMSTATE_STRUCT_VARRAY_POINTER_UINT32(queues, PTOState, num_queues,
                                             pto_vmstate_queue, PTOQueue),
        VMSTATE_END_OF_LIST()
    },
    .subsections = (const VMStateDescription * const []) {
        &pto_vmstate_wrong_result,
        NULL
    },
};
