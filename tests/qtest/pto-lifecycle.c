/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: stopping and resetting it in mid-job
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "pto-card.h"

static void test_flr(Card *c)
{
    card_keep_busy(c);
    card_write(c, PTO_REG_SCRATCH, 1);
    card_flush(c, PTO_HW_FLUSH_RANGE, UNMAPPED_VA, 1);
    card_flr(c);
    card_assert_is_new(c);
}

static void test_system_reset(Card *c)
{
    card_keep_busy(c);
    qtest_system_reset(c->qts);
    card_assert_is_new(c);
}

static void test_pause(Card *c)
{
    card_keep_busy(c);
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
        { "slowdown", 0 }, { "slowdown", 10001 },
    };

    for (int i = 0; i < ARRAY_SIZE(bad); i++) {
        assert_refused(qtest_qmp_assert_failure_ref(c->qts,
            "{'execute': 'device_add', 'arguments':"
            " {'driver': 'pto', 'bus': 'spare', %s: %u}}",
            bad[i].name, bad[i].value), bad[i].name);
    }
    assert_refused(qtest_qmp_assert_failure_ref(c->qts,
        "{'execute': 'device_add', 'arguments':"
        " {'driver': 'pto', 'bus': 'spare', 'interface': '1.2'}}"),
        "interface must be from 1.0 to 1.1");
    assert_refused(qtest_qmp_assert_failure_ref(c->qts,
        "{'execute': 'qom-set', 'arguments':"
        " {'path': 'card', 'property': 'interface', 'value': '1.0'}}"),
        "interface cannot change");
}

void add_lifecycle_tests(void)
{
    card_add_test("lifecycle/flr", test_flr, NULL);
    card_add_test("lifecycle/system-reset", test_system_reset, NULL);
    card_add_test("lifecycle/pause", test_pause, NULL);
    card_add_test("lifecycle/disable-abandons", test_disable_abandons, NULL);
    card_add_test("lifecycle/bad-properties", test_bad_properties,
                  "-device pcie-root-port,id=spare,addr=5,chassis=1");
}
