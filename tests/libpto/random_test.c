/* SPDX-License-Identifier: MIT */
/*
 * Seeded random programs, paused and moved at random, against an undisturbed run on the embedded
 * core. Code and data have fixed addresses, so that registers and traces can be compared whole.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

#define SEEDS   30
#define CODE    UINT64_C(0x100000)
#define DATA    UINT64_C(0x200000)
#define RECORDS 1500 /* some programs overflow it */

#define LOAD                                                                                     \
    "BSTART.TLOAD FP32\n C.B.DIMI 8, ->LB0\n C.B.DIMI 8, ->LB1\n C.B.DIMI 8, ->LB2\n B.IOR a0, " \
    "s1\n"
#define VECTOR(operation)                                                                          \
    "BSTART.VEC " operation ", FP32\n C.B.DIMI 8, ->LB0\n C.B.DIMI 8, ->LB1\n C.B.DIMI 8, ->LB2\n" \
    "B.IOT T#1, T#2, mask=1111, last, ->T<256B>\n"
#define MIX(attributes) \
    "BSTART.STD\n B.CATR " attributes "\n ldi [a1], ->t\n add t#1, a2, ->a2\n sdi a2, [a1]\n"

/* a0 is a PE's own memory, and a1 that of all four. A '?' becomes a digit, and a '@' a label. */
static const char *const pieces[] = {
    "BSTART.STD\n mul a2, a3, ->t\n addi t#1, ?, ->a2\n xor a2, a3, ->a3\n sdi a2, [a0, 16]\n",
    "BSTART.FP\n fdiv.fs a2, a3, ->a4\n swi a4, [a0, 4]\n",
    "BSTART.STD\n addi zero, 1?, ->s2\n"
    "@: BSTART.STD COND, @\n subi s2, 1, ->s2\n add a3, s2, ->a3\n setc.ne s2, zero\n",
    "BSTART.STD\n lr.d [a1], ->a4\n BSTART.STD\n sc.d a3, [a1], ->a5\n add a3, a5, ->a3\n",
    "BSTART.STD\n ld.add [a1], a3, ->a2\n",
    MIX("atomic"),
    MIX("far"),
    MIX("far, atomic"),
    LOAD "B.IOT mask=1111, last, ->T<256B>\n",
    LOAD "B.IOS mask=1111, ->S?<256B>\n",
    LOAD "B.IOS mask=0110, ->S1?<256B>\n",
    VECTOR("TADD"),
    VECTOR("TMUL"),
    "BSTART.TSTORE FP32\n B.IOR a0, s1\n B.IOT T#1, mask=1111, last\n",
    /* The PEs part ways, and so wait for each other where they next meet. */
    "BSTART.STD COND, @\n andi a2, 4, ->t\n setc.eq t#1, zero\n"
    "BSTART.STD\n addi a3, ?, ->a3\n BSTART.STD\n addi a2, 3, ->a2\n @: BSTART.STD\n",
    "BSTART.STD\n B.CATR trap\n addi a2, ?, ->a2\n",
};

static struct pto_program *generate(uint64_t seed)
{
    struct pto_program *program;
    char *source;
    size_t size;
    FILE *stream = open_memstream(&source, &size);

    for (unsigned i = 0; i < 2; i++)
        fputs(LOAD "B.IOT mask=1111, last, ->T<256B>\n", stream);
    fputs("again: BSTART.STD\n", stream);
    for (unsigned i = 0; i < 16; i++) {
        const char *piece = pieces[next_random(&seed) % COUNT(pieces)];
        int digit = '0' + (int)(next_random(&seed) % 10);

        for (; *piece; piece++) {
            if (*piece == '@')
                fprintf(stream, "piece%u", i);
            else
                fputc(*piece == '?' ? digit : *piece, stream);
        }
    }
    fputs("BSTART.STD COND, again\n subi s0, 1, ->s0\n setc.ne s0, zero\n"
          "BSTART.SYS\n add a2, zero, ->a0\n addi zero, 94, ->x1\n acrc 1\n BSTOP\n",
          stream);
    fclose(stream);
    program = assemble(source);
    free(source);
    return program;
}

/* One run, and all that it leaves. */
struct run {
    struct pto_context *context;
    struct pto_buffer *code, *data;
    struct pto_trace *trace;
    struct pto_result results[128]; /* a job's for each resume, without its core and time */
    size_t jobs;
    struct pto_state *saved;
    unsigned pauses;
};

static struct pto_buffer *place(const struct fixture *f, uint64_t address, uint64_t rights)
{
    const struct pto_mapping mapping = {sizeof(mapping), PTO_MAP_FIXED | rights, address};
    struct pto_buffer *buffer;

    assert_ok(pto_buffer_new(f->device, FIXTURE_BYTES, PTO_BUFFER_UNMAPPED, &buffer));
    assert_ok(pto_buffer_map(buffer, &mapping, NULL));
    return buffer;
}

static struct pto_launch prepare(const struct fixture *f, const struct pto_program *program,
                                 uint64_t seed, struct run *run)
{
    struct pto_launch launch = {sizeof(launch), .pe_mask = PTO_ALL_PES, .code_address = CODE};
    size_t size;
    const void *code = pto_program_get_code(program, &size);
    uint64_t *words;

    run->code = place(f, CODE, PTO_MAP_READ | PTO_MAP_EXECUTE);
    run->data = place(f, DATA, PTO_MAP_READ | PTO_MAP_WRITE);
    memcpy(pto_buffer_get_data(run->code), code, size);
    words = pto_buffer_get_data(run->data);
    for (size_t i = 0; i < FIXTURE_BYTES / sizeof(*words); i++)
        words[i] = next_random(&seed);
    assert_ok(pto_trace_new(f->device, RECORDS, &run->trace));
    launch.flags = PTO_LAUNCH_NO_VALIDATE | PTO_LAUNCH_EXACT_GPRS;
    launch.code_size = size;
    launch.trace = run->trace;
    pto_launch_set_gpr(&launch, PTO_GPR_A1, DATA);
    pto_launch_set_gpr(&launch, PTO_GPR_S0, 8);
    pto_launch_set_gpr(&launch, PTO_GPR_S1, 32);
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        launch.gpr[pe][PTO_GPR_A0] = DATA + (pe + UINT64_C(1)) * 4096;
        launch.gpr[pe][PTO_GPR_A2] = next_random(&seed);
        launch.gpr[pe][PTO_GPR_A3] = next_random(&seed);
    }
    return launch;
}

/* Pauses by a count, and sometimes also by a request that lands wherever it will. */
static int pester(struct pto_job *job, uint64_t *seed, struct run *run)
{
    int error;

    while ((error = pto_job_wait_pause(job, PTO_FOREVER)) == -EINPROGRESS) {
        uint64_t dice = next_random(seed);

        run->pauses++;
        assert_ok(pto_job_continue(job, PTO_CONTINUE_PAUSE | (dice & 1 ? PTO_CONTINUE_MOVE : 0),
                                   (dice >> 8) % (dice & 2 ? 8 : 200)));
        if (!(dice & 12)) {
            usleep((dice >> 32) % 200);
            assert_ok(pto_job_pause(job));
        }
    }
    return error;
}

static void play(const struct fixture *f, const struct pto_program *program, uint64_t seed,
                 bool disturbed, struct run *run)
{
    struct pto_launch launch = prepare(f, program, seed, run);
    struct pto_job *job;

    run->context = new_context(f, disturbed ? PTO_CONTEXT_LONG_RUNNING : 0, 0);
    launch.flags |= disturbed ? PTO_LAUNCH_PAUSE : 0;
    assert_ok(pto_context_submit(run->context, &launch, &job));
    for (;;) {
        struct pto_result *result = &run->results[run->jobs++];
        int error = pester(job, &seed, run);
        struct pto_trap *trap;

        assert_in_range(run->jobs, 1, COUNT(run->results));
        result->struct_size = sizeof(*result);
        assert_ok(pto_job_get_result(job, result));
        result->core = result->run_ns = 0;
        pto_job_free(job);
        if (!error)
            break;
        assert_ok(pto_context_get_trap(run->context, &trap));
        assert_contains(pto_trap_get_message(trap), "PostCommit");
        assert_ok(disturbed ? pto_trap_resume_and_pause(trap, next_random(&seed) % 8, &job)
                            : pto_trap_resume(trap, &job));
        pto_trap_free(trap);
    }
    assert_ok(pto_context_read_state(run->context, &run->saved));
}

static void compare_tiles(const struct pto_tile_info *a, const struct pto_tile_info *b)
{
    assert_int_equal(!a, !b);
    if (!a || !b)
        return;
    assert_int_equal(a->capacity, b->capacity);
    assert_int_equal(!a->data, !b->data);
    if (a->data)
        assert_memory_equal(a->data, b->data, a->capacity);
}

static struct pto_trace_record record_of(const struct run *run, size_t index)
{
    struct pto_trace_record record = {sizeof(record)};

    assert_ok(pto_trace_get_record(run->trace, index, &record));
    record.start_ns = record.end_ns = record.core = 0;
    return record;
}

static void compare(const struct run *a, const struct run *b)
{
    assert_memory_equal(pto_buffer_get_data(a->data), pto_buffer_get_data(b->data), FIXTURE_BYTES);
    assert_memory_equal(a->results, b->results, sizeof(a->results));
    assert_int_equal(pto_trace_get_count(a->trace), pto_trace_get_count(b->trace));
    for (size_t i = 0; i < pto_trace_get_count(a->trace); i++) {
        const struct pto_trace_record ours = record_of(a, i), theirs = record_of(b, i);

        assert_memory_equal(&ours, &theirs, sizeof(ours));
    }
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        assert_memory_equal(pto_state_get_registers(a->saved, pe),
                            pto_state_get_registers(b->saved, pe), sizeof(struct pto_registers));
        for (unsigned age = 1; age <= PTO_HAND_DEPTH; age++)
            compare_tiles(pto_state_get_tile(a->saved, pe, PTO_HAND_T, age),
                          pto_state_get_tile(b->saved, pe, PTO_HAND_T, age));
        for (unsigned shared = 0; shared < PTO_SHARED_REGISTERS; shared++)
            compare_tiles(pto_state_get_shared(a->saved, pe, shared),
                          pto_state_get_shared(b->saved, pe, shared));
    }
}

static void tidy(struct run *run)
{
    pto_state_free(run->saved);
    pto_context_free(run->context);
    pto_trace_free(run->trace);
    pto_buffer_free(run->code);
    pto_buffer_free(run->data);
}

static void pauses_change_nothing(void **state)
{
    const struct fixture *f = *state;
    unsigned pauses = 0, resumed = 0, overflowed = 0;
    struct fixture reference;

    require_pause(f);
    assert_ok(pto_device_open("emu", &reference.device));
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct pto_program *program = generate(seed);
        struct run calm = {0}, disturbed = {0};

        print_message("%u ", (unsigned)seed);
        play(&reference, program, seed, false, &calm);
        play(f, program, seed, true, &disturbed);
        compare(&calm, &disturbed);
        pauses += disturbed.pauses;
        resumed += calm.jobs > 1;
        overflowed += calm.results[calm.jobs - 1].trace_dropped > 0;
        tidy(&calm);
        tidy(&disturbed);
        pto_program_unref(program);
    }
    print_message("\n%u pauses; %u programs trapped, and %u filled their trace\n", pauses, resumed,
                  overflowed);
    assert_true(pauses > 10 * SEEDS && resumed && overflowed && overflowed < SEEDS);
    pto_device_close(reference.device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {RUNTIME_TEST(pauses_change_nothing)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
