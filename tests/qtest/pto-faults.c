/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: injected faults, and a hostile guest
 */

#include "qemu/osdep.h"
#include "hw/pci/pci_regs.h"
#include "pto-card.h"

static void test_lost_interrupt(Card *c)
{
    card_set(c, "inject-lost-interrupt", 1);
    card_assert_copies(c, CORE0, 0);
    let_card_run();
    g_assert_false(card_take_interrupt(c, CORE0));
    card_assert_copies(c, CORE0, 0);
    WAIT_FOR(card_take_interrupt(c, CORE0));
}

static void test_hung_core(Card *c)
{
    uint32_t index = card_spin(c, CORE1, 1);

    card_set(c, "inject-hung-core", BIT(1));
    card_flush(c, PTO_HW_FLUSH_ALL, 0, 0);
    card_write(c, QREG(CORE1, STOP), index);
    card_assert_spinning(c, false);
    g_assert_cmpuint(card_read(c, QREG(CORE1, HEAD)), ==, index);

    card_assert_copies(c, CORE0, 0);
    card_run(c, CORE0, card_launch(c, &far_count_program, 0), PTO_HW_TRAPPED);
    card_flr(c);
    card_start(c);
    card_assert_copies(c, CORE1, 1);
}

static void test_dma_error(Card *c)
{
    card_set(c, "inject-dma-error", 1);
    card_run(c, CORE0, card_launch(c, &copy_program, 0), PTO_HW_DMA_ERROR);
    g_assert_cmphex(card_output(c), ==, 0);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
    card_assert_copies(c, CORE0, 0);
}

static Completion corrupt_a_nop(Card *c, const char *property)
{
    card_set(c, property, 1);
    card_submit(c, CORE0, card_command(c, PTO_HW_OP_NOP, 0));
    return card_collect_raw(c, CORE0);
}

static void test_corrupt_completions(Card *c)
{
    Completion good = card_run(c, CORE0, card_command(c, PTO_HW_OP_NOP, 0),
                               PTO_HW_DONE);
    Completion bad = corrupt_a_nop(c, "inject-corrupt-completion");

    g_assert_cmphex(bad.id, ==, ~(good.id + 1));
    g_assert_cmphex(bad.sequence, ==, 2);
    bad = corrupt_a_nop(c, "inject-corrupt-sequence");
    g_assert_cmphex(bad.sequence, ==, BIT(31) | 3);
    bad = corrupt_a_nop(c, "inject-corrupt-result");
    g_assert_cmphex(bad.id, ==, good.id + 3);
    g_assert_cmphex(bad.outcome, ==, UINT32_MAX);
    g_assert_cmphex(bad.pe[3].kind, ==, UINT32_MAX);
    card_assert_copies(c, CORE0, 0);
}

static void test_all_ones(Card *c)
{
    qtest_qom_set_bool(c->qts, "card", "inject-all-ones", true);
    g_assert_cmphex(card_read(c, PTO_REG_ID), ==, UINT32_MAX);
    g_assert_cmphex(card_read64(c, QREG(CORE0, JOBS)), ==, UINT64_MAX);
    qtest_qom_set_bool(c->qts, "card", "inject-all-ones", false);
    g_assert_cmphex(card_read(c, PTO_REG_ID), ==, PTO_HW_ID);
}

static void test_dead_flr(Card *c)
{
    card_write(c, PTO_REG_SCRATCH, 5);
    card_spin(c, CORE0, 0);
    qtest_qom_set_bool(c->qts, "card", "inject-dead-flr", true);
    card_flr(c);
    g_assert_cmpuint(card_read(c, PTO_REG_SCRATCH), ==, 5);
    card_assert_spinning(c, true);

    /* The request is forgotten: no later write carries it out. */
    qtest_qom_set_bool(c->qts, "card", "inject-dead-flr", false);
    qpci_device_enable(c->dev);
    card_assert_spinning(c, true);
    card_flr(c);
    card_assert_is_new(c);
}

static void test_future_outcome(Card *c)
{
    card_set(c, "inject-future-outcome", 1);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_NOP, 0), PTO_HW_DONE);
    card_run(c, CORE0, card_launch(c, &copy_program, 2), PTO_HW_SLOT_EMPTY);
    g_assert_cmpuint(
        card_run(c, CORE0, card_launch(c, &copy_program, 0), 15).blocks, ==, 1);
    g_assert_cmphex(card_output(c), ==, INPUT_WORD);
    card_assert_copies(c, CORE0, 0);
}

static void test_future_trap(Card *c)
{
    Command launch = card_launch(c, &trap_program, 0);
    Completion future, known;

    card_set(c, "inject-future-trap", 1);
    card_assert_copies(c, CORE0, 0);
    future = card_run(c, CORE0, launch, PTO_HW_TRAPPED);
    launch.slot = 1;
    known = card_run(c, CORE0, launch, PTO_HW_TRAPPED);

    g_assert_cmpuint(future.pe[0].kind, ==, 63);
    future.pe[0].kind = PTO_HW_TRAP_POST_COMMIT;
    g_assert_cmpmem(future.pe, sizeof(future.pe), known.pe, sizeof(known.pe));
}

static void assert_halts(Card *c, uint32_t error)
{
    WAIT_FOR(card_take_interrupt(c, CORE0) && card_read(c, QREG(CORE0, ERROR)));
    g_assert_cmpuint(card_read(c, QREG(CORE0, ERROR)), ==, error);
    WAIT_FOR((card_read(c, QREG(CORE0, STATUS)) & ~PTO_HW_QUEUE_BUSY) ==
             PTO_HW_QUEUE_HALTED);
}

static void test_bad_ring_setup(Card *c)
{
    static const struct {
        uint64_t sq, cq;
        uint32_t size;
    } bad[] = {
        { 0, 0, 0 }, { 0, 0, 3 }, { 0, 0, 8192 }, { 1024, 0, 8 }, { 0, 512, 8 },
        { -4096, 0, 8 }, { 0, -4096, 16 },
    };

    for (int i = 0; i < ARRAY_SIZE(bad); i++) {
        card_write(c, QREG(CORE0, CONTROL), 0);
        card_write64(c, QREG(CORE0, SQ_LO), bad[i].sq);
        card_write64(c, QREG(CORE0, CQ_LO), bad[i].cq);
        card_write(c, QREG(CORE0, SIZE), bad[i].size);
        card_write(c, QREG(CORE0, CONTROL), PTO_HW_QUEUE_ENABLE);
        card_write(c, QREG(CORE0, TAIL), 1);
        assert_halts(c, PTO_HW_QUEUE_ERROR_CONFIG);
    }
    card_enable_queue(c, CORE0);
    card_assert_copies(c, CORE0, 0);
}

static void test_bad_tail(Card *c)
{
    static const uint32_t tails[] = { 0, RING_SIZE + 1, BIT(31), UINT32_MAX };

    for (int i = 0; i < ARRAY_SIZE(tails); i++) {
        card_enable_queue(c, CORE0);
        card_spin(c, CORE0, 0);
        card_write(c, QREG(CORE0, TAIL), tails[i]);
        assert_halts(c, PTO_HW_QUEUE_ERROR_TAIL);
        card_assert_spinning(c, false);
        card_run(c, CORE1, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
    }
}

static void assert_dma_error(Card *c, Command command)
{
    card_flush(c, PTO_HW_FLUSH_ALL, 0, 0);
    card_run(c, CORE1, command, PTO_HW_DMA_ERROR);
    card_run(c, CORE1, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
}

static void aim_mmu_at(Card *c, uint64_t addr)
{
    Command copy = card_launch(c, &copy_program, 0), bad = copy;
    Command state = card_command(c, PTO_HW_OP_SAVE, 0);

    bad.root = addr;
    assert_dma_error(c, bad);
    for (int level = 0; level < PTO_HW_PT_LEVELS; level++) {
        uint64_t entry = card_pte_address(c, INPUT_VA, level);
        uint64_t pte = qtest_readq(c->qts, entry);

        qtest_writeq(c->qts, entry, addr | PTO_HW_PTE_VALID | READ_WRITE);
        assert_dma_error(c, copy);
        qtest_writeq(c->qts, entry, pte);
    }

    card_map(c, UNMAPPED_VA, addr, READ_WRITE);
    copy.launch.gpr[0][A1] = UNMAPPED_VA + PTO_REG_SCRATCH;
    assert_dma_error(c, copy);
    state.state = (struct pto_hw_state) { UNMAPPED_VA, 1 * MiB };
    assert_dma_error(c, state);
    state.opcode = PTO_HW_OP_RESTORE;
    assert_dma_error(c, state);
}

static void aim_rings_at(Card *c, uint64_t addr)
{
    uint64_t zeros = card_alloc(c, RING_SIZE * sizeof(Command));

    for (int cq = 0; cq < 2; cq++) {
        c->queue[CORE0].sq = cq ? zeros : addr;
        c->queue[CORE0].cq = cq ? addr : zeros;
        card_enable_queue(c, CORE0);
        card_write(c, QREG(CORE0, TAIL), 1);
        assert_halts(c, cq ? PTO_HW_QUEUE_ERROR_CQ_DMA
                           : PTO_HW_QUEUE_ERROR_SQ_DMA);
    }
}

static void test_dma_reaches_only_ram(Card *c)
{
    const uint64_t targets[] = {
        c->bar.addr, c->dev->msix_table_bar.addr, HOLE, RAM_SIZE, 0xfee00000,
        -2 * PTO_HW_PAGE_SIZE,
    };

    for (int i = 0; i < ARRAY_SIZE(targets); i++) {
        aim_mmu_at(c, targets[i]);
        aim_rings_at(c, targets[i]);
    }
    g_assert_cmphex(card_read(c, PTO_REG_SCRATCH), ==, 0);
    card_assert_copies(c, CORE1, 0);
}

/* The other device's BAR is RAM to QEMU, and may be another guest's. */
static void test_dma_spares_device_memory(Card *c)
{
    g_autofree QPCIDevice *other = qpci_device_find(c->bus, QPCI_DEVFN(6, 0));
    uint64_t memory;

    memory = qpci_iomap(other, 2, NULL).addr;
    qpci_device_enable(other);
    qtest_writeq(c->qts, memory + PTO_REG_SCRATCH, 7);

    aim_mmu_at(c, memory);
    aim_rings_at(c, memory);
    g_assert_cmphex(qtest_readq(c->qts, memory + PTO_REG_SCRATCH), ==, 7);
}

static void test_dma_reaches_numa_nodes(Card *c)
{
    c->output = RAM_SIZE - PTO_HW_PAGE_SIZE;
    card_map(c, OUTPUT_VA, c->output, READ_WRITE);
    card_assert_copies(c, CORE0, 0);
}

static void test_ring_across_end_of_ram(Card *c)
{
    c->queue[CORE0].sq = RAM_SIZE - PTO_HW_PAGE_SIZE;
    card_enable_queue(c, CORE0);
    card_write(c, QREG(CORE0, TAIL), RING_SIZE);
    WAIT_FOR(card_read(c, QREG(CORE0, ERROR)) == PTO_HW_QUEUE_ERROR_SQ_DMA);
    g_assert_cmpuint(card_read(c, QREG(CORE0, HEAD)), ==,
                     PTO_HW_PAGE_SIZE / sizeof(Command));
}

static void test_interrupt_aimed_at_bar(Card *c)
{
    qtest_writeq(c->qts, c->dev->msix_table_bar.addr,
                 c->bar.addr + PTO_REG_SCRATCH);
    card_write(c, PTO_REG_TEST_IRQ, CONTROL);
    let_card_run();
    g_assert_cmphex(card_read(c, PTO_REG_SCRATCH), ==, 0);
}

static void test_bus_mastering_off(Card *c)
{
    for (int i = 0; i < 20; i++) {
        uint64_t count;

        card_spin(c, CORE0, 0);
        qpci_config_writew(c->dev, PCI_COMMAND, PCI_COMMAND_MEMORY);
        count = card_output(c);
        WAIT_FOR(card_read(c, QREG(CORE0, ERROR)) == PTO_HW_QUEUE_ERROR_CQ_DMA);
        g_assert_cmpuint(card_output(c), ==, count);

        qpci_device_enable(c->dev);
        card_enable_queue(c, CORE0);
        card_run(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
    }
}

/* Random writes to every register, around a running job. */
static void test_random_registers(Card *c)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    card_spin(c, CORE0, 0);
    for (int i = 0; i < 3000; i++) {
        uint32_t block = g_rand_int_range(rand, -2, QUEUES + 1);
        uint32_t base = block == -2 ? PTO_REG_SCRATCH :
                        block == -1 ? PTO_REG_FLUSH_ROOT_LO :
                        PTO_REG_QUEUE(block);
        const uint32_t values[] = {
            0, 0, 1, 2, 4, RAM_SIZE / 2, c->bar.addr, g_rand_int(rand),
        };

        card_write(c, base + 4 * g_rand_int_range(rand, 0, 12),
                   values[g_rand_int_range(rand, 0, ARRAY_SIZE(values))]);
    }
    card_flr(c);
    card_start(c);
    card_assert_copies(c, CORE0, 0);
}

void add_fault_tests(void)
{
    card_add_test("inject/lost-interrupt", test_lost_interrupt, NULL);
    card_add_test("inject/hung-core", test_hung_core, NULL);
    card_add_test("inject/dma-error", test_dma_error, NULL);
    card_add_test("inject/corrupt-completions", test_corrupt_completions, NULL);
    card_add_test("inject/all-ones", test_all_ones, NULL);
    card_add_test("inject/dead-flr", test_dead_flr, NULL);
    card_add_test("inject/future-outcome", test_future_outcome, NULL);
    card_add_test("inject/future-trap", test_future_trap, NULL);
    card_add_test("hostile/bad-ring-setup", test_bad_ring_setup, NULL);
    card_add_test("hostile/bad-tail", test_bad_tail, NULL);
    card_add_test("hostile/dma-reaches-only-ram", test_dma_reaches_only_ram,
                  NULL);
    if (qtest_has_device("ivshmem-plain")) {
        card_add_test("hostile/dma-spares-device-memory",
                      test_dma_spares_device_memory,
                      "-object memory-backend-ram,id=shared,size=1M "
                      "-device ivshmem-plain,memdev=shared,addr=6");
    }
    card_add_test("hostile/dma-reaches-numa-nodes", test_dma_reaches_numa_nodes,
                  "-object memory-backend-ram,id=low,size=32M "
                  "-object memory-backend-ram,id=high,size=32M "
                  "-numa node,memdev=low -numa node,memdev=high");
    card_add_test("hostile/ring-across-end-of-ram", test_ring_across_end_of_ram,
                  NULL);
    card_add_test("hostile/interrupt-aimed-at-bar", test_interrupt_aimed_at_bar,
                  NULL);
    card_add_test("hostile/bus-mastering-off", test_bus_mastering_off, NULL);
    card_add_test("hostile/random-registers", test_random_registers, NULL);
}
