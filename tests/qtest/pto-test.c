/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator
 */

#include "qemu/osdep.h"
#include "libqtest.h"

static void test_realize(void)
{
    QTestState *qts = qtest_init("-M q35 -nodefaults -device pto,id=card");

    g_assert_false(qtest_qom_get_bool(qts, "card", "inject-all-ones"));
    qtest_quit(qts);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    qtest_add_func("/pto/realize", test_realize);
    return g_test_run();
}
