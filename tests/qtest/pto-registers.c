/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: registers, rings and interrupts
 */

#include "qemu/osdep.h"
#include "hw/pci/pci_regs.h"
#include "pto-card.h"

static void test_identity(Card *c)
{
    g_assert_cmphex(qpci_config_readl(c->dev, PCI_VENDOR_ID), ==, 0x10f01af4);
    g_assert_cmphex(qpci_config_readw(c->dev, PCI_CLASS_DEVICE), ==, 0x1200);
    g_assert_cmpuint(qpci_msix_table_size(c->dev), ==, 6);
    g_assert_cmphex(card_read64(c, PTO_REG_ID), ==, 0x00010001314f5450);
    g_assert_cmphex(card_read(c, PTO_REG_FEATURES), ==, 3);
    g_assert_cmphex(card_read(c, PTO_REG_ISA_RELEASE), ==, 58 << 8 | 2);
    g_assert_cmphex(card_read(c, PTO_REG_ISA_DIGEST(0)), ==, 0xfbfb3897);
    g_assert_cmphex(card_read(c, PTO_REG_ISA_DIGEST(7)), ==, 0x47e4c02c);
    g_assert_cmpuint(card_read(c, PTO_REG_CORES), ==, 5);
    g_assert_cmpuint(card_read(c, PTO_REG_SLOTS), ==, 7);
    g_assert_cmpuint(card_read(c, PTO_REG_TILE_CAPACITY), ==, 64 * KiB);
    g_assert_cmpuint(card_read(c, PTO_REG_VA_BITS), ==, 48);
}

static void test_scratch_and_clock(Card *c)
{
    uint64_t before = card_read64(c, PTO_REG_TIME_LO);

    card_write(c, PTO_REG_SCRATCH, 0x12345678);
    g_assert_cmphex(card_read64(c, PTO_REG_SCRATCH), ==, 0xedcba98712345678);
    qtest_clock_step(c->qts, 5000000000);
    g_assert_cmpuint(card_read64(c, PTO_REG_TIME_LO), ==, before + 5000000000);
}

static void test_illegal_accesses(Card *c)
{
    uint64_t scratch = c->bar.addr + PTO_REG_SCRATCH;

    card_write(c, PTO_REG_SCRATCH, 0x12345678);
    qtest_writeb(c->qts, scratch, 0);
    qtest_writew(c->qts, scratch, 0);
    qtest_writel(c->qts, scratch + 1, 0);
    g_assert_cmphex(qtest_readb(c->qts, scratch), ==, 0);
    g_assert_cmphex(qtest_readl(c->qts, scratch + 2), ==, 0);
    g_assert_cmphex(card_read(c, PTO_REG_SCRATCH), ==, 0x12345678);

    card_write(c, PTO_REG_CORES, 9);
    g_assert_cmpuint(card_read(c, PTO_REG_CORES), ==, 2);
    card_write(c, QREG(QUEUES, SIZE), 4);
    g_assert_cmpuint(card_read(c, QREG(QUEUES, SIZE)), ==, 0);

    card_write(c, QREG(CORE0, SIZE), 1);
    card_write64(c, QREG(CORE0, SQ_LO), HOLE);
    card_write64(c, QREG(CORE0, CQ_LO), HOLE);
    card_assert_copies(c, CORE0, 0);
}

static void test_interrupts(Card *c)
{
    uint64_t mask = c->dev->msix_table_bar.addr + PCI_MSIX_ENTRY_VECTOR_CTRL;

    card_write(c, PTO_REG_TEST_IRQ, QUEUES);
    for (int q = 0; q < QUEUES; q++) {
        g_assert_false(card_take_interrupt(c, q));
        card_write(c, PTO_REG_TEST_IRQ, q);
        WAIT_FOR(card_take_interrupt(c, q));
        card_submit(c, q, card_command(c, PTO_HW_OP_NOP, 0));
        WAIT_FOR(card_take_interrupt(c, q));
        g_assert_cmpuint(card_read(c, QREG(q, HEAD)), ==, c->queue[q].tail);
    }

    qtest_writel(c->qts, mask, PCI_MSIX_ENTRY_CTRL_MASKBIT);
    card_write(c, PTO_REG_TEST_IRQ, CONTROL);
    WAIT_FOR(qpci_msix_pending(c->dev, CONTROL));
    g_assert_false(card_take_interrupt(c, CONTROL));
    qtest_writel(c->qts, mask, 0);
    g_assert_true(card_take_interrupt(c, CONTROL));
}

static void test_full_ring_wraps(Card *c)
{
    for (int lap = 0; lap < 3; lap++) {
        uint32_t first = card_spin(c, CORE0, 0);

        card_submit(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0));
        for (int i = 2; i < RING_SIZE; i++) {
            card_submit(c, CORE0, card_command(c, PTO_HW_OP_NOP, 0));
        }
        g_assert_cmphex(card_read(c, QREG(CORE0, STATUS)), ==,
                        PTO_HW_QUEUE_ACTIVE | PTO_HW_QUEUE_BUSY);
        card_write(c, QREG(CORE0, STOP), first);
        for (int i = 0; i < RING_SIZE; i++) {
            card_collect(c, CORE0, i ? PTO_HW_DONE : PTO_HW_STOPPED);
        }
    }
    g_assert_cmphex(card_read(c, QREG(CORE0, STATUS)), ==, PTO_HW_QUEUE_ACTIVE);
}

static void test_malformed_commands(Card *c)
{
    Command bad[14];

    for (int i = 0; i < ARRAY_SIZE(bad); i++) {
        bad[i] = card_launch(c, &copy_program, 0);
    }
    bad[0].opcode = PTO_HW_OP_CONTINUE + 1;
    bad[1].opcode = PTO_HW_OP_NOP;      /* which has no body */
    bad[2].flags = BIT(1);
    bad[3].slot = 64;
    bad[4].root += 8;
    bad[5].reserved[5] = 1;
    bad[6].body[sizeof(bad[6].body) - 1] = 1;
    bad[7].launch.pe_mask = 0;
    bad[8].launch.pe_mask = 16 | PE0;
    bad[9].launch.flags = BIT(2);
    bad[10].launch.code_size = card_read(c, PTO_REG_CODE_MAX) + 2;
    bad[11].launch.code_va = -2;
    bad[12].reserved0 = 1;
    bad[13].pause_at = 1;               /* without its flag */
    for (int i = 0; i < ARRAY_SIZE(bad); i++) {
        card_run(c, CORE0, bad[i], PTO_HW_BAD_COMMAND);
    }
    card_run(c, CONTROL, card_launch(c, &copy_program, 0), PTO_HW_BAD_COMMAND);
    g_assert_cmphex(card_output(c), ==, 0);
    card_assert_copies(c, CORE0, 0);
}

void add_register_tests(void)
{
    card_add_test("registers/identity", test_identity,
                  "-global pto.cores=5 -global pto.slots=7 "
                  "-global pto.tile-capacity=64K");
    card_add_test("registers/scratch-and-clock", test_scratch_and_clock, NULL);
    card_add_test("registers/illegal-accesses", test_illegal_accesses, NULL);
    card_add_test("rings/interrupts", test_interrupts, NULL);
    card_add_test("rings/full-ring-wraps", test_full_ring_wraps, NULL);
    card_add_test("rings/malformed-commands", test_malformed_commands, NULL);
}
