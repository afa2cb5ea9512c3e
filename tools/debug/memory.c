/* SPDX-License-Identifier: MIT */
#include "tools/debug/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_MAX 65536

static const struct argument *array_at(const struct session *session, uint64_t address)
{
    for (size_t i = 0; session->process && i < RUN_ARGUMENTS; i++) {
        const struct argument *argument = &session->process->run.arguments[i];

        if (argument->buffer && address - argument->value < argument_size(argument))
            return argument;
    }
    return NULL;
}

void memory_complete_format(const struct session *session, uint64_t address, struct format *format)
{
    const struct argument *argument = array_at(session, address);
    char kind = (char)(argument ? argument->array.kind : 'u'), name[16];

    if (format->dtype != PTO_DTYPE_NONE)
        return;
    snprintf(name, sizeof(name), "%s%u",
             kind == 'f'   ? "FP"
             : kind == 'i' ? "S"
                           : "U",
             argument ? 8 * argument->array.item_size : 32);
    format->dtype = pto_dtype_from_name(name);
    format->hex = !argument;
}

uint64_t memory_element(const void *bytes, enum pto_dtype dtype, size_t index)
{
    const struct pto_tile_info row = {
        .data = bytes, .dtype = dtype, .rows = 1, .columns = index + 1};

    return pto_element_bits(&row, 0, index);
}

void memory_print_address(const struct session *session, uint64_t address)
{
    const struct argument *argument = array_at(session, address);

    printf("0x%" PRIx64, address);
    if (!argument)
        return;

    const struct npy_array *array = &argument->array;
    size_t index = (address - argument->value) / array->item_size, stride = array->count;

    printf(" (%s[", basename(argument_path(argument)));
    for (unsigned axis = 0; axis < array->rank; axis++) {
        stride /= array->shape[axis];
        printf("%s%zu", axis ? ", " : "", index / stride % array->shape[axis]);
    }
    fputs("])", stdout);
}

static void print_elements(const void *bytes, uint64_t address, struct format format)
{
    unsigned bits = pto_dtype_bits(format.dtype), per_line = bits < 32 ? 8 : 128 / bits;
    char value[PTO_VALUE_TEXT_MAX];

    for (size_t i = 0; i < format.count; i++) {
        if (i % per_line == 0)
            printf("0x%" PRIx64 ":", address + i * bits / 8);
        printf("  %s", format_value(format, memory_element(bytes, format.dtype, i), value));
        if ((i + 1) % per_line == 0 || i + 1 == format.count)
            putchar('\n');
    }
}

bool do_examine(struct session *session, const char *text)
{
    uint64_t address = session->next_address;
    struct format format;

    if (!take_format(&text, 32, &format))
        return false;
    if (at_end(&text) && !address)
        return refuse("`x` takes an address, as in x/8FP32 a0");
    if (!session->repeating && !at_end(&text) &&
        !(take_expression(session, session->pe, &text, &address) && expect_end(&text)))
        return false;
    if (format.count > COUNT_MAX)
        return refuse("`x` shows at most %d elements at once", COUNT_MAX);
    format.count = format.count ?: 1;
    memory_complete_format(session, address, &format);

    size_t size = (format.count * pto_dtype_bits(format.dtype) + 7) / 8;
    void *bytes = malloc(size);
    bool read = bytes ? session_read(session, address, bytes, size) : refuse("out of memory");

    if (read) {
        print_elements(bytes, address, format);
        session->next_address = address + size;
    }
    free(bytes);
    return read;
}
