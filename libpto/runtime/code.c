/* SPDX-License-Identifier: MIT */
/* Programs in device memory. Those used last stay there, so that another submit costs no copy. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <pto/program.h>

#include "libpto/capture/capture.h"
#include "libpto/error.h"
#include "libpto/runtime/objects.h"

#define IDLE_PROGRAMS 64
#define IDLE_BYTES    PTO_PROGRAM_MAX

static void destroy(struct code *code)
{
    capture_forget(code->captured);
    buffer_destroy(code->buffer);
    pto_program_unref(code->program);
    free(code);
}

void code_trim(struct pto_device *device, unsigned keep)
{
    size_t programs = 0, bytes = 0;

    for (struct code *code = TAILQ_FIRST(&device->code), *next; code; code = next) {
        next = TAILQ_NEXT(code, link);
        if (code->users)
            continue;
        bytes += code->buffer->size;
        if (++programs > keep || bytes > IDLE_BYTES) {
            TAILQ_REMOVE(&device->code, code, link);
            destroy(code);
        }
    }
}

static int load(struct pto_device *device, struct pto_program *program, struct code **result)
{
    const struct pto_mapping mapping = {sizeof(mapping), PTO_MAP_READ | PTO_MAP_EXECUTE};
    struct code *code = calloc(1, sizeof(*code));
    size_t size;
    const void *bytes = pto_program_get_code(program, &size);
    int error;

    if (!code)
        return pto_fail_memory();
    error = buffer_create(device, MAX(size, 1), "a program's code", &code->buffer);
    if (!error)
        error = pto_buffer_map(code->buffer, &mapping, &code->address);
    if (error) {
        destroy(code);
        return error;
    }
    memcpy(code->buffer->memory.data, bytes, size);
    code->program = pto_program_ref(program);
    *result = code;
    return 0;
}

int code_get(struct pto_device *device, struct pto_program *program, struct code **code)
{
    struct code *found = TAILQ_FIRST(&device->code);

    while (found && found->program != program)
        found = TAILQ_NEXT(found, link);
    if (found) {
        TAILQ_REMOVE(&device->code, found, link);
    } else {
        int error;

        code_trim(device, IDLE_PROGRAMS);
        error = load(device, program, &found);
        if (error)
            return error;
    }
    TAILQ_INSERT_HEAD(&device->code, found, link);
    found->users++;
    *code = found;
    return 0;
}

void code_put(struct code *code)
{
    if (code)
        code->users--;
}

void code_describe_place(const struct code *code, uint64_t pc, char text[CODE_PLACE_MAX])
{
    uint64_t offset = code ? pc - code->address : 0;
    const char *name = code ? pto_program_get_file(code->program, offset) : NULL;

    if (!code || offset > code->buffer->size)
        snprintf(text, CODE_PLACE_MAX, "0x%" PRIx64, pc);
    else if (name && pto_program_get_line(code->program, offset))
        snprintf(text, CODE_PLACE_MAX, "%s:%u", name, pto_program_get_line(code->program, offset));
    else
        snprintf(text, CODE_PLACE_MAX, "offset 0x%" PRIx64, offset);
}
