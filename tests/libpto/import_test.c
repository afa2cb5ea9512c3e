/* SPDX-License-Identifier: MIT */
/* Imported memory: read-only descriptors, and the brackets around the host's accesses. */
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include "tests/libpto/runtime.h"
#include "uapi/pto_accel.h"

#define PAGE 4096
#define COPY "BSTART.STD\n lwi [a1], ->t\n swi t#1, [a0]\n BSTOP\n"

static uint64_t sync_flags;
static long sync_result;

/* Stands before the C library's, to see what libpto asks of a dma-buf. */
int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    void *argument;
    long result;

    va_start(arguments, request);
    argument = va_arg(arguments, void *);
    va_end(arguments);
    result = syscall(SYS_ioctl, fd, request, argument);
    if (request == DMA_BUF_IOCTL_SYNC) {
        sync_flags = ((struct dma_buf_sync *)argument)->flags;
        sync_result = result;
    }
    return (int)result;
}

static int read_only_dma_buf(const char *node, uint32_t word)
{
    struct drm_pto_bo_create create = {.size = PAGE};
    int card = open(node, O_RDWR), fd = -1;
    uint32_t *words;

    assert_int_equal(drmIoctl(card, DRM_IOCTL_PTO_BO_CREATE, &create), 0);
    words = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, card, (off_t)create.mmap_offset);
    *words = word;
    munmap(words, PAGE);
    assert_int_equal(drmPrimeHandleToFD(card, create.handle, 0, &fd), 0);
    close(card);
    return fd;
}

static int sealed_file(uint32_t word)
{
    int fd = memfd_create("sealed", MFD_ALLOW_SEALING);

    assert_int_equal(write(fd, &word, sizeof(word)), sizeof(word));
    assert_int_equal(ftruncate(fd, PAGE), 0);
    assert_int_equal(fcntl(fd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE), 0);
    return fd;
}

/* Imports and closes `fd`, whose first word is 77. */
static void expect_read_only(const struct fixture *f, int fd, unsigned flags)
{
    const struct pto_mapping writable = {sizeof(writable), PTO_MAP_WRITE};
    struct pto_launch launch = launch_on(f);
    struct pto_buffer *buffer;
    int zero = open("/dev/zero", O_RDONLY);

    assert_ok(pto_buffer_import(f->device, fd, flags, &buffer));
    close(fd);
    assert_int_equal(pto_buffer_get_flags(buffer), PTO_BUFFER_READ_ONLY);
    launch.gpr[0][PTO_GPR_A1] = pto_buffer_get_address(buffer);
    f->words[0] = 0;
    assert_ok(run(f, COPY, &launch, NULL));
    assert_int_equal(f->words[0], 77);

    assert_fails(increment_at(f, pto_buffer_get_address(buffer)), -ENOEXEC, "read-only");
    assert_fails(pto_buffer_map(buffer, &writable, NULL), -EACCES, "read-only");
    assert_fails(pto_buffer_begin_access(buffer, PTO_MAP_WRITE), -EACCES, "read-only");
    assert_int_equal(read(zero, pto_buffer_get_data(buffer), 4), -1);
    assert_int_equal(*(uint32_t *)pto_buffer_get_data(buffer), 77);
    close(zero);
    pto_buffer_free(buffer);
}

static void a_read_only_descriptor_gives_a_read_only_buffer(void **state)
{
    const struct fixture *f = *state;
    const struct pto_device_info *info = pto_device_get_info(f->device);
    char path[32];
    int fd;

    if (!info->embedded) {
        expect_read_only(f, read_only_dma_buf(info->name, 77), 0);
        return;
    }
    fd = sealed_file(77);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    expect_read_only(f, open(path, O_RDONLY), 0);
    expect_read_only(f, fd, 0);
}

static int export_77(const struct fixture *f)
{
    struct pto_buffer *original;
    int fd;

    assert_ok(pto_buffer_new(f->device, PAGE, PTO_BUFFER_SHAREABLE, &original));
    *(uint32_t *)pto_buffer_get_data(original) = 77;
    assert_ok(pto_buffer_export(original, &fd));
    pto_buffer_free(original);
    return fd;
}

static void an_import_may_ask_to_be_read_only(void **state)
{
    const struct fixture *f = *state;
    struct pto_buffer *buffer;

    expect_read_only(f, export_77(f), PTO_BUFFER_READ_ONLY);
    assert_fails(pto_buffer_new(f->device, 1, PTO_BUFFER_READ_ONLY, &buffer), -EINVAL, "imported");
}

static void the_hosts_access_is_bracketed(void **state)
{
    const struct fixture *f = *state;
    struct pto_buffer *buffer;
    int fd = export_77(f);

    assert_ok(pto_buffer_import(f->device, fd, 0, &buffer));
    close(fd);
    assert_ok(pto_buffer_begin_access(buffer, PTO_MAP_READ));
    assert_int_equal(sync_flags, DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ);
    assert_ok(pto_buffer_end_access(buffer, PTO_MAP_READ | PTO_MAP_WRITE));
    assert_int_equal(sync_flags, DMA_BUF_SYNC_END | DMA_BUF_SYNC_RW);
    assert_int_equal(sync_result, pto_device_get_info(f->device)->embedded ? -1 : 0);
    assert_fails(pto_buffer_begin_access(buffer, 0), -EINVAL, "PTO_MAP_READ");
    assert_ok(pto_buffer_begin_access(f->buffer, PTO_MAP_WRITE));
    pto_buffer_free(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(a_read_only_descriptor_gives_a_read_only_buffer),
        RUNTIME_TEST(an_import_may_ask_to_be_read_only),
        RUNTIME_TEST(the_hosts_access_is_bracketed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
