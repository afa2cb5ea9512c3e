/* SPDX-License-Identifier: MIT */
#include "tools/run/advice.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "tools/commands.h"

#define BIT(dtype) (UINT32_C(1) << (dtype))

/*
 * Gives the set of types that the program names, and that of one of its TLOADs or TSTOREs. Where it
 * has a scalar access, which may have any purpose, or no such block, that is PTO_DTYPE_NONE.
 */
static enum pto_dtype find_types(const struct pto_program *program, uint32_t *named)
{
    enum pto_dtype moved = PTO_DTYPE_NONE;
    char text[PTO_INSTRUCTION_TEXT_MAX];
    size_t size, length;
    const void *code = pto_program_get_code(program, &size);

    for (size_t at = 0; (length = pto_disassemble_instruction(code, size, at, text));
         at += length) {
        const char *last = strrchr(text, ' ');
        enum pto_dtype dtype = last ? pto_dtype_from_name(last + 1) : PTO_DTYPE_NONE;

        /* Only scalar accesses have brackets. */
        if (strchr(text, '['))
            return PTO_DTYPE_NONE;
        if (dtype != PTO_DTYPE_NONE)
            *named |= BIT(dtype);
        if (moved == PTO_DTYPE_NONE && (strstr(text, "TLOAD") || strstr(text, "TSTORE")))
            moved = dtype;
    }
    return moved;
}

/* On either side, an unsigned integer may stand for the bits of any type of its width. */
static bool may_hold(const struct npy_array *array, enum pto_dtype dtype)
{
    char letter = *pto_dtype_name(dtype);
    bool is_signed = letter == 'S';

    if (pto_dtype_bits(dtype) != 8 * array->item_size)
        return false;
    if (array->kind == 'u' || letter == 'U')
        return true;
    return array->kind == 'i' ? is_signed : !is_signed && dtype != PTO_BF16;
}

static bool is_out_of_place(const struct npy_array *array, uint32_t named)
{
    for (enum pto_dtype dtype = 0; dtype < PTO_DTYPE_NONE; dtype++) {
        if (named & BIT(dtype) && may_hold(array, dtype))
            return false;
    }
    /* Bytes may be anything, and an integer argument has no size. */
    return array->item_size > 1;
}

void advise_on_types(const struct argument *arguments, size_t count,
                     const struct pto_program *program)
{
    uint32_t named = 0;
    enum pto_dtype moved = count ? find_types(program, &named) : PTO_DTYPE_NONE;

    for (size_t i = 0; i < count && moved != PTO_DTYPE_NONE; i++) {
        if (is_out_of_place(&arguments[i].array, named))
            fail("warning: %s is %s, but the program moves %s; arrays are not converted",
                 argument_path(&arguments[i]), npy_type_name(&arguments[i].array),
                 pto_dtype_name(moved));
    }
}

void advise_on_fault(const struct argument *arguments, size_t count,
                     const struct pto_trap_record *record)
{
    if (record->kind != PTO_TRAP_DATA_PAGE)
        return;
    if (record->first_unreachable < ARGUMENT_PAGE)
        fail("note: the address is near 0, as if an array were missing; a0 to a7 got %zu "
             "argument%s",
             count, count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++) {
        const struct argument *argument = &arguments[i];
        uint64_t offset = record->first_unreachable - argument->value;
        size_t size = argument_size(argument), mapped = roundup(MAX(size, 1), ARGUMENT_PAGE);

        if (!argument->buffer || offset >= mapped + ARGUMENT_PAGE)
            continue;
        if (offset < mapped)
            fail("note: %s, in a%zu, is an input; a program can write only out: and inout:",
                 argument->input, i);
        else
            fail("note: that is byte %" PRIu64 " of %s, in a%zu, which has %zu bytes", offset,
                 argument_path(argument), i, size);
    }
}

void advise_on_overruns(const struct argument *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t size = argument_size(&arguments[i]), end = roundup(MAX(size, 1), ARGUMENT_PAGE);
        const char *bytes;

        if (!arguments[i].output)
            continue;
        bytes = pto_buffer_get_data(arguments[i].buffer);
        while (end > size && !bytes[end - 1])
            end--;
        if (end > size)
            fail("warning: the program wrote past the end of %s, which has only %zu bytes",
                 arguments[i].output, size);
    }
}
