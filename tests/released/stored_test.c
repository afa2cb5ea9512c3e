/* SPDX-License-Identifier: MIT */
/* What a release stored opens whole. The expected values follow from program.s beside the files. */
#include <stdlib.h>

#include "tests/builder/fixture.h"

#define FIRST_RELEASE STORED "/7251f35/"

/* Offsets in the code. */
#define ENTRY      0x08
#define SPIN       0x42
#define TRAP_BLOCK 0x4a
#define STORE      0x52
#define END        0x62

/* Where that release put things. */
#define CODE      UINT64_C(0x10000003000)
#define DATA      UINT64_C(0x10000001000)
#define STACK(pe) (UINT64_C(0x10000015000) + (pe)*UINT64_C(0x11000))

#define TILE_BYTES 128

static void assert_counts_up(const uint8_t *bytes, unsigned step)
{
    for (unsigned i = 0; i < TILE_BYTES; i++)
        assert_int_equal(bytes[i], i * step);
}

static enum pto_trap_action resume(struct pto_trap *trap, void *data)
{
    return pto_trap_get_first(trap)->kind == PTO_TRAP_POST_COMMIT ? PTO_TRAP_RESUME
                                                                  : PTO_TRAP_DISCARD;
}

static void an_image_has_its_code_and_runs(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = {sizeof(launch), .pe_mask = PTO_ALL_PES};
    uint8_t *bytes = pto_buffer_get_data(f->buffer);
    struct pto_program *source;
    size_t size;

    assert_ok(pto_program_from_file(FIRST_RELEASE "program.elf", PTO_FORMAT_IMAGE, NULL, NULL,
                                    &launch.program));
    assert_ok(
        pto_program_from_file(FIRST_RELEASE "program.s", PTO_FORMAT_SOURCE, NULL, NULL, &source));
    assert_memory_equal(pto_program_get_code(launch.program, &size),
                        pto_program_get_code(source, &(size_t){0}), END);
    assert_int_equal(size, END);
    assert_int_equal(pto_program_get_entry(launch.program), ENTRY);

    for (unsigned i = 0; i < 4 * TILE_BYTES; i++)
        bytes[i] = i % TILE_BYTES;
    pto_launch_set_gpr(&launch, PTO_GPR_A0, pto_buffer_get_address(f->buffer));
    pto_launch_set_gpr(&launch, PTO_GPR_A1, pto_buffer_get_address(f->buffer) + 2048);
    pto_context_set_trap_handler(f->context, resume, NULL);
    assert_ok(pto_context_run(f->context, &launch, NULL));
    assert_counts_up(bytes + 2048, 2);
    pto_program_unref(source);
    pto_program_unref(launch.program);
}

static void launch_gprs(uint64_t gpr[PTO_GPRS], unsigned pe, bool spins)
{
    memset(gpr, 0, PTO_GPRS * sizeof(*gpr));
    gpr[PTO_GPR_SP] = STACK(pe);
    gpr[PTO_GPR_RA] = CODE + END;
    gpr[PTO_GPR_A0] = DATA;
    gpr[PTO_GPR_A1] = DATA + 2048 + (uint64_t)TILE_BYTES * pe;
    gpr[PTO_GPR_A2] = 0x1230 + pe;
    gpr[PTO_GPR_A6] = spins;
}

static void assert_tile(const struct pto_tile_info *tile, unsigned step)
{
    assert_non_null(tile);
    assert_int_equal(tile->dtype, PTO_U8);
    assert_int_equal(tile->layout, PTO_LAYOUT_ND);
    assert_int_equal(tile->capacity, TILE_BYTES);
    assert_int_equal(tile->pe_mask, PTO_ALL_PES);
    assert_true(tile->rows == 2 && tile->columns == 64);
    assert_true(tile->valid_rows == 2 && tile->valid_columns == 64);
    assert_true(tile->flags & PTO_TILE_DEFINED);
    assert_counts_up(tile->data, step);
}

static void assert_state(const struct pto_state *saved, bool spins)
{
    uint64_t gpr[PTO_GPRS], size;

    assert_int_equal(pto_state_get_code_address(saved, &size), CODE);
    assert_int_equal(size, END);
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        launch_gprs(gpr, pe, spins);
        gpr[PTO_GPR_A3] = 64;
        gpr[PTO_GPR_A4] = gpr[PTO_GPR_A2] + 1;
        assert_memory_equal(pto_state_get_registers(saved, pe)->gpr, gpr, sizeof(gpr));
        assert_int_equal(pto_state_get_registers(saved, pe)->pc, CODE + (spins ? SPIN : STORE));
        assert_tile(pto_state_get_tile(saved, pe, PTO_HAND_T, 1), 1);
        assert_tile(pto_state_get_tile(saved, pe, PTO_HAND_U, 1), 2);
        assert_null(pto_state_get_tile(saved, pe, PTO_HAND_T, 2));
        assert_tile(pto_state_get_shared(saved, pe, 3), 1);
        assert_null(pto_state_get_shared(saved, pe, 2));
    }
}

static void a_saved_state_has_its_registers_tiles_and_trap(void **state)
{
    static uint64_t image[1024];
    FILE *file = fopen(FIRST_RELEASE "trap.state", "re");
    struct pto_state *saved;

    assert_non_null(file);
    assert_ok(pto_state_from_image(image, fread(image, 1, sizeof(image), file), &saved));
    fclose(file);
    assert_state(saved, false);
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct pto_trap_record *record = pto_state_get_record(saved, pe);

        assert_int_equal(record->state, PTO_PE_TRAPPED);
        assert_int_equal(record->kind, PTO_TRAP_POST_COMMIT);
        assert_string_equal(pto_rule_name(record->rule), "POST_COMMIT");
        assert_int_equal(record->block, CODE + TRAP_BLOCK);
        assert_int_equal(record->continuation, CODE + STORE);
    }
    pto_state_free(saved);
}

static void assert_job(const struct pto_dump_job_info *job)
{
    const struct pto_launch *launch = job->launch;
    uint64_t gpr[PTO_GPRS];

    assert_true(job->job == 1 && job->context == 1 && job->slot == 0 && job->core == 0);
    assert_int_equal(job->pid, 180);
    assert_string_equal(job->command, "spin");
    assert_non_null(launch);
    assert_true(launch->code_address == CODE && launch->code_size == END);
    assert_true(launch->code_entry == ENTRY && launch->pe_mask == PTO_ALL_PES);
    assert_true(launch->block_id == 3 && launch->block_count == 5);
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        launch_gprs(gpr, pe, true);
        assert_memory_equal(launch->gpr[pe], gpr, sizeof(gpr));
        assert_int_equal(job->pc[pe], CODE + SPIN);
        assert_int_equal(job->pe_state[pe], PTO_PE_RUNNING);
    }
    assert_string_equal(job->state_error ?: "", "");
    assert_state(job->state, true);
}

static void a_core_dump_has_its_card_queues_job_and_state(void **state)
{
    static const unsigned submitted[] = {5, 2, 0}, consumed[] = {5, 1, 0};
    const struct pto_dump_info *info;
    struct pto_dump *dump;

    assert_ok(pto_dump_from_file(FIRST_RELEASE "timeout.dump", &dump));
    info = pto_dump_get_info(dump);
    assert_string_equal(info->bus_id, "0000:01:00.0");
    assert_int_equal(info->time_ns, UINT64_C(1798518582120274503));
    assert_int_equal(info->cause, PTO_DUMP_CAUSE_TIMEOUT);
    assert_true(info->hw_version == 1 << 16 && info->isa_release == (58 << 8 | 2));
    assert_true(info->cores == 2 && info->job_timeout_ms == 2000 && info->resets == 0);
    for (unsigned i = 0; i < COUNT(submitted); i++) {
        const struct pto_dump_queue_info *queue = pto_dump_get_queue(dump, i);

        assert_true(queue->queue == i && queue->status == 1 && queue->error == 0);
        assert_true(queue->submitted == submitted[i] && queue->completed == submitted[i]);
        assert_int_equal(queue->consumed, consumed[i]);
    }
    assert_null(pto_dump_get_queue(dump, COUNT(submitted)));
    assert_job(pto_dump_get_job(dump, 0));
    assert_null(pto_dump_get_job(dump, 1));
    pto_dump_free(dump);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_image_has_its_code_and_runs, fixture_open,
                                        fixture_close),
        cmocka_unit_test(a_saved_state_has_its_registers_tiles_and_trap),
        cmocka_unit_test(a_core_dump_has_its_card_queues_job_and_state),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
