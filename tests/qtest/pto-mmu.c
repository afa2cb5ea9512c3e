/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: the MMU, the TLB and a guest IOMMU
 */

#include "qemu/osdep.h"
#include "pto-card.h"

#define VTD_BASE 0xfed90000
#define VTD_GCMD (VTD_BASE + 0x18)
#define VTD_RTADDR (VTD_BASE + 0x20)
#define VTD_FSTS (VTD_BASE + 0x34)
#define VTD_FECTL (VTD_BASE + 0x38)
#define VTD_FEADDR (VTD_BASE + 0x40)
#define VTD_IOTLB (VTD_BASE + 0xf8)
#define VTD_READ BIT(0)
#define VTD_WRITE BIT(1)
#define VTD_2M_PAGE BIT(7)
/* A bus address with no RAM of its own. */
#define IOVA (512 * MiB)

static void assert_faults(Card *c, Command launch, uint32_t kind, uint64_t va)
{
    Completion done = card_run(c, CORE0, launch, PTO_HW_TRAPPED);

    g_assert_cmpuint(done.pe[0].kind, ==, kind);
    g_assert_cmphex(done.pe[0].fault_address, ==, va);
    g_assert_cmphex(done.pe[0].first_unreachable, ==, va);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
}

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
    assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, OUTPUT_VA);
    remap(c, INPUT_VA, c->input, PTO_HW_PTE_WRITE | PTO_HW_PTE_EXEC);
    assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, INPUT_VA);
    remap(c, INPUT_VA, c->input, READ_WRITE | BIT(11));
    assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, INPUT_VA);
    remap(c, INPUT_VA, c->input, READ_WRITE);

    copy.launch.gpr[0][A0] |= BIT_ULL(PTO_HW_VA_BITS);
    assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, copy.launch.gpr[0][A0]);
    remap(c, code, c->input, READ_WRITE);
    assert_faults(c, copy, PTO_HW_TRAP_INSTRUCTION_PAGE, code);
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
        assert_faults(c, copy, PTO_HW_TRAP_DATA_PAGE, INPUT_VA);
    }
}

static void test_address_spaces_are_apart(Card *c)
{
    card_assert_copies(c, CORE0, 0);
    c->root = card_alloc(c, PTO_HW_PAGE_SIZE);
    assert_faults(c, card_launch(c, &copy_program, 0), PTO_HW_TRAP_DATA_PAGE,
                  INPUT_VA);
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

/* Maps RAM one to one in 2 MiB pages, and returns where IOVA's entry is. */
static uint64_t vtd_enable(Card *c)
{
    uint64_t root = card_alloc(c, 4 * KiB), context = card_alloc(c, 4 * KiB);
    uint64_t top = card_alloc(c, 4 * KiB), table = card_alloc(c, 4 * KiB);

    qtest_writeq(c->qts, root + 16 * (c->dev->devfn >> 8), context | 1);
    qtest_writeq(c->qts, context, top | 1);
    qtest_writeq(c->qts, context + 8, 1 << 8 | 1);  /* domain 1, three levels */
    qtest_writeq(c->qts, top, table | VTD_READ | VTD_WRITE);
    for (uint64_t addr = 0; addr < RAM_SIZE; addr += 2 * MiB) {
        qtest_writeq(c->qts, table + 8 * (addr / (2 * MiB)),
                     addr | VTD_2M_PAGE | VTD_READ | VTD_WRITE);
    }
    qtest_writel(c->qts, VTD_FEADDR, 0xfee00000);
    qtest_writel(c->qts, VTD_FECTL, 0);     /* faults interrupt */
    qtest_writeq(c->qts, VTD_RTADDR, root);
    qtest_writel(c->qts, VTD_GCMD, BIT(30));
    qtest_writel(c->qts, VTD_GCMD, BIT(31));
    return table + 8 * (IOVA / (2 * MiB));
}

static void vtd_invalidate(Card *c)
{
    qtest_writeq(c->qts, VTD_IOTLB, BIT_ULL(63) | BIT_ULL(60));
}

/* With no flush of the card's own TLB. */
static void vtd_move_output(Card *c, uint64_t entry, uint64_t page,
                            uint64_t rights)
{
    c->output = page;
    qtest_writeq(c->qts, entry, page | VTD_2M_PAGE | rights);
    vtd_invalidate(c);
}

static void test_iommu(Card *c)
{
    uint64_t entry = vtd_enable(c);

    card_map(c, OUTPUT_VA, IOVA, READ_WRITE);
    vtd_move_output(c, entry, 40 * MiB, VTD_READ | VTD_WRITE);
    card_assert_copies(c, CORE0, 0);
    vtd_move_output(c, entry, 42 * MiB, VTD_WRITE);
    card_assert_copies(c, CORE0, 0);
    g_assert_cmphex(qtest_readl(c->qts, VTD_FSTS), ==, 0);

    vtd_move_output(c, entry, 44 * MiB, VTD_READ);
    card_run(c, CORE0, card_launch(c, &copy_program, 0), PTO_HW_DMA_ERROR);
    g_assert_cmphex(card_output(c), ==, 0);
    g_assert_cmphex(qtest_readl(c->qts, VTD_FSTS), !=, 0);
}

/* The pause comes while the core waits for the BQL to ask the IOMMU. */
static void test_iommu_and_pause(Card *c)
{
    vtd_enable(c);
    card_spin(c, CORE0, 0);
    for (int i = 0; i < 50; i++) {
        vtd_invalidate(c);
        qtest_qmp_assert_success(c->qts, "{'execute': 'stop'}");
        vtd_invalidate(c);
        qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
    }
    card_assert_spinning(c, true);
    card_flr(c);
    card_assert_spinning(c, false);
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
    if (qtest_has_device("intel-iommu")) {
        card_add_test("iommu/translates", test_iommu, "-device intel-iommu");
        card_add_test("iommu/without-notifiers", test_iommu,
                      "-device intel-iommu,snoop-control=on");
        card_add_test("iommu/pause", test_iommu_and_pause,
                      "-device intel-iommu,snoop-control=on");
    }
}
