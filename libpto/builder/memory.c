/* SPDX-License-Identifier: MIT */
/* Scalar loads, stores and atomic operations. */
#include "libpto/builder/builder.h"

/* Each takes an offset in bytes. By the size's power of two, and then by signedness. */
static const enum isa_form_id loads[4][2] = {
    {ISA_FORM_HL_LBUI, ISA_FORM_HL_LBI},
    {ISA_FORM_HL_LHUI_U, ISA_FORM_HL_LHI_U},
    {ISA_FORM_HL_LWUI_U, ISA_FORM_HL_LWI_U},
    {ISA_FORM_HL_LDI_U, ISA_FORM_HL_LDI_U},
};
static const enum isa_form_id stores[4] = {ISA_FORM_HL_SBI, ISA_FORM_HL_SHI_U, ISA_FORM_HL_SWI_U,
                                           ISA_FORM_HL_SDI_U};

/* For U32, S32, U64 and S64. */
static const enum isa_form_id atomics[][4] = {
    [PTO_ATOMIC_ADD] = {ISA_FORM_LW_ADD, ISA_FORM_LW_ADD, ISA_FORM_LD_ADD, ISA_FORM_LD_ADD},
    [PTO_ATOMIC_AND] = {ISA_FORM_LW_AND, ISA_FORM_LW_AND, ISA_FORM_LD_AND, ISA_FORM_LD_AND},
    [PTO_ATOMIC_OR] = {ISA_FORM_LW_OR, ISA_FORM_LW_OR, ISA_FORM_LD_OR, ISA_FORM_LD_OR},
    [PTO_ATOMIC_XOR] = {ISA_FORM_LW_XOR, ISA_FORM_LW_XOR, ISA_FORM_LD_XOR, ISA_FORM_LD_XOR},
    [PTO_ATOMIC_MIN] = {ISA_FORM_LW_UMIN, ISA_FORM_LW_SMIN, ISA_FORM_LD_UMIN, ISA_FORM_LD_SMIN},
    [PTO_ATOMIC_MAX] = {ISA_FORM_LW_UMAX, ISA_FORM_LW_SMAX, ISA_FORM_LD_UMAX, ISA_FORM_LD_SMAX},
    [PTO_ATOMIC_SWAP] = {ISA_FORM_SWAPW, ISA_FORM_SWAPW, ISA_FORM_SWAPD, ISA_FORM_SWAPD},
};

/* The power of two that is the type's size in bytes, or -1 after failing the builder. */
static int size_order(struct pto_builder *b, enum isa_dtype dtype, const char *call)
{
    if (isa_dtype_bits(dtype) >= 8)
        return __builtin_ctz(isa_dtype_bits(dtype) / 8);
    builder_fail(b, -EINVAL, "%s takes a type of 8 to 64 bits, not %s", call,
                 isa_dtype_name(dtype) ?: "a code that is no type");
    return -1;
}

/* The same address, with an offset that fits the form. */
static pto_scalar reachable(struct pto_builder *b, enum isa_form_id form, pto_scalar address)
{
    if (isa_slot_takes(isa_form_slot(form, ISA_F_IMM), address.offset) &&
        builder_may_read(b, address.gpr))
        return address;
    return pto_reg(builder_load_scalar(b, address, PTO_GPR_X0));
}

void pto_scalar_load(struct pto_builder *b, enum pto_gpr gpr, enum pto_dtype dtype,
                     pto_scalar address)
{
    int order = size_order(b, (enum isa_dtype)dtype, "pto_scalar_load()");

    if (order < 0 || !builder_claim(b, gpr))
        return;

    enum isa_form_id form = loads[order][isa_dtype_is_signed((enum isa_dtype)dtype)];

    address = reachable(b, form, address);
    builder_put_scalar(
        b, form, FIELDS({ISA_F_DST, gpr}, {ISA_F_SRC_L, address.gpr}, {ISA_F_IMM, address.offset}));
}

void pto_scalar_store(struct pto_builder *b, enum pto_dtype dtype, pto_scalar value,
                      pto_scalar address)
{
    int order = size_order(b, (enum isa_dtype)dtype, "pto_scalar_store()");

    if (order < 0)
        return;
    value = builder_typed(b, value, (enum isa_dtype)dtype, false, "pto_scalar_store()");
    address = reachable(b, stores[order], address);

    enum pto_gpr held = builder_load_scalar(b, value, PTO_GPR_X2);

    builder_put_scalar(
        b, stores[order],
        FIELDS({ISA_F_SRC_D, held}, {ISA_F_SRC_R, address.gpr}, {ISA_F_IMM, address.offset}));
}

/* `operands` are the value, or the expected one and its replacement. */
static void put_atomic(struct pto_builder *b, const enum isa_form_id forms[4], enum pto_gpr gpr,
                       enum isa_dtype dtype, pto_scalar address, const pto_scalar *operands,
                       unsigned count)
{
    static const enum isa_field operand_field[] = {ISA_F_SRC_R, ISA_F_SRC_D};
    const char *call = count == 1 ? "pto_atomic()" : "pto_atomic_cas()";
    struct isa_field_value fields[6] = {{ISA_F_AQ, 1}, {ISA_F_RL, 1}, {ISA_F_DST, gpr}};

    if (!isa_dtype_is_integer(dtype) || isa_dtype_bits(dtype) < 32)
        builder_fail(b, -EINVAL, "%s takes an integer type of 32 or 64 bits, not %s", call,
                     isa_dtype_name(dtype) ?: "a code that is no type");
    if (b->error || !builder_claim(b, gpr))
        return;
    fields[3] = (struct isa_field_value){ISA_F_SRC_L, builder_load_scalar(b, address, PTO_GPR_X0)};
    for (unsigned i = 0; i < count; i++) {
        pto_scalar operand = builder_typed(b, operands[i], dtype, false, call);

        fields[4 + i] = (struct isa_field_value){operand_field[i],
                                                 builder_load_scalar(b, operand, PTO_GPR_X2 + i)};
    }
    builder_put_scalar(b, forms[2 * (isa_dtype_bits(dtype) == 64) + isa_dtype_is_signed(dtype)],
                       fields, 4 + count);
    /* The ISA sign-extends every word that it gives back. */
    if (dtype == ISA_U32 && gpr != PTO_GPR_ZERO)
        builder_put_scalar(b, ISA_FORM_BXU,
                           FIELDS({ISA_F_DST, gpr}, {ISA_F_SRC_L, gpr}, {ISA_F_BIT_COUNT, 32 - 1}));
}

void pto_atomic(struct pto_builder *b, enum pto_atomic_op op, enum pto_gpr gpr,
                enum pto_dtype dtype, pto_scalar address, pto_scalar value)
{
    if ((unsigned)op > PTO_ATOMIC_SWAP)
        builder_fail(b, -EINVAL, "pto_atomic() has no operation %d", (int)op);
    else
        put_atomic(b, atomics[op], gpr, (enum isa_dtype)dtype, address, &value, 1);
}

void pto_atomic_cas(struct pto_builder *b, enum pto_gpr gpr, enum pto_dtype dtype,
                    pto_scalar address, pto_scalar expected, pto_scalar replacement)
{
    static const enum isa_form_id forms[] = {ISA_FORM_CASW, ISA_FORM_CASW, ISA_FORM_CASD,
                                             ISA_FORM_CASD};

    put_atomic(b, forms, gpr, (enum isa_dtype)dtype, address,
               (const pto_scalar[]){expected, replacement}, 2);
}
