/* SPDX-License-Identifier: MIT */
/*
 * The validator against the core. A program that it refuses never finishes. One that it accepts
 * takes no illegal instruction and no Illegal Block, if it has no branch and no run-time operand.
 * The first byte chooses the launch, and the rest is a tape (tape.h).
 */
#include "tests/fuzz/validator.h"

#include <stdlib.h>
#include <string.h>

#include <pto/validate.h>

#include "isa/form.h"
#include "libpto/program/trap_cause.h"
#include "tests/core/rig.h"
#include "tests/fuzz/tape.h"

#define RESUMES_MAX 8

struct validator_reach validator_reach;

static void disagree(const struct pto_program *program, const char *how, const char *detail)
{
    pto_program_disassemble(program, PTO_DISASSEMBLE_OFFSETS, stderr);
    fprintf(stderr, "%s: %s\n", how, detail);
    abort();
}

static uint32_t gpr_in(const struct isa_insn *insn, enum isa_field field)
{
    return UINT32_C(1) << isa_field(insn, field);
}

static bool branches(const struct isa_insn *insn)
{
    enum isa_action action = isa_form_of(insn)->action;

    return isa_field(insn, ISA_F_TRANSFER) > ISA_BR_FALL || action == ISA_DO_JUMP ||
           action == ISA_DO_JUMP_REGISTER || action == ISA_DO_SET_TARGET ||
           action == ISA_DO_FRAME_RETURN_RA || action == ISA_DO_FRAME_RETURN_STACK;
}

/*
 * A PE outside a block's mask may run ahead and write the block's Shared source first. So that is
 * a run-time operand, until a PE of the mask has written it. `writers` are those, by register.
 */
static bool reads_contested_register(const struct isa_insn *insn, unsigned pes, uint8_t *writers)
{
    unsigned mask = isa_field(insn, ISA_F_PE_MASK), id = isa_field(insn, ISA_F_SHARED_ID);

    if (insn->form != ISA_FORM_B_IOS || !(mask & pes))
        return false;
    if (isa_field(insn, ISA_F_TSIZE))
        writers[id] |= mask;
    return (pes & ~mask) && !(writers[id] & mask);
}

/* Whether it has no branch, and each GPR that a command reads was last given a constant. */
static bool is_plain(const uint8_t *code, size_t size, unsigned pes)
{
    uint8_t writers[ISA_SHARED_REGISTERS] = {0};
    uint32_t constants = 1 << ISA_REG_ZERO, bound = 0;
    struct isa_insn insn;

    for (size_t at = 0; at < size && !isa_decode(code + at, size - at, &insn); at += insn.length) {
        uint32_t read =
            gpr_in(&insn, ISA_F_SRC0) | gpr_in(&insn, ISA_F_SRC1) | gpr_in(&insn, ISA_F_SRC2);
        uint32_t written = gpr_in(&insn, ISA_F_DST) | gpr_in(&insn, ISA_F_DST1);

        /* B.IOR's GPRs are read at the commit, after any body. */
        bound = (isa_class_of(&insn) == ISA_CLASS_BLOCK_START ? 0 : bound) | read;
        if (insn.form == ISA_FORM_HL_LIS || insn.form == ISA_FORM_C_MOVI)
            constants |= written;
        else
            constants &= isa_class_of(&insn) == ISA_CLASS_FRAME ? 0 : ~written;
        constants |= 1 << ISA_REG_ZERO;
        if (branches(&insn) || (bound & ~constants) ||
            reads_contested_register(&insn, pes, writers))
            return false;
    }
    return true;
}

/* What a tile holds, and the launch's feature map, are run-time operands too. */
static bool rests_on_data(enum isa_rule rule, const char *cause)
{
    return strstr(cause, ", at row ") || rule == ISA_RULE_INDEX_REPEATED ||
           rule == ISA_RULE_MERGE_UNSORTED || rule == ISA_RULE_OPERAND_UNDEFINED ||
           rule == ISA_RULE_FEATURE_MAP_SIZE || rule == ISA_RULE_FEATURE_MAP_WINDOW;
}

static void check_traps(const struct rig *rig, const struct pto_program *program,
                        bool must_be_legal)
{
    size_t size;
    void *image = rig_save(rig, &size);

    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        const struct isa_trap *trap = &rig->result.pe[pe].trap;
        struct isa_cause cause;

        if (trap->kind != ISA_TRAP_ILLEGAL_BLOCK && trap->kind != ISA_TRAP_ILLEGAL_INSTRUCTION)
            continue;
        validator_reach.rule[trap->rule] = true;
        trap_cause_find(&cause, program, image, size, pe, 1);

        const char *text = isa_cause_text(&cause, trap->rule);

        if (must_be_legal && !rests_on_data(trap->rule, text))
            disagree(program, "accepted, and yet", text);
    }
    free(image);
}

static bool can_go_on(const struct rig *rig)
{
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        enum isa_trap_kind kind = rig->result.pe[pe].trap.kind;

        if (kind && kind != ISA_TRAP_POST_COMMIT && kind != ISA_TRAP_SERVICE &&
            kind != ISA_TRAP_BREAKPOINT)
            return false;
    }
    return core_slot_state(rig->slot) == ISA_SLOT_TRAPPED;
}

static void prepare(struct rig *rig, unsigned pes, unsigned variety, size_t code_size)
{
    for (size_t i = 0; i < 2 * (size_t)CORE_PAGE_SIZE; i++)
        rig->data[i] = i % 8 ? 0 : i / 8 % 2 * variety;
    memset(rig->data_rights + 2, 0, sizeof(rig->data_rights) - 2);
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        for (unsigned gpr = ISA_GPR_A0; gpr < ISA_GPRS; gpr++)
            rig->launch.gpr[pe][gpr] = variety * (gpr + pe) % 5;
        rig->launch.gpr[pe][ISA_GPR_SP] = 2 * (uint64_t)CORE_PAGE_SIZE;
        rig->launch.gpr[pe][ISA_GPR_RA] = RIG_CODE + code_size;
    }
    rig->launch.pe_mask = pes;
    rig->launch.clear_shared = true;
    rig->launch.has_feature_map = true;
    rig->launch.feature_map =
        (struct isa_feature_map){0, 0, 0, 1, 1, 1, 2, 2, 4, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 4};
    rig->budget = 4000;
    rig->slices = 3;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct rig *rig;
    static uint8_t code[TAPE_CODE_MAX];
    struct pto_validate_params params = {sizeof(params), PTO_VALIDATE_FRESH_SHARED};
    struct pto_program *program;

    if (!size)
        return 0;
    if (!rig)
        rig = rig_new(NULL);
    params.pe_mask = data[0] & 0x80 ? (data[0] & ISA_ALL_PES) ?: ISA_PE_BIT(0) : ISA_ALL_PES;
    size = tape_write_program(data + 1, size - 1, code);
    if (pto_program_from_code(code, size, 0, &program))
        abort();

    bool accepted = !pto_program_validate(program, &params);
    bool plain = accepted && is_plain(code, size, params.pe_mask);

    if (!accepted && strstr(pto_last_error(), " or "))
        disagree(program, "more than one cause", pto_last_error());
    prepare(rig, params.pe_mask, data[0] >> ISA_PES & 3, size);
    rig_load_code(rig, code, size);
    rig_run(rig);
    /* After a trap the host may have changed any GPR, so only the first is held to the verdict. */
    check_traps(rig, program, plain);
    for (unsigned i = 0; i < RESUMES_MAX && can_go_on(rig); i++)
        rig_resume(rig);
    /* Knowing less of the bank, the validator may refuse no more. */
    params.flags = 0;
    if (core_slot_state(rig->slot) == ISA_SLOT_IDLE &&
        (!accepted || pto_program_validate(program, &params)))
        disagree(program, "finished, and yet refused", pto_last_error());
    validator_reach.refused += !accepted;
    validator_reach.plain += plain;
    validator_reach.finished += core_slot_state(rig->slot) == ISA_SLOT_IDLE;
    pto_program_unref(program);
    return 0;
}
