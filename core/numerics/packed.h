/* SPDX-License-Identifier: MIT */
/* Elements of 1, 4, 8, 16, 32 or 64 bits, packed little-endian from the low bit of a byte. */
#ifndef CORE_NUMERICS_PACKED_H
#define CORE_NUMERICS_PACKED_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied as host integers");

static inline uint64_t num_load(const void *data, unsigned bits, size_t index)
{
    const uint8_t *bytes = data;
    uint64_t value = 0;

    /* Each size is a constant so that the copy is one instruction. */
    if (bits == 32)
        memcpy(&value, bytes + index * 4, 4);
    else if (bits == 16)
        memcpy(&value, bytes + index * 2, 2);
    else if (bits == 8)
        value = bytes[index];
    else if (bits == 64)
        memcpy(&value, bytes + index * 8, 8);
    else
        value = bytes[index * bits / 8] >> index * bits % 8 & ((1u << bits) - 1);
    return value;
}

static inline void num_store(void *data, unsigned bits, size_t index, uint64_t value)
{
    uint8_t *bytes = data;

    if (bits == 32)
        memcpy(bytes + index * 4, &value, 4);
    else if (bits == 16)
        memcpy(bytes + index * 2, &value, 2);
    else if (bits == 8)
        bytes[index] = value;
    else if (bits == 64)
        memcpy(bytes + index * 8, &value, 8);
    else {
        unsigned shift = index * bits % 8, mask = ((1u << bits) - 1) << shift;

        bytes += index * bits / 8;
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): later calls set the byte's other bits */
        *bytes = (*bytes & ~mask) | (value << shift & mask);
    }
}

/* An element's value in each element of a 64-bit word. */
static inline uint64_t num_repeat(uint64_t value, unsigned bits)
{
    for (; bits < 64; bits *= 2)
        value |= value << bits;
    return value;
}

#endif
