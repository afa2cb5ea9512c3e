/* SPDX-License-Identifier: MIT */
/* The block lifecycle along one path. Each step returns whether the path goes on. */
#include "libpto/validate/walk.h"

#include "isa/scalar.h"
#include "libpto/error.h"
#include "libpto/program/program.h"

/* Instructions to walk, in all. Past that the program passes, so that time stays linear. */
#define FUEL_PER_BYTE 8
#define FUEL_LEAST    1000000
#define JUMPS_MAX     64 /* within one block, before the path counts as lost from view */

static bool is_open(const struct walk *walk)
{
    return walk->block.flags & ISA_BLOCK_OPEN;
}

static bool finish(struct walk *walk)
{
    walk->finished |= walk->facts.alive;
    return false;
}

static bool refuse(struct walk *walk, enum isa_rule rule, uint64_t offset)
{
    walk_break(walk, ISA_ALL_PES, rule, offset, "%s", isa_rule_info(rule)->text);
    return false;
}

/* After an error that leaves a block's meaning in doubt, looks for more from the next block on. */
static bool recover(struct walk *walk, uint64_t from)
{
    const struct pto_program *program = walk->program;
    struct isa_insn insn;
    enum isa_role role;

    facts_forget(&walk->facts);
    walk->owns_bank = false;
    walk->block.flags = 0;
    walk->in_header = false;
    if (walk->findings->broken == PTO_DIAGNOSTICS_MAX)
        return false;
    for (walk->pc = from; walk->pc < program->size; walk->pc += insn.length, walk->fuel--)
        if (!isa_block_decode(program->code + walk->pc, program->size - walk->pc, &insn, &role) &&
            role == ISA_ROLE_START)
            return true;
    return false;
}

static bool refuse_instruction(struct walk *walk, enum isa_rule rule, const struct isa_insn *insn)
{
    walk_break_here(walk, rule, insn);
    return recover(walk, walk->pc + insn->length);
}

static bool arrive(struct walk *walk, uint64_t offset)
{
    if (offset == walk->program->size)
        return finish(walk);
    flow_arrive(&walk->flow, offset, &walk->facts);
    walk->owns_bank = false;
    return false;
}

/* Whether the path can be followed to a target. `source` is the instruction to blame if not. */
static bool can_reach(struct walk *walk, struct scalar target, uint64_t source)
{
    if (target.kind == SCALAR_OFFSET && target.value == walk->program->size)
        return true;
    if (target.kind != SCALAR_UNKNOWN && target.value % 2)
        return refuse(walk, ISA_RULE_ODD_TARGET, source);
    if (target.kind != SCALAR_OFFSET)
        return finish(walk);
    return target.value < walk->program->size || refuse(walk, ISA_RULE_PC_OUTSIDE_CODE, source);
}

static bool jump(struct walk *walk, struct scalar target, uint64_t source)
{
    return can_reach(walk, target, source) && arrive(walk, target.value);
}

/* The host may change any GPR before it resumes a trap. */
static void call_host(struct walk *walk)
{
    facts_forget_gprs(&walk->facts);
}

static bool commit(struct walk *walk, enum isa_role terminator, uint64_t next)
{
    struct facts *facts = &walk->facts;
    struct scalar target = facts->scalar[FACT_TARGET];
    bool hands_over = terminator == ISA_ROLE_START && walk->block.kind <= ISA_BLOCK_FP;

    if (walk->block.kind >= ISA_BLOCK_TEPL)
        walk_tile_block(walk);
    if (walk->block.transfer == ISA_TRANSFER_COND && !(walk->block.flags & ISA_BLOCK_CONDITION_SET))
        walk_warn(walk, walk->block.address, "this COND block has no SETC, so it never branches");
    if (walk->block.attributes & ISA_ATTR_TRAP)
        call_host(walk);
    walk->block.flags = 0;
    if (!walk->taken.kind && (walk->launch & (walk->launch - 1)))
        facts->in_step = false;
    if (!walk->taken.kind || walk->taken.value) {
        uint8_t alive = facts->alive;

        facts->handover = hands_over && target.value == next;
        jump(walk, target, walk->block.address);
        facts->alive = alive;
        if (walk->taken.kind)
            return false;
    }
    facts->handover = hands_over;
    walk->pc = next;
    /* What follows a loop waits until the loop's facts have settled. */
    if (!walk->taken.kind && target.kind == SCALAR_OFFSET && target.value < next)
        return arrive(walk, next);
    return true;
}

/* A function that keeps ra in memory is lost from view, but what follows its call is worth a look.
 */
static void look_past_call(struct walk *walk)
{
    struct facts nothing = {0};

    facts_forget(&nothing);
    if (walk->header.return_address < walk->program->size)
        flow_arrive(&walk->flow, walk->header.return_address, &nothing);
}

static enum isa_rule link_transfer(struct walk *walk)
{
    enum isa_transfer transfer = walk->header.transfer;
    struct scalar *target = &walk->facts.scalar[FACT_TARGET];

    if (transfer == ISA_TRANSFER_RET)
        *target = walk->facts.scalar[ISA_REG_RA];
    else if (transfer != ISA_TRANSFER_IND && transfer != ISA_TRANSFER_ICALL)
        *target = scalar_offset(walk->header.target);
    else if (!walk->facts.handover)
        return ISA_RULE_NO_INDIRECT_TARGET;
    if (transfer == ISA_TRANSFER_CALL || transfer == ISA_TRANSFER_ICALL) {
        walk->facts.scalar[ISA_REG_RA] = scalar_offset(walk->header.return_address);
        look_past_call(walk);
    }
    return target->kind && target->value % 2 ? ISA_RULE_ODD_TARGET : ISA_OK;
}

static bool open_block(struct walk *walk, const struct isa_insn *insn)
{
    const struct isa_header *header = &walk->header;

    isa_header_open(&walk->header, insn, walk->pc);
    walk->block = (struct isa_block_state){.address = walk->pc,
                                           .kind = header->kind,
                                           .transfer = header->transfer,
                                           .flags = ISA_BLOCK_OPEN};
    walk->taken = scalar_number(header->transfer != ISA_TRANSFER_FALL &&
                                header->transfer != ISA_TRANSFER_COND);
    walk->in_header = true;
    walk->jumps = 0;

    enum isa_rule rule = link_transfer(walk);

    if (rule)
        return refuse_instruction(walk, rule, insn);
    walk->pc += insn->length;
    return true;
}

static bool end_header(struct walk *walk)
{
    const struct isa_header *header = &walk->header;
    enum isa_rule rule = isa_header_finish(header);

    walk->in_header = false;
    walk->block.attributes = header->attributes;
    for (unsigned lb = 0; lb < ISA_LBS; lb++)
        walk->lb[lb] = walk->facts.scalar[header->dim[lb].gpr];
    if (!rule)
        return true;

    struct isa_cause cause = {0};

    isa_explain_header(&cause, rule, header);
    if (cause.text[0] || !header->operation)
        walk_break(walk, ISA_ALL_PES, rule, walk->block.address, "%s",
                   isa_cause_text(&cause, rule));
    else
        walk_break(walk, ISA_ALL_PES, rule, walk->block.address, "%s; it is a %s",
                   isa_rule_info(rule)->text, header->operation->name);
    return false;
}

static bool add_command(struct walk *walk, const struct isa_insn *insn, enum isa_role role)
{
    enum isa_rule rule = role == ISA_ROLE_NOTHING ? ISA_OK : ISA_RULE_OUTSIDE_HEADER;

    if (walk->in_header)
        rule = isa_header_add(&walk->header, insn);
    if (rule)
        return refuse_instruction(walk, rule, insn);
    walk->pc += insn->length;
    return true;
}

static enum isa_rule check_body(const struct walk *walk, const struct isa_insn *insn)
{
    unsigned held = isa_scalar_queue_entries(walk->facts.t_count, walk->facts.u_count);

    if (walk->block.flags & ISA_BLOCK_TERMINAL)
        return ISA_RULE_AFTER_SERVICE;
    return isa_scalar_placement(insn, &walk->block)
               ?: isa_scalar_queue_sources(insn) & ~held ? ISA_RULE_EMPTY_SCALAR_QUEUE
                                                         : isa_scalar_check(insn);
}

static bool may_exit(const struct walk *walk, const struct isa_insn *insn)
{
    struct scalar service = walk->facts.scalar[ISA_GPR_X1];

    return isa_field(insn, ISA_F_IMM) == ISA_EXIT_REQUEST &&
           (service.kind != SCALAR_NUMBER || service.value == ISA_EXIT_SERVICE);
}

/* J and JR stay within their block. */
static bool jump_in_body(struct walk *walk, struct scalar target)
{
    if (!is_open(walk))
        return jump(walk, target, walk->pc);
    if (++walk->jumps > JUMPS_MAX)
        return finish(walk);
    if (!can_reach(walk, target, walk->pc))
        return false;
    walk->pc = target.value;
    return true;
}

static bool run_body(struct walk *walk, const struct isa_insn *insn)
{
    const struct isa_form *form = isa_form_of(insn);
    enum isa_rule rule = check_body(walk, insn);

    if (rule)
        return refuse_instruction(walk, rule, insn);

    struct scalar result = walk_compute(walk, insn);

    walk->block.flags |= isa_scalar_block_flags(insn);
    if (form->action == ISA_DO_JUMP || form->action == ISA_DO_JUMP_REGISTER)
        return jump_in_body(walk, result);
    if (form->action == ISA_DO_SERVICE_REQUEST && may_exit(walk, insn))
        return finish(walk);
    if (form->action == ISA_DO_SERVICE_REQUEST || form->action == ISA_DO_BREAKPOINT)
        call_host(walk);
    else if (form->action == ISA_DO_SET_TARGET)
        walk->facts.scalar[FACT_TARGET] = result;
    else if (form->flags & ISA_FLAG_CONDITION)
        walk->taken = result;
    walk->pc += insn->length;
    return true;
}

static enum isa_rule check_copy(const struct facts *facts, const struct isa_insn *insn)
{
    struct scalar to = facts->scalar[isa_field(insn, ISA_F_SRC0)];
    struct scalar from = facts->scalar[isa_field(insn, ISA_F_SRC1)];
    struct scalar length = facts->scalar[isa_field(insn, ISA_F_SRC2)];

    if (length.kind != SCALAR_NUMBER)
        return ISA_OK;
    if (insn->form == ISA_FORM_MSET)
        return length.value > ISA_MSET_MAX ? ISA_RULE_SET_TOO_LONG : ISA_OK;
    if (to.kind != SCALAR_NUMBER || from.kind != SCALAR_NUMBER)
        return ISA_OK;
    return isa_copy_check(to.value, from.value, length.value);
}

static bool run_template(struct walk *walk, const struct isa_insn *insn)
{
    struct facts *facts = &walk->facts;
    enum isa_action action = isa_form_of(insn)->action;
    bool is_frame = isa_class_of(insn) == ISA_CLASS_FRAME;
    enum isa_rule rule = is_frame ? isa_scalar_check(insn) : check_copy(facts, insn);
    struct scalar ra = facts->scalar[ISA_REG_RA];

    if (rule)
        return refuse_instruction(walk, rule, insn);
    facts->handover = false;
    if (is_frame)
        facts->scalar[ISA_REG_SP] = (struct scalar){SCALAR_UNKNOWN};
    if (is_frame && action != ISA_DO_FRAME_ENTRY)
        for (unsigned i = 0; i < isa_frame_count(insn); i++)
            facts->scalar[isa_frame_register(isa_field(insn, ISA_F_FIRST_REG), i)] =
                (struct scalar){SCALAR_UNKNOWN};
    if (action == ISA_DO_FRAME_RETURN_RA)
        return jump(walk, ra, walk->pc);
    if (action == ISA_DO_FRAME_RETURN_STACK)
        return finish(walk);
    walk->pc += insn->length;
    return true;
}

static bool reach_end(struct walk *walk)
{
    if (walk->in_header && !end_header(walk))
        return false;
    return is_open(walk) ? refuse(walk, ISA_RULE_OPEN_AT_END, walk->block.address) : finish(walk);
}

static bool step(struct walk *walk)
{
    const struct pto_program *program = walk->program;
    struct isa_insn insn;
    enum isa_role role;

    if (walk->pc == program->size)
        return reach_end(walk);

    enum isa_rule rule =
        isa_block_decode(program->code + walk->pc, program->size - walk->pc, &insn, &role);

    if (rule)
        return refuse_instruction(walk, rule, &insn);
    if (role == ISA_ROLE_HEADER || role == ISA_ROLE_NOTHING)
        return add_command(walk, &insn, role);
    if (walk->in_header && !end_header(walk))
        return recover(walk, walk->pc);
    if (role == ISA_ROLE_BODY)
        return run_body(walk, &insn);
    if (is_open(walk))
        return commit(walk, role, walk->pc + (role == ISA_ROLE_STOP ? insn.length : 0));
    if (role == ISA_ROLE_STOP)
        return refuse_instruction(walk, ISA_RULE_STOP_OUTSIDE_BLOCK, &insn);
    return role == ISA_ROLE_START ? open_block(walk, &insn) : run_template(walk, &insn);
}

static void walk_path(struct walk *walk)
{
    walk->block.flags = 0;
    walk->in_header = walk->owns_bank = false;
    while (walk->fuel-- > 0 && step(walk)) {
        if (!is_open(walk) && flow_has_junction(&walk->flow, walk->pc)) {
            arrive(walk, walk->pc);
            return;
        }
    }
}

static void begin(struct walk *walk, bool fresh_shared)
{
    struct facts *facts = &walk->facts;

    *facts = (struct facts){.alive = walk->launch, .in_step = true};
    facts_forget_gprs(facts);
    facts->bank = fresh_shared ? store_copy_bank(&walk->flow.store, NULL) : NULL;
    for (unsigned i = 0; facts->bank && i < ISA_SHARED_REGISTERS; i++)
        facts->bank->reg[i].kind = SHARED_UNTOUCHED;
    walk->fuel = FUEL_LEAST + FUEL_PER_BYTE * (int64_t)walk->program->size;
    jump(walk, scalar_offset(walk->program->entry), walk->program->entry);
}

int walk_program(struct walk *walk, bool fresh_shared)
{
    if (!flow_init(&walk->flow, walk->program->size))
        return pto_fail_memory();
    begin(walk, fresh_shared);
    while (walk->fuel > 0 && flow_next(&walk->flow, &walk->pc, &walk->facts))
        walk_path(walk);

    bool out_of_memory = walk->flow.out_of_memory;

    flow_fini(&walk->flow);
    if (out_of_memory)
        return pto_fail_memory();
    return walk->fuel > 0 ? walk->stopped & ~walk->finished : 0;
}
