/* SPDX-License-Identifier: MIT */
#include "tools/run/advice.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "tools/commands.h"

/* The type of a TLOAD or TSTORE, if the program has some and nothing in it is 64 bits wide. */
static enum pto_dtype narrow_type(const struct pto_program *program)
{
    enum pto_dtype found = PTO_DTYPE_NONE;
    char text[PTO_INSTRUCTION_TEXT_MAX];
    size_t size, length;
    const void *code = pto_program_get_code(program, &size);

    for (size_t at = 0; (length = pto_disassemble_instruction(code, size, at, text));
         at += length) {
        const char *last = strrchr(text, ' ');
        enum pto_dtype dtype = last ? pto_dtype_from_name(last + 1) : PTO_DTYPE_NONE;

        /* A scalar access may have any purpose. Only they have brackets. */
        if (pto_dtype_bits(dtype) == 64 || strchr(text, '['))
            return PTO_DTYPE_NONE;
        if (strstr(text, "TLOAD") || strstr(text, "TSTORE"))
            found = dtype;
    }
    return found;
}

void advise_on_types(const struct argument *arguments, size_t count,
                     const struct pto_program *program)
{
    enum pto_dtype dtype = PTO_DTYPE_NONE;

    for (size_t i = 0; i < count; i++) {
        if (arguments[i].array.item_size != 8)
            continue;
        if (dtype == PTO_DTYPE_NONE)
            dtype = narrow_type(program);
        if (dtype == PTO_DTYPE_NONE)
            return;
        fail("warning: %s is %s, but the program moves %s; arrays are not converted",
             argument_path(&arguments[i]), npy_type_name(&arguments[i].array),
             pto_dtype_name(dtype));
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
