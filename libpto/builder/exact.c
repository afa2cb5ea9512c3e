/* SPDX-License-Identifier: MIT */
/* The lower layer: instructions as the caller gives them, and labels. */
#include "libpto/builder/builder.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "libpto/program/program.h"

#define QUOTE_MAX 80 /* so that the cause still fits the message */

static void follow(struct pto_builder *b, const struct isa_insn *insn)
{
    struct isa_binder binder;

    if (isa_binder_decode(insn, &binder) && binder.mask && binder.local.capacity) {
        builder_add_step(b, STEP_FOREIGN, binder.local.hand);
        builder_note_result(b);
    }
    builder_note_write(b, isa_field(insn, ISA_F_DST));
    builder_note_write(b, isa_field(insn, ISA_F_DST1));
}

void pto_emit_code(struct pto_builder *b, const void *code, size_t size)
{
    struct isa_insn insn;

    builder_append(b, code, size);
    for (size_t at = 0; at < size && !b->error; at += insn.length)
        if (isa_decode((const uint8_t *)code + at, size - at, &insn) == ISA_DECODE_OK)
            follow(b, &insn);
    /* Whatever is open now is the caller's to end. */
    if (size)
        b->open = OPEN_NONE;
}

/* NULL on failure. */
static struct pto_program *assemble(struct pto_builder *b, const char *text)
{
    struct pto_program *program = NULL;
    int error = b->error ?: pto_program_from_source(text, strlen(text), NULL, NULL, NULL, &program);
    size_t first_line = strcspn(text, "\n");

    if (error)
        builder_fail(b, error, "cannot assemble \"%.*s\": %s",
                     first_line < QUOTE_MAX ? (int)first_line : QUOTE_MAX, text, pto_last_error());
    return program;
}

static void emit_program(struct pto_builder *b, struct pto_program *program)
{
    if (program)
        pto_emit_code(b, program->code, program->size);
    pto_program_unref(program);
}

void pto_emit(struct pto_builder *b, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) {
        builder_fail(b, -ENOMEM, "out of memory");
    } else {
        emit_program(b, assemble(b, text));
        free(text);
    }
    va_end(arguments);
}

pto_label pto_label_new(struct pto_builder *b)
{
    if (!builder_grow(b, &b->labels, sizeof(struct label), 1))
        return (pto_label){0};
    return (pto_label){b->labels.count - 1};
}

static bool check_label(struct pto_builder *b, pto_label label)
{
    if (!label.id || label.id >= b->labels.count)
        builder_fail(b, -EINVAL, "%u is not a label of this builder", label.id);
    return !b->error;
}

void pto_label_place(struct pto_builder *b, pto_label label)
{
    if (!check_label(b, label))
        return;
    if (builder_label(b, label.id)->placed)
        builder_fail(b, -EINVAL, "a label is placed twice");
    builder_label(b, label.id)->placed = true;
    /* A branch arrives with no block open, so a BSTOP must not be the next thing that it meets. */
    builder_close_block(b);
    builder_add_step(b, STEP_LABEL, label.id);
}

static bool is_one_branch(const struct pto_program *program)
{
    struct isa_insn insn;

    if (isa_decode(program->code, program->size, &insn) != ISA_DECODE_OK ||
        insn.length != program->size)
        return false;

    const struct isa_slot *slot = isa_form_slot(insn.form, ISA_F_IMM);

    return slot && slot->spelling == ISA_AS_TARGET;
}

void pto_emit_branch(struct pto_builder *b, const char *instruction, pto_label label)
{
    struct pto_program *program = assemble(b, instruction);

    if (program && !is_one_branch(program))
        builder_fail(b, -EINVAL, "\"%s\" is not one instruction with a target", instruction);
    if (check_label(b, label))
        builder_add_step(b, STEP_BRANCH, label.id);
    emit_program(b, program);
}
