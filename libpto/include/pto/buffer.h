/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Buffers: memory that the host and a device share. Both see the same bytes, with no copy or
 * flush; a job's writes are complete once it has ended.
 */
#ifndef PTO_BUFFER_H
#define PTO_BUFFER_H

#include <pto/base.h>

PTO_BEGIN_DECLS

/** Rights of a mapping. Each is independent of the others. */
#define PTO_MAP_READ    (1u << 0)
#define PTO_MAP_WRITE   (1u << 1)
#define PTO_MAP_EXECUTE (1u << 2)
/** Map at pto_mapping.address, and not where libpto chooses. */
#define PTO_MAP_FIXED (1u << 8)

/**
 * libpto chooses addresses from here up, and leaves an unmapped page on each side. It gives none
 * twice until it has been through the whole address space, so a stale address faults.
 */
#define PTO_AUTO_ADDRESS_START (UINT64_C(1) << 40)

/** Do not map the new buffer into the device's address space. */
#define PTO_BUFFER_UNMAPPED (1u << 0)
/** Allow pto_buffer_export(). */
#define PTO_BUFFER_SHAREABLE (1u << 1)
/**
 * For an import or a wrap: the device may not write. Nor may the host write an import, for which a
 * read-only descriptor implies this flag.
 */
#define PTO_BUFFER_READ_ONLY (1u << 2)

/**
 * Makes a buffer of zeroes, and maps it for the device to read and write.
 *
 * @param flags PTO_BUFFER_* flags, or 0.
 * @return 0, or -EINVAL for a size of 0 or over pto_device_info.max_buffer_size.
 */
int pto_buffer_new(struct pto_device *device, size_t size, unsigned flags,
                   struct pto_buffer **buffer);

/**
 * As pto_buffer_new(), for the memory of a dma-buf. The caller keeps @p fd. Bracket the host's
 * accesses with pto_buffer_begin_access() and pto_buffer_end_access().
 */
int pto_buffer_import(struct pto_device *device, int fd, unsigned flags,
                      struct pto_buffer **buffer);

/**
 * As pto_buffer_new(), for memory that the application already has, with no copy: the heap, a
 * stack, shared memory or a mapped file. It needs PTO_FEATURE_WRAP.
 *
 * @p data may have any alignment, and pto_buffer_get_data() and pto_buffer_get_address() both name
 * that byte. Protection is by whole pages: a job can also reach whatever shares the first and the
 * last page. Keep the memory mapped until the buffer is freed; freeing the buffer leaves it alone.
 *
 * A card pins the pages, which count against RLIMIT_MEMLOCK and the driver's limit for the user.
 *
 * @param flags PTO_BUFFER_READ_ONLY, PTO_BUFFER_UNMAPPED, both or 0.
 * @return 0; -EINVAL for a bad size or flag; -EFAULT for memory that is not mapped, is a device's,
 *         lies past the end of its file or, without PTO_BUFFER_READ_ONLY, is not writable or is a
 *         shared mapping of a file on disk; -ENOMEM past a limit; -EOPNOTSUPP for an old driver.
 */
int pto_buffer_wrap(struct pto_device *device, void *data, size_t size, unsigned flags,
                    struct pto_buffer **buffer);

/**
 * Gives a new descriptor, which the caller closes, for pto_buffer_import() in any process: a
 * dma-buf from a card, and a memfd, which no card can import, from the embedded core.
 *
 * @return 0, or -EINVAL without PTO_BUFFER_SHAREABLE.
 */
int pto_buffer_export(struct pto_buffer *buffer, int *fd);

/**
 * Waits until the exporter of an imported buffer lets the host touch it, and makes the host's
 * caches agree (DMA_BUF_IOCTL_SYNC). On the embedded core a job's accesses are the host's too.
 * Other buffers need no bracket, and take no harm from one.
 *
 * @param rights PTO_MAP_READ, PTO_MAP_WRITE or both.
 * @return 0; -EINVAL; -EACCES for writing a read-only buffer; or the exporter's error.
 */
int pto_buffer_begin_access(struct pto_buffer *buffer, unsigned rights);

/** Ends what pto_buffer_begin_access() began, with the same @p rights. */
int pto_buffer_end_access(struct pto_buffer *buffer, unsigned rights);

/** Unmaps and frees a buffer. A job that still uses it takes a page fault. */
void pto_buffer_free(struct pto_buffer *buffer);

/** The device that the buffer was made on. */
struct pto_device *pto_buffer_get_device(const struct pto_buffer *buffer);

/** The host's pointer. It is aligned to a page, unless the buffer wraps memory that is not. */
void *pto_buffer_get_data(const struct pto_buffer *buffer);

/** The size that was asked for. The memory goes on to the end of its last page. */
size_t pto_buffer_get_size(const struct pto_buffer *buffer);

/** Its PTO_BUFFER_* flags. */
unsigned pto_buffer_get_flags(const struct pto_buffer *buffer);

/** Room for a buffer's name and its NUL. A longer name is cut. */
#define PTO_BUFFER_NAME_MAX 48

/** Gives the words that stand for "a buffer" in a page fault's message, such as "the weights". */
int pto_buffer_set_name(struct pto_buffer *buffer, const char *name);

/**
 * Says where an address lies from the nearest buffer, which may be among the last 1024 that were
 * freed or unmapped: "8 bytes past the end of a buffer (4096 bytes at 0x10000001000, since freed)".
 *
 * @param size Room at @p text. 160 bytes are enough.
 * @return 0, or -ENOENT if no buffer is within 4 GiB.
 */
int pto_device_describe_address(struct pto_device *device, uint64_t address, char *text,
                                size_t size);

/**
 * Copies from device addresses, as a debugger does: whatever the mappings' rights, and from code
 * and stacks too. @return 0, or -EFAULT if a byte is not mapped.
 */
int pto_device_read(struct pto_device *device, uint64_t address, void *data, size_t size);

/** The device address at which the buffer was mapped when made; 0 with PTO_BUFFER_UNMAPPED. */
uint64_t pto_buffer_get_address(const struct pto_buffer *buffer);

/** A part of a buffer in the device's address space. */
struct pto_mapping {
    size_t struct_size;
    uint64_t flags;   /**< PTO_MAP_* flags, with at least one right. */
    uint64_t address; /**< With PTO_MAP_FIXED: a multiple of the page size, which may be 0. */
    uint64_t offset;  /**< Into the buffer: a multiple of the page size. */
    uint64_t size;    /**< Rounded up to whole pages; 0 for the rest of the buffer. */
};

/**
 * Adds a mapping, at once, and for running jobs too. A buffer may have many.
 *
 * @param address Receives the device address of the byte at pto_mapping.offset. In wrapped memory
 *                that is as far into a page as the host's pointer is. May be NULL.
 * @return 0; -EINVAL for a bad range; -EEXIST if it overlaps a mapping; -ENOSPC past
 *         pto_device_info.max_mappings; -EACCES for the right to write a read-only buffer.
 */
int pto_buffer_map(struct pto_buffer *buffer, const struct pto_mapping *mapping, uint64_t *address);

/** Removes the mapping for which pto_buffer_map() gave @p address. @return 0, or -ENOENT. */
int pto_buffer_unmap(struct pto_buffer *buffer, uint64_t address);

PTO_END_DECLS

#endif
