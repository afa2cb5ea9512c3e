/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: the card against docs/hardware.md, no guest
 */

#include "qemu/osdep.h"
#include "pto-card.h"

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_register_tests();
    add_job_tests();
    add_pause_tests();
    add_mmu_tests();
    add_large_page_tests();
    add_iommu_tests();
    add_unplug_tests();
    add_lifecycle_tests();
    add_migration_tests();
    add_snapshot_tests();
    add_fault_tests();
    add_pcie_tests();
    add_footprint_tests();
    return g_test_run();
}
