/* SPDX-License-Identifier: MIT */
/* The upper layer's scalar arithmetic. Instructions in a row share one STD block. */
#include "libpto/builder/builder.h"

#define IMMEDIATE_LIMIT (1 << 24) /* of HL.ADDI and HL.SUBI */
#define THREAD_ID       0x26

void builder_put_scalar(struct pto_builder *b, enum isa_form_id form,
                        const struct isa_field_value *fields, size_t count)
{
    if (b->open != OPEN_SCALAR && !b->in_block)
        builder_put(b, ISA_FORM_C_BSTART_STD, FIELDS({ISA_F_TRANSFER, ISA_BR_FALL}));
    b->open = OPEN_SCALAR;
    builder_put(b, form, fields, count);
}

static void put_immediate(struct pto_builder *b, enum isa_form_id form, unsigned destination,
                          unsigned source, int64_t immediate)
{
    builder_put_scalar(
        b, form, FIELDS({ISA_F_DST, destination}, {ISA_F_SRC_L, source}, {ISA_F_IMM, immediate}));
}

static void put_registers(struct pto_builder *b, enum isa_form_id form, unsigned destination,
                          unsigned left, unsigned right)
{
    builder_put_scalar(b, form,
                       FIELDS({ISA_F_DST, destination}, {ISA_F_SRC_L, left}, {ISA_F_SRC_R, right}));
}

/* Uses the scalar queue T for the halves of a wide constant. */
static void put_constant(struct pto_builder *b, unsigned destination, int64_t value)
{
    if (value == (int32_t)value || value == (uint32_t)value) {
        builder_put_scalar(b, value < 0 ? ISA_FORM_HL_LIS : ISA_FORM_HL_LIU,
                           FIELDS({ISA_F_DST, destination}, {ISA_F_IMM, value}));
        return;
    }
    builder_put_scalar(b, ISA_FORM_HL_LIU,
                       FIELDS({ISA_F_DST, ISA_REG_PUSH_T}, {ISA_F_IMM, (uint32_t)value}));
    builder_put_scalar(b, ISA_FORM_HL_LIS,
                       FIELDS({ISA_F_DST, ISA_REG_PUSH_T}, {ISA_F_IMM, value >> 32}));
    put_immediate(b, ISA_FORM_SLLI, ISA_REG_PUSH_T, ISA_REG_T1, 32);
    put_registers(b, ISA_FORM_ADD, destination, ISA_REG_T1, ISA_REG_T1 + 2);
}

static bool is_gpr(struct pto_builder *b, enum pto_gpr gpr)
{
    return (unsigned)gpr < PTO_GPRS ||
           builder_fail(b, -EINVAL, "%d is not a GPR: the selectors are 0 to 23", (int)gpr);
}

static void set(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x)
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
        put_registers(b, ISA_FORM_ADD, gpr, x.gpr, ISA_REG_T1);
    }
}

bool builder_may_read(struct pto_builder *b, enum pto_gpr gpr)
{
    return is_gpr(b, gpr) &&
           (gpr < PTO_GPR_X0 || builder_fail(b, -EINVAL, "%s is the builder's own, as are x0 to x3",
                                             isa_register_name(gpr)));
}

enum pto_gpr builder_load_scalar(struct pto_builder *b, pto_scalar x, enum pto_gpr scratch)
{
    x = builder_bits(x);
    if (!builder_may_read(b, x.gpr))
        return PTO_GPR_ZERO;
    if (!x.offset)
        return x.gpr;
    set(b, scratch, x);
    return scratch;
}

bool builder_claim(struct pto_builder *b, enum pto_gpr gpr)
{
    if (gpr <= PTO_GPR_S8 && gpr > builder_loop_counter(b->counters))
        return builder_fail(b, -EINVAL, "%s is the counter of an open loop",
                            isa_register_name(gpr));
    builder_note_write(b, gpr);
    return builder_may_read(b, gpr);
}

void pto_set(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x)
{
    x = builder_bits(x);
    if (builder_claim(b, gpr) && builder_may_read(b, x.gpr))
        set(b, gpr, x);
}

void builder_put_binary(struct pto_builder *b, struct binary_forms forms, pto_scalar x,
                        pto_scalar y, const struct isa_field_value *more, size_t more_count)
{
    struct isa_field_value fields[4] = {{ISA_F_SRC_L, builder_load_scalar(b, x, PTO_GPR_X0)}};
    bool immediate = forms.immediate && y.gpr == PTO_GPR_ZERO &&
                     isa_slot_takes(isa_form_slot(forms.immediate, ISA_F_IMM), y.offset);

    if (immediate)
        fields[1] = (struct isa_field_value){ISA_F_IMM, y.offset};
    else
        fields[1] = (struct isa_field_value){ISA_F_SRC_R, builder_load_scalar(b, y, PTO_GPR_X2)};
    for (size_t i = 0; i < more_count; i++)
        fields[2 + i] = more[i];
    builder_put_scalar(b, immediate ? forms.immediate : forms.registers, fields, 2 + more_count);
}

void builder_put_floats(struct pto_builder *b, enum isa_form_id form, enum pto_dtype dtype,
                        enum pto_gpr gpr, pto_scalar x, pto_scalar y, const char *call)
{
    if (dtype != PTO_FP32 && dtype != PTO_FP64)
        builder_fail(b, -EINVAL, "%s takes FP32 or FP64, not %s", call,
                     pto_dtype_name(dtype) ?: "a code that is no type");
    else if (builder_claim(b, gpr))
        builder_put_binary(b, (struct binary_forms){form},
                           builder_typed(b, x, (enum isa_dtype)dtype, false, call),
                           builder_typed(b, y, (enum isa_dtype)dtype, false, call),
                           FIELDS({ISA_F_DST, gpr}, {ISA_F_SRC_TYPE, dtype == PTO_FP32}));
}

/* From PTO_ALU_FADD on. */
static const enum isa_form_id float_forms[] = {ISA_FORM_FADD, ISA_FORM_FSUB, ISA_FORM_FMUL,
                                               ISA_FORM_FDIV, ISA_FORM_FMIN, ISA_FORM_FMAX};

void pto_float_alu(struct pto_builder *b, enum pto_alu_op op, enum pto_gpr gpr,
                   enum pto_dtype dtype, pto_scalar x, pto_scalar y)
{
    if (op < PTO_ALU_FADD || op > PTO_ALU_FMAX)
        builder_fail(b, -EINVAL, "pto_float_alu() has no operation %d", (int)op);
    else
        builder_put_floats(b, float_forms[op - PTO_ALU_FADD], dtype, gpr, x, y, "pto_float_alu()");
}

void pto_alu(struct pto_builder *b, enum pto_alu_op op, enum pto_gpr gpr, pto_scalar x,
             pto_scalar y)
{
    static const struct binary_forms forms[] = {
        [PTO_ALU_ADD] = {ISA_FORM_ADD, ISA_FORM_HL_ADDI},
        [PTO_ALU_SUB] = {ISA_FORM_SUB, ISA_FORM_HL_SUBI},
        [PTO_ALU_MUL] = {ISA_FORM_MUL},
        [PTO_ALU_DIV] = {ISA_FORM_DIV},
        [PTO_ALU_DIVU] = {ISA_FORM_DIVU},
        [PTO_ALU_REM] = {ISA_FORM_REM},
        [PTO_ALU_REMU] = {ISA_FORM_REMU},
        [PTO_ALU_MIN] = {ISA_FORM_MIN},
        [PTO_ALU_MINU] = {ISA_FORM_MINU},
        [PTO_ALU_MAX] = {ISA_FORM_MAX},
        [PTO_ALU_MAXU] = {ISA_FORM_MAXU},
        [PTO_ALU_AND] = {ISA_FORM_AND, ISA_FORM_HL_ANDI},
        [PTO_ALU_OR] = {ISA_FORM_OR, ISA_FORM_HL_ORI},
        [PTO_ALU_XOR] = {ISA_FORM_XOR, ISA_FORM_HL_XORI},
        [PTO_ALU_SHL] = {ISA_FORM_SLL, ISA_FORM_SLLI},
        [PTO_ALU_SHR] = {ISA_FORM_SRA, ISA_FORM_SRAI},
        [PTO_ALU_SHRU] = {ISA_FORM_SRL, ISA_FORM_SRLI},
    };

    if ((unsigned)op > PTO_ALU_FMAX)
        builder_fail(b, -EINVAL, "pto_alu() has no operation %d", (int)op);
    else if (op >= PTO_ALU_FADD)
        builder_put_floats(b, float_forms[op - PTO_ALU_FADD], PTO_FP32, gpr, x, y, "pto_alu()");
    else if (builder_claim(b, gpr))
        builder_put_binary(b, forms[op], x, y, FIELDS({ISA_F_DST, gpr}));
}

void pto_add(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x, pto_scalar y)
{
    if (y.gpr == PTO_GPR_ZERO)
        pto_set(b, gpr, pto_reg_plus(x.gpr, (int64_t)((uint64_t)x.offset + y.offset)));
    else
        pto_alu(b, PTO_ALU_ADD, gpr, x, y);
}

void pto_mul(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x, pto_scalar y)
{
    pto_alu(b, PTO_ALU_MUL, gpr, x, y);
}

static void put_ternary(struct pto_builder *b, enum isa_form_id form, enum pto_gpr gpr,
                        pto_scalar x, pto_scalar y, pto_scalar third)
{
    enum pto_gpr held = builder_load_scalar(b, third, PTO_GPR_X3);

    if (builder_claim(b, gpr))
        builder_put_binary(b, (struct binary_forms){form}, x, y,
                           FIELDS({ISA_F_DST, gpr}, {ISA_F_SRC_D, held}));
}

void pto_madd(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x, pto_scalar y, pto_scalar z)
{
    put_ternary(b, ISA_FORM_MADD, gpr, x, y, z);
}

void pto_scalar_select(struct pto_builder *b, enum pto_gpr gpr, pto_scalar condition, pto_scalar x,
                       pto_scalar y)
{
    put_ternary(b, ISA_FORM_CSEL, gpr, x, y, condition);
}

/* ISA_FORM_COUNT where the ISA has no such conversion. A GPR would hold TF32 in other bits. */
static enum isa_form_id conversion(enum isa_dtype to, enum isa_dtype from)
{
    bool from_float = from == ISA_FP32 || from == ISA_FP64;

    if (isa_dtype_is_integer(to))
        return from_float && !isa_dtype_is_packed(to) ? ISA_FORM_FCVTZ : ISA_FORM_COUNT;
    if (!isa_dtype_is_float(to) || to == ISA_TF32)
        return ISA_FORM_COUNT;
    if (isa_dtype_is_integer(from) && isa_dtype_bits(from) >= 32)
        return isa_dtype_is_signed(from) ? ISA_FORM_SCVTF : ISA_FORM_UCVTF;
    return from_float ? ISA_FORM_FCVT : ISA_FORM_COUNT;
}

void pto_scalar_convert(struct pto_builder *b, enum pto_gpr gpr, enum pto_dtype to, pto_scalar x,
                        enum pto_dtype from)
{
    enum isa_dtype result = (enum isa_dtype)to, source = (enum isa_dtype)from;
    enum isa_form_id form = conversion(result, source);
    /* DstType counts the unsigned types from the widest, and from 8 the signed ones. */
    unsigned code = form == ISA_FORM_FCVTZ ? result % 8 + 8 * isa_dtype_is_signed(result) : result;

    if (form == ISA_FORM_COUNT) {
        builder_fail(b, -EINVAL, "pto_scalar_convert() cannot give %s from %s",
                     isa_dtype_name(result) ?: "no type", isa_dtype_name(source) ?: "no type");
        return;
    }
    x = builder_typed(b, x, source, false, "pto_scalar_convert()");

    enum pto_gpr held = builder_load_scalar(b, x, PTO_GPR_X0);

    if (builder_claim(b, gpr))
        builder_put_scalar(b, form,
                           FIELDS({ISA_F_DST, gpr}, {ISA_F_SRC_L, held}, {ISA_F_DST_TYPE, code},
                                  {ISA_F_SRC_TYPE, isa_dtype_bits(source) == 32}));
}

void pto_thread_id(struct pto_builder *b, enum pto_gpr gpr)
{
    if (!builder_claim(b, gpr))
        return;
    builder_open_system_block(b);
    builder_put(b, ISA_FORM_SSRGET, FIELDS({ISA_F_SYSREG, THREAD_ID}, {ISA_F_DST, gpr}));
    b->open = OPEN_OTHER;
}
