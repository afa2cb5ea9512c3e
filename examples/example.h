/* SPDX-License-Identifier: MIT */
/* The opening and closing that vector_add.c spells out, for the other examples. */
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <err.h>

#include <pto/pto.h>

static inline void check(int error)
{
    if (error)
        errx(1, "%s", pto_last_error());
}

/* A device, a context on it, and one buffer. */
struct example {
    struct pto_device *device;
    struct pto_context *context;
    struct pto_buffer *buffer;
    void *data;
    uint64_t address;
};

static inline struct example example_open(size_t size)
{
    struct example example;

    check(pto_device_open(NULL, &example.device));
    check(pto_context_new(example.device, NULL, &example.context));
    check(pto_buffer_new(example.device, size, 0, &example.buffer));
    example.data = pto_buffer_get_data(example.buffer);
    example.address = pto_buffer_get_address(example.buffer);
    return example;
}

static inline void example_close(struct example *example)
{
    pto_buffer_free(example->buffer);
    pto_context_free(example->context);
    pto_device_close(example->device);
}

/* The program that `write` describes. */
static inline struct pto_program *build(void (*write)(struct pto_builder *b))
{
    struct pto_program *program;
    struct pto_builder *b;

    check(pto_builder_new(&b));
    write(b);
    check(pto_builder_finish(b, &program));
    pto_builder_free(b);
    return program;
}

#endif
