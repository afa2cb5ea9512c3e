/* SPDX-License-Identifier: MIT */
/* The trap contract, and traces. */
#include "tests/libpto/runtime.h"

static int resume(struct pto_trap *trap)
{
    struct pto_job *job = NULL;

    assert_ok(pto_trap_resume(trap, &job));
    return finish_job(job);
}

static void a_trap_parks_its_context_until_it_is_resumed(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *trapping = submit(f, f->context, GATE INCREMENT TRAP INCREMENT, NULL);
    struct pto_job *behind = submit(f, f->context, INCREMENT, NULL);
    int fd = pto_device_get_fd(f->device);
    struct pto_trap *trap, *none;

    assert_false(readable(fd, 0));
    open_gate(f);
    assert_true(readable(fd, 10000));
    assert_ok(pto_device_next_trap(f->device, &trap));
    assert_false(readable(fd, 0));
    assert_int_equal(pto_device_next_trap(f->device, &none), -ENODATA);
    assert_ptr_equal(pto_trap_get_context(trap), f->context);
    assert_int_equal(pto_trap_get_sequence(trap), 1);
    assert_int_equal(pto_trap_get_first(trap)->kind, PTO_TRAP_POST_COMMIT);
    assert_int_equal(pto_trap_get_first(trap)->number, 5);
    assert_int_equal(pto_trap_get_record(trap, 1)->state, PTO_PE_IDLE);

    assert_int_equal(finish_job(trapping), -ENOEXEC);
    assert_int_equal(finish_job(behind), -ECANCELED);
    assert_fails(run(f, INCREMENT, NULL, NULL), -EBUSY, "parked");
    assert_int_equal(f->words[0], 1);
    assert_ok(resume(trap));
    assert_int_equal(f->words[0], 2);
    assert_int_equal(pto_trap_resume(trap, NULL), -ESTALE);
    assert_int_equal(pto_context_get_trap(f->context, &none), -ENODATA);
    pto_trap_free(trap);
}

static void a_private_trap_reaches_only_its_context(void **state)
{
    const struct fixture *f = *state;
    const struct pto_context_params params = {sizeof(params), PTO_CONTEXT_PRIVATE_TRAPS};
    int fd = pto_device_get_fd(f->device);
    struct pto_context *hidden, *freed;
    struct pto_trap *trap;

    assert_ok(pto_context_new(f->device, &params, &hidden));
    assert_ok(pto_context_new(f->device, NULL, &freed));
    assert_int_equal(finish_job(submit(f, hidden, TRAP INCREMENT, NULL)), -ENOEXEC);
    assert_false(readable(fd, 0));
    assert_int_equal(finish_job(submit(f, freed, TRAP, NULL)), -ENOEXEC);
    assert_true(readable(fd, 0));
    pto_context_free(freed);
    assert_false(readable(fd, 0));
    assert_int_equal(pto_device_next_trap(f->device, &trap), -ENODATA);
    assert_ok(pto_context_get_trap(hidden, &trap));
    assert_ok(resume(trap));
    assert_int_equal(f->words[0], 1);
    pto_trap_free(trap);
    pto_context_free(hidden);
}

static void an_old_trap_cannot_touch_a_new_one(void **state)
{
    const struct fixture *f = *state;
    struct pto_trap *old = trap_of(f, TRAP INCREMENT, NULL), *new;

    assert_ok(pto_trap_discard(old));
    new = trap_of(f, TRAP INCREMENT INCREMENT, NULL);
    assert_int_equal(pto_trap_get_sequence(new), 2);
    assert_fails(pto_trap_discard(old), -ESTALE, "no longer parked");
    assert_int_equal(pto_trap_resume(old, NULL), -ESTALE);
    assert_ok(resume(new));
    assert_int_equal(f->words[0], 2);
    pto_trap_free(old);
    pto_trap_free(new);
}

static void a_parked_program_stays_loaded(void **state)
{
    struct fixture other = *(struct fixture *)*state;
    struct pto_trap *trap = trap_of(*state, TRAP INCREMENT, NULL);

    assert_ok(pto_context_new(other.device, NULL, &other.context));
    for (unsigned i = 0; i < 100; i++)
        assert_ok(run(&other, "BSTART.STD\n BSTOP\n", NULL, NULL));
    assert_ok(resume(trap));
    assert_int_equal(other.words[0], 1);
    pto_trap_free(trap);
    pto_context_free(other.context);
}

static void a_resume_changes_registers(void **state)
{
    const struct fixture *f = *state;
    struct pto_trap *trap = trap_of(f,
                                    "BSTART.SYS\n ebreak 0\n" INCREMENT "BSTART.STD RET\n BSTOP\n"
                                    ".balign 256\n BSTART.STD\n swi a1, [a0, 4]\n BSTOP\n",
                                    NULL);

    assert_int_equal(pto_trap_get_first(trap)->kind, PTO_TRAP_BREAKPOINT);
    assert_int_equal(pto_trap_set_gpr(trap, 0, PTO_GPR_ZERO, 1), -EINVAL);
    assert_int_equal(pto_trap_set_gpr(trap, PTO_PES, PTO_GPR_A1, 1), -EINVAL);
    for (unsigned value = 0; value <= 1000; value++)
        assert_ok(pto_trap_set_gpr(trap, 0, PTO_GPR_A1, value));
    assert_ok(pto_trap_set_pc(trap, 0, pto_trap_get_code_address(trap) + 256));
    assert_ok(resume(trap));
    assert_int_equal(f->words[0], 0);
    assert_int_equal(f->words[1], 1000);
    pto_trap_free(trap);
}

static enum pto_trap_action map_on_demand(struct pto_trap *trap, void *buffer)
{
    const struct pto_trap_record *record = pto_trap_get_first(trap);
    const struct pto_mapping page = {sizeof(page), PTO_MAP_FIXED | PTO_MAP_READ | PTO_MAP_WRITE,
                                     record->first_unreachable / 4096 * 4096, .size = 4096};

    if (record->kind != PTO_TRAP_DATA_PAGE)
        return PTO_TRAP_KEEP;
    assert_ok(pto_buffer_map(buffer, &page, NULL));
    return PTO_TRAP_RESUME;
}

static void a_handler_serves_page_faults(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = {sizeof(launch), .gpr[0][PTO_GPR_A0] = 0x5008};
    struct pto_result result = {sizeof(result)};
    struct pto_trap *kept;

    pto_context_set_trap_handler(f->context, map_on_demand, f->buffer);
    assert_fails(run(f,
                     INCREMENT "BSTART.STD\n add a0, a0, ->a0\n subi a0, 8, ->a0\n" INCREMENT TRAP,
                     &launch, &result),
                 -ENOEXEC, "PostCommit on PE0 at test.s:14");
    assert_int_equal(f->words[2], 2);
    assert_int_equal(result.blocks, 4);
    assert_ok(pto_context_get_trap(f->context, &kept));
    assert_int_equal(pto_trap_get_sequence(kept), 3);
    assert_int_equal(pto_trap_get_code_address(kept), result.code_address);
    pto_trap_free(kept);
}

static enum pto_trap_action square_a1(struct pto_trap *trap, void *data)
{
    struct pto_state *saved;

    assert_ok(pto_context_read_state(pto_trap_get_context(trap), &saved));
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        uint64_t a1 = pto_state_get_registers(saved, pe)->gpr[PTO_GPR_A1];

        assert_int_equal(pto_trap_get_record(trap, pe)->kind, PTO_TRAP_SERVICE);
        assert_ok(pto_trap_set_gpr(trap, pe, PTO_GPR_A1, a1 * a1));
    }
    pto_state_free(saved);
    return PTO_TRAP_RESUME;
}

static void a_handler_serves_the_requests_of_four_pes(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = launch_on(f);

    launch.pe_mask = PTO_ALL_PES;
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        launch.gpr[pe][PTO_GPR_A0] += 4 * pe;
        launch.gpr[pe][PTO_GPR_A1] = 2 + pe;
    }
    pto_context_set_trap_handler(f->context, square_a1, NULL);
    assert_ok(run(f,
                  "BSTART.SYS\n acrc 1\n BSTOP\n BSTART.SYS\n acrc 1\n BSTOP\n"
                  "BSTART.STD\n swi a1, [a0]\n BSTOP\n",
                  &launch, NULL));
    assert_memory_equal(f->words, ((uint32_t[]){16, 81, 256, 625}), 16);
}

/* An event loop: each trap arrives once, from the right context, while the others go on. */
static void one_descriptor_serves_many_contexts(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *contexts[5];
    uint64_t seen[COUNT(contexts)] = {0};

    for (size_t i = 0; i < COUNT(contexts); i++) {
        struct pto_launch launch = launch_on(f);

        launch.gpr[0][PTO_GPR_A0] += 4 * i;
        assert_ok(pto_context_new(f->device, NULL, &contexts[i]));
        pto_job_free(submit(f, contexts[i], INCREMENT TRAP INCREMENT TRAP INCREMENT TRAP, &launch));
    }
    for (size_t left = 3 * COUNT(contexts); left; left--) {
        struct pto_trap *trap;
        size_t i = 0;

        assert_true(readable(pto_device_get_fd(f->device), 10000));
        assert_ok(pto_device_next_trap(f->device, &trap));
        while (i + 1 < COUNT(contexts) && contexts[i] != pto_trap_get_context(trap))
            i++;
        assert_int_equal(pto_trap_get_sequence(trap), ++seen[i]);
        assert_int_equal(f->words[i], seen[i]);
        assert_ok(seen[i] < 3 ? pto_trap_resume(trap, NULL) : pto_trap_discard(trap));
        pto_trap_free(trap);
    }
    assert_false(readable(pto_device_get_fd(f->device), 0));
    for (size_t i = 0; i < COUNT(contexts); i++)
        pto_context_free(contexts[i]);
}

static void without_a_handler_a_trap_is_described_and_discarded(void **state)
{
    struct pto_launch launch = {sizeof(launch), .gpr[0][PTO_GPR_A0] = 0x1230};

    assert_int_equal(run(*state, INCREMENT, &launch, NULL), -ENOEXEC);
    assert_string_equal(pto_last_error(), "DataPage on PE0 at test.s:2: the address is not mapped "
                                          "for reading (0x1230)");
    assert_ok(run(*state, INCREMENT, NULL, NULL));
}

static enum pto_trap_action go_on(struct pto_trap *trap, void *data)
{
    return PTO_TRAP_RESUME;
}

static void a_trace_goes_on_across_resumes_and_jobs(void **state)
{
    static const char source[] =
        "B.HINT TRACE.begin\n BSTOP\n" TRAP "BSTART.TLOAD U8\n C.B.DIMI 8, ->LB0\n B.IOR a0, zero\n"
        "B.IOT mask=1111, last, ->T<128B>\n BSTOP\n";
    const struct fixture *f = *state;
    struct pto_launch launch = launch_on(f);
    struct pto_trace_record record = {sizeof(record)};
    struct pto_result result = {sizeof(result)};

    assert_ok(pto_trace_new(f->device, 4, &launch.trace));
    launch.pe_mask = PTO_PE(2);
    pto_context_set_trap_handler(f->context, go_on, NULL);
    assert_ok(run(f, source, &launch, &result));
    assert_int_equal(result.trace_records, 3);
    assert_ok(pto_trace_get_record(launch.trace, 0, &record));
    assert_int_equal(record.flags, PTO_TRACE_BEGIN);
    assert_int_equal(record.address, result.code_address);
    assert_ok(pto_trace_get_record(launch.trace, 2, &record));
    assert_string_equal(record.name, "TLOAD");
    assert_int_equal(record.pe, 2);
    assert_true(record.start_ns && record.end_ns >= record.start_ns);

    assert_ok(run(f, source, &launch, &result));
    assert_int_equal(result.trace_records, 1);
    assert_int_equal(result.trace_dropped, 2);
    assert_int_equal(pto_trace_get_count(launch.trace), 4);
    assert_int_equal(pto_trace_get_record(launch.trace, 4, &record), -ERANGE);
    assert_ok(pto_trace_clear(launch.trace));
    assert_int_equal(pto_trace_get_count(launch.trace), 0);
    pto_trace_free(launch.trace);
}

static void a_trace_serves_one_job_at_a_time(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = launch_on(f);
    struct pto_job *job;

    assert_ok(pto_trace_new(f->device, 4, &launch.trace));
    job = submit(f, f->context, GATE, &launch);
    assert_fails(run(f, "", &launch, NULL), -EBUSY, "trace");
    assert_int_equal(pto_trace_clear(launch.trace), -EBUSY);
    pto_trace_free(launch.trace);
    open_gate(f);
    assert_ok(finish_job(job));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(a_trap_parks_its_context_until_it_is_resumed),
        RUNTIME_TEST(an_old_trap_cannot_touch_a_new_one),
        RUNTIME_TEST(a_private_trap_reaches_only_its_context),
        RUNTIME_TEST(a_parked_program_stays_loaded),
        RUNTIME_TEST(a_resume_changes_registers),
        RUNTIME_TEST(a_handler_serves_page_faults),
        RUNTIME_TEST(a_handler_serves_the_requests_of_four_pes),
        RUNTIME_TEST(one_descriptor_serves_many_contexts),
        RUNTIME_TEST(without_a_handler_a_trap_is_described_and_discarded),
        RUNTIME_TEST(a_trace_goes_on_across_resumes_and_jobs),
        RUNTIME_TEST(a_trace_serves_one_job_at_a_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
