// SPDX-License-Identifier: MIT
/* Expands the tables of isa/forms/ into data. */
#include "isa/form.h"

#define VALUE(n)          (UINT64_C(1) << (n))
#define VALUES(low, high) (VALUE((high) + 1) - VALUE(low))

#define GPRS       VALUES(0, ISA_GPR_COUNT - 1)
#define DATA_TYPES (VALUES(0, 14) | VALUES(16, 20) | VALUES(24, 28))
#define LAYOUTS                                                                           \
    (VALUES(0, 1) | VALUES(3, 4) | VALUE(6) | VALUES(8, 9) | VALUES(17, 18) | VALUE(20) | \
     VALUES(27, 28) | VALUE(30))
#define QUANTISATION_MODES \
    (VALUES(0, 5) | VALUES(12, 13) | VALUES(16, 20) | VALUES(23, 28) | VALUES(32, 39))

#define BITS(...)      .pieces = {__VA_ARGS__}
#define SIGNED         .is_signed = true
#define ONLY(values)   .assigned = (values)
#define IMPLIED(value) .preset = (value)
#define DEFAULT(value) .preset = (value)
#define SLOT(id, field, spelling, ...) \
    static const struct isa_slot id[1] = {{ISA_F_##field, ISA_AS_##spelling, __VA_ARGS__}};
#include "isa/forms/slots.def"
#undef SIGNED

#define NONE NULL
#define FORMAT(id, length, syntax, ...) \
    static const struct isa_format format_##id = {length, syntax, {__VA_ARGS__}};
#include "isa/forms/formats.def"

#define SIGNED     ISA_FLAG_SIGNED
#define SCALED     ISA_FLAG_SCALED
#define PRE        ISA_FLAG_PRE
#define POST       ISA_FLAG_POST
#define CONDITION  ISA_FLAG_CONDITION
#define SIGNALLING ISA_FLAG_SIGNALLING
#define ONCE       ISA_FLAG_ONCE
#define SYS_BLOCK  ISA_FLAG_SYS_BLOCK
#define FORM(id, mnemonic, opcode, format, action, ...) \
    [ISA_FORM_##id] = {mnemonic, opcode, &format_##format, CLASS, ISA_DO_##action, __VA_ARGS__},

const struct isa_form isa_forms[ISA_FORM_COUNT] = {
#include "isa/forms/all.def"
};

const char *isa_field_name(enum isa_field field)
{
    static const char *const names[ISA_F_COUNT] = {
#define FIELD(id, name) [ISA_F_##id] = (name),
#include "isa/forms/fields.def"
    };

    return field < ISA_F_COUNT ? names[field] : "field";
}

const char *isa_register_name(unsigned selector)
{
    static const char *const names[ISA_SELECTOR_COUNT] = {
        "zero", "sp", "a0",  "a1",  "a2",  "a3",  "a4",  "a5",  "a6",  "a7",  "ra",
        "s0",   "s1", "s2",  "s3",  "s4",  "s5",  "s6",  "s7",  "s8",  "x0",  "x1",
        "x2",   "x3", "t#1", "t#2", "t#3", "t#4", "u#1", "u#2", "u#3", "u#4",
    };

    return selector < ISA_SELECTOR_COUNT ? names[selector] : NULL;
}
