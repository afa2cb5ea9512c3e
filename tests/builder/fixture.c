/* SPDX-License-Identifier: MIT */
#include "tests/builder/fixture.h"

int fixture_open(void **state)
{
    static struct fixture fixture;

    assert_ok(pto_device_open("emu", &fixture.device));
    assert_ok(pto_context_new(fixture.device, NULL, &fixture.context));
    assert_ok(pto_buffer_new(fixture.device, FIXTURE_BYTES, 0, &fixture.buffer));
    fixture.words = pto_buffer_get_data(fixture.buffer);
    *state = &fixture;
    return 0;
}

int fixture_close(void **state)
{
    struct fixture *fixture = *state;

    pto_buffer_free(fixture->buffer);
    pto_context_free(fixture->context);
    pto_device_close(fixture->device);
    return 0;
}

struct pto_builder *new_builder(void)
{
    struct pto_builder *b = NULL;

    assert_ok(pto_builder_new(&b));
    return b;
}

int finish(struct pto_builder *b, struct pto_program **program)
{
    int error = pto_builder_finish(b, program);

    pto_builder_free(b);
    return error;
}

void assert_refused(struct pto_builder *b, int error, const char *part)
{
    struct pto_program *program = NULL;

    assert_fails(finish(b, &program), error, part);
    assert_null(program);
}

int fixture_run(const struct fixture *fixture, struct pto_builder *b, unsigned pes, uint64_t a1)
{
    struct pto_launch launch = {.struct_size = sizeof(launch), .pe_mask = pes};
    int error = finish(b, &launch.program);

    pto_launch_set_gpr(&launch, PTO_GPR_A0, pto_buffer_get_address(fixture->buffer));
    pto_launch_set_gpr(&launch, PTO_GPR_A1, a1);
    if (!error)
        error = pto_context_run(fixture->context, &launch, NULL);
    pto_program_unref(launch.program);
    return error;
}

char *listing_of(const struct pto_program *program)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    assert_ok(pto_program_disassemble(program, 0, stream));
    assert_int_equal(fclose(stream), 0);
    return text;
}

uint64_t next_random(uint64_t *seed)
{
    uint64_t x = *seed += UINT64_C(0x9e3779b97f4a7c15);

    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}
