/* SPDX-License-Identifier: MIT */
/* What must hold of any program, tried on seeded mutants of legal ones. PTO_TEST_SEED varies them.
 */
#include <pto/pto.h>
#include <stdio.h>

#include "isa/form.h"
#include "tests/core/corpus.h"
#include "tests/core/scene.h"

#define MUTANTS   12000
#define STEPS_MAX 3000

struct trial {
    struct corpus corpus[CORPUS_FILES];
    unsigned short seed[3];
    struct rig *rig;
    struct specimen specimen;
};

static int setup(void **state)
{
    static struct trial trial;

    if (!corpus_read(trial.corpus, CORPUS_LEGAL))
        return -1;
    corpus_seed(trial.seed);
    trial.rig = rig_new(NULL);
    *state = &trial;
    return 0;
}

static int teardown(void **state)
{
    struct trial *trial = *state;

    corpus_free(trial->corpus);
    rig_free(trial->rig);
    return 0;
}

static void choose(struct trial *trial)
{
    trial->specimen = *corpus_choose(trial->corpus, trial->seed);
}

static bool print_line(void *unused, const char *line, size_t length)
{
    return fputs(line, stderr) >= 0;
}

static void expect(const struct trial *trial, bool holds, const char *what)
{
    if (holds)
        return;
    isa_disassemble(trial->specimen.code, trial->specimen.size, 0, ISA_DISASSEMBLE_OFFSETS,
                    print_line, NULL);
    fail_msg("this mutant of %s: %s", trial->specimen.id, what);
}

/* Whether the specimen ends, with no trap. */
static bool finishes(struct trial *trial, struct rig *rig, uint64_t budget, uint64_t slices)
{
    specimen_load(&trial->specimen, rig);
    rig->budget = budget;
    rig->slices = slices;
    return rig_run(rig) == ISA_OK && core_slot_state(rig->slot) == ISA_SLOT_IDLE;
}

static bool finishes_soon(struct trial *trial, struct rig *rig)
{
    return finishes(trial, rig, 100000, 1);
}

static void the_validator_never_refuses_what_the_core_accepts(void **state)
{
    struct trial *trial = *state;
    unsigned accepted = 0, refused = 0;

    for (unsigned i = 0; i < MUTANTS; i++) {
        struct pto_validate_params params = {sizeof(params), PTO_VALIDATE_FRESH_SHARED};
        struct pto_program *program;

        choose(trial);
        specimen_mutate(&trial->specimen, trial->seed);
        if (pto_program_from_code(trial->specimen.code, trial->specimen.size, 0, &program))
            continue;
        params.pe_mask = trial->specimen.pe_mask;
        if (finishes_soon(trial, trial->rig)) {
            expect(trial, !pto_program_validate(program, &params), pto_last_error());
            expect(trial, !pto_program_validate(program, NULL), pto_last_error());
            accepted++;
        } else {
            refused += pto_program_validate(program, &params) != 0;
        }
        pto_program_unref(program);
    }
    print_message("%u mutants ran and were accepted, and %u were refused\n", accepted, refused);
    assert_true(accepted > MUTANTS / 10 && refused > MUTANTS / 10);
}

static bool is_start(const struct specimen *specimen, size_t offset, struct isa_insn *insn)
{
    enum isa_role role;

    return !isa_block_decode(specimen->code + offset, specimen->size - offset, insn, &role) &&
           role == ISA_ROLE_START;
}

/* The offset of the B.CATR in the header that starts at `offset`, or 0. */
static size_t find_catr(const struct specimen *specimen, size_t offset)
{
    struct isa_insn insn;
    enum isa_role role;

    for (is_start(specimen, offset, &insn); insn.form != ISA_FORM_B_CATR;) {
        offset += insn.length;
        if (isa_block_decode(specimen->code + offset, specimen->size - offset, &insn, &role) ||
            (role != ISA_ROLE_HEADER && role != ISA_ROLE_NOTHING))
            return 0;
    }
    return offset;
}

static bool add_catr(void *stream, const char *line, size_t length)
{
    fputs(line, stream);
    if (strstr(line, "BSTART"))
        fputs("B.CATR\n", stream);
    return true;
}

/* Gives every block an empty B.CATR, through the assembler so that branches keep their targets. */
static void make_room_for_attributes(struct specimen *specimen)
{
    struct isa_assembly assembly;
    size_t length;
    char *text;
    FILE *stream = open_memstream(&text, &length);

    isa_disassemble(specimen->code, specimen->size, 0, 0, add_catr, stream);
    fclose(stream);
    if (isa_assemble(text, length, NULL, NULL, &assembly) == ISA_ASM_OK &&
        assembly.size < SPECIMEN_CODE_MAX - 2 * ISA_MAX_LENGTH) {
        memcpy(specimen->code, assembly.code, assembly.size);
        specimen->size = assembly.size;
    }
    isa_assembly_free(&assembly);
    free(text);
}

/* Sets far, atomic or both on most blocks. Returns how many. */
static unsigned set_attributes(struct specimen *specimen, unsigned short seed[3])
{
    struct isa_insn insn;
    unsigned count = 0;

    for (size_t offset = 0; offset < specimen->size; offset += insn.length) {
        size_t catr = is_start(specimen, offset, &insn) ? find_catr(specimen, offset) : 0;
        long choice = nrand48(seed) % 4;
        struct isa_field_value fields[] = {{ISA_F_ATOMIC, choice & 1}, {ISA_F_FAR, choice >> 1}};
        struct isa_insn attributes;

        /* It would read the attributes. */
        if (insn.form == ISA_FORM_LSRGET)
            return 0;
        if (!catr)
            continue;
        isa_encode(ISA_FORM_B_CATR, fields, 2, &attributes, NULL);
        for (unsigned i = 0; i < attributes.length; i++)
            specimen->code[catr + i] |= attributes.bits >> 8 * i;
        count += choice != 0;
    }
    return count;
}

static bool is_all_or_nothing(struct trial *trial, const struct isa_trap *trap)
{
    struct isa_header header;
    struct isa_insn insn;
    size_t start = trap->block - RIG_CODE;

    if (trap->kind == ISA_TRAP_POST_COMMIT || !trap->block ||
        !is_start(&trial->specimen, start, &insn))
        return false;
    isa_header_open(&header, &insn, trap->block);
    /* A tile block with no body, and any transaction, resumes at its BSTART. */
    if (trap->continuation != trap->block)
        return false;

    size_t catr = find_catr(&trial->specimen, start);

    if (header.operation || !catr)
        return header.operation;
    isa_decode(trial->specimen.code + catr, 4, &insn);
    return isa_field(&insn, ISA_F_ATOMIC) || isa_field(&insn, ISA_F_FAR);
}

/* Steps up to the first trap. Returns whether that was a fault which must change nothing. */
static bool check_first_fault(struct trial *trial)
{
    struct rig *rig = trial->rig;

    /* With no budget, a slice is one step of one PE. */
    finishes(trial, rig, 0, 0);
    rig->slices = 1;
    for (unsigned step = 0; step < STEPS_MAX && core_slot_state(rig->slot) == ISA_SLOT_RUNNING;
         step++) {
        struct snapshot before = snapshot_take(rig);
        enum isa_rule rule = rig_continue(rig);
        bool unchanged = snapshot_matches(before, rig);

        for (unsigned pe = 0; pe < ISA_PES && rule; pe++) {
            if (rig->result.pe[pe].state != ISA_PE_TRAPPED)
                continue;
            if (!is_all_or_nothing(trial, &rig->result.pe[pe].trap))
                return false;
            expect(trial, unchanged, "a faulting block changed something");
            return true;
        }
    }
    return false;
}

static void a_faulting_tile_atomic_or_far_block_changes_nothing(void **state)
{
    struct trial *trial = *state;
    unsigned faults = 0, memory_faults = 0;

    for (unsigned i = 0; i < MUTANTS; i++) {
        choose(trial);
        if (i % 2) {
            make_room_for_attributes(&trial->specimen);
            set_attributes(&trial->specimen, trial->seed);
        }
        /* A wrong address or stride makes a block fault part of the way through. */
        if (i % 4 < 2)
            specimen_mutate(&trial->specimen, trial->seed);
        for (unsigned gpr = 1; gpr < ISA_GPRS && i % 4 >= 2; gpr++)
            if (trial->specimen.gpr[gpr] && nrand48(trial->seed) % 3 == 0)
                trial->specimen.gpr[gpr] = CORE_PAGE_SIZE - 4 * (nrand48(trial->seed) % 16);
        if (finishes_soon(trial, trial->rig) || !check_first_fault(trial))
            continue;
        faults++;
        memory_faults += trial->rig->result.pe[0].trap.kind == ISA_TRAP_DATA_PAGE;
    }
    print_message("%u faults, of which %u on a page\n", faults, memory_faults);
    assert_true(faults > MUTANTS / 10 && memory_faults > MUTANTS / 50);
}

static void far_and_atomic_change_no_result(void **state)
{
    struct trial *trial = *state;
    struct rig *rig = rig_new(rig_machine_new(2, 0));
    unsigned compared = 0;

    rig->owns_machine = true;
    for (unsigned i = 0; i < MUTANTS / 4; i++) {
        choose(trial);
        make_room_for_attributes(&trial->specimen);
        if (i % 2)
            specimen_mutate(&trial->specimen, trial->seed);
        if (!finishes_soon(trial, trial->rig) || !set_attributes(&trial->specimen, trial->seed))
            continue;

        bool finished = finishes(trial, rig, 100000, 10);
        enum isa_rule rule = rig->result.pe[0].trap.rule;

        if (rule == ISA_RULE_TRANSACTION_LIMIT || rule == ISA_RULE_TRANSACTION_ESCAPE)
            continue;
        expect(trial, finished, "it no longer finishes");
        expect(trial, snapshot_matches(snapshot_take(trial->rig), rig), "its result changed");
        compared++;
    }
    uint64_t served = core_far_served(core_machine_core(rig->machine->machine, 1));

    print_message("%u programs compared, with %u far blocks\n", compared, (unsigned)served);
    assert_true(compared > MUTANTS / 20 && served > compared);
    rig_free(rig);
}

static void slices_change_no_result(void **state)
{
    struct trial *trial = *state;
    unsigned compared = 0;

    for (unsigned i = 0; i < MUTANTS / 4; i++) {
        choose(trial);
        specimen_mutate(&trial->specimen, trial->seed);
        if (!finishes_soon(trial, trial->rig))
            continue;

        struct core_counters counters = trial->rig->result.counters;
        struct snapshot whole = snapshot_take(trial->rig);

        expect(trial, finishes(trial, trial->rig, i % 50, 1000000), "it no longer finishes");
        expect(trial, snapshot_matches(whole, trial->rig), "its result changed");
        assert_memory_equal(&counters, &trial->rig->result.counters, sizeof(counters));
        compared++;
    }
    assert_true(compared > MUTANTS / 40);
}

/* With a faulty unit, even one that never fails, every tile block takes the general way. */
static void chains_and_shortcuts_change_no_result(void **state)
{
    struct trial *trial = *state;
    struct rig *general = rig_new(NULL);
    unsigned compared = 0;
    uint64_t never;

    assert_true(core_wrong_result_parse("TEXP:4000000000", &never));
    core_machine_set_wrong_result(general->machine->machine, never);
    for (unsigned i = 0; i < MUTANTS / 4; i++) {
        choose(trial);
        if (i % 2)
            specimen_mutate(&trial->specimen, trial->seed);
        finishes_soon(trial, trial->rig);
        if (core_slot_state(trial->rig->slot) == ISA_SLOT_RUNNING)
            continue;
        finishes(trial, general, 100000, 10);
        expect(trial, snapshot_matches(snapshot_take(trial->rig), general), "its result changed");
        assert_memory_equal(&trial->rig->result.counters, &general->result.counters,
                            sizeof(struct core_counters));
        for (unsigned pe = 0; pe < ISA_PES; pe++)
            assert_memory_equal(&trial->rig->result.pe[pe].trap, &general->result.pe[pe].trap,
                                sizeof(struct isa_trap));
        compared += general->result.counters.tile_blocks != 0;
    }
    assert_true(compared > MUTANTS / 16);
    rig_free(general);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_validator_never_refuses_what_the_core_accepts),
        cmocka_unit_test(a_faulting_tile_atomic_or_far_block_changes_nothing),
        cmocka_unit_test(far_and_atomic_change_no_result),
        cmocka_unit_test(slices_change_no_result),
        cmocka_unit_test(chains_and_shortcuts_change_no_result),
    };

    return cmocka_run_group_tests(tests, setup, teardown);
}
