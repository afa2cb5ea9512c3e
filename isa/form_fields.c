// SPDX-License-Identifier: MIT
/* Moves field values out of and into an instruction's bits. */
#include "isa/form.h"

static uint64_t low_bits(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* Spreads a value over the slot's pieces. */
static uint64_t slot_bits(const struct isa_slot *slot, int64_t value)
{
    uint64_t rest = (uint64_t)value >> slot->zero_bits;
    uint64_t bits = 0;

    for (unsigned i = 0; i < ISA_MAX_PIECES && slot->pieces[i].width; i++) {
        bits |= (rest & low_bits(slot->pieces[i].width)) << slot->pieces[i].lsb;
        rest >>= slot->pieces[i].width;
    }
    return bits;
}

int64_t isa_slot_value(const struct isa_slot *slot, uint64_t bits)
{
    unsigned width = slot->zero_bits;
    uint64_t value = 0;

    if (!slot->pieces[0].width)
        return slot->preset;
    for (unsigned i = 0; i < ISA_MAX_PIECES && slot->pieces[i].width; i++) {
        value |= (bits >> slot->pieces[i].lsb & low_bits(slot->pieces[i].width)) << width;
        width += slot->pieces[i].width;
    }
    if (slot->is_signed && value > low_bits(width - 1))
        value |= ~low_bits(width);
    return (int64_t)value;
}

static bool is_assigned(const struct isa_slot *slot, int64_t value)
{
    return !slot->assigned || ((uint64_t)value < 64 && (slot->assigned >> value & 1));
}

bool isa_slot_takes(const struct isa_slot *slot, int64_t value)
{
    return isa_slot_value(slot, slot_bits(slot, value)) == value && is_assigned(slot, value);
}

void isa_slot_range(const struct isa_slot *slot, int64_t *min, int64_t *max)
{
    unsigned width = slot->zero_bits;

    for (unsigned i = 0; i < ISA_MAX_PIECES; i++)
        width += slot->pieces[i].width;
    if (!width) {
        *min = *max = slot->preset;
        return;
    }
    *max = (int64_t)(low_bits(width - slot->is_signed) & ~low_bits(slot->zero_bits));
    *min = slot->is_signed ? (int64_t)~low_bits(width - 1) : 0;
}

const struct isa_slot *isa_form_slot(enum isa_form_id form, enum isa_field field)
{
    for (const struct isa_slot *const *slot = isa_forms[form].format->slots; *slot; slot++)
        if ((*slot)->field == field)
            return *slot;
    return NULL;
}

uint64_t isa_form_mask(enum isa_form_id form)
{
    const struct isa_format *format = isa_forms[form].format;
    uint64_t mask = low_bits(8 * format->length);

    for (const struct isa_slot *const *slot = format->slots; *slot; slot++)
        mask &= ~slot_bits(*slot, -1);
    return mask;
}

int64_t isa_field(const struct isa_insn *insn, enum isa_field field)
{
    const struct isa_slot *slot = isa_form_slot(insn->form, field);

    return slot ? isa_slot_value(slot, insn->bits) : 0;
}

enum isa_field isa_reserved_field(const struct isa_insn *insn)
{
    for (const struct isa_slot *const *slot = isa_form_of(insn)->format->slots; *slot; slot++)
        if ((*slot)->assigned && !is_assigned(*slot, isa_slot_value(*slot, insn->bits)))
            return (*slot)->field;
    return ISA_F_COUNT;
}

static enum isa_encode_status set_field(struct isa_insn *insn, enum isa_field field, int64_t value)
{
    const struct isa_slot *slot = isa_form_slot(insn->form, field);

    if (!slot)
        return ISA_ENCODE_NO_FIELD;
    insn->bits = (insn->bits & ~slot_bits(slot, -1)) | slot_bits(slot, value);
    return isa_slot_value(slot, insn->bits) == value ? ISA_ENCODE_OK : ISA_ENCODE_RANGE;
}

enum isa_encode_status isa_encode(enum isa_form_id form, const struct isa_field_value *values,
                                  size_t count, struct isa_insn *insn, enum isa_field *refused)
{
    const struct isa_format *format = isa_forms[form].format;
    enum isa_encode_status status = ISA_ENCODE_OK;
    enum isa_field field = ISA_F_COUNT;

    *insn = (struct isa_insn){isa_forms[form].opcode, form, format->length};
    for (const struct isa_slot *const *slot = format->slots; *slot; slot++)
        if ((*slot)->preset)
            insn->bits |= slot_bits(*slot, (*slot)->preset);
    for (size_t i = 0; i < count && status == ISA_ENCODE_OK; i++) {
        field = values[i].field;
        status = set_field(insn, field, values[i].value);
    }
    if (status == ISA_ENCODE_OK) {
        field = isa_reserved_field(insn);
        if (field != ISA_F_COUNT)
            status = ISA_ENCODE_RESERVED;
    }
    if (refused)
        *refused = field;
    return status;
}

void isa_insn_store(const struct isa_insn *insn, uint8_t *bytes)
{
    for (unsigned i = 0; i < insn->length; i++)
        bytes[i] = (uint8_t)(insn->bits >> 8 * i);
}
