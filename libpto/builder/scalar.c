/* SPDX-License-Identifier: MIT */
/* The upper layer's scalar arithmetic. Instructions in a row share one STD block. */
#include "libpto/builder/builder.h"

#define IMMEDIATE_LIMIT (1 << 24) /* of HL.ADDI and HL.SUBI */
#define THREAD_ID       0x26

static void put(struct pto_builder *b, enum isa_form_id form, const struct isa_field_value *fields,
                size_t count)
{
    if (b->open != OPEN_SCALAR)
        builder_put(b, ISA_FORM_C_BSTART_STD, FIELDS({ISA_F_TRANSFER, ISA_BR_FALL}));
    b->open = OPEN_SCALAR;
    builder_put(b, form, fields, count);
}

static void put_immediate(struct pto_builder *b, enum isa_form_id form, unsigned destination,
                          unsigned source, int64_t immediate)
{
    put(b, form, FIELDS({ISA_F_DST, destination}, {ISA_F_SRC_L, source}, {ISA_F_IMM, immediate}));
}

static void put_binary(struct pto_builder *b, enum isa_form_id form, unsigned destination,
                       unsigned left, unsigned right)
{
    put(b, form, FIELDS({ISA_F_DST, destination}, {ISA_F_SRC_L, left}, {ISA_F_SRC_R, right}));
}

/* Uses the scalar queue T for the halves of a wide constant. */
static void put_constant(struct pto_builder *b, unsigned destination, int64_t value)
{
    if (value == (int32_t)value || value == (uint32_t)value) {
        put(b, value < 0 ? ISA_FORM_HL_LIS : ISA_FORM_HL_LIU,
            FIELDS({ISA_F_DST, destination}, {ISA_F_IMM, value}));
        return;
    }
    put(b, ISA_FORM_HL_LIU, FIELDS({ISA_F_DST, ISA_REG_PUSH_T}, {ISA_F_IMM, (uint32_t)value}));
    put(b, ISA_FORM_HL_LIS, FIELDS({ISA_F_DST, ISA_REG_PUSH_T}, {ISA_F_IMM, value >> 32}));
    put_immediate(b, ISA_FORM_SLLI, ISA_REG_PUSH_T, ISA_REG_T1, 32);
    put_binary(b, ISA_FORM_ADD, destination, ISA_REG_T1, ISA_REG_T1 + 2);
}

static bool is_gpr(struct pto_builder *b, enum pto_gpr gpr)
{
    return (unsigned)gpr < PTO_GPRS ||
           builder_fail(b, -EINVAL, "%d is not a GPR: the selectors are 0 to 23", (int)gpr);
}

void builder_set(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x)
{
    if (!is_gpr(b, x.gpr) || (x.gpr == gpr && !x.offset))
        return;
    if (x.offset >= 0 && x.offset < IMMEDIATE_LIMIT) {
        put_immediate(b, ISA_FORM_HL_ADDI, gpr, x.gpr, x.offset);
    } else if (x.offset < 0 && x.offset > -IMMEDIATE_LIMIT) {
        put_immediate(b, ISA_FORM_HL_SUBI, gpr, x.gpr, -x.offset);
    } else if (x.gpr == PTO_GPR_ZERO) {
        put_constant(b, gpr, x.offset);
    } else {
        put_constant(b, ISA_REG_PUSH_T, x.offset);
        put_binary(b, ISA_FORM_ADD, gpr, x.gpr, ISA_REG_T1);
    }
}

static bool is_callers(struct pto_builder *b, enum pto_gpr gpr)
{
    return is_gpr(b, gpr) &&
           (gpr < PTO_GPR_X0 || builder_fail(b, -EINVAL, "%s is the builder's own, as are x0 to x3",
                                             isa_register_name(gpr)));
}

enum pto_gpr builder_load_scalar(struct pto_builder *b, pto_scalar x, enum pto_gpr scratch)
{
    if (!is_callers(b, x.gpr))
        return PTO_GPR_ZERO;
    if (!x.offset)
        return x.gpr;
    builder_set(b, scratch, x);
    return scratch;
}

static bool may_write(struct pto_builder *b, enum pto_gpr gpr)
{
    if (gpr <= PTO_GPR_S8 && gpr > builder_loop_counter(b->depth))
        return builder_fail(b, -EINVAL, "%s is the counter of an open loop",
                            isa_register_name(gpr));
    return is_callers(b, gpr);
}

void pto_set(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x)
{
    if (may_write(b, gpr) && is_callers(b, x.gpr))
        builder_set(b, gpr, x);
}

static void combine(struct pto_builder *b, enum isa_form_id form, enum pto_gpr gpr, pto_scalar x,
                    pto_scalar y)
{
    enum pto_gpr left = builder_load_scalar(b, x, PTO_GPR_X0);
    enum pto_gpr right = builder_load_scalar(b, y, PTO_GPR_X2);

    if (may_write(b, gpr))
        put_binary(b, form, gpr, left, right);
}

void pto_add(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x, pto_scalar y)
{
    if (y.gpr == PTO_GPR_ZERO)
        pto_set(b, gpr, pto_reg_plus(x.gpr, (int64_t)((uint64_t)x.offset + y.offset)));
    else
        combine(b, ISA_FORM_ADD, gpr, x, y);
}

void pto_mul(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x, pto_scalar y)
{
    combine(b, ISA_FORM_MUL, gpr, x, y);
}

void pto_thread_id(struct pto_builder *b, enum pto_gpr gpr)
{
    if (!may_write(b, gpr))
        return;
    builder_put(b, ISA_FORM_C_BSTART_SYS, NULL, 0);
    builder_put(b, ISA_FORM_SSRGET, FIELDS({ISA_F_SYSREG, THREAD_ID}, {ISA_F_DST, gpr}));
    b->open = OPEN_OTHER;
}
