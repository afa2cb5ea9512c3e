/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: fault injection, set with qom-set
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/bswap.h"
#include "pto.h"
#include "trace.h"

/* No version of the interface has these, but a later one may. */
#define PTO_FUTURE_OUTCOME 15
#define PTO_FUTURE_TRAP 63

static const struct {
    const char *name;
    const char *description;
} pto_faults[PTO_FAULT__MAX] = {
    [PTO_FAULT_LOST_INTERRUPT] = {
        "inject-lost-interrupt", "Drop this many interrupts" },
    [PTO_FAULT_DMA_ERROR] = {
        "inject-dma-error", "Fail the DMA of this many commands" },
    [PTO_FAULT_CORRUPT_ID] = {
        "inject-corrupt-completion", "Give this many completions a wrong id" },
    [PTO_FAULT_CORRUPT_SEQUENCE] = {
        "inject-corrupt-sequence", "Give this many completions a wrong index" },
    [PTO_FAULT_CORRUPT_RESULT] = {
        "inject-corrupt-result", "Fill this many results with ones" },
    [PTO_FAULT_FUTURE_OUTCOME] = {
        "inject-future-outcome", "End this many jobs with an unknown outcome" },
    [PTO_FAULT_FUTURE_TRAP] = {
        "inject-future-trap", "Give this many jobs' traps an unknown kind" },
    [PTO_FAULT_D3HOT_RESET] = {
        "inject-d3hot-reset", "Come back from D3hot reset, this many times" },
    [PTO_FAULT_FAILED_RESET] = {
        "inject-failed-reset", "Set inject-all-ones in this many resets" },
};

bool pto_inject_strikes(PTOState *s, PTOFault fault)
{
    uint32_t left;

    do {
        left = qatomic_read(&s->faults[fault]);
        if (!left) {
            return false;
        }
    } while (qatomic_cmpxchg(&s->faults[fault], left, left - 1) != left);
    trace_pto_inject(pto_faults[fault].name);
    return true;
}

void pto_inject_future(PTOState *s, struct pto_hw_completion *c)
{
    if (le32_to_cpu(c->outcome) == PTO_HW_TRAPPED &&
        pto_inject_strikes(s, PTO_FAULT_FUTURE_TRAP)) {
        for (int pe = 0; pe < PTO_HW_PES; pe++) {
            if (le32_to_cpu(c->pe[pe].state) == PTO_HW_PE_TRAPPED) {
                c->pe[pe].kind = cpu_to_le32(PTO_FUTURE_TRAP);
            }
        }
    }
    if (pto_inject_strikes(s, PTO_FAULT_FUTURE_OUTCOME)) {
        c->outcome = cpu_to_le32(PTO_FUTURE_OUTCOME);
    }
}

void pto_inject_corruption(PTOState *s, struct pto_hw_completion *c)
{
    size_t result = offsetof(struct pto_hw_completion, outcome);

    if (pto_inject_strikes(s, PTO_FAULT_CORRUPT_ID)) {
        c->id = ~c->id;
    }
    if (pto_inject_strikes(s, PTO_FAULT_CORRUPT_SEQUENCE)) {
        c->sequence ^= cpu_to_le32(BIT(31));
    }
    if (pto_inject_strikes(s, PTO_FAULT_CORRUPT_RESULT)) {
        memset((uint8_t *)c + result, 0xff,
               offsetof(struct pto_hw_completion, sequence) - result);
    }
}

void pto_inject_hang_locked(PTOState *s, uint32_t cores)
{
    s->hung_cores = cores;
    for (unsigned i = 0; i < s->num_cores; i++) {
        core_set_responsive(core_machine_core(s->machine, i),
                            !(cores & BIT(i)));
    }
    pto_wake_queues(s);
}

static void pto_get_count(Object *obj, Visitor *v, const char *name,
                          void *opaque, Error **errp)
{
    uint32_t count = qatomic_read(&PTO(obj)->faults[(uintptr_t)opaque]);

    visit_type_uint32(v, name, &count, errp);
}

static void pto_set_count(Object *obj, Visitor *v, const char *name,
                          void *opaque, Error **errp)
{
    uint32_t count;

    if (visit_type_uint32(v, name, &count, errp)) {
        qatomic_set(&PTO(obj)->faults[(uintptr_t)opaque], count);
    }
}

static void pto_get_hung(Object *obj, Visitor *v, const char *name,
                         void *opaque, Error **errp)
{
    uint32_t cores = PTO(obj)->hung_cores;

    visit_type_uint32(v, name, &cores, errp);
}

static void pto_set_hung(Object *obj, Visitor *v, const char *name,
                         void *opaque, Error **errp)
{
    PTOState *s = PTO(obj);
    uint32_t cores;

    if (!visit_type_uint32(v, name, &cores, errp)) {
        return;
    }
    if (!DEVICE(s)->realized) {
        error_setg(errp, "reset clears %s, so set it with qom-set", name);
    } else if (cores >> s->num_cores) {
        error_setg(errp, "%s is a mask of cores, and the card has %u", name,
                   s->num_cores);
    } else {
        QEMU_LOCK_GUARD(&s->lock);
        pto_inject_hang_locked(s, cores);
    }
}

static bool pto_get_all_ones(Object *obj, Error **errp)
{
    return PTO(obj)->all_ones;
}

static void pto_set_all_ones(Object *obj, bool value, Error **errp)
{
    PTO(obj)->all_ones = value;
}

static bool pto_get_link_down(Object *obj, Error **errp)
{
    return PTO(obj)->link_down;
}

static void pto_set_link_down(Object *obj, bool value, Error **errp)
{
    PTOState *s = PTO(obj);

    if (!DEVICE(s)->realized) {
        error_setg(errp, "set inject-link-down with qom-set");
        return;
    }
    if (value && !s->link_down) {
        pto_freeze(s);
    } else if (!value && s->link_down) {
        /* A link that trains again resets the function behind it. */
        pci_device_reset(PCI_DEVICE(s));
        pto_thaw(s);
    }
    s->link_down = value;
}

static bool pto_get_dead_flr(Object *obj, Error **errp)
{
    return PTO(obj)->dead_flr;
}

static void pto_set_dead_flr(Object *obj, bool value, Error **errp)
{
    PTO(obj)->dead_flr = value;
}

bool pto_inject_wrong_result(PTOState *s, const char *text, Error **errp)
{
    uint64_t setting = 0;

    if (*text && (strlen(text) >= sizeof(s->wrong_result) ||
                  !core_wrong_result_parse(text, &setting))) {
        error_setg(errp, "inject-wrong-result takes " CORE_WRONG_RESULT_SYNTAX
                   ", not '%s'", text);
        return false;
    }
    memmove(s->wrong_result, text, strlen(text) + 1);
    if (s->machine) {
        core_machine_set_wrong_result(s->machine, setting);
    }
    return true;
}

static char *pto_get_wrong_result(Object *obj, Error **errp)
{
    return g_strdup(PTO(obj)->wrong_result);
}

static void pto_set_wrong_result(Object *obj, const char *value, Error **errp)
{
    pto_inject_wrong_result(PTO(obj), value, errp);
}

void pto_inject_class_init(ObjectClass *oc)
{
    for (uintptr_t i = 0; i < PTO_FAULT__MAX; i++) {
        object_class_property_add(oc, pto_faults[i].name, "uint32",
                                  pto_get_count, pto_set_count, NULL,
                                  (void *)i);
        object_class_property_set_description(oc, pto_faults[i].name,
                                              pto_faults[i].description);
    }
    object_class_property_add(oc, "inject-hung-core", "uint32", pto_get_hung,
                              pto_set_hung, NULL, NULL);
    object_class_property_set_description(oc, "inject-hung-core",
        "Mask of the cores that do nothing until the next reset");
    object_class_property_add_bool(oc, "inject-all-ones", pto_get_all_ones,
                                   pto_set_all_ones);
    object_class_property_set_description(oc, "inject-all-ones",
        "Every register reads as all ones");
    object_class_property_add_bool(oc, "inject-link-down", pto_get_link_down,
                                   pto_set_link_down);
    object_class_property_set_description(oc, "inject-link-down",
        "The card neither answers nor reaches the host, and comes back reset");
    object_class_property_add_bool(oc, "inject-dead-flr", pto_get_dead_flr,
                                   pto_set_dead_flr);
    object_class_property_set_description(oc, "inject-dead-flr",
        "A function-level reset does nothing");
    object_class_property_add_str(oc, "inject-wrong-result",
                                  pto_get_wrong_result, pto_set_wrong_result);
    object_class_property_set_description(oc, "inject-wrong-result",
        "OPERATION[:N]: it flips a bit of its result, for one input in N");
}
