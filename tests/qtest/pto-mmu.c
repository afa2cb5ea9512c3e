/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: the MMU and the TLB
 */

#include "qemu/osdep.h"
#include "pto-card.h"

static void remap(Card *c, uint64_t va, uint64_t page, uint64_t rights)
{
    card_map(c, va, page, rights);
    card_flush(c, PTO_HW_FLUSH_RANGE, va, 1);
}

static void test_rights(Card *c)
{
    Command copy = card_launch(c, &copy_program, 0);
    uint64_t code = copy.launch.entry;

    remap(c, OUTPUT_VA, c->output, PTO_HW_PTE_READ | PTO_HW_PTE_EXEC);
    card_assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, OUTPUT_VA);
    remap(c, INPUT_VA, c->input, PTO_HW_PTE_WRITE | PTO_HW_PTE_EXEC);
    card_assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, INPUT_VA);
    remap(c, INPUT_VA, c->input, READ_WRITE | BIT(11));
    card_assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, INPUT_VA);
    remap(c, INPUT_VA, c->input, READ_WRITE);

    copy.launch.gpr[0][A0] |= BIT_ULL(PTO_HW_VA_BITS);
    card_assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, copy.launch.gpr[0][A0]);
    remap(c, code, c->input, READ_WRITE);
    card_assert_faults(c, copy, PTO_HW_TRAP_INSTRUCTION_PAGE, code);
    g_assert_cmphex(card_output(c), ==, 0);
}

static void test_new_mapping_needs_no_flush(Card *c)
{
    Command copy = card_launch(c, &copy_program, 0);

    copy.launch.gpr[0][A0] = UNMAPPED_VA;
    card_run(c, CORE0, copy, PTO_HW_TRAPPED);
    card_map(c, UNMAPPED_VA, c->input, PTO_HW_PTE_READ);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_RESUME, 0), PTO_HW_DONE);
    g_assert_cmphex(card_output(c), ==, INPUT_WORD);
}

static void test_tlb_is_stale_until_flushed(Card *c)
{
    static const struct {
        uint32_t kind;
        uint64_t pages;
    } flushes[] = {
        { PTO_HW_FLUSH_RANGE, 2 }, { PTO_HW_FLUSH_RANGE, UINT64_MAX },
        { PTO_HW_FLUSH_ROOT }, { PTO_HW_FLUSH_ALL },
    };
    Command copy = card_launch(c, &copy_program, 0);

    for (int i = 0; i < ARRAY_SIZE(flushes); i++) {
        card_map(c, INPUT_VA, c->input, READ_WRITE);
        card_run(c, CORE0, copy, PTO_HW_DONE);
        qtest_writeq(c->qts, card_pte_address(c, INPUT_VA, 3), 0);

        card_flush(c, PTO_HW_FLUSH_RANGE, INPUT_VA - PTO_HW_PAGE_SIZE, 1);
        card_flush(c, PTO_HW_FLUSH_RANGE, INPUT_VA + PTO_HW_PAGE_SIZE, -1);
        card_assert_copies(c, CORE0, 0);

        card_flush(c, flushes[i].kind, INPUT_VA - PTO_HW_PAGE_SIZE,
                   flushes[i].pages);
        card_assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, INPUT_VA);
    }
}

static void test_address_spaces_are_apart(Card *c)
{
    card_assert_copies(c, CORE0, 0);
    c->root = card_alloc(c, PTO_HW_PAGE_SIZE);
    card_assert_faults(c, card_launch(c, &copy_program, 0),
                       PTO_HW_TRAP_DATA_PAGE, INPUT_VA);
}

static void test_flush_waits_for_a_running_job(Card *c)
{
    card_spin(c, CORE1, 0);
    for (int i = 0; i < 20; i++) {
        uint64_t old = c->output, count;

        c->output = card_alloc(c, PTO_HW_PAGE_SIZE);
        remap(c, OUTPUT_VA, c->output, READ_WRITE);
        count = qtest_readq(c->qts, old);
        card_assert_spinning(c, true);
        g_assert_cmpuint(qtest_readq(c->qts, old), ==, count);
    }
}

void add_mmu_tests(void)
{
    card_add_test("mmu/rights", test_rights, NULL);
    card_add_test("mmu/new-mapping-needs-no-flush",
                  test_new_mapping_needs_no_flush, NULL);
    card_add_test("mmu/tlb-is-stale-until-flushed",
                  test_tlb_is_stale_until_flushed, NULL);
    card_add_test("mmu/address-spaces-are-apart", test_address_spaces_are_apart,
                  NULL);
    card_add_test("mmu/flush-waits-for-a-running-job",
                  test_flush_waits_for_a_running_job, NULL);
}
