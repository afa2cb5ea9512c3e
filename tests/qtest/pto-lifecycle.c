/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: pause, reset and unplug, all in mid-job
 */

#include "qemu/osdep.h"
#include "hw/pci/pci_regs.h"
#include "qobject/qdict.h"
#include "pto-card.h"

/* Both cores, each sending the other far blocks without end. */
static void keep_busy(Card *c)
{
    for (int slot = 0; slot < 2; slot++) {
        card_submit(c, CORE0 + slot, card_launch(c, &far_count_program, slot));
    }
    WAIT_FOR(card_read64(c, QREG(CORE0, FAR_SERVED)) &&
             card_read64(c, QREG(CORE1, FAR_SERVED)));
}

static void assert_is_new(Card *c)
{
    card_assert_spinning(c, false);
    card_probe(c);
    g_assert_cmphex(card_read(c, PTO_REG_SCRATCH), ==, 0);
    for (uint32_t reg = PTO_REG_FLUSH_ROOT_LO; reg <= PTO_REG_FLUSH_CONTROL;
         reg += 4) {
        g_assert_cmphex(card_read(c, reg), ==, 0);
    }
    for (int q = 0; q < QUEUES; q++) {
        for (uint32_t reg = 0; reg <= PTO_QREG_TLB_MISSES; reg += 8) {
            g_assert_cmphex(card_read64(c, PTO_REG_QUEUE(q) + reg), ==, 0);
        }
    }

    card_enable_queue(c, CORE0);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_ROUTE, 0), PTO_HW_SLOT_EMPTY);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_INIT, 0), PTO_HW_DONE);
    /* The TLB is empty too. */
    c->output = card_map_scattered(c, OUTPUT_VA, 1);
    card_assert_copies(c, CORE0, 0);
}

static void test_flr(Card *c)
{
    keep_busy(c);
    card_write(c, PTO_REG_SCRATCH, 1);
    card_flush(c, PTO_HW_FLUSH_RANGE, UNMAPPED_VA, 1);
    card_flr(c);
    assert_is_new(c);
}

static void test_system_reset(Card *c)
{
    keep_busy(c);
    qtest_system_reset(c->qts);
    assert_is_new(c);
}

static void test_pause(Card *c)
{
    keep_busy(c);
    qtest_qmp_assert_success(c->qts, "{'execute': 'stop'}");
    card_assert_spinning(c, false);
    card_flush(c, PTO_HW_FLUSH_ALL, 0, 0);
    qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
    card_assert_spinning(c, true);
    /* QEMU then exits with both jobs running. */
}

static void test_disable_abandons(Card *c)
{
    card_spin(c, CORE0, 0);
    card_enable_queue(c, CORE0);
    card_assert_spinning(c, false);
    g_assert_false(card_take_interrupt(c, CORE0));
    card_run(c, CORE0, card_launch(c, &copy_program, 0), PTO_HW_SLOT_PARKED);
    card_assert_copies(c, CORE0, 1);
}

static void test_hotplug(Card *c)
{
    uint8_t control = qpci_find_capability(c->port, PCI_CAP_ID_EXP, 0) +
                      PCI_EXP_SLTCTL;

    keep_busy(c);
    qtest_qmp_device_del_send(c->qts, "card");
    qpci_config_writew(c->port, control,
                       PCI_EXP_SLTCTL_PWR_OFF | PCI_EXP_SLTCTL_PWR_IND_OFF);
    qtest_qmp_eventwait(c->qts, "DEVICE_DELETED");
    g_assert_null(qpci_device_find(c->bus, c->dev->devfn));

    qtest_qmp_device_add(c->qts, "pto", "card", "{'bus': 'rp'}");
    qpci_config_writew(c->port, control, PCI_EXP_SLTCTL_PWR_IND_ON);
    assert_is_new(c);
}

static void assert_refused(QDict *error, const char *words)
{
    g_assert_nonnull(strstr(qdict_get_str(error, "desc"), words));
    qobject_unref(error);
}

static void test_bad_properties(Card *c)
{
    static const struct {
        const char *name;
        unsigned value;
    } bad[] = {
        { "cores", 0 }, { "cores", 17 }, { "slots", 0 }, { "slots", 4097 },
        { "tile-capacity", 1 * GiB }, { "inject-hung-core", 1 },
    };

    for (int i = 0; i < ARRAY_SIZE(bad); i++) {
        assert_refused(qtest_qmp_assert_failure_ref(c->qts,
            "{'execute': 'device_add', 'arguments':"
            " {'driver': 'pto', 'bus': 'spare', %s: %u}}",
            bad[i].name, bad[i].value), bad[i].name);
    }
}

static void test_migration_is_refused(Card *c)
{
    assert_refused(qtest_qmp_assert_failure_ref(c->qts,
        "{'execute': 'migrate', 'arguments': {'uri': 'file:/dev/null'}}"),
        "/pto");
}

void add_lifecycle_tests(void)
{
    card_add_test("lifecycle/flr", test_flr, NULL);
    card_add_test("lifecycle/system-reset", test_system_reset, NULL);
    card_add_test("lifecycle/pause", test_pause, NULL);
    card_add_test("lifecycle/disable-abandons", test_disable_abandons, NULL);
    card_add_test("lifecycle/hotplug", test_hotplug, NULL);
    card_add_test("lifecycle/bad-properties", test_bad_properties,
                  "-device pcie-root-port,id=spare,addr=5,chassis=1");
    card_add_test("lifecycle/migration-is-refused", test_migration_is_refused,
                  NULL);
}
