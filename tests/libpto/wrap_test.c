/* SPDX-License-Identifier: MIT */
/* Buffers of the application's own memory. */
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

#define PAGE  ((size_t)getpagesize())
#define LARGE ((size_t)2 << 20)
#define RW    (PROT_READ | PROT_WRITE)
#define COPY  "BSTART.STD\n lwi [a1], ->t\n swi t#1, [a0]\n BSTOP\n"

static char *map(size_t size, int protection, int flags, int fd)
{
    char *data = mmap(NULL, size, protection, flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

    assert_ptr_not_equal(data, MAP_FAILED);
    return data;
}

static struct pto_buffer *wrap(const struct fixture *f, void *data, size_t size, unsigned flags)
{
    struct pto_buffer *buffer;

    if (!(pto_device_get_info(f->device)->features & PTO_FEATURE_WRAP))
        skip_because("needs a driver that can wrap memory");
    assert_ok(pto_buffer_wrap(f->device, data, size, flags, &buffer));
    return buffer;
}

static void expect_refusal(const struct fixture *f, void *data, size_t size, unsigned flags,
                           int error, const char *reason)
{
    struct pto_buffer *buffer = NULL;

    pto_buffer_free(wrap(f, &buffer, 1, 0));
    assert_fails(pto_buffer_wrap(f->device, data, size, flags, &buffer), error, reason);
    assert_null(buffer);
}

static uint32_t word_at(const struct fixture *f, uint64_t address)
{
    struct pto_launch launch = launch_on(f);

    launch.gpr[0][PTO_GPR_A1] = address;
    f->words[0] = UINT32_MAX;
    assert_ok(run(f, COPY, &launch, NULL));
    return f->words[0];
}

/* A file of two pages in the current folder, whose second starts with 77. */
static int new_file(void)
{
    char name[] = "wrapped-XXXXXX";
    int fd = mkstemp(name);

    assert_int_equal(ftruncate(fd, (off_t)(2 * PAGE)), 0);
    assert_int_equal(pwrite(fd, &(uint32_t){77}, 4, (off_t)PAGE), 4);
    assert_int_equal(unlink(name), 0);
    return fd;
}

static void the_data_and_the_address_name_the_same_byte(void **state)
{
    const struct fixture *f = *state;
    char *pages = map(3 * PAGE, RW, MAP_PRIVATE, -1);
    uint32_t *words = (uint32_t *)(pages + PAGE - 4);
    struct pto_buffer *buffer = wrap(f, (char *)words - 1, 9, 0);
    uint64_t address = pto_buffer_get_address(buffer) + 1;
    char text[160];

    assert_ptr_equal(pto_buffer_get_data(buffer), (char *)words - 1);
    assert_int_equal(pto_buffer_get_size(buffer), 9);
    words[0] = 10;
    words[1] = 20;
    assert_ok(increment_at(f, address));
    assert_ok(increment_at(f, address + 4));
    assert_int_equal(words[0], 11);
    assert_int_equal(words[1], 21);

    assert_ok(pto_device_describe_address(f->device, address, text, sizeof(text)));
    assert_contains(text, "1 byte into a buffer (9 bytes");
    assert_fails(increment_at(f, address + 4 + 4096), -ENOEXEC, "4092 bytes past the end");
    assert_fails(increment_at(f, address - 4096), -ENOEXEC, "4095 bytes before");

    pto_buffer_free(buffer);
    assert_fails(increment_at(f, address), -ENOEXEC, "since freed");
    assert_int_equal(words[0], 11);
    munmap(pages, 3 * PAGE);
}

static void the_heap_the_stack_and_shared_memory_can_be_wrapped(void **state)
{
    const struct fixture *f = *state;
    int memory = memfd_create("shared", 0), file = new_file();
    uint32_t local = 0;

    assert_int_equal(ftruncate(memory, (off_t)PAGE), 0);
    void *places[] = {calloc(1, 4), &local, map(PAGE, RW, MAP_SHARED, -1),
                      map(PAGE, RW, MAP_SHARED, memory), map(PAGE, RW, MAP_PRIVATE, file)};

    for (size_t i = 0; i < COUNT(places); i++) {
        struct pto_buffer *buffer = wrap(f, places[i], 4, 0);

        assert_ok(increment_at(f, pto_buffer_get_address(buffer)));
        pto_buffer_free(buffer);
        assert_int_equal(*(uint32_t *)places[i], 1);
    }
    assert_int_equal(pread(file, &local, 4, 0), 4);
    assert_int_equal(local, 0);
    free(places[0]);
    close(memory);
    close(file);
}

static void a_mapped_file_is_an_operand(void **state)
{
    const struct fixture *f = *state;
    const struct pto_mapping writable = {sizeof(writable), PTO_MAP_WRITE};
    const int kinds[] = {MAP_SHARED, MAP_PRIVATE};
    int fd = new_file();

    for (size_t i = 0; i < COUNT(kinds); i++) {
        char *data = map(2 * PAGE, PROT_READ, kinds[i], fd);
        struct pto_buffer *buffer = wrap(f, data, PAGE + 4, PTO_BUFFER_READ_ONLY);
        uint64_t address = pto_buffer_get_address(buffer);

        assert_int_equal(word_at(f, address + PAGE), 77);
        assert_fails(increment_at(f, address), -ENOEXEC, "read-only");
        assert_fails(pto_buffer_map(buffer, &writable, NULL), -EACCES, "read-only");
        pto_buffer_free(buffer);
        munmap(data, 2 * PAGE);
    }
    close(fd);
}

/* Memory that nobody has written is the kernel's page of zeroes, until the first write. */
static void a_read_only_buffer_follows_the_hosts_writes(void **state)
{
    const struct fixture *f = *state;
    uint32_t *words = (uint32_t *)map(PAGE, RW, MAP_PRIVATE, -1);
    struct pto_buffer *buffer = wrap(f, words, 4, PTO_BUFFER_READ_ONLY);

    assert_int_equal(word_at(f, pto_buffer_get_address(buffer)), 0);
    *words = 5;
    assert_int_equal(word_at(f, pto_buffer_get_address(buffer)), 5);
    pto_buffer_free(buffer);
    munmap(words, PAGE);
}

static void a_part_is_mapped_from_the_buffers_first_byte(void **state)
{
    const struct fixture *f = *state;
    const struct pto_mapping part = {sizeof(part), PTO_MAP_READ | PTO_MAP_FIXED, 0x70000, 4096,
                                     4096};
    uint32_t *words = (uint32_t *)map(4 * PAGE, RW, MAP_PRIVATE, -1);
    struct pto_buffer *buffer = wrap(f, words + 3, (size_t)3 * 4096, PTO_BUFFER_UNMAPPED);
    uint64_t address;

    words[3 + 1024] = 1;
    words[3 + 2047] = 2;
    assert_int_equal(pto_buffer_get_address(buffer), 0);
    assert_ok(pto_buffer_map(buffer, &part, &address));
    assert_int_equal(address, 0x70000 + 12);
    assert_int_equal(word_at(f, address), 1);
    assert_int_equal(word_at(f, address + 4092), 2);
    assert_fails(pto_buffer_unmap(buffer, 0x70000), -ENOENT, "no mapping");
    assert_ok(pto_buffer_unmap(buffer, address));
    pto_buffer_free(buffer);
    munmap(words, 4 * PAGE);
}

static void addresses_leave_room_for_large_pages(void **state)
{
    const struct fixture *f = *state;
    char *data = map(2 * LARGE, RW, MAP_PRIVATE, -1);
    struct pto_buffer *wrapped = wrap(f, data + 3 * PAGE + 1, LARGE, 0), *own;

    assert_int_equal(pto_buffer_get_address(wrapped) % LARGE,
                     (uintptr_t)pto_buffer_get_data(wrapped) % LARGE);
    assert_ok(pto_buffer_new(f->device, LARGE, 0, &own));
    assert_int_equal(pto_buffer_get_address(own) % LARGE, 0);
    pto_buffer_free(own);
    pto_buffer_free(wrapped);
    munmap(data, 2 * LARGE);
}

static void what_cannot_be_pinned_is_refused_with_the_reason(void **state)
{
    const struct fixture *f = *state;
    char *data = map(4 * PAGE, RW, MAP_PRIVATE, -1);
    int fd = new_file();

    expect_refusal(f, data, 0, 0, -EINVAL, "from 1 to");
    expect_refusal(f, data, SIZE_MAX, 0, -EINVAL, "from 1 to");
    expect_refusal(f, data, 1, 1u << 9, -EINVAL, "flags");
    expect_refusal(f, data, 1, PTO_BUFFER_SHAREABLE, -EINVAL, "exported");
    expect_refusal(f, NULL, 1, 0, -EFAULT, "not mapped");
    expect_refusal(f, (void *)-8, 64, 0, -EFAULT, "not mapped");

    mprotect(data + PAGE, PAGE, PROT_READ);
    expect_refusal(f, data, PAGE + 1, 0, -EFAULT, "not writable");
    mprotect(data + PAGE, PAGE, PROT_NONE);
    expect_refusal(f, data, PAGE + 1, PTO_BUFFER_READ_ONLY, -EFAULT, "not readable");
    munmap(data + PAGE, PAGE);
    expect_refusal(f, data, 3 * PAGE, 0, -EFAULT, "not mapped");
    munmap(data, 4 * PAGE);

    data = map(3 * PAGE, PROT_READ, MAP_SHARED, fd);
    expect_refusal(f, data, 3 * PAGE, PTO_BUFFER_READ_ONLY, -EFAULT, "past the end of the file");
    munmap(data, 3 * PAGE);
    close(fd);
}

/* Most kernels map some of their clock's data into every process as they would a device's. */
static void device_memory_is_refused(void **state)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    void *found = NULL;
    char line[512];

    while (!found && fgets(line, sizeof(line), maps)) {
        void *start = (void *)strtoul(line, NULL, 16);

        if (strstr(line, "[vvar") && madvise(start, 1, MADV_POPULATE_READ))
            found = start;
    }
    fclose(maps);
    if (!found)
        skip_because("this kernel maps no such memory into the process");
    expect_refusal(*state, found, 1, PTO_BUFFER_READ_ONLY, -EFAULT, "a device's memory");
}

static void a_file_on_disk_is_not_written(void **state)
{
    int fd = new_file();
    char *data = mmap(NULL, PAGE, RW, MAP_SHARED, fd, 0);
    struct statfs system;

    assert_int_equal(statfs(".", &system), 0);
    close(fd);
    if (data == MAP_FAILED || system.f_type == TMPFS_MAGIC)
        skip_because("needs a current folder on disk, whose files can be mapped");
    expect_refusal(*state, data, PAGE, 0, -EFAULT, "shared mapping of a file");
    pto_buffer_free(wrap(*state, data, PAGE, PTO_BUFFER_READ_ONLY));
    munmap(data, PAGE);
}

/* A card has pinned the old pages. The embedded core cannot, and its job faults. */
static void expect_gone(const struct fixture *f, uint64_t address)
{
    char byte;

    if (pto_device_get_info(f->device)->embedded)
        assert_fails(increment_at(f, address), -ENOEXEC, "into a buffer");
    else
        assert_ok(increment_at(f, address));
    assert_fails(pto_device_read(f->device, address, &byte, 1), -EFAULT, "is gone");
}

static void memory_that_was_taken_away_raises_no_signal(void **state)
{
    const struct fixture *f = *state;
    int fd = memfd_create("shrinking", 0);
    /* Far from where mmap() looks for room, so that the hole stays one. */
    char *data = mmap((void *)0x30000000, 6 * PAGE, RW, MAP_SHARED, fd, 0);
    struct pto_buffer *buffer;
    uint64_t address;

    assert_int_equal(ftruncate(fd, (off_t)(6 * PAGE)), 0);
    buffer = wrap(f, data, 6 * PAGE, 0);
    address = pto_buffer_get_address(buffer);
    assert_ok(increment_at(f, address + 5 * PAGE));

    assert_int_equal(ftruncate(fd, (off_t)(4 * PAGE)), 0);
    expect_gone(f, address + 4 * PAGE);
    expect_gone(f, address + 5 * PAGE);
    munmap(data + PAGE, PAGE);
    expect_gone(f, address + PAGE);

    assert_ok(increment_at(f, address));
    assert_ok(increment_at(f, address + 3 * PAGE));
    assert_int_equal(data[0] + data[3 * PAGE], 2);
    pto_buffer_free(buffer);
    close(fd);
}

static void a_child_that_frees_the_buffer_keeps_its_memory(void **state)
{
    const struct fixture *f = *state;
    uint32_t *word = (uint32_t *)map(PAGE, RW, MAP_PRIVATE, -1);
    struct pto_buffer *buffer = wrap(f, word, 4, 0);
    int status;

    *word = 3;
    if (!fork()) {
        pto_buffer_free(buffer);
        _exit((int)(*word)++);
    }
    wait(&status);
    assert_int_equal(status, W_EXITCODE(3, 0));
    *word += 10;
    assert_ok(increment_at(f, pto_buffer_get_address(buffer)));
    assert_int_equal(*word, 14);
    pto_buffer_free(buffer);
    munmap(word, PAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(the_data_and_the_address_name_the_same_byte),
        RUNTIME_TEST(the_heap_the_stack_and_shared_memory_can_be_wrapped),
        RUNTIME_TEST(a_mapped_file_is_an_operand),
        RUNTIME_TEST(a_read_only_buffer_follows_the_hosts_writes),
        RUNTIME_TEST(a_part_is_mapped_from_the_buffers_first_byte),
        RUNTIME_TEST(addresses_leave_room_for_large_pages),
        RUNTIME_TEST(what_cannot_be_pinned_is_refused_with_the_reason),
        RUNTIME_TEST(device_memory_is_refused),
        RUNTIME_TEST(a_file_on_disk_is_not_written),
        RUNTIME_TEST(memory_that_was_taken_away_raises_no_signal),
        RUNTIME_TEST(a_child_that_frees_the_buffer_keeps_its_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
