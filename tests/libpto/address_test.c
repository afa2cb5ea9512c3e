/* SPDX-License-Identifier: MIT */
/* Which addresses buffers get, and what a page fault says of the buffers near it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/libpto/runtime.h"

#define PAGE UINT64_C(4096)

static struct pto_buffer *new_buffer(const struct fixture *f, size_t size)
{
    struct pto_buffer *buffer = NULL;

    assert_ok(pto_buffer_new(f->device, size, 0, &buffer));
    return buffer;
}

static void a_stale_address_faults_after_another_allocation(void **state)
{
    const struct fixture *f = *state;
    struct pto_buffer *buffer;
    uint64_t stale;

    /* The context's stacks now exist, and so cannot take the address. */
    assert_ok(run(f, "", NULL, NULL));
    buffer = new_buffer(f, PAGE);
    stale = pto_buffer_get_address(buffer);
    for (unsigned i = 0; i < 20; i++) {
        pto_buffer_free(buffer);
        buffer = new_buffer(f, PAGE);
        assert_fails(increment_at(f, stale), -ENOEXEC, "not mapped");
        assert_int_equal(*(uint32_t *)pto_buffer_get_data(buffer), 0);
    }
    pto_buffer_free(buffer);
}

static void expect_near(const struct fixture *f, uint64_t address, const char *words,
                        uint64_t start, const char *fate)
{
    char expected[160];

    snprintf(expected, sizeof(expected), "(0x%" PRIx64 "), %s bytes at 0x%" PRIx64 "%s)", address,
             words, start, fate);
    assert_fails(increment_at(f, address), -ENOEXEC, expected);
}

static void a_page_fault_names_the_nearest_buffer(void **state)
{
    const struct fixture *f = *state;
    struct pto_buffer *first = new_buffer(f, 4000), *second = new_buffer(f, 2 * PAGE);
    uint64_t a = pto_buffer_get_address(first), b = pto_buffer_get_address(second);
    const struct pto_mapping alias = {sizeof(alias), PTO_MAP_FIXED | PTO_MAP_READ, 1 << 20, PAGE};
    char text[160];

    assert_ok(pto_buffer_set_name(second, "the 100% %s weights"));
    expect_near(f, a + PAGE + 8, "104 bytes past the end of a buffer (4000", a, "");
    expect_near(f, b - 4, "4 bytes before the 100% %s weights (8192", b, "");
    assert_ok(pto_buffer_set_name(second, "B"));
    assert_ok(pto_buffer_map(second, &alias, NULL));
    expect_near(f, alias.address + 12, "12 bytes into B (4096", alias.address, ", read-only");
    assert_ok(pto_buffer_unmap(second, alias.address));
    expect_near(f, alias.address, "0 bytes into B (4096", alias.address, ", since unmapped");
    pto_buffer_free(second);
    expect_near(f, b + PAGE, "4096 bytes into B (8192", b, ", since freed");

    assert_ok(pto_device_describe_address(f->device, a + 1, text, sizeof(text)));
    assert_contains(text, "1 byte into a buffer (4000 bytes");
    assert_fails(pto_device_describe_address(f->device, UINT64_MAX, text, sizeof(text)), -ENOENT,
                 "no buffer");
    pto_buffer_free(first);
}

static void a_stack_overflow_names_the_stack(void **state)
{
    struct pto_launch launch = {sizeof(launch), .gpr[0][PTO_GPR_A1] = 64 << 10};

    assert_fails(
        run(*state, "BSTART.STD\n sub sp, a1, ->t\n sdi a1, [t#1, -8]\n BSTOP", &launch, NULL),
        -ENOEXEC, "8 bytes before a PE's stack (65536 bytes");
}

/* Fewer on a card, where each takes a page of the guest's memory and a flush of the TLB. */
static void many_buffers_each_keep_their_own_address(void **state)
{
    const struct fixture *f = *state;
    size_t count = pto_device_get_info(f->device)->embedded ? 60000 : 2000;
    struct pto_buffer **buffers = calloc(count, sizeof(struct pto_buffer *));

    for (size_t i = 0; i < count; i++)
        buffers[i] = new_buffer(f, 4);
    for (size_t i = 0; i < count; i += 2)
        pto_buffer_free(buffers[i]);
    for (size_t i = 1; i < count; i += 2) {
        if (i % 1000 == 1) {
            assert_ok(increment_at(f, pto_buffer_get_address(buffers[i])));
            assert_int_equal(*(uint32_t *)pto_buffer_get_data(buffers[i]), 1);
        }
        pto_buffer_free(buffers[i]);
    }
    free(buffers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(a_stale_address_faults_after_another_allocation),
        RUNTIME_TEST(a_page_fault_names_the_nearest_buffer),
        RUNTIME_TEST(a_stack_overflow_names_the_stack),
        RUNTIME_TEST(many_buffers_each_keep_their_own_address),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
