// SPDX-License-Identifier: MIT
/* Finds the form of an instruction, through an index of the tables by major and minor opcode. */
#include "isa/form.h"

#define KEY_COUNT (3 << 10)
/* A form is listed under each key that its fields can spell: few have more than one. */
#define CANDIDATE_LIMIT (2 * ISA_FORM_COUNT)

static struct candidate {
    uint64_t mask, opcode;
    uint16_t form, next;
} candidates[CANDIDATE_LIMIT]; /* entry 0 ends a list */
static uint16_t first_candidate[KEY_COUNT];

static uint64_t key_mask(unsigned length)
{
    if (length == 2)
        return 0x3f;
    return length == 6 ? UINT64_C(0x707f) << 16 : 0x707f;
}

static unsigned key_of(uint64_t bits, unsigned length)
{
    bits &= key_mask(length);
    if (length == 6)
        bits >>= 16;
    return (length / 2 - 1) % 3 << 10 | (unsigned)(bits >> 12 << 7 | (bits & 0x7f));
}

/* Runs before any thread or ordinary constructor can decode, so the index needs no lock. */
__attribute__((constructor(101))) static void build_index(void)
{
    uint16_t used = 1;

    for (unsigned form = 0; form < ISA_FORM_COUNT; form++) {
        unsigned length = isa_forms[form].format->length;
        uint64_t opcode = isa_forms[form].opcode;
        uint64_t mask = isa_form_mask(form);
        uint64_t free_bits = key_mask(length) & ~mask;
        uint64_t subset = 0;

        do {
            uint16_t *first = &first_candidate[key_of(opcode | subset, length)];

            candidates[used] = (struct candidate){mask, opcode, (uint16_t)form, *first};
            *first = used++;
            subset = (subset - free_bits) & free_bits;
        } while (subset);
    }
}

static uint64_t little_endian(const uint8_t *bytes, unsigned length)
{
    uint64_t bits = 0;

    for (unsigned i = 0; i < length; i += 2)
        bits |= (uint64_t)(bytes[i] | bytes[i + 1] << 8) << 8 * i;
    return bits;
}

/* BSTART.CALL is a 16-bit start fused with the 16-bit c.setret that follows it. */
static bool is_fused_call(const uint8_t *bytes, size_t available)
{
    return available >= 4 && (little_endian(bytes, 4) & 0xf83f000f) == 0x50160002;
}

static unsigned length_of(const uint8_t *bytes, size_t available)
{
    if (!available)
        return 2;
    if ((bytes[0] & 0xe) == 0xe)
        return bytes[0] & 1 ? 8 : 6;
    return bytes[0] & 1 || is_fused_call(bytes, available) ? 4 : 2;
}

enum isa_decode_status isa_decode(const uint8_t *bytes, size_t available, struct isa_insn *insn)
{
    *insn = (struct isa_insn){0, ISA_FORM_COUNT, length_of(bytes, available)};
    if (insn->length > available)
        return ISA_DECODE_TRUNCATED;
    insn->bits = little_endian(bytes, insn->length);

    /* Where two opcodes overlap, the wider form reserves the values that the narrower one uses. */
    for (unsigned i = first_candidate[key_of(insn->bits, insn->length)]; i;
         i = candidates[i].next) {
        if ((insn->bits & candidates[i].mask) != candidates[i].opcode)
            continue;
        insn->form = candidates[i].form;
        if (isa_reserved_field(insn) == ISA_F_COUNT)
            return ISA_DECODE_OK;
    }
    return insn->form == ISA_FORM_COUNT ? ISA_DECODE_UNASSIGNED : ISA_DECODE_RESERVED;
}
