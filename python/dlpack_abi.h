/* SPDX-License-Identifier: MIT */
/*
 * The structs of DLPack 1. Debian's dlpack.h is too old to have the versioned one, so they are
 * declared here, and `./dev test torch` compares them with a current header.
 */
#ifndef PYTHON_DLPACK_ABI_H
#define PYTHON_DLPACK_ABI_H

#include <stdint.h>

#define DL_MAJOR     1
#define DL_MINOR     1 /* the first with FP8 */
#define DL_CPU       1
#define DL_READ_ONLY (UINT64_C(1) << 0)
#define DL_IS_COPIED (UINT64_C(1) << 1)

struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL if there are no gaps */
    uint64_t byte_offset;
};

struct dl_legacy {
    struct dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_legacy *self);
};

struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    struct dl_tensor tensor;
};

#endif
