// SPDX-License-Identifier: MIT
/* Listings: instructions, data for all else, and labels. */
#include <stdlib.h>
#include <string.h>

#include "isa/asm/asm.h"
#include "isa/asm/print.h"

#define INDENT         "    "
#define COMMENT_COLUMN 56
#define NOTE_WIDTH     14

struct listing {
    const uint8_t *code;
    size_t size, entry;
    unsigned flags;
    isa_asm_write *write;
    isa_asm_annotate *annotate;
    void *context;
};

/* What cannot be decoded is still one item, whose `form` is ISA_FORM_COUNT. */
static struct isa_insn item_at(const uint8_t *code, size_t end, size_t offset)
{
    struct isa_insn insn;
    enum isa_decode_status status = isa_decode(code + offset, end - offset, &insn);

    if (status == ISA_DECODE_TRUNCATED) {
        insn.length = (unsigned)(end - offset);
        for (unsigned i = 0; i < insn.length; i++)
            insn.bits |= (uint64_t)code[offset + i] << 8 * i;
    }
    if (status != ISA_DECODE_OK)
        insn.form = ISA_FORM_COUNT;
    return insn;
}

/* No item lies across the entry point, which needs a label. */
static struct isa_insn listed_item(const struct listing *listing, size_t offset)
{
    return item_at(listing->code, offset < listing->entry ? listing->entry : listing->size, offset);
}

static void print_item(struct isa_printer *printer, const struct isa_insn *insn)
{
    static const char *const directives[] = {".byte ", ".2byte ", ".4byte ", ".8byte "};
    unsigned order = (unsigned)__builtin_ctz(insn->length), unit = 1u << order;
    uint64_t mask = unit < 8 ? (UINT64_C(1) << 8 * unit) - 1 : UINT64_MAX;

    if (insn->form != ISA_FORM_COUNT) {
        isa_print_insn(printer, insn);
        return;
    }
    isa_print_text(printer, directives[order]);
    for (unsigned i = 0; i < insn->length; i += unit) {
        isa_print_text(printer, i ? ", 0x" : "0x");
        isa_print_hex(printer, insn->bits >> 8 * i & mask, 2 * unit);
    }
}

size_t isa_disassemble_one(const uint8_t *code, size_t size, size_t offset,
                           char text[ISA_ASM_TEXT_MAX])
{
    struct isa_printer printer = {.here = (int64_t)offset};
    struct isa_insn insn = item_at(code, size, offset);

    print_item(&printer, &insn);
    memcpy(text, printer.text, ISA_ASM_TEXT_MAX - 1);
    text[ISA_ASM_TEXT_MAX - 1] = '\0';
    return insn.length;
}

static void set_bit(uint8_t *bits, size_t index)
{
    bits[index / 8] |= (uint8_t)(1u << index % 8);
}

static void mark_targets(const struct isa_insn *insn, size_t offset, size_t size, uint8_t *targets)
{
    for (const struct isa_slot *const *slot = isa_form_of(insn)->format->slots; *slot; slot++) {
        int64_t origin, unit, target;

        if (!isa_slot_origin(*slot, (int64_t)offset, &origin, &unit))
            continue;
        target = origin + unit * isa_slot_value(*slot, insn->bits);
        if (target >= 0 && target <= (int64_t)size)
            set_bit(targets, (size_t)target);
    }
}

/* A bit for each offset, up to the end, that some instruction names and where an item starts. */
static uint8_t *find_labels(const struct listing *listing)
{
    size_t bytes = listing->size / 8 + 1;
    uint8_t *targets = calloc(2, bytes), *starts;

    if (!targets)
        return NULL;
    starts = targets + bytes;
    for (size_t offset = 0; offset < listing->size;) {
        struct isa_insn insn = listed_item(listing, offset);

        set_bit(starts, offset);
        if (insn.form != ISA_FORM_COUNT)
            mark_targets(&insn, offset, listing->size, targets);
        offset += insn.length;
    }
    set_bit(starts, listing->size);
    for (size_t i = 0; i < bytes; i++)
        targets[i] &= starts[i];
    return targets;
}

static bool end_line(const struct listing *listing, struct isa_printer *printer)
{
    size_t length;

    isa_print_text(printer, "\n");
    length = printer->length;
    printer->length = 0;
    return listing->write(listing->context, printer->text, length);
}

static bool write_labels(const struct listing *listing, struct isa_printer *printer, size_t offset)
{
    if (offset && offset == listing->entry) {
        isa_print_text(printer, ISA_ASM_ENTRY ":");
        if (!end_line(listing, printer))
            return false;
    }
    if (!isa_bit_is_set(printer->labels, offset))
        return true;
    isa_print_label(printer, (int64_t)offset);
    isa_print_text(printer, ":");
    return end_line(listing, printer);
}

static void pad(struct isa_printer *printer, size_t column)
{
    while (printer->length + 1 < column)
        isa_print_text(printer, " ");
}

static bool write_item(const struct listing *listing, struct isa_printer *printer,
                       const struct isa_insn *insn)
{
    char note[ISA_ASM_NOTE_MAX] = "";

    if (listing->annotate)
        listing->annotate(listing->context, (size_t)printer->here, note);
    isa_print_text(printer, INDENT);
    print_item(printer, insn);
    if (note[0]) {
        pad(printer, COMMENT_COLUMN);
        isa_print_text(printer, " ");
        isa_print_text(printer, note);
    }
    if (listing->flags & ISA_DISASSEMBLE_OFFSETS) {
        pad(printer, COMMENT_COLUMN + (listing->annotate ? NOTE_WIDTH : 0));
        isa_print_text(printer, " # ");
        isa_print_hex(printer, (uint64_t)printer->here, 4);
        isa_print_text(printer, ": ");
        isa_print_hex(printer, insn->bits, 2 * insn->length);
    }
    return end_line(listing, printer);
}

static bool write_listing(const struct listing *listing, const uint8_t *labels)
{
    struct isa_printer printer = {.labels = labels, .label_limit = (int64_t)listing->size + 1};

    for (size_t offset = 0; offset < listing->size;) {
        struct isa_insn insn = listed_item(listing, offset);

        printer.here = (int64_t)offset;
        if (!write_labels(listing, &printer, offset) || !write_item(listing, &printer, &insn))
            return false;
        offset += insn.length;
    }
    if (listing->annotate)
        listing->annotate(listing->context, listing->size, (char[ISA_ASM_NOTE_MAX]){""});
    return write_labels(listing, &printer, listing->size);
}

enum isa_asm_status isa_disassemble(const uint8_t *code, size_t size, size_t entry, unsigned flags,
                                    isa_asm_write *write, void *context)
{
    return isa_disassemble_annotated(code, size, entry, flags, write, NULL, context);
}

enum isa_asm_status isa_disassemble_annotated(const uint8_t *code, size_t size, size_t entry,
                                              unsigned flags, isa_asm_write *write,
                                              isa_asm_annotate *annotate, void *context)
{
    const struct listing listing = {
        code, size, entry <= size ? entry : 0, flags, write, annotate, context,
    };
    uint8_t *labels;
    bool written;

    if (size > ISA_ASM_MAX)
        return ISA_ASM_TOO_LARGE;
    labels = find_labels(&listing);
    if (!labels)
        return ISA_ASM_NO_MEMORY;
    written = write_listing(&listing, labels);
    free(labels);
    return written ? ISA_ASM_OK : ISA_ASM_STOPPED;
}
