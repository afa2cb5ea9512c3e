/* SPDX-License-Identifier: MIT */
/* The file that docs/capture.md specifies. All is little-endian, with no implicit padding. */
#ifndef LIBPTO_CAPTURE_FORMAT_H
#define LIBPTO_CAPTURE_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <pto/capture.h>

#include "uapi/pto_accel.h"

#define CAPTURE_MAGIC   "PTOCAPTR"
#define CAPTURE_VERSION 1

struct capture_header {
    char magic[8];
    uint32_t version;
    uint32_t isa_release;
    uint32_t error; /* the errno value that stopped the capture, or 0 */
    uint32_t check;
};

enum capture_type {
    CAPTURE_DEVICE = 1, /* no payload */
    CAPTURE_MEMORY,     /* struct capture_memory */
    CAPTURE_CONTEXT,    /* no payload */
    CAPTURE_PROGRAM,    /* an ELF image */
    CAPTURE_FREE,       /* no payload */
    CAPTURE_MAP,        /* struct capture_mapping */
    CAPTURE_UNMAP,      /* struct capture_mapping */
    CAPTURE_PAGES,      /* whole pages, which are numbered from 1 through the file */
    CAPTURE_WRITE,      /* an array of struct capture_write */
    CAPTURE_LAUNCH,     /* struct capture_job, then struct drm_pto_launch */
    CAPTURE_RESUME,     /* struct capture_job, then an array of struct drm_pto_reg_write */
    CAPTURE_CONTINUE,   /* the same */
    CAPTURE_STOP,       /* struct capture_stop */
};

/* A reader skips a type that it does not know, if that has this bit. */
#define CAPTURE_OPTIONAL (UINT32_C(1) << 31)

/* The most pages in a CAPTURE_PAGES, and entries in a CAPTURE_WRITE. */
#define CAPTURE_BATCH 64

struct capture_record {
    uint32_t type;
    uint32_t object; /* that it is about; or for a new one, its device */
    uint64_t hash;   /* of the payload */
    uint32_t size;   /* of the payload, which follows */
    uint32_t check;  /* so that a damaged size is not taken for the end of a file that was cut */
};

struct capture_memory {
    uint64_t size;
};

struct capture_mapping {
    uint64_t address, offset, size, rights;
};

struct capture_write {
    uint64_t offset;
    uint64_t page; /* 0 for one of zeroes */
};

struct capture_job {
    uint32_t program; /* or 0 */
    int32_t route;
};

struct capture_stop {
    uint64_t job, blocks, outcome;
};

_Static_assert(sizeof(struct drm_pto_launch) == 864, "a longer launch needs a record of its own");

/* The `check` of a header or a record, which covers the fields before it. */
#define CAPTURE_CHECK(head) ((uint32_t)XXH3_64bits(head, offsetof(typeof(*(head)), check)))

#endif
