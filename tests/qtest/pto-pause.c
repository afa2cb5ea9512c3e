/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: pausing jobs, and the card that cannot
 */

#include "qemu/osdep.h"
#include "isa/state.h"
#include "pto-card.h"

#define STATE_PAGES 32
#define TRACE_VA 0x400000000ULL

static Command continuing(Card *c, uint32_t slot)
{
    return card_command(c, PTO_HW_OP_CONTINUE, slot);
}

static void test_register(Card *c)
{
    uint32_t index = card_spin(c, CORE0, 0);
    Completion first, second;

    card_write(c, QREG(CORE0, PAUSE), index + 1);
    card_assert_spinning(c, true);
    card_write(c, QREG(CORE0, PAUSE), index);
    first = card_collect(c, CORE0, PTO_HW_PAUSED);
    g_assert_cmpuint(first.pe[0].state, ==, PTO_HW_PE_RUNNING);
    card_assert_spinning(c, false);
    /* The index that was ignored is now pending. */
    card_assert_copies(c, CORE0, 1);

    qtest_writeq(c->qts, c->output, first.blocks);
    index = card_submit(c, CORE1, continuing(c, 0));
    WAIT_FOR(card_output(c) > first.blocks + 10);
    card_write(c, QREG(CORE1, PAUSE), index);
    second = card_collect(c, CORE1, PTO_HW_PAUSED);
    g_assert_cmpuint(second.blocks, >, first.blocks);
    g_assert_cmpuint(card_read64(c, QREG(CORE1, BLOCKS)), ==,
                     second.blocks - first.blocks);
}

static void test_parks_the_slot(Card *c)
{
    uint32_t index = card_spin(c, CORE0, 0);

    card_submit(c, CORE0, card_launch(c, &copy_program, 0));
    card_submit(c, CORE0, card_command(c, PTO_HW_OP_RESUME, 0));
    card_submit(c, CORE0, card_launch(c, &copy_program, 1));
    card_run(c, CORE1, continuing(c, 0), PTO_HW_SLOT_BUSY);
    card_write(c, QREG(CORE0, PAUSE), index);
    card_collect(c, CORE0, PTO_HW_PAUSED);
    card_collect(c, CORE0, PTO_HW_SLOT_PARKED);
    card_collect(c, CORE0, PTO_HW_NO_TRAP);
    card_collect(c, CORE0, PTO_HW_DONE);

    card_run(c, CONTROL, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
    card_run(c, CORE0, continuing(c, 0), PTO_HW_NOT_PAUSED);
    card_assert_copies(c, CORE0, 0);
}

/* Writes the registers that are named while the command cannot have begun. */
static Completion run_marked(Card *c, Command command, bool stop,
                             uint32_t outcome)
{
    uint32_t index;

    qtest_qmp_assert_success(c->qts, "{'execute': 'stop'}");
    index = card_submit(c, CORE0, command);
    if (stop) {
        card_write(c, QREG(CORE0, STOP), index);
    }
    card_write(c, QREG(CORE0, PAUSE), index);
    qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
    return card_collect(c, CORE0, outcome);
}

static void test_before_start(Card *c)
{
    Command copy = card_launch(c, &copy_program, 0);
    Completion done = run_marked(c, copy, false, PTO_HW_PAUSED);

    g_assert_cmpuint(done.instructions, ==, 0);
    g_assert_cmphex(done.pe[0].pc, ==, copy.launch.entry);
    g_assert_cmphex(card_output(c), ==, 0);
    card_run(c, CORE1, continuing(c, 0), PTO_HW_DONE);
    g_assert_cmphex(card_output(c), ==, INPUT_WORD);

    run_marked(c, card_command(c, PTO_HW_OP_NOP, 0), false, PTO_HW_DONE);
    card_assert_copies(c, CORE0, 0);
}

static void test_stop_wins(Card *c)
{
    run_marked(c, card_launch(c, &copy_program, 0), true, PTO_HW_STOPPED);
    card_run(c, CORE0, continuing(c, 0), PTO_HW_NOT_PAUSED);

    card_run(c, CORE0, pausing_at(card_count(c, 1, 5), 2), PTO_HW_PAUSED);
    run_marked(c, pausing_at(continuing(c, 1), 0), true, PTO_HW_STOPPED);
    card_run(c, CORE0, continuing(c, 1), PTO_HW_NOT_PAUSED);
    g_assert_cmpuint(card_output(c), ==, 2);
}

static void test_disabling_forgets(Card *c)
{
    qtest_qmp_assert_success(c->qts, "{'execute': 'stop'}");
    card_write(c, QREG(CORE0, PAUSE),
               card_submit(c, CORE0, card_count(c, 0, 1)));
    card_enable_queue(c, CORE0);
    qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
    card_assert_copies(c, CORE0, 0);
}

static void test_at_a_count(Card *c)
{
    static const struct {
        uint64_t pause_at, blocks;
    } steps[] = { { 0, 3 }, { 2, 3 }, { 3, 3 }, { 4, 4 }, { 9, 9 } };
    Completion done;

    done = card_run(c, CORE0, pausing_at(card_count(c, 0, 10), 3),
                    PTO_HW_PAUSED);
    g_assert_cmpuint(done.blocks, ==, 3);
    for (int i = 0; i < ARRAY_SIZE(steps); i++) {
        done = card_run(c, CORE1,
                        pausing_at(continuing(c, 0), steps[i].pause_at),
                        PTO_HW_PAUSED);
        g_assert_cmpuint(done.blocks, ==, steps[i].blocks);
        g_assert_cmpuint(card_output(c), ==, steps[i].blocks);
    }
    /* A job that ends with the block does not pause. */
    done = card_run(c, CORE1, pausing_at(continuing(c, 0), 10), PTO_HW_DONE);
    g_assert_cmpuint(done.blocks, ==, 10);
    g_assert_cmpuint(done.far_blocks, ==, 10);

    g_assert_cmpuint(card_read64(c, QREG(CORE0, JOBS)), ==, 0);
    g_assert_cmpuint(card_read64(c, QREG(CORE1, JOBS)), ==, 1);
    g_assert_cmpuint(card_read64(c, QREG(CORE0, BLOCKS)), ==, 3);
    g_assert_cmpuint(card_read64(c, QREG(CORE1, BLOCKS)), ==, 7);
}

static void test_time_is_counted_once(Card *c)
{
    Command command = card_launch(c, &endless_program, 0);
    uint64_t start = card_read64(c, PTO_REG_TIME_LO), total = 0;

    /* The clock moves only when stepped, and a step may miss every slice. */
    for (int shares = 0; shares < 2; command = continuing(c, 0)) {
        uint32_t index = card_submit(c, CORE0, command);
        uint64_t share;

        card_assert_spinning(c, true);
        qtest_clock_step(c->qts, 1000);
        card_write(c, QREG(CORE0, PAUSE), index);
        share = card_collect(c, CORE0, PTO_HW_PAUSED).time_ns;
        g_assert_cmpuint(share, <=, 1000);
        shares += share > 0;
        total += share;
        g_assert_cmpuint(card_read64(c, PTO_REG_TIME_LO) - start, <, 1000000);
    }
    g_assert_cmpuint(card_read64(c, QREG(CORE0, BUSY_NS)), ==, total);
}

static void test_register_writes(Card *c)
{
    Command launch = card_count(c, 0, 100), change = continuing(c, 0);

    card_run(c, CORE0, pausing_at(launch, 5), PTO_HW_PAUSED);
    change.resume.write_mask[0] = BIT(A2);
    change.resume.gpr[0][A2] = 2;
    card_run(c, CORE0, pausing_at(change, 0), PTO_HW_PAUSED);
    card_run(c, CORE0, continuing(c, 0), PTO_HW_DONE);
    g_assert_cmpuint(card_output(c), ==, 7);

    card_run(c, CORE0, pausing_at(launch, 1), PTO_HW_PAUSED);
    change.resume.write_mask[0] = PTO_HW_WRITE_PC;
    change.resume.pc[0] = launch.launch.entry + far_count_program.size;
    g_assert_cmpuint(card_run(c, CORE0, change, PTO_HW_DONE).blocks, ==, 1);
    g_assert_cmpuint(card_output(c), ==, 8);
}

static void test_resume_pauses(Card *c)
{
    Command launch = card_launch(c, &trap_program, 0);
    Command resume = card_command(c, PTO_HW_OP_RESUME, 0);

    /* The block that reaches the count traps, and that comes first. */
    launch.launch.gpr[0][A2] = 77;
    card_run(c, CORE0, pausing_at(launch, 1), PTO_HW_TRAPPED);
    card_run(c, CORE0, continuing(c, 0), PTO_HW_NOT_PAUSED);

    card_run(c, CORE0, pausing_at(resume, 0), PTO_HW_PAUSED);
    g_assert_cmpuint(card_output(c), ==, 0);
    g_assert_cmpuint(card_run(c, CORE1, continuing(c, 0), PTO_HW_DONE).blocks,
                     ==, 1);
    g_assert_cmpuint(card_output(c), ==, 77);
}

static void test_malformed(Card *c)
{
    Command bad[5];

    card_run(c, CORE0, pausing_at(card_count(c, 0, 3), 1), PTO_HW_PAUSED);
    for (int i = 0; i < ARRAY_SIZE(bad); i++) {
        bad[i] = continuing(c, 0);
    }
    bad[0].resume.trace_va = TRACE_VA;
    bad[1].resume.trace_size = 32;
    bad[2].resume.write_mask[3] = BIT(PTO_HW_GPRS);
    bad[3].body[sizeof(bad[3].resume)] = 1;
    bad[4] = pausing_at(card_command(c, PTO_HW_OP_DISCARD, 0), 1);
    for (int i = 0; i < ARRAY_SIZE(bad); i++) {
        card_run(c, CORE0, bad[i], PTO_HW_BAD_COMMAND);
    }
    card_run(c, CONTROL, continuing(c, 0), PTO_HW_BAD_COMMAND);
    card_run(c, CORE0, continuing(c, 2), PTO_HW_SLOT_EMPTY);
    card_run(c, CORE0, continuing(c, 0), PTO_HW_DONE);
    g_assert_cmpuint(card_output(c), ==, 3);
}

/* All that a job leaves behind, but for times and cores. */
typedef struct Effects {
    Completion done;
    uint8_t buffer[4 * PTO_HW_PAGE_SIZE];
    struct isa_trace_record trace[24];
} Effects;

/* Takes the job to a new slot and the other core at every pause. */
static Completion run_in_hops(Card *c, Command command, unsigned *hops)
{
    for (uint64_t blocks = 0, slot = command.slot;; (*hops)++) {
        int q = CORE0 + *hops % 2;
        Completion done;
        uint64_t size;

        card_submit(c, q, pausing_at(command, blocks + 1));
        done = card_collect_raw(c, q);
        if (done.outcome != PTO_HW_PAUSED) {
            return done;
        }
        g_assert_cmpuint(done.blocks, >, blocks);
        g_assert_cmpuint(done.blocks, <=, blocks + PTO_HW_PES);
        blocks = done.blocks;

        size = card_run(c, CONTROL, card_state(c, PTO_HW_OP_SAVE, slot, MiB),
                        PTO_HW_DONE).state_size;
        card_run(c, q, card_command(c, PTO_HW_OP_RELEASE, slot), PTO_HW_DONE);
        slot++;
        card_run(c, CONTROL, card_state(c, PTO_HW_OP_RESTORE, slot, size),
                 PTO_HW_DONE);
        command = continuing(c, slot);
    }
}

/* Runs whole if @hops is NULL. The buffer's bytes start as their offsets. */
static void observe(Card *c, Command launch, unsigned *hops, Effects *effects)
{
    uint64_t buffer = card_map_scattered(c, BUFFER_VA, 4);
    uint64_t trace = card_map_scattered(c, TRACE_VA, 1);

    card_flush(c, PTO_HW_FLUSH_ALL, 0, 0);
    for (int i = 0; i < sizeof(effects->buffer); i++) {
        effects->buffer[i] = i % 251;
    }
    qtest_bufwrite(c->qts, buffer, effects->buffer, sizeof(effects->buffer));
    card_run(c, CONTROL, card_command(c, PTO_HW_OP_INIT, 0), PTO_HW_DONE);
    launch.launch.trace_va = TRACE_VA;
    launch.launch.trace_size = sizeof(effects->trace);
    if (hops) {
        effects->done = run_in_hops(c, launch, hops);
    } else {
        card_submit(c, CORE0, launch);
        effects->done = card_collect_raw(c, CORE0);
    }

    effects->done.id = effects->done.opcode = effects->done.slot = 0;
    effects->done.sequence = effects->done.time_ns = 0;
    qtest_bufread(c->qts, buffer, effects->buffer, sizeof(effects->buffer));
    qtest_bufread(c->qts, trace, effects->trace, sizeof(effects->trace));
    for (int i = 0; i < ARRAY_SIZE(effects->trace); i++) {
        effects->trace[i].start_ns = effects->trace[i].end_ns = 0;
        effects->trace[i].core = 0;
    }
}

static Effects assert_hops_change_nothing(Card *c, Command launch,
                                          uint32_t outcome, unsigned min_hops)
{
    Effects whole, hopped;
    unsigned hops = 0;

    card_map_scattered(c, STATE_VA, STATE_PAGES);
    observe(c, launch, NULL, &whole);
    observe(c, launch, &hops, &hopped);
    g_assert_cmpuint(whole.done.outcome, ==, outcome);
    g_assert_cmpuint(hops, >=, min_hops);
    g_assert_cmpmem(&hopped, sizeof(hopped), &whole, sizeof(whole));
    return hopped;
}

/* Each PE counts in far blocks for a time of its own. The trace overflows. */
static void test_hops_with_far_blocks(Card *c)
{
    Command launch = card_launch(c, &far_count_program, 0);
    Effects effects;

    launch.launch.pe_mask = ALL_PES;
    for (int pe = 0; pe < PTO_HW_PES; pe++) {
        launch.launch.gpr[pe][A1] = BUFFER_VA + 3 * PTO_HW_PAGE_SIZE;
        launch.launch.gpr[pe][A2] = 3 * (pe + 1);
    }
    effects = assert_hops_change_nothing(c, launch, PTO_HW_DONE, 29);
    g_assert_cmpuint(effects.buffer[0], ==, 30);
    g_assert_cmpuint(effects.done.trace_dropped, ==, 6);
}

/* The PEs meet to load a Shared register, and again to store it elsewhere. */
static Command tile_copy(Card *c, const Program *last)
{
    const Program *parts[] = {
        &load_shared_program, &store_shared_program, last
    };
    g_autoptr(GByteArray) code = g_byte_array_new();
    Command launch;

    for (int i = 0; i < ARRAY_SIZE(parts); i++) {
        g_byte_array_append(code, (void *)parts[i]->code, parts[i]->size);
    }
    launch = card_tile_launch(c, &(Program) { (void *)code->data, code->len },
                              0, BUFFER_VA);
    for (int pe = 0; pe < PTO_HW_PES; pe++) {
        launch.launch.gpr[pe][A1] += 2 * PTO_HW_PAGE_SIZE;
    }
    return launch;
}

static void test_hops_with_tiles(Card *c)
{
    Effects effects = assert_hops_change_nothing(c, tile_copy(c, &copy_program),
                                                 PTO_HW_DONE, 5);

    g_assert_cmpmem(effects.buffer, 2 * PTO_HW_PAGE_SIZE,
                    effects.buffer + 2 * PTO_HW_PAGE_SIZE,
                    2 * PTO_HW_PAGE_SIZE);
}

static void test_hops_to_a_trap(Card *c)
{
    assert_hops_change_nothing(c, tile_copy(c, &trap_program), PTO_HW_TRAPPED,
                               2);
}

static void test_old_interface(Card *c)
{
    uint32_t index = card_spin(c, CORE0, 0);

    g_assert_cmphex(card_read(c, PTO_REG_VERSION), ==, 0x00010000);
    g_assert_cmphex(card_read(c, PTO_REG_FEATURES), ==, 0);
    card_write(c, QREG(CORE0, PAUSE), index);
    card_run(c, CORE1, continuing(c, 1), PTO_HW_BAD_COMMAND);
    card_run(c, CORE1, pausing_at(card_count(c, 1, 2), 1), PTO_HW_BAD_COMMAND);
    card_assert_spinning(c, true);
    card_write(c, QREG(CORE0, STOP), index);
    card_collect(c, CORE0, PTO_HW_STOPPED);
}

/* A slot with no tiles has one record of its own and one for each PE. */
static void test_old_interface_images(Card *c)
{
    const size_t section = sizeof(struct isa_section_header);
    const size_t slot = sizeof(struct isa_state_header) + section;
    const size_t size = slot + sizeof(struct isa_state_slot) +
                        PTO_HW_PES * (section + sizeof(struct isa_state_pe));
    const struct isa_section_header job = {
        ISA_SECTION_JOB, 0, sizeof(struct isa_state_job)
    };
    uint64_t image = card_alloc(c, 2 * PTO_HW_PAGE_SIZE);
    uint64_t state = image + slot + offsetof(struct isa_state_slot, state);

    card_map(c, STATE_VA, image, READ_WRITE);
    card_map(c, STATE_VA + PTO_HW_PAGE_SIZE, image + PTO_HW_PAGE_SIZE,
             READ_WRITE);
    card_run(c, CORE0, card_launch(c, &trap_program, 0), PTO_HW_TRAPPED);
    g_assert_cmpuint(card_run(c, CONTROL, card_state(c, PTO_HW_OP_SAVE, 0, 0),
                              PTO_HW_TOO_SMALL).state_size, ==, size);
    card_run(c, CONTROL, card_state(c, PTO_HW_OP_SAVE, 0, size), PTO_HW_DONE);
    card_run(c, CONTROL, card_state(c, PTO_HW_OP_RESTORE, 1, size),
             PTO_HW_DONE);
    card_run(c, CORE1, card_command(c, PTO_HW_OP_RESUME, 1), PTO_HW_DONE);

    qtest_writeb(c->qts, state, ISA_SLOT_PAUSED);
    card_run(c, CONTROL, card_state(c, PTO_HW_OP_RESTORE, 1, size),
             PTO_HW_BAD_STATE);
    qtest_writeb(c->qts, state, ISA_SLOT_TRAPPED);
    qtest_memwrite(c->qts, image + size, &job, section);
    qtest_writeq(c->qts, image + offsetof(struct isa_state_header, size),
                 size + section + job.size);
    card_run(c, CONTROL,
             card_state(c, PTO_HW_OP_RESTORE, 1, size + section + job.size),
             PTO_HW_BAD_STATE);
}

void add_pause_tests(void)
{
    const char *old = "-global pto.interface=1.0";

    card_add_test("pause/register", test_register, NULL);
    card_add_test("pause/parks-the-slot", test_parks_the_slot, NULL);
    card_add_test("pause/before-start", test_before_start, NULL);
    card_add_test("pause/stop-wins", test_stop_wins, NULL);
    card_add_test("pause/disabling-forgets", test_disabling_forgets, NULL);
    card_add_test("pause/at-a-count", test_at_a_count, NULL);
    card_add_test("pause/time-is-counted-once", test_time_is_counted_once,
                  NULL);
    card_add_test("pause/register-writes", test_register_writes, NULL);
    card_add_test("pause/resume-pauses", test_resume_pauses, NULL);
    card_add_test("pause/malformed", test_malformed, NULL);
    card_add_test("pause/hops-with-far-blocks", test_hops_with_far_blocks,
                  NULL);
    card_add_test("pause/hops-with-tiles", test_hops_with_tiles, NULL);
    card_add_test("pause/hops-to-a-trap", test_hops_to_a_trap, NULL);
    card_add_test("pause/old-interface", test_old_interface, old);
    card_add_test("pause/old-interface-images", test_old_interface_images, old);
}
