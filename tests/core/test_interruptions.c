/* SPDX-License-Identifier: MIT */
/*
 * A job that is paused, saved and restored on another core, again and again, must end as it does
 * when left alone. PTO_TEST_SEED varies the programs and the pauses.
 */
#include <stdio.h>

#include "tests/core/corpus.h"
#include "tests/core/scene.h"

#define MUTANTS  2000
#define PROGRAMS 300
/* A mutant that neither ends nor reaches its last block within this budget is left out. */
#define PATIENCE 200000

/* The trace goes to a page that programs cannot read. It is too short for the longer ones. */
#define TRACE_OFFSET  0x8000
#define TRACE_RECORDS (CORE_PAGE_SIZE / sizeof(struct isa_trace_record))

struct trial {
    struct corpus corpus[CORPUS_FILES];
    unsigned short seed[3];
    /* The job moves between these two, which share no decoded code. Neither needs a thread. */
    struct rig_machine *machine[2];
    struct rig *rig;
    const char *name;
    uint8_t memory[2 * CORE_PAGE_SIZE]; /* as the program starts */
    uint64_t last_block;                /* a longer program is compared when it has paused there */
    unsigned moves;
};

/* All that a host can see of a job. */
struct ending {
    struct core_result result;
    struct isa_trace_record trace[TRACE_RECORDS];
    uint8_t memory[2 * CORE_PAGE_SIZE];
    void *image;
    size_t size;
};

static int setup(void **state)
{
    static struct trial trial;

    corpus_seed(trial.seed);
    trial.machine[0] = rig_machine_new(1, 0);
    trial.machine[1] = rig_machine_new(1, 0);
    trial.rig = rig_new(trial.machine[0]);
    *state = &trial;
    return corpus_read(trial.corpus, CORPUS_ALL) ? 0 : -1;
}

static int teardown(void **state)
{
    struct trial *trial = *state;

    rig_free(trial->rig);
    rig_machine_free(trial->machine[0]);
    rig_machine_free(trial->machine[1]);
    corpus_free(trial->corpus);
    return 0;
}

static unsigned below(struct trial *trial, unsigned limit)
{
    return nrand48(trial->seed) % limit;
}

static void expect(const struct trial *trial, bool holds, const char *what)
{
    if (!holds)
        fail_msg("%s:\n%s", what, trial->name);
}

static void take_ending(const struct rig *rig, struct ending *ending)
{
    core_slot_result(rig->slot, &ending->result);
    ending->image = rig_save(rig, &ending->size);
    memcpy(ending->memory, rig->data, sizeof(ending->memory));
    memcpy(ending->trace, rig->code + TRACE_OFFSET, sizeof(ending->trace));
    for (struct isa_trace_record *at = ending->trace; at < ending->trace + TRACE_RECORDS; at++)
        at->start_ns = at->end_ns = at->core = 0;
}

static void expect_ending(const struct trial *trial, const struct ending *wanted)
{
    struct ending got;

    take_ending(trial->rig, &got);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): core_slot_result() zeroes the padding
    expect(trial, !memcmp(&got.result, &wanted->result, sizeof(got.result)), "another result");
    expect(trial, !memcmp(got.memory, wanted->memory, sizeof(got.memory)), "other memory");
    expect(trial, !memcmp(got.trace, wanted->trace, sizeof(got.trace)), "another trace");
    expect(trial, got.size == wanted->size && !memcmp(got.image, wanted->image, got.size),
           "another saved state");
    free(got.image);
}

static void launch(struct trial *trial, uint64_t pause_at, uint64_t budget)
{
    struct rig *rig = trial->rig;

    memcpy(rig->data, trial->memory, sizeof(trial->memory));
    memset(rig->code + TRACE_OFFSET, 0, CORE_PAGE_SIZE);
    rig->launch.pause_at = pause_at;
    rig->budget = budget;
    rig->slices = 1;
    rig_run(rig);
}

static void move(struct trial *trial)
{
    struct rig *rig = trial->rig;

    rig_reload(rig);
    if (rig->machine->cores > 1)
        rig->core = (rig->core + 1) % rig->machine->cores;
    else
        rig->machine = trial->machine[rig->machine == trial->machine[0]];
    trial->moves++;
}

static void run_block_by_block(struct trial *trial)
{
    struct rig *rig = trial->rig;
    uint64_t blocks = 0;

    launch(trial, 1, PATIENCE);
    for (;; move(trial), rig_unpause(rig)) {
        /* A slice also ends at each commit of the round in which a PE has trapped. */
        while (core_slot_state(rig->slot) == ISA_SLOT_RUNNING)
            rig_continue(rig);
        if (core_slot_state(rig->slot) != ISA_SLOT_PAUSED)
            return;
        expect(trial, rig->result.counters.blocks - blocks - 1 < ISA_PES, "a step of many blocks");
        blocks = rig->result.counters.blocks;
        if (blocks >= trial->last_block)
            return;
        rig->resume.pause_at = blocks + 1;
    }
}

/* After each slice the job is moved, either paused or, as a migration does, still running. */
static void run_in_random_slices(struct trial *trial)
{
    struct rig *rig = trial->rig;
    unsigned longest = 1 << below(trial, 12);

    launch(trial, trial->last_block, below(trial, longest));
    rig->resume.pause_at = trial->last_block;
    while (core_slot_state(rig->slot) == ISA_SLOT_RUNNING) {
        bool paused = below(trial, 4) && core_slot_pause(rig->slot);

        move(trial);
        rig->budget = below(trial, longest);
        (paused ? rig_unpause : rig_continue)(rig);
    }
}

/* Tries the program that is loaded in the rig. False if it neither ends nor commits enough. */
static bool compare(struct trial *trial, const char *name, bool traced)
{
    struct rig *rig = trial->rig;
    struct ending undisturbed;

    trial->name = name;
    memcpy(trial->memory, rig->data, sizeof(trial->memory));
    rig->code_rights[TRACE_OFFSET / CORE_PAGE_SIZE] = RIG_WRITE;
    rig->launch.trace = (struct core_trace){RIG_CODE + TRACE_OFFSET, traced ? CORE_PAGE_SIZE : 0};
    launch(trial, trial->last_block, PATIENCE);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        rig_continue(rig);
    if (core_slot_state(rig->slot) == ISA_SLOT_RUNNING)
        return false;
    take_ending(rig, &undisturbed);
    run_block_by_block(trial);
    expect_ending(trial, &undisturbed);
    run_in_random_slices(trial);
    expect_ending(trial, &undisturbed);
    free(undisturbed.image);
    return true;
}

static void every_conformance_vector_ends_the_same(void **state)
{
    struct trial *trial = *state;
    unsigned vectors = 0;

    trial->moves = 0;
    trial->last_block = 100000;
    for (const struct corpus *file = trial->corpus; file < trial->corpus + CORPUS_FILES; file++) {
        for (size_t i = 0; i < file->count; i++, vectors++) {
            specimen_load(&file->specimens[i], trial->rig);
            expect(trial, compare(trial, file->specimens[i].id, below(trial, 2)), "it is endless");
            expect(trial, core_slot_state(trial->rig->slot) != ISA_SLOT_PAUSED, "it is too long");
        }
    }
    print_message("%u vectors were moved %u times\n", vectors, trial->moves);
    assert_true(vectors > 5000 && trial->moves > 2 * vectors);
}

static void mutants_end_the_same(void **state)
{
    struct trial *trial = *state;
    unsigned compared = 0;

    trial->last_block = 100;
    for (unsigned i = 0; i < MUTANTS; i++) {
        struct specimen mutant = *corpus_choose(trial->corpus, trial->seed);

        specimen_mutate(&mutant, trial->seed);
        specimen_load(&mutant, trial->rig);
        compared += compare(trial, mutant.id, i % 2);
    }
    assert_true(compared > MUTANTS * 9 / 10);
}

/* Blocks that use each kind of state. They leave a0 to a3 as the scene sets them, and s0 alone. */
static const char *const pieces[] = {
    "BSTART.STD\n",
    "BSTART.STD\n addi a4, 3, ->a4\n xor a4, a5, ->a5\n",
    "BSTART.STD\n add a4, a0, ->t\n add t#1, a5, ->a5\n sdi a5, [a1, 0]\n BSTOP\n",
    "BSTART.STD\n lr.d [a2], ->a6\n",
    "BSTART.STD\n sc.d a4, [a2], ->a6\n add a5, a6, ->a5\n",
    "BSTART.STD\n hl.qpush a2, a4, ->a6\n",
    "BSTART.STD\n hl.qpop a2, ->a6, a7\n add a5, a6, ->a5\n",
    "BSTART.SYS\n ssrget CYCLE, ->a6\n add a5, a6, ->a5\n",
    "BSTART.STD\n B.CATR atomic\n ldi [a2, 0], ->a6\n add a6, a4, ->a6\n sdi a6, [a2, 0]\n BSTOP\n",
    "BSTART.STD\n B.CATR far\n addi a5, 1, ->a5\n BSTOP\n",
    "MCOPY [a1, a0, a2]\n",
    "FENTRY [s1 ~ s3], sp!, 32\n FEXIT [s1 ~ s3], sp!, 32\n",
    LOAD("1111", "t"),
    LOAD("0110", "u"),
    ADD_HEAD DOUBLE_T1,
    STORE("t#1", "1111"),
    /* It divides 0 by 0, and so raises a flag. */
    "BSTART.TLOAD FP32\n" DIMS "B.IOR [a0, a2]\n B.IOT mask=1111, last, ->m<128B>\n"
    "BSTART.SFU TDIV, FP32\n" DIMS "B.IOT m#1, m#1, mask=1111, last, ->m<128B>\n BSTOP\n",
    LOAD_SHARED("S3", "1000"),
    /* These make all four PEs meet, and trap where there is only one. */
    LOAD_SHARED("S9", "1111"),
    LOAD_HEAD "B.CATR far\n B.IOS mask=1111, ->S9<128B>\n BSTOP\n" STORE_SHARED("S9"),
};

static const char *const endings[] = {
    "",
    CHECKPOINT,
    "BSTART.STD\n ldi [a3, 0], ->a4\n BSTOP\n",
};

/* A loop of random pieces, some of which one PE skips, so that the PEs fall out of step. */
static char *random_program(struct trial *trial, unsigned piece_count)
{
    char *source;
    size_t size;
    FILE *text = open_memstream(&source, &size);

    fprintf(text,
            "BSTART.STD\n hl.qmt.i a2, a2, ->a6\n addi zero, %u, ->s0\n addi a1, 2048, ->sp\n" LOAD(
                "1111", "t") "loop:\n",
            1 + below(trial, 20));
    for (unsigned i = 1 + below(trial, 8); i; i--) {
        if (!below(trial, 4))
            fprintf(text, "BSTART.STD COND, skip%u\n setc.eqi a0, %u\n", i, 128 * below(trial, 4));
        fprintf(text, "%s skip%u:\n", pieces[below(trial, piece_count)], i);
    }
    fprintf(text, "BSTART.STD COND, loop\n subi s0, 1, ->s0\n setc.ne s0, zero\n BSTOP\n %s",
            endings[below(trial, 3)]);
    fclose(text);
    return source;
}

static void try_random_programs(struct trial *trial, unsigned count)
{
    struct rig *rig = trial->rig;
    unsigned ended[ISA_SLOT_PAUSED + 1] = {0}, flagged = 0, far = 0;

    trial->last_block = 400;
    for (unsigned i = 0; i < count; i++) {
        bool alone = i % 3 == 0;
        char *source = random_program(trial, sizeof(pieces) / sizeof(pieces[0]) - 2 * alone);

        memset(rig->data_rights, RIG_READ | RIG_WRITE, sizeof(rig->data_rights));
        scene_prepare(rig);
        rig_assemble(rig, "%s", source);
        rig->launch.pe_mask = alone ? ISA_PE_BIT(0) : ISA_ALL_PES;
        rig->launch.clear_shared = true;
        expect(trial, compare(trial, source, i % 2), "it is stuck");
        ended[core_slot_state(rig->slot)]++;
        flagged += rig->result.numeric_flags != 0;
        far += rig->result.counters.far_blocks != 0;
        free(source);
    }
    print_message("%u finished, %u trapped and %u paused; %u raised flags and %u had far blocks\n",
                  ended[ISA_SLOT_IDLE], ended[ISA_SLOT_TRAPPED], ended[ISA_SLOT_PAUSED], flagged,
                  far);
    assert_true(ended[ISA_SLOT_IDLE] && ended[ISA_SLOT_TRAPPED] && flagged && far);
}

static void random_programs_end_the_same(void **state)
{
    try_random_programs(*state, PROGRAMS);
}

/* Here far blocks really go to another core, which changes with each move. */
static void random_programs_end_the_same_on_three_cores(void **state)
{
    struct trial *trial = *state;
    struct rig *threadless = trial->rig;

    trial->rig = rig_new(rig_machine_new(3, 0));
    trial->rig->owns_machine = true;
    try_random_programs(trial, PROGRAMS / 5);
    rig_free(trial->rig);
    trial->rig = threadless;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_conformance_vector_ends_the_same),
        cmocka_unit_test(mutants_end_the_same),
        cmocka_unit_test(random_programs_end_the_same),
        cmocka_unit_test(random_programs_end_the_same_on_three_cores),
    };

    return cmocka_run_group_tests(tests, setup, teardown);
}
