/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: jobs, traps and slots
 */

#include "qemu/osdep.h"
#include "isa/state.h"
#include "pto-card.h"

#define TILE_PAGES 2
#define STATE_PAGES 16

static void test_launch(Card *c)
{
    Command launch = card_launch(c, &copy_program, 0);
    Completion done;

    launch.launch.pe_mask = PE0 | 1;
    launch.launch.gpr[3][A0] = INPUT_VA + 8;
    launch.launch.gpr[3][A1] = OUTPUT_VA + 8;
    qtest_writeq(c->qts, c->input + 8, 33);
    done = card_run(c, CORE1, launch, PTO_HW_DONE);

    g_assert_cmphex(card_output(c), ==, INPUT_WORD);
    g_assert_cmpuint(qtest_readq(c->qts, c->output + 8), ==, 33);
    g_assert_cmpuint(done.blocks, ==, 2);
    g_assert_cmpuint(done.pe[0].state, ==, PTO_HW_PE_FINISHED);
    g_assert_cmpuint(done.pe[1].state, ==, PTO_HW_PE_IDLE);
    g_assert_cmphex(done.pe[3].pc, ==, launch.launch.entry + copy_program.size);
    g_assert_cmpuint(card_read64(c, QREG(CORE1, JOBS)), ==, 1);
    g_assert_cmpuint(card_read64(c, QREG(CORE1, BLOCKS)), ==, 2);
    g_assert_cmpuint(card_read64(c, QREG(CORE0, JOBS)), ==, 0);
}

static void test_trap_and_resume(Card *c)
{
    Command launch = card_launch(c, &trap_program, 0);
    Command resume = card_command(c, PTO_HW_OP_RESUME, 0);
    Completion done = card_run(c, CORE0, launch, PTO_HW_TRAPPED);

    g_assert_cmpuint(done.pe[0].state, ==, PTO_HW_PE_TRAPPED);
    g_assert_cmpuint(done.pe[0].kind, ==, PTO_HW_TRAP_POST_COMMIT);
    g_assert_cmpuint(done.pe[0].number, ==, 5);
    g_assert_cmphex(done.pe[0].block, ==, launch.launch.entry);
    g_assert_cmphex(done.pe[0].continuation, ==, launch.launch.entry + 12);
    card_run(c, CORE0, launch, PTO_HW_SLOT_PARKED);

    resume.resume.write_mask[0] = BIT(PTO_HW_GPRS);
    card_run(c, CORE1, resume, PTO_HW_BAD_COMMAND);
    resume.resume.write_mask[0] = BIT(A2);
    resume.resume.gpr[0][A2] = 77;
    card_run(c, CORE1, resume, PTO_HW_DONE);
    g_assert_cmpuint(card_output(c), ==, 77);
    card_run(c, CORE1, resume, PTO_HW_NO_TRAP);

    /* Back to the entry, so it traps again. */
    card_run(c, CORE0, launch, PTO_HW_TRAPPED);
    resume.resume.write_mask[0] = PTO_HW_WRITE_PC;
    resume.resume.pc[0] = launch.launch.entry;
    card_run(c, CORE0, resume, PTO_HW_TRAPPED);
    card_run(c, CONTROL, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
    card_assert_copies(c, CORE0, 0);
}

static void test_stop(Card *c)
{
    uint32_t running = card_spin(c, CORE0, 0);
    uint32_t queued = card_submit(c, CORE0, card_launch(c, &copy_program, 1));
    Completion done;

    card_write(c, QREG(CORE0, STOP), queued + 1);
    card_assert_spinning(c, true);
    card_run(c, CONTROL, card_command(c, PTO_HW_OP_INIT, 0), PTO_HW_SLOT_BUSY);

    card_write(c, QREG(CORE0, STOP), running);
    done = card_collect(c, CORE0, PTO_HW_STOPPED);
    g_assert_cmpuint(done.pe[0].state, ==, PTO_HW_PE_RUNNING);
    card_collect(c, CORE0, PTO_HW_DONE);
    g_assert_cmphex(card_output(c), ==, INPUT_WORD);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_RESUME, 0), PTO_HW_NO_TRAP);
    card_run(c, CORE0, card_launch(c, &copy_program, 0), PTO_HW_SLOT_PARKED);
}

static void test_stop_before_start(Card *c)
{
    qtest_qmp_assert_success(c->qts, "{'execute': 'stop'}");
    card_write(c, QREG(CORE0, STOP),
               card_submit(c, CORE0, card_launch(c, &copy_program, 0)));
    qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
    g_assert_cmpuint(card_collect(c, CORE0, PTO_HW_STOPPED).blocks, ==, 0);
    g_assert_cmphex(card_output(c), ==, 0);
}

static void test_far_blocks(Card *c)
{
    const unsigned rounds = 200;
    Command count[] = { card_launch(c, &far_count_program, 0),
                        card_launch(c, &far_count_program, 1) };
    Command route = card_command(c, PTO_HW_OP_ROUTE, 0);

    count[0].launch.gpr[0][A2] = rounds;
    count[1].launch.gpr[0][A2] = 2 * rounds;
    card_submit(c, CORE0, count[0]);
    card_submit(c, CORE1, count[1]);
    g_assert_cmpuint(card_collect(c, CORE0, PTO_HW_DONE).far_blocks, ==,
                     rounds);
    card_collect(c, CORE1, PTO_HW_DONE);
    g_assert_cmpuint(card_output(c), ==, 3 * rounds);
    g_assert_cmpuint(card_read64(c, QREG(CORE1, FAR_SERVED)), ==, rounds);
    g_assert_cmpuint(card_read64(c, QREG(CORE0, FAR_SERVED)), ==, 2 * rounds);

    route.init.far_route = 2;
    card_run(c, CONTROL, route, PTO_HW_DONE);
    card_run(c, CORE0, count[0], PTO_HW_TRAPPED);
    g_assert_cmpuint(card_output(c), ==, 3 * rounds);
}

static void test_trace(Card *c)
{
    Command count = card_launch(c, &far_count_program, 0);
    struct isa_trace_record records[3];
    uint64_t buffer = card_map_scattered(c, BUFFER_VA, 1);
    Completion done;

    g_assert_cmpuint(card_read(c, PTO_REG_TRACE_RECORD), ==, sizeof(*records));
    count.launch.gpr[0][A2] = 5;
    count.launch.trace_va = BUFFER_VA;
    count.launch.trace_size = 2 * sizeof(*records);
    done = card_run(c, CORE0, count, PTO_HW_DONE);
    g_assert_cmpuint(done.trace_records, ==, 2);
    g_assert_cmpuint(done.trace_dropped, ==, 3);
    qtest_memread(c->qts, buffer, records, sizeof(records));
    g_assert_cmphex(records[1].address, ==, count.launch.entry);
    g_assert_cmpuint(records[1].core, ==, 1);
    g_assert_cmphex(records[2].address, ==, 0);
}

static Command shared_launch(Card *c, const Program *program, uint32_t slot)
{
    return card_tile_launch(c, program, slot, BUFFER_VA);
}

static void test_save_and_restore(Card *c)
{
    uint64_t buffer = card_map_scattered(c, BUFFER_VA, TILE_PAGES);
    uint8_t tile[TILE_PAGES * PTO_HW_PAGE_SIZE], stored[sizeof(tile)];
    Command launch = card_launch(c, &trap_program, 0);
    uint64_t size;

    for (int i = 0; i < sizeof(tile); i++) {
        tile[i] = g_test_rand_int();
    }
    qtest_bufwrite(c->qts, buffer, tile, sizeof(tile));
    card_run(c, CORE0, shared_launch(c, &load_shared_program, 0), PTO_HW_DONE);
    launch.launch.gpr[0][A2] = 55;
    card_run(c, CORE0, launch, PTO_HW_TRAPPED);

    card_map_scattered(c, STATE_VA, STATE_PAGES);
    size = card_run(c, CONTROL, card_state(c, PTO_HW_OP_SAVE, 0, 0),
                    PTO_HW_TOO_SMALL).state_size;
    g_assert_cmpuint(size, >, PTO_HW_PES * sizeof(tile));
    card_run(c, CORE1, card_state(c, PTO_HW_OP_SAVE, 0, size), PTO_HW_DONE);
    card_run(c, CONTROL, card_command(c, PTO_HW_OP_RELEASE, 0), PTO_HW_DONE);
    card_run(c, CORE0, launch, PTO_HW_SLOT_EMPTY);

    card_run(c, CONTROL, card_state(c, PTO_HW_OP_RESTORE, 9, size),
             PTO_HW_DONE);
    card_run(c, CORE1, card_command(c, PTO_HW_OP_RESUME, 9), PTO_HW_DONE);
    g_assert_cmpuint(card_output(c), ==, 55);
    qtest_memset(c->qts, buffer, 0, sizeof(tile));
    card_run(c, CORE1, shared_launch(c, &store_shared_program, 9), PTO_HW_DONE);
    qtest_bufread(c->qts, buffer, stored, sizeof(stored));
    g_assert_cmpmem(stored, sizeof(stored), tile, sizeof(tile));
}

static void test_bad_saves_and_restores(Card *c)
{
    uint64_t page = card_map_scattered(c, STATE_VA, 1);
    Command save = card_state(c, PTO_HW_OP_SAVE, 0, 1 * MiB);
    uint64_t size;

    /* All but the first word falls on an unmapped page. */
    save.state.va += PTO_HW_PAGE_SIZE - 8;
    card_run(c, CONTROL, save, PTO_HW_BAD_ADDRESS);
    g_assert_cmphex(qtest_readq(c->qts, page + PTO_HW_PAGE_SIZE - 8), ==, 0);

    save.state.va = STATE_VA;
    size = card_run(c, CONTROL, save, PTO_HW_DONE).state_size;
    card_run(c, CORE0, card_launch(c, &trap_program, 1), PTO_HW_TRAPPED);
    card_run(c, CONTROL, card_state(c, PTO_HW_OP_RESTORE, 1, size - 8),
             PTO_HW_BAD_STATE);
    card_run(c, CONTROL, card_state(c, PTO_HW_OP_RESTORE, 1, UINT64_MAX),
             PTO_HW_BAD_STATE);
    card_run(c, CONTROL, card_state(c, PTO_HW_OP_RESTORE, 1, 1 * MiB),
             PTO_HW_BAD_ADDRESS);
    qtest_writel(c->qts, page + offsetof(struct isa_state_header, version), 99);
    card_run(c, CONTROL, card_state(c, PTO_HW_OP_RESTORE, 1, size),
             PTO_HW_BAD_STATE);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_RESUME, 1), PTO_HW_DONE);
}

static void test_init_scrubs(Card *c)
{
    uint64_t buffer = card_map_scattered(c, BUFFER_VA, TILE_PAGES);

    qtest_memset(c->qts, buffer, 0x11, TILE_PAGES * PTO_HW_PAGE_SIZE);
    card_run(c, CORE0, shared_launch(c, &load_shared_program, 0), PTO_HW_DONE);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_INIT, 0), PTO_HW_DONE);
    card_run(c, CORE0, shared_launch(c, &store_shared_program, 0), PTO_HW_DONE);
    g_assert_cmphex(qtest_readb(c->qts, buffer), ==, ISA_POISON);
}

static void test_tile_capacity(Card *c)
{
    Completion done;

    card_map_scattered(c, BUFFER_VA, TILE_PAGES);
    done = card_run(c, CORE0, shared_launch(c, &load_shared_program, 0),
                    PTO_HW_TRAPPED);
    g_assert_cmpuint(done.pe[0].kind, ==, PTO_HW_TRAP_ILLEGAL_BLOCK);
}

void add_job_tests(void)
{
    card_add_test("jobs/launch", test_launch, NULL);
    card_add_test("jobs/trap-and-resume", test_trap_and_resume, NULL);
    card_add_test("jobs/stop", test_stop, NULL);
    card_add_test("jobs/stop-before-start", test_stop_before_start, NULL);
    card_add_test("jobs/far-blocks", test_far_blocks, NULL);
    card_add_test("jobs/trace", test_trace, NULL);
    card_add_test("slots/save-and-restore", test_save_and_restore, NULL);
    card_add_test("slots/bad-saves-and-restores", test_bad_saves_and_restores,
                  NULL);
    card_add_test("slots/init-scrubs", test_init_scrubs, NULL);
    card_add_test("slots/tile-capacity", test_tile_capacity,
                  "-global pto.tile-capacity=16K");
}
