/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: unplugging the card, and RAM that it has used
 */

#include "qemu/osdep.h"
#include <sys/ptrace.h>
#include "hw/pci/pci_regs.h"
#include "qobject/qdict.h"
#include "pto-card.h"

#define DIMM (4 * GiB)
#define DIMM_FLAGS_PORT 0xa14
#define DIMM_EJECT BIT(3)

static void set_slot_control(Card *c, uint16_t value)
{
    uint8_t express = qpci_find_capability(c->port, PCI_CAP_ID_EXP, 0);

    qpci_config_writew(c->port, express + PCI_EXP_SLTCTL, value);
}

static void unplug_card(Card *c)
{
    qtest_qmp_device_del_send(c->qts, "card");
    set_slot_control(c, PCI_EXP_SLTCTL_PWR_OFF | PCI_EXP_SLTCTL_PWR_IND_OFF);
    /* The card is freed by RCU, which a CPU that never idles holds up. */
    qtest_qmp_assert_success(c->qts, "{'execute': 'stop'}");
    qtest_qmp_eventwait(c->qts, "DEVICE_DELETED");
    qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
    g_assert_null(qpci_device_find(c->bus, c->dev->devfn));
}

static void plug_card(Card *c)
{
    qtest_qmp_device_add(c->qts, "pto", "card", "{'bus': 'rp'}");
    set_slot_control(c, PCI_EXP_SLTCTL_PWR_IND_ON);
}

static void test_in_mid_job(Card *c)
{
    card_keep_busy(c);
    unplug_card(c);
    plug_card(c);
    card_assert_is_new(c);
}

/* The CPU has found the register, and waits for the BQL, as the card goes. */
static void test_during_an_access(Card *c)
{
    for (int i = 0; i < 10; i++) {
        qtest_writel(c->qts, CPU_POINTER, c->bar.addr + PTO_REG_SCRATCH);
        WAIT_FOR(card_read(c, PTO_REG_SCRATCH));
        unplug_card(c);
        qtest_writel(c->qts, CPU_POINTER, 0);
        plug_card(c);
        card_start(c);
    }
    card_assert_copies(c, CORE0, 0);
}

/* The first of QEMU's threads with that name. */
static pid_t find_thread(Card *c, const char *name)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task",
                                             qtest_pid(c->qts));
    g_autoptr(GDir) dir = g_dir_open(tasks, 0, NULL);
    const char *task;

    while ((task = g_dir_read_name(dir))) {
        g_autofree char *path = g_build_filename(tasks, task, "comm", NULL);
        g_autofree char *text = NULL;

        if (g_file_get_contents(path, &text, NULL, NULL) &&
            g_str_has_prefix(text, name)) {
            return g_ascii_strtoll(task, NULL, 10);
        }
    }
    g_assert_not_reached();
}

/* Once it is unplugged, its block of RAM has a size but no name. */
static bool dimm_is_allocated(Card *c)
{
    g_autofree char *blocks = qtest_hmp(c->qts, "info ramblock");

    return strstr(blocks, "0x0000000000600000 0x0000000000600000");
}

/* The core's thread is held back, so that its reference is the last. */
static void test_ram(Card *c)
{
    pid_t core = find_thread(c, "pto-core0");

    c->output = DIMM;
    card_map(c, OUTPUT_VA, DIMM, READ_WRITE);
    card_assert_copies(c, CORE0, 0);
    WAIT_FOR(card_stays_asleep(c));
    if (ptrace(PTRACE_SEIZE, core, NULL, NULL)) {
        g_test_skip("ptrace is not allowed");
        return;
    }
    g_assert_cmpint(ptrace(PTRACE_INTERRUPT, core, NULL, NULL), ==, 0);
    g_assert_cmpint(waitpid(core, NULL, __WALL), ==, core);

    qtest_qmp_device_del_send(c->qts, "dimm");
    qtest_outb(c->qts, DIMM_FLAGS_PORT, DIMM_EJECT);
    qtest_qmp_eventwait(c->qts, "DEVICE_DELETED");
    qtest_qmp_assert_success(c->qts,
        "{'execute': 'object-del', 'arguments': {'id': 'dimm-ram'}}");
    /* A device_add that fails waits for RCU, which frees old memory maps. */
    qobject_unref(qtest_qmp_assert_failure_ref(c->qts,
        "{'execute': 'device_add', 'arguments': {'driver': 'none'}}"));
    g_assert_true(dimm_is_allocated(c));

    g_assert_cmpint(ptrace(PTRACE_DETACH, core, NULL, NULL), ==, 0);
    WAIT_FOR(!dimm_is_allocated(c));
    card_run(c, CORE0, card_launch(c, &copy_program, 0), PTO_HW_DMA_ERROR);
}

void add_unplug_tests(void)
{
    card_add_test("unplug/in-mid-job", test_in_mid_job, NULL);
    if (qtest_has_accel("tcg")) {
        card_add_test("unplug/during-an-access", test_during_an_access,
                      "-accel tcg");
    }
    card_add_test("unplug/ram", test_ram,
                  "-name debug-threads=on -m slots=1,maxmem=1G "
                  "-object memory-backend-ram,id=dimm-ram,size=6M "
                  "-device pc-dimm,id=dimm,memdev=dimm-ram,addr=0x100000000");
}
