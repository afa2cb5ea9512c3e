/* SPDX-License-Identifier: MIT */
/* The builder's life, its sticky error and its buffers. */
#include "libpto/builder/builder.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libpto/program/explain.h"

bool builder_fail(struct pto_builder *b, int error, const char *format, ...)
{
    va_list arguments;
    int used = 0;

    if (b->error)
        return false;
    b->error = error;
    if (b->position.file)
        used = snprintf(b->message, sizeof(b->message),
                        "%s:%u: ", explain_file_tail(b->position.file), b->position.line);
    va_start(arguments, format);
    vsnprintf(b->message + used, sizeof(b->message) - used, format, arguments);
    va_end(arguments);
    return false;
}

void *builder_grow(struct pto_builder *b, struct array *array, size_t size, size_t count)
{
    if (b->error)
        return NULL;
    if (count > PTO_PROGRAM_MAX - array->count) {
        builder_fail(b, -EFBIG, "the program has outgrown the limit of %u MiB",
                     PTO_PROGRAM_MAX >> 20);
        return NULL;
    }
    if (array->count + count >= array->room) {
        size_t room = 2 * (array->count + count) + 1;
        void *items = reallocarray(array->items, room, size);

        if (!items) {
            builder_fail(b, -ENOMEM, "out of memory");
            return NULL;
        }
        array->items = items;
        array->room = room;
    }

    void *added = (char *)array->items + array->count * size;

    array->count += count;
    return memset(added, 0, count * size);
}

struct step *builder_add_step(struct pto_builder *b, enum step_kind kind, uint32_t subject)
{
    if (b->in_block)
        builder_fail(b, -EINVAL,
                     "a block of scalar instructions cannot hold a tile operation, a loop, a "
                     "condition or a label");

    struct step *step = builder_grow(b, &b->steps, sizeof(*step), 1);

    if (step)
        *step = (struct step){.kind = kind, .offset = b->code.count, .subject = subject};
    return step;
}

void builder_append(struct pto_builder *b, const void *bytes, size_t size)
{
    void *room = builder_grow(b, &b->code, 1, size);

    if (room && size)
        memcpy(room, bytes, size);
}

bool builder_encode(struct pto_builder *b, struct isa_insn *insn, enum isa_form_id form,
                    const struct isa_field_value *fields, size_t count)
{
    enum isa_field refused;
    long long value = 0;

    if (isa_encode(form, fields, count, insn, &refused) == ISA_ENCODE_OK)
        return true;
    for (size_t i = 0; i < count; i++)
        if (fields[i].field == refused)
            value = fields[i].value;
    return builder_fail(b, -EINVAL, "%s cannot have %lld as its %s", isa_forms[form].mnemonic,
                        value, isa_field_name(refused));
}

void builder_put(struct pto_builder *b, enum isa_form_id form, const struct isa_field_value *fields,
                 size_t count)
{
    struct isa_insn insn;
    uint8_t *room;

    if (builder_encode(b, &insn, form, fields, count) &&
        (room = builder_grow(b, &b->code, 1, insn.length)))
        isa_insn_store(&insn, room);
}

void builder_close_block(struct pto_builder *b)
{
    if (b->open)
        builder_put(b, ISA_FORM_C_BSTOP, NULL, 0);
    b->open = OPEN_NONE;
}

int pto_builder_new(struct pto_builder **builder)
{
    struct pto_builder *b = calloc(1, sizeof(*b));

    if (!b)
        return pto_fail_memory();
    b->mask = PTO_ALL_PES;
    b->room = PTO_ROOM_DEFAULT;
    builder_grow(b, &b->code, 1, 0);
    builder_grow(b, &b->values, sizeof(struct value), 1);
    builder_grow(b, &b->labels, sizeof(struct label), 1);
    if (!builder_grow(b, &b->loops, sizeof(struct loop), 1)) {
        pto_builder_free(b);
        return pto_fail_memory();
    }
    builder_loop(b, 0)->open = true;
    *builder = b;
    return 0;
}

void pto_builder_free(struct pto_builder *b)
{
    if (!b)
        return;
    free(b->code.items);
    free(b->steps.items);
    free(b->values.items);
    free(b->loops.items);
    free(b->labels.items);
    free(b->positions.items);
    for (size_t i = 0; i < b->files.count; i++)
        free(((char **)b->files.items)[i]);
    free(b->files.items);
    free(b);
}

static int give_program(struct pto_builder *b, struct pto_program **program)
{
    struct pto_program *made = NULL;
    int error = pto_program_from_code(b->code.items, b->code.count, 0, &made)
                    ?: builder_give_positions(b, made);

    if (error)
        pto_program_unref(made);
    else
        *program = made;
    return error;
}

int pto_builder_get_error(const struct pto_builder *b)
{
    return b->error ? pto_fail(b->error, "%s", b->message) : 0;
}

int pto_builder_finish(struct pto_builder *b, struct pto_program **program)
{
    if (b->in_block)
        builder_fail(b, -EINVAL, "a block has no pto_block_end()");
    b->position = builder_loop(b, b->loop)->position;
    if (b->depth)
        builder_fail(b, -EINVAL, "%s",
                     builder_loop(b, b->loop)->kind >= LOOP_THEN ? "an if has no pto_if_end()"
                                                                 : "a loop has no pto_loop_end()");
    if (b->options_given || b->extent[AXIS_ROWS].varies || b->extent[AXIS_COLUMNS].varies)
        builder_fail(b, -EINVAL, "no tile operation follows the last pto_with()");
    builder_close_block(b);
    if (!b->error)
        builder_lay_out(b);
    if (b->error)
        return pto_fail(b->error, "%s", b->message);
    b->position.file = NULL;
    builder_fail(b, -EINVAL, "the builder has given its program already");
    return give_program(b, program);
}
