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

/** libpto chooses addresses from here up, and leaves an unmapped page on each side. */
#define PTO_AUTO_ADDRESS_START (UINT64_C(1) << 40)

/** Do not map the new buffer into the device's address space. */
#define PTO_BUFFER_UNMAPPED (1u << 0)
/** Allow pto_buffer_export(). */
#define PTO_BUFFER_SHAREABLE (1u << 1)

/**
 * Makes a buffer of zeroes, and maps it for the device to read and write.
 *
 * @param flags PTO_BUFFER_* flags, or 0.
 * @return 0, or -EINVAL for a size of 0 or over pto_device_info.max_buffer_size.
 */
int pto_buffer_new(struct pto_device *device, size_t size, unsigned flags,
                   struct pto_buffer **buffer);

/** As pto_buffer_new(), for the memory of a dma-buf. The caller keeps @p fd. */
int pto_buffer_import(struct pto_device *device, int fd, unsigned flags,
                      struct pto_buffer **buffer);

/**
 * Gives a new descriptor, which the caller closes, for pto_buffer_import() in any process: a
 * dma-buf from a card, and a memfd, which no card can import, from the embedded core.
 *
 * @return 0, or -EINVAL without PTO_BUFFER_SHAREABLE.
 */
int pto_buffer_export(struct pto_buffer *buffer, int *fd);

/** Unmaps and frees a buffer. A job that still uses it takes a page fault. */
void pto_buffer_free(struct pto_buffer *buffer);

/** The host's pointer, aligned to a page. */
void *pto_buffer_get_data(const struct pto_buffer *buffer);

/** The size that was asked for. The memory goes on to the end of its last page. */
size_t pto_buffer_get_size(const struct pto_buffer *buffer);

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
 * @param address Receives the device address. May be NULL.
 * @return 0; -EINVAL for a bad range; -EEXIST if it overlaps a mapping; -ENOSPC past
 *         pto_device_info.max_mappings.
 */
int pto_buffer_map(struct pto_buffer *buffer, const struct pto_mapping *mapping, uint64_t *address);

/** Removes the buffer's mapping that starts at @p address. @return 0, or -ENOENT. */
int pto_buffer_unmap(struct pto_buffer *buffer, uint64_t address);

PTO_END_DECLS

#endif
