/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: live migration to a second QEMU
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "pto-card.h"

#define TILE_BYTES (2 * PTO_HW_PAGE_SIZE)
/* Above all that card_alloc() hands out, so it is sent after all of that. */
#define BALLAST (RAM_SIZE / 2)
#define BALLAST_SIZE (RAM_SIZE / 2)

static void set_bandwidth(Card *c, uint64_t bytes)
{
    qtest_qmp_assert_success(c->qts,
        "{'execute': 'migrate-set-parameters', 'arguments':"
        " {'max-bandwidth': %" PRIu64 ", 'downtime-limit': %d}}",
        bytes, bytes < MiB ? 1 : 10000);
}

static bool migration_is(QTestState *qts, const char *status)
{
    g_autoptr(QDict) info = qtest_qmp_assert_success_ref(qts,
        "{'execute': 'query-migrate'}");

    return !g_strcmp0(qdict_get_try_str(info, "status"), status);
}

static uint64_t pages_sent(Card *c)
{
    g_autoptr(QDict) info = qtest_qmp_assert_success_ref(c->qts,
        "{'execute': 'query-migrate'}");
    QDict *ram = qdict_get_qdict(info, "ram");

    return ram ? qdict_get_int(ram, "normal") + qdict_get_int(ram, "duplicate")
               : 0;
}

/* Returns the second QEMU, which stays stopped. */
static QTestState *begin_migration(Card *c, const char *more_options)
{
    g_autofree char *uri = g_strconcat("unix:", card_file(c, "socket"), NULL);
    g_autofree char *options = g_strdup_printf("%s %s -S -incoming defer",
                                               c->options, more_options);
    QTestState *to = card_boot(options);

    qtest_qmp_assert_success(to,
        "{'execute': 'migrate-incoming', 'arguments':"
        " {'uri': %s, 'exit-on-error': false}}", uri);
    qtest_qmp_assert_success(c->qts,
        "{'execute': 'migrate', 'arguments': {'uri': %s}}", uri);
    return to;
}

static void wait_for_migration(Card *c, QTestState *to)
{
    set_bandwidth(c, 10 * GiB);
    WAIT_FOR(migration_is(c->qts, "completed"));
    WAIT_FOR(migration_is(to, "completed"));
}

/* From here on the test drives the second QEMU's card. */
static void move_over(Card *c, QTestState *to)
{
    qtest_quit(c->qts);
    c->qts = c->bus->qts = to;
    qtest_qmp_assert_success(to, "{'execute': 'cont'}");
}

void card_migrate(Card *c)
{
    QTestState *to = begin_migration(c, "");

    wait_for_migration(c, to);
    move_over(c, to);
}

/* The job's count in memory and its count of blocks must still agree. */
static void test_running_job(Card *c)
{
    uint32_t index = card_spin(c, CORE0, 0);
    Completion done;

    card_submit(c, CORE0, card_command(c, PTO_HW_OP_NOP, 0));
    /* The card must go on from its own copy of the command. */
    qtest_memset(c->qts, c->queue[CORE0].sq, 0xff, sizeof(Command));
    for (int i = 0; i < 2; i++) {
        card_migrate(c);
        card_assert_spinning(c, true);
    }
    card_run(c, CONTROL, card_command(c, PTO_HW_OP_INIT, 0), PTO_HW_SLOT_BUSY);
    g_assert_false(card_take_interrupt(c, CORE0));

    card_write(c, QREG(CORE0, STOP), index);
    done = card_collect(c, CORE0, PTO_HW_STOPPED);
    /* It may have stopped between a block's store and its commit. */
    g_assert_cmpuint(card_output(c) - done.blocks, <=, 1);
    card_collect(c, CORE0, PTO_HW_DONE);
    WAIT_FOR(card_take_interrupt(c, CORE0));
}

/* Both cores add to one word in far blocks. None may be lost or repeated. */
static void test_far_blocks(Card *c)
{
    uint64_t blocks = 0;

    card_keep_busy(c);
    card_migrate(c);
    card_assert_spinning(c, true);
    for (int q = CORE0; q <= CORE1; q++) {
        card_write(c, QREG(q, STOP), 0);
        blocks += card_collect(c, q, PTO_HW_STOPPED).blocks;
    }
    g_assert_cmpuint(card_output(c), ==, blocks);
    g_assert_cmpuint(card_read64(c, QREG(CORE0, FAR_SERVED)) +
                     card_read64(c, QREG(CORE1, FAR_SERVED)), ==, blocks);
}

static void assert_same_memory(Card *c, QTestState *to, uint64_t addr,
                               size_t size)
{
    g_autofree void *ours = g_malloc(size), *theirs = g_malloc(size);

    qtest_bufread(c->qts, addr, ours, size);
    qtest_bufread(to, addr, theirs, size);
    g_assert_cmpmem(theirs, size, ours, size);
}

/* Every kind of write that the card makes, to pages that were already sent. */
static void test_dirty_pages(Card *c)
{
    Command store = card_tile_launch(c, &store_shared_program, 0, BUFFER_VA);
    Command spin = card_launch(c, &endless_program, 1);
    uint64_t buffer = card_map_scattered(c, BUFFER_VA, 3);
    QTestState *to;

    card_map_scattered(c, STATE_VA, 16);
    store.launch.trace_va = BUFFER_VA + TILE_BYTES;
    store.launch.trace_size = PTO_HW_PAGE_SIZE;
    qtest_memset(c->qts, BALLAST, 1, BALLAST_SIZE);
    card_submit(c, CORE1, spin);
    card_assert_spinning(c, true);

    set_bandwidth(c, 256 * KiB);
    to = begin_migration(c, "");
    WAIT_FOR(pages_sent(c) > BALLAST / PTO_HW_PAGE_SIZE);
    card_run(c, CORE0, store, PTO_HW_DONE);
    card_run(c, CONTROL, card_state(c, PTO_HW_OP_SAVE, 0, 1 * MiB),
             PTO_HW_DONE);
    card_assert_spinning(c, true);
    g_assert_true(migration_is(c->qts, "active"));
    wait_for_migration(c, to);

    g_assert_cmphex(qtest_readq(to, buffer + PTO_HW_PAGE_SIZE), !=, 0);
    assert_same_memory(c, to, 1 * MiB, c->free_ram - 1 * MiB);
    qtest_quit(to);
}

static void test_registers(Card *c)
{
    QTestState *to;

    card_run(c, CORE0, card_count(c, 0, 7), PTO_HW_DONE);
    card_write(c, PTO_REG_SCRATCH, 0x12345678);
    card_flush(c, PTO_HW_FLUSH_RANGE, UNMAPPED_VA, 3);
    card_write(c, QREG(CORE1, TAIL), RING_SIZE + 1);
    card_write(c, QREG(CONTROL, CONTROL), 0);
    to = begin_migration(c, "");
    wait_for_migration(c, to);

    g_assert_cmpuint(card_read64(c, QREG(CORE1, FAR_SERVED)), ==, 7);
    for (uint32_t reg = 0; reg < PTO_REG_QUEUE(QUEUES); reg += 8) {
        g_assert_cmphex(qtest_readq(to, c->bar.addr + reg), ==,
                        card_read64(c, reg));
    }
    qtest_quit(to);
}

static void test_slots(Card *c)
{
    uint64_t buffer = card_map_scattered(c, BUFFER_VA, 2);
    Command trap = card_launch(c, &trap_program, 0);

    qtest_memset(c->qts, buffer, 0x5a, TILE_BYTES);
    card_run(c, CORE0, card_tile_launch(c, &load_shared_program, 0, BUFFER_VA),
             PTO_HW_DONE);
    qtest_memset(c->qts, buffer, 0, TILE_BYTES);
    trap.launch.gpr[0][A2] = 50;
    card_run(c, CORE0, trap, PTO_HW_TRAPPED);
    card_run(c, CORE0, pausing_at(card_count(c, 1, 9), 4), PTO_HW_PAUSED);
    card_migrate(c);

    card_run(c, CORE0, card_count(c, 2, 1), PTO_HW_SLOT_EMPTY);
    card_run(c, CORE1, card_command(c, PTO_HW_OP_RESUME, 0), PTO_HW_DONE);
    g_assert_cmpuint(card_run(c, CORE1, card_command(c, PTO_HW_OP_CONTINUE, 1),
                              PTO_HW_DONE).blocks, ==, 9);
    g_assert_cmpuint(card_output(c), ==, 55);
    card_run(c, CORE1, card_tile_launch(c, &store_shared_program, 0, BUFFER_VA),
             PTO_HW_DONE);
    g_assert_cmphex(qtest_readb(c->qts, buffer + TILE_BYTES - 1), ==, 0x5a);
}

/* A continued job is cut short, and a STOP and a PAUSE are still to act. */
static void test_pending_requests(Card *c)
{
    uint64_t blocks;
    uint32_t index;

    card_run(c, CORE1, pausing_at(card_launch(c, &endless_program, 0), 1000),
             PTO_HW_PAUSED);
    index = card_submit(c, CORE0, card_command(c, PTO_HW_OP_CONTINUE, 0));
    card_assert_spinning(c, true);
    qtest_qmp_assert_success(c->qts, "{'execute': 'stop'}");
    card_write(c, QREG(CORE0, PAUSE), index);
    card_write(c, QREG(CORE0, STOP),
               card_submit(c, CORE0, card_launch(c, &endless_program, 1)));
    card_migrate(c);

    blocks = card_collect(c, CORE0, PTO_HW_PAUSED).blocks;
    card_collect(c, CORE0, PTO_HW_STOPPED);
    g_assert_cmpuint(card_read64(c, QREG(CORE0, BLOCKS)), ==, blocks - 1000);
}

static void test_other_properties(Card *c)
{
    static const char *const properties[][2] = {
        { "interface=1.1", "interface=1.0" },
        { "cores=2", "cores=3" },
        { "slots=64", "slots=63" },
        { "tile-capacity=0", "tile-capacity=65536" },
    };

    card_spin(c, CORE0, 0);
    for (int i = 0; i < ARRAY_SIZE(properties); i++) {
        g_autofree char *options = g_strconcat(LOGGED "-global pto.",
                                               properties[i][1], NULL);
        g_autofree char *message = g_strdup_printf(
            "pto: the saved card has %s, but this one has %s\n",
            properties[i][0], properties[i][1]);
        QTestState *to = begin_migration(c, options);

        WAIT_FOR(migration_is(to, "failed"));
        card_assert_logged(c, message);
        qtest_quit(to);

        /* Whether or not the source heard of it, its job goes on. */
        WAIT_FOR(migration_is(c->qts, "failed") ||
                 migration_is(c->qts, "completed"));
        qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
        card_assert_spinning(c, true);
    }
}

void add_migration_tests(void)
{
    card_add_test("migration/running-job", test_running_job, NULL);
    card_add_test("migration/running-job-on-old-interface", test_running_job,
                  "-global pto.interface=1.0");
    card_add_test("migration/far-blocks", test_far_blocks, NULL);
    card_add_test("migration/dirty-pages", test_dirty_pages, NULL);
    card_add_test("migration/registers", test_registers, NULL);
    card_add_test("migration/slots", test_slots, NULL);
    card_add_test("migration/pending-requests", test_pending_requests, NULL);
    card_add_test("migration/other-properties", test_other_properties, NULL);
}
