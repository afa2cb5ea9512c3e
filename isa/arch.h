/* SPDX-License-Identifier: MIT */
/* The ISA's identity and the sizes of its architectural state. */
#ifndef ISA_ARCH_H
#define ISA_ARCH_H

#include <stdint.h>

/* Tiles, memory and saved state are used in place, in the ISA's byte order. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the model needs a little-endian host");

#define ISA_RELEASE      (0 << 16 | 58 << 8 | 2) /* major, minor, patch */
#define ISA_RELEASE_NAME "0.58.2"
#define ISA_ENCODING_ABI "pto-isa-0.58.2-mode-function-v1"
/* The SHA-256 by which this release identifies its encodings. */
#define ISA_ENCODING_DIGEST "9738fbfb67c90b90dacdae926c6ee206a2d517691ae27e5e5fc019702cc0e447"

#define ISA_PES              4
#define ISA_GPRS             24
#define ISA_HANDS            4 /* T, U, M, N */
#define ISA_HAND_DEPTH       16
#define ISA_SHARED_REGISTERS 256
#define ISA_TILE_MIN         128
#define ISA_TILE_MAX         8192

/* Every hand of every PE and every Shared lane, full of the largest tiles. */
#define ISA_TILE_CAPACITY_MAX \
    ((ISA_HANDS * ISA_HAND_DEPTH + ISA_SHARED_REGISTERS) * ISA_PES * ISA_TILE_MAX)

/* Each byte of an undefined tile value. */
#define ISA_POISON 0x5a

#define ISA_GPR_SP 1
#define ISA_GPR_A0 2
#define ISA_GPR_RA 10
#define ISA_GPR_X1 21

/* ADR 0054: in a mask, 1000 is PE0 and 0001 is PE3. */
#define ISA_PE_BIT(pe) (8u >> (pe))
#define ISA_ALL_PES    0xfu

static inline unsigned isa_pe_count(unsigned mask)
{
    static const uint8_t count[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

    return count[mask & ISA_ALL_PES];
}

/* TIMG2COL's descriptor. It comes unchecked with a launch. */
struct isa_feature_map {
    uint64_t padding;
    uint16_t layout; /* 0: NC1HWC0, 1: NDC1HWC0 */
    uint16_t transposed;
    uint16_t batches, depth, channel_groups, height, width, channels_per_group;
    uint16_t filter_height, filter_width;
    uint16_t stride_height, stride_width;
    uint16_t dilation_height, dilation_width;
    uint16_t pad_left, pad_right, pad_top, pad_bottom;
    uint16_t logical_channels;
    uint16_t reserved;
};

#endif
