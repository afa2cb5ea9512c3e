/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: the PCIe function
 */

#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "hw/pci/pci_bus.h"
#include "hw/pci/pcie.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "qemu/module.h"
#include "system/runstate.h"
#include "core/numerics/vector.h"
#include "compat.h"
#include "pto.h"
#include "trace.h"

#define PTO_PM_OFFSET 0x60
#define PTO_PCIE_OFFSET 0x80
#define PTO_AER_OFFSET PCI_CONFIG_SPACE_SIZE

QEMU_BUILD_BUG_ON(PTO_HW_MAX_CORES > CORE_CORES_MAX);

static void pto_irq_bh(void *opaque)
{
    PTOState *s = opaque;
    uint32_t pending = qatomic_xchg(&s->irq_pending, 0);

    for (; pending; pending &= pending - 1) {
        if (msix_enabled(PCI_DEVICE(s))) {
            trace_pto_irq(ctz32(pending));
            msix_notify(PCI_DEVICE(s), ctz32(pending));
        }
    }
}

void pto_raise_irq_locked(PTOState *s, unsigned vector)
{
    if (!pto_inject_strikes(s, PTO_FAULT_LOST_INTERRUPT)) {
        qatomic_or(&s->irq_pending, BIT(vector));
    }
}

void pto_send_irqs(PTOState *s)
{
    if (qatomic_read(&s->irq_pending)) {
        qemu_bh_schedule(s->irq_bh);
    }
}

static void pto_vm_state_changed(void *opaque, bool running, RunState state)
{
    PTOState *s = opaque;

    if (running && s->vm_stopped) {
        pto_thaw(s);
    } else if (!running && !s->vm_stopped) {
        pto_freeze(s);
    }
    s->vm_stopped = !running;
    /* A stopped machine must not get an interrupt later. */
    pto_irq_bh(s);
}

static void pto_wake(PCIDevice *pci)
{
    if (PTO(pci)->queues) {
        pto_wake_queues(PTO(pci));
    }
}

/* Ends all DMA that relies on an earlier lookup of these bus addresses. */
static void pto_revoke(PCIDevice *pci, uint64_t first, uint64_t last)
{
    PTOState *s = PTO(pci);

    pto_freeze(s);
    for (unsigned i = 0; i < s->num_queues; i++) {
        pto_iotlb_forget(s->queues[i].port.iotlb, first, last);
    }
    pto_thaw(s);
}

static const PTODmaOps pto_dma_ops = {
    .wake = pto_wake,
    .revoke = pto_revoke,
};

static void pto_empty_slots(PTOState *s)
{
    for (unsigned i = 0; i < s->num_slots; i++) {
        g_clear_pointer(&s->slots[i].state, core_slot_free);
    }
}

void pto_reset(PTOState *s)
{
    trace_pto_reset();
    pto_freeze(s);
    WITH_QEMU_LOCK_GUARD(&s->lock) {
        for (unsigned i = 0; i < s->num_queues; i++) {
            pto_queue_reset_locked(&s->queues[i]);
        }
        pto_empty_slots(s);
        pto_inject_hang_locked(s, 0);
        s->flush = (PTOFlush) {};
        s->scratch = 0;
        qatomic_set(&s->irq_pending, 0);
    }
    pto_thaw(s);
}

static void pto_reset_hold(Object *obj, ResetType type)
{
    pcie_cap_deverr_reset(PCI_DEVICE(obj));
    PTO(obj)->all_ones |= pto_inject_strikes(PTO(obj), PTO_FAULT_FAILED_RESET);
    pto_reset(PTO(obj));
}

static bool pto_is_bus_master(PCIDevice *pci)
{
    return pci_get_word(pci->config + PCI_COMMAND) & PCI_COMMAND_MASTER;
}

static bool pto_is_in_d0(PCIDevice *pci)
{
    return !(pci->config[PTO_PM_OFFSET + PCI_PM_CTRL] & PCI_PM_CTRL_STATE_MASK);
}

static uint32_t pto_config_read(PCIDevice *pci, uint32_t addr, int len)
{
    if (PTO(pci)->link_down) {
        return MAKE_64BIT_MASK(0, 8 * len);
    }
    return pci_default_read_config(pci, addr, len);
}

static void pto_config_write(PCIDevice *pci, uint32_t addr, uint32_t value,
                             int len)
{
    bool was_master = pto_is_bus_master(pci);
    bool was_in_d0 = pto_is_in_d0(pci);

    if (PTO(pci)->link_down) {
        return;
    }
    pci_default_write_config(pci, addr, value, len);
    if (pci->exp.aer_cap) {
        pcie_aer_write_config(pci, addr, value, len);
    }
    if (was_master && !pto_is_bus_master(pci)) {
        pto_revoke(pci, 0, UINT64_MAX);
    }
    if (!was_in_d0 && pto_is_in_d0(pci) &&
        pto_inject_strikes(PTO(pci), PTO_FAULT_D3HOT_RESET)) {
        pto_reset(PTO(pci));
    }
    if (PTO(pci)->dead_flr) {
        pci_word_test_and_clear_mask(pci->config + PTO_PCIE_OFFSET +
                                     PCI_EXP_DEVCTL, PCI_EXP_DEVCTL_BCR_FLR);
    }
    pcie_cap_flr_write_config(pci, addr, value, len);
}

static void pto_core_sleep(void *opaque, unsigned core)
{
    PTOState *s = opaque;

    pto_queue_sleep(&s->queues[PTO_HW_CORE_QUEUE(core)]);
}

static void pto_core_wake(void *opaque, unsigned core)
{
    PTOState *s = opaque;

    qemu_event_set(&s->queues[PTO_HW_CORE_QUEUE(core)].wake);
}

static uint64_t pto_core_now(void *opaque)
{
    return pto_clock_ns();
}

static bool pto_check_properties(PTOState *s, Error **errp)
{
    if (!pci_bus_is_express(pci_get_bus(PCI_DEVICE(s)))) {
        error_setg(errp, "pto needs a PCI Express bus");
        return false;
    }
    if (s->num_cores < 1 || s->num_cores > PTO_HW_MAX_CORES) {
        error_setg(errp, "cores must be from 1 to %d", PTO_HW_MAX_CORES);
        return false;
    }
    if (s->num_slots < 1 || s->num_slots > PTO_MAX_SLOTS) {
        error_setg(errp, "slots must be from 1 to %d", PTO_MAX_SLOTS);
        return false;
    }
    if (s->slowdown < 1 || s->slowdown > PTO_MAX_SLOWDOWN) {
        error_setg(errp, "slowdown must be from 1 to %d", PTO_MAX_SLOWDOWN);
        return false;
    }
    if (s->tile_capacity > ISA_TILE_CAPACITY_MAX) {
        error_setg(errp, "tile-capacity must be at most %d bytes",
                   ISA_TILE_CAPACITY_MAX);
        return false;
    }
    return true;
}

static void pto_init_aer(PCIDevice *pci)
{
    uint8_t *compared = pci->cmask + PTO_AER_OFFSET;

    pcie_cap_deverr_init(pci);
    /* It logs one header, and so has no state outside configuration space. */
    pci->exp.aer_log.log_max = 0;
    pcie_aer_init(pci, PCI_ERR_VER, PTO_AER_OFFSET, PCI_ERR_SIZEOF,
                  &error_abort);
    /* An error changes these read-only fields, and migration must allow it. */
    pci_long_test_and_clear_mask(compared + PCI_ERR_CAP, PCI_ERR_CAP_FEP_MASK);
    memset(compared + PCI_ERR_HEADER_LOG, 0, PCI_ERR_HEADER_LOG_SIZE);
    /* pcie_aer_inject_error() overruns Device Status, and zeroes this word. */
    pci_set_word(pci->cmask + PTO_PCIE_OFFSET + PCI_EXP_LNKCAP, 0);
}

static bool pto_init_pci(PTOState *s, Error **errp)
{
    PCIDevice *pci = PCI_DEVICE(s);

    if (pci_pm_init(pci, PTO_PM_OFFSET, errp) < 0 ||
        msix_init_exclusive_bar(pci, s->num_queues, PTO_HW_MSIX_BAR,
                                errp)) {
        return false;
    }
    for (unsigned i = 0; i < s->num_queues; i++) {
        msix_vector_use(pci, i);
    }
    pci_set_word(pci->config + PTO_PM_OFFSET + PCI_PM_PMC, PCI_PM_CAP_VER_1_2);
    pci_set_word(pci->config + PTO_PM_OFFSET + PCI_PM_CTRL,
                 PCI_PM_CTRL_NO_SOFT_RESET);
    pci_set_word(pci->wmask + PTO_PM_OFFSET + PCI_PM_CTRL,
                 PCI_PM_CTRL_STATE_MASK);
    pcie_endpoint_cap_init(pci, PTO_PCIE_OFFSET);
    pcie_cap_flr_init(pci);
    if (s->minor >= 1) {
        pto_init_aer(pci);
    }

    memory_region_init_io(&s->bar, OBJECT(s), &pto_reg_ops, s, "pto",
                          PTO_HW_BAR_SIZE);
    pci_register_bar(pci, PTO_HW_BAR, PCI_BASE_ADDRESS_SPACE_MEMORY |
                     PCI_BASE_ADDRESS_MEM_TYPE_64, &s->bar);
    return true;
}

static void pto_realize(PCIDevice *pci, Error **errp)
{
    PTOState *s = PTO(pci);
    const struct core_host host = {
        .opaque = s,
        .sleep = pto_core_sleep,
        .wake = pto_core_wake,
        .now = pto_core_now,
    };

    if (!pto_check_properties(s, errp)) {
        return;
    }
    s->num_queues = PTO_HW_CORE_QUEUE(s->num_cores);
    s->machine = core_machine_new(&host, s->num_cores, s->tile_capacity);
    if (!s->machine) {
        error_setg(errp, "out of memory for %u cores", s->num_cores);
        return;
    }
    pto_inject_wrong_result(s, s->wrong_result, &error_abort);
    if (!pto_init_pci(s, errp)) {
        g_clear_pointer(&s->machine, core_machine_free);
        return;
    }

    s->irq_bh = qemu_bh_new_guarded(pto_irq_bh, s,
                                    &DEVICE(s)->mem_reentrancy_guard);
    pto_dma_init(&s->dma, pci, &s->lock, &pto_dma_ops);
    s->vm_stopped = !runstate_is_live(runstate_get());
    s->freezes = s->vm_stopped;
    s->vm_state = qemu_add_vm_change_state_handler(pto_vm_state_changed, s);
    s->slots = g_new0(PTOSlot, s->num_slots);
    s->queues = g_new0(PTOQueue, s->num_queues);
    for (unsigned i = 0; i < s->num_queues; i++) {
        pto_queue_init(&s->queues[i], s, i);
    }
    trace_pto_realize(num_path_name(num_path()));
}

static void pto_exit(PCIDevice *pci)
{
    PTOState *s = PTO(pci);

    qemu_del_vm_change_state_handler(s->vm_state);
    pto_freeze(s);
    qatomic_set(&s->exiting, true);
    pto_wake_queues(s);
    for (unsigned i = 0; i < s->num_queues; i++) {
        pto_queue_destroy(&s->queues[i]);
    }
    g_clear_pointer(&s->queues, g_free);
    pto_empty_slots(s);
    g_free(s->slots);
    g_clear_pointer(&s->machine, core_machine_free);
    pto_dma_destroy(&s->dma);
    qemu_bh_delete(s->irq_bh);

    pcie_aer_exit(pci);
    pcie_cap_exit(pci);
    msix_unuse_all_vectors(pci);
    msix_uninit_exclusive_bar(pci);
}

static char *pto_get_interface(Object *obj, Error **errp)
{
    return g_strdup_printf("%d.%u", PTO_HW_VERSION_MAJOR, PTO(obj)->minor);
}

static void pto_set_interface(Object *obj, const char *name, Error **errp)
{
    if (DEVICE(obj)->realized) {
        error_setg(errp, "interface cannot change once the card is plugged in");
        return;
    }
    for (uint32_t minor = 0; minor <= PTO_HW_VERSION_MINOR; minor++) {
        g_autofree char *known = g_strdup_printf("%d.%u", PTO_HW_VERSION_MAJOR,
                                                 minor);

        if (!strcmp(name, known)) {
            PTO(obj)->minor = minor;
            return;
        }
    }
    error_setg(errp, "interface must be from %d.0 to %d.%d",
               PTO_HW_VERSION_MAJOR, PTO_HW_VERSION_MAJOR,
               PTO_HW_VERSION_MINOR);
}

static void pto_instance_init(Object *obj)
{
    PTO(obj)->minor = PTO_HW_VERSION_MINOR;
    qemu_mutex_init(&PTO(obj)->lock);
}

/* The lock outlasts an unplug, which a bottom half may be in the middle of. */
static void pto_instance_finalize(Object *obj)
{
    qemu_mutex_destroy(&PTO(obj)->lock);
}

static const Property pto_properties[] = {
    DEFINE_PROP_UINT32("cores", PTOState, num_cores, 2),
    DEFINE_PROP_UINT32("slots", PTOState, num_slots, 64),
    DEFINE_PROP_SIZE("tile-capacity", PTOState, tile_capacity, 0),
    DEFINE_PROP_UINT32("slowdown", PTOState, slowdown, 1),
};

static void pto_class_init(ObjectClass *oc, PTOClassData data)
{
    DeviceClass *dc = DEVICE_CLASS(oc);
    PCIDeviceClass *pc = PCI_DEVICE_CLASS(oc);

    pc->realize = pto_realize;
    pc->exit = pto_exit;
    pc->config_read = pto_config_read;
    pc->config_write = pto_config_write;
    pc->vendor_id = PTO_HW_PCI_VENDOR;
    pc->device_id = PTO_HW_PCI_DEVICE;
    pc->class_id = PTO_HW_PCI_CLASS;
    pc->revision = 1;

    dc->desc = "PTO tile accelerator";
    dc->vmsd = &pto_vmstate;
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);
    RESETTABLE_CLASS(oc)->phases.hold = pto_reset_hold;

    device_class_set_props(dc, pto_properties);
    object_class_property_set_description(oc, "cores",
        "Physical cores, each with four PEs and a host thread");
    object_class_property_set_description(oc, "slots", "Context slots");
    object_class_property_set_description(oc, "tile-capacity",
        "Bytes of tile storage in each slot; 0 for the worst case");
    object_class_property_set_description(oc, "slowdown",
        "How many times as long each command takes, as on an FPGA");
    object_class_property_add_str(oc, "interface", pto_get_interface,
                                  pto_set_interface);
    object_class_property_set_description(oc, "interface",
        "Version of the hardware interface: 1.1, or 1.0, which cannot pause");
    pto_inject_class_init(oc);
}

static const TypeInfo pto_types[] = {
    {
        .name = TYPE_PTO,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(PTOState),
        .instance_init = pto_instance_init,
        .instance_finalize = pto_instance_finalize,
        .class_init = pto_class_init,
        .interfaces = (InterfaceInfo[]) {
            { INTERFACE_PCIE_DEVICE },
            { }
        },
    },
};

DEFINE_TYPES(pto_types)
