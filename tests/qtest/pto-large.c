/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: pages of 2 MiB
 */

#include "qemu/osdep.h"
#include "pto-card.h"

#define LARGE PTO_HW_LARGE_SIZE
#define SMALL PTO_HW_PAGE_SIZE
/* Above all that card_alloc() gives. */
#define PAGE_A (40 * MiB)
#define PAGE_B (44 * MiB)

static Command copy_from(Card *c, uint64_t va)
{
    Command copy = card_launch(c, &copy_program, 0);

    copy.launch.gpr[0][A0] = va;
    return copy;
}

static uint64_t word_at(Card *c, uint64_t va)
{
    card_run(c, CORE0, copy_from(c, va), PTO_HW_DONE);
    return card_output(c);
}

static void assert_unreadable(Card *c, uint64_t va)
{
    card_assert_faults(c, copy_from(c, va), PTO_HW_TRAP_DATA_PAGE, va);
}

static void flush_all(Card *c)
{
    card_flush(c, PTO_HW_FLUSH_ALL, 0, 0);
}

static void test_one_walk_serves_the_page(Card *c)
{
    Command copy = copy_from(c, INPUT_VA);
    uint64_t walks;

    card_run(c, CORE0, copy, PTO_HW_DONE);
    walks = card_read64(c, QREG(CORE0, TLB_MISSES));
    card_map_large(c, BUFFER_VA, PAGE_A, PTO_HW_PTE_READ);
    for (uint64_t at = 0; at < LARGE; at += (LARGE - 8) / 3 & ~7) {
        qtest_writeq(c->qts, PAGE_A + at, ~at);
        copy.launch.gpr[0][A0] = BUFFER_VA + at;
        card_run(c, CORE0, copy, PTO_HW_DONE);
        g_assert_cmphex(card_output(c), ==, ~at);
    }
    g_assert_cmpuint(card_read64(c, QREG(CORE0, TLB_MISSES)), ==, walks + 1);
    assert_unreadable(c, BUFFER_VA - 8);
    assert_unreadable(c, BUFFER_VA + LARGE);
}

/* The tile's rows lie in a large page and in the small one after it. */
static void test_a_tile_spans_both_sizes(Card *c)
{
    uint64_t small = card_alloc(c, SMALL), at = LARGE - SMALL;
    uint8_t sent[2 * SMALL], got[2 * SMALL];

    for (size_t i = 0; i < sizeof(sent); i++) {
        sent[i] = i % 251;
    }
    card_map_large(c, BUFFER_VA, PAGE_A, PTO_HW_PTE_READ);
    card_map(c, BUFFER_VA + LARGE, small, PTO_HW_PTE_READ);
    card_map_large(c, STATE_VA, PAGE_B, PTO_HW_PTE_WRITE);
    qtest_memwrite(c->qts, PAGE_A + at, sent, SMALL);
    qtest_memwrite(c->qts, small, sent + SMALL, SMALL);

    card_run(c, CORE0, card_tile_launch(c, &load_shared_program, 0,
                                        BUFFER_VA + at), PTO_HW_DONE);
    card_run(c, CORE0, card_tile_launch(c, &store_shared_program, 0,
                                        STATE_VA + MiB), PTO_HW_DONE);
    qtest_memread(c->qts, PAGE_B + MiB, got, sizeof(got));
    g_assert_cmpmem(got, sizeof(got), sent, sizeof(sent));
}

static void test_rights(Card *c)
{
    Command store = copy_from(c, INPUT_VA);

    store.launch.gpr[0][A1] = BUFFER_VA + MiB;
    card_map_large(c, BUFFER_VA, PAGE_A, PTO_HW_PTE_READ | PTO_HW_PTE_EXEC);
    card_assert_faults(c, store, PTO_HW_TRAP_DATA_PAGE, BUFFER_VA + MiB);
    g_assert_cmphex(qtest_readq(c->qts, PAGE_A + MiB), ==, 0);

    card_map_large(c, BUFFER_VA, PAGE_A, PTO_HW_PTE_WRITE);
    flush_all(c);
    card_run(c, CORE0, store, PTO_HW_DONE);
    g_assert_cmphex(qtest_readq(c->qts, PAGE_A + MiB), ==, INPUT_WORD);
    assert_unreadable(c, BUFFER_VA + MiB);
    assert_unreadable(c, BUFFER_VA | BIT_ULL(PTO_HW_VA_BITS));
}

static void test_bad_entries_are_invalid(Card *c)
{
    card_map_large(c, BUFFER_VA, PAGE_A + SMALL, READ_WRITE);
    assert_unreadable(c, BUFFER_VA);
    card_map_large(c, BUFFER_VA, PAGE_A + MiB, READ_WRITE);
    assert_unreadable(c, BUFFER_VA);
    card_map_large(c, BUFFER_VA, PAGE_A, READ_WRITE | BIT(5));
    assert_unreadable(c, BUFFER_VA);

    for (int level = 0; level < PTO_HW_PT_LEVELS; level++) {
        uint64_t va = (level + 1ULL) << PTO_HW_PT_SHIFT(0);

        qtest_writeq(c->qts, card_pte_address(c, va, level),
                     PAGE_A | READ_WRITE | PTO_HW_PTE_LARGE | PTO_HW_PTE_VALID);
        if (level == PTO_HW_LARGE_LEVEL) {
            word_at(c, va);
        } else {
            assert_unreadable(c, va);
        }
    }
}

static void test_only_ram_is_reached(Card *c)
{
    const uint64_t pages[] = {
        RAM_SIZE, HOLE, QEMU_ALIGN_DOWN(c->bar.addr, LARGE), -(uint64_t)LARGE,
    };

    for (int i = 0; i < ARRAY_SIZE(pages); i++) {
        card_map_large(c, BUFFER_VA, pages[i], READ_WRITE);
        flush_all(c);
        card_run(c, CORE0, copy_from(c, BUFFER_VA + c->bar.addr % LARGE),
                 PTO_HW_DMA_ERROR);
        card_run(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
    }

    /* The first 2 MiB hold RAM, then the display's window, then RAM again. */
    card_map_large(c, BUFFER_VA, 0, READ_WRITE);
    flush_all(c);
    qtest_writeq(c->qts, 0x9f000, 1);
    qtest_writeq(c->qts, LARGE - 8, 2);
    g_assert_cmphex(word_at(c, BUFFER_VA + 0x9f000), ==, 1);
    g_assert_cmphex(word_at(c, BUFFER_VA + LARGE - 8), ==, 2);
}

static void test_a_flush_of_any_part_drops_it(Card *c)
{
    static const struct {
        uint32_t kind;
        uint64_t va, pages;
    } flushes[] = {
        { PTO_HW_FLUSH_RANGE, BUFFER_VA - SMALL, 2 },
        { PTO_HW_FLUSH_RANGE, BUFFER_VA + LARGE - SMALL, 1 },
        { PTO_HW_FLUSH_RANGE, BUFFER_VA + LARGE - SMALL, UINT64_MAX },
        { PTO_HW_FLUSH_RANGE, 0, BUFFER_VA / SMALL + 1 },
        { PTO_HW_FLUSH_ROOT }, { PTO_HW_FLUSH_ALL },
    };

    qtest_writeq(c->qts, PAGE_A + MiB, 1);
    qtest_writeq(c->qts, PAGE_B + MiB, 2);
    for (int i = 0; i < ARRAY_SIZE(flushes); i++) {
        card_map_large(c, BUFFER_VA, PAGE_A, READ_WRITE);
        flush_all(c);
        g_assert_cmphex(word_at(c, BUFFER_VA + MiB), ==, 1);
        card_map_large(c, BUFFER_VA, PAGE_B, READ_WRITE);

        card_flush(c, PTO_HW_FLUSH_RANGE, BUFFER_VA - SMALL, 1);
        card_flush(c, PTO_HW_FLUSH_RANGE, 0, BUFFER_VA / SMALL);
        card_flush(c, PTO_HW_FLUSH_RANGE, BUFFER_VA + MiB, 0);
        card_flush(c, PTO_HW_FLUSH_RANGE, BUFFER_VA + LARGE, UINT64_MAX);
        g_assert_cmphex(word_at(c, BUFFER_VA + MiB), ==, 1);

        card_flush(c, flushes[i].kind, flushes[i].va, flushes[i].pages);
        g_assert_cmphex(word_at(c, BUFFER_VA + MiB), ==, 2);
    }
}

static void test_sizes_change_under_a_job(Card *c)
{
    uint64_t entry = card_pte_address(c, OUTPUT_VA, PTO_HW_LARGE_LEVEL);
    uint64_t table = qtest_readq(c->qts, entry), small = c->output;

    card_spin(c, CORE1, 0);
    for (int i = 0; i < 6; i++) {
        uint64_t old = c->output, count;

        c->output = i % 2 ? small : PAGE_A;
        if (i % 2) {
            qtest_writeq(c->qts, entry, table);
        } else {
            card_map_large(c, OUTPUT_VA, PAGE_A, READ_WRITE);
        }
        card_flush(c, PTO_HW_FLUSH_RANGE, OUTPUT_VA, LARGE / SMALL);
        count = qtest_readq(c->qts, old);
        card_assert_spinning(c, true);
        g_assert_cmpuint(qtest_readq(c->qts, old), ==, count);
    }
}

static void test_address_spaces_are_apart(Card *c)
{
    card_map_large(c, BUFFER_VA, PAGE_A, READ_WRITE);
    word_at(c, BUFFER_VA);
    c->root = card_alloc(c, SMALL);
    assert_unreadable(c, BUFFER_VA);
}

static void test_old_interface(Card *c)
{
    card_map_large(c, BUFFER_VA, PAGE_A, READ_WRITE);
    assert_unreadable(c, BUFFER_VA);
}

void add_large_page_tests(void)
{
    card_add_test("large/one-walk-serves-the-page",
                  test_one_walk_serves_the_page, NULL);
    card_add_test("large/a-tile-spans-both-sizes",
                  test_a_tile_spans_both_sizes, NULL);
    card_add_test("large/rights", test_rights, NULL);
    card_add_test("large/bad-entries-are-invalid",
                  test_bad_entries_are_invalid, NULL);
    card_add_test("large/only-ram-is-reached", test_only_ram_is_reached, NULL);
    card_add_test("large/a-flush-of-any-part-drops-it",
                  test_a_flush_of_any_part_drops_it, NULL);
    card_add_test("large/sizes-change-under-a-job",
                  test_sizes_change_under_a_job, NULL);
    card_add_test("large/address-spaces-are-apart",
                  test_address_spaces_are_apart, NULL);
    card_add_test("large/old-interface", test_old_interface,
                  "-global pto.interface=1.0");
}
