/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "tests/libpto/runtime.h"

#define PAGE UINT64_C(4096)

static int map(const struct fixture *f, uint64_t flags, uint64_t address, uint64_t offset,
               uint64_t size)
{
    const struct pto_mapping mapping = {sizeof(mapping), PTO_MAP_FIXED | flags, address, offset,
                                        size};

    return pto_buffer_map(f->buffer, &mapping, NULL);
}

static void a_new_buffer_is_zero_and_has_guard_pages(void **state)
{
    const struct fixture *f = *state;
    struct pto_buffer *buffers[2];
    uint64_t address;

    assert_ok(pto_buffer_new(f->device, 5, 0, &buffers[0]));
    assert_ok(pto_buffer_new(f->device, 5, 0, &buffers[1]));
    address = pto_buffer_get_address(buffers[0]);
    assert_true(address >= PTO_AUTO_ADDRESS_START);
    assert_int_equal(pto_buffer_get_size(buffers[0]), 5);
    assert_ok(increment_at(f, address));
    assert_memory_equal(pto_buffer_get_data(buffers[0]), "\1\0\0\0", 5);
    assert_fails(increment_at(f, address - 4), -ENOEXEC, "not mapped");
    assert_fails(increment_at(f, address + PAGE), -ENOEXEC, "not mapped");

    pto_buffer_free(buffers[0]);
    assert_fails(increment_at(f, address), -ENOEXEC, "not mapped");
    pto_buffer_free(buffers[1]);
}

static void a_bad_size_is_refused(void **state)
{
    const struct fixture *f = *state;
    const size_t sizes[] = {0, pto_device_get_info(f->device)->max_buffer_size + 1, SIZE_MAX};
    struct pto_buffer *buffer;

    for (size_t i = 0; i < COUNT(sizes); i++)
        assert_fails(pto_buffer_new(f->device, sizes[i], 0, &buffer), -EINVAL, "from 1 to");
    assert_fails(pto_buffer_new(f->device, 1, 0x80, &buffer), -EINVAL, "flags");
}

static void a_mapping_has_its_own_place_and_rights(void **state)
{
    const struct fixture *f = *state;

    assert_ok(map(f, PTO_MAP_READ | PTO_MAP_WRITE, 0, PAGE, 1));
    assert_ok(map(f, PTO_MAP_READ, PAGE, PAGE, PAGE));
    assert_ok(map(f, PTO_MAP_WRITE, 2 * PAGE, 0, 0));
    assert_ok(increment_at(f, 8));
    assert_fails(increment_at(f, PAGE + 8), -ENOEXEC, "for writing");
    assert_fails(increment_at(f, 2 * PAGE), -ENOEXEC, "for reading");
    assert_int_equal(f->words[(PAGE + 8) / 4], 1);

    assert_ok(pto_buffer_unmap(f->buffer, 0));
    assert_fails(increment_at(f, 8), -ENOEXEC, "for reading");
    assert_fails(pto_buffer_unmap(f->buffer, 0), -ENOENT, "no mapping");
    assert_fails(pto_buffer_unmap(f->buffer, 3 * PAGE), -ENOENT, "no mapping");
}

static void a_bad_mapping_is_refused(void **state)
{
    const struct fixture *f = *state;

    assert_ok(map(f, PTO_MAP_READ, 4 * PAGE, 0, 2 * PAGE));
    assert_fails(map(f, PTO_MAP_READ, 5 * PAGE, 0, PAGE), -EEXIST, "overlaps");
    assert_fails(map(f, PTO_MAP_READ, 0, 0, 0), -EEXIST, "overlaps");
    assert_fails(map(f, 0, 0, 0, PAGE), -EINVAL, "one right");
    assert_fails(map(f, PTO_MAP_READ, 1, 0, PAGE), -EINVAL, "multiples");
    assert_fails(map(f, PTO_MAP_READ, 0, FIXTURE_BYTES, 0), -EINVAL, "past the buffer");
    assert_fails(map(f, PTO_MAP_READ, 0, PAGE, -PAGE), -EINVAL, "past the buffer");
    assert_fails(map(f, PTO_MAP_READ, -PAGE, 0, 0), -EINVAL, "48-bit");
    assert_fails(map(f, PTO_MAP_READ, (UINT64_C(1) << 48) - PAGE, 0, 0), -EINVAL, "48-bit");
}

static void freeing_a_buffer_faults_the_job_that_uses_it(void **state)
{
    struct fixture *f = *state;
    struct pto_job *job = submit(f, f->context, GATE, NULL);
    struct pto_trap *trap;

    await_gate(f);
    pto_buffer_free(f->buffer);
    f->buffer = NULL;
    assert_int_equal(finish_job(job), -ENOEXEC);
    assert_ok(pto_context_get_trap(f->context, &trap));
    assert_int_equal(pto_trap_get_first(trap)->kind, PTO_TRAP_DATA_PAGE);
    pto_trap_free(trap);
}

static void two_open_devices_share_a_buffer(void **state)
{
    const struct fixture *f = *state;
    struct pto_buffer *original, *first, *second;
    struct pto_device *other;
    int fd;

    assert_fails(pto_buffer_export(f->buffer, &fd), -EINVAL, "PTO_BUFFER_SHAREABLE");
    assert_ok(pto_device_open(NULL, &other));
    assert_ok(pto_buffer_new(other, 2 * PAGE, PTO_BUFFER_SHAREABLE, &original));
    assert_ok(pto_buffer_export(original, &fd));
    assert_ok(pto_buffer_import(f->device, fd, 0, &first));
    assert_ok(pto_buffer_import(f->device, fd, PTO_BUFFER_UNMAPPED, &second));
    close(fd);
    assert_int_equal(pto_buffer_get_size(first), 2 * PAGE);
    assert_ok(increment_at(f, pto_buffer_get_address(first)));

    /* On a card, the two imports have one GEM handle. */
    pto_buffer_free(first);
    assert_ok(map(&(struct fixture){.buffer = second}, PTO_MAP_READ | PTO_MAP_WRITE, 0, 0, 0));
    assert_ok(increment_at(f, 0));
    assert_int_equal(*(uint32_t *)pto_buffer_get_data(original), 2);
    assert_int_equal(*(uint32_t *)pto_buffer_get_data(second), 2);
    assert_int_equal(pto_buffer_import(f->device, -1, 0, &first), -EBADF);
    pto_buffer_free(second);
    pto_buffer_free(original);
    pto_device_close(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(a_new_buffer_is_zero_and_has_guard_pages),
        RUNTIME_TEST(a_bad_size_is_refused),
        RUNTIME_TEST(a_mapping_has_its_own_place_and_rights),
        RUNTIME_TEST(a_bad_mapping_is_refused),
        RUNTIME_TEST(freeing_a_buffer_faults_the_job_that_uses_it),
        RUNTIME_TEST(two_open_devices_share_a_buffer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
