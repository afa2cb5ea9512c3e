// SPDX-License-Identifier: MIT
#include "isa/asm/print.h"

#include <string.h>

#include "isa/operation.h"

/* Larger numbers are more often addresses or masks than counts. */
#define DECIMAL_LIMIT 0x10000

static void put(struct isa_printer *printer, char c)
{
    if (printer->length + 1 < sizeof(printer->text))
        printer->text[printer->length++] = c;
    printer->text[printer->length] = '\0';
}

void isa_print_text(struct isa_printer *printer, const char *text)
{
    while (*text)
        put(printer, *text++);
}

static void print_digits(struct isa_printer *printer, uint64_t value, unsigned base, unsigned least)
{
    char digits[64];
    unsigned count = 0;

    for (; value || count < least; value /= base)
        digits[count++] = "0123456789abcdef"[value % base];
    while (count)
        put(printer, digits[--count]);
}

void isa_print_hex(struct isa_printer *printer, uint64_t value, unsigned digits)
{
    print_digits(printer, value, 16, digits);
}

static void print_number(struct isa_printer *printer, const char *prefix, int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;

    isa_print_text(printer, prefix);
    isa_print_text(printer, value < 0 ? "-" : "");
    isa_print_text(printer, magnitude < DECIMAL_LIMIT ? "" : "0x");
    print_digits(printer, magnitude, magnitude < DECIMAL_LIMIT ? 10 : 16, 1);
}

void isa_print_label(struct isa_printer *printer, int64_t offset)
{
    isa_print_text(printer, ".L");
    isa_print_hex(printer, (uint64_t)offset, 1);
}

static void print_address(struct isa_printer *printer, int64_t target)
{
    if (target >= 0 && target < printer->label_limit &&
        isa_bit_is_set(printer->labels, (size_t)target))
        isa_print_label(printer, target);
    else
        print_number(printer, target < printer->here ? "." : ".+", target - printer->here);
}

static void print_destination(struct isa_printer *printer, int64_t selector)
{
    if (selector >= ISA_REG_PUSH_U)
        isa_print_text(printer, selector == ISA_REG_PUSH_T ? "t" : "u");
    else if (selector >= ISA_GPR_COUNT)
        print_number(printer, "r", selector);
    else
        isa_print_text(printer, isa_register_name((unsigned)selector));
}

static void print_name(struct isa_printer *printer, const struct isa_slot *slot, int64_t value)
{
    const char *name = isa_value_name(slot, value);

    if (!name) {
        print_number(printer, "", value);
        return;
    }
    if (*name && slot->field == ISA_F_MODIFIER)
        put(printer, '.');
    isa_print_text(printer, name);
}

static void print_slot(struct isa_printer *printer, const struct isa_insn *insn,
                       const struct isa_slot *slot)
{
    int64_t value = isa_slot_value(slot, insn->bits), origin, unit;

    switch (slot->spelling) {
    case ISA_AS_SOURCE:
    case ISA_AS_GPR:
        /* HL.QMT reads its second source only to initialise. */
        if (value || insn->form != ISA_FORM_HL_QMT || slot->field != ISA_F_SRC_R ||
            isa_field(insn, ISA_F_QUEUE_I))
            isa_print_text(printer, isa_register_name((unsigned)value));
        break;
    case ISA_AS_DESTINATION:
        print_destination(printer, value);
        break;
    case ISA_AS_SHIFT:
    case ISA_AS_IGNORED:
        if (value)
            print_number(printer, slot->spelling == ISA_AS_SHIFT ? "<<" : "ignored=", value);
        break;
    case ISA_AS_COUNT:
        print_number(printer, "", value + 1);
        break;
    case ISA_AS_OFFSET:
        print_number(printer, "", value * isa_offset_unit(isa_form_of(insn)));
        break;
    case ISA_AS_TILE:
        put(printer, "TUMN"[value / ISA_HAND_DEPTH]);
        print_number(printer, "#", value % ISA_HAND_DEPTH + 1);
        break;
    case ISA_AS_SHARED:
        print_number(printer, "S", value);
        break;
    case ISA_AS_MASK:
        print_digits(printer, (uint64_t)value, 2, ISA_PES);
        break;
    default:
        if (isa_slot_origin(slot, printer->here, &origin, &unit))
            print_address(printer, origin + value * unit);
        else
            print_name(printer, slot, value);
    }
}

static void drop_ending(struct isa_printer *printer, const char *ending)
{
    size_t length = strlen(ending);

    if (printer->length >= length && !strcmp(printer->text + printer->length - length, ending))
        printer->length -= length;
    printer->text[printer->length] = '\0';
}

static void print_syntax(struct isa_printer *printer, const struct isa_insn *insn,
                         const char *syntax, const struct isa_slot *const *slots)
{
    unsigned unit = isa_offset_unit(isa_form_of(insn));

    for (; *syntax; syntax++) {
        size_t before = printer->length;

        if (*syntax == '$') {
            print_slot(printer, insn, *slots++);
            if (printer->length == before)
                drop_ending(printer, ", ");
        } else if (*syntax == '*') {
            if (unit > 1)
                print_number(printer, "<<", __builtin_ctz(unit));
        } else {
            if (*syntax == ' ')
                drop_ending(printer, ".");
            put(printer, *syntax);
        }
    }
}

static void print_flags(struct isa_printer *printer, const struct isa_insn *insn)
{
    const char *separator = " ";

    for (const struct isa_slot *const *slot = isa_form_of(insn)->format->slots; *slot; slot++) {
        if (!isa_slot_value(*slot, insn->bits))
            continue;
        isa_print_text(printer, separator);
        print_slot(printer, insn, *slot);
        separator = ", ";
    }
}

static void print_hint(struct isa_printer *printer, const struct isa_insn *insn)
{
    bool likely = isa_field(insn, ISA_F_LIKELY), valid = isa_field(insn, ISA_F_BRANCH_HINT);

    if (valid)
        isa_print_text(printer, likely ? " BR.likely," : " BR.unlikely,");
    print_syntax(printer, insn, " TEMP.$, $", isa_form_of(insn)->format->slots + 2);
    if (likely && !valid)
        isa_print_text(printer, ", ignored=1");
}

/* Zeros at the end are left out, but one always stays. */
static void print_gpr_binding(struct isa_printer *printer, const struct isa_insn *insn)
{
    const struct isa_slot *const *slots = isa_form_of(insn)->format->slots;

    if (isa_field(insn, ISA_F_SRC2))
        print_syntax(printer, insn, " $, $, $", slots);
    else
        print_syntax(printer, insn, isa_field(insn, ISA_F_SRC1) ? " $, $" : " $", slots);
    if (isa_field(insn, ISA_F_DST))
        print_syntax(printer, insn, ", ->$", slots + 3);
}

static void print_shared_binding(struct isa_printer *printer, const struct isa_insn *insn)
{
    const struct isa_slot *const *slots = isa_form_of(insn)->format->slots;
    const struct isa_slot *const destination[] = {slots[1], slots[0], slots[2]};

    if (isa_field(insn, ISA_F_TSIZE))
        print_syntax(printer, insn, " mask=$, ->$<$>", destination);
    else
        print_syntax(printer, insn, " $, mask=$", slots);
}

static bool print_tepl_by_name(struct isa_printer *printer, const struct isa_insn *insn)
{
    int64_t selector =
        isa_field(insn, ISA_F_MODE) << ISA_FUNCTION_BITS | isa_field(insn, ISA_F_FUNCTION);
    const struct isa_operation *operation = isa_operation_find(ISA_BLOCK_TEPL, (unsigned)selector);

    if (!operation)
        return false;
    isa_print_text(printer, operation->engine == ISA_ENGINE_SFU ? "BSTART.SFU " : "BSTART.VEC ");
    isa_print_text(printer, operation->name);
    isa_print_text(printer, ", ");
    print_slot(printer, insn, isa_form_slot(insn->form, ISA_F_DATA_TYPE));
    return true;
}

void isa_print_insn(struct isa_printer *printer, const struct isa_insn *insn)
{
    const struct isa_form *form = isa_form_of(insn);

    if (insn->form == ISA_FORM_BSTART_TEPL && print_tepl_by_name(printer, insn))
        return;
    isa_print_text(printer, form->mnemonic);
    if (form->format->syntax)
        print_syntax(printer, insn, form->format->syntax, form->format->slots);
    else if (insn->form == ISA_FORM_B_CATR)
        print_flags(printer, insn);
    else if (insn->form == ISA_FORM_B_HINT)
        print_hint(printer, insn);
    else if (insn->form == ISA_FORM_B_IOR)
        print_gpr_binding(printer, insn);
    else
        print_shared_binding(printer, insn);
}
