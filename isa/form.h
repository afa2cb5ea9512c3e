/* SPDX-License-Identifier: MIT */
/*
 * Instruction forms: the tables, the decoder and the encoder.
 *
 * A form (isa/forms/, one file a family) is an opcode, an operation and a format. A format
 * (formats.def) is a length, an assembly syntax and a list of slots. A slot (slots.def) says where
 * a field's bits lie, which values are assigned and how they are spelt. Every bit outside the slots
 * belongs to the opcode.
 */
#ifndef ISA_FORM_H
#define ISA_FORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "isa/forms/vocabulary.h"

#define ISA_MAX_LENGTH 8
#define ISA_MAX_SLOTS  7
#define ISA_MAX_PIECES 3

enum isa_form_id {
#define FORM(id, ...) ISA_FORM_##id,
#include "isa/forms/all.def"
#undef FORM
    ISA_FORM_COUNT
};

struct isa_slot {
    uint8_t field;    /* enum isa_field */
    uint8_t spelling; /* enum isa_spelling */
    struct isa_piece {
        uint8_t lsb, width;
    } pieces[ISA_MAX_PIECES]; /* least significant first; none for a value that the form implies */
    uint8_t zero_bits;        /* low bits of the value that are zero and not encoded */
    bool is_signed;
    uint8_t preset;    /* the implied value, or the one that the encoder takes by default */
    uint64_t assigned; /* bit n: value n is assigned; 0: every value is */
};

struct isa_format {
    uint8_t length;     /* in bytes */
    const char *syntax; /* what follows the mnemonic; each $ is the next slot */
    const struct isa_slot *slots[ISA_MAX_SLOTS + 1]; /* ends with NULL */
};

struct isa_form {
    const char *mnemonic;
    uint64_t opcode;
    const struct isa_format *format;
    enum isa_class form_class;
    enum isa_action action;
    uint8_t size;  /* bytes of the operands or of the access, where the action has a size */
    uint8_t flags; /* enum isa_form_flag */
};

extern const struct isa_form isa_forms[ISA_FORM_COUNT];

struct isa_insn {
    uint64_t bits;
    enum isa_form_id form;
    unsigned length; /* in bytes */
};

enum isa_decode_status {
    ISA_DECODE_OK,
    ISA_DECODE_TRUNCATED,  /* `length` is the least number of bytes needed */
    ISA_DECODE_UNASSIGNED, /* no form has this opcode; `length` and `bits` are valid */
    ISA_DECODE_RESERVED,   /* `form` is valid too, and isa_reserved_field() names the field */
};

/* Decodes the instruction at `bytes`. Where there is no form, `form` is ISA_FORM_COUNT. */
enum isa_decode_status isa_decode(const uint8_t *bytes, size_t available, struct isa_insn *insn);

/* The first field that holds a reserved value, or ISA_F_COUNT. */
enum isa_field isa_reserved_field(const struct isa_insn *insn);

/* The field's value, sign-extended where it is signed and never scaled; 0 if the form has none. */
int64_t isa_field(const struct isa_insn *insn, enum isa_field field);

/* The slot that holds `field` in this form, or NULL. */
const struct isa_slot *isa_form_slot(enum isa_form_id form, enum isa_field field);

/* The bits that tell this form from the others of its length. */
uint64_t isa_form_mask(enum isa_form_id form);

int64_t isa_slot_value(const struct isa_slot *slot, uint64_t bits);
/* Whether the value fits the slot and is assigned. */
bool isa_slot_takes(const struct isa_slot *slot, int64_t value);
void isa_slot_range(const struct isa_slot *slot, int64_t *min, int64_t *max);

static inline bool isa_has_field(const struct isa_insn *insn, enum isa_field field)
{
    return isa_form_slot(insn->form, field) != NULL;
}

static inline const struct isa_form *isa_form_of(const struct isa_insn *insn)
{
    return &isa_forms[insn->form];
}

static inline enum isa_class isa_class_of(const struct isa_insn *insn)
{
    return isa_forms[insn->form].form_class;
}

static inline bool isa_is_scalar(const struct isa_insn *insn)
{
    return isa_class_of(insn) >= ISA_CLASS_ALU;
}

struct isa_field_value {
    enum isa_field field;
    int64_t value;
};

enum isa_encode_status {
    ISA_ENCODE_OK,
    ISA_ENCODE_NO_FIELD, /* the form has no such field */
    ISA_ENCODE_RANGE,    /* the value does not fit the field */
    ISA_ENCODE_RESERVED, /* it fits, but is not assigned */
};

/*
 * Encodes a form. A field that is not given is 0, but for two whose neutral value is not:
 * ISA_F_MODIFIER leaves its register unmodified, and B.DATR's ISA_F_DATA_TYPE inherits.
 * On failure `*refused`, unless `refused` is NULL, names the field.
 */
enum isa_encode_status isa_encode(enum isa_form_id form, const struct isa_field_value *values,
                                  size_t count, struct isa_insn *insn, enum isa_field *refused);

/* Writes the instruction's `length` bytes. */
void isa_insn_store(const struct isa_insn *insn, uint8_t *bytes);

/* Register selectors. 24-29 as a destination discard the result. */
enum isa_register {
    ISA_REG_ZERO = 0,
    ISA_REG_SP = 1,
    ISA_REG_A0 = 2, /* to a7 */
    ISA_REG_RA = 10,
    ISA_REG_S0 = 11, /* to s8 */
    ISA_REG_X0 = 20, /* to x3 */
    ISA_GPR_COUNT = 24,
    ISA_REG_T1 = 24, /* as a source: t#1 to t#4 */
    ISA_REG_U1 = 28, /* as a source: u#1 to u#4 */
    ISA_REG_PUSH_U = 30,
    ISA_REG_PUSH_T = 31,
    ISA_SELECTOR_COUNT = 32,
};

/* The ABI name of a source selector, such as "a0" or "t#1"; NULL from ISA_SELECTOR_COUNT up. */
const char *isa_register_name(unsigned selector);

/* The field's name in a message, such as "PE mask". */
const char *isa_field_name(enum isa_field field);

#endif
