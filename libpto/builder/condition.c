/* SPDX-License-Identifier: MIT */
/* Comparisons of scalars: as a value, as a branch and as an assertion. */
#include "libpto/builder/builder.h"

#define RELATION(name)                                                \
    {                                                                 \
        .value = {ISA_FORM_CMP_##name, ISA_FORM_HL_CMP_##name##I},    \
        .branch = {ISA_FORM_SETC_##name, ISA_FORM_HL_SETC_##name##I}, \
    }

/* The ISA has no GT and no LE, which swap their operands. */
static const struct {
    struct binary_forms value, branch;
} relations[] = {
    [PTO_EQ] = RELATION(EQ),   [PTO_NE] = RELATION(NE),   [PTO_LT] = RELATION(LT),
    [PTO_GT] = RELATION(LT),   [PTO_LE] = RELATION(GE),   [PTO_GE] = RELATION(GE),
    [PTO_LTU] = RELATION(LTU), [PTO_GTU] = RELATION(LTU), [PTO_LEU] = RELATION(GEU),
    [PTO_GEU] = RELATION(GEU),
};

static const enum pto_compare opposite[] = {
    [PTO_EQ] = PTO_NE,   [PTO_NE] = PTO_EQ,   [PTO_LT] = PTO_GE,   [PTO_GT] = PTO_LE,
    [PTO_LE] = PTO_GT,   [PTO_GE] = PTO_LT,   [PTO_LTU] = PTO_GEU, [PTO_GTU] = PTO_LEU,
    [PTO_LEU] = PTO_GTU, [PTO_GEU] = PTO_LTU,
};

/* Puts the operands in the order that the instruction of `how` takes. */
static bool prepare(struct pto_builder *b, struct condition *condition, bool holds)
{
    if ((unsigned)condition->how > PTO_GEU)
        return builder_fail(b, -EINVAL, "there is no comparison %d", (int)condition->how);

    enum pto_compare how = holds ? condition->how : opposite[condition->how];

    if (how == PTO_GT || how == PTO_LE || how == PTO_GTU || how == PTO_LEU)
        *condition = (struct condition){.x = condition->y, .y = condition->x};
    condition->how = how;
    return true;
}

static void put_comparison(struct pto_builder *b, enum pto_gpr gpr, struct condition condition)
{
    if (prepare(b, &condition, true))
        builder_put_binary(b, relations[condition.how].value, condition.x, condition.y,
                           FIELDS({ISA_F_DST, gpr}));
}

void pto_scalar_compare(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x, enum pto_compare how,
                        pto_scalar y)
{
    if (builder_claim(b, gpr))
        put_comparison(b, gpr, (struct condition){x, how, y});
}

void pto_float_compare(struct pto_builder *b, enum pto_gpr gpr, enum pto_dtype dtype, pto_scalar x,
                       enum pto_compare how, pto_scalar y)
{
    static const enum isa_form_id forms[] = {
        [PTO_EQ] = ISA_FORM_FEQ, [PTO_NE] = ISA_FORM_FEQ, [PTO_LT] = ISA_FORM_FLT,
        [PTO_GT] = ISA_FORM_FLT, [PTO_LE] = ISA_FORM_FGE, [PTO_GE] = ISA_FORM_FGE,
    };
    struct condition condition = {x, how, y};

    if ((unsigned)how > PTO_GE)
        builder_fail(b, -EINVAL, "pto_float_compare() has no comparison %d", (int)how);
    else if (prepare(b, &condition, true))
        builder_put_floats(b, forms[how], dtype, gpr, condition.x, condition.y,
                           "pto_float_compare()");
    /* The ISA's FNE is false for a NaN. */
    if (how == PTO_NE)
        pto_alu(b, PTO_ALU_XOR, gpr, pto_reg(gpr), pto_imm(1));
}

void pto_assert(struct pto_builder *b, pto_scalar x, enum pto_compare how, pto_scalar y)
{
    builder_open_system_block(b);
    put_comparison(b, PTO_GPR_X0, (struct condition){x, how, y});
    builder_put(b, ISA_FORM_ASSERT, FIELDS({ISA_F_SRC_L, PTO_GPR_X0}));
    b->open = OPEN_OTHER;
}

void builder_begin_branch(struct pto_builder *b, enum isa_form_id form, pto_label target)
{
    builder_add_step(b, STEP_BRANCH, target.id);
    builder_put(b, form, NULL, 0);
    b->open = OPEN_OTHER;
}

void builder_branch_if(struct pto_builder *b, struct condition condition, bool holds,
                       pto_label target)
{
    if (!prepare(b, &condition, holds))
        return;
    builder_begin_branch(b, ISA_FORM_BSTART_COND, target);
    b->open = OPEN_SCALAR;
    builder_put_binary(b, relations[condition.how].branch, condition.x, condition.y, NULL, 0);
    b->open = OPEN_OTHER;
}
